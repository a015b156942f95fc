/* SPDX-License-Identifier: MIT */

#include "hw/model/raster/framebuffer.h"

#include <inttypes.h>

#include "hw/model/core/warp.h"
#include "hw/model/fault.h"

/* The G57's entry in the table of Mesa's pan_props.c. */
#define TILE_BUFFER_B 16384

/* As for a texture's planes (format_minimum_alignment in Mesa's pan_layout.c). */
#define SURFACE_ALIGNMENT_B 64

#define LOCATION_UNIT 256.0f

#define invalid(ctx, ...) \
   model_fault(ctx, MODEL_STATUS_DATA_INVALID_FAULT, "invalid-framebuffer", __VA_ARGS__)

static void
init_surface(struct model_context *ctx, struct raster_surface *surface,
             enum mali_block_format block_format)
{
   if (block_format == MALI_BLOCK_FORMAT_NO_WRITE) {
      surface->pixel_B = 0;
      return;
   }
   if (block_format != MALI_BLOCK_FORMAT_LINEAR &&
       block_format != MALI_BLOCK_FORMAT_TILED_U_INTERLEAVED)
      invalid(ctx, "block format %u is reserved, or is AFBC, which this GPU lacks", block_format);
   if (surface->msaa == MALI_MSAA_MULTIPLE)
      model_trap(ctx, "unmodelled-field", "no source says how samples are interleaved in memory");
   if ((surface->base | surface->row_stride_B) % SURFACE_ALIGNMENT_B) {
      model_trap(ctx, "misaligned-plane",
                 "the surface at 0x%" PRIx64 " with row stride %u is not aligned to %u bytes",
                 surface->base, surface->row_stride_B, SURFACE_ALIGNMENT_B);
   }

   surface->tiling =
      block_format == MALI_BLOCK_FORMAT_LINEAR ? MODEL_TILING_LINEAR : MODEL_TILING_PIXELS;
}

/* The layouts are those that Mesa's pan_clear.c packs. Returns zero for a raw or reserved one. */
static enum mali_format
format_in_tile(enum mali_color_buffer_internal_format format)
{
   switch (format) {
   case MALI_COLOR_BUFFER_INTERNAL_FORMAT_R8G8B8A8:
      return MALI_RGBA8_TB;
   case MALI_COLOR_BUFFER_INTERNAL_FORMAT_R10G10B10A2:
      return MALI_RGB10_A2_TB;
   case MALI_COLOR_BUFFER_INTERNAL_FORMAT_R8G8B8A2:
      return MALI_RGB8_A2_AU;
   case MALI_COLOR_BUFFER_INTERNAL_FORMAT_R4G4B4A4:
      return MALI_RGBA4_AU;
   case MALI_COLOR_BUFFER_INTERNAL_FORMAT_R5G6B5A0:
      return MALI_R5G6B5_AU;
   case MALI_COLOR_BUFFER_INTERNAL_FORMAT_R5G5B5A1:
      return MALI_RGB5_A1_AU;
   default:
      return 0;
   }
}

static void
init_conversion(struct model_context *ctx, struct raster_target *target,
                const struct MALI_RENDER_TARGET *fields)
{
   static const enum mali_format in_memory[32] = {
      [MALI_COLOR_FORMAT_R8] = MALI_R8_UNORM,
      [MALI_COLOR_FORMAT_R8G8] = MALI_RG8_UNORM,
      [MALI_COLOR_FORMAT_R8G8B8] = MALI_RGB8_UNORM,
      [MALI_COLOR_FORMAT_R8G8B8A8] = MALI_RGBA8_UNORM,
      [MALI_COLOR_FORMAT_R4G4B4A4] = MALI_RGBA4_UNORM,
      [MALI_COLOR_FORMAT_R5G6B5] = MALI_RGB565,
      [MALI_COLOR_FORMAT_R8G8B8_FROM_R8G8B8A2] = MALI_RGB8_UNORM,
      [MALI_COLOR_FORMAT_R10G10B10A2] = MALI_RGB10_A2_UNORM,
      [MALI_COLOR_FORMAT_A2B10G10R10] = MALI_A2_BGR10_UNORM,
      [MALI_COLOR_FORMAT_R5G5B5A1] = MALI_RGB5_A1_UNORM,
      [MALI_COLOR_FORMAT_A1B5G5R5] = MALI_A1_BGR5_UNORM,
   };
   if (!in_memory[fields->writeback_format]) {
      invalid(ctx, "a blendable target cannot be written back in format %u",
              fields->writeback_format);
   }

   model_format_init(&target->internal, format_in_tile(fields->internal_format) << 12);
   model_format_init(&target->memory, in_memory[fields->writeback_format] << 12);
   target->surface.pixel_B = target->memory.size_B;
   target->srgb = fields->srgb;
   for (unsigned c = 0; c < 4; c++) {
      target->swizzle[c] = fields->swizzle >> (3 * c) & 7;
      if (target->swizzle[c] > MALI_CHANNEL_1)
         invalid(ctx, "channel %u is reserved", target->swizzle[c]);
   }
}

static void
init_write_back(struct model_context *ctx, struct raster_target *target,
                const struct MALI_RENDER_TARGET *fields)
{
   static const uint8_t raw_sizes_B[32] = {1, 2, 3, 4, 6, 8, 12, 16};

   target->surface = (struct raster_surface){
      .pixel_B = raw_sizes_B[fields->writeback_format],
      .writes_clean = fields->clean_pixel_write_enable,
      .msaa = fields->writeback_msaa,
      .base = fields->rgb.base,
      .row_stride_B = fields->rgb.row_stride,
      .sample_stride_B = fields->rgb.surface_stride,
   };
   if (!target->is_raw) {
      init_conversion(ctx, target, fields);
   } else if (!target->surface.pixel_B || target->surface.pixel_B > target->internal_B) {
      invalid(ctx, "a raw target of %u bytes cannot be written back in format %u",
              target->internal_B, fields->writeback_format);
   }
   init_surface(ctx, &target->surface, fields->writeback_block_format);
}

/* Returns the target's offset in the tile buffer. */
static uint32_t
read_target(struct model_context *ctx, struct raster_target *target, uint64_t address)
{
   model_read_descriptor(ctx, address, RENDER_TARGET, fields);
   const unsigned raw_log2 = fields.internal_format - MALI_COLOR_BUFFER_INTERNAL_FORMAT_RAW8;
   if (fields.yuv_enable)
      model_trap(ctx, "unmodelled-field", "the model has no YUV render targets");
   if (raw_log2 > 4 && !format_in_tile(fields.internal_format))
      invalid(ctx, "the tile buffer has no format %u", fields.internal_format);

   *target = (struct raster_target){
      .is_raw = raw_log2 <= 4,
      .internal_B = raw_log2 <= 4 ? 1 << raw_log2 : 4,
      .clear = {fields.clear.color_0, fields.clear.color_1, fields.clear.color_2,
                fields.clear.color_3},
   };

   /* Mesa forces clean writes for each target that it clears. For any other, it relies on nothing
    * that a fragment or a frame shader has not written. */
   static const uint32_t no_colour[4];
   if (ctx->strict && !fields.clean_pixel_write_enable &&
       !memcmp(target->clear, no_colour, sizeof(no_colour))) {
      for (unsigned w = 0; w < 4; w++)
         target->clear[w] = MODEL_POISON;
   }

   if (fields.write_enable)
      init_write_back(ctx, target, &fields);
   return fields.internal_buffer_offset;
}

/* The model keeps each target apart, so it has to check the driver's layout. One that is not
 * written back is left out, as Mesa does not give its true format (pan_prepare_rt). */
static void
read_targets(struct model_context *ctx, struct raster_framebuffer *framebuffer, uint64_t address)
{
   const struct MALI_FRAMEBUFFER_PARAMETERS *fields = &framebuffer->fields;
   uint64_t starts_B[RASTER_MAX_TARGETS] = {0}, ends_B[RASTER_MAX_TARGETS] = {0};

   for (unsigned rt = 0; rt < framebuffer->target_count; rt++) {
      struct raster_target *target = &framebuffer->targets[rt];
      const uint32_t start_B = read_target(ctx, target, address + rt * pan_size(RENDER_TARGET));
      if (!target->surface.pixel_B)
         continue;

      starts_B[rt] = start_B;
      ends_B[rt] =
         start_B + target->internal_B * framebuffer->samples * fields->effective_tile_size;
      bool fits = ends_B[rt] <= fields->color_buffer_allocation &&
                  fields->color_buffer_allocation <= TILE_BUFFER_B;
      for (unsigned other = 0; other < rt; other++)
         fits &= ends_B[other] <= starts_B[rt] || ends_B[rt] <= starts_B[other];
      if (!fits) {
         model_trap(ctx, "tile-buffer-layout",
                    "render target %u overlaps another, or the end of the tile buffer's %u bytes",
                    rt, MIN2(fields->color_buffer_allocation, TILE_BUFFER_B));
      }
   }
}

static void
read_depth_stencil(struct model_context *ctx, struct raster_framebuffer *framebuffer,
                   uint64_t address)
{
   static const uint8_t depth_sizes_B[16] = {
      [MALI_ZS_FORMAT_D16] = 2,
      [MALI_ZS_FORMAT_D24X8] = 4,
      [MALI_ZS_FORMAT_D24S8] = 4,
      [MALI_ZS_FORMAT_D32] = 4,
   };
   static const uint8_t stencil_sizes_B[16] = {[MALI_S_FORMAT_S8] = 1, [MALI_S_FORMAT_X24S8] = 4};

   model_read_descriptor(ctx, address, ZS_CRC_EXTENSION, fields);
   if (framebuffer->fields.z_write_enable) {
      framebuffer->depth_format = fields.zs_write_format;
      framebuffer->depth = (struct raster_surface){
         .pixel_B = depth_sizes_B[fields.zs_write_format],
         .writes_clean = fields.zs_clean_pixel_write_enable,
         .msaa = fields.zs_msaa,
         .base = fields.zs_writeback_base,
         .row_stride_B = fields.zs_writeback_row_stride,
         .sample_stride_B = fields.zs_writeback_surface_stride,
      };
      if (!framebuffer->depth.pixel_B)
         invalid(ctx, "depth cannot be written back in format %u", fields.zs_write_format);
      init_surface(ctx, &framebuffer->depth, fields.zs_block_format);
   }

   if (framebuffer->fields.s_write_enable) {
      framebuffer->stencil = (struct raster_surface){
         .pixel_B = stencil_sizes_B[fields.s_write_format],
         .writes_clean = fields.zs_clean_pixel_write_enable,
         .msaa = fields.s_msaa,
         .base = fields.s_writeback_base,
         .row_stride_B = fields.s_writeback_row_stride,
         .sample_stride_B = fields.s_writeback_surface_stride,
      };
      if (!framebuffer->stencil.pixel_B)
         invalid(ctx, "stencil cannot be written back in format %u", fields.s_write_format);
      init_surface(ctx, &framebuffer->stencil, fields.s_block_format);
   }
}

/* As for colour: Mesa forces clean writes if it clears either aspect (pan_emit_zs_crc_ext). Poison
 * is an ordinary depth here, because a NaN has no fixed-point form. */
static void
poison_depth_stencil(struct raster_framebuffer *framebuffer)
{
   const struct raster_surface *depth = &framebuffer->depth, *stencil = &framebuffer->stencil;
   if (depth->writes_clean || stencil->writes_clean)
      return;

   if (depth->pixel_B && framebuffer->first_depth == 0)
      framebuffer->first_depth = (float)(MODEL_POISON & BITFIELD_MASK(24)) / BITFIELD_MASK(24);

   const bool shares_pixels = depth->pixel_B && framebuffer->depth_format == MALI_ZS_FORMAT_D24S8;
   if ((stencil->pixel_B || shares_pixels) && framebuffer->first_stencil == 0)
      framebuffer->first_stencil = (uint8_t)MODEL_POISON;
}

/* The table holds 8.8 fixed-point pairs (Mesa's pan_samples.c). */
static void
read_sample_locations(struct model_context *ctx, struct raster_framebuffer *framebuffer)
{
   static const uint8_t pattern_samples[8] = {1, 4, 4, 8, 16};
   const unsigned count = pattern_samples[framebuffer->fields.sample_pattern];
   if (!count || framebuffer->samples > RASTER_MAX_SAMPLES)
      invalid(ctx, "the sample pattern or the sample count is reserved");
   if (count != 1 && count != framebuffer->samples) {
      model_trap(ctx, "unmodelled-field", "the model cannot store %u samples of a pattern of %u",
                 framebuffer->samples, count);
   }

   for (unsigned s = 0; s <= RASTER_CENTRE; s++)
      framebuffer->locations[s] = (struct raster_offset){0.5f, 0.5f};
   for (unsigned s = 0; count > 1 && s < count; s++) {
      uint16_t location[2];
      memcpy(location,
             model_mem(ctx, framebuffer->fields.sample_locations + s * sizeof(location),
                       sizeof(location), MODEL_READ),
             sizeof(location));
      framebuffer->locations[s] =
         (struct raster_offset){location[0] / LOCATION_UNIT, location[1] / LOCATION_UNIT};
   }
}

static void
check_parameters(struct model_context *ctx, const struct MALI_FRAMEBUFFER_PARAMETERS *fields,
                 const struct MALI_FRAMEBUFFER_POINTER *tag)
{
   if (!tag->type || tag->zs_crc_extension_present != fields->has_zs_crc_extension ||
       tag->render_target_count != fields->render_target_count) {
      model_trap(ctx, "framebuffer-tag",
                 "the low bits of the framebuffer's pointer disagree with its descriptor");
   }
   if (fields->render_target_count > RASTER_MAX_TARGETS)
      invalid(ctx, "there cannot be %u render targets", fields->render_target_count);
   if (fields->z_internal_format > MALI_Z_INTERNAL_FORMAT_D32)
      invalid(ctx, "the tile buffer has no depth format %u", fields->z_internal_format);
   if (fields->effective_tile_size < 4 * 4 || fields->effective_tile_size > 16 * 16)
      invalid(ctx, "a tile cannot have %u pixels", fields->effective_tile_size);
   if ((fields->z_write_enable || fields->s_write_enable) && !fields->has_zs_crc_extension)
      invalid(ctx, "depth or stencil is written back, and no extension says where");

   if (fields->tie_break_rule != MALI_TIE_BREAK_RULE_MINUS_180_IN_0_OUT ||
       fields->downscale_geometry || fields->z_preload_enable || fields->s_preload_enable ||
       fields->z_unload_enable || fields->s_unload_enable) {
      model_trap(ctx, "unmodelled-field",
                 "no source describes other tie-break rules, downscaling, preloads or unloads");
   }
}

void
raster_framebuffer_init(struct model_context *ctx, struct raster_framebuffer *framebuffer,
                        uint64_t pointer)
{
   static const uint32_t depth_units[] = {
      [MALI_Z_INTERNAL_FORMAT_D16] = BITFIELD_MASK(16),
      [MALI_Z_INTERNAL_FORMAT_D24] = BITFIELD_MASK(24),
      [MALI_Z_INTERNAL_FORMAT_D32] = 0,
   };

   model_unpack(ctx, &pointer, FRAMEBUFFER_POINTER, tag);
   model_read_descriptor(ctx, tag.pointer, FRAMEBUFFER_PARAMETERS, fields);
   check_parameters(ctx, &fields, &tag);

   *framebuffer = (struct raster_framebuffer){
      .fields = fields,
      .box = {fields.bound_min_x, fields.bound_min_y, MIN2(fields.bound_max_x + 1, fields.width),
              MIN2(fields.bound_max_y + 1, fields.height)},
      .samples = fields.sample_count,
      .target_count = fields.render_target_count,
      .depth_unit = depth_units[fields.z_internal_format],
      .first_depth = fields.z_clear,
      .first_stencil = fields.s_clear,
   };
   read_sample_locations(ctx, framebuffer);

   uint64_t next = tag.pointer + pan_size(FRAMEBUFFER);
   if (fields.has_zs_crc_extension) {
      read_depth_stencil(ctx, framebuffer, next);
      next += pan_size(ZS_CRC_EXTENSION);
   }
   if (ctx->strict)
      poison_depth_stencil(framebuffer);
   read_targets(ctx, framebuffer, next);
}
