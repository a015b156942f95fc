/* SPDX-License-Identifier: MIT */
/* The built-ins of the ray stages. Most are what a ray query would answer. */

#include "src/lower/memory/access.h"
#include "src/lower/ray_stages/kernel.h"

#define AS(builtin, value) {nir_intrinsic_load_##builtin, nir_ray_query_value_##value}

static const struct question {
   nir_intrinsic_op op;
   nir_ray_query_value value;
} questions[] = {
   AS(ray_flags, flags),
   AS(ray_t_min, tmin),
   AS(ray_t_max, intersection_t),
   AS(ray_world_origin, world_ray_origin),
   AS(ray_world_direction, world_ray_direction),
   AS(ray_object_origin, intersection_object_ray_origin),
   AS(ray_object_direction, intersection_object_ray_direction),
   AS(ray_object_to_world, intersection_object_to_world),
   AS(ray_world_to_object, intersection_world_to_object),
   AS(ray_instance_custom_index, intersection_instance_custom_index),
   AS(ray_geometry_index, intersection_geometry_index),
   AS(ray_triangle_vertex_positions, intersection_triangle_vertex_positions),
   AS(instance_id, intersection_instance_id),
   AS(primitive_id, intersection_primitive_index),
};

static const struct question *
find_question(const nir_intrinsic_instr *intr)
{
   for (size_t i = 0; i < ARRAY_SIZE(questions); i++) {
      if (questions[i].op == intr->intrinsic)
         return &questions[i];
   }
   return NULL;
}

bool
valk_is_ray_builtin(const nir_intrinsic_instr *intr)
{
   return find_question(intr) != NULL || intr->intrinsic == nir_intrinsic_load_ray_hit_kind ||
          intr->intrinsic == nir_intrinsic_load_cull_mask;
}

/* Only an invalid module reads what its stage lacks. That is left for the last pass to refuse. */
static nir_def *
ask(nir_builder *b, const struct valk_activation *activation, const nir_intrinsic_instr *intr)
{
   const struct question *question = find_question(intr);
   if (question == NULL || activation->ray == NULL)
      return NULL;

   return valk_hit_value(b, activation->ray, activation->hit, question->value,
                         nir_intrinsic_has_column(intr) ? nir_intrinsic_column(intr) : 0);
}

nir_def *
valk_build_ray_builtin(struct valk_ray_kernel *k, const struct valk_activation *activation,
                       const nir_intrinsic_instr *intr)
{
   nir_builder *b = &k->b;
   switch (intr->intrinsic) {
   case nir_intrinsic_load_ray_launch_id:
      return k->launch_id;
   case nir_intrinsic_load_ray_launch_size:
      return valk_launch_value(b, 3, size);
   case nir_intrinsic_load_shader_record_ptr:
      return valk_widen_address(
         b, nir_iadd_imm(b, activation->record, sizeof(struct valk_group_handle)));
   case nir_intrinsic_load_ray_hit_kind:
      return activation->hit_kind;
   case nir_intrinsic_load_cull_mask:
      return activation->ray != NULL ? activation->ray->cull_mask : NULL;
   default:
      return ask(b, activation, intr);
   }
}
