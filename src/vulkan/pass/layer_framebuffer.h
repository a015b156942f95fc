/* SPDX-License-Identifier: MIT */

#pragma once

#include "pan_desc.h"
#include "src/jobs/checksums.h"

/* Where in a packed framebuffer its render targets start. */
static inline uint32_t
valk_targets_offset_B(const struct pan_fb_info *info, struct valk_checksum_use checksums)
{
   const bool has_extension =
      info->zs.view.zs != NULL || info->zs.view.s != NULL || checksums.checksums != NULL;
   return pan_size(FRAMEBUFFER) + (has_extension ? pan_size(ZS_CRC_EXTENSION) : 0);
}

/* Packs the framebuffer of one layer, for a tiler context of one layer. Returns its tag. */
uint32_t valk_pack_layer_framebuffer(const struct pan_fb_info *info,
                                     struct valk_checksum_use checksums, uint32_t layer, void *out);
