/* SPDX-License-Identifier: MIT */

/* The fixture's shaders, pipelines and descriptor sets. */

#include "tests/vulkan/fixture.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct gpu_spirv
gpu_read_spirv(struct gpu *gpu, const char *path)
{
   struct stat status;
   FILE *file = fopen(path, "rb");
   CHECK_MSG(file != NULL && fstat(fileno(file), &status) == 0, "cannot read %s", path);

   uint32_t *words = gpu_own(gpu, status.st_size, NULL);
   CHECK_EQ(fread(words, 1, status.st_size, file), status.st_size);
   fclose(file);
   return (struct gpu_spirv){words, status.st_size};
}

static bool
run_glslang(char *source, char *output)
{
   char *arguments[] = {
      "glslangValidator", "--quiet", "--target-env", "vulkan1.3", "-o", output, source, NULL,
   };
   pid_t child;
   int status;
   return posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ) == 0 &&
          waitpid(child, &status, 0) == child && status == 0;
}

struct gpu_spirv
gpu_compile(struct gpu *gpu, const char *glsl_after_version_line)
{
   char source[] = P_tmpdir "/valk-test-XXXXXX.comp";
   FILE *file = fdopen(mkstemps(source, sizeof(".comp") - 1), "w");
   CHECK(file != NULL);
   fprintf(file, "#version 460\n%s\n", glsl_after_version_line);
   fclose(file);

   char output[sizeof(source) + sizeof(".spv")];
   snprintf(output, sizeof(output), "%s.spv", source);
   bool compiled = run_glslang(source, output);
   unlink(source);
   CHECK_MSG(compiled, "glslangValidator is missing, or refused the shader");

   struct gpu_spirv spirv = gpu_read_spirv(gpu, output);
   unlink(output);
   return spirv;
}

static void
destroy_kernel(struct gpu *gpu, void *object)
{
   struct gpu_kernel *kernel = object;
   vkDestroyPipeline(gpu->device, kernel->pipeline, NULL);
   if (kernel->set_layout != VK_NULL_HANDLE) {
      vkDestroyPipelineLayout(gpu->device, kernel->layout, NULL);
      vkDestroyDescriptorSetLayout(gpu->device, kernel->set_layout, NULL);
   }
}

static void
create_layout(struct gpu *gpu, struct gpu_kernel *kernel, const struct gpu_kernel_info *info)
{
   VkDescriptorSetLayoutBinding bindings[GPU_MAX_BINDINGS];
   uint32_t count = info->binding_count ?: GPU_MAX_BINDINGS;
   for (uint32_t i = 0; i < count; i++) {
      kernel->types[i] = info->binding_count ? info->types[i] : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
      bindings[i] =
         (VkDescriptorSetLayoutBinding){i, kernel->types[i], 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
   }

   const VkDescriptorSetLayoutCreateInfo set = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = count,
      .pBindings = bindings,
   };
   CHECK_VK(vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &kernel->set_layout));

   const VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                     gpu->properties.limits.maxPushConstantsSize};
   const VkPipelineLayoutCreateInfo layout = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &kernel->set_layout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &push,
   };
   CHECK_VK(vkCreatePipelineLayout(gpu->device, &layout, NULL, &kernel->layout));
}

struct gpu_kernel *
gpu_try_kernel(struct gpu *gpu, const struct gpu_kernel_info *info)
{
   struct gpu_kernel *kernel = gpu_own(gpu, sizeof(*kernel), destroy_kernel);
   kernel->layout = info->layout;
   if (kernel->layout == VK_NULL_HANDLE)
      create_layout(gpu, kernel, info);

   const VkShaderModuleCreateInfo code = {
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = info->spirv.size_B,
      .pCode = info->spirv.words,
   };
   VkShaderModule module;
   CHECK_VK(vkCreateShaderModule(gpu->device, &code, NULL, &module));

   const VkComputePipelineCreateInfo pipeline = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .pNext = info->next,
      .flags = info->flags,
      .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
      .stage.module = module,
      .stage.pName = "main",
      .stage.pSpecializationInfo = info->specialization,
      .layout = kernel->layout,
   };
   kernel->result =
      vkCreateComputePipelines(gpu->device, info->cache, 1, &pipeline, NULL, &kernel->pipeline);
   vkDestroyShaderModule(gpu->device, module, NULL);
   return kernel;
}

struct gpu_kernel *
gpu_kernel(struct gpu *gpu, const struct gpu_kernel_info *info)
{
   struct gpu_kernel *kernel = gpu_try_kernel(gpu, info);
   CHECK_MSG(kernel->result == VK_SUCCESS, "the pipeline gave VkResult %d: %s", kernel->result,
             gpu->messages);
   return kernel;
}

struct gpu_kernel *
gpu_glsl(struct gpu *gpu, const char *glsl_after_version_line)
{
   return gpu_kernel(gpu,
                     &(struct gpu_kernel_info){.spirv = gpu_compile(gpu, glsl_after_version_line)});
}

static void
destroy_pool(struct gpu *gpu, void *pool)
{
   vkDestroyDescriptorPool(gpu->device, *(VkDescriptorPool *)pool, NULL);
}

static VkDescriptorSet
allocate_set(struct gpu *gpu, const struct gpu_kernel *kernel)
{
   VkDescriptorPoolSize sizes[GPU_MAX_BINDINGS];
   for (uint32_t i = 0; i < GPU_MAX_BINDINGS; i++)
      sizes[i] = (VkDescriptorPoolSize){kernel->types[i], 1};

   VkDescriptorPool *pool = gpu_own(gpu, sizeof(VkDescriptorPool), destroy_pool);
   const VkDescriptorPoolCreateInfo create = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = 1,
      .poolSizeCount = GPU_MAX_BINDINGS,
      .pPoolSizes = sizes,
   };
   CHECK_VK(vkCreateDescriptorPool(gpu->device, &create, NULL, pool));

   const VkDescriptorSetAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = *pool,
      .descriptorSetCount = 1,
      .pSetLayouts = &kernel->set_layout,
   };
   VkDescriptorSet set;
   CHECK_VK(vkAllocateDescriptorSets(gpu->device, &allocation, &set));
   return set;
}

static void
write_binding(struct gpu *gpu, VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
              const struct gpu_bindings *bindings)
{
   const struct gpu_buffer *buffer = bindings->buffers[binding];
   const struct gpu_image *image = bindings->images[binding];
   if (!buffer && !image && !bindings->samplers[binding] && !bindings->texel_buffers[binding])
      return;

   const VkDescriptorBufferInfo buffer_info = {
      .buffer = buffer != NULL ? buffer->buffer : VK_NULL_HANDLE,
      .range = VK_WHOLE_SIZE,
   };
   const VkDescriptorImageInfo image_info = {
      .sampler = bindings->samplers[binding],
      .imageView = image != NULL ? image->view : VK_NULL_HANDLE,
      .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
   };
   const VkWriteDescriptorSet write = {
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .dstSet = set,
      .dstBinding = binding,
      .descriptorCount = 1,
      .descriptorType = type,
      .pImageInfo = &image_info,
      .pBufferInfo = &buffer_info,
      .pTexelBufferView = &bindings->texel_buffers[binding],
   };
   vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

void
gpu_bind(struct gpu *gpu, VkCommandBuffer cmd, const struct gpu_kernel *kernel,
         const struct gpu_bindings *bindings)
{
   VkDescriptorSet set = allocate_set(gpu, kernel);
   for (uint32_t i = 0; i < GPU_MAX_BINDINGS; i++)
      write_binding(gpu, set, i, kernel->types[i], bindings);

   vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
   vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->layout, 0, 1, &set, 0,
                           NULL);
   if (bindings->push_size_B > 0) {
      vkCmdPushConstants(cmd, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, bindings->push_size_B,
                         bindings->push);
   }
}
