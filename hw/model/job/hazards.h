/* SPDX-License-Identifier: MIT */
/* Finds accesses of one chain's jobs that conflict, from the access log. */

#pragma once

#include "hw/model/job/access_log.h"

/* Whether the job at position `earlier` of the chain must end before the one at `later` starts. */
typedef bool (*model_ordered_fn)(const void *chain, uint32_t earlier, uint32_t later);

struct model_hazard {
   /* NULL if there is none. */
   const char *rule;
   uint64_t address;
   enum model_access access;

   /* For "unordered-jobs". */
   uint32_t other_position;
   enum model_access other_access;
};

/* Takes the log of the job that has just ended, and compares it with those of the jobs before. */
struct model_hazard model_hazards_end_job(const void *chain, uint32_t position,
                                          model_ordered_fn is_ordered);

/* Forgets the accesses so far, but not that the texture cache has missed their writes. */
void model_hazards_forget_jobs(void);
void model_hazards_invalidate_textures(void);
