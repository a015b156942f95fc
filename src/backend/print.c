/* SPDX-License-Identifier: MIT */
/* The IR as text. Fields show as the bits in which the encoding differs from its default. */

#include <inttypes.h>

#include "src/backend/ir.h"

static void
print_operand(FILE *out, struct vh_operand operand)
{
   static const char *const swizzles[VH_SWIZZLE_COUNT] = {"",    ".h0", ".h1", ".h10",
                                                          ".b0", ".b1", ".b2", ".b3"};
   static const char *const prefixes[] = {[VH_NOTHING] = "_",
                                          [VH_VALUE] = "%",
                                          [VH_REGISTER] = "r",
                                          [VH_UNIFORM] = "u",
                                          [VH_SPECIAL] = "s"};

   fputs(operand.is_last_use ? " ^" : " ", out);
   if (operand.kind == VH_IMMEDIATE)
      fprintf(out, "#0x%" PRIx32, operand.index);
   else if (operand.kind == VH_CONSTANT)
      fprintf(out, "0x%" PRIx32, vh_constants[operand.index]);
   else
      fprintf(out, "%s%" PRIu32, prefixes[operand.kind], operand.index);
   fprintf(out, "%s%s%s%s", swizzles[operand.swizzle], operand.modifiers & VH_ABS ? ".abs" : "",
           operand.modifiers & VH_NEG ? ".neg" : "", operand.modifiers & VH_NOT ? ".not" : "");
}

void
vh_print_instr(FILE *out, const struct vh_instr *instr, bool is_allocated)
{
   fputs("  ", out);
   vh_foreach_dest(dest, instr)
      print_operand(out, vh_operand(is_allocated ? VH_REGISTER : VH_VALUE, dest));
   fprintf(out, "%s %s", instr->dest_count > 0 ? " =" : "", vh_ops[instr->op].name);
   vh_foreach_source(source, instr) print_operand(out, *source);

   const uint64_t fields = instr->word ^ vh_ops[instr->op].template;
   if (fields != 0)
      fprintf(out, " [0x%" PRIx64 "]", fields);
   if (instr->flow != VH_FLOW_NONE)
      fprintf(out, " flow %u", instr->flow);
   fputc('\n', out);
}

void
vh_print(FILE *out, const struct vh_shader *shader, bool is_allocated)
{
   vh_foreach_block(block, shader)
   {
      fprintf(out, "block %" PRIu32, block->index);
      for (unsigned i = 0; i < 2 && block->successors[i] != NULL; i++)
         fprintf(out, " -> %" PRIu32, block->successors[i]->index);
      fputc('\n', out);

      const struct list_head *list = is_allocated ? &block->code : &block->instrs;
      vh_foreach_instr(instr, list) vh_print_instr(out, instr, is_allocated);
   }
}
