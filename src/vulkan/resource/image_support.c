/* SPDX-License-Identifier: MIT */
/* Which images can be made, and how large. */

#include "src/vulkan/driver_limits.h"
#include "src/vulkan/physical_device.h"
#include "src/vulkan/resource/external_memory.h"
#include "src/vulkan/resource/format.h"
#include "src/vulkan/resource/modifier.h"
#include "valk_entrypoints.h"
#include "vk_format.h"
#include "vk_util.h"

#define SPARSE_FLAGS                                                            \
   (VK_IMAGE_CREATE_SPARSE_BINDING_BIT | VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT | \
    VK_IMAGE_CREATE_SPARSE_ALIASED_BIT)

/* Vulkan 1.3, "Compatible Formats". No two compressed formats differ in their features. */
static bool
can_view_as(const VkPhysicalDeviceImageFormatInfo2 *info, VkFormat view)
{
   if (vk_format_is_depth_or_stencil(info->format) || vk_format_is_depth_or_stencil(view))
      return false;
   if (vk_format_is_compressed(info->format) &&
       !(info->flags & VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT))
      return false;
   return vk_format_get_blocksize(view) == vk_format_get_blocksize(info->format);
}

/* Planes are only sampled and stored to: a pass takes its attachments to be whole images. */
#define PLANE_FEATURES VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT

/* With extended usage, it is enough that some view of the image has each feature. */
static VkFormatFeatureFlags2
features_of_views(const struct valk_gpu_info *gpu, const VkPhysicalDeviceImageFormatInfo2 *info)
{
   if (valk_is_planar(info->format))
      return PLANE_FEATURES;

   VkFormatFeatureFlags2 features = 0;
   for (VkFormat view = 0; view <= VK_FORMAT_E5B9G9R9_UFLOAT_PACK32; view++) {
      const VkFormatFeatureFlags2 own = valk_image_features(gpu, view, info->tiling);
      if (own != 0 && can_view_as(info, view))
         features |= own;
   }
   return features;
}

/* Every format that images can have can be sampled and transferred. */
static bool
allows_usage(VkFormatFeatureFlags2 features, VkImageUsageFlags usage)
{
   static const struct {
      VkImageUsageFlags usage;
      VkFormatFeatureFlags2 any_of;
   } needs[] = {
      {VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT},
      {VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT},
      {VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
       VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT},
      {VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT, VALK_ATTACHMENT_FEATURES},
   };

   for (size_t i = 0; i < ARRAY_SIZE(needs); i++) {
      if ((usage & needs[i].usage) && !(features & needs[i].any_of))
         return false;
   }
   return true;
}

/* Blocks must be decoded after a shader stores them, and nothing tells the driver that one has. */
static bool
would_go_stale(const struct valk_gpu_info *gpu, VkFormat format, VkImageUsageFlags usage)
{
   return (usage & VK_IMAGE_USAGE_STORAGE_BIT) && (usage & VK_IMAGE_USAGE_SAMPLED_BIT) &&
          valk_decoded_format(gpu, format) != PIPE_FORMAT_NONE;
}

static bool
allows_shape(const struct valk_gpu_info *gpu, const VkPhysicalDeviceImageFormatInfo2 *info)
{
   if ((info->flags & SPARSE_FLAGS) || info->type > VK_IMAGE_TYPE_3D)
      return false;
   if (valk_is_planar(info->format) &&
       (info->type != VK_IMAGE_TYPE_2D || (info->flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT)))
      return false;

   if (info->tiling == VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT) {
      const VkPhysicalDeviceImageDrmFormatModifierInfoEXT *drm =
         vk_find_struct_const(info->pNext, PHYSICAL_DEVICE_IMAGE_DRM_FORMAT_MODIFIER_INFO_EXT);
      const struct valk_modifiers offered = valk_modifiers_of(gpu, info->format, info->usage);
      return drm != NULL && valk_is_among(&offered, drm->drmFormatModifier) &&
             info->type == VK_IMAGE_TYPE_2D && !(info->flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT);
   }

   return !(info->type == VK_IMAGE_TYPE_1D && vk_format_is_compressed(info->format)) &&
          !(info->type == VK_IMAGE_TYPE_3D && vk_format_is_depth_or_stencil(info->format));
}

static VkSampleCountFlags
sample_counts(const VkPhysicalDeviceImageFormatInfo2 *info, VkFormatFeatureFlags2 features,
              VkImageUsageFlags usage)
{
   /* Boards report that a store to a multisampled image reaches sample 0 only. */
   const bool multisampled =
      info->type == VK_IMAGE_TYPE_2D && info->tiling == VK_IMAGE_TILING_OPTIMAL &&
      !(info->flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) &&
      (features & VALK_ATTACHMENT_FEATURES) && !(usage & VK_IMAGE_USAGE_STORAGE_BIT);
   return multisampled ? VALK_SAMPLE_COUNTS : VK_SAMPLE_COUNT_1_BIT;
}

/* A dma-buf has no way to say where further levels or layers lie. */
static VkImageFormatProperties
limits_of(const VkPhysicalDeviceImageFormatInfo2 *info, VkSampleCountFlags samples)
{
   const bool is_3d = info->type == VK_IMAGE_TYPE_3D;
   const bool is_one_surface = info->tiling == VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT;
   const uint32_t size_px = is_3d ? VALK_MAX_IMAGE_3D_SIZE_PX : VALK_MAX_IMAGE_SIZE_PX;

   return (VkImageFormatProperties){
      .maxExtent = {size_px, info->type == VK_IMAGE_TYPE_1D ? 1 : size_px, is_3d ? size_px : 1},
      .maxMipLevels =
         is_one_surface || valk_is_planar(info->format) ? 1 : util_logbase2(size_px) + 1,
      .maxArrayLayers = is_one_surface || is_3d ? 1 : VALK_MAX_IMAGE_LAYERS,
      .sampleCounts = samples,
      .maxResourceSize = VALK_MAX_RESOURCE_B,
   };
}

/* An image's layout follows from how it was created, so any image can be shared. */
static bool
describe_sharing(const VkPhysicalDeviceImageFormatInfo2 *info, VkImageFormatProperties2 *properties)
{
   const VkPhysicalDeviceExternalImageFormatInfo *asked =
      vk_find_struct_const(info->pNext, PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);
   const VkExternalMemoryHandleTypeFlagBits type = asked != NULL ? asked->handleType : 0;
   const VkExternalMemoryProperties memory = valk_external_memory_properties(type);

   VkExternalImageFormatProperties *answer =
      vk_find_struct(properties->pNext, EXTERNAL_IMAGE_FORMAT_PROPERTIES);
   if (answer != NULL)
      answer->externalMemoryProperties = memory;
   return type == 0 || memory.externalMemoryFeatures != 0;
}

/* Whether an image might be in AFBC, if the host were not to copy it. */
static bool
loses_afbc(const struct valk_gpu_info *gpu, const VkPhysicalDeviceImageFormatInfo2 *info)
{
   return (info->usage & VALK_USAGE_WITHOUT_AFBC) == VK_IMAGE_USAGE_HOST_TRANSFER_BIT &&
          info->tiling == VK_IMAGE_TILING_OPTIMAL && info->type != VK_IMAGE_TYPE_1D &&
          valk_best_afbc(gpu, info->format) != DRM_FORMAT_MOD_INVALID;
}

static void
describe_uses(const struct valk_gpu_info *gpu, const VkPhysicalDeviceImageFormatInfo2 *info,
              VkImageFormatProperties2 *properties)
{
   VkSamplerYcbcrConversionImageFormatProperties *ycbcr =
      vk_find_struct(properties->pNext, SAMPLER_YCBCR_CONVERSION_IMAGE_FORMAT_PROPERTIES);
   if (ycbcr != NULL)
      ycbcr->combinedImageSamplerDescriptorCount = vk_format_get_plane_count(info->format);

   VkHostImageCopyDevicePerformanceQuery *host_copy =
      vk_find_struct(properties->pNext, HOST_IMAGE_COPY_DEVICE_PERFORMANCE_QUERY);
   if (host_copy != NULL)
      host_copy->optimalDeviceAccess = host_copy->identicalMemoryLayout = !loses_afbc(gpu, info);
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice handle,
                                             const VkPhysicalDeviceImageFormatInfo2 *asked,
                                             VkImageFormatProperties2 *properties)
{
   const struct valk_gpu_info *gpu = &valk_physical_device_from_handle(handle)->gpu;
   const VkFormatFeatureFlags2 features = valk_image_features(gpu, asked->format, asked->tiling);
   VkPhysicalDeviceImageFormatInfo2 known = *asked, *info = &known;
   known.format = valk_without_hdr(asked->format);

   const VkImageStencilUsageCreateInfo *stencil =
      vk_find_struct_const(info->pNext, IMAGE_STENCIL_USAGE_CREATE_INFO);
   const VkImageUsageFlags usage = info->usage | (stencil != NULL ? stencil->stencilUsage : 0);

   properties->imageFormatProperties = (VkImageFormatProperties){0};
   if (features == 0 || !allows_shape(gpu, info) || !describe_sharing(info, properties))
      return VK_ERROR_FORMAT_NOT_SUPPORTED;

   const bool is_extended = info->flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
   if (!allows_usage(features | (is_extended ? features_of_views(gpu, info) : 0), usage) ||
       would_go_stale(gpu, info->format, usage))
      return VK_ERROR_FORMAT_NOT_SUPPORTED;

   properties->imageFormatProperties = limits_of(info, sample_counts(info, features, usage));
   describe_uses(gpu, info, properties);
   return VK_SUCCESS;
}

/* No format can be sparse. */
VKAPI_ATTR void VKAPI_CALL
valk_GetPhysicalDeviceSparseImageFormatProperties2(
   VkPhysicalDevice handle, const VkPhysicalDeviceSparseImageFormatInfo2 *info, uint32_t *count,
   VkSparseImageFormatProperties2 *properties)
{
   *count = 0;
}
