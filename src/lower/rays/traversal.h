/* SPDX-License-Identifier: MIT */
/*
 * Builds the NIR that takes a ray through the tree of src/abi/bvh.h, for ray queries and for ray
 * pipelines. A traversal stops at each candidate that a shader must decide on, and can be resumed.
 *
 * Its state is a Function variable of valk_traversal_type(), or an element of an array of them, so
 * this runs before valk_lower_variables. Flags that are constant then fold away, with all that
 * they rule out. Each function may add control flow. An address is one word.
 */

#pragma once

#include "src/lower/lower.h"

/* Marks the loads from a tree, by which valk_describe_workload knows a traversal's loops. */
#define VALK_ACCESS_TREE ((enum gl_access_qualifier)(1 << 25))

struct valk_ray {
   nir_def *structure; /* the address of the top level, or 0 to miss */
   nir_def *flags;     /* SpvRayFlagsMask */
   nir_def *cull_mask; /* only its low byte counts */
   nir_def *origin, *direction;
   nir_def *t_min, *t_max;
};

/* As a committed intersection's type in SPIR-V. */
enum valk_hit_kind {
   VALK_HIT_NONE,
   VALK_HIT_TRIANGLE,
   VALK_HIT_AABB,
};

/* With the ray, this gives every built-in, and it may outlive the traversal. */
struct valk_hit {
   nir_def *kind;
   nir_def *t;               /* for no hit, or a candidate AABB, where the ray now ends */
   nir_def *leaf, *instance; /* their addresses */
   nir_def *barycentrics;    /* of a triangle */
   nir_def *is_front;        /* of a triangle, as a boolean */
};

const glsl_type *valk_traversal_type(void);

void valk_traversal_begin(nir_builder *b, nir_deref_instr *state, const struct valk_ray *ray);

/*
 * Runs to the next AABB, or the next triangle that is not opaque, and returns whether there is one.
 * Opaque triangles are committed on the way. This is the large one: build it once.
 */
nir_def *valk_traversal_proceed(nir_builder *b, nir_deref_instr *state);

/* These commit the candidate, and end the traversal if the ray's flags say so. */
void valk_traversal_commit_triangle(nir_builder *b, nir_deref_instr *state);
void valk_traversal_commit_aabb(nir_builder *b, nir_deref_instr *state, nir_def *t);

void valk_traversal_terminate(nir_builder *b, nir_deref_instr *state);

/* Its t_max is the committed hit's t, once there is one. */
struct valk_ray valk_traversal_ray(nir_builder *b, nir_deref_instr *state);

/* The committed hit, or the candidate. */
struct valk_hit valk_traversal_hit(nir_builder *b, nir_deref_instr *state, bool is_committed);

/*
 * Any value but the intersection's type. `column` is of a matrix, or is a triangle's vertex. Only
 * the members that the value depends on are read, and the others may be NULL.
 */
nir_def *valk_hit_value(nir_builder *b, const struct valk_ray *ray, const struct valk_hit *hit,
                        nir_ray_query_value value, unsigned column);
