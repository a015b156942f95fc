/* SPDX-License-Identifier: MIT */
/* Nothing grows while a device is kept busy. VALK_SUBMISSIONS sets for how long. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/vulkan/holdings.h"
#include "tests/vulkan/workload.h"

#define WORKERS 5
#define REPEATS 2

/* In a lap each worker has every piece, and it ends as it began. */
#define LAP_SUBMISSIONS (WORKERS * WORKLOAD_PERIOD * REPEATS)

#define WARMING_LAPS        2
#define DEFAULT_SUBMISSIONS 3000

/* How many submissions a queue keeps for reuse depends on when the GPU finishes. */
static const struct {
   const char *name;
   uint64_t slack;
} limits[HOLDING_COUNT] = {
   [HOLDING_HOST_B] = {"bytes of host memory", 32 << 10},
   [HOLDING_FILES] = {"file descriptors", 0},
   [HOLDING_SHARED_MAPPINGS] = {"shared mappings", 8},
   [HOLDING_BUFFERS] = {"buffers", 4},
   [HOLDING_SYNCOBJS] = {"sync objects", 4},
   [HOLDING_GPU_B] = {"bytes of GPU memory", 128 << 10},
   [HOLDING_HIGHEST_ADDRESS] = {"highest GPU address", 1 << 20},
};

/* The others' submissions are running while a worker destroys and records. */
static void
run_lap(struct worker *workers[WORKERS], uint32_t lap)
{
   for (uint32_t turn = 0; turn < LAP_SUBMISSIONS; turn++) {
      const uint32_t number = turn % WORKERS, round = turn / WORKERS;
      if (round > 0)
         worker_finish(workers[number]);
      if (round % REPEATS == 0)
         worker_record(workers[number],
                       (lap * WORKLOAD_PERIOD + round / REPEATS) * WORKERS + number);
      worker_start(workers[number]);
   }
   for (uint32_t number = 0; number < WORKERS; number++)
      worker_finish(workers[number]);
}

static uint32_t
lap_count(void)
{
   const char *text = getenv("VALK_SUBMISSIONS");
   char *end = "";
   const unsigned long count = text != NULL ? strtoul(text, &end, 10) : DEFAULT_SUBMISSIONS;
   CHECK_MSG(*end == '\0' && count > 0 && count <= INT32_MAX,
             "VALK_SUBMISSIONS must be a number from 1 to %d", INT32_MAX);
   return (count + LAP_SUBMISSIONS - 1) / LAP_SUBMISSIONS;
}

TEST(holdings_stay_flat)
{
   const uint32_t laps = lap_count();
   struct gpu owner = {0};
   const struct workload_shaders shaders = workload_compile(&owner);
   struct workload workload;
   workload_open(&workload, &shaders);

   struct worker *workers[WORKERS];
   for (uint32_t i = 0; i < WORKERS; i++)
      workers[i] = worker_create(&workload);
   for (uint32_t lap = 0; lap < WARMING_LAPS; lap++)
      run_lap(workers, lap);

   uint64_t first[HOLDING_COUNT], last[HOLDING_COUNT], most[HOLDING_COUNT] = {0};
   measure_holdings(first);
   for (uint32_t lap = 0; lap < laps; lap++) {
      run_lap(workers, WARMING_LAPS + lap);
      measure_holdings(last);
      for (size_t i = 0; i < HOLDING_COUNT; i++)
         most[i] = last[i] > most[i] ? last[i] : most[i];
   }

   printf("%6u submissions     %10s %10s %10s\n", laps * LAP_SUBMISSIONS, "before", "after",
          "most");
   for (size_t i = 0; i < HOLDING_COUNT; i++) {
      printf("%-22s %10" PRIu64 " %10" PRIu64 " %10" PRIu64 "\n", limits[i].name, first[i], last[i],
             most[i]);
   }
   for (size_t i = 0; i < HOLDING_COUNT; i++) {
      CHECK_MSG(first[i] > 0, "found no %s", limits[i].name);
      CHECK_MSG(most[i] <= first[i] + limits[i].slack, "the %s grew", limits[i].name);
   }

   for (uint32_t i = 0; i < WORKERS; i++)
      worker_destroy(workers[i]);
   workload_close(&workload);
   gpu_free_objects(&owner);

   measure_holdings(last);
   CHECK_EQ(last[HOLDING_BUFFERS], 0);
   CHECK_EQ(last[HOLDING_SYNCOBJS], 0);
}
