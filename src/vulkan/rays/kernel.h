/* SPDX-License-Identifier: MIT */
/* The compute shaders that work on acceleration structures: Mesa's, and those of this folder. */

#pragma once

#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/rays/tree.h"

/* Each kernel's push constants. The invocations from `count` on do nothing. */
struct valk_kernel_arguments {
   uint8_t own[VALK_KERNEL_ARGUMENTS_B];
   uint32_t count;
};

/* Takes the shader from the disk cache if it can. `stage` has its module in its chain. */
VkResult valk_compile_kernel(struct vk_device *device, const VkPipelineShaderStageCreateInfo *stage,
                             struct vk_shader **shader);

/* Leaves the program's compute state alone. A loop with no bound in its code climbs a tree. */
void valk_cmd_dispatch_kernel(struct valk_cmd_buffer *cmd, const struct vk_shader *shader,
                              const struct valk_kernel_arguments *arguments);
