// SPDX-License-Identifier: MIT

// Sums 512 words a workgroup: four in each thread, then a tree in shared memory.

layout(local_size_x = 128) in;

layout(std430, binding = 0) readonly restrict buffer Source { uint source[]; };
layout(std430, binding = 1) writeonly restrict buffer Result { uint result[]; };

shared uint partial[128];

void main()
{
   uint thread = gl_LocalInvocationID.x;
   uint first = gl_GlobalInvocationID.x * 4u;

   uint sum = 0u;
   for (uint i = 0u; i < 4u; i++)
      sum += source[first + i];
   partial[thread] = sum;
   barrier();

   for (uint width = 64u; width > 0u; width /= 2u) {
      if (thread < width)
         partial[thread] += partial[thread + width];
      barrier();
   }

   if (thread == 0u)
      result[gl_WorkGroupID.x] = partial[0];
}
