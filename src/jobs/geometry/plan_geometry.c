/* SPDX-License-Identifier: MIT */
/* How large each piece of a draw with compute jobs is, and what it takes of its batch. */

#include "src/jobs/geometry/line.h"

#define DEBUG_SMALLEST_BATCHES 16

/* Two pieces of this size stay in most chips' cache, but a job must also keep the cores busy. */
#define WANTED_PIECE_B    (96u << 10)
#define LEAST_PIECE_UNITS 512
#define LARGEST_PIECE_B   (4u << 20)

struct valk_allowance
valk_allow(const struct valk_planner *planner, const struct valk_stage_weight *weight, float share,
           float room)
{
   const bool is_empty = room >= 1;
   const uint64_t largest =
      MAX2(MIN2((uint64_t)(1 / share), LARGEST_PIECE_B / weight->passing_B), 1);
   uint64_t most = is_empty ? largest : MIN2((uint64_t)MAX2(room / share, 0), largest);
   if (planner->inputs.cuts_smallest) {
      const uint64_t allowed =
         valk_debug_piece_size(planner->progress.batch_count, DEBUG_SMALLEST_BATCHES);
      most = is_empty ? MIN2(most, allowed) : 0;
   }
   return (struct valk_allowance){
      most, MIN2(most, MAX2(WANTED_PIECE_B / weight->passing_B, LEAST_PIECE_UNITS)), largest,
      is_empty};
}

/* `vertex` is for all that one primitive may become, and `least` for a piece. */
static struct valk_draw_shares
shares_of(const struct valk_planner *planner, const struct valk_geometry *geometry)
{
   struct valk_draw_shares tiler = {0};
   if (geometry->fed_draw_count > 0) {
      tiler = valk_share_draws(
         valk_state_of_draw(valk_planned_list(planner), valk_fed_draw(planner, geometry, 0)), 0);
   }

   uint32_t vertices = geometry->copied_vertices ?: valk_final_corners(geometry);
   if (valk_last_stage(geometry) == MESA_SHADER_GEOMETRY) {
      const struct valk_records_info *info = valk_records_of(geometry, MESA_SHADER_GEOMETRY);
      vertices *= info->invocations * info->most_primitives;
   }

   const float draws = (float)geometry->fed_draw_count;
   return (struct valk_draw_shares){
      .least = MAX2(VALK_LEAST_PIECE_SHARE, MAX2(tiler.least, tiler.instance) * draws),
      .vertex =
         valk_share_stages(&geometry->primitive_weight) + tiler.vertex * (float)vertices * draws,
   };
}

static uint64_t
add_span(struct valk_line *line, struct valk_draw_cursor *cursor, uint64_t most)
{
   const struct valk_span span = valk_cut_span(cursor, most);
   const uint64_t count = (uint64_t)span.slot_count * span.instance_count;
   line->expected_B = count * line->geometry->primitive_weight.passing_B;
   line->continues &= span.first_slot > 0;

   struct valk_amount assembled;
   const struct valk_primitives list = valk_shade_vertices(line, span, &assembled);
   valk_finish_primitives(line, list, assembled, span);
   valk_pass_span(cursor, span);
   return count;
}

static void
add_piece(struct valk_line *line, float *room)
{
   struct valk_job_progress *progress = &line->planner->progress;
   const struct valk_stage_weight *weight = &line->geometry->primitive_weight;
   const struct valk_draw_shares shares = shares_of(line->planner, line->geometry);
   const struct valk_allowance allowance = valk_allow(line->planner, weight, shares.vertex, *room);
   const struct valk_draw *draw = line->draw;
   line->continues = *room < 1;

   const uint64_t count = allowance.most == 0 ? 0
                          : valk_tessellates(line->geometry)
                             ? valk_tessellate(line, allowance)
                             : add_span(line, &progress->cursor, allowance.wanted);
   progress->batch.vertices += count;
   progress->batch.estimate.tiling_ns += valk_stages_ns(weight, count);
   progress->times_tiling = progress->cursor.draw == draw && weight->cycles.per_trip > 0;
   *room = count == 0 ? 0 : *room - MAX2(shares.vertex * (float)count, shares.least);
}

bool
valk_add_geometry(struct valk_planner *planner, const struct valk_render *render, float *room)
{
   struct valk_line line;
   valk_begin_line(&line, planner, render, &planner->progress.cursor);
   if (line.geometry->action == VALK_GEOMETRY_DRAW) {
      add_piece(&line, room);
   } else {
      valk_move_capture_offsets(&line);
      valk_next_draw(&planner->progress.cursor);
      *room -= VALK_LEAST_PIECE_SHARE;
   }
   return valk_end_line(&line);
}
