/* SPDX-License-Identifier: MIT */
/* The allocator's walk: how each block starts, and what its edges must do to get there. */

#include "src/backend/allocate/allocate.h"

#include "hw/g57/limits.h"

/* The last 16, which hold the preloads. */
#define QUARTER_FILE UINT64_C(0xffff000000000000)

static uint32_t
forward_edge_count(const struct vh_block *block)
{
   return block->loop == block ? 1 : vh_predecessor_count(block);
}

static void
switch_file(struct vh_allocator *ra, const struct vh_file *file)
{
   u_foreach_bit64(reg, ra->file.busy)
      vh_release(ra, reg);
   ra->file = *file;
   u_foreach_bit64(reg, file->busy)
      ra->values[file->words[reg].index].reg = (int8_t)reg;
}

/* A value keeps a register only if every edge brings it in one, since some may not define it. */
static void
inherit_registers(struct vh_allocator *ra, const struct vh_block *block)
{
   switch_file(ra, &ra->exits[vh_predecessor(block, 0)->index]);
   uint64_t kept = ra->file.busy;

   for (uint32_t i = 1; i < forward_edge_count(block); i++) {
      const struct vh_file *other = &ra->exits[vh_predecessor(block, i)->index];
      uint64_t shared = 0;
      u_foreach_bit64(reg, other->busy) {
         const int8_t own = ra->values[other->words[reg].index].reg;
         shared |= own != VH_NO_REGISTER ? BITFIELD64_BIT(own) : 0;
      }
      kept &= shared;
   }

   for (unsigned reg = 0; reg < VH_REGISTERS; reg++) {
      struct vh_operand *word = &ra->file.words[reg];
      if (word->kind == VH_VALUE &&
          (!(kept & BITFIELD64_BIT(reg)) || ra->intervals.ends[word->index] <= block->start))
         vh_release(ra, reg);
      else if (word->kind != VH_VALUE && vh_predecessor_count(block) > 1)
         *word = (struct vh_operand){0};
   }
}

/*
 * Intervals span the first side of a branch for the sake of the second, as for a phi's source. Such
 * a value gives up its register here, or if this side is one block, at its last use in it.
 */
static void
shorten_for_side(struct vh_allocator *ra, const struct vh_block *other)
{
   u_foreach_bit64(reg, ra->file.busy) {
      const uint32_t value = ra->file.words[reg].index, end = ra->intervals.ends[value];
      if (end < other->start || end > other->end)
         continue;

      uint32_t use = vh_next_use(ra, value, ra->position);
      if (use >= other->start) {
         vh_release(ra, reg);
      } else if (other->index == ra->block->index + 1) {
         ra->shortened[ra->shortened_count++] = (struct vh_true_end){value, end};
         for (; use < other->start; use = vh_next_use(ra, value, use + 1))
            ra->intervals.ends[value] = use;
      }
   }
}

static void
place_phi(struct vh_allocator *ra, const struct vh_instr *phi, unsigned reg)
{
   struct vh_value *value = &ra->values[phi->dest];
   vh_assign(ra, phi->dest, reg);
   vh_spread_hints(ra, phi->dest);
   value->hint = value->first_reg = (int8_t)reg;
   value->defined_after = &ra->block->code;
   ra->locked |= BITFIELD64_BIT(reg);
}

/* With one way in, the best register is that in which its source arrives. */
static int
hint_for_phi(const struct vh_allocator *ra, const struct vh_block *block,
             const struct vh_instr *phi)
{
   const int8_t hint = ra->values[phi->dest].hint;
   if (hint != VH_NO_REGISTER && vh_predecessor_count(block) > 1)
      return hint;

   const int reg = vh_find_value(&ra->exits[vh_predecessor(block, 0)->index], phi->sources[0]);
   return reg != VH_NO_REGISTER ? reg : hint;
}

/* Those with a hint go first, so that the others do not take their registers. */
static void
place_phis(struct vh_allocator *ra, const struct vh_block *block)
{
   ra->locked = 0;
   vh_foreach_phi(phi, block) {
      const int hint = hint_for_phi(ra, block, phi);
      if (hint != VH_NO_REGISTER && (vh_free_registers(ra) & BITFIELD64_BIT(hint)))
         place_phi(ra, phi, hint);
   }

   vh_foreach_phi(phi, block) {
      if (ra->values[phi->dest].reg != VH_NO_REGISTER)
         continue;
      if (vh_free_registers(ra) == 0)
         vh_release(ra, vh_choose_victim(ra, ra->file.busy & ~ra->locked));
      place_phi(ra, phi, vh_choose_registers(ra, phi->dest, 1, vh_free_registers(ra)));
   }
}

static void
resolve_edge(struct vh_allocator *ra, struct vh_block *from, const struct vh_block *to,
             uint32_t edge)
{
   struct vh_file wanted = ra->entries[to->index];
   vh_foreach_phi(phi, to)
      wanted.words[ra->values[phi->dest].first_reg] = phi->sources[edge];
   vh_append_copies(ra, from, &ra->exits[from->index], &wanted);
}

static void
enter_block(struct vh_allocator *ra, struct vh_block *block)
{
   ra->block = block;
   ra->position = block->start;
   if (block->index == 0)
      return;

   inherit_registers(ra, block);
   const struct vh_block *sibling = vh_predecessor(block, 0)->successors[1];
   if (sibling != NULL && sibling != block)
      shorten_for_side(ra, sibling);
   if (block->loop == block)
      vh_clear_way_for_loop(ra);
   if (block->is_top_level)
      ra->reserved = 0;
   place_phis(ra, block);

   ra->entries[block->index] = ra->file;
   for (uint32_t edge = 0; edge < forward_edge_count(block); edge++)
      resolve_edge(ra, vh_predecessor(block, edge), block, edge);
}

static void
resolve_back_edges(struct vh_allocator *ra, const struct vh_block *header)
{
   for (uint32_t edge = 1; edge < vh_predecessor_count(header); edge++)
      resolve_edge(ra, vh_predecessor(header, edge), header, edge);
}

/* Returns false if it may not spill and would have to. */
static bool
try_registers(struct vh_shader *shader, struct vh_intervals intervals, uint64_t registers,
              bool may_spill)
{
   struct vh_allocator ra = {
      .shader = shader,
      .intervals = intervals,
      .values = vh_array(shader, struct vh_value, vh_value_count(shader)),
      .entries = vh_array(shader, struct vh_file, shader->block_count),
      .exits = vh_array(shader, struct vh_file, shader->block_count),
   };
   util_dynarray_init(&ra.fills, shader->memory);
   shader->registers = registers;
   vh_find_affinities(&ra);

   vh_foreach_block(block, shader) {
      list_inithead(&block->code);
      enter_block(&ra, block);
      vh_foreach_instr(instr, &block->instrs) {
         if (instr->op != VH_PHI)
            vh_allocate_instr(&ra, instr);
      }
      ra.exits[block->index] = ra.file;
      while (ra.shortened_count > 0) {
         const struct vh_true_end restored = ra.shortened[--ra.shortened_count];
         intervals.ends[restored.value] = restored.end;
      }
   }

   vh_foreach_block(block, shader) {
      if (block->loop == block)
         resolve_back_edges(&ra, block);
   }
   if (ra.fills.size > 0 && may_spill)
      vh_insert_spills(&ra);
   return ra.fills.size == 0 || may_spill;
}

static bool
is_crowded(const struct vh_shader *shader, struct vh_intervals intervals, uint32_t registers)
{
   vh_foreach_block(block, shader) {
      uint32_t phis = 0;
      vh_foreach_phi(phi, block)
         phis++;
      if (phis > vh_most_phis(registers))
         return true;
   }
   return intervals.most_needed > registers;
}

/* Returns the intervals as they are afterwards. */
static struct vh_intervals
spill_beforehand(struct vh_shader *shader, struct vh_intervals intervals, uint32_t registers)
{
   if (vh_demote_phis(shader, intervals, registers))
      intervals = vh_find_intervals(shader);
   if (!shader->spills_singly && vh_spill_rows(shader, intervals, registers))
      intervals = vh_find_intervals(shader);
   if (shader->fills == 0 || registers < G57_REGISTERS)
      return intervals;

   vh_raise_messages(shader, intervals);
   return vh_find_intervals(shader);
}

/* Half the file lets twice as many threads run, which is worth some copies but no spill. */
void
vh_allocate(struct vh_shader *shader, bool forces_spills)
{
   const uint64_t most = forces_spills ? QUARTER_FILE : UINT64_MAX;
   struct vh_intervals intervals = vh_find_intervals(shader);
   if (is_crowded(shader, intervals, util_bitcount64(most))) {
      try_registers(shader, spill_beforehand(shader, intervals, util_bitcount64(most)), most, true);
   } else if (forces_spills || shader->needs_all_registers ||
              intervals.most_needed > G57_FULL_OCCUPANCY_REGISTERS ||
              !try_registers(shader, intervals, VH_HALF_FILE, false)) {
      try_registers(shader, intervals, most, true);
   }
}
