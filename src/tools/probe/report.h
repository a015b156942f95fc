/* SPDX-License-Identifier: MIT */

/* What the probe has found, and what that means for each row of the model's lists of grades. */

#pragma once

#include <stdio.h>
#include <sys/utsname.h>

#include "util/u_dynarray.h"

#include "hw/model/evidence/grades.h"
#include "src/tools/probe/experiment.h"

/* A row has the last of these that any of its experiments has. */
enum probe_outcome {
   PROBE_NOT_PROBED,
   PROBE_SAME,
   PROBE_UNFINISHED,
   PROBE_DIFFERENT,
   PROBE_OUTCOMES,
};

/* The first word on which a trial's two runs disagree. */
struct probe_difference {
   const char *trial, *subject;
   size_t word, differing_words, word_count;
   uint32_t device, model;

   bool has_operands;
   uint32_t operands[4];
};

struct probe_result {
   const char *name;

   /* NULL for a test of the driver. */
   const struct probe_experiment *experiment;

   enum probe_outcome outcome;

   /* Why it was not probed or not finished, or what the test of the driver printed. */
   const char *reason;

   struct util_dynarray behaviours;  /* const char * */
   struct util_dynarray differences; /* struct probe_difference */
};

struct probe_machine {
   const char *node;
   struct valk_gpu_info gpu;
   struct utsname system;
   char panfrost[32];

   /* The device tree's name for the board, or empty. */
   char board[128];
};

struct probe_report {
   struct probe_machine machine;
   struct util_dynarray results; /* struct probe_result */

   /* False while there is more to run. */
   bool is_complete;
};

/* machine.c. Says on stderr why not, if there is no G57. */
bool probe_find_machine(struct probe_machine *machine);

/* result.c. If `skip` is not NULL, it is the reason for running on the model alone. */
struct probe_result probe_run_experiment(void *memory, const struct probe_experiment *experiment,
                                         const char *node, const char *skip);

struct probe_row {
   enum probe_outcome outcome;
   const char *reason;
};

bool probe_result_covers(const struct probe_result *result, const struct model_graded_pattern *row);
struct probe_row probe_judge_row(const struct probe_report *report,
                                 const struct model_graded_pattern *row);
const char *probe_outcome_name(enum probe_outcome outcome);

/* self_test.c. The names end with NULL. */
extern const char *const probe_self_tests[];
struct probe_result probe_run_self_test(void *memory, unsigned index);

/* print_text.c */
void probe_print_machine(const struct probe_machine *machine);
void probe_print_result(const struct probe_result *result);
void probe_print_rows(const struct probe_report *report);

/* print_json.c */
void probe_write_json(const struct probe_report *report, FILE *out);
