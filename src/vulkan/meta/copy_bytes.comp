// SPDX-License-Identifier: MIT
// Each invocation copies 16 bytes, and the last what is left.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "memory.glsl"

layout(local_size_x = 64) in;
layout(push_constant) uniform Arguments { uint to, from, size; };

void main()
{
   uint offset = gl_GlobalInvocationID.x * 16;
   if (offset < size)
      copy(to + offset, from + offset, min(size - offset, 16));
}
