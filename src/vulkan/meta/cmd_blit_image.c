/* SPDX-License-Identifier: MIT */
/*
 * Blits and resolves, which vk_meta draws. That of Mesa 25.0 reads the wrong layers of a blit when
 * the two ranges start apart, so it gets one at a time, which takes no more batches. It also
 * ignores Z where only the target is 3D, but takes such a target's layer for a slice.
 */

#include "src/vulkan/meta/afbc/cmd_copies.h"
#include "src/vulkan/meta/cmd_decode.h"
#include "src/vulkan/meta/cmd_meta.h"
#include "src/vulkan/resource/image.h"
#include "valk_entrypoints.h"

static VkImageSubresourceLayers
one_layer(VkImageSubresourceLayers layers, uint32_t index)
{
   layers.baseArrayLayer += index;
   layers.layerCount = 1;
   return layers;
}

static bool
is_empty(const VkOffset3D corners[2])
{
   return corners[0].x == corners[1].x || corners[0].y == corners[1].y ||
          corners[0].z == corners[1].z;
}

static void
draw_blit(struct valk_cmd_buffer *cmd, struct vk_meta_device *meta, const VkBlitImageInfo2 *info,
          const VkImageBlit2 *region)
{
   VK_FROM_HANDLE(valk_image, source, info->srcImage);
   VK_FROM_HANDLE(vk_image, target, info->dstImage);
   vk_meta_blit_image(&cmd->vk, meta, &source->vk, source->format, info->srcImageLayout, target,
                      target->format, info->dstImageLayout, 1, region, info->filter);
}

/* vk_meta takes the target's range in Z for layers, counted from the base layer. */
static void
blit_slices(struct valk_cmd_buffer *cmd, struct vk_meta_device *meta, const VkBlitImageInfo2 *info,
            VkImageBlit2 region)
{
   VK_FROM_HANDLE(vk_image, target, info->dstImage);
   if (target->image_type != VK_IMAGE_TYPE_3D) {
      const uint32_t count = vk_image_subresource_layer_count(target, &region.dstSubresource);
      region.dstOffsets[0].z *= count;
      region.dstOffsets[1].z *= count;
   }
   draw_blit(cmd, meta, info, &region);
}

/* Each layer goes to a layer or to a slice of its own, or a single one to every slice. */
static void
blit_layers(struct valk_cmd_buffer *cmd, struct vk_meta_device *meta, const VkBlitImageInfo2 *info,
            const VkImageBlit2 *region)
{
   const int32_t start = region->dstOffsets[0].z, end = region->dstOffsets[1].z;
   const uint32_t layers = vk_image_subresource_layer_count(vk_image_from_handle(info->srcImage),
                                                            &region->srcSubresource);
   const uint32_t count = MAX2(layers, abs(end - start));
   const bool is_reversed = end < start - 1;

   VkImageBlit2 part = *region;
   for (uint32_t i = 0; i < count; i++) {
      part.srcSubresource = one_layer(region->srcSubresource, MIN2(i, layers - 1));
      part.dstSubresource =
         one_layer(region->dstSubresource, MIN2(start, end) + (is_reversed ? count - 1 - i : i));
      draw_blit(cmd, meta, info, &part);
   }
}

/* With the texels that a filter may reach, and all the slices of a 3D image. */
static struct valk_image_region
region_around(VkImage handle, const VkImageSubresourceLayers *layers, const VkOffset3D corners[2])
{
   VK_FROM_HANDLE(valk_image, image, handle);
   const VkOffset3D start = {MAX2(MIN2(corners[0].x, corners[1].x) - 1, 0),
                             MAX2(MIN2(corners[0].y, corners[1].y) - 1, 0)};
   const VkExtent3D extent = {abs(corners[1].x - corners[0].x) + 2,
                              abs(corners[1].y - corners[0].y) + 2,
                              u_minify(image->vk.extent.depth, layers->mipLevel)};
   return valk_region_of(image, layers, start, extent);
}

static void
blit_region(struct valk_cmd_buffer *cmd, struct vk_meta_device *meta, VkBlitImageInfo2 info,
            const VkImageBlit2 *region)
{
   const struct valk_image_region to =
      region_around(info.dstImage, &region->dstSubresource, region->dstOffsets);
   const struct valk_image_region from =
      region_around(info.srcImage, &region->srcSubresource, region->srcOffsets);

   struct valk_image twin;
   if (valk_share_superblocks(&to, &from)) {
      valk_cmd_make_twin(cmd, &from, &(uint64_t){0}, &twin);
      valk_cmd_copy_twin(cmd, &twin, &from);
      info.srcImage = valk_image_to_handle(&twin);
   }

   if (from.image->vk.image_type == VK_IMAGE_TYPE_3D)
      blit_slices(cmd, meta, &info, *region);
   else
      blit_layers(cmd, meta, &info, region);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdBlitImage2(VkCommandBuffer handle, const VkBlitImageInfo2 *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   valk_cmd_decode_for_blit(cmd, info);
   struct vk_meta_device *meta = valk_begin_meta(cmd);

   for (uint32_t i = 0; i < info->regionCount; i++) {
      const VkImageBlit2 *region = &info->pRegions[i];
      if (!is_empty(region->srcOffsets) && !is_empty(region->dstOffsets))
         blit_region(cmd, meta, *info, region);
   }
   valk_end_meta(cmd);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdResolveImage2(VkCommandBuffer handle, const VkResolveImageInfo2 *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   struct vk_meta_device *meta = valk_begin_meta(cmd);

   VkImageResolve2 region;
   VkResolveImageInfo2 one = *info;
   one.regionCount = 1;
   one.pRegions = &region;

   for (uint32_t i = 0; i < info->regionCount; i++) {
      region = info->pRegions[i];
      region.dstSubresource.baseArrayLayer += region.dstOffset.z;
      vk_meta_resolve_image2(&cmd->vk, meta, &one);
   }
   valk_end_meta(cmd);
}
