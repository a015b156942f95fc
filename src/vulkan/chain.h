/* SPDX-License-Identifier: MIT */
/* Copies recorded jobs to GPU memory, and links them into chains. */

#pragma once

#include "src/kernel/kernel.h"
#include "src/vulkan/job.h"

/* What some jobs need: room for their copies, and the most storage that any takes. */
struct valk_job_needs {
   uint64_t copies_B;
   uint32_t thread_scratch_B;
   uint64_t core_shared_B;
};

void valk_add_job_needs(struct valk_job_needs *needs, const struct valk_job_list *list);

struct valk_chain {
   uint32_t first_offset_B;
   bool writes_timestamps;
};

/* Set the first five fields, and the rest to zero. Each chain must run after the one before. */
struct valk_chain_builder {
   const struct valk_bo *bo;
   uint64_t scratch_address;
   uint32_t thread_scratch_B;
   uint64_t shared_address;
   struct util_dynarray *job_offsets; /* gets a uint32_t for each job */

   struct util_dynarray chains; /* struct valk_chain */
   uint32_t used_B;

   /* Of the open chain. Jobs are named by their index, and 0 is none. */
   struct mali_job_header_packed *last_header;
   uint16_t job_count;
   uint64_t cost;
   uint16_t last_barrier;
   uint16_t last_sharer;
   bool last_job_patches;
};

/* Returns false if the host's memory ran out. */
bool valk_append_jobs(struct valk_chain_builder *builder, const struct valk_job_list *list);
