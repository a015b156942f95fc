// SPDX-License-Identifier: MIT
// Each invocation copies `size` bytes of one texel out of AFBC, which only the texture unit reads.
// Of `from` there is only the place to start at, and for an address the first byte in the texel.

#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_samplerless_texture_functions : require
#include "../memory.glsl"
#include "../surface.glsl"

layout(binding = 0) uniform utexture2DArray image;

void main()
{
   if (!has_element())
      return;

   uvec3 place = gl_GlobalInvocationID + uvec3(from.x, from.y, 0);
   uint texel = texelFetch(image, ivec3(place), 0).x >> 8 * from.address;
   uint address = locate(to);
   if (size == 4) {
      AT(Bytes4, address) = texel;
      return;
   }

   if ((size & 2) != 0)
      AT(Bytes2, address) = uint16_t(texel);
   if ((size & 1) != 0)
      AT(Bytes1, address + size - 1) = uint8_t(texel >> 8 * (size - 1));
}
