/* SPDX-License-Identifier: MIT */
/* Where a ray meets a box or a triangle. The builder must be exact. */

#pragma once

#include "compiler/nir/nir_builder.h"

/* A ray in the space of one structure, as the tests want it. */
struct valk_ray_frame {
   nir_def *origin;
   nir_def *inverse; /* of each component of the direction, and finite */
   nir_def *start;   /* -origin * inverse */

   /* Two axes at right angles to the ray, for triangles. The first has no z. */
   nir_def *across, *up;
};

struct valk_interval {
   nir_def *t_min, *t_max;
};

struct valk_ray_frame valk_make_ray_frame(nir_builder *b, nir_def *origin, nir_def *direction);

struct valk_box_test {
   nir_def *is_hit;
   nir_def *entry; /* does not depend on t_max */
};

/* Neither misses a box that the ray touches, or that holds a triangle which it hits. */
struct valk_box_test valk_test_slabs(nir_builder *b, const struct valk_ray_frame *ray,
                                     struct valk_interval interval, nir_def *center,
                                     nir_def *radius);
struct valk_box_test valk_test_bounds(nir_builder *b, const struct valk_ray_frame *ray,
                                      struct valk_interval interval, nir_def *low, nir_def *high);

/* A triangle as seen along the ray. */
struct valk_projection {
   nir_def *vertices[3]; /* from the ray's origin */
   nir_def *x[3], *y[3];
   nir_def *weights[3]; /* of each vertex, not yet divided by their sum */

   /* Whether the ray's line passes through the triangle or its edges. */
   nir_def *is_touched;
};

struct valk_projection valk_project_triangle(nir_builder *b, const struct valk_ray_frame *ray,
                                             nir_def *const vertices[3]);

struct valk_triangle_test {
   nir_def *is_hit, *is_front;
   nir_def *t, *barycentrics;
};

/* For a triangle that is touched. Of those around an edge or a vertex, just one is hit. */
struct valk_triangle_test valk_test_triangle(nir_builder *b, const struct valk_ray_frame *ray,
                                             struct valk_interval interval,
                                             const struct valk_projection *triangle);

/* A branch that few warps take, which must not become selects. */
static inline void
valk_push_rare_if(nir_builder *b, nir_def *condition)
{
   nir_push_if(b, condition)->control = nir_selection_control_dont_flatten;
}
