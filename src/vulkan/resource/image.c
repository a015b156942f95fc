/* SPDX-License-Identifier: MIT */

/* Images are linear, in 16x16 U-interleaved tiles or in AFBC, whatever their Vulkan layout. */

#include "src/vulkan/resource/image.h"

#include "hw/g57/rates.h"
#include "src/compiler/debug.h"
#include "src/vulkan/device.h"
#include "src/vulkan/driver_limits.h"
#include "src/vulkan/resource/device_memory.h"
#include "src/vulkan/resource/format.h"
#include "src/vulkan/resource/modifier.h"
#include "src/vulkan/wsi.h"
#include "util/u_atomic.h"
#include "valk_entrypoints.h"
#include "vk_log.h"
#include "vk_util.h"

#define CHECKSUM_B 8

/* The GPU fetches checksums for 32x32 pixels at once (panfrost_compute_checksum_size). */
#define CHECKSUM_REGION_PX 32

/* An attachment of this size gains more from memory of its own than the allocation costs. */
#define LEAST_DEDICATED_PX (256 * 256)

#define ATTACHMENT_USAGE \
   (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)

static const struct valk_gpu_info *
gpu_of(const struct valk_image *image)
{
   return &valk_device_from_vk(image->vk.base.device)->kernel.gpu;
}

void
valk_lay_out_plane(struct pan_image *plane)
{
   ASSERTED const bool laid_out = pan_image_layout_init(PAN_ARCH, &plane->layout, NULL);
   assert(laid_out);
   if (valk_is_afbc(plane) && plane->layout.dim == MALI_TEXTURE_DIMENSION_3D)
      valk_separate_afbc_slices(&plane->layout);
}

struct pan_image_view
valk_isolate_layers(const struct pan_image_view *view, uint32_t layer, uint32_t count,
                    struct pan_image *image)
{
   const struct pan_image_layout *whole = &view->planes[0]->layout;
   const uint32_t level = view->first_level;
   *image = (struct pan_image){
      .data.base = valk_surface_address(view->planes[0], level, view->first_layer + layer),
      .layout =
         {
            .modifier = whole->modifier,
            .format = whole->format,
            .dim = MALI_TEXTURE_DIMENSION_2D,
            .width = u_minify(whole->width, level),
            .height = u_minify(whole->height, level),
            .depth = 1,
            .nr_samples = whole->nr_samples,
            .nr_slices = 1,
            .array_size = count,
            .array_stride = panfrost_get_layer_stride(whole, level),
            .slices[0] = whole->slices[level],
         },
   };
   image->layout.slices[0].offset = 0;

   struct pan_image_view isolated = *view;
   isolated.planes[0] = image;
   isolated.dim = MALI_TEXTURE_DIMENSION_2D;
   isolated.first_level = isolated.last_level = isolated.first_layer = 0;
   isolated.last_layer = count - 1;
   return isolated;
}

static void
add_plane(struct valk_image *image, VkFormat format)
{
   static const enum mali_texture_dimension dimensions[] = {
      [VK_IMAGE_TYPE_1D] = MALI_TEXTURE_DIMENSION_1D,
      [VK_IMAGE_TYPE_2D] = MALI_TEXTURE_DIMENSION_2D,
      [VK_IMAGE_TYPE_3D] = MALI_TEXTURE_DIMENSION_3D,
   };

   const uint32_t index = image->plane_count++;
   struct pan_image *plane = &image->planes[index];
   plane->layout = (struct pan_image_layout){
      .modifier = image->vk.drm_format_mod,
      .format = valk_pipe_format(format),
      .dim = dimensions[image->vk.image_type],
      .width = vk_format_get_plane_width(image->vk.format, index, image->vk.extent.width),
      .height = vk_format_get_plane_height(image->vk.format, index, image->vk.extent.height),
      .depth = image->vk.extent.depth,
      .nr_samples = image->vk.samples,
      .nr_slices = image->vk.mip_levels,
      .array_size = image->vk.array_layers,
   };
   valk_lay_out_plane(plane);
}

static uint32_t
count_all_planes(const struct valk_image *image)
{
   return image->plane_count + image->decoding_count;
}

/* sRGB changes how the same texels are read. */
static VkFormat
decoding_for(VkFormat format)
{
   return format == VK_FORMAT_BC7_SRGB_BLOCK ? VK_FORMAT_BC7_UNORM_BLOCK : format;
}

const struct pan_image *
valk_find_decoded_plane(const struct valk_image *image, VkFormat format)
{
   for (uint32_t i = 0; i < image->decoding_count; i++) {
      if (image->decodings[i] == decoding_for(format))
         return valk_decoded_plane(image, i);
   }
   return NULL;
}

static bool
may_be_viewed_as(const VkImageCreateInfo *info, VkFormat format)
{
   if (format == info->format || !(info->flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT))
      return format == info->format;

   const VkImageFormatListCreateInfo *list =
      vk_find_struct_const(info->pNext, IMAGE_FORMAT_LIST_CREATE_INFO);
   for (uint32_t i = 0; list != NULL && i < list->viewFormatCount; i++) {
      if (list->pViewFormats[i] == format)
         return true;
   }
   return list == NULL || list->viewFormatCount == 0;
}

/* Only shaders and blits read them. They are always tiled, so that a block's texels are adjacent.
 */
static void
add_decoded_planes(struct valk_image *image, const VkImageCreateInfo *info)
{
   const struct valk_gpu_info *gpu = gpu_of(image);
   if (valk_decoded_format(gpu, info->format) == PIPE_FORMAT_NONE ||
       !(info->usage & (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT)))
      return;

   /* Compatible formats come in pairs. */
   const VkFormat first = info->format - (info->format - VK_FORMAT_BC4_UNORM_BLOCK) % 2;
   for (VkFormat format = first; format <= first + 1; format++) {
      if (!may_be_viewed_as(info, format) || valk_find_decoded_plane(image, format) != NULL)
         continue;

      struct pan_image *plane = &image->planes[count_all_planes(image)];
      image->decodings[image->decoding_count++] = decoding_for(format);
      plane->layout = image->planes[0].layout;
      plane->layout.modifier = DRM_FORMAT_MOD_ARM_16X16_BLOCK_U_INTERLEAVED;
      plane->layout.format = valk_decoded_format(gpu, decoding_for(format));
      valk_lay_out_plane(plane);
   }
}

/* A Plane's slice stride is signed. One too large for it is that of an image's only slice. */
static void
drop_unused_strides(struct pan_image_layout *layout)
{
   if (layout->array_stride > INT32_MAX)
      layout->array_stride = 0;
   if (layout->slices[0].surface_stride > INT32_MAX)
      layout->slices[0].surface_stride = 0;
}

static bool
is_disjoint(const struct valk_image *image)
{
   return (image->vk.create_flags & VK_IMAGE_CREATE_DISJOINT_BIT) && image->plane_count > 1;
}

/* An aspect of 0 stands for all. */
static bool
is_bound_with(const struct valk_image *image, uint32_t plane, VkImageAspectFlags aspect)
{
   return !is_disjoint(image) || aspect == 0 || plane == valk_plane_index(image, aspect);
}

static uint64_t
size_of(const struct valk_image *image, VkImageAspectFlags aspect)
{
   uint64_t size_B = 0;
   for (uint32_t plane = 0; plane < count_all_planes(image); plane++) {
      if (is_bound_with(image, plane, aspect))
         size_B = MAX2(size_B, image->ends_B[plane]);
   }
   return size_B;
}

/* Mesa's own total is rounded up to pages, which many small images would pay dearly for. */
static void
place_planes(struct valk_image *image, bool follow_each_other)
{
   for (uint32_t i = 0; i < count_all_planes(image); i++) {
      struct pan_image_layout *layout = &image->planes[i].layout;
      const uint64_t start_B = follow_each_other && i > 0 ? image->ends_B[i - 1] : 0;
      image->planes[i].data.offset = start_B;
      image->ends_B[i] = start_B + layout->array_stride * layout->array_size;
      drop_unused_strides(layout);
   }
}

static VkResult
lay_out_image(struct valk_image *image, const VkImageCreateInfo *info)
{
   image->format = info->format;
   vk_image_set_format(&image->vk, valk_without_hdr(info->format));
   image->is_presented = vk_find_struct_const(info->pNext, WSI_IMAGE_CREATE_INFO_MESA) != NULL;
   VkResult result = valk_choose_modifier(gpu_of(image), image, info);
   if (result != VK_SUCCESS)
      return result;

   if (image->vk.format == VK_FORMAT_D32_SFLOAT_S8_UINT) {
      add_plane(image, VK_FORMAT_D32_SFLOAT);
      add_plane(image, VK_FORMAT_S8_UINT);
   } else {
      for (uint32_t i = 0; i < vk_format_get_plane_count(image->vk.format); i++)
         add_plane(image, vk_format_get_plane_format(image->vk.format, i));
   }
   add_decoded_planes(image, info);

   const VkImageDrmFormatModifierExplicitCreateInfoEXT *given =
      vk_find_struct_const(info->pNext, IMAGE_DRM_FORMAT_MODIFIER_EXPLICIT_CREATE_INFO_EXT);
   if (given != NULL)
      result = valk_adopt_layout(&image->vk, image->planes, given);

   place_planes(image, given == NULL && !is_disjoint(image));
   return result;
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

   result = lay_out_image(image, info);
   if (result == VK_SUCCESS && size_of(image, 0) > VALK_MAX_RESOURCE_B)
      result =
         vk_errorf(device, VK_ERROR_OUT_OF_DEVICE_MEMORY, "the image exceeds maxResourceSize");
   if (result != VK_SUCCESS) {
      vk_image_destroy(device, allocator, &image->vk);
      return result;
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

/* As panfrost_should_checksum. A copy to such an image rewrites whole tiles, as to one in AFBC. */
static bool
can_have_checksums(const struct valk_image *image)
{
   const struct vk_image *vk = &image->vk;
   const uint32_t texel_B = vk_format_get_blocksize(vk->format);
   return (vk->usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) &&
          (vk->tiling == VK_IMAGE_TILING_OPTIMAL || image->is_presented) &&
          vk->image_type == VK_IMAGE_TYPE_2D && vk->mip_levels == 1 && vk->array_layers == 1 &&
          vk->samples == 1 && texel_B <= 4 && util_is_power_of_two_nonzero(texel_B) &&
          (valk_image_features(gpu_of(image), vk->format, vk->tiling) &
           VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT) &&
          valk_suits_whole_tiles(vk) && !(valk_debug_flags() & VALK_DEBUG_NO_CRC);
}

static bool
prefers_private_memory(const struct valk_image *image)
{
   const struct vk_image *vk = &image->vk;
   return (vk->usage & ATTACHMENT_USAGE) && vk->mip_levels == 1 &&
          vk->extent.width * vk->extent.height >= LEAST_DEDICATED_PX &&
          (valk_is_afbc(&image->planes[0]) || can_have_checksums(image));
}

/* It may not depend on the structures that choose a modifier (Vulkan 1.4, maintenance4). */
static uint32_t
alignment_of(const struct valk_image *image)
{
   if (image->vk.tiling == VK_IMAGE_TILING_LINEAR ||
       valk_best_afbc(gpu_of(image), image->vk.format) == DRM_FORMAT_MOD_INVALID)
      return VALK_CACHE_LINE_B;
   return image->vk.tiling == VK_IMAGE_TILING_OPTIMAL ? VALK_AFBC_ALIGNMENT_B
                                                      : VALK_TILED_AFBC_ALIGNMENT_B;
}

/* A buffer that grows cannot be shared. */
static void
get_requirements(VkDevice device, const struct valk_image *image, VkImageAspectFlags aspect,
                 VkMemoryRequirements2 *requirements)
{
   valk_get_memory_requirements(device, size_of(image, aspect), requirements);
   requirements->memoryRequirements.alignment = alignment_of(image);

   VkMemoryDedicatedRequirements *dedicated =
      vk_find_struct(requirements->pNext, MEMORY_DEDICATED_REQUIREMENTS);
   if (dedicated != NULL)
      dedicated->prefersDedicatedAllocation = prefers_private_memory(image);

   if ((image->vk.usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT) &&
       image->vk.external_handle_types == 0) {
      requirements->memoryRequirements.memoryTypeBits |=
         BITFIELD_BIT(valk_lazy_memory_type(gpu_of(image)));
   }
}

VKAPI_ATTR void VKAPI_CALL
valk_GetImageMemoryRequirements2(VkDevice device, const VkImageMemoryRequirementsInfo2 *info,
                                 VkMemoryRequirements2 *requirements)
{
   const VkImagePlaneMemoryRequirementsInfo *plane =
      vk_find_struct_const(info->pNext, IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO);
   get_requirements(device, valk_image_from_handle(info->image),
                    plane != NULL ? plane->planeAspect : 0, requirements);
}

/* For a query about an image that does not exist. */
static void
imagine_image(VkDevice device, const VkImageCreateInfo *info, struct valk_image *image)
{
   *image = (struct valk_image){0};
   vk_image_init(vk_device_from_handle(device), &image->vk, info);
   lay_out_image(image, info);
}

VKAPI_ATTR void VKAPI_CALL
valk_GetDeviceImageMemoryRequirements(VkDevice device, const VkDeviceImageMemoryRequirements *info,
                                      VkMemoryRequirements2 *requirements)
{
   struct valk_image image;
   imagine_image(device, info->pCreateInfo, &image);
   get_requirements(device, &image, info->planeAspect, requirements);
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

static void
enter_memory(const struct valk_image *image, struct valk_device_memory *memory)
{
   const bool is_shared = memory->vk.export_handle_types || memory->vk.import_handle_type;
   if (atomic_exchange(&memory->has_image, true) || (is_shared && !image->is_presented))
      valk_expose_memory(memory);
}

/* They lie outside the memory, so an image is laid out and shared as it would be without them. */
static VkResult
add_checksums(struct valk_image *image, struct valk_device_memory *memory)
{
   if (!atomic_load(&memory->is_private) || !can_have_checksums(image))
      return VK_SUCCESS;

   struct valk_device *device = valk_device_from_vk(image->vk.base.device);
   struct valk_checksums *checksums = &memory->checksums;
   const uint32_t columns = align(image->vk.extent.width, CHECKSUM_REGION_PX) / G57_TILE_SIDE_PX;
   const uint32_t rows = align(image->vk.extent.height, CHECKSUM_REGION_PX) / G57_TILE_SIDE_PX;
   checksums->row_stride_B = columns * CHECKSUM_B;

   const VkResult result = valk_heap_alloc(&device->heap, (uint64_t)rows * checksums->row_stride_B,
                                           VALK_CACHE_LINE_B, &checksums->block);
   if (result != VK_SUCCESS)
      return vk_error(device, result);

   image->checksums = checksums;
   return VK_SUCCESS;
}

static VkResult
bind_image(struct vk_device *device, const VkBindImageMemoryInfo *bind)
{
   VkResult result;
   if (valk_bind_swapchain_alias(device, bind, &result))
      return result;

   VK_FROM_HANDLE(valk_image, image, bind->image);
   VK_FROM_HANDLE(valk_device_memory, memory, bind->memory);
   const VkBindImagePlaneMemoryInfo *one =
      vk_find_struct_const(bind->pNext, BIND_IMAGE_PLANE_MEMORY_INFO);
   for (uint32_t plane = 0; plane < count_all_planes(image); plane++) {
      if (is_bound_with(image, plane, one != NULL ? one->planeAspect : 0)) {
         image->memories[plane] = memory;
         p_atomic_set(&memory->may_be_touched, true);
         image->planes[plane].data.base = memory->bo.address + bind->memoryOffset;
      }
   }
   enter_memory(image, memory);
   return add_checksums(image, memory);
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_BindImageMemory2(VkDevice device, uint32_t count, const VkBindImageMemoryInfo *binds)
{
   VkResult outcome = VK_SUCCESS;
   for (uint32_t i = 0; i < count; i++) {
      const VkResult result = bind_image(vk_device_from_handle(device), &binds[i]);
      valk_set_bind_status(binds[i].pNext, result);
      outcome = outcome ?: result;
   }
   return outcome;
}

static void
describe_subresource(const struct valk_image *image, const VkImageSubresource *subresource,
                     VkSubresourceLayout2 *out)
{
   const struct pan_image *plane = valk_image_plane(image, subresource->aspectMask);
   const struct pan_image_slice_layout *level = &plane->layout.slices[subresource->mipLevel];

   out->subresourceLayout = (VkSubresourceLayout){
      .offset = plane->data.offset + panfrost_texture_offset(&plane->layout, subresource->mipLevel,
                                                             subresource->arrayLayer, 0),
      .size = level->size,
      .rowPitch = panfrost_get_legacy_stride(&plane->layout, subresource->mipLevel),
      .arrayPitch = plane->layout.array_stride,
      .depthPitch = level->surface_stride,
   };

   VkSubresourceHostMemcpySize *raw = vk_find_struct(out->pNext, SUBRESOURCE_HOST_MEMCPY_SIZE);
   if (raw != NULL)
      raw->size = level->size;
}

VKAPI_ATTR void VKAPI_CALL
valk_GetImageSubresourceLayout2KHR(VkDevice device, VkImage image,
                                   const VkImageSubresource2 *subresource,
                                   VkSubresourceLayout2 *out)
{
   describe_subresource(valk_image_from_handle(image), &subresource->imageSubresource, out);
}

VKAPI_ATTR void VKAPI_CALL
valk_GetDeviceImageSubresourceLayoutKHR(VkDevice device, const VkDeviceImageSubresourceInfo *info,
                                        VkSubresourceLayout2 *out)
{
   struct valk_image image;
   imagine_image(device, info->pCreateInfo, &image);
   describe_subresource(&image, &info->pSubresource->imageSubresource, out);
   vk_image_finish(&image.vk);
}
