/* SPDX-License-Identifier: MIT */
/* What the driver makes of each version of the kernel, each chip, and a small board. */

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/vulkan/fixture.h"

#define CACHED_TYPE 1
#define ATOM_B      64
#define ATOM_WORDS  (ATOM_B / 4)
#define DMA_BUF     VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT

static const struct {
   const char *name;
   bool has_timestamps, has_priorities, has_cached_memory;
} kernels[] = {
   {"soc=a523,kernel=1.2"},
   {"soc=a523,kernel=1.3", true, true},
   {"soc=a523,kernel=1.5", true, true},
   {"soc=a523,kernel=1.6", true, true, true},
   {"soc=mt8192,kernel=1.4"},
   {"soc=mt8192,kernel=1.7", false, true, true},
};

TEST_EACH(the_device_offers_what_works, kernels)
{
   gpu_model_flags(row->name);
   struct gpu *gpu = gpu_open(NULL);
   VkQueueFamilyProperties family;
   vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &(uint32_t){1}, &family);
   CHECK_EQ(family.timestampValidBits, row->has_timestamps ? 64 : 0);
   CHECK_EQ(gpu->properties.limits.timestampComputeAndGraphics, row->has_timestamps);
   CHECK_EQ(VK_API_VERSION_MINOR(gpu->properties.apiVersion), row->has_timestamps ? 4 : 3);
   CHECK_EQ(gpu_has_extension(gpu, VK_KHR_CALIBRATED_TIMESTAMPS_EXTENSION_NAME),
            row->has_timestamps);
   CHECK_EQ(gpu_has_extension(gpu, VK_KHR_GLOBAL_PRIORITY_EXTENSION_NAME), row->has_priorities);

   VkPhysicalDeviceMemoryProperties memory;
   vkGetPhysicalDeviceMemoryProperties(gpu->physical, &memory);
   const uint32_t mappable = 1 + row->has_cached_memory;
   CHECK_EQ(memory.memoryTypeCount, mappable + 1);
   CHECK(memory.memoryTypes[mappable].propertyFlags & VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT);
   const VkMemoryPropertyFlags coherent = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                               cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
   for (uint32_t i = 0; i < mappable; i++)
      CHECK_EQ(memory.memoryTypes[i].propertyFlags & (coherent | cached), i ? cached : coherent);

   VkMemoryRequirements requirements;
   vkGetBufferMemoryRequirements(gpu->device, gpu_buffer(gpu, 4)->buffer, &requirements);
   CHECK_EQ(requirements.memoryTypeBits, (1u << mappable) - 1);
   gpu_close(gpu);
}

static struct gpu_buffer
cached_buffer(struct gpu *gpu, VkDeviceSize size_B, const void *next)
{
   const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size_B,
                                    .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                             VK_BUFFER_USAGE_TRANSFER_DST_BIT};
   struct gpu_buffer buffer = {GPU_CREATE(gpu, Buffer, &info), .size_B = size_B};
   const VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next, size_B,
                                            CACHED_TYPE};
   CHECK_VK(vkAllocateMemory(gpu->device, &allocation, NULL, &buffer.memory));
   gpu_adopt(gpu, (uint64_t)buffer.memory, (gpu_destroy_fn)vkFreeMemory);
   CHECK_VK(vkBindBufferMemory(gpu->device, buffer.buffer, buffer.memory, 0));
   CHECK_VK(vkMapMemory(gpu->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.map));
   return buffer;
}

#define SYNC(gpu, verb, buffer, offset_B, size_B)                                          \
   CHECK_VK(vk##verb##MappedMemoryRanges(                                                  \
      (gpu)->device, 1,                                                                    \
      &(VkMappedMemoryRange){VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, NULL, (buffer).memory, \
                             offset_B, size_B}))

static void
fill(struct gpu *gpu, const struct gpu_buffer *buffer, VkDeviceSize offset_B, VkDeviceSize size_B,
     uint32_t word)
{
   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdFillBuffer(cmd, buffer->buffer, offset_B, size_B, word);
   gpu_finish(gpu, cmd);
}

/* The words are few, so that each side often writes what was there before. */
TEST(cached_memory_holds_the_last_write_of_either_side)
{
   enum {
      ATOMS = 150,
      WORDS = ATOMS * ATOM_WORDS
   };
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_buffer buffer = cached_buffer(gpu, 4 * WORDS, NULL);
   struct gpu_buffer *copy = gpu_buffer(gpu, buffer.size_B);
   uint32_t expected[WORDS] = {0};
   uint64_t seed = 1;

   for (uint32_t step = 0; step < 200; step++) {
      const uint32_t first = check_random(&seed) % ATOMS * ATOM_WORDS;
      const uint32_t count =
         (1 + check_random(&seed) % ((WORDS - first) / ATOM_WORDS)) * ATOM_WORDS;
      const uint32_t word = check_random(&seed) % 3, action = check_random(&seed) % 3;
      for (uint32_t i = first; action < 2 && i < first + count; i++)
         expected[i] = word;

      if (action == 0) {
         fill(gpu, &buffer, 4 * first, 4 * count, word);
      } else if (action == 1) {
         memcpy(&buffer.words[first], &expected[first], 4 * count);
         SYNC(gpu, Flush, buffer, 4 * first, step % 2 ? 4 * count : VK_WHOLE_SIZE);
      } else {
         SYNC(gpu, Invalidate, buffer, 4 * first, 4 * count);
         CHECK_BYTES(&buffer.words[first], &expected[first], 4 * count);
      }
   }

   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdCopyBuffer(cmd, buffer.buffer, copy->buffer, 1, &(VkBufferCopy){.size = buffer.size_B});
   gpu_finish(gpu, cmd);
   CHECK_BYTES(copy->map, expected, sizeof(expected));
   gpu_close(gpu);
}

TEST(cached_memory_is_cached_also_for_a_device_that_imports_it)
{
   struct gpu *first = gpu_open(NULL), *second = gpu_open(NULL);
   const VkExportMemoryAllocateInfo export = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, NULL,
                                              DMA_BUF};
   const struct gpu_buffer original = cached_buffer(first, ATOM_B, &export);
   const VkMemoryGetFdInfoKHR request = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL,
                                         original.memory, DMA_BUF};
   VkImportMemoryFdInfoKHR import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, NULL, DMA_BUF};
   CHECK_VK(GPU_PROC(first, vkGetMemoryFdKHR)(first->device, &request, &import.fd));

   VkMemoryFdPropertiesKHR properties = {VK_STRUCTURE_TYPE_MEMORY_FD_PROPERTIES_KHR};
   CHECK_VK(GPU_PROC(second, vkGetMemoryFdPropertiesKHR)(second->device, DMA_BUF, import.fd,
                                                         &properties));
   CHECK_EQ(properties.memoryTypeBits, 1 << CACHED_TYPE);

   const struct gpu_buffer imported = cached_buffer(second, ATOM_B, &import);
   fill(first, &original, 0, VK_WHOLE_SIZE, 7);
   CHECK(imported.words[0] != 7);
   SYNC(second, Invalidate, imported, 0, VK_WHOLE_SIZE);
   CHECK_EQ(imported.words[0], 7);
   gpu_close(second);
   gpu_close(first);
}

static VkResult
try_priority(struct gpu *gpu, VkQueueGlobalPriorityKHR priority, bool may_query, VkDevice *device)
{
   const VkDeviceQueueGlobalPriorityCreateInfoKHR wanted = {
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_GLOBAL_PRIORITY_CREATE_INFO_KHR, NULL, priority};
   const VkPhysicalDeviceGlobalPriorityQueryFeaturesKHR feature = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GLOBAL_PRIORITY_QUERY_FEATURES_KHR, NULL, may_query};
   const VkDeviceQueueCreateInfo queue = {
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, &wanted, 0, 0, 1, (const float[]){1}};
   const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &feature,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = 1,
      .ppEnabledExtensionNames = (const char *[]){VK_KHR_GLOBAL_PRIORITY_EXTENSION_NAME},
   };
   return vkCreateDevice(gpu->physical, &info, NULL, device);
}

TEST(a_program_without_privileges_has_two_priorities)
{
   struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
   struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
   CHECK_EQ(syscall(SYS_capget, &header, sets), 0);
   sets[CAP_TO_INDEX(CAP_SYS_NICE)].effective &= ~CAP_TO_MASK(CAP_SYS_NICE);
   CHECK_EQ(syscall(SYS_capset, &header, sets), 0);

   struct gpu *gpu = gpu_open(NULL);
   VkQueueFamilyGlobalPriorityPropertiesKHR list = {
      VK_STRUCTURE_TYPE_QUEUE_FAMILY_GLOBAL_PRIORITY_PROPERTIES_KHR};
   vkGetPhysicalDeviceQueueFamilyProperties2(
      gpu->physical, &(uint32_t){1},
      &(VkQueueFamilyProperties2){VK_STRUCTURE_TYPE_QUEUE_FAMILY_PROPERTIES_2, &list});
   CHECK(list.priorityCount == 2 && list.priorities[0] == VK_QUEUE_GLOBAL_PRIORITY_LOW_KHR &&
         list.priorities[1] == VK_QUEUE_GLOBAL_PRIORITY_MEDIUM_KHR);

   VkDevice device;
   CHECK_EQ(try_priority(gpu, VK_QUEUE_GLOBAL_PRIORITY_HIGH_KHR, false, &device),
            VK_ERROR_NOT_PERMITTED_KHR);
   CHECK_EQ(try_priority(gpu, VK_QUEUE_GLOBAL_PRIORITY_REALTIME_KHR, true, &device),
            VK_ERROR_INITIALIZATION_FAILED);
   CHECK_CONTAINS(gpu->messages, "needs CAP_SYS_NICE");
   gpu_close(gpu);
}

/* Submits `count` times a fill of a new buffer with 7, and waits for none. */
static struct gpu_buffer *
start_fills(struct gpu *gpu, uint32_t count)
{
   struct gpu_buffer *buffer = gpu_buffer(gpu, 4);
   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdFillBuffer(cmd, buffer->buffer, 0, VK_WHOLE_SIZE, 7);
   gpu_end(cmd);
   for (uint32_t i = 0; i < count; i++)
      CHECK_VK(gpu_start(gpu, cmd, VK_NULL_HANDLE));
   return buffer;
}

TEST(a_queue_of_low_priority_gives_way)
{
   gpu_model_flags("delay=60000");
   struct gpu *usual = gpu_open(NULL), low = {.physical = usual->physical};
   CHECK_VK(try_priority(usual, VK_QUEUE_GLOBAL_PRIORITY_LOW_KHR, true, &low.device));
   vkGetDeviceQueue(low.device, 0, 0, &low.queue);
   low.command_pool = GPU_CREATE(
      &low, CommandPool, &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});

   start_fills(&low, 1);
   start_fills(usual, 20);
   const struct gpu_buffer *last = start_fills(usual, 1);
   CHECK_VK(vkQueueWaitIdle(low.queue));
   CHECK_WORDS(last, 7);

   gpu_free_objects(&low);
   vkDestroyDevice(low.device, NULL);
   gpu_close(usual);
}

static const struct {
   const char *name;
   const char *flags;
   bool lacks_second_file;
} exits[] = {
   {"without_contexts", "kernel=1.2"},
   {"with_contexts", "kernel=1.5"},
   {"but_for_the_second_file", "kernel=1.2", true},
};

/* The model has a descriptor of its own for each, which can only be written to. */
static void
close_highest_node(void)
{
   struct stat status;
   int fd = FD_SETSIZE - 1;
   for (; fstat(fd, &status) != 0 || status.st_rdev != makedev(226, 191) ||
          (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY;
        fd--)
      CHECK(fd > 0);
   close(fd);
}

TEST_EACH(a_program_that_exits_leaves_no_job_to_fault, exits)
{
   const pid_t child = fork();
   if (child == 0) {
      setrlimit(RLIMIT_CORE, &(struct rlimit){0});
      gpu_model_flags("delay=60000,abort");
      gpu_model_flags(row->flags);
      start_fills(check_keep(gpu_open(NULL)), 100);
      if (row->lacks_second_file)
         close_highest_node();
      exit(EXIT_SUCCESS);
   }

   int status;
   CHECK_EQ(waitpid(child, &status, 0), child);
   CHECK(row->lacks_second_file ? WTERMSIG(status) == SIGABRT : status == 0);
}

static long board_B;

/* The driver learns the size of memory from this. */
__attribute__((visibility("default"))) long
sysconf(int name)
{
   if (name == _SC_PHYS_PAGES && board_B != 0)
      return board_B / getpagesize();
   return ((long (*)(int))dlsym(RTLD_NEXT, "sysconf"))(name);
}

TEST(a_board_with_1_gib_has_the_limits_that_vulkan_demands_and_no_more_memory)
{
   board_B = 1 << 30;
   struct gpu *gpu = gpu_open(NULL);
   VkPhysicalDeviceVulkan13Properties v13 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
   VkPhysicalDeviceVulkan11Properties v11 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &v13};
   vkGetPhysicalDeviceProperties2(
      gpu->physical,
      &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v11});
   CHECK(v11.maxMemoryAllocationSize == 1 << 30 && v13.maxBufferSize == 1 << 30);

   VkPhysicalDeviceMemoryProperties memory;
   vkGetPhysicalDeviceMemoryProperties(gpu->physical, &memory);
   CHECK_EQ(memory.memoryHeaps[0].size, 768 << 20);
   const VkMemoryAllocateInfo too_much = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL,
                                          (768 << 20) + 1};
   CHECK_EQ(vkAllocateMemory(gpu->device, &too_much, NULL, &(VkDeviceMemory){0}),
            VK_ERROR_OUT_OF_DEVICE_MEMORY);
   gpu_close(gpu);
}
