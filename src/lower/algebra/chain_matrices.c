/* SPDX-License-Identifier: MIT */
/*
 * Turns (A B) v into A (B v), which for 4x4 matrices takes 32 products and not 80. A pilot could
 * leave 16, but a vertex's traffic hides the difference, and a pilot costs a job: docs/pilots.md.
 * Fragments and invocations have no such cover, so their stages keep the products for a pilot.
 *
 * Half floats keep their order, since B v could well overflow.
 *
 * The search compares single elements, and so sees through transposes and mat3(A * B).
 */

#include "src/lower/algebra/algebra.h"

#define MOST_ROWS 4

/* A product that more vectors go through is cheaper to work out first. */
#define MOST_USES 8

/* A longer product is likely to be built up step by step, with a use for each step. */
#define MOST_FACTORS 6

/* A vector is one column. */
struct matrix {
   nir_scalar at[MOST_ROWS][MOST_ROWS]; /* by column, then row */
   unsigned rows, columns;
};

/* From left to right. */
struct factors {
   struct matrix list[MOST_FACTORS];
   unsigned count;
};

struct sum_of_products {
   nir_scalar factors[MOST_ROWS][2];
   unsigned count;
};

static nir_scalar
source_of(nir_scalar value, unsigned s)
{
   return nir_scalar_chase_movs(nir_scalar_chase_alu_src(value, s));
}

static bool
add_term(struct sum_of_products *sum, nir_scalar term)
{
   if (sum->count == MOST_ROWS || valk_loose_parent(term.def, nir_op_fmul) == NULL)
      return false;

   sum->factors[sum->count][0] = source_of(term, 0);
   sum->factors[sum->count++][1] = source_of(term, 1);
   return true;
}

/* The terms of ((a + b) + c) + d, from the last to the first. */
static bool
find_terms(nir_scalar value, struct sum_of_products *sum)
{
   for (sum->count = 0; valk_loose_parent(value.def, nir_op_fadd); value = source_of(value, 0)) {
      if (!add_term(sum, source_of(value, 1)))
         return false;
   }
   return sum->count > 0 && add_term(sum, value);
}

static bool
agree(nir_scalar *known, nir_scalar value)
{
   if (known->def == NULL)
      *known = value;
   return nir_scalar_equal(*known, value);
}

/* Whether `product` is left * right, with the left matrix's elements in source `s` of each term. */
static bool
factorize(const struct matrix *product, unsigned s, struct matrix *left, struct matrix *right)
{
   *left = (struct matrix){.rows = product->rows};
   *right = (struct matrix){.columns = product->columns};

   for (unsigned column = 0; column < product->columns; column++) {
      for (unsigned row = 0; row < product->rows; row++) {
         struct sum_of_products sum;
         if (!find_terms(product->at[column][row], &sum) ||
             sum.count != (left->columns ?: sum.count))
            return false;

         left->columns = right->rows = sum.count;
         for (unsigned k = 0; k < sum.count; k++) {
            const nir_scalar *factors = sum.factors[sum.count - 1 - k];
            if (!agree(&left->at[k][row], factors[s]) || !agree(&right->at[column][k], factors[!s]))
               return false;
         }
      }
   }
   return true;
}

/* A product outside the user's loop is worked out once for all its trips. */
static bool
should_split(const struct matrix *matrix, const nir_cf_node *loop, struct matrix *left,
             struct matrix *right)
{
   const nir_def *corner = matrix->at[0][0].def;
   return valk_loose_parent(corner, nir_op_fadd) != NULL &&
          !valk_has_more_uses(corner, MOST_USES) &&
          valk_loop_around(corner->parent_instr) == loop &&
          (factorize(matrix, 0, left, right) || factorize(matrix, 1, left, right));
}

/* Returns false if there are too many. `later` more are known to follow. */
static bool
list_factors(const struct matrix *matrix, const nir_cf_node *loop, unsigned later,
             struct factors *factors)
{
   struct matrix left, right;
   if (factors->count + later >= MOST_FACTORS)
      return false;
   if (should_split(matrix, loop, &left, &right))
      return list_factors(&left, loop, later + 1, factors) &&
             list_factors(&right, loop, later, factors);

   factors->list[factors->count++] = *matrix;
   return true;
}

static nir_def *
transform(nir_builder *b, struct matrix *matrix, nir_def *vector)
{
   nir_def *sum = NULL;
   for (unsigned column = 0; column < matrix->columns; column++) {
      nir_def *term = nir_fmul(b, nir_vec_scalars(b, matrix->at[column], matrix->rows),
                               nir_channel(b, vector, column));
      sum = sum != NULL ? nir_fadd(b, sum, term) : term;
   }
   return sum;
}

static bool
chain(nir_builder *b, nir_alu_instr *sum)
{
   /* Most sums fail this, and it costs little. */
   const nir_scalar last = source_of(nir_get_scalar(&sum->def, 0), 1);
   if (!valk_loose_parent(last.def, nir_op_fmul) ||
       !valk_loose_parent(source_of(last, 0).def, nir_op_fadd))
      return false;

   struct matrix result = {.rows = sum->def.num_components, .columns = 1};
   for (unsigned row = 0; row < result.rows; row++)
      result.at[0][row] = nir_get_scalar(&sum->def, row);

   struct matrix matrix, vector;
   struct factors factors;
   factors.count = 0;
   if (!factorize(&result, 0, &matrix, &vector) ||
       !list_factors(&matrix, valk_loop_around(&sum->instr), 0, &factors) || factors.count == 1)
      return false;

   b->cursor = nir_before_instr(&sum->instr);
   nir_def *value = nir_vec_scalars(b, vector.at[0], vector.rows);
   while (factors.count > 0)
      value = transform(b, &factors.list[--factors.count], value);
   nir_def_replace(&sum->def, value);
   return true;
}

/* Backwards, so that the columns of a product are dead before they can be taken for vectors. */
bool
valk_chain_matrices(nir_shader *nir)
{
   if (nir->info.stage == MESA_SHADER_FRAGMENT || nir->info.stage == MESA_SHADER_COMPUTE)
      return false;

   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_builder b = nir_builder_create(impl);
   bool progress = false;
   nir_foreach_block_reverse(block, impl) {
      nir_foreach_instr_reverse_safe(instr, block) {
         if (instr->type != nir_instr_type_alu)
            continue;

         nir_alu_instr *alu = nir_instr_as_alu(instr);
         if (progress && nir_def_is_unused(&alu->def))
            nir_instr_remove(instr);
         else if (alu->def.num_components > 1 && alu->def.bit_size == 32 &&
                  valk_loose_parent(&alu->def, nir_op_fadd))
            progress |= chain(&b, alu);
      }
   }
   nir_metadata_preserve(impl, progress ? nir_metadata_control_flow : nir_metadata_all);
   return progress;
}
