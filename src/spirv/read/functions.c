/* SPDX-License-Identifier: MIT */
/* Cuts each function into blocks, and checks each instruction's ids and then its rules. */

#include <stdlib.h>

#include "src/spirv/read/reader.h"

static bool
is_terminator(SpvOp opcode)
{
   return (opcode >= SpvOpBranch && opcode <= SpvOpUnreachable) ||
          opcode == SpvOpTerminateInvocation || opcode == SpvOpIgnoreIntersectionKHR ||
          opcode == SpvOpTerminateRayKHR || opcode == SpvOpEmitMeshTasksEXT;
}

void
vspv_restrict(struct vspv_reader *r, uint32_t models, const char *rule)
{
   struct vspv_notes *notes = vspv_notes(r, r->function->def);
   if (!(VSPV_MODELS_ALL & ~models & ~notes->excluded_models))
      return;

   struct vspv_restriction *restriction = linear_alloc(r->arena, struct vspv_restriction);
   *restriction = (struct vspv_restriction){notes->restrictions, r->blamed, models, rule};
   notes->restrictions = restriction;
   notes->excluded_models |= ~models;
}

/* A call may name a function that comes later. */
static bool
declare_functions(struct vspv_reader *r, uint32_t first)
{
   struct vspv_module *module = r->module;
   uint32_t count = 0;
   for (uint32_t i = first; i < r->inst_count; i++)
      count += r->insts[i].opcode == SpvOpFunction;
   module->functions = rzalloc_array(module, struct vspv_function, count);

   for (uint32_t i = first; i < r->inst_count; i++) {
      if (r->insts[i].opcode != SpvOpFunction)
         continue;

      vspv_visit(r, &r->insts[i]);
      const struct vspv_type *type = vspv_named_type(r, 4);
      REQUIRE(type->kind == VSPV_TYPE_FUNCTION && type->element == vspv_result_type(r), "function",
              "the function's type must return its result type");

      struct vspv_def *def = vspv_operand(r, 2);
      def->kind = VSPV_DEF_FUNCTION;
      def->type = type->element;
      def->function = &module->functions[module->function_count];
      *def->function =
         (struct vspv_function){.def = def, .index = module->function_count++, .type = type};
   }
   return true;
}

/* Every step below may read one instruction ahead, since the module ends in OpFunctionEnd. */
static bool
read_parameters(struct vspv_reader *r, const struct vspv_inst **next, struct vspv_block *entry)
{
   struct vspv_function *function = r->function;
   for (uint32_t i = 0; i < function->type->length; i++) {
      vspv_visit(r, &(*next)[i]);
      REQUIRE(r->inst->opcode == SpvOpFunctionParameter &&
                 vspv_result_type(r) == function->type->parameters[i],
              "function", "parameter %u of the function's type is not declared here", i);
   }

   function->parameters =
      linear_alloc_array(r->arena, const struct vspv_def *, function->type->length + 1);
   for (uint32_t i = 0; i < function->type->length; i++) {
      vspv_visit(r, (*next)++);
      struct vspv_def *def = vspv_operand(r, 2);
      def->kind = VSPV_DEF_PARAMETER;
      def->type = function->type->parameters[i];
      def->block = entry;
      function->parameters[i] = def;
   }
   return true;
}

static bool
cut_block(struct vspv_reader *r, const struct vspv_inst **next, struct vspv_block *block)
{
   vspv_visit(r, (*next)++);
   REQUIRE(r->inst->opcode == SpvOpLabel, "layout", "a block must start with OpLabel");
   struct vspv_def *label = vspv_operand(r, 1);
   label->kind = VSPV_DEF_LABEL;
   label->block = block;
   *block = (struct vspv_block){label->id, r->function->block_count++, r->function, *next};

   do {
      vspv_visit(r, (*next)++);
      const SpvOp opcode = r->inst->opcode;
      REQUIRE(opcode != SpvOpLabel && opcode != SpvOpFunctionEnd, "layout",
              "the block before this does not end with a branch or a return");
      REQUIRE(vspv_find_op(opcode)->section == VSPV_SECTION_FUNCTIONS && opcode != SpvOpFunction &&
                 opcode != SpvOpFunctionParameter,
              "layout", "this instruction cannot be in a block");
      REQUIRE(!block->merge_inst || is_terminator(opcode), "layout",
              "a merge instruction must be followed by its branch");
      REQUIRE(opcode != SpvOpPhi || block->phi_count++ == block->inst_count, "layout",
              "phis must come first in their block");

      if (opcode == SpvOpSelectionMerge || opcode == SpvOpLoopMerge)
         block->merge_inst = r->inst;
      block->inst_count++;
   } while (!is_terminator(r->inst->opcode));
   return true;
}

static bool
keeps_contents(SpvOp opcode)
{
   return opcode == SpvOpLoad || opcode == SpvOpAccessChain || opcode == SpvOpInBoundsAccessChain ||
          opcode == SpvOpCopyObject;
}

static void
note_global_use(struct vspv_reader *r, const struct vspv_def *global)
{
   struct vspv_notes *notes = vspv_notes(r, global);
   if (notes->last_user != r->function) {
      notes->last_user = r->function;
      util_dynarray_append(&r->variable_uses, struct vspv_variable_use,
                           ((struct vspv_variable_use){(struct vspv_def *)global, r->function}));
   }
}

static void
note_variable_use(struct vspv_reader *r, const struct vspv_def *pointer)
{
   struct vspv_def *variable = (struct vspv_def *)pointer->root;
   struct vspv_notes *notes = vspv_notes(r, variable);
   if (!variable->block)
      note_global_use(r, variable);
   if (keeps_contents(r->inst->opcode))
      return;

   const struct vspv_constant *stored = r->inst->opcode == SpvOpStore && pointer == variable
                                           ? vspv_constant_of(r->module, vspv_word(r, 2))
                                           : NULL;
   notes->is_overwritten |=
      !stored || (variable->sole_contents && variable->sole_contents != stored);
   variable->sole_contents = notes->is_overwritten ? NULL : stored;
}

/* `place` is the block in which the value must be available. */
static bool
check_use(struct vspv_reader *r, const struct vspv_def *def, const struct vspv_block *place)
{
   REQUIRE(def->kind != VSPV_DEF_PENDING, "id-dominance", "%%%u is used before it is defined",
           def->id);
   if (def->block) {
      REQUIRE(def->block->function == r->function, "id-dominance",
              "%%%u belongs to another function", def->id);
      REQUIRE(def->kind == VSPV_DEF_LABEL || !place->reachable ||
                 (def->block->reachable && vspv_dominates(def->block, place)),
              "id-dominance", "the definition of %%%u does not dominate this use", def->id);
   }
   if (def->kind >= VSPV_DEF_VARIABLE && def->root)
      note_variable_use(r, def);
   if (def == r->workgroup_size)
      note_global_use(r, def);

   if (def->type->holds & r->storage_only)
      TRY(vspv_check_narrow_use(r, def));
   if (vspv_is_physical(def->type) && def->type->element)
      TRY(vspv_check_layout(r, def->type->element));
   if (r->is_strict && def->kind >= VSPV_DEF_CONSTANT && vspv_is_logical(def->type))
      TRY(vspv_check_logical_use(r, def));

   /* A null or undefined image or pointer is harmless until something uses it. */
   return (def->kind != VSPV_DEF_CONSTANT && def->kind != VSPV_DEF_UNDEF) ||
          vspv_check_first_class(r, def->type);
}

static bool
read_instruction(struct vspv_reader *r)
{
   const uint32_t index = r->inst - r->insts;
   const struct vspv_term *op = vspv_find_op(r->inst->opcode);
   const bool is_phi = r->inst->opcode == SpvOpPhi;
   uint64_t size = 1;

   for (uint32_t u = r->first_use[index]; !is_phi && u < r->first_use[index + 1]; u++) {
      const struct vspv_def *def = r->module->defs[r->module->words[r->uses[u]]];
      TRY(check_use(r, def, r->block));
      size = MAX2(size, def->type->leaves);
   }
   r->function->inlined_size += size + r->inst->word_count / 4;

   if (r->inst->opcode == SpvOpVariable || r->inst->opcode == SpvOpUntypedVariableKHR)
      return vspv_read_variable(r);
   if (!vspv_op_has_type(op)) {
      REQUIRE(!vspv_result_word(op), "layout", "this instruction cannot be in a block");
      return vspv_check_instruction(r);
   }

   struct vspv_def *def = vspv_operand(r, 2);
   REQUIRE(vspv_result_type(r) != &vspv_no_type, "result-type", "the result type is not a type");
   TRY(is_phi || vspv_check_instruction(r));
   if (r->is_strict && vspv_is_logical(vspv_result_type(r)))
      TRY(vspv_check_logical_result(r));
   def->kind = r->inst->opcode == SpvOpUndef ? VSPV_DEF_UNDEF : VSPV_DEF_RESULT;
   def->type = vspv_result_type(r);
   def->block = r->block;
   return true;
}

static bool
branches_to(const struct vspv_block *from, const struct vspv_block *to)
{
   for (uint32_t i = 0; i < from->edge_count; i++) {
      if (from->edges[i].target == to)
         return true;
   }
   return false;
}

/* `marks` has, for each block, the last phi that named it. */
static bool
read_phi(struct vspv_reader *r, const struct vspv_inst **marks)
{
   const uint32_t count = (r->inst->word_count - 3) / 2;
   REQUIRE(count == r->block->predecessor_count && r->block->index != 0, "phi",
           "the phi has %u values for %u predecessors", count, r->block->predecessor_count);

   for (uint32_t word = 3; word < r->inst->word_count; word += 2) {
      const struct vspv_def *label = vspv_operand(r, word + 1);
      REQUIRE(label->kind == VSPV_DEF_LABEL && label->block->function == r->function &&
                 marks[label->block->index] != r->inst && branches_to(label->block, r->block),
              "phi", "%%%u is not a predecessor, or is named twice", label->id);
      marks[label->block->index] = r->inst;
      TRY(check_use(r, vspv_operand(r, word), label->block));
   }
   r->function->inlined_size += (uint64_t)MAX2(vspv_result_type(r)->leaves, 1) * (count + 1);
   return vspv_check_phi(r);
}

static bool
read_blocks(struct vspv_reader *r)
{
   struct vspv_block *blocks = r->function->blocks, *end = blocks + r->function->block_count;
   for (r->block = blocks; r->block < end; r->block++) {
      for (uint32_t i = 0; i < r->block->inst_count; i++) {
         vspv_visit(r, &r->block->insts[i]);
         TRY(read_instruction(r));
      }
   }

   const struct vspv_inst **marks =
      rzalloc_array(r->scratch, const struct vspv_inst *, r->function->block_count);
   for (r->block = blocks; r->block < end; r->block++) {
      for (uint32_t i = 0; i < r->block->phi_count; i++) {
         vspv_visit(r, &r->block->insts[i]);
         TRY(read_phi(r, marks));
      }
   }
   ralloc_free(marks);
   return true;
}

static bool
read_function(struct vspv_reader *r, const struct vspv_inst **next)
{
   vspv_visit(r, (*next)++);
   REQUIRE(r->inst->opcode == SpvOpFunction, "layout", "this instruction is between functions");
   struct vspv_function *function = r->function = vspv_operand(r, 2)->function;

   uint32_t labels = 0;
   for (const struct vspv_inst *inst = *next; inst->opcode != SpvOpFunctionEnd; inst++)
      labels += inst->opcode == SpvOpLabel;
   REQUIRE(labels > 0, "function", "the function has no body, and Vulkan cannot link one in");

   function->blocks = ralloc_array(r->module, struct vspv_block, labels + 1);
   TRY(read_parameters(r, next, function->blocks));
   while ((*next)->opcode != SpvOpFunctionEnd)
      TRY(cut_block(r, next, &function->blocks[function->block_count]));
   (*next)++;

   struct vspv_notes *notes = vspv_notes(r, function->def);
   notes->first_variable_use =
      util_dynarray_num_elements(&r->variable_uses, struct vspv_variable_use);
   TRY(vspv_find_structure(r) && read_blocks(r));
   notes->variable_use_end =
      util_dynarray_num_elements(&r->variable_uses, struct vspv_variable_use);
   return true;
}

bool
vspv_read_functions(struct vspv_reader *r, uint32_t first)
{
   TRY(declare_functions(r, first));
   for (const struct vspv_inst *next = &r->insts[first]; next < r->insts + r->inst_count;)
      TRY(read_function(r, &next));
   r->function = NULL;
   return true;
}
