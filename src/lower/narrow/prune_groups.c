/* SPDX-License-Identifier: MIT */
/*
 * Dissolves the groups that do not pay. An operand that is not in one word must be gathered, which
 * takes instructions, though once for all the groups that read it.
 */

#include "src/lower/narrow/narrow.h"
#include "util/hash_table.h"

/* In instructions. Phis save none, but they do save a register. */
#define PHI_WORTH 0.5f

struct pruning {
   struct valk_groups *groups;
   struct hash_table_u64 *readers; /* how many groups read a gathered operand, by its hash */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `group` is a name to declare. */
#define foreach_group(group, groups)                                 \
   util_dynarray_foreach(&(groups)->all, struct valk_group *, group) \
      if ((*group)->count > 0)
/* NOLINTEND(bugprone-macro-parentheses) */

static uint64_t
hash_of(const struct valk_lanes *lanes)
{
   uint64_t hash = 0;
   for (unsigned i = 0; i < lanes->count; i++)
      hash =
         (hash + (uint64_t)lanes->at[i].def->index * NIR_MAX_VEC_COMPONENTS + lanes->at[i].comp) *
         UINT64_C(0x9e3779b97f4a7c15);
   return hash;
}

static uintptr_t
readers_of(const struct pruning *pass, const struct valk_lanes *lanes)
{
   return (uintptr_t)_mesa_hash_table_u64_search(pass->readers, hash_of(lanes));
}

static void
count_readers(struct pruning *pass)
{
   _mesa_hash_table_u64_clear(pass->readers);
   foreach_group(group, pass->groups)
   {
      for (unsigned s = 0; s < valk_operand_count(*group); s++) {
         const struct valk_lanes lanes = valk_operand(*group, s);
         if (!valk_is_in_one_word(pass->groups, &lanes))
            _mesa_hash_table_u64_insert(pass->readers, hash_of(&lanes),
                                        (void *)(readers_of(pass, &lanes) + 1));
      }
   }
}

/* A sign is a modifier, and a product goes into the sums that take it. */
static bool
is_free(nir_def *def)
{
   const nir_alu_instr *alu = nir_instr_as_alu(def->parent_instr);
   if (alu->op != nir_op_fmul || alu->exact)
      return alu->op == nir_op_fneg || alu->op == nir_op_fabs;

   nir_foreach_use(use, def) {
      if (!valk_is_op(nir_src_parent_instr(use), nir_op_fadd))
         return false;
   }
   return true;
}

static float
weight_of(const struct valk_group *group)
{
   return valk_block_weight(group->members[0]->parent_instr->block);
}

/* MKVEC puts two lanes in place. */
static float
instructions_to_gather(unsigned count)
{
   return count > 2 ? 2 : 1;
}

static float
gain_of(const struct pruning *pass, const struct valk_group *group)
{
   const float saved = group->members[0]->parent_instr->type == nir_instr_type_phi ? PHI_WORTH
                       : is_free(group->members[0])                                ? 0
                                                    : (float)(group->count - 1);
   float gain = weight_of(group) *
                (saved + (group->is_read_whole ? instructions_to_gather(group->count) : 0));

   for (unsigned s = 0; s < valk_operand_count(group); s++) {
      const struct valk_lanes lanes = valk_operand(group, s);
      if (!valk_is_in_one_word(pass->groups, &lanes)) {
         gain -= valk_block_weight(valk_block_outside_loops(valk_operand_block(group, s), &lanes)) *
                 instructions_to_gather(lanes.count) / (float)MAX2(readers_of(pass, &lanes), 1);
      }
   }
   return gain;
}

/* A group comes after those that it grew from, whose operand must be gathered once it is gone. */
static void
drop_costly_leaves(struct pruning *pass)
{
   util_dynarray_foreach_reverse(&pass->groups->all, struct valk_group *, group) {
      if (gain_of(pass, *group) < -weight_of(*group) * instructions_to_gather((*group)->count))
         valk_dissolve(pass->groups, *group);
   }
}

/* Groups that read each other stand or fall together. */
static void
drop_costly_webs(struct pruning *pass)
{
   struct valk_groups *groups = pass->groups;
   const uint32_t count = util_dynarray_num_elements(&groups->all, struct valk_group *);
   uint32_t *webs = ralloc_array(groups->memory, uint32_t, count);
   float *gains = rzalloc_array(groups->memory, float, count);
   for (uint32_t i = 0; i < count; i++)
      webs[i] = i;

   foreach_group(group, groups)
   {
      for (unsigned s = 0; s < valk_operand_count(*group); s++) {
         const struct valk_lanes lanes = valk_operand(*group, s);
         const struct valk_group *source = valk_group_of(groups, lanes.at[0].def);
         if (source != NULL && !nir_scalar_equal(lanes.at[0], lanes.at[1]) &&
             valk_is_in_one_word(groups, &lanes))
            valk_join_sets(webs, (*group)->index, source->index);
      }
   }
   foreach_group(group, groups)
   {
      (*group)->gain = gain_of(pass, *group);
      gains[valk_find_set(webs, (*group)->index)] += (*group)->gain;
   }
   foreach_group(group, groups)
   {
      if (gains[valk_find_set(webs, (*group)->index)] <= 0)
         valk_dissolve(groups, *group);
   }
}

void
valk_prune_groups(struct valk_groups *groups)
{
   struct pruning pass = {groups, _mesa_hash_table_u64_create(groups->memory)};
   count_readers(&pass);
   drop_costly_leaves(&pass);
   count_readers(&pass);
   drop_costly_webs(&pass);
}
