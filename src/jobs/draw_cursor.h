/* SPDX-License-Identifier: MIT */
/*
 * Walks a render's draws, reads the counts of indirect ones, and cuts off as much as a batch has
 * room for: whole draws, then whole instances, then primitives.
 */

#pragma once

#include "src/jobs/estimate.h"

/* Set the first group of fields, and the rest to zero. */
struct valk_draw_cursor {
   const struct valk_kernel *kernel;
   const struct valk_job_list *list;
   uint32_t number, end;
   uint16_t layer;
   bool pads_indices;

   /* What it stands at, which is never empty. `draw` is NULL at the end. */
   const struct valk_draw *draw;
   const struct valk_draw_state *state;
   struct valk_draw_counts counts;

   /* Within an indirect draw: the next command, and how many there are. */
   uint32_t command, command_count;

   /* How much is done, and where the piece before began. */
   uint32_t instance, vertex, last_vertex;

   bool has_failed;
};

/* One job's worth of a draw. */
struct valk_draw_piece {
   const struct valk_draw *draw;
   const struct valk_draw_state *state;

   /* Those of the whole draw, which its shaders are told. */
   const struct valk_draw_counts *whole;

   uint32_t first_vertex, vertex_count, first_instance, instance_count;

   /* Where the instance's piece before began. */
   uint32_t last_vertex;

   /* What the hardware is told. */
   uint32_t indices;
   uint8_t index_B;
   int32_t vertex_offset;

   /* The address of a struct valk_stage_arguments, if its vertex shader copies records. */
   uint32_t arguments;

   /* The compute job that it waits for, or 0. */
   uint16_t producer;
};

/* Copies counts that no job is writing. Returns false if the kernel fails. */
bool valk_read_counts(const struct valk_kernel *kernel, struct valk_counts_view view, void *to,
                      uint32_t size_B);

/* Likewise finds whether work is to run. */
bool valk_read_predicate(const struct valk_kernel *kernel, const struct valk_predicate *predicate,
                         bool *runs);

/* Moves on to the next draw or command that draws something. */
void valk_next_draw(struct valk_draw_cursor *cursor);

/* The rest of the cursor's draw, which is the whole unless pieces were taken. */
static inline struct valk_draw_piece
valk_rest_of_draw(const struct valk_draw_cursor *cursor)
{
   const struct valk_draw *draw = cursor->draw;
   const struct valk_draw_counts *whole = &cursor->counts;
   const uint32_t first = cursor->vertex;
   return (struct valk_draw_piece){
      .draw = draw,
      .state = cursor->state,
      .whole = whole,
      .first_vertex = first,
      .vertex_count = whole->vertex_count - first,
      .first_instance = cursor->instance,
      .instance_count = first > 0 ? 1 : whole->instance_count - cursor->instance,
      .last_vertex = cursor->last_vertex,
      .indices = draw->indices + (whole->first_index + first) * draw->index_B,
      .index_B = draw->index_B,
      .vertex_offset = (int32_t)((uint32_t)whole->vertex_offset + (draw->index_B == 0 ? first : 0)),
   };
}

/*
 * Shortens a piece that takes more than `room`, to nothing unless it `is_first` of its batch. A
 * piece that ends inside an instance must be the last of its batch.
 */
void valk_cut_to_fit(struct valk_draw_piece *piece, const struct valk_draw_shares *shares,
                     float room, bool is_first);

void valk_pass_piece(struct valk_draw_cursor *cursor, const struct valk_draw_piece *piece);

/* How many of the draw's indices are in its buffer. */
static inline uint32_t
valk_indices_inside(const struct valk_draw *draw, const struct valk_draw_counts *counts)
{
   return draw->index_capacity - MIN2(counts->first_index, draw->index_capacity);
}

static inline bool
valk_needs_own_indices(const struct valk_draw_piece *piece)
{
   if (piece->first_vertex > 0 && valk_remembers_vertices(piece->state, piece->draw))
      return true;
   return piece->index_B != 0 && piece->first_vertex + piece->vertex_count >
                                    valk_indices_inside(piece->draw, piece->whole);
}
