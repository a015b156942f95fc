/* SPDX-License-Identifier: MIT */
/*
 * Moves the constant part of an address into the load or store, so that neighbours share one
 * address register. The hardware adds the immediate in 64 bits, where the shader's sum wraps at 32,
 * so what remains must not be negative. A global address is far enough above zero for that.
 */

#include "src/lower/memory/access.h"
#include "src/lower/ranges.h"

#define DEEPEST_SUM 4

struct split {
   nir_builder *b;
   const struct g57_space *space;
   const struct valk_ranges *ranges;
   uint32_t constant;
};

static bool
cannot_wrap(const struct split *split, nir_scalar a, nir_scalar b)
{
   return split->space->addressing == G57_ADDRESS_POINTER ||
          valk_range_of(split->ranges, a).most + valk_range_of(split->ranges, b).most <= UINT32_MAX;
}

static bool
takes(struct split *split, nir_scalar term, nir_scalar rest)
{
   if (!nir_scalar_is_const(term))
      return false;

   const uint64_t value = nir_scalar_as_uint(term);
   if (!g57_immediate_fits(split->space, split->constant + value) ||
       !cannot_wrap(split, term, rest))
      return false;

   split->constant += value;
   return true;
}

/* Returns `sum` less what it has added to split->constant. */
static nir_def *
take_constants(struct split *split, nir_scalar sum, unsigned depth)
{
   if (depth > 0 && nir_scalar_is_alu(sum) && nir_scalar_alu_op(sum) == nir_op_iadd) {
      const nir_scalar terms[] = {nir_scalar_chase_alu_src(sum, 0),
                                  nir_scalar_chase_alu_src(sum, 1)};
      for (unsigned i = 0; i < 2; i++) {
         if (takes(split, terms[i], terms[!i]))
            return take_constants(split, terms[!i], depth - 1);
      }

      const uint32_t before = split->constant;
      if (cannot_wrap(split, terms[0], terms[1])) {
         nir_def *first = take_constants(split, terms[0], depth - 1);
         nir_def *second = take_constants(split, terms[1], depth - 1);
         if (split->constant != before)
            return nir_iadd(split->b, first, second);
      }
   }
   return nir_channel(split->b, sum.def, sum.comp);
}

static enum g57_space_id
space_with_immediate(nir_intrinsic_op op)
{
   switch (op) {
   case nir_intrinsic_load_global_g57:
   case nir_intrinsic_store_global_g57:
      return G57_SPACE_GLOBAL;
   case nir_intrinsic_load_shared_g57:
   case nir_intrinsic_store_shared_g57:
      return G57_SPACE_SHARED;
   case nir_intrinsic_load_scratch_g57:
   case nir_intrinsic_store_scratch_g57:
      return G57_SPACE_SCRATCH;
   default:
      return G57_SPACE_COUNT;
   }
}

static bool
fold(nir_builder *b, nir_intrinsic_instr *intr, void *ranges)
{
   const enum g57_space_id space = space_with_immediate(intr->intrinsic);
   if (space == G57_SPACE_COUNT)
      return false;

   nir_src *source = &intr->src[nir_intrinsic_infos[intr->intrinsic].has_dest ? 0 : 1];
   nir_scalar address = nir_scalar_resolved(source->ssa, 0);
   if (space == G57_SPACE_GLOBAL) {
      if (!nir_scalar_is_alu(address) || nir_scalar_alu_op(address) != nir_op_pack_64_2x32_split)
         return false;
      address = nir_scalar_chase_alu_src(address, 0);
   }

   b->cursor = nir_before_instr(&intr->instr);
   struct split split = {b, &g57_spaces[space], ranges, nir_intrinsic_base(intr)};
   nir_def *rest = take_constants(&split, address, DEEPEST_SUM);
   nir_src_rewrite(source, space == G57_SPACE_GLOBAL ? valk_widen_address(b, rest) : rest);
   nir_intrinsic_set_base(intr, split.constant);
   return true;
}

static void
fold_with_ranges(struct valk_ranges *ranges, nir_intrinsic_instr *intr, void *progress)
{
   nir_builder b = nir_builder_at(nir_before_instr(&intr->instr));
   *(bool *)progress |= fold(&b, intr, ranges);
}

bool
valk_fold_immediates(nir_shader *nir, struct valk_lowering *state)
{
   bool progress = false;
   if (nir->info.shared_size > 0 || nir->scratch_size > 0) {
      valk_visit_with_ranges(nir, fold_with_ranges, &progress);
      nir_metadata_preserve(nir_shader_get_entrypoint(nir), nir_metadata_control_flow);
   } else {
      progress = nir_shader_intrinsics_pass(nir, fold, nir_metadata_control_flow, NULL);
   }
   if (progress || !exec_list_is_singular(&nir_shader_get_entrypoint(nir)->body))
      return valk_tidy(nir) || progress;

   /* Within one block, selection makes nothing of copies, of repeats and of what is dead. */
   return false;
}
