/* SPDX-License-Identifier: MIT */
/* A dispatch of a ray pipeline's kernel. */

#pragma once

#include "src/jobs/cutter.h"
#include "src/jobs/program.h"

/* In valk_job_list::words, after the dispatch's own. */
struct valk_recorded_launch {
   struct valk_launch launch;

   /* Zeros, to stand for a table that is not there. */
   uint32_t null_record;

   /* Whether an indirect command has the tables too, as a VkTraceRaysIndirectCommand2KHR. */
   uint32_t has_indirect_tables;
};

/* Chooses the shape of the launch's tiles, and counts them. */
void valk_tile_launch(struct valk_launch *launch, uint32_t counts[3]);

/* The memory of a launch's private arrays and stacks, for a job of at most this many tiles. */
uint32_t valk_launch_arrays_B(const struct valk_launch *launch, uint64_t tiles);

/* Finds the launch that a dispatch is, once the host may read an indirect one. Returns false if
 * memory runs out.
 */
bool valk_read_launch(const struct valk_kernel *kernel, const struct valk_job_list *list,
                      const struct valk_dispatch *dispatch, struct valk_launch *launch);

uint64_t valk_most_launch_tiles(const struct valk_launch *launch, const uint32_t counts[3]);

/* Completes the FAU of a job for a box of the launch's tiles. */
void valk_write_launch(const struct valk_program *program, struct valk_launch launch,
                       const struct valk_box *box, uint32_t *fau);
