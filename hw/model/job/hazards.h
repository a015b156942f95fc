/* SPDX-License-Identifier: MIT */
/* Finds accesses of one chain's jobs that conflict, from the access log. */

#pragma once

#include "hw/model/job/access_log.h"
#include "hw/model/job/order.h"

struct model_hazard {
   /* NULL if there is none. */
   const char *rule;
   uint64_t address;
   enum model_access access;

   uint32_t other_position;
   enum model_access other_access;
};

struct model_job_hazards {
   struct model_hazard hazard;

   /* Whether the job read what an earlier one wrote, and whether through the texture cache. */
   bool reads_earlier_write;
   bool samples_earlier_write;
};

/* Takes the log of the job that has just ended, and compares it with those of the jobs before. */
struct model_job_hazards model_hazards_end_job(struct model_job_order *order, uint32_t position);

/* Declares that the running job empties the texture cache. */
void model_hazards_invalidate_textures(void);

/* Whether a job of the chain has written any of these bytes. */
bool model_hazards_was_written(uint64_t address, uint32_t size_B);

void model_hazards_end_chain(void);
