/* SPDX-License-Identifier: MIT */
/* For the rules for vectors, which see through swizzles and signs. */

#pragma once

#include "src/lower/algebra/algebra.h"

/* How many negations in a row are seen through, which keeps the time linear. */
#define MOST_NEGATIONS 3

/* What a source reads, less any negation. */
struct operand {
   nir_def *def;
   uint8_t swizzle[4];
   bool is_negated;
};

static inline struct operand
whole(nir_def *def)
{
   return (struct operand){def, {0, 1, 2, 3}};
}

/* Source `s` of the instruction that defines `result`, in the order that `result` is read. */
static inline struct operand
direct_source_of(struct operand result, unsigned s)
{
   const nir_alu_instr *alu = nir_instr_as_alu(result.def->parent_instr);
   const unsigned last = nir_ssa_alu_instr_src_components(alu, s) - 1;
   struct operand source = {alu->src[s].src.ssa};
   for (unsigned c = 0; c < 4; c++)
      source.swizzle[c] = alu->src[s].swizzle[MIN2(result.swizzle[c], last)];
   return source;
}

static inline struct operand
source_of(struct operand result, unsigned s)
{
   struct operand source = direct_source_of(result, s);
   unsigned negations = 0;
   for (; negations < MOST_NEGATIONS && valk_loose_parent(source.def, nir_op_fneg); negations++)
      source = direct_source_of(source, 0);
   source.is_negated = negations % 2;
   return source;
}

static inline struct operand
operand_of(nir_alu_instr *alu, unsigned s)
{
   return source_of(whole(&alu->def), s);
}

static inline nir_def *
with_sign(nir_builder *b, nir_def *value, bool is_negated)
{
   return is_negated ? nir_fneg(b, value) : value;
}

/* Without its sign. */
static inline nir_def *
read_operand(nir_builder *b, struct operand operand, unsigned count)
{
   const uint8_t *s = operand.swizzle;
   return nir_swizzle(b, operand.def, (unsigned[]){s[0], s[1], s[2], s[3]}, count);
}

static inline nir_def *
read_signed(nir_builder *b, struct operand operand, unsigned count)
{
   return with_sign(b, read_operand(b, operand, count), operand.is_negated);
}

static inline bool
is_constant(struct operand operand)
{
   return operand.def->parent_instr->type == nir_instr_type_load_const;
}

static inline double
constant_of(struct operand operand, unsigned c)
{
   const double value = nir_scalar_as_float(nir_get_scalar(operand.def, operand.swizzle[c]));
   return operand.is_negated ? -value : value;
}

/* Whether all its components are one value. */
static inline bool
is_scale(struct operand operand)
{
   for (unsigned c = 1; c < 4; c++) {
      if (operand.swizzle[c] != operand.swizzle[0] &&
          !(is_constant(operand) && constant_of(operand, c) == constant_of(operand, 0)))
         return false;
   }
   return true;
}

static inline bool
is_dot(const nir_alu_instr *alu)
{
   return alu->op == nir_op_fdot2 || alu->op == nir_op_fdot3 || alu->op == nir_op_fdot4;
}

static inline bool
is_sum(const nir_alu_instr *alu)
{
   return alu->op == nir_op_fadd || alu->op == nir_op_fsub;
}

static inline nir_alu_instr *
parent_of(struct operand operand)
{
   nir_instr *instr = operand.def->parent_instr;
   return instr->type == nir_instr_type_alu && valk_may_rearrange(nir_instr_as_alu(instr))
             ? nir_instr_as_alu(instr)
             : NULL;
}

static inline bool
is_one(struct operand operand)
{
   return is_constant(operand) && is_scale(operand) && constant_of(operand, 0) == 1;
}

static inline bool
is_product(struct operand operand)
{
   const nir_alu_instr *alu = parent_of(operand);
   return alu != NULL &&
          (alu->op == nir_op_fdiv || (alu->op == nir_op_fmul && !is_one(source_of(operand, 0)) &&
                                      !is_one(source_of(operand, 1))));
}

/* The source that scales the other, or -1. */
static inline int
scale_in(nir_alu_instr *alu)
{
   if (alu->op != nir_op_fmul && alu->op != nir_op_ffma && alu->op != nir_op_fdiv)
      return -1;
   return is_scale(operand_of(alu, 1))                             ? 1
          : alu->op != nir_op_fdiv && is_scale(operand_of(alu, 0)) ? 0
                                                                   : -1;
}

/* defer_scales.c. It removes the users that it replaces, all of which come after `alu`. */
bool valk_defer_scale(nir_builder *b, nir_alu_instr *alu);
