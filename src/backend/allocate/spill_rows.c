/* SPDX-License-Identifier: MIT */
/*
 * Scratch is interleaved 16 bytes at a time, so a message for four words costs what one for a word
 * does. In a block that needs far more registers than there are, this therefore spills beforehand,
 * in rows. The value that is needed last goes, with those that came in one load with it, or else
 * with those that are needed nearly as late.
 *
 * It takes only values that end in the block, whose later uses it can rename with no phi. It does
 * not count those that the block never reads, since the allocator drops them first.
 */

#include "src/backend/allocate/allocate.h"

/* A block must need so many more than there are, and is then left so many fewer. */
#define LEAST_EXCESS    4
#define SPARE_REGISTERS 3

/* A value goes along with another that is needed at most so many times as late. */
#define MOST_LATENESS 4

struct row {
   uint32_t slot, count, alive;
   uint32_t values[VH_ROW_WORDS];
};

struct note {
   /* Its name since it was last loaded, and the position of its next use, or 0 if it has none. */
   uint32_t name, next;
   bool is_present;

   /* Where it has been stored. */
   struct row *row;

   /* The load in whose registers it probably is, and in which of them. */
   const struct vh_instr *family;
   uint32_t word;
};

struct spiller {
   struct vh_shader *shader;
   struct vh_intervals intervals;
   uint32_t registers;
   struct note *notes;

   struct vh_block *block;
   struct util_dynarray later_uses; /* a stack: for each source, the position of the use after it */
   struct util_dynarray free_slots;

   /* The values in registers that may be spilled, and how many others are. */
   uint32_t present[2 * VH_REGISTERS], present_count, pinned_count;

   /* Stores and loads go before this link, which is at this position. */
   struct list_head *cursor;
   uint32_t position;
};

static bool
is_pinned(const struct spiller *pass, uint32_t value)
{
   return pass->intervals.ends[value] > pass->block->end;
}

static void
admit(struct spiller *pass, uint32_t value)
{
   struct note *note = &pass->notes[value];
   if (note->is_present || note->next == 0 || vh_is_repeatable(vh_definition(pass->shader, value)))
      return;

   note->is_present = true;
   if (is_pinned(pass, value))
      pass->pinned_count++;
   else
      pass->present[pass->present_count++] = value;
   assert(pass->present_count < ARRAY_SIZE(pass->present));
}

static void
dismiss(struct spiller *pass, uint32_t value)
{
   if (!pass->notes[value].is_present)
      return;

   pass->notes[value].is_present = false;
   if (is_pinned(pass, value)) {
      pass->pinned_count--;
      return;
   }

   uint32_t at = 0;
   while (pass->present[at] != value)
      at++;
   pass->present[at] = pass->present[--pass->present_count];
}

/* The value that is needed last, and not now. With `like`, one that may be stored beside it. */
static uint32_t
find_latest(const struct spiller *pass, const struct note *like)
{
   uint32_t latest = VH_NO_VALUE, next = pass->position;
   if (like != NULL)
      next += (like->next - pass->position) / MOST_LATENESS;

   for (uint32_t i = 0; i < pass->present_count; i++) {
      const struct note *note = &pass->notes[pass->present[i]];
      const bool fits = like == NULL || (note->row == NULL && note->family == like->family);
      if (fits && note->next > next) {
         latest = pass->present[i];
         next = note->next;
      }
   }
   return latest;
}

/* In the order of their registers, or else of their definitions. */
static void
add_to_row(struct spiller *pass, struct row *row, uint32_t value)
{
   const struct note *note = &pass->notes[value];
   uint32_t at = row->count++;
   for (; at > 0; at--) {
      const uint32_t before = row->values[at - 1];
      if (note->family != NULL && note->family == pass->notes[before].family
             ? pass->notes[before].word < note->word
             : before < value)
         break;
      row->values[at] = before;
   }
   row->values[at] = value;
   dismiss(pass, value);
}

static void
store_row(struct spiller *pass, uint32_t first)
{
   struct row *row = vh_array(pass->shader, struct row, 0);
   const struct note *like = &pass->notes[first];
   for (uint32_t value = first; value != VH_NO_VALUE && row->count < VH_ROW_WORDS;
        value = find_latest(pass, like))
      add_to_row(pass, row, value);

   struct vh_operand words[VH_ROW_WORDS];
   for (uint32_t i = 0; i < row->count; i++) {
      words[i] = vh_operand(VH_VALUE, row->values[i]);
      pass->notes[row->values[i]].row = row;
   }
   row->alive = row->count;
   row->slot = pass->free_slots.size > 0 ? util_dynarray_pop(&pass->free_slots, uint32_t)
                                         : vh_reserve_row(pass->shader);
   list_addtail(&vh_create_spill(pass->shader, words, row->count, row->slot)->link, pass->cursor);
   pass->shader->spills++;
}

/* However many values are pinned, the block's own get half of the file. */
static void
make_room(struct spiller *pass, uint32_t count)
{
   const uint32_t limit =
      pass->registers - SPARE_REGISTERS - MIN2(pass->pinned_count, pass->registers / 2);
   while (pass->present_count + count > limit) {
      const uint32_t value = find_latest(pass, NULL);
      if (value == VH_NO_VALUE)
         return;

      if (pass->notes[value].row != NULL)
         dismiss(pass, value);
      else
         store_row(pass, value);
   }
}

static uint32_t
missing_words(const struct spiller *pass, const struct row *row)
{
   uint32_t words = 0;
   for (uint32_t i = 0; i < row->count; i++) {
      const struct note *note = &pass->notes[row->values[i]];
      words |= !note->is_present && note->next != 0 ? BITFIELD_BIT(i) : 0;
   }
   return words;
}

static void
load_row(struct spiller *pass, const struct row *row)
{
   const uint32_t words = missing_words(pass, row);
   const uint32_t first = __builtin_ctz(words), count = util_last_bit(words) - first;
   make_room(pass, count);

   struct vh_instr *load = vh_create_spill(pass->shader, NULL, count, row->slot + first);
   vh_define(pass->shader, load, count);
   list_addtail(&load->link, pass->cursor);
   pass->shader->fills++;

   u_foreach_bit(word, words) {
      struct note *note = &pass->notes[row->values[word]];
      *note = (struct note){load->dest + word - first, note->next, false, note->row, load, word};
      admit(pass, row->values[word]);
   }
}

static void
fetch(struct spiller *pass, uint32_t value)
{
   const struct note *note = &pass->notes[value];
   if (note->row != NULL && !note->is_present)
      load_row(pass, note->row);
   else
      admit(pass, value);
}

/* Returns the value's note if this was its last use. */
static const struct note *
read_source(struct spiller *pass, struct vh_operand *source)
{
   const uint32_t value = source->index;
   struct note *note = &pass->notes[value];
   if (note->row != NULL)
      source->index = note->name;

   note->next = util_dynarray_pop(&pass->later_uses, uint32_t);
   if (note->next != 0)
      return NULL;

   dismiss(pass, value);
   if (note->row != NULL && --note->row->alive == 0)
      util_dynarray_append(&pass->free_slots, uint32_t, note->row->slot);
   return note;
}

/* A sum stays in the register that it was filled into: see allocate_hints.c. */
static void
walk_instr(struct spiller *pass, struct vh_instr *instr)
{
   pass->cursor = &instr->link;
   pass->position = instr->position;
   vh_foreach_source_of_kind(source, instr, VH_VALUE)
      fetch(pass, source->index);
   make_room(pass, instr->dest_count > 1 ? instr->dest_count : 0);

   const struct note *parent = NULL;
   vh_foreach_source_of_kind(source, instr, VH_VALUE) {
      const struct note *ended = read_source(pass, source);
      if (ended != NULL && ended->family != NULL && vh_is_spill(pass->shader, ended->family))
         parent = ended;
   }

   vh_foreach_dest(value, instr) {
      const bool is_heir = parent != NULL && !vh_is_message(instr);
      pass->notes[value].family = is_heir ? parent->family : instr->dest_count > 1 ? instr : NULL;
      pass->notes[value].word = is_heir ? parent->word : value - instr->dest;
      admit(pass, value);
   }
}

static void
push_use(struct spiller *pass, struct vh_operand source, uint32_t position)
{
   if (source.kind == VH_VALUE) {
      util_dynarray_append(&pass->later_uses, uint32_t, pass->notes[source.index].next);
      pass->notes[source.index].next = position;
   }
}

static void
list_uses(struct spiller *pass, const struct vh_block *next, uint32_t edge)
{
   if (next != NULL) {
      vh_foreach_instr_rev(phi, &next->instrs) {
         if (phi->op == VH_PHI)
            push_use(pass, phi->sources[edge], pass->block->end);
      }
   }
   vh_foreach_instr_rev(instr, &pass->block->instrs) {
      for (uint32_t s = instr->source_count; s-- > 0 && instr->op != VH_PHI;)
         push_use(pass, instr->sources[s], instr->position);
   }
}

static void
spill_block(struct spiller *pass, struct vh_block *block)
{
   const struct vh_block *next = block->successors[1] == NULL ? block->successors[0] : NULL;
   const uint32_t edge = next != NULL ? vh_edge_index(block, next) : 0;
   pass->block = block;
   list_uses(pass, next, edge);

   vh_foreach_instr(instr, &block->instrs) {
      if (instr->op != VH_PHI && instr->op != VH_PRELOAD)
         walk_instr(pass, instr);
   }
   if (next == NULL)
      return;

   pass->cursor = &block->instrs;
   pass->position = block->end;
   vh_foreach_phi(phi, next) {
      if (phi->sources[edge].kind == VH_VALUE) {
         fetch(pass, phi->sources[edge].index);
         read_source(pass, &phi->sources[edge]);
      }
   }
}

static bool
is_crowded(const struct spiller *pass, const struct vh_block *block)
{
   for (uint32_t position = block->start; position <= block->end; position++) {
      if (pass->intervals.pressures[position] > pass->registers + LEAST_EXCESS)
         return true;
   }
   return false;
}

bool
vh_spill_rows(struct vh_shader *shader, struct vh_intervals intervals, uint32_t registers)
{
   const uint32_t spills = shader->spills;
   struct spiller pass = {shader, intervals, registers,
                          vh_array(shader, struct note, vh_value_count(shader))};
   util_dynarray_init(&pass.later_uses, shader->memory);
   util_dynarray_init(&pass.free_slots, shader->memory);

   vh_foreach_block(block, shader) {
      if (is_crowded(&pass, block))
         spill_block(&pass, block);
      assert(pass.later_uses.size == 0 && pass.present_count == 0 && pass.pinned_count == 0);
   }
   return shader->spills > spills;
}
