/* SPDX-License-Identifier: MIT */
/*
 * ShaderRecordBuffer. It follows the handle in the shader binding table, so it is global memory
 * that nothing writes during a trace, and its address differs between lanes.
 */

#include "src/lower/ray_stages/stage.h"

static bool
make_global(nir_builder *b, nir_instr *instr, void *data)
{
   nir_deref_instr *deref = instr->type == nir_instr_type_deref ? nir_instr_as_deref(instr) : NULL;
   if (deref == NULL || deref->modes != nir_var_mem_constant)
      return false;

   deref->modes = nir_var_mem_global;
   const nir_intrinsic_instr *start =
      deref->deref_type == nir_deref_type_cast ? nir_src_as_intrinsic(deref->parent) : NULL;
   if (start != NULL && start->intrinsic == nir_intrinsic_load_shader_record_ptr) {
      deref->cast.align_mul = sizeof(struct valk_group_handle);
      deref->cast.align_offset = 0;
   }
   return true;
}

static bool
mark_load(nir_builder *b, nir_intrinsic_instr *load, void *data)
{
   if (load->intrinsic != nir_intrinsic_load_deref ||
       nir_src_as_deref(load->src[0])->modes != nir_var_mem_constant)
      return false;

   nir_intrinsic_set_access(load,
                            nir_intrinsic_access(load) | ACCESS_NON_WRITEABLE | ACCESS_CAN_REORDER);
   return true;
}

void
valk_lower_shader_record(nir_shader *nir)
{
   nir_shader_intrinsics_pass(nir, mark_load, nir_metadata_all, NULL);
   nir_shader_instructions_pass(nir, make_global, nir_metadata_control_flow, NULL);
}
