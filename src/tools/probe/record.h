/* SPDX-License-Identifier: MIT */

/* What one run of an experiment saw, in memory that outlives its process. An experiment makes the
 * same observations in the same order on any GPU, so two records are compared entry by entry. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/macros.h"

#define PROBE_TEXT_B 256

enum probe_number {
   PROBE_BITS,

   /* Any NaN equals any other. */
   PROBE_F32,
   PROBE_F16,

   /* Each may be off by one, as rounding a colour allows. */
   PROBE_BYTES,
};

struct probe_tolerance {
   enum probe_number number;

   /* For floats. If both are zero, so must be the difference in bits. */
   float absolute, relative;
};

struct probe_observation {
   /* Which run of the experiment it is, and which memory. */
   char trial[PROBE_TEXT_B];
   const char *subject;

   struct probe_tolerance tolerance;
   const uint32_t *words;
   size_t word_count;

   /* If not NULL, each four words came from the four at the same place here. */
   const uint32_t *operands;
};

struct probe_record {
   /* Empty if the run got to its end. */
   char error[PROBE_TEXT_B];

   size_t observation_count, behaviour_count, word_count;
   struct probe_observation observations[4096];
   char behaviours[2048][PROBE_TEXT_B];
   uint32_t words[1 << 22];
};

/* Calls `run` in a new process, and returns what it recorded, however it ended. */
struct probe_record *probe_record_process(void (*run)(const void *data), const void *data);
void probe_record_free(struct probe_record *record);

/* These three are for that process. The first copies what the observation points to. */
void probe_record_observation(const struct probe_observation *observation);
void probe_note_behaviour(const char *behaviour);
_Noreturn void probe_abandon(const char *format, ...) PRINTFLIKE(1, 2);

bool probe_words_agree(struct probe_tolerance tolerance, uint32_t device, uint32_t model);
