/* SPDX-License-Identifier: MIT */
/*
 * Keeps each access to shared memory and scratch inside what the shader declares. Vulkan leaves an
 * index beyond an array undefined, but shipped programs read `shared[i - 1]` and then drop the
 * result with a select, and a Mali faults on that address (linebender/vello#1465).
 *
 * It runs before accesses are merged. Afterwards `a[i - 1]` and `a[i]` could be one access, and
 * moving it would spoil the half that is inside.
 */

#include "src/lower/memory/access.h"
#include "src/lower/ranges.h"

/* Returns `sum` less the constants in it, which it adds to *constant. */
static nir_scalar
split_constant(nir_scalar sum, uint32_t *constant)
{
   for (unsigned i = 0; i < 2 && nir_scalar_is_alu(sum) && nir_scalar_alu_op(sum) == nir_op_iadd;
        i++) {
      const nir_scalar term = nir_scalar_chase_alu_src(sum, i);
      if (nir_scalar_is_const(term)) {
         *constant += nir_scalar_as_uint(term);
         return split_constant(nir_scalar_chase_alu_src(sum, !i), constant);
      }
   }
   return sum;
}

/* The clamp is on the aligned part of the offset. So the alignment still holds, and the members of
 * one element share a clamp and can be merged.
 */
static nir_def *
clamp(nir_builder *b, nir_def *offset, uint32_t last_B, uint32_t align_mul, uint32_t align_offset)
{
   uint32_t constant = -align_offset;
   const nir_scalar rest = split_constant(nir_get_scalar(offset, 0), &constant);
   nir_def *aligned = nir_iadd_imm(b, nir_channel(b, rest.def, rest.comp), constant);
   nir_def *limit = nir_imm_int(b, ROUND_DOWN_TO(last_B - align_offset, align_mul));
   return nir_iadd_imm(b, nir_umin(b, aligned, limit), align_offset);
}

struct pass {
   const struct valk_lowering *state;
   bool progress;
};

static void
clamp_access(struct valk_ranges *ranges, nir_intrinsic_instr *access, void *data)
{
   /* Only lower_large_arrays.c knows where a dynamic stack ends. */
   struct pass *pass = data;
   const enum g57_space_id space = valk_space_of(access->intrinsic);
   if (space != G57_SPACE_SHARED && (space != G57_SPACE_SCRATCH || pass->state->has_dynamic_stack))
      return;
   assert(!nir_intrinsic_has_base(access) || nir_intrinsic_base(access) == 0);

   nir_builder b = nir_builder_at(nir_before_instr(&access->instr));
   unsigned *space_B =
      space == G57_SPACE_SHARED ? &b.shader->info.shared_size : &b.shader->scratch_size;
   const uint32_t size_B = valk_access_size_B(access);

   /* A null pointer can be to something larger than any variable. */
   *space_B = MAX2(*space_B, size_B);

   const bool has_alignment = nir_intrinsic_has_align_mul(access);
   const uint32_t align_mul = has_alignment ? nir_intrinsic_align_mul(access) : size_B;
   const uint32_t align_offset = has_alignment ? nir_intrinsic_align_offset(access) : 0;
   const uint32_t last_B = *space_B - size_B;

   nir_src *offset = nir_get_io_offset_src(access);
   const uint32_t most_B = valk_range_of(ranges, nir_get_scalar(offset->ssa, 0)).most;
   if (most_B - (most_B - align_offset) % align_mul <= last_B)
      return;

   if (align_offset > last_B) {
      nir_src_rewrite(offset, nir_imm_int(&b, 0));
      nir_intrinsic_set_align_offset(access, 0);
   } else {
      nir_src_rewrite(offset, clamp(&b, offset->ssa, last_B, align_mul, align_offset));
   }
   pass->progress = true;
}

bool
valk_clamp_offsets(nir_shader *nir, struct valk_lowering *state)
{
   struct pass pass = {state};
   if (nir->info.shared_size > 0 || nir->scratch_size > 0)
      valk_visit_with_ranges(nir, clamp_access, &pass);
   if (!pass.progress)
      return false;

   nir_metadata_preserve(nir_shader_get_entrypoint(nir), nir_metadata_control_flow);
   valk_tidy(nir);
   return true;
}
