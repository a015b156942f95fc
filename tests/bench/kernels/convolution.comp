// SPDX-License-Identifier: MIT

// Filters a picture with 3 by 3 weights from a uniform buffer. The source has a border of one.

layout(local_size_x = 8, local_size_y = 8) in;

PARAMETERS { uint width; } p;
layout(std140, binding = 0) uniform Filter { mat3 weights; };
layout(std430, binding = 1) readonly restrict buffer Source { float source[]; };
layout(std430, binding = 2) writeonly restrict buffer Result { float result[]; };

void main()
{
   uvec2 pixel = gl_GlobalInvocationID.xy;

   float sum = 0.0;
   for (uint y = 0u; y < 3u; y++) {
      for (uint x = 0u; x < 3u; x++)
         sum += weights[y][x] * source[(pixel.y + y) * (p.width + 2u) + pixel.x + x];
   }
   result[pixel.y * p.width + pixel.x] = sum;
}
