/* SPDX-License-Identifier: MIT */

/* AFBC, checksums, clean tiles and dummy targets. What AFBC leaves in memory is the device's own
 * affair, so these experiments observe only what it makes of that afterwards. */

#include <string.h>

#include "src/tools/probe/experiment.h"

#define AFBC_HEADER_B 16
#define AFBC_BODY_B   128

/* The scene's texture becomes AFBC, of one superblock's width. */
static void
use_afbc_texture(struct probe_scene *scene, struct MALI_PLANE_AFBC_OVERLAY afbc)
{
   afbc.compression_mode = MALI_AFBC_COMPRESSION_MODE_R8G8B8A8;
   afbc.prefetch = true;
   scene->plane = (struct MALI_PLANE){
      MALI_PLANE_header,     .plane_type = MALI_PLANE_TYPE_AFBC,
      .afbc = afbc,          .pointer = scene->texels.address,
      .size = PROBE_SLICE_B, .row_stride = AFBC_HEADER_B,
   };
}

static void
zeroed_headers(struct probe_scene *scene)
{
   use_afbc_texture(scene, (struct MALI_PLANE_AFBC_OVERLAY){0});
   memset(scene->texels.map, 0, AFBC_BODY_B);
   probe_try(scene);
}

static void
draw_and_fetch(struct probe_scene *scene, bool is_wide, bool is_split)
{
   use_afbc_texture(scene, (struct MALI_PLANE_AFBC_OVERLAY){
                              .superblock_size = is_wide ? MALI_AFBC_SUPERBLOCK_SIZE_32X8 : 0,
                              .split_block = is_split,
                           });
   scene->target.writeback_block_format = MALI_BLOCK_FORMAT_AFBC;
   scene->target.rgb = (struct MALI_RT_BUFFER){0};
   scene->target.afbc = (struct MALI_RENDER_TARGET_AFBC_OVERLAY){
      .wide_block = is_wide,
      .split_block = is_split,
      .compression_mode = scene->plane.afbc.compression_mode,
      .header = scene->plane.pointer,
      .row_stride = AFBC_HEADER_B,
      .body_offset = AFBC_BODY_B,
   };

   probe_name_trial(scene, "%s%s", is_wide ? "32x8" : "16x16", is_split ? ", split" : "");
   scene->stage = PROBE_FRAGMENT;
   probe_try(scene);
   scene->stage = PROBE_COMPUTE;
   probe_try(scene);
}

static void
superblocks(struct probe_scene *scene)
{
   draw_and_fetch(scene, true, false);
   draw_and_fetch(scene, false, true);
   draw_and_fetch(scene, true, true);
}

/* Four tiles make up the superblock, which is then fetched as a colour. */
static void
depth_from_small_tiles(struct probe_scene *scene)
{
   use_afbc_texture(scene, (struct MALI_PLANE_AFBC_OVERLAY){0});
   scene->framebuffer.effective_tile_size = 8 * 8;
   scene->framebuffer.z_clear = 0.25f;
   scene->framebuffer.has_zs_crc_extension = scene->framebuffer.z_write_enable = true;
   scene->extension = (struct MALI_ZS_CRC_EXTENSION){
      .afbc_reverse_issue_order = true,
      .zs_clean_pixel_write_enable = true,
      .zs_write_format = MALI_ZS_FORMAT_D24S8,
      .zs_block_format = MALI_BLOCK_FORMAT_AFBC,
      .zs_writeback_base = scene->plane.pointer,
      .zs_writeback_row_stride = AFBC_HEADER_B,
      .zs_afbc_body_offset = AFBC_BODY_B,
   };
   memset(scene->texels.map, 0, AFBC_BODY_B);

   scene->stage = PROBE_FRAGMENT;
   probe_try(scene);
   scene->stage = PROBE_COMPUTE;
   probe_try(scene);
}

/* The triangle touches one tile of two. The other is loaded and stays clean, or is written back
 * with the clear colour that the preload should have replaced. */
static void
intersect_with_clean_depth(struct probe_scene *scene)
{
   probe_resize_frame(scene, 2 * PROBE_SIDE, PROBE_SIDE);
   scene->draw.clean_fragment_write = true;
   probe_use_draw_as_frame_shader(scene);
   scene->draw.clean_fragment_write = false;
   scene->framebuffer.pre_frame_0 = MALI_PRE_POST_FRAME_SHADER_MODE_INTERSECT;
   scene->target.clean_pixel_write_enable = false;
   scene->target.clear.color_0 = scene->target.clear.color_1 = scene->target.clear.color_2 =
      scene->target.clear.color_3 = 0xff336699;

   scene->framebuffer.has_zs_crc_extension = scene->framebuffer.z_write_enable = true;
   scene->extension = (struct MALI_ZS_CRC_EXTENSION){
      .zs_clean_pixel_write_enable = true,
      .zs_write_format = MALI_ZS_FORMAT_D24S8,
      .zs_block_format = MALI_BLOCK_FORMAT_TILED_U_INTERLEAVED,
      .zs_writeback_base = scene->depth.address,
      .zs_writeback_row_stride = PROBE_SLICE_B,
   };
   probe_try(scene);
}

static void
dummy_target_without_room(struct probe_scene *scene)
{
   scene->target.write_enable = scene->target.clean_pixel_write_enable = false;
   scene->framebuffer.color_buffer_allocation = 0;
   scene->blend.internal =
      (struct MALI_INTERNAL_BLEND){.mode = MALI_BLEND_MODE_OFF, .fixed_function.num_comps = 1};
   probe_try(scene);
}

static void
stale_checksums(struct probe_scene *scene)
{
   scene->framebuffer.has_zs_crc_extension = true;
   scene->framebuffer.crc_read_enable = scene->framebuffer.crc_write_enable = true;
   scene->extension.crc_base = scene->texels.address;
   scene->extension.crc_row_stride = 64;
   memset(scene->texels.map, 0x5a, 64);
   probe_try(scene);
}

const struct probe_experiment probe_write_back_experiments[] = {
   {"zeroed-afbc-headers", PROBE_MAY_FAULT, "texture/zeroed-afbc-header", &program_fetch,
    zeroed_headers, PROBE_TEXELS},
   {"afbc-superblocks", PROBE_MAY_FAULT, "field/*/AFBC.*", &program_fetch, superblocks,
    PROBE_TEXELS, PROBE_ROUGHLY(1e-6f)},
   {"afbc-depth-from-small-tiles", PROBE_MAY_FAULT, "field/*/AFBC_Reverse_Issue_Order=true",
    &program_fetch, depth_from_small_tiles, PROBE_TEXELS, PROBE_ROUGHLY(1e-6f)},
   {"intersect-with-clean-depth", PROBE_SAFE, "raster/intersect-with-clean-writes", &program_paint,
    intersect_with_clean_depth},
   {"dummy-target-without-room", PROBE_MAY_FAULT, "raster/dummy-target-without-room",
    &program_interpolate, dummy_target_without_room, PROBE_ROUGHLY(1e-3f)},
   {"stale-checksums", PROBE_SAFE, "raster/mismatched-stale-crc", &program_paint, stale_checksums},
   {0},
};
