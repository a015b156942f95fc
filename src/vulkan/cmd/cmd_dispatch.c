/* SPDX-License-Identifier: MIT */

#include "src/jobs/storage.h"
#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/device.h"
#include "src/vulkan/geometry/cmd_geometry.h"
#include "src/vulkan/resource/buffer.h"
#include "valk_entrypoints.h"

struct valk_dispatch *
valk_cmd_add_dispatch(struct valk_cmd_buffer *cmd, const struct valk_program *program,
                      const struct valk_uniform_values *values, uint32_t resources,
                      const uint32_t *counts)
{
   struct valk_job *job = valk_cmd_add_job(cmd, MALI_JOB_TYPE_COMPUTE);
   if (job == NULL)
      return NULL;

   job->dispatch = (struct valk_dispatch){
      .program = program,
      .first_word = valk_cmd_add_uniforms(cmd, program, values),
      .resources = resources,
      .cycles = valk_cycles_of(program, values->push_constants, counts),
   };
   if (counts != NULL)
      memcpy(job->dispatch.counts, counts, sizeof(job->dispatch.counts));

   const struct valk_gpu_info *gpu = &valk_device_from_vk(cmd->vk.base.device)->kernel.gpu;
   const uint64_t total = counts != NULL ? (uint64_t)counts[0] * counts[1] * counts[2] : UINT64_MAX;
   valk_add_needs(&cmd->list.needs, valk_needs_of(gpu, program, total));
   return &job->dispatch;
}

static bool
has_code(const struct valk_cmd_buffer *cmd)
{
   return cmd->state->compute_shader->program.binary->info.code_size_B > 0;
}

struct valk_dispatch *
valk_cmd_dispatch_shader(struct valk_cmd_buffer *cmd, const struct valk_shader *shader,
                         struct valk_bindings *bindings, const uint32_t base[3],
                         const uint32_t *counts)
{
   struct valk_stage_tables *tables = &bindings->tables;
   if (tables->resources == 0)
      valk_cmd_upload_resources(cmd, bindings, tables, shader,
                                shader->program.binary->info.table_mask);

   struct valk_system_values system = {.base_workgroup = {base[0], base[1], base[2]}};
   const struct valk_uniform_values values =
      valk_cmd_gather_uniforms(cmd, bindings, tables, &shader->program, &system);
   struct valk_dispatch *added =
      valk_cmd_add_dispatch(cmd, &shader->program, &values, tables->resources, counts);
   if (added != NULL)
      added->has_descriptor_buffers = cmd->state->descriptor_buffers[0] != 0;
   return added;
}

static struct valk_dispatch *
dispatch(struct valk_cmd_buffer *cmd, const uint32_t base[3], const uint32_t *counts)
{
   struct valk_dispatch *added = valk_cmd_dispatch_shader(
      cmd, cmd->state->compute_shader, &cmd->state->compute_bindings, base, counts);
   if (added != NULL)
      added->predicate = cmd->state->predicate;
   return added;
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdDispatchBase(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y, uint32_t base_z,
                     uint32_t count_x, uint32_t count_y, uint32_t count_z)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   const uint32_t counts[3] = {count_x, count_y, count_z};
   if (has_code(cmd) && count_x > 0 && count_y > 0 && count_z > 0)
      dispatch(cmd, (uint32_t[]){base_x, base_y, base_z}, counts);
   if (unlikely(cmd->state->counters[VALK_COUNT_COMPUTE_INVOCATIONS] != 0))
      valk_cmd_count_dispatch(cmd, counts, 0);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset_B)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   if (has_code(cmd) && valk_meta_prepare(cmd, VALK_META_PATCH_DISPATCH)) {
      struct valk_dispatch *added = dispatch(cmd, (uint32_t[3]){0}, NULL);
      if (added != NULL)
         added->indirect = valk_cmd_view_counts(cmd, buffer, offset_B);
   }
   if (unlikely(cmd->state->counters[VALK_COUNT_COMPUTE_INVOCATIONS] != 0))
      valk_cmd_count_dispatch(cmd, NULL, valk_buffer_address(buffer, offset_B));
}
