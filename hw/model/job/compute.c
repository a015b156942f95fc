/* SPDX-License-Identifier: MIT */

#include "util/bitscan.h"

#include "hw/model/core/workgroup.h"
#include "hw/model/descriptor.h"
#include "hw/model/evidence/ledger.h"
#include "hw/model/fault.h"
#include "hw/model/job/types.h"

/* Small workgroups are handed out several at a time, so that an item is worth its overhead. */
#define THREADS_PER_ITEM 64

struct dispatch {
   struct model_shader shader;
   uint32_t size[3];
   uint32_t count[3];
   uint32_t offset[3];
   bool may_merge;
   uint64_t total;
   uint64_t per_item;
};

static void
run_item(struct model_context *ctx, void *data, uint32_t item)
{
   const struct dispatch *dispatch = data;
   const uint64_t end = MIN2((item + UINT64_C(1)) * dispatch->per_item, dispatch->total);

   for (uint64_t n = item * dispatch->per_item; n < end; n++) {
      const uint32_t id[3] = {
         dispatch->offset[0] + n % dispatch->count[0],
         dispatch->offset[1] + n / dispatch->count[0] % dispatch->count[1],
         dispatch->offset[2] + n / dispatch->count[0] / dispatch->count[1],
      };
      model_workgroup_run(ctx, &dispatch->shader, dispatch->size, id, dispatch->may_merge);
   }
}

/* A task spans the axes below the task axis, and stays on one core (Brunux/libvulkan_panfrost). */
static uint64_t
count_tasks(const struct dispatch *dispatch, unsigned axis, uint32_t increment)
{
   uint64_t tasks = DIV_ROUND_UP((uint64_t)dispatch->count[axis], increment);
   while (++axis < 3)
      tasks *= dispatch->count[axis];
   return tasks;
}

void
model_run_compute_job(struct model_context *ctx)
{
   model_unpack_section(ctx, ctx->job->words, COMPUTE_JOB, PAYLOAD, payload);
   struct dispatch dispatch = {
      .size = {payload.workgroup_size_x, payload.workgroup_size_y, payload.workgroup_size_z},
      .count = {payload.workgroup_count_x, payload.workgroup_count_y, payload.workgroup_count_z},
      .offset = {payload.offset_x, payload.offset_y, payload.offset_z},
      .may_merge = payload.allow_merging_workgroups,
   };

   const uint32_t threads = dispatch.size[0] * dispatch.size[1] * dispatch.size[2];
   if (threads > MODEL_MAX_WORKGROUP_THREADS) {
      model_fault(ctx, MODEL_STATUS_JOB_CONFIG_FAULT, "workgroup-size",
                  "a workgroup of %u threads does not fit a core", threads);
   }
   if (payload.task_increment == 0 || payload.task_axis > MALI_TASK_AXIS_Z)
      model_fault(ctx, MODEL_STATUS_JOB_CONFIG_FAULT, "task-split", "the grid cannot be split so");

   if (__builtin_mul_overflow((uint64_t)dispatch.count[0] * dispatch.count[1], dispatch.count[2],
                              &dispatch.total))
      dispatch.total = UINT64_MAX / 2;

   /* Panfrost gives an empty shader no descriptor (prepare_shader in pan_cmdstream.c). */
   if (!payload.compute.shader)
      return;
   if (dispatch.total == 0) {
      model_ledger_use("job/empty-grid");
      return;
   }

   model_shader_init(ctx, &dispatch.shader, &payload.compute, MODEL_STAGE_COMPUTE);
   if (dispatch.shader.shared_B && dispatch.shader.shared_instances < dispatch.total)
      model_ledger_use("job/few-shared-instances");

   ctx->job->busy_cores = CLAMP(count_tasks(&dispatch, payload.task_axis, payload.task_increment),
                                1, ctx->job->busy_cores);

   dispatch.per_item = MAX2(DIV_ROUND_UP(THREADS_PER_ITEM, threads), (dispatch.total >> 31) + 1);
   model_parallel_for(ctx, DIV_ROUND_UP(dispatch.total, dispatch.per_item), run_item, &dispatch);
}
