/* SPDX-License-Identifier: MIT */

/*
 * Compute work through the Vulkan loader, on whichever driver it finds first. A call that fails
 * ends the test. The handles are public, so a test can go on in plain Vulkan at any point.
 *
 *    struct gpu *gpu = gpu_open(NULL);
 *    struct gpu_buffer *out = gpu_buffer(gpu, 256);
 *    struct gpu_kernel *kernel = gpu_glsl(gpu, "THREADS(64) WORDS(0, out_) void main() {...}");
 *    gpu_run(gpu, kernel, GPU_BIND(out), 1);
 *    CHECK_EQ(out->words[5], 25);
 *    gpu_close(gpu);
 */

#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <vulkan/vulkan.h>

#include "tests/harness/check.h"

#define CHECK_VK(call) CHECK_EQ((int64_t)(call), VK_SUCCESS)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Fails unless a buffer starts with these words. */
#define CHECK_WORDS(buffer, ...) \
   CHECK_BYTES((buffer)->map, ((uint32_t[]){__VA_ARGS__}), sizeof((uint32_t[]){__VA_ARGS__}))

#define GPU_MAX_BINDINGS   16
#define GPU_MAX_EXTENSIONS 8

/* An entry point of an extension. */
#define GPU_PROC(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name))

/* The features that cost a shader something. Every other that the device has is always on. */
struct gpu_options {
   bool robust;
   bool null_descriptors;
   bool second_queue; /* of family 1 */
   bool presents;     /* to a headless surface or a display */

   /* Further extensions, and one more structure for VkDeviceCreateInfo, with any that follow it. */
   const char *extensions[GPU_MAX_EXTENSIONS];
   void *next;
};

struct gpu {
   VkInstance instance;
   VkDebugUtilsMessengerEXT messenger;
   VkPhysicalDevice physical;
   VkPhysicalDeviceProperties properties;
   VkDevice device;
   VkQueue queue;
   VkCommandPool command_pool;

   /* Only in a fork. */
   pthread_mutex_t *queue_lock;

   /* The warnings and errors of VK_EXT_debug_utils so far, one a line. */
   char messages[4096];

   struct gpu_object *objects;
};

/* Adds to VALK_MODEL. It must come before the test's first use of the model. */
void gpu_model_flags(const char *flags);

/* `options` may be NULL. */
struct gpu *gpu_open(const struct gpu_options *options);
void gpu_close(struct gpu *gpu);

/* The same device with a pool and objects of its own, for another thread or queue family. It holds
 * `queue_lock` to submit, and waits for no work but its own. gpu_close() leaves the device open.
 */
struct gpu *gpu_fork(const struct gpu *gpu, uint32_t family, pthread_mutex_t *queue_lock);

/* Turns the disk cache on for instances created later, in a new folder that `owner` removes. */
const char *gpu_use_disk_cache(struct gpu *owner);

bool gpu_has_extension(const struct gpu *gpu, const char *name);

/* Every vkDestroy* of a device's object has this form. */
typedef PFN_vkDestroyFence gpu_destroy_fn;

void gpu_adopt(struct gpu *gpu, uint64_t handle, gpu_destroy_fn destroy);

/* Calls vkCreate<Type>, and returns a handle that the fixture will destroy. */
#define GPU_CREATE(gpu, Type, ...)                                          \
   ({                                                                       \
      Vk##Type created;                                                     \
      CHECK_VK(vkCreate##Type((gpu)->device, __VA_ARGS__, NULL, &created)); \
      gpu_adopt(gpu, (uint64_t)created, (gpu_destroy_fn)vkDestroy##Type);   \
      created;                                                              \
   })

/* Destroys every object that the fixture has made so far. */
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

/* One that is also fit for these uses of an extension. */
struct gpu_buffer *gpu_buffer_for(struct gpu *gpu, VkDeviceSize size_B, VkBufferUsageFlags usage);

/* One whose words count up. */
struct gpu_buffer *gpu_counting_buffer(struct gpu *gpu, uint32_t word_count, uint32_t first_word);

/* One whose bytes come from the seeded sequence. */
struct gpu_buffer *gpu_random_buffer(struct gpu *gpu, VkDeviceSize size_B, uint64_t *seed);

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
   VkImageCreateFlags flags;
};

/* An image in the general layout. The view covers all of it, if it has a `usage`. */
struct gpu_image {
   VkImage image;
   VkImageView view;
   VkDeviceMemory memory;
   VkExtent3D extent;
};

struct gpu_image *gpu_image(struct gpu *gpu, const struct gpu_image_info *info);

/* Memory of these requirements that the host can map. */
VkDeviceMemory gpu_memory(struct gpu *gpu, const VkMemoryRequirements *requirements);

/* A sampled and storage image of R32_UINT, whose texels count up. */
struct gpu_image *gpu_word_image(struct gpu *gpu, uint32_t width, uint32_t height,
                                 uint32_t first_word);

enum gpu_direction {
   GPU_TO_IMAGE,
   GPU_TO_BUFFER,
};

/* Records a copy of the first level and layer, between two barriers. */
void gpu_copy_image(VkCommandBuffer cmd, const struct gpu_image *image,
                    const struct gpu_buffer *buffer, enum gpu_direction direction);

/* The same for an aspect of some layers of any level, whose texels the buffer has without gaps. */
void gpu_copy_layers(VkCommandBuffer cmd, const struct gpu_image *image,
                     VkImageSubresourceLayers layers, const struct gpu_buffer *buffer,
                     enum gpu_direction direction);

/* It takes the nearest texel, and wraps U as told. */
VkSampler gpu_sampler(struct gpu *gpu, VkSamplerAddressMode wrap);

/* A set's bindings, by number. One with no count is left out. */
struct gpu_set_info {
   struct gpu_binding_info {
      VkDescriptorType type;
      uint32_t count;
      VkDescriptorBindingFlags flags;
      const VkSampler *immutable_samplers;
   } bindings[GPU_MAX_BINDINGS];

   bool is_pushed;
};

VkDescriptorSetLayout gpu_set_layout(struct gpu *gpu, const struct gpu_set_info *info);

/* With all the push constants that the device offers. */
VkPipelineLayout gpu_pipeline_layout(struct gpu *gpu, uint32_t count,
                                     const VkDescriptorSetLayout *sets);

VkDescriptorSet gpu_set(struct gpu *gpu, VkDescriptorSetLayout layout, uint32_t variable_count);

struct gpu_slot {
   VkDescriptorSet set;
   uint32_t binding;
   uint32_t element;
};

/* `info` is a VkDescriptorBufferInfo, a VkDescriptorImageInfo or a VkBufferView, as `type` needs.
 */
void gpu_write(struct gpu *gpu, struct gpu_slot slot, VkDescriptorType type, const void *info);

#define GPU_WHOLE(of) (&(VkDescriptorBufferInfo){(of)->buffer, 0, VK_WHOLE_SIZE})

struct gpu_spirv {
   const uint32_t *words;
   size_t size_B;
};

/* A compute shader, whose words the fixture owns. GLSL gets a version line, the usual extensions,
 * and three macros: THREADS(count) for the workgroup's size, WORDS(binding, name) for a storage
 * buffer of uints, and ID for the invocation's number along X.
 */
struct gpu_spirv gpu_compile(struct gpu *gpu, const char *glsl);
struct gpu_spirv gpu_assemble(struct gpu *gpu, const char *assembly);

/* The same GLSL for the stage that glslang calls "vert", "comp", "rchit" and so on. */
struct gpu_spirv gpu_compile_stage(struct gpu *gpu, const char *stage, const char *glsl);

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
struct gpu_kernel *gpu_glsl(struct gpu *gpu, const char *glsl);

/* The statistic of VK_KHR_pipeline_executable_properties that has this name. */
uint64_t gpu_statistic(struct gpu *gpu, const struct gpu_kernel *kernel, const char *name);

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
VkCommandBuffer gpu_begin_secondary(struct gpu *gpu);

/* Records the pipeline, a new descriptor set and the push constants. */
void gpu_bind(struct gpu *gpu, VkCommandBuffer cmd, const struct gpu_kernel *kernel,
              const struct gpu_bindings *bindings);

/* Makes every command before it visible to every command after it. */
void gpu_barrier(VkCommandBuffer cmd);

/* Records a barrier that also reaches the host, and ends the command buffer. */
void gpu_end(VkCommandBuffer cmd);

/* Submits an ended command buffer. */
VkResult gpu_start(struct gpu *gpu, VkCommandBuffer cmd, VkFence fence);

/* The same, and returns what waiting for it returned. */
VkResult gpu_submit(struct gpu *gpu, VkCommandBuffer cmd);

/* gpu_end(), then gpu_submit(), which must succeed. */
void gpu_finish(struct gpu *gpu, VkCommandBuffer cmd);

/* One dispatch along X, from start to finish. */
void gpu_run(struct gpu *gpu, const struct gpu_kernel *kernel, const struct gpu_bindings *bindings,
             uint32_t group_count);

/* One workgroup, with a set that the test has written itself. */
void gpu_run_set(struct gpu *gpu, const struct gpu_kernel *kernel, VkDescriptorSet set);

/* Zeroed memory that is handed to `destroy`, if not NULL, and freed with the other objects. */
void *gpu_own(struct gpu *gpu, size_t size_B, void (*destroy)(struct gpu *gpu, void *object));
