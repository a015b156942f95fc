// SPDX-License-Identifier: MIT
// Each invocation moves 2x2 texels of a word each, into or out of a tile. There they are 16 bytes
// in a row, with the lower two from right to left. A row of the linear surface is two rows of texels.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "memory.glsl"
#include "surface.glsl"

void main()
{
   if (!has_element())
      return;

   uint target = locate(to), source = locate(from);
   if (to.tile_log2 != 0) {
      AT(Bytes16, target) = uvec4(AT(Bytes8, source), AT(Bytes8, source + from.row_stride / 2).yx);
   } else {
      uvec4 quad = AT(Bytes16, source);
      AT(Bytes8, target) = quad.xy;
      AT(Bytes8, target + to.row_stride / 2) = quad.wz;
   }
}
