/* SPDX-License-Identifier: MIT */
/* What a dispatch takes of a core, and of the memory that a queue's jobs share. */

#pragma once

#include "src/jobs/program.h"

/* How many workgroups a core runs at once, out of `total`. */
uint32_t valk_workgroups_at_once(const struct valk_gpu_info *gpu,
                                 const struct valk_program *program, uint64_t total);

/* How many of them get shared memory at once. The others wait for it. */
uint32_t valk_shared_instances(const struct valk_gpu_info *gpu, const struct valk_program *program,
                               uint64_t total);

/* The large private arrays of one workgroup, and how many workgroups a job may have for them. */
uint32_t valk_workgroup_arrays_B(const struct valk_program *program);
uint64_t valk_most_job_workgroups(const struct valk_program *program);
uint64_t valk_most_workgroups_with(uint32_t arrays_B);

/* For a dispatch of this many workgroups. */
struct valk_storage_needs valk_needs_of(const struct valk_gpu_info *gpu,
                                        const struct valk_program *program, uint64_t total);
