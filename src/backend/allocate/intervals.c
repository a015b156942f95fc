/* SPDX-License-Identifier: MIT */
/*
 * Liveness in one walk. With structured control flow, a value is alive at most from its definition
 * to its last use, or to the end of the outermost loop that holds that use and not the definition.
 */

#include "src/backend/passes.h"

static uint32_t
number_instrs(struct vh_shader *shader)
{
   uint32_t position = 0;
   vh_foreach_block(block, shader) {
      block->start = position++;
      vh_foreach_instr(instr, &block->instrs)
         instr->position = instr->op == VH_PHI ? block->start : position++;
      block->end = position++;
   }
   return position;
}

static void
note_use(const struct vh_shader *shader, uint32_t *ends, uint32_t value,
         const struct vh_block *block, uint32_t position)
{
   const uint32_t defined = vh_definition(shader, value)->position;
   for (const struct vh_block *loop = block->loop; loop != NULL && loop->start > defined;
        loop = loop->outer_loop)
      position = loop->loop_last->end + 1;
   ends[value] = MAX2(ends[value], position);
}

static void
find_ends(const struct vh_shader *shader, uint32_t *ends)
{
   vh_foreach_block(block, shader) {
      vh_foreach_instr(instr, &block->instrs) {
         vh_foreach_dest(value, instr)
            ends[value] = MAX2(ends[value], instr->position);

         vh_foreach_source_of_kind(source, instr, VH_VALUE) {
            const struct vh_block *user = vh_user_block(block, instr, source);
            note_use(shader, ends, source->index, user,
                     instr->op == VH_PHI ? user->end : instr->position);
         }
      }
   }
}

struct vh_intervals
vh_find_intervals(struct vh_shader *shader)
{
   const uint32_t count = number_instrs(shader);
   struct vh_intervals intervals = {vh_array(shader, uint32_t, vh_value_count(shader)),
                                    vh_array(shader, uint32_t, count)};
   find_ends(shader, intervals.ends);

   /* Both arrays hold changes first, and then their sums. */
   uint32_t *needed = vh_array(shader, uint32_t, count);
   vh_foreach_block(block, shader) {
      vh_foreach_instr(instr, &block->instrs) {
         const bool is_needed = !vh_is_repeatable(instr);
         vh_foreach_dest(value, instr) {
            intervals.pressures[instr->position]++;
            intervals.pressures[intervals.ends[value]]--;
            needed[instr->position] += is_needed;
            needed[intervals.ends[value]] -= is_needed;
         }
      }
   }

   for (uint32_t position = 1; position < count; position++) {
      intervals.pressures[position] += intervals.pressures[position - 1];
      needed[position] += needed[position - 1];
      intervals.most_needed = MAX2(intervals.most_needed, needed[position]);
   }
   return intervals;
}
