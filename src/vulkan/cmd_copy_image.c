/* SPDX-License-Identifier: MIT */
/*
 * Transfers to and from images, and colour clears, as compute jobs. They move bytes by address and
 * use no texture, so every format takes the same path and no chain has to end before one.
 */

#include "src/vulkan/buffer.h"
#include "src/vulkan/cmd_buffer.h"
#include "src/vulkan/image.h"
#include "src/vulkan/meta.h"
#include "valk_entrypoints.h"
#include "vk_format.h"

#define PIXEL_TILE_LOG2 4
#define BLOCK_TILE_LOG2 2

/* Depth is the low three bytes of a Z24S8 texel, and stencil the last. */
#define PACKED_DEPTH_B 3

/* One aspect of some layers or slices of one level. */
struct region {
   struct valk_surface surface;
   uint32_t size_B;
   uint32_t sample_stride_B;
};

static struct region
image_region(const struct valk_image *image, VkImageAspectFlags aspect, uint32_t level,
             uint32_t layer, VkOffset3D offset)
{
   const struct pan_image *plane = valk_image_plane(image, aspect);
   const struct pan_image_layout *layout = &plane->layout;
   const struct pan_image_slice_layout *slice = &layout->slices[level];
   const VkOffset3D offset_el = vk_image_offset_to_elements(&image->vk, offset);
   const uint32_t tile_log2 =
      util_format_is_compressed(layout->format) ? BLOCK_TILE_LOG2 : PIXEL_TILE_LOG2;

   struct region region = {
      .surface =
         {
            .address = plane->data.base + plane->data.offset +
                       panfrost_texture_offset(layout, level, layer, offset.z),
            .element_B = util_format_get_blocksize(layout->format),
            .row_stride_B = slice->row_stride,
            .slice_stride_B = image->vk.image_type == VK_IMAGE_TYPE_3D ? slice->surface_stride
                                                                       : layout->array_stride,
            .tile_log2 = layout->modifier == DRM_FORMAT_MOD_LINEAR ? 0 : tile_log2,
            .x = offset_el.x,
            .y = offset_el.y,
         },
      .size_B = util_format_get_blocksize(layout->format),
      .sample_stride_B = slice->surface_stride,
   };

   if (layout->format == PIPE_FORMAT_Z24_UNORM_S8_UINT) {
      const bool is_stencil = aspect == VK_IMAGE_ASPECT_STENCIL_BIT;
      region.surface.address += is_stencil ? PACKED_DEPTH_B : 0;
      region.size_B = is_stencil ? 1 : PACKED_DEPTH_B;
   }
   return region;
}

/* The extent is in the texels of `image`. Its depth counts slices or layers. */
static void
copy(struct valk_cmd_buffer *cmd, struct region to, struct region from,
     const struct valk_image *image, VkExtent3D extent)
{
   const uint32_t width = DIV_ROUND_UP(extent.width, vk_format_get_blockwidth(image->vk.format));
   const uint32_t height = DIV_ROUND_UP(extent.height, vk_format_get_blockheight(image->vk.format));

   for (uint32_t sample = 0; sample < image->vk.samples; sample++) {
      const struct valk_copy_texels_arguments arguments = {to.surface, from.surface, width, height,
                                                           MIN2(to.size_B, from.size_B)};
      valk_meta_dispatch(cmd, VALK_META_COPY_TEXELS, &arguments,
                         (uint32_t[]){width, height, extent.depth});
      to.surface.address += to.sample_stride_B;
      from.surface.address += from.sample_stride_B;
   }
}

static VkExtent3D
with_layers(VkExtent3D extent, const struct valk_image *image,
            const VkImageSubresourceLayers *subresource)
{
   if (image->vk.image_type != VK_IMAGE_TYPE_3D)
      extent.depth = vk_image_subresource_layer_count(&image->vk, subresource);
   return extent;
}

static void
copy_with_buffer(struct valk_cmd_buffer *cmd, VkBuffer buffer, const struct valk_image *image,
                 const VkBufferImageCopy2 *what, bool to_image)
{
   const VkImageSubresourceLayers *subresource = &what->imageSubresource;
   const struct vk_image_buffer_layout layout = vk_image_buffer_copy_layout(&image->vk, what);
   const struct region in_buffer = {
      .surface = {valk_buffer_address(buffer, what->bufferOffset), layout.element_size_B,
                  layout.row_stride_B, layout.image_stride_B},
      .size_B = layout.element_size_B,
   };
   const struct region in_image =
      image_region(image, subresource->aspectMask, subresource->mipLevel,
                   subresource->baseArrayLayer, what->imageOffset);

   copy(cmd, to_image ? in_image : in_buffer, to_image ? in_buffer : in_image, image,
        with_layers(what->imageExtent, image, subresource));
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdCopyBufferToImage2(VkCommandBuffer handle, const VkCopyBufferToImageInfo2 *info)
{
   for (uint32_t i = 0; i < info->regionCount; i++)
      copy_with_buffer(valk_cmd_buffer_from_handle(handle), info->srcBuffer,
                       valk_image_from_handle(info->dstImage), &info->pRegions[i], true);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdCopyImageToBuffer2(VkCommandBuffer handle, const VkCopyImageToBufferInfo2 *info)
{
   for (uint32_t i = 0; i < info->regionCount; i++)
      copy_with_buffer(valk_cmd_buffer_from_handle(handle), info->dstBuffer,
                       valk_image_from_handle(info->srcImage), &info->pRegions[i], false);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdCopyImage2(VkCommandBuffer handle, const VkCopyImageInfo2 *info)
{
   VK_FROM_HANDLE(valk_image, source, info->srcImage);
   VK_FROM_HANDLE(valk_image, target, info->dstImage);

   for (const VkImageCopy2 *what = info->pRegions; what < info->pRegions + info->regionCount;
        what++) {
      const VkImageSubresourceLayers *from = &what->srcSubresource, *to = &what->dstSubresource;
      u_foreach_bit(bit, from->aspectMask) {
         copy(
            valk_cmd_buffer_from_handle(handle),
            image_region(target, 1u << bit, to->mipLevel, to->baseArrayLayer, what->dstOffset),
            image_region(source, 1u << bit, from->mipLevel, from->baseArrayLayer, what->srcOffset),
            source, with_layers(what->extent, source, from));
      }
   }
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdClearColorImage(VkCommandBuffer handle, VkImage image_handle, VkImageLayout layout,
                        const VkClearColorValue *color, uint32_t count,
                        const VkImageSubresourceRange *ranges)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   VK_FROM_HANDLE(valk_image, image, image_handle);

   uint32_t texel[4] = {0};
   util_format_pack_rgba(image->planes[0].layout.format, texel, color, 1);
   const struct region value = {.surface.address =
                                   valk_cmd_upload(cmd, texel, sizeof(texel)).address,
                                .size_B = sizeof(texel)};

   for (const VkImageSubresourceRange *range = ranges; range < ranges + count; range++) {
      for (uint32_t i = 0; i < vk_image_subresource_level_count(&image->vk, range); i++) {
         const uint32_t level = range->baseMipLevel + i;
         VkExtent3D extent = vk_image_mip_level_extent(&image->vk, level);
         extent.depth *= vk_image_subresource_layer_count(&image->vk, range);
         copy(cmd,
              image_region(image, VK_IMAGE_ASPECT_COLOR_BIT, level, range->baseArrayLayer,
                           (VkOffset3D){0}),
              value, image, extent);
      }
   }
}
