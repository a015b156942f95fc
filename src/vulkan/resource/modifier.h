/* SPDX-License-Identifier: MIT */
/* The layouts that an image can have, by the names that dma-bufs give them. */

#pragma once

#include "src/vulkan/resource/image.h"

#define VALK_MAX_MODIFIERS 8

/* The faster comes first. */
struct valk_modifiers {
   uint64_t values[VALK_MAX_MODIFIERS];
   uint32_t count;
};

struct valk_modifiers valk_modifiers_of(const struct valk_gpu_info *gpu, VkFormat format,
                                        VkImageUsageFlags usage);
bool valk_is_among(const struct valk_modifiers *modifiers, uint64_t modifier);

/* Whether it can, and should, be written only by passes, each of which rewrites whole tiles. */
bool valk_suits_whole_tiles(const struct vk_image *image);

/* Gives an image its modifier, or reports why the program's choice cannot be had. */
VkResult valk_choose_modifier(const struct valk_gpu_info *gpu, struct valk_image *image,
                              const VkImageCreateInfo *info);

/*
 * Lays out the planes as the program that made their buffer did, or reports what the GPU cannot do.
 * They come laid out as Valk would have them.
 */
VkResult valk_adopt_layout(const struct vk_image *image, struct pan_image *planes,
                           const VkImageDrmFormatModifierExplicitCreateInfoEXT *given);
