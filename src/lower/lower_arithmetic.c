/* SPDX-License-Identifier: MIT */
/*
 * Leaves words, and half floats where the G57 has an instruction for them. It runs after every pass
 * that makes arithmetic, and nothing that narrows may follow it.
 */

#include "src/lower/lower.h"

static bool
is_native_for_halves(nir_op op)
{
   switch (op) {
   case nir_op_fadd:
   case nir_op_fmul:
   case nir_op_ffma:
   case nir_op_fneg:
   case nir_op_fabs:
   case nir_op_fsat:
   case nir_op_fmin:
   case nir_op_fmax:
   case nir_op_frcp:
   case nir_op_frsq:
   case nir_op_fround_even:
   case nir_op_fceil:
   case nir_op_ffloor:
   case nir_op_ftrunc:
   case nir_op_bcsel:
      return true;
   default:
      return false;
   }
}

/* Narrow integers take an instruction either way, and this leaves every Boolean a word. */
static unsigned
choose_width(const nir_instr *instr, void *data)
{
   if (instr->type != nir_instr_type_alu)
      return 0;

   const nir_alu_instr *alu = nir_instr_as_alu(instr);
   const nir_op_info *info = &nir_op_infos[alu->op];
   const unsigned source = alu->op == nir_op_bcsel ? 1 : 0;
   const unsigned bits = nir_src_bit_size(alu->src[source].src);
   if (info->is_conversion || nir_op_is_vec_or_mov(alu->op) ||
       nir_alu_type_get_type_size(info->input_types[source]) != 0)
      return 0;
   return bits == 8 || (bits == 16 && !is_native_for_halves(alu->op)) ? 32 : 0;
}

/* A narrow integer is converted by way of a word, which is also where a Boolean becomes a number.
 */
static bool
convert_through_word(nir_builder *b, nir_alu_instr *alu, void *data)
{
   const nir_op_info *info = &nir_op_infos[alu->op];
   const unsigned from = nir_src_bit_size(alu->src[0].src), to = alu->def.bit_size;
   const nir_alu_type source = nir_alu_type_get_base_type(info->input_types[0]);
   const nir_alu_type result = nir_alu_type_get_base_type(info->output_type);
   const bool to_integer = result == nir_type_int || result == nir_type_uint;
   if (!info->is_conversion || !to_integer || to >= 32 || (from == 32 && source != nir_type_float))
      return false;

   b->cursor = nir_before_instr(&alu->instr);
   nir_def *word = nir_type_convert(b, nir_ssa_for_alu_src(b, alu, 0), source | from, result | 32,
                                    nir_rounding_mode_undef);
   nir_def_replace(&alu->def, nir_u2uN(b, word, to));
   return true;
}

static bool
lower_wide_and_rare(nir_shader *nir)
{
   bool progress = false;
   NIR_PASS(progress, nir, nir_lower_pack);
   NIR_PASS(progress, nir, nir_lower_alu);
   NIR_PASS(progress, nir, nir_lower_int64);
   NIR_PASS(progress, nir, nir_lower_idiv, &(nir_lower_idiv_options){0});
   return valk_scalarize(nir) || progress;
}

bool
valk_lower_arithmetic(nir_shader *nir, struct valk_lowering *state)
{
   NIR_PASS(_, nir, nir_opt_idiv_const, 8);

   /* Unrolled loops and guarded loads leave phis of vectors, which the back end cannot take. */
   NIR_PASS(_, nir, nir_lower_phis_to_scalar, true);
   NIR_PASS(_, nir, nir_lower_64bit_phis);
   NIR_PASS(_, nir, nir_lower_undef_to_zero);
   lower_wide_and_rare(nir);

   for (bool progress = true; progress;) {
      progress = false;
      valk_tidy(nir);
      NIR_PASS(progress, nir, nir_opt_algebraic);
      if (progress)
         lower_wide_and_rare(nir);
   }

   bool widened = false;
   NIR_PASS(widened, nir, nir_lower_bit_size, choose_width, NULL);
   NIR_PASS(widened, nir, nir_shader_alu_pass, convert_through_word, nir_metadata_control_flow,
            NULL);
   if (widened)
      valk_tidy(nir);
   return true;
}
