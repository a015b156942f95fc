/* SPDX-License-Identifier: MIT */

/* The fixture's buffers and images. */

#include "tests/vulkan/fixture.h"

#include <string.h>

VkDeviceMemory
gpu_memory(struct gpu *gpu, const VkMemoryRequirements *requirements)
{
   const VkMemoryPropertyFlags wanted =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
   VkPhysicalDeviceMemoryProperties properties;
   vkGetPhysicalDeviceMemoryProperties(gpu->physical, &properties);

   uint32_t type = 0;
   while (!(requirements->memoryTypeBits & (1u << type)) ||
          (properties.memoryTypes[type].propertyFlags & wanted) != wanted) {
      type++;
      CHECK(type < properties.memoryTypeCount);
   }

   const VkMemoryAllocateFlagsInfo flags = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
      .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
   };
   const VkMemoryAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = &flags,
      .allocationSize = requirements->size,
      .memoryTypeIndex = type,
   };
   VkDeviceMemory memory;
   CHECK_VK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
   gpu_adopt(gpu, (uint64_t)memory, (gpu_destroy_fn)vkFreeMemory);
   return memory;
}

struct gpu_buffer *
gpu_buffer(struct gpu *gpu, VkDeviceSize size_B)
{
   return gpu_buffer_for(gpu, size_B, 0);
}

struct gpu_buffer *
gpu_buffer_for(struct gpu *gpu, VkDeviceSize size_B, VkBufferUsageFlags usage)
{
   struct gpu_buffer *buffer = gpu_own(gpu, sizeof(*buffer), NULL);
   buffer->size_B = size_B;

   const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size_B,
      .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
               VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
               VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
               VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
               VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
               VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT,
   };
   buffer->buffer = GPU_CREATE(gpu, Buffer, &info);

   VkMemoryRequirements requirements;
   vkGetBufferMemoryRequirements(gpu->device, buffer->buffer, &requirements);
   buffer->memory = gpu_memory(gpu, &requirements);
   CHECK_VK(vkBindBufferMemory(gpu->device, buffer->buffer, buffer->memory, 0));
   CHECK_VK(vkMapMemory(gpu->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->map));
   memset(buffer->map, 0, size_B);

   const VkBufferDeviceAddressInfo address = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
      .buffer = buffer->buffer,
   };
   buffer->address = vkGetBufferDeviceAddress(gpu->device, &address);
   return buffer;
}

static VkImageSubresourceRange
whole_image(VkFormat format)
{
   VkImageAspectFlags aspects = VK_IMAGE_ASPECT_COLOR_BIT;
   if (format >= VK_FORMAT_D16_UNORM && format <= VK_FORMAT_D32_SFLOAT_S8_UINT) {
      aspects = (format != VK_FORMAT_S8_UINT ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
                (format >= VK_FORMAT_S8_UINT ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
   }
   return (VkImageSubresourceRange){aspects, 0, VK_REMAINING_MIP_LEVELS, 0,
                                    VK_REMAINING_ARRAY_LAYERS};
}

static void
enter_general_layout(struct gpu *gpu, VkImage image, VkFormat format)
{
   const VkImageMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .image = image,
      .subresourceRange = whole_image(format),
   };
   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        0, 0, NULL, 0, NULL, 1, &barrier);
   gpu_finish(gpu, cmd);
}

struct gpu_image *
gpu_image(struct gpu *gpu, const struct gpu_image_info *info)
{
   struct gpu_image *image = gpu_own(gpu, sizeof(*image), NULL);
   const bool is_3d = info->extent.depth > 1;

   const VkImageCreateInfo create = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = info->flags,
      .imageType = is_3d ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
      .format = info->format,
      .extent = {info->extent.width ?: 1, info->extent.height ?: 1, info->extent.depth ?: 1},
      .mipLevels = info->levels ?: 1,
      .arrayLayers = info->layers ?: 1,
      .samples = info->samples ?: VK_SAMPLE_COUNT_1_BIT,
      .tiling = info->linear ? VK_IMAGE_TILING_LINEAR : VK_IMAGE_TILING_OPTIMAL,
      .usage = info->usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
   };
   image->image = GPU_CREATE(gpu, Image, &create);
   image->extent = create.extent;

   VkMemoryRequirements requirements;
   vkGetImageMemoryRequirements(gpu->device, image->image, &requirements);
   image->memory = gpu_memory(gpu, &requirements);
   CHECK_VK(vkBindImageMemory(gpu->device, image->image, image->memory, 0));
   enter_general_layout(gpu, image->image, info->format);

   VkImageViewType flat = info->layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
   const VkImageViewCreateInfo view = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = image->image,
      .viewType = is_3d ? VK_IMAGE_VIEW_TYPE_3D : flat,
      .format = info->format,
      .subresourceRange = whole_image(info->format),
   };
   if (info->usage != 0)
      image->view = GPU_CREATE(gpu, ImageView, &view);
   return image;
}

void
gpu_copy_layers(VkCommandBuffer cmd, const struct gpu_image *image, VkImageSubresourceLayers layers,
                const struct gpu_buffer *buffer, enum gpu_direction direction)
{
   const VkExtent3D whole = image->extent;
   const uint32_t level = layers.mipLevel;
   const VkBufferImageCopy all = {
      .imageSubresource = layers,
      .imageExtent = {whole.width >> level ?: 1, whole.height >> level ?: 1,
                      whole.depth >> level ?: 1},
   };
   gpu_barrier(cmd);
   if (direction == GPU_TO_IMAGE)
      vkCmdCopyBufferToImage(cmd, buffer->buffer, image->image, VK_IMAGE_LAYOUT_GENERAL, 1, &all);
   else
      vkCmdCopyImageToBuffer(cmd, image->image, VK_IMAGE_LAYOUT_GENERAL, buffer->buffer, 1, &all);
   gpu_barrier(cmd);
}

void
gpu_copy_image(VkCommandBuffer cmd, const struct gpu_image *image, const struct gpu_buffer *buffer,
               enum gpu_direction direction)
{
   gpu_copy_layers(cmd, image, (VkImageSubresourceLayers){VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                   buffer, direction);
}

struct gpu_image *
gpu_word_image(struct gpu *gpu, uint32_t width, uint32_t height, uint32_t first_word)
{
   struct gpu_image *image =
      gpu_image(gpu, &(struct gpu_image_info){VK_FORMAT_R32_UINT,
                                              {width, height},
                                              .usage = VK_IMAGE_USAGE_SAMPLED_BIT |
                                                       VK_IMAGE_USAGE_STORAGE_BIT});
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_copy_image(cmd, image, gpu_counting_buffer(gpu, width * height, first_word), GPU_TO_IMAGE);
   gpu_finish(gpu, cmd);
   return image;
}

struct gpu_buffer *
gpu_counting_buffer(struct gpu *gpu, uint32_t word_count, uint32_t first_word)
{
   struct gpu_buffer *buffer = gpu_buffer(gpu, word_count * sizeof(uint32_t));
   for (uint32_t i = 0; i < word_count; i++)
      buffer->words[i] = first_word + i;
   return buffer;
}

struct gpu_buffer *
gpu_random_buffer(struct gpu *gpu, VkDeviceSize size_B, uint64_t *seed)
{
   struct gpu_buffer *buffer = gpu_buffer(gpu, size_B);
   for (size_t i = 0; i < size_B; i++)
      buffer->bytes[i] = check_random(seed);
   return buffer;
}

VkSampler
gpu_sampler(struct gpu *gpu, VkSamplerAddressMode wrap)
{
   const VkSamplerCreateInfo info = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .addressModeU = wrap};
   return GPU_CREATE(gpu, Sampler, &info);
}
