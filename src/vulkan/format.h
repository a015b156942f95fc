/* SPDX-License-Identifier: MIT */

/* What the G57 can do with each format, from Mesa's table for its architecture. */

#pragma once

#include <vulkan/vulkan_core.h>

#include "src/kernel/kernel.h"

/* 0 for a format that images cannot have. */
VkFormatFeatureFlags2 valk_image_features(const struct valk_gpu_info *gpu, VkFormat format,
                                          VkImageTiling tiling);
