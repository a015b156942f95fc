/* SPDX-License-Identifier: MIT */
/* What a traversal, and a shader that asks about a hit, read from the tree. */

#include "src/lower/rays/nodes.h"

#include "src/lower/rays/traversal.h"

#define ROW_B      16
#define TO_OBJECT  offsetof(struct valk_bvh_instance, world_to_object)
#define TO_WORLD   offsetof(struct valk_bvh_instance, object_to_world)
#define FIELD_MASK BITFIELD_MASK(VALK_INSTANCE_FIELD_BITS)

nir_def *
valk_read_node(nir_builder *b, nir_def *node, unsigned offset_B, unsigned words)
{
   nir_def *parts[4];
   assert(words <= ARRAY_SIZE(parts));
   for (unsigned i = 0; i < words; i++, offset_B += 4) {
      nir_def *address = nir_iadd_imm(b, nir_u2u64(b, node), offset_B);
      parts[i] = nir_build_load_global(
         b, 1, 32, address, .access = ACCESS_NON_WRITEABLE | ACCESS_CAN_REORDER | VALK_ACCESS_TREE,
         .align_mul = ROW_B, .align_offset = offset_B % ROW_B);
   }
   return nir_vec(b, parts, words);
}

nir_def *
valk_read_vertex(nir_builder *b, nir_def *triangle, unsigned vertex)
{
   return valk_read_node(
      b, triangle, offsetof(struct valk_bvh_triangle, vertices) + vertex * sizeof(float[3]), 3);
}

nir_def *
valk_read_instance_flags(nir_builder *b, nir_def *instance)
{
   return nir_ushr_imm(b, valk_read_member(b, instance, instance, record_offset_and_flags, 1),
                       VALK_INSTANCE_FIELD_BITS);
}

static nir_def *
read_column(nir_builder *b, nir_def *instance, unsigned matrix_B, unsigned column)
{
   nir_def *rows[3];
   for (unsigned row = 0; row < 3; row++)
      rows[row] = valk_read_node(b, instance, matrix_B + row * ROW_B + column * sizeof(float), 1);
   return nir_vec(b, rows, 3);
}

nir_def *
valk_direction_to_object(nir_builder *b, nir_def *instance, nir_def *direction)
{
   nir_def *sum = nir_fmul(b, read_column(b, instance, TO_OBJECT, 0), nir_channel(b, direction, 0));
   for (unsigned i = 1; i < 3; i++)
      sum = nir_ffma(b, read_column(b, instance, TO_OBJECT, i), nir_channel(b, direction, i), sum);
   return sum;
}

nir_def *
valk_point_to_object(nir_builder *b, nir_def *instance, nir_def *point)
{
   nir_def *sum = read_column(b, instance, TO_OBJECT, 3);
   for (unsigned i = 0; i < 3; i++)
      sum = nir_ffma(b, read_column(b, instance, TO_OBJECT, i), nir_channel(b, point, i), sum);
   return sum;
}

static nir_def *
overrule(nir_builder *b, nir_def *value, nir_def *flags, uint32_t to_true, uint32_t to_false)
{
   return nir_ior(b, nir_test_mask(b, flags, to_true),
                  nir_iand(b, value, nir_inot(b, nir_test_mask(b, flags, to_false))));
}

/* Vulkan, "Ray Opacity Culling": the ray overrules the instance, and that the geometry. */
nir_def *
valk_is_opaque(nir_builder *b, nir_def *leaf, nir_def *instance_flags, nir_def *ray_flags)
{
   static_assert(VALK_BVH_OPAQUE == 1u << 31, "it is the sign");
   nir_def *is_opaque = nir_ilt_imm(b, valk_read_member(b, leaf, triangle, geometry, 1), 0);
   is_opaque = overrule(b, is_opaque, instance_flags, VK_GEOMETRY_INSTANCE_FORCE_OPAQUE_BIT_KHR,
                        VK_GEOMETRY_INSTANCE_FORCE_NO_OPAQUE_BIT_KHR);
   return overrule(b, is_opaque, ray_flags, SpvRayFlagsOpaqueKHRMask, SpvRayFlagsNoOpaqueKHRMask);
}

static nir_def *
instance_value(nir_builder *b, const struct valk_ray *ray, nir_def *instance,
               nir_ray_query_value value, unsigned column)
{
   switch (value) {
   case nir_ray_query_value_intersection_instance_custom_index:
      return nir_iand_imm(b, valk_read_member(b, instance, instance, custom_index_and_mask, 1),
                          FIELD_MASK);
   case nir_ray_query_value_intersection_instance_sbt_index:
      return nir_iand_imm(b, valk_read_member(b, instance, instance, record_offset_and_flags, 1),
                          FIELD_MASK);
   case nir_ray_query_value_intersection_instance_id:
      return valk_read_member(b, instance, instance, index, 1);
   case nir_ray_query_value_intersection_object_ray_origin:
      return valk_point_to_object(b, instance, ray->origin);
   case nir_ray_query_value_intersection_object_ray_direction:
      return valk_direction_to_object(b, instance, ray->direction);
   case nir_ray_query_value_intersection_object_to_world:
      return read_column(b, instance, TO_WORLD, column);
   case nir_ray_query_value_intersection_world_to_object:
      return read_column(b, instance, TO_OBJECT, column);
   default:
      unreachable("the intersection's type is the caller's to work out");
   }
}

nir_def *
valk_hit_value(nir_builder *b, const struct valk_ray *ray, const struct valk_hit *hit,
               nir_ray_query_value value, unsigned column)
{
   static_assert(offsetof(struct valk_bvh_triangle, vertices) ==
                    offsetof(struct valk_bvh_aabb, low),
                 "both kinds of primitive start alike");

   switch (value) {
   case nir_ray_query_value_tmin:
      return ray->t_min;
   case nir_ray_query_value_flags:
      return ray->flags;
   case nir_ray_query_value_world_ray_origin:
      return ray->origin;
   case nir_ray_query_value_world_ray_direction:
      return ray->direction;
   case nir_ray_query_value_intersection_t:
      return hit->t;
   case nir_ray_query_value_intersection_barycentrics:
      return hit->barycentrics;
   case nir_ray_query_value_intersection_front_face:
      return hit->is_front;
   case nir_ray_query_value_intersection_primitive_index:
      return valk_read_member(b, hit->leaf, triangle, primitive, 1);
   case nir_ray_query_value_intersection_geometry_index:
      return nir_iand_imm(b, valk_read_member(b, hit->leaf, triangle, geometry, 1),
                          ~VALK_BVH_OPAQUE);
   case nir_ray_query_value_intersection_triangle_vertex_positions:
      return valk_read_vertex(b, hit->leaf, column);
   case nir_ray_query_value_intersection_candidate_aabb_opaque:
      return valk_is_opaque(b, hit->leaf, valk_read_instance_flags(b, hit->instance), ray->flags);
   default:
      return instance_value(b, ray, hit->instance, value, column);
   }
}
