/* SPDX-License-Identifier: MIT */
/* docs/valkc.md describes the members. */

#include <stdio.h>

#include "print.h"
#include "util/parson.h"

#define JSON_FORMAT 1

static const char *const unit_keys[VALK_UNIT_NONE + 1] = {
   [VALK_UNIT_FMA] = "fma",         [VALK_UNIT_CVT] = "cvt",
   [VALK_UNIT_SFU] = "sfu",         [VALK_UNIT_LOAD_STORE] = "load_store",
   [VALK_UNIT_VARYING] = "varying", [VALK_UNIT_TEXTURE] = "texture",
};

/* Escaped, it is valid UTF-8 and safe to print after it has been parsed. NULL is null. */
static void
set_text(JSON_Object *object, const char *key, const char *text)
{
   char *escaped = text ? escape(text) : NULL;
   json_object_set_value(object, key,
                         text ? json_value_init_string(escaped) : json_value_init_null());
   free(escaped);
}

static JSON_Object *
set_object(JSON_Object *object, const char *key)
{
   json_object_set_value(object, key, json_value_init_object());
   return json_object_get_object(object, key);
}

static JSON_Array *
set_array(JSON_Object *object, const char *key)
{
   json_object_set_value(object, key, json_value_init_array());
   return json_object_get_array(object, key);
}

static JSON_Object *
append_object(JSON_Array *array)
{
   JSON_Value *value = json_value_init_object();
   json_array_append_value(array, value);
   return json_object(value);
}

static void
write_cost(JSON_Object *out, const struct valk_cost *cost)
{
   for (unsigned unit = 0; unit < VALK_UNIT_NONE; unit++)
      json_object_set_number(out, unit_keys[unit], cost->cycles[unit]);
   set_text(out, "bound", unit_keys[cost->bound]);
}

static void
write_code(JSON_Array *code, const struct valk_binary *binary,
           const struct valk_program_report *program)
{
   for (uint32_t i = 0; i < program->instructions; i++) {
      const struct valk_instruction instruction = instruction_of(binary, program, i);
      const size_t target = (instruction.target - program->offset) / INSTRUCTION_B;
      JSON_Object *out = append_object(code);
      set_text(out, "text", instruction.text);
      set_text(out, "unit", unit_keys[instruction.unit]);
      json_object_set_number(out, "cycles", instruction.cycles);
      if (instruction.is_branch)
         json_object_set_number(out, "target", (double)target);
      if (instruction.line != 0) {
         set_text(out, "file", instruction.file);
         json_object_set_number(out, "line", instruction.line);
         set_text(out, "source", instruction.source);
      }
   }
}

static void
write_program(JSON_Object *out, const struct valk_program_report *program)
{
   set_text(out, "name", program->name);
   json_object_set_number(out, "instructions", program->instructions);
   json_object_set_number(out, "loops", program->loops);
   json_object_set_number(out, "registers_used", program->registers_used);
   json_object_set_number(out, "registers", program->registers);
   json_object_set_number(out, "occupancy", program->occupancy);
   json_object_set_number(out, "arithmetic", program->arithmetic);
   json_object_set_number(out, "arithmetic_16_bit", program->narrow_arithmetic);
   write_cost(set_object(out, "total"), &program->total);
   write_cost(set_object(out, "shortest_path"), &program->shortest_path);
   write_cost(set_object(out, "longest_path"), &program->longest_path);
}

static void
write_binary(JSON_Object *out, const struct valk_binary *binary, const struct valk_report *report,
             bool has_code)
{
   json_object_set_number(out, "uniform_words", report->uniform_words);
   json_object_set_number(out, "stack_bytes", report->stack_bytes);
   json_object_set_number(out, "spills", report->spills);
   json_object_set_number(out, "fills", report->fills);

   JSON_Array *programs = set_array(out, "programs");
   for (uint32_t i = 0; i < report->program_count; i++) {
      JSON_Object *program = append_object(programs);
      write_program(program, &report->programs[i]);
      if (has_code)
         write_code(set_array(program, "code"), binary, &report->programs[i]);
   }
}

static void
write_shader(JSON_Object *out, const struct shader *shader, const struct request *request)
{
   const struct valk_report report = report_of(shader->binary);
   const bool has_code = request->outputs & OUTPUTS_WITH_LINES;
   set_text(out, "stage", stage_name(report.stage));
   set_text(out, "entry_point", entry_name(shader, report.stage));
   json_object_set_boolean(out, "standalone", request->is_standalone || !shader->module);
   if (report.stage == VALK_STAGE_COMPUTE) {
      JSON_Array *size = set_array(out, "workgroup_size");
      for (unsigned i = 0; i < 3; i++)
         json_array_append_number(size, report.workgroup_size[i]);
      json_object_set_number(out, "shared_bytes", report.shared_bytes);
   }
   write_binary(out, shader->binary, &report, has_code);

   const struct valk_binary *pilot = valk_binary_pilot(shader->binary);
   if (pilot) {
      const struct valk_report pilot_report = report_of(pilot);
      write_binary(set_object(out, "pilot"), pilot, &pilot_report, has_code);
   } else {
      json_object_set_null(out, "pilot");
   }
}

/* Values are strings, since JSON's numbers hold neither infinity nor every 64-bit integer. */
static void
write_constants(JSON_Array *constants, const struct valk_module_summary *module)
{
   for (size_t i = 0; module && i < module->constant_count; i++) {
      const struct valk_constant *constant = &module->constants[i];
      JSON_Object *out = append_object(constants);
      json_object_set_number(out, "id", constant->id);
      set_text(out, "name", constant->name);
      set_text(out, "type", constant->type);
      set_text(out, "default", constant->default_value);
      set_text(out, "value", constant->value);
      json_object_set_boolean(out, "is_set", constant->is_set);
   }
}

/* With this, no call of parson's can fail. */
static void *
allocate_bytes(size_t size_B)
{
   return allocate(size_B, 1);
}

void
print_json(const struct request *request, const struct shaders *shaders)
{
   json_set_allocation_functions(allocate_bytes, free);
   json_set_escape_slashes(false);

   JSON_Value *root = json_value_init_object();
   json_object_set_number(json_object(root), "format", JSON_FORMAT);
   set_text(json_object(root), "version", valk_version());
   set_text(json_object(root), "gpu", "Mali-G57");
   json_object_set_boolean(json_object(root), "linked",
                           request->links && shaders->each[0].binary && !shaders->is_apart);

   JSON_Array *list = set_array(json_object(root), "shaders");
   for (const struct shader *shader = shaders->each; shader < shaders->each + shaders->count;
        shader++) {
      JSON_Object *out = append_object(list);
      set_text(out, "file", shader->name);
      if (shader->binary)
         write_shader(out, shader, request);
      write_constants(set_array(out, "constants"), shader->module);
   }

   char *text = json_serialize_to_string_pretty(root);
   if (!text)
      give_up("the JSON would be too large");
   puts(text);
   json_free_serialized_string(text);
   json_value_free(root);
}
