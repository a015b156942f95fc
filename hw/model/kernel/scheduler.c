/* SPDX-License-Identifier: MIT */
/* Submitted chains, and the thread that runs them (Linux's panfrost_job.c).
 *
 * Only fences order chains: those that the program names, those of the buffers that it lists, and
 * that of the file's last chain on the same slot. A chain is also held back for a moment, so that a
 * program which forgets to wait for it finds it unfinished.
 */

#include <errno.h>
#include <fenv.h>
#include <stdlib.h>

#include "util/os_time.h"
#include "util/timespec.h"

#include "hw/model/host.h"
#include "hw/model/job/chain.h"
#include "hw/model/kernel/device.h"
#include "hw/model/options.h"

struct submission {
   struct list_head link;
   struct model_file *file;
   struct model_chain chain;
   struct util_dynarray waits;    /* struct model_fence * */
   struct util_dynarray mappings; /* struct model_mapping * */
   struct model_fence *fence;
   int64_t start_ns;
};

static struct {
   struct list_head pending;
   pthread_cond_t has_work;
   bool has_thread;
   uint64_t random_state;
} scheduler = {{&scheduler.pending, &scheduler.pending}, PTHREAD_COND_INITIALIZER};

static bool
is_ready(const struct submission *submission)
{
   util_dynarray_foreach(&submission->waits, struct model_fence *, fence) {
      if (!(*fence)->is_signalled)
         return false;
   }
   return true;
}

/* Any of the chains that may start, or else NULL and the time at which to look again. */
static struct submission *
choose(int64_t *wake_ns)
{
   const int64_t now_ns = os_time_get_nano();
   struct submission *chosen = NULL;
   unsigned candidates = 0;
   *wake_ns = INT64_MAX;

   list_for_each_entry(struct submission, submission, &scheduler.pending, link) {
      if (submission->start_ns > now_ns)
         *wake_ns = MIN2(*wake_ns, submission->start_ns);
      else if (is_ready(submission) &&
               model_next_random(&scheduler.random_state) % ++candidates == 0)
         chosen = submission;
   }
   return chosen;
}

/* The fence signals after a fault too, which shows only in the job's header. */
static void
retire(struct submission *submission)
{
   model_fence_signal(submission->fence);
   model_fence_assign(&submission->fence, NULL);
   util_dynarray_foreach(&submission->waits, struct model_fence *, fence)
      model_fence_assign(fence, NULL);
   util_dynarray_foreach(&submission->mappings, struct model_mapping *, mapping)
      model_mapping_release(*mapping);

   model_file_release(submission->file);
   util_dynarray_fini(&submission->waits);
   util_dynarray_fini(&submission->mappings);
   free(submission);
}

static void *
run_chains(UNUSED void *data)
{
   fesetenv(FE_DFL_ENV);
   pthread_mutex_lock(&model_kernel_lock);
   scheduler.random_state = model_options.seed;

   while (true) {
      int64_t wake_ns;
      struct submission *submission = choose(&wake_ns);
      if (!submission) {
         struct timespec wake;
         timespec_from_nsec(&wake, wake_ns);
         pthread_cond_clockwait(&scheduler.has_work, &model_kernel_lock, CLOCK_MONOTONIC, &wake);
         continue;
      }

      list_del(&submission->link);
      pthread_mutex_unlock(&model_kernel_lock);
      model_run_chain(&submission->chain);
      pthread_mutex_lock(&model_kernel_lock);
      retire(submission);
   }
   return NULL;
}

void
model_scheduler_hurry(void)
{
   list_for_each_entry(struct submission, submission, &scheduler.pending, link)
      submission->start_ns = 0;
   pthread_cond_signal(&scheduler.has_work);
}

void
model_scheduler_forget(void)
{
   pthread_cond_init(&scheduler.has_work, NULL);
   scheduler.has_thread = false;
}

static int
check_request(const struct model_file *file, const struct drm_panfrost_submit *request)
{
   const uint32_t *waits = (const uint32_t *)(uintptr_t)request->in_syncs;
   const uint32_t *buffers = (const uint32_t *)(uintptr_t)request->bo_handles;

   if (!request->jc ||
       (request->requirements & ~(PANFROST_JD_REQ_FS | PANFROST_JD_REQ_CYCLE_COUNT)))
      return -EINVAL;
   if (request->out_sync && !model_handle_find(&file->syncobjs, request->out_sync))
      return -ENODEV;

   for (uint32_t i = 0; i < request->in_sync_count; i++) {
      const struct model_syncobj *syncobj = model_handle_find(&file->syncobjs, waits[i]);
      if (!syncobj || !syncobj->fence)
         return syncobj ? -EINVAL : -ENOENT;
   }
   for (uint32_t i = 0; i < request->bo_handle_count; i++) {
      if (!model_handle_find(&file->mappings, buffers[i]))
         return -ENOENT;
   }
   return 0;
}

static void
wait_for(struct submission *submission, struct model_fence *fence)
{
   if (fence && !fence->is_signalled && fence != submission->fence) {
      fence->references++;
      util_dynarray_append(&submission->waits, struct model_fence *, fence);
   }
}

static void
follow(struct submission *submission, struct model_fence **last)
{
   wait_for(submission, *last);
   model_fence_assign(last, submission->fence);
}

int
model_submit(struct model_file *file, struct drm_panfrost_submit *request)
{
   const int status = check_request(file, request);
   if (status != 0)
      return status;

   struct submission *submission = model_must_have(malloc(sizeof(*submission)));
   *submission = (struct submission){
      .file = file,
      .chain = {file->space, request->jc, request->requirements & PANFROST_JD_REQ_FS,
                request->requirements & PANFROST_JD_REQ_CYCLE_COUNT},
      .start_ns = os_time_get_nano() + (int64_t)model_options.delay_ms * 1000000,
   };
   file->references++;
   model_fence_assign(&submission->fence, model_fence_create(false));
   follow(submission, &file->slot_fences[submission->chain.is_fragment ? 0 : 1]);

   for (uint32_t i = 0; i < request->in_sync_count; i++) {
      const struct model_syncobj *syncobj =
         model_handle_find(&file->syncobjs, ((const uint32_t *)(uintptr_t)request->in_syncs)[i]);
      wait_for(submission, syncobj->fence);
   }
   for (uint32_t i = 0; i < request->bo_handle_count; i++) {
      struct model_mapping *mapping =
         model_handle_find(&file->mappings, ((const uint32_t *)(uintptr_t)request->bo_handles)[i]);
      mapping->references++;
      util_dynarray_append(&submission->mappings, struct model_mapping *, mapping);
      follow(submission, &mapping->bo->fence);
   }
   if (request->out_sync)
      model_syncobj_attach(model_handle_find(&file->syncobjs, request->out_sync),
                           submission->fence);

   if (!scheduler.has_thread)
      model_start_thread("g57-jobs", run_chains, NULL);
   scheduler.has_thread = true;
   list_addtail(&submission->link, &scheduler.pending);
   pthread_cond_signal(&scheduler.has_work);
   return 0;
}
