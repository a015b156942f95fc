/* SPDX-License-Identifier: MIT */
/*
 * Submission. The kernel signals a chain's fence even after a fault, and has no way to ask about
 * one, so each submission's jobs are kept until their status has been read.
 */

#include "src/vulkan/queue.h"

#include "pan_encoder.h"
#include "src/compiler/debug.h"
#include "src/vulkan/chain.h"
#include "src/vulkan/cmd_buffer.h"
#include "src/vulkan/device.h"
#include "src/vulkan/draw.h"
#include "vk_drm_syncobj.h"
#include "vk_log.h"

#define SMALLEST_JOB_BO_B (16u << 10)
#define MOST_IDLE         8
#define MOST_IDLE_B       (64u << 20)

#define STATUS_MASK 0xff
#define STATUS_DONE 1

struct submission {
   struct list_head link;
   uint32_t syncobj;
   struct valk_bo jobs;
   struct util_dynarray copied_jobs;

   /* Storage that the queue outgrew here, and that earlier submissions may still be using. */
   struct valk_bo old_scratch;
   struct valk_bo old_shared;
};

static const struct valk_kernel *
kernel_of(const struct valk_queue *queue)
{
   return &valk_device_from_vk(queue->vk.base.device)->kernel;
}

static void
free_old_storage(const struct valk_kernel *kernel, struct submission *submission)
{
   valk_bo_destroy(kernel, &submission->old_scratch);
   valk_bo_destroy(kernel, &submission->old_shared);
}

static void
destroy_submission(const struct valk_kernel *kernel, struct submission *submission)
{
   list_del(&submission->link);
   free_old_storage(kernel, submission);
   valk_bo_destroy(kernel, &submission->jobs);
   valk_syncobj_destroy(kernel, submission->syncobj);
   util_dynarray_fini(&submission->copied_jobs);
   free(submission);
}

static uint32_t
status_of(const struct submission *submission, const struct valk_copied_job *job)
{
   return *(uint32_t *)((uint8_t *)submission->jobs.map + job->offset_B) & STATUS_MASK;
}

/* Jobs after a fault keep a status of zero, and so may jobs before it. */
static uint32_t
find_fault(const struct submission *submission)
{
   util_dynarray_foreach(&submission->copied_jobs, struct valk_copied_job, job) {
      if (status_of(submission, job) > STATUS_DONE)
         return status_of(submission, job);
   }
   return 0;
}

/* Reading write-combined memory is slow, so a pass's last draw speaks for those before it. */
static VkResult
check_jobs(struct valk_queue *queue, const struct submission *submission)
{
   util_dynarray_foreach(&submission->copied_jobs, struct valk_copied_job, job) {
      if (!job->is_awaited && status_of(submission, job) != STATUS_DONE) {
         return vk_device_set_lost(queue->vk.base.device, "a job ended with status 0x%02x",
                                   find_fault(submission));
      }
   }
   return VK_SUCCESS;
}

/* Creating a buffer means clearing and mapping its pages, which a large frame should not repeat. */
static bool
is_worth_keeping(const struct valk_queue *queue, const struct submission *submission)
{
   uint64_t idle_B = submission->jobs.size_B;
   list_for_each_entry(struct submission, idle, &queue->idle, link)
      idle_B += idle->jobs.size_B;
   return list_length(&queue->idle) < MOST_IDLE && idle_B <= MOST_IDLE_B;
}

static VkResult
retire_ended(struct valk_queue *queue)
{
   const struct valk_kernel *kernel = kernel_of(queue);
   list_for_each_entry_safe(struct submission, submission, &queue->running, link) {
      if (valk_syncobj_wait(kernel, submission->syncobj, 0) != 0)
         break;

      const VkResult result = check_jobs(queue, submission);
      free_old_storage(kernel, submission);
      if (is_worth_keeping(queue, submission))
         list_move_to(&submission->link, &queue->idle);
      else
         destroy_submission(kernel, submission);
      if (result != VK_SUCCESS)
         return result;
   }
   return VK_SUCCESS;
}

VkResult
valk_queue_check_status(struct valk_queue *queue)
{
   simple_mtx_lock(&queue->lock);
   const VkResult result = retire_ended(queue);
   simple_mtx_unlock(&queue->lock);
   return result;
}

/* Leaves it at the end of queue->running, with no jobs. */
static struct submission *
begin_submission(struct valk_queue *queue)
{
   struct submission *submission;
   if (list_is_empty(&queue->idle)) {
      submission = calloc(1, sizeof(*submission));
      if (submission == NULL || valk_syncobj_create(kernel_of(queue), &submission->syncobj) != 0) {
         free(submission);
         return NULL;
      }
   } else {
      submission = list_first_entry(&queue->idle, struct submission, link);
      list_del(&submission->link);
   }

   util_dynarray_clear(&submission->copied_jobs);
   list_addtail(&submission->link, &queue->running);
   return submission;
}

static bool
grow(const struct valk_kernel *kernel, struct valk_bo *bo, uint64_t size_B,
     enum valk_bo_flags flags, struct valk_bo *outgrown)
{
   struct valk_bo larger;
   if (size_B <= bo->size_B)
      return true;
   if (valk_bo_create(kernel, size_B, flags, &larger) != 0)
      return false;

   if (outgrown != NULL)
      *outgrown = *bo;
   else
      valk_bo_destroy(kernel, bo);
   *bo = larger;
   return true;
}

static bool
provide_memory(struct valk_queue *queue, struct submission *submission,
               const struct valk_job_needs *needs)
{
   const struct valk_kernel *kernel = kernel_of(queue);
   const uint64_t cores = kernel->gpu.core_id_range;
   const uint64_t thread_B = needs->thread_scratch_B
                                ? UINT64_C(16) << panfrost_get_stack_shift(needs->thread_scratch_B)
                                : 0;

   return grow(kernel, &submission->jobs,
               MAX2(util_next_power_of_two64(needs->copies_B), SMALLEST_JOB_BO_B), VALK_BO_MAPPED,
               NULL) &&
          grow(kernel, &queue->scratch, thread_B * kernel->gpu.scratch_threads_per_core * cores, 0,
               &submission->old_scratch) &&
          grow(kernel, &queue->shared, needs->core_shared_B * cores, 0, &submission->old_shared) &&
          grow(kernel, &queue->tiler_heaps, needs->tiler_heaps ? 2 * VALK_TILER_HEAP_B : 0,
               VALK_BO_GROWS, NULL);
}

static const struct valk_job_list *
jobs_of(const struct vk_queue_submit *submit, uint32_t index)
{
   return &container_of(submit->command_buffers[index], struct valk_cmd_buffer, vk)->list;
}

static VkResult
build_chains(struct valk_queue *queue, const struct vk_queue_submit *submit,
             struct submission *submission, struct valk_chain_builder *builder)
{
   /* Waits are passed on by a chain, so a submission that has nothing else gets a null job. */
   static struct valk_job null_job = {.type = MALI_JOB_TYPE_NULL};
   const struct valk_job_list only_waiting = {
      .jobs = {.data = &null_job, .size = sizeof(null_job)}};

   struct valk_job_needs needs = {0};
   for (uint32_t i = 0; i < submit->command_buffer_count; i++)
      valk_add_job_needs(&needs, jobs_of(submit, i));
   if (!provide_memory(queue, submission, &needs))
      return vk_errorf(queue, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                       "no room for jobs, scratch, shared memory or the tiler's heaps");

   *builder = (struct valk_chain_builder){
      &submission->jobs,
      queue->scratch.address,
      needs.thread_scratch_B,
      queue->shared.address,
      queue->tiler_heaps.address,
      &submission->copied_jobs,
      &valk_device_from_vk(queue->vk.base.device)->meta.programs[VALK_META_COPY_ROWS]};
   bool has_room = needs.copies_B > 0 || valk_append_jobs(builder, &only_waiting);
   for (uint32_t i = 0; has_room && i < submit->command_buffer_count; i++)
      has_room = valk_append_jobs(builder, jobs_of(submit, i));
   return has_room ? VK_SUCCESS : vk_error(queue, VK_ERROR_OUT_OF_HOST_MEMORY);
}

static bool
is_overlapped(const struct valk_chain_builder *builder, const struct valk_chain *chain)
{
   const struct valk_chain *end = util_dynarray_end(&builder->chains);
   return chain + 1 < end && chain[1].overlaps;
}

/*
 * A chain that overlaps the fragment chain before it waits for all that one waited for: that
 * includes the last frame that was drawn from its heap. Its own fragment chain joins the two.
 */
static int
run_chain(struct valk_queue *queue, const struct valk_chain_builder *builder,
          const struct valk_chain *chain, uint32_t *waits, uint32_t semaphore_count)
{
   uint32_t wait_count = semaphore_count;
   waits[wait_count++] = chain->overlaps ? queue->before_fragment_syncobj : queue->syncobj;
   if (chain->overlaps || chain->kind == VALK_CHAIN_FRAGMENT)
      waits[wait_count++] = queue->tiling_syncobj;

   if (is_overlapped(builder, chain)) {
      const int status =
         valk_syncobj_copy(kernel_of(queue), queue->before_fragment_syncobj, queue->syncobj);
      if (status != 0)
         return status;
   }

   const struct valk_kernel_chain request = {
      .first_job = builder->bo->address + chain->first_offset_B,
      .job_bo = chain->overlaps ? NULL : builder->bo,
      .waits = waits,
      .wait_count = wait_count,
      .signal = chain->overlaps ? queue->tiling_syncobj : queue->syncobj,
      .writes_timestamps = chain->writes_timestamps,
      .is_fragment = chain->kind == VALK_CHAIN_FRAGMENT,
   };
   return valk_kernel_submit(kernel_of(queue), &request);
}

static VkResult
run_chains(struct valk_queue *queue, const struct vk_queue_submit *submit,
           const struct valk_chain_builder *builder)
{
   uint32_t *waits = malloc((submit->wait_count + 2) * sizeof(*waits));
   if (waits == NULL)
      return vk_error(queue, VK_ERROR_OUT_OF_HOST_MEMORY);

   uint32_t semaphore_count = submit->wait_count;
   for (uint32_t i = 0; i < semaphore_count; i++)
      waits[i] = vk_sync_as_drm_syncobj(submit->waits[i].sync)->syncobj;

   int status = 0;
   util_dynarray_foreach(&builder->chains, struct valk_chain, chain) {
      status = status ?: run_chain(queue, builder, chain, waits, semaphore_count);
      if (!is_overlapped(builder, chain))
         semaphore_count = 0;
   }

   free(waits);
   return status == 0 ? VK_SUCCESS
                      : vk_queue_set_lost(&queue->vk, "cannot submit: %s", strerror(-status));
}

static VkResult
submit_work(struct valk_queue *queue, const struct vk_queue_submit *submit)
{
   struct submission *submission = begin_submission(queue);
   if (submission == NULL)
      return vk_error(queue, VK_ERROR_OUT_OF_HOST_MEMORY);

   struct valk_chain_builder builder = {0};
   VkResult result = build_chains(queue, submit, submission, &builder);
   if (result == VK_SUCCESS)
      result = run_chains(queue, submit, &builder);
   if (result != VK_SUCCESS)
      util_dynarray_clear(&submission->copied_jobs);
   util_dynarray_fini(&builder.chains);
   util_dynarray_fini(&builder.pilot_requests);

   if (valk_syncobj_copy(kernel_of(queue), submission->syncobj, queue->syncobj) != 0)
      return vk_queue_set_lost(&queue->vk, "cannot follow a submission");
   return result;
}

static VkResult
submit_and_signal(struct vk_queue *vk_queue, struct vk_queue_submit *submit)
{
   struct valk_queue *queue = container_of(vk_queue, struct valk_queue, vk);
   const struct valk_kernel *kernel = kernel_of(queue);

   simple_mtx_lock(&queue->lock);
   VkResult result = retire_ended(queue);
   if (result == VK_SUCCESS && (submit->command_buffer_count > 0 || submit->wait_count > 0))
      result = submit_work(queue, submit);
   simple_mtx_unlock(&queue->lock);

   for (uint32_t i = 0; result == VK_SUCCESS && i < submit->signal_count; i++) {
      if (valk_syncobj_copy(kernel, vk_sync_as_drm_syncobj(submit->signals[i].sync)->syncobj,
                            queue->syncobj) != 0)
         result = vk_queue_set_lost(vk_queue, "cannot signal a fence or a semaphore");
   }

   if (result == VK_SUCCESS && (valk_debug_flags() & VALK_DEBUG_SYNC)) {
      valk_syncobj_wait(kernel, queue->syncobj, INT64_MAX);
      result = valk_queue_check_status(queue);
   }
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

   queue->vk.driver_submit = submit_and_signal;
   simple_mtx_init(&queue->lock, mtx_plain);
   list_inithead(&queue->running);
   list_inithead(&queue->idle);
   return VK_SUCCESS;
}

void
valk_queue_finish(struct valk_queue *queue)
{
   const struct valk_kernel *kernel = kernel_of(queue);
   vk_queue_finish(&queue->vk);
   valk_syncobj_wait(kernel, queue->syncobj, INT64_MAX);

   list_splice(&queue->running, &queue->idle);
   list_for_each_entry_safe(struct submission, submission, &queue->idle, link)
      destroy_submission(kernel, submission);
   valk_bo_destroy(kernel, &queue->scratch);
   valk_bo_destroy(kernel, &queue->shared);
   valk_bo_destroy(kernel, &queue->tiler_heaps);
   destroy_syncobjs(kernel, queue);
   simple_mtx_destroy(&queue->lock);
}
