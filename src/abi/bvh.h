/* SPDX-License-Identifier: MIT */
/*
 * An acceleration structure in memory, for C and for GLSL with the scalar layout. It is a header,
 * then the branches of a binary tree with the root first, then the leaves. Only an instance holds
 * an address, so a structure can be copied as it is.
 *
 * A load moves 16 bytes and costs a cycle for each line that the warp touches, so a branch and a
 * triangle each fit in three. Every node starts with the link to its parent, by which a refit
 * climbs, and a traversal that has outrun its stack.
 */

#ifndef VALK_BVH_H
#define VALK_BVH_H

#ifdef __STDC__
#include <assert.h>
#include <math.h>
#include <stdint.h>

#include "util/u_math.h"

#define VALK_BVH_FUNCTION static inline
#define VALK_BVH_BITS     fui
#define VALK_BVH_ABS      fabsf
typedef struct valk_bvh_slab valk_bvh_slab;
#else
#define VALK_BVH_FUNCTION
#define VALK_BVH_BITS floatBitsToUint
#define VALK_BVH_ABS  abs
#endif

/* A link is a node's offset from the header, a multiple of 16, with its kind in the low bits. */
#define VALK_BVH_BRANCH    0u
#define VALK_BVH_TRIANGLE  1u
#define VALK_BVH_AABB      2u
#define VALK_BVH_INSTANCE  3u
#define VALK_BVH_KIND_MASK 15u

/* The root's parent, or a child that is missing, whose box should be empty. */
#define VALK_BVH_NO_LINK 0u

#define VALK_BVH_HEADER_B    64u
#define VALK_BVH_BRANCH_B    48u
#define VALK_BVH_PRIMITIVE_B 48u /* a triangle or an AABB */
#define VALK_BVH_INSTANCE_B  128u

/* The root is always a branch, even with one leaf or none. */
#define VALK_BVH_ROOT VALK_BVH_HEADER_B

/* For Mesa's bvh_bounds_offset. */
#define VALK_BVH_BOUNDS_OFFSET 0u

/* Beside a geometry's index, as in Mesa's intermediate tree. */
#define VALK_BVH_OPAQUE 0x80000000u

/* A traversal reads none of this. */
struct valk_bvh_header {
   float low[3], high[3]; /* exact, and zeros if nothing is inside */

   uint32_t size_B; /* up to the end of the last leaf */
   uint32_t serialized_size_B;
   uint32_t branch_count;
   uint32_t leaf_count;
   uint32_t leaf_offset_B;
   uint32_t leaf_kind;
   uint32_t instance_count; /* of the addresses that serialisation lists */
   uint32_t reserved[3];
};

/* It holds its children's boxes, each as three slabs. */
struct valk_bvh_branch {
   uint32_t parent;
   uint32_t children[2];
   uint32_t radii[3]; /* for each axis: child 0's in the low half, and child 1's in the high */
   float centers[2][3];
};

struct valk_bvh_triangle {
   uint32_t parent;
   uint32_t primitive;
   uint32_t geometry; /* with VALK_BVH_OPAQUE */
   float vertices[3][3];
};

struct valk_bvh_aabb {
   uint32_t parent;
   uint32_t primitive;
   uint32_t geometry; /* with VALK_BVH_OPAQUE */
   float low[3], high[3];
   uint32_t reserved[3];
};

/* The words with two fields, and the rows, are as in VkAccelerationStructureInstanceKHR. */
struct valk_bvh_instance {
   uint32_t parent;
   uint32_t structure; /* the address of its header, or 0 if the instance is inactive */
   uint32_t custom_index_and_mask;
   uint32_t record_offset_and_flags;
   float world_to_object[3][4];
   float object_to_world[3][4];
   uint32_t index;
   uint32_t reserved[3];
};

/*
 * A box along one axis. With a centre and a radius, a ray enters and leaves it by three FMAs,
 * whatever the sign of its direction. The radius is the high half of a float, and is negative if
 * the box is empty.
 */
struct valk_bvh_slab {
   float center;
   uint32_t radius;
};

#define VALK_BVH_EMPTY_RADIUS   0xff00u
#define VALK_BVH_ENDLESS_RADIUS 0x7f00u

/*
 * `longest_side` is of the whole box. The margin covers the rounding of the tests of boxes and of
 * triangles: see src/lower/rays/intersect.c. Rounding up adds as much as 1/64, so a refit should
 * join exact bounds, and not slabs. A NaN, or bounds the wrong way round, make an empty slab.
 */
VALK_BVH_FUNCTION valk_bvh_slab
valk_bvh_make_slab(float low, float high, float longest_side)
{
   const float farthest = 1e18f, least_margin = 1e-9f, relative_margin = 1e-6f;
   const float center = 0.5f * low + 0.5f * high;
   const float radius = 0.5f * high - 0.5f * low + least_margin +
                        relative_margin * (VALK_BVH_ABS(center) + longest_side);

   valk_bvh_slab slab;
   slab.center = 0.0f;
   slab.radius = low <= high ? VALK_BVH_ENDLESS_RADIUS : VALK_BVH_EMPTY_RADIUS;
   if (low <= high && VALK_BVH_ABS(center) < farthest && radius < farthest) {
      slab.center = center;
      slab.radius = (VALK_BVH_BITS(radius) + 0xffffu) >> 16;
   }
   return slab;
}

#ifdef __STDC__
static_assert(sizeof(struct valk_bvh_header) == VALK_BVH_HEADER_B, "");
static_assert(sizeof(struct valk_bvh_branch) == VALK_BVH_BRANCH_B, "");
static_assert(sizeof(struct valk_bvh_triangle) == VALK_BVH_PRIMITIVE_B, "");
static_assert(sizeof(struct valk_bvh_aabb) == VALK_BVH_PRIMITIVE_B, "");
static_assert(sizeof(struct valk_bvh_instance) == VALK_BVH_INSTANCE_B, "");
#endif

#endif
