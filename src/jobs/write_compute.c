/* SPDX-License-Identifier: MIT */
/* The descriptors of compute and write-value jobs. */

#include "pan_desc.h"
#include "src/jobs/plan.h"
#include "src/jobs/storage.h"

/* A compute job is followed by its Local Storage descriptor, and then by its FAU. */
#define STORAGE_OFFSET_B 128

/* Jobs that overlap must agree on the size of a thread's scratch, so all use the largest. */
static void
write_storage(const struct valk_plan_inputs *inputs, const struct valk_program *program,
              uint64_t total, struct mali_local_storage_packed *out)
{
   const struct valk_binary_info *info = &program->binary->info;
   const struct pan_tls_info storage = {
      .tls = {.ptr = inputs->scratch_address,
              .size = info->code.scratch_B ? inputs->needs.thread_scratch_B : 0},
      .wls = {.ptr = inputs->shared_address,
              .size = info->shared_B,
              .instances = valk_shared_instances(&inputs->kernel->gpu, program, total)},
   };
   GENX(pan_emit_tls)(&storage, out);
}

/* A task stays on one core. It is a run along X that fills one, unless that leaves others idle. */
static void
describe_grid(const struct valk_gpu_info *gpu, const struct valk_program *program,
              const struct valk_box *box, struct MALI_COMPUTE_PAYLOAD *payload)
{
   const struct valk_binary_info *info = &program->binary->info;
   payload->workgroup_size_x = info->workgroup_size[0];
   payload->workgroup_size_y = info->workgroup_size[1];
   payload->workgroup_size_z = info->workgroup_size[2];
   payload->workgroup_count_x = box->count[0];
   payload->workgroup_count_y = box->count[1];
   payload->workgroup_count_z = box->count[2];
   payload->offset_x = box->offset[0];
   payload->offset_y = box->offset[1];
   payload->offset_z = box->offset[2];
   payload->allow_merging_workgroups = info->flags & VALK_BINARY_MERGES_WORKGROUPS;
   payload->task_axis = MALI_TASK_AXIS_X;
   payload->task_increment =
      valk_workgroups_at_once(gpu, program, valk_grid_size(box->count) / gpu->core_count);
}

struct valk_block
valk_write_compute(struct valk_planner *planner, const struct valk_program *program,
                   const uint32_t *words, uint32_t resources, const struct valk_box *box)
{
   const size_t fau_B = program->words.count * sizeof(*words);
   const struct valk_block job =
      valk_arena_take(&planner->chains.arena, VALK_COMPUTE_FAU_OFFSET_B + fau_B);
   if (job.map == NULL)
      return job;

   pan_section_pack(job.map, COMPUTE_JOB, PAYLOAD, cfg)
   {
      describe_grid(&planner->inputs.kernel->gpu, program, box, &cfg);
      cfg.compute.shader = program->descriptor_address;
      cfg.compute.resources = resources;
      cfg.compute.thread_storage = job.address + STORAGE_OFFSET_B;
      cfg.compute.fau = job.address + VALK_COMPUTE_FAU_OFFSET_B;
      cfg.compute.fau_count = DIV_ROUND_UP(program->words.count, 2);
   }
   write_storage(&planner->inputs, program, valk_grid_size(box->count),
                 valk_part_of(job, STORAGE_OFFSET_B).map);
   if (fau_B > 0)
      memcpy(valk_part_of(job, VALK_COMPUTE_FAU_OFFSET_B).map, words, fau_B);
   return job;
}

struct valk_block
valk_write_value(struct valk_planner *planner, const struct MALI_WRITE_VALUE_JOB_PAYLOAD *payload)
{
   const struct valk_block job = valk_arena_take(&planner->chains.arena, pan_size(WRITE_VALUE_JOB));
   if (job.map != NULL)
      pan_section_pack(job.map, WRITE_VALUE_JOB, PAYLOAD, cfg) cfg = *payload;
   return job;
}

valk_job_ref
valk_add_own_job(struct valk_planner *planner, const struct valk_program *program,
                 const void *arguments, size_t arguments_B, uint32_t invocations,
                 struct valk_link link)
{
   assert(program->binary != NULL && invocations > 0);
   const struct valk_binary_info *info = &program->binary->info;
   uint8_t push_constants[VALK_MAX_PUSH_CONSTANTS_B];
   uint32_t words[G57_FAU_WORDS];
   memcpy(push_constants, arguments, arguments_B);
   valk_write_uniforms(&program->fau_writer, &(struct valk_uniform_values){push_constants}, words);

   const struct valk_box box = {{0}, {DIV_ROUND_UP(invocations, info->workgroup_size[0]), 1, 1}};
   const struct valk_block job = valk_write_compute(planner, program, words, 0, &box);
   link.type = MALI_JOB_TYPE_COMPUTE;
   return job.map != NULL ? valk_link_job(&planner->chains, job, link) : 0;
}
