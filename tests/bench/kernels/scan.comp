// SPDX-License-Identifier: MIT

// The inclusive prefix sums of 256 words a workgroup: four in each thread, then Hillis and Steele.

layout(local_size_x = 64) in;

layout(std430, binding = 0) readonly restrict buffer Source { uint source[]; };
layout(std430, binding = 1) writeonly restrict buffer Result { uint result[]; };

shared uint totals[64];

void main()
{
   uint thread = gl_LocalInvocationID.x;
   uint first = gl_GlobalInvocationID.x * 4u;

   uint sums[4];
   uint sum = 0u;
   for (uint i = 0u; i < 4u; i++) {
      sum += source[first + i];
      sums[i] = sum;
   }

   uint total = sum;
   for (uint reach = 1u; reach < 64u; reach *= 2u) {
      totals[thread] = total;
      barrier();
      if (thread >= reach)
         total += totals[thread - reach];
      barrier();
   }

   for (uint i = 0u; i < 4u; i++)
      result[first + i] = total - sum + sums[i];
}
