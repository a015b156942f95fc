/* SPDX-License-Identifier: MIT */
/*
 * Groups like scalar operations, as in Larsen and Amarasinghe's "Exploiting Superword Level
 * Parallelism". A group starts where scalars are wanted in one word, or already lie in one, and
 * grows through its operands. nir_opt_vectorize knows only the second case, and so cannot pair two
 * sums that are kept apart, such as the neighbouring accumulators of a matrix product.
 */

#include "src/lower/narrow/narrow.h"

/* How many lone operations are kept in mind as partners for the next. */
#define WINDOW 16

/* Past this two operations are taken to be independent. build_groups.c finds out if they are not.
 */
#define MOST_SEARCH_STEPS 48

static bool
is_vector_conversion(const nir_shader *nir, const nir_alu_instr *alu)
{
   const unsigned from = nir_src_bit_size(alu->src[0].src);
   switch (alu->op) {
   case nir_op_f2fmp:
   case nir_op_f2f16:
   case nir_op_f2f16_rtz:
   case nir_op_f2f16_rtne:
      return from == 32;
   case nir_op_u2f16:
   case nir_op_i2f16:
      return from == 8 ||
             (from == 16 && !nir_is_rounding_mode_rtz(nir->info.float_controls_execution_mode, 16));
   case nir_op_f2u16:
   case nir_op_f2i16:
      return from == 16;
   case nir_op_u2u16:
   case nir_op_i2i16:
      return from == 8;
   default:
      return false;
   }
}

static bool
has_vector_form(const nir_shader *nir, const nir_alu_instr *alu)
{
   if (valk_takes_two_halves(alu->op))
      return true;

   switch (alu->op) {
   case nir_op_b16csel:
   case nir_op_bcsel:
   case nir_op_iadd:
   case nir_op_isub:
   case nir_op_ineg:
   case nir_op_imul:
   case nir_op_iabs:
   case nir_op_iadd_sat:
   case nir_op_uadd_sat:
   case nir_op_isub_sat:
   case nir_op_usub_sat:
   case nir_op_iand:
   case nir_op_ior:
   case nir_op_ixor:
   case nir_op_inot:
      return true;
   case nir_op_ishl:
   case nir_op_ishr:
   case nir_op_ushr:
      return nir_src_is_const(alu->src[1].src);
   case nir_op_imin:
   case nir_op_imax:
   case nir_op_umin:
   case nir_op_umax:
      return alu->def.bit_size == 16;
   default:
      return is_vector_conversion(nir, alu);
   }
}

static bool
is_lone(const struct valk_groups *groups, const nir_def *def)
{
   const nir_instr *instr = def->parent_instr;
   return def->num_components == 1 && (def->bit_size == 8 || def->bit_size == 16) &&
          valk_group_of(groups, def) == NULL &&
          ((instr->type == nir_instr_type_phi &&
            instr->block->predecessors->entries <= VALK_MOST_WEIGHED) ||
           (instr->type == nir_instr_type_alu &&
            has_vector_form(groups->nir, nir_instr_as_alu(instr))));
}

/* All lanes share a choice's condition and a shift's amount. */
static bool
are_alike(nir_def *a, nir_def *b)
{
   if (a == b || a->bit_size != b->bit_size || a->parent_instr->type != b->parent_instr->type ||
       a->parent_instr->block != b->parent_instr->block)
      return false;
   if (a->parent_instr->type != nir_instr_type_alu)
      return true;

   const nir_alu_instr *x = nir_instr_as_alu(a->parent_instr),
                       *y = nir_instr_as_alu(b->parent_instr);
   if (x->op != y->op || x->exact != y->exact ||
       nir_src_bit_size(x->src[0].src) != nir_src_bit_size(y->src[0].src))
      return false;
   if (x->op == nir_op_ishl || x->op == nir_op_ishr || x->op == nir_op_ushr)
      return nir_alu_src_as_uint(x->src[1]) == nir_alu_src_as_uint(y->src[1]);
   return x->op != nir_op_bcsel || nir_alu_srcs_equal(x, y, 0, 0);
}

static bool
depends_on(const nir_instr *user, const nir_instr *wanted, unsigned *steps)
{
   if (user == wanted)
      return true;
   if (user->type != nir_instr_type_alu || user->index < wanted->index ||
       ++*steps > MOST_SEARCH_STEPS)
      return false;

   const nir_alu_instr *alu = nir_instr_as_alu(user);
   for (unsigned s = 0; s < nir_op_infos[alu->op].num_inputs; s++) {
      if (depends_on(alu->src[s].src.ssa->parent_instr, wanted, steps))
         return true;
   }
   return false;
}

static bool
can_group(const struct valk_groups *groups, const struct valk_lanes *lanes)
{
   for (unsigned i = 0; i < lanes->count; i++) {
      nir_def *a = lanes->at[i].def;
      if (!is_lone(groups, a))
         return false;

      for (unsigned j = 0; j < i; j++) {
         nir_def *b = lanes->at[j].def;
         if (!are_alike(a, b) || groups->is_uniform[a->index] != groups->is_uniform[b->index] ||
             depends_on(a->parent_instr, b->parent_instr, &(unsigned){0}) ||
             depends_on(b->parent_instr, a->parent_instr, &(unsigned){0}))
            return false;
      }
   }
   return lanes->count > 1;
}

/* How likely two operands are to end up in one word for nothing. */
static unsigned
affinity(const struct valk_groups *groups, nir_scalar a, nir_scalar b)
{
   if (a.def == b.def || valk_is_in_one_word(groups, &(struct valk_lanes){{a, b}, 2}))
      return 4;
   if (a.def->parent_instr->type != b.def->parent_instr->type)
      return 0;
   if (!nir_scalar_is_alu(a))
      return 1;
   if (nir_scalar_alu_op(a) != nir_scalar_alu_op(b))
      return 0;
   return valk_source(a, 0).def == valk_source(b, 0).def ? 3 : 2;
}

static bool
is_better_commuted(const struct valk_groups *groups, nir_scalar first, nir_scalar other)
{
   if (!nir_scalar_is_alu(first) ||
       !(nir_op_infos[nir_scalar_alu_op(first)].algebraic_properties & NIR_OP_IS_2SRC_COMMUTATIVE))
      return false;

   unsigned scores[2] = {0};
   for (unsigned commuted = 0; commuted < 2; commuted++) {
      for (unsigned s = 0; s < 2; s++)
         scores[commuted] +=
            affinity(groups, valk_source(first, s), valk_source(other, s ^ commuted));
   }
   return scores[1] > scores[0];
}

static struct valk_group
describe_group(const struct valk_groups *groups, const struct valk_lanes *lanes)
{
   struct valk_group group = {.count = lanes->count};
   for (unsigned i = 0; i < lanes->count; i++) {
      group.members[i] = lanes->at[i].def;
      group.commuted |= (i > 0 && is_better_commuted(groups, lanes->at[0], lanes->at[i])) << i;
   }
   return group;
}

static uint32_t
group_count(const struct valk_groups *groups)
{
   return util_dynarray_num_elements(&groups->all, struct valk_group *);
}

static void
try_to_group(struct valk_groups *groups, const struct valk_lanes *lanes)
{
   if (!can_group(groups, lanes))
      return;

   struct valk_group *group = ralloc(groups->memory, struct valk_group);
   *group = describe_group(groups, lanes);
   group->index = group_count(groups);
   for (unsigned i = 0; i < group->count; i++)
      groups->of[group->members[i]->index] = group;
   util_dynarray_append(&groups->all, struct valk_group *, group);
}

/* Like operations in a row were most likely one vector, so this gives each its place in the row. */
static void
number_rows(nir_block *block)
{
   nir_foreach_instr(instr, block) {
      const nir_instr *previous = nir_instr_prev(instr);
      const bool follows = previous != NULL && instr->type == nir_instr_type_alu &&
                           valk_is_op(previous, nir_instr_as_alu(instr)->op);
      instr->pass_flags = follows ? previous->pass_flags + 1 : 0;
   }
}

static bool
were_one_word(const nir_instr *a, const nir_instr *b)
{
   return (a->pass_flags ^ b->pass_flags) == 1 &&
          nir_instr_next((nir_instr *)(a->index < b->index ? a : b)) ==
             (a->index < b->index ? b : a);
}

/* As the y and z that a cross product reads together, which others will want with x and w. */
static bool
straddles_words(const struct valk_lanes *lanes)
{
   const nir_instr *a = lanes->at[0].def->parent_instr, *b = lanes->at[1].def->parent_instr;
   return a->type == nir_instr_type_alu && a->index - a->pass_flags == b->index - b->pass_flags &&
          !were_one_word(a, b) && lanes->at[0].def->bit_size == 16;
}

/* Tries the operands of each group from the `first` on, including those that it makes. */
static void
grow(struct valk_groups *groups, uint32_t first, bool may_straddle)
{
   for (uint32_t next = first; next < group_count(groups); next++) {
      const struct valk_group *group =
         *util_dynarray_element(&groups->all, struct valk_group *, next);
      for (unsigned s = 0; group->count > 0 && s < valk_operand_count(group); s++) {
         const struct valk_lanes operand = valk_operand(group, s);
         if (may_straddle || !straddles_words(&operand))
            try_to_group(groups, &operand);
      }
   }
}

static void
grow_from(struct valk_groups *groups, const struct valk_lanes *seed)
{
   const uint32_t first = group_count(groups);
   try_to_group(groups, seed);
   grow(groups, first, false);
}

/* A vector of widened halves shows which belong together, although it needs no word of them. */
static void
seed_from_vector(struct valk_groups *groups, const nir_alu_instr *alu)
{
   const unsigned bits = nir_src_bit_size(alu->src[0].src), width = bits == 8 ? 4 : 2;
   const unsigned count = nir_op_infos[alu->op].num_inputs;

   for (unsigned first = 0; first < count; first += width) {
      struct valk_lanes lanes = {.count = MIN2(count - first, width)};
      for (unsigned i = 0; i < lanes.count; i++) {
         const nir_alu_src *source = &alu->src[first + i];
         const nir_scalar value = nir_scalar_resolved(source->src.ssa, source->swizzle[0]);
         lanes.at[i] = valk_is_widened_half(value) ? valk_source(value, 0) : value;
      }
      grow_from(groups, &lanes);

      struct valk_group *group = valk_group_of(groups, lanes.at[0].def);
      if (group != NULL && bits < 32 && lanes.count > 1 && valk_is_in_one_word(groups, &lanes))
         group->is_read_whole = true;
   }
}

static void
seed_from_vectors(struct valk_groups *groups, nir_block *block)
{
   nir_foreach_instr_reverse(instr, block) {
      if (valk_is_op(instr, nir_op_pack_32_2x16_split) ||
          valk_is_op(instr, nir_op_pack_32_4x8_split) ||
          (instr->type == nir_instr_type_alu && nir_op_is_vec(nir_instr_as_alu(instr)->op)))
         seed_from_vector(groups, nir_instr_as_alu(instr));
   }
}

/* Whether each operand lies in one word, or could be made to. */
static bool
is_promising(const struct valk_groups *groups, const struct valk_lanes *lanes, bool may_grow)
{
   const struct valk_group group = describe_group(groups, lanes);
   for (unsigned s = 0; s < valk_operand_count(&group); s++) {
      const struct valk_lanes operand = valk_operand(&group, s);
      if (!valk_is_in_one_word(groups, &operand) &&
          !(can_group(groups, &operand) &&
            (may_grow ||
             nir_op_infos[nir_scalar_is_alu(operand.at[0]) ? nir_scalar_alu_op(operand.at[0])
                                                           : nir_op_mov]
                .is_conversion)))
         return false;
   }
   return true;
}

enum seeds {
   PHIS,
   OPERATIONS,

   /* Also the components of what was one vector, although an operand must be gathered. */
   COMPONENTS,

   /* Any two conversions from words can share an instruction, so they wait for what reads them. */
   NARROWINGS,
};

static bool
is_of_kind(const nir_instr *instr, enum seeds kind)
{
   if (instr->type == nir_instr_type_phi || kind == PHIS)
      return instr->type == nir_instr_type_phi && kind == PHIS;
   return (nir_src_bit_size(nir_instr_as_alu(instr)->src[0].src) == 32) == (kind == NARROWINGS);
}

static void
seed_from_neighbours(struct valk_groups *groups, nir_block *block, enum seeds kind)
{
   nir_def *recent[WINDOW];
   unsigned count = 0;

   nir_foreach_instr(instr, block) {
      nir_def *def = nir_instr_def(instr);
      if (def == NULL || def->bit_size != 16 || !is_lone(groups, def) || !is_of_kind(instr, kind))
         continue;

      for (unsigned back = 1; back <= MIN2(count, WINDOW) && is_lone(groups, def); back++) {
         const struct valk_lanes lanes = {{{recent[(count - back) % WINDOW]}, {def}}, 2};
         if (can_group(groups, &lanes) &&
             (is_promising(groups, &lanes, kind == PHIS) ||
              (kind == COMPONENTS && were_one_word(lanes.at[0].def->parent_instr, instr))))
            grow_from(groups, &lanes);
      }
      recent[count++ % WINDOW] = def;
   }
}

static bool
is_uniform_source(nir_src *source, void *is_uniform)
{
   return ((bool *)is_uniform)[source->ssa->index];
}

/* A uniform operation that shared a word with another would be lost to the pilot. */
static void
find_uniforms(bool *is_uniform, nir_block *block)
{
   nir_foreach_instr(instr, block) {
      const nir_intrinsic_instr *load =
         instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
      const bool may_be = load == NULL ? instr->type == nir_instr_type_alu ||
                                            instr->type == nir_instr_type_load_const
                          : load->intrinsic == nir_intrinsic_load_buffer_g57
                             ? nir_intrinsic_memory_modes(load) == nir_var_mem_ubo
                             : valk_is_driver_word(load);
      if (may_be)
         is_uniform[nir_instr_def(instr)->index] =
            nir_foreach_src(instr, is_uniform_source, is_uniform);
   }
}

struct valk_groups
valk_find_groups(nir_shader *nir)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_metadata_require(impl, nir_metadata_block_index);
   nir_index_instrs(impl);

   struct valk_groups groups = {ralloc_context(NULL), nir, impl->ssa_alloc};
   groups.of = rzalloc_array(groups.memory, struct valk_group *, groups.value_count);
   groups.is_uniform = rzalloc_array(groups.memory, bool, groups.value_count);
   util_dynarray_init(&groups.all, groups.memory);

   nir_foreach_block(block, impl) {
      number_rows(block);
      find_uniforms(groups.is_uniform, block);
   }
   nir_foreach_block_reverse(block, impl)
      seed_from_vectors(&groups, block);

   uint32_t grown = 0;
   for (enum seeds kind = PHIS; kind <= NARROWINGS; kind++) {
      grow(&groups, grown, true);
      grown = group_count(&groups);
      nir_foreach_block(block, impl)
         seed_from_neighbours(&groups, block, kind);
   }
   valk_prune_groups(&groups);
   return groups;
}
