/* SPDX-License-Identifier: MIT */

/* The knot's pipeline, and the descriptor set that holds its texture. */

#pragma once

#include "src/tools/example/gpu.h"

#define COLOUR_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH_FORMAT  VK_FORMAT_D16_UNORM
#define SAMPLE_COUNT  VK_SAMPLE_COUNT_4_BIT

struct pipeline {
   VkSampler sampler;
   VkDescriptorSetLayout set_layout;
   VkDescriptorPool pool;
   VkDescriptorSet set;
   VkPipelineLayout layout;
   VkPipeline handle;
};

struct pipeline create_pipeline(const struct gpu *gpu, VkImageView texture);
void destroy_pipeline(const struct gpu *gpu, const struct pipeline *pipeline);
