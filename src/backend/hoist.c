/* SPDX-License-Identifier: MIT */
/*
 * Moves what a loop computes alike in each turn to the block before it. Each result that the rest
 * of the loop reads then takes a register throughout, so only as many go as there is room for,
 * those that save most first. Neither a spill nor the loss of half the threads is worth it.
 *
 * It runs on machine instructions, which include the copies of constants and the sums in addresses.
 */

#include "hw/g57/limits.h"
#include "src/backend/passes.h"
#include "util/set.h"
#include "util/u_qsort.h"

/* Each round takes the loops that hold only those of earlier rounds. */
#define ROUNDS 3

/* Left free for bringing staging words together, and in the whole file for loads to rise. */
#define SPARE_IN_HALF 2
#define SPARE_IN_ALL  10

/* If not all results fit, so many are tried. This keeps the time linear. */
#define MOST_TRIED 32

#define MOST_SAVED UINT16_MAX

struct note {
   /* The last loop that it is invariant in, that an invariant reads it in, and that any other does.
    */
   const struct vh_block *invariant_in, *feeds_in, *read_in;

   /* Of an invariant: the first in its loop that is the same, with sources that are such too. */
   struct vh_instr *first;

   /* Of the first: the instructions that go with it, and whether it goes or feeds one that does. */
   uint32_t saved;
   bool is_result, is_chosen, is_wanted;
   uint32_t hoisted;

   /* Of one that is wanted: the first that was the same, in any loop of the round. */
   const struct vh_instr *forerunner;

   /* Of a forerunner: the last loop that has it as a result, and the value that holds it there. */
   const struct vh_block *alive_in;
   uint32_t alive_as;
};

struct hoister {
   struct vh_shader *shader;
   struct vh_intervals intervals;
   uint32_t limit;
   struct note *notes;
   int32_t *changes; /* by position: of how many invariants are alive */

   /* Of the current loop. The lists hold struct vh_instr *, in order. */
   const struct vh_block *loop;
   struct set *firsts;
   struct util_dynarray invariants, results;

   /* What has left the loops of this round, with forerunners as sources. */
   struct set *forerunners;
};

static uint32_t
hash_instr(const void *key)
{
   const struct vh_instr *instr = key;
   uint32_t hash = instr->word ^ instr->word >> 32;
   vh_foreach_source(source, instr)
      hash = hash * 31 + source->index;
   return hash;
}

static bool
are_same(const void *one, const void *other)
{
   const struct vh_instr *a = one, *b = other;
   return a->op == b->op && a->word == b->word &&
          memcmp(a->sources, b->sources, a->source_count * sizeof(struct vh_operand)) == 0;
}

static bool
is_inside(const struct hoister *pass, uint32_t value)
{
   return vh_definition(pass->shader, value)->position >= pass->loop->start;
}

static bool
is_invariant(const struct hoister *pass, const struct vh_instr *instr)
{
   vh_foreach_source_of_kind(source, instr, VH_VALUE) {
      if (is_inside(pass, source->index) && pass->notes[source->index].invariant_in != pass->loop)
         return false;
   }
   return instr->dest_count == 1 && vh_is_pure(instr);
}

static void
note_invariant(struct hoister *pass, struct vh_instr *instr)
{
   struct vh_instr *copy = vh_clone(pass->shader, instr);
   uint32_t saved = 1;
   vh_foreach_source_of_kind(source, copy, VH_VALUE) {
      pass->notes[source->index].feeds_in = pass->loop;
      if (is_inside(pass, source->index)) {
         source->index = pass->notes[source->index].first->dest;
         saved += pass->notes[source->index].saved;
      }
   }

   struct note *note = &pass->notes[instr->dest];
   note->invariant_in = pass->loop;
   note->first = (struct vh_instr *)_mesa_set_search_or_add(pass->firsts, copy, NULL)->key;
   pass->notes[note->first->dest].saved += note->first == copy ? MIN2(saved, MOST_SAVED) : 1;
   util_dynarray_append(&pass->invariants, struct vh_instr *, instr);

   pass->changes[instr->position]++;
   pass->changes[pass->intervals.ends[instr->dest]]--;
}

/* What an inner loop has kept stays there. */
static void
find_invariants(struct hoister *pass)
{
   for (uint32_t b = pass->loop->index; b <= pass->loop->loop_last->index; b++) {
      const struct vh_block *block = pass->shader->blocks[b];
      vh_foreach_instr(instr, &block->instrs) {
         if (block->loop == pass->loop && is_invariant(pass, instr)) {
            note_invariant(pass, instr);
         } else {
            vh_foreach_source_of_kind(source, instr, VH_VALUE)
               pass->notes[source->index].read_in = pass->loop;
         }
      }
   }
}

/* Returns by how many the values that last through the loop grow if all the results go. */
static int32_t
find_results(struct hoister *pass)
{
   const uint32_t end = pass->loop->loop_last->end;
   int32_t growth = 0;
   util_dynarray_foreach(&pass->invariants, struct vh_instr *, instr) {
      const struct note *note = &pass->notes[(*instr)->dest];
      struct note *first = &pass->notes[note->first->dest];
      if (!first->is_result &&
          (note->read_in == pass->loop || pass->intervals.ends[(*instr)->dest] > end)) {
         first->is_result = true;
         util_dynarray_append(&pass->results, struct vh_instr *, note->first);
         growth++;
      }

      vh_foreach_source_of_kind(source, *instr, VH_VALUE) {
         struct note *input = &pass->notes[source->index];
         growth -= !is_inside(pass, source->index) && input->feeds_in == pass->loop &&
                   input->read_in != pass->loop && pass->intervals.ends[source->index] == end + 1;
         input->feeds_in = NULL;
      }
   }
   return growth;
}

static bool
do_all_fit(struct hoister *pass, int32_t growth)
{
   int32_t alive = 0, highest = 0;
   for (uint32_t at = pass->loop->start; at <= pass->loop->loop_last->end; at++) {
      alive += pass->changes[at];
      highest = MAX2(highest, (int32_t)pass->intervals.pressures[at] - alive);
   }
   util_dynarray_foreach(&pass->invariants, struct vh_instr *, instr)
      pass->changes[pass->intervals.ends[(*instr)->dest]] = 0;
   return highest + growth <= (int32_t)pass->limit;
}

/* Takes a register wherever in the loop it has none yet, if there is one. */
static bool
try_to_fit(struct hoister *pass, const struct vh_instr *result)
{
   const uint32_t start = pass->loop->start, end = pass->loop->loop_last->end;
   const uint32_t length = pass->intervals.ends[result->dest] - result->position;
   uint32_t *pressures = pass->intervals.pressures;
   for (uint32_t at = start; at <= end; at++) {
      if (at - result->position >= length && pressures[at] >= pass->limit)
         return false;
   }
   for (uint32_t at = start; at <= end; at++)
      pressures[at] += at - result->position >= length;
   return true;
}

static int
compare_savings(const void *one, const void *other, void *notes)
{
   const uint32_t a = (*(struct vh_instr *const *)one)->dest;
   const uint32_t b = (*(struct vh_instr *const *)other)->dest;
   const uint32_t saved_a = ((struct note *)notes)[a].saved;
   const uint32_t saved_b = ((struct note *)notes)[b].saved;
   return saved_a != saved_b ? (saved_a < saved_b ? 1 : -1) : (a > b) - (a < b);
}

static void
choose_results(struct hoister *pass, bool all_fit)
{
   struct vh_instr **results = pass->results.data;
   const uint32_t count = util_dynarray_num_elements(&pass->results, struct vh_instr *);
   if (!all_fit && count > 0)
      util_qsort_r(results, count, sizeof(struct vh_instr *), compare_savings, pass->notes);
   for (uint32_t i = 0; i < count; i++) {
      struct note *note = &pass->notes[results[i]->dest];
      note->is_chosen = note->is_wanted =
         all_fit || (i < MOST_TRIED && try_to_fit(pass, results[i]));
   }

   util_dynarray_foreach_reverse(&pass->invariants, struct vh_instr *, instr) {
      const struct note *note = &pass->notes[(*instr)->dest];
      vh_foreach_source_of_kind(source, note->first, VH_VALUE)
         pass->notes[source->index].is_wanted |= note->is_wanted && is_inside(pass, source->index);
   }
}

/* Whether the block before `loop` is the exit of `other`, which may be NULL. */
static bool
is_just_after(const struct vh_block *loop, const struct vh_block *other)
{
   const struct vh_block *between = vh_predecessor(loop, 0);
   return other != NULL && between->index == other->loop_last->index + 1 &&
          vh_predecessor(between, 0)->loop == other;
}

/* An unrolled loop is followed by one for the rest, which often never runs. So a result of the one
 * before is not computed again. Nothing else is shared, since it is not alive in that loop.
 */
static uint32_t
find_forerunner(struct hoister *pass, struct note *note)
{
   struct vh_instr *key = vh_clone(pass->shader, note->first);
   vh_foreach_source_of_kind(source, key, VH_VALUE) {
      if (is_inside(pass, source->index))
         source->index = pass->notes[source->index].forerunner->dest;
   }
   note->forerunner = _mesa_set_search_or_add(pass->forerunners, key, NULL)->key;

   const struct note *earlier = &pass->notes[note->forerunner->dest];
   return is_just_after(pass->loop, earlier->alive_in) ? earlier->alive_as : VH_NO_VALUE;
}

static uint32_t
copy_before_loop(struct hoister *pass, const struct vh_instr *instr)
{
   struct vh_instr *copy = vh_clone(pass->shader, instr);
   vh_foreach_source_of_kind(source, copy, VH_VALUE) {
      if (is_inside(pass, source->index))
         source->index = pass->notes[source->index].hoisted;
   }
   list_addtail(&copy->link, &vh_predecessor(pass->loop, 0)->instrs);
   return vh_define(pass->shader, copy, 1).index;
}

/* The originals stay for as long as a result that was not chosen needs them. */
static bool
copy_wanted(struct hoister *pass)
{
   bool progress = false;
   util_dynarray_foreach(&pass->invariants, struct vh_instr *, instr) {
      struct note *note = &pass->notes[(*instr)->dest];
      if (!note->is_wanted)
         continue;

      note->hoisted = find_forerunner(pass, note);
      if (note->hoisted == VH_NO_VALUE)
         note->hoisted = copy_before_loop(pass, note->first);
      if (note->is_chosen) {
         struct note *earlier = &pass->notes[note->forerunner->dest];
         earlier->alive_in = pass->loop;
         earlier->alive_as = note->hoisted;
      }
      progress = true;
   }
   return progress;
}

static bool
hoist_from(struct hoister *pass, const struct vh_block *loop)
{
   pass->loop = loop;
   pass->firsts = _mesa_set_create(pass->shader->memory, hash_instr, are_same);
   util_dynarray_clear(&pass->invariants);
   util_dynarray_clear(&pass->results);

   find_invariants(pass);
   choose_results(pass, do_all_fit(pass, find_results(pass)));
   _mesa_set_destroy(pass->firsts, NULL);
   return copy_wanted(pass);
}

static void
read_hoisted(struct hoister *pass, uint32_t value_count)
{
   vh_foreach_block(block, pass->shader) {
      vh_foreach_instr(instr, &block->instrs) {
         vh_foreach_source_of_kind(source, instr, VH_VALUE) {
            const struct vh_instr *first =
               source->index < value_count ? pass->notes[source->index].first : NULL;
            if (first != NULL && pass->notes[first->dest].is_chosen)
               source->index = pass->notes[first->dest].hoisted;
         }
      }
   }
}

/* `heights` has for each header how deep loops nest inside it. */
static bool
run_round(struct hoister *pass, const uint32_t *heights, uint32_t height)
{
   struct vh_shader *shader = pass->shader;
   const uint32_t value_count = vh_value_count(shader);
   pass->notes = vh_array(shader, struct note, value_count);
   pass->changes = vh_array(shader, int32_t, shader->blocks[shader->block_count - 1]->end + 1);

   pass->forerunners = _mesa_set_create(shader->memory, hash_instr, are_same);

   bool progress = false;
   vh_foreach_block(block, shader) {
      if (block->loop == block && heights[block->index] == height)
         progress |= hoist_from(pass, block);
   }
   if (progress)
      read_hoisted(pass, value_count);
   return progress;
}

struct vh_intervals
vh_hoist_invariants(struct vh_shader *shader, struct vh_intervals intervals)
{
   uint32_t *heights = vh_array(shader, uint32_t, shader->block_count), rounds = 0;
   for (uint32_t b = shader->block_count; b-- > 0;) {
      const struct vh_block *block = shader->blocks[b], *outer = block->outer_loop;
      if (block->loop == block && outer != NULL)
         heights[outer->index] = MAX2(heights[outer->index], heights[b] + 1);
      if (block->loop == block)
         rounds = MAX2(rounds, heights[b] + 1);
   }

   const bool takes_all =
      shader->needs_all_registers || intervals.most_needed > G57_FULL_OCCUPANCY_REGISTERS;
   struct hoister pass = {shader, intervals,
                          takes_all ? G57_REGISTERS - SPARE_IN_ALL
                                    : G57_FULL_OCCUPANCY_REGISTERS - SPARE_IN_HALF};
   util_dynarray_init(&pass.invariants, shader->memory);
   util_dynarray_init(&pass.results, shader->memory);

   for (uint32_t height = 0; height < MIN2(rounds, ROUNDS); height++) {
      if (run_round(&pass, heights, height)) {
         vh_remove_dead_code(shader);
         pass.intervals = vh_find_intervals(shader);
      }
   }
   return pass.intervals;
}
