/* SPDX-License-Identifier: MIT */
/* The IR as text. A field shows only if it differs from its default, and the flow comes last. */

#include <inttypes.h>

#include "src/backend/ir.h"

static void
print_operand(FILE *out, struct vh_operand operand)
{
   static const char *const swizzles[VH_SWIZZLE_COUNT] = {"",    ".h0", ".h1", ".h10", ".b0",
                                                          ".b1", ".b2", ".b3", ".b01", ".b23"};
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
   vh_foreach_source(source, instr)
      print_operand(out, *source);

   const struct vh_instr plain = {.op = instr->op, .word = vh_ops[instr->op].template};
   for (enum vh_field field = 0; field < VH_FIELD_COUNT; field++) {
      const uint32_t value = vh_get(instr, field);
      if (value != vh_get(&plain, field))
         fprintf(out, value > UINT16_MAX ? " %s=0x%x" : " %s=%u", vh_field_names[field], value);
   }
   if (instr->flow != VH_FLOW_NONE)
      fprintf(out, " .%s", vh_flow_names[instr->flow]);
   fputc('\n', out);
}

void
vh_print(FILE *out, const struct vh_shader *shader, bool is_allocated)
{
   vh_foreach_block(block, shader) {
      fprintf(out, "block %" PRIu32, block->index);
      const bool is_laid_out = block->next != NULL || block->target != NULL;
      for (unsigned i = 0; i < 2; i++) {
         const struct vh_block *laid_out = i == 0 ? block->next : block->target;
         const struct vh_block *next = is_laid_out ? laid_out : block->successors[i];
         if (next != NULL)
            fprintf(out, " -> %" PRIu32, next->index);
      }
      fputc('\n', out);

      const struct list_head *list = is_allocated ? &block->code : &block->instrs;
      vh_foreach_instr(instr, list)
         vh_print_instr(out, instr, is_allocated);
   }
}
