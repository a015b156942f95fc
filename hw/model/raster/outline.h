/* SPDX-License-Identifier: MIT */
/* The region of the screen that a primitive covers, as an intersection of half-planes.
 *
 * Nothing is cut into new vertices. The scissor and the depth range apply to each sample, and a
 * triangle that crosses W = 0 is bounded by its own three edges with some of them turned round
 * (Olano and Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates").
 */

#pragma once

#include <math.h>

#include "hw/model/raster/geometry.h"

/* Positions are rounded to 2^-8 of a pixel, as the comment on v9.xml's "Snap 4" says. */
#define RASTER_SUBPIXELS 256

/* A point is inside if a x + b y + c > 0, or if it is zero on a left or top edge. Doubles hold
 * every term exactly for positions within 2^17 pixels, and neighbours agree on a shared edge
 * beyond that. */
struct raster_edge {
   double a, b, c;
};

struct raster_outline {
   struct raster_box box;
   unsigned edge_count;
   struct raster_edge edges[4];

   /* Of a triangle, as seen with Y pointing down. */
   bool counter_clockwise;
};

struct raster_shape {
   enum raster_kind kind;

   /* A point or a line repeats its last vertex. */
   struct raster_position positions[3];

   /* A point's size or a line's width, in pixels. */
   float size;

   /* Whether a line follows the diamond-exit rule rather than being a rectangle. */
   bool aliased;
};

static inline double
raster_snap(double coordinate)
{
   return rint(coordinate * RASTER_SUBPIXELS) / RASTER_SUBPIXELS;
}

/* Returns false if the shape covers nothing. */
bool raster_outline_init(struct raster_outline *outline, const struct raster_shape *shape);

enum raster_overlap {
   RASTER_APART,
   RASTER_PARTIAL,
   RASTER_WHOLE,
};

/* How much of the box is inside the edges. It errs only towards RASTER_PARTIAL. */
enum raster_overlap raster_outline_overlap(const struct raster_outline *outline,
                                           struct raster_box box);

/* The samples of one row of up to 64 pixels that lie inside the edges, with the leftmost in bit 0.
 * (x, y) is the position of that first sample. The box is the caller's to apply. */
uint64_t raster_outline_row(const struct raster_outline *outline, double x, double y);
