/* SPDX-License-Identifier: MIT */
/* Presentation, which Mesa's WSI does. This is what it needs from the driver. */

#pragma once

#include "src/vulkan/physical_device.h"

/* The physical device must already answer queries. */
VkResult valk_wsi_init(struct valk_physical_device *physical);
void valk_wsi_finish(struct valk_physical_device *physical);

/*
 * An image may stand for one of a swapchain's, and must then be laid out and bound as that one is.
 * For any other image these return false, and do nothing.
 */
bool valk_create_swapchain_alias(struct vk_device *device, const VkImageCreateInfo *info,
                                 VkImage *handle, VkResult *result);
bool valk_bind_swapchain_alias(struct vk_device *device, const VkBindImageMemoryInfo *bind,
                               VkResult *result);
