/* SPDX-License-Identifier: MIT */

#include "src/vulkan/meta/afbc/cmd_headers.h"

#include "src/vulkan/meta/meta.h"
#include "src/vulkan/pass/render_pass.h"
#include "src/vulkan/resource/device_memory.h"
#include "src/vulkan/resource/image.h"
#include "vk_util.h"

#define SUPERBLOCK_PX 256

/* One plane of an image. */
struct reset {
   struct valk_cmd_buffer *cmd;
   const struct valk_image *image;
   uint32_t plane;

   /* Its other aspect may be in use, unless that is still undefined too. */
   bool spares_written;
};

static void
reset_level(const struct reset *reset, uint32_t level, uint32_t first_layer, uint32_t layer_count)
{
   const struct pan_image *plane = &reset->image->planes[reset->plane];
   const struct pan_image_slice_layout *slice = &plane->layout.slices[level];
   if (plane->layout.dim == MALI_TEXTURE_DIMENSION_3D) {
      first_layer = 0;
      layer_count = u_minify(plane->layout.depth, level);
   }

   const struct valk_reset_headers_arguments arguments = {
      .headers = valk_surface_address(plane, level, first_layer),
      .layer_stride_B = panfrost_get_layer_stride(&plane->layout, level),
      .count = slice->afbc.nr_blocks,
      .body_offset_B = slice->afbc.header_size,
      .payload_B = reset->spares_written
                      ? SUPERBLOCK_PX * util_format_get_blocksize(plane->layout.format)
                      : 0,
   };
   reset->cmd->barriers |= VALK_BARRIER_JOB;
   struct valk_dispatch *dispatch =
      valk_meta_dispatch(reset->cmd, VALK_META_RESET_HEADERS, &arguments,
                         (uint32_t[]){arguments.count, layer_count, 1});
   reset->cmd->barriers |= VALK_BARRIER_JOB;

   /* Memory starts as zeros, so headers that nothing else can reach are always sound. */
   if (dispatch != NULL)
      dispatch->is_needless = &reset->image->memories[reset->plane]->is_private;
}

static void
reset_planes(struct valk_cmd_buffer *cmd, const struct valk_image *image,
             const VkImageSubresourceRange *range)
{
   for (uint32_t plane = 0; plane < image->plane_count; plane++) {
      const VkImageAspectFlags aspects = valk_aspects_in_plane(image, range->aspectMask, plane);
      const struct reset reset = {cmd, image, plane,
                                  image->vk.format == VK_FORMAT_D24_UNORM_S8_UINT &&
                                     aspects != image->vk.aspects};

      for (uint32_t i = 0; aspects != 0 && i < vk_image_subresource_level_count(&image->vk, range);
           i++) {
         reset_level(&reset, range->baseMipLevel + i, range->baseArrayLayer,
                     vk_image_subresource_layer_count(&image->vk, range));
      }
   }
}

/* The jobs go before a pass that has begun or is held, since that may be the one to use the image.
 */
static void
reset_range(struct valk_cmd_buffer *cmd, const struct valk_image *image,
            const VkImageSubresourceRange *range)
{
   struct valk_cmd_state *state = cmd->state;
   const bool is_own = state->rendering.is_own, is_held = state->held.is_held;
   state->rendering.is_own = state->held.is_held = false;
   reset_planes(cmd, image, range);
   state->rendering.is_own = is_own;
   state->held.is_held = is_held;
}

/* Programs name either layout for a dma-buf that they have imported, and expect its picture. */
static bool
discards(const struct valk_image *image, const VkImageMemoryBarrier2 *barrier)
{
   if (barrier->oldLayout == barrier->newLayout ||
       barrier->srcQueueFamilyIndex == VK_QUEUE_FAMILY_FOREIGN_EXT ||
       barrier->srcQueueFamilyIndex == VK_QUEUE_FAMILY_EXTERNAL)
      return false;
   return barrier->oldLayout == VK_IMAGE_LAYOUT_UNDEFINED ||
          (barrier->oldLayout == VK_IMAGE_LAYOUT_PREINITIALIZED &&
           image->memories[0]->vk.import_handle_type == 0);
}

void
valk_cmd_reset_for_barrier(struct valk_cmd_buffer *cmd, const VkDependencyInfo *dependency)
{
   for (uint32_t i = 0; i < dependency->imageMemoryBarrierCount; i++) {
      const VkImageMemoryBarrier2 *barrier = &dependency->pImageMemoryBarriers[i];
      VK_FROM_HANDLE(valk_image, image, barrier->image);
      if (valk_is_afbc(&image->planes[0]) && discards(image, barrier))
         reset_range(cmd, image, &barrier->subresourceRange);
   }
}

/* A later subpass may join this one, and store less. */
static bool
writes_all_unread(const struct valk_cmd_buffer *cmd, const VkRenderingAttachmentInfo *info)
{
   return info->storeOp == VK_ATTACHMENT_STORE_OP_STORE && !cmd->state->rendering.cuts_tiles &&
          cmd->vk.render_pass->subpass_count == 1;
}

void
valk_cmd_reset_for_pass(struct valk_cmd_buffer *cmd, const VkRenderingAttachmentInfo *info,
                        VkImageAspectFlags aspect)
{
   if (info == NULL || info->imageView == VK_NULL_HANDLE || cmd->vk.render_pass == NULL)
      return;

   VK_FROM_HANDLE(vk_image_view, view, info->imageView);
   const struct valk_image *image = container_of(view->image, struct valk_image, vk);
   const VkRenderingAttachmentInitialLayoutInfoMESA *old =
      vk_find_struct_const(info->pNext, RENDERING_ATTACHMENT_INITIAL_LAYOUT_INFO_MESA);
   if (old == NULL || !valk_is_afbc(&image->planes[0]) || writes_all_unread(cmd, info) ||
       !discards(image, &(VkImageMemoryBarrier2){.oldLayout = old->initialLayout,
                                                 .newLayout = info->imageLayout}))
      return;

   const struct valk_rendering *rendering = &cmd->state->rendering;
   VkImageSubresourceRange range = {aspect, view->base_mip_level, 1, view->base_array_layer,
                                    rendering->layer_count};
   if (rendering->view_mask == 0)
      reset_range(cmd, image, &range);
   u_foreach_bit(i, rendering->view_mask) {
      range.baseArrayLayer = view->base_array_layer + i;
      range.layerCount = 1;
      reset_range(cmd, image, &range);
   }
}
