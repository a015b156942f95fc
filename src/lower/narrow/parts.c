/* SPDX-License-Identifier: MIT */
/*
 * NIR has many ways to say that a half or a byte is part of a word. The back end reads a component
 * of an unpacked word by a swizzle, and two such components are plainly neighbours.
 */

#include "src/lower/narrow/narrow.h"

/* Where a source's lowest bit lies in another value, and how many bits are there unchanged. */
struct window {
   unsigned start, size;
};

static nir_scalar
first_source(nir_scalar value)
{
   const nir_alu_instr *alu = nir_instr_as_alu(value.def->parent_instr);
   const unsigned component = nir_op_infos[alu->op].input_sizes[0] != 0 ? 0 : value.comp;
   return nir_scalar_resolved(alu->src[0].src.ssa, alu->src[0].swizzle[component]);
}

static struct window
window_into_source(nir_scalar value)
{
   const nir_op op = nir_scalar_alu_op(value);
   const unsigned from = first_source(value).def->bit_size;
   const bool has_amount = nir_op_infos[op].num_inputs == 2 &&
                           nir_op_infos[op].input_sizes[1] == 0 &&
                           nir_scalar_is_const(valk_source(value, 1));
   const unsigned amount = has_amount ? nir_scalar_as_uint(valk_source(value, 1)) % from : 0;

   switch (op) {
   case nir_op_u2u8:
   case nir_op_i2i8:
   case nir_op_u2u16:
   case nir_op_i2i16:
   case nir_op_u2u32:
   case nir_op_i2i32:
      return (struct window){0, from <= 32 ? MIN2(from, value.def->bit_size) : 0};
   case nir_op_unpack_32_2x16_split_x:
      return (struct window){0, 16};
   case nir_op_unpack_32_2x16_split_y:
      return (struct window){16, 16};
   case nir_op_ushr:
   case nir_op_ishr:
      return (struct window){amount, has_amount ? from - amount : 0};
   case nir_op_extract_u8:
   case nir_op_extract_i8:
      return (struct window){8 * amount, 8};
   case nir_op_extract_u16:
   case nir_op_extract_i16:
      return (struct window){16 * amount, 16};
   case nir_op_unpack_32_2x16:
      return (struct window){16 * value.comp, 16};
   default:
      return (struct window){0};
   }
}

/* The lowest bits of a value, taken from as far back as they can be traced. */
static nir_def *
build_part(nir_builder *b, nir_scalar value, unsigned bits)
{
   unsigned start = 0;
   while (nir_scalar_is_alu(value)) {
      const struct window window = window_into_source(value);
      if (start + bits > window.size || window.start % bits != 0)
         break;
      start += window.start;
      value = first_source(value);
   }

   nir_def *word = nir_channel(b, value.def, value.comp);
   if (word->bit_size == bits)
      return word;
   if (word->bit_size == 16)
      word = nir_pack_32_2x16_split(b, word, nir_undef(b, 1, 16));
   return nir_channel(b, bits == 8 ? nir_unpack_32_4x8(b, word) : nir_unpack_32_2x16(b, word),
                      start / bits);
}

/* A half comes from a byte or a short at once, and from a word by way of a float. */
static nir_def *
convert_word_to_half(nir_builder *b, nir_scalar word, bool is_signed)
{
   const nir_instr *instr = word.def->parent_instr;
   const unsigned bits = valk_is_op(instr, is_signed ? nir_op_extract_i8 : nir_op_extract_u8) ? 8
                         : valk_is_op(instr, is_signed ? nir_op_extract_i16 : nir_op_extract_u16)
                            ? 16
                         : valk_is_op(instr, is_signed ? nir_op_i2i32 : nir_op_u2u32)
                            ? valk_source(word, 0).def->bit_size
                            : 32;
   if (bits < 32)
      return nir_build_alu1(b, is_signed ? nir_op_i2f16 : nir_op_u2f16, build_part(b, word, bits));

   nir_def *whole = nir_channel(b, word.def, word.comp);
   return nir_f2f16(b, is_signed ? nir_i2f32(b, whole) : nir_u2f32(b, whole));
}

static bool
name_part(nir_builder *b, nir_alu_instr *alu, void *data)
{
   const unsigned bits = alu->def.bit_size, from = nir_src_bit_size(alu->src[0].src);
   if (alu->def.num_components > 1 || (bits != 8 && bits != 16) || from <= bits || from > 32 ||
       nir_op_infos[alu->op].num_inputs > 1)
      return false;

   const nir_scalar value = nir_get_scalar(&alu->def, 0);
   b->cursor = nir_before_instr(&alu->instr);
   if (alu->op == nir_op_u2f16 || alu->op == nir_op_i2f16)
      nir_def_replace(&alu->def,
                      convert_word_to_half(b, first_source(value), alu->op == nir_op_i2f16));
   else if (window_into_source(value).size == bits)
      nir_def_replace(&alu->def, build_part(b, value, bits));
   else
      return false;
   return true;
}

bool
valk_name_parts(nir_shader *nir)
{
   return nir_shader_alu_pass(nir, name_part, nir_metadata_control_flow, NULL);
}

/* NULL unless the value is a half, or as good as one. */
static nir_def *
as_half(nir_builder *b, nir_scalar value)
{
   if (value.def->bit_size == 32 && valk_is_half_constant(value))
      return nir_imm_float16(b, (float)nir_scalar_as_float(value));
   if (valk_is_widened_half(value))
      value = valk_source(value, 0);
   return value.def->bit_size == 16 ? nir_channel(b, value.def, value.comp) : NULL;
}

static nir_def *
build_mask(nir_builder *b, nir_scalar condition)
{
   const nir_instr *instr = condition.def->parent_instr;
   const nir_op op = valk_is_op(instr, nir_op_flt)    ? nir_op_flt16
                     : valk_is_op(instr, nir_op_fge)  ? nir_op_fge16
                     : valk_is_op(instr, nir_op_feq)  ? nir_op_feq16
                     : valk_is_op(instr, nir_op_fneu) ? nir_op_fneu16
                                                      : nir_num_opcodes;
   if (op == nir_num_opcodes || !list_is_singular(&condition.def->uses))
      return NULL;

   nir_def *x = as_half(b, valk_source(condition, 0)), *y = as_half(b, valk_source(condition, 1));
   return x != NULL && y != NULL ? nir_build_alu2(b, op, x, y) : NULL;
}

static bool
mask_choice(nir_builder *b, nir_alu_instr *alu, void *data)
{
   if (alu->def.bit_size != 16 || (alu->op != nir_op_bcsel && alu->op != nir_op_b2f16))
      return false;

   nir_scalar condition = valk_source(nir_get_scalar(&alu->def, 0), 0);
   const bool is_inverted = valk_is_op(condition.def->parent_instr, nir_op_inot) &&
                            list_is_singular(&condition.def->uses);
   if (is_inverted)
      condition = valk_source(condition, 0);

   b->cursor = nir_before_instr(&alu->instr);
   nir_def *mask = build_mask(b, condition), *values[2];
   for (unsigned i = 0; i < 2 && mask != NULL; i++)
      values[i] =
         alu->op == nir_op_bcsel ? nir_ssa_for_alu_src(b, alu, 1 + i) : nir_imm_float16(b, i == 0);
   if (mask != NULL)
      nir_def_replace(&alu->def, nir_b16csel(b, mask, values[is_inverted], values[!is_inverted]));
   return true;
}

bool
valk_mask_choices(nir_shader *nir)
{
   return nir_shader_alu_pass(nir, mask_choice, nir_metadata_control_flow, NULL);
}

/* A conversion to a word passes a denormal half on, whatever the shader's mode. */
static nir_def *
widen_half(nir_builder *b, nir_def *half)
{
   if (nir_is_denorm_flush_to_zero(b->shader->info.float_controls_execution_mode, 16))
      half = nir_fmul(b, half, nir_imm_float16(b, 1));
   return nir_f2f32(b, half);
}

static bool
lower_half_packing(nir_builder *b, nir_alu_instr *alu, void *data)
{
   const bool is_high = alu->op == nir_op_unpack_half_2x16_split_y;
   if (!is_high && alu->op != nir_op_unpack_half_2x16_split_x &&
       alu->op != nir_op_pack_half_2x16_split)
      return false;

   b->cursor = nir_before_instr(&alu->instr);
   b->exact = alu->exact;
   b->fp_fast_math = alu->fp_fast_math;
   nir_def *x = nir_ssa_for_alu_src(b, alu, 0);
   if (alu->op == nir_op_pack_half_2x16_split) {
      nir_def *low = nir_f2f16(b, x), *high = nir_f2f16(b, nir_ssa_for_alu_src(b, alu, 1));
      nir_def_replace(&alu->def, nir_pack_32_2x16_split(b, low, high));
   } else {
      nir_def_replace(&alu->def, widen_half(b, is_high ? nir_unpack_32_2x16_split_y(b, x)
                                                       : nir_unpack_32_2x16_split_x(b, x)));
   }
   return true;
}

bool
valk_lower_half_packing(nir_shader *nir)
{
   return nir_shader_alu_pass(nir, lower_half_packing, nir_metadata_control_flow, NULL);
}
