/* SPDX-License-Identifier: MIT */
/* Adds instructions, and brings operands into the forms that they take. */

#include "src/backend/select/select.h"

#define FLOAT_SIGN  0x80000000u
#define HALVES_SIGN 0x80008000u

struct vh_instr *
vh_begin_staged(struct vh_selector *sel, enum vh_op op, const struct vh_operand *staging,
                unsigned staging_count, const struct vh_operand *sources, unsigned source_count)
{
   struct vh_instr *instr = vh_create(sel->shader, op, staging_count + source_count);
   instr->staging_count = staging_count;
   for (unsigned i = 0; i < staging_count; i++)
      instr->sources[i] = vh_low(sel, staging[i]);

   /* No instruction has both a pair and a modifier, so the numbers of sources agree if it matters.
    */
   for (unsigned s = 0; s < source_count; s++) {
      const bool is_lacking = sources[s].modifiers != 0 && vh_ops[op].sources[s].neg_bit == 0;
      instr->sources[staging_count + s] = is_lacking ? vh_plain(sel, sources[s]) : sources[s];
   }
   return instr;
}

struct vh_instr *
vh_with(struct vh_instr *instr, enum vh_field field, uint32_t value)
{
   vh_set(instr, field, value);
   return instr;
}

struct vh_operand
vh_append(struct vh_selector *sel, struct vh_instr *instr, unsigned dest_count)
{
   list_addtail(&instr->link, &sel->block->instrs);
   return vh_define(sel->shader, instr, dest_count);
}

struct vh_operand
vh_finish(struct vh_selector *sel, struct vh_instr *instr)
{
   vh_widen_in_place(sel, instr);
   uint64_t hash = instr->word >> 24;
   vh_foreach_source(source, instr)
      hash = (hash + source->index + source->swizzle) * UINT64_C(0x9e3779b97f4a7c15);

   struct vh_instr **recent = sel->recent[(hash >> 48) % VH_RECENT_SETS];
   for (unsigned way = 0; way < VH_RECENT_WAYS && recent[way] != NULL; way++) {
      if (recent[way]->word == instr->word &&
          memcmp(recent[way]->sources, instr->sources,
                 instr->source_count * sizeof(instr->sources[0])) == 0)
         return vh_operand(VH_VALUE, recent[way]->dest);
   }

   memmove(&recent[1], &recent[0], (VH_RECENT_WAYS - 1) * sizeof(struct vh_instr *));
   recent[0] = instr;
   return vh_append(sel, instr, 1);
}

struct vh_operand
vh_preload(struct vh_selector *sel, unsigned reg)
{
   if (sel->preloads[reg].kind == VH_NOTHING) {
      struct vh_instr *instr = vh_create(sel->shader, VH_PRELOAD, 1);
      instr->sources[0] = vh_operand(VH_REGISTER, reg);
      list_add(&instr->link, &sel->shader->blocks[0]->instrs);
      sel->preloads[reg] = vh_define(sel->shader, instr, 1);
   }
   return sel->preloads[reg];
}

struct vh_operand
vh_modify(struct vh_operand operand, enum vh_modifier modifier)
{
   const uint32_t sign = operand.swizzle == VH_WHOLE ? FLOAT_SIGN : HALVES_SIGN;
   if (operand.kind == VH_IMMEDIATE)
      operand.index = modifier == VH_ABS ? operand.index & ~sign : operand.index ^ sign;
   else
      operand.modifiers = modifier == VH_ABS ? VH_ABS : operand.modifiers ^ VH_NEG;
   return operand;
}

/* Adding minus zero changes no number, whatever its sign. */
struct vh_operand
vh_plain(struct vh_selector *sel, struct vh_operand operand)
{
   if (operand.modifiers == 0)
      return operand;
   if (operand.swizzle == VH_WHOLE)
      return vh_alu(sel, VH_FADD_F32, operand, vh_immediate(FLOAT_SIGN));
   return vh_half(
      sel, vh_alu(sel, VH_FADD_V2F16, operand, vh_half(sel, vh_immediate(HALVES_SIGN), 0)), 0);
}

/* An immediate is spread over its word, so that the legaliser need look at only one lane. */
struct vh_operand
vh_half(struct vh_selector *sel, struct vh_operand word, unsigned half)
{
   word = vh_plain(sel, word);
   if (word.swizzle != VH_WHOLE)
      return word;

   word.swizzle = VH_HALF_0 + (word.kind == VH_IMMEDIATE ? 0 : half);
   if (word.kind == VH_IMMEDIATE)
      word.index = (word.index >> 16 * half & UINT16_MAX) * 0x10001;
   return word;
}

struct vh_operand
vh_byte(struct vh_selector *sel, struct vh_operand word, unsigned byte)
{
   word = vh_plain(sel, word);
   if (word.swizzle >= VH_BYTE_0)
      return word;

   byte += word.swizzle == VH_HALF_1 ? 2 : 0;
   word.swizzle = VH_BYTE_0 + (word.kind == VH_IMMEDIATE ? 0 : byte);
   if (word.kind == VH_IMMEDIATE)
      word.index = (word.index >> 8 * byte & UINT8_MAX) * 0x1010101;
   return word;
}

struct vh_operand
vh_low(struct vh_selector *sel, struct vh_operand operand)
{
   operand = vh_plain(sel, operand);
   if (operand.swizzle == VH_HALF_1)
      return vh_alu(sel, VH_U16_TO_U32, operand);
   if (operand.swizzle > VH_BYTE_0)
      return vh_alu(sel, VH_U8_TO_U32, operand);
   return vh_operand(operand.kind, operand.index);
}

struct vh_operand
vh_pack(struct vh_selector *sel, const struct vh_operand *parts, unsigned count, unsigned bits)
{
   if (bits == 16 && count == 2 && parts[0].modifiers != 0 && parts[0].swizzle != VH_WHOLE &&
       parts[1].swizzle != VH_WHOLE && parts[0].modifiers == parts[1].modifiers &&
       vh_same_word(parts[0], parts[1]))
      return vh_alu(sel, VH_FADD_V2F16, vh_pair(sel, parts[0], parts[1]),
                    vh_half(sel, vh_immediate(HALVES_SIGN), 0));

   const unsigned lanes = 32 / bits;
   struct vh_operand all[4];
   bool is_immediate = true, is_one_word = true;
   uint32_t immediate = 0;

   for (unsigned i = 0; i < lanes; i++) {
      const struct vh_operand part = i < count ? parts[i] : vh_zero();
      all[i] = bits == 16 ? vh_half(sel, part, 0) : vh_byte(sel, part, 0);
      is_immediate &= all[i].kind == VH_IMMEDIATE;
      is_one_word &=
         vh_same_word(all[i], all[0]) && all[i].swizzle == (bits == 16 ? VH_HALF_0 : VH_BYTE_0) + i;
      immediate |= (all[i].index & BITFIELD_MASK(bits)) << i * bits;
   }

   if (is_immediate)
      return vh_immediate(immediate);
   if (is_one_word)
      return vh_operand(all[0].kind, all[0].index);
   if (bits == 16)
      return vh_alu(sel, VH_MKVEC_V2I16, all[0], all[1]);

   const struct vh_operand high = vh_is_zero(all[2]) && vh_is_zero(all[3])
                                     ? vh_zero()
                                     : vh_alu(sel, VH_MKVEC_V2I8, all[2], all[3], vh_zero());
   return vh_alu(sel, VH_MKVEC_V2I8, all[0], all[1], high);
}

struct vh_operand *
vh_results(struct vh_selector *sel, const nir_def *def)
{
   const size_t count = (size_t)def->num_components * DIV_ROUND_UP(def->bit_size, 32);
   return sel->components[def->index] =
             linear_alloc_child(sel->shader->arena, count * sizeof(struct vh_operand));
}

void
vh_unpack_results(struct vh_selector *sel, const nir_def *def, struct vh_operand first)
{
   struct vh_operand *results = vh_results(sel, def);
   for (unsigned c = 0; c < def->num_components * DIV_ROUND_UP(def->bit_size, 32); c++) {
      if (def->bit_size == 8)
         results[c] = vh_byte(sel, vh_next_word(first, c / 4), c % 4);
      else if (def->bit_size == 16)
         results[c] = vh_half(sel, vh_next_word(first, c / 2), c % 2);
      else
         results[c] = vh_next_word(first, c);
   }
}
