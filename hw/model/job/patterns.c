/* SPDX-License-Identifier: MIT */
#include "hw/model/job/patterns.h"

#include "util/hash_table.h"

#include "hw/model/descriptor.h"
#include "hw/model/evidence/ledger.h"

/* The header's words after those that hardware writes. */
#define CONTROL_OFFSET_B 16

/* Losing an entry only hides a resubmission, which the chain's other jobs show too. */
#define REMEMBERED_JOBS 4096

/* Hardware cannot tell a restored job from the same bytes written afresh, and nor can this. */
static bool
has_run_before(uint64_t address, const uint32_t *words, uint32_t size_B)
{
   static uint64_t remembered[REMEMBERED_JOBS];

   const uint64_t key = address << 32 | _mesa_hash_data(words, size_B);
   uint64_t *entry = &remembered[address / pan_alignment(COMPUTE_JOB) % REMEMBERED_JOBS];
   const bool has_run = *entry == key;
   *entry = key;
   return has_run;
}

void
model_record_fetched_job(uint64_t address, const uint32_t *words, uint32_t size_B)
{
   pan_cast_and_unpack(words, JOB_HEADER, header);
   const uint32_t header_B = pan_size(JOB_HEADER);

   if (model_hazards_was_written(address + CONTROL_OFFSET_B, header_B - CONTROL_OFFSET_B)) {
      if (header.type == MALI_JOB_TYPE_NULL)
         model_ledger_use("job/nulled-by-patch");
      else
         model_ledger_use("job/patched-header");
   }
   if (model_hazards_was_written(address + header_B, size_B - header_B))
      model_ledger_use("job/patched-payload");
   if (has_run_before(address, words, size_B))
      model_ledger_use("job/resubmitted");
}

void
model_record_ended_job(const struct model_job *job, const struct model_job_hazards *found)
{
   /* Every draw reads what the one before left in the tiler context. */
   if (found->reads_earlier_write && job->type == MALI_JOB_TYPE_COMPUTE)
      model_ledger_use("job/dependent-dispatch");
   if (found->samples_earlier_write)
      model_ledger_use("job/texture-read-after-flush");
}
