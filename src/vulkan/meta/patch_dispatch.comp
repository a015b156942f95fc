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

void main()
{
   bool is_empty = false;
   for (uint axis = 0; axis < 3; axis++) {
      uint count = AT(Bytes4, counts + 4 * axis);
      is_empty = is_empty || count == 0;
      AT(Bytes4, job + COUNTS_OFFSET + 4 * axis) = count;
      if (uniform_words[axis] != 0)
         AT(Bytes4, job + 4 * uniform_words[axis]) = count;
   }

   if (is_empty)
      AT(Bytes1, job + TYPE_OFFSET) = NULL_JOB;
}
