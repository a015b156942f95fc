/* SPDX-License-Identifier: MIT */
/*
 * Work as a command buffer keeps it, in host memory. The hardware overwrites the descriptors that
 * it runs, and how work must be cut is known only when it is about to run. So each submission plans
 * jobs of its own from this, which also lets a command buffer run twice at once, or as a secondary.
 */

#pragma once

#include "genxml/gen_macros.h"
#include "src/abi/workload.h"
#include "src/jobs/checksums.h"
#include "src/kernel/kernel.h"
#include "util/u_dynarray.h"

struct valk_program;

/* Counts that the GPU may write, and that the host reads to plan jobs. The buffer is mapped. */
struct valk_counts_view {
   const struct valk_bo *bo; /* or NULL */
   uint32_t offset_B;
};

/* Work is left out if the word is zero, or if it is not and `is_inverted`. */
struct valk_predicate {
   struct valk_counts_view value; /* without a buffer, the work always runs */
   bool is_inverted;

   /* The list that takes this work over gives it its own. */
   bool is_inherited;
};

struct valk_dispatch {
   const struct valk_program *program;

   /* Its FAU and then its pilot's inputs, in valk_job_list::words. */
   uint32_t first_word;

   /* As the Shader Environment has it. */
   uint32_t resources;

   struct valk_cycles cycles;
   uint32_t counts[3];
   struct valk_counts_view indirect;
   struct valk_predicate predicate;

   /* Its descriptors may lie in a buffer, where an earlier job may have written them. */
   bool has_descriptor_buffers;

   /* It traces rays: see launch.h. An indirect one's counts are of invocations. */
   bool is_launch;

   /* Only a job that resets AFBC's headers has this, and is left out for as long as it is set. */
   const atomic_bool *is_needless;
};

/* Between two batches of a render every attachment goes through memory. These bits say where. */
enum valk_batch_seams {
   VALK_SEAM_BEFORE = 1 << 0,
   VALK_SEAM_AFTER = 1 << 1,
   VALK_SEAM_CASES = 1 << 2,
};

struct valk_framebuffer {
   uint32_t first_word;
   uint16_t word_count;

   /* What goes in the low bits of its address. */
   uint16_t tag;

   struct valk_checksum_use checksums;
};

/* A run of draws, for one layer. It is one batch unless the tiler's heap or time runs out. */
struct valk_render {
   /* In valk_job_list::draws. Those that miss the layer are passed over. */
   uint32_t first_draw;
   uint32_t draw_count;
   uint16_t layer;
   bool is_view;

   /* Its draws read nothing that the job before writes, so they are tiled while that is shaded. */
   bool tiles_early;

   bool has_indirect_draws; /* or predicates, which the host reads too */
   bool has_geometry;
   bool first_vertex_provokes;
   uint8_t samples;
   uint16_t width, height;

   /* Of all attachments and samples. */
   uint16_t pixel_B;

   /* The pixels to draw, inclusive. */
   uint16_t min_x, min_y, max_x, max_y;

   /* By enum valk_batch_seams. There is only the first unless it may be split. */
   bool may_split;
   struct valk_framebuffer framebuffers[VALK_SEAM_CASES];
};

struct valk_job {
   /* COMPUTE, WRITE_VALUE or FRAGMENT. */
   enum mali_job_type type;

   /* Whether it waits for every job before it. */
   bool is_barrier;

   union {
      struct valk_dispatch dispatch;
      struct MALI_WRITE_VALUE_JOB_PAYLOAD write_value;
      struct valk_render render;
   };
};

/* The most that any one job takes of the memory that a queue's jobs share. */
struct valk_storage_needs {
   uint32_t thread_scratch_B;
   uint32_t core_shared_B;
   uint32_t arrays_B;
   bool tiler_heaps;
};

static inline void
valk_add_needs(struct valk_storage_needs *to, struct valk_storage_needs needs)
{
   to->thread_scratch_B = MAX2(to->thread_scratch_B, needs.thread_scratch_B);
   to->core_shared_B = MAX2(to->core_shared_B, needs.core_shared_B);
   to->arrays_B = MAX2(to->arrays_B, needs.arrays_B);
   to->tiler_heaps |= needs.tiler_heaps;
}

struct valk_job_list {
   struct util_dynarray jobs;           /* struct valk_job */
   struct util_dynarray words;          /* uint32_t */
   struct util_dynarray draws;          /* struct valk_draw */
   struct util_dynarray draw_states;    /* struct valk_draw_state */
   struct util_dynarray indirect_draws; /* struct valk_indirect_draws */
   struct util_dynarray geometries;     /* struct valk_geometry */
   struct util_dynarray fed_draws;      /* struct valk_draw */
   struct valk_storage_needs needs;

   /* A barrier after its last render keeps the next from being tiled early. */
   bool holds_tiling;
};

static inline const uint32_t *
valk_words_at(const struct valk_job_list *list, uint32_t first_word)
{
   return (const uint32_t *)list->words.data + first_word;
}
