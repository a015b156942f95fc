/* SPDX-License-Identifier: MIT */
/*
 * The runtime holds a submit back until the timeline values that it waits for are on their way, and
 * after that can only lose the device. So vkQueueSubmit plans each submit first, as far as it
 * can, where a lack of memory is still an error that the program can recover from.
 */
#include "src/vulkan/queue/queue.h"

#include <errno.h>

#include "src/compiler/debug.h"
#include "src/vulkan/device.h"
#include "src/vulkan/queue/submission.h"
#include "util/os_time.h"
#include "valk_entrypoints.h"
#include "vk_common_entrypoints.h"
#include "vk_drm_syncobj.h"
#include "vk_semaphore.h"
#include "vk_util.h"

/* Besides semaphores, a chain waits for at most this many of the queue's own sync objects. */
#define MOST_OWN_WAITS 2

static const struct valk_kernel *
kernel_of(const struct valk_queue *queue)
{
   return &valk_device_from_vk(queue->vk.base.device)->kernel;
}

VkResult
valk_queue_check_status(struct valk_queue *queue, bool checks_running)
{
   simple_mtx_lock(&queue->lock);
   VkResult result = valk_retire_submissions(queue);
   if (result == VK_SUCCESS && checks_running)
      result = valk_check_running_submission(queue);
   simple_mtx_unlock(&queue->lock);
   return result;
}

bool
valk_queue_holds_submits(struct valk_queue *queue)
{
   mtx_lock(&queue->vk.submit.mutex);
   const bool holds_submits = !list_is_empty(&queue->vk.submit.submits);
   mtx_unlock(&queue->vk.submit.mutex);
   return holds_submits;
}

static bool
is_on_queue(const struct valk_queue *queue, const struct vk_queue_submit *submit,
            const void *wanted)
{
   return queue == wanted;
}

void
valk_queue_wait_for_pacer(struct valk_queue *queue)
{
   valk_wait_for_pacers(valk_device_from_vk(queue->vk.base.device), is_on_queue, queue);
}

/* A chain that overlaps is the last only if its fragment chain could not be submitted. */
int
valk_queue_wait(const struct valk_queue *queue, int64_t deadline_ns)
{
   const int status = valk_syncobj_wait(kernel_of(queue), queue->syncobj, deadline_ns);
   return status == 0 && vk_device_is_lost_no_report(queue->vk.base.device)
             ? valk_syncobj_wait(kernel_of(queue), queue->tiling_syncobj, deadline_ns)
             : status;
}

/* A fragment chain joins a tiling chain that overlaps back into the queue. */
static int
run_chain(struct valk_queue *queue, const struct valk_chain *chain, bool is_last, uint32_t *waits,
          uint32_t semaphore_count)
{
   uint32_t wait_count = semaphore_count;
   waits[wait_count++] = chain->overlaps ? queue->before_fragment_syncobj : queue->syncobj;
   if (chain->overlaps || chain->kind == VALK_CHAIN_FRAGMENT)
      waits[wait_count++] = queue->tiling_syncobj;

   if (chain->is_overlapped) {
      const int status =
         valk_syncobj_copy(kernel_of(queue), queue->before_fragment_syncobj, queue->syncobj);
      if (status != 0)
         return status;
   }

   const struct valk_kernel_chain request = {
      .first_job = chain->address,
      .context = valk_device_from_vk(queue->vk.base.device)->contexts[queue->vk.queue_family_index],
      .waits = waits,
      .wait_count = wait_count,
      .signal = chain->overlaps ? queue->tiling_syncobj : queue->syncobj,
      .writes_timestamps = chain->writes_timestamps,
      .is_fragment = chain->kind == VALK_CHAIN_FRAGMENT,
      .is_last = is_last,
   };
   return valk_kernel_submit(kernel_of(queue), &request);
}

/* A job slot keeps its order, so tiling that overlaps goes before any compute chains between. */
static int
run_overlap(struct valk_queue *queue, const struct valk_chain *fragment,
            const struct valk_chain *last, uint32_t *waits, uint32_t semaphore_count)
{
   const struct valk_chain *next = fragment + 1;
   while (next < last && next->kind == VALK_CHAIN_COMPUTE)
      next++;
   return next < last && next->overlaps ? run_chain(queue, next, false, waits, semaphore_count) : 0;
}

/* The semaphores hold up each chain until one that nothing can overlap. */
static int
run_chains(struct valk_queue *queue, struct valk_chains *chains, uint32_t *waits,
           uint32_t semaphore_count)
{
   const struct valk_chain *last = valk_last_chain(chains);
   if (last != NULL && last->kind == VALK_CHAIN_EMPTY && semaphore_count == 0)
      valk_chains_clear(chains);

   int status = 0;
   util_dynarray_foreach(&chains->chains, struct valk_chain, chain) {
      if (!chain->overlaps || chain->may_overlap)
         status = status ?: run_chain(queue, chain, chain == last, waits, semaphore_count);

      if (chain->kind != VALK_CHAIN_FRAGMENT)
         semaphore_count = 0;
      else
         status = status ?: run_overlap(queue, chain, last, waits, semaphore_count);
   }
   return status;
}

/*
 * Lets a submission's first tiling overlap the last batch before it, and readies its own last batch
 * for the same. What overlaps a batch waits for all before that, which must include the semaphores.
 */
static void
join_submissions(struct valk_queue *queue, struct valk_submission *submission, bool has_semaphores)
{
   struct valk_planner *planner = &submission->planner;
   struct valk_chain *first = planner->chains.chains.data,
                     *last = valk_last_chain(&planner->chains);
   if (first != last && last != NULL && first->may_overlap) {
      first->overlaps =
         queue->has_open_end &&
         valk_tiler_heap_address(planner, planner->inputs.first_heap) != queue->busy_heap_address;
   }

   struct valk_chain *end = submission->is_planned ? valk_open_end(planner) : NULL;
   queue->has_open_end = end != NULL && !(has_semaphores && first->kind == VALK_CHAIN_FRAGMENT);
   queue->busy_heap_address = valk_tiler_heap_address(planner, planner->tiler_heap);
   if (queue->has_open_end)
      end->is_overlapped = true;
}

static VkResult
unless_failed(struct valk_queue *queue, int status)
{
   return status == 0
             ? VK_SUCCESS
             : vk_device_set_lost(queue->vk.base.device, "cannot submit: %s", strerror(-status));
}

static VkResult
run_round(struct valk_queue *queue, struct valk_submission *submission, uint32_t *waits,
          uint32_t semaphore_count)
{
   const int64_t start_ns = submission->is_planned ? 0 : os_time_get_nano();
   join_submissions(queue, submission, semaphore_count > 0);
   const VkResult result =
      unless_failed(queue, run_chains(queue, &submission->planner.chains, waits, semaphore_count));
   if (result != VK_SUCCESS)
      return result;

   queue->paced = submission->is_planned ? NULL : submission;
   if (submission->is_planned)
      return unless_failed(
         queue, valk_syncobj_copy(kernel_of(queue), submission->syncobj, queue->syncobj));

   valk_pace_round(queue, start_ns);
   return VK_NOT_READY;
}

static VkResult
run_next_round(struct valk_queue *queue)
{
   struct valk_round round;
   if (!valk_take_round(queue, &round))
      return VK_NOT_READY;

   uint32_t waits[MOST_OWN_WAITS];
   return unless_failed(queue, round.status)
             ?: valk_continue_submission(queue, queue->paced, round.end_ns - round.start_ns)
             ?: run_round(queue, queue->paced, waits, 0);
}

/* The runtime may have merged several submits. */
static VkResult
run_submits(struct valk_queue *queue, const struct vk_sync_wait *semaphores, uint32_t count)
{
   STACK_ARRAY(uint32_t, waits, count + MOST_OWN_WAITS);
   if (waits == NULL)
      return unless_failed(queue, -ENOMEM);
   for (uint32_t i = 0; i < count; i++)
      waits[i] = vk_sync_as_drm_syncobj(semaphores[i].sync)->syncobj;

   VkResult result = VK_SUCCESS;
   for (; result == VK_SUCCESS && (queue->command_buffers_left > 0 || count > 0); count = 0) {
      struct list_head *list =
         queue->command_buffers_left > 0 ? &queue->prepared : &queue->only_waiting;
      struct valk_submission *submission = list_first_entry(list, struct valk_submission, link);
      queue->command_buffers_left -= submission->planner.inputs.list_count;
      list_del(&submission->link);
      list_addtail(&submission->link, &queue->running);
      result = run_round(queue, submission, waits, count);
   }

   STACK_ARRAY_FINISH(waits);
   return result;
}

static VkResult
run_submit(struct valk_queue *queue, const struct vk_queue_submit *submit)
{
   if (vk_device_is_lost(queue->vk.base.device))
      return VK_ERROR_DEVICE_LOST;
   if (queue->paced != NULL)
      return run_next_round(queue) ?: run_submits(queue, NULL, 0);

   queue->command_buffers_left = submit->command_buffer_count;
   return run_submits(queue, submit->waits, submit->wait_count);
}

/* After VK_NOT_READY the runtime keeps the submit, and passes it again whenever it is flushed. */
static VkResult
submit_and_signal(struct vk_queue *vk_queue, struct vk_queue_submit *submit)
{
   struct valk_queue *queue = container_of(vk_queue, struct valk_queue, vk);

   simple_mtx_lock(&queue->lock);
   VkResult result = run_submit(queue, submit);
   for (uint32_t i = 0; result == VK_SUCCESS && i < submit->signal_count; i++) {
      const uint32_t syncobj = vk_sync_as_drm_syncobj(submit->signals[i].sync)->syncobj;
      result = unless_failed(queue, valk_syncobj_copy(kernel_of(queue), syncobj, queue->syncobj));
   }
   simple_mtx_unlock(&queue->lock);

   if (result != VK_SUCCESS || !(valk_debug_flags() & VALK_DEBUG_SYNC))
      return result;

   valk_queue_wait(queue, INT64_MAX);
   return valk_queue_check_status(queue, false);
}

static void
drop_last(struct valk_queue *queue, struct list_head *list, uint32_t count)
{
   while (count-- > 0)
      valk_drop_submission(queue, list_last_entry(list, struct valk_submission, link));
}

/* Counts in *prepared_count the submits with command buffers that it has prepared. */
static VkResult
prepare_submits(struct valk_queue *queue, uint32_t count, const VkSubmitInfo2 *submits,
                uint32_t *prepared_count)
{
   simple_mtx_lock(&queue->lock);
   VkResult result = valk_retire_submissions(queue);
   for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
      if (submits[i].commandBufferInfoCount > 0) {
         result = valk_prepare_submission(queue, &submits[i], &queue->prepared);
         *prepared_count += result == VK_SUCCESS;
      } else if (submits[i].waitSemaphoreInfoCount > 0) {
         result = valk_prepare_submission(queue, &submits[i], &queue->only_waiting);
      }
   }
   simple_mtx_unlock(&queue->lock);
   return result;
}

/* The runtime takes a binary semaphore's signal to be with the kernel once its wait is submitted.
 */
static void
wait_for_other_queues(struct valk_queue *queue, uint32_t count, const VkSubmitInfo2 *submits)
{
   struct valk_device *device = valk_device_from_vk(queue->vk.base.device);
   for (uint32_t i = 0; i < count && device->queue_count > 1; i++) {
      for (uint32_t w = 0; w < submits[i].waitSemaphoreInfoCount; w++) {
         VK_FROM_HANDLE(vk_semaphore, semaphore, submits[i].pWaitSemaphoreInfos[w].semaphore);
         if (semaphore->type == VK_SEMAPHORE_TYPE_BINARY)
            valk_wait_for_signaller(device, vk_semaphore_get_active_sync(semaphore), queue);
      }
   }
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_QueueSubmit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *submits, VkFence fence)
{
   VK_FROM_HANDLE(valk_queue, queue, handle);
   wait_for_other_queues(queue, count, submits);

   if (!valk_queue_holds_submits(queue))
      queue->is_held_by_program = false;

   uint32_t prepared_count = 0;
   const VkResult result = prepare_submits(queue, count, submits, &prepared_count)
                              ?: vk_common_QueueSubmit2(handle, count, submits, fence);
   valk_wait_for_shared_signallers(valk_device_from_vk(queue->vk.base.device));
   if (valk_debug_flags() & VALK_DEBUG_SYNC)
      valk_queue_wait_for_pacer(queue);
   const bool holds_submits = valk_queue_holds_submits(queue);

   /* After any error but a loss, the runtime has taken none of the submits. */
   simple_mtx_lock(&queue->lock);
   if (result != VK_SUCCESS && result != VK_ERROR_DEVICE_LOST)
      drop_last(queue, &queue->prepared, prepared_count);
   if (!holds_submits)
      drop_last(queue, &queue->only_waiting, list_length(&queue->only_waiting));
   simple_mtx_unlock(&queue->lock);
   return result;
}

static void
destroy_syncobjs(const struct valk_kernel *kernel, const struct valk_queue *queue)
{
   const uint32_t syncobjs[] = {queue->syncobj, queue->tiling_syncobj,
                                queue->before_fragment_syncobj};
   for (size_t i = 0; i < ARRAY_SIZE(syncobjs) && syncobjs[i] != 0; i++)
      valk_syncobj_destroy(kernel, syncobjs[i]);
}

VkResult
valk_queue_init(struct valk_queue *queue, struct valk_device *device,
                const VkDeviceQueueCreateInfo *info)
{
   const struct valk_kernel *kernel = &device->kernel;
   const bool has_syncobjs = valk_syncobj_create(kernel, &queue->syncobj) == 0 &&
                             valk_syncobj_create(kernel, &queue->tiling_syncobj) == 0 &&
                             valk_syncobj_create(kernel, &queue->before_fragment_syncobj) == 0;

   const VkResult result =
      has_syncobjs ? vk_queue_init(&queue->vk, &device->vk, info, 0) : VK_ERROR_OUT_OF_HOST_MEMORY;
   if (result != VK_SUCCESS) {
      destroy_syncobjs(kernel, queue);
      return result;
   }

   /* Or else the first threads to call vkGetDeviceQueue would race to set it. */
   queue->vk.base.client_visible = true;

   queue->vk.driver_submit = submit_and_signal;
   simple_mtx_init(&queue->lock, mtx_plain);
   list_inithead(&queue->prepared);
   list_inithead(&queue->only_waiting);
   list_inithead(&queue->running);
   list_inithead(&queue->idle);
   return VK_SUCCESS;
}

void
valk_queue_finish(struct valk_queue *queue)
{
   const struct valk_kernel *kernel = kernel_of(queue);
   vk_queue_finish(&queue->vk);
   valk_queue_wait(queue, INT64_MAX);

   valk_destroy_submissions(queue, &queue->prepared);
   valk_destroy_submissions(queue, &queue->only_waiting);
   valk_destroy_submissions(queue, &queue->running);
   valk_destroy_submissions(queue, &queue->idle);
   valk_release_storage(valk_device_from_vk(queue->vk.base.device), NULL, &queue->storage);
   destroy_syncobjs(kernel, queue);
   simple_mtx_destroy(&queue->lock);
}
