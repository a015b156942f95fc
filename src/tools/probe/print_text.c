/* SPDX-License-Identifier: MIT */

#include <string.h>

#include "src/tools/probe/report.h"

/* The JSON has them all. */
#define SHOWN_DIFFERENCES 6

void
probe_print_machine(const struct probe_machine *machine)
{
   const struct valk_gpu_info *gpu = &machine->gpu;
   printf("GPU:     Mali-G57 MC%u, id 0x%x, revision 0x%x, core ids below %u, at %s\n",
          gpu->core_count, gpu->product_id, gpu->revision, gpu->core_id_range, machine->node);
   printf("Kernel:  %s %s on %s, panfrost %s\n", machine->system.sysname, machine->system.release,
          machine->system.machine, machine->panfrost);
   if (machine->board[0])
      printf("Board:   %s\n", machine->board);
   printf("Valk:    %s\n\n", VALK_VERSION);
}

static void
print_difference(const struct probe_difference *difference)
{
   if (difference->trial[0])
      printf("   %s\n", difference->trial);
   printf("      word %zu of %s is 0x%08x, and 0x%08x on the model; %zu of %zu differ\n",
          difference->word, difference->subject, difference->device, difference->model,
          difference->differing_words, difference->word_count);
   if (difference->has_operands) {
      const uint32_t *operands = difference->operands;
      printf("      with r4 to r7 as 0x%08x 0x%08x 0x%08x 0x%08x\n", operands[0], operands[1],
             operands[2], operands[3]);
   }
}

void
probe_print_result(const struct probe_result *result)
{
   printf("%s\n", probe_outcome_name(result->outcome));
   for (const char *line = result->reason; line && *line; line += strspn(line, "\n")) {
      const int length = (int)strcspn(line, "\n");
      printf("   %.*s\n", length, line);
      line += length;
   }

   unsigned count = 0;
   util_dynarray_foreach(&result->differences, struct probe_difference, difference) {
      if (count++ < SHOWN_DIFFERENCES)
         print_difference(difference);
   }
   if (count > SHOWN_DIFFERENCES)
      printf("   and %u more trials\n", count - SHOWN_DIFFERENCES);
}

void
probe_print_rows(const struct probe_report *report)
{
   unsigned counts[PROBE_OUTCOMES] = {0};
   putchar('\n');
   for (const struct model_graded_pattern *row = model_graded_patterns; row->pattern; row++) {
      const struct probe_row judged = probe_judge_row(report, row);
      counts[judged.outcome]++;
      if (judged.outcome == PROBE_DIFFERENT)
         printf("in doubt:   %s (%s)\n", row->pattern, model_grade_name(row->grading.grade));
      else if (judged.outcome != PROBE_SAME)
         printf("not probed: %s: %s\n", row->pattern, judged.reason);
   }

   printf("Attested and guessed rows: %u the same as the model, %u in doubt, %u not probed.\n",
          counts[PROBE_SAME], counts[PROBE_DIFFERENT],
          counts[PROBE_NOT_PROBED] + counts[PROBE_UNFINISHED]);
}
