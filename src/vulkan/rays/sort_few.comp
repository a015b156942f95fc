// SPDX-License-Identifier: MIT
// The whole sort of a few pairs: an invocation counts those that go before its own.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "sort.glsl"

void main()
{
   // The bits below a key are clear, so an index there breaks ties.
   uvec2 pair = PAIR(from, gl_GlobalInvocationID.x);
   uint rank = pair.y | gl_GlobalInvocationID.x, place = 0;
   for (uint i = 0; i < count; i++)
      place += uint((PAIR(from, i).y | i) < rank);
   PAIR(to, place) = pair;
}
