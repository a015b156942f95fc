/* SPDX-License-Identifier: MIT */
/* What a group reads, and where that lies. */

#include "src/lower/narrow/narrow.h"

#define LOOP_WEIGHT     8.0f
#define HEAVIEST_WEIGHT 4096.0f

/* A lane of a word. */
struct home {
   const void *owner;
   unsigned word, lane;
};

struct valk_group *
valk_group_of(const struct valk_groups *groups, const nir_def *def)
{
   return def->index < groups->value_count ? groups->of[def->index] : NULL;
}

void
valk_dissolve(struct valk_groups *groups, struct valk_group *group)
{
   while (group->count > 0)
      groups->of[group->members[--group->count]->index] = NULL;
}

unsigned
valk_operand_count(const struct valk_group *group)
{
   const nir_instr *first = group->members[0]->parent_instr;
   return first->type == nir_instr_type_phi ? exec_list_length(&nir_instr_as_phi(first)->srcs)
                                            : nir_op_infos[nir_instr_as_alu(first)->op].num_inputs;
}

nir_block *
valk_operand_block(const struct valk_group *group, unsigned s)
{
   nir_instr *first = group->members[0]->parent_instr;
   if (first->type == nir_instr_type_phi) {
      nir_foreach_phi_src(source, nir_instr_as_phi(first)) {
         if (s-- == 0)
            return source->pred;
      }
   }
   return first->block;
}

struct valk_lanes
valk_operand(const struct valk_group *group, unsigned s)
{
   struct valk_lanes lanes = {.count = group->count};
   nir_block *block = valk_operand_block(group, s);
   for (unsigned i = 0; i < group->count; i++) {
      nir_instr *member = group->members[i]->parent_instr;
      const unsigned own = s < 2 ? s ^ (group->commuted >> i & 1) : s;
      lanes.at[i] = member->type == nir_instr_type_phi
                       ? nir_scalar_resolved(
                            nir_phi_get_src_from_block(nir_instr_as_phi(member), block)->src.ssa, 0)
                       : valk_source(nir_get_scalar(group->members[i], 0), own);
   }
   return lanes;
}

/* A texture's result has no gaps for the components that are not read. */
static struct home
home_of(const struct valk_groups *groups, nir_scalar value)
{
   const struct valk_group *group = valk_group_of(groups, value.def);
   if (group != NULL) {
      unsigned lane = 0;
      while (group->members[lane] != value.def)
         lane++;
      return (struct home){group, 0, lane};
   }

   const unsigned lanes = 32 / value.def->bit_size;
   const unsigned place =
      value.def->parent_instr->type == nir_instr_type_tex &&
            !valk_has_more_uses(value.def, VALK_MOST_WEIGHED)
         ? util_bitcount(nir_def_components_read(value.def) & BITFIELD_MASK(value.comp))
         : value.comp;
   return (struct home){value.def, place / lanes, place % lanes};
}

/* Halves may be in any order. Bytes must be all the same, or in their own. */
bool
valk_is_in_one_word(const struct valk_groups *groups, const struct valk_lanes *lanes)
{
   const unsigned bits = lanes->at[0].def->bit_size;
   if (bits != 8 && bits != 16)
      return true;

   const struct home first = home_of(groups, lanes->at[0]);
   bool is_constant = true, is_repeated = true, is_in_order = first.lane % lanes->count == 0;
   for (unsigned i = 0; i < lanes->count; i++) {
      const struct home home = home_of(groups, lanes->at[i]);
      is_constant &= nir_scalar_is_const(lanes->at[i]);
      if (home.owner != first.owner || home.word != first.word) {
         is_repeated = is_in_order = false;
      } else if (bits == 8) {
         is_repeated &= home.lane == first.lane;
         is_in_order &= home.lane == first.lane + i;
      }
   }
   return is_constant || is_repeated || is_in_order;
}

nir_block *
valk_block_outside_loops(nir_block *block, const struct valk_lanes *lanes)
{
   uint32_t latest = 0;
   for (unsigned i = 0; i < lanes->count; i++)
      latest = MAX2(latest, lanes->at[i].def->parent_instr->block->index);

   for (nir_cf_node *node = block->cf_node.parent; node != NULL; node = node->parent) {
      if (node->type == nir_cf_node_loop &&
          nir_loop_first_block(nir_cf_node_as_loop(node))->index > latest)
         block = nir_cf_node_as_block(nir_cf_node_prev(node));
   }
   return block;
}

float
valk_block_weight(const nir_block *block)
{
   float weight = 1;
   for (const nir_cf_node *node = block->cf_node.parent; node != NULL && weight < HEAVIEST_WEIGHT;
        node = node->parent)
      weight *= node->type == nir_cf_node_loop ? LOOP_WEIGHT : 1;
   return weight;
}
