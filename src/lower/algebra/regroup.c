/* SPDX-License-Identifier: MIT */
/*
 * Rules for vectors, each of which saves instructions once they are scalars. Those of
 * defer_scales.c run in the same walk.
 *
 *    v s + v t      v (s + t)
 *    dot(-v, w)     -dot(v, w)        which reflect() then shares with a diffuse term
 *    a b + c d + e  e + a b + c d     every product is fused
 *    -(a + b)       -a - b            for a store, which has no modifier for the sign
 *    pow(x, 16)     four squares
 */

#include "src/lower/algebra/operands.h"

/* A longer sum would keep too many factors alive until its last term is known. */
#define MOST_TERMS 4

/* A logarithm and an exponential are eight instructions, and two of those are slow. */
#define MOST_PRODUCTS_FOR_POWER 7

static nir_def *
take_out_sign(nir_builder *b, nir_alu_instr *dot)
{
   const struct operand x = operand_of(dot, 0), y = operand_of(dot, 1);
   const unsigned count = nir_op_infos[dot->op].input_sizes[0];
   if (!x.is_negated && !y.is_negated)
      return NULL;
   return with_sign(b, nir_fdot(b, read_operand(b, x, count), read_operand(b, y, count)),
                    x.is_negated != y.is_negated);
}

static struct operand
term_of(struct operand sum, unsigned s)
{
   struct operand term = source_of(sum, s);
   term.is_negated ^= sum.is_negated != (s == 1 && parent_of(sum)->op == nir_op_fsub);
   return term;
}

/* Whether it is a sum of at most `most` products that only leads to `user`, in the same block. A
 * sum of scalars would have to be repeated for each component of a vector.
 */
static bool
has_only_products(struct operand sum, const nir_alu_instr *user, unsigned most)
{
   const nir_alu_instr *alu = parent_of(sum);
   if (alu == NULL || alu->instr.block != user->instr.block || !list_is_singular(&alu->def.uses) ||
       (user->def.num_components > 1 && is_scale(sum)))
      return false;
   if (is_dot(alu))
      return nir_op_infos[alu->op].input_sizes[0] <= most;
   return is_sum(alu) && most >= 2 && is_product(term_of(sum, 1)) &&
          (is_product(term_of(sum, 0)) || has_only_products(term_of(sum, 0), user, most - 1));
}

static nir_def *
add_terms(nir_builder *b, nir_def *start, struct operand sum)
{
   nir_alu_instr *alu = parent_of(sum);
   if (is_sum(alu))
      return add_terms(b, add_terms(b, start, term_of(sum, 0)), term_of(sum, 1));
   if (!is_dot(alu))
      return nir_fadd(b, start, read_signed(b, sum, start->num_components));

   for (unsigned c = 0; c < nir_op_infos[alu->op].input_sizes[0]; c++) {
      nir_def *term = nir_fmul(b, nir_channel(b, alu->src[0].src.ssa, alu->src[0].swizzle[c]),
                               nir_channel(b, alu->src[1].src.ssa, alu->src[1].swizzle[c]));
      start = nir_fadd(b, start, with_sign(b, term, sum.is_negated));
   }
   return start;
}

static nir_def *
start_with_addend(nir_builder *b, nir_alu_instr *sum)
{
   for (unsigned s = 0; s < 2; s++) {
      const struct operand products = term_of(whole(&sum->def), s);
      const struct operand addend = term_of(whole(&sum->def), !s);
      const unsigned count = sum->def.num_components;
      if (has_only_products(products, sum, MOST_TERMS) && !is_product(addend))
         return add_terms(b, read_signed(b, addend, count), products);
   }
   return NULL;
}

/* Returns false unless `term` is a vector times a scale, for one user. */
static bool
split_scaled(struct operand term, struct operand *vector, struct operand *scale)
{
   nir_alu_instr *alu = valk_loose_parent(term.def, nir_op_fmul);
   const int s = alu != NULL && list_is_singular(&alu->def.uses) ? scale_in(alu) : -1;
   if (s < 0)
      return false;

   *vector = source_of(term, !s);
   *scale = source_of(term, s);
   scale->is_negated ^= vector->is_negated != term.is_negated;
   return true;
}

static nir_def *
add_scales(nir_builder *b, nir_alu_instr *sum)
{
   struct operand v, w, s, t;
   if (sum->def.num_components < 3 || !split_scaled(term_of(whole(&sum->def), 0), &v, &s) ||
       !split_scaled(term_of(whole(&sum->def), 1), &w, &t) || v.def != w.def ||
       memcmp(v.swizzle, w.swizzle, sizeof(v.swizzle)) != 0)
      return NULL;
   return nir_fmul(b, read_operand(b, v, sum->def.num_components),
                   nir_fadd(b, read_signed(b, s, 1), read_signed(b, t, 1)));
}

static bool
is_only_stored(const nir_def *def)
{
   nir_foreach_use_including_if(use, def) {
      if (nir_src_is_if(use) || nir_src_parent_instr(use)->type != nir_instr_type_intrinsic)
         return false;
   }
   return true;
}

/* The sum's other users take a negation, which is free in arithmetic. */
static bool
negate_sum(nir_builder *b, nir_alu_instr *negation)
{
   nir_alu_instr *sum = parent_of(whole(negation->src[0].src.ssa));
   if (sum == NULL || !is_sum(sum) || !is_only_stored(&negation->def))
      return false;

   b->cursor = nir_before_instr(&sum->instr);
   nir_def *terms[2];
   for (unsigned s = 0; s < 2; s++) {
      const struct operand term = term_of(whole(&sum->def), s);
      terms[s] = with_sign(b, read_operand(b, term, sum->def.num_components), !term.is_negated);
   }
   nir_def_replace(&sum->def, nir_fneg(b, nir_fadd(b, terms[0], terms[1])));
   return true;
}

/* The error of the squares is within what Vulkan allows exp2(y * log2(x)). */
static nir_def *
multiply_out(nir_builder *b, nir_alu_instr *power)
{
   const struct operand exponent = operand_of(power, 1);
   const double y = is_constant(exponent) && is_scale(exponent) ? constant_of(exponent, 0) : 0;
   if (!(y >= 2 && y <= 1 << MOST_PRODUCTS_FOR_POWER && y == floor(y)))
      return NULL;

   unsigned count = y;
   if (util_logbase2(count) + util_bitcount(count) - 1 > MOST_PRODUCTS_FOR_POWER)
      return NULL;

   nir_def *x = nir_ssa_for_alu_src(b, power, 0);
   const nir_alu_instr *root = valk_loose_parent(x, nir_op_fsqrt);
   if (root != NULL && count % 2 == 0) {
      x = nir_mov_alu(b, root->src[0], x->num_components);
      count /= 2;
   }

   nir_def *value = x;
   for (unsigned bit = util_logbase2(count); bit-- > 0;) {
      value = nir_fmul(b, value, value);
      value = count & BITFIELD_BIT(bit) ? nir_fmul(b, value, x) : value;
   }
   return value;
}

static nir_def *
square_root_away(nir_builder *b, nir_alu_instr *product)
{
   const nir_alu_instr *root = valk_loose_parent(product->src[0].src.ssa, nir_op_fsqrt);
   if (root == NULL || root->def.num_components > 1 || product->def.num_components > 1 ||
       product->src[1].src.ssa != &root->def)
      return NULL;
   return nir_mov_alu(b, root->src[0], 1);
}

static bool
regroup(nir_builder *b, nir_alu_instr *alu)
{
   /* A kernel's long sums of halves would lose their small terms one by one. */
   if (alu->def.bit_size == 16 && b->shader->info.stage == MESA_SHADER_COMPUTE)
      return false;

   b->cursor = nir_before_instr(&alu->instr);
   nir_def *value = is_dot(alu)              ? take_out_sign(b, alu)
                    : is_sum(alu)            ? add_scales(b, alu) ?: start_with_addend(b, alu)
                               : alu->op == nir_op_fpow ? multiply_out(b, alu)
                    : alu->op == nir_op_fmul ? square_root_away(b, alu)
                                             : NULL;
   if (value != NULL) {
      nir_def_rewrite_uses(&alu->def, value);
      return true;
   }

   /* A scale may be all that keeps half floats in range. */
   return alu->op == nir_op_fneg ? negate_sum(b, alu)
                                 : alu->def.bit_size == 32 && valk_defer_scale(b, alu);
}

/* A rule may remove any later instruction but never the present one, and the walk must meet what it
 * puts in their place.
 */
bool
valk_regroup(nir_shader *nir)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_builder b = nir_builder_create(impl);
   bool progress = false;
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         if (instr->type == nir_instr_type_alu && valk_may_rearrange(nir_instr_as_alu(instr)))
            progress |= regroup(&b, nir_instr_as_alu(instr));
      }
   }
   nir_metadata_preserve(impl, progress ? nir_metadata_control_flow : nir_metadata_all);
   return progress;
}

void
valk_rearrange(nir_shader *nir)
{
   bool has_chained = false, has_regrouped = false;
   NIR_PASS(has_chained, nir, valk_chain_matrices);
   if (has_chained)
      NIR_PASS(_, nir, nir_copy_prop);

   NIR_PASS(has_regrouped, nir, valk_regroup);
   if (has_regrouped)
      NIR_PASS(_, nir, nir_copy_prop);
   if (has_chained || has_regrouped)
      NIR_PASS(_, nir, nir_opt_dce);
}
