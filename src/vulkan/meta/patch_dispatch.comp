// SPDX-License-Identifier: MIT
// Gives a compute job the counts of an indirect dispatch. The offsets are those of Mesa's v9.xml.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "memory.glsl"

const uint TYPE_OFFSET = 16, COUNTS_OFFSET = 40;
const uint8_t NULL_JOB = uint8_t(1 << 1);

layout(local_size_x = 1) in;

// A count also goes in that word from the job's start, unless it is 0: the shader's FAU is there.
layout(push_constant, scalar) uniform Arguments { uint job, counts; uvec3 uniform_words; };

uint copy_count(uint axis, uint uniform_word)
{
   uint count = AT(Bytes4, counts + 4 * axis);
   AT(Bytes4, job + COUNTS_OFFSET + 4 * axis) = count;
   if (uniform_word != 0)
      AT(Bytes4, job + 4 * uniform_word) = count;
   return count;
}

void main()
{
   uvec3 grid = uvec3(copy_count(0, uniform_words.x), copy_count(1, uniform_words.y),
                      copy_count(2, uniform_words.z));
   if (any(equal(grid, uvec3(0))))
      AT(Bytes1, job + TYPE_OFFSET) = NULL_JOB;
}
