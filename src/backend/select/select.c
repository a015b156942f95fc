/* SPDX-License-Identifier: MIT */
/* Follows NIR's control flow, and hands each instruction to its family. */

#include "src/backend/select/select.h"

struct walk {
   struct vh_selector sel;

   /* By NIR's index, or NULL while nothing is known to reach it. */
   struct vh_block **blocks;
   struct vh_block *loop;

   /* By NIR's index, or NULL if all values are selected. */
   bool *is_wanted;

   const char *unknown;
};

static void
select_constant(struct vh_selector *sel, const nir_def *def, const nir_const_value *values)
{
   struct vh_operand *results = vh_results(sel, def);
   for (size_t c = 0; c < def->num_components; c++) {
      const uint64_t bits = values != NULL ? nir_const_value_as_int(values[c], def->bit_size) : 0;
      const struct vh_operand word = vh_immediate(bits);
      if (def->bit_size == 64) {
         results[2 * c] = word;
         results[2 * c + 1] = vh_immediate(bits >> 32);
      } else {
         results[c] = def->bit_size == 8    ? vh_byte(sel, word, 0)
                      : def->bit_size == 16 ? vh_half(sel, word, 0)
                                            : word;
      }
   }
}

static bool
select_alu(struct vh_selector *sel, const nir_alu_instr *alu)
{
   if (vh_select_move(sel, alu))
      return true;

   struct vh_operand result = vh_select_float(sel, alu);
   if (result.kind == VH_NOTHING)
      result = vh_select_boolean(sel, alu);
   if (result.kind == VH_NOTHING)
      result =
         alu->def.num_components > 1 ? vh_select_packed(sel, alu) : vh_select_integer(sel, alu);
   if (result.kind == VH_NOTHING)
      result = vh_select_conversion(sel, alu);
   if (result.kind == VH_NOTHING)
      return false;

   vh_unpack_results(sel, &alu->def, result);
   return true;
}

static bool
select_intrinsic(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   return vh_select_input(sel, intr) || vh_select_memory(sel, intr) ||
          vh_select_output(sel, intr) || vh_select_image(sel, intr) || vh_select_lanes(sel, intr);
}

/* Returns NULL, or the name of what no family knows. */
static const char *
select_instr(struct vh_selector *sel, nir_instr *instr)
{
   switch (instr->type) {
   case nir_instr_type_alu:
      return select_alu(sel, nir_instr_as_alu(instr))
                ? NULL
                : nir_op_infos[nir_instr_as_alu(instr)->op].name;
   case nir_instr_type_intrinsic:
      return select_intrinsic(sel, nir_instr_as_intrinsic(instr))
                ? NULL
                : nir_intrinsic_infos[nir_instr_as_intrinsic(instr)->intrinsic].name;
   case nir_instr_type_tex:
      return vh_select_texture(sel, nir_instr_as_tex(instr)) ? NULL : "a texture operation";
   case nir_instr_type_load_const:
      select_constant(sel, nir_instr_def(instr), nir_instr_as_load_const(instr)->value);
      return NULL;
   case nir_instr_type_undef:
      select_constant(sel, nir_instr_def(instr), NULL);
      return NULL;
   default:
      return NULL;
   }
}

/* Its phis have room for every predecessor, and count the sources as they come. */
static struct vh_block *
create_block(struct walk *walk, nir_block *source)
{
   struct vh_shader *shader = walk->sel.shader;
   struct vh_block *block = walk->blocks[source->index] = vh_array(shader, struct vh_block, 0);
   list_inithead(&block->instrs);
   list_inithead(&block->code);
   util_dynarray_init(&block->predecessors, shader->memory);

   nir_foreach_phi(phi, source) {
      assert(phi->def.num_components * phi->def.bit_size <= 32);
      struct vh_instr *instr = vh_create(shader, VH_PHI, source->predecessors->entries);
      instr->source_count = 0;
      list_addtail(&instr->link, &block->instrs);
      vh_unpack_results(&walk->sel, &phi->def, vh_define(shader, instr, 1));
   }
   return block;
}

static struct vh_block *
add_edge(struct walk *walk, nir_block *from, nir_block *to)
{
   struct vh_selector *sel = &walk->sel;
   struct vh_block *block = walk->blocks[to->index] ?: create_block(walk, to);
   util_dynarray_append(&block->predecessors, struct vh_block *, sel->block);

   nir_foreach_phi(phi, to) {
      const nir_def *value = nir_phi_get_src_from_block(phi, from)->src.ssa;
      const struct vh_operand word =
         vh_whole(sel, sel->components[value->index], value->num_components, value->bit_size);
      struct vh_instr *instr = vh_definition(sel->shader, sel->components[phi->def.index]->index);
      instr->sources[instr->source_count++] = word;
   }
   return block;
}

static bool
want_source(nir_src *source, void *is_wanted)
{
   return ((bool *)is_wanted)[source->ssa->index] = true;
}

static bool
is_wanted(const struct walk *walk, nir_instr *instr)
{
   if (instr->type == nir_instr_type_alu)
      return walk->is_wanted[nir_instr_as_alu(instr)->def.index];
   return instr->type != nir_instr_type_intrinsic ||
          nir_instr_as_intrinsic(instr)->intrinsic != nir_intrinsic_store_output ||
          vh_belongs_to(nir_intrinsic_io_semantics(nir_instr_as_intrinsic(instr)).location,
                        walk->sel.options->outputs);
}

/* Each program of a vertex shader needs about half of its arithmetic. Without branches, one walk
 * backwards finds which, for less than it costs to select the rest and then remove it.
 */
static void
find_wanted(struct walk *walk, nir_function_impl *impl)
{
   walk->is_wanted = vh_array(walk->sel.shader, bool, impl->ssa_alloc);
   nir_foreach_instr_reverse(instr, nir_start_block(impl)) {
      if (is_wanted(walk, instr))
         nir_foreach_src(instr, want_source, walk->is_wanted);
   }
}

static void
note_line(struct vh_shader *shader, nir_instr *instr)
{
   if (unlikely(shader->line_of != NULL))
      shader->line = instr != NULL ? shader->line_of(instr) : 0;
}

static void
select_block(struct walk *walk, nir_block *source)
{
   struct vh_selector *sel = &walk->sel;
   struct vh_block *block = sel->block = walk->blocks[source->index];
   if (block == NULL || walk->unknown != NULL)
      return;

   block->index = sel->shader->block_count++;
   block->loop = walk->loop;
   block->is_top_level = source->cf_node.parent->type == nir_cf_node_function;
   sel->shader->blocks[block->index] = block;
   memset(sel->recent, 0, sizeof(sel->recent));

   nir_foreach_instr(instr, source) {
      note_line(sel->shader, instr);
      if (walk->is_wanted == NULL || is_wanted(walk, instr))
         walk->unknown = select_instr(sel, instr);
      if (walk->unknown != NULL)
         return;
   }

   if (source->successors[1] != NULL) {
      const nir_src condition = nir_block_get_following_if(source)->condition;
      note_line(sel->shader, condition.ssa->parent_instr);
      vh_append(sel, vh_branch_unless(sel, condition), 0);
   }
   note_line(sel->shader, NULL);
   for (unsigned i = 0; i < 2; i++) {
      if (source->successors[i] != NULL && source->successors[i]->successors[0] != NULL)
         block->successors[i] = add_edge(walk, source, source->successors[i]);
   }
}

static void select_list(struct walk *walk, struct exec_list *list);

static void
select_loop(struct walk *walk, nir_loop *loop)
{
   struct vh_block *header = walk->blocks[nir_loop_first_block(loop)->index];
   if (header == NULL)
      return;

   header->outer_loop = walk->loop;
   walk->loop = header;
   select_list(walk, &loop->body);
   header->loop_last = walk->sel.shader->blocks[walk->sel.shader->block_count - 1];
   walk->loop = header->outer_loop;
}

static void
select_list(struct walk *walk, struct exec_list *list)
{
   foreach_list_typed(nir_cf_node, node, node, list) {
      if (node->type == nir_cf_node_block) {
         select_block(walk, nir_cf_node_as_block(node));
      } else if (node->type == nir_cf_node_if) {
         select_list(walk, &nir_cf_node_as_if(node)->then_list);
         select_list(walk, &nir_cf_node_as_if(node)->else_list);
      } else {
         select_loop(walk, nir_cf_node_as_loop(node));
      }
   }
}

const char *
vh_select(struct vh_shader *shader, nir_shader *nir, const struct vh_selection_options *options)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_metadata_require(impl, nir_metadata_block_index);

   struct walk walk = {
      .sel = {shader, nir, options,
              .components = vh_array(shader, struct vh_operand *, impl->ssa_alloc)},
      .blocks = vh_array(shader, struct vh_block *, impl->num_blocks),
   };
   shader->blocks = vh_array(shader, struct vh_block *, impl->num_blocks);
   if (options->outputs != VH_ALL_OUTPUTS && exec_list_is_singular(&impl->body))
      find_wanted(&walk, impl);
   create_block(&walk, nir_start_block(impl));
   select_list(&walk, &impl->body);
   return walk.unknown;
}
