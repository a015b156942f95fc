/* SPDX-License-Identifier: MIT */

#include "tests/backend/parse.h"

#include <stdlib.h>

#include "tests/harness/check.h"

#define MOST_BLOCKS  32
#define MOST_SOURCES 16

struct vh_shader *
create_shader(void)
{
   struct vh_shader *shader = check_keep(rzalloc(NULL, struct vh_shader));
   *shader = (struct vh_shader){shader, linear_context(shader), MESA_SHADER_COMPUTE};
   util_dynarray_init(&shader->definitions, shader);
   return shader;
}

char *
begin_text(const char *start)
{
   /* It moves as it grows, and its owner does not. */
   return ralloc_strdup(check_keep(ralloc(NULL, char)), start);
}

static unsigned
find_name(const char *const *names, unsigned count, const char *name)
{
   for (unsigned i = 0; i < count; i++) {
      if (names[i] != NULL && strcmp(names[i], name) == 0)
         return i;
   }
   FAIL("\"%s\" is unknown", name);
}

static enum vh_op
find_op(const char *name)
{
   const char *names[VH_OP_COUNT];
   for (unsigned op = 0; op < VH_OP_COUNT; op++)
      names[op] = vh_ops[op].name;
   return find_name(names, VH_OP_COUNT, name);
}

static struct vh_operand
parse_word(const char *text)
{
   static const char prefixes[] = {
      [VH_NOTHING] = '_',  [VH_VALUE] = '%',   [VH_REGISTER] = 'r', [VH_IMMEDIATE] = '#',
      [VH_CONSTANT] = '0', [VH_UNIFORM] = 'u', [VH_SPECIAL] = 's'};
   const char *prefix = memchr(prefixes, text[0], sizeof(prefixes));
   CHECK_MSG(prefix != NULL, "\"%s\" is no operand", text);
   if (*prefix != '0')
      return vh_operand(prefix - prefixes, strtoul(text + 1, NULL, 0));

   for (uint32_t index = 0; index < VH_CONSTANT_COUNT; index++) {
      if (vh_constants[index] == strtoul(text, NULL, 0))
         return vh_operand(VH_CONSTANT, index);
   }
   FAIL("%s is not in the table of constants", text);
}

static struct vh_operand
parse_operand(char *text)
{
   static const char *const suffixes[] = {"",   "h0",  "h1",  "h10", "b0",  "b1", "b2",
                                          "b3", "b01", "b23", "abs", "neg", "not"};
   const bool is_last_use = text[0] == '^';
   text += is_last_use;
   struct vh_operand operand = parse_word(strsep(&text, "."));
   operand.is_last_use = is_last_use;
   while (text != NULL) {
      const unsigned suffix = find_name(suffixes, ARRAY_SIZE(suffixes), strsep(&text, "."));
      if (suffix < VH_SWIZZLE_COUNT)
         operand.swizzle = suffix;
      else
         operand.modifiers |= 1 << (suffix - VH_SWIZZLE_COUNT);
   }
   return operand;
}

/* What selection would have said, which the text does not show. */
static void
describe_effects(struct vh_instr *instr)
{
   const struct vh_op_info *info = &vh_ops[instr->op];
   if (strncmp(info->name, "LOAD", 4) == 0)
      instr->access = VH_READS;
   else if (strncmp(info->name, "STORE", 5) == 0 || strncmp(info->name, "ATOM", 4) == 0)
      instr->access = VH_WRITES;
   instr->is_ordered = instr->access != VH_NO_ACCESS || instr->op == VH_BRANCHZ ||
                       instr->op == VH_FENCE || info->unit == VH_UNIT_NONE;

   instr->staging_count = info->staging_start != 0 ? instr->source_count : 0;
   for (unsigned s = 0; s < info->source_count && instr->staging_count > 0; s++)
      instr->staging_count -= 1 + info->sources[s].is_pair;
}

static char *
next_token(char **rest)
{
   return strtok_r(NULL, " ", rest);
}

struct vh_instr *
parse_instr(struct vh_shader *shader, const char *text)
{
   char *rest, *token = strtok_r(linear_strdup(shader->arena, text), " ", &rest);
   uint32_t dest = 0, dest_count = 0;
   for (; token[0] == '%' || token[0] == 'r'; token = next_token(&rest))
      dest = parse_word(token).index - dest_count++;

   struct vh_instr *instr =
      vh_create(shader, find_op(dest_count > 0 ? next_token(&rest) : token), MOST_SOURCES);
   instr->dest = dest;
   instr->dest_count = dest_count;
   instr->source_count = 0;
   while ((token = next_token(&rest)) != NULL) {
      const char *name = strchr(token, '=') != NULL ? strsep(&token, "=") : NULL;
      if (name != NULL)
         vh_set(instr, find_name(vh_field_names, VH_FIELD_COUNT, name), strtoul(token, NULL, 0));
      else if (token[0] == '.')
         instr->flow = find_name(vh_flow_names, ARRAY_SIZE(vh_flow_names), token + 1);
      else
         instr->sources[instr->source_count++] = parse_operand(token);
   }
   describe_effects(instr);
   return instr;
}

static void
add_instr(struct vh_shader *shader, struct vh_block *block, const char *text, bool is_allocated)
{
   struct vh_instr *instr = parse_instr(shader, text);
   list_addtail(&instr->link, is_allocated ? &block->code : &block->instrs);
   if (is_allocated) {
      instr->origin = vh_clone(shader, instr);
      return;
   }

   vh_foreach_dest(value, instr) {
      while (vh_value_count(shader) <= value)
         util_dynarray_append(&shader->definitions, struct vh_instr *, instr);
      *util_dynarray_element(&shader->definitions, struct vh_instr *, value) = instr;
   }
}

static struct vh_block *
parse_heading(struct vh_shader *shader, char *text)
{
   const uint32_t index = strtoul(text, &text, 10);
   CHECK(index < MOST_BLOCKS);
   struct vh_block *block = shader->blocks[index];
   shader->block_count = index + 1;
   for (unsigned i = 0; i < 2 && (text = strchr(text, '>')) != NULL; i++) {
      struct vh_block *next = block->successors[i] = shader->blocks[strtoul(text + 1, &text, 10)];
      util_dynarray_append(&next->predecessors, struct vh_block *, block);
      if (next->index <= index)
         next->loop_last = block;
   }
   return block;
}

static void
find_nesting(const struct vh_shader *shader)
{
   struct vh_block *loop = NULL;
   uint32_t farthest = 0;
   vh_foreach_block(block, shader) {
      while (loop != NULL && loop->loop_last->index < block->index)
         loop = loop->outer_loop;
      if (block->loop_last != NULL) {
         block->outer_loop = loop;
         loop = block;
      }
      block->loop = loop;
      block->is_top_level = loop == NULL && farthest <= block->index;
      for (unsigned i = 0; i < 2 && block->successors[i] != NULL; i++)
         farthest = MAX2(farthest, block->successors[i]->index);
   }
}

struct vh_shader *
parse_shader(const char *text, bool is_allocated)
{
   struct vh_shader *shader = create_shader();
   shader->blocks = vh_array(shader, struct vh_block *, MOST_BLOCKS);
   shader->block_count = 1;
   for (uint32_t index = 0; index < MOST_BLOCKS; index++) {
      struct vh_block *block = shader->blocks[index] = vh_array(shader, struct vh_block, 0);
      block->index = index;
      list_inithead(&block->instrs);
      list_inithead(&block->code);
      util_dynarray_init(&block->predecessors, shader);
   }

   struct vh_block *block = shader->blocks[0];
   for (char *rest = linear_strdup(shader->arena, text); rest != NULL;) {
      char *line = strsep(&rest, ";\n");
      line += strspn(line, " ");
      if (strncmp(line, "block", 5) == 0)
         block = parse_heading(shader, line + 5);
      else if (line[0] != '\0')
         add_instr(shader, block, line, is_allocated);
   }
   find_nesting(shader);
   return shader;
}
