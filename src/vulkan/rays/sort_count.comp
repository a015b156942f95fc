// SPDX-License-Identifier: MIT
// A warp counts how often each digit occurs in its block.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "sort.glsl"

shared uint tallies[VALK_SORT_DIGITS];

void main()
{
   for (uint i = 0; i < DIGITS_PER_LANE; i++)
      tallies[LANE * DIGITS_PER_LANE + i] = 0;
   subgroupBarrier();

   for (uint i = LANE; i < block_size(); i += VALK_SORT_LANES)
      atomicAdd(tallies[digit_of(PAIR(from, BLOCK * VALK_SORT_BLOCK + i))], 1);
   subgroupBarrier();

   for (uint i = 0; i < DIGITS_PER_LANE; i++)
      SHARE(BLOCK)[i] = tallies[LANE * DIGITS_PER_LANE + i];
}
