/* SPDX-License-Identifier: MIT */
/*
 * build_shape SHAPE COUNT [UPDATES]
 *
 * Builds acceleration structures, updates them, and checks them. Prints the deepest tree's depth,
 * and how many of its branches a random line visits.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/vulkan/rays/check_tree.h"
#include "tests/vulkan/rays/shapes.h"

#define SMALL_COUNT 12

static struct scene_build
prepare(struct gpu *gpu, VkAccelerationStructureGeometryKHR geometry, uint32_t count)
{
   struct {
      VkAccelerationStructureGeometryKHR geometry;
      VkAccelerationStructureBuildRangeInfoKHR range;
   } *kept = gpu_own(gpu, sizeof(*kept), NULL);
   kept->geometry = geometry;
   kept->range.primitiveCount = count;
   return scene_prepare(gpu, 1, &kept->geometry, &kept->range);
}

static struct scene_build
prepare_shape(struct gpu *gpu, const char *name, uint32_t count)
{
   for (const struct shape *shape = shapes; shape < shapes + SHAPE_COUNT; shape++) {
      if (strcmp(shape->name, name) == 0)
         return prepare(gpu, scene_triangle_geometry(gpu, make_shape(gpu, shape, count), count, 0),
                        count);
   }
   FAIL("there is no shape named %s", name);
}

static struct scene_build
prepare_instances(struct gpu *gpu, const struct scene_structure *bottom, uint32_t count)
{
   return prepare(gpu, scene_instance_geometry(gpu, make_instances(gpu, bottom, count), count),
                  count);
}

int
main(int argc, char **argv)
{
   CHECK_MSG(argc == 3 || argc == 4, "usage: build_shape SHAPE COUNT [UPDATES]");
   const uint32_t count = strtoul(argv[2], NULL, 10);
   const uint32_t updates = argc > 3 ? strtoul(argv[3], NULL, 10) : 0;
   const uint32_t build_count = strcmp(argv[1], "structures") == 0 ? count : 1;

   struct gpu *gpu = scene_open(NULL);
   struct scene_build *builds = gpu_own(gpu, build_count * sizeof(*builds), NULL);
   const struct scene_structure *bottom = NULL;
   if (strcmp(argv[1], "instances") == 0) {
      bottom = scene_triangles(gpu, make_shape(gpu, &shapes[SHAPE_DUST], 1), 1, 0);
      builds[0] = prepare_instances(gpu, bottom, count);
   } else if (strcmp(argv[1], "structures") == 0) {
      for (uint32_t i = 0; i < count; i++)
         builds[i] = prepare_shape(gpu, "dust", SMALL_COUNT);
   } else {
      builds[0] = prepare_shape(gpu, argv[1], count);
   }

   for (uint32_t run = 0; run <= updates; run++) {
      scene_run(gpu, build_count, builds);
      for (uint32_t i = 0; i < build_count; i++) {
         builds[i].info.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
         builds[i].info.srcAccelerationStructure = builds[i].structure->handle;
      }
   }

   struct tree_quality worst = {0};
   for (uint32_t i = 0; i < build_count; i++) {
      const struct tree_quality quality =
         check_tree(builds[i].structure, builds[i].ranges->primitiveCount, &bottom, bottom != NULL);
      worst = quality.depth >= worst.depth ? quality : worst;
   }
   printf("%u %.1f\n", worst.depth, worst.visits);
   gpu_close(gpu);
   return 0;
}
