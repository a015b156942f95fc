/* SPDX-License-Identifier: MIT */
/*
 * Two rules for scalars, which need loops to be unrolled and every product to be spelt out:
 *
 *    (a u) v            a (u v)          if u v is for a pilot to find, or the shader has it anyway
 *    a (b s) + c (d s)  (a b + c d) s
 *
 * What they do depends on the pipeline, so they are only for fragment shaders: programs expect two
 * vertex shaders to agree on a position even without Invariant.
 */

#include "src/lower/algebra/algebra.h"
#include "src/lower/pilot/pilot.h"

/* One way to see a product: `factor` times the product of the one or two others. */
struct split {
   nir_scalar factor, others[2];
};

#define MOST_SPLITS        6
#define MOST_SEARCHED_USES 16

static bool
may_regroup(const nir_alu_instr *alu, nir_op op)
{
   return alu->op == op && valk_may_rearrange(alu) && alu->def.num_components == 1 &&
          !(alu->instr.pass_flags & VALK_ROLE_UNIFORM);
}

static nir_scalar
source_of(nir_alu_instr *alu, unsigned index)
{
   return nir_scalar_resolved(alu->src[index].src.ssa, alu->src[index].swizzle[0]);
}

/* NULL unless the source is a product of the same block. Else its work might move into a loop. */
static nir_alu_instr *
product_in(const nir_alu_instr *alu, unsigned index)
{
   nir_alu_instr *inner = nir_src_as_alu_instr(alu->src[index].src);
   return inner != NULL && inner->instr.block == alu->instr.block && may_regroup(inner, nir_op_fmul)
             ? inner
             : NULL;
}

static nir_alu_instr *
own_product_in(const nir_alu_instr *alu, unsigned index)
{
   nir_alu_instr *inner = product_in(alu, index);
   return inner != NULL && list_is_singular(&inner->def.uses) ? inner : NULL;
}

static nir_def *
multiply(nir_builder *b, nir_scalar x, nir_scalar y)
{
   nir_def *first = nir_channel(b, x.def, x.comp);
   return y.def != NULL ? nir_fmul(b, first, nir_channel(b, y.def, y.comp)) : first;
}

/* Its products go too, so that what they read can be seen to have one use. */
static void
replace(nir_alu_instr *alu, nir_def *value)
{
   nir_def_rewrite_uses(&alu->def, value);
   nir_instr_free_and_dce(&alu->instr);
}

static bool
is_uniform(nir_scalar value)
{
   return value.def->parent_instr->pass_flags & VALK_ROLE_UNIFORM;
}

/* vec4(colour, 1) * weight leaves such a product, until NIR's rules for trees have run. */
static nir_scalar
without_ones(nir_scalar value)
{
   for (unsigned i = 0;
        i < 2 && nir_scalar_is_alu(value) && nir_scalar_alu_op(value) == nir_op_fmul; i++) {
      const nir_scalar factor = nir_scalar_chase_alu_src(value, i);
      if (nir_scalar_is_const(factor) && nir_scalar_as_float(factor) == 1)
         return nir_scalar_chase_movs(nir_scalar_chase_alu_src(value, 1 - i));
   }
   return value;
}

static bool
block_has_product(const nir_block *block, nir_scalar x, nir_scalar y)
{
   unsigned left = MOST_SEARCHED_USES;
   nir_foreach_use(use, y.def) {
      nir_instr *user = nir_src_parent_instr(use);
      if (left-- == 0)
         break;
      if (user->block != block || user->type != nir_instr_type_alu ||
          !may_regroup(nir_instr_as_alu(user), nir_op_fmul))
         continue;

      for (unsigned i = 0; i < 2; i++) {
         if (nir_scalar_equal(source_of(nir_instr_as_alu(user), i), y) &&
             nir_scalar_equal(without_ones(source_of(nir_instr_as_alu(user), 1 - i)), x))
            return true;
      }
   }
   return false;
}

/* A product of halves that the shader never asked for could overflow. */
static bool
gather_pair(nir_builder *b, nir_alu_instr *alu)
{
   for (unsigned i = 0; i < 2; i++) {
      nir_alu_instr *inner = own_product_in(alu, i);
      for (unsigned j = 0; j < 2 && inner != NULL; j++) {
         const nir_scalar x = source_of(inner, j), y = source_of(alu, 1 - i);
         const nir_scalar rest = source_of(inner, 1 - j);
         const bool are_uniform = is_uniform(x) && is_uniform(y);
         if (!(are_uniform && alu->def.bit_size == 32) &&
             (nir_scalar_equal(rest, y) || !block_has_product(alu->instr.block, x, y)))
            continue;

         nir_def *pair = multiply(b, x, y);
         pair->parent_instr->pass_flags = are_uniform ? VALK_ROLE_UNIFORM : 0;
         replace(alu, multiply(b, rest, nir_get_scalar(pair, 0)));
         return true;
      }
   }
   return false;
}

/* Without this use it takes no instruction, since the sums that have it can fuse it. */
static bool
is_needed_only_by(nir_alu_instr *inner, const nir_alu_src *use)
{
   if (valk_has_more_uses(&inner->def, MOST_SEARCHED_USES))
      return false;

   nir_foreach_use_including_if(src, &inner->def) {
      if (src != &use->src &&
          (nir_src_is_if(src) || nir_src_parent_instr(src)->type != nir_instr_type_alu ||
           nir_instr_as_alu(nir_src_parent_instr(src))->op != nir_op_fadd))
         return false;
   }
   return true;
}

static unsigned
list_splits(nir_alu_instr *product, struct split splits[MOST_SPLITS])
{
   unsigned count = 0;
   for (unsigned i = 0; i < 2 && product != NULL; i++) {
      const nir_scalar other = source_of(product, 1 - i);
      splits[count++] = (struct split){source_of(product, i), {other}};

      nir_alu_instr *inner = product_in(product, i);
      for (unsigned j = 0; j < 2 && inner != NULL && is_needed_only_by(inner, &product->src[i]);
           j++)
         splits[count++] = (struct split){source_of(inner, j), {other, source_of(inner, 1 - j)}};
   }
   return count;
}

/* Halves could overflow without their scale, but not those whose squares were summed to find it. */
static bool
may_defer(nir_scalar factor)
{
   return factor.def->bit_size == 32 ||
          (nir_scalar_is_alu(factor) && nir_scalar_alu_op(factor) == nir_op_frsq);
}

/* a s + b s is as short already. */
static bool
factor_sum(nir_builder *b, nir_alu_instr *alu)
{
   struct split lefts[MOST_SPLITS], rights[MOST_SPLITS];
   const unsigned left_count = list_splits(own_product_in(alu, 0), lefts);
   const unsigned right_count = list_splits(own_product_in(alu, 1), rights);
   for (const struct split *left = lefts; left < lefts + left_count; left++) {
      for (const struct split *right = rights; right < rights + right_count; right++) {
         if (!nir_scalar_equal(left->factor, right->factor) || !may_defer(left->factor) ||
             (left->others[1].def == NULL && right->others[1].def == NULL))
            continue;

         nir_def *first = multiply(b, left->others[0], left->others[1]);
         nir_def *sum = nir_fadd(b, first, multiply(b, right->others[0], right->others[1]));
         replace(alu, multiply(b, nir_get_scalar(sum, 0), left->factor));
         return true;
      }
   }
   return false;
}

static bool
gather(nir_builder *b, nir_alu_instr *alu, void *data)
{
   b->cursor = nir_before_instr(&alu->instr);
   return may_regroup(alu, nir_op_fadd) ? factor_sum(b, alu)
                                        : may_regroup(alu, nir_op_fmul) && gather_pair(b, alu);
}

bool
valk_gather_factors(nir_shader *nir, struct valk_lowering *state)
{
   if (nir->info.stage != MESA_SHADER_FRAGMENT)
      return false;

   valk_mark_uniform_work(nir_shader_get_entrypoint(nir), state);
   return nir_shader_alu_pass(nir, gather, nir_metadata_control_flow, NULL);
}
