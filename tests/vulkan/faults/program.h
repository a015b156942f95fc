/* SPDX-License-Identifier: MIT */
/*
 * A program that checks each error against what Vulkan allows for the command, and then tries
 * again. So it still has to get its results right, unless the device was lost.
 */
#pragma once

#include "tests/vulkan/faults/injection.h"
#include "tests/vulkan/fixture.h"

#define WORD_COUNT 1024

struct program {
   VkInstance instance;
   VkPhysicalDevice physical;
   VkDevice device;
   VkQueue queue;
   VkCommandPool pool;

   /* WORD_COUNT words that start as zeros, for any use. */
   VkBuffer buffer;
   uint32_t *words;

   /* Has the buffer as storage in binding 0, and as uniforms from word 512 in binding 1. */
   VkDescriptorSet set;
   VkDescriptorSetLayout set_layout;
   VkPipelineLayout layout;
};

#define UNIFORM_WORD 512

extern struct program program;

PFN_vkVoidFunction find_command(const char *name);
#define VK(name) ((PFN_vk##name)find_command("vk" #name))

/* Whether a command must be called again. Leaves the workload if the device is lost. */
bool must_retry(const char *name, VkResult result);
#define TRY(name, ...) \
   do {                \
   } while (must_retry("vk" #name, VK(name)(__VA_ARGS__)))

void own(const char *destroyer, uint64_t handle);

/* Returns an object that is destroyed when the workload ends. */
#define CREATE(Type, ...)                                             \
   ({                                                                 \
      Vk##Type created;                                               \
      TRY(Create##Type, program.device, __VA_ARGS__, NULL, &created); \
      own("vkDestroy" #Type, (uint64_t)created);                      \
      created;                                                        \
   })

VkDeviceMemory allocate_memory(VkDeviceSize size_B);

/* The GLSL is as for gpu_compile_stage(), and is compiled once. */
struct gpu_spirv spirv_of(VkShaderStageFlagBits stage, const char *glsl);
VkPipelineShaderStageCreateInfo create_stage(VkShaderStageFlagBits stage, const char *glsl);

/* `inheritance` is NULL for a primary. Starts over if vkEndCommandBuffer fails. */
VkCommandBuffer record(void (*commands)(VkCommandBuffer cmd),
                       const VkCommandBufferInheritanceInfo *inheritance);
void record_barrier(VkCommandBuffer cmd);

/* From creating the instance to destroying it. Returns false if the device was lost. */
bool run_program(void (*workload)(void));

void compute_workload(void);
void drawing_workload(void);
void variants_workload(void);
void geometry_workload(void);
void structures_workload(void);
void rays_workload(void);

/* A square image to draw on, and its view. */
#define SIDE_PX 8
#define FORMAT  VK_FORMAT_B8G8R8A8_UNORM

VkImageView create_canvas(VkImage *canvas);
void change_layout(VkCommandBuffer cmd, VkImage image, VkImageLayout from, VkImageLayout to);
