// SPDX-License-Identifier: MIT
// An invocation turns each block's count of one digit into the count in all blocks before it.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "sort.glsl"

void main()
{
   uint digit = gl_GlobalInvocationID.x, sum = 0;
   for (uint block = 0; block < blocks; block++) {
      uint own = COUNTER(block, digit);
      COUNTER(block, digit) = sum;
      sum += own;
   }
   COUNTER(blocks, digit) = sum;
}
