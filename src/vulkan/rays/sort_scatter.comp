// SPDX-License-Identifier: MIT
// A warp moves its block's pairs to their places, a pair for each lane at a time.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "sort.glsl"

// For each digit: the next free place, and a bit for each lane that now holds that digit.
shared uvec2 places[VALK_SORT_DIGITS];

void find_first_places()
{
   uint totals[DIGITS_PER_LANE] = SHARE(blocks), before[DIGITS_PER_LANE] = SHARE(BLOCK), sum = 0;
   for (uint i = 0; i < DIGITS_PER_LANE; i++)
      sum += totals[i];

   uint below = subgroupExclusiveAdd(sum);
   for (uint i = 0; i < DIGITS_PER_LANE; i++) {
      places[LANE * DIGITS_PER_LANE + i] = uvec2(below + before[i], 0);
      below += totals[i];
   }
}

void main()
{
   find_first_places();

   uint own_bit = 1u << LANE;
   for (uint i = LANE; i < block_size(); i += VALK_SORT_LANES) {
      uvec2 pair = PAIR(from, BLOCK * VALK_SORT_BLOCK + i);
      uint digit = digit_of(pair);

      subgroupBarrier();
      atomicOr(places[digit].y, own_bit);
      subgroupBarrier();
      uvec2 place = places[digit];
      subgroupBarrier();

      places[digit] = uvec2(place.x + bitCount(place.y), 0);
      PAIR(to, place.x + bitCount(place.y & (own_bit - 1))) = pair;
   }
}
