/* SPDX-License-Identifier: MIT */
/*
 * A ray must neither slip between two triangles nor hit both (Vulkan, "Watertightness"), and the
 * G57 has no doubles to settle a close call with.
 *
 * So each vertex is projected along the ray to a plane, as in Woop, Benthin and Wald's "Watertight
 * Ray/Triangle Intersection". That rounds, but alike in every triangle that has the vertex. From
 * there on the signs are exact, and a tie goes to one side, as in a rasteriser.
 *
 * A box must allow for that rounding and for its own. What grows with the box's size and place is
 * in the margin that valk_bvh_make_slab adds. What grows with the distance is in FAR_SLACK.
 */

#include "src/lower/rays/intersect.h"
#include "src/lower/extremes.h"

#define FAR_SLACK (1 + 0x1p-19)

/* For a direction of 0. Times any coordinate of a slab, it is still finite. */
#define LARGEST_INVERSE 0x1p64

/* Keeps a ray that runs along a box's face inside it. */
#define LEAST_MARGIN 1e-9

/* Each axis is about 1 long, and across x up points back along the ray. */
static void
choose_axes(nir_builder *b, struct valk_ray_frame *ray, nir_def *direction)
{
   nir_def *scales = nir_fabs(b, ray->inverse);
   nir_def *scale = nir_fmin(b, nir_channel(b, scales, 0), nir_channel(b, scales, 1));
   nir_def *is_along_z = nir_fge_imm(b, scale, LARGEST_INVERSE);
   nir_def *x = nir_fmul(b, nir_channel(b, direction, 1), scale);
   nir_def *y = nir_fmul(b, nir_fneg(b, nir_channel(b, direction, 0)), scale);
   x = nir_bcsel(b, is_along_z, nir_imm_float(b, 1), x);
   ray->across = nir_vec2(b, x, y);

   nir_def *ahead = nir_fmul(b, direction, valk_least_of_3(b, scales));
   nir_def *z = nir_channel(b, ahead, 2);
   ray->up = nir_vec3(b, nir_fmul(b, y, z), nir_fmul(b, nir_fneg(b, x), z),
                      nir_ffma(b, x, nir_channel(b, ahead, 1),
                               nir_fmul(b, nir_fneg(b, y), nir_channel(b, ahead, 0))));
}

struct valk_ray_frame
valk_make_ray_frame(nir_builder *b, nir_def *origin, nir_def *direction)
{
   assert(b->exact);
   struct valk_ray_frame ray = {.origin = origin};
   ray.inverse = nir_fclamp(b, nir_frcp(b, direction), nir_imm_float(b, -LARGEST_INVERSE),
                            nir_imm_float(b, LARGEST_INVERSE));
   ray.start = nir_fmul(b, nir_fneg(b, origin), ray.inverse);
   choose_axes(b, &ray, direction);
   return ray;
}

static struct valk_box_test
overlap(nir_builder *b, struct valk_interval interval, nir_def *entries, nir_def *exits)
{
   nir_def *exit =
      nir_fmul_imm(b, nir_fmin(b, valk_least_of_3(b, exits), interval.t_max), FAR_SLACK);
   nir_def *entry = nir_fmax(b, valk_greatest_of_3(b, entries), interval.t_min);

   /* So that a t_min of 0 becomes the clamp of the instruction before. */
   nir_instr_as_alu(entry->parent_instr)->exact = false;
   return (struct valk_box_test){nir_fge(b, exit, entry), entry};
}

struct valk_box_test
valk_test_slabs(nir_builder *b, const struct valk_ray_frame *ray, struct valk_interval interval,
                nir_def *center, nir_def *radius)
{
   nir_def *middle = nir_ffma(b, center, ray->inverse, ray->start);
   nir_def *scale = nir_fabs(b, ray->inverse);
   return overlap(b, interval, nir_ffma(b, nir_fneg(b, radius), scale, middle),
                  nir_ffma(b, radius, scale, middle));
}

struct valk_box_test
valk_test_bounds(nir_builder *b, const struct valk_ray_frame *ray, struct valk_interval interval,
                 nir_def *low, nir_def *high)
{
   low = nir_fmul(b, nir_fadd_imm(b, nir_fsub(b, low, ray->origin), -LEAST_MARGIN), ray->inverse);
   high = nir_fmul(b, nir_fadd_imm(b, nir_fsub(b, high, ray->origin), LEAST_MARGIN), ray->inverse);
   return overlap(b, interval, nir_fmin(b, low, high), nir_fmax(b, low, high));
}

static nir_def *
along(nir_builder *b, nir_def *axis, nir_def *point)
{
   nir_def *sum = nir_fmul(b, nir_channel(b, axis, 0), nir_channel(b, point, 0));
   for (unsigned i = 1; i < axis->num_components; i++)
      sum = nir_ffma(b, nir_channel(b, axis, i), nir_channel(b, point, i), sum);
   return sum;
}

/* Kahan's p * q - r * s, which is within two ulps, and so has the true sign. */
static nir_def *
difference_of_products(nir_builder *b, nir_def *p, nir_def *q, nir_def *r, nir_def *s)
{
   nir_def *rounded = nir_fneg(b, nir_fmul(b, r, s));
   return nir_fsub(b, nir_ffma(b, p, q, rounded), nir_ffma(b, r, s, rounded));
}

struct valk_projection
valk_project_triangle(nir_builder *b, const struct valk_ray_frame *ray, nir_def *const vertices[3])
{
   assert(b->exact);
   struct valk_projection seen;
   for (unsigned i = 0; i < 3; i++) {
      seen.vertices[i] = nir_fsub(b, vertices[i], ray->origin);
      seen.x[i] = along(b, ray->across, seen.vertices[i]);
      seen.y[i] = along(b, ray->up, seen.vertices[i]);
   }
   for (unsigned i = 0; i < 3; i++) {
      const unsigned from = (i + 1) % 3, to = (i + 2) % 3;
      seen.weights[i] =
         difference_of_products(b, seen.x[from], seen.y[to], seen.y[from], seen.x[to]);
   }

   nir_def *weights = nir_vec(b, seen.weights, 3);
   seen.is_touched = nir_ior(b, nir_fge_imm(b, valk_least_of_3(b, weights), 0),
                             nir_fle_imm(b, valk_greatest_of_3(b, weights), 0));
   return seen;
}

/* On an edge, the ray counts as moved a little across, and then by far less up. */
static nir_def *
wins_ties(nir_builder *b, const struct valk_projection *triangle)
{
   nir_def *weights = nir_vec(b, (nir_def **)triangle->weights, 3), *otherwise = nir_imm_true(b);
   valk_push_rare_if(b, nir_feq_imm(b, valk_least_of_3(b, nir_fabs(b, weights)), 0));

   nir_def *sides[3];
   for (unsigned i = 0; i < 3; i++) {
      const unsigned from = (i + 1) % 3, to = (i + 2) % 3;
      nir_def *first = nir_fsub(b, triangle->y[from], triangle->y[to]);
      nir_def *second = nir_fsub(b, triangle->x[to], triangle->x[from]);
      sides[i] =
         nir_bcsel(b, nir_feq_imm(b, triangle->weights[i], 0),
                   nir_bcsel(b, nir_feq_imm(b, first, 0), second, first), triangle->weights[i]);
   }
   nir_def *wins = nir_ior(b, nir_fgt_imm(b, valk_least_of_3(b, nir_vec(b, sides, 3)), 0),
                           nir_flt_imm(b, valk_greatest_of_3(b, nir_vec(b, sides, 3)), 0));
   nir_pop_if(b, NULL);
   return nir_if_phi(b, wins, otherwise);
}

/* The component of `v` on the axis along which the ray is fastest. */
static nir_def *
major(nir_builder *b, const struct valk_ray_frame *ray, nir_def *v)
{
   nir_def *scales = nir_fabs(b, ray->inverse);
   nir_def *x = nir_channel(b, scales, 0), *y = nir_channel(b, scales, 1);
   return nir_bcsel(b, nir_flt(b, nir_channel(b, scales, 2), nir_fmin(b, x, y)),
                    nir_channel(b, v, 2),
                    nir_bcsel(b, nir_flt(b, y, x), nir_channel(b, v, 1), nir_channel(b, v, 0)));
}

struct valk_triangle_test
valk_test_triangle(nir_builder *b, const struct valk_ray_frame *ray, struct valk_interval interval,
                   const struct valk_projection *triangle)
{
   nir_def *is_inside = wins_ties(b, triangle);
   nir_def *const *weights = triangle->weights;
   nir_def *area = nir_fadd(b, nir_fadd(b, weights[0], weights[1]), weights[2]);
   nir_def *barycentrics = nir_fmul(b, nir_vec2(b, weights[1], weights[2]), nir_frcp(b, area));

   /* However thin the triangle, this lies between its vertices. With no area it is a NaN. */
   nir_def *first = major(b, ray, triangle->vertices[0]), *depth = first;
   for (unsigned i = 0; i < 2; i++) {
      nir_def *edge = nir_fsub(b, major(b, ray, triangle->vertices[1 + i]), first);
      depth = nir_ffma(b, nir_channel(b, barycentrics, i), edge, depth);
   }

   nir_def *t = nir_fmul(b, depth, major(b, ray, ray->inverse));
   nir_def *is_within = nir_iand(b, nir_flt(b, interval.t_min, t), nir_flt(b, t, interval.t_max));
   return (struct valk_triangle_test){nir_iand(b, is_inside, is_within), nir_fgt_imm(b, area, 0), t,
                                      barycentrics};
}
