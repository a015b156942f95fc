/* SPDX-License-Identifier: MIT */

#include "src/jobs/estimate.h"

#include <math.h>

#include "hw/g57/rates.h"
#include "src/jobs/program.h"

#define MS       1e6f
#define CYCLE_NS (1e3f / G57_SLOWEST_CLOCK_MHZ)
#define BYTE_NS  (1e3f / G57_SLOWEST_MEMORY_MB_S)

/* Longer than any chain. Infinity would turn into NaN when it is counted no times. */
#define FOREVER_NS 1e18f

/* The most that a chain may add up to, and a queue's chains. */
#define CHAIN_LIKELY_NS (50 * MS)
#define CHAIN_WARY_NS   (0.8f * G57_CHAIN_TIMEOUT_MS * MS)
#define QUEUE_LIKELY_NS (200 * MS)

/*
 * An unbounded loop's data may change at any time. Work runs unwatched only if it could take this
 * many trips. Any more is timed, from a first piece that could take 16 times as many.
 */
#define WARY_TRIPS 16384

/* However quick its first pieces were, the rest of a job may run its loops this often. */
#define CAUTIOUS_TRIPS 256

/* Caution alone cuts a job into no more pieces than this, since each costs a submission. */
#define MOST_CAUTIOUS_PIECES 64

/* Or than this, in the one frame that first runs a fragment shader's unbounded loop. */
#define MOST_FIRST_PIECES 256

/* How much larger a piece may be than the one before, and how much slower than it without harm. */
#define GROWTH   16
#define SURPRISE 64

/* A survey costs two chains and a wait, which are less than this many pieces. */
#define SURVEY_WORTH_PIECES 16

/* No mesh is this deep, unless it is a stack of sprites or slices. */
#define DEEP_LAYERS 32

/* A piece that is this much slower than in the frame before shows that the work has changed. */
#define FORESEEN_CHANGE 4

/* Work that is timed again costs two waits, which are little beside this much. */
#define WORTH_TIMING_NS (2.5f * MS)

/* The most of a measured time that is put down to other programs. */
#define LONGEST_WAIT_NS (25 * MS)

/* With fewer warps than this a core waits for results, and takes as long as with this many. */
#define LEAST_WARPS 16

#define GRANULE_AREA_PX (VALK_GRANULE_PX * VALK_GRANULE_PX)

/* A million points exhaust 128 MiB (ut-slayer/mesa-panvk-g57, report 4.4). */
#define PRIMITIVE_B   160
#define HEAP_BUDGET_B (160.0f * (1 << 20))

/* For the patches that wait to be tessellated. */
#define PATCHES_BUDGET_B (24.0f * (1 << 20))

/* A quarter of what a chain's 16-bit indices allow, for the sake of the job manager's time. */
#define MOST_BATCH_DRAWS 16384

static float
relaxed(const _Atomic float *value)
{
   return atomic_load_explicit(value, memory_order_relaxed);
}

static float
at_trips(struct valk_cycles ns, float trips)
{
   return ns.fixed + ns.per_trip * trips;
}

/* A spilled word of each lane lies in a chunk of 16 bytes, so a warp's take four lines. */
struct valk_cycles
valk_evaluate_cycles(const struct valk_binary *binary, const void *push_constants,
                     const uint32_t *counts)
{
   const struct valk_code_statistics *code = &binary->info.code.statistics;
   const float spill_cycles = (float)(G57_WARP_SIZE * G57_MAX_ACCESS_B) / G57_CACHE_LINE_B;
   const float cycles = (float)code->instructions * G57_WARP_SIZE / G57_FMA_RATE +
                        code->sfu_cycles * G57_WARP_SIZE +
                        (float)(code->spills + code->fills) * spill_cycles;
   return valk_evaluate_workload(&binary->demands.workload,
                                 &(struct valk_workload_inputs){cycles, push_constants, counts});
}

/* A message is estimated at a cycle for each line, and takes this many if each comes from DRAM. */
#define MISS_FACTOR (G57_CACHE_LINE_B * BYTE_NS / CYCLE_NS)

static float
at_worst(struct valk_cycles ns, float trips)
{
   return at_trips(ns, trips) * MISS_FACTOR;
}

uint64_t
valk_count_that_fits(struct valk_time each, struct valk_time spent)
{
   const float count = MIN2((CHAIN_LIKELY_NS - spent.likely_ns) / MAX2(each.likely_ns, 1),
                            (CHAIN_WARY_NS - spent.wary_ns) / MAX2(each.wary_ns, 1));
   return count > 0 ? (uint64_t)count : 0;
}

bool
valk_fills_queue(float likely_ns)
{
   return likely_ns > QUEUE_LIKELY_NS;
}

static float
cautious(float wave_ns, uint64_t waves)
{
   return MIN2(wave_ns, CHAIN_WARY_NS * MOST_CAUTIOUS_PIECES / (float)waves);
}

static struct valk_job_estimate
estimate_unbounded(struct valk_cycles wave_ns, float scale, uint64_t waves)
{
   const float base_ns = at_trips(wave_ns, 1);
   struct valk_job_estimate estimate = {
      {base_ns * scale, scale > 0 ? at_worst(wave_ns, WARY_TRIPS) : FOREVER_NS},
      cautious(at_worst(wave_ns, CAUTIOUS_TRIPS), waves),
      FOREVER_NS,
      base_ns,
   };

   estimate.is_doubtful = estimate.wave.wary_ns * (float)waves > CHAIN_WARY_NS ||
                          estimate.wave.likely_ns * (float)waves > WORTH_TIMING_NS;
   if (estimate.is_doubtful)
      estimate.wave.wary_ns *= GROWTH;
   return estimate;
}

struct valk_job_estimate
valk_estimate_dispatch(const struct valk_dispatch *dispatch, uint64_t waves)
{
   const uint32_t *size = dispatch->program->binary->info.workgroup_size;
   const uint32_t warps = DIV_ROUND_UP(size[0] * size[1] * size[2], G57_WARP_SIZE);
   const float busy_warps = MAX2((float)warps, LEAST_WARPS / (float)waves);
   const struct valk_cycles wave_ns = {(dispatch->cycles.fixed + 1) * busy_warps * CYCLE_NS,
                                       dispatch->cycles.per_trip * (float)warps * CYCLE_NS};

   const float scale = relaxed(&dispatch->program->history.scale);
   if (wave_ns.per_trip > 0)
      return estimate_unbounded(wave_ns, scale, waves);

   const float bound_ns = at_worst(wave_ns, 0), likely_ns = wave_ns.fixed * (scale ?: 1);
   const bool is_doubtful = likely_ns * (float)waves > CHAIN_LIKELY_NS ||
                            bound_ns * (float)waves > MOST_CAUTIOUS_PIECES * CHAIN_WARY_NS;

   /* Long work that has never been timed starts small, in case its weights are wrong. */
   const float wary_ns = is_doubtful && scale == 0 ? bound_ns * GROWTH : bound_ns;
   return (struct valk_job_estimate){
      {likely_ns, wary_ns}, bound_ns, bound_ns, wave_ns.fixed, is_doubtful};
}

uint64_t
valk_allow_waves(const struct valk_dispatch *dispatch, unsigned sharers)
{
   const struct valk_job_estimate one = valk_estimate_dispatch(dispatch, 1);
   const uint64_t waves = valk_count_that_fits(one.wave, (struct valk_time){0});
   return one.is_doubtful || waves == 0 ? 0 : MAX2(waves / sharers, 1);
}

float
valk_cycles_to_ns(uint64_t cycles)
{
   return (float)cycles * CYCLE_NS;
}

/*
 * What one of `count` must count as for a budget to hold as many as take `target_ns`. Where a wait
 * for other programs is as long as the target, the pieces would otherwise shrink to nothing.
 */
static float
charge(float budget_ns, float target_ns, uint64_t count, struct valk_timing timing)
{
   const float wait_ns = MIN2(timing.shortest_ns, LONGEST_WAIT_NS);
   return budget_ns / (target_ns + wait_ns) * MAX2(timing.elapsed_ns, 1) / (float)count;
}

bool
valk_was_foreseen(const struct valk_job_estimate *estimate, uint64_t waves,
                  struct valk_timing timing)
{
   return estimate->is_remembered &&
          timing.elapsed_ns < FORESEEN_CHANGE * estimate->wave.likely_ns * (float)waves;
}

float
valk_learn_waves(struct valk_job_estimate *estimate, uint64_t waves, struct valk_timing timing)
{
   const float surprise_ns = charge(CHAIN_WARY_NS, CHAIN_WARY_NS / SURPRISE, waves, timing);
   const float growth_ns =
      valk_was_foreseen(estimate, waves, timing) ? 0 : CHAIN_WARY_NS / GROWTH / (float)waves;

   estimate->is_remembered = false;
   estimate->wave = (struct valk_time){
      charge(CHAIN_LIKELY_NS, CHAIN_LIKELY_NS, waves, timing),
      MAX2(MIN2(MAX2(surprise_ns, growth_ns), estimate->bound_ns), estimate->least_wary_ns),
   };
   return estimate->wave.likely_ns / estimate->base_ns;
}

/* Dividing by a variable would cost a draw more than all of this. */
static float
per_primitive(const struct valk_draw_state *state)
{
   return state->step == 1 ? 1 : state->step == 2 ? 1 / 2.0f : 1 / 3.0f;
}

/* With its share of a primitive. */
static float
vertex_heap_B(const struct valk_draw_state *state)
{
   return (float)state->weight.vertex_B + PRIMITIVE_B * per_primitive(state);
}

static struct valk_cycles
vertex_ns(const struct valk_draw_state *state)
{
   const struct valk_cycles warp = state->weight.vertex;
   const float tiler_cycles = G57_TILER_CYCLES_PER_PRIMITIVE * per_primitive(state);
   return (struct valk_cycles){
      (warp.fixed * (1.0f / G57_WARP_SIZE) + tiler_cycles) * CYCLE_NS +
         (float)state->weight.vertex_B * BYTE_NS,
      warp.per_trip * (CYCLE_NS / G57_WARP_SIZE),
   };
}

/* Of one primitive that covers a granule. */
static struct valk_cycles
layer_ns(const struct valk_draw_state *state)
{
   const float warps = (float)GRANULE_AREA_PX / G57_WARP_SIZE;
   const float pixel_cycles = (float)GRANULE_AREA_PX / G57_PIXEL_RATE;
   return (struct valk_cycles){(state->weight.fragment.fixed * warps + pixel_cycles) * CYCLE_NS,
                               state->weight.fragment.per_trip * warps * CYCLE_NS};
}

/* A batch is too costly to cut for timing in every frame, so a vertex shader is trusted further. */
static float
time_share(struct valk_cycles ns, const struct valk_history *history)
{
   if (ns.per_trip == 0)
      return ns.fixed * (1 / CHAIN_LIKELY_NS);

   const float scale = relaxed(&history->scale);
   return scale == 0 ? 1.0f / G57_PACKET_VERTICES
                     : MAX2(at_trips(ns, 1) * scale * (1 / CHAIN_LIKELY_NS),
                            at_worst(ns, CAUTIOUS_TRIPS) * (1 / CHAIN_WARY_NS));
}

/* A fragment job cannot be cut below a granule, so a batch also ends before one gets too deep. */
struct valk_draw_shares
valk_share_draws(const struct valk_draw_state *state, float least_coverage)
{
   const struct valk_cycles layer = layer_ns(state);
   const float coverage = relaxed(&state->weight.shading_history->coverage);
   const float heap = vertex_heap_B(state) * (1 / HEAP_BUDGET_B);
   const float layers = state->weight.occludes ? coverage
                        : coverage > 0         ? MAX2(coverage, least_coverage)
                                               : 1;
   const float depth = at_worst(layer, 1) * layers * per_primitive(state) * (1 / CHAIN_WARY_NS);

   return (struct valk_draw_shares){
      .least = MAX2(1.0f / MOST_BATCH_DRAWS, at_worst(layer, 0) * (1 / CHAIN_WARY_NS)),
      .draw = heap * G57_PACKET_VERTICES,
      .instance = coverage == 0 ? at_worst(layer, CAUTIOUS_TRIPS) * (1 / CHAIN_WARY_NS) : 0,
      .vertex = MAX3(heap, time_share(vertex_ns(state), state->weight.vertex_history), depth),
   };
}

/*
 * Nothing says how large a primitive is. The bound has each cover everything, and is far too high
 * for a mesh. So once a pipeline has been timed, an instance that occludes counts as one layer.
 */
bool
valk_counts_as_one_layer(const struct valk_draw_state *state)
{
   const struct valk_history *history = state->weight.shading_history;
   return state->weight.occludes && relaxed(&history->coverage) > 0 &&
          !atomic_load_explicit(&history->piles_up, memory_order_relaxed);
}

void
valk_add_draw_run(struct valk_batch_estimate *batch, const struct valk_draw_state *state,
                  struct valk_draw_run run)
{
   const struct valk_cycles layer = layer_ns(state);
   const float coverage = relaxed(&state->weight.shading_history->coverage);
   const float primitives = (float)run.vertices * per_primitive(state);
   const float base_ns = at_trips(layer, 1), wary_ns = at_worst(layer, WARY_TRIPS);
   const float bound_ns = wary_ns * primitives;

   struct valk_time shading = {base_ns * (float)run.draws, bound_ns};
   if (coverage > 0)
      shading.likely_ns = base_ns * primitives * coverage;
   if (valk_counts_as_one_layer(state))
      shading.wary_ns =
         MIN2(bound_ns, MAX2(wary_ns * (float)run.instances, SURPRISE * shading.likely_ns));

   batch->tiling_ns += at_trips(vertex_ns(state), 1) * (float)run.vertices;
   batch->shading_bound_ns +=
      bound_ns * ((float)state->weight.scissor_px * (1.0f / GRANULE_AREA_PX) + 1);
   batch->shading = valk_add_time(batch->shading, shading, 1);
   batch->base_ns += base_ns * primitives;
   batch->layers_ns += at_worst(layer, CAUTIOUS_TRIPS) * (float)run.draws;
   batch->bound_ns += bound_ns;
   batch->has_untimed |= coverage == 0;
   batch->has_unbounded |= layer.per_trip > 0;
   batch->has_untimed_unbounded |= coverage == 0 && layer.per_trip > 0;
}

/* A pipeline is timed as soon as its bound costs a second piece, or ends a batch. */
static bool
doubts_shading(const struct valk_batch_estimate *batch, struct valk_time wave, float waves)
{
   const float pieces = wave.wary_ns * waves / CHAIN_WARY_NS;
   if (batch->has_untimed_unbounded || wave.likely_ns * waves > CHAIN_LIKELY_NS)
      return true;
   if (batch->has_untimed && (pieces > 1 || wave.wary_ns > CHAIN_WARY_NS / 2))
      return true;
   return pieces > (batch->has_unbounded ? 1 : MOST_CAUTIOUS_PIECES);
}

/*
 * An unbounded loop may be long in one corner only. So its first frame is cut finely, and later
 * ones as if the slowest piece might come anywhere, for as long as that could outlast a chain.
 */
static void
allow_for_hot_spots(struct valk_job_estimate *estimate, const struct valk_batch_estimate *batch,
                    float waves)
{
   float floor_ns = estimate->wave.likely_ns * FORESEEN_CHANGE;
   if (batch->has_untimed_unbounded) {
      estimate->wave.wary_ns = FOREVER_NS;
      floor_ns = MIN2(batch->layers_ns * ((float)WARY_TRIPS / CAUTIOUS_TRIPS),
                      CHAIN_WARY_NS * MOST_FIRST_PIECES / waves);
   } else if (estimate->wave.likely_ns * waves <= CHAIN_WARY_NS) {
      return;
   }

   estimate->least_wary_ns = MAX2(estimate->least_wary_ns, floor_ns);
   estimate->is_uneven = true;
}

struct valk_job_estimate
valk_estimate_shading(const struct valk_batch_estimate *batch, const struct valk_render *render,
                      uint32_t granules, uint32_t cores)
{
   /* Each attachment may be loaded and stored. */
   const float tiles_ns =
      GRANULE_AREA_PX * (2 * (float)render->pixel_B * BYTE_NS + CYCLE_NS / G57_PIXEL_RATE);
   const uint32_t waves = DIV_ROUND_UP(granules, cores);

   /* Scissors can keep all of a job's shading so short that it does not matter where it falls. */
   if (!batch->has_untimed_unbounded && batch->shading_bound_ns < CHAIN_LIKELY_NS * MISS_FACTOR) {
      const float ns = tiles_ns + batch->shading_bound_ns / MISS_FACTOR / (float)granules;
      return (struct valk_job_estimate){{ns, ns}, ns, ns, ns};
   }

   struct valk_job_estimate estimate = {
      valk_add_time(batch->shading, (struct valk_time){tiles_ns, tiles_ns}, 1),
      cautious(tiles_ns + batch->layers_ns, waves),
      batch->has_unbounded ? FOREVER_NS : tiles_ns + batch->bound_ns,
      batch->base_ns,
   };
   estimate.is_doubtful = doubts_shading(batch, estimate.wave, (float)waves);
   estimate.is_remembered = !batch->has_untimed && !batch->has_unbounded;
   if (batch->has_unbounded)
      allow_for_hot_spots(&estimate, batch, (float)waves);
   return estimate;
}

float
valk_pile_ns(const struct valk_draw_state *state, uint64_t vertices)
{
   return valk_counts_as_one_layer(state)
             ? 0
             : at_worst(layer_ns(state), CAUTIOUS_TRIPS) * (float)vertices * per_primitive(state);
}

bool
valk_is_worth_survey(const struct valk_job_estimate *estimate, float pile_ns, uint32_t waves)
{
   return pile_ns * (float)waves > CHAIN_WARY_NS &&
          (estimate->is_doubtful ||
           estimate->wave.wary_ns * (float)waves > SURVEY_WORTH_PIECES * CHAIN_WARY_NS);
}

void
valk_narrow_doubt(struct valk_job_estimate *all, const struct valk_job_estimate *others,
                  uint32_t waves)
{
   if (all->is_remembered && !others->is_doubtful &&
       all->wave.likely_ns * (float)waves <= CHAIN_LIKELY_NS) {
      all->wave.wary_ns = others->wave.wary_ns;
      all->is_doubtful = false;
   }
}

static void
add_to_class(struct valk_pile_class *classes, float ns, float count)
{
   struct valk_pile_class *class = &classes[CLAMP(ilogbf(ns), 0, VALK_PILE_CLASSES - 1)];
   *class = (struct valk_pile_class){class->count + count, MAX2(class->ns, ns)};
}

void
valk_add_to_pile(struct valk_pile *pile, const struct valk_draw_state *state, uint64_t vertices)
{
   const float primitives = (float)vertices * per_primitive(state);
   add_to_class(pile->sure, at_worst(layer_ns(state), 1), primitives);
   add_to_class(pile->cautious, at_worst(layer_ns(state), CAUTIOUS_TRIPS), primitives);
}

/* A count does not say which primitives they are, so it stands for the slowest. */
static float
slowest_ns(const struct valk_pile_class *classes, unsigned layers)
{
   float ns = 0, left = layers < UINT8_MAX ? (float)layers : INFINITY;
   for (unsigned i = VALK_PILE_CLASSES; i-- > 0 && left > 0; left -= classes[i].count)
      ns += MIN2(classes[i].count, left) * classes[i].ns;
   return ns;
}

/* This leaves room for the draws that were not counted, and for what lies between samples. */
#define CHAIN_PILE_NS (CHAIN_WARY_NS / 2)

void
valk_time_pile(const struct valk_pile *pile, const uint8_t *layers, size_t granules, uint32_t cores,
               struct valk_pile_times *times)
{
   uint32_t counts[UINT8_MAX + 1] = {0};
   unsigned deepest = 0;
   for (size_t i = 0; i < granules; i++) {
      counts[layers[i]]++;
      deepest = MAX2(deepest, layers[i]);
   }

   float sure_ns = 0, cautious_ns = 0;
   for (unsigned n = 0; n <= deepest; n++) {
      sure_ns += slowest_ns(pile->sure, n) * (float)counts[n] / (float)cores;
      cautious_ns += slowest_ns(pile->cautious, n) * (float)counts[n] / (float)cores;
   }

   const float caution = MIN2(1, MOST_CAUTIOUS_PIECES * CHAIN_PILE_NS / MAX2(cautious_ns, 1));
   for (unsigned n = 0; n <= deepest; n++)
      times->ns[n] = MAX2(slowest_ns(pile->sure, n), slowest_ns(pile->cautious, n) * caution);
   times->safer_coverage =
      slowest_ns(pile->sure, deepest) > CHAIN_WARY_NS
         ? VALK_BATCH_SHRINKAGE * CHAIN_WARY_NS / slowest_ns(pile->sure, UINT8_MAX)
         : 0;
   times->is_heavy = deepest >= DEEP_LAYERS && sure_ns > CHAIN_PILE_NS;
}

uint64_t
valk_granules_that_fit(const struct valk_pile_times *times, const uint8_t *layers, size_t granules,
                       size_t first, uint32_t cores)
{
   size_t count = 0;
   for (float sum_ns = 0, longest_ns = 0; count < granules; count++) {
      const float ns = times->ns[layers[(first + count) % granules]];
      sum_ns += ns;
      longest_ns = MAX2(longest_ns, ns);

      /* The other cores may have ended when the last begins the longest. */
      if ((sum_ns - longest_ns) / (float)cores + longest_ns > CHAIN_PILE_NS)
         break;
   }
   return MAX2(count, cores);
}

void
valk_learn_tiling(const struct valk_draw_state *state, uint64_t vertices, struct valk_timing timing)
{
   const float likely_ns = charge(CHAIN_LIKELY_NS, CHAIN_LIKELY_NS, vertices, timing);
   state->weight.vertex_history->scale = likely_ns / at_trips(vertex_ns(state), 1);
}

/* What is written is read again, and neither need stay in a cache. */
static struct valk_cycles
stages_ns(const struct valk_stage_weight *weight)
{
   return (struct valk_cycles){
      weight->cycles.fixed * (CYCLE_NS / G57_WARP_SIZE) +
         2 * (float)(weight->passing_B + weight->kept_B) * BYTE_NS,
      weight->cycles.per_trip * (CYCLE_NS / G57_WARP_SIZE),
   };
}

float
valk_share_stages(const struct valk_stage_weight *weight)
{
   return MAX2((float)weight->kept_B * (1 / PATCHES_BUDGET_B),
               time_share(stages_ns(weight), weight->history));
}

float
valk_stages_ns(const struct valk_stage_weight *weight, uint64_t count)
{
   return at_trips(stages_ns(weight), 1) * (float)count;
}

void
valk_learn_stages(const struct valk_stage_weight *weight, uint64_t count, struct valk_timing timing)
{
   const float likely_ns = charge(CHAIN_LIKELY_NS, CHAIN_LIKELY_NS, count, timing);
   weight->history->scale = likely_ns / valk_stages_ns(weight, 1);
}
