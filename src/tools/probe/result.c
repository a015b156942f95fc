/* SPDX-License-Identifier: MIT */

/* From an experiment's two records to its result, and from results to rows. */

#include <fnmatch.h>
#include <string.h>

#include "util/ralloc.h"

#include "src/tools/probe/report.h"

static bool
matches_any(const char *patterns, const char *behaviour)
{
   while (*(patterns += strspn(patterns, " ")) != '\0') {
      char pattern[PROBE_TEXT_B];
      const int length = (int)strcspn(patterns, " ");
      snprintf(pattern, sizeof(pattern), "%.*s", length, patterns);
      if (fnmatch(pattern, behaviour, 0) == 0)
         return true;
      patterns += length;
   }
   return false;
}

static void
list_behaviours(void *memory, struct probe_result *result, const struct probe_record *model)
{
   for (size_t i = 0; i < model->behaviour_count; i++) {
      const char *behaviour = model->behaviours[i];
      if (model_grade(behaviour).grade != MODEL_EXERCISED &&
          matches_any(result->experiment->behaviours, behaviour))
         util_dynarray_append(&result->behaviours, const char *, ralloc_strdup(memory, behaviour));
   }
}

static struct probe_difference
compare_words(const struct probe_observation *device, const struct probe_observation *model)
{
   struct probe_difference difference = {.subject = model->subject,
                                         .word_count = model->word_count};
   for (size_t w = 0; w < model->word_count; w++) {
      if (probe_words_agree(model->tolerance, device->words[w], model->words[w]) ||
          difference.differing_words++)
         continue;

      difference.word = w;
      difference.device = device->words[w];
      difference.model = model->words[w];
      difference.has_operands = model->operands != NULL;
      if (model->operands)
         memcpy(difference.operands, &model->operands[w - w % 4], sizeof(difference.operands));
   }
   return difference;
}

/* What follows a trial's first difference is mostly its consequence, and is left out. */
static void
compare_records(void *memory, struct probe_result *result, const struct probe_record *device,
                const struct probe_record *model)
{
   const char *last_trial = NULL;
   for (size_t i = 0; i < MIN2(device->observation_count, model->observation_count); i++) {
      const struct probe_observation *expected = &model->observations[i];
      if (last_trial && strcmp(last_trial, expected->trial) == 0)
         continue;

      struct probe_difference difference = compare_words(&device->observations[i], expected);
      if (difference.differing_words) {
         last_trial = difference.trial = ralloc_strdup(memory, expected->trial);
         util_dynarray_append(&result->differences, struct probe_difference, difference);
      }
   }

   result->outcome = last_trial         ? PROBE_DIFFERENT
                     : device->error[0] ? PROBE_UNFINISHED
                                        : PROBE_SAME;
   if (device->error[0])
      result->reason = ralloc_asprintf(memory, "on the device, %s", device->error);
}

struct probe_result
probe_run_experiment(void *memory, const struct probe_experiment *experiment, const char *node,
                     const char *skip)
{
   struct probe_result result = {experiment->name, experiment, PROBE_NOT_PROBED, skip};
   util_dynarray_init(&result.behaviours, memory);
   util_dynarray_init(&result.differences, memory);

   struct probe_record *model = probe_conduct(experiment, &probe_reference, NULL);
   list_behaviours(memory, &result, model);
   if (model->error[0]) {
      result.outcome = PROBE_UNFINISHED;
      result.reason = ralloc_asprintf(memory, "on the model, %s", model->error);
   } else if (!skip) {
      struct probe_record *device = probe_conduct(experiment, &probe_device, node);
      compare_records(memory, &result, device, model);
      probe_record_free(device);
   }
   probe_record_free(model);
   return result;
}

bool
probe_result_covers(const struct probe_result *result, const struct model_graded_pattern *row)
{
   util_dynarray_foreach(&result->behaviours, const char *, behaviour) {
      if (fnmatch(row->pattern, *behaviour, 0) == 0 &&
          model_grade(*behaviour).grade == row->grading.grade)
         return true;
   }
   return false;
}

struct probe_row
probe_judge_row(const struct probe_report *report, const struct model_graded_pattern *row)
{
   struct probe_row judged = {PROBE_NOT_PROBED, "no experiment of this run uses it"};
   util_dynarray_foreach(&report->results, struct probe_result, result) {
      if (result->outcome >= judged.outcome && probe_result_covers(result, row))
         judged = (struct probe_row){result->outcome, result->reason};
   }
   return judged;
}

const char *
probe_outcome_name(enum probe_outcome outcome)
{
   return (const char *[]){"not probed", "same", "unfinished", "different"}[outcome];
}
