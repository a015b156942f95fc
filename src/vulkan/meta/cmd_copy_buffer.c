/* SPDX-License-Identifier: MIT */
/* Transfers between buffers, as compute jobs. */

#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/meta/cmd_texels.h"
#include "src/vulkan/resource/buffer.h"
#include "valk_entrypoints.h"

/* Small regions share a job, in pieces of a warp's worth. A job has fewer than 65,536 of those. */
#define PIECE_B          (G57_WARP_SIZE * G57_MAX_ACCESS_B)
#define MOST_SHARING_B   4096
#define MOST_JOB_REGIONS 4000

static void
dispatch_over(struct valk_cmd_buffer *cmd, enum valk_meta_shader shader, const void *arguments,
              uint32_t size_B)
{
   if (size_B > 0)
      valk_meta_dispatch(cmd, shader, arguments,
                         (uint32_t[]){DIV_ROUND_UP(size_B, G57_MAX_ACCESS_B), 1, 1});
}

void
valk_cmd_copy_bytes(struct valk_cmd_buffer *cmd, uint64_t to, uint64_t from, uint32_t size_B)
{
   dispatch_over(cmd, VALK_META_COPY_BYTES, &(struct valk_copy_bytes_arguments){to, from, size_B},
                 size_B);
}

void
valk_cmd_fill(struct valk_cmd_buffer *cmd, uint64_t address, uint32_t size_B, uint32_t value)
{
   dispatch_over(cmd, VALK_META_FILL, &(struct valk_fill_arguments){address, size_B, value},
                 size_B);
}

static struct valk_copy_bytes_arguments
describe_region(const VkCopyBufferInfo2 *info, uint32_t index)
{
   const VkBufferCopy2 *region = &info->pRegions[index];
   return (struct valk_copy_bytes_arguments){
      valk_buffer_address(info->dstBuffer, region->dstOffset),
      valk_buffer_address(info->srcBuffer, region->srcOffset), region->size};
}

/* 0 for a region that gets a job of its own. */
static uint32_t
count_pieces(const VkCopyBufferInfo2 *info, uint32_t index)
{
   const VkDeviceSize size_B = info->pRegions[index].size;
   return info->regionCount > 1 && size_B <= MOST_SHARING_B ? DIV_ROUND_UP(size_B, PIECE_B) : 0;
}

/* The small ones among these regions. */
static void
copy_together(struct valk_cmd_buffer *cmd, const VkCopyBufferInfo2 *info, uint32_t first,
              uint32_t end)
{
   uint32_t count = 0;
   for (uint32_t i = first; i < end; i++)
      count += count_pieces(info, i);

   const struct valk_block table =
      valk_cmd_alloc(cmd, count * sizeof(struct valk_copy_bytes_arguments));
   struct valk_copy_bytes_arguments *piece = table.map;
   if (piece == NULL)
      return;

   for (uint32_t i = first; i < end; i++) {
      const struct valk_copy_bytes_arguments whole = describe_region(info, i);
      for (uint32_t at_B = 0; at_B < count_pieces(info, i) * PIECE_B; at_B += PIECE_B) {
         *piece++ = (struct valk_copy_bytes_arguments){whole.to + at_B, whole.from + at_B,
                                                       MIN2(whole.size_B - at_B, PIECE_B)};
      }
   }
   dispatch_over(cmd, VALK_META_COPY_REGIONS, &(struct valk_copy_regions_arguments){table.address},
                 count * PIECE_B);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdCopyBuffer2(VkCommandBuffer handle, const VkCopyBufferInfo2 *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   for (uint32_t i = 0; i < info->regionCount; i += MOST_JOB_REGIONS)
      copy_together(cmd, info, i, MIN2(i + MOST_JOB_REGIONS, info->regionCount));

   for (uint32_t i = 0; i < info->regionCount; i++) {
      const struct valk_copy_bytes_arguments region = describe_region(info, i);
      if (count_pieces(info, i) == 0)
         valk_cmd_copy_bytes(cmd, region.to, region.from, region.size_B);
   }
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdUpdateBuffer(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset_B,
                     VkDeviceSize size_B, const void *data)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   const struct valk_block source = valk_cmd_upload(cmd, data, size_B);
   valk_cmd_copy_bytes(cmd, valk_buffer_address(buffer, offset_B), source.address, source.size_B);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdFillBuffer(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset_B,
                   VkDeviceSize size_B, uint32_t value)
{
   size_B = vk_buffer_range(vk_buffer_from_handle(buffer), offset_B, size_B);
   valk_cmd_fill(valk_cmd_buffer_from_handle(handle), valk_buffer_address(buffer, offset_B),
                 ROUND_DOWN_TO(size_B, 4), value);
}
