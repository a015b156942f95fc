/* SPDX-License-Identifier: MIT */
/* Running one workgroup of a compute job. */

#pragma once

#include "hw/model/core/shader.h"

/* Preloads the ids, poisons shared memory and runs the warps in a seeded order until all have
 * ended. `size` multiplies to at most MODEL_MAX_WORKGROUP_THREADS, and `id` includes the job's
 * offset. `may_merge` is the job's Allow merging workgroups, which traps if the program needs a
 * workgroup to itself. */
void model_workgroup_run(struct model_context *ctx, const struct model_shader *shader,
                         const uint32_t size[3], const uint32_t id[3], bool may_merge);
