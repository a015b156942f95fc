// SPDX-License-Identifier: MIT

// Counts the values of bytes in shared memory, then adds each workgroup's counts to the result.

layout(local_size_x = 64) in;

PARAMETERS { uint count; } p;
layout(std430, binding = 0) readonly restrict buffer Source { uint source[]; };
layout(std430, binding = 1) restrict buffer Result { uint result[256]; };

shared uint bins[256];

void main()
{
   uint first_bin = gl_LocalInvocationID.x * 4u;
   for (uint i = 0u; i < 4u; i++)
      bins[first_bin + i] = 0u;
   barrier();

   for (uint i = gl_GlobalInvocationID.x; i < p.count; i += gl_NumWorkGroups.x * 64u) {
      uint word = source[i];
      for (int shift = 0; shift < 32; shift += 8)
         atomicAdd(bins[bitfieldExtract(word, shift, 8)], 1u);
   }
   barrier();

   for (uint i = 0u; i < 4u; i++)
      atomicAdd(result[first_bin + i], bins[first_bin + i]);
}
