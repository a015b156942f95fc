/* SPDX-License-Identifier: MIT */

#include <stdio.h>
#include <string.h>

#include "print.h"

const char *const unit_names[] = {
   [VALK_UNIT_FMA] = "FMA",       [VALK_UNIT_CVT] = "CVT",   [VALK_UNIT_SFU] = "SFU",
   [VALK_UNIT_LOAD_STORE] = "LS", [VALK_UNIT_VARYING] = "V", [VALK_UNIT_TEXTURE] = "T",
   [VALK_UNIT_NONE] = "-",
};

struct valk_report
report_of(const struct valk_binary *binary)
{
   struct valk_report report;
   if (valk_binary_report(binary, &report) != VALK_OK)
      run_out_of_memory();
   return report;
}

struct valk_instruction
instruction_of(const struct valk_binary *binary, const struct valk_program_report *program,
               uint32_t index)
{
   struct valk_instruction instruction;
   if (!valk_binary_instruction(binary, program->offset + (size_t)index * INSTRUCTION_B,
                                &instruction))
      run_out_of_memory();
   return instruction;
}

const char *
program_title(const struct valk_program_report *program)
{
   return strcmp(program->name, "position") == 0  ? "Position shader"
          : strcmp(program->name, "varying") == 0 ? "Varying shader"
                                                  : "Main shader";
}

void
print_unit_names(void)
{
   for (unsigned unit = 0; unit < VALK_UNIT_NONE; unit++)
      printf(" %7s", unit_names[unit]);
}

void
print_cycles(const double cycles[VALK_UNIT_NONE])
{
   for (unsigned unit = 0; unit < VALK_UNIT_NONE; unit++)
      printf(" %7.2f", cycles[unit]);
}

static void
print_cost(const char *name, const struct valk_cost *cost)
{
   printf("  %-14s", name);
   print_cycles(cost->cycles);
   printf("   %s\n", unit_names[cost->bound]);
}

static const char *
plural(uint32_t count)
{
   return count == 1 ? "" : "s";
}

static void
print_program(const struct valk_program_report *program)
{
   printf("\n%s: %u instruction%s", program_title(program), program->instructions,
          plural(program->instructions));
   if (program->loops > 0)
      printf(", %u loop%s", program->loops, plural(program->loops));

   printf("\n  %-14s", "Cycles");
   print_unit_names();
   printf("   Bound\n");
   print_cost("Total", &program->total);
   print_cost("Shortest path", &program->shortest_path);
   print_cost("Longest path", &program->longest_path);

   printf("  Registers: %u used of %u, %.0f%% occupancy\n", program->registers_used,
          program->registers, 100 * program->occupancy);
   if (program->arithmetic > 0)
      printf("  16-bit arithmetic: %.0f%%\n",
             100.0 * program->narrow_arithmetic / program->arithmetic);
   else
      printf("  16-bit arithmetic: no arithmetic\n");
}

static void
print_storage(const struct valk_report *report)
{
   const uint32_t *size = report->workgroup_size;
   if (report->stage == VALK_STAGE_COMPUTE)
      printf("Workgroup: %u x %u x %u threads, %u bytes shared\n", size[0], size[1], size[2],
             report->shared_bytes);
   printf("Uniform words: %u\n", report->uniform_words);
   printf("Stack: %u bytes, %u spill%s, %u fill%s\n", report->stack_bytes, report->spills,
          plural(report->spills), report->fills, plural(report->fills));
}

static void
print_pilot(const struct valk_binary *pilot, enum valk_stage stage)
{
   const uint32_t count = report_of(pilot).programs[0].instructions;
   printf("Pilot: %u instruction%s of uniform work, once for each %s\n", count, plural(count),
          stage == VALK_STAGE_COMPUTE ? "dispatch" : "draw");
}

void
print_report(const struct shader *shader)
{
   const struct valk_report report = report_of(shader->binary);
   const char *entry = entry_name(shader, report.stage);
   print_text(shader->name);
   printf(": %s shader", stage_name(report.stage));
   if (entry) {
      printf(" \"");
      print_text(entry);
      printf("\"");
   }
   printf(", for the Mali-G57\n");

   for (uint32_t i = 0; i < report.program_count; i++)
      print_program(&report.programs[i]);
   printf("\n");
   print_storage(&report);
   if (valk_binary_pilot(shader->binary))
      print_pilot(valk_binary_pilot(shader->binary), report.stage);
}

/* The name comes last, since its width on a terminal is not known. */
void
print_constants(const struct valk_module_summary *module)
{
   if (module->constant_count == 0) {
      printf("No specialization constants\n");
      return;
   }

   printf("Specialization constants:\n  %4s  %-8s %12s %12s  %s\n", "Id", "Type", "Default",
          "Value", "Name");
   for (size_t i = 0; i < module->constant_count; i++) {
      const struct valk_constant *constant = &module->constants[i];
      printf("  %4u  %-8s %12s %12s  ", constant->id, constant->type, constant->default_value,
             constant->value);
      print_text(constant->name ?: "-");
      printf("\n");
   }
}

void
print_notes(const struct request *request, const struct shaders *shaders)
{
   bool has_loops = false;
   for (size_t i = 0; i < shaders->count; i++) {
      const struct valk_report report = report_of(shaders->each[i].binary);
      has_loops |= report.programs[0].loops > 0 || report.programs[1].loops > 0;
   }

   printf("Cycles are one thread's on one core. LS is load/store, at a cache line for each "
          "thread;\nV is varying, and T texture.\n");
   if (has_loops)
      printf("A loop counts as one turn, and the shortest path leaves it as soon as it can.\n");
   if (request->is_standalone || !shaders->each[0].module)
      printf("This is standalone code: it has no pilot, and loads uniform buffers itself.\n");
   if (shaders->is_apart)
      printf("The driver compiles these two apart, and adds the epilog that writes the outputs.\n");
}
