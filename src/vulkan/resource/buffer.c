/* SPDX-License-Identifier: MIT */

#include "src/vulkan/resource/buffer.h"

#include "src/vulkan/resource/device_memory.h"
#include "valk_entrypoints.h"
#include "vk_device.h"
#include "vk_log.h"
#include "vk_physical_device.h"
#include "vk_util.h"

/* What vkGetAccelerationStructureDeviceAddressKHR promises. An offset in a buffer keeps to it. */
#define STRUCTURE_ALIGNMENT_B 256

VKAPI_ATTR VkResult VKAPI_CALL
valk_CreateBuffer(VkDevice device_handle, const VkBufferCreateInfo *info,
                  const VkAllocationCallbacks *allocator, VkBuffer *handle)
{
   VK_FROM_HANDLE(vk_device, device, device_handle);
   if (info->size > device->physical->properties.maxBufferSize)
      return vk_error(device, VK_ERROR_OUT_OF_DEVICE_MEMORY);

   struct valk_buffer *buffer = vk_buffer_create(device, info, allocator, sizeof(*buffer));
   if (buffer == NULL)
      return vk_error(device, VK_ERROR_OUT_OF_HOST_MEMORY);

   *handle = valk_buffer_to_handle(buffer);
   return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL
valk_DestroyBuffer(VkDevice device, VkBuffer handle, const VkAllocationCallbacks *allocator)
{
   VK_FROM_HANDLE(valk_buffer, buffer, handle);
   if (buffer != NULL)
      vk_buffer_destroy(vk_device_from_handle(device), allocator, &buffer->vk);
}

static VkBufferUsageFlags2
usage_of(const VkBufferCreateInfo *info)
{
   const VkBufferUsageFlags2CreateInfo *wide =
      vk_find_struct_const(info->pNext, BUFFER_USAGE_FLAGS_2_CREATE_INFO);
   return wide != NULL ? wide->usage : info->usage;
}

VKAPI_ATTR void VKAPI_CALL
valk_GetDeviceBufferMemoryRequirements(VkDevice device,
                                       const VkDeviceBufferMemoryRequirements *info,
                                       VkMemoryRequirements2 *requirements)
{
   valk_get_memory_requirements(device, info->pCreateInfo->size, requirements);
   if (usage_of(info->pCreateInfo) & VK_BUFFER_USAGE_2_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR)
      requirements->memoryRequirements.alignment = STRUCTURE_ALIGNMENT_B;
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_BindBufferMemory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo *binds)
{
   for (uint32_t i = 0; i < count; i++) {
      VK_FROM_HANDLE(valk_buffer, buffer, binds[i].buffer);
      VK_FROM_HANDLE(valk_device_memory, memory, binds[i].memory);
      valk_expose_memory(memory);
      buffer->memory = memory;
      buffer->address = memory->bo.address + binds[i].memoryOffset;
      valk_set_bind_status(binds[i].pNext, VK_SUCCESS);
   }
   return VK_SUCCESS;
}

VKAPI_ATTR VkDeviceAddress VKAPI_CALL
valk_GetBufferDeviceAddress(VkDevice device, const VkBufferDeviceAddressInfo *info)
{
   return valk_buffer_address(info->buffer, 0);
}

/* The kernel chooses addresses, so there is nothing that a replay could ask for again. */
VKAPI_ATTR uint64_t VKAPI_CALL
valk_GetBufferOpaqueCaptureAddress(VkDevice device, const VkBufferDeviceAddressInfo *info)
{
   return 0;
}
