/* SPDX-License-Identifier: MIT */

/* Seeded scenes and rays, with what each ray must find, from a search of every primitive. */

#pragma once

#include "tests/vulkan/rays/scene.h"

#define WORLD_MESHES         3 /* the last is of boxes */
#define WORLD_MOST_INSTANCES 128

/* Its primitives are shared out between two geometries, of which the first is opaque. */
struct world_mesh {
   float (*triangles)[3][3];
   VkAabbPositionsKHR *boxes;
   struct scene_structure *structure;
};

struct world_info {
   uint64_t seed;
   uint32_t primitive_count; /* in each geometry */
   uint32_t instance_count;

   /* Of a primitive in its mesh, and of the instances' places. A mesh is about 2 across. */
   float size, spread;
};

struct world {
   struct world_info info;
   struct world_mesh meshes[WORLD_MESHES];
   VkAccelerationStructureInstanceKHR instances[WORLD_MOST_INSTANCES];
   struct scene_structure *top;
   struct gpu_buffer *boxes;
};

/* As scene_open(), with ray queries too. */
struct gpu *world_open(void);

struct world *world_create(struct gpu *gpu, const struct world_info *info);

/* Relinks each tree so that every branch has a leaf, and it is as deep as it has leaves. */
void world_deepen(struct world *world);

/* Both are as in WORLD_GLSL. */
struct world_ray {
   float origin[3], t_min, direction[3], t_max;
   uint32_t flags, cull_mask;
   VkDeviceAddress structure;
};

struct world_answer {
   uint32_t kind, instance, custom_index, record_offset, geometry, primitive, is_front;
   float t, barycentrics[2];
   float point[3], object_point[3];

   /* Of the candidates. They are known only where none is committed. */
   uint32_t count, checksum;
};

/* With this flag, which is not Vulkan's, the shader refuses every candidate. */
#define WORLD_ONLY_COUNTS (1u << 16)

/*
 * Declares buffers 0 to 2: the rays, their answers and the world's boxes. answer(i) traces a ray,
 * and is begin(), then decide() on each candidate, then finish(). It refuses every third primitive.
 */
extern const char world_glsl[];

struct world_trial {
   const struct world *world;
   uint32_t count;
   struct gpu_bindings bindings;
   struct world_ray *rays;
   struct world_answer *answers;
};

/* Rays of every kind, with random flags and masks. */
struct world_trial world_trial(struct gpu *gpu, const struct world *world, uint32_t count);

/* A few rays pass too near an edge to judge. Returns how many hit something. */
uint32_t world_check(const struct world_trial *trial);
