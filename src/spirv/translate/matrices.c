/* SPDX-License-Identifier: MIT */

/* Linear algebra. A matrix is a list of columns, whatever its layout was in memory. */

#include "translator.h"

#define MAX_SIZE 4

/* A vector is one column. */
struct matrix {
   nir_def *columns[MAX_SIZE];
   uint32_t count;
};

static struct matrix
unpack(struct translator *t, struct tr_value *value, uint32_t count)
{
   struct matrix matrix = {.count = count};
   for (uint32_t i = 0; i < count; i++)
      matrix.columns[i] = tr_def(t, tr_part(t, value, i));
   return matrix;
}

static struct matrix
operand(struct translator *t, uint32_t word)
{
   const struct vspv_type *type = tr_operand_type(t, word);
   return type->kind == VSPV_TYPE_MATRIX ? unpack(t, tr_operand(t, word), type->length)
                                         : (struct matrix){{tr_src(t, word)}, 1};
}

static struct tr_value *
pack(struct translator *t, struct matrix matrix)
{
   if (matrix.count == 1)
      return tr_leaf(t, matrix.columns[0]);

   struct tr_value *value = tr_new_parts(t, matrix.count);
   for (uint32_t i = 0; i < matrix.count; i++)
      value->parts[i] = tr_leaf(t, matrix.columns[i]);
   return value;
}

static struct matrix
transpose(nir_builder *b, struct matrix matrix)
{
   struct matrix result = {.count = matrix.columns[0]->num_components};
   for (uint32_t row = 0; row < result.count; row++) {
      nir_scalar elements[MAX_SIZE];
      for (uint32_t i = 0; i < matrix.count; i++)
         elements[i] = nir_get_scalar(matrix.columns[i], row);
      result.columns[row] = nir_vec_scalars(b, elements, matrix.count);
   }
   return result;
}

static struct matrix
multiply(nir_builder *b, struct matrix left, struct matrix right)
{
   struct matrix result = {.count = right.count};
   for (uint32_t column = 0; column < right.count; column++) {
      nir_def *sum = NULL;
      for (uint32_t i = 0; i < left.count; i++) {
         nir_def *term = nir_fmul(b, left.columns[i], nir_channel(b, right.columns[column], i));
         sum = sum ? nir_fadd(b, sum, term) : term;
      }
      result.columns[column] = sum;
   }
   return result;
}

static struct matrix
scale(nir_builder *b, struct matrix matrix, nir_def *factor)
{
   for (uint32_t i = 0; i < matrix.count; i++)
      matrix.columns[i] = nir_fmul(b, matrix.columns[i], factor);
   return matrix;
}

/* The determinants of the square parts of a matrix, by their sets of columns and of rows. */
struct minors {
   nir_builder *b;
   struct matrix matrix;
   nir_def *known[1 << MAX_SIZE][1 << MAX_SIZE];
};

/* Laplace's expansion down the first column. */
static nir_def *
minor_of(struct minors *m, unsigned columns, unsigned rows)
{
   nir_def **known = &m->known[columns][rows];
   const unsigned first = ffs(columns) - 1, rest = columns & (columns - 1);
   if (*known)
      return *known;
   if (!rest)
      return *known = nir_channel(m->b, m->matrix.columns[first], ffs(rows) - 1);

   bool is_negative = false;
   u_foreach_bit(row, rows) {
      nir_def *element = minor_of(m, BITFIELD_BIT(first), BITFIELD_BIT(row));
      nir_def *term = nir_fmul(m->b, element, minor_of(m, rest, rows & ~BITFIELD_BIT(row)));
      *known = !*known       ? term
               : is_negative ? nir_fsub(m->b, *known, term)
                             : nir_fadd(m->b, *known, term);
      is_negative = !is_negative;
   }
   return *known;
}

nir_def *
tr_determinant(struct translator *t, struct tr_value *matrix, uint32_t size)
{
   struct minors minors = {&t->b, unpack(t, matrix, size)};
   return minor_of(&minors, BITFIELD_MASK(size), BITFIELD_MASK(size));
}

struct tr_value *
tr_inverse(struct translator *t, struct tr_value *matrix, uint32_t size)
{
   struct minors minors = {&t->b, unpack(t, matrix, size)};
   struct matrix adjugate = {.count = size};
   const unsigned all = BITFIELD_MASK(size);

   for (uint32_t column = 0; column < size; column++) {
      nir_def *cofactors[MAX_SIZE];
      for (uint32_t row = 0; row < size; row++) {
         nir_def *minor = minor_of(&minors, all & ~BITFIELD_BIT(row), all & ~BITFIELD_BIT(column));
         cofactors[row] = (row + column) % 2 ? nir_fneg(&t->b, minor) : minor;
      }
      adjugate.columns[column] = nir_vec(&t->b, cofactors, size);
   }
   return pack(t, scale(&t->b, adjugate, nir_frcp(&t->b, minor_of(&minors, all, all))));
}

static struct matrix
product(nir_builder *b, SpvOp opcode, struct matrix left, struct matrix right)
{
   switch (opcode) {
   case SpvOpMatrixTimesScalar:
      return scale(b, left, right.columns[0]);
   case SpvOpVectorTimesMatrix:
      return multiply(b, transpose(b, right), left);
   case SpvOpOuterProduct:
      return multiply(b, left, transpose(b, right));
   default:
      return multiply(b, left, right);
   }
}

bool
tr_emit_matrix(struct translator *t)
{
   const SpvOp opcode = t->inst->opcode;
   if (opcode != SpvOpTranspose && (opcode < SpvOpMatrixTimesScalar || opcode > SpvOpOuterProduct))
      return false;

   tr_set_float_rules(t, tr_operand_type(t, 3));
   const struct matrix left = operand(t, 3);
   tr_set_result(t,
                 pack(t, opcode == SpvOpTranspose ? transpose(&t->b, left)
                                                  : product(&t->b, opcode, left, operand(t, 4))));
   return true;
}
