/* SPDX-License-Identifier: MIT */
/*
 * A tile of sums that is larger than the file has to live in memory. If the allocator found that
 * out, it would move each sum alone. This chooses them beforehand, in rows of four that are used
 * one after another. A block loads a row when it first reads it, and stores the next turn's as soon
 * as that is complete, so a turn works through the tile with two messages for each row.
 *
 * Phis that hand a row on, into an inner loop or out of it, share its slot. That is safe while
 * their intervals are apart, and the edge between them then needs no code.
 */

#include "src/backend/allocate/allocate.h"
#include "util/u_qsort.h"

/* These keep the time linear: how many phis one is linked with, and how many rows share a slot. */
#define MOST_LINKS   6
#define MOST_SHARERS 8

/* A loop with fewer has only counters and pointers, and other values had better give way. */
#define FEWEST_PHIS 8

/* For the row that is being worked on, and for bringing groups together. */
#define SPARE_REGISTERS 8

struct row;

struct slot {
   uint32_t index, row_count;
   struct row *rows[MOST_SHARERS];

   /* From the first block that stores to it, to the last that stores or loads. */
   uint32_t start, end;

   /* The instruction that the current block's last load of it was for, if that is this block. */
   const struct vh_block *loaded_in;
   struct vh_instr *loaded_for;
};

struct row {
   struct vh_instr *phis[VH_ROW_WORDS];
   uint32_t count, start, end;
   struct slot *slot;

   /* The words that a block reads, and the value of the first word once it has loaded them. */
   const struct vh_block *read_in, *loaded_in;
   uint32_t read_words, loaded;
};

struct note {
   struct vh_block *block;
   struct row *row;
   uint32_t word;

   /* Other than by phis: where it is first read, and whether another block reads it too. */
   const struct vh_block *reader;
   uint32_t first_use;
   bool is_scattered;

   /* The phis that it takes, and that take it. */
   uint32_t links[MOST_LINKS], link_count;
};

struct demoter {
   struct vh_shader *shader;
   struct vh_intervals intervals;
   uint32_t registers;

   /* By value, for phis only; and the last loop that has read each value. */
   struct note **notes;
   const struct vh_block **read_in;
   uint32_t value_count;

   struct util_dynarray *rows; /* of struct row *, by block */
   struct util_dynarray slots; /* struct slot * */
};

static struct note *
note_of(const struct demoter *pass, struct vh_operand word)
{
   return word.kind == VH_VALUE && word.index < pass->value_count ? pass->notes[word.index] : NULL;
}

static void
add_link(struct note *note, uint32_t value)
{
   if (note->link_count < MOST_LINKS)
      note->links[note->link_count++] = value;
}

static void
note_use(struct note *note, const struct vh_block *block, const struct vh_instr *instr)
{
   if (note->reader == NULL) {
      note->reader = block;
      note->first_use = instr->position;
   }
   note->is_scattered |= note->reader != block;
}

/* A sum is read in one block. What steers the loop is read early, or in several. */
static uint32_t
rank_of(const struct note *note)
{
   return note->is_scattered ? 0 : note->first_use;
}

static void
note_phis(struct demoter *pass)
{
   vh_foreach_block(block, pass->shader) {
      util_dynarray_init(&pass->rows[block->index], pass->shader->memory);
      vh_foreach_phi(phi, block) {
         pass->notes[phi->dest] = vh_array(pass->shader, struct note, 0);
         *pass->notes[phi->dest] = (struct note){block};
      }
   }

   vh_foreach_block(block, pass->shader) {
      vh_foreach_instr(instr, &block->instrs) {
         vh_foreach_source(source, instr) {
            struct note *note = note_of(pass, *source);
            if (note != NULL && instr->op == VH_PHI) {
               add_link(note, instr->dest);
               add_link(pass->notes[instr->dest], source->index);
            } else if (note != NULL) {
               note_use(note, block, instr);
            }
         }
      }
   }
}

/* Gives the row its place, unless another in the slot may be alive at the same time. */
static bool
try_slot(struct demoter *pass, struct row row, struct slot *slot)
{
   row.slot = slot;
   row.start = row.phis[0]->position;
   for (uint32_t i = 0; i < row.count; i++)
      row.end = MAX2(row.end, pass->intervals.ends[row.phis[i]->dest]);

   for (uint32_t i = 0; i < slot->row_count; i++) {
      if (slot->rows[i]->start <= row.end && row.start <= slot->rows[i]->end)
         return false;
   }

   struct row *placed = slot->rows[slot->row_count++] = vh_array(pass->shader, struct row, 0);
   *placed = row;
   for (uint32_t i = 0; i < row.count; i++) {
      pass->notes[row.phis[i]->dest]->row = placed;
      pass->notes[row.phis[i]->dest]->word = i;
   }

   const struct vh_block *block = pass->notes[row.phis[0]->dest]->block;
   util_dynarray_append(&pass->rows[block->index], struct row *, placed);
   slot->end = MAX2(slot->end, row.end);
   util_dynarray_foreach(&block->predecessors, struct vh_block *, from) {
      slot->start = MIN2(slot->start, (*from)->start);
      slot->end = MAX2(slot->end, (*from)->end);
   }
   return true;
}

/* A phi of `block` that is linked with `phi`, and is in no row yet, not even in this one. */
static struct vh_instr *
find_linked(const struct demoter *pass, const struct vh_instr *phi, const struct vh_block *block,
            const struct row *row)
{
   const struct note *note = pass->notes[phi->dest];
   for (uint32_t i = 0; i < note->link_count; i++) {
      struct vh_instr *other = vh_definition(pass->shader, note->links[i]);
      bool is_free = pass->notes[other->dest]->row == NULL;
      for (uint32_t word = 0; word < row->count; word++)
         is_free &= row->phis[word] != other;
      if (is_free && pass->notes[other->dest]->block == block)
         return other;
   }
   return NULL;
}

static void
share_with_linked(struct demoter *pass, const struct row *row)
{
   const struct note *first = pass->notes[row->phis[0]->dest];
   for (uint32_t i = 0; i < first->link_count && row->slot->row_count < MOST_SHARERS; i++) {
      const struct vh_block *block = pass->notes[first->links[i]]->block;
      struct row next = {0};
      while (next.count < row->count &&
             (next.phis[next.count] = find_linked(pass, row->phis[next.count], block, &next)))
         next.count++;
      if (next.count == row->count)
         try_slot(pass, next, row->slot);
   }
}

static void
demote_row(struct demoter *pass, struct vh_instr *const *phis, uint32_t count)
{
   struct row row = {.count = count};
   memcpy(row.phis, phis, count * sizeof(struct vh_instr *));
   struct slot *slot = vh_array(pass->shader, struct slot, 0);
   slot->start = UINT32_MAX;
   util_dynarray_append(&pass->slots, struct slot *, slot);

   try_slot(pass, row, slot);
   for (uint32_t i = 0; i < slot->row_count; i++)
      share_with_linked(pass, slot->rows[i]);
}

/* The most values that a loop needs at once outside its inner loops, without those that it only
 * passes on. Rows that are in memory already count as well.
 */
static uint32_t
pressure_of(struct demoter *pass, const struct vh_block *loop, uint32_t phi_count)
{
   uint32_t highest = 0, idle = pass->intervals.pressures[loop->start] - phi_count;
   for (uint32_t b = loop->index; b <= loop->loop_last->index; b++) {
      const struct vh_block *block = pass->shader->blocks[b];
      if (block->loop != loop) {
         b = block->loop_last->index;
         continue;
      }

      vh_foreach_instr(instr, &block->instrs) {
         highest = MAX2(highest, pass->intervals.pressures[instr->position]);
         vh_foreach_source_of_kind(source, instr, VH_VALUE) {
            const struct vh_instr *definition = vh_definition(pass->shader, source->index);
            idle -= instr->op != VH_PHI && definition->position < loop->start &&
                    pass->read_in[source->index] != loop && !vh_is_repeatable(definition);
            pass->read_in[source->index] =
               instr->op != VH_PHI ? loop : pass->read_in[source->index];
         }
      }
   }
   return highest - MIN2(highest, idle);
}

static int
compare_ranks(const void *one, const void *other, void *notes)
{
   const uint32_t a = (*(struct vh_instr *const *)one)->dest;
   const uint32_t b = (*(struct vh_instr *const *)other)->dest;
   const uint32_t rank_a = rank_of(((struct note **)notes)[a]);
   const uint32_t rank_b = rank_of(((struct note **)notes)[b]);
   return rank_a != rank_b ? (rank_a > rank_b ? 1 : -1) : (a > b) - (a < b);
}

/* Those of the highest rank go first. */
static void
choose_rows(struct demoter *pass, struct vh_block *block, struct vh_instr **phis)
{
   uint32_t count = 0, sums = 0, all = 0;
   vh_foreach_phi(phi, block) {
      all++;
      if (pass->notes[phi->dest]->row == NULL) {
         phis[count++] = phi;
         sums += rank_of(pass->notes[phi->dest]) > 0;
      }
   }

   uint32_t kept = MIN2(count, vh_most_phis(pass->registers));
   if (block->loop == block && sums >= FEWEST_PHIS) {
      const uint32_t needed = pressure_of(pass, block, all), gone = all - count;
      if (needed > pass->registers + gone) {
         const uint32_t excess = needed + SPARE_REGISTERS - pass->registers - gone;
         kept = MIN2(kept, count - MIN2(sums, excess) / VH_ROW_WORDS * VH_ROW_WORDS);
      }
   }
   if (kept == count)
      return;

   util_qsort_r(phis, count, sizeof(struct vh_instr *), compare_ranks, pass->notes);
   for (; count > kept; count -= VH_ROW_WORDS)
      demote_row(pass, &phis[count - VH_ROW_WORDS], VH_ROW_WORDS);
}

/* qsort is not stable, and the code must be the same on every host. */
static int
compare_first_phis(const struct slot *a, const struct slot *b)
{
   return (int)a->rows[0]->phis[0]->dest - (int)b->rows[0]->phis[0]->dest;
}

static int
compare_starts(const void *one, const void *other)
{
   const struct slot *a = *(struct slot *const *)one, *b = *(struct slot *const *)other;
   return a->start != b->start ? (a->start > b->start ? 1 : -1) : compare_first_phis(a, b);
}

static int
compare_ends(const void *one, const void *other)
{
   const struct slot *a = *(struct slot *const *)one, *b = *(struct slot *const *)other;
   return a->end != b->end ? (a->end > b->end ? 1 : -1) : compare_first_phis(a, b);
}

/* A slot takes over the place of one that has ended. */
static void
place_slots(struct demoter *pass)
{
   const uint32_t count = util_dynarray_num_elements(&pass->slots, struct slot *);
   struct slot **starting = pass->slots.data;
   struct slot **ending =
      memcpy(vh_array(pass->shader, struct slot *, count), starting, pass->slots.size);
   qsort(starting, count, sizeof(struct slot *), compare_starts);
   qsort(ending, count, sizeof(struct slot *), compare_ends);

   for (uint32_t i = 0; i < count; i++) {
      starting[i]->index =
         (*ending)->end < starting[i]->start ? (*ending++)->index : vh_reserve_row(pass->shader);
   }
}

static void
note_read(struct demoter *pass, const struct vh_block *block, struct vh_operand word)
{
   const struct note *note = note_of(pass, word);
   if (note == NULL || note->row == NULL)
      return;

   struct row *row = note->row;
   row->read_words = (row->read_in == block ? row->read_words : 0) | BITFIELD_BIT(note->word);
   row->read_in = block;
}

/* `user` is NULL for the end of the block. */
static void
load_row(struct demoter *pass, struct vh_block *block, struct row *row, struct vh_instr *user)
{
   if (row->read_in != block || row->loaded_in == block)
      return;

   const uint32_t first = __builtin_ctz(row->read_words);
   const uint32_t count = util_last_bit(row->read_words) - first;
   struct vh_instr *load = vh_create_spill(pass->shader, NULL, count, row->slot->index + first);
   row->loaded = vh_define(pass->shader, load, count).index - first;
   list_addtail(&load->link, user != NULL ? &user->link : &block->instrs);
   pass->shader->fills++;

   row->loaded_in = row->slot->loaded_in = block;
   row->slot->loaded_for = user;
}

static void
read_loaded(struct demoter *pass, struct vh_block *block, struct vh_operand *source,
            struct vh_instr *user)
{
   const struct note *note = note_of(pass, *source);
   if (note != NULL && note->row != NULL) {
      load_row(pass, block, note->row, user);
      source->index = note->row->loaded + note->word;
   }
}

static bool
is_in_place(const struct demoter *pass, const struct row *row, uint32_t edge)
{
   for (uint32_t i = 0; i < row->count; i++) {
      const struct note *note = note_of(pass, row->phis[i]->sources[edge]);
      if (note == NULL || note->row == NULL || note->row->slot != row->slot || note->word != i)
         return false;
   }
   return true;
}

/* What the store of a row must follow: the last of its words, and the last load of its slot. */
static struct list_head *
find_earliest(const struct demoter *pass, struct vh_block *block, const struct row *row,
              const struct vh_operand *words)
{
   const bool is_loaded = row->slot->loaded_in == block;
   struct vh_instr *last = is_loaded ? row->slot->loaded_for : NULL;
   bool waits_for_end = is_loaded && last == NULL;
   for (uint32_t i = 0; i < row->count; i++) {
      if (words[i].kind != VH_VALUE)
         continue;

      struct vh_instr *definition = vh_definition(pass->shader, words[i].index);
      waits_for_end |= words[i].index >= pass->value_count || definition->op == VH_PRELOAD;
      if (definition->position > (last != NULL ? last->position : block->start))
         last = definition;
   }
   return last == NULL || waits_for_end ? block->instrs.prev : &last->link;
}

static void
store_row(struct demoter *pass, struct vh_block *block, const struct row *row, uint32_t edge)
{
   struct vh_operand words[VH_ROW_WORDS];
   for (uint32_t i = 0; i < row->count; i++) {
      words[i] = row->phis[i]->sources[edge];
      read_loaded(pass, block, &words[i], NULL);
   }

   /* Another phi may still want what the slot holds. */
   for (uint32_t i = 0; i < row->slot->row_count; i++)
      load_row(pass, block, row->slot->rows[i], NULL);

   list_add(&vh_create_spill(pass->shader, words, row->count, row->slot->index)->link,
            find_earliest(pass, block, row, words));
   pass->shader->spills++;
}

static void
note_reads(struct demoter *pass, struct vh_block *block, const struct vh_block *next, uint32_t edge)
{
   vh_foreach_instr(instr, &block->instrs) {
      for (uint32_t s = 0; s < instr->source_count && instr->op != VH_PHI; s++)
         note_read(pass, block, instr->sources[s]);
   }
   if (next == NULL)
      return;

   vh_foreach_phi(phi, next) {
      const struct row *row = pass->notes[phi->dest]->row;
      if (row == NULL || !is_in_place(pass, row, edge))
         note_read(pass, block, phi->sources[edge]);
   }
}

/* The phis stay until all blocks are done, since they say what each edge hands over. */
static void
rewrite_block(struct demoter *pass, struct vh_block *block)
{
   const struct vh_block *next = block->successors[1] == NULL ? block->successors[0] : NULL;
   const uint32_t edge = next != NULL ? vh_edge_index(block, next) : 0;
   note_reads(pass, block, next, edge);

   vh_foreach_instr(instr, &block->instrs) {
      for (uint32_t s = 0; s < instr->source_count && instr->op != VH_PHI; s++)
         read_loaded(pass, block, &instr->sources[s], instr);
   }
   if (next == NULL)
      return;

   util_dynarray_foreach(&pass->rows[next->index], struct row *, row) {
      if (!is_in_place(pass, *row, edge))
         store_row(pass, block, *row, edge);
   }
   vh_foreach_phi(phi, next) {
      if (pass->notes[phi->dest]->row == NULL)
         read_loaded(pass, block, &phi->sources[edge], NULL);
   }
}

bool
vh_demote_phis(struct vh_shader *shader, struct vh_intervals intervals, uint32_t registers)
{
   const uint32_t count = vh_value_count(shader);
   struct demoter pass = {shader,
                          intervals,
                          registers,
                          vh_array(shader, struct note *, count),
                          vh_array(shader, const struct vh_block *, count),
                          count,
                          vh_array(shader, struct util_dynarray, shader->block_count)};
   util_dynarray_init(&pass.slots, shader->memory);
   note_phis(&pass);

   /* Loops go first and from the inside, since they know best which words belong together. */
   struct vh_instr **phis = vh_array(shader, struct vh_instr *, count);
   for (unsigned round = 0; round < 2; round++) {
      for (uint32_t b = shader->block_count; b-- > 0;) {
         if ((shader->blocks[b]->loop == shader->blocks[b]) == (round == 0))
            choose_rows(&pass, shader->blocks[b], phis);
      }
   }
   if (pass.slots.size == 0)
      return false;

   place_slots(&pass);
   vh_foreach_block(block, shader)
      rewrite_block(&pass, block);
   for (uint32_t value = 0; value < count; value++) {
      if (pass.notes[value] != NULL && pass.notes[value]->row != NULL)
         list_del(&vh_definition(shader, value)->link);
   }
   return true;
}
