/* SPDX-License-Identifier: MIT */

/* The fixture's device, the objects that it owns, and command buffers. */

#include "tests/vulkan/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct gpu_object {
   struct gpu_object *next;
   void (*destroy)(struct gpu *gpu, void *object);
   max_align_t data[];
};

void *
gpu_own(struct gpu *gpu, size_t size_B, void (*destroy)(struct gpu *gpu, void *object))
{
   struct gpu_object *object = calloc(1, sizeof(*object) + size_B);
   CHECK(object != NULL);
   object->next = gpu->objects;
   object->destroy = destroy;
   gpu->objects = object;
   return object->data;
}

struct adopted {
   uint64_t handle;
   gpu_destroy_fn destroy;
};

static void
destroy_adopted(struct gpu *gpu, void *object)
{
   const struct adopted *adopted = object;
   adopted->destroy(gpu->device, (VkFence)adopted->handle, NULL);
}

void
gpu_adopt(struct gpu *gpu, uint64_t handle, gpu_destroy_fn destroy)
{
   *(struct adopted *)gpu_own(gpu, sizeof(struct adopted), destroy_adopted) =
      (struct adopted){handle, destroy};
}

void
gpu_free_objects(struct gpu *gpu)
{
   if (gpu->device != VK_NULL_HANDLE && gpu->queue_lock == NULL)
      vkDeviceWaitIdle(gpu->device);
   while (gpu->objects != NULL) {
      struct gpu_object *object = gpu->objects;
      gpu->objects = object->next;
      if (object->destroy != NULL)
         object->destroy(gpu, object->data);
      free(object);
   }
}

static VkBool32
keep_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
             const VkDebugUtilsMessengerCallbackDataEXT *message, void *data)
{
   struct gpu *gpu = data;
   size_t used = strlen(gpu->messages);
   snprintf(gpu->messages + used, sizeof(gpu->messages) - used, "%s\n", message->pMessage);
   return VK_FALSE;
}

static void
create_instance(struct gpu *gpu, bool presents)
{
   static const char *const extensions[] = {
      VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
      VK_KHR_SURFACE_EXTENSION_NAME,
      VK_KHR_DISPLAY_EXTENSION_NAME,
      VK_KHR_GET_SURFACE_CAPABILITIES_2_EXTENSION_NAME,
      VK_EXT_SURFACE_MAINTENANCE_1_EXTENSION_NAME,
      VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME,
      VK_EXT_DISPLAY_SURFACE_COUNTER_EXTENSION_NAME,
   };
   const VkApplicationInfo application = {
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
      .apiVersion = VK_API_VERSION_1_3,
   };
   const VkInstanceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo = &application,
      .enabledExtensionCount = presents ? COUNT_OF(extensions) : 1,
      .ppEnabledExtensionNames = extensions,
   };
   CHECK_VK(vkCreateInstance(&info, NULL, &gpu->instance));

   const VkDebugUtilsMessengerCreateInfoEXT messenger = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = keep_message,
      .pUserData = gpu,
   };
   PFN_vkCreateDebugUtilsMessengerEXT create =
      (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(gpu->instance,
                                                                "vkCreateDebugUtilsMessengerEXT");
   CHECK_VK(create(gpu->instance, &messenger, NULL, &gpu->messenger));

   uint32_t count = 1;
   VkResult result = vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical);
   CHECK_MSG(result >= VK_SUCCESS && count == 1, "the loader finds no device");
   vkGetPhysicalDeviceProperties(gpu->physical, &gpu->properties);
}

bool
gpu_has_extension(const struct gpu *gpu, const char *name)
{
   VkExtensionProperties extensions[512];
   uint32_t count = COUNT_OF(extensions);
   CHECK_VK(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, extensions));

   for (uint32_t i = 0; i < count; i++) {
      if (strcmp(extensions[i].extensionName, name) == 0)
         return true;
   }
   return false;
}

static void
create_device(struct gpu *gpu, struct gpu_options options)
{
   VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
   VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                           &v13};
   VkPhysicalDeviceVulkan11Features v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                           &v12};
   VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};

   VkPhysicalDeviceRobustness2FeaturesEXT robustness2 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
   VkPhysicalDevicePipelineRobustnessFeaturesEXT pipeline_robustness = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT};
   VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
   VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR explicit_layout = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR};
   VkPhysicalDeviceProvokingVertexFeaturesEXT provoking_vertex = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROVOKING_VERTEX_FEATURES_EXT};
   VkPhysicalDeviceCustomBorderColorFeaturesEXT border_color = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_FEATURES_EXT};
   VkPhysicalDeviceImage2DViewOf3DFeaturesEXT view_of_3d = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_2D_VIEW_OF_3D_FEATURES_EXT};
   VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT};
   VkPhysicalDeviceShaderObjectFeaturesEXT shader_objects = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT};
   VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisors = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT};
   VkPhysicalDeviceTransformFeedbackFeaturesEXT capture = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT};
   VkPhysicalDevicePrimitivesGeneratedQueryFeaturesEXT generated = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIMITIVES_GENERATED_QUERY_FEATURES_EXT};
   VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR};
   VkPhysicalDevicePresentIdFeaturesKHR present_id = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_ID_FEATURES_KHR};
   VkPhysicalDevicePresentWaitFeaturesKHR present_wait = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_WAIT_FEATURES_KHR};
   VkPhysicalDeviceSwapchainMaintenance1FeaturesEXT swapchain_maintenance = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SWAPCHAIN_MAINTENANCE_1_FEATURES_EXT};
   const struct {
      const char *name;
      void *features;
      bool presents;
   } wanted[] = {
      {VK_EXT_ROBUSTNESS_2_EXTENSION_NAME, &robustness2},
      {VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME, &pipeline_robustness},
      {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME, &executables},
      {VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME, &explicit_layout},
      {VK_EXT_PROVOKING_VERTEX_EXTENSION_NAME, &provoking_vertex},
      {VK_EXT_CUSTOM_BORDER_COLOR_EXTENSION_NAME, &border_color},
      {VK_EXT_IMAGE_2D_VIEW_OF_3D_EXTENSION_NAME, &view_of_3d},
      {VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME, NULL},
      {VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME, &libraries},
      {VK_EXT_SHADER_OBJECT_EXTENSION_NAME, &shader_objects},
      {VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME, &divisors},
      {VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME, &capture},
      {VK_EXT_PRIMITIVES_GENERATED_QUERY_EXTENSION_NAME, &generated},
      {VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME, &matrices},
      {VK_EXT_IMAGE_DRM_FORMAT_MODIFIER_EXTENSION_NAME, NULL},
      {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME, NULL},
      {VK_KHR_EXTERNAL_FENCE_FD_EXTENSION_NAME, NULL},
      {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, NULL},
      {VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME, NULL},
      {VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME, NULL},
      {VK_KHR_SWAPCHAIN_EXTENSION_NAME, NULL, true},
      {VK_EXT_DISPLAY_CONTROL_EXTENSION_NAME, NULL, true},
      {VK_KHR_PRESENT_ID_EXTENSION_NAME, &present_id, true},
      {VK_KHR_PRESENT_WAIT_EXTENSION_NAME, &present_wait, true},
      {VK_EXT_SWAPCHAIN_MAINTENANCE_1_EXTENSION_NAME, &swapchain_maintenance, true},
   };

   const char *extensions[COUNT_OF(wanted) + GPU_MAX_EXTENSIONS];
   uint32_t extension_count = 0;
   for (size_t i = 0; i < COUNT_OF(wanted); i++) {
      if ((wanted[i].presents && !options.presents) || !gpu_has_extension(gpu, wanted[i].name))
         continue;
      extensions[extension_count++] = wanted[i].name;
      if (wanted[i].features != NULL) {
         ((VkBaseOutStructure *)wanted[i].features)->pNext = features.pNext;
         features.pNext = wanted[i].features;
      }
   }

   vkGetPhysicalDeviceFeatures2(gpu->physical, &features);
   v13.pNext = options.next;
   for (size_t i = 0; i < GPU_MAX_EXTENSIONS && options.extensions[i] != NULL; i++)
      extensions[extension_count++] = options.extensions[i];

   features.features.robustBufferAccess &= options.robust;
   v13.robustImageAccess &= options.robust;
   robustness2.robustBufferAccess2 &= options.robust;
   robustness2.robustImageAccess2 &= options.robust;
   robustness2.nullDescriptor &= options.null_descriptors;

   const VkDeviceQueueCreateInfo queues[] = {
      {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, 0, 1, (const float[]){1}},
      {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, 1, 1, (const float[]){1}},
   };
   const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &features,
      .queueCreateInfoCount = options.second_queue ? 2 : 1,
      .pQueueCreateInfos = queues,
      .enabledExtensionCount = extension_count,
      .ppEnabledExtensionNames = extensions,
   };
   CHECK_VK(vkCreateDevice(gpu->physical, &info, NULL, &gpu->device));
   vkGetDeviceQueue(gpu->device, 0, 0, &gpu->queue);
}

static void
create_command_pool(struct gpu *gpu, uint32_t family)
{
   const VkCommandPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
      .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
      .queueFamilyIndex = family,
   };
   CHECK_VK(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->command_pool));
}

struct gpu *
gpu_open(const struct gpu_options *options)
{
   struct gpu *gpu = calloc(1, sizeof(*gpu));
   CHECK(gpu != NULL);
   create_instance(gpu, options != NULL && options->presents);
   create_device(gpu, options != NULL ? *options : (struct gpu_options){0});
   create_command_pool(gpu, 0);
   return gpu;
}

struct gpu *
gpu_fork(const struct gpu *gpu, uint32_t family, pthread_mutex_t *queue_lock)
{
   struct gpu *fork = malloc(sizeof(*fork));
   CHECK(fork != NULL);
   *fork = (struct gpu){
      .physical = gpu->physical,
      .properties = gpu->properties,
      .device = gpu->device,
      .queue_lock = queue_lock,
   };
   vkGetDeviceQueue(gpu->device, family, 0, &fork->queue);
   create_command_pool(fork, family);
   return fork;
}

void
gpu_close(struct gpu *gpu)
{
   gpu_free_objects(gpu);
   vkDestroyCommandPool(gpu->device, gpu->command_pool, NULL);
   if (gpu->queue_lock != NULL) {
      free(gpu);
      return;
   }

   vkDestroyDevice(gpu->device, NULL);
   PFN_vkDestroyDebugUtilsMessengerEXT destroy =
      (PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(gpu->instance,
                                                                 "vkDestroyDebugUtilsMessengerEXT");
   destroy(gpu->instance, gpu->messenger, NULL);
   vkDestroyInstance(gpu->instance, NULL);
   free(gpu);
}

static void
free_command_buffer(struct gpu *gpu, void *cmd)
{
   vkFreeCommandBuffers(gpu->device, gpu->command_pool, 1, cmd);
}

static VkCommandBuffer
begin(struct gpu *gpu, VkCommandBufferLevel level)
{
   VkCommandBuffer *cmd = gpu_own(gpu, sizeof(VkCommandBuffer), free_command_buffer);
   const VkCommandBufferAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = gpu->command_pool,
      .level = level,
      .commandBufferCount = 1,
   };
   CHECK_VK(vkAllocateCommandBuffers(gpu->device, &allocation, cmd));

   const VkCommandBufferBeginInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
      .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
      .pInheritanceInfo =
         &(VkCommandBufferInheritanceInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO},
   };
   CHECK_VK(vkBeginCommandBuffer(*cmd, &info));
   return *cmd;
}

VkCommandBuffer
gpu_begin(struct gpu *gpu)
{
   return begin(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

VkCommandBuffer
gpu_begin_secondary(struct gpu *gpu)
{
   return begin(gpu, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
}

static void
barrier_before(VkCommandBuffer cmd, VkPipelineStageFlags stages)
{
   const VkMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
   };
   vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stages, 0, 1, &barrier, 0, NULL, 0,
                        NULL);
}

void
gpu_barrier(VkCommandBuffer cmd)
{
   barrier_before(cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

void
gpu_end(VkCommandBuffer cmd)
{
   barrier_before(cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT);
   CHECK_VK(vkEndCommandBuffer(cmd));
}

VkResult
gpu_start(struct gpu *gpu, VkCommandBuffer cmd, VkFence fence)
{
   const VkSubmitInfo submit = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .commandBufferCount = 1,
      .pCommandBuffers = &cmd,
   };
   return vkQueueSubmit(gpu->queue, 1, &submit, fence);
}

VkResult
gpu_submit(struct gpu *gpu, VkCommandBuffer cmd)
{
   if (gpu->queue_lock == NULL)
      return gpu_start(gpu, cmd, VK_NULL_HANDLE) ?: vkQueueWaitIdle(gpu->queue);

   VkFence fence =
      GPU_CREATE(gpu, Fence, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
   pthread_mutex_lock(gpu->queue_lock);
   const VkResult result = gpu_start(gpu, cmd, fence);
   pthread_mutex_unlock(gpu->queue_lock);
   return result ?: vkWaitForFences(gpu->device, 1, &fence, true, UINT64_MAX);
}

void
gpu_finish(struct gpu *gpu, VkCommandBuffer cmd)
{
   gpu_end(cmd);
   VkResult result = gpu_submit(gpu, cmd);
   CHECK_MSG(result == VK_SUCCESS, "the submission gave VkResult %d: %s", result, gpu->messages);
}

void
gpu_run(struct gpu *gpu, const struct gpu_kernel *kernel, const struct gpu_bindings *bindings,
        uint32_t group_count)
{
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_bind(gpu, cmd, kernel, bindings);
   vkCmdDispatch(cmd, group_count, 1, 1);
   gpu_finish(gpu, cmd);
}
