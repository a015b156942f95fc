/* SPDX-License-Identifier: MIT */
/* Finds what some instructions depend on, to remove the rest or to spare helper lanes from it. */

#include "src/backend/passes.h"

/* Returns a flag for each value, which is set on the first of each instruction that is needed. */
static bool *
find_needed(struct vh_shader *shader, bool (*is_root)(const struct vh_instr *))
{
   bool *is_needed = vh_array(shader, bool, vh_value_count(shader));
   struct vh_instr **stack = vh_array(shader, struct vh_instr *, vh_value_count(shader));

   vh_foreach_block(block, shader) {
      vh_foreach_instr(root, &block->instrs) {
         uint32_t depth = 0;
         if (is_root(root))
            stack[depth++] = root;

         while (depth > 0) {
            const struct vh_instr *user = stack[--depth];
            vh_foreach_source_of_kind(source, user, VH_VALUE) {
               struct vh_instr *definition = vh_definition(shader, source->index);
               if (!is_needed[definition->dest])
                  stack[depth++] = definition;
               is_needed[definition->dest] = true;
            }
         }
      }
   }
   return is_needed;
}

static bool
has_effect(const struct vh_instr *instr)
{
   return instr->is_ordered && instr->access != VH_READS;
}

void
vh_remove_dead_code(struct vh_shader *shader)
{
   const bool *is_needed = find_needed(shader, has_effect);
   vh_foreach_block(block, shader) {
      vh_foreach_instr_safe(instr, &block->instrs) {
         if (!has_effect(instr) && !is_needed[instr->dest])
            list_del(&instr->link);
      }
   }
}

/* A helper's branches, addresses and handles must be sound, although it has no output. */
static bool
matters_in_helpers(const struct vh_instr *instr)
{
   return vh_needs_helpers(instr) || instr->op == VH_BRANCHZ ||
          vh_ops[instr->op].unit == VH_UNIT_LS ||
          (vh_has_field(instr, VH_FIELD_WIDE_INDICES) && vh_get(instr, VH_FIELD_WIDE_INDICES));
}

void
vh_skip_for_helpers(struct vh_shader *shader)
{
   const bool *is_needed = NULL;
   vh_foreach_block(block, shader) {
      vh_foreach_instr(instr, &block->code) {
         if (instr->op != VH_TEX_SINGLE)
            continue;

         is_needed = is_needed ?: find_needed(shader, matters_in_helpers);
         vh_set(instr, VH_FIELD_SKIP, !is_needed[instr->origin->dest]);
      }
   }
}
