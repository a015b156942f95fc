/* SPDX-License-Identifier: MIT */
/* A ray pipeline with a library and a cache, whose callables nest, launched directly and not. */

#include "tests/vulkan/faults/program.h"

#define WIDTH    8
#define RECORD_B 32
#define RAYS     "#extension GL_EXT_ray_tracing : require\n"

static const char first_glsl[] = RAYS
   "WORDS(0, sums) layout(location = 0) callableDataEXT uint n;"
   "void main() { n = gl_LaunchIDEXT.x; executeCallableEXT(0, 0); sums[gl_LaunchIDEXT.x] += n; }";

/* The sum of the numbers up to n. */
static const char callable_glsl[] =
   RAYS "layout(location = 0) callableDataInEXT uint n;"
        "void main() { uint own = n; if (own > 0) { n--; executeCallableEXT(0, 0); n += own; } }";

static VkPipeline pipeline;

/* The two records, and then an indirect command. */
static VkDeviceAddress table;

static VkPipeline
create_pipeline(VkPipelineCache cache, VkPipelineShaderStageCreateInfo stage, VkPipeline library)
{
   const VkRayTracingShaderGroupCreateInfoKHR group = {
      VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
      .closestHitShader = VK_SHADER_UNUSED_KHR, VK_SHADER_UNUSED_KHR, VK_SHADER_UNUSED_KHR};
   const VkDynamicState stack = VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR;
   const VkPipelineDynamicStateCreateInfo dynamic = {
      VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, NULL, 0, 1, &stack};
   const VkPipelineLibraryCreateInfoKHR libraries = {
      VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL, library != VK_NULL_HANDLE,
      &library};
   const VkRayTracingPipelineInterfaceCreateInfoKHR interface = {
      VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR};
   const VkRayTracingPipelineCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
      .flags = library == VK_NULL_HANDLE ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0,
      .stageCount = 1,
      .pStages = &stage,
      .groupCount = 1,
      .pGroups = &group,
      .pLibraryInfo = &libraries,
      .pLibraryInterface = &interface,
      .pDynamicState = &dynamic,
      .layout = program.layout,
   };

   VkPipeline created;
   TRY(CreateRayTracingPipelinesKHR, program.device, VK_NULL_HANDLE, cache, 1, &info, NULL,
       &created);
   own("vkDestroyPipeline", (uint64_t)created);
   return created;
}

static void
create_table(void)
{
   const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 4096,
                                    .usage = VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR |
                                             VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                             VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
   const VkDeviceMemory memory = allocate_memory(info.size);
   const VkBufferDeviceAddressInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                             CREATE(Buffer, &info)};
   TRY(BindBufferMemory, program.device, buffer.buffer, memory, 0);
   table = VK(GetBufferDeviceAddress)(program.device, &buffer);

   struct {
      uint8_t records[2][RECORD_B];
      VkTraceRaysIndirectCommandKHR command;
   } *map;
   TRY(MapMemory, program.device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&map);
   TRY(GetRayTracingShaderGroupHandlesKHR, program.device, pipeline, 0, 2, sizeof(map->records),
       map->records);
   map->command = (VkTraceRaysIndirectCommandKHR){WIDTH, 1, 1};
}

static void
launch_twice(VkCommandBuffer cmd)
{
   const VkStridedDeviceAddressRegionKHR first = {table, RECORD_B, RECORD_B}, none = {0};
   const VkStridedDeviceAddressRegionKHR callables = {table + RECORD_B, RECORD_B, RECORD_B};
   const VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
   VkDeviceSize stack_B = 0;
   for (uint32_t group = 0; group < 2; group++)
      stack_B += WIDTH * VK(GetRayTracingShaderGroupStackSizeKHR)(
                            program.device, pipeline, group, VK_SHADER_GROUP_SHADER_GENERAL_KHR);

   VK(CmdBindPipeline)(cmd, point, pipeline);
   VK(CmdBindDescriptorSets)(cmd, point, program.layout, 0, 1, &program.set, 0, NULL);
   VK(CmdSetRayTracingPipelineStackSizeKHR)(cmd, stack_B);
   VK(CmdTraceRaysKHR)(cmd, &first, &none, &none, &callables, WIDTH, 1, 1);
   record_barrier(cmd);
   VK(CmdTraceRaysIndirectKHR)(cmd, &first, &none, &none, &callables, table + 2 * RECORD_B);
   record_barrier(cmd);
}

void
rays_workload(void)
{
   const VkPipelineCache cache = CREATE(
      PipelineCache, &(VkPipelineCacheCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO});
   const VkPipeline library = create_pipeline(
      cache, create_stage(VK_SHADER_STAGE_CALLABLE_BIT_KHR, callable_glsl), VK_NULL_HANDLE);
   const VkPipelineShaderStageCreateInfo first =
      create_stage(VK_SHADER_STAGE_RAYGEN_BIT_KHR, first_glsl);

   /* The second is from the cache. */
   for (unsigned i = 0; i < 2; i++)
      pipeline = create_pipeline(cache, first, library);
   create_table();

   const VkCommandBufferSubmitInfo cmd = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL,
                                          record(launch_twice, NULL)};
   const VkSubmitInfo2 submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .commandBufferInfoCount = 1,
                                 &cmd};
   TRY(QueueSubmit2, program.queue, 1, &submit, VK_NULL_HANDLE);
   TRY(QueueWaitIdle, program.queue);
   for (uint32_t n = 0; n < WIDTH; n++)
      CHECK_EQ(program.words[n], n * (n + 1));
}
