/* SPDX-License-Identifier: MIT */
/* A command buffer's life and its memory. */

#include "src/vulkan/cmd/cmd_buffer.h"

#include "src/vulkan/device.h"
#include "src/vulkan/pass/cmd_rendering.h"
#include "src/vulkan/resource/buffer.h"
#include "src/vulkan/resource/device_memory.h"
#include "valk_entrypoints.h"
#include "vk_alloc.h"
#include "vk_log.h"

#define FIRST_BLOCK_B (2u << 10)

/* That of the array of resource tables, which is the strictest. */
#define UPLOAD_ALIGNMENT_B 64

static void
free_state(struct valk_cmd_buffer *cmd)
{
   if (cmd->state != NULL)
      valk_array_finish(&cmd->vk.pool->alloc, &cmd->state->jobs_after_pass);
   vk_free(&cmd->vk.pool->alloc, cmd->state);
   cmd->state = NULL;
   cmd->vk.dynamic_graphics_state.vi = NULL;
   cmd->vk.dynamic_graphics_state.ms.sample_locations = NULL;
}

static void
reset(struct vk_command_buffer *vk_cmd, VkCommandBufferResetFlags flags)
{
   struct valk_cmd_buffer *cmd = container_of(vk_cmd, struct valk_cmd_buffer, vk);
   free_state(cmd);
   vk_command_buffer_reset(vk_cmd);
   if (flags & VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT)
      valk_arena_finish(&cmd->arena);
   else
      valk_arena_reset(&cmd->arena);

   struct util_dynarray *arrays[] = {
      &cmd->list.jobs,           &cmd->list.words,      &cmd->list.draws,    &cmd->list.draw_states,
      &cmd->list.indirect_draws, &cmd->list.geometries, &cmd->list.fed_draws};
   for (size_t i = 0; i < ARRAY_SIZE(arrays); i++) {
      if (flags & VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT)
         valk_array_finish(&cmd->vk.pool->alloc, arrays[i]);
      else
         util_dynarray_clear(arrays[i]);
   }

   cmd->list.needs = (struct valk_storage_needs){0};
   cmd->barriers = 0;
}

static VkResult
create(struct vk_command_pool *pool, VkCommandBufferLevel level, struct vk_command_buffer **cmd_out)
{
   struct valk_cmd_buffer *cmd =
      vk_zalloc(&pool->alloc, sizeof(*cmd), 8, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
   if (cmd == NULL)
      return vk_error(pool, VK_ERROR_OUT_OF_HOST_MEMORY);

   cmd->arena = (struct valk_arena){&valk_device_from_vk(pool->base.device)->heap, &pool->alloc,
                                    UPLOAD_ALIGNMENT_B, FIRST_BLOCK_B};
   const VkResult result = vk_command_buffer_init(pool, &cmd->vk, &valk_cmd_buffer_ops, level);
   if (result == VK_SUCCESS)
      *cmd_out = &cmd->vk;
   else
      vk_free(&pool->alloc, cmd);
   return result;
}

static void
destroy(struct vk_command_buffer *cmd)
{
   reset(cmd, VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT);
   vk_command_buffer_finish(cmd);
   vk_free(&cmd->pool->alloc, cmd);
}

const struct vk_command_buffer_ops valk_cmd_buffer_ops = {create, reset, destroy};

VKAPI_ATTR VkResult VKAPI_CALL
valk_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   vk_command_buffer_begin(&cmd->vk, info);

   const bool has_rays = cmd->vk.base.device->enabled_features.rayTracingPipeline;
   const size_t size_B = sizeof(*cmd->state) + (has_rays ? sizeof(struct valk_ray_state) : 0);
   cmd->state = vk_zalloc(&cmd->vk.pool->alloc, size_B, 8, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
   if (cmd->state == NULL)
      return vk_command_buffer_set_error(&cmd->vk, VK_ERROR_OUT_OF_HOST_MEMORY);

   cmd->state->rays = has_rays ? (struct valk_ray_state *)(cmd->state + 1) : NULL;
   cmd->vk.dynamic_graphics_state.vi = &cmd->state->graphics.vertex_input;
   cmd->vk.dynamic_graphics_state.ms.sample_locations = &cmd->state->sample_locations;
   cmd->state->graphics.dirty = VALK_DIRTY_ALL;
   valk_inherit_rendering(cmd, info);
   valk_inherit_predicate(cmd, info);
   return VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_EndCommandBuffer(VkCommandBuffer handle)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   if (cmd->state != NULL)
      valk_cmd_release_pass(cmd);
   cmd->list.holds_tiling = cmd->barriers & VALK_BARRIER_TILING;
   free_state(cmd);
   return vk_command_buffer_end(&cmd->vk);
}

struct valk_block
valk_cmd_upload(struct valk_cmd_buffer *cmd, const void *data, uint32_t size_B)
{
   const struct valk_block piece = valk_cmd_alloc(cmd, size_B);
   if (piece.map != NULL)
      memcpy(piece.map, data, size_B);
   return piece;
}

struct valk_counts_view
valk_cmd_view_counts(struct valk_cmd_buffer *cmd, VkBuffer handle, VkDeviceSize offset_B)
{
   VK_FROM_HANDLE(valk_buffer, buffer, handle);
   if (valk_map_memory(valk_device_from_vk(cmd->vk.base.device), buffer->memory) != 0)
      vk_command_buffer_set_error(&cmd->vk, VK_ERROR_OUT_OF_HOST_MEMORY);

   const struct valk_bo *bo = &buffer->memory->bo;
   return (struct valk_counts_view){bo, buffer->address + offset_B - bo->address};
}

struct valk_job *
valk_cmd_add_job(struct valk_cmd_buffer *cmd, enum mali_job_type type)
{
   const bool is_in_pass = cmd->state->rendering.is_own || cmd->state->held.is_held;
   struct util_dynarray *jobs = is_in_pass ? &cmd->state->jobs_after_pass : &cmd->list.jobs;
   struct valk_job *job = valk_cmd_grow(cmd, jobs, struct valk_job, 1);
   if (job == NULL)
      return NULL;

   *job = (struct valk_job){.type = type, .is_barrier = cmd->barriers & VALK_BARRIER_JOB};
   cmd->barriers &= ~VALK_BARRIER_JOB;
   return job;
}

uint32_t
valk_cmd_add_uniforms(struct valk_cmd_buffer *cmd, const struct valk_program *program,
                      const struct valk_uniform_values *values)
{
   const uint32_t first_word = util_dynarray_num_elements(&cmd->list.words, uint32_t);
   const uint32_t count = program->recorded_words;
   uint32_t *words = count > 0 ? valk_cmd_grow(cmd, &cmd->list.words, uint32_t, count) : NULL;
   if (words == NULL)
      return first_word;

   valk_write_uniforms(&program->fau_writer, values, words);
   if (program->pilot != NULL)
      valk_write_uniforms(&program->input_writer, values, words + program->words.count);
   if (program->vec4_count + program->input_vec4_count > 0 && !cmd->state->has_ubo_push)
      cmd->state->has_ubo_push = valk_meta_prepare(cmd, VALK_META_PUSH_UBOS);
   return first_word;
}

void
valk_cmd_write_value(struct valk_cmd_buffer *cmd, uint64_t address, enum mali_write_value_type type,
                     uint64_t value)
{
   cmd->barriers |= VALK_BARRIER_JOB;
   struct valk_job *job = valk_cmd_add_job(cmd, MALI_JOB_TYPE_WRITE_VALUE);
   if (job != NULL)
      job->write_value = (struct MALI_WRITE_VALUE_JOB_PAYLOAD){address, type, value};
}
