/* SPDX-License-Identifier: MIT */
/* NIR's optimisations. None of these moves a memory access, or drops one that has an effect. */

#include "src/lower/lower.h"

/* As in Mesa's back end: a branch costs the G57 more than this many arithmetic instructions. */
#define LONGEST_FLATTENED_BRANCH 64

bool
valk_tidy(nir_shader *nir)
{
   bool progress = false;
   NIR_PASS(progress, nir, nir_copy_prop);
   NIR_PASS(progress, nir, nir_opt_constant_folding);
   NIR_PASS(progress, nir, nir_opt_cse);
   NIR_PASS(progress, nir, nir_opt_dce);
   return progress;
}

/* The back end packs the sources of these itself. */
static bool
needs_scalars(const nir_instr *instr, const void *data)
{
   const nir_op op = nir_instr_as_alu(instr)->op;
   return op != nir_op_pack_uvec2_to_uint && op != nir_op_pack_uvec4_to_uint;
}

bool
valk_scalarize(nir_shader *nir)
{
   bool progress = false;
   NIR_PASS(progress, nir, nir_lower_alu_to_scalar, needs_scalars, NULL);
   NIR_PASS(progress, nir, nir_lower_load_const_to_scalar);
   return progress;
}

bool
valk_optimize(nir_shader *nir, struct valk_lowering *state)
{
   valk_scalarize(nir);
   NIR_PASS(_, nir, nir_lower_phis_to_scalar, true);
   NIR_PASS(_, nir, nir_lower_flrp, 16 | 32, false);
   valk_tidy(nir);

   for (bool progress = true; progress;) {
      progress = false;
      NIR_PASS(progress, nir, nir_opt_remove_phis);
      NIR_PASS(progress, nir, nir_opt_dead_cf);
      NIR_PASS(progress, nir, nir_opt_peephole_select, LONGEST_FLATTENED_BRANCH, false, true);
      NIR_PASS(progress, nir, nir_opt_undef);
      NIR_PASS(progress, nir, nir_opt_algebraic);
      if (progress) {
         valk_scalarize(nir);
         valk_tidy(nir);
      } else {
         valk_separate_points(nir);
         NIR_PASS(progress, nir, nir_opt_loop_unroll);
         if (progress)
            valk_tidy(nir);
      }
   }
   return true;
}
