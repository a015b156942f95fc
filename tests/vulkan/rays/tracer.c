/* SPDX-License-Identifier: MIT */

#include "tests/vulkan/rays/tracer.h"

#include <stdio.h>
#include <string.h>

#define HANDLE_B          32
#define STAGES_OF_A_GROUP 3

static const char preamble[] =
   "#extension GL_EXT_ray_tracing : require\n"
   "#extension GL_EXT_ray_query : require\n"
   "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
   "layout(binding = 0) uniform accelerationStructureEXT scene;\n"
   "WORDS(1, results)\n"
   "layout(push_constant) uniform Push { uint pushed; };\n"
   "layout(shaderRecordEXT) buffer Record { uint record; };\n"
   "#define INDEX gl_LaunchIDEXT.x\n"
   "#define TRACE(flags, hit, miss, x) "
   "traceRayEXT(scene, flags, 255, hit, 0, miss, vec3(x, 0, 0), 0.5, vec3(0, 0, 1), 50, 0)\n";

struct gpu *
tracer_open(void)
{
   VkPhysicalDeviceRayQueryFeaturesKHR queries = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR, .rayQuery = true};
   VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR maintenance = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR, &queries, true,
      true};
   VkPhysicalDevicePipelineLibraryGroupHandlesFeaturesEXT handles = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_LIBRARY_GROUP_HANDLES_FEATURES_EXT, &maintenance,
      true};
   VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, &handles,
      .rayTracingPipeline = true, .rayTracingPipelineTraceRaysIndirect = true};
   return scene_open(&(struct gpu_options){
      .extensions = {VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, VK_KHR_RAY_QUERY_EXTENSION_NAME,
                     VK_KHR_RAY_TRACING_MAINTENANCE_1_EXTENSION_NAME,
                     VK_EXT_PIPELINE_LIBRARY_GROUP_HANDLES_EXTENSION_NAME},
      .next = &pipelines,
   });
}

struct stage_list {
   VkPipelineShaderStageCreateInfo *each;
   uint32_t count;

   /* Neighbours with the same text share a module. */
   const char *last_glsl;
};

static VkShaderModule
compile_module(struct gpu *gpu, const char *suffix, const char *glsl)
{
   char *text = gpu_own(gpu, sizeof(preamble) + strlen(glsl), NULL);
   sprintf(text, "%s%s", preamble, glsl);
   const struct gpu_spirv spirv = gpu_compile_stage(gpu, suffix, text);
   const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = spirv.size_B, .pCode = spirv.words};
   return GPU_CREATE(gpu, ShaderModule, &info);
}

static uint32_t
add_stage(struct gpu *gpu, struct stage_list *stages, const struct tracer_group *group,
          VkShaderStageFlagBits stage, const char *suffix, const char *glsl)
{
   if (glsl == NULL)
      return VK_SHADER_UNUSED_KHR;

   static const VkSpecializationMapEntry entry = {0, 0, sizeof(uint32_t)};
   VkSpecializationInfo *specialization = gpu_own(gpu, sizeof(*specialization), NULL);
   *specialization = (VkSpecializationInfo){1, &entry, entry.size, &group->specialization};

   VkPipelineShaderStageCreateInfo *added = &stages->each[stages->count];
   const bool is_repeated = glsl == stages->last_glsl && added[-1].stage == stage;
   *added = (VkPipelineShaderStageCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage = stage,
      .module = is_repeated ? added[-1].module : compile_module(gpu, suffix, glsl),
      .pName = "main",
      .pSpecializationInfo = specialization,
   };
   stages->last_glsl = glsl;
   return stages->count++;
}

static enum tracer_table
kind_of(const struct tracer_group *group)
{
   return group->ray_generation != NULL ? TRACER_RAY_GENERATION
          : group->miss != NULL         ? TRACER_MISS
          : group->callable != NULL     ? TRACER_CALLABLE
                                        : TRACER_HIT;
}

static VkRayTracingShaderGroupCreateInfoKHR
add_group(struct gpu *gpu, struct stage_list *stages, const struct tracer_group *group)
{
#define ADD(bit, suffix, member) \
   add_stage(gpu, stages, group, VK_SHADER_STAGE_##bit##_BIT_KHR, suffix, group->member)

   VkRayTracingShaderGroupCreateInfoKHR info = {
      VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
      .type = kind_of(group) != TRACER_HIT ? VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR
              : group->intersection != NULL
                 ? VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR
                 : VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR,
   };
   info.generalShader = group->ray_generation != NULL ? ADD(RAYGEN, "rgen", ray_generation)
                        : group->miss != NULL         ? ADD(MISS, "rmiss", miss)
                                                      : ADD(CALLABLE, "rcall", callable);
   info.closestHitShader = ADD(CLOSEST_HIT, "rchit", closest_hit);
   info.anyHitShader = ADD(ANY_HIT, "rahit", any_hit);
   info.intersectionShader = ADD(INTERSECTION, "rint", intersection);
   return info;
}

static void
create_layouts(struct gpu *gpu, struct tracer *tracer)
{
   tracer->set_layout = gpu_set_layout(
      gpu, &(struct gpu_set_info){{{VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1},
                                   {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}}});
   const VkPipelineLayoutCreateInfo layout = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &tracer->set_layout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, sizeof(uint32_t)},
   };
   tracer->layout = GPU_CREATE(gpu, PipelineLayout, &layout);
}

static void
create_pipeline(struct gpu *gpu, struct tracer *tracer, const struct tracer_info *info)
{
   struct stage_list stages = {
      gpu_own(gpu, STAGES_OF_A_GROUP * info->group_count * sizeof(*stages.each), NULL)};
   VkRayTracingShaderGroupCreateInfoKHR *groups =
      gpu_own(gpu, info->group_count * sizeof(*groups), NULL);
   for (uint32_t i = 0; i < info->group_count; i++)
      groups[i] = add_group(gpu, &stages, &info->groups[i]);

   const VkDynamicState stack = VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR;
   const VkRayTracingPipelineCreateInfoKHR create = {
      .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
      .pNext =
         &(VkPipelineCreationFeedbackCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, NULL, &tracer->feedback},
      .flags = info->flags,
      .stageCount = stages.count,
      .pStages = stages.each,
      .groupCount = info->group_count,
      .pGroups = groups,
      .maxPipelineRayRecursionDepth = info->recursion,
      .pLibraryInfo =
         &(VkPipelineLibraryCreateInfoKHR){VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL,
                                           info->library != NULL,
                                           info->library ? &info->library->pipeline : NULL},
      .pLibraryInterface =
         &(VkRayTracingPipelineInterfaceCreateInfoKHR){
            VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR, NULL, 4096, 32},
      .pDynamicState =
         &(VkPipelineDynamicStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                             NULL, 0, info->has_dynamic_stack, &stack},
      .layout = tracer->layout,
   };
   tracer->result = GPU_PROC(gpu, vkCreateRayTracingPipelinesKHR)(
      gpu->device, VK_NULL_HANDLE, info->cache, 1, &create, NULL, &tracer->pipeline);
   CHECK_MSG(tracer->result >= 0, "the pipeline was refused: %s", gpu->messages);
   gpu_adopt(gpu, (uint64_t)tracer->pipeline, (gpu_destroy_fn)vkDestroyPipeline);
}

void
tracer_get_handle(struct gpu *gpu, const struct tracer *tracer, uint32_t group, void *handle)
{
   CHECK_VK(GPU_PROC(gpu, vkGetRayTracingShaderGroupHandlesKHR)(gpu->device, tracer->pipeline,
                                                                group, 1, HANDLE_B, handle));
}

static void
fill_table(struct gpu *gpu, struct tracer *tracer, enum tracer_table kind)
{
   struct gpu_buffer *buffer = scene_buffer(gpu, NULL, tracer->group_count * TRACER_RECORD_B);
   uint32_t size_B = 0;
   for (uint32_t group = 0; group < tracer->group_count; group++) {
      if (tracer->kinds[group] != kind)
         continue;

      tracer_get_handle(gpu, tracer, group, buffer->bytes + size_B);
      buffer->words[(size_B + HANDLE_B) / sizeof(uint32_t)] = 100 + group;
      size_B += TRACER_RECORD_B;
   }
   if (size_B > 0)
      tracer->tables[kind] = (VkStridedDeviceAddressRegionKHR){
         buffer->address, TRACER_RECORD_B,
         kind == TRACER_RAY_GENERATION ? TRACER_RECORD_B : size_B};
}

struct tracer *
tracer_create(struct gpu *gpu, const struct tracer_info *info)
{
   struct tracer *tracer = gpu_own(gpu, sizeof(*tracer), NULL);
   create_layouts(gpu, tracer);
   create_pipeline(gpu, tracer, info);

   tracer->group_count = info->group_count + (info->library ? info->library->group_count : 0);
   tracer->kinds = gpu_own(gpu, tracer->group_count * sizeof(*tracer->kinds), NULL);
   for (uint32_t i = 0; i < tracer->group_count; i++)
      tracer->kinds[i] = i < info->group_count ? kind_of(&info->groups[i])
                                               : info->library->kinds[i - info->group_count];
   for (unsigned kind = 0; kind < TRACER_TABLES && tracer->result == VK_SUCCESS; kind++)
      fill_table(gpu, tracer, kind);
   return tracer;
}

void
tracer_bind(struct gpu *gpu, VkCommandBuffer cmd, const struct tracer *tracer,
            const struct scene_structure *top, const struct gpu_buffer *results, uint32_t pushed)
{
   const VkDescriptorSet set = scene_set(gpu, tracer->set_layout);
   if (top != NULL)
      scene_write(gpu, (struct gpu_slot){set, 0}, top);
   gpu_write(gpu, (struct gpu_slot){set, 1}, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, GPU_WHOLE(results));

   const VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
   vkCmdBindPipeline(cmd, point, tracer->pipeline);
   vkCmdBindDescriptorSets(cmd, point, tracer->layout, 0, 1, &set, 0, NULL);
   vkCmdPushConstants(cmd, tracer->layout, VK_SHADER_STAGE_ALL, 0, sizeof(pushed), &pushed);
}

void
tracer_launch(struct gpu *gpu, VkCommandBuffer cmd, const struct tracer *tracer, VkExtent3D size)
{
   const VkStridedDeviceAddressRegionKHR *tables = tracer->tables;
   GPU_PROC(gpu, vkCmdTraceRaysKHR)(cmd, &tables[0], &tables[1], &tables[2], &tables[3], size.width,
                                    size.height, size.depth);
}

struct gpu_buffer *
tracer_run(struct gpu *gpu, const struct tracer *tracer, const struct scene_structure *top,
           uint32_t width, uint32_t pushed)
{
   struct gpu_buffer *results = gpu_buffer(gpu, width * sizeof(uint32_t));
   const VkCommandBuffer cmd = gpu_begin(gpu);
   tracer_bind(gpu, cmd, tracer, top, results, pushed);
   tracer_launch(gpu, cmd, tracer, (VkExtent3D){width, 1, 1});
   gpu_finish(gpu, cmd);
   return results;
}
