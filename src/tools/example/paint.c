/* SPDX-License-Identifier: MIT */

/* The Vulkan half of the example: plain Vulkan 1.2, with nothing particular to Valk. */

#include "src/tools/example/paint.h"

#include <string.h>

#include "src/tools/example/gpu.h"
#include "window_spv.h"

enum {
   WORKGROUP_WIDTH_PX = 16,
   WORKGROUP_HEIGHT_PX = 8,
   PICTURE_B = WINDOW_SIZE_PX * WINDOW_SIZE_PX * sizeof(uint32_t),
};

struct kernel {
   VkDescriptorSetLayout set_layout;
   VkPipelineLayout layout;
   VkPipeline pipeline;
   VkDescriptorPool pool;
   VkDescriptorSet set;
};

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

   VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = create_stage(gpu, VK_SHADER_STAGE_COMPUTE_BIT, window_spv, sizeof(window_spv)),
      .layout = kernel->layout,
   };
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
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
   vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->layout, 0, 1,
                           &kernel->set, 0, NULL);
   vkCmdPushConstants(commands, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(*view),
                      view);
   vkCmdDispatch(commands, WINDOW_SIZE_PX / WORKGROUP_WIDTH_PX,
                 WINDOW_SIZE_PX / WORKGROUP_HEIGHT_PX, 1);
}

void
paint_window(const struct window *window, uint32_t *pixels)
{
   VkPhysicalDeviceVulkan12Features features = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .bufferDeviceAddress = VK_TRUE,
   };
   struct gpu gpu = open_gpu(VK_QUEUE_COMPUTE_BIT, &features);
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
   record(gpu.commands, &kernel, &view);
   run_commands(&gpu);
   memcpy(pixels, picture.map, PICTURE_B);

   destroy_kernel(&gpu, &kernel);
   destroy_buffer(&gpu, &rings);
   destroy_buffer(&gpu, &picture);
   destroy_buffer(&gpu, &palette);
   close_gpu(&gpu);
}
