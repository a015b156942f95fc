/* SPDX-License-Identifier: MIT */
/* Integer arithmetic, on words. */

#include "src/backend/select/select.h"

enum logic {
   AND,
   OR,
   XOR
};

/* Each logical operation shifts its first source, to the left or to the right. */
static const enum vh_op logic_ops[][2] = {
   [AND] = {VH_LSHIFT_AND_I32, VH_RSHIFT_AND_I32},
   [OR] = {VH_LSHIFT_OR_I32, VH_RSHIFT_OR_I32},
   [XOR] = {VH_LSHIFT_XOR_I32, VH_RSHIFT_XOR_I32},
};

struct vh_operand
vh_shift(struct vh_selector *sel, enum vh_op op, struct vh_operand a, unsigned amount,
         struct vh_operand b)
{
   return vh_alu(sel, op, a, vh_byte(sel, vh_immediate(amount), 0), b);
}

static bool
is_shift(const nir_alu_instr *alu)
{
   return alu != NULL &&
          (alu->op == nir_op_ishl || alu->op == nir_op_ushr || alu->op == nir_op_ishr);
}

static struct vh_instr *
begin_shift(struct vh_selector *sel, const nir_alu_instr *shift, enum logic logic,
            struct vh_operand other)
{
   struct vh_operand amount = vh_alu_source(sel, shift, 1);
   if (amount.kind == VH_IMMEDIATE)
      amount.index %= 32;

   struct vh_instr *instr = vh_begin(sel, logic_ops[logic][shift->op != nir_op_ishl],
                                     vh_alu_source(sel, shift, 0), vh_byte(sel, amount, 0), other);
   return shift->op == nir_op_ishr ? vh_with(instr, VH_FIELD_SIGNED, true) : instr;
}

static bool
is_complement(const nir_alu_instr *alu)
{
   return alu != NULL && alu->op == nir_op_inot;
}

/* One source may be shifted on the way in, and the other complemented. */
static struct vh_operand
select_logic(struct vh_selector *sel, const nir_alu_instr *alu, enum logic logic)
{
   const unsigned s = !is_shift(vh_parent(alu, 0)) &&
                      (is_shift(vh_parent(alu, 1)) || is_complement(vh_parent(alu, 0)));
   const nir_alu_instr *first = vh_parent(alu, s), *second = vh_parent(alu, !s);
   const struct vh_operand other =
      is_complement(second) ? vh_alu_source(sel, second, 0) : vh_alu_source(sel, alu, !s);

   struct vh_instr *instr = is_shift(first)
                               ? begin_shift(sel, first, logic, other)
                               : vh_begin(sel, logic_ops[logic][0], vh_alu_source(sel, alu, s),
                                          vh_byte(sel, vh_zero(), 0), other);
   instr->sources[2].modifiers = is_complement(second) ? VH_NOT : 0;
   return vh_finish(sel, instr);
}

static struct vh_operand
select_sum(struct vh_selector *sel, const nir_alu_instr *alu)
{
   for (unsigned s = 0; s < 2; s++) {
      const nir_alu_instr *parent = vh_parent(alu, s);
      if (parent != NULL && parent->op == nir_op_ineg)
         return vh_alu(sel, VH_ISUB_U32, vh_alu_source(sel, alu, !s),
                       vh_alu_source(sel, parent, 0));
   }
   return vh_alu(sel, VH_IADD_U32, vh_alu_source(sel, alu, 0), vh_alu_source(sel, alu, 1));
}

static struct vh_operand
flagged(struct vh_selector *sel, const nir_alu_instr *alu, enum vh_op op, enum vh_field flag,
        bool is_set)
{
   return vh_finish(
      sel, vh_with(vh_begin(sel, op, vh_alu_source(sel, alu, 0), vh_alu_source(sel, alu, 1)), flag,
                   is_set));
}

static struct vh_operand
select_extreme(struct vh_selector *sel, const nir_alu_instr *alu, enum vh_op op,
               enum vh_condition condition)
{
   const struct vh_operand a = vh_alu_source(sel, alu, 0), b = vh_alu_source(sel, alu, 1);
   return vh_finish(sel, vh_with(vh_begin(sel, op, a, b, a, b), VH_FIELD_CONDITION, condition));
}

/* Mesa 26 calls it IDPADD. */
static struct vh_operand
select_dot(struct vh_selector *sel, const nir_alu_instr *alu, enum vh_op op, bool saturates)
{
   struct vh_instr *instr = vh_begin(sel, op, vh_alu_source(sel, alu, 0),
                                     vh_alu_source(sel, alu, 1), vh_alu_source(sel, alu, 2));
   return vh_finish(sel, vh_with(instr, VH_FIELD_SATURATE, saturates));
}

/* With its top bit flipped, an unsigned byte is a signed one that is 128 less. */
static struct vh_operand
select_mixed_dot(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const struct vh_operand signed_bytes = vh_alu_source(sel, alu, 0),
                           tops = vh_immediate(0x80808080);
   const struct vh_operand lowered =
      vh_shift(sel, VH_LSHIFT_XOR_I32, vh_alu_source(sel, alu, 1), 0, tops);
   const struct vh_operand sum =
      vh_alu(sel, VH_IDP_V4S8, signed_bytes, lowered, vh_alu_source(sel, alu, 2));
   return vh_alu(sel, VH_ISUB_U32, sum, vh_alu(sel, VH_IDP_V4S8, signed_bytes, tops, vh_zero()));
}

struct vh_operand
vh_select_integer(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const struct vh_operand x = vh_alu_source(sel, alu, 0);

   switch (alu->op) {
   case nir_op_iadd:
      return select_sum(sel, alu);
   case nir_op_isub:
      return vh_alu(sel, VH_ISUB_U32, x, vh_alu_source(sel, alu, 1));
   case nir_op_ineg:
      return vh_alu(sel, VH_ISUB_U32, vh_zero(), x);
   case nir_op_imul:
      return vh_alu(sel, VH_IMUL_I32, x, vh_alu_source(sel, alu, 1));
   case nir_op_sdot_4x8_iadd:
   case nir_op_sdot_4x8_iadd_sat:
      return select_dot(sel, alu, VH_IDP_V4S8, alu->op == nir_op_sdot_4x8_iadd_sat);
   case nir_op_udot_4x8_uadd:
   case nir_op_udot_4x8_uadd_sat:
      return select_dot(sel, alu, VH_IDP_V4U8, alu->op == nir_op_udot_4x8_uadd_sat);
   case nir_op_sudot_4x8_iadd:
      return select_mixed_dot(sel, alu);
   case nir_op_iabs:
      return vh_alu(sel, VH_IABS_S32, x);
   case nir_op_iadd_sat:
   case nir_op_uadd_sat:
      return flagged(sel, alu, alu->op == nir_op_iadd_sat ? VH_IADD_S32 : VH_IADD_U32,
                     VH_FIELD_SATURATE, true);
   case nir_op_isub_sat:
   case nir_op_usub_sat:
      return flagged(sel, alu, alu->op == nir_op_isub_sat ? VH_ISUB_S32 : VH_ISUB_U32,
                     VH_FIELD_SATURATE, true);
   case nir_op_ihadd:
   case nir_op_irhadd:
      return flagged(sel, alu, VH_HADD_S32, VH_FIELD_RHADD, alu->op == nir_op_irhadd);
   case nir_op_uhadd:
   case nir_op_urhadd:
      return flagged(sel, alu, VH_HADD_U32, VH_FIELD_RHADD, alu->op == nir_op_urhadd);
   case nir_op_imin:
      return select_extreme(sel, alu, VH_CSEL_S32, VH_CONDITION_LT);
   case nir_op_imax:
      return select_extreme(sel, alu, VH_CSEL_S32, VH_CONDITION_GT);
   case nir_op_umin:
      return select_extreme(sel, alu, VH_CSEL_U32, VH_CONDITION_LT);
   case nir_op_umax:
      return select_extreme(sel, alu, VH_CSEL_U32, VH_CONDITION_GT);
   case nir_op_iand:
      return select_logic(sel, alu, AND);
   case nir_op_ior:
      return select_logic(sel, alu, OR);
   case nir_op_ixor:
      return select_logic(sel, alu, XOR);
   case nir_op_inot:
      return vh_alu(sel, VH_ISUB_U32, vh_immediate(UINT32_MAX), x);
   case nir_op_ishl:
   case nir_op_ushr:
   case nir_op_ishr:
      return vh_finish(sel, begin_shift(sel, alu, OR, vh_zero()));
   case nir_op_insert_u16:
      return vh_is_zero(vh_alu_source(sel, alu, 1))
                ? vh_pack(sel, &x, 1, 16)
                : vh_pack(sel, (struct vh_operand[]){vh_zero(), x}, 2, 16);
   case nir_op_uclz:
      return vh_alu(sel, VH_CLZ_U32, x);
   case nir_op_ufind_msb:
      return vh_alu(sel, VH_ISUB_U32, vh_immediate(31), vh_alu(sel, VH_CLZ_U32, x));
   case nir_op_bit_count:
      return vh_alu(sel, VH_POPCOUNT_I32, x);
   case nir_op_bitfield_reverse:
      return vh_alu(sel, VH_BITREV_I32, x);
   default:
      return (struct vh_operand){0};
   }
}
