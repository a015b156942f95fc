/* SPDX-License-Identifier: MIT */
/* A trace is a dispatch of the pipeline's kernel. Conditional rendering does not affect it. */

#include "src/jobs/launch.h"
#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/device.h"
#include "src/vulkan/rays/pipeline.h"
#include "src/vulkan/resource/device_memory.h"
#include "valk_entrypoints.h"

/* A tile's stacks must fit the GPU's addresses. */
#define MOST_STACK_B (16u << 20)

void
valk_bind_ray_pipeline(struct vk_command_buffer *vk_cmd, struct vk_pipeline *pipeline)
{
   struct valk_ray_state *rays = container_of(vk_cmd, struct valk_cmd_buffer, vk)->state->rays;
   valk_bind_shader(&rays->bindings, &rays->kernel,
                    container_of(pipeline, struct valk_rt_pipeline, vk)->kernel);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdSetRayTracingPipelineStackSizeKHR(VkCommandBuffer handle, uint32_t size_B)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   cmd->state->rays->stack_B = size_B;
}

/* The compiler knows a bound for most kernels' stacks, and those ignore the dynamic size. */
static uint32_t
find_arrays_B(struct valk_cmd_buffer *cmd)
{
   const struct valk_ray_state *rays = cmd->state->rays;
   const struct valk_binary *binary = rays->kernel->program.binary;
   const uint32_t offset_B = offsetof(struct valk_system_values, launch.arrays_B);
   if (valk_find_system_value(&binary->info.uniforms, offset_B) < 0)
      return binary->demands.arrays_B;

   if (rays->stack_B > MOST_STACK_B)
      vk_command_buffer_set_error(&cmd->vk, VK_ERROR_OUT_OF_DEVICE_MEMORY);
   return binary->demands.arrays_B + align(MIN2(rays->stack_B, MOST_STACK_B), G57_MAX_ACCESS_B);
}

static struct valk_counts_view
view_command(struct valk_cmd_buffer *cmd, VkDeviceAddress address)
{
   struct valk_device *device = valk_device_from_vk(cmd->vk.base.device);
   struct valk_device_memory *memory = valk_find_memory(device, address);
   assert(memory != NULL);
   if (valk_map_memory(device, memory) != 0)
      vk_command_buffer_set_error(&cmd->vk, VK_ERROR_OUT_OF_HOST_MEMORY);
   return (struct valk_counts_view){&memory->bo, address - memory->bo.address};
}

/* `indirect` is the command's address, or 0. */
static void
trace(struct valk_cmd_buffer *cmd, struct valk_recorded_launch recorded, VkDeviceAddress indirect)
{
   struct valk_ray_state *rays = cmd->state->rays;
   uint32_t counts[3];
   valk_tile_launch(&recorded.launch, counts);
   const uint64_t tiles = indirect != 0 ? UINT64_MAX : valk_grid_size(counts);
   if (tiles == 0 || rays->kernel->program.binary->info.code_size_B == 0)
      return;

   const struct valk_group_handle no_shaders = {0};
   recorded.null_record = valk_cmd_upload(cmd, &no_shaders, sizeof(no_shaders)).address;
   recorded.launch.arrays_B = find_arrays_B(cmd);
   valk_add_needs(&cmd->list.needs, (struct valk_storage_needs){
                                       .arrays_B = valk_launch_arrays_B(&recorded.launch, tiles)});

   struct valk_dispatch *dispatch = valk_cmd_dispatch_shader(
      cmd, rays->kernel, &rays->bindings, (uint32_t[3]){0}, indirect != 0 ? NULL : counts);
   void *words = valk_cmd_grow_bytes(cmd, &cmd->list.words, sizeof(recorded));
   if (dispatch == NULL || words == NULL)
      return;

   memcpy(words, &recorded, sizeof(recorded));
   dispatch->is_launch = true;
   if (indirect != 0)
      dispatch->indirect = view_command(cmd, indirect);
}

static struct valk_recorded_launch
with_tables(const VkStridedDeviceAddressRegionKHR *ray_generation,
            const VkStridedDeviceAddressRegionKHR *miss, const VkStridedDeviceAddressRegionKHR *hit,
            const VkStridedDeviceAddressRegionKHR *callable)
{
   return (struct valk_recorded_launch){{
      .ray_generation_record = ray_generation->deviceAddress,
      .miss = {miss->deviceAddress, miss->stride},
      .hit = {hit->deviceAddress, hit->stride},
      .callable = {callable->deviceAddress, callable->stride},
   }};
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdTraceRaysKHR(VkCommandBuffer handle, const VkStridedDeviceAddressRegionKHR *ray_generation,
                     const VkStridedDeviceAddressRegionKHR *miss,
                     const VkStridedDeviceAddressRegionKHR *hit,
                     const VkStridedDeviceAddressRegionKHR *callable, uint32_t width,
                     uint32_t height, uint32_t depth)
{
   struct valk_recorded_launch recorded = with_tables(ray_generation, miss, hit, callable);
   memcpy(recorded.launch.size, (uint32_t[]){width, height, depth}, sizeof(recorded.launch.size));
   trace(valk_cmd_buffer_from_handle(handle), recorded, 0);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdTraceRaysIndirectKHR(VkCommandBuffer handle,
                             const VkStridedDeviceAddressRegionKHR *ray_generation,
                             const VkStridedDeviceAddressRegionKHR *miss,
                             const VkStridedDeviceAddressRegionKHR *hit,
                             const VkStridedDeviceAddressRegionKHR *callable,
                             VkDeviceAddress indirect)
{
   trace(valk_cmd_buffer_from_handle(handle), with_tables(ray_generation, miss, hit, callable),
         indirect);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdTraceRaysIndirect2KHR(VkCommandBuffer handle, VkDeviceAddress indirect)
{
   trace(valk_cmd_buffer_from_handle(handle),
         (struct valk_recorded_launch){.has_indirect_tables = true}, indirect);
}
