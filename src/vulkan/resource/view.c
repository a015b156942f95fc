/* SPDX-License-Identifier: MIT */

/* hw/g57/descriptors.h has the rules that these descriptors keep to, for shaders that read them. */

#include "src/vulkan/resource/view.h"

#include <math.h>

#include "pan_format.h"
#include "src/vulkan/device.h"
#include "src/vulkan/driver_limits.h"
#include "src/vulkan/resource/buffer.h"
#include "src/vulkan/resource/format.h"
#include "src/vulkan/resource/image.h"
#include "valk_entrypoints.h"
#include "vk_log.h"
#include "vk_util.h"

static const unsigned char identity[4] = {PIPE_SWIZZLE_X, PIPE_SWIZZLE_Y, PIPE_SWIZZLE_Z,
                                          PIPE_SWIZZLE_W};

/* Spells out the constants that stand in for the channels which the format lacks. */
static void
add_format_swizzle(struct pan_image_view *view)
{
   unsigned char format[4] = {PIPE_SWIZZLE_X, PIPE_SWIZZLE_0, PIPE_SWIZZLE_0, PIPE_SWIZZLE_1};
   if (!util_format_is_depth_or_stencil(view->format)) {
      memcpy(format, identity, sizeof(format));
      if (!util_format_has_alpha(view->format))
         format[3] = PIPE_SWIZZLE_1;
   }

   unsigned char wanted[4];
   memcpy(wanted, view->swizzle, sizeof(wanted));
   util_format_compose_swizzles(format, wanted, view->swizzle);
}

void
valk_pack_texture(const struct pan_image_view *view, struct valk_block planes,
                  struct mali_texture_packed *out)
{
   const struct panfrost_ptr payload = {planes.map, planes.address};
   if (valk_is_afbc(view->planes[0])) {
      struct pan_image tiled = *view->planes[0];
      struct pan_image_view shown = *view;
      tiled.layout.modifier = DRM_FORMAT_MOD_ARM_16X16_BLOCK_U_INTERLEAVED;
      shown.planes[0] = &tiled;
      GENX(panfrost_new_texture)(&shown, out, &payload);
      valk_add_afbc_to_planes(view, planes.map);
   } else {
      GENX(panfrost_new_texture)(view, out, &payload);
   }

   /* Mesa 25.0 reads this depth as the colour R32F, which Mesa 26 has fixed (pan_format.c). */
   if (view->format == PIPE_FORMAT_Z32_FLOAT) {
      pan_unpack(out, TEXTURE, fields);
      fields.format = MALI_PACK_FMT(Z32, RGBA, L);
      MALI_TEXTURE_pack(out, &fields);
   }
}

static VkResult
init_texture(struct valk_device *device, const struct pan_image_view *view,
             struct valk_texture *texture)
{
   VkResult result =
      valk_heap_alloc(&device->heap, GENX(panfrost_estimate_texture_payload_size)(view),
                      VALK_CACHE_LINE_B, &texture->planes);
   if (result == VK_SUCCESS)
      valk_pack_texture(view, texture->planes, &texture->descriptor);
   return result;
}

static VkResult
init_sampled_texture(struct valk_device *device, struct pan_image_view view,
                     struct valk_texture *texture)
{
   add_format_swizzle(&view);
   return init_texture(device, &view, texture);
}

static VkResult
init_storage_texture(struct valk_device *device, struct pan_image_view view,
                     struct valk_texture *texture)
{
   view.last_level = view.first_level;
   if (view.dim == MALI_TEXTURE_DIMENSION_CUBE)
      view.dim = MALI_TEXTURE_DIMENSION_2D;

   /* Panfrost never swizzles a storage image, so Valk does only where a shader may look for the
    * missing alpha: robustness2 defines it for reads out of bounds.
    */
   const struct vk_features *features = &device->vk.enabled_features;
   memcpy(view.swizzle, identity, sizeof(identity));
   if (features->robustImageAccess2 || features->robustBufferAccess2 ||
       features->pipelineRobustness)
      add_format_swizzle(&view);
   return init_texture(device, &view, texture);
}

static void
finish_textures(struct valk_device *device, struct valk_textures *textures)
{
   valk_heap_free(&device->heap, &textures->sampled.planes);
   valk_heap_free(&device->heap, &textures->storage.planes);
}

static VkResult
init_textures(struct valk_device *device, const struct pan_image_view *view, bool sampled,
              bool storage, struct valk_textures *textures)
{
   VkResult result = VK_SUCCESS;
   if (sampled)
      result = init_sampled_texture(device, *view, &textures->sampled);
   if (storage && result == VK_SUCCESS)
      result = init_storage_texture(device, *view, &textures->storage);
   if (result != VK_SUCCESS)
      finish_textures(device, textures);
   return result;
}

static enum mali_texture_dimension
dimension_of(VkImageViewType type)
{
   switch (type) {
   case VK_IMAGE_VIEW_TYPE_1D:
   case VK_IMAGE_VIEW_TYPE_1D_ARRAY:
      return MALI_TEXTURE_DIMENSION_1D;
   case VK_IMAGE_VIEW_TYPE_3D:
      return MALI_TEXTURE_DIMENSION_3D;
   case VK_IMAGE_VIEW_TYPE_CUBE:
   case VK_IMAGE_VIEW_TYPE_CUBE_ARRAY:
      return MALI_TEXTURE_DIMENSION_CUBE;
   default:
      return MALI_TEXTURE_DIMENSION_2D;
   }
}

static enum pipe_format
format_of(const struct vk_image_view *view, const struct pan_image *plane)
{
   if (!vk_format_is_depth_or_stencil(view->image->format) && !valk_is_planar(view->format))
      return valk_pipe_format(view->format);
   if (plane->layout.format != PIPE_FORMAT_Z24_UNORM_S8_UINT)
      return plane->layout.format;
   return view->aspects == VK_IMAGE_ASPECT_STENCIL_BIT ? PIPE_FORMAT_X24S8_UINT
                                                       : PIPE_FORMAT_Z24X8_UNORM;
}

static struct pan_image_view
describe_image_view(const struct vk_image_view *view, const VkImageViewCreateInfo *info,
                    const struct pan_image *plane)
{
   const VkImageViewASTCDecodeModeEXT *astc =
      vk_find_struct_const(info->pNext, IMAGE_VIEW_ASTC_DECODE_MODE_EXT);

   struct pan_image_view described = {
      .planes[0] = plane,
      .format = format_of(view, plane),
      .dim = dimension_of(view->view_type),
      .first_level = view->base_mip_level,
      .last_level = view->base_mip_level + view->level_count - 1,
      .first_layer = view->base_array_layer,
      .last_layer = view->base_array_layer + view->layer_count - 1,
      .nr_samples = view->image->samples,
      .astc.narrow = astc != NULL && astc->decodeMode == VK_FORMAT_R8G8B8A8_UNORM,
   };
   vk_component_mapping_to_pipe_swizzle(view->swizzle, described.swizzle);
   return described;
}

/* Mesa 25.0 leaves every ASTC plane in the LDR profile, which gives magenta for an HDR block. */
static void
use_hdr_profile(struct valk_block planes)
{
   uint32_t *words = planes.map;
   const struct g57_field field = G57_FIELD(PLANE_ASTC_OVERLAY_DECODE_HDR);
   for (uint32_t i = 0; i < planes.size_B / pan_size(PLANE); i++)
      words[i * pan_size(PLANE) / sizeof(*words) + field.word] |= BITFIELD_BIT(field.first_bit);
}

/* Vulkan allows rounding down, and fold_offset.c could not undo a clamp between two levels. */
static void
clamp_levels(const struct vk_image_view *view, struct mali_texture_packed *texture)
{
   pan_unpack(texture, TEXTURE, fields);
   fields.minimum_lod = floorf(view->min_lod) - view->base_mip_level;
   MALI_TEXTURE_pack(texture, &fields);
}

static VkResult
init_planes(struct valk_device *device, struct valk_image_view *view,
            const VkImageViewCreateInfo *info)
{
   VK_FROM_HANDLE(valk_image, image, info->image);
   const struct pan_image *decoded = valk_find_decoded_plane(image, view->vk.format);
   const struct pan_image *first = decoded ?: valk_image_plane(image, view->vk.aspects);
   const uint32_t count = vk_format_get_plane_count(view->vk.format);
   const bool is_sampled =
      view->vk.usage & (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT);
   const bool is_storage = (view->vk.usage & VK_IMAGE_USAGE_STORAGE_BIT) && count == 1;

   VkResult result = VK_SUCCESS;
   for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
      struct pan_image_view described = describe_image_view(&view->vk, info, first + i);
      if (decoded != NULL)
         described.format = valk_decoded_format(&device->kernel.gpu, view->vk.format);
      result = init_textures(device, &described, is_sampled, is_storage, &view->planes[i]);
   }
   if (result != VK_SUCCESS || !is_sampled)
      return result;

   if (valk_is_astc_hdr(info->format))
      use_hdr_profile(view->planes[0].sampled.planes);
   if (view->vk.min_lod > view->vk.base_mip_level)
      clamp_levels(&view->vk, &view->planes[0].sampled.descriptor);
   return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_CreateImageView(VkDevice device_handle, const VkImageViewCreateInfo *info,
                     const VkAllocationCallbacks *allocator, VkImageView *handle)
{
   VK_FROM_HANDLE(valk_device, device, device_handle);

   /* vk_meta's views come here unmarked, with uses that the program did not give the image. It
    * makes none of a YCbCr image, whose colour aspect only the other path takes for all its planes.
    */
   const bool may_be_internal = !valk_is_planar(vk_image_from_handle(info->image)->format);
   VkImageViewCreateInfo known = *info;
   known.format = valk_without_hdr(info->format);
   struct valk_image_view *view =
      vk_image_view_create(&device->vk, may_be_internal, &known, allocator, sizeof(*view));
   if (view == NULL)
      return vk_error(device, VK_ERROR_OUT_OF_HOST_MEMORY);

   const VkResult result = init_planes(device, view, info);
   if (result != VK_SUCCESS) {
      valk_DestroyImageView(device_handle, valk_image_view_to_handle(view), allocator);
      return vk_error(device, result);
   }

   *handle = valk_image_view_to_handle(view);
   return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL
valk_DestroyImageView(VkDevice device_handle, VkImageView handle,
                      const VkAllocationCallbacks *allocator)
{
   VK_FROM_HANDLE(valk_device, device, device_handle);
   VK_FROM_HANDLE(valk_image_view, view, handle);
   if (view == NULL)
      return;

   for (size_t i = 0; i < ARRAY_SIZE(view->planes); i++)
      finish_textures(device, &view->planes[i]);
   vk_image_view_destroy(&device->vk, allocator, &view->vk);
}

void
valk_pack_texel_buffer(void *slot, uint64_t address, uint64_t elements, VkFormat vk_format)
{
   const enum pipe_format format = valk_pipe_format(vk_format);
   const uint32_t conversion = GENX(panfrost_format_from_pipe_format)(format)->hw;
   assert((conversion >> G57_BUFFER_LACKS_ALPHA.first_bit & 1) == !util_format_has_alpha(format));

   struct mali_buffer_packed packed;
   pan_pack(&packed, BUFFER, cfg)
   {
      cfg.buffer_type = MALI_BUFFER_TYPE_STRUCTURE;
      cfg.address = address;
      cfg.stride = util_format_get_blocksize(format);
      cfg.size = MIN2(elements, G57_MAX_TEXEL_BUFFER_EL) * cfg.stride;
   }
   packed.opaque[G57_BUFFER_CONVERSION.word] = conversion;
   memcpy(slot, &packed, sizeof(packed));
}

void
valk_pack_null_texel_buffer(void *slot)
{
   valk_pack_texel_buffer(slot, 0, 0, VK_FORMAT_R32G32B32A32_UINT);
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_CreateBufferView(VkDevice device_handle, const VkBufferViewCreateInfo *info,
                      const VkAllocationCallbacks *allocator, VkBufferView *handle)
{
   VK_FROM_HANDLE(valk_device, device, device_handle);
   struct valk_buffer_view *view =
      vk_buffer_view_create(&device->vk, info, allocator, sizeof(*view));
   if (view == NULL)
      return vk_error(device, VK_ERROR_OUT_OF_HOST_MEMORY);

   valk_pack_texel_buffer(&view->descriptor, valk_buffer_address(info->buffer, info->offset),
                          view->vk.elements, info->format);
   *handle = valk_buffer_view_to_handle(view);
   return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL
valk_DestroyBufferView(VkDevice device_handle, VkBufferView handle,
                       const VkAllocationCallbacks *allocator)
{
   VK_FROM_HANDLE(valk_device, device, device_handle);
   VK_FROM_HANDLE(valk_buffer_view, view, handle);
   if (view != NULL)
      vk_buffer_view_destroy(&device->vk, allocator, &view->vk);
}
