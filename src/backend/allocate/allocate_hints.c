/* SPDX-License-Identifier: MIT */
/*
 * Coalescing, by choosing well. The first word of a group to be defined reserves registers for all
 * of it, and the first source of a phi names the register of the others. Groups fill the file from
 * the bottom and single values from the top, so that neither breaks up the other's room.
 *
 * A sum that a loop carries, or that is filled and then spilled again, keeps one register through
 * all the instructions that add to it. In a full file no other might be free at the end.
 */

#include "src/backend/allocate/allocate.h"

/* How far a hint is sought along phis that feed phis. */
#define LONGEST_PHI_CHAIN 4

unsigned
vh_find_groups(const struct vh_instr *instr, struct vh_group *groups)
{
   unsigned count = 0;
   if (instr->op == VH_ATEST)
      groups[count++] = (struct vh_group){0, 1, VH_COVERAGE_REGISTER};
   if (instr->op == VH_HANDOVER)
      groups[count++] = (struct vh_group){0, instr->word, VH_SAMPLES_REGISTER + 1 - instr->word};
   if (instr->staging_count > 0)
      groups[count++] = (struct vh_group){0, instr->staging_count};
   if (vh_ops[instr->op].sources[0].is_pair &&
       !vh_is_fau_pair(&instr->sources[instr->staging_count]))
      groups[count++] = (struct vh_group){instr->staging_count, 2};
   return count;
}

static void
note_groups(struct vh_allocator *ra, const struct vh_instr *instr)
{
   struct vh_group groups[2];
   const unsigned count = vh_find_groups(instr, groups);
   for (const struct vh_group *group = groups; group < groups + count; group++) {
      for (unsigned s = group->first; s < group->first + group->count; s++) {
         struct vh_value *value =
            instr->sources[s].kind == VH_VALUE ? &ra->values[instr->sources[s].index] : NULL;
         if (value != NULL && group->fixed_start != 0) {
            value->hint = (int8_t)(group->fixed_start + s - group->first);
         } else if (value != NULL && value->group_user == NULL && group->count > 1) {
            value->group_user = instr;
            value->group_source = s;
         }
      }
   }
}

/* Where a value comes from, by way of instructions at each of which the one before it ends. */
struct descent {
   const struct vh_instr *root; /* a loop's phi or a fill, or NULL */
   uint8_t source;
};

static struct descent
descent_of(const struct vh_allocator *ra, const struct descent *descents,
           const struct vh_block *block, const struct vh_instr *instr)
{
   if (instr->op == VH_PHI || vh_is_message(instr)) {
      const bool is_root =
         instr->op == VH_PHI ? block->loop == block : vh_is_spill(ra->shader, instr);
      return (struct descent){is_root ? instr : NULL};
   }

   /* The sum is the last source of a product. */
   for (unsigned s = instr->source_count; s-- > 0;) {
      const struct vh_operand source = instr->sources[s];
      if (source.kind == VH_VALUE && descents[source.index].root != NULL &&
          ra->intervals.ends[source.index] == instr->position)
         return (struct descent){descents[source.index].root, s};
   }
   return (struct descent){0};
}

static void
tie_to_root(struct vh_allocator *ra, const struct descent *descents, uint32_t value)
{
   for (;;) {
      const struct vh_instr *instr = vh_definition(ra->shader, value);
      if (instr == descents[value].root || ra->values[value].tied_source != 0)
         return;

      ra->values[value].tied_source = descents[value].source + 1;
      value = instr->sources[descents[value].source].index;
   }
}

static void
tie_sums(struct vh_allocator *ra)
{
   struct descent *descents = vh_array(ra->shader, struct descent, vh_value_count(ra->shader));
   vh_foreach_block(block, ra->shader) {
      vh_foreach_instr(instr, &block->instrs) {
         vh_foreach_dest(value, instr)
            descents[value] = descent_of(ra, descents, block, instr);
      }
   }

   for (uint32_t index = 0; index < vh_value_count(ra->shader); index++) {
      const struct vh_value *value = &ra->values[index];
      const struct vh_instr *root = descents[index].root;
      if (root != NULL && (root == value->phi || (value->group_user != NULL &&
                                                  vh_is_spill(ra->shader, value->group_user))))
         tie_to_root(ra, descents, index);
   }
}

void
vh_find_affinities(struct vh_allocator *ra)
{
   for (uint32_t value = 0; value < vh_value_count(ra->shader); value++)
      ra->values[value] = (struct vh_value){VH_NO_REGISTER, VH_NO_REGISTER};

   bool has_sums = ra->shader->fills > 0;
   vh_foreach_block(block, ra->shader) {
      has_sums |= block->loop != NULL;
      vh_foreach_instr(instr, &block->instrs) {
         if (vh_is_message(instr)) {
            note_groups(ra, instr);
         } else if (instr->op == VH_PHI) {
            vh_foreach_source_of_kind(source, instr, VH_VALUE)
               ra->values[source->index].phi = ra->values[source->index].phi ?: instr;
         }
      }
   }
   if (has_sums)
      tie_sums(ra);
}

static struct vh_group
group_of(const struct vh_value *value)
{
   const unsigned staging_count = value->group_user->staging_count;
   return value->group_source < staging_count ? (struct vh_group){0, staging_count}
                                              : (struct vh_group){staging_count, 2};
}

static void
plan_group(struct vh_allocator *ra, const struct vh_value *member, unsigned start)
{
   const struct vh_group group = group_of(member);
   ra->reserved |= BITFIELD64_RANGE(start, group.count);
   for (unsigned i = 0; i < group.count; i++) {
      const struct vh_operand word = member->group_user->sources[group.first + i];
      if (word.kind == VH_VALUE && ra->values[word.index].hint == VH_NO_REGISTER)
         ra->values[word.index].hint = (int8_t)(start + i);
   }
}

/* The upper word of a global address is zero, which a register often still holds. */
static void
plan_new_group(struct vh_allocator *ra, const struct vh_value *member, uint64_t free)
{
   const struct vh_group group = group_of(member);
   const uint64_t starts = vh_starts_of(free & ~ra->reserved, group.count);
   const struct vh_operand last = member->group_user->sources[group.first + group.count - 1];
   if (starts == 0)
      return;

   unsigned best = __builtin_ctzll(starts);
   if (last.kind != VH_VALUE) {
      u_foreach_bit64(start, starts)
         best = vh_same_word(ra->file.words[start + group.count - 1], last) ? start : best;
   }
   plan_group(ra, member, best);
}

static int
hint_for(struct vh_allocator *ra, uint32_t index, uint64_t free, bool may_plan)
{
   const struct vh_value *value = &ra->values[index];
   for (unsigned depth = 0; depth < LONGEST_PHI_CHAIN; depth++) {
      if (value->hint == VH_NO_REGISTER && value->group_user != NULL && may_plan)
         plan_new_group(ra, value, free);
      if (value->hint != VH_NO_REGISTER || value->phi == NULL)
         break;
      value = &ra->values[value->phi->dest];
   }
   return value->hint;
}

static unsigned
choose_single(const struct vh_allocator *ra, uint64_t free)
{
   for (uint64_t rest = free; rest != 0;) {
      const unsigned reg = util_last_bit64(rest) - 1;
      if (ra->file.words[reg].kind == VH_NOTHING)
         return reg;
      rest &= ~BITFIELD64_BIT(reg);
   }
   return util_last_bit64(free) - 1;
}

uint64_t
vh_find_upper_words(const struct vh_allocator *ra)
{
   uint64_t found = 0;
   u_foreach_bit64(reg, (ra->file.busy & VH_EVEN_REGISTERS) << 1 & ~ra->file.busy)
      found |= (uint64_t)(ra->file.words[reg].kind != VH_NOTHING) << reg;
   return found;
}

int
vh_choose_registers(struct vh_allocator *ra, uint32_t first_value, unsigned count, uint64_t free)
{
   const uint64_t starts = vh_starts_of(free, count);
   for (unsigned i = 0; i < count; i++) {
      const int start = hint_for(ra, first_value + i, free, count == 1) - (int)i;
      if (start >= 0 && (starts & BITFIELD64_BIT(start)))
         return start;
   }

   const uint64_t spared = ra->reserved | (count > 1 ? vh_find_upper_words(ra) : 0);
   const uint64_t best =
      vh_starts_of(free & ~spared, count) ?: vh_starts_of(free & ~ra->reserved, count) ?: starts;
   return best == 0    ? VH_NO_REGISTER
          : count == 1 ? (int)choose_single(ra, best)
                       : __builtin_ctzll(best);
}

int
vh_tied_register(struct vh_allocator *ra, const struct vh_instr *code)
{
   const struct vh_value *value = &ra->values[code->dest];
   if (value->tied_source == 0)
      return VH_NO_REGISTER;

   const uint64_t free = vh_free_registers(ra);
   const int choices[] = {hint_for(ra, code->dest, free, false),
                          (int)code->sources[value->tied_source - 1].index};
   for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
      if (choices[i] != VH_NO_REGISTER && (free & BITFIELD64_BIT(choices[i])))
         return choices[i];
   }
   return VH_NO_REGISTER;
}

void
vh_spread_hints(struct vh_allocator *ra, uint32_t index)
{
   struct vh_value *value = &ra->values[index];
   if (value->group_user != NULL && value->hint == VH_NO_REGISTER) {
      const struct vh_group group = group_of(value);
      const int start = value->reg - (int)(value->group_source - group.first);
      if (start >= 0 && (vh_starts_of(ra->shader->registers, group.count) & BITFIELD64_BIT(start)))
         plan_group(ra, value, start);
   }
   if (value->phi != NULL && ra->values[value->phi->dest].hint == VH_NO_REGISTER)
      ra->values[value->phi->dest].hint = value->reg;
}
