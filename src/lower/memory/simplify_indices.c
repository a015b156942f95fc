/* SPDX-License-Identifier: MIT */
/*
 * A kernel that walks packed data spends most of its instructions on taking an index apart, and
 * NIR's rules see too little of such a sum to help. In `(256 * i + 16 * lane >> 5) & 7` the counter
 * changes nothing, so the word is the same in each turn, and in each copy of an unrolled body.
 *
 * This drops the terms that cannot reach the bits that are read, and moves the constants in an
 * offset to its end, where neighbours share all the rest. Each step is exact modulo 2^32.
 */

#include "src/lower/memory/access.h"
#include "src/lower/memory/index_facts.h"
#include "src/lower/narrow/narrow.h"

/* These keep the time linear: how many operations of one index, and of one offset, are looked at.
 */
#define MOST_VISITS 24

struct simplifier {
   nir_builder b;
   struct valk_facts facts;
   unsigned visits_left;
   bool has_dropped_constant, has_decided, progress;
};

static nir_def *
def_of(struct simplifier *pass, nir_scalar word)
{
   return nir_channel(&pass->b, word.def, word.comp);
}

static nir_scalar
scalar_of(nir_def *def)
{
   return nir_get_scalar(def, 0);
}

static bool
is_sum(nir_scalar word)
{
   return nir_scalar_is_alu(word) && nir_scalar_alu_op(word) == nir_op_iadd;
}

static nir_scalar
add(struct simplifier *pass, nir_scalar a, nir_scalar b)
{
   if (valk_fact_of(&pass->facts, a).most == 0)
      return b;
   if (valk_fact_of(&pass->facts, b).most == 0)
      return a;
   return scalar_of(nir_iadd(&pass->b, def_of(pass, a), def_of(pass, b)));
}

static nir_scalar
multiply(struct simplifier *pass, nir_scalar word, uint32_t factor)
{
   nir_def *def = def_of(pass, word);
   return scalar_of(factor == UINT32_MAX ? nir_ineg(&pass->b, def)
                                         : nir_imul_imm(&pass->b, def, factor));
}

/* A term that fits in the zeros of the other carries into nothing, and so may be shifted out. */
static nir_scalar
without_low_term(struct simplifier *pass, nir_scalar sum, unsigned shift)
{
   for (unsigned s = 0; s < 2 && is_sum(sum); s++) {
      const nir_scalar high = nir_scalar_chase_alu_src(sum, s);
      const uint32_t low = valk_fact_of(&pass->facts, nir_scalar_chase_alu_src(sum, !s)).most;
      if (util_last_bit(low) <= MIN2(shift, valk_fact_of(&pass->facts, high).zeros))
         return high;
   }
   return sum;
}

static nir_scalar
shift_right(struct simplifier *pass, nir_scalar word, unsigned shift)
{
   word = without_low_term(pass, word, shift);

   nir_scalar other;
   uint32_t factor;
   if (valk_match_multiple(word, &other, &factor) && util_is_power_of_two_nonzero(factor) &&
       (uint64_t)valk_fact_of(&pass->facts, other).most * factor <= UINT32_MAX) {
      const unsigned left = util_logbase2(factor);
      return left > shift ? multiply(pass, other, factor >> shift)
                          : scalar_of(nir_ushr_imm(&pass->b, def_of(pass, other), shift - left));
   }
   return scalar_of(nir_ushr_imm(&pass->b, def_of(pass, word), shift));
}

/* Returns a word with the same lowest bits, which is `word` itself if nothing can be left out. */
static nir_scalar
keep_low_bits(struct simplifier *pass, nir_scalar word, unsigned bits)
{
   const struct valk_fact fact = valk_fact_of(&pass->facts, word);
   if (bits >= 32 || fact.most == 0 || pass->visits_left == 0)
      return word;

   pass->visits_left--;
   if (fact.zeros >= bits) {
      pass->has_dropped_constant |= nir_scalar_is_const(word);
      return scalar_of(nir_imm_int(&pass->b, 0));
   }

   nir_scalar other, kept;
   uint32_t constant;
   if (is_sum(word)) {
      const nir_scalar a = nir_scalar_chase_alu_src(word, 0), b = nir_scalar_chase_alu_src(word, 1);
      const nir_scalar kept_a = keep_low_bits(pass, a, bits), kept_b = keep_low_bits(pass, b, bits);
      if (!nir_scalar_equal(a, kept_a) || !nir_scalar_equal(b, kept_b))
         return add(pass, kept_a, kept_b);
   } else if (valk_match_multiple(word, &other, &constant)) {
      assert(constant != 0);
      kept = keep_low_bits(pass, other, bits - __builtin_ctz(constant));
      if (!nir_scalar_equal(kept, other))
         return multiply(pass, kept, constant);
   } else if (valk_match_constant(word, nir_op_ushr, &other, &constant)) {
      kept = keep_low_bits(pass, other, bits + constant % 32);
      if (!nir_scalar_equal(kept, other))
         return shift_right(pass, kept, constant % 32);
   }
   return word;
}

/* The sum is often needed whole as well, so its shorter form must save more than it costs. */
static nir_def *
simplify_mask(struct simplifier *pass, nir_scalar word, uint32_t mask, const nir_block *block)
{
   pass->visits_left = MOST_VISITS;
   pass->has_dropped_constant = false;
   const nir_scalar kept = keep_low_bits(pass, word, util_last_bit(mask));

   const struct valk_fact fact = valk_fact_of(&pass->facts, kept);
   const uint32_t possible = BITFIELD_MASK(util_last_bit(fact.most)) & ~BITFIELD_MASK(fact.zeros);
   const bool is_new = kept.def->index > word.def->index;
   const bool pays = !is_new || pass->has_dropped_constant || list_is_singular(&word.def->uses) ||
                     (valk_is_steady_at(&pass->facts, kept, block) &&
                      !valk_is_steady_at(&pass->facts, word, block));
   if (!pays)
      return NULL;
   if ((possible & ~mask) == 0)
      return def_of(pass, kept);
   return nir_scalar_equal(kept, word) ? NULL : nir_iand_imm(&pass->b, def_of(pass, kept), mask);
}

static nir_def *
simplify_shift(struct simplifier *pass, nir_scalar word, unsigned shift)
{
   if (valk_fact_of(&pass->facts, word).most >> shift == 0)
      return nir_imm_int(&pass->b, 0);

   const nir_scalar shifted = shift_right(pass, word, shift);
   nir_scalar other;
   uint32_t constant;
   const bool is_same =
      valk_match_constant(shifted, nir_op_ushr, &other, &constant) && nir_scalar_equal(other, word);
   return is_same ? NULL : def_of(pass, shifted);
}

static void
simplify_operation(struct simplifier *pass, nir_alu_instr *alu)
{
   const nir_scalar word = scalar_of(&alu->def);
   nir_scalar other;
   uint32_t constant;
   nir_def *simpler = NULL;
   if (valk_match_constant(word, nir_op_iand, &other, &constant))
      simpler = simplify_mask(pass, other, constant, alu->instr.block);
   else if (valk_match_constant(word, nir_op_ushr, &other, &constant))
      simpler = simplify_shift(pass, other, constant % 32);
   else if (valk_match_constant(word, nir_op_udiv, &other, &constant) ||
            valk_match_constant(word, nir_op_umod, &other, &constant))
      simpler = valk_divide_small(&pass->b, alu->op, other, valk_fact_of(&pass->facts, other).most,
                                  constant);

   if (simpler != NULL) {
      nir_def_rewrite_uses(&alu->def, simpler);
      pass->progress = true;
   }
}

/* A kernel for any size of workgroup checks ids against bounds that this one's cannot reach. */
static void
decide_comparison(struct simplifier *pass, nir_alu_instr *alu)
{
   nir_scalar other;
   uint32_t bound;
   if (nir_src_bit_size(alu->src[0].src) == 32 &&
       (alu->op == nir_op_ult || alu->op == nir_op_uge) &&
       valk_match_constant(scalar_of(&alu->def), alu->op, &other, &bound) &&
       valk_fact_of(&pass->facts, other).most < bound) {
      nir_def_rewrite_uses(&alu->def, nir_imm_bool(&pass->b, alu->op == nir_op_ult));
      pass->progress = pass->has_decided = true;
   }
}

/* Returns `word` less a constant, which goes to *constant. */
static nir_scalar
take_constant(struct simplifier *pass, nir_scalar word, uint32_t *constant)
{
   *constant = 0;
   if (nir_scalar_is_const(word)) {
      *constant = nir_scalar_as_uint(word);
      return scalar_of(nir_imm_int(&pass->b, 0));
   }
   if (pass->visits_left == 0)
      return word;

   pass->visits_left--;
   nir_scalar other;
   uint32_t factor, first, second;
   if (is_sum(word)) {
      const nir_scalar a = take_constant(pass, nir_scalar_chase_alu_src(word, 0), &first);
      const nir_scalar b = take_constant(pass, nir_scalar_chase_alu_src(word, 1), &second);
      *constant = first + second;
      return (first | second) != 0 ? add(pass, a, b) : word;
   }
   if (valk_match_multiple(word, &other, &factor)) {
      other = take_constant(pass, other, &first);
      *constant = first * factor;
      return first != 0 ? multiply(pass, other, factor) : word;
   }
   return word;
}

/* A load from a buffer has no immediate, so the constant had best join what leaves the loop. */
static nir_def *
add_constant(struct simplifier *pass, nir_scalar rest, uint32_t constant,
             const nir_intrinsic_instr *access)
{
   const bool is_buffer_load =
      access->intrinsic == nir_intrinsic_load_ssbo || access->intrinsic == nir_intrinsic_load_ubo;
   for (unsigned s = 0; s < 2 && is_buffer_load && is_sum(rest); s++) {
      const nir_scalar term = nir_scalar_chase_alu_src(rest, s);
      if (valk_is_steady_at(&pass->facts, term, access->instr.block)) {
         return nir_iadd(&pass->b, def_of(pass, nir_scalar_chase_alu_src(rest, !s)),
                         nir_iadd_imm(&pass->b, def_of(pass, term), constant));
      }
   }
   return nir_iadd_imm(&pass->b, def_of(pass, rest), constant);
}

static void
simplify_offset(struct simplifier *pass, nir_intrinsic_instr *access)
{
   nir_src *offset = nir_get_io_offset_src(access);
   if (offset->ssa->bit_size != 32 || nir_src_is_const(*offset))
      return;

   uint32_t constant;
   pass->visits_left = MOST_VISITS;
   const nir_scalar rest = take_constant(pass, scalar_of(offset->ssa), &constant);
   if (constant != 0) {
      nir_src_rewrite(offset, add_constant(pass, rest, constant, access));
      pass->progress = true;
   }
}

static void
simplify_instr(struct simplifier *pass, nir_instr *instr)
{
   nir_def *def = nir_instr_def(instr);
   const bool is_scalar = def != NULL && def->num_components == 1;
   if (is_scalar)
      valk_fact_of(&pass->facts, scalar_of(def));

   pass->b.cursor = nir_before_instr(instr);
   if (instr->type == nir_instr_type_alu && is_scalar && def->bit_size == 32)
      simplify_operation(pass, nir_instr_as_alu(instr));
   else if (instr->type == nir_instr_type_alu && is_scalar && def->bit_size == 1)
      decide_comparison(pass, nir_instr_as_alu(instr));
   else if (instr->type == nir_instr_type_intrinsic &&
            valk_space_of(nir_instr_as_intrinsic(instr)->intrinsic) != G57_SPACE_COUNT)
      simplify_offset(pass, nir_instr_as_intrinsic(instr));
}

bool
valk_simplify_indices(nir_shader *nir, struct valk_lowering *state)
{
   /* Other shaders have too few indices for it to earn its time. */
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   if (state->stage != MESA_SHADER_COMPUTE || (nir->info.shared_size == 0 && !valk_has_loop(impl)))
      return false;

   void *memory = ralloc_context(NULL);
   struct simplifier pass = {nir_builder_create(impl), valk_begin_facts(nir, memory)};
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block)
         simplify_instr(&pass, instr);
   }
   ralloc_free(memory);

   nir_metadata_preserve(impl, nir_metadata_control_flow);
   if (pass.progress)
      valk_tidy(nir);
   else
      nir_opt_dce(nir);
   if (pass.has_decided && nir_opt_dead_cf(nir))
      valk_tidy(nir);
   return pass.progress;
}
