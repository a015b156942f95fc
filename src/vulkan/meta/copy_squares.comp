// SPDX-License-Identifier: MIT
// Each invocation moves a square of 4x4 texels, of a word each, into or out of a tile. There they
// are 64 bytes in a row: four quads that go clockwise from the top left, as each quad's texels do.
// A row of the linear surface is four rows of texels.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "memory.glsl"
#include "surface.glsl"

void load(uint address, uint stride, out uvec4 parts[4])
{
   for (uint i = 0; i < 4; i++)
      parts[i] = AT(Bytes16, address + i * stride);
}

void store(uint address, uint stride, uvec4 parts[4])
{
   for (uint i = 0; i < 4; i++)
      AT(Bytes16, address + i * stride) = parts[i];
}

void main()
{
   if (!has_element())
      return;

   uvec4 rows[4], quads[4];
   if (to.tile_log2 != 0) {
      load(locate(from), from.row_stride / 4, rows);
      store(locate(to), 16, uvec4[](uvec4(rows[0].xy, rows[1].yx), uvec4(rows[0].zw, rows[1].wz),
                                    uvec4(rows[2].zw, rows[3].wz), uvec4(rows[2].xy, rows[3].yx)));
   } else {
      load(locate(from), 16, quads);
      store(locate(to), to.row_stride / 4,
            uvec4[](uvec4(quads[0].xy, quads[1].xy), uvec4(quads[0].wz, quads[1].wz),
                    uvec4(quads[3].xy, quads[2].xy), uvec4(quads[3].wz, quads[2].wz)));
   }
}
