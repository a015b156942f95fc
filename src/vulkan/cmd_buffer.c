/* SPDX-License-Identifier: MIT */
/* A command buffer's life, its memory, and the order of its jobs. */

#include "src/vulkan/cmd_buffer.h"

#include "src/vulkan/device.h"
#include "valk_entrypoints.h"
#include "vk_alloc.h"
#include "vk_command_pool.h"
#include "vk_log.h"

#define UPLOAD_BLOCK_B (8u << 10)

/* That of the array of resource tables, which is the strictest. */
#define UPLOAD_ALIGNMENT_B 64

static struct valk_heap *
heap_of(const struct valk_cmd_buffer *cmd)
{
   return &valk_device_from_vk(cmd->vk.base.device)->heap;
}

static void
reset(struct vk_command_buffer *vk_cmd, VkCommandBufferResetFlags flags)
{
   struct valk_cmd_buffer *cmd = container_of(vk_cmd, struct valk_cmd_buffer, vk);
   vk_command_buffer_reset(vk_cmd);
   util_dynarray_foreach(&cmd->blocks, struct valk_block, block)
      valk_heap_free(heap_of(cmd), block);

   struct util_dynarray *arrays[] = {&cmd->blocks, &cmd->list.jobs, &cmd->list.words};
   for (size_t i = 0; i < ARRAY_SIZE(arrays); i++) {
      if (flags & VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT)
         util_dynarray_fini(arrays[i]);
      else
         util_dynarray_clear(arrays[i]);
   }

   cmd->unused = (struct valk_block){0};
   memset(&cmd->state, 0, sizeof(cmd->state));
}

static VkResult
create(struct vk_command_pool *pool, VkCommandBufferLevel level, struct vk_command_buffer **cmd_out)
{
   struct valk_cmd_buffer *cmd =
      vk_zalloc(&pool->alloc, sizeof(*cmd), 8, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
   if (cmd == NULL)
      return vk_error(pool, VK_ERROR_OUT_OF_HOST_MEMORY);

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
   vk_command_buffer_begin(vk_command_buffer_from_handle(handle), info);
   return VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_EndCommandBuffer(VkCommandBuffer handle)
{
   return vk_command_buffer_end(vk_command_buffer_from_handle(handle));
}

static bool
add_block(struct valk_cmd_buffer *cmd, uint32_t size_B)
{
   struct valk_block *block = util_dynarray_grow(&cmd->blocks, struct valk_block, 1);
   const VkResult result = block == NULL
                              ? VK_ERROR_OUT_OF_HOST_MEMORY
                              : valk_heap_alloc(heap_of(cmd), size_B, UPLOAD_ALIGNMENT_B, block);
   if (result == VK_SUCCESS)
      cmd->unused = *block;
   else
      vk_command_buffer_set_error(&cmd->vk, result);
   return result == VK_SUCCESS;
}

struct valk_block
valk_cmd_upload(struct valk_cmd_buffer *cmd, const void *data, uint32_t size_B)
{
   const uint32_t taken_B = align(size_B, UPLOAD_ALIGNMENT_B);
   if (size_B == 0 ||
       (taken_B > cmd->unused.size_B && !add_block(cmd, MAX2(taken_B, UPLOAD_BLOCK_B))))
      return (struct valk_block){0};

   const struct valk_block piece = {cmd->unused.address, memcpy(cmd->unused.map, data, size_B),
                                    size_B};
   cmd->unused.address += taken_B;
   cmd->unused.map = (uint8_t *)cmd->unused.map + taken_B;
   cmd->unused.size_B -= taken_B;
   return piece;
}

struct valk_job *
valk_cmd_add_job(struct valk_cmd_buffer *cmd, enum mali_job_type type)
{
   struct valk_job *job = util_dynarray_grow(&cmd->list.jobs, struct valk_job, 1);
   if (job == NULL) {
      vk_command_buffer_set_error(&cmd->vk, VK_ERROR_OUT_OF_HOST_MEMORY);
      return NULL;
   }

   *job = (struct valk_job){.type = type, .is_barrier = cmd->state.next_job_is_barrier};
   cmd->state.next_job_is_barrier = false;
   return job;
}

void
valk_cmd_write_value(struct valk_cmd_buffer *cmd, uint64_t address, enum mali_write_value_type type,
                     uint64_t value)
{
   valk_cmd_barrier(cmd);
   struct valk_job *job = valk_cmd_add_job(cmd, MALI_JOB_TYPE_WRITE_VALUE);
   if (job != NULL)
      job->write_value = (struct MALI_WRITE_VALUE_JOB_PAYLOAD){address, type, value};
}

/* Layouts mean nothing to the hardware, and the chain decides about the texture cache. */
VKAPI_ATTR void VKAPI_CALL
valk_CmdPipelineBarrier2(VkCommandBuffer handle, const VkDependencyInfo *dependency)
{
   valk_cmd_barrier(valk_cmd_buffer_from_handle(handle));
}

static void
append_secondary(struct valk_cmd_buffer *cmd, const struct valk_cmd_buffer *secondary)
{
   const uint32_t word_base = util_dynarray_num_elements(&cmd->list.words, uint32_t);
   if (secondary->list.words.size > 0) {
      void *words = util_dynarray_grow_bytes(&cmd->list.words, 1, secondary->list.words.size);
      if (words == NULL) {
         vk_command_buffer_set_error(&cmd->vk, VK_ERROR_OUT_OF_HOST_MEMORY);
         return;
      }
      memcpy(words, secondary->list.words.data, secondary->list.words.size);
   }

   util_dynarray_foreach(&secondary->list.jobs, struct valk_job, original) {
      struct valk_job *job = valk_cmd_add_job(cmd, original->type);
      if (job == NULL)
         return;

      const bool is_barrier = job->is_barrier || original->is_barrier;
      *job = *original;
      job->is_barrier = is_barrier;
      job->first_word += word_base;
   }
   cmd->state.next_job_is_barrier |= secondary->state.next_job_is_barrier;
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
   for (uint32_t i = 0; i < count; i++)
      append_secondary(valk_cmd_buffer_from_handle(handle),
                       valk_cmd_buffer_from_handle(secondaries[i]));
}
