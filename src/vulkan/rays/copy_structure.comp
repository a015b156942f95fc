// SPDX-License-Identifier: MIT
// An invocation copies 16 bytes of a structure. Serialised, it follows Vulkan's header and a list
// with the address that each instance has, which a program may change.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "tree.glsl"

layout(push_constant) uniform Arguments { uvec4 version[2]; uint to, from, mode; };

const uint INSTANCE_COUNT_OFFSET_B = 48;

void write_serial_header(valk_bvh_header header)
{
   AT(Bytes16, to) = version[0];
   AT(Bytes16, to + 16) = version[1];
   AT(Bytes16, to + 32) = uvec4(header.serialized_size_B, 0, header.size_B, 0);
   AT(Bytes8, to + INSTANCE_COUNT_OFFSET_B) = uvec2(header.instance_count, 0);
}

void main()
{
   uint source = from, target = to, offset = gl_GlobalInvocationID.x * 16;
   if (mode == VALK_COPY_DESERIALIZE)
      source += VALK_SERIAL_HEADER_B + 8 * AT(Bytes4, from + INSTANCE_COUNT_OFFSET_B);

   valk_bvh_header header = AT(Header, source);
   if (offset >= header.size_B)
      return;

   // An instance's first piece has its address as the second word.
   uvec4 piece = AT(Bytes16, source + offset);
   uint among_leaves = offset - header.leaf_offset_B, instance = among_leaves / VALK_BVH_INSTANCE_B;
   bool has_address = instance < header.instance_count && among_leaves % VALK_BVH_INSTANCE_B == 0;

   if (mode == VALK_COPY_SERIALIZE) {
      target += VALK_SERIAL_HEADER_B + 8 * header.instance_count;
      if (offset == 0)
         write_serial_header(header);
      if (has_address)
         AT(Bytes8, to + VALK_SERIAL_HEADER_B + 8 * instance) = uvec2(piece.y, 0);
   } else if (mode == VALK_COPY_DESERIALIZE && has_address) {
      piece.y = AT(Bytes4, from + VALK_SERIAL_HEADER_B + 8 * instance);
   }
   AT(Bytes16, target + offset) = piece;
}
