/* SPDX-License-Identifier: MIT */
/* Eight threads at once. `ci/sanitize thread` also finds the races that spoil no result. */

#include <stdlib.h>

#include "tests/vulkan/workload.h"

#define THREADS 8

struct crowd {
   struct workload_shaders shaders;
   struct workload workload;
   pthread_barrier_t together;

   /* Between the first pieces of two neighbouring threads. */
   uint32_t stagger;
   uint32_t first_piece, piece_count;
};

struct member {
   pthread_t thread;
   struct crowd *crowd;
   uint32_t number;
};

static void
run_threads(struct crowd *crowd, void *(*run)(void *member))
{
   struct member members[THREADS];
   CHECK_EQ(pthread_barrier_init(&crowd->together, NULL, THREADS), 0);
   for (uint32_t i = 0; i < THREADS; i++) {
      members[i] = (struct member){.crowd = crowd, .number = i};
      CHECK_EQ(pthread_create(&members[i].thread, NULL, run, &members[i]), 0);
   }
   for (uint32_t i = 0; i < THREADS; i++)
      CHECK_EQ(pthread_join(members[i].thread, NULL), 0);
   pthread_barrier_destroy(&crowd->together);
}

/* Saves and merges the shared cache while others are adding to it. */
static void
read_cache(const struct workload *workload)
{
   VkDevice device = workload->gpu->device;
   VkPipelineCacheCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
   CHECK_VK(vkGetPipelineCacheData(device, workload->cache, &info.initialDataSize, NULL));
   void *data = malloc(info.initialDataSize);
   CHECK(vkGetPipelineCacheData(device, workload->cache, &info.initialDataSize, data) >=
         VK_SUCCESS);

   VkPipelineCache copy;
   info.pInitialData = data;
   CHECK_VK(vkCreatePipelineCache(device, &info, NULL, &copy));
   CHECK_VK(vkMergePipelineCaches(device, copy, 1, &workload->cache));
   vkDestroyPipelineCache(device, copy, NULL);
   free(data);
}

static void
work(struct workload *workload, const struct member *member)
{
   struct crowd *crowd = member->crowd;
   const uint32_t first =
      crowd->first_piece + member->number * (WORKLOAD_PERIOD * 100 + crowd->stagger);

   struct worker *worker = worker_create(workload);
   for (uint32_t piece = first; piece < first + crowd->piece_count; piece++) {
      if (crowd->stagger == 0)
         pthread_barrier_wait(&crowd->together);
      worker_record(worker, piece);
      worker_start(worker);
      if (piece % THREADS == member->number)
         read_cache(workload);
      worker_finish(worker);
   }
   worker_destroy(worker);
}

static void *
work_on_shared_device(void *data)
{
   const struct member *member = data;
   work(&member->crowd->workload, member);
   return NULL;
}

static void *
work_on_own_device(void *data)
{
   const struct member *member = data;
   struct workload workload;
   pthread_barrier_wait(&member->crowd->together);
   workload_open(&workload, &member->crowd->shaders);
   work(&workload, member);
   workload_close(&workload);
   return NULL;
}

static const struct {
   const char *name;
   uint32_t stagger, devices, piece_count;
} shares[] = {
   /* All need the same thing at once, which a new device has yet to make. */
   {"in_step", 0, 4, WORKLOAD_PERIOD / 4},
   {"out_of_step", 5, 1, 2 * WORKLOAD_PERIOD},
};

TEST_EACH(threads_share_a_device, shares)
{
   struct gpu owner = {0};
   struct crowd crowd = {workload_compile(&owner), .stagger = row->stagger,
                         .piece_count = row->piece_count};
   for (uint32_t i = 0; i < row->devices; i++, crowd.first_piece += crowd.piece_count) {
      workload_open(&crowd.workload, &crowd.shaders);
      run_threads(&crowd, work_on_shared_device);
      workload_close(&crowd.workload);
   }
   gpu_free_objects(&owner);
}

/* The second device reads what the first wrote. */
TEST(threads_share_the_disk_cache)
{
   struct gpu owner = {0};
   gpu_use_disk_cache(&owner);
   struct crowd crowd = {workload_compile(&owner), .stagger = 1,
                         .piece_count = WORKLOAD_PERIOD / 4};
   for (uint32_t i = 0; i < 2; i++) {
      workload_open(&crowd.workload, &crowd.shaders);
      run_threads(&crowd, work_on_shared_device);
      workload_close(&crowd.workload);
   }
   gpu_free_objects(&owner);
}

TEST(threads_have_an_instance_and_a_device_each)
{
   struct gpu owner = {0};
   struct crowd crowd = {workload_compile(&owner), .piece_count = WORKLOAD_PERIOD / 4};
   run_threads(&crowd, work_on_own_device);
   gpu_free_objects(&owner);
}
