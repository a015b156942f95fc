/* SPDX-License-Identifier: MIT */
/* A primitive, set up for finding its depth and the weights of its vertices anywhere on screen. */

#pragma once

#include "hw/model/raster/draw.h"
#include "hw/model/raster/outline.h"
#include "hw/model/raster/quad.h"

/* The value a x + b y + c. */
struct raster_plane {
   double a, b, c;
};

struct raster_primitive {
   struct raster_listed_primitive listed;
   struct raster_shape shape;

   /* 1/W, and the second and third vertices' barycentric coordinates, each divided by its W. */
   struct raster_plane inverse_w, second, third;

   /* Depth before the bias, and the range that it cannot leave but by rounding. */
   struct raster_plane depth;
   float lowest_depth, highest_depth;
   float depth_bias;

   /* The vertices' parts of their packets, or NULL if there are no varyings. */
   const uint8_t *varyings[3];
};

/* Sets the rest from `listed` and `shape`. */
void raster_primitive_set_up(struct model_context *ctx, struct raster_primitive *primitive,
                             const struct raster_draw *draw,
                             const struct raster_framebuffer *framebuffer);

/* Four positions, relative to the top left corner of the quad at pixel (x, y). */
struct raster_points {
   int32_t x, y;
   raster_f4 dx, dy;
};

static inline struct raster_points
raster_points_at(int32_t x, int32_t y, struct raster_offset offset)
{
   return (struct raster_points){x, y, raster_to_float(RASTER_QUAD_X) + offset.x,
                                 raster_to_float(RASTER_QUAD_Y) + offset.y};
}

/* Only the steps within the quad are in single precision. */
static inline raster_f4
raster_evaluate(const struct raster_plane *plane, const struct raster_points *points)
{
   const float corner = (float)(plane->a * points->x + plane->b * points->y + plane->c);
   return corner + ((float)plane->a * points->dx + (float)plane->b * points->dy);
}

static inline raster_f4
raster_unbiased_depth(const struct raster_primitive *primitive, const struct raster_points *points)
{
   return raster_clamp(raster_evaluate(&primitive->depth, points), primitive->lowest_depth,
                       primitive->highest_depth);
}
