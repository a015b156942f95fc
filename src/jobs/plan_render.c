/* SPDX-License-Identifier: MIT */
/*
 * A render is one batch, or as many as the tiler's heap and the kernel's timeout call for. A batch
 * is a chain that tiles its draws, and then a chain of Fragment jobs for each piece of the
 * framebuffer.
 */

#include "hw/g57/rates.h"
#include "src/jobs/plan.h"

#define FRAMEBUFFER_TILER_WORD 14

#define DEBUG_SMALLEST_BATCHES 16
#define DEBUG_SMALLEST_PIECES  64

/* Successive draws of one state are added to the estimate together. */
struct tally {
   const struct valk_draw_state *state;
   struct valk_draw_run run;
   struct valk_draw_shares shares; /* if the render may be split */
};

static void
end_run(struct valk_batch *batch, struct tally *tally)
{
   if (tally->run.draws > 0) {
      valk_add_draw_run(&batch->estimate, tally->state, tally->run);
      batch->pile_ns += valk_pile_ns(tally->state, tally->run.vertices);
   }
   batch->vertices += tally->run.vertices;
   tally->run = (struct valk_draw_run){0};
}

static struct valk_draw_shares
shares_of(const struct valk_planner *planner, const struct valk_draw_state *state)
{
   struct valk_draw_shares shares = valk_share_draws(state, planner->progress.least_coverage);
   if (planner->inputs.cuts_smallest) {
      const uint64_t primitives =
         valk_debug_piece_size(planner->progress.batch_count, DEBUG_SMALLEST_BATCHES);
      shares.vertex = MAX2(shares.vertex, 1 / (float)(primitives * state->step));
   }
   return shares;
}

static bool
add_piece(struct valk_planner *planner, const struct valk_render *render,
          const struct valk_draw_piece *piece)
{
   if (likely(!valk_needs_own_indices(piece)))
      return valk_write_draw(planner, render, piece);

   struct valk_draw_piece gathered = *piece;
   return valk_gather_indices(planner, &gathered) && valk_write_draw(planner, render, &gathered);
}

/* Returns false if nothing of the piece fits. */
static bool
take_room(struct valk_draw_piece *piece, const struct valk_draw_shares *shares, float *room,
          bool is_first)
{
   if (unlikely(valk_share_of(shares, piece->vertex_count, piece->instance_count) > *room))
      valk_cut_to_fit(piece, shares, *room, is_first);
   if (piece->instance_count == 0)
      return false;

   *room -= valk_share_of(shares, piece->vertex_count, piece->instance_count);
   return true;
}

/* A batch that is timed has the draws of one vertex shader only, so that the time is theirs. */
static bool
add_draws(struct valk_planner *planner, const struct valk_render *render)
{
   struct valk_job_progress *progress = &planner->progress;
   struct valk_draw_cursor *cursor = &progress->cursor;
   const struct valk_history *timed =
      progress->times_tiling ? cursor->state->weight.vertex_history : NULL;
   struct tally tally = {0};
   float room = 1;

   while (cursor->draw != NULL &&
          (timed == NULL || timed == cursor->state->weight.vertex_history)) {
      if (unlikely(cursor->state->geometry != 0)) {
         end_run(&progress->batch, &tally);
         progress->batch.end_draw = cursor->number;
         if (!valk_add_geometry(planner, render, &room))
            return false;
         if (room <= 0)
            return true;
         continue;
      }

      if (cursor->state != tally.state) {
         end_run(&progress->batch, &tally);
         tally.state = cursor->state;
         if (render->may_split)
            tally.shares = shares_of(planner, cursor->state);
      }

      struct valk_draw_piece piece = valk_rest_of_draw(cursor);
      if (render->may_split &&
          !take_room(&piece, &tally.shares, &room, progress->batch.last_draw == 0))
         break;
      if (!add_piece(planner, render, &piece))
         return false;

      tally.run.draws++;
      tally.run.instances += piece.instance_count;
      tally.run.vertices += (uint64_t)piece.vertex_count * piece.instance_count;
      progress->batch.end_draw = cursor->number;
      valk_pass_piece(cursor, &piece);
      if (cursor->vertex > 0)
         break;
   }

   end_run(&progress->batch, &tally);
   progress->times_tiling = cursor->draw != NULL && cursor->state == tally.state &&
                            cursor->state->weight.vertex.per_trip > 0;
   return true;
}

/*
 * The heaps take turns only where chains overlap, so that the second takes no memory otherwise. A
 * chain that overlaps waits for all that the first of those fragment chains waits for, and that
 * includes the last batch that was shaded from its heap.
 */
static void
choose_heap(struct valk_planner *planner, const struct valk_render *render)
{
   const bool may_overlap =
      planner->progress.batch_count > 0 || (render->tiles_early && !planner->holds_tiling);
   struct valk_chain *tiling = valk_last_chain(&planner->chains), *end = tiling;
   const struct valk_chain *start = planner->chains.chains.data;

   /* The geometry stages use counters and patches that compute chains write, with no barrier. */
   while (!render->has_geometry && end > start && end[-1].kind == VALK_CHAIN_COMPUTE)
      end--;

   struct valk_chain *first = end;
   while (may_overlap && first > start && first[-1].kind == VALK_CHAIN_FRAGMENT &&
          (first == end || first->continues_batch))
      first--;

   tiling->overlaps = first != end;
   first->is_overlapped |= tiling->overlaps;
   tiling->may_overlap = may_overlap && tiling == start;
   planner->tiler_heap = tiling->may_overlap ? planner->inputs.first_heap
                                             : tiling->overlaps && planner->tiler_heap == 0;
}

static VkResult
tile_draws(struct valk_planner *planner, const struct valk_render *render)
{
   struct valk_job_progress *progress = &planner->progress;
   const bool is_timed = progress->times_tiling;
   const VkResult result =
      is_timed && !planner->is_idle ? VK_NOT_READY : valk_start_chain(planner, VALK_CHAIN_TILING);
   if (result != VK_SUCCESS)
      return result;

   choose_heap(planner, render);
   progress->batch.first_draw = progress->cursor.number - 1;
   progress->batch_start = progress->cursor;
   if (!valk_write_tiling(planner, render, planner->tiler_heap) || !add_draws(planner, render) ||
       !valk_end_tiling(planner))
      return valk_lack_of_memory(planner);

   planner->spent.likely_ns = progress->batch.estimate.tiling_ns;
   if (is_timed)
      planner->timed = VALK_TIMED_TILING;
   return VK_SUCCESS;
}

/* From here on the batch is sure to be shaded. */
static bool
write_framebuffer(struct valk_planner *planner, const struct valk_render *render)
{
   struct valk_job_progress *progress = &planner->progress;
   const unsigned seams = (progress->batch_count > 0 ? VALK_SEAM_BEFORE : 0) |
                          (progress->cursor.draw != NULL ? VALK_SEAM_AFTER : 0);
   assert(seams == 0 || render->may_split);

   const struct valk_framebuffer *recorded = &render->framebuffers[seams];
   const struct valk_block copy =
      valk_arena_take(&planner->chains.arena, recorded->word_count * sizeof(uint32_t));
   if (copy.map == NULL)
      return false;

   memcpy(copy.map, valk_words_at(valk_planned_list(planner), recorded->first_word), copy.size_B);
   ((uint32_t *)copy.map)[FRAMEBUFFER_TILER_WORD] = progress->batch.tiling_address;
   valk_use_checksums(recorded->checksums, planner->inputs.turn, copy.map);
   progress->batch.framebuffer = copy.address | recorded->tag;
   progress->batch_count++;
   return true;
}

static uint32_t
count_granules(uint32_t min_px, uint32_t max_px)
{
   return max_px / VALK_GRANULE_PX - min_px / VALK_GRANULE_PX + 1;
}

static struct valk_job_estimate
estimate_of(const struct valk_planner *planner, const struct valk_render *render,
            const struct valk_batch_estimate *draws)
{
   const uint32_t granules =
      count_granules(render->min_x, render->max_x) * count_granules(render->min_y, render->max_y);
   return valk_estimate_shading(draws, render, granules, planner->inputs.kernel->gpu.core_count);
}

/* Timing starts in the middle, where a picture is likeliest to be slow. */
static struct valk_cutter
cutter_for(const struct valk_planner *planner, const struct valk_render *render,
           struct valk_job_estimate estimate)
{
   const uint32_t columns = count_granules(render->min_x, render->max_x);
   const uint32_t rows = count_granules(render->min_y, render->max_y);
   return (struct valk_cutter){
      .estimate = estimate,
      .counts = {columns, rows, 1},
      .cores = planner->inputs.kernel->gpu.core_count,
      .start = estimate.is_doubtful ? rows / 2 * columns + columns / 2 : 0,
      .most = UINT64_MAX,
      .smallest_pieces = planner->inputs.cuts_smallest ? DEBUG_SMALLEST_PIECES : 0,
      .times_next = estimate.is_doubtful,
   };
}

static VkResult
begin_batch(struct valk_planner *planner, const struct valk_render *render)
{
   struct valk_job_progress *progress = &planner->progress;
   progress->batch = (struct valk_batch){0};
   VkResult result = render->has_geometry ? valk_shade_patches(planner, render) : VK_SUCCESS;
   if (result == VK_SUCCESS && progress->cursor.draw != NULL)
      result = tile_draws(planner, render);
   if (result != VK_SUCCESS)
      return result;
   if (progress->cursor.has_failed)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   struct valk_cutter *cutter = &progress->cutter;
   *cutter = cutter_for(planner, render, estimate_of(planner, render, &progress->batch.estimate));
   progress->survey.stage = VALK_SURVEY_NONE;
   if (valk_is_worth_survey(&cutter->estimate, progress->batch.pile_ns, valk_count_waves(cutter)))
      progress->survey = (struct valk_survey){VALK_SURVEY_TO_TILE};

   progress->is_shading = true;
   return planner->timed == VALK_TIMED_TILING ? VK_NOT_READY : VK_SUCCESS;
}

/* Geometry stages have effects, and a piece of a strip goes by notes that have since moved on. */
static bool
can_start_over(const struct valk_job_progress *progress, const struct valk_render *render)
{
   const struct valk_draw_cursor *start = &progress->batch_start;
   return render->may_split && !render->has_geometry && progress->least_coverage < 1 &&
          (start->vertex == 0 || !valk_remembers_vertices(start->state, start->draw));
}

/* A granule cannot be cut, so one that is too deep has its batch tiled again, as several. */
static void
apply_survey(struct valk_planner *planner, const struct valk_render *render)
{
   struct valk_job_progress *progress = &planner->progress;
   const struct valk_survey *survey = &progress->survey;
   const struct valk_job_list *list = valk_planned_list(planner);
   for (uint32_t i = progress->batch.first_draw; i < progress->batch.end_draw; i++) {
      const struct valk_draw_state *state = valk_state_of_draw(list, valk_draw_at(list, i));
      if (state->weight.shading_history != NULL && state->weight.occludes &&
          !valk_counts_as_one_layer(state))
         state->weight.shading_history->piles_up = survey->times.is_heavy;
   }

   if (survey->times.safer_coverage > 0 && can_start_over(progress, render)) {
      progress->cursor = progress->batch_start;
      progress->least_coverage =
         MAX2(survey->times.safer_coverage, progress->least_coverage * VALK_BATCH_SHRINKAGE);
      progress->is_shading = false;
   } else if (!render->has_geometry) {
      struct valk_cutter *cutter = &progress->cutter;
      const struct valk_job_estimate others = estimate_of(planner, render, &survey->others);
      valk_narrow_doubt(&cutter->estimate, &others, valk_count_waves(cutter));
      *cutter = cutter_for(planner, render, cutter->estimate);
   }
}

static bool
is_surveying(const struct valk_job_progress *progress)
{
   return progress->survey.stage != VALK_SURVEY_NONE && progress->survey.stage != VALK_SURVEY_DONE;
}

static VkResult
survey_batch(struct valk_planner *planner, const struct valk_render *render)
{
   const VkResult result = valk_advance_survey(planner, render);
   if (result == VK_SUCCESS && !is_surveying(&planner->progress))
      apply_survey(planner, render);
   return result;
}

/* The first and last tile, along an axis, of `count` granules from `offset`. */
static void
bound_tiles(uint32_t min_px, uint32_t max_px, uint32_t offset, uint32_t count, uint32_t *min,
            uint32_t *max)
{
   const uint32_t start_px = (min_px / VALK_GRANULE_PX + offset) * VALK_GRANULE_PX;
   *min = MAX2(start_px, min_px) / G57_TILE_SIDE_PX;
   *max = MIN2(start_px + count * VALK_GRANULE_PX - 1, max_px) / G57_TILE_SIDE_PX;
}

static struct MALI_FRAGMENT_JOB_PAYLOAD
payload_for(const struct valk_batch *batch, const struct valk_render *render, struct valk_box box)
{
   struct MALI_FRAGMENT_JOB_PAYLOAD payload = {.framebuffer = batch->framebuffer};
   bound_tiles(render->min_x, render->max_x, box.offset[0], box.count[0], &payload.bound_min_x,
               &payload.bound_max_x);
   bound_tiles(render->min_y, render->max_y, box.offset[1], box.count[1], &payload.bound_min_y,
               &payload.bound_max_y);
   return payload;
}

static uint64_t
most_granules(const struct valk_planner *planner)
{
   const struct valk_job_progress *progress = &planner->progress;
   const struct valk_cutter *cutter = &progress->cutter;
   return progress->survey.stage == VALK_SURVEY_NONE
             ? UINT64_MAX
             : valk_granules_that_fit(&progress->survey.times, planner->layers.data,
                                      valk_grid_size(cutter->counts), cutter->start + cutter->done,
                                      cutter->cores);
}

/* A job draws a rectangle, so a piece that starts or ends inside a row takes several. */
static VkResult
shade_piece(struct valk_planner *planner, const struct valk_render *render)
{
   struct valk_batch *batch = &planner->progress.batch;
   struct valk_cutter *cutter = &planner->progress.cutter;
   const VkResult result = valk_start_piece(planner, VALK_CHAIN_FRAGMENT);
   if (result != VK_SUCCESS)
      return result;
   if (cutter->done == 0 && !write_framebuffer(planner, render))
      return valk_lack_of_memory(planner);

   valk_last_chain(&planner->chains)->continues_batch = cutter->done > 0;
   cutter->most = most_granules(planner);
   valk_job_ref last = 0;
   do {
      const struct valk_box box = valk_cut_piece(cutter, &planner->spent);
      const struct MALI_FRAGMENT_JOB_PAYLOAD payload = payload_for(batch, render, box);
      last = valk_add_fragment_job(planner, &payload, last);
      cutter->most -= valk_grid_size(box.count);
   } while (last != 0 && cutter->most > 0 && valk_has_room_for_piece(cutter, planner->spent));

   /* That is what timing may let the next piece grow to. */
   cutter->most = valk_cutter_is_done(cutter) ? 0 : most_granules(planner);
   return last != 0 ? valk_end_piece(planner) : valk_lack_of_memory(planner);
}

static void
begin_render(struct valk_planner *planner, const struct valk_render *render)
{
   struct valk_job_progress *progress = &planner->progress;
   progress->has_begun = true;
   progress->batch_count = 0;
   progress->times_tiling = false;
   progress->least_coverage = 0;
   progress->cursor = (struct valk_draw_cursor){
      .kernel = planner->inputs.kernel,
      .list = valk_planned_list(planner),
      .number = render->first_draw,
      .end = render->first_draw + render->draw_count,
      .layer = render->layer,
      .pads_indices = planner->inputs.pads_indices,
   };
   valk_next_draw(&progress->cursor);
   valk_forget_patches(&planner->patches);
}

VkResult
valk_plan_render(struct valk_planner *planner, const struct valk_render *render)
{
   struct valk_job_progress *progress = &planner->progress;
   if (!progress->has_begun) {
      if (render->has_indirect_draws && planner->hides_draw_counts)
         return VK_NOT_READY;
      begin_render(planner, render);
   }

   VkResult result = VK_SUCCESS;
   while (result == VK_SUCCESS) {
      if (progress->is_shading && !valk_cutter_is_done(&progress->cutter)) {
         result =
            is_surveying(progress) ? survey_batch(planner, render) : shade_piece(planner, render);
         continue;
      }

      progress->is_shading = false;
      if (progress->batch_count > 0 && progress->cursor.draw == NULL)
         break;
      result = begin_batch(planner, render);
   }
   return result;
}

void
valk_learn_from_batch(struct valk_planner *planner, struct valk_timing timing)
{
   const struct valk_job_list *list = valk_planned_list(planner);
   const struct valk_batch *batch = &planner->progress.batch;
   if (planner->timed == VALK_TIMED_PATCHES) {
      valk_learn_stages(planner->patches.timed_weight, planner->patches.timed_count, timing);
      return;
   }
   if (planner->timed == VALK_TIMED_TILING) {
      const struct valk_draw_state *state =
         valk_state_of_draw(list, valk_draw_at(list, batch->first_draw));
      if (state->geometry == 0)
         valk_learn_tiling(state, batch->vertices, timing);
      else if (batch->vertices > 0)
         valk_learn_stages(&valk_geometry_of(list, state)->primitive_weight, batch->vertices,
                           timing);
      return;
   }

   const float coverage = valk_cutter_learn(&planner->progress.cutter, timing);
   for (uint32_t i = batch->first_draw; i < batch->end_draw; i++) {
      struct valk_history *history =
         valk_state_of_draw(list, valk_draw_at(list, i))->weight.shading_history;
      if (history != NULL)
         atomic_store_explicit(&history->coverage, coverage, memory_order_relaxed);
   }
}
