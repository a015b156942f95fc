/* SPDX-License-Identifier: MIT */
/* Runs the position and varying shaders of a Malloc Vertex job.
 *
 * Vertices are numbered through all instances, and that number is their place in the packets.
 */

#pragma once

#include "hw/model/core/message.h"
#include "hw/model/raster/assembly.h"
#include "hw/model/raster/polygon_list.h"

/* The second entry that a vertex has in the extended position FIFO (bi_emit_store_vary). */
union raster_vertex_extras {
   struct {
      uint16_t half_size;
      uint8_t layer;
   };
   float size;
};

struct raster_vertices {
   const struct MALI_PRIMITIVE *primitive;
   const struct raster_assembly *assembly;
   const struct raster_list *list;
   struct MALI_VERTEX_ARRAY array;
   uint32_t count;

   /* One for each vertex, or NULL with the basic FIFO. */
   union raster_vertex_extras *extras;

   /* For each warp, the lanes whose vertex is part of a primitive that was not culled. */
   uint16_t *visible;
};

/* Takes the packets from the heap, and sets everything but the positions and varyings in them. */
void raster_vertices_init(struct model_context *ctx, struct raster_vertices *vertices,
                          struct raster_list *list, const struct MALI_PRIMITIVE *primitive,
                          const struct raster_assembly *assembly,
                          const struct MALI_ALLOCATION *allocation, uint32_t instance_count);

void raster_shade_positions(struct model_context *ctx, const struct raster_vertices *vertices,
                            const struct MALI_SHADER_ENVIRONMENT *environment);

static inline void
raster_mark_visible(const struct raster_vertices *vertices, uint32_t vertex)
{
   vertices->visible[vertex / MODEL_LANES] |= 1u << vertex % MODEL_LANES;
}

/* Only for the vertices that were marked visible. */
void raster_shade_varyings(struct model_context *ctx, const struct raster_vertices *vertices,
                           const struct MALI_SHADER_ENVIRONMENT *environment);

void raster_lea_buf_imm(struct model_warp *warp, const struct model_instr *instr);
