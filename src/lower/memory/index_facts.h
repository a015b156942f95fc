/* SPDX-License-Identifier: MIT */
/* What holds of a word wherever it is read. Each is worked out when it is first asked for. */

#pragma once

#include "compiler/nir/nir.h"
#include "util/u_dynarray.h"

struct valk_fact {
   uint32_t most;

   /* How many of its lowest bits are zero. */
   uint8_t zeros;

   /* It is the same in each turn of the innermost loop that computes it. */
   bool is_steady;

   bool is_known;
};

struct valk_facts {
   const shader_info *info;
   struct util_dynarray known; /* struct valk_fact, by def */
   nir_loop **loops;           /* the innermost, by block */
};

/* All that they hold belongs to `memory`. Instructions may be added afterwards, but no blocks. */
struct valk_facts valk_begin_facts(nir_shader *nir, void *memory);

/* To bound the recursion, ask for each word in the order of the program. */
struct valk_fact valk_fact_of(struct valk_facts *facts, nir_scalar word);

/* Whether each turn of the innermost loop around `block` sees the same value. */
bool valk_is_steady_at(struct valk_facts *facts, nir_scalar word, const nir_block *block);

/* Finds the operand that is not constant, and the constant. */
static inline bool
valk_match_constant(nir_scalar value, nir_op op, nir_scalar *other, uint32_t *constant)
{
   if (!nir_scalar_is_alu(value) || nir_scalar_alu_op(value) != op)
      return false;

   const bool commutes = nir_op_infos[op].algebraic_properties & NIR_OP_IS_2SRC_COMMUTATIVE;
   for (unsigned s = !commutes; s < 2; s++) {
      if (nir_scalar_is_const(nir_scalar_chase_alu_src(value, s))) {
         *constant = nir_scalar_as_uint(nir_scalar_chase_alu_src(value, s));
         *other = nir_scalar_chase_alu_src(value, !s);
         return true;
      }
   }
   return false;
}

/* A product with a constant, a shift to the left by one, or a negation. */
static inline bool
valk_match_multiple(nir_scalar value, nir_scalar *other, uint32_t *factor)
{
   if (nir_scalar_is_alu(value) && nir_scalar_alu_op(value) == nir_op_ineg) {
      *other = nir_scalar_chase_alu_src(value, 0);
      *factor = UINT32_MAX;
      return true;
   }
   if (valk_match_constant(value, nir_op_ishl, other, factor)) {
      *factor = BITFIELD_BIT(*factor % 32);
      return true;
   }
   return valk_match_constant(value, nir_op_imul, other, factor) ||
          valk_match_constant(value, nir_op_amul, other, factor);
}
