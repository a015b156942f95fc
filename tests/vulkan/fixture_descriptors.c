/* SPDX-License-Identifier: MIT */

/* The fixture's layouts and descriptor sets. */

#include "tests/vulkan/fixture.h"

#define POOL_DESCRIPTORS 256

VkDescriptorSetLayout
gpu_set_layout(struct gpu *gpu, const struct gpu_set_info *info)
{
   VkDescriptorSetLayoutBinding bindings[GPU_MAX_BINDINGS];
   VkDescriptorBindingFlags flags[GPU_MAX_BINDINGS];
   uint32_t count = 0;
   for (uint32_t i = 0; i < GPU_MAX_BINDINGS; i++) {
      const struct gpu_binding_info *binding = &info->bindings[i];
      flags[count] = binding->flags;
      bindings[count] = (VkDescriptorSetLayoutBinding){
         i, binding->type, binding->count, VK_SHADER_STAGE_ALL, binding->immutable_samplers};
      count += binding->count > 0;
   }

   VkDescriptorSetLayoutCreateInfo layout = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .pNext =
         &(VkDescriptorSetLayoutBindingFlagsCreateInfo){
            VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, NULL, count, flags},
      .flags = info->is_pushed ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0,
      .bindingCount = count,
      .pBindings = bindings,
   };
   for (uint32_t i = 0; i < count; i++) {
      if (flags[i] & VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT)
         layout.flags |= VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
   }
   return GPU_CREATE(gpu, DescriptorSetLayout, &layout);
}

VkPipelineLayout
gpu_pipeline_layout(struct gpu *gpu, uint32_t count, const VkDescriptorSetLayout *sets)
{
   const VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                     gpu->properties.limits.maxPushConstantsSize};
   const VkPipelineLayoutCreateInfo layout = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = count,
      .pSetLayouts = sets,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &push,
   };
   return GPU_CREATE(gpu, PipelineLayout, &layout);
}

static VkDescriptorPool
create_pool(struct gpu *gpu)
{
   VkDescriptorPoolSize sizes[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC + 2] = {
      {VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, POOL_DESCRIPTORS}};
   for (uint32_t i = 1; i < COUNT_OF(sizes); i++)
      sizes[i] = (VkDescriptorPoolSize){i - 1, POOL_DESCRIPTORS};

   const VkDescriptorPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .pNext =
         &(VkDescriptorPoolInlineUniformBlockCreateInfo){
            VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, NULL,
            GPU_MAX_BINDINGS},
      .flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT,
      .maxSets = 1,
      .poolSizeCount = COUNT_OF(sizes),
      .pPoolSizes = sizes,
   };
   return GPU_CREATE(gpu, DescriptorPool, &pool);
}

VkDescriptorSet
gpu_set(struct gpu *gpu, VkDescriptorSetLayout layout, uint32_t variable_count)
{
   const VkDescriptorSetVariableDescriptorCountAllocateInfo variable = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, NULL, 1,
      &variable_count};
   const VkDescriptorSetAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .pNext = variable_count > 0 ? &variable : NULL,
      .descriptorPool = create_pool(gpu),
      .descriptorSetCount = 1,
      .pSetLayouts = &layout,
   };
   VkDescriptorSet set;
   CHECK_VK(vkAllocateDescriptorSets(gpu->device, &allocation, &set));
   return set;
}

void
gpu_write(struct gpu *gpu, struct gpu_slot slot, VkDescriptorType type, const void *info)
{
   const VkWriteDescriptorSet write = {
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .dstSet = slot.set,
      .dstBinding = slot.binding,
      .dstArrayElement = slot.element,
      .descriptorCount = 1,
      .descriptorType = type,
      .pImageInfo = info,
      .pBufferInfo = info,
      .pTexelBufferView = info,
   };
   vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}
