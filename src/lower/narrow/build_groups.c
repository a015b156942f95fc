/* SPDX-License-Identifier: MIT */
/*
 * Replaces each group by one vector instruction, where its last member was. What reads an earlier
 * member must wait until then, and so must every effect after one that waits. If a member in turn
 * needs what is waiting, no order will do, and the group that has waited longest is dissolved.
 */

#include "src/lower/narrow/narrow.h"

/* Each placed group has all of these tried again. */
#define MOST_WAITING 256

/* An instruction's pass_flags. */
enum {
   PLACED,
   WAITING
};

struct ordering {
   struct valk_groups *groups;
   nir_block *block;
   nir_instr *waiting[MOST_WAITING];
   unsigned count;
};

static struct valk_group *
group_of_instr(const struct valk_groups *groups, nir_instr *instr)
{
   const nir_def *def = nir_instr_def(instr);
   return def != NULL ? valk_group_of(groups, def) : NULL;
}

static bool
is_placed(nir_src *source, void *data)
{
   return source->ssa->parent_instr->pass_flags == PLACED;
}

static bool
is_pure(const nir_instr *instr)
{
   return instr->type == nir_instr_type_alu || instr->type == nir_instr_type_load_const ||
          instr->type == nir_instr_type_undef;
}

static void
place(struct ordering *order, nir_instr *instr)
{
   instr->pass_flags = PLACED;
   exec_list_push_tail(&order->block->instr_list, &instr->node);
}

static bool
try_to_place(struct ordering *order, nir_instr *instr)
{
   const struct valk_group *group = group_of_instr(order->groups, instr);
   if (group == NULL) {
      const bool is_ready = nir_foreach_src(instr, is_placed, NULL);
      if (is_ready)
         place(order, instr);
      return is_ready;
   }

   bool is_ready = group->seen == group->count;
   for (unsigned i = 0; i < group->count && is_ready; i++)
      is_ready = nir_foreach_src(group->members[i]->parent_instr, is_placed, NULL);
   for (unsigned i = 0; i < group->count && is_ready; i++)
      place(order, group->members[i]->parent_instr);
   return is_ready;
}

/* Returns whether it placed any. */
static bool
place_waiting(struct ordering *order)
{
   const unsigned before = order->count;
   bool is_effect_waiting = false;
   order->count = 0;

   for (unsigned i = 0; i < before; i++) {
      nir_instr *instr = order->waiting[i];
      const bool is_held = is_effect_waiting && !is_pure(instr);
      if (instr->pass_flags == WAITING && (is_held || !try_to_place(order, instr))) {
         order->waiting[order->count++] = instr;
         is_effect_waiting |= !is_pure(instr);
      }
   }
   return order->count < before;
}

/* All before the first that waits has been placed, so only its group can be holding it. */
static void
wait_for_at_most(struct ordering *order, unsigned most)
{
   for (;;) {
      while (place_waiting(order))
         continue;
      if (order->count <= most)
         return;
      valk_dissolve(order->groups, group_of_instr(order->groups, order->waiting[0]));
   }
}

static void
bring_members_together(struct valk_groups *groups, nir_block *block)
{
   struct ordering order = {groups, block};
   struct exec_list unseen;
   exec_list_move_nodes_to(&block->instr_list, &unseen);

   foreach_list_typed_safe(nir_instr, instr, node, &unseen) {
      if (instr->type == nir_instr_type_jump)
         wait_for_at_most(&order, 0);
      if (instr->type == nir_instr_type_phi) {
         place(&order, instr);
         continue;
      }

      struct valk_group *group = group_of_instr(groups, instr);
      if (group != NULL)
         group->seen++;
      instr->pass_flags = WAITING;
      order.waiting[order.count++] = instr;
      wait_for_at_most(&order, MOST_WAITING - 1);
   }
   wait_for_at_most(&order, 0);
}

/* A word that is gathered is packed explicitly, so that it can be shared, and leave a loop. */
static nir_def *
build_operand(nir_builder *b, const struct valk_groups *groups, struct valk_lanes lanes)
{
   if (lanes.count != 2 || lanes.at[0].def->bit_size != 16 || valk_is_in_one_word(groups, &lanes))
      return nir_vec_scalars(b, lanes.at, lanes.count);

   nir_builder there = *b;
   nir_block *here = nir_cursor_current_block(b->cursor);
   nir_block *outside = valk_block_outside_loops(here, &lanes);
   if (outside != here)
      there.cursor = nir_after_block_before_jump(outside);

   nir_def *word = nir_pack_32_2x16(&there, nir_vec_scalars(&there, lanes.at, lanes.count));
   nir_def *halves = nir_unpack_32_2x16(&there, word);
   if (outside == here)
      b->cursor = there.cursor;
   return halves;
}

static void
replace_members(nir_builder *b, const struct valk_group *group, nir_def *vector)
{
   for (unsigned i = 0; i < group->count; i++)
      nir_def_rewrite_uses(group->members[i], nir_channel(b, vector, i));
}

static void
build_operation(nir_builder *b, const struct valk_groups *groups, const struct valk_group *group)
{
   nir_alu_instr *first = nir_instr_as_alu(group->members[0]->parent_instr);
   b->cursor = nir_before_instr(&first->instr);

   nir_def *operands[NIR_ALU_MAX_INPUTS];
   for (unsigned s = 0; s < valk_operand_count(group); s++)
      operands[s] = build_operand(b, groups, valk_operand(group, s));

   nir_def *vector = nir_build_alu_src_arr(b, first->op, operands);
   nir_alu_instr *alu = nir_instr_as_alu(vector->parent_instr);
   alu->exact = first->exact;
   for (unsigned i = 0; i < group->count; i++)
      alu->fp_fast_math |= nir_instr_as_alu(group->members[i]->parent_instr)->fp_fast_math;
   replace_members(b, group, vector);
}

/* It has no sources yet, since they may come later. */
static nir_phi_instr *
begin_phi(nir_builder *b, const struct valk_group *group)
{
   nir_instr *first = group->members[0]->parent_instr;
   nir_phi_instr *phi = nir_phi_instr_create(b->shader);
   nir_def_init(&phi->instr, &phi->def, group->count, group->members[0]->bit_size);
   nir_instr_insert_before(first, &phi->instr);

   b->cursor = nir_after_phis(first->block);
   replace_members(b, group, &phi->def);
   return phi;
}

static void
finish_phi(nir_builder *b, const struct valk_groups *groups, const struct valk_group *group,
           nir_phi_instr *phi)
{
   for (unsigned s = 0; s < valk_operand_count(group); s++) {
      nir_block *from = valk_operand_block(group, s);
      b->cursor = nir_after_block_before_jump(from);
      nir_def *value = build_operand(b, groups, valk_operand(group, s));
      list_addtail(&nir_phi_instr_add_src(phi, from, value)->src.use_link, &value->uses);
   }
}

static void
build_vectors(nir_function_impl *impl, const struct valk_groups *groups)
{
   nir_builder b = nir_builder_create(impl);
   const uint32_t count = util_dynarray_num_elements(&groups->all, struct valk_group *);
   struct valk_group *const *all = groups->all.data;
   nir_phi_instr **phis = rzalloc_array(groups->memory, nir_phi_instr *, count);

   for (uint32_t i = 0; i < count; i++) {
      if (all[i]->count > 0 && all[i]->members[0]->parent_instr->type == nir_instr_type_phi)
         phis[i] = begin_phi(&b, all[i]);
   }
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         const struct valk_group *group = group_of_instr(groups, instr);
         if (group != NULL && instr->type == nir_instr_type_alu &&
             group->members[0]->parent_instr == instr)
            build_operation(&b, groups, group);
      }
   }
   for (uint32_t i = 0; i < count; i++) {
      if (phis[i] != NULL)
         finish_phi(&b, groups, all[i], phis[i]);
   }
}

bool
valk_build_groups(nir_shader *nir)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   struct valk_groups groups = valk_find_groups(nir);
   const bool progress = groups.all.size > 0;
   if (progress) {
      nir_shader_clear_pass_flags(nir);
      nir_foreach_block(block, impl)
         bring_members_together(&groups, block);
      build_vectors(impl, &groups);
   }

   ralloc_free(groups.memory);
   nir_metadata_preserve(impl, nir_metadata_control_flow);
   return progress;
}
