// SPDX-License-Identifier: MIT
// Each invocation zeroes one AFBC header of one layer, so that its superblock reads as zeros.
//
// Given a payload's size, it spares a header that the GPU wrote. Such a one starts with the offset
// of its payload, and those follow each other (AFBC_FORMAT_MOD_SPARSE in drm_fourcc.h).

#version 460
#extension GL_GOOGLE_include_directive : require
#include "../memory.glsl"

layout(local_size_x = 64) in;
layout(push_constant) uniform Arguments {
   uint headers, layer_stride, count, body_offset, payload_size;
};

void main()
{
   uint number = gl_GlobalInvocationID.x;
   uint header = headers + gl_GlobalInvocationID.y * layer_stride + 16 * number;
   if (number < count &&
       (payload_size == 0 || AT(Bytes4, header) != body_offset + number * payload_size))
      AT(Bytes16, header) = uvec4(0);
}
