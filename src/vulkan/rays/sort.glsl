// SPDX-License-Identifier: MIT
// One pass of the sort, by the digit at `shift`. `counters` has a row for each block, with a word
// for each digit, and then a row of totals.

#extension GL_KHR_shader_subgroup_arithmetic : require
#include "../meta/memory.glsl"
#include "src/vulkan/rays/tree.h"

layout(local_size_x = VALK_SORT_LANES) in;
layout(push_constant) uniform Arguments { uint to, from, counters, count, blocks, shift; };

#define LANE  gl_LocalInvocationID.x
#define BLOCK gl_WorkGroupID.x

const uint DIGITS_PER_LANE = VALK_SORT_DIGITS / VALK_SORT_LANES;

layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Share { uint value[DIGITS_PER_LANE]; };

#define PAIR(pairs, index)  AT(Bytes8, pairs + (index) * VALK_SORT_PAIR_B)
#define ROW(row)            (counters + (row) * VALK_SORT_DIGITS * 4)
#define COUNTER(row, digit) AT(Bytes4, ROW(row) + (digit) * 4)

// The neighbouring counters that this lane looks after, which it moves four at a time.
#define SHARE(row) AT(Share, ROW(row) + LANE * DIGITS_PER_LANE * 4)

uint digit_of(uvec2 pair)
{
   return (pair.y >> shift) % VALK_SORT_DIGITS;
}

// How many of the block's pairs there are.
uint block_size()
{
   return min(count - BLOCK * VALK_SORT_BLOCK, VALK_SORT_BLOCK);
}
