/* SPDX-License-Identifier: MIT */
/*
 * Clears of whole levels. The tile does a large one with no shader at all, but takes a chain for
 * each layer; a compute job does all the layers of a small one at once, if it can reach them.
 */

#include <math.h>

#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/device.h"
#include "src/vulkan/meta/cmd_texels.h"
#include "src/vulkan/resource/format.h"
#include "src/vulkan/resource/view.h"
#include "valk_entrypoints.h"
#include "vk_format.h"

/* At this size the compute job takes some 50,000 cycles of one core, or 70 us. */
#define LEAST_TILE_CLEAR_PX (128 * 128)

#define PACKED_STENCIL_SHIFT 24

struct clear {
   struct valk_cmd_buffer *cmd;
   struct valk_image *image;
   VkClearValue value;

   /* One level. Its layers are the slices of a 3D image. */
   VkImageSubresourceRange range;
   VkExtent3D extent;
};

static void
clear_on_tile(const struct clear *clear)
{
   const VkImageViewCreateInfo view_info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = valk_image_to_handle(clear->image),
      .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
      .format = clear->image->vk.format,
      .subresourceRange = clear->range,
   };
   struct valk_image_view view = {0};
   vk_image_view_init(clear->cmd->vk.base.device, &view.vk, true, &view_info);

   const VkRenderingAttachmentInfo attachment = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
      .imageView = valk_image_view_to_handle(&view),
      .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
      .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
      .clearValue = clear->value,
   };
   const VkImageAspectFlags aspects = clear->range.aspectMask;
   const VkRenderingInfo pass = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .renderArea.extent = {clear->extent.width, clear->extent.height},
      .layerCount = clear->range.layerCount,
      .colorAttachmentCount = aspects == VK_IMAGE_ASPECT_COLOR_BIT,
      .pColorAttachments = &attachment,
      .pDepthAttachment = (aspects & VK_IMAGE_ASPECT_DEPTH_BIT) ? &attachment : NULL,
      .pStencilAttachment = (aspects & VK_IMAGE_ASPECT_STENCIL_BIT) ? &attachment : NULL,
   };
   valk_CmdBeginRendering(valk_cmd_buffer_to_handle(clear->cmd), &pass);
   valk_CmdEndRendering(valk_cmd_buffer_to_handle(clear->cmd));
   vk_image_view_finish(&view.vk);
}

/* Mesa's packer for 24 bits truncates, and the tile rounds. */
static uint32_t
pack_depth_stencil(enum pipe_format format, VkImageAspectFlags aspects,
                   VkClearDepthStencilValue value)
{
   if (aspects == VK_IMAGE_ASPECT_STENCIL_BIT)
      return value.stencil;
   if (format == PIPE_FORMAT_Z32_FLOAT)
      return fui(value.depth);

   const uint32_t one = BITFIELD_MASK(util_format_description(format)->channel[0].size);
   const uint32_t stencil = (aspects & VK_IMAGE_ASPECT_STENCIL_BIT) ? value.stencil : 0;
   return llrint((double)SATURATE(value.depth) * one) | stencil << PACKED_STENCIL_SHIFT;
}

static void
clear_by_compute(const struct clear *clear, VkImageAspectFlags aspects)
{
   const enum pipe_format format = valk_image_plane(clear->image, aspects)->layout.format;
   uint32_t texel[4] = {0};
   if (aspects == VK_IMAGE_ASPECT_COLOR_BIT)
      util_format_pack_rgba(format, texel, &clear->value.color, 1);
   else
      texel[0] = pack_depth_stencil(format, aspects, clear->value.depthStencil);

   const struct valk_texels value = {
      .surface.address = valk_cmd_upload(clear->cmd, texel, sizeof(texel)).address,
      .size_B = sizeof(texel),
   };
   const struct valk_image_region level = {
      clear->image, aspects, clear->range.baseMipLevel, clear->range.baseArrayLayer,
      .count = {clear->extent.width, clear->extent.height, clear->range.layerCount,
                clear->image->vk.samples}};
   valk_cmd_copy_texels(clear->cmd, valk_texels_of(&level), value, level.count);
}

static bool
suits_tile(const struct clear *clear)
{
   const struct vk_image *image = &clear->image->vk;
   const struct valk_gpu_info *gpu = &valk_device_from_vk(image->base.device)->kernel.gpu;
   return clear->extent.width * clear->extent.height * image->samples >= LEAST_TILE_CLEAR_PX &&
          (valk_image_features(gpu, image->format, image->tiling) & VALK_ATTACHMENT_FEATURES);
}

static void
clear_level(const struct clear *clear)
{
   if (valk_is_only_drawn(clear->image) || suits_tile(clear)) {
      clear_on_tile(clear);
      return;
   }

   for (uint32_t plane = 0; plane < clear->image->plane_count; plane++) {
      const VkImageAspectFlags aspects =
         valk_aspects_in_plane(clear->image, clear->range.aspectMask, plane);
      if (aspects != 0)
         clear_by_compute(clear, aspects);
   }
}

static void
clear_ranges(VkCommandBuffer cmd, VkImage image, VkClearValue value, uint32_t count,
             const VkImageSubresourceRange *ranges)
{
   struct clear clear = {valk_cmd_buffer_from_handle(cmd), valk_image_from_handle(image), value};
   const struct vk_image *whole = &clear.image->vk;

   for (const VkImageSubresourceRange *range = ranges; range < ranges + count; range++) {
      for (uint32_t i = 0; i < vk_image_subresource_level_count(whole, range); i++) {
         const uint32_t level = range->baseMipLevel + i;
         clear.extent = vk_image_mip_level_extent(whole, level);
         clear.range = (VkImageSubresourceRange){range->aspectMask, level, 1, range->baseArrayLayer,
                                                 clear.extent.depth *
                                                    vk_image_subresource_layer_count(whole, range)};
         clear_level(&clear);
      }
   }
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdClearColorImage(VkCommandBuffer cmd, VkImage image, VkImageLayout layout,
                        const VkClearColorValue *value, uint32_t count,
                        const VkImageSubresourceRange *ranges)
{
   clear_ranges(cmd, image, (VkClearValue){.color = *value}, count, ranges);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdClearDepthStencilImage(VkCommandBuffer cmd, VkImage image, VkImageLayout layout,
                               const VkClearDepthStencilValue *value, uint32_t count,
                               const VkImageSubresourceRange *ranges)
{
   clear_ranges(cmd, image, (VkClearValue){.depthStencil = *value}, count, ranges);
}
