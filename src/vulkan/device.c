/* SPDX-License-Identifier: MIT */

/* The logical device. Creating one opens the node and no more: memory and shaders come on demand.
 */

#include "src/vulkan/device.h"

#include <errno.h>

#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/physical_device.h"
#include "src/vulkan/rays/builder.h"
#include "src/vulkan/shader/shader.h"
#include "valk_entrypoints.h"
#include "vk_alloc.h"
#include "vk_log.h"
#include "vk_pipeline_cache.h"
#include "vk_util.h"

static VkResult
check_queues(struct valk_device *device, bool checks_running)
{
   VkResult result = VK_SUCCESS;
   for (uint32_t i = 0; i < device->queue_count && result == VK_SUCCESS; i++)
      result = valk_queue_check_status(&device->queues[i], checks_running);
   return result;
}

static VkResult
check_status(struct vk_device *device)
{
   return check_queues(valk_device_from_vk(device), false);
}

VkResult
valk_device_check_writes(struct valk_device *device)
{
   return check_queues(device, true);
}

void
valk_device_settle_submits(struct valk_device *device)
{
   if (vk_device_flush(&device->vk) == VK_SUCCESS)
      return;

   /* It has stopped at the first queue. */
   for (uint32_t i = 0; i < device->queue_count; i++)
      vk_queue_flush(&device->queues[i].vk, NULL);
}

static VkResult
get_timestamp(struct vk_device *device, uint64_t *ticks)
{
   return valk_kernel_read_timestamp(&valk_device_from_vk(device)->kernel, ticks) == 0
             ? VK_SUCCESS
             : VK_ERROR_OUT_OF_HOST_MEMORY;
}

/* One queue's pacer may run the other's submissions. */
static void
finish_queues(struct valk_device *device)
{
   for (uint32_t i = 0; i < device->queue_count; i++)
      valk_pacer_stop(&device->queues[i]);
   for (uint32_t i = 0; i < device->queue_count; i++)
      valk_queue_finish(&device->queues[i]);
   valk_pacing_finish(&device->pacing);
}

/* Even at the default priority, a context keeps one queue's waits from holding up the other. */
static VkResult
create_context(struct valk_device *device, const VkDeviceQueueCreateInfo *info)
{
   const VkDeviceQueueGlobalPriorityCreateInfo *wanted =
      vk_find_struct_const(info->pNext, DEVICE_QUEUE_GLOBAL_PRIORITY_CREATE_INFO);
   const enum valk_priority priority =
      wanted != NULL ? util_logbase2(wanted->globalPriority / VK_QUEUE_GLOBAL_PRIORITY_LOW)
                     : VALK_PRIORITY_MEDIUM;

   const struct valk_gpu_info *gpu = &device->kernel.gpu;
   const bool is_offered = valk_offered_priorities(gpu) & BITFIELD_BIT(priority);
   if (gpu->priorities == 0 && (is_offered || valk_offered_priorities(gpu) == 0))
      return VK_SUCCESS;

   const int status = is_offered ? valk_context_create(&device->kernel, priority,
                                                       &device->contexts[info->queueFamilyIndex])
                                 : -EACCES;
   if (status != -EACCES)
      return status == 0 ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;

   /* A program that could have asked which priorities there are gets the other error. */
   return vk_errorf(device->vk.physical,
                    device->vk.enabled_features.globalPriorityQuery ? VK_ERROR_INITIALIZATION_FAILED
                                                                    : VK_ERROR_NOT_PERMITTED,
                    "a queue of high priority needs CAP_SYS_NICE, and none can be realtime");
}

static VkResult
init_queues(struct valk_device *device, const VkDeviceCreateInfo *info)
{
   if (info->queueCreateInfoCount > VALK_QUEUE_FAMILY_COUNT) {
      return vk_errorf(device->vk.physical, VK_ERROR_INITIALIZATION_FAILED,
                       "there are only %u queue families", VALK_QUEUE_FAMILY_COUNT);
   }

   valk_pacing_init(&device->pacing);
   for (uint32_t i = 0; i < info->queueCreateInfoCount; i++, device->queue_count++) {
      const VkDeviceQueueCreateInfo *queue = &info->pQueueCreateInfos[i];
      const VkResult result =
         create_context(device, queue) ?: valk_queue_init(&device->queues[i], device, queue);
      if (result != VK_SUCCESS) {
         finish_queues(device);
         return result;
      }
   }
   return VK_SUCCESS;
}

static void
close_gpu(struct valk_device *device)
{
   finish_queues(device);
   valk_free_builder(device);
   valk_meta_finish(device);
   if (device->vk.mem_cache != NULL)
      vk_pipeline_cache_destroy(device->vk.mem_cache, NULL);
   valk_heap_finish(&device->code_heap);
   valk_heap_finish(&device->heap);
   valk_shared_memory_finish(&device->shared_memory);
   simple_mtx_destroy(&device->map_lock);
   valk_memory_report_finish(device);
   valk_kernel_close(&device->kernel);
}

static VkResult
open_gpu(struct valk_device *device, struct valk_physical_device *physical,
         const VkDeviceCreateInfo *info)
{
   const int status = valk_kernel_open(&device->kernel, physical->render_node);
   if (status != 0) {
      return vk_errorf(
         physical, status == -ENOMEM ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_INITIALIZATION_FAILED,
         "cannot open %s: %s", physical->render_node, strerror(-status));
   }

   vk_device_set_drm_fd(&device->vk, device->kernel.fd);
   device->vk.command_buffer_ops = &valk_cmd_buffer_ops;
   device->vk.shader_ops = &valk_device_shader_ops;
   device->vk.check_status = check_status;
   device->vk.get_timestamp = get_timestamp;

   VkResult result = valk_memory_report_init(device, info) ?: init_queues(device, info);
   if (result != VK_SUCCESS) {
      valk_memory_report_finish(device);
      valk_kernel_close(&device->kernel);
      return result;
   }

   simple_mtx_init(&device->map_lock, mtx_plain);
   valk_shared_memory_init(&device->shared_memory);
   valk_heap_init(&device->heap, &device->kernel, &device->vk.alloc, 0);
   valk_heap_init(&device->code_heap, &device->kernel, &device->vk.alloc, VALK_BO_EXECUTABLE);
   result = valk_meta_init(device);
   if (result != VK_SUCCESS)
      close_gpu(device);
   return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_CreateDevice(VkPhysicalDevice physical_handle, const VkDeviceCreateInfo *info,
                  const VkAllocationCallbacks *allocator, VkDevice *handle)
{
   VK_FROM_HANDLE(valk_physical_device, physical, physical_handle);
   const VkAllocationCallbacks *fallback = &physical->vk.instance->alloc;

   struct valk_device *device =
      vk_zalloc2(fallback, allocator, sizeof(*device), 8, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (device == NULL)
      return vk_error(physical, VK_ERROR_OUT_OF_HOST_MEMORY);

   struct vk_device_dispatch_table dispatch;
   vk_device_dispatch_table_from_entrypoints(&dispatch, &valk_device_entrypoints, true);
   vk_device_dispatch_table_from_entrypoints(&dispatch, &wsi_device_entrypoints, false);

   VkResult result = vk_device_init(&device->vk, &physical->vk, &dispatch, info, allocator);
   if (result == VK_SUCCESS) {
      result = open_gpu(device, physical, info);
      if (result != VK_SUCCESS)
         vk_device_finish(&device->vk);
   }
   if (result != VK_SUCCESS) {
      vk_free2(fallback, allocator, device);
      return result;
   }

   *handle = valk_device_to_handle(device);
   return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL
valk_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
   VK_FROM_HANDLE(valk_device, device, handle);
   if (device == NULL)
      return;

   close_gpu(device);
   vk_device_finish(&device->vk);
   vk_free(&device->vk.alloc, device);
}
