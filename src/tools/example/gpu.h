/* SPDX-License-Identifier: MIT */

/* What the examples need of Vulkan. A call that fails ends the program. */

#pragma once

#include <vulkan/vulkan.h>

#define TRY(call) need_success(call, #call)

void need_success(VkResult result, const char *call);

struct gpu {
   VkInstance instance;
   VkPhysicalDevice physical;
   uint32_t queue_family;
   VkDevice device;

   /* Recording, until run_commands(). */
   VkCommandPool pool;
   VkCommandBuffer commands;
};

/* Opens the loader's first device, and prints its name. NULL ends `extensions`, if there are any.
 */
struct gpu open_gpu(VkQueueFlagBits work, const void *features, const char *const *extensions);
void close_gpu(const struct gpu *gpu);

/* Returns once the host can read what the commands wrote. */
void run_commands(const struct gpu *gpu);

VkDeviceMemory allocate_memory(const struct gpu *gpu, const VkMemoryRequirements *needs,
                               VkMemoryPropertyFlagBits property, VkMemoryAllocateFlags flags);

struct buffer {
   VkBuffer handle;
   VkDeviceMemory memory;
   void *map;
};

struct buffer create_buffer(const struct gpu *gpu, VkDeviceSize size_B, VkBufferUsageFlags usage);
VkDeviceAddress buffer_address(const struct gpu *gpu, const struct buffer *buffer);
void destroy_buffer(const struct gpu *gpu, const struct buffer *buffer);

/* The caller destroys the stage's module. */
VkPipelineShaderStageCreateInfo create_stage(const struct gpu *gpu, VkShaderStageFlagBits stage,
                                             const uint32_t *spirv, size_t size_B);
