// SPDX-License-Identifier: MIT
// The arguments of a copy between surfaces, which has an invocation for each element.

// A linear surface has tiles of one element. One whose strides are all zero is a single value.
struct Surface { uint address, element_size, row_stride, slice_stride, tile_log2, x, y; };

layout(local_size_x = 16, local_size_y = 4) in;
layout(push_constant, scalar) uniform Arguments { Surface to, from; uint width, height, size; };

bool has_element()
{
   return gl_GlobalInvocationID.x < width && gl_GlobalInvocationID.y < height;
}

// Moves bit n of a four-bit number to bit 2n.
uint spread(uint bits)
{
   bits = (bits | bits << 2) & 0x33;
   return (bits | bits << 1) & 0x55;
}

// The U-interleaved order of Mesa's docs/drivers/panfrost.rst.
uint locate(Surface surface)
{
   uint x = surface.x + gl_GlobalInvocationID.x, y = surface.y + gl_GlobalInvocationID.y;
   uint side = surface.tile_log2, within = (1 << side) - 1;
   uint element = (x >> side) << (2 * side) | spread((x ^ y) & within) | spread(y & within) << 1;

   return surface.address + gl_GlobalInvocationID.z * surface.slice_stride +
          (y >> side) * surface.row_stride + element * surface.element_size;
}
