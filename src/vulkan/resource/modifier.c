/* SPDX-License-Identifier: MIT */

#include "src/vulkan/resource/modifier.h"

#include <inttypes.h>

#include "hw/g57/rates.h"
#include "src/compiler/debug.h"
#include "src/vulkan/driver_limits.h"
#include "src/vulkan/resource/format.h"
#include "vk_log.h"
#include "vk_util.h"

#define refuse(image, ...)                                                                \
   vk_errorf((image)->base.device, VK_ERROR_INVALID_DRM_FORMAT_MODIFIER_PLANE_LAYOUT_EXT, \
             __VA_ARGS__)

#define AFBC(flags) DRM_FORMAT_MOD_ARM_AFBC(AFBC_FORMAT_MOD_SPARSE | (flags))
#define SQUARE      AFBC_FORMAT_MOD_BLOCK_SIZE_16x16
#define TILED       (SQUARE | AFBC_FORMAT_MOD_TILED | AFBC_FORMAT_MOD_SC)
#define WIDE        (AFBC_FORMAT_MOD_BLOCK_SIZE_32x8 | AFBC_FORMAT_MOD_SPLIT)

#define COPY_USAGE (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

/*
 * Those of AFBC are Panfrost's. Wide superblocks suit display controllers, but make a pass load and
 * store every tile. YCbCr planes are only linear: Mesa's GL samples them as one texture, and may
 * tile them otherwise.
 */
struct valk_modifiers
valk_modifiers_of(const struct valk_gpu_info *gpu, VkFormat format, VkImageUsageFlags usage)
{
   static const uint64_t compressed[] = {
      AFBC(SQUARE | AFBC_FORMAT_MOD_YTR), AFBC(SQUARE),
      AFBC(TILED | AFBC_FORMAT_MOD_YTR),  AFBC(TILED),
      AFBC(WIDE | AFBC_FORMAT_MOD_YTR),   AFBC(WIDE),
   };
   static_assert(ARRAY_SIZE(compressed) + 2 == VALK_MAX_MODIFIERS, "all must fit");

   struct valk_modifiers offered = {0};
   for (size_t i = 0; i < ARRAY_SIZE(compressed); i++) {
      if (!(usage & VALK_USAGE_WITHOUT_AFBC) && valk_can_compress(gpu, format, compressed[i]))
         offered.values[offered.count++] = compressed[i];
   }
   if (!valk_is_planar(format))
      offered.values[offered.count++] = DRM_FORMAT_MOD_ARM_16X16_BLOCK_U_INTERLEAVED;
   offered.values[offered.count++] = DRM_FORMAT_MOD_LINEAR;
   return offered;
}

static bool
is_listed(uint64_t modifier, const uint64_t *list, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++) {
      if (list[i] == modifier)
         return true;
   }
   return false;
}

bool
valk_is_among(const struct valk_modifiers *modifiers, uint64_t modifier)
{
   return is_listed(modifier, modifiers->values, modifiers->count);
}

/*
 * A transient attachment is meant to stay in the tile. Two queues that copy to one tile at once
 * would undo each other's work. For a single tile, AFBC is a loss (panfrost_should_afbc).
 */
bool
valk_suits_whole_tiles(const struct vk_image *image)
{
   const VkImageUsageFlags usage = image->usage | image->stencil_usage;
   const bool gains = (usage & ~COPY_USAGE) && (image->extent.width > G57_TILE_SIDE_PX ||
                                                image->extent.height > G57_TILE_SIDE_PX);
   return !(usage & (VALK_USAGE_WITHOUT_AFBC | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT)) &&
          (image->sharing_mode == VK_SHARING_MODE_EXCLUSIVE ||
           !(usage & VK_IMAGE_USAGE_TRANSFER_DST_BIT)) &&
          (gains || (valk_debug_flags() & VALK_DEBUG_ALL_AFBC));
}

/* Programs expect the same bytes of an alias whose usage, or number of planes, is not the same. */
static bool
may_have_aliases(const struct valk_image *image)
{
   return !image->is_presented && ((image->vk.create_flags & VK_IMAGE_CREATE_ALIAS_BIT) ||
                                   image->vk.external_handle_types != 0);
}

static uint64_t
own_choice(const struct valk_gpu_info *gpu, const struct valk_image *image)
{
   /* A tile is 4x4 compressed blocks but 16x16 texels, so a block cannot be viewed as a texel. */
   const struct vk_image *vk = &image->vk;
   if (vk->tiling == VK_IMAGE_TILING_LINEAR || vk->wsi_legacy_scanout ||
       vk->image_type == VK_IMAGE_TYPE_1D ||
       (vk->create_flags & VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT))
      return DRM_FORMAT_MOD_LINEAR;

   const uint64_t compressed = valk_best_afbc(gpu, vk->format);
   return compressed != DRM_FORMAT_MOD_INVALID && vk->samples == 1 && valk_suits_whole_tiles(vk) &&
                !may_have_aliases(image)
             ? compressed
             : DRM_FORMAT_MOD_ARM_16X16_BLOCK_U_INTERLEAVED;
}

VkResult
valk_choose_modifier(const struct valk_gpu_info *gpu, struct valk_image *image,
                     const VkImageCreateInfo *info)
{
   struct vk_image *vk = &image->vk;
   if (vk->tiling != VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT) {
      vk->drm_format_mod = own_choice(gpu, image);
      return VK_SUCCESS;
   }

   const VkImageDrmFormatModifierExplicitCreateInfoEXT *given =
      vk_find_struct_const(info->pNext, IMAGE_DRM_FORMAT_MODIFIER_EXPLICIT_CREATE_INFO_EXT);
   const VkImageDrmFormatModifierListCreateInfoEXT *list =
      vk_find_struct_const(info->pNext, IMAGE_DRM_FORMAT_MODIFIER_LIST_CREATE_INFO_EXT);

   const struct valk_modifiers offered = valk_modifiers_of(gpu, vk->format, vk->usage);
   for (uint32_t i = 0; i < offered.count; i++) {
      vk->drm_format_mod = offered.values[i];
      if (given != NULL ? given->drmFormatModifier == offered.values[i]
                        : list != NULL && is_listed(offered.values[i], list->pDrmFormatModifiers,
                                                    list->drmFormatModifierCount))
         return VK_SUCCESS;
   }
   return refuse(vk, "the modifier is not one that an image of this format and usage can have");
}

/*
 * AFBC has no use for a pitch, and Panfrost has always let the width alone decide its layout. Mesa
 * 26 keeps that up for the sake of compositors (strict_import in panvk_image.c).
 */
static VkResult
adopt_afbc(const struct vk_image *image, struct pan_image_layout *plane,
           const VkSubresourceLayout *given)
{
   const uint32_t alignment_B =
      plane->modifier & AFBC_FORMAT_MOD_TILED ? VALK_TILED_AFBC_ALIGNMENT_B : VALK_AFBC_ALIGNMENT_B;
   const uint32_t least_pitch_B = plane->width * util_format_get_blocksize(plane->format);

   if (given->offset % alignment_B != 0)
      return refuse(image, "offset %" PRIu64 " is not a multiple of %u", given->offset,
                    alignment_B);
   if (given->rowPitch < least_pitch_B)
      return refuse(image, "row pitch %" PRIu64 " is less than %u", given->rowPitch, least_pitch_B);
   if (given->offset > VALK_MAX_RESOURCE_B)
      return refuse(image, "the offset is beyond maxResourceSize");

   const struct pan_image_explicit_layout layout = {given->offset, plane->slices[0].row_stride};
   if (!pan_image_layout_init(PAN_ARCH, plane, &layout))
      return refuse(image, "an image with a modifier is 2D, with one level, layer and sample");
   return VK_SUCCESS;
}

/* DRM's pitch is that of one row of texels, even where sixteen rows share a row of tiles. */
static VkResult
adopt_plane(const struct vk_image *image, struct pan_image_layout *plane,
            const VkSubresourceLayout *given)
{
   const uint64_t offset_B = given->offset, pitch_B = given->rowPitch;
   const uint32_t tile_rows = panfrost_block_size(plane->modifier, plane->format).height;
   const uint32_t least_pitch_B = panfrost_get_legacy_stride(plane, 0);

   if (offset_B % VALK_CACHE_LINE_B != 0)
      return refuse(image, "offset %" PRIu64 " is not a multiple of %u", offset_B,
                    VALK_CACHE_LINE_B);
   if (pitch_B % (VALK_CACHE_LINE_B / tile_rows) != 0)
      return refuse(image, "row pitch %" PRIu64 " is not a multiple of %u", pitch_B,
                    VALK_CACHE_LINE_B / tile_rows);
   if (pitch_B < least_pitch_B)
      return refuse(image, "row pitch %" PRIu64 " is less than %u", pitch_B, least_pitch_B);
   if (offset_B > VALK_MAX_RESOURCE_B ||
       pitch_B > (VALK_MAX_RESOURCE_B - offset_B) / align(plane->height, tile_rows))
      return refuse(image, "the offset and the row pitch reach beyond maxResourceSize");

   const struct pan_image_explicit_layout layout = {offset_B, pitch_B * tile_rows};
   if (!pan_image_layout_init(PAN_ARCH, plane, &layout))
      return refuse(image, "an image with a modifier is 2D, with one level, layer and sample");
   return VK_SUCCESS;
}

VkResult
valk_adopt_layout(const struct vk_image *image, struct pan_image *planes,
                  const VkImageDrmFormatModifierExplicitCreateInfoEXT *given)
{
   const uint32_t count = vk_format_get_plane_count(image->format);
   if (given->drmFormatModifierPlaneCount != count) {
      return refuse(image, "the modifier has %u %s, not %u", count, count == 1 ? "plane" : "planes",
                    given->drmFormatModifierPlaneCount);
   }

   VkResult result = VK_SUCCESS;
   for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
      const VkSubresourceLayout *layout = &given->pPlaneLayouts[i];
      result = valk_is_afbc(&planes[i]) ? adopt_afbc(image, &planes[i].layout, layout)
                                        : adopt_plane(image, &planes[i].layout, layout);
   }
   return result;
}
