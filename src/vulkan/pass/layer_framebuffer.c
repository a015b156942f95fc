/* SPDX-License-Identifier: MIT */
/*
 * Mesa counts a framebuffer's layers in a byte, wants checksums inside their image, and knows too
 * little of AFBC. So it is shown each attachment as one plain surface.
 */

#include "src/vulkan/pass/layer_framebuffer.h"

#include "src/jobs/fields.h"
#include "src/vulkan/pass/superblocks.h"
#include "src/vulkan/resource/image.h"

struct surface {
   struct pan_image_view view;
   struct pan_image image;
};

/* Its address is the level's offset, so that the checksums' offset is their address. */
static void
show_plainly(const struct pan_image_view **view, uint32_t layer, struct surface *surface)
{
   if (*view == NULL)
      return;

   surface->view = valk_isolate_layers(*view, layer, 1, &surface->image);
   surface->image.layout.slices[0].offset = surface->image.data.base;
   surface->image.data.base = 0;
   if (valk_is_afbc(&surface->image))
      surface->image.layout.modifier = DRM_FORMAT_MOD_ARM_16X16_BLOCK_U_INTERLEAVED;
   *view = &surface->view;
}

static void
show_checksums(const struct valk_checksums *checksums, struct pan_image_layout *layout)
{
   layout->crc = true;
   layout->slices[0].crc.offset = checksums->block.address;
   layout->slices[0].crc.stride = checksums->row_stride_B;
}

static enum mali_block_format
block_format_of(const struct pan_image_view *view)
{
   return view->planes[0]->layout.modifier & AFBC_FORMAT_MOD_TILED ? MALI_BLOCK_FORMAT_AFBC_TILED
                                                                   : MALI_BLOCK_FORMAT_AFBC;
}

static uint32_t
body_offset_B(const struct pan_image_view *view)
{
   return view->planes[0]->layout.slices[view->first_level].afbc.header_size;
}

/*
 * Where tiles share a superblock, one could load it while another writes it, unless they are issued
 * in reverse order (pan_needs_afbc_reverse_issue_order in Mesa 26).
 */
static void
compress_colour(const struct pan_fb_info *info, const struct pan_image_view *view, uint32_t *words)
{
   const uint64_t modifier = view->planes[0]->layout.modifier;
   valk_set_field(words, G57_FIELD(RENDER_TARGET_WRITEBACK_BLOCK_FORMAT), block_format_of(view));
   valk_set_field(words, G57_FIELD(RENDER_TARGET_AFBC_OVERLAY_BODY_OFFSET), body_offset_B(view));
   valk_set_field(words, G57_FIELD(RENDER_TARGET_AFBC_OVERLAY_COMPRESSION_MODE),
                  valk_afbc_mode(view->planes[0]));
   valk_set_field(words, G57_FIELD(RENDER_TARGET_AFBC_OVERLAY_YUV_TRANSFORM),
                  !!(modifier & AFBC_FORMAT_MOD_YTR));
   valk_set_field(words, G57_FIELD(RENDER_TARGET_AFBC_OVERLAY_SPLIT_BLOCK),
                  !!(modifier & AFBC_FORMAT_MOD_SPLIT));
   valk_set_field(words, G57_FIELD(RENDER_TARGET_AFBC_OVERLAY_WIDE_BLOCK),
                  panfrost_afbc_is_wide(modifier));
   valk_set_field(words, G57_FIELD(RENDER_TARGET_AFBC_OVERLAY_REVERSE_ISSUE_ORDER),
                  valk_splits_superblocks(info, view));
}

static void
compress_depth_stencil(const struct pan_fb_info *info, uint32_t *words)
{
   const struct pan_image_view *depth = info->zs.view.zs, *stencil = info->zs.view.s;
   if (valk_views_afbc(depth)) {
      valk_set_field(words, G57_FIELD(ZS_CRC_EXTENSION_ZS_BLOCK_FORMAT), block_format_of(depth));
      valk_set_field(words, G57_FIELD(ZS_CRC_EXTENSION_ZS_AFBC_BODY_OFFSET), body_offset_B(depth));
   }
   if (valk_views_afbc(stencil)) {
      valk_set_field(words, G57_FIELD(ZS_CRC_EXTENSION_S_BLOCK_FORMAT), block_format_of(stencil));
      valk_set_field(words, G57_FIELD(ZS_CRC_EXTENSION_S_AFBC_BODY_OFFSET), body_offset_B(stencil));
   }
   if (valk_splits_depth_stencil(info))
      valk_set_field(words, G57_FIELD(ZS_CRC_EXTENSION_AFBC_REVERSE_ISSUE_ORDER), true);
}

uint32_t
valk_pack_layer_framebuffer(const struct pan_fb_info *info, struct valk_checksum_use checksums,
                            uint32_t layer, void *out)
{
   struct pan_fb_info one = *info;
   struct surface colours[ARRAY_SIZE(one.rts)], depth, stencil;
   bool compares = true;
   for (uint32_t i = 0; i < one.rt_count; i++) {
      show_plainly(&one.rts[i].view, layer, &colours[i]);
      one.rts[i].crc_valid = &compares;
   }
   show_plainly(&one.zs.view.zs, layer, &depth);
   show_plainly(&one.zs.view.s, layer, &stencil);
   if (checksums.checksums != NULL)
      show_checksums(checksums.checksums, &colours[checksums.target].image.layout);

   const uint32_t tag = GENX(pan_emit_fbd)(&one, 0, NULL, &(struct pan_tiler_context){0}, out);

   struct mali_render_target_packed *targets =
      (void *)((uint8_t *)out + valk_targets_offset_B(info, checksums));
   for (uint32_t i = 0; i < info->rt_count; i++) {
      if (valk_views_afbc(info->rts[i].view) && !info->rts[i].discard)
         compress_colour(info, info->rts[i].view, targets[i].opaque);
   }
   compress_depth_stencil(info, (uint32_t *)out + pan_size(FRAMEBUFFER) / sizeof(uint32_t));
   return tag;
}
