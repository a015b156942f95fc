/* SPDX-License-Identifier: MIT */
/*
 * Stands between ggml and the Vulkan loader, and prints each compute pipeline on a line: "shader",
 * its SPIR-V in hexadecimal, and ID=VALUE for each specialization constant. ggml finds every
 * function through vkGetInstanceProcAddr, and a program's own definition of that comes first.
 */

#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include <vulkan/vulkan_core.h>

static PFN_vkCreateShaderModule loaders_create_module;
static PFN_vkCreateComputePipelines loaders_create_pipelines;

/* ggml builds each pipeline from the module that the same thread has just made. */
static _Thread_local VkShaderModuleCreateInfo last_module;

static VkResult
create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
              const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
   last_module = *info;
   return loaders_create_module(device, info, allocator, module);
}

static void
print_shader(const VkSpecializationInfo *constants)
{
   flockfile(stdout);
   printf("shader ");
   for (size_t i = 0; i < last_module.codeSize; i++)
      printf("%02x", ((const uint8_t *)last_module.pCode)[i]);

   for (uint32_t i = 0; constants != NULL && i < constants->mapEntryCount; i++) {
      const VkSpecializationMapEntry *entry = &constants->pMapEntries[i];
      uint32_t value;
      assert(entry->size == sizeof(value));
      memcpy(&value, (const char *)constants->pData + entry->offset, sizeof(value));
      printf(" %u=%u", entry->constantID, value);
   }
   printf("\n");
   funlockfile(stdout);
}

static VkResult
create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                 const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *allocator,
                 VkPipeline *pipelines)
{
   assert(count == 1);
   print_shader(infos->stage.pSpecializationInfo);
   return loaders_create_pipelines(device, cache, count, infos, allocator, pipelines);
}

PFN_vkVoidFunction
vkGetInstanceProcAddr(VkInstance instance, const char *name)
{
   const PFN_vkGetInstanceProcAddr loaders = dlsym(RTLD_NEXT, "vkGetInstanceProcAddr");
   const PFN_vkVoidFunction function = loaders(instance, name);
   if (function != NULL && strcmp(name, "vkCreateShaderModule") == 0) {
      loaders_create_module = (PFN_vkCreateShaderModule)function;
      return (PFN_vkVoidFunction)create_module;
   }
   if (function != NULL && strcmp(name, "vkCreateComputePipelines") == 0) {
      loaders_create_pipelines = (PFN_vkCreateComputePipelines)function;
      return (PFN_vkVoidFunction)create_pipelines;
   }
   return function;
}
