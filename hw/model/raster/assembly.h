/* SPDX-License-Identifier: MIT */
/* Reads a draw's indices, and groups them into primitives. */

#pragma once

#include "hw/model/raster/geometry.h"

#define RASTER_RESTART UINT32_MAX

struct raster_assembly {
   enum mali_draw_mode mode;
   enum raster_kind kind;
   bool first_provokes;

   /* For each of `count` indices, the number of its vertex or RASTER_RESTART. NULL if the draw has
    * no indices, so that the Nth vertex is number N. */
   const uint32_t *elements;
   uint32_t count;

   /* For each of `vertex_count` numbers, the index that it stands for. NULL if they are equal. */
   const uint32_t *indices;
   uint32_t vertex_count;
};

/* Numbers the distinct indices from zero, so that each vertex is shaded once. */
void raster_assembly_init(struct model_context *ctx, struct raster_assembly *assembly,
                          const struct MALI_PRIMITIVE *primitive, uint64_t index_address,
                          bool first_provokes);

static inline uint32_t
raster_assembly_index(const struct raster_assembly *assembly, uint32_t number)
{
   return assembly->indices ? assembly->indices[number] : number;
}

/* `numbers` are in winding order, and a point or a line repeats its last. */
typedef void (*raster_primitive_fn)(void *data, const uint32_t numbers[3], unsigned provoking);

/* Calls `emit` for each primitive of one instance. */
void raster_assemble(const struct raster_assembly *assembly, raster_primitive_fn emit, void *data);
