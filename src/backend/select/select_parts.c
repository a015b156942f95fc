/* SPDX-License-Identifier: MIT */
/* Reads halves and bytes by a swizzle: as the lanes of a vector, or widened to a word. */

#include "src/backend/select/select.h"

enum widening {
   NO_WIDENING,
   AS_FLOAT,
   WITH_ZEROS,
   WITH_SIGN
};

struct vh_operand
vh_pair(struct vh_selector *sel, struct vh_operand low, struct vh_operand high)
{
   if (!vh_same_word(low, high) || low.modifiers != high.modifiers)
      return vh_pack(sel, (struct vh_operand[]){low, high}, 2, 16);
   if (low.swizzle != high.swizzle)
      low.swizzle = low.swizzle == VH_HALF_0 ? VH_WHOLE : VH_HALVES_SWAPPED;
   return low;
}

struct vh_operand
vh_whole(struct vh_selector *sel, const struct vh_operand *parts, unsigned count, unsigned bits)
{
   if (count == 1)
      return vh_low(sel, parts[0]);

   bool is_in_place = bits == 8 && parts[0].kind != VH_IMMEDIATE;
   for (unsigned i = 0; i < count; i++)
      is_in_place &= vh_same_word(parts[i], parts[0]) && parts[i].swizzle == VH_BYTE_0 + i;
   return is_in_place ? vh_operand(parts[0].kind, parts[0].index)
                      : vh_pack(sel, parts, count, bits);
}

static void
list_lanes(const struct vh_selector *sel, const nir_alu_instr *alu, unsigned s,
           struct vh_operand lanes[4])
{
   assert(alu->def.num_components <= 4);
   for (unsigned c = 0; c < alu->def.num_components; c++)
      lanes[c] = vh_component(sel, alu->src[s].src, alu->src[s].swizzle[c]);
}

struct vh_operand
vh_whole_source(struct vh_selector *sel, const nir_alu_instr *alu, unsigned s)
{
   struct vh_operand lanes[4] = {0};
   list_lanes(sel, alu, s, lanes);
   return vh_whole(sel, lanes, alu->def.num_components, nir_src_bit_size(alu->src[s].src));
}

struct vh_operand
vh_float_lanes(struct vh_selector *sel, const nir_alu_instr *alu, unsigned s)
{
   struct vh_operand lanes[4] = {0};
   list_lanes(sel, alu, s, lanes);
   return alu->def.num_components == 1 ? lanes[0] : vh_pair(sel, lanes[0], lanes[1]);
}

struct vh_operand
vh_integer_lanes(struct vh_selector *sel, const nir_alu_instr *alu, unsigned s)
{
   const unsigned count = alu->def.num_components;
   struct vh_operand lanes[4] = {0};
   list_lanes(sel, alu, s, lanes);

   bool is_repeated = true;
   for (unsigned c = 0; c < count; c++) {
      lanes[c] = vh_plain(sel, lanes[c]);
      is_repeated &= vh_same_word(lanes[c], lanes[0]) && lanes[c].swizzle == lanes[0].swizzle;
   }
   if (is_repeated)
      return lanes[0];
   if (nir_src_bit_size(alu->src[s].src) == 16)
      return vh_pair(sel, lanes[0], lanes[1]);
   if (alu->def.bit_size == 8)
      return vh_whole(sel, lanes, count, 8);

   const bool is_high = vh_same_word(lanes[0], lanes[1]) && lanes[0].swizzle == VH_BYTE_0 + 2 &&
                        lanes[1].swizzle == VH_BYTE_0 + 3;
   struct vh_operand word = is_high ? lanes[0] : vh_whole(sel, lanes, count, 8);
   if (word.kind == VH_IMMEDIATE)
      word = vh_append(sel, vh_create_move(sel->shader, word), 1);
   word.swizzle = is_high ? VH_HIGH_BYTES : VH_LOW_BYTES;
   return word;
}

/* How the operand was made of a part of a word, which it then becomes. */
static enum widening
undo_widening(const struct vh_selector *sel, struct vh_operand *operand)
{
   if (operand->kind != VH_VALUE || operand->swizzle != VH_WHOLE)
      return NO_WIDENING;

   const struct vh_instr *instr = vh_definition(sel->shader, operand->index);
   const enum widening widening =
      instr->op == VH_F16_TO_F32                                ? AS_FLOAT
      : instr->op == VH_U8_TO_U32 || instr->op == VH_U16_TO_U32 ? WITH_ZEROS
      : instr->op == VH_S8_TO_S32 || instr->op == VH_S16_TO_S32 ? WITH_SIGN
                                                                : NO_WIDENING;
   if (widening == NO_WIDENING || instr->sources[0].kind == VH_IMMEDIATE)
      return NO_WIDENING;

   /* Nothing shows that a swizzle flushes a denormal half, which is a normal word. */
   if (widening == AS_FLOAT &&
       nir_is_denorm_flush_to_zero(sel->nir->info.float_controls_execution_mode, 16))
      return NO_WIDENING;

   const uint8_t outer = operand->modifiers;
   *operand = instr->sources[0];
   operand->modifiers = outer & VH_ABS ? outer : operand->modifiers ^ outer;
   return widening;
}

bool
vh_is_widened_half(const struct vh_selector *sel, struct vh_operand operand)
{
   return undo_widening(sel, &operand) == AS_FLOAT;
}

struct vh_operand
vh_unextended(const struct vh_selector *sel, struct vh_operand operand, bool *is_signed)
{
   struct vh_operand part = operand;
   const enum widening widening = operand.modifiers == 0 ? undo_widening(sel, &part) : NO_WIDENING;
   if (widening != WITH_ZEROS && !(widening == WITH_SIGN && *is_signed))
      return operand;

   *is_signed = widening == WITH_SIGN;
   return part;
}

static enum widening
widening_of(const struct vh_instr *instr, unsigned s)
{
   const struct vh_source_info *info = &vh_ops[instr->op].sources[s];
   switch (instr->op) {
   case VH_IADD_S32:
   case VH_ISUB_S32:
   case VH_IMUL_S32:
   case VH_ICMP_OR_S32:
   case VH_ICMP_AND_S32:
      return WITH_SIGN;
   case VH_RSHIFT_AND_I32:
   case VH_RSHIFT_OR_I32:
   case VH_RSHIFT_XOR_I32:
      return vh_get(instr, VH_FIELD_SIGNED) ? NO_WIDENING : WITH_ZEROS;
   case VH_IADD_U32:
   case VH_ISUB_U32:
   case VH_IMUL_I32:
   case VH_ICMP_OR_U32:
   case VH_ICMP_AND_U32:
   case VH_LSHIFT_AND_I32:
   case VH_LSHIFT_OR_I32:
   case VH_LSHIFT_XOR_I32:
      return WITH_ZEROS;
   default:
      return info->neg_bit != 0 && info->swizzle_codes[VH_HALVES_SWAPPED] < 0 ? AS_FLOAT
                                                                              : NO_WIDENING;
   }
}

/* Without saturation, these differ from their signed forms only in how they widen. */
static void
prefer_signed_form(const struct vh_selector *sel, struct vh_instr *instr)
{
   const enum vh_op op = instr->op == VH_IADD_U32   ? VH_IADD_S32
                         : instr->op == VH_ISUB_U32 ? VH_ISUB_S32
                         : instr->op == VH_IMUL_I32 ? VH_IMUL_S32
                                                    : instr->op;
   if (op == instr->op || instr->word != vh_ops[instr->op].template)
      return;

   struct vh_operand a = instr->sources[0], b = instr->sources[1];
   if (a.swizzle == VH_WHOLE && b.swizzle == VH_WHOLE &&
       (undo_widening(sel, &a) == WITH_SIGN || undo_widening(sel, &b) == WITH_SIGN)) {
      instr->op = op;
      instr->word = vh_ops[op].template;
   }
}

void
vh_widen_in_place(const struct vh_selector *sel, struct vh_instr *instr)
{
   prefer_signed_form(sel, instr);
   for (unsigned s = 0; s < instr->source_count; s++) {
      struct vh_operand part = instr->sources[s];
      const enum widening widening = undo_widening(sel, &part);
      if (widening != NO_WIDENING && widening == widening_of(instr, s) &&
          vh_ops[instr->op].sources[s].swizzle_codes[part.swizzle] >= 0 &&
          (widening == AS_FLOAT || vh_ops[instr->op].sources[s].extends_integers))
         instr->sources[s] = part;
   }
}
