/* SPDX-License-Identifier: MIT */
/* Finds one instruction's registers: for its groups, for its other sources, and for its results. */

#include "src/backend/allocate/allocate.h"

/* In half instructions. Moving another value away may cost a second move at the block's end. */
#define COPY_COST     2
#define EVICTION_COST 3

/* With fewer free registers than this beside a group, its words are moved and not copied. */
#define ROOM_FOR_COPIES 4

#define MOST_GROUP_WORDS 8

static bool
outlives(const struct vh_allocator *ra, uint32_t value)
{
   return ra->intervals.ends[value] > ra->position;
}

static bool
is_in_place(const struct vh_allocator *ra, const struct vh_operand *words, unsigned count,
            unsigned start)
{
   for (unsigned i = 0; i < count; i++) {
      if (!vh_same_word(ra->file.words[start + i], words[i]))
         return false;
   }
   return true;
}

static unsigned
cost_at(const struct vh_allocator *ra, const struct vh_operand *words, unsigned count,
        unsigned start)
{
   unsigned cost = 0;
   for (unsigned i = 0; i < count; i++) {
      const uint64_t bit = BITFIELD64_BIT(start + i);
      if (!vh_same_word(ra->file.words[start + i], words[i]))
         cost += ra->locked & bit
                    ? UINT16_MAX
                    : COPY_COST + (ra->file.busy & bit ? EVICTION_COST : (ra->reserved & bit) != 0);
   }
   return cost;
}

static unsigned
choose_start(const struct vh_allocator *ra, const struct vh_operand *words, unsigned count)
{
   const uint64_t starts = vh_starts_of(ra->shader->registers, count);
   const int present = words[0].kind == VH_VALUE ? ra->values[words[0].index].reg : VH_NO_REGISTER;
   if (present != VH_NO_REGISTER && (starts & BITFIELD64_BIT(present)) &&
       is_in_place(ra, words, count, present))
      return present;

   unsigned best = 0, least = UINT32_MAX;
   u_foreach_bit64(start, starts) {
      const unsigned cost = cost_at(ra, words, count, start);
      best = cost < least ? start : best;
      least = MIN2(least, cost);
   }
   assert(least < UINT16_MAX);
   return best;
}

static unsigned
take_register(struct vh_allocator *ra, uint32_t value)
{
   if (vh_free_registers(ra) == 0)
      vh_release(ra, vh_choose_victim(ra, ra->file.busy & ~ra->locked));
   return vh_choose_registers(ra, value, 1, vh_free_registers(ra));
}

/* A copy is only the instruction's, and leaves the value where it was. */
static void
put_word(struct vh_allocator *ra, struct vh_operand word, unsigned reg, bool has_room)
{
   const int present = word.kind == VH_VALUE ? ra->values[word.index].reg : VH_NO_REGISTER;
   const bool is_copy = word.kind != VH_VALUE ||
                        (present != VH_NO_REGISTER && ((ra->locked & BITFIELD64_BIT(present)) ||
                                                       (has_room && outlives(ra, word.index))));
   if (is_copy) {
      ra->file.words[reg] = vh_operand(word.kind, word.index);
      ra->file.busy |= BITFIELD64_BIT(reg);
      return;
   }

   if (present != VH_NO_REGISTER)
      vh_release(ra, present);
   vh_assign(ra, word.index, reg);
}

static unsigned
place_group(struct vh_allocator *ra, const struct vh_operand *words, struct vh_group group)
{
   const unsigned start = group.fixed_start ?: choose_start(ra, words, group.count);
   const uint64_t range = BITFIELD64_RANGE(start, group.count);
   const bool has_room = util_bitcount64(vh_free_registers(ra)) > group.count + ROOM_FOR_COPIES;

   uint32_t displaced[MOST_GROUP_WORDS];
   unsigned displaced_count = 0;
   u_foreach_bit64(reg, range & ra->file.busy) {
      if (!vh_same_word(ra->file.words[reg], words[reg - start])) {
         displaced[displaced_count++] = ra->file.words[reg].index;
         vh_release(ra, reg);
      }
   }

   ra->locked |= range;
   ra->reserved &= ~range;
   u_foreach_bit64(reg, range & ~ra->file.busy)
      put_word(ra, words[reg - start], reg, has_room);

   for (unsigned i = 0; i < displaced_count; i++) {
      if (ra->values[displaced[i]].reg == VH_NO_REGISTER &&
          (vh_free_registers(ra) | (ra->file.busy & ~ra->locked)) != 0)
         vh_assign(ra, displaced[i], take_register(ra, displaced[i]));
   }
   return start;
}

static void
name_register(struct vh_allocator *ra, struct vh_operand *source, unsigned reg)
{
   source->kind = VH_REGISTER;
   source->index = reg;
   ra->locked |= BITFIELD64_BIT(reg);
}

static bool
lock_present_sources(struct vh_allocator *ra, struct vh_instr *code)
{
   bool has_all = true;
   vh_foreach_source_of_kind(source, code, VH_VALUE) {
      if (ra->values[source->index].reg != VH_NO_REGISTER)
         name_register(ra, source, ra->values[source->index].reg);
      else
         has_all = false;
   }
   return has_all;
}

static void
place_sources(struct vh_allocator *ra, struct vh_instr *code)
{
   if (!vh_is_message(code) && code->op != VH_HANDOVER && lock_present_sources(ra, code))
      return;

   const struct vh_file before = ra->file;
   struct vh_group groups[2];
   const unsigned group_count = vh_find_groups(code, groups);
   for (const struct vh_group *group = groups; group < groups + group_count; group++) {
      const unsigned start = place_group(ra, &code->sources[group->first], *group);
      for (unsigned i = 0; i < group->count; i++)
         name_register(ra, &code->sources[group->first + i], start + i);
   }

   lock_present_sources(ra, code);
   vh_foreach_source_of_kind(source, code, VH_VALUE) {
      if (ra->values[source->index].reg == VH_NO_REGISTER)
         vh_assign(ra, source->index, take_register(ra, source->index));
      name_register(ra, source, ra->values[source->index].reg);
   }
   vh_append_copies(ra, ra->block, &before, &ra->file);
}

/* A loop's phi will want its register back at the end of the turn. */
static void
release_sources(struct vh_allocator *ra)
{
   u_foreach_bit64(reg, ra->locked) {
      const struct vh_operand word = ra->file.words[reg];
      if (word.kind == VH_VALUE && ra->values[word.index].reg == (int)reg &&
          outlives(ra, word.index))
         continue;

      const struct vh_block *loop = ra->block->loop;
      if (word.kind == VH_VALUE && loop != NULL &&
          vh_definition(ra->shader, word.index)->position == loop->start)
         ra->reserved |= BITFIELD64_BIT(reg);
      vh_release(ra, reg);
   }
}

/* A value that is in the way moves before the instruction, to a register that it does not read. */
static void
vacate(struct vh_allocator *ra, uint64_t range)
{
   const uint64_t elsewhere = ra->shader->registers & ~range & ~ra->locked;
   u_foreach_bit64(reg, range & ra->file.busy) {
      if (!(elsewhere & ~ra->file.busy))
         vh_release(ra, vh_choose_victim(ra, elsewhere | BITFIELD64_BIT(reg)));
      if (!(ra->file.busy & BITFIELD64_BIT(reg)))
         continue;

      const uint32_t value = ra->file.words[reg].index;
      struct vh_instr *move = vh_create_move(ra->shader, vh_operand(VH_REGISTER, reg));
      move->dest = vh_choose_registers(ra, value, 1, elsewhere & ~ra->file.busy);
      move->dest_count = 1;
      list_addtail(&move->link, &ra->block->code);
      vh_release(ra, reg);
      vh_assign(ra, value, move->dest);
   }
}

static unsigned
emptiest_start(const struct vh_allocator *ra, unsigned count)
{
   const uint64_t upper_words = vh_find_upper_words(ra), addresses = upper_words | upper_words >> 1;
   unsigned best = 0, least = UINT32_MAX;
   u_foreach_bit64(start, vh_starts_of(ra->shader->registers, count)) {
      const uint64_t range = BITFIELD64_RANGE(start, count);
      const unsigned taken =
         util_bitcount64(ra->file.busy & range) + util_bitcount64(addresses & range);
      best = taken < least ? start : best;
      least = MIN2(least, taken);
   }
   return best;
}

static int
choose_results(struct vh_allocator *ra, const struct vh_instr *code)
{
   if (code->op == VH_ATEST || code->op == VH_ZS_EMIT)
      return VH_COVERAGE_REGISTER;
   if (vh_replaces_data(code->op))
      return (int)code->sources[0].index;

   const int tied = vh_tied_register(ra, code);
   return tied != VH_NO_REGISTER
             ? tied
             : vh_choose_registers(ra, code->dest, code->dest_count, vh_free_registers(ra));
}

static unsigned
place_results(struct vh_allocator *ra, const struct vh_instr *instr)
{
   int start = choose_results(ra, instr);
   if (start == VH_NO_REGISTER && instr->dest_count == 1) {
      start = (int)vh_choose_victim(ra, ra->file.busy);
      vh_release(ra, start);
   } else if (start == VH_NO_REGISTER) {
      start = (int)emptiest_start(ra, instr->dest_count);
   }

   vacate(ra, BITFIELD64_RANGE(start, instr->dest_count));
   return start;
}

static void
define(struct vh_allocator *ra, const struct vh_instr *instr, unsigned start)
{
   vh_foreach_dest(value, instr) {
      vh_assign(ra, value, start + value - instr->dest);
      ra->values[value].first_reg = ra->values[value].reg;
      ra->values[value].defined_after = ra->block->code.prev;
      vh_spread_hints(ra, value);
      if (!outlives(ra, value))
         vh_release(ra, ra->values[value].reg);
   }
}

void
vh_allocate_instr(struct vh_allocator *ra, const struct vh_instr *instr)
{
   ra->position = instr->position;
   ra->locked = 0;
   if (instr->op == VH_PRELOAD) {
      ra->shader->preloads |= BITFIELD64_BIT(instr->sources[0].index);
      define(ra, instr, instr->sources[0].index);
      return;
   }

   struct vh_instr *code = vh_clone(ra->shader, instr);
   code->origin = instr;
   place_sources(ra, code);
   release_sources(ra);
   if (instr->dest_count > 0)
      code->dest = place_results(ra, code);

   list_addtail(&code->link, &ra->block->code);
   define(ra, instr, code->dest);
}
