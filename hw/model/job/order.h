/* SPDX-License-Identifier: MIT */
/* Which jobs of a chain must end before which others start. Jobs are named by their position. */

#pragma once

#include "util/u_dynarray.h"

#define MODEL_NO_JOB UINT32_MAX

/* Starts as zero. */
struct model_job_order {
   struct util_dynarray nodes;
   struct util_dynarray pending;
   uint32_t searches;
};

/* Appends a job. A dependency is an earlier position or MODEL_NO_JOB. */
void model_order_add(struct model_job_order *order, const uint32_t dependencies[2],
                     bool has_barrier);

/* The first job that need not precede this one. */
uint32_t model_order_floor(const struct model_job_order *order, uint32_t position);

/* A job precedes itself. */
bool model_order_precedes(struct model_job_order *order, uint32_t earlier, uint32_t later);

/* Takes constant time, and may miss a path through several dependencies. */
bool model_order_plainly_precedes(const struct model_job_order *order, uint32_t earlier,
                                  uint32_t later);

void model_order_finish(struct model_job_order *order);
