/* SPDX-License-Identifier: MIT */
/* Conversions between integers, floats and their widths. */

#include "src/backend/select/select.h"

static struct vh_operand
extend(struct vh_selector *sel, struct vh_operand part, bool is_signed)
{
   if (part.swizzle == VH_WHOLE)
      return part;
   if (part.swizzle >= VH_BYTE_0)
      return vh_alu(sel, is_signed ? VH_S8_TO_S32 : VH_U8_TO_U32, part);
   return vh_alu(sel, is_signed ? VH_S16_TO_S32 : VH_U16_TO_U32, part);
}

/* The part of a word that an extraction names, or VH_NOTHING if this is none. */
static struct vh_operand
extracted_by(struct vh_selector *sel, const nir_alu_instr *alu, bool is_signed)
{
   if (alu != NULL && alu->op == (is_signed ? nir_op_extract_i8 : nir_op_extract_u8))
      return vh_byte(sel, vh_alu_source(sel, alu, 0), nir_alu_src_as_uint(alu->src[1]));
   if (alu != NULL && alu->op == (is_signed ? nir_op_extract_i16 : nir_op_extract_u16))
      return vh_half(sel, vh_alu_source(sel, alu, 0), nir_alu_src_as_uint(alu->src[1]));
   return (struct vh_operand){0};
}

static struct vh_operand
integer_to_float(struct vh_selector *sel, const nir_alu_instr *alu, bool is_signed)
{
   struct vh_operand x = extracted_by(sel, vh_parent(alu, 0), is_signed);
   if (x.kind == VH_NOTHING)
      x = vh_unextended(sel, vh_alu_source(sel, alu, 0), &is_signed);

   if (x.swizzle >= VH_BYTE_0)
      return vh_alu(sel, is_signed ? VH_S8_TO_F32 : VH_U8_TO_F32, x);
   if (x.swizzle != VH_WHOLE)
      return vh_alu(sel, is_signed ? VH_S16_TO_F32 : VH_U16_TO_F32, x);
   return vh_finish(sel,
                    vh_rounded(sel, vh_begin(sel, is_signed ? VH_S32_TO_F32 : VH_U32_TO_F32, x),
                               alu->def.bit_size));
}

/* Only the nearest half is known to be had at once. */
static struct vh_operand
integers_to_halves(struct vh_selector *sel, const nir_alu_instr *alu, bool is_signed)
{
   const unsigned bits = nir_src_bit_size(alu->src[0].src);
   if (bits == 8)
      return vh_alu(sel, is_signed ? VH_V2S8_TO_V2F16 : VH_V2U8_TO_V2F16,
                    vh_integer_lanes(sel, alu, 0));
   if (bits == 16 && !nir_is_rounding_mode_rtz(sel->nir->info.float_controls_execution_mode, 16))
      return vh_alu(sel, is_signed ? VH_V2S16_TO_V2F16 : VH_V2U16_TO_V2F16,
                    vh_integer_lanes(sel, alu, 0));

   const struct vh_operand x = integer_to_float(sel, alu, is_signed);
   return vh_finish(sel, vh_rounded(sel, vh_begin(sel, VH_V2F32_TO_V2F16, x, x), 16));
}

static struct vh_operand
halves_to_shorts(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const enum vh_op op = alu->op == nir_op_f2i16 ? VH_V2F16_TO_V2S16 : VH_V2F16_TO_V2U16;
   return vh_finish(sel, vh_with(vh_begin(sel, op, vh_float_lanes(sel, alu, 0)),
                                 VH_FIELD_ROUND_MODE, VH_ROUND_MODE_RTZ));
}

static struct vh_operand
float_to_integer(struct vh_selector *sel, struct vh_operand x, bool is_signed)
{
   const enum vh_op op = x.swizzle == VH_WHOLE ? (is_signed ? VH_F32_TO_S32 : VH_F32_TO_U32)
                                               : (is_signed ? VH_F16_TO_S32 : VH_F16_TO_U32);
   return vh_finish(sel, vh_with(vh_begin(sel, op, x), VH_FIELD_ROUND_MODE, VH_ROUND_MODE_RTZ));
}

static struct vh_instr *
begin_halves(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const nir_alu_src *source = &alu->src[0];
   return vh_begin(sel, VH_V2F32_TO_V2F16, vh_alu_source(sel, alu, 0),
                   vh_component(sel, source->src, source->swizzle[alu->def.num_components - 1]));
}

/* SPIR-V's OpQuantizeToF16 has no denormals. */
static struct vh_operand
quantize(struct vh_selector *sel, const nir_alu_instr *alu)
{
   struct vh_instr *flush = vh_begin(sel, VH_FLUSH_V2F16, vh_finish(sel, begin_halves(sel, alu)));
   return vh_alu(sel, VH_F16_TO_F32,
                 vh_half(sel, vh_finish(sel, vh_with(flush, VH_FIELD_FTZ, true)), 0));
}

struct vh_operand
vh_select_conversion(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const struct vh_operand x = vh_alu_source(sel, alu, 0);

   switch (alu->op) {
   case nir_op_u2u16:
      return vh_alu(sel, VH_V2U8_TO_V2U16, vh_integer_lanes(sel, alu, 0));
   case nir_op_i2i16:
      return vh_alu(sel, VH_V2S8_TO_V2S16, vh_integer_lanes(sel, alu, 0));
   case nir_op_u2u32:
      return extend(sel, x, false);
   case nir_op_i2i32:
      return extend(sel, x, true);
   case nir_op_extract_u8:
   case nir_op_extract_u16:
      return extend(sel, extracted_by(sel, alu, false), false);
   case nir_op_extract_i8:
   case nir_op_extract_i16:
      return extend(sel, extracted_by(sel, alu, true), true);
   case nir_op_i2f32:
   case nir_op_u2f32:
      return integer_to_float(sel, alu, alu->op == nir_op_i2f32);
   case nir_op_i2f16:
   case nir_op_u2f16:
      return integers_to_halves(sel, alu, alu->op == nir_op_i2f16);
   case nir_op_f2i16:
   case nir_op_f2u16:
      return halves_to_shorts(sel, alu);
   case nir_op_f2i32:
   case nir_op_f2u32:
      return float_to_integer(sel, x, alu->op == nir_op_f2i32);
   case nir_op_f2f32:
      return vh_alu(sel, VH_F16_TO_F32, x);
   case nir_op_f2f16:
      return vh_finish(sel, vh_rounded(sel, begin_halves(sel, alu), 16));
   case nir_op_f2f16_rtne:
      return vh_finish(sel, begin_halves(sel, alu));
   case nir_op_f2f16_rtz:
      return vh_finish(sel,
                       vh_with(begin_halves(sel, alu), VH_FIELD_ROUND_MODE, VH_ROUND_MODE_RTZ));
   case nir_op_fquantize2f16:
      return quantize(sel, alu);
   default:
      return (struct vh_operand){0};
   }
}
