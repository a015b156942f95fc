/* SPDX-License-Identifier: MIT */
/*
 * Every estimate of time and of the tiler's heap. The kernel resets the GPU, under every program,
 * when one chain runs for 500 ms, and the tiler cannot stop to have a full heap drawn. So work is
 * cut to fit, by two figures:
 *
 *    likely   the best guess, which keeps a chain near 50 ms so that the compositor gets its turn;
 *    wary     a bound where there is one, and else a pessimistic guess, which keeps it under 500.
 *
 * Times are those of the slowest G57's cores, until a program's own work has been timed.
 */

#pragma once

#include <stdatomic.h>

#include "src/jobs/draw.h"

struct valk_binary;

/* A batch that exhausts its heap is lost (ut-slayer/mesa-panvk-g57, report 4.4). */
#define VALK_TILER_HEAP_B (224u << 20)

/* Tiles are half this, but PanVK trusts a job's bounds no closer (panvk_vX_cmd_draw.c). */
#define VALK_GRANULE_PX 32

/* Measured time over estimated time, or 0 if it has never been timed. Queues share a program's. */
struct valk_history {
   /* Of a compute or vertex shader, whose unbounded loops count as one trip. */
   _Atomic float scale;

   /* Of a draw's fragments, as if each primitive covered the framebuffer. */
   _Atomic float coverage;

   /* At their last survey, its draws were in a pile too deep to count as one layer. */
   atomic_bool piles_up;
};

/* Of one warp. `counts` are a dispatch's workgroups, or NULL. */
struct valk_cycles valk_evaluate_cycles(const struct valk_binary *binary,
                                        const void *push_constants, const uint32_t *counts);

struct valk_time {
   float likely_ns, wary_ns;
};

static inline struct valk_time
valk_add_time(struct valk_time a, struct valk_time b, float times)
{
   return (struct valk_time){a.likely_ns + b.likely_ns * times, a.wary_ns + b.wary_ns * times};
}

/* How many times `each` fits in a chain, beside `spent`. */
uint64_t valk_count_that_fits(struct valk_time each, struct valk_time spent);

/* Whether this much should end before more is queued, which others' chains would wait behind. */
bool valk_fills_queue(float likely_ns);

/* A job of alike units, workgroups or granules, which the cores take in waves of one each. */
struct valk_job_estimate {
   struct valk_time wave;

   /* Timing may lower `wave.wary_ns` to the first, and need not raise it beyond the second. */
   float least_wary_ns, bound_ns;

   /* What a measured wave is divided by, for the history. */
   float base_ns;

   /* The job should start small and be timed. */
   bool is_doubtful;

   /* Its likely time comes from earlier frames, and no piece of its own has been timed. */
   bool is_remembered;

   /* No piece vouches for another. Each is timed, and the slowest makes the history. */
   bool is_uneven;
};

struct valk_job_estimate valk_estimate_dispatch(const struct valk_dispatch *dispatch,
                                                uint64_t waves);

/* The waves that an indirect dispatch may run unseen, if `sharers` of them may share a chain. */
uint64_t valk_allow_waves(const struct valk_dispatch *dispatch, unsigned sharers);

/* On the slowest G57. */
float valk_cycles_to_ns(uint64_t cycles);

/* The measure of a piece, which may include a wait for other programs' chains. */
struct valk_timing {
   float elapsed_ns;

   /* The least that any piece has taken, and so the most that such waits can explain. */
   float shortest_ns;
};

/* If so, the earlier frames vouch for the rest of the job, which need not grow in timed steps. */
bool valk_was_foreseen(const struct valk_job_estimate *estimate, uint64_t waves,
                       struct valk_timing timing);

/* Takes in that `waves` took this long. Returns the figure for the history. */
float valk_learn_waves(struct valk_job_estimate *estimate, uint64_t waves,
                       struct valk_timing timing);

/* What draws of one state take of a batch, which holds 1. */
struct valk_draw_shares {
   float least, draw, instance, vertex;
};

/* Primitives that do not occlude have at least this coverage, whatever was timed. */
struct valk_draw_shares valk_share_draws(const struct valk_draw_state *state, float least_coverage);

static inline float
valk_share_of(const struct valk_draw_shares *shares, uint32_t vertices, uint32_t instances)
{
   const float instance = shares->instance + shares->vertex * (float)vertices;
   return MAX2(shares->least, shares->draw + instance * (float)instances);
}

/* What the compute jobs of a draw take for each patch or primitive. */
struct valk_stage_weight {
   struct valk_history *history; /* NULL if it runs no shader of the program's */
   struct valk_cycles cycles;    /* of a warp */

   /* What only its own piece needs, and what waits for a later round. */
   uint32_t passing_B, kept_B;
};

float valk_share_stages(const struct valk_stage_weight *weight);
float valk_stages_ns(const struct valk_stage_weight *weight, uint64_t count);

/* Takes in that `count` of them, and nothing else, took this long. */
void valk_learn_stages(const struct valk_stage_weight *weight, uint64_t count,
                       struct valk_timing timing);

/* Successive draws of one state. */
struct valk_draw_run {
   uint32_t draws;
   uint64_t instances, vertices;
};

/* Starts as zeros. All but the first two are for one granule. */
struct valk_batch_estimate {
   float tiling_ns, shading_bound_ns;
   struct valk_time shading;
   float base_ns, layers_ns, bound_ns;
   bool has_untimed, has_unbounded, has_untimed_unbounded;
};

/* Whether each instance does. Other draws count as a layer for each primitive. */
bool valk_counts_as_one_layer(const struct valk_draw_state *state);

void valk_add_draw_run(struct valk_batch_estimate *batch, const struct valk_draw_state *state,
                       struct valk_draw_run run);

struct valk_job_estimate valk_estimate_shading(const struct valk_batch_estimate *batch,
                                               const struct valk_render *render, uint32_t granules,
                                               uint32_t cores);

/* Of a granule, if all the primitives that a survey would count were to cover it. */
float valk_pile_ns(const struct valk_draw_state *state, uint64_t vertices);
bool valk_is_worth_survey(const struct valk_job_estimate *estimate, float pile_ns, uint32_t waves);

/* After a survey, a familiar job needs timing only if it is long, or the draws left out do. */
void valk_narrow_doubt(struct valk_job_estimate *all, const struct valk_job_estimate *others,
                       uint32_t waves);

/* Takes in that tiling `vertices` of this state, and nothing else, took this long. */
void valk_learn_tiling(const struct valk_draw_state *state, uint64_t vertices,
                       struct valk_timing timing);

#define VALK_PILE_CLASSES 32

/* Primitives, by the logarithm of their time for one granule. Starts as zeros. */
struct valk_pile {
   /* An unbounded loop takes one trip in the first, and many in the second. */
   struct valk_pile_class {
      float count, ns;
   } sure[VALK_PILE_CLASSES], cautious[VALK_PILE_CLASSES];
};

void valk_add_to_pile(struct valk_pile *pile, const struct valk_draw_state *state,
                      uint64_t vertices);

/* How many times smaller a batch is, when it is tiled again. */
#define VALK_BATCH_SHRINKAGE 4

struct valk_pile_times {
   /* A granule's wary time, by its layers. The last count stands for any more too. */
   float ns[UINT8_MAX + 1];

   /* If a granule could outlast a chain: a coverage that makes the batch smaller. Otherwise 0. */
   float safer_coverage;

   /* It takes several chains, and some granule is deep. */
   bool is_heavy;
};

/* `layers` has the count for each granule. */
void valk_time_pile(const struct valk_pile *pile, const uint8_t *layers, size_t granules,
                    uint32_t cores, struct valk_pile_times *times);

/* How many granules fit in a chain, from `first` and round to it. It is at least a wave. */
uint64_t valk_granules_that_fit(const struct valk_pile_times *times, const uint8_t *layers,
                                size_t granules, size_t first, uint32_t cores);
