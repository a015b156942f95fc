/* SPDX-License-Identifier: MIT */

#include "src/tools/example/gpu.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void
need_success(VkResult result, const char *call)
{
   if (result < VK_SUCCESS)
      errx(EXIT_FAILURE, "%.*s failed with VkResult %d", (int)strcspn(call, "("), call, result);
}

static void
find_gpu(struct gpu *gpu, VkQueueFlagBits work)
{
   VkInstanceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                               .apiVersion = VK_API_VERSION_1_3},
   };
   uint32_t count = 1;
   if (vkCreateInstance(&info, NULL, &gpu->instance) < VK_SUCCESS ||
       vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical) < VK_SUCCESS || !count)
      errx(EXIT_FAILURE, "there is no Vulkan device; run this under valk-run");

   VkPhysicalDeviceProperties properties;
   vkGetPhysicalDeviceProperties(gpu->physical, &properties);
   printf("Device: %s\n", properties.deviceName);

   VkQueueFamilyProperties families[16];
   count = sizeof(families) / sizeof(families[0]);
   vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
   for (gpu->queue_family = 0; gpu->queue_family < count; gpu->queue_family++) {
      if (families[gpu->queue_family].queueFlags & work)
         return;
   }
   errx(EXIT_FAILURE, "the device has no queue for this work");
}

static void
begin_commands(struct gpu *gpu)
{
   VkCommandPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
      .queueFamilyIndex = gpu->queue_family,
   };
   TRY(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->pool));

   VkCommandBufferAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = gpu->pool,
      .commandBufferCount = 1,
   };
   TRY(vkAllocateCommandBuffers(gpu->device, &allocation, &gpu->commands));

   VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
   TRY(vkBeginCommandBuffer(gpu->commands, &begin));
}

struct gpu
open_gpu(VkQueueFlagBits work, const void *features, const char *const *extensions)
{
   struct gpu gpu;
   find_gpu(&gpu, work);

   VkDeviceQueueCreateInfo queue = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .queueFamilyIndex = gpu.queue_family,
      .queueCount = 1,
      .pQueuePriorities = &(float){1},
   };
   VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = features,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .ppEnabledExtensionNames = extensions,
   };
   while (extensions != NULL && extensions[info.enabledExtensionCount] != NULL)
      info.enabledExtensionCount++;
   TRY(vkCreateDevice(gpu.physical, &info, NULL, &gpu.device));
   begin_commands(&gpu);
   return gpu;
}

void
close_gpu(const struct gpu *gpu)
{
   vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
   vkDestroyDevice(gpu->device, NULL);
   vkDestroyInstance(gpu->instance, NULL);
}

void
run_commands(const struct gpu *gpu)
{
   VkMemoryBarrier to_host = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_HOST_READ_BIT,
   };
   vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 0, NULL);
   TRY(vkEndCommandBuffer(gpu->commands));

   VkQueue queue;
   vkGetDeviceQueue(gpu->device, gpu->queue_family, 0, &queue);
   VkSubmitInfo submit = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .commandBufferCount = 1,
      .pCommandBuffers = &gpu->commands,
   };
   TRY(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
   TRY(vkQueueWaitIdle(queue));
}

/* Vulkan promises every buffer a coherent memory type, and every image a device-local one. */
VkDeviceMemory
allocate_memory(const struct gpu *gpu, const VkMemoryRequirements *needs,
                VkMemoryPropertyFlagBits property, VkMemoryAllocateFlags flags)
{
   VkPhysicalDeviceMemoryProperties types;
   vkGetPhysicalDeviceMemoryProperties(gpu->physical, &types);
   uint32_t type = 0;
   while (!(needs->memoryTypeBits >> type & 1) ||
          !(types.memoryTypes[type].propertyFlags & property))
      type++;

   VkMemoryAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = &(VkMemoryAllocateFlagsInfo){.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                            .flags = flags},
      .allocationSize = needs->size,
      .memoryTypeIndex = type,
   };
   VkDeviceMemory memory;
   TRY(vkAllocateMemory(gpu->device, &info, NULL, &memory));
   return memory;
}

struct buffer
create_buffer(const struct gpu *gpu, VkDeviceSize size_B, VkBufferUsageFlags usage)
{
   struct buffer buffer;
   VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size_B,
      .usage = usage,
   };
   TRY(vkCreateBuffer(gpu->device, &info, NULL, &buffer.handle));

   VkMemoryRequirements needs;
   vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
   VkMemoryAllocateFlags flags =
      usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT : 0;
   buffer.memory = allocate_memory(gpu, &needs, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, flags);
   TRY(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
   TRY(vkMapMemory(gpu->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.map));
   return buffer;
}

VkDeviceAddress
buffer_address(const struct gpu *gpu, const struct buffer *buffer)
{
   VkBufferDeviceAddressInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
      .buffer = buffer->handle,
   };
   return vkGetBufferDeviceAddress(gpu->device, &info);
}

void
destroy_buffer(const struct gpu *gpu, const struct buffer *buffer)
{
   vkDestroyBuffer(gpu->device, buffer->handle, NULL);
   vkFreeMemory(gpu->device, buffer->memory, NULL);
}

VkPipelineShaderStageCreateInfo
create_stage(const struct gpu *gpu, VkShaderStageFlagBits stage, const uint32_t *spirv,
             size_t size_B)
{
   VkShaderModuleCreateInfo code = {
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = size_B,
      .pCode = spirv,
   };
   VkPipelineShaderStageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage = stage,
      .pName = "main",
   };
   TRY(vkCreateShaderModule(gpu->device, &code, NULL, &info.module));
   return info;
}
