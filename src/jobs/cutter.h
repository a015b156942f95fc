/* SPDX-License-Identifier: MIT */
/*
 * Cuts a grid of workgroups or granules into pieces that each fit a chain. A doubtful job starts
 * with a small piece that is timed, and goes on so while the measured times let its pieces grow.
 */

#pragma once

#include "src/jobs/estimate.h"

struct valk_box {
   uint32_t offset[3], count[3];
};

/* Set the first group of fields, and the rest to zero. */
struct valk_cutter {
   struct valk_job_estimate estimate;
   uint32_t counts[3];
   uint32_t cores;

   /* In units: where to start and wrap round to, and the most in a piece. */
   uint64_t start, most;

   /* For VALK_DEBUG=cut: this many pieces are one unit each, and then they double. Else 0. */
   uint32_t smallest_pieces;

   uint64_t done, pieces;

   /* The next piece must be timed, and the waves of its chain. */
   bool times_next;
   uint64_t last_waves;

   /* The figure that the timed pieces have given. */
   float history;
};

static inline uint64_t
valk_grid_size(const uint32_t counts[3])
{
   return (uint64_t)counts[0] * counts[1] * counts[2];
}

static inline uint64_t
valk_count_waves(const struct valk_cutter *cutter)
{
   return DIV_ROUND_UP(valk_grid_size(cutter->counts), cutter->cores);
}

static inline bool
valk_cutter_is_done(const struct valk_cutter *cutter)
{
   return cutter->done == valk_grid_size(cutter->counts);
}

/* Whether the whole job fits in a chain that has spent this much. */
bool valk_fits_whole(const struct valk_cutter *cutter, struct valk_time spent);

/* Takes the next piece, and adds its time to `spent`. */
struct valk_box valk_cut_piece(struct valk_cutter *cutter, struct valk_time *spent);

/* Whether the chain of the last piece has room for another, where that one ended with a row. */
bool valk_has_room_for_piece(const struct valk_cutter *cutter, struct valk_time spent);

/* Takes in how long the last piece took. Returns the figure for the history. */
float valk_cutter_learn(struct valk_cutter *cutter, struct valk_timing timing);

/* What VALK_DEBUG=cut allows the piece with this number. */
static inline uint64_t
valk_debug_piece_size(uint64_t number, uint32_t smallest_pieces)
{
   return number < smallest_pieces ? 1 : UINT64_C(2) << MIN2(number - smallest_pieces, 48);
}
