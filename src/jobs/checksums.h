/* SPDX-License-Identifier: MIT */
/*
 * Transaction elimination. The GPU keeps a checksum of each tile of one render target, and does not
 * write a tile whose checksum is unchanged. So a stale checksum is a wrong picture, and a command
 * buffer cannot know what will have run before it.
 *
 * An image with checksums is therefore written only by Fragment jobs, which always keep them up to
 * date. That leaves two events, each of which happens once. A batch writes every tile, and later
 * ones may then compare. And something turns up that would write without them, which spoils them.
 */

#pragma once

#include <stdatomic.h>

#include "src/jobs/heap.h"

struct valk_checksums {
   struct valk_block block;
   uint32_t row_stride_B;

   /* Set before any work that would leave them stale can be submitted. */
   atomic_bool are_spoilt;

   /* The turn of the submission that wrote every tile, or 0. */
   uint64_t filled_in_turn;
};

/* What a framebuffer that was recorded to compare and to write checksums has to do with them. */
struct valk_checksum_use {
   struct valk_checksums *checksums; /* or NULL */
   uint8_t target;
   bool covers_image;
};

/*
 * Submissions are not planned in the order in which they run, and some never run. So only those of
 * one queue fill and compare, and they take turns that count from 1. Others have zeros here.
 */
struct valk_turn {
   uint64_t number;

   /* Each turn from this one on will have run before the next. */
   uint64_t first_certain;
};

/* Adapts the copy of a framebuffer that is about to be used. */
void valk_use_checksums(struct valk_checksum_use use, struct valk_turn turn, uint32_t *framebuffer);
