/* SPDX-License-Identifier: MIT */

#include "src/tools/example/kernel.h"

static void
create_pipeline(const struct gpu *gpu, const struct kernel_info *of, struct kernel *kernel)
{
   VkDescriptorSetLayoutBinding bindings[KERNEL_BINDING_COUNT];
   for (uint32_t i = 0; i < KERNEL_BINDING_COUNT; i++)
      bindings[i] = (VkDescriptorSetLayoutBinding){i, of->types[i], 1, VK_SHADER_STAGE_COMPUTE_BIT};

   VkDescriptorSetLayoutCreateInfo set_layout = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = KERNEL_BINDING_COUNT,
      .pBindings = bindings,
   };
   TRY(vkCreateDescriptorSetLayout(gpu->device, &set_layout, NULL, &kernel->set_layout));

   VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, of->push_B};
   VkPipelineLayoutCreateInfo layout = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &kernel->set_layout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &push,
   };
   TRY(vkCreatePipelineLayout(gpu->device, &layout, NULL, &kernel->layout));

   VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = create_stage(gpu, VK_SHADER_STAGE_COMPUTE_BIT, of->spirv, of->spirv_B),
      .layout = kernel->layout,
   };
   TRY(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &kernel->pipeline));
   vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
}

static void
create_set(const struct gpu *gpu, const struct kernel_info *of, struct kernel *kernel)
{
   VkDescriptorPoolSize sizes[KERNEL_BINDING_COUNT] = {{of->types[0], 1}, {of->types[1], 1}};
   VkDescriptorPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = 1,
      .poolSizeCount = KERNEL_BINDING_COUNT,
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
}

struct kernel
create_kernel(const struct gpu *gpu, const struct kernel_info *info)
{
   struct kernel kernel = {.push_B = info->push_B};
   create_pipeline(gpu, info, &kernel);
   create_set(gpu, info, &kernel);
   return kernel;
}

void
destroy_kernel(const struct gpu *gpu, const struct kernel *kernel)
{
   vkDestroyDescriptorPool(gpu->device, kernel->pool, NULL);
   vkDestroyPipeline(gpu->device, kernel->pipeline, NULL);
   vkDestroyPipelineLayout(gpu->device, kernel->layout, NULL);
   vkDestroyDescriptorSetLayout(gpu->device, kernel->set_layout, NULL);
}

void
bind_buffer(const struct gpu *gpu, VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
            const struct buffer *buffer)
{
   VkWriteDescriptorSet write = {
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .dstSet = set,
      .dstBinding = binding,
      .descriptorCount = 1,
      .descriptorType = type,
      .pBufferInfo = &(VkDescriptorBufferInfo){buffer->handle, 0, VK_WHOLE_SIZE},
   };
   vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

void
bind_kernel(const struct gpu *gpu, const struct kernel *kernel, const void *push)
{
   vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
   vkCmdBindDescriptorSets(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->layout, 0, 1,
                           &kernel->set, 0, NULL);
   vkCmdPushConstants(gpu->commands, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, kernel->push_B,
                      push);
}
