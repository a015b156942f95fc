/* SPDX-License-Identifier: MIT */
/*
 * Rules for vectors, each of which saves instructions once they are scalars:
 *
 *    (v s) t        v (s t)           a scale is applied to a vector once
 *    dot(v s, w)    dot(v, w) s       so a vector that only meets others need not be normalised
 *    v s + v t      v (s + t)
 *    dot(-v, w)     -dot(v, w)        which reflect() then shares with a diffuse term
 *    a b + c d + e  e + a b + c d     every product is fused
 *    -(a + b)       -a - b            for a store, which has no modifier for the sign
 *    pow(x, 16)     four squares
 */

#include "src/lower/algebra/algebra.h"

/* A longer sum would keep too many factors alive until its last term is known. */
#define MOST_TERMS 4

/* A logarithm and an exponential are eight instructions, and two of those are slow. */
#define MOST_PRODUCTS_FOR_POWER 7

/* How many negations in a row are seen through, which keeps the time linear. */
#define MOST_NEGATIONS 3

/* What a source reads, less any negation. */
struct operand {
   nir_def *def;
   uint8_t swizzle[4];
   bool is_negated;
};

static struct operand
whole(nir_def *def)
{
   return (struct operand){def, {0, 1, 2, 3}};
}

/* Source `s` of the instruction that defines `result`, in the order that `result` is read. */
static struct operand
direct_source_of(struct operand result, unsigned s)
{
   const nir_alu_instr *alu = nir_instr_as_alu(result.def->parent_instr);
   const unsigned last = nir_ssa_alu_instr_src_components(alu, s) - 1;
   struct operand source = {alu->src[s].src.ssa};
   for (unsigned c = 0; c < 4; c++)
      source.swizzle[c] = alu->src[s].swizzle[MIN2(result.swizzle[c], last)];
   return source;
}

static struct operand
source_of(struct operand result, unsigned s)
{
   struct operand source = direct_source_of(result, s);
   unsigned negations = 0;
   for (; negations < MOST_NEGATIONS && valk_loose_parent(source.def, nir_op_fneg); negations++)
      source = direct_source_of(source, 0);
   source.is_negated = negations % 2;
   return source;
}

static struct operand
operand_of(nir_alu_instr *alu, unsigned s)
{
   return source_of(whole(&alu->def), s);
}

static nir_def *
with_sign(nir_builder *b, nir_def *value, bool is_negated)
{
   return is_negated ? nir_fneg(b, value) : value;
}

/* Without its sign. */
static nir_def *
read_operand(nir_builder *b, struct operand operand, unsigned count)
{
   const uint8_t *s = operand.swizzle;
   return nir_swizzle(b, operand.def, (unsigned[]){s[0], s[1], s[2], s[3]}, count);
}

static nir_def *
read_signed(nir_builder *b, struct operand operand, unsigned count)
{
   return with_sign(b, read_operand(b, operand, count), operand.is_negated);
}

static bool
is_constant(struct operand operand)
{
   return operand.def->parent_instr->type == nir_instr_type_load_const;
}

static double
constant_of(struct operand operand, unsigned c)
{
   const double value = nir_scalar_as_float(nir_get_scalar(operand.def, operand.swizzle[c]));
   return operand.is_negated ? -value : value;
}

/* Whether all its components are one value. */
static bool
is_scale(struct operand operand)
{
   for (unsigned c = 1; c < 4; c++) {
      if (operand.swizzle[c] != operand.swizzle[0] &&
          !(is_constant(operand) && constant_of(operand, c) == constant_of(operand, 0)))
         return false;
   }
   return true;
}

static bool
is_dot(const nir_alu_instr *alu)
{
   return alu->op == nir_op_fdot2 || alu->op == nir_op_fdot3 || alu->op == nir_op_fdot4;
}

static bool
is_sum(const nir_alu_instr *alu)
{
   return alu->op == nir_op_fadd || alu->op == nir_op_fsub;
}

static nir_alu_instr *
parent_of(struct operand operand)
{
   nir_instr *instr = operand.def->parent_instr;
   return instr->type == nir_instr_type_alu && valk_may_rearrange(nir_instr_as_alu(instr))
             ? nir_instr_as_alu(instr)
             : NULL;
}

static bool
is_one(struct operand operand)
{
   return is_constant(operand) && is_scale(operand) && constant_of(operand, 0) == 1;
}

static bool
is_product(struct operand operand)
{
   const nir_alu_instr *alu = parent_of(operand);
   return alu != NULL &&
          (alu->op == nir_op_fdiv || (alu->op == nir_op_fmul && !is_one(source_of(operand, 0)) &&
                                      !is_one(source_of(operand, 1))));
}

/* The source that scales the other, or -1. */
static int
scale_in(nir_alu_instr *alu)
{
   if (alu->op != nir_op_fmul && alu->op != nir_op_ffma && alu->op != nir_op_fdiv)
      return -1;
   return is_scale(operand_of(alu, 1))                             ? 1
          : alu->op != nir_op_fdiv && is_scale(operand_of(alu, 0)) ? 0
                                                                   : -1;
}

static nir_def *
read_scale(nir_builder *b, nir_alu_instr *alu, unsigned s)
{
   const struct operand scale = operand_of(alu, s);
   nir_def *value = read_signed(b, scale, 1);
   return alu->op == nir_op_fdiv ? nir_frcp(b, value) : value;
}

static nir_alu_instr *
user_of(nir_src *use)
{
   if (nir_src_is_if(use) || nir_src_parent_instr(use)->type != nir_instr_type_alu)
      return NULL;
   nir_alu_instr *user = nir_instr_as_alu(nir_src_parent_instr(use));
   return valk_may_rearrange(user) ? user : NULL;
}

static unsigned
index_of(const nir_alu_instr *user, const nir_src *use)
{
   return container_of(use, nir_alu_src, src) - user->src;
}

/* Whether a product of vectors goes, through a few more, only into one that is scaled. */
static bool
is_scaled_later(nir_alu_instr *product)
{
   for (unsigned i = 0; i < MOST_TERMS && product != NULL && scale_in(product) < 0; i++) {
      if (product->op != nir_op_fmul || !list_is_singular(&product->def.uses))
         return false;
      product = user_of(list_first_entry(&product->def.uses, nir_src, use_link));
   }
   return product != NULL && scale_in(product) >= 0;
}

/* The users of a scaled vector that would apply its scale themselves. */
struct takers {
   struct taker {
      nir_alu_instr *alu;
      unsigned source;
   } list[2 * MOST_TERMS];
   unsigned count, added_products;
};

/* Two dot products with the same vector will be one. */
static bool
repeats_dot(const struct takers *takers, nir_alu_instr *dot, unsigned s)
{
   for (const struct taker *taker = takers->list; taker < takers->list + takers->count; taker++) {
      if (taker->alu->op == dot->op &&
          operand_of(taker->alu, !taker->source).def == operand_of(dot, !s).def)
         return true;
   }
   return false;
}

static bool
add_taker(struct takers *takers, const nir_alu_instr *scaled, nir_alu_instr *user, unsigned s)
{
   /* A square needs the product itself. */
   if (s > 1 || takers->count == ARRAY_SIZE(takers->list) ||
       operand_of(user, !s).def == &scaled->def ||
       valk_loop_around(&user->instr) != valk_loop_around(&scaled->instr))
      return false;

   if (is_dot(user))
      takers->added_products += !repeats_dot(takers, user, s);
   else if (scale_in(user) == !s)
      takers->added_products++;
   else if (user->op != nir_op_fmul || !list_is_singular(&scaled->def.uses) ||
            !is_scaled_later(user))
      return false;

   takers->list[takers->count++] = (struct taker){user, s};
   return true;
}

/* Returns false if some user needs the product itself. A sum does not, if it can fuse it. */
static bool
find_takers(struct takers *takers, const nir_alu_instr *scaled, nir_def *value, unsigned negations)
{
   nir_foreach_use_including_if(use, value) {
      nir_alu_instr *user = user_of(use);
      if (user == NULL || negations > MOST_NEGATIONS)
         return false;

      const unsigned s = index_of(user, use);
      if (!(user->op == nir_op_fneg ? find_takers(takers, scaled, &user->def, negations + 1)
            : is_sum(user)          ? !is_product(operand_of(user, !s))
                                    : add_taker(takers, scaled, user, s)))
         return false;
   }
   return true;
}

static void
pass_scale(nir_builder *b, nir_alu_instr *scaled, unsigned scale_source, struct taker taker)
{
   b->cursor = nir_before_instr(&taker.alu->instr);
   const unsigned count = nir_ssa_alu_instr_src_components(taker.alu, taker.source);
   const struct operand use = operand_of(taker.alu, taker.source);
   const struct operand vector = source_of(use, !scale_source);
   const struct operand other = operand_of(taker.alu, !taker.source);
   bool is_negated = use.is_negated != vector.is_negated;

   nir_def *value = read_operand(b, vector, count), *scale = read_scale(b, scaled, scale_source);
   if (scale_in(taker.alu) == !taker.source) {
      scale = nir_fmul(b, scale, read_scale(b, taker.alu, !taker.source));
   } else {
      value = nir_build_alu2(b, taker.alu->op, value, read_operand(b, other, count));
      is_negated ^= other.is_negated;
   }
   value = with_sign(b, nir_fmul(b, value, scale), is_negated);
   if (taker.alu->op == nir_op_ffma)
      value = nir_fadd(b, value, nir_ssa_for_alu_src(b, taker.alu, 2));
   nir_def_rewrite_uses(&taker.alu->def, value);
}

static bool
defer_scale(nir_builder *b, nir_alu_instr *alu)
{
   const int scale = alu->def.num_components > 1 && alu->op != nir_op_ffma ? scale_in(alu) : -1;
   struct takers takers;
   takers.count = takers.added_products = 0;
   if (scale < 0 || !find_takers(&takers, alu, &alu->def, 0) ||
       takers.added_products >= util_bitcount(nir_def_components_read(&alu->def)))
      return false;

   for (unsigned i = 0; i < takers.count; i++) {
      pass_scale(b, alu, scale, takers.list[i]);
      nir_instr_remove(&takers.list[i].alu->instr);
   }
   return takers.count > 0;
}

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
                                 : alu->def.bit_size == 32 && defer_scale(b, alu);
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
