/* SPDX-License-Identifier: MIT */
/* Names, for the ledger, what a chain does that no single field of a job shows. */

#pragma once

#include "hw/model/job/hazards.h"

/* For a job that has just been fetched. Patches show only while accesses are tracked. */
void model_record_fetched_job(uint64_t address, const uint32_t *words, uint32_t size_B);

void model_record_ended_job(const struct model_job *job, const struct model_job_hazards *found);
