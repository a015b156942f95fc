/* SPDX-License-Identifier: MIT */

#include "tests/vulkan/programs/measure.h"

#include <string.h>
#include <time.h>

#include "tests/vulkan/programs/wire.h"

/* The least that Vulkan lets a device offer. */
#define SET_COUNT        4
#define PUSH_CONSTANTS_B 128

#define MAX_BINDINGS        64
#define MAX_REPRESENTATIONS 8

static VkDescriptorSetLayout
read_set_layout(struct gpu *gpu)
{
   VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
   const VkDescriptorSetLayoutCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = wire_read_word(),
      .pBindings = bindings,
   };
   CHECK(info.bindingCount <= MAX_BINDINGS);

   for (uint32_t i = 0; i < info.bindingCount; i++) {
      bindings[i] = (VkDescriptorSetLayoutBinding){.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
      bindings[i].binding = wire_read_word();
      bindings[i].descriptorType = wire_read_word();
      bindings[i].descriptorCount = wire_read_word();
   }

   return GPU_CREATE(gpu, DescriptorSetLayout, &info);
}

static struct gpu_kernel_info
read_kernel_info(struct gpu *gpu)
{
   VkDescriptorSetLayout sets[SET_COUNT];
   for (unsigned i = 0; i < SET_COUNT; i++)
      sets[i] = read_set_layout(gpu);

   const VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, PUSH_CONSTANTS_B};
   const VkPipelineLayoutCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = SET_COUNT,
      .pSetLayouts = sets,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &push,
   };
   return (struct gpu_kernel_info){.layout = GPU_CREATE(gpu, PipelineLayout, &info),
                                   .spirv = wire_read_spirv(gpu)};
}

static uint64_t
cpu_time_ns(void)
{
   struct timespec now;
   clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
   return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

void
serve_build_time(struct gpu *gpu)
{
   const struct gpu_kernel_info info = read_kernel_info(gpu);
   uint64_t start_ns = cpu_time_ns();
   gpu_kernel(gpu, &info);
   uint64_t spent_ns = cpu_time_ns() - start_ns;
   wire_write_bytes(&spent_ns, sizeof(spent_ns));
}

void
serve_assembly(struct gpu *gpu)
{
   struct gpu_kernel_info info = read_kernel_info(gpu);
   info.flags = VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
   const VkPipelineExecutableInfoKHR executable = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
      .pipeline = gpu_kernel(gpu, &info)->pipeline,
   };

   VkPipelineExecutableInternalRepresentationKHR texts[MAX_REPRESENTATIONS];
   for (unsigned i = 0; i < MAX_REPRESENTATIONS; i++) {
      texts[i] = (VkPipelineExecutableInternalRepresentationKHR){
         VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR};
   }

   /* The first call gives the sizes, and the second the texts. */
   uint32_t count = MAX_REPRESENTATIONS;
   PFN_vkGetPipelineExecutableInternalRepresentationsKHR get =
      GPU_PROC(gpu, vkGetPipelineExecutableInternalRepresentationsKHR);
   CHECK_VK(get(gpu->device, &executable, &count, texts));
   for (uint32_t i = 0; i < count; i++)
      texts[i].pData = gpu_own(gpu, texts[i].dataSize, NULL);
   CHECK_VK(get(gpu->device, &executable, &count, texts));

   for (uint32_t i = 0; i < count; i++) {
      if (strcmp(texts[i].name, "Assembly") == 0) {
         wire_write_bytes(texts[i].pData, strlen(texts[i].pData));
         return;
      }
   }
   FAIL("the driver has no representation named Assembly");
}
