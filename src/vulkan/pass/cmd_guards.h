/* SPDX-License-Identifier: MIT */
/* Two rare passes that AFBC's whole superblocks would spoil, and the copies that keep them right.
 */

#pragma once

#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/meta/texels.h"

/* Colours, depth and stencil. */
#define VALK_MAX_ATTACHMENTS (VALK_MAX_RENDER_TARGETS + 2)

struct valk_guards {
   /* The pixels beyond a framebuffer that has no room to take in whole superblocks. */
   struct valk_border {
      struct valk_image_region region;
      struct valk_texels saved;
   } borders[2 * VALK_MAX_ATTACHMENTS];
   uint32_t border_count;

   /*
    * In a feedback loop a shader may read a superblock while another tile rewrites it. So the pass
    * draws to a twin, which is copied back after each batch.
    */
   struct valk_twin {
      struct valk_image image;
      struct vk_image_view view;
      const struct valk_image *original;
      struct valk_image_region region;
   } *twins;
   uint32_t twin_count;
   uint64_t twins_B;
};

/* This may change the views of the pass, and may leave an error in `cmd`. */
void valk_cmd_begin_guards(struct valk_cmd_buffer *cmd, struct valk_rendering *rendering,
                           struct valk_guards *guards);

/* After each batch. */
void valk_cmd_apply_guards(struct valk_cmd_buffer *cmd, const struct valk_guards *guards);

void valk_cmd_end_guards(struct valk_cmd_buffer *cmd, struct valk_guards *guards);
