/* SPDX-License-Identifier: MIT */
/* The lines of VALK_MODEL=stats. */

#pragma once

#include "hw/model/context.h"

/* Prints the job's line, and adds it to the total. */
void model_stats_add_job(const char *type, const struct model_job *job,
                         const struct model_counters *counters, uint64_t cycles);
void model_stats_add_chain(uint64_t serial, uint32_t jobs, uint64_t cycles);
void model_stats_add_ioctl(void);

void model_stats_print_total(void);
void model_stats_reset(void);
