/* SPDX-License-Identifier: MIT */
/* The jobs that run no shader. */

#include "util/os_time.h"

#include "hw/model/descriptor.h"
#include "hw/model/evidence/ledger.h"
#include "hw/model/fault.h"
#include "hw/model/job/chain.h"
#include "hw/model/job/hazards.h"
#include "hw/model/job/types.h"

static uint64_t
timer_ticks(void)
{
   return (uint64_t)os_time_get_nano() * (model_options.soc->timer_hz / 1000000) / 1000;
}

uint64_t
model_timestamp(void)
{
   return model_options.soc->has_timestamps ? timer_ticks() : 0;
}

void
model_run_write_value_job(struct model_context *ctx)
{
   model_unpack_section(ctx, ctx->job->words, WRITE_VALUE_JOB, PAYLOAD, payload);
   uint64_t value = 0;
   unsigned size_B = sizeof(value);

   switch (payload.type) {
   case MALI_WRITE_VALUE_TYPE_CYCLE_COUNTER:
   case MALI_WRITE_VALUE_TYPE_SYSTEM_TIMESTAMP:
      /* The kernel starts the counters only for a chain that asks (panfrost_job.c). */
      if (!ctx->job->counts_cycles)
         model_trap(ctx, "stopped-counter", "the chain lacks PANFROST_JD_REQ_CYCLE_COUNT");
      if (payload.type == MALI_WRITE_VALUE_TYPE_CYCLE_COUNTER)
         value = model_cycle_counter();
      else if (model_options.soc->has_timestamps || model_ledger_flips("kernel/stopped-timestamp"))
         value = timer_ticks();
      break;
   case MALI_WRITE_VALUE_TYPE_ZERO:
      break;
   case MALI_WRITE_VALUE_TYPE_IMMEDIATE_8:
   case MALI_WRITE_VALUE_TYPE_IMMEDIATE_16:
   case MALI_WRITE_VALUE_TYPE_IMMEDIATE_32:
   case MALI_WRITE_VALUE_TYPE_IMMEDIATE_64:
      value = payload.immediate_value;
      size_B = 1u << (payload.type - MALI_WRITE_VALUE_TYPE_IMMEDIATE_8);
      break;
   default:
      model_fault(ctx, MODEL_STATUS_JOB_CONFIG_FAULT, "job-type", "there is no value of type %u",
                  payload.type);
   }

   if (payload.address % size_B)
      model_trap(ctx, "misaligned-descriptor", "the value's address is not a multiple of its size");
   memcpy(model_mem(ctx, payload.address, size_B, MODEL_WRITE), &value, size_B);
   ctx->counters.bytes_written += size_B;
}

void
model_run_cache_flush_job(struct model_context *ctx)
{
   model_unpack_section(ctx, ctx->job->words, CACHE_FLUSH_JOB, PAYLOAD, payload);
   if (payload.invalidate_shader_core_other)
      model_hazards_invalidate_textures();
}
