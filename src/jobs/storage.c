/* SPDX-License-Identifier: MIT */

#include "src/jobs/storage.h"

#include "pan_desc.h"

/* Shared memory is ordinary memory, and this much stays in the L2 (Brunux/libvulkan_panfrost). */
#define CORE_SHARED_B (64u << 10)

/* Enough to fill five cores with arrays of 6 KiB. Larger ones leave the cores waiting for memory.
 */
#define JOB_ARRAYS_B (32u << 20)

static uint32_t
threads_of(const struct valk_program *program)
{
   const uint32_t *size = program->binary->info.workgroup_size;
   return size[0] * size[1] * size[2];
}

uint32_t
valk_workgroups_at_once(const struct valk_gpu_info *gpu, const struct valk_program *program,
                        uint64_t total)
{
   const bool is_halved = program->binary->info.code.registers > G57_FULL_OCCUPANCY_REGISTERS;
   const uint32_t room =
      (gpu->threads_per_core >> is_halved) / align(threads_of(program), G57_WARP_SIZE);
   return MAX2(MIN2(total, room), 1);
}

uint32_t
valk_shared_instances(const struct valk_gpu_info *gpu, const struct valk_program *program,
                      uint64_t total)
{
   const uint32_t shared_B = program->binary->info.shared_B;
   if (shared_B == 0)
      return 0;

   return MIN2(util_next_power_of_two(valk_workgroups_at_once(gpu, program, total)),
               CORE_SHARED_B / pan_wls_adjust_size(shared_B));
}

uint32_t
valk_workgroup_arrays_B(const struct valk_program *program)
{
   return program->binary->demands.arrays_B * threads_of(program);
}

uint64_t
valk_most_workgroups_with(uint32_t arrays_B)
{
   return arrays_B > 0 ? MAX2(JOB_ARRAYS_B / arrays_B, 1) : UINT64_MAX;
}

uint64_t
valk_most_job_workgroups(const struct valk_program *program)
{
   return valk_most_workgroups_with(valk_workgroup_arrays_B(program));
}

struct valk_storage_needs
valk_needs_of(const struct valk_gpu_info *gpu, const struct valk_program *program, uint64_t total)
{
   const struct valk_binary_info *info = &program->binary->info;
   return (struct valk_storage_needs){
      .thread_scratch_B = program->scratch_B,
      .core_shared_B =
         pan_wls_adjust_size(info->shared_B) * valk_shared_instances(gpu, program, total),
      .arrays_B = valk_workgroup_arrays_B(program) * MIN2(total, valk_most_job_workgroups(program)),
   };
}
