/* SPDX-License-Identifier: MIT */
/*
 * Cuts a shader at its calls. Each part ends by returning or by calling, and what lives across a
 * call goes through the shader's frame.
 */

#include "src/lower/ray_stages/stage.h"

/* The built-ins exist only where the shader starts, so those that are read later must be saved. */
static bool
hoist_builtin(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   return valk_is_ray_builtin(intr) && nir_instr_move(nir_before_impl(b->impl), &intr->instr);
}

static bool
note_saved_size(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   uint32_t *size_B = data;
   if (nir_intrinsic_has_stack_size(intr))
      *size_B = MAX2(*size_B, nir_intrinsic_stack_size(intr));
   return false;
}

static void
finish_part(nir_shader *part, uint32_t *saved_B)
{
   nir_shader_intrinsics_pass(part, note_saved_size, nir_metadata_all, saved_B);
   *saved_B = MAX2(*saved_B, part->scratch_size);
   valk_lower_halts(part);
}

void
valk_split_ray_stage(struct valk_ray_stage *stage)
{
   nir_shader *nir = stage->nir;
   if (stage->traces + stage->calls == 0)
      return;

   nir_shader_intrinsics_pass(nir, hoist_builtin, nir_metadata_control_flow, NULL);
   NIR_PASS(_, nir, nir_opt_dead_cf);
   valk_tidy(nir);

   const nir_lower_shader_calls_options options = {
      .address_format = nir_address_format_32bit_offset,
      .stack_alignment = sizeof(uint32_t),
   };
   nir_lower_shader_calls(nir, &options, &stage->resumes, &stage->resume_count, ralloc_parent(nir));

   uint32_t saved_B = 0;
   finish_part(nir, &saved_B);
   for (uint32_t i = 0; i < stage->resume_count; i++)
      finish_part(stage->resumes[i], &saved_B);
   stage->frame_B = align(saved_B + sizeof(struct valk_frame_link), VALK_FRAME_ALIGNMENT_B);
}
