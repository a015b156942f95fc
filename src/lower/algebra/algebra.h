/* SPDX-License-Identifier: MIT */
/*
 * Float arithmetic in an order that takes fewer instructions. Vulkan lets an implementation
 * rearrange it by associativity and distributivity unless it is NoContraction or Invariant
 * ("Precision and Operation of SPIR-V Instructions").
 *
 * These passes run on vectors, before anything is known of the pipeline and before equal values are
 * shared. So they treat a shader alike in every pipeline, even if its outputs are not invariant.
 */

#pragma once

#include "compiler/nir/nir_builder.h"

/* Both leave dead code behind. */
bool valk_chain_matrices(nir_shader *nir);
bool valk_regroup(nir_shader *nir);

/* Runs them in turn, on a shader that has no copies or dead code. */
void valk_rearrange(nir_shader *nir);

/* nir_opt_algebraic, less the rules that would undo those or gain nothing: see shallow_rules.py. */
bool valk_apply_all_rules(nir_shader *nir);

static inline bool
valk_may_rearrange(const nir_alu_instr *alu)
{
   return !alu->exact && alu->fp_fast_math == 0 &&
          (alu->def.bit_size == 32 || alu->def.bit_size == 16) && alu->def.num_components <= 4;
}

/* The instruction that defines a value, if it is an `op` that may be rearranged. */
static inline nir_alu_instr *
valk_loose_parent(const nir_def *def, nir_op op)
{
   if (def->parent_instr->type != nir_instr_type_alu)
      return NULL;
   nir_alu_instr *alu = nir_instr_as_alu(def->parent_instr);
   return alu->op == op && valk_may_rearrange(alu) ? alu : NULL;
}

/* To look at all of a value's uses for each of them would take quadratic time. */
static inline bool
valk_has_more_uses(const nir_def *def, unsigned most)
{
   unsigned count = 0;
   nir_foreach_use(use, def) {
      if (++count > most)
         return true;
   }
   return false;
}

static inline bool
valk_has_loop(nir_function_impl *impl)
{
   nir_foreach_block(block, impl) {
      if (block->cf_node.parent->type == nir_cf_node_loop)
         return true;
   }
   return false;
}

/* The innermost, or NULL. */
static inline const nir_cf_node *
valk_loop_around(const nir_instr *instr)
{
   const nir_cf_node *node = instr->block->cf_node.parent;
   while (node != NULL && node->type != nir_cf_node_loop)
      node = node->parent;
   return node;
}
