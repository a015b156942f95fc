// SPDX-License-Identifier: MIT

// Multiplies a matrix of 4-bit weights, in blocks of 32 with a scale each, by columns of floats.

layout(local_size_x = 32) in;

struct Block {
   float scale;
   uint weights[4];
};

PARAMETERS { uint blocks_in_row; uint rows; } p;
layout(std430, binding = 0) readonly restrict buffer Matrix { Block blocks[]; };
layout(std430, binding = 1) readonly restrict buffer Columns { float columns[]; };
layout(std430, binding = 2) writeonly restrict buffer Result { float result[]; };

void main()
{
   uint row = gl_GlobalInvocationID.x, column = gl_GlobalInvocationID.y;

   float sum = 0.0;
   for (uint b = 0u; b < p.blocks_in_row; b++) {
      uint block = row * p.blocks_in_row + b;
      uint first = (column * p.blocks_in_row + b) * 32u;

      float block_sum = 0.0;
      for (uint word = 0u; word < 4u; word++) {
         uint weights = blocks[block].weights[word];
         for (uint i = 0u; i < 8u; i++) {
            float weight = float((weights >> (4u * i)) & 15u) - 8.0;
            block_sum += weight * columns[first + word * 8u + i];
         }
      }
      sum += blocks[block].scale * block_sum;
   }
   result[column * p.rows + row] = sum;
}
