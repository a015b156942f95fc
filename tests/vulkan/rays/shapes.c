/* SPDX-License-Identifier: MIT */

#include "tests/vulkan/rays/shapes.h"

#include <math.h>
#include <string.h>

static float
random_float(uint64_t *seed)
{
   return (float)(check_random(seed) >> 40) / (1 << 24);
}

static void
make_dust(uint32_t index, uint32_t count, uint64_t *seed, triangle corners)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      const float center = random_float(seed);
      for (unsigned corner = 0; corner < 3; corner++)
         corners[corner][axis] = center + 0.01f * random_float(seed);
   }
}

static void
make_terrain(uint32_t index, uint32_t count, uint64_t *seed, triangle corners)
{
   const uint32_t side = (uint32_t)sqrtf((float)count / 2) + 1, cell = index / 2;
   for (unsigned corner = 0; corner < 3; corner++) {
      const uint32_t column = cell % side + (corner == 1 || (corner == 0 && index % 2));
      const uint32_t row = cell / side + (corner == 2 || (corner == 0 && index % 2));
      const float x = (float)column / (float)side, z = (float)row / (float)side;
      memcpy(corners[corner], (float[]){x, 0.05f * sinf(9 * x) * cosf(7 * z), z}, sizeof(float[3]));
   }
}

static void
make_stadium(uint32_t index, uint32_t count, uint64_t *seed, triangle corners)
{
   make_dust(index, count, seed, corners);
   if (index == 0)
      memcpy(corners, (triangle){{-500, 0, -500}, {500, 0, -500}, {0, 0, 500}}, sizeof(triangle));
}

static void
make_identical(uint32_t index, uint32_t count, uint64_t *seed, triangle corners)
{
   memcpy(corners, (triangle){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, sizeof(triangle));
}

static void
make_line(uint32_t index, uint32_t count, uint64_t *seed, triangle corners)
{
   const float x = random_float(seed);
   memcpy(corners, (triangle){{x}, {x + 1e-5f}, {x + 2e-5f}}, sizeof(triangle));
}

const struct shape shapes[SHAPE_COUNT] = {
   [SHAPE_DUST] = {"dust", make_dust},          [SHAPE_TERRAIN] = {"terrain", make_terrain},
   [SHAPE_STADIUM] = {"stadium", make_stadium}, [SHAPE_IDENTICAL] = {"identical", make_identical},
   [SHAPE_LINE] = {"line", make_line},
};

triangle *
make_shape(struct gpu *gpu, const struct shape *shape, uint32_t count)
{
   triangle *triangles = gpu_own(gpu, count * sizeof(triangle), NULL);
   uint64_t seed = count;
   for (uint32_t i = 0; i < count; i++)
      shape->make(i, count, &seed, triangles[i]);
   return triangles;
}

VkAccelerationStructureInstanceKHR *
make_instances(struct gpu *gpu, const struct scene_structure *bottom, uint32_t count)
{
   VkAccelerationStructureInstanceKHR *instances = gpu_own(gpu, count * sizeof(*instances), NULL);
   uint64_t seed = count;
   for (uint32_t i = 0; i < count; i++) {
      instances[i] = scene_instance(bottom, 0, 0, 0);
      instances[i].instanceCustomIndex = 3 * i;
      instances[i].instanceShaderBindingTableRecordOffset = 5 * i;
      for (unsigned row = 0; row < 3; row++) {
         float *numbers = instances[i].transform.matrix[(row + i) % 3];
         for (unsigned column = 0; column < 3; column++)
            numbers[column] = random_float(&seed) - 0.5f + (column == row ? 2.0f : 0.0f);
         numbers[3] = 100 * random_float(&seed);
      }
   }
   return instances;
}
