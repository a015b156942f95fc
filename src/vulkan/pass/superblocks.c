/* SPDX-License-Identifier: MIT */

#include "src/vulkan/pass/superblocks.h"

#include "src/vulkan/pass/cmd_rendering.h"
#include "src/vulkan/resource/image.h"

bool
valk_splits_superblocks(const struct pan_fb_info *info, const struct pan_image_view *view)
{
   if (!valk_views_afbc(view))
      return false;

   const struct pan_block_size block =
      panfrost_afbc_renderblock_size(view->planes[0]->layout.modifier);
   return info->tile_size < block.width * block.height;
}

bool
valk_splits_depth_stencil(const struct pan_fb_info *info)
{
   return (!info->zs.discard.z && valk_splits_superblocks(info, info->zs.view.zs)) ||
          (!info->zs.discard.s && valk_splits_superblocks(info, info->zs.view.s));
}

/* Mesa writes the clean tiles of what it takes to be cleared. */
void
valk_complete_superblocks(struct pan_fb_info *info)
{
   for (uint32_t i = 0; i < info->rt_count; i++) {
      struct pan_fb_color_attachment *target = &info->rts[i];
      target->clear |= !target->discard && valk_splits_superblocks(info, target->view);
   }
   info->zs.clear.z |= valk_splits_depth_stencil(info);
}

/* An area that this widens cuts granules, so the pixels around it are loaded. */
void
valk_bound_superblocks(const struct pan_fb_info *info, uint16_t *min_x, uint16_t *max_x)
{
   uint32_t width = 1;
   for (uint32_t i = 0; i < info->rt_count; i++) {
      const struct pan_image_view *view = info->rts[i].view;
      if (valk_views_afbc(view) && panfrost_afbc_is_wide(view->planes[0]->layout.modifier))
         width = panfrost_afbc_superblock_width(view->planes[0]->layout.modifier);
   }
   assert(VALK_GRANULE_PX % width == 0);
   *min_x = ROUND_DOWN_TO(info->extent.minx, width);
   *max_x = MIN2(align(info->extent.maxx + 1, width), info->width) - 1;
}

/* In whole tiles or superblocks, or in pixels if the image is linear. */
static VkExtent2D
round_up(const struct vk_image_view *view, VkExtent2D extent)
{
   const struct pan_block_size block =
      panfrost_renderblock_size(view->image->drm_format_mod, PIPE_FORMAT_R8_UNORM);
   return (VkExtent2D){align(extent.width, block.width), align(extent.height, block.height)};
}

VkExtent2D
valk_reach_in(const struct valk_rendering *rendering, const struct vk_image_view *view)
{
   if (!drm_is_afbc(view->image->drm_format_mod))
      return rendering->extent;

   const VkExtent2D whole = round_up(view, rendering->extent);
   return (VkExtent2D){MIN2(whole.width, view->extent.width),
                       MIN2(whole.height, view->extent.height)};
}

struct fit {
   VkExtent2D wanted, room;
};

/* `view` may be NULL. */
static void
fit_view(struct fit *fit, const struct valk_rendering *rendering, const struct vk_image_view *view)
{
   if (view == NULL)
      return;

   /* A checksum covers the superblock's padding too, which a load then gives the same each time. */
   const struct valk_image *image = container_of(view->image, struct valk_image, vk);
   const VkExtent2D wanted = image->checksums != NULL && valk_is_afbc(&image->planes[0])
                                ? round_up(view, rendering->extent)
                                : valk_reach_in(rendering, view);
   const VkExtent2D room = round_up(view, (VkExtent2D){view->extent.width, view->extent.height});
   *fit = (struct fit){
      {MAX2(fit->wanted.width, wanted.width), MAX2(fit->wanted.height, wanted.height)},
      {MIN2(fit->room.width, room.width), MIN2(fit->room.height, room.height)},
   };
}

VkExtent2D
valk_framebuffer_extent(const struct valk_rendering *rendering)
{
   struct fit fit = {rendering->extent, {UINT32_MAX, UINT32_MAX}};
   for (uint32_t i = 0; i < rendering->colour_count; i++) {
      const struct vk_image_view *resolved = rendering->colours[i].resolve_view;
      fit_view(&fit, rendering, rendering->colours[i].view);
      if (valk_is_as_large(resolved, rendering))
         fit_view(&fit, rendering, resolved);
   }
   fit_view(&fit, rendering, rendering->depth.view);
   fit_view(&fit, rendering, rendering->stencil.view);

   const bool fits = fit.wanted.width <= fit.room.width && fit.wanted.height <= fit.room.height;
   return fits ? fit.wanted : rendering->extent;
}
