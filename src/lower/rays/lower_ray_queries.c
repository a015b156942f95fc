/* SPDX-License-Identifier: MIT */
/*
 * Gives each ray query a traversal's state, and builds its operations from traversal.h. The
 * frontend declares a query as a 64-bit integer, so a variable that holds any gets a twin with a
 * state in place of each. This runs before valk_lower_variables, which drops what goes unused.
 */

#include "compiler/spirv/spirv.h"
#include "src/lower/rays/traversal.h"

struct pass {
   struct valk_lowering *state;
   struct hash_table *twins;
};

static const glsl_type *
twin_type(void *mem_ctx, const glsl_type *type)
{
   if (glsl_type_is_array(type))
      return glsl_array_type(twin_type(mem_ctx, glsl_get_array_element(type)),
                             glsl_get_length(type), 0);
   if (!glsl_type_is_struct(type))
      return type == glsl_uint64_t_type() ? valk_traversal_type() : type;

   const unsigned count = glsl_get_length(type);
   glsl_struct_field *fields = ralloc_array(mem_ctx, glsl_struct_field, count);
   for (unsigned i = 0; i < count; i++) {
      fields[i] = *glsl_get_struct_field_data(type, i);
      fields[i].type = twin_type(mem_ctx, fields[i].type);
   }
   return glsl_struct_type(fields, count, glsl_get_type_name(type), false);
}

static nir_deref_instr *
state_of(nir_builder *b, struct pass *pass, nir_deref_instr *query)
{
   if (query->deref_type != nir_deref_type_var)
      return nir_build_deref_follower(b, state_of(b, pass, nir_deref_instr_parent(query)), query);

   struct hash_entry *twin = _mesa_hash_table_search(pass->twins, query->var);
   if (twin == NULL) {
      const glsl_type *type = twin_type(pass->twins, query->type);
      twin = _mesa_hash_table_insert(pass->twins, query->var,
                                     nir_local_variable_create(b->impl, type, query->var->name));
   }
   return nir_build_deref_var(b, twin->data);
}

static void
initialize(nir_builder *b, nir_deref_instr *query, const nir_src *operands)
{
   const struct valk_ray ray = {
      .structure = nir_u2u32(b, operands[1].ssa),
      .flags = operands[2].ssa,
      .cull_mask = operands[3].ssa,
      .origin = operands[4].ssa,
      .t_min = operands[5].ssa,
      .direction = operands[6].ssa,
      .t_max = operands[7].ssa,
   };
   valk_traversal_begin(b, query, &ray);
}

/* Vulkan, "Ray Closest Hit Determination": a hit beyond the closest is dropped. */
static void
generate(nir_builder *b, nir_deref_instr *query, nir_def *t)
{
   nir_push_if(b, nir_fge(b, valk_traversal_ray(b, query).t_max, t));
   valk_traversal_commit_aabb(b, query, t);
   nir_pop_if(b, NULL);
}

static nir_def *
answer(nir_builder *b, nir_deref_instr *query, const nir_intrinsic_instr *question)
{
   const bool is_committed = nir_intrinsic_committed(question);
   const nir_ray_query_value value = nir_intrinsic_ray_query_value(question);
   const struct valk_ray ray = valk_traversal_ray(b, query);
   const struct valk_hit hit = valk_traversal_hit(b, query, is_committed);
   if (value != nir_ray_query_value_intersection_type)
      return valk_hit_value(b, &ray, &hit, value, nir_intrinsic_column(question));

   return is_committed ? hit.kind : nir_b2i32(b, nir_ieq_imm(b, hit.kind, VALK_HIT_AABB));
}

static bool
is_on_query(const nir_intrinsic_instr *intr)
{
   return intr->intrinsic == nir_intrinsic_rq_initialize ||
          intr->intrinsic == nir_intrinsic_rq_proceed || intr->intrinsic == nir_intrinsic_rq_load ||
          intr->intrinsic == nir_intrinsic_rq_confirm_intersection ||
          intr->intrinsic == nir_intrinsic_rq_generate_intersection ||
          intr->intrinsic == nir_intrinsic_rq_terminate;
}

static bool
moves_query(nir_intrinsic_instr *intr)
{
   if (intr->intrinsic != nir_intrinsic_load_deref && intr->intrinsic != nir_intrinsic_store_deref)
      return false;

   const nir_variable *variable = nir_intrinsic_get_var(intr, 0);
   return variable != NULL && variable->data.ray_query &&
          glsl_without_array(variable->type) == glsl_uint64_t_type();
}

/* A query that is loaded as a value has a twin of its own, which keeps the state as it was then. */
static void
move_query(nir_builder *b, struct pass *pass, nir_intrinsic_instr *intr)
{
   b->cursor = nir_before_instr(&intr->instr);
   nir_deref_instr *query = state_of(b, pass, nir_src_as_deref(intr->src[0]));
   if (intr->intrinsic == nir_intrinsic_load_deref) {
      nir_variable *value = nir_local_variable_create(b->impl, query->type, "value");
      _mesa_hash_table_insert(pass->twins, &intr->def, value);
      nir_copy_deref(b, nir_build_deref_var(b, value), query);
      return;
   }

   const struct hash_entry *value = _mesa_hash_table_search(pass->twins, intr->src[1].ssa);
   if (value != NULL)
      nir_copy_deref(b, query, nir_build_deref_var(b, value->data));
   else
      valk_refuse(pass->state, VALK_ERROR_UNSUPPORTED, "ray-query", "a query is chosen as a value");
   nir_instr_remove(&intr->instr);
}

static bool
lower_operation(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   struct pass *pass = data;
   if (moves_query(intr)) {
      move_query(b, pass, intr);
      return true;
   }
   if (!is_on_query(intr))
      return false;

   nir_deref_instr *deref = nir_src_as_deref(intr->src[0]);
   if (deref == NULL || nir_deref_instr_get_variable(deref) == NULL) {
      valk_refuse(pass->state, VALK_ERROR_UNSUPPORTED, "ray-query", "a query is not a variable");
      return false;
   }

   b->cursor = nir_before_instr(&intr->instr);
   nir_deref_instr *query = state_of(b, pass, deref);
   if (intr->intrinsic == nir_intrinsic_rq_initialize)
      initialize(b, query, intr->src);
   else if (intr->intrinsic == nir_intrinsic_rq_proceed)
      nir_def_rewrite_uses(&intr->def, valk_traversal_proceed(b, query));
   else if (intr->intrinsic == nir_intrinsic_rq_load)
      nir_def_rewrite_uses(&intr->def, answer(b, query, intr));
   else if (intr->intrinsic == nir_intrinsic_rq_confirm_intersection)
      valk_traversal_commit_triangle(b, query);
   else if (intr->intrinsic == nir_intrinsic_rq_generate_intersection)
      generate(b, query, intr->src[1].ssa);
   else
      valk_traversal_terminate(b, query);
   nir_instr_remove(&intr->instr);
   return true;
}

static bool
has_queries(nir_shader *nir)
{
   nir_foreach_function_temp_variable(variable, nir_shader_get_entrypoint(nir)) {
      if (variable->data.ray_query)
         return true;
   }
   nir_foreach_variable_with_modes(variable, nir, nir_var_shader_temp) {
      if (variable->data.ray_query)
         return true;
   }
   return false;
}

bool
valk_lower_ray_queries(nir_shader *nir, struct valk_lowering *state)
{
   if (!has_queries(nir))
      return false;

   struct pass pass = {state, _mesa_pointer_hash_table_create(NULL)};
   nir_shader_intrinsics_pass(nir, lower_operation, nir_metadata_none, &pass);
   _mesa_hash_table_destroy(pass.twins, NULL);

   NIR_PASS(_, nir, nir_opt_dce);
   NIR_PASS(_, nir, nir_split_var_copies);
   NIR_PASS(_, nir, nir_lower_var_copies);
   NIR_PASS(_, nir, nir_split_struct_vars, nir_var_function_temp);
   NIR_PASS(_, nir, nir_lower_vars_to_ssa);
   return true;
}
