// SPDX-License-Identifier: MIT
// Each invocation copies `size` bytes of one element. No format is converted, so the bits arrive as
// they left.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "memory.glsl"
#include "surface.glsl"

void main()
{
   if (has_element())
      copy(locate(to), locate(from), size);
}
