/* SPDX-License-Identifier: MIT */

/* The fixture's shaders and pipelines. */

#include "tests/vulkan/fixture.h"

#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct gpu_spirv
read_spirv(struct gpu *gpu, const char *path)
{
   struct stat status;
   FILE *file = fopen(path, "rb");
   CHECK_MSG(file != NULL && fstat(fileno(file), &status) == 0, "cannot read %s", path);

   uint32_t *words = gpu_own(gpu, status.st_size, NULL);
   CHECK_EQ(fread(words, 1, status.st_size, file), status.st_size);
   fclose(file);
   return (struct gpu_spirv){words, status.st_size};
}

void
gpu_model_flags(const char *flags)
{
   char all[PATH_MAX];
   CHECK(snprintf(all, sizeof(all), "%s,%s", getenv("VALK_MODEL") ?: "", flags) < PATH_MAX);
   setenv("VALK_MODEL", all, true);
}

/* The tools need no GPU, and could not load a model that was built with a sanitizer. */
static char **
environment_without_preloads(struct gpu *gpu)
{
   size_t count = 0;
   while (environ[count] != NULL)
      count++;

   char **kept = gpu_own(gpu, (count + 1) * sizeof(*kept), NULL), **end = kept;
   for (size_t i = 0; i < count; i++) {
      if (strncmp(environ[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
         *end++ = environ[i];
   }
   return kept;
}

/* Runs `tool --target-env vulkan1.3 -o OUTPUT SOURCE`, which both tools take. */
static struct gpu_spirv
translate(struct gpu *gpu, char *tool, const char *stage, const char *preamble, const char *text)
{
   char source[sizeof(P_tmpdir "/valk-test-XXXXXX.rchit")];
   snprintf(source, sizeof(source), P_tmpdir "/valk-test-XXXXXX.%s", stage);
   FILE *file = fdopen(mkstemps(source, strlen(stage) + 1), "w");
   CHECK(file != NULL);
   fprintf(file, "%s%s\n", preamble, text);
   fclose(file);

   char output[sizeof(source) + sizeof(".spv")];
   snprintf(output, sizeof(output), "%s.spv", source);

   /* glslang would name its input on stdout, which carries TAP or a server's answers. */
   char *quiet = strcmp(tool, "glslangValidator") == 0 ? "--quiet" : NULL;
   char *arguments[] = {tool, "--target-env", "vulkan1.3", "-o", output, source, quiet, NULL};
   pid_t child;
   int status;
   const bool translated =
      posix_spawnp(&child, tool, NULL, NULL, arguments, environment_without_preloads(gpu)) == 0 &&
      waitpid(child, &status, 0) == child && status == 0;
   unlink(source);
   CHECK_MSG(translated, "%s is missing, or refused the shader", tool);

   struct gpu_spirv spirv = read_spirv(gpu, output);
   unlink(output);
   return spirv;
}

struct gpu_spirv
gpu_compile_stage(struct gpu *gpu, const char *stage, const char *glsl)
{
   if (strncmp(glsl, "OpCapability", strlen("OpCapability")) == 0)
      return gpu_assemble(gpu, glsl);

   static const char preamble[] =
      "#version 460\n"
      "#extension GL_EXT_buffer_reference : require\n"
      "#extension GL_EXT_nonuniform_qualifier : require\n"
      "#extension GL_EXT_scalar_block_layout : require\n"
      "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
      "#define THREADS(count) layout(local_size_x = count) in;\n"
      "#define WORDS(number, name) layout(binding = number) buffer B##number { uint name[]; };\n"
      "#define ID gl_GlobalInvocationID.x\n";
   return translate(gpu, "glslangValidator", stage, preamble, glsl);
}

struct gpu_spirv
gpu_compile(struct gpu *gpu, const char *glsl)
{
   return gpu_compile_stage(gpu, "comp", glsl);
}

struct gpu_spirv
gpu_assemble(struct gpu *gpu, const char *assembly)
{
   return translate(gpu, "spirv-as", "comp", "", assembly);
}

static void
destroy_kernel(struct gpu *gpu, void *kernel)
{
   vkDestroyPipeline(gpu->device, ((struct gpu_kernel *)kernel)->pipeline, NULL);
}

static void
create_layout(struct gpu *gpu, struct gpu_kernel *kernel, const struct gpu_kernel_info *info)
{
   struct gpu_set_info set = {0};
   for (uint32_t i = 0; i < (info->binding_count ?: GPU_MAX_BINDINGS); i++) {
      kernel->types[i] = info->binding_count ? info->types[i] : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
      set.bindings[i] = (struct gpu_binding_info){kernel->types[i], 1};
   }
   kernel->set_layout = gpu_set_layout(gpu, &set);
   kernel->layout = gpu_pipeline_layout(gpu, 1, &kernel->set_layout);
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
gpu_glsl(struct gpu *gpu, const char *glsl)
{
   return gpu_kernel(gpu, &(struct gpu_kernel_info){.spirv = gpu_compile(gpu, glsl)});
}

uint64_t
gpu_statistic(struct gpu *gpu, const struct gpu_kernel *kernel, const char *name)
{
   VkPipelineExecutableStatisticKHR statistics[32];
   uint32_t count = COUNT_OF(statistics);
   for (uint32_t i = 0; i < count; i++)
      statistics[i] =
         (VkPipelineExecutableStatisticKHR){VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};

   const VkPipelineExecutableInfoKHR executable = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                                   .pipeline = kernel->pipeline};
   CHECK_VK(GPU_PROC(gpu, vkGetPipelineExecutableStatisticsKHR)(gpu->device, &executable, &count,
                                                                statistics));
   for (uint32_t i = 0; i < count; i++) {
      if (strcmp(statistics[i].name, name) == 0)
         return statistics[i].value.u64;
   }
   FAIL("the driver has no statistic named %s", name);
}

static void
write_binding(struct gpu *gpu, VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
              const struct gpu_bindings *bindings)
{
   const struct gpu_buffer *buffer = bindings->buffers[binding];
   const struct gpu_image *image = bindings->images[binding];
   const struct gpu_slot slot = {set, binding};

   if (buffer != NULL) {
      gpu_write(gpu, slot, type, GPU_WHOLE(buffer));
   } else if (image != NULL) {
      gpu_write(gpu, slot, type,
                &(VkDescriptorImageInfo){bindings->samplers[binding], image->view,
                                         VK_IMAGE_LAYOUT_GENERAL});
   } else if (bindings->texel_buffers[binding] != VK_NULL_HANDLE) {
      gpu_write(gpu, slot, type, &bindings->texel_buffers[binding]);
   }
}

static void
bind_set(VkCommandBuffer cmd, const struct gpu_kernel *kernel, VkDescriptorSet set)
{
   vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
   vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->layout, 0, 1, &set, 0,
                           NULL);
}

void
gpu_run_set(struct gpu *gpu, const struct gpu_kernel *kernel, VkDescriptorSet set)
{
   VkCommandBuffer cmd = gpu_begin(gpu);
   bind_set(cmd, kernel, set);
   vkCmdDispatch(cmd, 1, 1, 1);
   gpu_finish(gpu, cmd);
}

void
gpu_bind(struct gpu *gpu, VkCommandBuffer cmd, const struct gpu_kernel *kernel,
         const struct gpu_bindings *bindings)
{
   VkDescriptorSet set = gpu_set(gpu, kernel->set_layout, 0);
   for (uint32_t i = 0; i < GPU_MAX_BINDINGS; i++)
      write_binding(gpu, set, i, kernel->types[i], bindings);

   bind_set(cmd, kernel, set);
   if (bindings->push_size_B > 0) {
      vkCmdPushConstants(cmd, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, bindings->push_size_B,
                         bindings->push);
   }
}
