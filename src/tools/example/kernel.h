/* SPDX-License-Identifier: MIT */

/* A compute pipeline with one set of two descriptors, and push constants. */

#pragma once

#include "src/tools/example/gpu.h"

#define KERNEL_BINDING_COUNT 2

struct kernel_info {
   const uint32_t *spirv;
   size_t spirv_B;
   VkDescriptorType types[KERNEL_BINDING_COUNT];
   uint32_t push_B;
};

struct kernel {
   VkDescriptorSetLayout set_layout;
   VkPipelineLayout layout;
   VkPipeline pipeline;
   VkDescriptorPool pool;
   VkDescriptorSet set;
   uint32_t push_B;
};

struct kernel create_kernel(const struct gpu *gpu, const struct kernel_info *info);
void destroy_kernel(const struct gpu *gpu, const struct kernel *kernel);

void bind_buffer(const struct gpu *gpu, VkDescriptorSet set, uint32_t binding,
                 VkDescriptorType type, const struct buffer *buffer);

/* Records all that a dispatch needs. */
void bind_kernel(const struct gpu *gpu, const struct kernel *kernel, const void *push);
