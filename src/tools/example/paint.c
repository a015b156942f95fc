/* SPDX-License-Identifier: MIT */

/* The Vulkan half of the example: plain Vulkan 1.2, with nothing particular to Valk. */

#include "src/tools/example/paint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#include "window_spv.h"

#define TRY(call) need_success(call, #call)

enum {
   WORKGROUP_WIDTH_PX = 16,
   WORKGROUP_HEIGHT_PX = 8,
   PICTURE_B = WINDOW_SIZE_PX * WINDOW_SIZE_PX * sizeof(uint32_t),
};

struct gpu {
   VkInstance instance;
   VkPhysicalDevice physical;
   uint32_t queue_family;
   VkDevice device;
};

struct buffer {
   VkBuffer handle;
   VkDeviceMemory memory;
   void *map;
};

struct kernel {
   VkDescriptorSetLayout set_layout;
   VkPipelineLayout layout;
   VkPipeline pipeline;
   VkDescriptorPool pool;
   VkDescriptorSet set;
};

static void
need_success(VkResult result, const char *call)
{
   if (result < VK_SUCCESS) {
      fprintf(stderr, "valk-example: %.*s failed with VkResult %d\n", (int)strcspn(call, "("), call,
              result);
      exit(EXIT_FAILURE);
   }
}

static void
find_gpu(struct gpu *gpu)
{
   VkInstanceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                               .apiVersion = VK_API_VERSION_1_2},
   };
   uint32_t count = 1;
   if (vkCreateInstance(&info, NULL, &gpu->instance) < VK_SUCCESS ||
       vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical) < VK_SUCCESS || !count) {
      fputs("valk-example: there is no Vulkan device; run this under valk-run\n", stderr);
      exit(EXIT_FAILURE);
   }

   VkPhysicalDeviceProperties properties;
   vkGetPhysicalDeviceProperties(gpu->physical, &properties);
   printf("Device: %s\n", properties.deviceName);

   VkQueueFamilyProperties families[16];
   count = sizeof(families) / sizeof(families[0]);
   vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
   gpu->queue_family = 0;
   while (gpu->queue_family + 1 < count &&
          !(families[gpu->queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT))
      gpu->queue_family++;
}

static struct gpu
open_gpu(void)
{
   struct gpu gpu;
   find_gpu(&gpu);

   VkPhysicalDeviceVulkan12Features features = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .bufferDeviceAddress = VK_TRUE,
   };
   VkDeviceQueueCreateInfo queue = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .queueFamilyIndex = gpu.queue_family,
      .queueCount = 1,
      .pQueuePriorities = &(float){1},
   };
   VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &features,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
   };
   TRY(vkCreateDevice(gpu.physical, &info, NULL, &gpu.device));
   return gpu;
}

/* Vulkan promises every buffer a coherent memory type. */
static uint32_t
coherent_memory_type(const struct gpu *gpu, uint32_t allowed)
{
   VkPhysicalDeviceMemoryProperties memory;
   vkGetPhysicalDeviceMemoryProperties(gpu->physical, &memory);
   uint32_t type = 0;
   while (!(allowed >> type & 1) ||
          !(memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
      type++;
   return type;
}

static struct buffer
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
   VkMemoryAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = &(VkMemoryAllocateFlagsInfo){.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                            .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT},
      .allocationSize = needs.size,
      .memoryTypeIndex = coherent_memory_type(gpu, needs.memoryTypeBits),
   };
   TRY(vkAllocateMemory(gpu->device, &allocation, NULL, &buffer.memory));
   TRY(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
   TRY(vkMapMemory(gpu->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.map));
   return buffer;
}

static void
destroy_buffer(const struct gpu *gpu, const struct buffer *buffer)
{
   vkDestroyBuffer(gpu->device, buffer->handle, NULL);
   vkFreeMemory(gpu->device, buffer->memory, NULL);
}

/* Copies the rings to `buffer`, links them by GPU address and returns that of the first. */
static VkDeviceAddress
link_rings(const struct gpu *gpu, const struct window *window, const struct buffer *buffer)
{
   VkBufferDeviceAddressInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
      .buffer = buffer->handle,
   };
   VkDeviceAddress first = vkGetBufferDeviceAddress(gpu->device, &info);

   struct window_ring *rings = memcpy(buffer->map, window->rings, sizeof(window->rings));
   for (size_t i = 0; i + 1 < WINDOW_RING_COUNT; i++)
      rings[i].next_address = first + (i + 1) * sizeof(*rings);
   return first;
}

static const VkDescriptorSetLayoutBinding bindings[2] = {
   {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
   {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
};

static void
create_pipeline(const struct gpu *gpu, struct kernel *kernel)
{
   VkDescriptorSetLayoutCreateInfo set_layout = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = 2,
      .pBindings = bindings,
   };
   TRY(vkCreateDescriptorSetLayout(gpu->device, &set_layout, NULL, &kernel->set_layout));

   VkPushConstantRange view = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(struct window_view)};
   VkPipelineLayoutCreateInfo layout = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &kernel->set_layout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &view,
   };
   TRY(vkCreatePipelineLayout(gpu->device, &layout, NULL, &kernel->layout));

   VkShaderModuleCreateInfo code = {
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = sizeof(window_spv),
      .pCode = window_spv,
   };
   VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .pName = "main"},
      .layout = kernel->layout,
   };
   TRY(vkCreateShaderModule(gpu->device, &code, NULL, &info.stage.module));
   TRY(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &kernel->pipeline));
   vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
}

static void
create_set(const struct gpu *gpu, struct kernel *kernel, const VkBuffer buffers[2])
{
   VkDescriptorPoolSize sizes[] = {{bindings[0].descriptorType, 1},
                                   {bindings[1].descriptorType, 1}};
   VkDescriptorPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = 1,
      .poolSizeCount = 2,
      .pPoolSizes = sizes,
   };
   TRY(vkCreateDescriptorPool(gpu->device, &pool, NULL, &kernel->pool));

   VkDescriptorSetAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = kernel->pool,
      .descriptorSetCount = 1,
      .pSetLayouts = &kernel->set_layout,
   };
   TRY(vkAllocateDescriptorSets(gpu->device, &info, &kernel->set));

   for (uint32_t i = 0; i < 2; i++) {
      VkWriteDescriptorSet write = {
         .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
         .dstSet = kernel->set,
         .dstBinding = i,
         .descriptorCount = 1,
         .descriptorType = bindings[i].descriptorType,
         .pBufferInfo = &(VkDescriptorBufferInfo){buffers[i], 0, VK_WHOLE_SIZE},
      };
      vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
   }
}

static void
destroy_kernel(const struct gpu *gpu, const struct kernel *kernel)
{
   vkDestroyDescriptorPool(gpu->device, kernel->pool, NULL);
   vkDestroyPipeline(gpu->device, kernel->pipeline, NULL);
   vkDestroyPipelineLayout(gpu->device, kernel->layout, NULL);
   vkDestroyDescriptorSetLayout(gpu->device, kernel->set_layout, NULL);
}

static void
record(VkCommandBuffer commands, const struct kernel *kernel, const struct window_view *view)
{
   VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
   TRY(vkBeginCommandBuffer(commands, &begin));

   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
   vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->layout, 0, 1,
                           &kernel->set, 0, NULL);
   vkCmdPushConstants(commands, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(*view),
                      view);
   vkCmdDispatch(commands, WINDOW_SIZE_PX / WORKGROUP_WIDTH_PX,
                 WINDOW_SIZE_PX / WORKGROUP_HEIGHT_PX, 1);

   VkMemoryBarrier to_host = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_HOST_READ_BIT,
   };
   vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                        0, 1, &to_host, 0, NULL, 0, NULL);
   TRY(vkEndCommandBuffer(commands));
}

static void
run(const struct gpu *gpu, const struct kernel *kernel, const struct window_view *view)
{
   VkCommandPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
      .queueFamilyIndex = gpu->queue_family,
   };
   VkCommandBufferAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandBufferCount = 1,
   };
   VkCommandBuffer commands;
   TRY(vkCreateCommandPool(gpu->device, &pool, NULL, &allocation.commandPool));
   TRY(vkAllocateCommandBuffers(gpu->device, &allocation, &commands));
   record(commands, kernel, view);

   VkQueue queue;
   vkGetDeviceQueue(gpu->device, gpu->queue_family, 0, &queue);
   VkSubmitInfo submit = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .commandBufferCount = 1,
      .pCommandBuffers = &commands,
   };
   TRY(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
   TRY(vkQueueWaitIdle(queue));
   vkDestroyCommandPool(gpu->device, allocation.commandPool, NULL);
}

void
paint_window(const struct window *window, uint32_t *pixels)
{
   struct gpu gpu = open_gpu();
   struct buffer palette =
      create_buffer(&gpu, sizeof(window->palette), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
   struct buffer picture = create_buffer(&gpu, PICTURE_B, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
   struct buffer rings =
      create_buffer(&gpu, sizeof(window->rings), VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);

   memcpy(palette.map, window->palette, sizeof(window->palette));
   struct window_view view = window->view;
   view.first_ring_address = link_rings(&gpu, window, &rings);

   struct kernel kernel;
   create_pipeline(&gpu, &kernel);
   create_set(&gpu, &kernel, (VkBuffer[]){palette.handle, picture.handle});
   run(&gpu, &kernel, &view);
   memcpy(pixels, picture.map, PICTURE_B);

   destroy_kernel(&gpu, &kernel);
   destroy_buffer(&gpu, &rings);
   destroy_buffer(&gpu, &picture);
   destroy_buffer(&gpu, &palette);
   vkDestroyDevice(gpu.device, NULL);
   vkDestroyInstance(gpu.instance, NULL);
}
