/* SPDX-License-Identifier: MIT */
/*
 * RayPayload and CallableData. NIR has both as private variables, and one that no call names stays
 * that. Any other becomes words that the caller owns, and that the callee works on in place.
 */

#include "src/lower/ray_stages/stage.h"
#include "util/set.h"

static bool
note_variable(nir_builder *b, nir_intrinsic_instr *intr, void *passed)
{
   const nir_src *data = valk_call_data_src(intr);
   if (data != NULL)
      _mesa_set_add(passed, nir_deref_instr_get_variable(nir_src_as_deref(*data)));
   return false;
}

void
valk_lower_outgoing_data(nir_shader *nir)
{
   struct set *passed = _mesa_pointer_set_create(NULL);
   nir_shader_intrinsics_pass(nir, note_variable, nir_metadata_all, passed);

   nir_foreach_function_temp_variable_safe(variable, nir_shader_get_entrypoint(nir)) {
      if (_mesa_set_search(passed, variable) != NULL)
         valk_turn_into_words(nir, variable, VALK_WORDS_OUTGOING);
   }
   _mesa_set_destroy(passed, NULL);
}
