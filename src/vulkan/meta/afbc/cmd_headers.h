/* SPDX-License-Identifier: MIT */
/*
 * An image in the undefined layout may hold anything, and the texture unit follows whatever AFBC's
 * headers say. A program may read texels that it never wrote, and a pass loads those around its
 * area. So headers are zeroed when an image leaves that layout, as Panfrost zeroes new ones.
 */

#pragma once

#include "src/vulkan/cmd/cmd_buffer.h"

void valk_cmd_reset_for_barrier(struct valk_cmd_buffer *cmd, const VkDependencyInfo *dependency);

/* The runtime leaves the transition to a pass that clears the whole attachment. `info` may be NULL.
 */
void valk_cmd_reset_for_pass(struct valk_cmd_buffer *cmd, const VkRenderingAttachmentInfo *info,
                             VkImageAspectFlags aspect);
