/* SPDX-License-Identifier: MIT */
/* Says where a module is wrong. The source line is only looked for once it is needed. */

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "src/spirv/grammar.h"
#include "src/spirv/module.h"

#define HEADER_WORDS 5
#define NAME_SIZE_B  64

/* NonSemantic.Shader.DebugInfo.100. */
#define DEBUG_LINE    103
#define DEBUG_NO_LINE 104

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

static const struct vspv_def *
find_def(const struct vspv_module *module, uint32_t id)
{
   return id < module->id_bound ? module->defs[id] : NULL;
}

/* Word `index` of the instruction that defines an id, if that has this opcode. */
static const uint32_t *
word_of(const struct vspv_module *module, uint32_t id, SpvOp opcode, uint32_t index)
{
   const struct vspv_def *def = find_def(module, id);
   return def && def->inst->opcode == opcode && index < def->inst->word_count
             ? &def->inst->words[index]
             : NULL;
}

struct source_place {
   const char *file;
   uint32_t line;
};

static void
follow_debug_info(const struct vspv_module *module, const uint32_t *words, uint32_t count,
                  struct source_place *place)
{
   const struct vspv_def *set = count >= 5 ? find_def(module, words[3]) : NULL;
   if (!set || set->kind != VSPV_DEF_IMPORT || set->import != VSPV_IMPORT_DEBUG_INFO)
      return;

   if (words[4] == DEBUG_LINE && count >= 7) {
      const uint32_t *file = word_of(module, words[5], SpvOpExtInst, 5);
      const uint32_t *line = word_of(module, words[6], SpvOpConstant, 3);
      *place = (struct source_place){
         file ? (const char *)word_of(module, *file, SpvOpString, 2) : NULL, line ? *line : 0};
   } else if (words[4] == DEBUG_NO_LINE) {
      *place = (struct source_place){0};
   }
}

/* Every instruction before `inst` is well formed. */
static struct source_place
find_source_place(const struct vspv_module *module, const struct vspv_inst *inst)
{
   struct source_place place = {0};
   for (const uint32_t *words = module->words + HEADER_WORDS; words < inst->words;
        words += *words >> 16) {
      const SpvOp opcode = *words & SpvOpCodeMask;
      if (opcode == SpvOpLine)
         place = (struct source_place){(const char *)word_of(module, words[1], SpvOpString, 2),
                                       words[2]};
      else if (opcode == SpvOpNoLine || opcode == SpvOpLabel)
         place = (struct source_place){0};
      else if (opcode == SpvOpExtInst)
         follow_debug_info(module, words, *words >> 16, &place);
   }
   return place;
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
   const struct source_place place = find_source_place(module, inst);

   diagnostic->instruction = vspv_opcode_name(inst->opcode);
   diagnostic->word_offset = inst->words - module->words;
   diagnostic->id = id_word && id_word < inst->word_count ? inst->words[id_word] : 0;
   diagnostic->line = place.line;

   if (place.line)
      fprintf(out, "%s:%u: ", vspv_escape(text, sizeof(text), place.file ?: "source"), place.line);
   fprintf(out, "word %u, %s", diagnostic->word_offset, diagnostic->instruction);
   if (diagnostic->id)
      fprintf(out, " %%%u", diagnostic->id);

   const struct vspv_def *def = find_def(module, diagnostic->id);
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
