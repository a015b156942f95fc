/* SPDX-License-Identifier: MIT */

/* Integer dot products: SPV_KHR_integer_dot_product. */

#include "translator.h"

struct dot {
   bool is_signed[2]; /* each operand; the first also decides how the sum saturates */
   nir_op packed, packed_saturating;
};

/* In the order of the opcodes, which the accumulating ones repeat. */
static const struct dot dots[] = {
   {{true, true}, nir_op_sdot_4x8_iadd, nir_op_sdot_4x8_iadd_sat},
   {{false, false}, nir_op_udot_4x8_uadd, nir_op_udot_4x8_uadd_sat},
   {{true, false}, nir_op_sudot_4x8_iadd, nir_op_sudot_4x8_iadd_sat},
};

static nir_def *
sum_products(nir_builder *b, const struct dot *dot, nir_def *const operands[2], unsigned bit_size)
{
   nir_def *wide[2];
   for (unsigned i = 0; i < 2; i++)
      wide[i] = dot->is_signed[i] ? nir_i2iN(b, operands[i], bit_size)
                                  : nir_u2uN(b, operands[i], bit_size);

   nir_def *products = nir_imul(b, wide[0], wide[1]);
   nir_def *sum = nir_channel(b, products, 0);
   for (unsigned c = 1; c < products->num_components; c++)
      sum = nir_iadd(b, sum, nir_channel(b, products, c));
   return sum;
}

bool
tr_emit_dot(struct translator *t)
{
   const SpvOp opcode = t->inst->opcode;
   if (opcode < SpvOpSDot || opcode > SpvOpSUDotAccSat)
      return false;

   nir_builder *b = &t->b;
   const struct dot *dot = &dots[(opcode - SpvOpSDot) % ARRAY_SIZE(dots)];
   const unsigned bit_size = tr_result_type(t)->bit_size;
   nir_def *left = tr_src(t, 3), *right = tr_src(t, 4);
   nir_def *accumulator = opcode >= SpvOpSDotAccSat ? tr_src(t, 5) : NULL;

   if (left->num_components >= 3 && left->bit_size == 8) {
      left = nir_pack_32_4x8(b, nir_pad_vector_imm_int(b, left, 0, 4));
      right = nir_pack_32_4x8(b, nir_pad_vector_imm_int(b, right, 0, 4));
   }
   if (left->num_components == 1 && bit_size == 32 && accumulator) {
      tr_set_def(t, nir_build_alu3(b, dot->packed_saturating, left, right, accumulator));
      return true;
   }

   /* A word holds any sum of four products of bytes. */
   nir_def *sum =
      left->num_components == 1
         ? nir_i2iN(b, nir_build_alu3(b, dot->packed, left, right, nir_imm_int(b, 0)), bit_size)
         : sum_products(b, dot, (nir_def *const[]){left, right}, bit_size);
   const nir_op add = dot->is_signed[0] ? nir_op_iadd_sat : nir_op_uadd_sat;
   tr_set_def(t, accumulator ? nir_build_alu2(b, add, sum, accumulator) : sum);
   return true;
}
