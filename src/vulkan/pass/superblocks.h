/* SPDX-License-Identifier: MIT */
/* What a pass must mind because AFBC is written a whole superblock at a time. */

#pragma once

#include "pan_desc.h"
#include "src/vulkan/cmd/cmd_state.h"
#include "src/vulkan/resource/afbc.h"

/* `view` may be NULL. */
static inline bool
valk_views_afbc(const struct pan_image_view *view)
{
   return view != NULL && valk_is_afbc(view->planes[0]);
}

/* Whether several tiles make up one superblock of an attachment, which may be NULL. */
bool valk_splits_superblocks(const struct pan_fb_info *info, const struct pan_image_view *view);

/* Likewise, for depth or stencil that is written back. */
bool valk_splits_depth_stencil(const struct pan_fb_info *info);

/* Once the tile's size is known: has all the tiles of such superblocks written, drawn in or not. */
void valk_complete_superblocks(struct pan_fb_info *info);

/* The columns that the Fragment job must take in, which are the area's or some more. */
void valk_bound_superblocks(const struct pan_fb_info *info, uint16_t *min_x, uint16_t *max_x);

/*
 * Pixels beyond the framebuffer are not loaded, so they would be lost with a superblock that its
 * edge cuts. This is the pass's extent, or that much more if every attachment has room for it.
 */
VkExtent2D valk_framebuffer_extent(const struct valk_rendering *rendering);

/* How far the superblocks of a view that the pass reaches have pixels. */
VkExtent2D valk_reach_in(const struct valk_rendering *rendering, const struct vk_image_view *view);
