/* SPDX-License-Identifier: MIT */
/*
 * What two stages that will only ever run together gain from knowing each other. Those that have
 * the fixed layout of records or varyings take a vector for each location, so their locations are
 * chosen anew. And a fragment shader need not interpolate what its vertex shader sets to a
 * constant.
 */

#include "src/compiler/compile.h"

static void
drop_unused(nir_shader *nir, nir_variable_mode mode)
{
   NIR_PASS(_, nir, nir_lower_global_vars_to_local);
   NIR_PASS(_, nir, nir_lower_vars_to_ssa);
   NIR_PASS(_, nir, nir_copy_prop);
   NIR_PASS(_, nir, nir_opt_dce);
   NIR_PASS(_, nir, nir_remove_dead_variables, mode | nir_var_function_temp, NULL);
}

/* NIR's linker moves only scalars of 32 bits, which vectors can be split into. */
static bool
has_plain_varyings(nir_shader *nir, nir_variable_mode mode)
{
   nir_foreach_variable_with_modes(variable, nir, mode) {
      const glsl_type *type = nir_is_arrayed_io(variable, nir->info.stage)
                                 ? glsl_get_array_element(variable->type)
                                 : variable->type;
      if (variable->data.location >= VARYING_SLOT_VAR0 &&
          !(glsl_type_is_vector_or_scalar(type) && glsl_type_is_32bit(type)))
         return false;
   }
   return true;
}

static bool
can_split(nir_shader *nir, nir_variable_mode mode)
{
   valk_promote_variables(nir);
   NIR_PASS(_, nir, nir_lower_array_deref_of_vec, mode, NULL,
            nir_lower_direct_array_deref_of_vec_load | nir_lower_indirect_array_deref_of_vec_load |
               nir_lower_direct_array_deref_of_vec_store |
               nir_lower_indirect_array_deref_of_vec_store);
   NIR_PASS(_, nir, nir_opt_dce);
   return has_plain_varyings(nir, mode);
}

void
valk_link_varyings(nir_shader *producer, nir_shader *consumer)
{
   /* Transform feedback takes whole variables, and streams may share a location. */
   if (producer->info.has_transform_feedback_varyings ||
       (producer->info.stage == MESA_SHADER_GEOMETRY && producer->info.gs.active_stream_mask > 1) ||
       !can_split(producer, nir_var_shader_out) || !can_split(consumer, nir_var_shader_in))
      return;

   NIR_PASS(_, producer, nir_lower_io_to_scalar_early, nir_var_shader_out);
   NIR_PASS(_, consumer, nir_lower_io_to_scalar_early, nir_var_shader_in);
   drop_unused(producer, nir_var_shader_out);
   drop_unused(consumer, nir_var_shader_in);

   nir_remove_unused_varyings(producer, consumer);
   drop_unused(producer, nir_var_shader_out);
   drop_unused(consumer, nir_var_shader_in);
   nir_compact_varyings(producer, consumer, true);

   /* Accesses to records are joined later, but those to varyings are not. */
   if (consumer->info.stage == MESA_SHADER_FRAGMENT) {
      NIR_PASS(_, consumer, nir_lower_io_to_vector, nir_var_shader_in);
      drop_unused(consumer, nir_var_shader_in);
   }
}

/* By location, from VARYING_SLOT_VAR0. What is never set is zero. */
struct constants {
   uint8_t varying_components[VALK_MAX_VARYINGS];
   uint32_t values[VALK_MAX_VARYINGS][4];
};

static bool
is_plain(const nir_deref_instr *deref)
{
   return deref->deref_type == nir_deref_type_var && glsl_type_is_vector_or_scalar(deref->type) &&
          glsl_type_is_32bit(deref->type) &&
          deref->var->data.location_frac + glsl_get_vector_elements(deref->type) <= 4;
}

static void
note_store(struct constants *known, const nir_intrinsic_instr *store, const nir_variable *output)
{
   const unsigned index = output->data.location - VARYING_SLOT_VAR0;
   if (index >= VALK_MAX_VARYINGS)
      return;
   if (!is_plain(nir_src_as_deref(store->src[0]))) {
      memset(&known->varying_components[index], 0xf,
             MIN2(glsl_count_attribute_slots(output->type, false), VALK_MAX_VARYINGS - index));
      return;
   }

   u_foreach_bit(c, nir_intrinsic_write_mask(store)) {
      const nir_scalar value = nir_scalar_resolved(store->src[1].ssa, c);
      const unsigned component = output->data.location_frac + c;
      if (nir_scalar_is_const(value))
         known->values[index][component] = nir_scalar_as_uint(value);
      else if (!nir_scalar_is_undef(value))
         known->varying_components[index] |= BITFIELD_BIT(component);
   }
}

/* Without a position nothing is drawn, and no varying is stored: see lower_vertex_outputs.c. */
static struct constants
find_constants(nir_shader *vertex)
{
   struct constants known = {0};
   bool has_position = false;
   nir_foreach_instr(instr, nir_impl_last_block(nir_shader_get_entrypoint(vertex))) {
      const nir_intrinsic_instr *store =
         instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
      if (store == NULL || store->intrinsic != nir_intrinsic_store_deref ||
          nir_src_as_deref(store->src[0])->modes != nir_var_shader_out)
         continue;

      const nir_variable *output = nir_intrinsic_get_var(store, 0);
      assert(output->num_members == 0);
      has_position |= output->data.location == VARYING_SLOT_POS;
      note_store(&known, store, output);
   }
   return has_position ? known : (struct constants){0};
}

static bool
fold_load(nir_builder *b, nir_intrinsic_instr *load, void *data)
{
   const struct constants *known = data;
   const nir_deref_instr *deref =
      load->intrinsic == nir_intrinsic_load_deref ? nir_src_as_deref(load->src[0]) : NULL;
   if (deref == NULL || deref->modes != nir_var_shader_in || !is_plain(deref))
      return false;

   const unsigned index = deref->var->data.location - VARYING_SLOT_VAR0;
   const unsigned first = deref->var->data.location_frac, count = load->def.num_components;
   if (index >= VALK_MAX_VARYINGS ||
       (BITFIELD_RANGE(first, count) & ~known->varying_components[index]) == 0)
      return false;

   b->cursor = nir_after_instr(&load->instr);
   nir_scalar components[4];
   for (unsigned c = 0; c < count; c++) {
      components[c] =
         known->varying_components[index] & BITFIELD_BIT(first + c)
            ? nir_get_scalar(&load->def, c)
            : nir_get_scalar(nir_imm_int(b, (int32_t)known->values[index][first + c]), 0);
   }
   nir_def *value = nir_vec_scalars(b, components, count);
   nir_def_rewrite_uses_after(&load->def, value, value->parent_instr);
   return true;
}

/* The fragment shader then reads fewer components, and so the vertex shader stores fewer. */
void
valk_link_constants(nir_shader *vertex, nir_shader *fragment)
{
   /* That leaves all stores of outputs in the last block. */
   valk_promote_variables(vertex);
   struct constants known = find_constants(vertex);
   NIR_PASS(_, fragment, nir_shader_intrinsics_pass, fold_load, nir_metadata_control_flow, &known);
}
