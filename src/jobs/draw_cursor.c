/* SPDX-License-Identifier: MIT */

#include "src/jobs/draw_cursor.h"

/* Of an indexed draw. Any other has one less. */
#define COMMAND_WORDS 5

/* Only an invalid program's counts are beyond their memory, and they read as zeros. */
static uint32_t
inside_B(struct valk_counts_view view, uint64_t size_B)
{
   return MIN2(size_B, view.bo->size_B - MIN2(view.offset_B, view.bo->size_B));
}

static bool
invalidate(const struct valk_kernel *kernel, struct valk_counts_view view, uint64_t size_B)
{
   return inside_B(view, size_B) == 0 || valk_bo_sync(kernel, view.bo, VALK_BO_INVALIDATE,
                                                      view.offset_B, inside_B(view, size_B)) == 0;
}

static void
copy_counts(struct valk_counts_view view, void *to, uint32_t size_B)
{
   memset(to, 0, size_B);
   if (inside_B(view, size_B) > 0)
      memcpy(to, (const uint8_t *)view.bo->map + view.offset_B, inside_B(view, size_B));
}

bool
valk_read_counts(const struct valk_kernel *kernel, struct valk_counts_view view, void *to,
                 uint32_t size_B)
{
   if (!invalidate(kernel, view, size_B))
      return false;
   copy_counts(view, to, size_B);
   return true;
}

bool
valk_read_predicate(const struct valk_kernel *kernel, const struct valk_predicate *predicate,
                    bool *runs)
{
   uint32_t word = 1;
   if (predicate->value.bo != NULL &&
       !valk_read_counts(kernel, predicate->value, &word, sizeof(word)))
      return false;
   *runs = (word != 0) != predicate->is_inverted;
   return true;
}

static bool
passes_predicate(struct valk_draw_cursor *cursor)
{
   if (likely(cursor->state->predicate.value.bo == NULL))
      return true;

   bool runs = false;
   cursor->has_failed |= !valk_read_predicate(cursor->kernel, &cursor->state->predicate, &runs);
   return runs;
}

static const struct valk_indirect_draws *
indirect_of(const struct valk_draw_cursor *cursor)
{
   return util_dynarray_element(&cursor->list->indirect_draws, struct valk_indirect_draws,
                                cursor->draw->indirect);
}

static void
read_command_count(struct valk_draw_cursor *cursor)
{
   const struct valk_indirect_draws *indirect = indirect_of(cursor);
   uint32_t count = indirect->most;
   if (indirect->count.bo != NULL)
      cursor->has_failed |=
         !valk_read_counts(cursor->kernel, indirect->count, &count, sizeof(count));

   cursor->command = 0;
   cursor->command_count = MIN2(count, indirect->most);
   if (cursor->command_count > 0) {
      const uint64_t last_B = (uint64_t)(cursor->command_count - 1) * indirect->stride_B;
      cursor->has_failed |=
         !invalidate(cursor->kernel, indirect->commands, last_B + COMMAND_WORDS * sizeof(uint32_t));
   }
}

static void
read_command(struct valk_draw_cursor *cursor)
{
   const struct valk_indirect_draws *indirect = indirect_of(cursor);
   const uint64_t offset_B =
      indirect->commands.offset_B + (uint64_t)cursor->command * indirect->stride_B;
   const struct valk_counts_view view = {indirect->commands.bo, MIN2(offset_B, UINT32_MAX)};

   const bool is_indexed = cursor->draw->index_B != 0;
   uint32_t words[COMMAND_WORDS];
   copy_counts(view, words, sizeof(words));
   if (unlikely(indirect->vertex_B != 0)) {
      words[0] = (words[0] - MIN2(words[0], indirect->skipped_B)) / indirect->vertex_B;
      words[1] = indirect->instance_count;
      words[2] = 0;
      words[3] = indirect->first_instance;
   }
   cursor->counts = (struct valk_draw_counts){
      .vertex_count = words[0],
      .instance_count = words[1],
      .first_index = is_indexed ? words[2] : 0,
      .vertex_offset = (int32_t)words[2 + is_indexed],
      .base_instance = words[3 + is_indexed],
      .draw_index = cursor->command++,
   };
}

/* A line or a triangle of nothing but zero indices covers nothing, and so can be left out. */
static void
clamp_to_indices(struct valk_draw_cursor *cursor)
{
   const uint32_t inside = valk_indices_inside(cursor->draw, &cursor->counts);
   if (!cursor->pads_indices)
      cursor->counts.vertex_count = MIN2(cursor->counts.vertex_count, inside);
   else if (cursor->state->primitive.draw_mode != MALI_DRAW_MODE_POINTS)
      cursor->counts.vertex_count = MIN2(cursor->counts.vertex_count, (uint64_t)inside + 2);
}

/* The vertex shader would move every other instance out of sight. */
static void
keep_layers_instance(struct valk_draw_cursor *cursor)
{
   struct valk_draw_counts *counts = &cursor->counts;
   const uint32_t instance = cursor->layer - counts->base_instance;
   const bool is_drawn = instance < counts->instance_count;
   cursor->instance = is_drawn ? instance : 0;
   counts->instance_count = is_drawn ? instance + 1 : 0;
}

static inline bool
draws_something(struct valk_draw_cursor *cursor)
{
   if (unlikely(cursor->state->has_layer_for_each_instance) && cursor->state->geometry == 0)
      keep_layers_instance(cursor);
   if (cursor->draw->index_B != 0)
      clamp_to_indices(cursor);
   return cursor->counts.instance_count > 0 &&
          cursor->counts.vertex_count >= cursor->state->step + cursor->state->overlap;
}

void
valk_next_draw(struct valk_draw_cursor *cursor)
{
   while (!cursor->has_failed) {
      cursor->instance = cursor->vertex = cursor->last_vertex = 0;
      if (cursor->command < cursor->command_count) {
         read_command(cursor);
         if (draws_something(cursor))
            return;
         continue;
      }
      if (cursor->number == cursor->end)
         break;

      cursor->draw = valk_draw_at(cursor->list, cursor->number++);
      cursor->state = valk_state_of_draw(cursor->list, cursor->draw);
      if (!valk_reaches_layer(cursor->state, cursor->layer) || !passes_predicate(cursor))
         continue;

      if (cursor->draw->is_indirect) {
         read_command_count(cursor);
      } else {
         cursor->counts = cursor->draw->counts;
         if (draws_something(cursor))
            return;
      }
   }
   cursor->draw = NULL;
}

/* A strip is cut after an even number of triangles, so that they keep their winding. */
static uint32_t
vertices_that_fit(const struct valk_draw_state *state, const struct valk_draw_shares *shares,
                  float room)
{
   const uint32_t stride =
      state->primitive.draw_mode == MALI_DRAW_MODE_TRIANGLE_STRIP ? 2 : state->step;
   const float vertices = (room - shares->draw) / shares->vertex - (float)state->overlap;
   const uint32_t strides = (uint32_t)CLAMP(vertices, 0, INT32_MAX) / stride;
   return MAX2(strides, 1) * stride + state->overlap;
}

void
valk_cut_to_fit(struct valk_draw_piece *piece, const struct valk_draw_shares *shares, float room,
                bool is_first)
{
   const float instance = shares->instance + shares->vertex * (float)piece->vertex_count;
   const float instances = shares->least <= room ? (room - shares->draw) / instance : 0;
   piece->instance_count = MIN2((uint32_t)CLAMP(instances, 0, INT32_MAX), piece->instance_count);
   if (piece->instance_count == 0 && is_first) {
      piece->instance_count = 1;
      piece->vertex_count =
         MIN2(piece->vertex_count, vertices_that_fit(piece->state, shares, room));
   }
}

void
valk_pass_piece(struct valk_draw_cursor *cursor, const struct valk_draw_piece *piece)
{
   const struct valk_draw_state *state = cursor->state;
   const uint32_t end = piece->first_vertex + piece->vertex_count;
   const uint32_t least = valk_restarts_list(state, cursor->draw) ? 1 : state->step;
   if (cursor->counts.vertex_count - end >= least) {
      cursor->last_vertex = cursor->vertex;
      cursor->vertex = end - state->overlap;
      return;
   }

   cursor->vertex = cursor->last_vertex = 0;
   cursor->instance += piece->instance_count;
   if (cursor->instance == cursor->counts.instance_count)
      valk_next_draw(cursor);
}
