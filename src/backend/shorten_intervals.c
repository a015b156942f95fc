/* SPDX-License-Identifier: MIT */
/*
 * An interval has no holes. So an old sum that is read on a path which comes later in the code
 * lasts through the instructions that make the new one, and each sum takes two registers and a copy
 * in every turn. That happens in two shapes, and in both the read can be made to come first:
 *
 * - The sum is read after its loop. Most loops are left at their top, so a phi at the exit reads it
 *   there.
 * - The sum is added to under a condition. The empty side, which hands on the old one, goes first.
 */

#include "src/backend/passes.h"

struct closer {
   struct vh_shader *shader;

   /* By value: the header of which it is a phi, and its phi at the exit once it has one. */
   struct vh_block **headers;
   struct vh_instr **closed;
   uint32_t value_count;
};

static void
close_use(struct closer *pass, struct vh_operand *source, const struct vh_block *user)
{
   const uint32_t value = source->index;
   const struct vh_block *header = value < pass->value_count ? pass->headers[value] : NULL;
   if (header == NULL || user->index <= header->loop_last->index)
      return;

   if (pass->closed[value] == NULL) {
      struct vh_block *exit = pass->shader->blocks[header->loop_last->index + 1];
      struct vh_instr *phi = vh_create(pass->shader, VH_PHI, vh_predecessor_count(exit));
      vh_foreach_source(edge, phi)
         *edge = vh_operand(VH_VALUE, value);
      vh_define(pass->shader, phi, 1);
      list_add(&phi->link, &exit->instrs);
      pass->closed[value] = phi;
   }
   source->index = pass->closed[value]->dest;
}

static void
close_loops(struct vh_shader *shader)
{
   const uint32_t count = vh_value_count(shader);
   struct closer pass = {shader, vh_array(shader, struct vh_block *, count),
                         vh_array(shader, struct vh_instr *, count), count};
   vh_foreach_block(block, shader) {
      vh_foreach_phi(phi, block)
         pass.headers[phi->dest] = block->loop == block ? block : NULL;
   }

   vh_foreach_block(block, shader) {
      vh_foreach_instr(instr, &block->instrs) {
         vh_foreach_source_of_kind(source, instr, VH_VALUE)
            close_use(&pass, source, vh_user_block(block, instr, source));
      }
   }
}

static bool
only_hands_on(const struct vh_block *side)
{
   const struct vh_block *merge = side->successors[0];
   if (!list_is_empty(&side->instrs) || merge == NULL || merge->index != side->index + 1 ||
       merge->loop != side->loop || vh_predecessor_count(merge) != 2)
      return false;

   vh_foreach_phi(phi, merge) {
      if (phi->sources[vh_edge_index(side, merge)].kind == VH_VALUE)
         return true;
   }
   return false;
}

static void
swap_sides(struct vh_block *fork)
{
   struct vh_instr *branch = vh_last_instr(&fork->instrs);
   struct vh_block *first = fork->successors[0];
   fork->successors[0] = fork->successors[1];
   fork->successors[1] = first;
   vh_set(branch, VH_FIELD_EQ, !vh_get(branch, VH_FIELD_EQ));
}

static void
put_empty_sides_first(struct vh_shader *shader)
{
   struct vh_block **order = vh_array(shader, struct vh_block *, shader->block_count);
   bool *has_moved = vh_array(shader, bool, shader->block_count);
   uint32_t count = 0;
   vh_foreach_block(block, shader) {
      if (!has_moved[block->index])
         order[count++] = block;

      struct vh_block *side = block->successors[1];
      if (side != NULL && block->loop != NULL && only_hands_on(side)) {
         swap_sides(block);
         order[count++] = side;
         has_moved[side->index] = true;
      }
   }

   assert(count == shader->block_count);
   shader->blocks = order;
   for (uint32_t b = 0; b < count; b++)
      order[b]->index = b;
}

void
vh_shorten_intervals(struct vh_shader *shader)
{
   put_empty_sides_first(shader);
   close_loops(shader);
}
