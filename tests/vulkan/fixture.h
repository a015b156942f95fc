/* SPDX-License-Identifier: MIT */

/*
 * Compute work through the Vulkan loader, on whichever driver it finds first. A call that fails
 * ends the test. The handles are public, so a test can go on in plain Vulkan at any point.
 *
 *    struct gpu *gpu = gpu_open(NULL);
 *    struct gpu_buffer *out = gpu_buffer(gpu, 256);
 *    struct gpu_kernel *kernel = gpu_glsl(gpu, "layout(local_size_x = 64) in; ...");
 *    gpu_run(gpu, kernel, GPU_BIND(out), 1);
 *    CHECK_EQ(out->words[5], 25);
 *    gpu_close(gpu);
 */

#pragma once

#include <stdbool.h>
#include <vulkan/vulkan.h>

#include "tests/harness/check.h"

#define CHECK_VK(call) CHECK_EQ((int64_t)(call), VK_SUCCESS)

#define GPU_MAX_BINDINGS 16

/* An entry point of an extension. */
#define GPU_PROC(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name))

struct gpu_options {
   /* Robust buffer and image access. Every other feature that the device has is always on. */
   bool robust;

   const VkAllocationCallbacks *allocator;
};

struct gpu {
   VkInstance instance;
   VkDebugUtilsMessengerEXT messenger;
   VkPhysicalDevice physical;
   VkPhysicalDeviceProperties properties;
   VkDevice device;
   VkQueue queue;
   VkCommandPool command_pool;
   const VkAllocationCallbacks *allocator;

   /* The warnings and errors of VK_EXT_debug_utils so far, one a line. */
   char messages[4096];

   struct gpu_object *objects;
};

/* `options` may be NULL. */
struct gpu *gpu_open(const struct gpu_options *options);
void gpu_close(struct gpu *gpu);

/* Destroys every buffer, image, kernel, set and command buffer made so far. */
void gpu_free_objects(struct gpu *gpu);

/* A mapped buffer of zeros, fit for every use. */
struct gpu_buffer {
   VkBuffer buffer;
   VkDeviceMemory memory;
   VkDeviceSize size_B;
   VkDeviceAddress address;
   union {
      void *map;
      uint8_t *bytes;
      uint32_t *words;
      float *floats;
   };
};

struct gpu_buffer *gpu_buffer(struct gpu *gpu, VkDeviceSize size_B);

/* Fields left as 0 mean 1, or a 2D image with optimal tiling. */
struct gpu_image_info {
   VkFormat format;
   VkExtent3D extent;
   uint32_t levels;
   uint32_t layers;
   VkSampleCountFlagBits samples;
   bool linear;

   /* Besides the transfer usages. */
   VkImageUsageFlags usage;
};

/* An image in the general layout. The view covers all of it, if it has a `usage`. */
struct gpu_image {
   VkImage image;
   VkImageView view;
   VkDeviceMemory memory;
};

struct gpu_image *gpu_image(struct gpu *gpu, const struct gpu_image_info *info);

struct gpu_spirv {
   const uint32_t *words;
   size_t size_B;
};

/* Reads a file, or compiles a compute shader with glslangValidator. The fixture owns the words. */
struct gpu_spirv gpu_read_spirv(struct gpu *gpu, const char *path);
struct gpu_spirv gpu_compile(struct gpu *gpu, const char *glsl_after_version_line);

/* A compute pipeline with one descriptor set and all the push constants that the device offers. */
struct gpu_kernel_info {
   struct gpu_spirv spirv;

   /* Bindings 0, 1... If none is listed, there are GPU_MAX_BINDINGS storage buffers. */
   uint32_t binding_count;
   VkDescriptorType types[GPU_MAX_BINDINGS];

   /* Replaces the layout made from the above. */
   VkPipelineLayout layout;

   const VkSpecializationInfo *specialization;
   VkPipelineCreateFlags flags;
   VkPipelineCache cache;
   const void *next;
};

struct gpu_kernel {
   VkPipeline pipeline;
   VkPipelineLayout layout;
   VkDescriptorSetLayout set_layout;
   VkDescriptorType types[GPU_MAX_BINDINGS];

   /* What vkCreateComputePipelines returned. */
   VkResult result;
};

struct gpu_kernel *gpu_kernel(struct gpu *gpu, const struct gpu_kernel_info *info);

/* The same, but a pipeline that the driver refuses does not end the test. */
struct gpu_kernel *gpu_try_kernel(struct gpu *gpu, const struct gpu_kernel_info *info);

/* A kernel whose bindings are all storage buffers. */
struct gpu_kernel *gpu_glsl(struct gpu *gpu, const char *glsl_after_version_line);

/* What a dispatch reads and writes, by binding number. */
struct gpu_bindings {
   const struct gpu_buffer *buffers[GPU_MAX_BINDINGS];
   const struct gpu_image *images[GPU_MAX_BINDINGS];
   VkSampler samplers[GPU_MAX_BINDINGS];
   VkBufferView texel_buffers[GPU_MAX_BINDINGS];

   const void *push;
   uint32_t push_size_B;
};

#define GPU_BIND(...) (&(struct gpu_bindings){.buffers = {__VA_ARGS__}})

/* A primary command buffer, recording, that may be submitted many times and twice at once. */
VkCommandBuffer gpu_begin(struct gpu *gpu);

/* Records the pipeline, a new descriptor set and the push constants. */
void gpu_bind(struct gpu *gpu, VkCommandBuffer cmd, const struct gpu_kernel *kernel,
              const struct gpu_bindings *bindings);

/* Makes every command before it visible to every command after it. */
void gpu_barrier(VkCommandBuffer cmd);

/* Records a barrier that also reaches the host, and ends the command buffer. */
void gpu_end(VkCommandBuffer cmd);

/* Submits an ended command buffer, and returns what waiting for it returned. */
VkResult gpu_submit(struct gpu *gpu, VkCommandBuffer cmd);

/* gpu_end(), then gpu_submit(), which must succeed. */
void gpu_finish(struct gpu *gpu, VkCommandBuffer cmd);

/* One dispatch along X, from start to finish. */
void gpu_run(struct gpu *gpu, const struct gpu_kernel *kernel, const struct gpu_bindings *bindings,
             uint32_t group_count);

/* Zeroed memory that is handed to `destroy`, if not NULL, and freed with the other objects. */
void *gpu_own(struct gpu *gpu, size_t size_B, void (*destroy)(struct gpu *gpu, void *object));
