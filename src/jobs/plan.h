/* SPDX-License-Identifier: MIT */
/*
 * How the planner's files work together. A function that returns VK_NOT_READY has changed nothing
 * that keeps it from being called again, with the same arguments, in the next round.
 */

#pragma once

#include "src/jobs/planner.h"

static inline const struct valk_job_list *
valk_planned_list(const struct valk_planner *planner)
{
   return planner->inputs.lists[planner->position.list];
}

/* Why the arena or the chains have just given nothing. */
static inline VkResult
valk_lack_of_memory(const struct valk_planner *planner)
{
   assert(planner->chains.arena.error < 0);
   return planner->chains.arena.error;
}

/* planner.c: opens a chain, unless the round must end first. */
VkResult valk_start_chain(struct valk_planner *planner, enum valk_chain_kind kind);

/* planner.c: opens a chain for the next piece of progress.cutter, and ends the round if it is
 * timed. */
VkResult valk_start_piece(struct valk_planner *planner, enum valk_chain_kind kind);
VkResult valk_end_piece(struct valk_planner *planner);

/* plan_compute.c */
VkResult valk_plan_dispatch(struct valk_planner *planner, const struct valk_dispatch *dispatch,
                            bool is_barrier);
VkResult valk_plan_write_value(struct valk_planner *planner,
                               const struct MALI_WRITE_VALUE_JOB_PAYLOAD *payload, bool is_barrier);

/* plan_render.c */
VkResult valk_plan_render(struct valk_planner *planner, const struct valk_render *render);
void valk_learn_from_batch(struct valk_planner *planner, struct valk_timing timing);

/* write_compute.c. The jobs are zeros, or no job, if memory runs out. */
#define VALK_COMPUTE_FAU_OFFSET_B 192

struct valk_block valk_write_compute(struct valk_planner *planner,
                                     const struct valk_program *program, const uint32_t *words,
                                     uint32_t resources, const struct valk_box *box);
struct valk_block valk_write_value(struct valk_planner *planner,
                                   const struct MALI_WRITE_VALUE_JOB_PAYLOAD *payload);

/* Runs at least this many invocations of one of the driver's shaders. */
valk_job_ref valk_add_own_job(struct valk_planner *planner, const struct valk_program *program,
                              const void *arguments, size_t arguments_B, uint32_t invocations,
                              struct valk_link link);

/* write_draw.c. These and those below return false if memory runs out. */
bool valk_write_tiling(struct valk_planner *planner, const struct valk_render *render,
                       unsigned heap);
bool valk_write_draw(struct valk_planner *planner, const struct valk_render *render,
                     const struct valk_draw_piece *piece);

/* Adds the pilots, and a null job if nothing is tiled. */
bool valk_end_tiling(struct valk_planner *planner);

/* Gives no job if memory runs out. */
valk_job_ref valk_add_fragment_job(struct valk_planner *planner,
                                   const struct MALI_FRAGMENT_JOB_PAYLOAD *payload,
                                   valk_job_ref last);

/* survey.c: takes the batch's survey to its next stage. */
VkResult valk_advance_survey(struct valk_planner *planner, const struct valk_render *render);

/* gather_indices.c: gives the piece indices of its own, which jobs before the draws write. */
bool valk_gather_indices(struct valk_planner *planner, struct valk_draw_piece *piece);

/* geometry/plan_geometry.c: adds a piece of the cursor's draw, and takes that from a batch's room.
 */
bool valk_add_geometry(struct valk_planner *planner, const struct valk_render *render, float *room);

/* geometry/tessellate.c: unless patches wait already, shades some and ends the round. */
VkResult valk_shade_patches(struct valk_planner *planner, const struct valk_render *render);
void valk_forget_patches(struct valk_patches *waiting);

/* pilots.c: asks for the FAU at address `fau`, which was recorded as `words`, to be completed. */
bool valk_request_pilot(struct valk_planner *planner, const struct valk_program *program,
                        const uint32_t *words, uint64_t fau);

/* Adds the jobs, if any, for the requests so far. They wait as `link` says, and all are done when
 * the last is.
 */
bool valk_add_pilots(struct valk_planner *planner, struct valk_link link);
