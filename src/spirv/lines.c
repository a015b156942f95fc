/* SPDX-License-Identifier: MIT */
/* The reader passes over debug instructions, so nothing here trusts their operands. */

#include "src/spirv/lines.h"

#include <stdlib.h>
#include <string.h>

#include "util/hash_table.h"
#include "util/ralloc.h"

#define HEADER_WORDS 5

/* NonSemantic.Shader.DebugInfo.100. */
#define DEBUG_SOURCE           35
#define DEBUG_SOURCE_CONTINUED 102
#define DEBUG_LINE             103
#define DEBUG_NO_LINE          104

/* A minified shader is all one line. */
#define MOST_TEXT_B 160

#define SPACE " \t\r\f\v"

static const uint32_t *
next(const uint32_t *words)
{
   return words + (*words >> 16);
}

static SpvOp
opcode_of(const uint32_t *words)
{
   return *words & SpvOpCodeMask;
}

/* 0 if the instruction, which may be NULL, has no such word. */
static uint32_t
word_at(const uint32_t *words, uint32_t index)
{
   return words && index < *words >> 16 ? words[index] : 0;
}

static const char *
string_at(const uint32_t *words, uint32_t index)
{
   const uint32_t count = words ? *words >> 16 : 0;
   return index < count && memchr(&words[index], 0, (count - index) * sizeof(*words))
             ? (const char *)&words[index]
             : NULL;
}

static const struct vspv_def *
find_def(const struct vspv_module *module, uint32_t id)
{
   return id < module->id_bound ? module->defs[id] : NULL;
}

/* The instruction that defines an id, if it has this opcode. */
static const uint32_t *
definition(const struct vspv_module *module, uint32_t id, SpvOp opcode)
{
   const struct vspv_def *def = find_def(module, id);
   return def && def->inst->opcode == opcode ? def->inst->words : NULL;
}

static const char *
string_of(const struct vspv_module *module, uint32_t id)
{
   return string_at(definition(module, id, SpvOpString), 2);
}

static bool
is_debug_info(const struct vspv_module *module, const uint32_t *words, uint32_t instruction)
{
   if (opcode_of(words) != SpvOpExtInst || word_at(words, 4) != instruction)
      return false;

   const struct vspv_def *set = find_def(module, words[3]);
   return set && set->kind == VSPV_DEF_IMPORT && set->import == VSPV_IMPORT_DEBUG_INFO;
}

/* Returns whether the instruction changes the line of those after it. */
static bool
follow(const struct vspv_module *module, const uint32_t *words, struct vspv_line *line)
{
   if (opcode_of(words) == SpvOpLine) {
      *line = (struct vspv_line){string_of(module, word_at(words, 1)), word_at(words, 2)};
   } else if (is_debug_info(module, words, DEBUG_LINE)) {
      const uint32_t *source = definition(module, word_at(words, 5), SpvOpExtInst);
      *line = (struct vspv_line){string_of(module, word_at(source, 5)),
                                 word_at(definition(module, word_at(words, 6), SpvOpConstant), 3)};
   } else if (opcode_of(words) == SpvOpNoLine || opcode_of(words) == SpvOpLabel ||
              is_debug_info(module, words, DEBUG_NO_LINE)) {
      *line = (struct vspv_line){0};
   } else {
      return false;
   }
   return true;
}

struct vspv_line
vspv_find_line(const struct vspv_module *module, const struct vspv_inst *inst)
{
   struct vspv_line line = {0};
   for (const uint32_t *words = module->words + HEADER_WORDS; words < inst->words;
        words = next(words))
      follow(module, words, &line);
   return line;
}

struct listing {
   void *mem_ctx;
   struct util_dynarray *lines;

   /* By name, and then by number: the index of a line, plus one. */
   struct hash_table *files;
};

static uint32_t
find_listed(const struct hash_entry *file, uint32_t number)
{
   return file ? (uintptr_t)_mesa_hash_table_u64_search(file->data, number) : 0;
}

static uint32_t
list_line(struct listing *listing, struct vspv_line line)
{
   const char *name = line.file ?: "";
   struct hash_entry *file = _mesa_hash_table_search(listing->files, name);
   if (!file)
      file = _mesa_hash_table_insert(listing->files, ralloc_strdup(listing->mem_ctx, name),
                                     _mesa_hash_table_u64_create(listing->files));

   if (!find_listed(file, line.number)) {
      line.file = name[0] ? file->key : NULL;
      util_dynarray_append(listing->lines, struct vspv_line, line);
      const uintptr_t count = util_dynarray_num_elements(listing->lines, struct vspv_line);
      _mesa_hash_table_u64_insert(file->data, line.number, (void *)count);
   }
   return find_listed(file, line.number);
}

static const char *
copy_text(void *mem_ctx, const char *text)
{
   text += strspn(text, SPACE);
   size_t length = strlen(text);
   while (length > 0 && strchr(SPACE, text[length - 1]))
      length--;

   /* The cut falls between two characters of UTF-8. */
   size_t kept = MIN2(length, MOST_TEXT_B);
   while (kept > 0 && (text[kept] & 0xc0) == 0x80)
      kept--;

   char *copy = ralloc_asprintf(mem_ctx, "%.*s%s", (int)kept, text, kept < length ? "..." : "");
   for (char *tab = copy; (tab = strchr(tab, '\t'));)
      *tab = ' ';
   return copy;
}

/* Lines are numbered as `#line 7 "name"` says, which glslang itself puts before a source. */
static bool
follow_directive(const struct listing *listing, char *text, const struct hash_entry **file,
                 uint32_t *number)
{
   text += strspn(text, SPACE);
   if (*text++ != '#')
      return false;
   text += strspn(text, SPACE);
   if (strncmp(text, "line", strlen("line")) != 0)
      return false;

   *number = strtoul(text + strlen("line"), &text, 10);
   strsep(&text, "\"");
   if (text)
      *file = _mesa_hash_table_search(listing->files, strsep(&text, "\""));
   return true;
}

/* Gives the listed lines their text, and leaves `source` empty. */
static void
take_source(const struct listing *listing, const char *name, struct util_dynarray *source)
{
   util_dynarray_append(source, char, '\0');
   const struct hash_entry *file = _mesa_hash_table_search(listing->files, name ?: "");
   uint32_t number = 1;

   for (char *rest = source->size > 1 ? source->data : NULL, *text; (text = strsep(&rest, "\n"));) {
      if (follow_directive(listing, text, &file, &number))
         continue;

      const uint32_t listed = find_listed(file, number++);
      if (listed)
         util_dynarray_element(listing->lines, struct vspv_line, listed - 1)->text =
            copy_text(listing->mem_ctx, text);
   }
   util_dynarray_clear(source);
}

static const char *
source_in(const struct vspv_module *module, const uint32_t *words)
{
   return opcode_of(words) == SpvOpSource              ? string_at(words, 4)
          : opcode_of(words) == SpvOpSourceContinued   ? string_at(words, 1)
          : is_debug_info(module, words, DEBUG_SOURCE) ? string_of(module, word_at(words, 6))
          : is_debug_info(module, words, DEBUG_SOURCE_CONTINUED)
             ? string_of(module, word_at(words, 5))
             : NULL;
}

static void
find_texts(const struct vspv_module *module, const struct listing *listing)
{
   const char *name = NULL;
   struct util_dynarray source;
   util_dynarray_init(&source, listing->files);

   const uint32_t *end = module->words + module->word_count;
   for (const uint32_t *words = module->words + HEADER_WORDS; words < end; words = next(words)) {
      if (opcode_of(words) == SpvOpSource || is_debug_info(module, words, DEBUG_SOURCE)) {
         take_source(listing, name, &source);
         name = string_of(module, word_at(words, opcode_of(words) == SpvOpSource ? 3 : 5));
      }

      const char *part = source_in(module, words);
      if (part && part[0])
         memcpy(util_dynarray_grow(&source, char, strlen(part)), part, strlen(part));
   }
   take_source(listing, name, &source);
}

const uint32_t *
vspv_list_lines(const struct vspv_module *module, struct util_dynarray *lines, void *mem_ctx)
{
   struct listing listing = {
      mem_ctx, lines, _mesa_hash_table_create(mem_ctx, _mesa_hash_string, _mesa_key_string_equal)};
   uint32_t *table = rzalloc_array(mem_ctx, uint32_t, module->word_count), current = 0;

   const uint32_t *end = module->words + module->word_count;
   for (const uint32_t *words = module->words + HEADER_WORDS; words < end; words = next(words)) {
      struct vspv_line line;
      if (follow(module, words, &line))
         current = line.number ? list_line(&listing, line) : 0;
      table[words - module->words] = current;
   }
   find_texts(module, &listing);
   ralloc_free(listing.files);
   return table;
}
