/* SPDX-License-Identifier: MIT */
/*
 * A dot product of halves is one chain, with no like operation beside it. But its factors are
 * neighbours, so the even products can be summed in one lane and the odd in the other.
 */

#include "src/lower/narrow/narrow.h"

/* A longer sum is taken in pieces. */
#define MOST_TERMS 32

/* With one, adding the two lanes takes back what it saves. */
#define FEWEST_PAIRS 2

struct term {
   nir_scalar factors[2]; /* the second has no def unless it is a product */
   int partner;           /* the index of a later term, or one of these */
};

enum {
   ALONE = -1,
   TAKEN = -2
};

struct sum {
   const nir_block *block;
   struct term terms[MOST_TERMS];
   unsigned count, promised;
};

static bool
is_sum(const nir_instr *instr)
{
   return (valk_is_op(instr, nir_op_fadd) || valk_is_op(instr, nir_op_ffma)) &&
          nir_instr_as_alu(instr)->def.bit_size == 16 &&
          nir_instr_as_alu(instr)->def.num_components == 1 && !nir_instr_as_alu(instr)->exact;
}

static bool
is_product(const nir_instr *instr)
{
   return valk_is_op(instr, nir_op_fmul) && !nir_instr_as_alu(instr)->exact;
}

/* The terms are listed in the order in which they were computed. */
static void
collect(struct sum *sum, nir_scalar value, bool is_root)
{
   nir_instr *instr = value.def->parent_instr;
   const bool is_opened = is_sum(instr) && instr->block == sum->block &&
                          sum->promised < MOST_TERMS &&
                          (is_root || list_is_singular(&value.def->uses));
   const bool is_fused = is_opened && valk_is_op(instr, nir_op_ffma);
   if (is_opened) {
      sum->promised++;
      collect(sum, valk_source(value, is_fused ? 2 : 0), false);
   }

   if (is_fused || is_product(instr))
      sum->terms[sum->count++] =
         (struct term){{valk_source(value, 0), valk_source(value, 1)}, ALONE};
   else if (is_opened)
      collect(sum, valk_source(value, 1), false);
   else
      sum->terms[sum->count++] = (struct term){{value}, ALONE};
}

static struct valk_lanes
factors_of(const struct term *low, const struct term *high, unsigned s)
{
   return (struct valk_lanes){{low->factors[s], high->factors[s]}, 2};
}

static bool
are_neighbours(const struct term *low, const struct term *high)
{
   bool is_free = low->factors[1].def != NULL && high->factors[1].def != NULL;
   for (unsigned s = 0; s < 2 && is_free; s++) {
      const struct valk_lanes lanes = factors_of(low, high, s);
      is_free = valk_is_in_one_word(&(struct valk_groups){0}, &lanes);
   }
   return is_free;
}

static unsigned
find_pairs(struct sum *sum)
{
   unsigned pairs = 0;
   for (unsigned i = 0; i < sum->count; i++) {
      for (unsigned j = i + 1; j < sum->count && sum->terms[i].partner == ALONE; j++) {
         if (sum->terms[j].partner == ALONE && are_neighbours(&sum->terms[i], &sum->terms[j])) {
            sum->terms[i].partner = (int)j;
            sum->terms[j].partner = TAKEN;
            pairs++;
         }
      }
   }
   return pairs;
}

static nir_def *
build_pairs(nir_builder *b, const struct sum *sum)
{
   nir_def *both = NULL;
   for (const struct term *term = sum->terms; term < sum->terms + sum->count; term++) {
      if (term->partner < 0)
         continue;

      nir_def *factors[2];
      for (unsigned s = 0; s < 2; s++) {
         struct valk_lanes lanes = factors_of(term, &sum->terms[term->partner], s);
         factors[s] = nir_vec_scalars(b, lanes.at, lanes.count);
      }
      both = both == NULL ? nir_fmul(b, factors[0], factors[1])
                          : nir_ffma(b, factors[0], factors[1], both);
   }

   nir_def *low = nir_channel(b, both, 0);
   return nir_fadd(b, low, nir_channel(b, both, 1));
}

static nir_def *
add_lone_terms(nir_builder *b, const struct sum *sum, nir_def *total)
{
   for (const struct term *term = sum->terms; term < sum->terms + sum->count; term++) {
      if (term->partner != ALONE)
         continue;

      nir_def *first = nir_channel(b, term->factors[0].def, term->factors[0].comp);
      total = term->factors[1].def == NULL
                 ? nir_fadd(b, total, first)
                 : nir_ffma(b, first, nir_channel(b, term->factors[1].def, term->factors[1].comp),
                            total);
   }
   return total;
}

/* Each root is met before the sums inside it, which are then unused. */
static bool
split_sum(nir_builder *b, nir_alu_instr *alu)
{
   if (nir_def_is_unused(&alu->def)) {
      nir_instr_remove(&alu->instr);
      return true;
   }

   struct sum sum = {alu->instr.block, .promised = 1};
   collect(&sum, nir_get_scalar(&alu->def, 0), true);
   if (find_pairs(&sum) < FEWEST_PAIRS)
      return false;

   b->cursor = nir_after_instr(&alu->instr);
   b->fp_fast_math = alu->fp_fast_math;
   nir_def_replace(&alu->def, add_lone_terms(b, &sum, build_pairs(b, &sum)));
   return true;
}

bool
valk_split_sums(nir_shader *nir)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_builder b = nir_builder_create(impl);
   bool progress = false;
   nir_foreach_block(block, impl) {
      nir_foreach_instr_reverse_safe(instr, block) {
         if (is_sum(instr))
            progress |= split_sum(&b, nir_instr_as_alu(instr));
      }
   }
   nir_metadata_preserve(impl, nir_metadata_control_flow);
   return progress;
}
