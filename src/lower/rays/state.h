/* SPDX-License-Identifier: MIT */
/* What a traversal keeps between its steps. */

#pragma once

#include "src/lower/rays/intersect.h"
#include "src/lower/rays/nodes.h"
#include "src/lower/rays/traversal.h"

#define VALK_STACK_ENTRIES 32
#define VALK_STACK_ENTRY_B 4

/* Flags in a link, beside its kind: on a leaf that has been dealt with, and on any node to climb
 * from. */
#define VALK_LINK_VISITED  4u
#define VALK_LINK_CLIMBING 8u

/* Links to no node. */
#define VALK_LINK_END  VALK_LINK_VISITED
#define VALK_LINK_FULL (VALK_LINK_VISITED | VALK_LINK_CLIMBING)

/* A node's address leaves four bits free. A leaf's hold its valk_hit_kind and this. */
#define VALK_LEAF_FRONT 4u
#define VALK_LOW_BITS   VALK_BVH_KIND_MASK

enum valk_traversal_member {
   /* These never change. */
   RAY_STRUCTURE,
   RAY_FLAGS,
   RAY_CULL_MASK,
   RAY_ORIGIN,
   RAY_DIRECTION,
   RAY_T_MIN,

   RAY_T_MAX,

   /* The next link, the structure that it is in, and the ray in that one's space. */
   AT_LINK,
   AT_STRUCTURE,
   AT_INSTANCE, /* its address, with its flags in the low bits */
   FRAME_ORIGIN,
   FRAME_INVERSE,
   FRAME_START,
   FRAME_ACROSS,
   FRAME_UP,

   CANDIDATE_LEAF,
   CANDIDATE_T,
   CANDIDATE_BARYCENTRICS,
   COMMITTED_LEAF,
   COMMITTED_INSTANCE,
   COMMITTED_BARYCENTRICS,

   STACK_HEIGHT, /* the offset of the top entry, in bytes */
   STACK,
};

static inline nir_def *
valk_get(nir_builder *b, nir_deref_instr *state, enum valk_traversal_member member)
{
   return nir_load_deref(b, nir_build_deref_struct(b, state, member));
}

static inline void
valk_set(nir_builder *b, nir_deref_instr *state, enum valk_traversal_member member, nir_def *value)
{
   nir_store_deref(b, nir_build_deref_struct(b, state, member), value, ~0u);
}

nir_deref_instr *valk_stack_top(nir_builder *b, nir_deref_instr *stack, nir_def *height_B);

void valk_enter_world(nir_builder *b, nir_deref_instr *state);
void valk_enter_instance(nir_builder *b, nir_deref_instr *state, nir_def *instance);
struct valk_ray_frame valk_get_frame(nir_builder *b, nir_deref_instr *state);
