/* SPDX-License-Identifier: MIT */
/* The list of primitives that tiling jobs build and fragment jobs draw.
 *
 * As on hardware it lives in the tiler heap, the tiler context holds its ends, and the heap's
 * descriptor holds what is left. So a context or heap that is used again without being restored,
 * or shared by two frames at once, goes wrong here too. The encoding is the model's own.
 */

#pragma once

#include "hw/model/raster/geometry.h"

/* Each worker's position FIFO: 16 vertices in the extended format, and a line to catch overruns. */
#define RASTER_FIFO_ENTRIES (2 * 16 + 4)
#define RASTER_FIFO_B       (RASTER_FIFO_ENTRIES * RASTER_POSITION_B)

struct raster_listed_primitive {
   /* In winding order. A point or a line repeats its last vertex. */
   uint32_t vertices[3];
   uint32_t id;
   float size;

   /* The scissored bounds, inclusive. */
   uint16_t min_x, min_y, max_x, max_y;

   uint8_t provoking;
   uint8_t layer;
   bool back_facing;
};

static inline struct raster_box
raster_listed_box(const struct raster_listed_primitive *primitive)
{
   return (struct raster_box){primitive->min_x, primitive->min_y, primitive->max_x + 1,
                              primitive->max_y + 1};
}

struct raster_listed_draw {
   uint64_t list_serial;
   uint64_t next;

   /* The Draw descriptor inside the tiling job, which is read again when it is drawn. */
   uint64_t descriptor;

   uint64_t primitives;
   uint32_t primitive_count;
   uint8_t kind;
   uint8_t may_rotate;
   uint8_t first_provokes;
};

/* What the tiler keeps in the context's State words. */
struct raster_list_state {
   uint64_t serial;
   uint64_t chain_serial;
   uint64_t first_draw;
   uint64_t last_draw;
   uint32_t exhausted;
   uint32_t drawn;
};

struct raster_list {
   uint64_t address;
   struct MALI_TILER_CONTEXT context;
   struct raster_list_state state;

   /* The free part of the heap, while a tiling job runs. */
   uint64_t bottom, top;
};

/* A tiling job opens the list, takes what it needs from the heap, and closes it. */
void raster_list_open(struct model_context *ctx, struct raster_list *list, uint64_t address);
uint64_t raster_list_allocate(struct model_context *ctx, struct raster_list *list, uint64_t size_B);
uint64_t raster_list_fifo(const struct raster_list *list, unsigned worker);

/* Nothing else may be allocated between the primitives of one draw. */
void raster_list_add_primitive(struct model_context *ctx, struct raster_list *list,
                               struct raster_listed_draw *draw,
                               const struct raster_listed_primitive *primitive);
void raster_list_close(struct model_context *ctx, struct raster_list *list,
                       const struct raster_listed_draw *draw);

/* For a fragment job. Returns the address of the first draw, or zero if there is none. */
uint64_t raster_list_begin_drawing(struct model_context *ctx, struct raster_list *list,
                                   uint64_t address);
struct raster_listed_draw raster_list_read_draw(struct model_context *ctx,
                                                const struct raster_list *list, uint64_t address);
const struct raster_listed_primitive *raster_list_primitive(struct model_context *ctx,
                                                            const struct raster_listed_draw *draw,
                                                            uint32_t index);
