/* SPDX-License-Identifier: MIT */
/*
 * A draw as a command buffer keeps it. It knows nothing of its framebuffer, so a secondary command
 * buffer's draws can join any pass, and a draw can be run once for each layer.
 */

#pragma once

#include "src/jobs/job.h"

/* The words of a draw's FAU that are filled in for each of its jobs. */
enum valk_draw_relocation {
   VALK_DRAW_BASE_VERTEX,
   VALK_DRAW_BASE_INSTANCE,
   VALK_DRAW_SKIPPED_INSTANCES,
   VALK_DRAW_INDEX,
   VALK_DRAW_LAYER,
   VALK_DRAW_VIEW_INDEX,
   VALK_DRAW_ARGUMENTS,
   VALK_RELOCATION_COUNT,
};

/* And those of a dispatch's. */
enum valk_dispatch_relocation {
   VALK_DISPATCH_COUNT_X,
   VALK_DISPATCH_COUNT_Y,
   VALK_DISPATCH_COUNT_Z,
   VALK_DISPATCH_ARRAYS,
};

struct valk_stage_words {
   /* The shader, if the UBO push or a pilot completes its FAU. */
   const struct valk_program *piloted;

   uint8_t count;

   /* It has no relocations, so draws with the same recorded words can share it. */
   bool is_shared;

   /* Where each is in the FAU, or -1 if the shader does not read it. */
   int8_t relocations[VALK_RELOCATION_COUNT];
};

enum valk_provoking {
   VALK_PROVOKING_ANY,
   VALK_PROVOKING_FIRST,
   VALK_PROVOKING_LAST,
};

/* What the estimates of a draw's time and heap start from. */
struct valk_draw_weight {
   /* The second is the fragment shader's, if there is one. Both are NULL if nothing is tiled. */
   struct valk_history *vertex_history, *shading_history;

   /* Of a warp. The fragments' are for all samples. */
   struct valk_cycles vertex, fragment;

   uint32_t scissor_px;
   uint16_t vertex_B;

   /* It tests and writes depth early and blends nothing, so its primitives tend to hide each other.
    */
   bool occludes;
};

/* What draws share until the pipeline or dynamic state changes. */
struct valk_draw_state {
   /* Sections of the Malloc Vertex job. `draw` lacks the fragment shader's environment. */
   struct mali_allocation_packed allocation;
   struct mali_scissor_packed scissor;
   struct mali_primitive_size_packed primitive_size;
   struct mali_draw_packed draw;

   /* As for an indexed draw, and with no index type or counts. */
   struct MALI_PRIMITIVE primitive;

   /* Shader Program descriptors, or 0. */
   uint32_t position_shader, varying_shader, fragment_shader;

   const struct valk_program *vertex_program;
   struct valk_stage_words vertex_words, fragment_words;
   struct valk_draw_weight weight;
   uint16_t first_layer, last_layer;
   bool has_layer_for_each_instance;
   uint8_t provoking; /* enum valk_provoking */
   uint8_t samples;

   /* The framebuffer needs this many render targets, attached or not. */
   uint8_t target_count;
   bool reads_attachments; /* from memory */
   bool writes_memory;
   struct valk_predicate predicate;

   /* How far each primitive moves on, and how many vertices it has in common with the next. */
   uint8_t step, overlap;

   /* One more than its number in valk_job_list::geometries, if compute jobs run the draw. Or 0. */
   uint32_t geometry;
};

/* The first five are a VkDrawIndexedIndirectCommand. `first_index` is 0 if there are no indices. */
struct valk_draw_counts {
   uint32_t vertex_count, instance_count, first_index;
   int32_t vertex_offset;
   uint32_t base_instance, draw_index;
};

struct valk_indirect_draws {
   struct valk_counts_view commands, count;
   uint32_t stride_B;
   uint32_t most;

   /* Unless the first is 0, the one command is a count of bytes that transform feedback wrote. */
   uint32_t vertex_B, skipped_B, instance_count, first_instance;
};

struct valk_draw {
   uint32_t state; /* in valk_job_list::draw_states */
   uint32_t first_vertex_word, first_fragment_word;
   uint32_t vertex_resources, fragment_resources;

   /* The hardware is not told the index buffer's size (Noysz/panvk-g99-jm). */
   uint32_t indices, index_capacity;
   uint8_t index_B; /* or 0 */

   bool follows_barrier, follows_pixel_barrier;
   bool is_indirect;
   union {
      struct valk_draw_counts counts;
      uint32_t indirect; /* in valk_job_list::indirect_draws */
   };
};

static inline const struct valk_draw *
valk_draw_at(const struct valk_job_list *list, uint32_t index)
{
   return util_dynarray_element(&list->draws, struct valk_draw, index);
}

static inline const struct valk_draw_state *
valk_state_of_draw(const struct valk_job_list *list, const struct valk_draw *draw)
{
   return util_dynarray_element(&list->draw_states, struct valk_draw_state, draw->state);
}

/* These are what give a draw without a fragment shader its fast path (jm_emit_tiler_draw). */
static inline void
valk_describe_no_shading(struct MALI_DRAW *draw)
{
   draw->pixel_kill_operation = draw->zs_update_operation = MALI_PIXEL_KILL_FORCE_EARLY;
   draw->allow_forward_pixel_to_kill = draw->allow_forward_pixel_to_be_killed = true;
   draw->overdraw_alpha0 = draw->overdraw_alpha1 = true;
}

static inline bool
valk_reaches_layer(const struct valk_draw_state *state, uint32_t layer)
{
   return layer >= state->first_layer && layer <= state->last_layer;
}

/* Its primitives may then start at any index. */
static inline bool
valk_restarts_list(const struct valk_draw_state *state, const struct valk_draw *draw)
{
   return state->step > 1 && state->primitive.primitive_restart && draw->index_B != 0;
}

/* Whether a piece that starts inside the draw depends on vertices before it. */
static inline bool
valk_remembers_vertices(const struct valk_draw_state *state, const struct valk_draw *draw)
{
   return state->primitive.draw_mode == MALI_DRAW_MODE_TRIANGLE_FAN ||
          valk_restarts_list(state, draw) ||
          (state->primitive.draw_mode == MALI_DRAW_MODE_TRIANGLE_STRIP &&
           state->primitive.primitive_restart && draw->index_B != 0);
}
