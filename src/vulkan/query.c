/* SPDX-License-Identifier: MIT */
/* Query pools. A compute queue can write only timestamps. */

#include "src/vulkan/buffer.h"
#include "src/vulkan/cmd_buffer.h"
#include "src/vulkan/device.h"
#include "util/os_time.h"
#include "valk_entrypoints.h"
#include "vk_log.h"
#include "vk_query_pool.h"

#define POLL_INTERVAL_US 50

struct query {
   uint64_t value;
   uint64_t is_available;
};

struct valk_query_pool {
   struct vk_query_pool vk;
   struct valk_block block;
};

VK_DEFINE_NONDISP_HANDLE_CASTS(valk_query_pool, vk.base, VkQueryPool, VK_OBJECT_TYPE_QUERY_POOL)

static struct query *
query_at(VkQueryPool pool, uint32_t index)
{
   return (struct query *)valk_query_pool_from_handle(pool)->block.map + index;
}

static uint64_t
address_of(VkQueryPool pool, uint32_t index)
{
   return valk_query_pool_from_handle(pool)->block.address + index * sizeof(struct query);
}

VKAPI_ATTR void VKAPI_CALL
valk_ResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count)
{
   memset(query_at(pool, first), 0, count * sizeof(struct query));
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_CreateQueryPool(VkDevice device_handle, const VkQueryPoolCreateInfo *info,
                     const VkAllocationCallbacks *allocator, VkQueryPool *handle)
{
   VK_FROM_HANDLE(valk_device, device, device_handle);
   struct valk_query_pool *pool = vk_query_pool_create(&device->vk, info, allocator, sizeof(*pool));
   if (pool == NULL)
      return vk_error(device, VK_ERROR_OUT_OF_HOST_MEMORY);

   const VkResult result = valk_heap_alloc(&device->heap, info->queryCount * sizeof(struct query),
                                           VALK_CACHE_LINE_B, &pool->block);
   if (result != VK_SUCCESS) {
      vk_query_pool_destroy(&device->vk, allocator, &pool->vk);
      return vk_error(device, result);
   }

   *handle = valk_query_pool_to_handle(pool);
   valk_ResetQueryPool(device_handle, *handle, 0, info->queryCount);
   return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL
valk_DestroyQueryPool(VkDevice device_handle, VkQueryPool handle,
                      const VkAllocationCallbacks *allocator)
{
   VK_FROM_HANDLE(valk_device, device, device_handle);
   VK_FROM_HANDLE(valk_query_pool, pool, handle);
   if (pool == NULL)
      return;

   valk_heap_free(&device->heap, &pool->block);
   vk_query_pool_destroy(&device->vk, allocator, &pool->vk);
}

static void
put(uint8_t *result, uint32_t position, uint64_t number, VkQueryResultFlags flags)
{
   const size_t size_B = flags & VK_QUERY_RESULT_64_BIT ? sizeof(uint64_t) : sizeof(uint32_t);
   memcpy(result + position * size_B, &number, size_B);
}

static bool
is_available(const struct query *query)
{
   return __atomic_load_n(&query->is_available, __ATOMIC_ACQUIRE);
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_GetQueryPoolResults(VkDevice device_handle, VkQueryPool pool, uint32_t first, uint32_t count,
                         size_t size_B, void *data, VkDeviceSize stride_B, VkQueryResultFlags flags)
{
   VK_FROM_HANDLE(vk_device, device, device_handle);
   VkResult result = VK_SUCCESS;

   for (uint32_t i = 0; i < count; i++) {
      const struct query *query = query_at(pool, first + i);
      while ((flags & VK_QUERY_RESULT_WAIT_BIT) && !is_available(query)) {
         if (vk_device_check_status(device) != VK_SUCCESS)
            return VK_ERROR_DEVICE_LOST;
         os_time_sleep(POLL_INTERVAL_US);
      }

      const bool is_ready = is_available(query);
      if (is_ready || (flags & VK_QUERY_RESULT_PARTIAL_BIT))
         put((uint8_t *)data + i * stride_B, 0, query->value, flags);
      if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
         put((uint8_t *)data + i * stride_B, 1, is_ready, flags);
      if (!is_ready)
         result = VK_NOT_READY;
   }
   return vk_device_check_status(device) ?: result;
}

/* Commands on queries are ordered among themselves with no barrier (Vulkan 1.3, "Query Operation").
 */

VKAPI_ATTR void VKAPI_CALL
valk_CmdResetQueryPool(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   valk_cmd_barrier(cmd);
   valk_cmd_fill(cmd, address_of(pool, first), count * sizeof(struct query), 0);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdWriteTimestamp2(VkCommandBuffer handle, VkPipelineStageFlags2 stage, VkQueryPool pool,
                        uint32_t index)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   valk_cmd_write_value(cmd, address_of(pool, index), MALI_WRITE_VALUE_TYPE_SYSTEM_TIMESTAMP, 0);
   valk_cmd_write_value(cmd, address_of(pool, index) + offsetof(struct query, is_available),
                        MALI_WRITE_VALUE_TYPE_IMMEDIATE_32, true);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdCopyQueryPoolResults(VkCommandBuffer handle, VkQueryPool pool, uint32_t first,
                             uint32_t count, VkBuffer buffer, VkDeviceSize offset_B,
                             VkDeviceSize stride_B, VkQueryResultFlags flags)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   const struct valk_copy_queries_arguments arguments = {
      valk_buffer_address(buffer, offset_B), address_of(pool, first), stride_B, count, flags};

   valk_cmd_barrier(cmd);
   if (count > 0)
      valk_meta_dispatch(cmd, VALK_META_COPY_QUERIES, &arguments, (uint32_t[]){count, 1, 1});
}
