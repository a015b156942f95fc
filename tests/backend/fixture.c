/* SPDX-License-Identifier: MIT */

#include "tests/backend/fixture.h"

#include <stdlib.h>

/* Prints one instruction or, with NULL, the shader. */
static const char *
print_line(const struct vh_shader *shader, const struct vh_instr *instr, bool is_allocated)
{
   char *text, *rest;
   size_t size_B;
   FILE *out = open_memstream(&text, &size_B);
   CHECK(out != NULL);
   if (instr != NULL)
      vh_print_instr(out, instr, is_allocated);
   else
      vh_print(out, shader, is_allocated);
   fclose(out);

   char *joined = ralloc_strdup(shader->memory, "");
   for (char *line = strtok_r(text, "\n", &rest); line != NULL;
        line = strtok_r(NULL, "\n", &rest)) {
      if (strcmp(line, "block 0") != 0)
         ralloc_asprintf_append(&joined, "%s%s", *joined ? "; " : "", line + strspn(line, " "));
   }
   free(text);
   return joined;
}

const char *
describe(const struct vh_shader *shader, bool is_allocated)
{
   return print_line(shader, NULL, is_allocated);
}

void
check_change(const struct vh_shader *shader, bool is_allocated, const struct change *change)
{
   CHECK_STR(describe(shader, is_allocated), change->after ?: change->before);
}

void
check_sound(struct vh_fault fault)
{
   CHECK_MSG(fault.condition == NULL, "block %u breaks the rule that %s", fault.block->index,
             fault.condition);
}

void
replace_instr(struct vh_shader *shader, bool is_allocated, const char *old, const char *new)
{
   struct vh_instr *found = NULL;
   vh_foreach_block(block, shader) {
      struct list_head *list = is_allocated ? &block->code : &block->instrs;
      vh_foreach_instr(instr, list) {
         if (strcmp(print_line(shader, instr, is_allocated), old) == 0) {
            CHECK_MSG(found == NULL, "\"%s\" is there twice", old);
            found = instr;
         }
      }
   }
   CHECK_MSG(found != NULL, "\"%s\" is not in \"%s\"", old, describe(shader, is_allocated));

   if (new[0] != '\0') {
      struct vh_instr *instr = parse_instr(shader, new);
      instr->origin = found->origin;
      list_add(&instr->link, &found->link);
   }
   list_del(&found->link);
}

struct vh_shader *
finish_code(const char *text, gl_shader_stage stage, bool waits_at_once)
{
   struct vh_shader *shader = parse_shader(text, true);
   shader->stage = stage;
   shader->registers = shader->preloads = UINT64_MAX;
   vh_lay_out(shader);
   vh_mark_last_uses(shader);
   vh_insert_waits(shader, waits_at_once);
   if (stage == MESA_SHADER_FRAGMENT)
      vh_end_helpers(shader);

   check_sound(vh_check_flow(shader));
   check_sound(vh_check_hazards(shader));
   return shader;
}
