// SPDX-License-Identifier: MIT
// The whole sort of a few pairs: an invocation counts those that go before its own.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "sort.glsl"

void main()
{
   uvec2 pair = PAIR(from, gl_GlobalInvocationID.x);
   uint place = 0;
   for (uint i = 0; i < count; i++) {
      uint key = PAIR(from, i).y;
      place += uint(key < pair.y || (key == pair.y && i < gl_GlobalInvocationID.x));
   }
   PAIR(to, place) = pair;
}
