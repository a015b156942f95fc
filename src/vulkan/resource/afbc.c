/* SPDX-License-Identifier: MIT */

#include "src/vulkan/resource/afbc.h"

#include "hw/g57/descriptors.h"
#include "src/compiler/debug.h"
#include "src/vulkan/resource/format.h"

#define NO_MODE ((enum mali_afbc_compression_mode)UINT8_MAX)

#define PLAIN_AFBC \
   DRM_FORMAT_MOD_ARM_AFBC(AFBC_FORMAT_MOD_BLOCK_SIZE_16x16 | AFBC_FORMAT_MOD_SPARSE)

static enum mali_afbc_compression_mode
mode_of_channels(const struct util_format_description *format)
{
   static const struct {
      uint8_t bits[4];
      enum mali_afbc_compression_mode mode;
   } modes[] = {
      {{8}, MALI_AFBC_COMPRESSION_MODE_R8},
      {{8, 8}, MALI_AFBC_COMPRESSION_MODE_R8G8},
      {{8, 8, 8, 8}, MALI_AFBC_COMPRESSION_MODE_R8G8B8A8},
      {{5, 6, 5}, MALI_AFBC_COMPRESSION_MODE_R5G6B5},
      {{4, 4, 4, 4}, MALI_AFBC_COMPRESSION_MODE_R4G4B4A4},
      {{5, 5, 5, 1}, MALI_AFBC_COMPRESSION_MODE_R5G5B5A1},
      {{10, 10, 10, 2}, MALI_AFBC_COMPRESSION_MODE_R10G10B10A2},
   };
   const uint8_t bits[4] = {format->channel[0].size, format->channel[1].size,
                            format->channel[2].size, format->channel[3].size};

   for (size_t i = 0; i < ARRAY_SIZE(modes) && format->layout == UTIL_FORMAT_LAYOUT_PLAIN; i++) {
      if (memcmp(modes[i].bits, bits, sizeof(bits)) == 0)
         return modes[i].mode;
   }
   return NO_MODE;
}

/* The formats are those of pan_afbc_format in Mesa 26, but for those of three bytes. */
static enum mali_afbc_compression_mode
mode_of(enum pipe_format format)
{
   switch (format) {
   case PIPE_FORMAT_NONE:
   case PIPE_FORMAT_A8_UNORM:
   case PIPE_FORMAT_A4R4G4B4_UNORM:
      return NO_MODE;
   case PIPE_FORMAT_R11G11B10_FLOAT:
      return MALI_AFBC_COMPRESSION_MODE_R11G11B10;
   case PIPE_FORMAT_Z16_UNORM:
      return MALI_AFBC_COMPRESSION_MODE_R8G8;
   case PIPE_FORMAT_Z24X8_UNORM:
   case PIPE_FORMAT_Z24_UNORM_S8_UINT:
   case PIPE_FORMAT_Z32_FLOAT:
   case PIPE_FORMAT_Z32_FLOAT_S8X24_UINT:
      return MALI_AFBC_COMPRESSION_MODE_R8G8B8A8;
   default:
      return mode_of_channels(util_format_description(format));
   }
}

enum mali_afbc_compression_mode
valk_afbc_mode(const struct pan_image *plane)
{
   const enum mali_afbc_compression_mode mode = mode_of(plane->layout.format);
   assert(valk_is_afbc(plane) && mode != NO_MODE);
   return mode;
}

bool
valk_can_compress(const struct valk_gpu_info *gpu, VkFormat vk_format, uint64_t modifier)
{
   assert(drm_is_afbc(modifier));
   if (!gpu->has_afbc || (valk_debug_flags() & VALK_DEBUG_NO_AFBC) || valk_is_planar(vk_format) ||
       valk_image_features(gpu, vk_format, VK_IMAGE_TILING_OPTIMAL) == 0)
      return false;

   const enum pipe_format format = util_format_linear(valk_pipe_format(vk_format));
   const enum mali_afbc_compression_mode mode = mode_of(format);
   const bool can_split =
      mode == MALI_AFBC_COMPRESSION_MODE_R8G8B8A8 || mode == MALI_AFBC_COMPRESSION_MODE_R10G10B10A2;
   return mode != NO_MODE && (!(modifier & AFBC_FORMAT_MOD_YTR) || panfrost_afbc_can_ytr(format)) &&
          (!(modifier & AFBC_FORMAT_MOD_SPLIT) || can_split);
}

/* Tiled headers would round every level up to 128x128 pixels. */
uint64_t
valk_best_afbc(const struct valk_gpu_info *gpu, VkFormat format)
{
   if (valk_can_compress(gpu, format, PLAIN_AFBC | AFBC_FORMAT_MOD_YTR))
      return PLAIN_AFBC | AFBC_FORMAT_MOD_YTR;
   return valk_can_compress(gpu, format, PLAIN_AFBC) ? PLAIN_AFBC : DRM_FORMAT_MOD_INVALID;
}

void
valk_separate_afbc_slices(struct pan_image_layout *layout)
{
   assert(drm_is_afbc(layout->modifier) && layout->dim == MALI_TEXTURE_DIMENSION_3D);
   for (uint32_t i = 0; i < layout->nr_slices; i++) {
      struct pan_image_slice_layout *level = &layout->slices[i];
      level->size += level->afbc.header_size;
      level->afbc.header_size = level->afbc.surface_stride;
      level->afbc.body_size = level->surface_stride;
      level->surface_stride += level->afbc.header_size;
      level->afbc.surface_stride = level->surface_stride;
   }
}

/* Stencil has modes of its own for reading (pan_afbc_decompression_mode in Mesa 26). */
static enum mali_afbc_compression_mode
mode_for_reading(const struct pan_image_view *view)
{
   return view->format == PIPE_FORMAT_X24S8_UINT ? MALI_AFBC_COMPRESSION_MODE_X24S8
          : view->format == PIPE_FORMAT_S8_UINT  ? MALI_AFBC_COMPRESSION_MODE_S8
                                                 : valk_afbc_mode(view->planes[0]);
}

void
valk_add_afbc_to_planes(const struct pan_image_view *view, struct mali_plane_packed *planes)
{
   const struct pan_image_layout *layout = &view->planes[0]->layout;
   struct mali_plane_packed kind;
   pan_pack(&kind, PLANE, cfg)
   {
      cfg.plane_type = MALI_PLANE_TYPE_AFBC;
      cfg.afbc.superblock_size = panfrost_afbc_is_wide(layout->modifier)
                                    ? MALI_AFBC_SUPERBLOCK_SIZE_32X8
                                    : MALI_AFBC_SUPERBLOCK_SIZE_16X16;
      cfg.afbc.ytr = layout->modifier & AFBC_FORMAT_MOD_YTR;
      cfg.afbc.split_block = layout->modifier & AFBC_FORMAT_MOD_SPLIT;
      cfg.afbc.tiled_header = layout->modifier & AFBC_FORMAT_MOD_TILED;
      cfg.afbc.prefetch = true;
      cfg.afbc.compression_mode = mode_for_reading(view);
   }

   const uint32_t stride_word = G57_FIELD(PLANE_AFBC_OVERLAY_HEADER_STRIDE).word;
   for (uint32_t layer = view->first_layer; layer <= view->last_layer; layer++) {
      for (uint32_t level = view->first_level; level <= view->last_level; level++, planes++) {
         planes->opaque[0] = kind.opaque[0];
         planes->opaque[stride_word] = layout->slices[level].afbc.header_size;
      }
   }
}
