/* SPDX-License-Identifier: MIT */
/* Builds, updates and copies of acceleration structures, which the host reads back. */

#include <string.h>

#include "tests/vulkan/rays/check_tree.h"

typedef VkAccelerationStructureGeometryKHR geometry;
typedef VkAccelerationStructureBuildRangeInfoKHR range;
typedef VkAccelerationStructureInstanceKHR instance;
typedef float triangle[3][3];

#define CMD(name, ...) GPU_PROC(gpu, vkCmd##name##KHR)(cmd, __VA_ARGS__)

static float
random_float(uint64_t *seed)
{
   return (float)(check_random(seed) >> 40) / (1 << 24);
}

/* Small triangles all over the unit cube. */
static triangle *
random_triangles(struct gpu *gpu, uint32_t count, uint64_t seed)
{
   triangle *triangles = gpu_own(gpu, count * sizeof(triangle), NULL);
   for (uint32_t i = 0; i < count * 3; i++) {
      const float center = random_float(&seed);
      for (unsigned corner = 0; corner < 3; corner++)
         triangles[i / 3][corner][i % 3] = center + 0.01f * random_float(&seed);
   }
   return triangles;
}

static struct tree_quality
check_triangles(const struct scene_structure *structure, const triangle *triangles, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++) {
      const struct valk_bvh_triangle *leaf = tree_leaf(structure, i);
      CHECK_EQ(leaf->primitive, i);
      CHECK_BYTES(leaf->vertices, triangles[i], sizeof(triangle));
   }
   return check_tree(structure, count, NULL, 0);
}

/* The counts lie around the sizes of a workgroup, of the short sort and of the sort's blocks. */
TEST(trees_of_any_size_hold_their_triangles)
{
   struct gpu *gpu = scene_open(NULL);
   const uint32_t counts[] = {0, 1, 2, 3, 63, 64, 65, 128, 129, 512, 513, 5000};
   for (size_t i = 0; i < COUNT_OF(counts); i++) {
      const triangle *triangles = random_triangles(gpu, counts[i], i);
      const struct tree_quality quality =
         check_triangles(scene_triangles(gpu, triangles, counts[i], 0), triangles, counts[i]);

      /* An unsorted tree would have nearly every branch visited. */
      CHECK_MSG(quality.visits <= 1 + 5 * cbrt(counts[i]), "%u triangles take %g visits", counts[i],
                quality.visits);
   }
   gpu_close(gpu);
}
