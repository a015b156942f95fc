/* SPDX-License-Identifier: MIT */
/*
 * Turns recorded work into job chains, in one walk. Most work is planned to its end at once. But
 * the walk stops where it needs to know something that only the GPU can tell: how long a piece
 * took, or what counts an indirect command has. It also stops once it has queued enough. The caller
 * then runs that round's chains, waits for them, and lets the walk go on.
 */

#pragma once

#include "src/jobs/chain.h"
#include "src/jobs/cutter.h"
#include "src/jobs/draw_cursor.h"
#include "src/jobs/geometry/geometry.h"
#include "src/jobs/survey.h"

/* The driver's own compute shaders. Whoever records work that may need one has it compiled. */
struct valk_job_shaders {
   const struct valk_program *ubo_push, *dispatch_patcher, *restart_finder, *index_gatherer;

   /* For the files in geometry/, which have their push constants. */
   const struct valk_program *assembler, *patch_sizer, *tessellator;
   const struct valk_program *primitive_counter, *capture_reserver, *capturer, *tally;
   const struct valk_program *line_tracer;
};

/* The push constants of the second to the fourth, which their sources describe. Addresses are
 * words. */
struct valk_patch_dispatch_arguments {
   uint32_t job, counts, count_words[3], most, refusal, number;
};

struct valk_find_restart_arguments {
   uint32_t run_start, indices, index_B, first, end;
};

struct valk_gather_indices_arguments {
   uint32_t to, indices, index_B, capacity, first, count, restarts, run_start, is_fan, step;
};

struct valk_plan_inputs {
   const struct valk_kernel *kernel;
   struct valk_job_shaders shaders;

   const struct valk_job_list *const *lists;
   uint32_t list_count;

   /* Memory for these needs. There are two heaps of VALK_TILER_HEAP_B. */
   struct valk_storage_needs needs;
   uint64_t scratch_address, shared_address, arrays_address, tiler_heaps_address;

   /* The heap for a tiling chain that starts the submission. */
   unsigned first_heap;

   struct valk_turn turn;

   /* What the program does later may come first, and so private memory may not stay private. */
   bool may_be_overtaken;

   /* robustBufferAccess2: an index beyond its buffer is 0. */
   bool pads_indices;
   bool cuts_smallest;
};

struct valk_plan_position {
   uint32_t list, job;
};

/* Boards have run compute chains of this length (Brunux/libvulkan_panfrost). */
#define VALK_MOST_CHAIN_COMMANDS 32

/* The open chain, if it is for compute. */
struct valk_compute_chain {
   uint32_t commands;
   bool has_barrier;

   /* There has been a barrier since the texture cache was emptied. */
   bool has_stale_texels;

   /* What later jobs wait for: the last barrier or patcher, and the last to use shared memory. */
   valk_job_ref gate, last_sharer;
};

/* The last FAU of a stage. */
struct valk_written_fau {
   uint32_t first_word;
   uint32_t address; /* or 0 */
};

/* The batch that is being tiled or shaded. */
struct valk_batch {
   uint32_t first_draw, end_draw;
   uint64_t vertices;
   struct valk_batch_estimate estimate;
   float pile_ns;

   /* Of its tiler context, or 0 if it has no draws, and of its framebuffer, tagged. */
   uint32_t tiling_address, framebuffer;

   struct valk_written_fau vertex_fau, fragment_fau;
   struct valk_block fau_room;
   valk_job_ref last_draw;

   /* It stands in for the real one, while that one's survey is tiled. */
   bool is_survey;
};

enum valk_timed_work {
   VALK_TIMED_NOTHING,
   VALK_TIMED_PIECE,
   VALK_TIMED_TILING,
   VALK_TIMED_PATCHES,
};

/* How far the job at the planner's position has come. */
struct valk_job_progress {
   bool has_begun;
   struct valk_cutter cutter;
   struct valk_launch launch; /* of a dispatch that is one */

   /* The rest is for a render. */
   struct valk_draw_cursor cursor, batch_start;
   uint32_t batch_count;
   bool is_shading, times_tiling;
   struct valk_batch batch;
   struct valk_survey survey;

   /* Above 0 once a survey has found a granule too deep for one batch. */
   float least_coverage;
};

/* Patches whose control shader has run, and that wait for a batch: see geometry/tessellate.c. */
struct valk_patches {
   struct util_dynarray spans;
   bool are_all_shaded;

   /* How far they are drawn: the span, its patch, and that patch's primitive. */
   uint32_t next, patch, primitive;

   /* Their memory outlasts a round. */
   struct valk_arena arenas[2];
   unsigned turn;

   const struct valk_stage_weight *timed_weight;
   uint64_t timed_count;
};

/* How the pieces of the open chain's draws wait for each other: see geometry/line.c. */
struct valk_lines {
   struct valk_ring_slot {
      struct valk_block block;
      uint32_t used_B, taken_B;

      /* Once these have ended, nothing reads what it held. */
      valk_job_ref last_draw, last_join;
   } slots[2];
   unsigned turn;

   /* What a piece must wait for to use the current slot. */
   valk_job_ref gate;

   /* It ends after every piece that no draw waits for. */
   valk_job_ref last_join;

   /* The last job to use the notes or a query's counters, or to store for the program. */
   valk_job_ref last_in_order;
};

struct valk_planner {
   struct valk_plan_inputs inputs;
   struct valk_chains chains;
   struct util_dynarray pilot_requests, vec4_copies;

   /* From the last survey: a byte for each granule. */
   struct util_dynarray layers;

   struct valk_plan_position position;
   struct valk_job_progress progress;

   /* Words that the GPU leaves for later rounds: a struct valk_plan_notes. */
   struct valk_block notes;

   /* Whether all that was planned is known to have ended, and else what the host cannot read yet.
    */
   bool is_idle, hides_dispatch_counts, hides_draw_counts;

   /* Of the round's closed chains, and of the open one. */
   float queued_ns;
   struct valk_time spent;

   struct valk_compute_chain compute;
   struct valk_patches patches;

   struct valk_lines lines;
   unsigned tiler_heap; /* the one that the last tiling chain filled */

   /* Since the last render: a barrier that the next one's `tiles_early` omits, and a dispatch. */
   bool holds_tiling, has_dispatched;

   /* The indirect dispatches of the open chain that its patchers may refuse. */
   struct valk_plan_position patched[VALK_MOST_CHAIN_COMMANDS];
   uint32_t patched_count;

   enum valk_timed_work timed;
   float shortest_ns;
};

struct valk_plan_notes {
   /* The cycle counter at the start and the end of a chain that is timed. */
   uint64_t cycles[2];

   /* One more than the number, in `patched`, of a dispatch that was too large. Or 0. */
   uint32_t refusal;

   /* Where the strip or fan that is being cut last began. */
   uint32_t run_start;

   /* The same and the next id, where assemble.comp has stopped inside an instance. */
   uint32_t patch_run[2], primitive_run[2];

   /* The stipple counter of a strip that is cut. */
   uint32_t stipple;

   /* How far each buffer of transform feedback is filled. */
   uint32_t capture_offsets_B[VALK_MAX_CAPTURE_BUFFERS];
};

static inline uint64_t
valk_tiler_heap_address(const struct valk_planner *planner, unsigned heap)
{
   return planner->inputs.tiler_heaps_address + (uint64_t)heap * VALK_TILER_HEAP_B;
}

/* Of a whole plan: the first fragment chain of a last batch that later tiling may overlap, or NULL.
 */
struct valk_chain *valk_open_end(const struct valk_planner *planner);

void valk_planner_init(struct valk_planner *planner, struct valk_heap *heap);
void valk_planner_finish(struct valk_planner *planner);

/* The GPU memory that it keeps. */
uint64_t valk_planner_size_B(const struct valk_planner *planner);

/*
 * Each leaves a round of chains in planner->chains, and the first has at least one. VK_NOT_READY
 * means that there is more: once the round has ended, continue with the time that it took. All that
 * the inputs point to must last until then.
 */
VkResult valk_begin_plan(struct valk_planner *planner, const struct valk_plan_inputs *inputs);
VkResult valk_continue_plan(struct valk_planner *planner, uint64_t elapsed_ns);
