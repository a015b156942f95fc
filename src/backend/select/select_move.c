/* SPDX-License-Identifier: MIT */
/* Operations that only name other operands, or parts of them. */

#include "src/backend/select/select.h"

/* `word` is 0 unless the component has 64 bits. */
static struct vh_operand
source_word(const struct vh_selector *sel, const nir_alu_src *source, unsigned component,
            unsigned word)
{
   const unsigned words = DIV_ROUND_UP(nir_src_bit_size(source->src), 32);
   return vh_component(sel, source->src, source->swizzle[component] * words + word);
}

/* Lists the words or narrower parts of all sources, in order. Returns how many there are. */
static unsigned
gather(const struct vh_selector *sel, const nir_alu_instr *alu, struct vh_operand *parts)
{
   unsigned count = 0;
   for (unsigned s = 0; s < nir_op_infos[alu->op].num_inputs; s++) {
      for (unsigned c = 0; c < nir_ssa_alu_instr_src_components(alu, s); c++) {
         for (unsigned word = 0; word * 32 < nir_src_bit_size(alu->src[s].src); word++)
            parts[count++] = source_word(sel, &alu->src[s], c, word);
      }
   }
   return count;
}

static bool
is_truncation(const nir_alu_instr *alu)
{
   const bool is_integer = alu->op == nir_op_u2u8 || alu->op == nir_op_i2i8 ||
                           alu->op == nir_op_u2u16 || alu->op == nir_op_i2i16 ||
                           alu->op == nir_op_u2u32 || alu->op == nir_op_i2i32;
   return is_integer && alu->def.bit_size <= nir_src_bit_size(alu->src[0].src);
}

static struct vh_operand
part_of(struct vh_selector *sel, struct vh_operand word, unsigned bits, unsigned index)
{
   return bits == 8 ? vh_byte(sel, word, index) : bits == 16 ? vh_half(sel, word, index) : word;
}

bool
vh_select_move(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const unsigned bits = alu->def.bit_size;
   struct vh_operand parts[4];

   switch (alu->op) {
   case nir_op_pack_64_2x32:
   case nir_op_pack_64_2x32_split:
   case nir_op_unpack_64_2x32:
      gather(sel, alu, vh_results(sel, &alu->def));
      return true;
   case nir_op_unpack_64_2x32_split_x:
   case nir_op_unpack_64_2x32_split_y:
      *vh_results(sel, &alu->def) =
         source_word(sel, &alu->src[0], 0, alu->op == nir_op_unpack_64_2x32_split_y);
      return true;
   case nir_op_pack_32_2x16:
   case nir_op_pack_32_2x16_split:
   case nir_op_pack_32_4x8:
   case nir_op_pack_32_4x8_split:
   case nir_op_pack_uvec2_to_uint:
   case nir_op_pack_uvec4_to_uint: {
      const unsigned count = gather(sel, alu, parts);
      const bool has_one_half =
         alu->op == nir_op_pack_32_2x16_split && nir_src_is_undef(alu->src[1].src);
      *vh_results(sel, &alu->def) =
         has_one_half ? vh_low(sel, parts[0]) : vh_pack(sel, parts, count, 32 / count);
      return true;
   }
   case nir_op_unpack_32_2x16:
   case nir_op_unpack_32_4x8:
      vh_unpack_results(sel, &alu->def, vh_plain(sel, vh_alu_source(sel, alu, 0)));
      return true;
   case nir_op_unpack_32_2x16_split_x:
   case nir_op_unpack_32_2x16_split_y:
      *vh_results(sel, &alu->def) =
         vh_half(sel, vh_alu_source(sel, alu, 0), alu->op == nir_op_unpack_32_2x16_split_y);
      return true;
   case nir_op_fneg:
   case nir_op_fabs: {
      struct vh_operand *results = vh_results(sel, &alu->def);
      for (unsigned c = 0; c < alu->def.num_components; c++)
         results[c] = vh_modify(source_word(sel, &alu->src[0], c, 0),
                                alu->op == nir_op_fabs ? VH_ABS : VH_NEG);
      return true;
   }
   default:
      break;
   }

   if (nir_op_is_vec_or_mov(alu->op))
      gather(sel, alu, vh_results(sel, &alu->def));
   else if (is_truncation(alu))
      *vh_results(sel, &alu->def) = part_of(sel, source_word(sel, &alu->src[0], 0, 0), bits, 0);
   else
      return false;
   return true;
}
