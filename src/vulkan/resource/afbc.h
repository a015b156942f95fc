/* SPDX-License-Identifier: MIT */
/*
 * Arm Frame Buffer Compression. A surface is a header for each superblock of 256 pixels, and then a
 * body with room for them all. Only the texture unit can read it, and only a tile's write-back can
 * write it, a whole superblock at a time.
 *
 * Mesa 25.0 chooses how to compress by the format of a view, and knows few. The G57 cares only for
 * the bits, so Mesa 26 chooses by the image's format, and lets any view of that size use it. Valk
 * does the same: Mesa is shown a tiled image at the same address, and AFBC's fields are added
 * after.
 */

#pragma once

#include <vulkan/vulkan_core.h>

#include "pan_texture.h"
#include "src/kernel/kernel.h"

/* Of a surface, and of one whose headers are tiled (pan_afbc_header_align in Mesa 26). */
#define VALK_AFBC_ALIGNMENT_B       128
#define VALK_TILED_AFBC_ALIGNMENT_B 4096

/* No store can reach a texel, from a shader or from the host. */
#define VALK_USAGE_WITHOUT_AFBC (VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_HOST_TRANSFER_BIT)

static inline bool
valk_is_afbc(const struct pan_image *plane)
{
   return drm_is_afbc(plane->layout.modifier);
}

/* Whether this GPU can compress an image of the format as the AFBC modifier says. */
bool valk_can_compress(const struct valk_gpu_info *gpu, VkFormat format, uint64_t modifier);

/* The modifier that Valk would choose for the format, or DRM_FORMAT_MOD_INVALID. */
uint64_t valk_best_afbc(const struct valk_gpu_info *gpu, VkFormat format);

/* Mesa 25.0 puts the headers of all a 3D level's slices first. Mesa 26 keeps each with its body. */
void valk_separate_afbc_slices(struct pan_image_layout *layout);

enum mali_afbc_compression_mode valk_afbc_mode(const struct pan_image *plane);

/* Turns the Plane descriptors of a view from tiled ones into those of AFBC. */
void valk_add_afbc_to_planes(const struct pan_image_view *view, struct mali_plane_packed *planes);
