/* SPDX-License-Identifier: MIT */
/*
 * Orders each block in two steps. One that needs many registers is rebuilt from its end, greedily,
 * to need fewer; schedule_eagerly.c has another order for one that still does not fit. Then each
 * message rises, with the arithmetic that feeds it, for as far as registers are to spare, so that
 * the instructions that it passes run while it is in flight.
 */

#include "hw/g57/limits.h"
#include "src/backend/passes.h"

/* The rest is left free for bringing staging words together. The more that a block has in rows,
 * the more of the file is lost between them.
 */
#define ROOM_IN_HALF (G57_FULL_OCCUPANCY_REGISTERS - 5)
#define ROOM_IN_ALL  (G57_REGISTERS - 12)

/* These keep the time linear: how many ready instructions are weighed, and how far one rises. */
#define MOST_WEIGHED 32
#define LONGEST_RISE 40

struct scheduler {
   struct vh_shader *shader;
   struct vh_intervals intervals;

   /* The block's instructions that can move, and the pressure before each and after the last. */
   struct vh_instr **instrs;
   uint32_t *pressures;
   uint32_t count, first_position;

   /* Room for another order, and for a list of instructions. */
   struct vh_instr **other_instrs, **ready;
   uint32_t *other_pressures;

   /* By position: the users and the ordered successor that an instruction still waits for. */
   uint32_t *blockers;
   struct vh_instr **ordered_before;

   /* NULL until a block needs it. */
   struct vh_eager_order *eager;

   /* By value: a stamp of the last walk that met it. */
   uint32_t *stamps, stamp;
};

static bool
is_movable(const struct scheduler *pass, const struct vh_instr *instr)
{
   return instr->position - pass->first_position < pass->count;
}

static bool
is_alive_below(const struct scheduler *pass, uint32_t value)
{
   return pass->stamps[value] == pass->stamp ||
          pass->intervals.ends[value] >= pass->first_position + pass->count;
}

/* How many more values are alive before it than after it. */
static int
growth_of(const struct scheduler *pass, const struct vh_instr *instr)
{
   int growth = 0;
   vh_foreach_dest(value, instr)
      growth -= is_alive_below(pass, value);

   vh_foreach_source_of_kind(source, instr, VH_VALUE) {
      const struct vh_operand *first = instr->sources;
      while (!vh_same_word(*first, *source))
         first++;
      growth += first == source && !is_alive_below(pass, source->index);
   }
   return growth;
}

/* Returns how many instructions nothing blocks. */
static uint32_t
find_blockers(struct scheduler *pass)
{
   struct vh_instr *last_ordered = NULL;
   for (uint32_t i = 0; i < pass->count; i++) {
      struct vh_instr *instr = pass->instrs[i];
      vh_foreach_source_of_kind(source, instr, VH_VALUE) {
         const struct vh_instr *definition = vh_definition(pass->shader, source->index);
         pass->blockers[definition->position] += is_movable(pass, definition);
      }
      if (instr->is_ordered && last_ordered != NULL) {
         pass->ordered_before[instr->position] = last_ordered;
         pass->blockers[last_ordered->position]++;
      }
      last_ordered = instr->is_ordered ? instr : last_ordered;
   }

   uint32_t ready_count = 0;
   for (uint32_t i = 0; i < pass->count; i++) {
      if (pass->blockers[pass->instrs[i]->position] == 0)
         pass->ready[ready_count++] = pass->instrs[i];
   }
   return ready_count;
}

static void
unblock(struct scheduler *pass, struct vh_instr *instr, uint32_t *ready_count)
{
   if (instr != NULL && is_movable(pass, instr) && --pass->blockers[instr->position] == 0)
      pass->ready[(*ready_count)++] = instr;
}

/* Among equals the newest wins, which finishes one expression before it starts the next. */
static struct vh_instr *
take_best(struct scheduler *pass, uint32_t *ready_count, int *growth)
{
   uint32_t best = 0;
   *growth = INT32_MAX;
   for (uint32_t i = *ready_count - MIN2(*ready_count, MOST_WEIGHED); i < *ready_count; i++) {
      const int own = growth_of(pass, pass->ready[i]);
      best = own <= *growth ? i : best;
      *growth = MIN2(*growth, own);
   }

   struct vh_instr *instr = pass->ready[best];
   for ((*ready_count)--; best < *ready_count; best++)
      pass->ready[best] = pass->ready[best + 1];
   return instr;
}

static uint32_t
highest(const uint32_t *pressures, uint32_t count)
{
   uint32_t most = 0;
   for (uint32_t i = 0; i <= count; i++)
      most = MAX2(most, pressures[i]);
   return most;
}

static void
order_backwards(struct scheduler *pass)
{
   uint32_t ready_count = find_blockers(pass);
   pass->stamp++;
   pass->other_pressures[pass->count] = pass->pressures[pass->count];

   for (uint32_t i = pass->count; i-- > 0;) {
      int growth;
      struct vh_instr *instr = pass->other_instrs[i] = take_best(pass, &ready_count, &growth);
      pass->other_pressures[i] = pass->other_pressures[i + 1] + growth;

      unblock(pass, pass->ordered_before[instr->position], &ready_count);
      vh_foreach_source_of_kind(source, instr, VH_VALUE) {
         pass->stamps[source->index] = pass->stamp;
         unblock(pass, vh_definition(pass->shader, source->index), &ready_count);
      }
   }
}

static void
stamp_sources(struct scheduler *pass, const struct vh_instr *instr)
{
   vh_foreach_source_of_kind(source, instr, VH_VALUE)
      pass->stamps[source->index] = pass->stamp;
}

static bool
feeds_rising(const struct scheduler *pass, const struct vh_instr *instr)
{
   return instr->dest_count > 0 && pass->stamps[instr->dest] == pass->stamp;
}

/* Messages keep their order, which is that of their results' first uses more often than not. */
static uint32_t
find_top(struct scheduler *pass, uint32_t index, uint32_t limit)
{
   uint32_t top = index, rising_values = pass->instrs[index]->dest_count;
   pass->stamp++;
   stamp_sources(pass, pass->instrs[index]);

   for (uint32_t i = index; i-- > index - MIN2(index, LONGEST_RISE);) {
      const struct vh_instr *above = pass->instrs[i];
      if (vh_is_message(above) || above->is_ordered)
         break;

      if (feeds_rising(pass, above)) {
         stamp_sources(pass, above);
         rising_values += pass->intervals.ends[above->dest] > pass->instrs[index]->position;
      } else if (pass->pressures[i] + rising_values < limit) {
         top = i;
      } else {
         break;
      }
   }
   return top;
}

static void
raise_message(struct scheduler *pass, uint32_t index, uint32_t limit)
{
   const uint32_t top = find_top(pass, index, limit), results = pass->instrs[index]->dest_count;
   uint32_t risen = top, passed = 0;
   for (uint32_t i = top; i <= index; i++) {
      if (i == index || feeds_rising(pass, pass->instrs[i])) {
         pass->instrs[risen++] = pass->instrs[i];
      } else {
         pass->other_pressures[passed] = pass->pressures[i] + results;
         pass->other_instrs[passed++] = pass->instrs[i];
      }
   }

   for (uint32_t i = 0; i < passed; i++) {
      pass->instrs[risen + i] = pass->other_instrs[i];
      pass->pressures[risen + i] = pass->other_pressures[i];
   }
}

static void
list_movable(struct scheduler *pass, struct vh_block *block)
{
   pass->count = 0;
   vh_foreach_instr(instr, &block->instrs) {
      if (instr->op != VH_PHI && instr->op != VH_PRELOAD && instr->op != VH_BRANCHZ)
         pass->instrs[pass->count++] = instr;
   }

   pass->first_position = pass->count > 0 ? pass->instrs[0]->position : block->end;
   memcpy(pass->pressures, &pass->intervals.pressures[pass->first_position - 1],
          (pass->count + 1) * sizeof(uint32_t));
}

static void
put_back(const struct scheduler *pass, struct vh_instr *const *order, struct vh_block *block)
{
   struct list_head *end = block->successors[1] != NULL ? block->instrs.prev : &block->instrs;
   for (uint32_t i = 0; i < pass->count; i++) {
      list_del(&order[i]->link);
      list_addtail(&order[i]->link, end);
   }
}

static struct scheduler
begin_scheduler(struct vh_shader *shader, struct vh_intervals intervals)
{
   const uint32_t positions = shader->blocks[shader->block_count - 1]->end;
   return (struct scheduler){
      shader,
      intervals,
      .instrs = vh_array(shader, struct vh_instr *, positions),
      .pressures = vh_array(shader, uint32_t, positions),
      .other_instrs = vh_array(shader, struct vh_instr *, positions),
      .other_pressures = vh_array(shader, uint32_t, positions),
      .stamps = vh_array(shader, uint32_t, vh_value_count(shader)),
   };
}

/* Takes the other order if it needs fewer registers than *needed. */
static bool
keep_better(struct scheduler *pass, struct vh_block *block, uint32_t *needed)
{
   const uint32_t other = highest(pass->other_pressures, pass->count);
   if (other >= *needed)
      return false;

   *needed = other;
   put_back(pass, pass->other_instrs, block);
   return true;
}

static bool
lower_pressure(struct scheduler *pass, struct vh_block *block)
{
   uint32_t needed = highest(pass->pressures, pass->count);
   if (needed <= ROOM_IN_HALF || pass->count < 2)
      return false;

   order_backwards(pass);
   bool progress = keep_better(pass, block, &needed);
   if (needed > G57_REGISTERS) {
      pass->eager = pass->eager ?: vh_begin_eager_orders(pass->shader, pass->intervals);
      vh_order_eagerly(pass->eager, pass->instrs, pass->count, pass->other_instrs,
                       pass->other_pressures);
      progress |= keep_better(pass, block, &needed);
   }
   return progress;
}

/* Returns the intervals as they are afterwards. */
static struct vh_intervals
lower_pressures(struct vh_shader *shader, struct vh_intervals intervals)
{
   const uint32_t positions = shader->blocks[shader->block_count - 1]->end;
   if (highest(intervals.pressures, positions) <= ROOM_IN_HALF)
      return intervals;

   struct scheduler pass = begin_scheduler(shader, intervals);
   pass.ready = vh_array(shader, struct vh_instr *, positions);
   pass.ordered_before = vh_array(shader, struct vh_instr *, positions);
   pass.blockers = vh_array(shader, uint32_t, positions);

   bool progress = false;
   vh_foreach_block(block, shader) {
      list_movable(&pass, block);
      progress |= lower_pressure(&pass, block);
   }
   return progress ? vh_find_intervals(shader) : intervals;
}

void
vh_raise_messages(struct vh_shader *shader, struct vh_intervals intervals)
{
   struct scheduler pass = begin_scheduler(shader, intervals);
   vh_foreach_block(block, shader) {
      list_movable(&pass, block);
      const bool takes_all =
         highest(pass.pressures, pass.count) > 3 * G57_FULL_OCCUPANCY_REGISTERS / 2;

      /* What reads or writes the tile waits for other warps, and so had better stay late. */
      for (uint32_t i = 0; i < pass.count; i++) {
         const struct vh_instr *instr = pass.instrs[i];
         if (vh_is_message(instr) && instr->dest_count > 0 &&
             vh_ops[instr->op].unit != VH_UNIT_NONE)
            raise_message(&pass, i, takes_all ? ROOM_IN_ALL : ROOM_IN_HALF);
      }
      put_back(&pass, pass.instrs, block);
   }
}

static bool
has_loop(const struct vh_shader *shader)
{
   vh_foreach_block(block, shader) {
      if (block->loop != NULL)
         return true;
   }
   return false;
}

void
vh_schedule(struct vh_shader *shader)
{
   const bool loops = has_loop(shader);
   if (loops)
      vh_shorten_intervals(shader);

   struct vh_intervals intervals = lower_pressures(shader, vh_find_intervals(shader));
   if (loops)
      intervals = vh_hoist_invariants(shader, intervals);
   vh_raise_messages(shader, intervals);
}
