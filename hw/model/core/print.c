/* SPDX-License-Identifier: MIT */
/* Instructions as text, for the messages of faults and for comparison with Mesa's disassembler. */

#include <inttypes.h>

#include "hw/model/core/instr.h"

static void
print_suffix(const struct model_value_names *values, unsigned value, FILE *out)
{
   if ((int)value == values->implied)
      return;

   const char *name = model_value_name(values, value);
   fprintf(out, ".%s", name ? name : "reserved");
}

static void
print_modifier(const struct model_instr *instr, const struct model_modifier_info *modifier,
               FILE *out)
{
   /* The list of staging registers shows these. */
   if (modifier->field == MODEL_FIELD_STAGING_REGISTER_COUNT ||
       modifier->field == MODEL_FIELD_STAGING_REGISTER_WRITE_COUNT)
      return;

   const unsigned value = model_instr_field(instr, modifier->field);
   if (modifier->values)
      print_suffix(modifier->values, value, out);
   else if (value)
      fprintf(out, ".%s", model_isa_field_names[modifier->field]);
}

static void
print_staging(struct model_staging staging, FILE *out)
{
   fputc('@', out);
   for (unsigned i = 0; i < staging.count; i++)
      fprintf(out, "%sr%u", i ? ":" : "", staging.base + i);
}

static void
print_source(const struct model_source *source, const struct model_source_info *info, FILE *out)
{
   switch (source->kind) {
   case MODEL_SOURCE_REGISTER:
      fprintf(out, "%sr%u", source->last_use ? "^" : "", source->index);
      break;
   case MODEL_SOURCE_UNIFORM:
      fprintf(out, "u%u", source->index);
      break;
   case MODEL_SOURCE_CONSTANT:
      fprintf(out, "0x%X", model_isa_constants[source->index]);
      break;
   case MODEL_SOURCE_SPECIAL: {
      const char *name = model_special_name(source->index / 2);
      fprintf(out, "%s.w%u", name ? name : "reserved", source->index % 2);
      break;
   }
   }

   fprintf(out, "%s%s", source->neg ? ".neg" : "", source->abs ? ".abs" : "");
   if (info->selections)
      print_suffix(info->selections, source->select, out);
   if (source->invert)
      fputs(".not", out);
}

static void
print_immediate(const struct model_instr *instr, enum model_field field, FILE *out)
{
   if (field == MODEL_FIELD_CONSTANT)
      fprintf(out, "#0x%X", model_instr_field(instr, field));
   else if (field == MODEL_FIELD_OFFSET && instr->info->signed_offset)
      fprintf(out, "offset:%d", model_instr_offset(instr));
   else
      fprintf(out, "%s:0x%X", model_isa_field_names[field], model_instr_field(instr, field));
}

static void
begin_operand(unsigned *operands, FILE *out)
{
   fputs((*operands)++ ? ", " : " ", out);
}

void
model_instr_print(const struct model_instr *instr, FILE *out)
{
   const struct model_op_info *info = instr->info;
   if (!info) {
      fprintf(out, "0x%016" PRIx64, instr->word);
      return;
   }

   fputs(info->name, out);
   for (unsigned m = 0; m < info->modifier_count; m++)
      print_modifier(instr, &info->modifiers[m], out);
   print_suffix(&model_isa_flow_names, instr->flow, out);

   unsigned operands = 0;
   if (info->has_dest) {
      static const char *const halves[] = {".none", ".h0", ".h1", ""};
      begin_operand(&operands, out);
      fprintf(out, "r%u%s", instr->dest, halves[instr->dest_halves]);
   }
   if (info->write.start) {
      begin_operand(&operands, out);
      print_staging(instr->write, out);
   }
   if (info->read.start) {
      begin_operand(&operands, out);
      print_staging(instr->read, out);
   }
   for (unsigned s = 0; s < info->source_count; s++) {
      begin_operand(&operands, out);
      print_source(&instr->src[s], &info->src[s], out);
   }
   for (unsigned i = 0; i < info->immediate_count; i++) {
      begin_operand(&operands, out);
      print_immediate(instr, info->modifiers[info->modifier_count + i].field, out);
   }
}
