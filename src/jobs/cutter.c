/* SPDX-License-Identifier: MIT */

#include "src/jobs/cutter.h"

static uint64_t
waves_of(const struct valk_cutter *cutter, uint64_t units)
{
   return DIV_ROUND_UP(units, cutter->cores);
}

static uint64_t
units_that_fit(const struct valk_cutter *cutter, struct valk_time spent)
{
   const uint64_t units = valk_count_that_fits(cutter->estimate.wave, spent) * cutter->cores;
   return cutter->smallest_pieces > 0
             ? MIN2(units, valk_debug_piece_size(cutter->pieces, cutter->smallest_pieces))
             : units;
}

bool
valk_fits_whole(const struct valk_cutter *cutter, struct valk_time spent)
{
   return valk_grid_size(cutter->counts) <= MIN2(units_that_fit(cutter, spent), cutter->most);
}

/* The largest run of at most `units` from `position` that is a box: part of a row, rows or slices.
 */
static struct valk_box
box_at(const uint32_t counts[3], uint64_t position, uint64_t units)
{
   struct valk_box box = {.count = {1, 1, 1}};
   bool spans_lower_axes = true;
   for (unsigned axis = 0; axis < 3; axis++) {
      box.offset[axis] = position % counts[axis];
      position /= counts[axis];
      if (spans_lower_axes) {
         box.count[axis] = CLAMP(units, 1, counts[axis] - box.offset[axis]);
         spans_lower_axes = box.count[axis] == counts[axis];
         units /= counts[axis];
      }
   }
   return box;
}

struct valk_box
valk_cut_piece(struct valk_cutter *cutter, struct valk_time *spent)
{
   const uint64_t total = valk_grid_size(cutter->counts), left = total - cutter->done;
   assert(left > 0);

   /* Even a wave that is too long for a chain has to run. */
   const uint64_t least = cutter->smallest_pieces > 0 ? 1 : cutter->cores;
   const uint64_t units = MIN3(MAX2(units_that_fit(cutter, *spent), least), cutter->most, left);
   const struct valk_box box =
      units == total
         ? (struct valk_box){{0}, {cutter->counts[0], cutter->counts[1], cutter->counts[2]}}
         : box_at(cutter->counts, (cutter->start + cutter->done) % total, units);

   cutter->done += valk_grid_size(box.count);
   cutter->pieces++;
   const uint64_t waves = waves_of(cutter, valk_grid_size(box.count));
   cutter->last_waves = waves + (spent->wary_ns > 0 ? cutter->last_waves : 0);
   *spent = valk_add_time(*spent, cutter->estimate.wave, (float)waves);
   return box;
}

bool
valk_has_room_for_piece(const struct valk_cutter *cutter, struct valk_time spent)
{
   return !valk_cutter_is_done(cutter) && cutter->smallest_pieces == 0 &&
          units_that_fit(cutter, spent) > 0;
}

float
valk_cutter_learn(struct valk_cutter *cutter, struct valk_timing timing)
{
   const bool was_foreseen = valk_was_foreseen(&cutter->estimate, cutter->last_waves, timing);
   const float history = valk_learn_waves(&cutter->estimate, cutter->last_waves, timing);
   const uint64_t next_waves =
      waves_of(cutter, MIN2(units_that_fit(cutter, (struct valk_time){0}), cutter->most));
   const bool is_uneven = cutter->estimate.is_uneven;
   cutter->times_next = is_uneven || (!was_foreseen && next_waves >= 2 * cutter->last_waves);
   cutter->history = is_uneven ? MAX2(cutter->history, history) : history;
   return cutter->history;
}
