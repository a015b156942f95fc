/* SPDX-License-Identifier: MIT */

#include "src/vulkan/resource/format.h"

#include "pan_format.h"
#include "src/vulkan/pass/tile_format.h"
#include "src/vulkan/physical_device.h"
#include "src/vulkan/resource/modifier.h"
#include "valk_entrypoints.h"
#include "vk_acceleration_structure.h"
#include "vk_enum_defines.h"
#include "vk_util.h"

static bool
is_known(VkFormat format)
{
   return (format > VK_FORMAT_UNDEFINED && format <= VK_FORMAT_ASTC_12x12_SRGB_BLOCK) ||
          format == VK_FORMAT_A4R4G4B4_UNORM_PACK16 || format == VK_FORMAT_A4B4G4R4_UNORM_PACK16 ||
          format == VK_FORMAT_A1B5G5R5_UNORM_PACK16 || format == VK_FORMAT_A8_UNORM;
}

VkFormat
valk_without_hdr(VkFormat format)
{
   /* Each size has a UNORM and an SRGB format, in the same order. */
   return valk_is_astc_hdr(format)
             ? VK_FORMAT_ASTC_4x4_UNORM_BLOCK + 2 * (format - VK_FORMAT_ASTC_4x4_SFLOAT_BLOCK)
             : format;
}

static bool
has_decoder(const struct valk_gpu_info *gpu, unsigned decoder)
{
   return gpu->compressed_formats & BITFIELD_BIT(decoder);
}

/* BC4 and BC5 get the 16 bits that the decoders of larger Malis give them (pan_format.c). */
enum pipe_format
valk_decoded_format(const struct valk_gpu_info *gpu, VkFormat format)
{
   static const enum pipe_format decoded[] = {
      PIPE_FORMAT_R16_UNORM,          PIPE_FORMAT_R16_SNORM,          /* BC4 */
      PIPE_FORMAT_R16G16_UNORM,       PIPE_FORMAT_R16G16_SNORM,       /* BC5 */
      PIPE_FORMAT_R16G16B16X16_FLOAT, PIPE_FORMAT_R16G16B16X16_FLOAT, /* BC6H */
      PIPE_FORMAT_R8G8B8A8_UNORM,     PIPE_FORMAT_R8G8B8A8_SRGB,      /* BC7 */
   };
   if (format < VK_FORMAT_BC4_UNORM_BLOCK || format > VK_FORMAT_BC7_SRGB_BLOCK)
      return PIPE_FORMAT_NONE;

   const unsigned decoder =
      GENX(panfrost_format_from_pipe_format)(vk_format_to_pipe_format(format))->texfeat_bit;
   return has_decoder(gpu, decoder) ? PIPE_FORMAT_NONE
                                    : decoded[format - VK_FORMAT_BC4_UNORM_BLOCK];
}

enum pipe_format
valk_pipe_format(VkFormat format)
{
   switch (format) {
   case VK_FORMAT_R10X6_UNORM_PACK16:
   case VK_FORMAT_R12X4_UNORM_PACK16:
      return PIPE_FORMAT_R16_UNORM;
   case VK_FORMAT_R10X6G10X6_UNORM_2PACK16:
   case VK_FORMAT_R12X4G12X4_UNORM_2PACK16:
      return PIPE_FORMAT_R16G16_UNORM;
   default:
      return vk_format_to_pipe_format(format);
   }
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

   /* The table asks for the HDR decoder for linear ASTC, which the LDR profile does not need. */
   const unsigned decoder =
      entry->texfeat_bit == MALI_ASTC_2D_HDR ? MALI_ASTC_2D_LDR : entry->texfeat_bit;
   const bool is_decoded = valk_decoded_format(gpu, format) != PIPE_FORMAT_NONE;
   return is_decoded || has_decoder(gpu, decoder) ? entry->bind : 0;
}

/*
 * Storage formats are those that a shader can name, in any order of channels. Signed 10-bit ones
 * are not among them, nor is alpha alone, and nor does Mesa 26 store to those (pan_format.c).
 */
static bool
is_storable(VkFormat format)
{
   const struct util_format_description *description = vk_format_description(format);
   return format != VK_FORMAT_A2R10G10B10_SINT_PACK32 &&
          format != VK_FORMAT_A2B10G10R10_SINT_PACK32 && format != VK_FORMAT_A8_UNORM &&
          description->colorspace == UTIL_FORMAT_COLORSPACE_RGB &&
          !vk_format_is_compressed(format) && format != VK_FORMAT_E5B9G9R9_UFLOAT_PACK32 &&
          util_is_power_of_two_nonzero(description->block.bits) &&
          description->block.bits / description->nr_channels >= 8;
}

static bool
has_atomics(VkFormat format)
{
   return format == VK_FORMAT_R32_UINT || format == VK_FORMAT_R32_SINT ||
          format == VK_FORMAT_R32_SFLOAT;
}

/* Mesa 26 gives LD_CVT every colour format that can be sampled but these (pan_format.c). */
static bool
has_conversion(VkFormat format)
{
   return format != VK_FORMAT_A2R10G10B10_SINT_PACK32 &&
          format != VK_FORMAT_A2B10G10R10_SINT_PACK32 && format != VK_FORMAT_A8_UNORM &&
          vk_format_description(format)->channel[0].size != 4 &&
          vk_format_description(format)->layout != UTIL_FORMAT_LAYOUT_SUBSAMPLED;
}

static VkFormatFeatureFlags2
sampled_features(VkFormat format)
{
   VkFormatFeatureFlags2 features =
      VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT |
      VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT | VK_FORMAT_FEATURE_2_BLIT_SRC_BIT |
      VK_FORMAT_FEATURE_2_HOST_IMAGE_TRANSFER_BIT;
   if (!vk_format_is_int(format) && format != VK_FORMAT_S8_UINT)
      features |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
   if (vk_format_has_depth(format))
      features |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
   return features;
}

#define STORAGE_WITHOUT_FORMAT                            \
   (VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT | \
    VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT)

#define PLANAR_FEATURES                                                                           \
   (VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT | \
    VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT |                 \
    VK_FORMAT_FEATURE_2_MIDPOINT_CHROMA_SAMPLES_BIT |                                             \
    VK_FORMAT_FEATURE_2_COSITED_CHROMA_SAMPLES_BIT |                                              \
    VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_YCBCR_CONVERSION_LINEAR_FILTER_BIT |                        \
    VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_YCBCR_CONVERSION_SEPARATE_RECONSTRUCTION_FILTER_BIT |       \
    VK_FORMAT_FEATURE_2_DISJOINT_BIT | VK_FORMAT_FEATURE_2_HOST_IMAGE_TRANSFER_BIT)

VkFormatFeatureFlags2
valk_image_features(const struct valk_gpu_info *gpu, VkFormat format, VkImageTiling tiling)
{
   if (valk_is_planar(format))
      return PLANAR_FEATURES;
   if (valk_is_astc_hdr(format) && !has_decoder(gpu, MALI_ASTC_2D_HDR))
      return 0;

   format = valk_without_hdr(format);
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
   if (valk_is_64_bit(format))
      return VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT;

   const unsigned uses = hardware_uses(gpu, format);
   if (uses == 0 || vk_format_is_depth_or_stencil(format) || vk_format_is_compressed(format) ||
       vk_format_is_srgb(format))
      return 0;

   VkFormatFeatureFlags2 features = 0;
   if (uses & PAN_BIND_VERTEX_BUFFER)
      features |= VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT;
   if (vk_acceleration_struct_vtx_format_supported(format))
      features |= VK_FORMAT_FEATURE_2_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR;
   if ((uses & PAN_BIND_SAMPLER_VIEW) && has_conversion(format)) {
      features |= VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT;
      if (is_storable(format))
         features |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | STORAGE_WITHOUT_FORMAT;
      if (has_atomics(format))
         features |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
   }
   return features;
}

static VkFormatFeatureFlags2
features_with(uint64_t modifier, VkFormatFeatureFlags2 features)
{
   const VkFormatFeatureFlags2 by_address =
      VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT |
      STORAGE_WITHOUT_FORMAT | VK_FORMAT_FEATURE_2_HOST_IMAGE_TRANSFER_BIT;
   return drm_is_afbc(modifier) ? features & ~by_address : features;
}

/* Fills either kind of list, or only counts. Every modifier has the same planes. */
#define list_modifiers(list, gpu, format, features)                                   \
   do {                                                                               \
      const struct valk_modifiers offered = valk_modifiers_of(gpu, format, 0);        \
      const bool only_counts = (list)->pDrmFormatModifierProperties == NULL;          \
      const uint32_t count = (features) != 0 ? offered.count : 0;                     \
      if (only_counts || (list)->drmFormatModifierCount > count)                      \
         (list)->drmFormatModifierCount = count;                                      \
      for (uint32_t i = 0; !only_counts && i < (list)->drmFormatModifierCount; i++) { \
         (list)->pDrmFormatModifierProperties[i] =                                    \
            (__typeof__(*(list)->pDrmFormatModifierProperties)){                      \
               offered.values[i], vk_format_get_plane_count(format),                  \
               features_with(offered.values[i], features)};                           \
      }                                                                               \
   } while (0)

VKAPI_ATTR void VKAPI_CALL
valk_GetPhysicalDeviceFormatProperties2(VkPhysicalDevice handle, VkFormat format,
                                        VkFormatProperties2 *properties)
{
   const struct valk_gpu_info *gpu = &valk_physical_device_from_handle(handle)->gpu;
   const VkFormatFeatureFlags2 linear = valk_image_features(gpu, format, VK_IMAGE_TILING_LINEAR);
   const VkFormatFeatureFlags2 optimal = valk_image_features(gpu, format, VK_IMAGE_TILING_OPTIMAL);
   const VkFormatFeatureFlags2 shared =
      valk_image_features(gpu, format, VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT);
   const VkFormatFeatureFlags2 buffer = buffer_features(gpu, format);

   properties->formatProperties = (VkFormatProperties){
      .linearTilingFeatures = vk_format_features2_to_features(linear),
      .optimalTilingFeatures = vk_format_features2_to_features(optimal),
      .bufferFeatures = vk_format_features2_to_features(buffer),
   };

   VkFormatProperties3 *wide = vk_find_struct(properties->pNext, FORMAT_PROPERTIES_3);
   if (wide != NULL) {
      wide->linearTilingFeatures = linear;
      wide->optimalTilingFeatures = optimal;
      wide->bufferFeatures = buffer;
   }

   VkDrmFormatModifierPropertiesListEXT *modifiers =
      vk_find_struct(properties->pNext, DRM_FORMAT_MODIFIER_PROPERTIES_LIST_EXT);
   if (modifiers != NULL)
      list_modifiers(modifiers, gpu, format, vk_format_features2_to_features(shared));

   VkDrmFormatModifierPropertiesList2EXT *wide_modifiers =
      vk_find_struct(properties->pNext, DRM_FORMAT_MODIFIER_PROPERTIES_LIST_2_EXT);
   if (wide_modifiers != NULL)
      list_modifiers(wide_modifiers, gpu, format, shared);

   VkSubpassResolvePerformanceQueryEXT *resolve =
      vk_find_struct(properties->pNext, SUBPASS_RESOLVE_PERFORMANCE_QUERY_EXT);
   if (resolve != NULL)
      resolve->optimal = valk_tile_blends(vk_format_to_pipe_format(format));
}
