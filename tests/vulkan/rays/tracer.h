/* SPDX-License-Identifier: MIT */

/*
 * Ray pipelines from GLSL, with their tables. Each shader sees the structure `scene`, the array
 * `results`, the push constant `pushed`, its record's word `record`, and INDEX for its launch id
 * along X. TRACE(flags, hit, miss, x) sends payload 0 from (x, 0, 0) along Z.
 */

#pragma once

#include "tests/vulkan/rays/scene.h"

#define TRACER_RECORD_B 64

/* One shader of the first three, or any of the rest. */
struct tracer_group {
   const char *ray_generation, *miss, *callable;
   const char *closest_hit, *any_hit, *intersection;

   /* Constant 0 of its shaders. */
   uint32_t specialization;
};

struct tracer_info {
   const struct tracer_group *groups;
   uint32_t group_count;
   uint32_t recursion;
   bool has_dynamic_stack;

   VkPipelineCreateFlags flags;
   VkPipelineCache cache;
   const struct tracer *library;
};

#define TRACER_GROUPS(...)                         \
   .groups = (struct tracer_group[]){__VA_ARGS__}, \
   .group_count = COUNT_OF(((struct tracer_group[]){__VA_ARGS__}))

enum tracer_table {
   TRACER_RAY_GENERATION,
   TRACER_MISS,
   TRACER_HIT,
   TRACER_CALLABLE,
   TRACER_TABLES,
};

/* Each table has its groups in order. A record's word is 100 more than its group's number. */
struct tracer {
   VkResult result;
   VkPipeline pipeline;
   VkPipelineLayout layout;
   VkDescriptorSetLayout set_layout;
   VkPipelineCreationFeedback feedback;

   uint32_t group_count;
   enum tracer_table *kinds;
   VkStridedDeviceAddressRegionKHR tables[TRACER_TABLES];
};

struct gpu *tracer_open(void);

struct tracer *tracer_create(struct gpu *gpu, const struct tracer_info *info);

void tracer_get_handle(struct gpu *gpu, const struct tracer *tracer, uint32_t group, void *handle);

/* `top` may be NULL if no shader traces. */
void tracer_bind(struct gpu *gpu, VkCommandBuffer cmd, const struct tracer *tracer,
                 const struct scene_structure *top, const struct gpu_buffer *results,
                 uint32_t pushed);
void tracer_launch(struct gpu *gpu, VkCommandBuffer cmd, const struct tracer *tracer,
                   VkExtent3D size);

/* A launch along X, from start to finish. Returns a word of results for each invocation. */
struct gpu_buffer *tracer_run(struct gpu *gpu, const struct tracer *tracer,
                              const struct scene_structure *top, uint32_t width, uint32_t pushed);
