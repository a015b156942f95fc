/* SPDX-License-Identifier: MIT */

/* docs/valk-probe.md describes the members. */

#include <stdlib.h>

#include "src/tools/probe/report.h"

#define JSON_FORMAT 1

/* Bytes beyond ASCII are escaped one by one, so that no text can make the file invalid. */
static void
string(FILE *out, const char *before, const char *text)
{
   fprintf(out, "%s%s", before, text ? "\"" : "null");
   for (const unsigned char *c = (const unsigned char *)text; c && *c; c++)
      fprintf(out, *c < ' ' || *c > '~' ? "\\u%04x" : *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
   fputs(text ? "\"" : "", out);
}

static void
write_machine(FILE *out, const struct probe_machine *machine)
{
   const struct valk_gpu_info *gpu = &machine->gpu;
   string(out, " \"gpu\": {\"node\": ", machine->node);
   fprintf(out, ", \"id\": \"0x%x\", \"revision\": \"0x%x\", \"cores\": %u, \"core_id_range\": %u",
           gpu->product_id, gpu->revision, gpu->core_count, gpu->core_id_range);
   fprintf(out, ", \"threads_per_core\": %u, \"workgroup_threads\": %u", gpu->threads_per_core,
           gpu->max_workgroup_threads);
   fprintf(out, ", \"compressed_formats\": \"0x%x\"", gpu->compressed_formats);
   string(out, "},\n \"kernel\": {\"release\": ", machine->system.release);
   string(out, ", \"machine\": ", machine->system.machine);
   string(out, ", \"panfrost\": ", machine->panfrost);
   string(out, "},\n \"board\": ", machine->board[0] ? machine->board : NULL);

   /* These show a report that was made on the model, or under a tool. */
   string(out, ",\n \"environment\": {\"LD_PRELOAD\": ", getenv("LD_PRELOAD"));
   string(out, ", \"VALK_MODEL\": ", getenv("VALK_MODEL"));
   string(out, ", \"VALK_DEBUG\": ", getenv("VALK_DEBUG"));
   fputs("},\n", out);
}

static void
write_difference(FILE *out, const struct probe_difference *difference)
{
   string(out, "\n    {\"trial\": ", difference->trial);
   string(out, ", \"subject\": ", difference->subject);
   fprintf(out, ", \"word\": %zu, \"device\": \"0x%08x\", \"model\": \"0x%08x\"", difference->word,
           difference->device, difference->model);
   fprintf(out, ", \"differing_words\": %zu, \"words\": %zu", difference->differing_words,
           difference->word_count);
   for (unsigned i = 0; difference->has_operands && i < 4; i++)
      fprintf(out, "%s\"0x%08x\"", i ? ", " : ", \"operands\": [", difference->operands[i]);
   fputs(difference->has_operands ? "]}" : "}", out);
}

static void
write_result(FILE *out, const struct probe_result *result)
{
   string(out, "\n  {\"name\": ", result->name);
   string(out,
          ", \"risk\": ", result->experiment ? probe_risk_name(result->experiment->risk) : NULL);
   string(out, ", \"outcome\": ", probe_outcome_name(result->outcome));
   string(out, ", \"reason\": ", result->reason);

   fputs(",\n   \"behaviours\": [", out);
   util_dynarray_foreach(&result->behaviours, const char *, behaviour)
      string(out, behaviour == result->behaviours.data ? "" : ", ", *behaviour);

   fputs("],\n   \"differences\": [", out);
   util_dynarray_foreach(&result->differences, struct probe_difference, difference) {
      fputs(difference == result->differences.data ? "" : ",", out);
      write_difference(out, difference);
   }
   fputs("]}", out);
}

static void
write_row(FILE *out, const struct probe_report *report, const struct model_graded_pattern *row)
{
   const struct probe_row judged = probe_judge_row(report, row);
   string(out, "\n  {\"row\": ", row->pattern);
   string(out, ", \"grade\": ", model_grade_name(row->grading.grade));
   string(out, ", \"outcome\": ", probe_outcome_name(judged.outcome));
   string(out, ", \"reason\": ", judged.reason);

   unsigned count = 0;
   fputs(", \"experiments\": [", out);
   util_dynarray_foreach(&report->results, struct probe_result, result) {
      if (probe_result_covers(result, row))
         string(out, count++ ? ", " : "", result->name);
   }
   fputs("]}", out);
}

void
probe_write_json(const struct probe_report *report, FILE *out)
{
   fprintf(out, "{\"format\": %u, \"valk\": \"%s\", \"complete\": %s,\n", JSON_FORMAT, VALK_VERSION,
           report->is_complete ? "true" : "false");
   write_machine(out, &report->machine);

   fputs(" \"experiments\": [", out);
   util_dynarray_foreach(&report->results, struct probe_result, result) {
      fputs(result == report->results.data ? "" : ",", out);
      write_result(out, result);
   }

   fputs("],\n \"rows\": [", out);
   for (const struct model_graded_pattern *row = model_graded_patterns; row->pattern; row++) {
      fputs(row == model_graded_patterns ? "" : ",", out);
      write_row(out, report, row);
   }
   fputs("]}\n", out);
}
