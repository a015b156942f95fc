/* SPDX-License-Identifier: MIT */
/* Who gives up a register, and the scratch memory that takes them in. */

#include "src/backend/allocate/allocate.h"
#include "util/u_math.h"

/* Added to a distance that leaves the current loop, and to that of a value that needs no memory. */
#define BEYOND_THE_LOOP (UINT64_C(1) << 32)
#define REPEATABLE      (UINT64_C(1) << 33)

/* What a loop may need beyond its pressure, to bring groups together. */
#define LOOP_MARGIN 4

struct fill {
   struct vh_instr *load;
   uint32_t value;
};

uint32_t
vh_reserve_row(struct vh_shader *shader)
{
   const uint32_t row_B = VH_ROW_WORDS * sizeof(uint32_t);
   const uint32_t start_B =
      align(shader->spill_offset_B + shader->spill_size_B, row_B) - shader->spill_offset_B;
   shader->spill_size_B = start_B + row_B;
   return start_B / sizeof(uint32_t);
}

/* Counts uses in `cursors`, and also lists them if there is room for that. */
static void
visit_uses(const struct vh_allocator *ra, uint32_t *cursors)
{
   vh_foreach_block(block, ra->shader) {
      vh_foreach_instr(instr, &block->instrs) {
         vh_foreach_source_of_kind(source, instr, VH_VALUE) {
            if (ra->uses != NULL) {
               ra->uses[cursors[source->index]] =
                  instr->op == VH_PHI ? vh_predecessor(block, source - instr->sources)->end
                                      : instr->position;
            }
            cursors[source->index]++;
         }
      }
   }
}

static int
compare_positions(const void *a, const void *b)
{
   return (*(const uint32_t *)a > *(const uint32_t *)b) -
          (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void
list_uses(struct vh_allocator *ra)
{
   const uint32_t count = vh_value_count(ra->shader);
   uint32_t *cursors = vh_array(ra->shader, uint32_t, count);
   visit_uses(ra, cursors);

   ra->first_uses = vh_array(ra->shader, uint32_t, count);
   for (uint32_t value = 0; value < count; value++) {
      ra->first_uses[value + 1] = ra->first_uses[value] + cursors[value];
      cursors[value] = ra->first_uses[value];
   }
   ra->uses = vh_array(ra->shader, uint32_t, ra->first_uses[count]);
   visit_uses(ra, cursors);

   for (uint32_t value = 0; value < count; value++) {
      if (ra->values[value].phi != NULL)
         qsort(&ra->uses[ra->first_uses[value]], cursors[value] - ra->first_uses[value],
               sizeof(uint32_t), compare_positions);
   }
}

uint32_t
vh_next_use(struct vh_allocator *ra, uint32_t value, uint32_t position)
{
   if (ra->uses == NULL)
      list_uses(ra);

   uint32_t low = ra->first_uses[value], high = ra->first_uses[value + 1];
   while (low < high) {
      const uint32_t middle = low + (high - low) / 2;
      if (ra->uses[middle] < position)
         low = middle + 1;
      else
         high = middle;
   }
   return low < ra->first_uses[value + 1] ? ra->uses[low] : UINT32_MAX;
}

static uint64_t
distance_to_use(struct vh_allocator *ra, uint32_t value)
{
   const struct vh_block *loop = ra->block->loop;
   const struct vh_instr *definition = vh_definition(ra->shader, value);
   const uint32_t next = vh_next_use(ra, value, ra->position);
   const uint64_t bonus = vh_is_repeatable(definition) ? REPEATABLE : 0;
   if (loop == NULL || next <= loop->loop_last->end)
      return bonus + next;

   const uint32_t in_next_turn =
      definition->position < loop->start ? vh_next_use(ra, value, loop->start) : UINT32_MAX;
   return bonus + (in_next_turn < ra->position ? loop->loop_last->end + (in_next_turn - loop->start)
                                               : BEYOND_THE_LOOP + next);
}

unsigned
vh_choose_victim(struct vh_allocator *ra, uint64_t candidates)
{
   unsigned victim = 0;
   uint64_t farthest = 0;
   assert(candidates != 0);
   u_foreach_bit64(reg, candidates) {
      const uint64_t distance = distance_to_use(ra, ra->file.words[reg].index);
      victim = distance >= farthest ? reg : victim;
      farthest = MAX2(farthest, distance);
   }
   return victim;
}

/* Otherwise such a value would be filled in every turn, only to be where the loop's start has it.
 */
void
vh_clear_way_for_loop(struct vh_allocator *ra)
{
   const uint32_t start = ra->block->start, end = ra->block->loop_last->end;
   uint32_t needed = 0;
   for (uint32_t position = start; position <= end; position++)
      needed = MAX2(needed, ra->intervals.pressures[position]);

   const uint32_t available = util_bitcount64(ra->shader->registers);
   if (needed <= available)
      return;

   uint64_t idle = 0;
   u_foreach_bit64(reg, ra->file.busy)
      idle |= (uint64_t)(vh_next_use(ra, ra->file.words[reg].index, start) > end) << reg;

   for (; needed + LOOP_MARGIN > available && idle != 0; needed--) {
      const unsigned victim = vh_choose_victim(ra, idle);
      const bool is_free =
         vh_is_repeatable(vh_definition(ra->shader, ra->file.words[victim].index));
      if (!is_free && ra->intervals.most_needed <= available)
         return;

      idle &= ~BITFIELD64_BIT(victim);
      vh_release(ra, victim);
   }
}

struct vh_instr *
vh_create_fill(struct vh_allocator *ra, uint32_t value)
{
   const struct vh_instr *definition = vh_definition(ra->shader, value);
   if (vh_is_repeatable(definition)) {
      struct vh_instr *repeat = vh_clone(ra->shader, definition);
      repeat->origin = definition;
      return repeat;
   }

   const struct fill fill = {vh_create_spill(ra->shader, NULL, 1, 0), value};
   ra->values[value].is_spilled = true;
   util_dynarray_append(&ra->fills, struct fill, fill);
   return fill.load;
}

/* Slots that come free at a position form a list: `firsts` by position, and `nexts` by slot. */
struct slots {
   uint32_t *firsts, *nexts;
   uint32_t position, count;
   struct util_dynarray free;
};

/* Slots count from 1 here. */
static uint32_t
take_slot(struct slots *slots, uint32_t start, uint32_t end)
{
   for (; slots->position < start; slots->position++) {
      for (uint32_t slot = slots->firsts[slots->position]; slot != 0; slot = slots->nexts[slot])
         util_dynarray_append(&slots->free, uint32_t, slot);
   }

   const uint32_t slot =
      slots->free.size > 0 ? util_dynarray_pop(&slots->free, uint32_t) : ++slots->count;
   slots->nexts[slot] = slots->firsts[end];
   slots->firsts[end] = slot;
   return slot;
}

void
vh_insert_spills(struct vh_allocator *ra)
{
   struct vh_shader *shader = ra->shader;
   const uint32_t first_slot = shader->spill_size_B / sizeof(uint32_t);
   struct slots slots = {
      vh_array(shader, uint32_t, shader->blocks[shader->block_count - 1]->end + 1),
      vh_array(shader, uint32_t, vh_value_count(shader))};
   util_dynarray_init(&slots.free, shader->memory);

   vh_foreach_block(block, shader) {
      vh_foreach_instr(instr, &block->instrs) {
         vh_foreach_dest(index, instr) {
            struct vh_value *value = &ra->values[index];
            if (!value->is_spilled)
               continue;

            value->slot =
               first_slot + take_slot(&slots, instr->position, ra->intervals.ends[index]) - 1;
            const struct vh_operand word = vh_operand(VH_REGISTER, value->first_reg);
            list_add(&vh_create_spill(shader, &word, 1, value->slot)->link, value->defined_after);
            shader->spills++;
         }
      }
   }

   util_dynarray_foreach(&ra->fills, struct fill, fill) {
      vh_set(fill->load, VH_FIELD_OFFSET,
             shader->spill_offset_B + ra->values[fill->value].slot * sizeof(uint32_t));
      shader->fills++;
   }
   shader->spill_size_B += slots.count * sizeof(uint32_t);
}
