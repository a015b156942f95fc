/* SPDX-License-Identifier: MIT */
/* Copies to, from and between images. */

#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/meta/afbc/cmd_copies.h"
#include "src/vulkan/meta/cmd_decode.h"
#include "src/vulkan/meta/cmd_texels.h"
#include "src/vulkan/resource/buffer.h"
#include "valk_entrypoints.h"

/* A pass is a chain of its own. Moving this much out of an image and back takes some 30 us. */
#define PASS_WORTH_B (64u << 10)

static struct valk_image_region
region_in_image(VkImage image, const VkBufferImageCopy2 *copy)
{
   return valk_region_of(valk_image_from_handle(image), &copy->imageSubresource, copy->imageOffset,
                         copy->imageExtent);
}

static struct valk_texels
texels_in_buffer(VkBuffer buffer, VkImage image, const VkBufferImageCopy2 *copy)
{
   const struct vk_image_buffer_layout layout =
      vk_image_buffer_copy_layout(vk_image_from_handle(image), copy);
   return (struct valk_texels){
      .surface = {valk_buffer_address(buffer, copy->bufferOffset), layout.element_size_B,
                  layout.row_stride_B, layout.image_stride_B},
      .size_B = layout.element_size_B,
   };
}

static void
copy_out(struct valk_cmd_buffer *cmd, struct valk_texels to, const struct valk_image_region *from)
{
   if (valk_is_afbc(&from->image->planes[0]))
      valk_cmd_unpack(cmd, to, from);
   else
      valk_cmd_copy_texels(cmd, to, valk_texels_of(from), from->count);
}

/* One barrier stands between all the copies of a command and all the decoding that they cause. */
static bool
begin_decoding(struct valk_cmd_buffer *cmd, VkImage image)
{
   const bool is_decoded = valk_image_from_handle(image)->decoding_count > 0;
   cmd->barriers |= is_decoded ? VALK_BARRIER_JOB : 0;
   return is_decoded;
}

static void
upload_each(struct valk_cmd_buffer *cmd, const VkCopyBufferToImageInfo2 *info, uint32_t first,
            uint32_t end)
{
   for (uint32_t i = first; i < end; i++) {
      const struct valk_image_region to = region_in_image(info->dstImage, &info->pRegions[i]);
      const struct valk_texels from =
         texels_in_buffer(info->srcBuffer, info->dstImage, &info->pRegions[i]);
      if (valk_is_only_drawn(to.image))
         valk_cmd_draw_texels(cmd, &to, from);
      else
         valk_cmd_copy_texels(cmd, valk_texels_of(&to), from, to.count);
   }
}

static void
take_in(int32_t *start, uint32_t *size, int32_t other_start, uint32_t other_size)
{
   const uint32_t end = MAX2(*start + *size, other_start + other_size);
   *start = MIN2(*start, other_start);
   *size = end - *start;
}

/* Returns where the regions in the same layers as the first end. `box` is around them all. */
static uint32_t
find_neighbours(const VkCopyBufferToImageInfo2 *info, uint32_t first, struct valk_image_region *box)
{
   *box = region_in_image(info->dstImage, &info->pRegions[first]);
   uint32_t end = first + 1;
   for (; end < info->regionCount; end++) {
      const struct valk_image_region next = region_in_image(info->dstImage, &info->pRegions[end]);
      if (next.aspects != box->aspects || next.level != box->level || next.layer != box->layer ||
          next.offset.z != box->offset.z || next.count.slices != box->count.slices)
         break;

      take_in(&box->offset.x, &box->count.width, next.offset.x, next.count.width);
      take_in(&box->offset.y, &box->count.height, next.offset.y, next.count.height);
   }
   return end;
}

static bool
are_worth_gathering(const struct valk_image_region *box, uint32_t count)
{
   const uint64_t box_B =
      (uint64_t)box->count.width * box->count.height * valk_part_of_texel(box).size_B;
   return valk_is_only_drawn(box->image) && box->aspects == VK_IMAGE_ASPECT_COLOR_BIT &&
          count > 2 && box_B <= (count - 2) * (uint64_t)PASS_WORTH_B;
}

/* The glyphs of an atlas, say, go by address into a copy of their box, which one pass puts back. */
static void
upload_together(struct valk_cmd_buffer *cmd, const VkCopyBufferToImageInfo2 *info, uint32_t first,
                uint32_t end, const struct valk_image_region *box)
{
   const struct valk_texels aside = valk_cmd_set_aside(cmd, box);
   for (uint32_t i = first; i < end; i++) {
      const struct valk_image_region region = region_in_image(info->dstImage, &info->pRegions[i]);
      struct valk_texels to = aside;
      to.surface.x = region.offset.x - box->offset.x;
      to.surface.y = region.offset.y - box->offset.y;
      valk_cmd_copy_texels(cmd, to,
                           texels_in_buffer(info->srcBuffer, info->dstImage, &info->pRegions[i]),
                           region.count);
   }
   valk_cmd_draw_texels(cmd, box, aside);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdCopyBufferToImage2(VkCommandBuffer handle, const VkCopyBufferToImageInfo2 *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   for (uint32_t first = 0, end; first < info->regionCount; first = end) {
      struct valk_image_region box;
      end = find_neighbours(info, first, &box);
      if (are_worth_gathering(&box, end - first))
         upload_together(cmd, info, first, end, &box);
      else
         upload_each(cmd, info, first, end);
   }

   if (!begin_decoding(cmd, info->dstImage))
      return;
   for (uint32_t i = 0; i < info->regionCount; i++) {
      const struct valk_image_region written = region_in_image(info->dstImage, &info->pRegions[i]);
      valk_cmd_decode(cmd, &written);
   }
}

/* The address after the last byte of a linear surface. */
static uint64_t
end_of(const struct valk_surface *surface, struct valk_texel_count count)
{
   return surface->address + (count.slices - 1) * (uint64_t)surface->slice_stride_B +
          (count.height - 1) * (uint64_t)surface->row_stride_B + count.width * surface->element_B;
}

/* Vulkan lets regions share bytes of the buffer, and Amber's do. Those go in the order given. */
VKAPI_ATTR void VKAPI_CALL
valk_CmdCopyImageToBuffer2(VkCommandBuffer handle, const VkCopyImageToBufferInfo2 *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   uint64_t written_start = UINT64_MAX, written_end = 0;

   for (uint32_t i = 0; i < info->regionCount; i++) {
      const struct valk_image_region from = region_in_image(info->srcImage, &info->pRegions[i]);
      const struct valk_texels to =
         texels_in_buffer(info->dstBuffer, info->srcImage, &info->pRegions[i]);
      const uint64_t end = end_of(&to.surface, from.count);
      if (to.surface.address < written_end && end > written_start)
         valk_cmd_barrier(cmd);

      copy_out(cmd, to, &from);
      written_start = MIN2(written_start, to.surface.address);
      written_end = MAX2(written_end, end);
   }
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdCopyImage2(VkCommandBuffer handle, const VkCopyImageInfo2 *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   VK_FROM_HANDLE(valk_image, target, info->dstImage);
   VK_FROM_HANDLE(valk_image, source, info->srcImage);
   struct valk_image_region to, from;

   for (uint32_t i = 0; i < info->regionCount; i++) {
      for (uint32_t plane = 0; plane < source->plane_count; plane++) {
         if (!valk_split_image_copy(target, source, &info->pRegions[i], plane, &to, &from))
            continue;
         if (valk_is_only_drawn(target))
            valk_cmd_draw_region(cmd, &to, &from);
         else
            copy_out(cmd, valk_texels_of(&to), &from);
      }
   }

   if (!begin_decoding(cmd, info->dstImage))
      return;
   for (uint32_t i = 0; i < info->regionCount; i++) {
      valk_split_image_copy(target, source, &info->pRegions[i], 0, &to, &from);
      valk_cmd_decode(cmd, &to);
   }
}
