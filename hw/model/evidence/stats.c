/* SPDX-License-Identifier: MIT */

#include "hw/model/evidence/stats.h"

#include <inttypes.h>

#include "hw/model/clock.h"
#include "hw/model/host.h"

static struct {
   uint64_t jobs;
   uint64_t chains;
   uint64_t ioctls;
   uint64_t cycles;
   uint64_t longest_chain_cycles;
   struct model_counters counters;
} total;

void
model_add_counters(struct model_counters *sum, const struct model_counters *part)
{
#define ADD(name) sum->name += part->name;
   MODEL_EACH_COUNTER(ADD)
}

void
model_subtract_counters(struct model_counters *sum, const struct model_counters *part)
{
#define SUBTRACT(name) sum->name -= part->name;
   MODEL_EACH_COUNTER(SUBTRACT)
}

static void
print_counters(const char *heading, const struct model_counters *counters, uint64_t cycles,
               const char *ending)
{
#define FORMAT(name)   " " #name "=%" PRIu64
#define ARGUMENT(name) counters->name,
   model_print_line("valk-stats: %s" MODEL_EACH_COUNTER(FORMAT) " estimated_cycles=%" PRIu64 "%s",
                    heading, MODEL_EACH_COUNTER(ARGUMENT) cycles, ending);
}

void
model_stats_add_job(const char *type, const struct model_job *job,
                    const struct model_counters *counters, uint64_t cycles)
{
   total.jobs++;
   total.cycles += cycles;
   model_add_counters(&total.counters, counters);

   char heading[128];
   snprintf(heading, sizeof(heading), "job chain=%" PRIu64 " index=%u type=%s cores=%u",
            job->chain_serial, job->index, type, job->busy_cores);
   print_counters(heading, counters, cycles, "");
}

void
model_stats_add_chain(uint64_t serial, uint32_t jobs, uint64_t cycles)
{
   total.chains++;
   total.longest_chain_cycles = MAX2(total.longest_chain_cycles, cycles);
   model_print_line("valk-stats: chain chain=%" PRIu64 " jobs=%" PRIu32 " estimated_cycles=%" PRIu64
                    " time_us=%" PRIu64,
                    serial, jobs, cycles, model_cycles_to_us(cycles));
}

void
model_stats_add_ioctl(void)
{
   total.ioctls++;
}

void
model_stats_print_total(void)
{
   char heading[64], ending[128];
   snprintf(heading, sizeof(heading), "total jobs=%" PRIu64, total.jobs);
   snprintf(ending, sizeof(ending),
            " time_us=%" PRIu64 " chains=%" PRIu64 " longest_chain_us=%" PRIu64 " ioctls=%" PRIu64,
            model_cycles_to_us(total.cycles), total.chains,
            model_cycles_to_us(total.longest_chain_cycles), total.ioctls);
   print_counters(heading, &total.counters, total.cycles, ending);
}

void
model_stats_reset(void)
{
   total = (__typeof__(total)){0};
}
