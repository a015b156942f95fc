/* SPDX-License-Identifier: MIT */
/*
 * Moves texels with compute jobs. They go by address and use no texture, so every format takes the
 * same path, no bit changes, and no chain has to end before one.
 */

#pragma once

#include "src/vulkan/meta/texels.h"

/* Copies the smaller of the two parts. */
void valk_cmd_copy_texels(struct valk_cmd_buffer *cmd, struct valk_texels to,
                          struct valk_texels from, struct valk_texel_count count);

/* cmd_copy_buffer.c */
void valk_cmd_copy_bytes(struct valk_cmd_buffer *cmd, uint64_t to, uint64_t from, uint32_t size_B);
