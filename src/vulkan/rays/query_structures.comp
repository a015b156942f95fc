// SPDX-License-Identifier: MIT
// An invocation answers one query with a word of a structure's header, whose address is listed.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "tree.glsl"

layout(push_constant) uniform Arguments { uint queries, answers; };

void main()
{
   uint query = queries + 16 * gl_GlobalInvocationID.x;
   AT(Bytes8, query + 8) = uvec2(AT(Bytes4, AT(Bytes4, answers + 4 * gl_GlobalInvocationID.x)), 0);
   memoryBarrierBuffer();
   AT(Bytes4, query) = 1;
}
