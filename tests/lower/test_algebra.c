/* SPDX-License-Identifier: MIT */
/* The files of src/lower/algebra. tests/vulkan/test_algebra.c checks the values. */

#include "src/lower/algebra/algebra.h"
#include "src/lower/pilot/pilot.h"
#include "tests/lower/fixture.h"

struct matrix {
   nir_def *columns[4];
};

static nir_def *
unknown(struct shader *s, unsigned components)
{
   return nir_load_global(s->b, nir_imm_int64(s->b, 16 * s->b->impl->ssa_alloc), 16, components,
                          32);
}

static struct matrix
unknown_matrix(struct shader *s)
{
   return (struct matrix){{unknown(s, 4), unknown(s, 4), unknown(s, 4), unknown(s, 4)}};
}

static nir_def *
transform(nir_builder *b, struct matrix matrix, nir_def *vector)
{
   nir_def *sum = nir_fmul(b, matrix.columns[0], nir_channel(b, vector, 0));
   for (unsigned i = 1; i < 4; i++)
      sum = nir_fadd(b, sum, nir_fmul(b, matrix.columns[i], nir_channel(b, vector, i)));
   return sum;
}

static struct matrix
multiply(nir_builder *b, struct matrix left, struct matrix right)
{
   for (unsigned i = 0; i < 4; i++)
      right.columns[i] = transform(b, left, right.columns[i]);
   return right;
}

static bool
rearrange(nir_shader *nir, struct valk_lowering *state)
{
   nir_copy_prop(nir);
   nir_opt_dce(nir);
   valk_rearrange(nir);
   return true;
}

static unsigned
count_products_after(struct shader *s, valk_pass_fn *pass)
{
   run_pass(s, pass);
   valk_scalarize(s->nir);
   valk_tidy(s->nir);

   unsigned count = 0;
   nir_foreach_block(block, s->b->impl) {
      nir_foreach_instr(instr, block) {
         const nir_op op = instr->type == nir_instr_type_alu ? nir_instr_as_alu(instr)->op : 0;
         count += op == nir_op_fmul || op == nir_op_ffma;
      }
   }
   return count;
}

static unsigned
count_products(struct shader *s)
{
   return count_products_after(s, rearrange);
}

static const struct {
   const char *name;
   gl_shader_stage stage;
   bool is_exact, is_used_in_loop;
   unsigned products;
} chains[] = {
   {"are_applied_in_turn", MESA_SHADER_VERTEX, false, false, 3 * 16},
   {"keep_their_order_if_exact", MESA_SHADER_VERTEX, true, false, 2 * 64 + 16},
   {"stay_outside_a_loop", MESA_SHADER_VERTEX, false, true, 2 * 64 + 16},
   {"are_left_for_a_fragments_pilot", MESA_SHADER_FRAGMENT, false, false, 2 * 64 + 16},
};

TEST_EACH(three_matrices, chains)
{
   struct shader *s = begin_stage(row->stage);
   s->b->exact = row->is_exact;
   struct matrix product = multiply(s->b, unknown_matrix(s), unknown_matrix(s));
   product = multiply(s->b, product, unknown_matrix(s));
   if (row->is_used_in_loop)
      nir_push_loop(s->b);
   nir_use(s->b, transform(s->b, product, unknown(s, 4)));
   if (row->is_used_in_loop)
      nir_pop_loop(s->b, NULL);
   CHECK_EQ(count_products(s), row->products);
}

TEST(scales_are_multiplied_first)
{
   struct shader *s = begin_shader();
   nir_def *value = nir_fmul(s->b, nir_fmul(s->b, unknown(s, 4), unknown(s, 1)), unknown(s, 4));
   nir_use(s->b, nir_fmul(s->b, value, unknown(s, 1)));
   CHECK_EQ(count_products(s), 4 + 1 + 4);
}

TEST(half_floats_keep_their_scales)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   nir_def *scaled = nir_fmul(s->b, nir_f2f16(s->b, unknown(s, 3)), nir_f2f16(s->b, unknown(s, 1)));
   nir_def *other = nir_f2f16(s->b, unknown(s, 3));
   nir_use(s->b, nir_fdot(s->b, scaled, other));
   nir_use(s->b, nir_fdot(s->b, nir_fneg(s->b, other), scaled));
   CHECK_EQ(count_products(s), 3 + 3);
}

TEST(two_scales_of_one_vector_are_added)
{
   struct shader *s = begin_shader();
   nir_def *vector = unknown(s, 3), *first = nir_fmul(s->b, vector, unknown(s, 1));
   nir_use(s->b, nir_fsub(s->b, first, nir_fmul(s->b, unknown(s, 1), vector)));
   CHECK_EQ(count_products(s), 3);
}

TEST(a_scale_comes_out_of_dot_products_unless_the_vector_is_needed)
{
   for (unsigned is_needed = 0; is_needed < 2; is_needed++) {
      struct shader *s = begin_shader();
      nir_def *scaled = nir_fmul(s->b, unknown(s, 3), unknown(s, 1)), *other = unknown(s, 3);
      nir_use(s->b, nir_fdot(s->b, scaled, other));
      nir_use(s->b, nir_fdot(s->b, nir_fneg(s->b, other), scaled));
      if (is_needed)
         nir_use(s->b, scaled);
      CHECK_EQ(count_products(s), is_needed ? 3 + 3 : 3 + 1);
   }
}

TEST(a_sum_starts_with_what_is_no_product)
{
   struct shader *s = begin_shader();
   nir_def *x = s->lane, *y = s->group;
   nir_use(s->b, nir_fsub(s->b, x, nir_fsub(s->b, nir_fmul(s->b, x, y), nir_fmul(s->b, x, x))));
   CHECK_AFTER(s, rearrange,
               "use(fadd(fadd(lane, fneg(fmul(lane, workgroup_id.x))), fmul(lane, lane)))\n");
}

TEST(a_sum_that_is_stored_negated_is_made_so)
{
   struct shader *s = begin_shader();
   nir_use(s->b, nir_fneg(s->b, nir_fsub(s->b, s->lane, s->group)));
   CHECK_AFTER(s, rearrange, "use(fneg(fneg(fadd(fneg(lane), workgroup_id.x))))\n");
}

TEST(a_small_whole_power_is_multiplied_out)
{
   static const float exponents[] = {5, 16, 128, 127, 2.5f};
   static const unsigned products[] = {3, 4, 7, 0, 0};
   for (size_t i = 0; i < ARRAY_SIZE(exponents); i++) {
      struct shader *s = begin_shader();
      nir_use(s->b, nir_fpow(s->b, s->lane, nir_imm_float(s->b, exponents[i])));
      CHECK_EQ(count_products(s), products[i]);
   }
}

static nir_def *
unknown_float(struct shader *s, unsigned bits)
{
   return nir_f2fN(s->b, unknown(s, 1), bits);
}

static const struct {
   const char *name;
   unsigned bits;
   bool is_exact, normalises;
   unsigned products;
} scaled_dots[] = {
   {"of_words_is_scaled_once", 32, false, false, 3 + 1},
   {"that_is_exact_stays", 32, true, false, 3 + 3},
   {"of_halves_stays", 16, false, false, 3 + 3},
   {"of_normalised_halves_is_scaled_once", 16, false, true, 3 + 1},
};

TEST_EACH(a_dot_product_in_scalars, scaled_dots)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   s->b->exact = row->is_exact;
   nir_def *scale = unknown_float(s, row->bits), *sum = NULL;
   if (row->normalises)
      scale = nir_frsq(s->b, scale);
   for (unsigned c = 0; c < 3; c++) {
      nir_def *scaled = nir_fmul(s->b, unknown_float(s, row->bits), scale);
      nir_def *term = nir_fmul(s->b, unknown_float(s, row->bits), scaled);
      sum = sum != NULL ? nir_fadd(s->b, sum, term) : term;
   }
   nir_use(s->b, sum);
   CHECK_EQ(count_products_after(s, valk_gather_factors), row->products);
}

TEST(constant_factors_of_words_are_gathered_and_those_of_halves_are_not)
{
   for (unsigned bits = 16; bits <= 32; bits *= 2) {
      struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
      nir_use(s->b, nir_fmul_imm(s->b, nir_fmul_imm(s->b, unknown_float(s, bits), 300), 500));
      CHECK_EQ(count_products_after(s, valk_gather_factors), bits == 32 ? 1 : 2);
   }
}

TEST(halves_share_a_product_that_the_shader_has)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   nir_def *near = unknown_float(s, 16), *alike = unknown_float(s, 16);
   nir_use(s->b, nir_fmul(s->b, near, alike));
   for (unsigned c = 0; c < 3; c++)
      nir_use(s->b, nir_fmul(s->b, nir_fmul(s->b, unknown_float(s, 16), near), alike));
   CHECK_EQ(count_products_after(s, valk_gather_factors), 1 + 3);
}
