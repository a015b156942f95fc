/* SPDX-License-Identifier: MIT */

/* Images are linear or in 16x16 U-interleaved tiles, whatever their Vulkan layout. */

#include "src/vulkan/image.h"

#include "src/vulkan/device_memory.h"
#include "src/vulkan/driver_limits.h"
#include "src/vulkan/wsi.h"
#include "valk_entrypoints.h"
#include "vk_device.h"
#include "vk_format.h"
#include "vk_log.h"

static uint64_t
choose_modifier(const struct vk_image *image)
{
   /* A tile is 4x4 compressed blocks but 16x16 texels, so a block cannot be viewed as a texel. */
   const bool linear = image->tiling == VK_IMAGE_TILING_LINEAR || image->wsi_legacy_scanout ||
                       image->image_type == VK_IMAGE_TYPE_1D ||
                       (image->create_flags & VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT);
   return linear ? DRM_FORMAT_MOD_LINEAR : DRM_FORMAT_MOD_ARM_16X16_BLOCK_U_INTERLEAVED;
}

void
valk_lay_out_plane(struct pan_image *plane)
{
   ASSERTED const bool laid_out = pan_image_layout_init(PAN_ARCH, &plane->layout, NULL);
   assert(laid_out);
}

static void
add_plane(struct valk_image *image, VkFormat format)
{
   static const enum mali_texture_dimension dimensions[] = {
      [VK_IMAGE_TYPE_1D] = MALI_TEXTURE_DIMENSION_1D,
      [VK_IMAGE_TYPE_2D] = MALI_TEXTURE_DIMENSION_2D,
      [VK_IMAGE_TYPE_3D] = MALI_TEXTURE_DIMENSION_3D,
   };

   struct pan_image *plane = &image->planes[image->plane_count++];
   plane->data.offset = image->size_B;
   plane->layout = (struct pan_image_layout){
      .modifier = choose_modifier(&image->vk),
      .format = vk_format_to_pipe_format(format),
      .dim = dimensions[image->vk.image_type],
      .width = image->vk.extent.width,
      .height = image->vk.extent.height,
      .depth = image->vk.extent.depth,
      .nr_samples = image->vk.samples,
      .nr_slices = image->vk.mip_levels,
      .array_size = image->vk.array_layers,
   };
   valk_lay_out_plane(plane);

   /* Mesa's own total is rounded up to pages, which many small images would pay dearly for. */
   image->size_B += plane->layout.array_stride * plane->layout.array_size;
}

static void
lay_out_image(struct valk_image *image)
{
   if (image->vk.format == VK_FORMAT_D32_SFLOAT_S8_UINT) {
      add_plane(image, VK_FORMAT_D32_SFLOAT);
      add_plane(image, VK_FORMAT_S8_UINT);
   } else {
      add_plane(image, image->vk.format);
   }
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_CreateImage(VkDevice device_handle, const VkImageCreateInfo *info,
                 const VkAllocationCallbacks *allocator, VkImage *handle)
{
   VK_FROM_HANDLE(vk_device, device, device_handle);
   VkResult result;
   if (valk_create_swapchain_alias(device, info, handle, &result))
      return result;

   struct valk_image *image = vk_image_create(device, info, allocator, sizeof(*image));
   if (image == NULL)
      return vk_error(device, VK_ERROR_OUT_OF_HOST_MEMORY);

   lay_out_image(image);
   if (image->size_B > VALK_MAX_RESOURCE_B) {
      vk_image_destroy(device, allocator, &image->vk);
      return vk_errorf(device, VK_ERROR_OUT_OF_DEVICE_MEMORY, "the image exceeds maxResourceSize");
   }

   *handle = valk_image_to_handle(image);
   return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL
valk_DestroyImage(VkDevice device, VkImage handle, const VkAllocationCallbacks *allocator)
{
   VK_FROM_HANDLE(valk_image, image, handle);
   if (image != NULL)
      vk_image_destroy(vk_device_from_handle(device), allocator, &image->vk);
}

VKAPI_ATTR void VKAPI_CALL
valk_GetImageMemoryRequirements2(VkDevice device, const VkImageMemoryRequirementsInfo2 *info,
                                 VkMemoryRequirements2 *requirements)
{
   valk_get_memory_requirements(valk_image_from_handle(info->image)->size_B, requirements);
}

VKAPI_ATTR void VKAPI_CALL
valk_GetDeviceImageMemoryRequirements(VkDevice device, const VkDeviceImageMemoryRequirements *info,
                                      VkMemoryRequirements2 *requirements)
{
   struct valk_image image = {0};
   vk_image_init(vk_device_from_handle(device), &image.vk, info->pCreateInfo);
   lay_out_image(&image);
   valk_get_memory_requirements(image.size_B, requirements);
   vk_image_finish(&image.vk);
}

VKAPI_ATTR void VKAPI_CALL
valk_GetImageSparseMemoryRequirements2(VkDevice device,
                                       const VkImageSparseMemoryRequirementsInfo2 *info,
                                       uint32_t *count, VkSparseImageMemoryRequirements2 *out)
{
   *count = 0;
}

VKAPI_ATTR void VKAPI_CALL
valk_GetDeviceImageSparseMemoryRequirements(VkDevice device,
                                            const VkDeviceImageMemoryRequirements *info,
                                            uint32_t *count, VkSparseImageMemoryRequirements2 *out)
{
   *count = 0;
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_BindImageMemory2(VkDevice device, uint32_t count, const VkBindImageMemoryInfo *binds)
{
   VkResult result = VK_SUCCESS;
   for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
      if (valk_bind_swapchain_alias(vk_device_from_handle(device), &binds[i], &result))
         continue;

      VK_FROM_HANDLE(valk_image, image, binds[i].image);
      VK_FROM_HANDLE(valk_device_memory, memory, binds[i].memory);
      for (uint32_t plane = 0; plane < image->plane_count; plane++)
         image->planes[plane].data.base = memory->bo.address + binds[i].memoryOffset;
   }
   return result;
}

VKAPI_ATTR void VKAPI_CALL
valk_GetImageSubresourceLayout(VkDevice device, VkImage handle,
                               const VkImageSubresource *subresource, VkSubresourceLayout *out)
{
   const struct pan_image *plane =
      valk_image_plane(valk_image_from_handle(handle), subresource->aspectMask);
   const struct pan_image_slice_layout *level = &plane->layout.slices[subresource->mipLevel];

   *out = (VkSubresourceLayout){
      .offset = plane->data.offset + panfrost_texture_offset(&plane->layout, subresource->mipLevel,
                                                             subresource->arrayLayer, 0),
      .size = level->size,
      .rowPitch = level->row_stride,
      .arrayPitch = plane->layout.array_stride,
      .depthPitch = level->surface_stride,
   };
}
