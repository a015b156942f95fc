/* SPDX-License-Identifier: MIT */
/* All of traversal.h but the walk itself. */

#include "src/lower/rays/state.h"

const glsl_type *
valk_traversal_type(void)
{
#define MEMBER(member, words) [member] = {glsl_uvec_type(words), #member}
   const glsl_struct_field fields[] = {
      MEMBER(RAY_STRUCTURE, 1),
      MEMBER(RAY_FLAGS, 1),
      MEMBER(RAY_CULL_MASK, 1),
      MEMBER(RAY_ORIGIN, 3),
      MEMBER(RAY_DIRECTION, 3),
      MEMBER(RAY_T_MIN, 1),
      MEMBER(RAY_T_MAX, 1),
      MEMBER(AT_LINK, 1),
      MEMBER(AT_STRUCTURE, 1),
      MEMBER(AT_INSTANCE, 1),
      MEMBER(FRAME_ORIGIN, 3),
      MEMBER(FRAME_INVERSE, 3),
      MEMBER(FRAME_START, 3),
      MEMBER(FRAME_ACROSS, 2),
      MEMBER(FRAME_UP, 3),
      MEMBER(CANDIDATE_LEAF, 1),
      MEMBER(CANDIDATE_T, 1),
      MEMBER(CANDIDATE_BARYCENTRICS, 2),
      MEMBER(COMMITTED_LEAF, 1),
      MEMBER(COMMITTED_INSTANCE, 1),
      MEMBER(COMMITTED_BARYCENTRICS, 2),
      MEMBER(STACK_HEIGHT, 1),

      /* The stride has valk_lower_variables put it in scratch, small as it is. */
      [STACK] = {glsl_array_type(glsl_uint_type(), VALK_STACK_ENTRIES, VALK_STACK_ENTRY_B),
                 "STACK"},
   };
#undef MEMBER
   return glsl_struct_type(fields, ARRAY_SIZE(fields), "traversal", false);
}

/* The mask changes no height, and spares the access the clamp of valk_clamp_offsets. */
nir_deref_instr *
valk_stack_top(nir_builder *b, nir_deref_instr *stack, nir_def *height_B)
{
   height_B = nir_iand_imm(b, height_B, (VALK_STACK_ENTRIES - 1) * VALK_STACK_ENTRY_B);
   return nir_build_deref_array(b, stack, nir_udiv_imm(b, height_B, VALK_STACK_ENTRY_B));
}

void
valk_enter_world(nir_builder *b, nir_deref_instr *state)
{
   const struct valk_ray ray = valk_traversal_ray(b, state);
   const struct valk_ray_frame frame = valk_make_ray_frame(b, ray.origin, ray.direction);
   valk_set(b, state, AT_STRUCTURE, ray.structure);
   valk_set(b, state, FRAME_INVERSE, frame.inverse);
   valk_set(b, state, FRAME_START, frame.start);
}

void
valk_enter_instance(nir_builder *b, nir_deref_instr *state, nir_def *instance)
{
   const struct valk_ray ray = valk_traversal_ray(b, state);
   nir_def *origin = valk_point_to_object(b, instance, ray.origin);
   const struct valk_ray_frame frame =
      valk_make_ray_frame(b, origin, valk_direction_to_object(b, instance, ray.direction));
   nir_def *flags = nir_iand_imm(b, valk_read_instance_flags(b, instance), VALK_LOW_BITS);

   valk_set(b, state, AT_STRUCTURE, valk_read_member(b, instance, instance, structure, 1));
   valk_set(b, state, AT_INSTANCE, nir_ior(b, instance, flags));
   valk_set(b, state, FRAME_ORIGIN, frame.origin);
   valk_set(b, state, FRAME_INVERSE, frame.inverse);
   valk_set(b, state, FRAME_START, frame.start);
   valk_set(b, state, FRAME_ACROSS, frame.across);
   valk_set(b, state, FRAME_UP, frame.up);
}

struct valk_ray_frame
valk_get_frame(nir_builder *b, nir_deref_instr *state)
{
   struct valk_ray_frame frame;
   frame.origin = valk_get(b, state, FRAME_ORIGIN);
   frame.inverse = valk_get(b, state, FRAME_INVERSE);
   frame.start = valk_get(b, state, FRAME_START);
   frame.across = valk_get(b, state, FRAME_ACROSS);
   frame.up = valk_get(b, state, FRAME_UP);
   return frame;
}

void
valk_traversal_begin(nir_builder *b, nir_deref_instr *state, const struct valk_ray *ray)
{
   const bool was_exact = b->exact;
   b->exact = true;

   valk_set(b, state, RAY_STRUCTURE, ray->structure);
   valk_set(b, state, RAY_FLAGS, ray->flags);
   valk_set(b, state, RAY_CULL_MASK, ray->cull_mask);
   valk_set(b, state, RAY_ORIGIN, ray->origin);
   valk_set(b, state, RAY_DIRECTION, ray->direction);
   valk_set(b, state, RAY_T_MIN, ray->t_min);
   valk_set(b, state, RAY_T_MAX, ray->t_max);
   valk_enter_world(b, state);

   nir_def *height_B = nir_imm_int(b, 0);
   valk_set(b, state, STACK_HEIGHT, height_B);
   nir_store_deref(b, valk_stack_top(b, nir_build_deref_struct(b, state, STACK), height_B),
                   nir_imm_int(b, VALK_LINK_END), 1);

   /* So that a shader which asks about a hit that it does not have reads something. */
   valk_set(b, state, COMMITTED_LEAF, ray->structure);
   valk_set(b, state, COMMITTED_INSTANCE, ray->structure);
   valk_set(b, state, CANDIDATE_LEAF, ray->structure);
   valk_set(b, state, AT_INSTANCE, ray->structure);

   /* A ray from NaN is invalid, but is easily made, and would be inside every box. */
   nir_def *can_hit = nir_iand(b, nir_ine_imm(b, ray->structure, 0),
                               nir_ball(b, nir_feq(b, ray->origin, ray->origin)));
   valk_set(b, state, AT_LINK,
            nir_bcsel(b, can_hit, nir_imm_int(b, VALK_BVH_ROOT), nir_imm_int(b, VALK_LINK_END)));
   b->exact = was_exact;
}

void
valk_traversal_terminate(nir_builder *b, nir_deref_instr *state)
{
   valk_set(b, state, AT_LINK, nir_imm_int(b, VALK_LINK_END));
}

static void
commit(nir_builder *b, nir_deref_instr *state, nir_def *t)
{
   valk_set(b, state, RAY_T_MAX, t);
   valk_set(b, state, COMMITTED_LEAF, valk_get(b, state, CANDIDATE_LEAF));
   valk_set(b, state, COMMITTED_INSTANCE, valk_get(b, state, AT_INSTANCE));

   nir_push_if(
      b, nir_test_mask(b, valk_get(b, state, RAY_FLAGS), SpvRayFlagsTerminateOnFirstHitKHRMask));
   valk_traversal_terminate(b, state);
   nir_pop_if(b, NULL);
}

void
valk_traversal_commit_triangle(nir_builder *b, nir_deref_instr *state)
{
   valk_set(b, state, COMMITTED_BARYCENTRICS, valk_get(b, state, CANDIDATE_BARYCENTRICS));
   commit(b, state, valk_get(b, state, CANDIDATE_T));
}

void
valk_traversal_commit_aabb(nir_builder *b, nir_deref_instr *state, nir_def *t)
{
   commit(b, state, t);
}

struct valk_ray
valk_traversal_ray(nir_builder *b, nir_deref_instr *state)
{
   struct valk_ray ray;
   ray.structure = valk_get(b, state, RAY_STRUCTURE);
   ray.flags = valk_get(b, state, RAY_FLAGS);
   ray.cull_mask = valk_get(b, state, RAY_CULL_MASK);
   ray.origin = valk_get(b, state, RAY_ORIGIN);
   ray.direction = valk_get(b, state, RAY_DIRECTION);
   ray.t_min = valk_get(b, state, RAY_T_MIN);
   ray.t_max = valk_get(b, state, RAY_T_MAX);
   return ray;
}

struct valk_hit
valk_traversal_hit(nir_builder *b, nir_deref_instr *state, bool is_committed)
{
   nir_def *leaf = valk_get(b, state, is_committed ? COMMITTED_LEAF : CANDIDATE_LEAF);
   nir_def *instance = valk_get(b, state, is_committed ? COMMITTED_INSTANCE : AT_INSTANCE);

   struct valk_hit hit;
   hit.kind = nir_iand_imm(b, leaf, VALK_LEAF_FRONT - 1);
   hit.t = valk_get(b, state, is_committed ? RAY_T_MAX : CANDIDATE_T);
   hit.leaf = nir_iand_imm(b, leaf, ~VALK_LOW_BITS);
   hit.instance = nir_iand_imm(b, instance, ~VALK_LOW_BITS);
   hit.barycentrics =
      valk_get(b, state, is_committed ? COMMITTED_BARYCENTRICS : CANDIDATE_BARYCENTRICS);
   hit.is_front = nir_test_mask(b, leaf, VALK_LEAF_FRONT);
   return hit;
}
