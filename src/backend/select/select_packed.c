/* SPDX-License-Identifier: MIT */
/* Integer arithmetic on two shorts or on up to four bytes at once. */

#include "src/backend/select/select.h"

/* For bytes, and for shorts. */
static const struct {
   nir_op op;
   enum vh_op forms[2];
   bool saturates;
} sums[] = {
   {nir_op_iadd, {VH_IADD_V4U8, VH_IADD_V2U16}},
   {nir_op_isub, {VH_ISUB_V4S8, VH_ISUB_V2U16}},
   {nir_op_imul, {VH_IMUL_V4I8, VH_IMUL_V2I16}},
   {nir_op_uadd_sat, {VH_IADD_V4U8, VH_IADD_V2U16}, true},
   {nir_op_iadd_sat, {VH_IADD_V4S8, VH_IADD_V2S16}, true},
   {nir_op_usub_sat, {VH_ISUB_V4U8, VH_ISUB_V2U16}, true},
   {nir_op_isub_sat, {VH_ISUB_V4S8, VH_ISUB_V2S16}, true},
};

static struct vh_operand
select_logic(struct vh_selector *sel, const nir_alu_instr *alu, enum vh_op op)
{
   const struct vh_operand a = vh_whole_source(sel, alu, 0);
   return vh_shift(sel, op, a, 0, vh_whole_source(sel, alu, 1));
}

static struct vh_operand
select_shift(struct vh_selector *sel, const nir_alu_instr *alu, enum vh_op op)
{
   const struct vh_operand amount =
      vh_immediate(vh_alu_source(sel, alu, 1).index % alu->def.bit_size);
   struct vh_instr *instr =
      vh_begin(sel, op, vh_integer_lanes(sel, alu, 0), vh_byte(sel, amount, 0), vh_zero());
   return vh_finish(sel, alu->op == nir_op_ishr ? vh_with(instr, VH_FIELD_SIGNED, true) : instr);
}

static struct vh_operand
select_extreme(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const bool is_signed = alu->op == nir_op_imin || alu->op == nir_op_imax;
   const bool is_least = alu->op == nir_op_imin || alu->op == nir_op_umin;
   const struct vh_operand a = vh_whole_source(sel, alu, 0), b = vh_whole_source(sel, alu, 1);
   return vh_finish(sel,
                    vh_with(vh_begin(sel, is_signed ? VH_CSEL_V2S16 : VH_CSEL_V2U16, a, b, a, b),
                            VH_FIELD_CONDITION, is_least ? VH_CONDITION_LT : VH_CONDITION_GT));
}

struct vh_operand
vh_select_packed(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const bool is_short = alu->def.bit_size == 16;
   for (size_t i = 0; i < ARRAY_SIZE(sums); i++) {
      if (sums[i].op == alu->op) {
         const struct vh_operand a = vh_integer_lanes(sel, alu, 0),
                                 b = vh_integer_lanes(sel, alu, 1);
         return vh_finish(sel, vh_with(vh_begin(sel, sums[i].forms[is_short], a, b),
                                       VH_FIELD_SATURATE, sums[i].saturates));
      }
   }

   switch (alu->op) {
   case nir_op_ineg:
      return vh_alu(sel, is_short ? VH_ISUB_V2U16 : VH_ISUB_V4S8, vh_zero(),
                    vh_integer_lanes(sel, alu, 0));
   case nir_op_iabs:
      return vh_alu(sel, is_short ? VH_IABS_V2S16 : VH_IABS_V4S8, vh_whole_source(sel, alu, 0));
   case nir_op_inot:
      return vh_alu(sel, VH_ISUB_U32, vh_immediate(UINT32_MAX), vh_whole_source(sel, alu, 0));
   case nir_op_iand:
      return select_logic(sel, alu, VH_LSHIFT_AND_I32);
   case nir_op_ior:
      return select_logic(sel, alu, VH_LSHIFT_OR_I32);
   case nir_op_ixor:
      return select_logic(sel, alu, VH_LSHIFT_XOR_I32);
   case nir_op_ishl:
      return select_shift(sel, alu, is_short ? VH_LSHIFT_OR_V2I16 : VH_LSHIFT_OR_V4I8);
   case nir_op_ishr:
   case nir_op_ushr:
      return select_shift(sel, alu, is_short ? VH_RSHIFT_OR_V2I16 : VH_RSHIFT_OR_V4I8);
   case nir_op_imin:
   case nir_op_imax:
   case nir_op_umin:
   case nir_op_umax:
      return select_extreme(sel, alu);
   default:
      return (struct vh_operand){0};
   }
}
