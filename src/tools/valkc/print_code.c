/* SPDX-License-Identifier: MIT */
/* The code beside its source: instruction by instruction, and line by line. */

#include <stdio.h>
#include <string.h>

#include "print.h"

/* A line of the source, and what its instructions cost. */
struct line {
   const char *file, *source;
   uint32_t number;
   double cycles[VALK_UNIT_NONE + 1];
};

typedef void (*print_program_fn)(const struct valk_binary *binary,
                                 const struct valk_program_report *program);

static struct line
line_of(const struct valk_instruction *instruction)
{
   struct line line = {instruction->file ?: "source", instruction->source, instruction->line};
   line.cycles[instruction->unit] = instruction->cycles;
   return line;
}

/* What has no line comes last. */
static int
compare_lines(const void *first, const void *second)
{
   const struct line *a = first, *b = second;
   if (a->number == 0 || b->number == 0)
      return (a->number == 0) - (b->number == 0);
   return strcmp(a->file, b->file) ?: (a->number > b->number) - (a->number < b->number);
}

static void
print_line(const struct line *line)
{
   if (line->number == 0) {
      printf("(no line)\n");
      return;
   }

   print_text(line->file);
   printf(":%u%s", line->number, line->source ? "  " : "");
   print_text(line->source ?: "");
   printf("\n");
}

/* The index in the program of a branch's target, or the count of instructions if it has none. */
static uint32_t
target_of(const struct valk_instruction *instruction, const struct valk_program_report *program)
{
   const size_t index = (instruction->target - program->offset) / INSTRUCTION_B;
   return instruction->is_branch && index < program->instructions ? index : program->instructions;
}

struct label {
   uint32_t number; /* or 0 */
   bool starts_loop;
};

/* By instruction, and then one that is never printed. */
static struct label *
find_labels(const struct valk_binary *binary, const struct valk_program_report *program)
{
   struct label *labels = allocate(program->instructions + 1, sizeof(*labels));
   for (uint32_t i = 0; i < program->instructions; i++) {
      const struct valk_instruction instruction = instruction_of(binary, program, i);
      const uint32_t target = target_of(&instruction, program);
      labels[target].number = target < program->instructions;
      labels[target].starts_loop |= target <= i;
   }

   for (uint32_t i = 0, count = 0; i < program->instructions; i++)
      labels[i].number = labels[i].number ? ++count : 0;
   return labels;
}

static void
annotate_program(const struct valk_binary *binary, const struct valk_program_report *program)
{
   struct label *labels = find_labels(binary, program);
   struct line shown = {0};

   for (uint32_t i = 0; i < program->instructions; i++) {
      const struct valk_instruction instruction = instruction_of(binary, program, i);
      const struct line line = line_of(&instruction);
      if (labels[i].number) {
         printf("L%u:%s\n", labels[i].number, labels[i].starts_loop ? "  ; loop" : "");
         shown.number = 0;
      }
      if (line.number != 0 && compare_lines(&line, &shown) != 0) {
         printf("  ; ");
         print_line(&line);
         shown = line;
      }

      printf("  %6u  %-3s  %s", i, unit_names[instruction.unit], instruction.text);
      if (labels[target_of(&instruction, program)].number)
         printf("  -> L%u", labels[target_of(&instruction, program)].number);
      printf("\n");
   }
   free(labels);
}

static void
print_program_lines(const struct valk_binary *binary, const struct valk_program_report *program)
{
   struct line *lines = allocate(program->instructions, sizeof(*lines));
   for (uint32_t i = 0; i < program->instructions; i++) {
      const struct valk_instruction instruction = instruction_of(binary, program, i);
      lines[i] = line_of(&instruction);
   }
   qsort(lines, program->instructions, sizeof(*lines), compare_lines);

   print_unit_names();
   printf("  Line\n");
   for (struct line *line = lines, *end = lines + program->instructions; line < end; line++) {
      if (line + 1 < end && compare_lines(line, line + 1) == 0) {
         for (unsigned unit = 0; unit < VALK_UNIT_NONE; unit++)
            line[1].cycles[unit] += line->cycles[unit];
      } else {
         print_cycles(line->cycles);
         printf("  ");
         print_line(line);
      }
   }
   free(lines);
}

static void
print_programs(const struct valk_binary *binary, print_program_fn print)
{
   const struct valk_report report = report_of(binary);
   for (uint32_t i = 0; i < report.program_count; i++) {
      printf("%s%s:\n", i > 0 ? "\n" : "", program_title(&report.programs[i]));
      print(binary, &report.programs[i]);
   }

   const struct valk_binary *pilot = valk_binary_pilot(binary);
   if (pilot) {
      const struct valk_report pilot_report = report_of(pilot);
      printf("\nPilot:\n");
      print(pilot, &pilot_report.programs[0]);
   }
}

void
print_annotated(const struct shader *shader)
{
   print_programs(shader->binary, annotate_program);
}

/* Also true if there is no code to have them. */
static bool
has_lines(const struct valk_binary *binary)
{
   const struct valk_report report = report_of(binary);
   for (const struct valk_program_report *program = report.programs;
        program < report.programs + report.program_count; program++) {
      for (uint32_t i = 0; i < program->instructions; i++) {
         if (instruction_of(binary, program, i).line != 0)
            return true;
      }
   }
   return report.programs[0].instructions == 0;
}

void
print_lines(const struct shader *shader)
{
   if (!has_lines(shader->binary))
      complain("warning: %s has no source lines; make it with -g (glslc, glslang, slangc) or -Zi "
               "(dxc)",
               shader->name);
   print_programs(shader->binary, print_program_lines);
}
