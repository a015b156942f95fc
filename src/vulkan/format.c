/* SPDX-License-Identifier: MIT */

#include "src/vulkan/format.h"

#include "pan_format.h"
#include "src/vulkan/driver_limits.h"
#include "src/vulkan/physical_device.h"
#include "valk_entrypoints.h"
#include "vk_format.h"
#include "vk_util.h"

/* The core formats, and those of the one extension that adds any. */
static bool
is_known(VkFormat format)
{
   return (format > VK_FORMAT_UNDEFINED && format <= VK_FORMAT_ASTC_12x12_SRGB_BLOCK) ||
          format == VK_FORMAT_A4R4G4B4_UNORM_PACK16 || format == VK_FORMAT_A4B4G4R4_UNORM_PACK16;
}

/* The PAN_BIND_* uses that this chip has for a format. */
static unsigned
hardware_uses(const struct valk_gpu_info *gpu, VkFormat format)
{
   const enum pipe_format pipe = is_known(format) ? vk_format_to_pipe_format(format) : 0;
   if (pipe == PIPE_FORMAT_NONE)
      return 0;

   const struct panfrost_format *entry = GENX(panfrost_format_from_pipe_format)(pipe);
   if (!util_format_is_compressed(pipe))
      return entry->bind;

   /* The table asks for the HDR decoder for linear ASTC, but only the LDR profile is decoded. */
   const unsigned decoder =
      entry->texfeat_bit == MALI_ASTC_2D_HDR ? MALI_ASTC_2D_LDR : entry->texfeat_bit;
   return (gpu->compressed_formats & BITFIELD_BIT(decoder)) ? entry->bind : 0;
}

/* Storage formats are those that a shader can name, in any order of channels. */
static bool
is_storable(VkFormat format)
{
   const struct util_format_description *description = vk_format_description(format);
   return description->colorspace == UTIL_FORMAT_COLORSPACE_RGB &&
          !vk_format_is_compressed(format) && format != VK_FORMAT_E5B9G9R9_UFLOAT_PACK32 &&
          util_is_power_of_two_nonzero(description->block.bits) &&
          description->block.bits / description->nr_channels >= 8;
}

static bool
has_atomics(VkFormat format)
{
   return format == VK_FORMAT_R32_UINT || format == VK_FORMAT_R32_SINT;
}

static VkFormatFeatureFlags2
sampled_features(VkFormat format)
{
   VkFormatFeatureFlags2 features =
      VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT |
      VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT | VK_FORMAT_FEATURE_2_BLIT_SRC_BIT;
   if (!vk_format_is_int(format) && format != VK_FORMAT_S8_UINT)
      features |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
   if (vk_format_has_depth(format))
      features |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
   return features;
}

#define STORAGE_WITHOUT_FORMAT                            \
   (VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT | \
    VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT)

VkFormatFeatureFlags2
valk_image_features(const struct valk_gpu_info *gpu, VkFormat format, VkImageTiling tiling)
{
   const unsigned uses = hardware_uses(gpu, format);
   if (!(uses & PAN_BIND_SAMPLER_VIEW))
      return 0;
   if (tiling != VK_IMAGE_TILING_OPTIMAL &&
       (vk_format_is_depth_or_stencil(format) || vk_format_is_compressed(format)))
      return 0;

   VkFormatFeatureFlags2 features = sampled_features(format);
   if (is_storable(format))
      features |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | STORAGE_WITHOUT_FORMAT;
   if (has_atomics(format))
      features |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT;
   if (uses & PAN_BIND_DEPTH_STENCIL)
      features |= VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT;
   if ((uses & PAN_BIND_RENDER_TARGET) && format != VK_FORMAT_E5B9G9R9_UFLOAT_PACK32) {
      features |= VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_BLIT_DST_BIT;
      if (!vk_format_is_int(format))
         features |= VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT;
   }
   return features;
}

static VkFormatFeatureFlags2
buffer_features(const struct valk_gpu_info *gpu, VkFormat format)
{
   const unsigned uses = hardware_uses(gpu, format);
   if (uses == 0 || vk_format_is_depth_or_stencil(format) || vk_format_is_compressed(format) ||
       vk_format_is_srgb(format))
      return 0;

   VkFormatFeatureFlags2 features = 0;
   if (uses & PAN_BIND_VERTEX_BUFFER)
      features |= VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT;
   if (uses & PAN_BIND_SAMPLER_VIEW) {
      features |= VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT;
      if (is_storable(format))
         features |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | STORAGE_WITHOUT_FORMAT;
      if (has_atomics(format))
         features |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
   }
   return features;
}

static VkFormatFeatureFlags
narrow(VkFormatFeatureFlags2 features)
{
   return features & VK_FORMAT_FEATURE_FLAG_BITS_MAX_ENUM;
}

VKAPI_ATTR void VKAPI_CALL
valk_GetPhysicalDeviceFormatProperties2(VkPhysicalDevice handle, VkFormat format,
                                        VkFormatProperties2 *properties)
{
   VK_FROM_HANDLE(valk_physical_device, physical, handle);
   const struct valk_gpu_info *gpu = &physical->gpu;
   const VkFormatFeatureFlags2 linear = valk_image_features(gpu, format, VK_IMAGE_TILING_LINEAR);
   const VkFormatFeatureFlags2 optimal = valk_image_features(gpu, format, VK_IMAGE_TILING_OPTIMAL);
   const VkFormatFeatureFlags2 buffer = buffer_features(gpu, format);

   properties->formatProperties = (VkFormatProperties){
      .linearTilingFeatures = narrow(linear),
      .optimalTilingFeatures = narrow(optimal),
      .bufferFeatures = narrow(buffer),
   };

   VkFormatProperties3 *wide = vk_find_struct(properties->pNext, FORMAT_PROPERTIES_3);
   if (wide != NULL) {
      wide->linearTilingFeatures = linear;
      wide->optimalTilingFeatures = optimal;
      wide->bufferFeatures = buffer;
   }
}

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
      {VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT,
       VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT},
   };

   for (size_t i = 0; i < ARRAY_SIZE(needs); i++) {
      if ((usage & needs[i].usage) && !(features & needs[i].any_of))
         return false;
   }
   return true;
}

static bool
allows_image(const VkPhysicalDeviceImageFormatInfo2 *info, VkFormatFeatureFlags2 features,
             VkImageUsageFlags usage)
{
   const VkImageCreateFlags sparse = VK_IMAGE_CREATE_SPARSE_BINDING_BIT |
                                     VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT |
                                     VK_IMAGE_CREATE_SPARSE_ALIASED_BIT;
   const VkPhysicalDeviceExternalImageFormatInfo *external =
      vk_find_struct_const(info->pNext, PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);

   if (features == 0 || (info->flags & sparse) || (external != NULL && external->handleType != 0))
      return false;
   if (info->type == VK_IMAGE_TYPE_1D && vk_format_is_compressed(info->format))
      return false;
   if (info->type == VK_IMAGE_TYPE_3D && vk_format_is_depth_or_stencil(info->format))
      return false;

   /* With extended usage, it is each view's format that must allow what the view is used for. */
   return (info->flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT) || allows_usage(features, usage);
}

static VkSampleCountFlags
sample_counts(const VkPhysicalDeviceImageFormatInfo2 *info, VkFormatFeatureFlags2 features,
              VkImageUsageFlags usage)
{
   /* Boards report that a store to a multisampled image reaches sample 0 only. */
   const bool multisampled = info->type == VK_IMAGE_TYPE_2D &&
                             info->tiling == VK_IMAGE_TILING_OPTIMAL &&
                             !(info->flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) &&
                             allows_usage(features, VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT) &&
                             !(usage & VK_IMAGE_USAGE_STORAGE_BIT);
   return multisampled ? VALK_SAMPLE_COUNTS : VK_SAMPLE_COUNT_1_BIT;
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice handle,
                                             const VkPhysicalDeviceImageFormatInfo2 *info,
                                             VkImageFormatProperties2 *properties)
{
   VK_FROM_HANDLE(valk_physical_device, physical, handle);
   const VkImageStencilUsageCreateInfo *stencil =
      vk_find_struct_const(info->pNext, IMAGE_STENCIL_USAGE_CREATE_INFO);
   const VkImageUsageFlags usage = info->usage | (stencil != NULL ? stencil->stencilUsage : 0);
   const VkFormatFeatureFlags2 features =
      valk_image_features(&physical->gpu, info->format, info->tiling);

   properties->imageFormatProperties = (VkImageFormatProperties){0};
   if (!allows_image(info, features, usage))
      return VK_ERROR_FORMAT_NOT_SUPPORTED;

   const bool is_3d = info->type == VK_IMAGE_TYPE_3D;
   const uint32_t size_px = is_3d ? VALK_MAX_IMAGE_3D_SIZE_PX : VALK_MAX_IMAGE_SIZE_PX;
   properties->imageFormatProperties = (VkImageFormatProperties){
      .maxExtent = {size_px, info->type == VK_IMAGE_TYPE_1D ? 1 : size_px, is_3d ? size_px : 1},
      .maxMipLevels = util_logbase2(size_px) + 1,
      .maxArrayLayers = is_3d ? 1 : VALK_MAX_IMAGE_LAYERS,
      .sampleCounts = sample_counts(info, features, usage),
      .maxResourceSize = VALK_MAX_RESOURCE_B,
   };

   VkExternalImageFormatProperties *external =
      vk_find_struct(properties->pNext, EXTERNAL_IMAGE_FORMAT_PROPERTIES);
   if (external != NULL)
      external->externalMemoryProperties = (VkExternalMemoryProperties){0};

   VkSamplerYcbcrConversionImageFormatProperties *ycbcr =
      vk_find_struct(properties->pNext, SAMPLER_YCBCR_CONVERSION_IMAGE_FORMAT_PROPERTIES);
   if (ycbcr != NULL)
      ycbcr->combinedImageSamplerDescriptorCount = 1;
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
