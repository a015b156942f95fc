/* SPDX-License-Identifier: MIT */
/* The job manager, which runs the jobs of a chain in a seeded order that their headers allow. */

#pragma once

#include "hw/model/execute.h"

struct model_chain {
   struct model_space *space;
   uint64_t first_job;

   /* What the kernel was asked for: slot 0, and that the counters run. */
   bool is_fragment;
   bool counts_cycles;

   /* The first fault if any, and the counters and time of all the jobs. */
   struct model_outcome outcome;
};

/* Reports a fault on stderr, and returns whether there was none. Calls must not overlap. */
bool model_run_chain(struct model_chain *chain);

/* It rises by a job's cycles, which is how Linux measures them (panfrost_dequeue_job). */
uint64_t model_cycle_counter(void);
