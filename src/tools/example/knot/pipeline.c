/* SPDX-License-Identifier: MIT */

#include "src/tools/example/knot/pipeline.h"

#include "knot_frag.h"
#include "knot_vert.h"
#include "src/tools/example/knot/knot.h"

#define TEXTURE_TYPE VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER

static void
create_layouts(const struct gpu *gpu, struct pipeline *pipeline)
{
   VkDescriptorSetLayoutCreateInfo set_layout = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = 1,
      .pBindings =
         &(VkDescriptorSetLayoutBinding){0, TEXTURE_TYPE, 1, VK_SHADER_STAGE_FRAGMENT_BIT},
   };
   TRY(vkCreateDescriptorSetLayout(gpu->device, &set_layout, NULL, &pipeline->set_layout));

   VkPushConstantRange to_light = {VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(float[3])};
   VkPipelineLayoutCreateInfo layout = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &pipeline->set_layout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &to_light,
   };
   TRY(vkCreatePipelineLayout(gpu->device, &layout, NULL, &pipeline->layout));
}

static void
create_set(const struct gpu *gpu, struct pipeline *pipeline, VkImageView texture)
{
   VkSamplerCreateInfo sampler = {
      .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .magFilter = VK_FILTER_LINEAR,
      .minFilter = VK_FILTER_LINEAR,
      .addressModeU = VK_SAMPLER_ADDRESS_MODE_REPEAT,
      .addressModeV = VK_SAMPLER_ADDRESS_MODE_REPEAT,
   };
   TRY(vkCreateSampler(gpu->device, &sampler, NULL, &pipeline->sampler));

   VkDescriptorPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = 1,
      .poolSizeCount = 1,
      .pPoolSizes = &(VkDescriptorPoolSize){TEXTURE_TYPE, 1},
   };
   TRY(vkCreateDescriptorPool(gpu->device, &pool, NULL, &pipeline->pool));

   VkDescriptorSetAllocateInfo set = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = pipeline->pool,
      .descriptorSetCount = 1,
      .pSetLayouts = &pipeline->set_layout,
   };
   TRY(vkAllocateDescriptorSets(gpu->device, &set, &pipeline->set));

   VkWriteDescriptorSet write = {
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .dstSet = pipeline->set,
      .descriptorCount = 1,
      .descriptorType = TEXTURE_TYPE,
      .pImageInfo = &(VkDescriptorImageInfo){pipeline->sampler, texture,
                                             VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL},
   };
   vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

static const VkVertexInputAttributeDescription attributes[] = {
   {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(struct knot_vertex, position)},
   {1, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(struct knot_vertex, normal)},
   {2, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(struct knot_vertex, uv)},
};

static const VkPipelineVertexInputStateCreateInfo vertex_input = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
   .vertexBindingDescriptionCount = 1,
   .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){0, sizeof(struct knot_vertex)},
   .vertexAttributeDescriptionCount = 3,
   .pVertexAttributeDescriptions = attributes,
};

static const VkPipelineInputAssemblyStateCreateInfo triangles = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
   .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
};

static const VkPipelineViewportStateCreateInfo whole_picture = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
   .viewportCount = 1,
   .pViewports = &(VkViewport){0, 0, KNOT_SIZE_PX, KNOT_SIZE_PX, 0, 1},
   .scissorCount = 1,
   .pScissors = &(VkRect2D){.extent = {KNOT_SIZE_PX, KNOT_SIZE_PX}},
};

static const VkPipelineRasterizationStateCreateInfo filled = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
   .lineWidth = 1,
};

static const VkPipelineMultisampleStateCreateInfo multisampled = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
   .rasterizationSamples = SAMPLE_COUNT,
};

static const VkPipelineDepthStencilStateCreateInfo nearest_wins = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
   .depthTestEnable = VK_TRUE,
   .depthWriteEnable = VK_TRUE,
   .depthCompareOp = VK_COMPARE_OP_LESS,
};

static const VkPipelineColorBlendStateCreateInfo opaque = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
   .attachmentCount = 1,
   .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf},
};

static const VkPipelineRenderingCreateInfo attachments = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
   .colorAttachmentCount = 1,
   .pColorAttachmentFormats = &(VkFormat){COLOUR_FORMAT},
   .depthAttachmentFormat = DEPTH_FORMAT,
};

struct pipeline
create_pipeline(const struct gpu *gpu, VkImageView texture)
{
   struct pipeline pipeline;
   create_layouts(gpu, &pipeline);
   create_set(gpu, &pipeline, texture);

   VkPipelineShaderStageCreateInfo stages[] = {
      create_stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, knot_vert, sizeof(knot_vert)),
      create_stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, knot_frag, sizeof(knot_frag)),
   };
   VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = &attachments,
      .stageCount = 2,
      .pStages = stages,
      .pVertexInputState = &vertex_input,
      .pInputAssemblyState = &triangles,
      .pViewportState = &whole_picture,
      .pRasterizationState = &filled,
      .pMultisampleState = &multisampled,
      .pDepthStencilState = &nearest_wins,
      .pColorBlendState = &opaque,
      .layout = pipeline.layout,
   };
   TRY(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline.handle));
   vkDestroyShaderModule(gpu->device, stages[0].module, NULL);
   vkDestroyShaderModule(gpu->device, stages[1].module, NULL);
   return pipeline;
}

void
destroy_pipeline(const struct gpu *gpu, const struct pipeline *pipeline)
{
   vkDestroyPipeline(gpu->device, pipeline->handle, NULL);
   vkDestroyPipelineLayout(gpu->device, pipeline->layout, NULL);
   vkDestroyDescriptorPool(gpu->device, pipeline->pool, NULL);
   vkDestroyDescriptorSetLayout(gpu->device, pipeline->set_layout, NULL);
   vkDestroySampler(gpu->device, pipeline->sampler, NULL);
}
