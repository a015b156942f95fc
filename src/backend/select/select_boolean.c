/* SPDX-License-Identifier: MIT */
/* Comparisons, and what takes their results. Most takers can do the comparison themselves. */

#include "src/backend/select/select.h"
#include "util/half_float.h"

#define TWO_ONES 0x3c003c00

enum type {
   UNSIGNED,
   SIGNED,
   FLOAT
};

static const struct {
   enum vh_op or_op, and_op, select_op;
} ops[] = {
   [UNSIGNED] = {VH_ICMP_OR_U32, VH_ICMP_AND_U32, VH_CSEL_U32},
   [SIGNED] = {VH_ICMP_OR_S32, VH_ICMP_AND_S32, VH_CSEL_S32},
   [FLOAT] = {VH_FCMP_OR_F32, VH_FCMP_AND_F32, VH_CSEL_F32},
};

struct test {
   enum type type;
   enum vh_condition condition;
   struct vh_operand a, b;
};

/* Its first operand is VH_NOTHING if this is no comparison. */
static struct test
comparison_in(const struct vh_selector *sel, const nir_alu_instr *alu)
{
   static const struct {
      nir_op op;
      enum type type;
      enum vh_condition condition;
   } comparisons[] = {
      {nir_op_flt, FLOAT, VH_CONDITION_LT},    {nir_op_fge, FLOAT, VH_CONDITION_GE},
      {nir_op_feq, FLOAT, VH_CONDITION_EQ},    {nir_op_fneu, FLOAT, VH_CONDITION_NE},
      {nir_op_ilt, SIGNED, VH_CONDITION_LT},   {nir_op_ige, SIGNED, VH_CONDITION_GE},
      {nir_op_ult, UNSIGNED, VH_CONDITION_LT}, {nir_op_uge, UNSIGNED, VH_CONDITION_GE},
      {nir_op_ieq, UNSIGNED, VH_CONDITION_EQ}, {nir_op_ine, UNSIGNED, VH_CONDITION_NE},
   };

   if (alu == NULL || alu->def.bit_size != 1 || alu->def.num_components != 1)
      return (struct test){0};
   if (alu->op == nir_op_inot)
      return (struct test){UNSIGNED, VH_CONDITION_EQ, vh_alu_source(sel, alu, 0), vh_zero()};

   for (size_t i = 0; i < ARRAY_SIZE(comparisons); i++) {
      if (comparisons[i].op == alu->op) {
         return (struct test){comparisons[i].type, comparisons[i].condition,
                              vh_alu_source(sel, alu, 0), vh_alu_source(sel, alu, 1)};
      }
   }
   return (struct test){0};
}

static struct test
is_true(struct vh_operand boolean)
{
   return (struct test){UNSIGNED, VH_CONDITION_NE, boolean, vh_zero()};
}

/* Looks through a comparison only in its own block, so as to keep no more alive between blocks. */
static bool
is_fusable(const struct vh_selector *sel, const nir_alu_instr *alu, unsigned s)
{
   const nir_alu_instr *parent = vh_parent(alu, s);
   return comparison_in(sel, parent).a.kind != VH_NOTHING &&
          parent->instr.block == alu->instr.block;
}

static struct test
test_of(const struct vh_selector *sel, const nir_alu_instr *alu, unsigned s)
{
   return is_fusable(sel, alu, s) ? comparison_in(sel, vh_parent(alu, s))
                                  : is_true(vh_alu_source(sel, alu, s));
}

static struct vh_operand
compare(struct vh_selector *sel, struct test test, enum vh_op op, struct vh_operand other,
        enum vh_result_type result)
{
   struct vh_instr *instr = vh_begin(sel, op, test.a, test.b, other);
   vh_set(instr, VH_FIELD_CONDITION, test.condition);
   vh_set(instr, VH_FIELD_RESULT_TYPE, result);
   return vh_finish(sel, instr);
}

static struct vh_operand
choose(struct vh_selector *sel, const nir_alu_instr *alu, struct vh_operand yes,
       struct vh_operand no)
{
   struct test test = test_of(sel, alu, 0);
   if (test.a.modifiers != 0 || test.b.modifiers != 0 || vh_is_widened_half(sel, test.a) ||
       vh_is_widened_half(sel, test.b))
      test = is_true(vh_alu_source(sel, alu, 0));

   struct vh_instr *instr = vh_begin(sel, ops[test.type].select_op, test.a, test.b, yes, no);
   return vh_finish(sel, vh_with(instr, VH_FIELD_CONDITION, test.condition));
}

static struct vh_operand
select_choice(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const struct vh_operand yes = vh_whole_source(sel, alu, 1);
   return choose(sel, alu, yes, vh_whole_source(sel, alu, 2));
}

/* Its first operand is VH_NOTHING unless this compares halves, lane by lane. */
static struct test
comparison_of_halves(struct vh_selector *sel, const nir_alu_instr *alu)
{
   if (alu == NULL || (alu->op != nir_op_flt16 && alu->op != nir_op_fge16 &&
                       alu->op != nir_op_feq16 && alu->op != nir_op_fneu16))
      return (struct test){0};

   const struct vh_operand a = vh_float_lanes(sel, alu, 0);
   return (struct test){FLOAT,
                        alu->op == nir_op_flt16   ? VH_CONDITION_LT
                        : alu->op == nir_op_fge16 ? VH_CONDITION_GE
                        : alu->op == nir_op_feq16 ? VH_CONDITION_EQ
                                                  : VH_CONDITION_NE,
                        a, vh_float_lanes(sel, alu, 1)};
}

/* CSEL has neither swizzles nor signs. A lone half need only be the lower. */
static bool
make_whole(struct vh_operand *operand, unsigned lanes)
{
   const bool is_in_place = operand->swizzle == VH_WHOLE || operand->kind == VH_IMMEDIATE ||
                            (lanes == 1 && operand->swizzle == VH_HALF_0);
   operand->swizzle = VH_WHOLE;
   return is_in_place && operand->modifiers == 0;
}

static struct vh_operand
select_by_mask(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const unsigned lanes = alu->def.num_components;
   const struct vh_operand yes = vh_whole_source(sel, alu, 1), no = vh_whole_source(sel, alu, 2);
   const nir_alu_instr *parent = nir_src_as_alu_instr(alu->src[0].src);
   struct test test =
      nir_alu_src_is_trivial_ssa(alu, 0) ? comparison_of_halves(sel, parent) : (struct test){0};

   if (test.a.kind != VH_NOTHING && vh_is_zero(no) && vh_same_word(yes, vh_immediate(TWO_ONES)))
      return compare(sel, test, VH_FCMP_OR_V2F16, vh_zero(), VH_RESULT_TYPE_F1);
   if (test.a.kind == VH_NOTHING || !make_whole(&test.a, lanes) || !make_whole(&test.b, lanes))
      test = is_true(vh_whole_source(sel, alu, 0));

   const enum vh_op op = test.type == FLOAT ? VH_CSEL_V2F16 : VH_CSEL_V2U16;
   return vh_finish(
      sel, vh_with(vh_begin(sel, op, test.a, test.b, yes, no), VH_FIELD_CONDITION, test.condition));
}

/* A comparison runs at four times the rate of the logical instructions. */
static struct vh_operand
combine(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const unsigned s = is_fusable(sel, alu, 1);
   const struct test test = test_of(sel, alu, s);
   return compare(sel, test, alu->op == nir_op_iand ? ops[test.type].and_op : ops[test.type].or_op,
                  vh_alu_source(sel, alu, !s), VH_RESULT_TYPE_M1);
}

struct vh_operand
vh_select_boolean(struct vh_selector *sel, const nir_alu_instr *alu)
{
   struct test test = comparison_in(sel, alu);
   if (test.a.kind != VH_NOTHING)
      return compare(sel, test, ops[test.type].or_op, vh_zero(), VH_RESULT_TYPE_M1);

   test = comparison_of_halves(sel, alu);
   if (test.a.kind != VH_NOTHING)
      return compare(sel, test, VH_FCMP_OR_V2F16, vh_zero(), VH_RESULT_TYPE_M1);

   switch (alu->op) {
   case nir_op_b16csel:
      return select_by_mask(sel, alu);
   case nir_op_bcsel:
      return select_choice(sel, alu);
   case nir_op_b2f16:
      return choose(sel, alu, vh_immediate(_mesa_float_to_half(1)), vh_zero());
   case nir_op_b2f32:
   case nir_op_b2i32:
      test = test_of(sel, alu, 0);
      return compare(sel, test, ops[test.type].or_op, vh_zero(),
                     alu->op == nir_op_b2f32 ? VH_RESULT_TYPE_F1 : VH_RESULT_TYPE_I1);
   case nir_op_b2b32:
      return vh_alu_source(sel, alu, 0);
   case nir_op_b2b1:
      return compare(sel, is_true(vh_alu_source(sel, alu, 0)), VH_ICMP_OR_U32, vh_zero(),
                     VH_RESULT_TYPE_M1);
   case nir_op_iand:
   case nir_op_ior:
      return alu->def.bit_size == 1 ? combine(sel, alu) : (struct vh_operand){0};
   default:
      return (struct vh_operand){0};
   }
}

struct vh_instr *
vh_branch_unless(struct vh_selector *sel, nir_src condition)
{
   struct test test = comparison_in(sel, nir_src_as_alu_instr(condition));
   if (test.type != UNSIGNED || !vh_is_zero(test.b) ||
       (test.condition != VH_CONDITION_EQ && test.condition != VH_CONDITION_NE))
      test = is_true(vh_component(sel, condition, 0));

   struct vh_instr *branch = vh_begin(sel, VH_BRANCHZ, test.a);
   branch->is_ordered = true;
   return vh_with(branch, VH_FIELD_EQ, test.condition == VH_CONDITION_NE);
}

/* DISCARD compares floats, and boards are known to take three conditions. True is a NaN. */
struct vh_instr *
vh_discard_if(struct vh_selector *sel, nir_src condition)
{
   struct test test = comparison_in(sel, nir_src_as_alu_instr(condition));
   if (test.type != FLOAT || test.condition == VH_CONDITION_GE)
      test = is_true(vh_component(sel, condition, 0));

   struct vh_instr *discard = vh_begin(sel, VH_DISCARD_F32, test.a, test.b);
   vh_widen_in_place(sel, discard);
   return vh_with(discard, VH_FIELD_CONDITION, test.condition);
}
