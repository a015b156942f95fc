/* SPDX-License-Identifier: MIT */
/*
 * Puts a ray pipeline's stack after the kernel's own scratch, whose size is known only once its
 * variables are lowered. It is then one more private array: clamped like the others, and in memory
 * for what runs at once if it is large. Coming last lets it grow by what a command buffer asks for.
 */

#include "src/lower/ray_stages/stage.h"

static bool
lower_base(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (intr->intrinsic != nir_intrinsic_load_scratch_base_ptr)
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   nir_def_replace(&intr->def, nir_imm_int(b, b->shader->scratch_size));
   return true;
}

bool
valk_place_ray_stack(nir_shader *nir, struct valk_lowering *state)
{
   if (!state->has_stack)
      return false;

   nir->scratch_size = align(nir->scratch_size, VALK_FRAME_ALIGNMENT_B);
   nir_shader_intrinsics_pass(nir, lower_base, nir_metadata_control_flow, NULL);
   nir->scratch_size += state->stack_B;

   if (!state->key->places_large_arrays && nir->scratch_size > G57_MAX_SCRATCH_B) {
      valk_refuse(state, VALK_ERROR_LIMIT, "scratch-size",
                  "an invocation's stack takes %u bytes, and the limit is %u", nir->scratch_size,
                  G57_MAX_SCRATCH_B);
   }
   return true;
}
