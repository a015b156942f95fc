/* SPDX-License-Identifier: MIT */
/*
 * Ray pipelines, which Mesa's runtime lacks. A pipeline that can be bound is one compute shader. A
 * library keeps its shaders as NIR, since there is no code for them outside such a kernel.
 */

#pragma once

#include "src/vulkan/shader/shader.h"
#include "util/mesa-sha1.h"
#include "vk_pipeline.h"
#include "vk_pipeline_cache.h"

struct valk_pipeline_stage {
   /* Of its module, entry point, specialization and robustness. */
   uint8_t hash[SHA1_DIGEST_LENGTH];
   uint32_t frame_B;

   /* Serialised. Only a library keeps it once it is made. */
   struct vk_raw_data_cache_object *nir;
};

/* The stages by VkShaderGroupShaderKHR, or VK_SHADER_UNUSED_KHR. */
struct valk_shader_group {
   uint32_t stages[VK_SHADER_GROUP_SHADER_INTERSECTION_KHR + 1];
};

struct valk_rt_pipeline {
   struct vk_pipeline vk;

   /* Its own come first, and then each library's. */
   struct valk_pipeline_stage *stages;
   struct valk_shader_group *groups;
   uint32_t stage_count, group_count;

   /* One kernel has one robustness, which is the most that any stage asks for. */
   struct vk_pipeline_robustness_state robustness;

   uint32_t max_recursion;
   bool has_dynamic_stack;

   struct valk_shader *kernel; /* NULL in a library */
};

VK_DEFINE_NONDISP_HANDLE_CASTS(valk_rt_pipeline, vk.base, VkPipeline, VK_OBJECT_TYPE_PIPELINE)

/* shader_groups.c */

uint64_t valk_stage_id(const struct valk_pipeline_stage *stage);
struct valk_group_handle valk_group_handle(const struct valk_rt_pipeline *pipeline,
                                           const struct valk_shader_group *group);

/* pipeline_kernel.c: finds the frames, and the kernel of all but a library. `cache` may be NULL. */
VkResult valk_finish_ray_pipeline(struct valk_rt_pipeline *pipeline,
                                  const VkRayTracingPipelineCreateInfoKHR *info,
                                  struct vk_pipeline_cache *cache, bool *was_cached);

/* cmd_trace.c */
void valk_bind_ray_pipeline(struct vk_command_buffer *cmd, struct vk_pipeline *pipeline);
