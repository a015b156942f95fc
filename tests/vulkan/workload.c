/* SPDX-License-Identifier: MIT */
/* The workers of a workload: what they keep from piece to piece, and how they submit. */

#include "tests/vulkan/workload.h"

#include <string.h>
#include <unistd.h>

/* They make a set so large that a few dozen lost ones need another buffer of the kernel's. */
#define UNUSED_DESCRIPTORS 200

#define FAMILIES 2

static const struct {
   const struct gpu_buffer *(*record)(const struct piece *piece);
   uint32_t family;
} kinds[] = {
   {piece_dispatch, 0}, {piece_copy, 1}, {piece_draw, 0},
   {piece_dispatch, 1}, {piece_blit, 0}, {piece_copy, 0},
};

struct worker {
   struct workload *workload;

   /* Owns the worker, and what lasts as long as it does. */
   struct gpu *lasting;
   VkDescriptorPool pool;
   VkSemaphore timeline;
   VkFence fence;

   /* Own the objects of a piece. */
   struct gpu *families[FAMILIES];

   struct piece piece;
   const struct gpu_buffer *result;
   uint64_t submissions;
};

void
workload_open(struct workload *workload, const struct workload_shaders *shaders)
{
   struct gpu *gpu = gpu_open(&(struct gpu_options){.second_queue = true});
   const struct gpu_set_info set = {{{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1},
                                     {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1},
                                     {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, UNUSED_DESCRIPTORS}}};
   const VkPipelineCacheCreateInfo cache = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
   *workload = (struct workload){
      .gpu = gpu,
      .shaders = *shaders,
      .queue_locks = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER},
      .cache = GPU_CREATE(gpu, PipelineCache, &cache),
      .set_layout = gpu_set_layout(gpu, &set),
   };
   workload->layout = gpu_pipeline_layout(gpu, 1, &workload->set_layout);
}

void
workload_close(struct workload *workload)
{
   CHECK_STR(workload->gpu->messages, "");
   gpu_close(workload->gpu);
}

struct worker *
worker_create(struct workload *workload)
{
   struct gpu *gpu = gpu_fork(workload->gpu, 0, &workload->queue_locks[0]);
   const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1},
                                         {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1},
                                         {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, UNUSED_DESCRIPTORS}};
   const VkDescriptorPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .flags = VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT,
      .maxSets = 1,
      .poolSizeCount = COUNT_OF(sizes),
      .pPoolSizes = sizes,
   };
   const VkSemaphoreCreateInfo timeline = {
      VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
      &(VkSemaphoreTypeCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
                                   VK_SEMAPHORE_TYPE_TIMELINE}};
   const VkFenceCreateInfo fence = {
      VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
      &(VkExportFenceCreateInfo){VK_STRUCTURE_TYPE_EXPORT_FENCE_CREATE_INFO, NULL,
                                 VK_EXTERNAL_FENCE_HANDLE_TYPE_OPAQUE_FD_BIT}};

   struct worker *worker = gpu_own(gpu, sizeof(*worker), NULL);
   *worker = (struct worker){
      .workload = workload,
      .lasting = gpu,
      .pool = GPU_CREATE(gpu, DescriptorPool, &pool),
      .timeline = GPU_CREATE(gpu, Semaphore, &timeline),
      .fence = GPU_CREATE(gpu, Fence, &fence),
   };
   for (uint32_t i = 0; i < FAMILIES; i++)
      worker->families[i] = gpu_fork(workload->gpu, i, &workload->queue_locks[i]);
   return worker;
}

void
worker_destroy(struct worker *worker)
{
   for (uint32_t i = 0; i < FAMILIES; i++)
      gpu_close(worker->families[i]);
   gpu_close(worker->lasting);
}

static VkDescriptorSet
replace_set(const struct worker *worker, bool resets_pool)
{
   VkDevice device = worker->lasting->device;
   VkDescriptorSet set = worker->piece.set;
   CHECK_VK(resets_pool ? vkResetDescriptorPool(device, worker->pool, 0)
                        : vkFreeDescriptorSets(device, worker->pool, 1, &set));

   const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                             worker->pool, 1, &worker->workload->set_layout};
   CHECK_VK(vkAllocateDescriptorSets(device, &info, &set));
   return set;
}

void
worker_record(struct worker *worker, uint32_t piece)
{
   if (worker->piece.gpu != NULL)
      gpu_free_objects(worker->piece.gpu);

   const uint32_t kind = piece % COUNT_OF(kinds),
                  variant = piece % WORKLOAD_PERIOD / COUNT_OF(kinds);
   struct gpu *gpu = worker->families[kinds[kind].family];
   worker->piece = (struct piece){
      .workload = worker->workload,
      .gpu = gpu,
      .cmd = gpu_begin(gpu),
      .set = replace_set(worker, variant % 2),
      .cache = variant > 0 ? worker->workload->cache : VK_NULL_HANDLE,
      .variant = variant,
      .value = ~piece,
   };
   worker->result = kinds[kind].record(&worker->piece);
   gpu_end(worker->piece.cmd);
}

/* It waits for a value that is signalled later, so any thread may end up passing it to the GPU. */
void
worker_start(struct worker *worker)
{
   const struct gpu *gpu = worker->piece.gpu;
   const uint64_t start = 2 * worker->submissions++ + 1, end = start + 1;
   memset(worker->result->map, 0, worker->result->size_B);

   const VkSubmitInfo submit = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .pNext = &(VkTimelineSemaphoreSubmitInfo){VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                NULL, 1, &start, 1, &end},
      .waitSemaphoreCount = 1,
      .pWaitSemaphores = &worker->timeline,
      .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
      .commandBufferCount = 1,
      .pCommandBuffers = &worker->piece.cmd,
      .signalSemaphoreCount = 1,
      .pSignalSemaphores = &worker->timeline,
   };
   pthread_mutex_lock(gpu->queue_lock);
   CHECK_VK(vkQueueSubmit(gpu->queue, 1, &submit, worker->fence));
   pthread_mutex_unlock(gpu->queue_lock);

   const VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL,
                                         worker->timeline, start};
   CHECK_VK(vkSignalSemaphore(gpu->device, &signal));
}

static void
export_and_close(const struct worker *worker)
{
   const VkFenceGetFdInfoKHR info = {VK_STRUCTURE_TYPE_FENCE_GET_FD_INFO_KHR, NULL, worker->fence,
                                     VK_EXTERNAL_FENCE_HANDLE_TYPE_OPAQUE_FD_BIT};
   int fd;
   CHECK_VK(GPU_PROC(worker->lasting, vkGetFenceFdKHR)(worker->lasting->device, &info, &fd));
   CHECK_EQ(close(fd), 0);
}

void
worker_finish(struct worker *worker)
{
   VkDevice device = worker->lasting->device;
   const uint64_t end = 2 * worker->submissions;
   const VkSemaphoreWaitInfo wait = {
      VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &worker->timeline, &end};
   if (worker->submissions % 2)
      CHECK_VK(vkWaitSemaphores(device, &wait, UINT64_MAX));
   CHECK_VK(vkWaitForFences(device, 1, &worker->fence, true, UINT64_MAX));
   export_and_close(worker);
   CHECK_VK(vkResetFences(device, 1, &worker->fence));

   for (size_t i = 0; i < worker->result->size_B / sizeof(uint32_t); i++) {
      CHECK_MSG(worker->result->words[i] == worker->piece.value, "word %zu of piece %u is 0x%x", i,
                ~worker->piece.value, worker->result->words[i]);
   }
}
