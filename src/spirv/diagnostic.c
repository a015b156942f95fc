/* SPDX-License-Identifier: MIT */
/* Says where a module is wrong. The source line is only looked for once it is needed. */

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "src/spirv/grammar.h"
#include "src/spirv/lines.h"

#define NAME_SIZE_B 64

const char *
vspv_escape(char *out, size_t size_B, const char *text)
{
   const size_t room_B = size_B - sizeof("\\xNN...");
   size_t used_B = 0;

   for (; *text && used_B <= room_B; text++) {
      const unsigned char byte = *text;
      if (byte == '\\' || byte == '"')
         used_B += sprintf(out + used_B, "\\%c", byte);
      else if (byte < ' ' || byte > '~')
         used_B += sprintf(out + used_B, "\\x%02x", byte);
      else
         out[used_B++] = *text;
   }
   const char *end = *text ? "..." : "";
   memcpy(out + used_B, end, strlen(end) + 1);
   return out;
}

static void
describe_place(const struct vspv_module *module, const struct vspv_inst *inst,
               struct vspv_diagnostic *diagnostic, FILE *out)
{
   char text[NAME_SIZE_B];
   const struct vspv_term *op = vspv_find_op(inst->opcode);
   const uint32_t id_word = !op                                       ? 0
                            : op->section == VSPV_SECTION_ANNOTATIONS ? 1
                                                                      : vspv_result_word(op);
   const struct vspv_line line = vspv_find_line(module, inst);

   diagnostic->instruction = vspv_opcode_name(inst->opcode);
   diagnostic->word_offset = inst->words - module->words;
   diagnostic->id = id_word && id_word < inst->word_count ? inst->words[id_word] : 0;
   diagnostic->line = line.number;

   if (line.number)
      fprintf(out, "%s:%u: ", vspv_escape(text, sizeof(text), line.file ?: "source"), line.number);
   fprintf(out, "word %u, %s", diagnostic->word_offset, diagnostic->instruction);
   if (diagnostic->id)
      fprintf(out, " %%%u", diagnostic->id);

   const struct vspv_def *def =
      diagnostic->id < module->id_bound ? vspv_def(module, diagnostic->id) : NULL;
   if (def && def->name && def->name[0])
      fprintf(out, " \"%s\"", vspv_escape(text, sizeof(text), def->name));
   fputs(": ", out);
}

/* A rule that ends in a number is a VUID, and one that lacks the prefix a standalone one. */
static void
name_rule(struct vspv_diagnostic *diagnostic, const char *rule)
{
   const char last = rule[strlen(rule) - 1];
   const bool is_short_vuid = last >= '0' && last <= '9' && strncmp(rule, "VUID-", 5) != 0;
   snprintf(diagnostic->rule, sizeof(diagnostic->rule), "%s%s",
            is_short_vuid ? "VUID-StandaloneSpirv-" : "", rule);
}

bool
vspv_refuse(const struct vspv_module *module, const struct vspv_inst *inst,
            struct vspv_diagnostic *diagnostic, enum vspv_status status, const char *rule,
            const char *format, ...)
{
   *diagnostic = (struct vspv_diagnostic){.status = status};
   name_rule(diagnostic, rule);

   FILE *out = fmemopen(diagnostic->text, sizeof(diagnostic->text) - 1, "w");
   if (!out)
      return false;
   if (inst)
      describe_place(module, inst, diagnostic, out);

   va_list arguments;
   va_start(arguments, format);
   vfprintf(out, format, arguments);
   va_end(arguments);
   fprintf(out, " [%s]", diagnostic->rule);
   fclose(out);
   return false;
}
