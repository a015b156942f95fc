/* SPDX-License-Identifier: MIT */
/*
 * Hands a vector's scale on to its users, where they can apply it with fewer products:
 *
 *    (v s) t        v (s t)           a scale is applied to a vector once
 *    dot(v s, w)    dot(v, w) s       so a vector that only meets others need not be normalised
 */

#include "src/lower/algebra/operands.h"

/* These keep the time linear. */
#define MOST_TAKERS           8
#define MOST_PRODUCTS_BETWEEN 4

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
   for (unsigned i = 0; i < MOST_PRODUCTS_BETWEEN && product != NULL && scale_in(product) < 0;
        i++) {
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
   } list[MOST_TAKERS];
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
   if (s > 1 || nir_op_infos[user->op].num_inputs < 2 ||
       takers->count == ARRAY_SIZE(takers->list) || operand_of(user, !s).def == &scaled->def ||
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

bool
valk_defer_scale(nir_builder *b, nir_alu_instr *alu)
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
