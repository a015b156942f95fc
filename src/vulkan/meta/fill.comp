// SPDX-License-Identifier: MIT
// Each invocation writes four words, and the last what is left.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "memory.glsl"

layout(local_size_x = 64) in;
layout(push_constant) uniform Arguments { uint to, size, word; };

void main()
{
   uint offset = gl_GlobalInvocationID.x * 16;
   if (offset + 16 <= size) {
      AT(Bytes16, to + offset) = uvec4(word);
   } else {
      for (; offset < size; offset += 4)
         AT(Bytes4, to + offset) = word;
   }
}
