/* SPDX-License-Identifier: MIT */
/*
 * Gives a line to each instruction that a pass makes, and never changes the shader. A pass builds
 * beside the instruction that it replaces, so a new one takes the line of its neighbour.
 */

#include "compiler/nir/nir_control_flow.h"
#include "src/compiler/report/trace.h"

__typeof__(nir_instr_insert) __real_nir_instr_insert, __wrap_nir_instr_insert;
__typeof__(nir_instr_remove_v) __real_nir_instr_remove_v, __wrap_nir_instr_remove_v;
__typeof__(nir_def_rewrite_uses) __real_nir_def_rewrite_uses, __wrap_nir_def_rewrite_uses;
__typeof__(nir_instr_clone) __real_nir_instr_clone, __wrap_nir_instr_clone;
__typeof__(nir_instr_clone_deep) __real_nir_instr_clone_deep, __wrap_nir_instr_clone_deep;
__typeof__(nir_cf_list_clone) __real_nir_cf_list_clone, __wrap_nir_cf_list_clone;
__typeof__(nir_shader_clone) __real_nir_shader_clone, __wrap_nir_shader_clone;

static uint32_t
line_at(const struct valk_trace *trace, nir_cursor cursor)
{
   if (trace->inst != NULL)
      return *trace->inst != NULL ? trace->by_word[(*trace->inst)->words - trace->words] : 0;

   /* The gap's neighbour may be gone too, so only its address is looked at. */
   if (trace->gap_line != 0 && cursor.option == trace->gap.option &&
       cursor.instr == trace->gap.instr)
      return trace->gap_line;

   return cursor.option == nir_cursor_before_instr || cursor.option == nir_cursor_after_instr
             ? valk_get_line(cursor.instr)
             : 0;
}

/* An instruction that has had a block is only being moved. */
void
__wrap_nir_instr_insert(nir_cursor cursor, nir_instr *instr)
{
   struct valk_trace *trace = valk_current_trace;
   if (trace != NULL && instr->block == NULL) {
      const bool is_copy = valk_holds_line(instr);
      valk_set_line(instr, is_copy ? valk_get_line(instr) : line_at(trace, cursor), false);
      trace->newest = is_copy ? NULL : instr;
      trace->gap_line = 0;
   }
   __real_nir_instr_insert(cursor, instr);
}

/* Some passes remove an instruction first, and then build in the gap. */
void
__wrap_nir_instr_remove_v(nir_instr *instr)
{
   struct valk_trace *trace = valk_current_trace;
   if (trace != NULL) {
      nir_instr *previous = nir_instr_prev(instr);
      trace->gap = previous != NULL ? nir_after_instr(previous) : nir_before_block(instr->block);
      trace->gap_line = valk_get_line(instr);
   }
   __real_nir_instr_remove_v(instr);
}

/* A replacement that was just built has the line of what it replaces, wherever it was put. */
void
__wrap_nir_def_rewrite_uses(nir_def *def, nir_def *replacement)
{
   struct valk_trace *trace = valk_current_trace;
   if (trace != NULL) {
      const nir_instr *instr = replacement->parent_instr;
      const uint32_t line = valk_get_line(def->parent_instr);
      if (line != 0 && (instr == trace->newest || valk_get_line(instr) == 0))
         valk_set_line(instr, line, false);
      trace->newest = NULL;
   }
   __real_nir_def_rewrite_uses(def, replacement);
}

static nir_instr *
copy_line(nir_instr *copy, const nir_instr *instr)
{
   if (valk_current_trace != NULL)
      valk_set_line(copy, valk_get_line(instr), copy->block == NULL);
   return copy;
}

nir_instr *
__wrap_nir_instr_clone(nir_shader *shader, const nir_instr *instr)
{
   return copy_line(__real_nir_instr_clone(shader, instr), instr);
}

nir_instr *
__wrap_nir_instr_clone_deep(nir_shader *shader, const nir_instr *instr, struct hash_table *copies)
{
   return copy_line(__real_nir_instr_clone_deep(shader, instr, copies), instr);
}

static void
copy_block_lines(nir_block *copy, nir_block *block)
{
   nir_instr *copied = nir_block_first_instr(copy);
   nir_foreach_instr(instr, block)
      copied = nir_instr_next(copy_line(copied, instr));
}

static void
copy_lines(struct exec_list *copies, struct exec_list *list)
{
   struct exec_node *copied = exec_list_get_head(copies);
   foreach_list_typed(nir_cf_node, node, node, list) {
      nir_cf_node *copy = exec_node_data(nir_cf_node, copied, node);
      copied = copied->next;
      if (node->type == nir_cf_node_block) {
         copy_block_lines(nir_cf_node_as_block(copy), nir_cf_node_as_block(node));
      } else if (node->type == nir_cf_node_if) {
         copy_lines(&nir_cf_node_as_if(copy)->then_list, &nir_cf_node_as_if(node)->then_list);
         copy_lines(&nir_cf_node_as_if(copy)->else_list, &nir_cf_node_as_if(node)->else_list);
      } else {
         copy_lines(&nir_cf_node_as_loop(copy)->body, &nir_cf_node_as_loop(node)->body);
      }
   }
   valk_current_trace->newest = NULL;
}

void
__wrap_nir_cf_list_clone(nir_cf_list *copy, nir_cf_list *list, nir_cf_node *parent,
                         struct hash_table *copies)
{
   __real_nir_cf_list_clone(copy, list, parent, copies);
   if (valk_current_trace != NULL)
      copy_lines(&copy->list, &list->list);
}

nir_shader *
__wrap_nir_shader_clone(void *mem_ctx, const nir_shader *shader)
{
   nir_shader *copy = __real_nir_shader_clone(mem_ctx, shader);
   if (valk_current_trace != NULL)
      copy_lines(&nir_shader_get_entrypoint(copy)->body, &nir_shader_get_entrypoint(shader)->body);
   return copy;
}
