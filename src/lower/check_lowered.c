/* SPDX-License-Identifier: MIT */
/*
 * The back end aborts on what it does not know, so this refuses any deref, call or intrinsic that
 * is not on the list. It is cheap, and runs in every build.
 */

#include "src/lower/access.h"

static bool
is_g57_access(nir_intrinsic_op op)
{
   switch (op) {
   case nir_intrinsic_load_buffer_g57:
   case nir_intrinsic_load_global_g57:
   case nir_intrinsic_load_shared_g57:
   case nir_intrinsic_load_scratch_g57:
   case nir_intrinsic_store_global_g57:
   case nir_intrinsic_store_shared_g57:
   case nir_intrinsic_store_scratch_g57:
      return true;
   default:
      return false;
   }
}

static bool
is_allowed(const nir_intrinsic_instr *intr)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_global_atomic_g57:
   case nir_intrinsic_global_atomic_swap_g57:
   case nir_intrinsic_shared_atomic_g57:
   case nir_intrinsic_shared_atomic_swap_g57:
      return intr->def.bit_size == 32 &&
             nir_atomic_op_type(nir_intrinsic_atomic_op(intr)) != nir_type_float;
   case nir_intrinsic_image_load:
   case nir_intrinsic_image_store:
      return (intr->intrinsic == nir_intrinsic_image_load ? intr->def.bit_size <= 32
                                                          : nir_src_bit_size(intr->src[3]) == 32);
   case nir_intrinsic_barrier:
      return nir_intrinsic_execution_scope(intr) != SCOPE_INVOCATION &&
             nir_intrinsic_execution_scope(intr) <= SCOPE_WORKGROUP &&
             nir_intrinsic_execution_scope(intr) != SCOPE_SHADER_CALL;
   case nir_intrinsic_load_fau_g57:
   case nir_intrinsic_image_texel_address:
   case nir_intrinsic_load_local_invocation_id:
   case nir_intrinsic_load_workgroup_id:
   case nir_intrinsic_load_global_invocation_id:
   case nir_intrinsic_load_subgroup_invocation:
   case nir_intrinsic_ballot:
   case nir_intrinsic_shuffle:
      return true;
   default:
      return is_g57_access(intr->intrinsic) && valk_access_size_B(intr) <= G57_MAX_ACCESS_B;
   }
}

static const char *
leftover(nir_instr *instr)
{
   switch (instr->type) {
   case nir_instr_type_deref:
      return "a deref";
   case nir_instr_type_call:
      return "a call";
   case nir_instr_type_jump: {
      const nir_jump_type type = nir_instr_as_jump(instr)->type;
      return type == nir_jump_break || type == nir_jump_continue ? NULL
                                                                 : "a jump out of the shader";
   }
   case nir_instr_type_tex:
      return nir_tex_instr_src_index(nir_instr_as_tex(instr), nir_tex_src_min_lod) < 0
                ? NULL
                : "a minimum level of detail";
   case nir_instr_type_intrinsic: {
      const nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
      return is_allowed(intr) ? NULL : nir_intrinsic_infos[intr->intrinsic].name;
   }
   default:
      return NULL;
   }
}

static bool
check_instr(nir_builder *b, nir_instr *instr, void *state)
{
   const char *what = leftover(instr);
   if (what != NULL)
      valk_refuse(state, VALK_ERROR_UNSUPPORTED, "not-lowered", "the G57 has no way to run %s",
                  what);
   return false;
}

bool
valk_check_lowered(nir_shader *nir, struct valk_lowering *state)
{
   return nir_shader_instructions_pass(nir, check_instr, nir_metadata_all, state);
}
