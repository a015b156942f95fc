/* SPDX-License-Identifier: MIT */

#include "tests/lower/describe.h"

#include <inttypes.h>

struct description {
   char *text;
   unsigned depth;

   /* By SSA index: the number of each result that has a line, plus one. */
   unsigned *numbers;

   gl_shader_stage stage;
};

#define append(d, ...) ralloc_asprintf_append(&(d)->text, __VA_ARGS__)

static void describe_value(struct description *d, const nir_def *value);

static bool
has_line(const nir_instr *instr)
{
   if (instr->type == nir_instr_type_intrinsic) {
      const nir_intrinsic_op op = nir_instr_as_intrinsic(instr)->intrinsic;
      return !(nir_intrinsic_infos[op].flags & NIR_INTRINSIC_CAN_REORDER) ||
             op == nir_intrinsic_load_ubo || op == nir_intrinsic_load_global_constant;
   }
   return instr->type == nir_instr_type_tex || instr->type == nir_instr_type_phi ||
          instr->type == nir_instr_type_jump;
}

static void
describe_number(struct description *d, const nir_load_const_instr *constant, unsigned component)
{
   const uint64_t value =
      nir_const_value_as_uint(constant->value[component], constant->def.bit_size);
   if (value <= UINT16_MAX)
      append(d, "%" PRIu64, value);
   else
      append(d, "0x%" PRIx64, value);
}

static void
describe_operand(struct description *d, const nir_alu_instr *alu, unsigned index)
{
   const nir_alu_src *operand = &alu->src[index];
   const unsigned components = nir_ssa_alu_instr_src_components(alu, index);
   if (components == 1 && nir_src_is_const(operand->src)) {
      describe_number(d, nir_instr_as_load_const(operand->src.ssa->parent_instr),
                      operand->swizzle[0]);
      return;
   }

   describe_value(d, operand->src.ssa);
   if (operand->src.ssa->num_components == 1 || nir_alu_src_is_trivial_ssa(alu, index))
      return;

   append(d, ".");
   for (unsigned c = 0; c < components; c++)
      append(d, "%c", "xyzwefghijklmnop"[operand->swizzle[c]]);
}

static void
describe_alu(struct description *d, const nir_alu_instr *alu)
{
   const bool is_move = alu->op == nir_op_mov;
   append(d, "%s%s", is_move ? "" : nir_op_infos[alu->op].name, is_move ? "" : "(");

   for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++) {
      append(d, "%s", i > 0 ? ", " : "");
      describe_operand(d, alu, i);
   }
   append(d, "%s", is_move ? "" : ")");
}

static void
describe_deref(struct description *d, const nir_deref_instr *deref)
{
   if (deref->deref_type == nir_deref_type_var) {
      append(d, "%s", deref->var->name);
      return;
   }

   describe_value(d, deref->parent.ssa);
   if (deref->deref_type == nir_deref_type_array) {
      append(d, "[");
      describe_value(d, deref->arr.index.ssa);
      append(d, "]");
   }
}

/* As `@VAR1.y`, less what is zero, and with a prime for a second source. */
static void
describe_location(struct description *d, const nir_intrinsic_instr *intr)
{
   const nir_io_semantics semantics = nir_intrinsic_io_semantics(intr);
   const bool is_input = intr->intrinsic == nir_intrinsic_load_input ||
                         intr->intrinsic == nir_intrinsic_load_interpolated_input ||
                         intr->intrinsic == nir_intrinsic_load_attribute_pan;
   const char *name =
      is_input != (d->stage == MESA_SHADER_VERTEX)
         ? gl_varying_slot_name_for_stage(semantics.location, d->stage) + strlen("VARYING_SLOT_")
      : is_input ? gl_vert_attrib_name(semantics.location) + strlen("VERT_ATTRIB_")
                 : gl_frag_result_name(semantics.location) + strlen("FRAG_RESULT_");

   append(d, "@%s%s", name, semantics.dual_source_blend_index ? "'" : "");
   if (nir_intrinsic_component(intr) != 0)
      append(d, ".%c", "xyzw"[nir_intrinsic_component(intr)]);
}

static void
describe_intrinsic(struct description *d, const nir_intrinsic_instr *intr)
{
   const nir_intrinsic_info *info = &nir_intrinsic_infos[intr->intrinsic];
   if (intr->intrinsic == nir_intrinsic_load_subgroup_invocation) {
      append(d, "lane");
      return;
   }

   const bool is_expression = !has_line(&intr->instr);
   append(d, "%s", info->name + (is_expression && strncmp(info->name, "load_", 5) == 0 ? 5 : 0));
   if (!is_expression && nir_intrinsic_has_align_mul(intr)) {
      const nir_def *moved = info->has_dest ? &intr->def : intr->src[0].ssa;
      append(d, ".%ux%u", moved->num_components, moved->bit_size);
   }
   if (nir_intrinsic_has_io_semantics(intr) &&
       intr->intrinsic != nir_intrinsic_store_combined_output_pan)
      describe_location(d, intr);
   else if (nir_intrinsic_has_component(intr))
      append(d, "[%u]", nir_intrinsic_component(intr));
   if (nir_intrinsic_has_access(intr) && (nir_intrinsic_access(intr) & ACCESS_VOLATILE))
      append(d, ".volatile");
   if (nir_intrinsic_has_base(intr) && (is_expression || nir_intrinsic_base(intr) != 0))
      append(d, "[%d]", nir_intrinsic_base(intr));

   for (unsigned i = 0; i < info->num_srcs; i++) {
      append(d, "%s", i > 0 ? ", " : "(");
      describe_value(d, intr->src[i].ssa);
   }
   append(d, "%s", info->num_srcs > 0 ? ")" : "");
}

static void
describe_tex(struct description *d, const nir_tex_instr *tex)
{
   append(d, "tex[0x%x, 0x%x]", tex->texture_index, tex->sampler_index);
   for (unsigned i = 0; i < tex->num_srcs; i++) {
      append(d, "%s", i > 0 ? ", " : "(");
      describe_value(d, tex->src[i].src.ssa);
   }
   append(d, ")");
}

static void
describe_instr(struct description *d, nir_instr *instr)
{
   const char *separator = "phi(";
   switch (instr->type) {
   case nir_instr_type_alu:
      return describe_alu(d, nir_instr_as_alu(instr));
   case nir_instr_type_deref:
      return describe_deref(d, nir_instr_as_deref(instr));
   case nir_instr_type_intrinsic:
      return describe_intrinsic(d, nir_instr_as_intrinsic(instr));
   case nir_instr_type_tex:
      return describe_tex(d, nir_instr_as_tex(instr));
   case nir_instr_type_load_const:
      for (unsigned c = 0; c < nir_instr_def(instr)->num_components; c++) {
         append(d, "%s", c > 0 ? ":" : "");
         describe_number(d, nir_instr_as_load_const(instr), c);
      }
      break;
   case nir_instr_type_phi:
      nir_foreach_phi_src(source, nir_instr_as_phi(instr)) {
         append(d, "%s", separator);
         describe_value(d, source->src.ssa);
         separator = ", ";
      }
      append(d, ")");
      break;
   case nir_instr_type_jump:
      append(d, "%s", nir_instr_as_jump(instr)->type == nir_jump_break ? "break" : "continue");
      break;
   default:
      append(d, "undef");
      break;
   }
}

static void
describe_value(struct description *d, const nir_def *value)
{
   if (d->numbers[value->index] != 0)
      append(d, "%%%u", d->numbers[value->index] - 1);
   else
      describe_instr(d, value->parent_instr);
}

static void
begin_line(struct description *d, const char *text)
{
   append(d, "%*s%s", 2 * d->depth, "", text);
}

static void
describe_block(struct description *d, nir_block *block)
{
   nir_foreach_instr(instr, block) {
      if (!has_line(instr))
         continue;

      begin_line(d, "");
      if (nir_instr_def(instr) != NULL) {
         describe_value(d, nir_instr_def(instr));
         append(d, " = ");
      }
      describe_instr(d, instr);
      append(d, "\n");
   }
}

static void
describe_list(struct description *d, struct exec_list *list, unsigned depth)
{
   foreach_list_typed(nir_cf_node, node, node, list) {
      d->depth = depth;
      if (node->type == nir_cf_node_block) {
         describe_block(d, nir_cf_node_as_block(node));
      } else if (node->type == nir_cf_node_loop) {
         begin_line(d, "loop\n");
         describe_list(d, &nir_cf_node_as_loop(node)->body, depth + 1);
      } else {
         nir_if *branch = nir_cf_node_as_if(node);
         begin_line(d, "if ");
         describe_value(d, branch->condition.ssa);
         append(d, "\n");
         describe_list(d, &branch->then_list, depth + 1);

         d->depth = depth;
         if (!nir_cf_list_is_empty_block(&branch->else_list))
            begin_line(d, "else\n");
         describe_list(d, &branch->else_list, depth + 1);
      }
   }
}

static struct description
begin_description(nir_shader *nir)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   struct description d = {ralloc_strdup(nir, ""), 0, rzalloc_array(nir, unsigned, impl->ssa_alloc),
                           nir->info.stage};

   unsigned count = 0;
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         if (has_line(instr) && nir_instr_def(instr) != NULL)
            d.numbers[nir_instr_def(instr)->index] = ++count;
      }
   }
   return d;
}

const char *
describe_shader(nir_shader *nir)
{
   struct description d = begin_description(nir);
   describe_list(&d, &nir_shader_get_entrypoint(nir)->body, 0);
   return d.text;
}

const char *
describe_def(nir_shader *nir, const nir_def *def)
{
   struct description d = begin_description(nir);
   describe_value(&d, def);
   return d.text;
}
