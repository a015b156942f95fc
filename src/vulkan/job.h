/* SPDX-License-Identifier: MIT */
/*
 * A job as a command buffer keeps it, in host memory. The hardware overwrites the descriptors that
 * it runs, and so does an indirect dispatch, so each submission gets copies of its own. That is
 * what lets a command buffer be submitted again, twice at once, or as a secondary.
 */

#pragma once

#include "genxml/gen_macros.h"
#include "util/u_dynarray.h"

/* Where the parts of a job's copy are, from its start. */
#define VALK_JOB_ALIGNMENT_B      128
#define VALK_JOB_STORAGE_OFFSET_B 128
#define VALK_JOB_FAU_OFFSET_B     192

struct valk_job {
   enum mali_job_type type;

   /* Whether it waits for every job before it. */
   bool is_barrier;
   bool reads_textures;

   /* It rewrites the next job, whose address it takes in word `target_word` of its FAU. */
   bool patches_next;
   uint8_t target_word;

   /* Its FAU, in valk_job_list::words. */
   uint32_t first_word;
   uint32_t word_count;

   /* A guess at the instructions that its invocations run, which saturates. */
   uint32_t cost;

   uint32_t scratch_B;
   uint32_t shared_B;
   uint32_t shared_instances;

   union {
      struct MALI_COMPUTE_PAYLOAD compute;
      struct MALI_WRITE_VALUE_JOB_PAYLOAD write_value;
   };
};

struct valk_job_list {
   struct util_dynarray jobs;  /* struct valk_job */
   struct util_dynarray words; /* uint32_t */
};
