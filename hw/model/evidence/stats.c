/* SPDX-License-Identifier: MIT */

#include "hw/model/evidence/stats.h"

#include <inttypes.h>
#include <math.h>

#include "hw/model/host.h"

#define WARP_THREADS 16

static struct {
   uint64_t jobs;
   uint64_t cycles;
   struct model_counters counters;
} total;

void
model_add_counters(struct model_counters *sum, const struct model_counters *part)
{
   sum->warps += part->warps;
   sum->instructions += part->instructions;
   sum->fma += part->fma;
   sum->cvt += part->cvt;
   sum->sfu += part->sfu;
   sum->varying += part->varying;
   sum->load_store += part->load_store;
   sum->texture += part->texture;
   sum->bytes_read += part->bytes_read;
   sum->bytes_written += part->bytes_written;
}

/* The formula of va_print_stats() in Mesa's bifrost_compile.c: a thread takes as long as its
 * busiest unit does. The rates are those that Mesa gives for every Valhall core. */
static uint64_t
estimate_cycles(const struct model_counters *counters, unsigned cores)
{
   double arithmetic = MAX3(counters->fma / 64.0, counters->cvt / 64.0, counters->sfu / 16.0);
   double messages =
      MAX3(counters->varying / 16.0, counters->texture / 4.0, (double)counters->load_store);
   return (uint64_t)ceil(MAX2(arithmetic, messages) * WARP_THREADS / cores);
}

static void
print_counters(const char *heading, const struct model_counters *c, uint64_t cycles)
{
   model_print_line("valk-stats: %s warps=%" PRIu64 " instructions=%" PRIu64 " fma=%" PRIu64
                    " cvt=%" PRIu64 " sfu=%" PRIu64 " varying=%" PRIu64 " load_store=%" PRIu64
                    " texture=%" PRIu64 " bytes_read=%" PRIu64 " bytes_written=%" PRIu64
                    " estimated_cycles=%" PRIu64,
                    heading, c->warps, c->instructions, c->fma, c->cvt, c->sfu, c->varying,
                    c->load_store, c->texture, c->bytes_read, c->bytes_written, cycles);
}

void
model_stats_add_job(const char *type, const struct model_job *job,
                    const struct model_counters *counters)
{
   uint64_t cycles = estimate_cycles(counters, job->busy_cores);
   total.jobs++;
   total.cycles += cycles;
   model_add_counters(&total.counters, counters);

   char heading[128];
   snprintf(heading, sizeof(heading), "job chain=%" PRIu64 " index=%u type=%s cores=%u",
            job->chain_serial, job->index, type, job->busy_cores);
   print_counters(heading, counters, cycles);
}

void
model_stats_print_total(void)
{
   char heading[64];
   snprintf(heading, sizeof(heading), "total jobs=%" PRIu64, total.jobs);
   print_counters(heading, &total.counters, total.cycles);
}

void
model_stats_reset(void)
{
   total = (__typeof__(total)){0};
}
