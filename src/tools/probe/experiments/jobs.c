/* SPDX-License-Identifier: MIT */

/* The job manager, and how a dispatch is split. */

#include <string.h>

#include "src/tools/probe/experiment.h"

/* The word of a job's header that holds its type, its flags and its index. */
#define CONTROL_WORD_B 16

/* Where a Write Value job has its value. */
#define IMMEDIATE_B (pan_section_offset(WRITE_VALUE_JOB, PAYLOAD) + 16)

#define MARK UINT64_C(0x8877665544332211)

static void
use_small_grid(struct probe_scene *scene)
{
   scene->dispatch.workgroup_size_x = 1;
   scene->dispatch.workgroup_count_x = 3;
   scene->dispatch.workgroup_count_y = scene->dispatch.workgroup_count_z = 2;
   scene->shaders[PROBE_COMPUTE].preload.r57 = scene->shaders[PROBE_COMPUTE].preload.r58 = true;
   scene->shaders[PROBE_COMPUTE].preload.r62 = true;
}

static void
task_axes(struct probe_scene *scene)
{
   use_small_grid(scene);
   for (enum mali_task_axis axis = MALI_TASK_AXIS_X; axis <= MALI_TASK_AXIS_Y; axis++) {
      scene->dispatch.task_axis = axis;
      probe_name_trial(scene, "axis %s", mali_task_axis_as_str(axis));
      probe_try(scene);
   }
}

static void
grid_offsets(struct probe_scene *scene)
{
   use_small_grid(scene);
   scene->dispatch.offset_x = scene->dispatch.offset_y = 1;
   scene->dispatch.offset_z = 2;
   probe_try(scene);
}

static void
empty_grid(struct probe_scene *scene)
{
   scene->dispatch.workgroup_count_y = 0;
   probe_try(scene);
}

static void
use_two_warps(struct probe_scene *scene)
{
   scene->dispatch.workgroup_size_x *= 2;
   scene->dispatch.workgroup_count_x /= 2;
   probe_try(scene);
}

static void
one_shared_instance(struct probe_scene *scene)
{
   scene->storage.wls_instances = 1;
   use_two_warps(scene);
}

static void
write_values(struct probe_scene *scene)
{
   for (enum mali_write_value_type type = MALI_WRITE_VALUE_TYPE_ZERO;
        type <= MALI_WRITE_VALUE_TYPE_IMMEDIATE_64; type++) {
      probe_name_trial(scene, "%s", mali_write_value_type_as_str(type));
      probe_begin(scene);
      probe_run(scene, probe_write_job(scene, type, scene->data.address, MARK));
      probe_end(scene);
   }
}

static void
counters(struct probe_scene *scene)
{
   for (enum mali_write_value_type type = MALI_WRITE_VALUE_TYPE_CYCLE_COUNTER;
        type <= MALI_WRITE_VALUE_TYPE_SYSTEM_TIMESTAMP; type++) {
      probe_name_trial(scene, "%s", mali_write_value_type_as_str(type));
      const struct probe_buffer buffer = probe_allocate(2 * sizeof(uint64_t));
      scene->header.barrier = true;
      const uint64_t first = probe_write_job(scene, type, buffer.address, 0);
      const uint64_t work = probe_compute_job(scene);
      probe_run(scene, first, work,
                probe_write_job(scene, type, buffer.address + sizeof(uint64_t), 0));

      const uint64_t *times = buffer.map;
      probe_observe(scene, "whether time passed", &(uint32_t){times[1] > times[0] && times[0] > 0},
                    sizeof(uint32_t));
   }
}

/* The CPU and the GPU write in turn to one cache line, and each must keep the other's word. */
static void
cached_mapping(struct probe_scene *scene)
{
   const struct probe_buffer buffer =
      scene->gpu->allocate(VALK_KERNEL_PAGE_B, VALK_BO_MAPPED | VALK_BO_CACHED);
   probe_fill_with_noise(buffer.map, VALK_KERNEL_PAGE_B);
   scene->gpu->sync(VALK_BO_FLUSH);
   probe_run(scene,
             probe_write_job(scene, MALI_WRITE_VALUE_TYPE_IMMEDIATE_32, buffer.address, MARK));
   scene->gpu->sync(VALK_BO_INVALIDATE);
   probe_observe(scene, "the cached buffer", buffer.map, VALK_KERNEL_PAGE_B);
}

static void
null_job(struct probe_scene *scene)
{
   probe_begin(scene);
   const uint64_t first = probe_job(scene, MALI_JOB_TYPE_NULL);
   probe_run(scene, first, probe_compute_job(scene));
   probe_end(scene);
}

static void
ordered_dispatches(struct probe_scene *scene)
{
   for (unsigned by_barrier = 0; by_barrier < 2; by_barrier++) {
      probe_name_trial(scene, by_barrier ? "by the barrier bit" : "by a dependency");
      probe_begin(scene);
      probe_use_program(scene, &program_produce);
      const uint64_t producer = probe_compute_job(scene);

      scene->header.barrier = by_barrier;
      scene->header.dependency_1 = by_barrier ? 0 : scene->header.index;
      probe_use_program(scene, &program_consume);
      probe_run(scene, producer, probe_compute_job(scene));
      probe_end(scene);
   }
}

static uint32_t
control_word(struct probe_scene *scene, enum mali_job_type type)
{
   scene->header = (struct MALI_JOB_HEADER){.index = 1, .barrier = true};
   return *(const uint32_t *)probe_host(probe_job(scene, type) + CONTROL_WORD_B);
}

/* Job 1 stores a word into job 2, which has the payload of a Write Value job whatever its type. */
static void
patch_job(struct probe_scene *scene, enum mali_job_type type, unsigned offset_B, uint32_t word)
{
   probe_begin(scene);
   const uint32_t control = control_word(scene, type);
   const uint64_t patched =
      probe_write_job(scene, MALI_WRITE_VALUE_TYPE_IMMEDIATE_64, scene->data.address, MARK);
   memcpy(probe_host(patched + CONTROL_WORD_B), &control, sizeof(control));

   scene->header = (struct MALI_JOB_HEADER){.suppress_prefetch = true};
   scene->dispatch.workgroup_size_x = scene->dispatch.workgroup_count_x = 1;
   scene->uniforms.data = patched + offset_B;
   scene->uniforms.argument = word;
   probe_run(scene, probe_compute_job(scene), patched);
   probe_end(scene);
}

/* Job 1 changes the word that job 2 takes from its FAU and stores. */
static void
patch_uniform(struct probe_scene *scene, uint32_t word)
{
   probe_begin(scene);
   scene->dispatch.workgroup_size_x = scene->dispatch.workgroup_count_x = 1;
   scene->header = (struct MALI_JOB_HEADER){.index = 1, .dependency_1 = 1};
   scene->uniforms.data = scene->data.address;
   scene->uniforms.argument = ~word;
   const uint64_t patched = probe_compute_job(scene);

   scene->header = (struct MALI_JOB_HEADER){.suppress_prefetch = true};
   scene->uniforms.data = scene->dispatch.compute.fau + offsetof(struct probe_uniforms, argument);
   scene->uniforms.argument = word;
   probe_run(scene, probe_compute_job(scene), patched);
   probe_end(scene);
}

static void
patches(struct probe_scene *scene)
{
   probe_name_trial(scene, "a new value");
   patch_job(scene, MALI_JOB_TYPE_WRITE_VALUE, IMMEDIATE_B, 0xfeedface);
   probe_name_trial(scene, "made a null job");
   patch_job(scene, MALI_JOB_TYPE_WRITE_VALUE, CONTROL_WORD_B,
             control_word(scene, MALI_JOB_TYPE_NULL));
   probe_name_trial(scene, "made a job again");
   patch_job(scene, MALI_JOB_TYPE_NULL, CONTROL_WORD_B,
             control_word(scene, MALI_JOB_TYPE_WRITE_VALUE));
   probe_name_trial(scene, "a new uniform");
   patch_uniform(scene, 0xfeedface);
}

static void
resubmission(struct probe_scene *scene)
{
   probe_begin(scene);
   const uint64_t job = probe_compute_job(scene);
   probe_run(scene, job);
   memset(probe_host(job), 0, CONTROL_WORD_B);
   probe_run(scene, job);
   probe_end(scene);
}

/* The first fetch fills the texture cache with what the next job overwrites. */
static void
flush_between(struct probe_scene *scene, bool everything)
{
   probe_begin(scene);
   scene->plane.pointer = scene->data.address;
   scene->header.barrier = true;
   probe_use_program(scene, &program_fetch);
   const uint64_t stale = probe_compute_job(scene);
   probe_use_program(scene, &program_produce);
   const uint64_t store = probe_compute_job(scene);

   const uint64_t flush = probe_job(scene, MALI_JOB_TYPE_CACHE_FLUSH);
   pan_section_pack(probe_host(flush), CACHE_FLUSH_JOB, PAYLOAD, fields)
   {
      fields.invalidate_shader_core_other = true;
      fields.clean_shader_core_ls = fields.invalidate_shader_core_ls = fields.job_manager_clean =
         fields.job_manager_invalidate = fields.tiler_clean = fields.tiler_invalidate =
            fields.l2_clean = fields.l2_invalidate = everything;
   }

   probe_use_program(scene, &program_fetch);
   probe_run(scene, stale, store, flush, probe_compute_job(scene));
   probe_end(scene);
}

static void
cache_flushes(struct probe_scene *scene)
{
   probe_name_trial(scene, "of the texture cache");
   flush_between(scene, false);
   probe_name_trial(scene, "of every cache");
   flush_between(scene, true);
}

const struct probe_experiment probe_job_experiments[] = {
   /* The controls use nothing new. If they differ, suspect the scene before the model. */
   {"control-dispatch", PROBE_SAFE, "", &program_copy},
   {"control-draw", PROBE_SAFE, "", &program_interpolate, PROBE_ROUGHLY(1e-3f)},

   {"task-axes", PROBE_SAFE, "field/Compute_Payload/Task_axis=*", &program_store_ids, task_axes},
   {"grid-offsets", PROBE_SAFE, "field/Compute_Payload/Offset_*", &program_store_ids, grid_offsets},
   {"write-values", PROBE_SAFE, "field/Job_Header/Type=* field/Write_Value_Job_Payload/*",
    &program_copy, write_values},
   {"counters", PROBE_SAFE, "field/Write_Value_Job_Payload/Type=* kernel/*", &program_produce,
    counters, .needs_timestamps = true},
   {"cached-mapping", PROBE_SAFE, "kernel/*", &program_copy, cached_mapping,
    .needs_cached_mappings = true},
   {"null-job", PROBE_SAFE, "field/Job_Header/Type=Null", &program_copy, null_job},
   {"ordered-dispatches", PROBE_SAFE, "job/dependent-dispatch field/Job_Header/Dependency_1",
    &program_produce, ordered_dispatches},
   {"resubmission", PROBE_SAFE, "job/resubmitted", &program_count, resubmission},
   {"patched-jobs", PROBE_MAY_FAULT, "job/*patch* field/Job_Header/Suppress_Prefetch=true",
    &program_patch, patches},
   {"cache-flushes", PROBE_MAY_FAULT,
    "field/Job_Header/Type=* field/Cache_Flush_Job_Payload/* job/texture-read-after-flush",
    &program_fetch, cache_flushes, PROBE_TEXELS, PROBE_ROUGHLY(1e-6f)},
   {"one-shared-instance", PROBE_MAY_HANG, "job/few-shared-instances", &program_share,
    one_shared_instance},
   {"empty-grid", PROBE_MAY_HANG, "job/empty-grid", &program_copy, empty_grid},
   {"barrier-after-exit", PROBE_MAY_HANG, "shader/barrier-after-exit",
    &program_leave_before_barrier, use_two_warps},
   {0},
};
