/* SPDX-License-Identifier: MIT */
/*
 * The product of two matrices. A lane takes a slice of its blocks of A and B, one word deep, and
 * multiplies them. Then it does the same with its neighbours' slices. So few words are alive at
 * once, and a product of 16 x 16 x 16 halves has one lane read for every four FMAs: the two units
 * take equally long.
 *
 * Halves are paired along rows, so that one FMA takes a half of A, a word of B and two sums. Bytes
 * are packed along the side that is summed over, for IDPADD.
 */

#include "src/lower/matrices/matrices.h"

#define BYTE_DEPTH  4
#define FLOAT_DEPTH 2

/* -128, which makes an unsigned byte a signed one. An XOR would run on the lane reads' unit. */
#define BIAS 0x80u

struct slice {
   unsigned count;
   bool has_pairs;
   nir_def *words[FLOAT_DEPTH * VALK_WIDEST_SUMS];
};

static bool
is_integer(const struct valk_block *block)
{
   return glsl_base_type_is_integer(block->type);
}

bool
valk_can_multiply(const struct valk_block factors[2], const struct valk_block *sums)
{
   if (!is_integer(sums))
      return !is_integer(&factors[0]) && !is_integer(&factors[1]);
   return valk_block_bit_size(&factors[0]) == 8 && valk_block_bit_size(&factors[1]) == 8 &&
          valk_block_bit_size(sums) == 32 && factors[0].columns % BYTE_DEPTH == 0;
}

/* A line is a row of A or a column of B. */
static unsigned
count_lines(const struct valk_block *factor)
{
   return factor->use == GLSL_CMAT_USE_A ? factor->rows : factor->columns;
}

static nir_def *
element_at(const struct valk_block *factor, unsigned line, unsigned k)
{
   return factor->elements[factor->use == GLSL_CMAT_USE_A ? line * factor->columns + k
                                                          : k * factor->columns + line];
}

static void
take_from_neighbours(nir_builder *b, struct slice slices[2])
{
   for (unsigned i = 0; i < 2; i++) {
      nir_def *mask = nir_imm_int(b, i == 0 ? 1 : VALK_GRID_SIDE);
      for (unsigned w = 0; w < slices[i].count; w++)
         slices[i].words[w] = nir_shuffle_xor(b, slices[i].words[w], mask);
   }
}

/* Its elements lie row by row. */
static struct slice
slice_floats(nir_builder *b, const struct valk_block *factor, unsigned first)
{
   const unsigned lines = count_lines(factor);
   struct slice slice = {FLOAT_DEPTH * lines, valk_block_bit_size(factor) == 16};
   for (unsigned i = 0; i < slice.count; i++) {
      slice.words[i] = factor->use == GLSL_CMAT_USE_A
                          ? element_at(factor, i / FLOAT_DEPTH, first + i % FLOAT_DEPTH)
                          : element_at(factor, i % lines, first + i / lines);
   }

   if (slice.has_pairs) {
      slice.count /= 2;
      for (size_t w = 0; w < slice.count; w++)
         slice.words[w] = nir_pack_32_2x16_split(b, slice.words[2 * w], slice.words[2 * w + 1]);
   }
   return slice;
}

static nir_def *
float_at(nir_builder *b, const struct slice *slice, unsigned i, unsigned bit_size)
{
   nir_def *element = !slice->has_pairs ? slice->words[i]
                      : i % 2           ? nir_unpack_32_2x16_split_y(b, slice->words[i / 2])
                                        : nir_unpack_32_2x16_split_x(b, slice->words[i / 2]);
   return nir_f2fN(b, element, bit_size);
}

static void
add_floats(nir_builder *b, const struct slice slices[2], struct valk_block *sums)
{
   const unsigned bit_size = valk_block_bit_size(sums);

   for (unsigned k = 0; k < FLOAT_DEPTH; k++) {
      nir_def *right[VALK_WIDEST_SUMS];
      for (unsigned column = 0; column < sums->columns; column++)
         right[column] = float_at(b, &slices[1], k * sums->columns + column, bit_size);

      nir_def **sum = sums->elements;
      for (unsigned row = 0; row < sums->rows; row++) {
         nir_def *left = float_at(b, &slices[0], row * FLOAT_DEPTH + k, bit_size);
         for (unsigned column = 0; column < sums->columns; column++, sum++)
            *sum = nir_ffma(b, left, right[column], *sum);
      }
   }
}

static void
multiply_floats(nir_builder *b, const struct valk_block factors[2], struct valk_block *sums)
{
   for (unsigned k = 0; k < factors[0].columns; k += FLOAT_DEPTH) {
      struct slice slices[2];
      for (unsigned i = 0; i < 2; i++)
         slices[i] = slice_floats(b, &factors[i], k);

      add_floats(b, slices, sums);
      take_from_neighbours(b, slices);
      add_floats(b, slices, sums);
   }
}

/* It has a word for each line. */
static struct slice
slice_bytes(nir_builder *b, const struct valk_block *factor, unsigned first, bool is_biased)
{
   struct slice slice = {count_lines(factor)};
   for (unsigned line = 0; line < slice.count; line++) {
      nir_def *bytes[BYTE_DEPTH];
      for (unsigned k = 0; k < BYTE_DEPTH; k++)
         bytes[k] = nir_iadd_imm(b, element_at(factor, line, first + k), is_biased ? BIAS : 0);
      slice.words[line] = nir_pack_32_4x8(b, nir_vec(b, bytes, BYTE_DEPTH));
   }
   return slice;
}

static void
add_bytes(nir_builder *b, const struct slice slices[2], nir_op dot, struct valk_block *sums)
{
   for (unsigned i = 0; i < valk_block_length(sums); i++) {
      sums->elements[i] = nir_build_alu3(b, dot, slices[0].words[i / sums->columns],
                                         slices[1].words[i % sums->columns], sums->elements[i]);
   }
}

static void
add_errors(nir_builder *b, const struct slice *slice, nir_def **errors)
{
   nir_def *bias = nir_imm_int(b, (int)(BIAS * 0x01010101)), *zero = nir_imm_int(b, 0);
   for (unsigned line = 0; line < slice->count; line++)
      errors[line] = nir_sdot_4x8_iadd(b, slice->words[line], bias, errors[line] ?: zero);
}

/* IDPADD takes bytes of one sign. So beside a signed factor an unsigned one has 128 taken from it.
 * The error is -128 times the sum of the signed factor's line, which a whole line of sums shares.
 */
static void
multiply_bytes(nir_builder *b, nir_cmat_signed signs, const struct valk_block factors[2],
               struct valk_block *sums)
{
   const bool is_signed[2] = {signs & NIR_CMAT_A_SIGNED, signs & NIR_CMAT_B_SIGNED};
   const bool is_mixed = is_signed[0] != is_signed[1];
   const nir_op dot = is_signed[0] || is_signed[1] ? nir_op_sdot_4x8_iadd : nir_op_udot_4x8_uadd;
   nir_def *errors[VALK_WIDEST_SUMS] = {0};

   for (unsigned k = 0; k < factors[0].columns; k += BYTE_DEPTH) {
      struct slice slices[2];
      for (unsigned i = 0; i < 2; i++)
         slices[i] = slice_bytes(b, &factors[i], k, is_mixed && !is_signed[i]);

      for (unsigned turn = 0; turn < 2; turn++) {
         if (turn == 1)
            take_from_neighbours(b, slices);
         add_bytes(b, slices, dot, sums);
         if (is_mixed)
            add_errors(b, &slices[is_signed[1]], errors);
      }
   }

   for (unsigned i = 0; is_mixed && i < valk_block_length(sums); i++) {
      nir_def *error = errors[is_signed[0] ? i / sums->columns : i % sums->columns];
      sums->elements[i] = nir_isub(b, sums->elements[i], error);
   }
}

/* Only the last addition saturates: a partial sum may pass the limit and come back. */
static void
multiply_and_saturate(nir_builder *b, nir_cmat_signed signs, const struct valk_block factors[2],
                      struct valk_block *sums)
{
   struct valk_block product = *sums;
   for (unsigned i = 0; i < valk_block_length(sums); i++)
      product.elements[i] = nir_imm_int(b, 0);
   multiply_bytes(b, signs, factors, &product);

   const nir_op add = signs & NIR_CMAT_RESULT_SIGNED ? nir_op_iadd_sat : nir_op_uadd_sat;
   for (unsigned i = 0; i < valk_block_length(sums); i++)
      sums->elements[i] = nir_build_alu2(b, add, product.elements[i], sums->elements[i]);
}

void
valk_add_product(nir_builder *b, const nir_intrinsic_instr *muladd,
                 const struct valk_block factors[2], struct valk_block *sums)
{
   assert(valk_can_multiply(factors, sums) && factors[0].columns == factors[1].rows);
   if (!is_integer(sums))
      multiply_floats(b, factors, sums);
   else if (nir_intrinsic_saturate(muladd))
      multiply_and_saturate(b, nir_intrinsic_cmat_signed_mask(muladd), factors, sums);
   else
      multiply_bytes(b, nir_intrinsic_cmat_signed_mask(muladd), factors, sums);
}
