/* SPDX-License-Identifier: MIT */

#include "src/vulkan/pass/target_checksums.h"

#include "hw/g57/rates.h"
#include "src/vulkan/pass/superblocks.h"
#include "src/vulkan/resource/image.h"

/* NULL unless the target is written back to an image that has checksums. */
static const struct valk_image *
image_of(const struct valk_attachment *attachment, const struct pan_fb_color_attachment *target)
{
   if (target->view == NULL || target->discard)
      return NULL;

   const struct valk_image *image = container_of(attachment->view->image, struct valk_image, vk);
   if (target->view->planes[0] != image->planes && attachment->resolve_view != NULL)
      image = container_of(attachment->resolve_view->image, struct valk_image, vk);
   return image->checksums != NULL ? image : NULL;
}

static bool
cuts_tile(uint32_t framebuffer_px, uint32_t image_px)
{
   return framebuffer_px < image_px && framebuffer_px % G57_TILE_SIDE_PX != 0;
}

/* A checksum stands for one whole tile of 16x16 pixels (pan_select_crc_rt). */
static bool
can_keep_up(const struct pan_fb_info *info, uint32_t target, const struct valk_image *image)
{
   return info->tile_size == G57_TILE_SIDE_PX * G57_TILE_SIDE_PX &&
          !valk_splits_superblocks(info, info->rts[target].view) &&
          !cuts_tile(info->width, image->vk.extent.width) &&
          !cuts_tile(info->height, image->vk.extent.height) &&
          !atomic_load(&image->checksums->are_spoilt);
}

/* What is shown comes first, and last what reaches memory only between two batches. */
static uint32_t
rank_of(const struct valk_attachment *attachment, const struct valk_image *image)
{
   const bool is_kept =
      attachment->store_op == VK_ATTACHMENT_STORE_OP_STORE || attachment->resolve_view != NULL;
   return image->is_presented ? 3 : is_kept ? 2 : 1;
}

static bool
covers(const struct pan_fb_info *info, const struct valk_image *image)
{
   return info->extent.minx == 0 && info->extent.maxx + 1 == image->vk.extent.width &&
          info->extent.miny == 0 && info->extent.maxy + 1 == image->vk.extent.height;
}

struct valk_checksum_use
valk_choose_checksums(const struct valk_rendering *rendering, const struct pan_fb_info *info)
{
   struct valk_checksum_use use = {0};
   uint32_t best = 0;
   for (uint32_t i = 0; i < info->rt_count; i++) {
      const struct valk_image *image = image_of(&rendering->colours[i], &info->rts[i]);
      const uint32_t rank =
         image != NULL && can_keep_up(info, i, image) ? rank_of(&rendering->colours[i], image) : 0;
      if (rank > best) {
         best = rank;
         use = (struct valk_checksum_use){image->checksums, i, covers(info, image)};
      }
   }

   for (uint32_t i = 0; i < info->rt_count; i++) {
      const struct valk_image *image = image_of(&rendering->colours[i], &info->rts[i]);
      if (image != NULL && (use.checksums == NULL || i != use.target))
         atomic_store(&image->checksums->are_spoilt, true);
   }
   return use;
}
