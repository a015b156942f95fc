/* SPDX-License-Identifier: MIT */
/*
 * HitAttribute. The words are always registers: a triangle's barycentrics, or what an intersection
 * shader wrote. The next trace overwrites them, so a closest-hit shader that calls anything starts
 * by copying them to a private array, of which only what is read after a call goes to the stack.
 */

#include "src/lower/ray_stages/stage.h"

static bool
is_call(nir_builder *b, nir_intrinsic_instr *intr, void *found)
{
   *(bool *)found |= valk_call_data_src(intr) != NULL;
   return false;
}

static void
copy_at_start(nir_shader *nir, nir_variable *words)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   exec_node_remove(&words->node);
   words->data.mode = nir_var_function_temp;
   nir_function_impl_add_variable(impl, words);
   nir_fixup_deref_modes(nir);

   const unsigned count = glsl_get_length(words->type);
   nir_variable *given = valk_create_words(nir, VALK_WORDS_ATTRIBUTES, count);
   nir_builder b = nir_builder_at(nir_before_impl(impl));
   for (unsigned i = 0; i < count; i++)
      nir_store_array_var_imm(&b, words, i, nir_load_array_var_imm(&b, given, i), 1);
   nir_metadata_preserve(impl, nir_metadata_control_flow);
}

void
valk_lower_hit_attributes(nir_shader *nir)
{
   valk_turn_mode_into_words(nir, nir_var_ray_hit_attrib, VALK_WORDS_ATTRIBUTES);

   bool has_calls = false;
   nir_shader_intrinsics_pass(nir, is_call, nir_metadata_all, &has_calls);
   nir_variable *words =
      nir_find_variable_with_location(nir, nir_var_ray_hit_attrib, VALK_WORDS_ATTRIBUTES);
   if (has_calls && words != NULL)
      copy_at_start(nir, words);
}
