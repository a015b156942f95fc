/* SPDX-License-Identifier: MIT */
/*
 * An order for a tile of sums that does not fit. A merged load brings the words of several steps,
 * and in the shader's order the later ones wait in registers while each step goes through the whole
 * tile. Here the order is the shader's, but an instruction that takes no more registers than it
 * frees runs as soon as it can. So each load is used up at once, and the tile is gone through once
 * for all its steps.
 */

#include "src/backend/passes.h"

/* A source with N readers left counts as 1 / N of a register that is freed. This is the whole. */
#define WHOLE 840

/* A value's readers are tried again when so few are left. */
#define FEW_READERS 2

struct reader {
   struct vh_instr *instr;
   struct reader *next;
};

struct vh_eager_order {
   struct vh_shader *shader;
   struct vh_intervals intervals;

   /* By value: its readers in the block, in order, and how many of them have yet to run. */
   struct reader **readers;
   uint32_t *unread;

   /* By position: the sources that it still waits for, or UINT32_MAX once it has its place. */
   uint32_t *blockers;

   uint32_t start, end;
   struct vh_instr **order;
   uint32_t count;
};

struct vh_eager_order *
vh_begin_eager_orders(struct vh_shader *shader, struct vh_intervals intervals)
{
   struct vh_eager_order *pass = vh_array(shader, struct vh_eager_order, 0);
   *pass = (struct vh_eager_order){
      shader, intervals, vh_array(shader, struct reader *, vh_value_count(shader)),
      vh_array(shader, uint32_t, vh_value_count(shader)),
      vh_array(shader, uint32_t, shader->blocks[shader->block_count - 1]->end)};
   return pass;
}

static bool
ends_here(const struct vh_eager_order *pass, uint32_t value)
{
   return pass->intervals.ends[value] < pass->end;
}

static void
list_readers(struct vh_eager_order *pass, struct vh_instr *const *instrs, uint32_t count)
{
   for (uint32_t i = count; i-- > 0;) {
      vh_foreach_source_of_kind(source, instrs[i], VH_VALUE) {
         const uint32_t value = source->index;
         struct reader *reader = vh_array(pass->shader, struct reader, 0);
         *reader =
            (struct reader){instrs[i], pass->unread[value] > 0 ? pass->readers[value] : NULL};
         pass->readers[value] = reader;
         pass->unread[value]++;
         pass->blockers[instrs[i]->position] +=
            vh_definition(pass->shader, value)->position >= pass->start;
      }
   }
}

static bool
is_free(const struct vh_eager_order *pass, const struct vh_instr *instr)
{
   if (pass->blockers[instr->position] != 0 || instr->is_ordered || vh_is_message(instr))
      return false;

   uint32_t freed = 0;
   vh_foreach_source_of_kind(source, instr, VH_VALUE)
      freed += ends_here(pass, source->index) ? WHOLE / pass->unread[source->index] : 0;
   return freed >= instr->dest_count * WHOLE;
}

static void
place(struct vh_eager_order *pass, struct vh_instr *instr)
{
   pass->blockers[instr->position] = UINT32_MAX;
   pass->order[pass->count++] = instr;
}

static void
place_free_readers(struct vh_eager_order *pass, uint32_t value)
{
   for (const struct reader *reader = pass->readers[value]; reader != NULL; reader = reader->next) {
      if (is_free(pass, reader->instr))
         place(pass, reader->instr);
   }
}

/* Places what it has made free, and returns how many more values are alive after it than before. */
static int
run(struct vh_eager_order *pass, const struct vh_instr *instr)
{
   int growth = 0;
   vh_foreach_source_of_kind(source, instr, VH_VALUE) {
      const uint32_t left = --pass->unread[source->index];
      growth -= left == 0 && ends_here(pass, source->index);
   }
   vh_foreach_source_of_kind(source, instr, VH_VALUE) {
      if (pass->unread[source->index] - 1 < FEW_READERS)
         place_free_readers(pass, source->index);
   }

   vh_foreach_dest(value, instr) {
      growth += pass->unread[value] > 0 || !ends_here(pass, value);
      if (pass->unread[value] == 0)
         continue;

      for (const struct reader *reader = pass->readers[value]; reader != NULL;
           reader = reader->next)
         pass->blockers[reader->instr->position]--;
      place_free_readers(pass, value);
   }
   return growth;
}

void
vh_order_eagerly(struct vh_eager_order *pass, struct vh_instr *const *instrs, uint32_t count,
                 struct vh_instr **order, uint32_t *pressures)
{
   pass->start = instrs[0]->position;
   pass->end = pass->start + count;
   pass->order = order;
   pass->count = 0;
   list_readers(pass, instrs, count);

   pressures[0] = pass->intervals.pressures[pass->start - 1];
   for (uint32_t done = 0, next = 0; done < count; done++) {
      for (; pass->count == done; next++) {
         if (pass->blockers[instrs[next]->position] != UINT32_MAX)
            place(pass, instrs[next]);
      }
      pressures[done + 1] = pressures[done] + run(pass, order[done]);
   }
}
