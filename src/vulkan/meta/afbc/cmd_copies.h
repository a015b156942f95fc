/* SPDX-License-Identifier: MIT */
/* Copies that cannot go by address. They see a texel as one integer, so no bit changes. */

#pragma once

#include "src/vulkan/meta/texels.h"

/* For a target that valk_is_only_drawn(). The texels are in a linear surface. */
void valk_cmd_draw_texels(struct valk_cmd_buffer *cmd, const struct valk_image_region *to,
                          struct valk_texels from);
void valk_cmd_draw_region(struct valk_cmd_buffer *cmd, const struct valk_image_region *to,
                          const struct valk_image_region *from);

/* For a source in AFBC. */
void valk_cmd_unpack(struct valk_cmd_buffer *cmd, struct valk_texels to,
                     const struct valk_image_region *from);

/* Copies a region of colours to where a twin would be, and returns those linear texels. */
struct valk_texels valk_cmd_set_aside(struct valk_cmd_buffer *cmd,
                                      const struct valk_image_region *region);

/* Whether a pass that writes `to` may rewrite a superblock while it reads `from` there. */
bool valk_share_superblocks(const struct valk_image_region *to,
                            const struct valk_image_region *from);

/*
 * Makes `twin` an image in the command buffer's memory that has only the region's level and layers,
 * and leaves them undefined. It needs no clean-up. Twins that are in use at once count up *taken_B
 * from 0, and all others share their memory.
 */
void valk_cmd_make_twin(struct valk_cmd_buffer *cmd, const struct valk_image_region *region,
                        uint64_t *taken_B, struct valk_image *twin);

/* Copies those layers whole, from an image to its twin or back. */
void valk_cmd_copy_twin(struct valk_cmd_buffer *cmd, const struct valk_image *to,
                        const struct valk_image_region *from);
