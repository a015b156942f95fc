// SPDX-License-Identifier: MIT

// Multiplies square matrices through 8 by 8 tiles in shared memory.

layout(local_size_x = 8, local_size_y = 8) in;

PARAMETERS { uint size; } p;
layout(std430, binding = 0) readonly restrict buffer Left { float left[]; };
layout(std430, binding = 1) readonly restrict buffer Right { float right[]; };
layout(std430, binding = 2) writeonly restrict buffer Result { float result[]; };

shared float left_tile[8][8];
shared float right_tile[8][8];

void main()
{
   uvec2 thread = gl_LocalInvocationID.xy;
   uvec2 cell = gl_GlobalInvocationID.xy;

   float sum = 0.0;
   for (uint start = 0u; start < p.size; start += 8u) {
      left_tile[thread.y][thread.x] = left[cell.y * p.size + start + thread.x];
      right_tile[thread.y][thread.x] = right[(start + thread.y) * p.size + cell.x];
      barrier();

      for (uint k = 0u; k < 8u; k++)
         sum += left_tile[thread.y][k] * right_tile[k][thread.x];
      barrier();
   }
   result[cell.y * p.size + cell.x] = sum;
}
