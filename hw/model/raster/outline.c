/* SPDX-License-Identifier: MIT */

#include "hw/model/raster/outline.h"

#include "hw/model/core/warp.h"
#include "hw/model/evidence/ledger.h"

/* Beyond any framebuffer, even for the widest point. */
#define FAR_PIXELS 131072.0

struct point {
   double x, y;
};

static struct point
snapped(const struct raster_position *position)
{
   return (struct point){raster_snap(position->x), raster_snap(position->y)};
}

static int32_t
to_pixel(double coordinate)
{
   return (int32_t)floor(CLAMP(coordinate, -FAR_PIXELS, FAR_PIXELS));
}

static struct raster_box
box_around(const struct point *points, unsigned count)
{
   struct point low = points[0], high = points[0];

   for (unsigned i = 1; i < count; i++) {
      low = (struct point){MIN2(low.x, points[i].x), MIN2(low.y, points[i].y)};
      high = (struct point){MAX2(high.x, points[i].x), MAX2(high.y, points[i].y)};
   }
   return (struct raster_box){to_pixel(low.x), to_pixel(low.y), to_pixel(high.x) + 1,
                              to_pixel(high.y) + 1};
}

/* Twice the area, positive if the points run clockwise with Y pointing down. */
static double
signed_area(struct point p, struct point q, struct point r)
{
   return (q.x - p.x) * (r.y - p.y) - (r.x - p.x) * (q.y - p.y);
}

/* The inside is where a third point would make the three run clockwise, or else the opposite. */
static void
add_edge(struct raster_outline *outline, struct point from, struct point to, bool clockwise)
{
   /* Both users of a shared edge must round alike, so take its ends in one order. */
   const bool swap = from.x != to.x ? from.x > to.x : from.y > to.y;
   const struct point p = swap ? to : from, q = swap ? from : to;
   const double sign = clockwise != swap ? 1 : -1;
   const double a = p.y - q.y, b = q.x - p.x;

   outline->edges[outline->edge_count++] =
      (struct raster_edge){sign * a, sign * b, -sign * (a * p.x + b * p.y)};
}

static bool
outline_parallelogram(struct raster_outline *outline, const struct point corners[4])
{
   const double area = signed_area(corners[0], corners[1], corners[2]);

   for (unsigned i = 0; i < 4; i++)
      add_edge(outline, corners[i], corners[(i + 1) % 4], area > 0);

   outline->box = box_around(corners, 4);
   return area != 0;
}

static bool
outline_point(struct raster_outline *outline, const struct raster_shape *shape)
{
   const struct point centre = snapped(&shape->positions[0]);
   const double half = raster_snap(shape->size / 2.0);
   const struct point corners[4] = {
      {centre.x - half, centre.y - half},
      {centre.x + half, centre.y - half},
      {centre.x + half, centre.y + half},
      {centre.x - half, centre.y + half},
   };
   return outline_parallelogram(outline, corners);
}

/* The first column whose diamond a line moving in `direction` has yet to leave at this point. */
static int32_t
next_diamond(double major, double minor, int direction)
{
   const double along = major - floor(major) - 0.5, across = minor - floor(minor) - 0.5;
   const bool left = along * direction > 0 && fabs(along) + fabs(across) >= 0.5;

   return to_pixel(major) + (left ? direction : 0);
}

/* OpenGL ES 3.2, 13.6.1 and 13.6.2.1: a run of `width` pixels for each diamond that is left. */
static bool
outline_aliased_line(struct raster_outline *outline, struct point from, struct point to, float size)
{
   const double width = MAX2(rintf(size), 1), shift = (width - 1) / 2;
   const bool x_major = fabs(to.x - from.x) >= fabs(to.y - from.y);
   const struct point side = {x_major ? 0 : width / 2, x_major ? width / 2 : 0};
   const struct point corners[4] = {
      {from.x - side.x, from.y - side.y},
      {to.x - side.x, to.y - side.y},
      {to.x + side.x, to.y + side.y},
      {from.x + side.x, from.y + side.y},
   };
   const bool clockwise = signed_area(corners[0], corners[1], corners[2]) > 0;
   add_edge(outline, corners[0], corners[1], clockwise);
   add_edge(outline, corners[2], corners[3], clockwise);

   const struct point start = x_major ? from : (struct point){from.y, from.x};
   const struct point end = x_major ? to : (struct point){to.y, to.x};
   const int direction = end.x > start.x ? 1 : -1;
   const int32_t first = next_diamond(start.x, start.y - shift, direction);
   const int32_t stop = next_diamond(end.x, end.y - shift, direction);
   const int32_t low = direction > 0 ? first : stop + 1, high = direction > 0 ? stop : first + 1;

   const struct raster_box around = box_around(corners, 4);
   outline->box = x_major ? (struct raster_box){low, around.y0 - 1, high, around.y1 + 1}
                          : (struct raster_box){around.x0 - 1, low, around.x1 + 1, high};
   return true;
}

/* An end behind the eye projects to the wrong side: what is seen runs the other way, for ever. */
static struct point
end_behind_eye(struct point visible, struct point projected)
{
   const double dx = visible.x - projected.x, dy = visible.y - projected.y;
   const double scale = (FAR_PIXELS + fabs(visible.x) + fabs(visible.y)) / MAX2(fabs(dx), fabs(dy));

   if (model_ledger_flips("raster/line-behind-eye"))
      return projected;
   return (struct point){raster_snap(visible.x + dx * scale), raster_snap(visible.y + dy * scale)};
}

static bool
outline_line(struct raster_outline *outline, const struct raster_shape *shape)
{
   struct point from = snapped(&shape->positions[0]), to = snapped(&shape->positions[1]);
   if (from.x == to.x && from.y == to.y)
      return false;

   if (shape->positions[0].inverse_w < 0)
      from = end_behind_eye(to, from);
   else if (shape->positions[1].inverse_w < 0)
      to = end_behind_eye(from, to);

   if (shape->aliased)
      return outline_aliased_line(outline, from, to, shape->size);

   const double scale = shape->size / 2.0 / hypot(to.x - from.x, to.y - from.y);
   const struct point side = {(from.y - to.y) * scale, (to.x - from.x) * scale};
   const struct point corners[4] = {
      {from.x - side.x, from.y - side.y},
      {to.x - side.x, to.y - side.y},
      {to.x + side.x, to.y + side.y},
      {from.x + side.x, from.y + side.y},
   };
   return outline_parallelogram(outline, corners);
}

static bool
outline_triangle(struct raster_outline *outline, const struct raster_shape *shape)
{
   const struct point corners[3] = {snapped(&shape->positions[0]), snapped(&shape->positions[1]),
                                    snapped(&shape->positions[2])};
   const double area = signed_area(corners[0], corners[1], corners[2]);
   unsigned behind_count = 0;

   for (unsigned v = 0; v < 3; v++) {
      const bool behind = shape->positions[v].inverse_w < 0;
      add_edge(outline, corners[(v + 1) % 3], corners[(v + 2) % 3], (area > 0) != behind);
      behind_count += behind;
   }

   outline->counter_clockwise = (area < 0) != (behind_count == 1);
   outline->box = box_around(corners, 3);
   if (behind_count && !model_ledger_flips("raster/triangle-behind-eye"))
      outline->box = (struct raster_box){0, 0, FAR_PIXELS, FAR_PIXELS};
   return area != 0;
}

static bool
can_be_seen(const struct raster_shape *shape)
{
   bool in_front = false;

   for (unsigned v = 0; v < shape->kind; v++) {
      const struct raster_position *p = &shape->positions[v];
      if (!isfinite(p->x) || !isfinite(p->y) || !isfinite(p->z) || !isfinite(p->inverse_w)) {
         model_ledger_use("raster/non-finite-position");
         return false;
      }
      in_front |= p->inverse_w > 0;
   }
   return in_front &&
          (shape->kind == RASTER_TRIANGLE || (isfinite(shape->size) && shape->size > 0));
}

MODEL_VECTORISED bool
raster_outline_init(struct raster_outline *outline, const struct raster_shape *shape)
{
   outline->edge_count = 0;
   outline->counter_clockwise = false;
   if (!can_be_seen(shape))
      return false;

   switch (shape->kind) {
   case RASTER_POINT:
      return outline_point(outline, shape);
   case RASTER_LINE:
      return outline_line(outline, shape);
   default:
      return outline_triangle(outline, shape);
   }
}

enum raster_overlap
raster_outline_overlap(const struct raster_outline *outline, struct raster_box box)
{
   enum raster_overlap overlap = RASTER_WHOLE;
   for (unsigned e = 0; e < outline->edge_count; e++) {
      const struct raster_edge *edge = &outline->edges[e];
      const double left = edge->a * box.x0, right = edge->a * box.x1;
      const double top = edge->b * box.y0, bottom = edge->b * box.y1;
      if (MAX2(left, right) + MAX2(top, bottom) + edge->c < 0)
         return RASTER_APART;
      if (!(MIN2(left, right) + MIN2(top, bottom) + edge->c > 0))
         overlap = RASTER_PARTIAL;
   }
   return overlap;
}

MODEL_VECTORISED uint64_t
raster_outline_row(const struct raster_outline *outline, double x, double y)
{
   double start = 0, end = 64;

   for (unsigned e = 0; e < outline->edge_count; e++) {
      const struct raster_edge *edge = &outline->edges[e];
      const double value = edge->a * x + edge->b * y + edge->c;

      if (edge->a > 0)
         start = MAX2(start, -value / edge->a);
      else if (edge->a < 0)
         end = MIN2(end, -value / edge->a);
      else if (value < 0 || (value == 0 && edge->b < 0))
         return 0;
   }
   if (!(start < end))
      return 0;

   return BITFIELD64_MASK((unsigned)ceil(end)) & ~BITFIELD64_MASK((unsigned)ceil(start));
}
