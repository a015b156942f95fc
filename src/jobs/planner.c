/* SPDX-License-Identifier: MIT */
/* The walk over the recorded jobs, and where its rounds end. */

#include "src/jobs/plan.h"
#include "src/jobs/program.h"

/* Beyond these a round ends, so that work of any size takes bounded memory here and in the kernel.
 */
#define MOST_ROUND_CHAINS 256
#define MOST_ROUND_B      (32u << 20)

void
valk_planner_init(struct valk_planner *planner, struct valk_heap *heap)
{
   *planner = (struct valk_planner){0};
   valk_chains_init(&planner->chains, heap);
   planner->patches.arenas[0] = planner->patches.arenas[1] = planner->chains.arena;
}

void
valk_planner_finish(struct valk_planner *planner)
{
   valk_array_finish(planner->chains.arena.allocator, &planner->pilot_requests);
   valk_array_finish(planner->chains.arena.allocator, &planner->vec4_copies);
   valk_array_finish(planner->chains.arena.allocator, &planner->layers);
   valk_array_finish(planner->chains.arena.allocator, &planner->patches.spans);
   valk_arena_finish(&planner->patches.arenas[0]);
   valk_arena_finish(&planner->patches.arenas[1]);
   valk_chains_finish(&planner->chains);
}

uint64_t
valk_planner_size_B(const struct valk_planner *planner)
{
   return valk_arena_size_B(&planner->chains.arena) +
          valk_arena_size_B(&planner->patches.arenas[0]) +
          valk_arena_size_B(&planner->patches.arenas[1]);
}

static bool
is_round_full(const struct valk_planner *planner)
{
   const struct valk_chains *chains = &planner->chains;
   const size_t count = util_dynarray_num_elements(&chains->chains, struct valk_chain);

   /* A batch keeps its memory until it is shaded. */
   return count > 0 && (count >= MOST_ROUND_CHAINS ||
                        valk_fills_queue(planner->queued_ns + planner->spent.likely_ns) ||
                        (chains->arena.taken_B > MOST_ROUND_B && !planner->progress.is_shading));
}

/* A patcher can stop its own chain, but not the next. */
VkResult
valk_start_chain(struct valk_planner *planner, enum valk_chain_kind kind)
{
   if (planner->patched_count > 0 || is_round_full(planner))
      return VK_NOT_READY;
   if (valk_open_chain(&planner->chains, kind) == NULL)
      return valk_lack_of_memory(planner);

   planner->is_idle = false;
   planner->queued_ns += planner->spent.likely_ns;
   planner->spent = (struct valk_time){0};
   planner->compute = (struct valk_compute_chain){0};
   planner->lines = (struct valk_lines){0};
   return VK_SUCCESS;
}

VkResult
valk_start_piece(struct valk_planner *planner, enum valk_chain_kind kind)
{
   struct valk_cutter *cutter = &planner->progress.cutter;

   /* The host can time only what runs alone. */
   if (cutter->times_next && !planner->is_idle && !planner->inputs.kernel->gpu.has_counters)
      return VK_NOT_READY;

   /* A long job's pieces may get slower as it goes, so each round times one. */
   const VkResult result = valk_start_chain(planner, kind);
   cutter->times_next |= result == VK_NOT_READY && cutter->estimate.is_doubtful;
   return result;
}

VkResult
valk_end_piece(struct valk_planner *planner)
{
   if (!planner->progress.cutter.times_next)
      return VK_SUCCESS;

   planner->timed = VALK_TIMED_PIECE;
   return VK_NOT_READY;
}

static const struct valk_job *
planned_job(const struct valk_planner *planner)
{
   return util_dynarray_element(&valk_planned_list(planner)->jobs, struct valk_job,
                                planner->position.job);
}

static VkResult
plan_job(struct valk_planner *planner, const struct valk_job *job)
{
   /* The command buffer before may have ended with a barrier. */
   const bool is_first = planner->position.job == 0, is_barrier = is_first || job->is_barrier;
   const bool is_render = job->type == MALI_JOB_TYPE_FRAGMENT;
   if (!planner->is_idle) {
      planner->hides_dispatch_counts |= is_barrier;
      planner->hides_draw_counts |= is_first || (is_render && !job->render.tiles_early);
   }

   /* Pilots may read what a dispatch wrote, whichever access the barrier names. */
   planner->holds_tiling |= is_barrier && planner->has_dispatched;
   const bool may_feed_pilots =
      job->type == MALI_JOB_TYPE_COMPUTE && job->dispatch.is_needless == NULL;
   planner->has_dispatched = !is_render && (planner->has_dispatched || may_feed_pilots);

   return is_render ? valk_plan_render(planner, &job->render)
          : job->type == MALI_JOB_TYPE_COMPUTE
             ? valk_plan_dispatch(planner, &job->dispatch, is_barrier)
             : valk_plan_write_value(planner, &job->write_value, is_barrier);
}

static VkResult
walk(struct valk_planner *planner)
{
   struct valk_plan_position *position = &planner->position;
   for (; position->list < planner->inputs.list_count; position->list++, position->job = 0) {
      const struct util_dynarray *jobs = &valk_planned_list(planner)->jobs;
      for (; position->job < util_dynarray_num_elements(jobs, struct valk_job); position->job++) {
         const VkResult result = plan_job(planner, planned_job(planner));
         if (result != VK_SUCCESS)
            return result;
         planner->progress.has_begun = false;
         planner->holds_tiling &= planned_job(planner)->type != MALI_JOB_TYPE_FRAGMENT;
      }
      planner->holds_tiling |= valk_planned_list(planner)->holds_tiling;
   }
   return planner->patched_count > 0 ? VK_NOT_READY : VK_SUCCESS;
}

/* A round's last chain must end after all its others, since that is the one that is waited for. */
static void
end_overlap(struct valk_chain *last)
{
   if (last != NULL)
      last->overlaps = false;
}

/* What is timed is the round's last chain. */
static bool
count_cycles(struct valk_planner *planner)
{
   static const enum valk_phase phases[] = {VALK_PHASE_START, VALK_PHASE_AFTER};
   valk_last_chain(&planner->chains)->writes_timestamps = true;

   for (unsigned i = 0; i < ARRAY_SIZE(phases); i++) {
      const struct valk_block job =
         valk_write_value(planner, &(struct MALI_WRITE_VALUE_JOB_PAYLOAD){
                                      .address = planner->notes.address +
                                                 offsetof(struct valk_plan_notes, cycles[i]),
                                      .type = MALI_WRITE_VALUE_TYPE_CYCLE_COUNTER,
                                   });
      const struct valk_link link = {MALI_JOB_TYPE_WRITE_VALUE, phases[i]};
      if (job.map == NULL || !valk_link_job(&planner->chains, job, link))
         return false;
   }
   return true;
}

/* The notes come first in the arena, and so keep their place and their contents. */
static VkResult
plan_round(struct valk_planner *planner)
{
   valk_chains_clear(&planner->chains);
   planner->queued_ns = 0;
   planner->spent = (struct valk_time){0};
   planner->patched_count = 0;
   planner->timed = VALK_TIMED_NOTHING;

   planner->progress.is_shading =
      planner->progress.is_shading && !valk_cutter_is_done(&planner->progress.cutter);
   if (!planner->progress.is_shading) {
      valk_arena_reset(&planner->chains.arena);
      planner->notes = valk_arena_take(&planner->chains.arena, sizeof(struct valk_plan_notes));
      if (planner->notes.map == NULL)
         return valk_lack_of_memory(planner);
   }

   const VkResult result = walk(planner);
   if (result >= 0 && planner->timed != VALK_TIMED_NOTHING &&
       planner->inputs.kernel->gpu.has_counters && !count_cycles(planner))
      return valk_lack_of_memory(planner);
   if (result >= 0) {
      valk_close_chain(&planner->chains);
      end_overlap(valk_last_chain(&planner->chains));
   }
   return result;
}

static bool
add_empty_chain(struct valk_chains *chains)
{
   if (valk_open_chain(chains, VALK_CHAIN_EMPTY) == NULL || !valk_add_null_job(chains, 0, 0))
      return false;

   valk_close_chain(chains);
   return true;
}

VkResult
valk_begin_plan(struct valk_planner *planner, const struct valk_plan_inputs *inputs)
{
   planner->inputs = *inputs;
   planner->position = (struct valk_plan_position){0};
   planner->progress.has_begun = planner->progress.is_shading = false;
   planner->is_idle = planner->holds_tiling = planner->has_dispatched = false;
   planner->tiler_heap = 0;
   planner->shortest_ns = INFINITY;
   util_dynarray_clear(&planner->pilot_requests);
   util_dynarray_clear(&planner->vec4_copies);

   const VkResult result = plan_round(planner);
   if (result >= 0 && valk_last_chain(&planner->chains) == NULL &&
       !add_empty_chain(&planner->chains))
      return valk_lack_of_memory(planner);
   return result;
}

struct valk_chain *
valk_open_end(const struct valk_planner *planner)
{
   struct valk_chain *chain = valk_last_chain(&planner->chains);
   if (chain == NULL || chain->kind != VALK_CHAIN_FRAGMENT || planner->holds_tiling)
      return NULL;

   while (chain->continues_batch && chain != planner->chains.chains.data)
      chain--;
   return chain;
}

/*
 * Both figures can only be too high. The host's has any wait for other programs and for its own
 * thread, and the GPU's takes the clock to be the slowest. A counter that stands still is ignored.
 */
static struct valk_timing
timing_of(struct valk_planner *planner, float elapsed_ns)
{
   const volatile struct valk_plan_notes *notes = planner->notes.map;
   if (planner->inputs.kernel->gpu.has_counters && notes->cycles[1] > notes->cycles[0]) {
      const float counted_ns = valk_cycles_to_ns(notes->cycles[1] - notes->cycles[0]);
      return (struct valk_timing){MIN2(elapsed_ns, counted_ns)};
   }

   planner->shortest_ns = MIN2(planner->shortest_ns, elapsed_ns);
   return (struct valk_timing){elapsed_ns, planner->shortest_ns};
}

static void
learn(struct valk_planner *planner, struct valk_timing timing)
{
   const struct valk_job *job = planned_job(planner);
   if (job->type == MALI_JOB_TYPE_FRAGMENT)
      valk_learn_from_batch(planner, timing);
   else
      valk_history_of(job->dispatch.program)->scale =
         valk_cutter_learn(&planner->progress.cutter, timing);
}

VkResult
valk_continue_plan(struct valk_planner *planner, uint64_t elapsed_ns)
{
   if (planner->timed != VALK_TIMED_NOTHING)
      learn(planner, timing_of(planner, (float)elapsed_ns));

   /* Neither the dispatch that was refused nor any job after it has run. */
   const volatile struct valk_plan_notes *notes = planner->notes.map;
   const uint32_t refusal = planner->patched_count > 0 ? notes->refusal : 0;
   if (refusal != 0 && refusal <= planner->patched_count) {
      planner->position = planner->patched[refusal - 1];
      planner->progress.has_begun = planner->progress.is_shading = false;
   }

   planner->is_idle = true;
   planner->hides_dispatch_counts = planner->hides_draw_counts = false;
   return plan_round(planner);
}
