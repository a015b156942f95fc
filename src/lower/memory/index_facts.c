/* SPDX-License-Identifier: MIT */

#include "src/lower/memory/index_facts.h"

#include "hw/g57/limits.h"

static const struct valk_fact unknown = {UINT32_MAX};

static uint8_t
zeros_of(uint32_t word)
{
   return word != 0 ? __builtin_ctz(word) : 32;
}

static struct valk_fact
bounded(uint64_t most, unsigned zeros)
{
   zeros = MIN2(zeros, 32);
   return (struct valk_fact){MIN2(most, UINT32_MAX) >> zeros << zeros, zeros};
}

/* Whether the sum is x - x / divisor * divisor. */
static bool
is_remainder(nir_scalar sum, uint32_t *divisor)
{
   for (unsigned s = 0; s < 2; s++) {
      nir_scalar term = nir_scalar_chase_alu_src(sum, s), dividend;
      uint32_t product = 1, factor;
      for (unsigned i = 0; i < 2 && valk_match_multiple(term, &term, &factor); i++)
         product *= factor;
      if (valk_match_constant(term, nir_op_udiv, &dividend, divisor) && *divisor == -product &&
          *divisor != 0 && nir_scalar_equal(dividend, nir_scalar_chase_alu_src(sum, !s)))
         return true;
   }
   return false;
}

static struct valk_fact
of_operation(nir_scalar word, struct valk_fact a, struct valk_fact b)
{
   nir_scalar other;
   uint32_t constant;
   if (valk_match_constant(word, nir_op_ishl, &other, &constant))
      return bounded((uint64_t)a.most << constant % 32, a.zeros + constant % 32);
   if (valk_match_constant(word, nir_op_ushr, &other, &constant))
      return bounded(a.most >> constant % 32, a.zeros - MIN2(a.zeros, constant % 32));
   if (valk_match_constant(word, nir_op_udiv, &other, &constant) && constant != 0)
      return bounded(a.most / constant, 0);
   if (valk_match_constant(word, nir_op_umod, &other, &constant) && constant != 0)
      return bounded(MIN2(a.most, constant - 1), 0);

   switch (nir_scalar_alu_op(word)) {
   case nir_op_iadd:
      return bounded(is_remainder(word, &constant) ? constant - 1 : (uint64_t)a.most + b.most,
                     MIN2(a.zeros, b.zeros));
   case nir_op_ineg:
      return bounded(UINT32_MAX, a.zeros);
   case nir_op_imul:
   case nir_op_amul:
      return bounded((uint64_t)a.most * b.most, a.zeros + b.zeros);
   case nir_op_ior:
   case nir_op_ixor:
      return bounded(BITFIELD_MASK(util_last_bit(a.most | b.most)), MIN2(a.zeros, b.zeros));
   case nir_op_iand:
      return bounded(MIN2(a.most, b.most), MAX2(a.zeros, b.zeros));
   case nir_op_umin:
      return bounded(MIN2(a.most, b.most), MIN2(a.zeros, b.zeros));
   default:
      return unknown;
   }
}

static struct valk_fact
of_alu(struct valk_facts *facts, nir_scalar word)
{
   const nir_alu_instr *alu = nir_instr_as_alu(word.def->parent_instr);
   const nir_op_info *info = &nir_op_infos[alu->op];
   if (word.def->num_components > 1 || info->output_size != 0)
      return unknown;

   bool is_steady = true;
   for (unsigned s = 0; s < info->num_inputs; s++)
      is_steady &= valk_is_steady_at(facts, nir_scalar_chase_alu_src(word, s), alu->instr.block);

   struct valk_fact fact = unknown;
   if (word.def->bit_size == 32) {
      fact =
         of_operation(word, valk_fact_of(facts, nir_scalar_chase_alu_src(word, 0)),
                      valk_fact_of(facts, nir_scalar_chase_alu_src(word, info->num_inputs - 1)));
   }
   fact.is_steady = is_steady;
   return fact;
}

static struct valk_fact
of_intrinsic(const struct valk_facts *facts, nir_scalar word)
{
   nir_intrinsic_instr *intr = nir_instr_as_intrinsic(word.def->parent_instr);
   struct valk_fact fact = unknown;
   if (intr->intrinsic == nir_intrinsic_load_local_invocation_id)
      fact.most = facts->info->workgroup_size[word.comp] - 1;
   if (intr->intrinsic == nir_intrinsic_load_subgroup_invocation)
      fact.most = G57_WARP_SIZE - 1;

   fact.is_steady = nir_intrinsic_can_reorder(intr);
   for (unsigned s = 0; s < nir_intrinsic_infos[intr->intrinsic].num_srcs; s++)
      fact.is_steady &= nir_src_is_const(intr->src[s]);
   return fact;
}

/* A counter keeps the zeros that its start and its steps share. */
static struct valk_fact
of_phi(struct valk_facts *facts, nir_scalar word)
{
   nir_phi_instr *phi = nir_instr_as_phi(word.def->parent_instr);
   uint8_t zeros = 32;
   nir_foreach_phi_src(source, phi) {
      const nir_scalar value = nir_get_scalar(source->src.ssa, word.comp);
      nir_scalar other;
      uint32_t step;
      if (source->pred->index < phi->instr.block->index)
         zeros = MIN2(zeros, valk_fact_of(facts, value).zeros);
      else if (valk_match_constant(value, nir_op_iadd, &other, &step) &&
               nir_scalar_equal(other, word))
         zeros = MIN2(zeros, zeros_of(step));
      else
         return unknown;
   }
   return bounded(UINT32_MAX, zeros);
}

static struct valk_fact
find_fact(struct valk_facts *facts, nir_scalar word)
{
   switch (word.def->parent_instr->type) {
   case nir_instr_type_load_const: {
      const uint32_t constant = nir_scalar_as_uint(word);
      return (struct valk_fact){constant, zeros_of(constant), .is_steady = true};
   }
   case nir_instr_type_alu:
      return of_alu(facts, word);
   case nir_instr_type_intrinsic:
      return of_intrinsic(facts, word);
   case nir_instr_type_phi:
      return word.def->num_components == 1 ? of_phi(facts, word) : unknown;
   default:
      return unknown;
   }
}

struct valk_fact
valk_fact_of(struct valk_facts *facts, nir_scalar word)
{
   if (word.def->num_components > 1)
      return find_fact(facts, word);

   while (util_dynarray_num_elements(&facts->known, struct valk_fact) <= word.def->index)
      util_dynarray_append(&facts->known, struct valk_fact, unknown);

   struct valk_fact fact = *util_dynarray_element(&facts->known, struct valk_fact, word.def->index);
   if (!fact.is_known) {
      fact = find_fact(facts, word);
      fact.is_known = true;
      *util_dynarray_element(&facts->known, struct valk_fact, word.def->index) = fact;
   }
   return fact;
}

bool
valk_is_steady_at(struct valk_facts *facts, nir_scalar word, const nir_block *block)
{
   nir_loop *loop = facts->loops[block->index];
   const nir_block *home = word.def->parent_instr->block;
   return loop != NULL &&
          (home->index < nir_loop_first_block(loop)->index ||
           (facts->loops[home->index] == loop && valk_fact_of(facts, word).is_steady));
}

struct valk_facts
valk_begin_facts(nir_shader *nir, void *memory)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_metadata_require(impl, nir_metadata_block_index);
   nir_index_ssa_defs(impl);

   struct valk_facts facts = {&nir->info,
                              .loops = rzalloc_array(memory, nir_loop *, impl->num_blocks)};
   util_dynarray_init(&facts.known, memory);
   nir_foreach_block(block, impl) {
      nir_cf_node *parent = block->cf_node.parent;
      if (parent->type == nir_cf_node_loop)
         facts.loops[block->index] = nir_cf_node_as_loop(parent);
      else if (parent->type == nir_cf_node_if)
         facts.loops[block->index] =
            facts.loops[nir_cf_node_as_block(nir_cf_node_prev(parent))->index];
   }
   return facts;
}
