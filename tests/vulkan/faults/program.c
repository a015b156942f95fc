/* SPDX-License-Identifier: MIT */
#include "tests/vulkan/faults/program.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct program program;

static jmp_buf device_lost;

static struct {
   const char *destroyer;
   uint64_t handle;
} objects[64];
static unsigned object_count;

PFN_vkVoidFunction
find_command(const char *name)
{
   static PFN_vkGetInstanceProcAddr find;
   find = find ?: load_driver();
   const PFN_vkVoidFunction command = find(program.instance, name);
   CHECK_MSG(command != NULL, "there is no %s", name);
   return command;
}

static const char *
name_of(VkResult error)
{
   switch (error) {
   case VK_ERROR_OUT_OF_HOST_MEMORY:
      return "VK_ERROR_OUT_OF_HOST_MEMORY";
   case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return "VK_ERROR_OUT_OF_DEVICE_MEMORY";
   case VK_ERROR_MEMORY_MAP_FAILED:
      return "VK_ERROR_MEMORY_MAP_FAILED";
   case VK_ERROR_DEVICE_LOST:
      return "VK_ERROR_DEVICE_LOST";
   default:
      return "an error that no lack of memory explains";
   }
}

/* The registry has <command errorcodes="A,B"> just before a command's prototype. */
static bool
registry_allows(const char *command, VkResult error)
{
   static char registry[4 << 20];
   if (registry[0] == '\0') {
      FILE *file = fopen(REGISTRY_PATH, "r");
      CHECK(file != NULL && fread(registry, 1, sizeof(registry) - 1, file) > 0);
      fclose(file);
   }

   char prototype[128];
   snprintf(prototype, sizeof(prototype), "<name>%s</name></proto>", command);
   const char *end = strstr(registry, prototype), *start = end;
   CHECK_MSG(end != NULL, "the registry lacks %s", command);
   while (strncmp(start, "<command ", strlen("<command ")) != 0)
      start--;
   return memmem(start, end - start, name_of(error), strlen(name_of(error))) != NULL;
}

bool
must_retry(const char *name, VkResult result)
{
   if (result >= VK_SUCCESS)
      return false;

   CHECK_MSG(injection.has_struck && injection.resource != RESOURCE_NONE,
             "%s gave VkResult %d when request %ld was not failing", name, result,
             injection.granted);
   CHECK_MSG(registry_allows(name, result), "%s gave %d, %s", name, result, name_of(result));

   /* Only a call with several batches has another way out. */
   CHECK_MSG(injection.resource == RESOURCE_KERNEL || result == VK_ERROR_OUT_OF_HOST_MEMORY ||
                (result == VK_ERROR_DEVICE_LOST && strcmp(name, "vkQueueSubmit2") == 0),
             "%s gave %s for a lack of host memory", name, name_of(result));

   injection.resource = RESOURCE_NONE;
   if (result == VK_ERROR_DEVICE_LOST)
      longjmp(device_lost, 1);
   return true;
}

void
own(const char *destroyer, uint64_t handle)
{
   CHECK(object_count < COUNT_OF(objects));
   objects[object_count].destroyer = destroyer;
   objects[object_count++].handle = handle;
}

VkDeviceMemory
allocate_memory(VkDeviceSize size_B)
{
   const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL,
                                            VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
   VkDeviceMemory memory;
   TRY(AllocateMemory, program.device,
       &(VkMemoryAllocateInfo){VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, size_B}, NULL,
       &memory);
   own("vkFreeMemory", (uint64_t)memory);
   return memory;
}

struct gpu_spirv
spirv_of(VkShaderStageFlagBits stage, const char *glsl)
{
   static struct gpu owner;
   static struct {
      const char *glsl;
      struct gpu_spirv spirv;
   } shaders[16];

   size_t i = 0;
   while (shaders[i].glsl != NULL && shaders[i].glsl != glsl)
      i++;
   if (shaders[i].glsl == NULL) {
      shaders[i].glsl = glsl;
      static const char *const names[] = {"vert", "tesc", "tese",       "geom",
                                          "frag", "comp", [8] = "rgen", [13] = "rcall"};
      shaders[i].spirv = gpu_compile_stage(&owner, names[__builtin_ctz(stage)], glsl);
   }
   return shaders[i].spirv;
}

VkPipelineShaderStageCreateInfo
create_stage(VkShaderStageFlagBits stage, const char *glsl)
{
   const struct gpu_spirv spirv = spirv_of(stage, glsl);
   const VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                            spirv.size_B, spirv.words};
   return (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                            .stage = stage, .module = CREATE(ShaderModule, &module),
                                            .pName = "main"};
}

VkCommandBuffer
record(void (*commands)(VkCommandBuffer cmd), const VkCommandBufferInheritanceInfo *inheritance)
{
   const VkCommandBufferAllocateInfo allocation = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, program.pool,
      inheritance != NULL ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
   VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                     VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, inheritance};
   if (inheritance != NULL && inheritance->renderPass != VK_NULL_HANDLE)
      begin.flags |= VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;

   VkCommandBuffer cmd;
   TRY(AllocateCommandBuffers, program.device, &allocation, &cmd);
   do {
      TRY(BeginCommandBuffer, cmd, &begin);
      commands(cmd);
   } while (must_retry("vkEndCommandBuffer", VK(EndCommandBuffer)(cmd)));
   return cmd;
}

void
record_barrier(VkCommandBuffer cmd)
{
   const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                    VK_ACCESS_MEMORY_WRITE_BIT,
                                    VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
   VK(CmdPipelineBarrier)
   (cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
    VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0,
    NULL);
}

static VkBool32
read_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
             const VkDebugUtilsMessengerCallbackDataEXT *message, void *data)
{
   CHECK(strlen(message->pMessage) > 0);
   return VK_FALSE;
}

static void
create_instance(const VkAllocationCallbacks *allocator)
{
   const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                     VK_KHR_SURFACE_EXTENSION_NAME,
                                     VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME};
   const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, NULL, "faults",
                                          .apiVersion = VK_API_VERSION_1_3};
   const VkInstanceCreateInfo info = {
      VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application,
      .enabledExtensionCount = COUNT_OF(extensions), .ppEnabledExtensionNames = extensions};
   TRY(CreateInstance, &info, allocator, &program.instance);
}

static VkDebugUtilsMessengerEXT
create_messenger(void)
{
   const VkDebugUtilsMessengerCreateInfoEXT info = {
      VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, .pfnUserCallback = read_message};
   VkDebugUtilsMessengerEXT messenger;
   TRY(CreateDebugUtilsMessengerEXT, program.instance, &info, NULL, &messenger);
   return messenger;
}

static void
create_device(void)
{
   uint32_t count;
   do {
      count = 1;
   } while (must_retry("vkEnumeratePhysicalDevices",
                       VK(EnumeratePhysicalDevices)(program.instance, &count, &program.physical)));
   CHECK_EQ(count, 1);

   const char *const extensions[] = {VK_KHR_SWAPCHAIN_EXTENSION_NAME,
                                     VK_KHR_EXTERNAL_FENCE_FD_EXTENSION_NAME,
                                     VK_EXT_SHADER_OBJECT_EXTENSION_NAME,
                                     VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME,
                                     VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                                     VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME,
                                     VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
                                     VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME};
   VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR,
      .rayTracingPipeline = true, .rayTracingPipelineTraceRaysIndirect = true};
   VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, &rays, true};
   VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisors = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT, &structures, true};
   VkPhysicalDeviceShaderObjectFeaturesEXT objects = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT, &divisors, true};
   VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                           &objects, .synchronization2 = true,
                                           .dynamicRendering = true};
   const VkPhysicalDeviceVulkan12Features v12 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &v13, .timelineSemaphore = true,
      .bufferDeviceAddress = true};
   const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueCount = 1, .pQueuePriorities = (float[]){1}};
   const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &v12,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = COUNT_OF(extensions),
      .ppEnabledExtensionNames = extensions,
      .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.occlusionQueryPrecise = true,
                                                      .shaderClipDistance = true,
                                                      .geometryShader = true,
                                                      .tessellationShader = true},
   };
   TRY(CreateDevice, program.physical, &info, NULL, &program.device);
   VK(GetDeviceQueue)(program.device, 0, 0, &program.queue);

   program.pool = CREATE(
      CommandPool, &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                              VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT});
}

static void
create_buffer(void)
{
   const VkBufferCreateInfo info = {
      VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = WORD_COUNT * sizeof(uint32_t),
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
               VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
               VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
               VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
               VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR};
   VkDeviceMemory memory = allocate_memory(info.size);
   program.buffer = CREATE(Buffer, &info);
   TRY(BindBufferMemory, program.device, program.buffer, memory, 0);
   TRY(MapMemory, program.device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&program.words);
}

static void
create_set(void)
{
   const VkDescriptorSetLayoutBinding bindings[] = {
      {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL},
      {1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_ALL}};
   const VkDescriptorPoolSize sizes[] = {{bindings[0].descriptorType, 1},
                                         {bindings[1].descriptorType, 1}};
   VkDescriptorSetLayout layout =
      CREATE(DescriptorSetLayout,
             &(VkDescriptorSetLayoutCreateInfo){VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                NULL, 0, 2, bindings});
   VkDescriptorPool pool = CREATE(
      DescriptorPool, &(VkDescriptorPoolCreateInfo){VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                    NULL, 0, 1, 2, sizes});
   program.set_layout = layout;
   program.layout = CREATE(
      PipelineLayout, &(VkPipelineLayoutCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                    NULL, 0, 1, &layout});
   TRY(AllocateDescriptorSets, program.device,
       &(VkDescriptorSetAllocateInfo){VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool, 1,
                                      &layout},
       &program.set);

   for (uint32_t i = 0; i < 2; i++) {
      const VkDescriptorBufferInfo range = {program.buffer, sizeof(uint32_t) * UNIFORM_WORD * i,
                                            VK_WHOLE_SIZE};
      const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                          NULL,
                                          program.set,
                                          i,
                                          0,
                                          1,
                                          bindings[i].descriptorType,
                                          NULL,
                                          &range};
      VK(UpdateDescriptorSets)(program.device, 1, &write, 0, NULL);
   }
}

static bool
keeps_its_device(void (*workload)(void))
{
   if (setjmp(device_lost) != 0) {
      CHECK_EQ(VK(DeviceWaitIdle)(program.device), VK_ERROR_DEVICE_LOST);
      return false;
   }

   workload();
   TRY(DeviceWaitIdle, program.device);
   return true;
}

static void
destroy_objects(void)
{
   while (object_count > 0) {
      const char *destroyer = objects[--object_count].destroyer;
      void *parent =
         strcmp(destroyer, "vkDestroySurfaceKHR") == 0 ? (void *)program.instance : program.device;
      ((gpu_destroy_fn)find_command(destroyer))(parent, (VkFence)objects[object_count].handle,
                                                NULL);
   }
}

bool
run_program(void (*workload)(void))
{
   const VkAllocationCallbacks *allocator =
      injection.resource == RESOURCE_MALLOC ? NULL : &injected_allocator;
   create_instance(allocator);
   VkDebugUtilsMessengerEXT messenger = create_messenger();
   create_device();
   create_buffer();
   create_set();

   const bool has_device = keeps_its_device(workload);

   destroy_objects();
   VK(DestroyDevice)(program.device, NULL);
   VK(DestroyDebugUtilsMessengerEXT)(program.instance, messenger, NULL);
   VK(DestroyInstance)(program.instance, allocator);
   program = (struct program){0};
   return has_device;
}
