/* SPDX-License-Identifier: MIT */

#include "src/vulkan/queue/submission.h"

#include <errno.h>

#include "src/compiler/debug.h"
#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/device.h"
#include "vk_log.h"
#include "vk_semaphore.h"

#define MOST_IDLE   8
#define MOST_IDLE_B (64u << 20)

static struct valk_device *
device_of(const struct valk_queue *queue)
{
   return valk_device_from_vk(queue->vk.base.device);
}

static void
destroy(struct valk_device *device, struct valk_submission *submission)
{
   list_del(&submission->link);
   valk_release_storage(device, NULL, &submission->storage);
   valk_planner_finish(&submission->planner);
   valk_syncobj_destroy(&device->kernel, submission->syncobj);
   valk_array_finish(&device->vk.alloc, &submission->lists);
   vk_free(&device->vk.alloc, submission);
}

void
valk_destroy_submissions(struct valk_queue *queue, struct list_head *list)
{
   list_for_each_entry_safe(struct valk_submission, submission, list, link)
      destroy(device_of(queue), submission);
}

/* Creating a buffer means clearing and mapping its pages, which a large frame should not repeat. */
static void
recycle(struct valk_queue *queue, struct valk_submission *submission)
{
   uint64_t idle_B = valk_planner_size_B(&submission->planner);
   list_for_each_entry(struct valk_submission, idle, &queue->idle, link)
      idle_B += valk_planner_size_B(&idle->planner);

   valk_release_storage(device_of(queue), &queue->storage, &submission->storage);
   if (list_length(&queue->idle) < MOST_IDLE && idle_B <= MOST_IDLE_B)
      list_move_to(&submission->link, &queue->idle);
   else
      destroy(device_of(queue), submission);
}

/* Its plan may have counted on filling checksums. */
void
valk_drop_submission(struct valk_queue *queue, struct valk_submission *submission)
{
   if (submission->planner.inputs.list_count > 0)
      queue->turn.first_certain = queue->turn.number + 1;
   recycle(queue, submission);
}

static VkResult
check_jobs(struct valk_queue *queue, const struct valk_submission *submission, bool have_ended)
{
   const struct valk_chains *chains = &submission->planner.chains;
   return valk_chains_have_failed(chains, have_ended)
             ? vk_device_set_lost(queue->vk.base.device, "a job ended with status 0x%02x",
                                  valk_first_fault(chains))
             : VK_SUCCESS;
}

VkResult
valk_retire_submissions(struct valk_queue *queue)
{
   struct valk_device *device = device_of(queue);

   /* Another thread may have found a fault while this one waited for the lock. */
   if (vk_device_is_lost(&device->vk))
      return VK_ERROR_DEVICE_LOST;

   list_for_each_entry_safe(struct valk_submission, submission, &queue->running, link) {
      const int status = submission != queue->paced
                            ? valk_syncobj_wait(&device->kernel, submission->syncobj, 0)
                            : -ETIME;
      if (status == -ETIME)
         break;
      if (status != 0)
         return vk_device_set_lost(&device->vk, "cannot look for faults: %s", strerror(-status));
      if (check_jobs(queue, submission, true) != VK_SUCCESS)
         return VK_ERROR_DEVICE_LOST;
      recycle(queue, submission);
   }
   return VK_SUCCESS;
}

VkResult
valk_check_running_submission(struct valk_queue *queue)
{
   return list_is_empty(&queue->running)
             ? VK_SUCCESS
             : check_jobs(queue, list_first_entry(&queue->running, struct valk_submission, link),
                          false);
}

VkResult
valk_continue_submission(struct valk_queue *queue, struct valk_submission *submission,
                         uint64_t elapsed_ns)
{
   VkResult result = valk_retire_submissions(queue) ?: check_jobs(queue, submission, true);
   if (result != VK_SUCCESS)
      return result;

   result = valk_continue_plan(&submission->planner, elapsed_ns);
   submission->is_planned = result == VK_SUCCESS;
   return result >= 0 ? VK_SUCCESS
                      : vk_device_set_lost(queue->vk.base.device,
                                           "no memory for the rest of a submission's jobs");
}

/* Leaves it at the end of `list`. */
static struct valk_submission *
take_submission(struct valk_queue *queue, struct list_head *list)
{
   struct valk_device *device = device_of(queue);
   struct valk_submission *submission;

   if (list_is_empty(&queue->idle)) {
      submission =
         vk_zalloc(&device->vk.alloc, sizeof(*submission), 8, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
      if (submission == NULL || valk_syncobj_create(&device->kernel, &submission->syncobj) != 0) {
         vk_free(&device->vk.alloc, submission);
         return NULL;
      }
      valk_planner_init(&submission->planner, &device->heap);
   } else {
      submission = list_first_entry(&queue->idle, struct valk_submission, link);
      list_del(&submission->link);
   }

   list_addtail(&submission->link, list);
   return submission;
}

static bool
gather_lists(struct valk_device *device, const VkSubmitInfo2 *info,
             struct valk_submission *submission, struct valk_plan_inputs *inputs)
{
   util_dynarray_clear(&submission->lists);
   for (uint32_t i = 0; i < info->commandBufferInfoCount; i++) {
      const struct valk_job_list **list =
         valk_array_add(&device->vk.alloc, &submission->lists, const struct valk_job_list *);
      if (list == NULL)
         return false;

      *list = &valk_cmd_buffer_from_handle(info->pCommandBufferInfos[i].commandBuffer)->list;
      valk_add_needs(&inputs->needs, (*list)->needs);
   }
   inputs->lists = submission->lists.data;
   inputs->list_count = info->commandBufferInfoCount;
   return true;
}

/* The submission that is being planned is among the prepared ones. */
static bool
follows_work(const struct valk_queue *queue)
{
   return !list_is_empty(&queue->running) || !list_is_singular(&queue->prepared);
}

static bool
waits_before_signal(struct valk_queue *queue, const VkSubmitInfo2 *info)
{
   for (uint32_t i = 0; i < info->waitSemaphoreInfoCount; i++) {
      const VkSemaphoreSubmitInfo *wait = &info->pWaitSemaphoreInfos[i];
      VK_FROM_HANDLE(vk_semaphore, semaphore, wait->semaphore);
      if (semaphore->type == VK_SEMAPHORE_TYPE_TIMELINE &&
          vk_sync_wait(queue->vk.base.device, vk_semaphore_get_active_sync(semaphore), wait->value,
                       VK_SYNC_WAIT_PENDING, 0) != VK_SUCCESS)
         return true;
   }
   return false;
}

static VkResult
begin_plan(struct valk_queue *queue, const VkSubmitInfo2 *info, struct valk_submission *submission)
{
   struct valk_device *device = device_of(queue);
   const struct valk_program *programs = device->meta.programs;
   struct valk_plan_inputs inputs = {
      .kernel = &device->kernel,
      .shaders = {&programs[VALK_META_PUSH_UBOS], &programs[VALK_META_PATCH_DISPATCH],
                  &programs[VALK_META_FIND_RESTART], &programs[VALK_META_GATHER_INDICES],
                  &programs[VALK_META_ASSEMBLE], &programs[VALK_META_SIZE_PATCHES],
                  &programs[VALK_META_TESSELLATE], &programs[VALK_META_COUNT_PRIMITIVES],
                  &programs[VALK_META_RESERVE_CAPTURE], &programs[VALK_META_CAPTURE],
                  &programs[VALK_META_TALLY], &programs[VALK_META_TRACE_LINES]},
      .pads_indices = valk_pads_indices(&device->vk),
      .first_heap = follows_work(queue) ? queue->free_heap : 0,
      .cuts_smallest = valk_debug_flags() & VALK_DEBUG_CUT,
   };
   queue->is_held_by_program |= waits_before_signal(queue, info);
   inputs.may_be_overtaken = queue->is_held_by_program;
   if (queue->vk.queue_family_index == 0 && !inputs.may_be_overtaken) {
      queue->turn.number++;
      inputs.turn = queue->turn;
   }
   if (!gather_lists(device, info, submission, &inputs))
      return vk_error(queue, VK_ERROR_OUT_OF_HOST_MEMORY);

   VkResult result = valk_take_storage(device, &queue->storage, inputs.needs, &submission->storage);
   if (result != VK_SUCCESS)
      return vk_errorf(queue, result, "no room for scratch, shared memory or the tiler's heaps");

   inputs.scratch_address = valk_storage_address(&submission->storage, VALK_STORAGE_SCRATCH);
   inputs.shared_address = valk_storage_address(&submission->storage, VALK_STORAGE_SHARED);
   inputs.arrays_address = valk_storage_address(&submission->storage, VALK_STORAGE_ARRAYS);
   inputs.tiler_heaps_address =
      valk_storage_address(&submission->storage, VALK_STORAGE_TILER_HEAPS);

   result = valk_begin_plan(&submission->planner, &inputs);
   submission->is_planned = result == VK_SUCCESS;
   if (result < 0)
      return vk_errorf(queue, result, "no room for jobs");

   if (inputs.list_count > 0)
      queue->free_heap =
         valk_open_end(&submission->planner) != NULL && submission->planner.tiler_heap == 0;
   return submission->is_planned || valk_pacer_start(queue)
             ? VK_SUCCESS
             : vk_errorf(queue, VK_ERROR_OUT_OF_HOST_MEMORY, "cannot start a thread");
}

VkResult
valk_prepare_submission(struct valk_queue *queue, const VkSubmitInfo2 *info, struct list_head *list)
{
   struct valk_submission *submission = take_submission(queue, list);
   if (submission == NULL)
      return vk_error(queue, VK_ERROR_OUT_OF_HOST_MEMORY);

   const VkResult result = begin_plan(queue, info, submission);
   if (result != VK_SUCCESS)
      valk_drop_submission(queue, submission);
   return result;
}
