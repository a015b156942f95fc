/* SPDX-License-Identifier: MIT */
/* The second pass, over everything before the first function. */

#include <stdarg.h>

#include "src/spirv/read/reader.h"

bool
vspv_obstruct(struct vspv_reader *r, const char *format, ...)
{
   const struct vspv_obstacle **first = r->function ? &r->function->obstacle : &r->module->obstacle;
   if (*first)
      return true;

   va_list arguments;
   va_start(arguments, format);
   struct vspv_obstacle *obstacle = linear_alloc(r->arena, struct vspv_obstacle);
   *obstacle = (struct vspv_obstacle){r->blamed, linear_vasprintf(r->arena, format, arguments)};
   va_end(arguments);
   *first = obstacle;
   return true;
}

static bool
read_memory_model(struct vspv_reader *r)
{
   struct vspv_module *module = r->module;
   module->addressing_model = vspv_word(r, 1);
   module->memory_model = vspv_word(r, 2);

   REQUIRE(module->addressing_model == SpvAddressingModelLogical ||
              module->addressing_model == SpvAddressingModelPhysicalStorageBuffer64,
           "None-04635", "the addressing model must be Logical or PhysicalStorageBuffer64");
   REQUIRE(module->memory_model != SpvMemoryModelOpenCL, "memory-model",
           "Vulkan does not have OpenCL's memory model");
   EXPECT((module->memory_model == SpvMemoryModelVulkan) ==
             vspv_can(r, SpvCapabilityVulkanMemoryModel),
          "memory-model", "the Vulkan memory model and its capability go together");
   return true;
}

static bool
read_debug(struct vspv_reader *r)
{
   if (r->inst->opcode == SpvOpString)
      vspv_operand(r, 1)->kind = VSPV_DEF_OTHER;
   else if (r->inst->opcode == SpvOpSource)
      r->module->source_language = vspv_word(r, 1);
   else if (r->inst->opcode == SpvOpName)
      vspv_operand(r, 1)->name = (const char *)&r->inst->words[2];
   else if (r->inst->opcode == SpvOpMemberName)
      vspv_note_member(r, vspv_operand(r, 1), vspv_word(r, 2))->name =
         (const char *)&r->inst->words[3];
   return true;
}

static bool
check_order_of_definitions(struct vspv_reader *r, uint32_t index)
{
   for (uint32_t u = r->first_use[index];
        r->inst->opcode != SpvOpTypeForwardPointer && u < r->first_use[index + 1]; u++) {
      const struct vspv_def *def = r->module->defs[r->module->words[r->uses[u]]];
      REQUIRE(def->kind != VSPV_DEF_PENDING, "id-order", "%%%u is used before it is defined",
              def->id);
   }
   return true;
}

static bool
read_global(struct vspv_reader *r, enum vspv_section section)
{
   switch (r->inst->opcode) {
   case SpvOpVariable:
   case SpvOpUntypedVariableKHR:
      return vspv_read_variable(r);
   case SpvOpUndef:
      vspv_operand(r, 2)->kind = VSPV_DEF_UNDEF;
      vspv_operand(r, 2)->type = vspv_result_type(r);
      return vspv_check_instruction(r);
   default:
      REQUIRE(section != VSPV_SECTION_FUNCTIONS, "layout",
              "this instruction must be in a function");
      return section == VSPV_SECTION_TYPES ? vspv_read_type(r) : vspv_read_constant(r);
   }
}

static bool
read_instruction(struct vspv_reader *r, uint32_t index, enum vspv_section section)
{
   switch (section) {
   case VSPV_SECTION_CAPABILITIES:
   case VSPV_SECTION_EXTENSIONS:
   case VSPV_SECTION_IMPORTS:
      return true;
   case VSPV_SECTION_MEMORY_MODEL:
      return read_memory_model(r);
   case VSPV_SECTION_ENTRY_POINTS:
      return vspv_read_entry_point(r);
   case VSPV_SECTION_MODES:
      return vspv_read_mode(r);
   case VSPV_SECTION_DEBUG:
      return read_debug(r);
   case VSPV_SECTION_ANNOTATIONS:
      return vspv_read_annotation(r);
   default:
      return check_order_of_definitions(r, index) && read_global(r, section);
   }
}

bool
vspv_read_sections(struct vspv_reader *r)
{
   util_dynarray_init(&r->entry_points, r->module);
   util_dynarray_init(&r->variables, r->module);
   util_dynarray_init(&r->variable_uses, r->scratch);

   enum vspv_section reached = VSPV_SECTION_CAPABILITIES;
   uint32_t index = 0, memory_models = 0;

   for (; index < r->inst_count && r->insts[index].opcode != SpvOpFunction; index++) {
      vspv_visit(r, &r->insts[index]);
      const enum vspv_section section = vspv_find_op(r->inst->opcode)->section;
      const enum vspv_section place = MIN2(section, VSPV_SECTION_TYPES);

      REQUIRE(place >= reached || (!r->is_strict && section == VSPV_SECTION_DEBUG), "layout",
              "this instruction belongs earlier in the module");
      reached = MAX2(reached, place);
      memory_models += section == VSPV_SECTION_MEMORY_MODEL;
      TRY(read_instruction(r, index, section));
   }

   vspv_visit(r, NULL);
   REQUIRE(memory_models == 1, "layout", "a module has one OpMemoryModel");
   r->module->variables = r->variables.data;
   r->module->variable_count = util_dynarray_num_elements(&r->variables, struct vspv_def *);
   return vspv_read_functions(r, index) && vspv_finish_entry_points(r);
}
