/* SPDX-License-Identifier: MIT */
/* Seeded inputs of any size for a build, which the fixture owns. */

#pragma once

#include "tests/vulkan/rays/scene.h"

typedef float triangle[3][3];

enum {
   SHAPE_DUST,      /* small triangles all over the unit cube */
   SHAPE_TERRAIN,   /* a grid of hills */
   SHAPE_STADIUM,   /* the dust, on one triangle a thousand times as wide */
   SHAPE_IDENTICAL, /* one triangle, over and over */
   SHAPE_LINE,      /* triangles with no area, along one axis */
   SHAPE_COUNT,
};

struct shape {
   const char *name;
   void (*make)(uint32_t index, uint32_t count, uint64_t *seed, triangle corners);
};

extern const struct shape shapes[SHAPE_COUNT];

triangle *make_shape(struct gpu *gpu, const struct shape *shape, uint32_t count);

/* Turned, stretched and spread over a cube of side 100. */
VkAccelerationStructureInstanceKHR *
make_instances(struct gpu *gpu, const struct scene_structure *bottom, uint32_t count);
