/* SPDX-License-Identifier: MIT */
/* Query pools. */

#include "src/vulkan/cmd/query.h"

#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/device.h"
#include "src/vulkan/geometry/cmd_geometry.h"
#include "src/vulkan/resource/buffer.h"
#include "util/os_time.h"
#include "valk_entrypoints.h"
#include "vk_log.h"
#include "vk_query_pool.h"

#define POLL_INTERVAL_US 50

/*
 * What the hardware counts has a value for each core id, and their sum is right whether
 * or not cores count apart (ut-slayer/mesa-panvk-g57, report 4.9).
 */
struct query {
   uint64_t is_available;
   uint64_t values[];
};

struct valk_query_pool {
   struct vk_query_pool vk;
   struct valk_block block;
   struct valk_query_shape shape;
};

VK_DEFINE_NONDISP_HANDLE_CASTS(valk_query_pool, vk.base, VkQueryPool, VK_OBJECT_TYPE_QUERY_POOL)

static uint64_t
size_of_B(VkQueryPool pool, uint32_t count)
{
   const struct valk_query_shape shape = valk_query_pool_from_handle(pool)->shape;
   return count *
          (sizeof(struct query) + (shape.result_count - 1 + shape.width) * sizeof(uint64_t));
}

static struct query *
query_at(VkQueryPool pool, uint32_t index)
{
   return (void *)((uint8_t *)valk_query_pool_from_handle(pool)->block.map +
                   size_of_B(pool, index));
}

uint64_t
valk_query_address(VkQueryPool pool, uint32_t index)
{
   return valk_query_pool_from_handle(pool)->block.address + size_of_B(pool, index);
}

VKAPI_ATTR void VKAPI_CALL
valk_ResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count)
{
   memset(query_at(pool, first), 0, size_of_B(pool, count));
}

static struct valk_query_shape
shape_of(const struct vk_query_pool *pool, uint32_t cores)
{
   const uint32_t statistics = pool->pipeline_statistics;
   switch (pool->query_type) {
   case VK_QUERY_TYPE_OCCLUSION:
      return (struct valk_query_shape){1, 0, cores};
   case VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT:
      return (struct valk_query_shape){2, 0, 1};
   case VK_QUERY_TYPE_PIPELINE_STATISTICS:
      return (struct valk_query_shape){
         util_bitcount(statistics),
         util_bitcount(statistics & BITFIELD_MASK(VALK_COUNT_FRAGMENT_INVOCATIONS)),
         statistics & BITFIELD_BIT(VALK_COUNT_FRAGMENT_INVOCATIONS) ? cores : 1};
   default:
      return (struct valk_query_shape){1, 0, 1};
   }
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_CreateQueryPool(VkDevice device_handle, const VkQueryPoolCreateInfo *info,
                     const VkAllocationCallbacks *allocator, VkQueryPool *handle)
{
   VK_FROM_HANDLE(valk_device, device, device_handle);
   struct valk_query_pool *pool = vk_query_pool_create(&device->vk, info, allocator, sizeof(*pool));
   if (pool == NULL)
      return vk_error(device, VK_ERROR_OUT_OF_HOST_MEMORY);

   pool->shape = shape_of(&pool->vk, device->kernel.gpu.core_id_range);
   const VkResult result =
      valk_heap_alloc(&device->heap, size_of_B(valk_query_pool_to_handle(pool), info->queryCount),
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

static void
put_results(uint8_t *to, struct valk_query_shape shape, const uint64_t *value,
            VkQueryResultFlags flags)
{
   for (uint32_t result = 0; result < shape.result_count; result++) {
      uint64_t sum = 0;
      for (uint32_t i = result == shape.wide ? shape.width : 1; i > 0; i--)
         sum += *value++;
      put(to, result, sum, flags);
   }
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_GetQueryPoolResults(VkDevice device_handle, VkQueryPool pool, uint32_t first, uint32_t count,
                         size_t size_B, void *data, VkDeviceSize stride_B, VkQueryResultFlags flags)
{
   VK_FROM_HANDLE(vk_device, device, device_handle);
   VkResult result = VK_SUCCESS;
   const struct valk_query_shape shape = valk_query_pool_from_handle(pool)->shape;
   bool has_any = false;

   for (uint32_t i = 0; i < count; i++) {
      const struct query *query = query_at(pool, first + i);
      while ((flags & VK_QUERY_RESULT_WAIT_BIT) && !is_available(query)) {
         if (vk_device_check_status(device) != VK_SUCCESS)
            return VK_ERROR_DEVICE_LOST;
         os_time_sleep(POLL_INTERVAL_US);
      }

      const bool is_ready = is_available(query);
      if (is_ready || (flags & VK_QUERY_RESULT_PARTIAL_BIT))
         put_results((uint8_t *)data + i * stride_B, shape, query->values, flags);
      if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
         put((uint8_t *)data + i * stride_B, shape.result_count, is_ready, flags);
      has_any |= is_ready;
      if (!is_ready)
         result = VK_NOT_READY;
   }
   const VkResult status = has_any ? valk_device_check_writes(valk_device_from_vk(device))
                                   : vk_device_check_status(device);
   return status ?: result;
}

/* Commands on queries are ordered among themselves with no barrier (Vulkan 1.3, "Query Operation").
 */

VKAPI_ATTR void VKAPI_CALL
valk_CmdResetQueryPool(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   valk_cmd_barrier(cmd);
   valk_cmd_fill(cmd, valk_query_address(pool, first), size_of_B(pool, count), 0);
   valk_cmd_barrier(cmd);
}

/* Under multiview a query takes an index for each view. The first may hold the whole result. */
static void
make_available(struct valk_cmd_buffer *cmd, VkQueryPool pool, uint32_t index)
{
   const uint32_t count = MAX2(util_bitcount(cmd->state->rendering.view_mask), 1);
   for (uint32_t i = 0; i < count; i++)
      valk_cmd_write_value(cmd, valk_query_address(pool, index + i),
                           MALI_WRITE_VALUE_TYPE_IMMEDIATE_32, true);
}

/* `values` is 0 to end the query. */
static void
point_counters(struct valk_cmd_buffer *cmd, const struct valk_query_pool *pool, uint32_t stream,
               uint32_t values, enum mali_occlusion_mode mode)
{
   const uint32_t step_B = values != 0 ? sizeof(uint64_t) : 0;
   switch (pool->vk.query_type) {
   case VK_QUERY_TYPE_OCCLUSION:
      valk_cmd_set_occlusion(cmd, (struct valk_occlusion){values, mode});
      break;
   case VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT:
      valk_cmd_set_counter(cmd, VALK_COUNT_WRITTEN + stream, values);
      valk_cmd_set_counter(cmd, VALK_COUNT_NEEDED + stream, values + step_B);
      break;
   case VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT:
      valk_cmd_set_counter(cmd, VALK_COUNT_GENERATED + stream, values);
      break;
   default:
      u_foreach_bit(counter, pool->vk.pipeline_statistics) {
         valk_cmd_set_counter(cmd, counter, values);
         values += step_B * (counter == VALK_COUNT_FRAGMENT_INVOCATIONS ? pool->shape.width : 1);
      }
   }
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdBeginQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t index,
                             VkQueryControlFlags flags, uint32_t stream)
{
   point_counters(valk_cmd_buffer_from_handle(handle), valk_query_pool_from_handle(pool), stream,
                  valk_query_address(pool, index) + offsetof(struct query, values),
                  flags & VK_QUERY_CONTROL_PRECISE_BIT ? MALI_OCCLUSION_MODE_COUNTER
                                                       : MALI_OCCLUSION_MODE_PREDICATE);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdEndQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t index,
                           uint32_t stream)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   point_counters(cmd, valk_query_pool_from_handle(pool), stream, 0, MALI_OCCLUSION_MODE_DISABLED);
   make_available(cmd, pool, index);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdWriteTimestamp2(VkCommandBuffer handle, VkPipelineStageFlags2 stage, VkQueryPool pool,
                        uint32_t index)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   valk_cmd_write_value(cmd, valk_query_address(pool, index) + offsetof(struct query, values),
                        MALI_WRITE_VALUE_TYPE_SYSTEM_TIMESTAMP, 0);
   make_available(cmd, pool, index);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdCopyQueryPoolResults(VkCommandBuffer handle, VkQueryPool pool, uint32_t first,
                             uint32_t count, VkBuffer buffer, VkDeviceSize offset_B,
                             VkDeviceSize stride_B, VkQueryResultFlags flags)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   const struct valk_copy_queries_arguments arguments = {valk_buffer_address(buffer, offset_B),
                                                         valk_query_address(pool, first),
                                                         stride_B,
                                                         count,
                                                         flags,
                                                         valk_query_pool_from_handle(pool)->shape};

   valk_cmd_barrier(cmd);
   if (count > 0)
      valk_meta_dispatch(cmd, VALK_META_COPY_QUERIES, &arguments, (uint32_t[]){count, 1, 1});
}
