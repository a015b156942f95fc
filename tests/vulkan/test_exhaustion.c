/* SPDX-License-Identifier: MIT */
/* With all 4 GiB of GPU addresses taken, each step gives an error, and works once some are freed.
 */

#include "tests/vulkan/fixture.h"

#define PAGE_B 4096

struct hoard {
   VkDevice device;
   VkDeviceMemory blocks[1024];
   size_t count;
};

static void
take_every_address(struct hoard *hoard)
{
   VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, 1u << 30};
   uint64_t taken_B = 0;
   while (info.allocationSize >= PAGE_B) {
      CHECK(hoard->count < COUNT_OF(hoard->blocks));
      const VkResult result =
         vkAllocateMemory(hoard->device, &info, NULL, &hoard->blocks[hoard->count]);
      if (result == VK_SUCCESS) {
         hoard->count++;
         taken_B += info.allocationSize;
      } else {
         CHECK_EQ(result, VK_ERROR_OUT_OF_DEVICE_MEMORY);
         info.allocationSize /= 2;
      }
   }
   CHECK(taken_B > UINT64_C(3) << 30 && taken_B < UINT64_C(4) << 30);
}

static void
give_all_back(struct hoard *hoard)
{
   while (hoard->count > 0)
      vkFreeMemory(hoard->device, hoard->blocks[--hoard->count], NULL);
}

/* For a call that needs more addresses than the device has kept for itself. */
#define CHECK_RECOVERS(hoard, call)                  \
   do {                                              \
      take_every_address(hoard);                     \
      CHECK_EQ(call, VK_ERROR_OUT_OF_DEVICE_MEMORY); \
      give_all_back(hoard);                          \
      CHECK_VK(call);                                \
   } while (0)

static VkResult
record_updates(VkCommandBuffer cmd, const struct gpu_buffer *buffer)
{
   static const uint32_t data[16384] = {9};
   CHECK_VK(vkBeginCommandBuffer(
      cmd, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
   for (VkDeviceSize at_B = 0; at_B < buffer->size_B; at_B += sizeof(data))
      vkCmdUpdateBuffer(cmd, buffer->buffer, at_B, sizeof(data), data);
   gpu_barrier(cmd);
   return vkEndCommandBuffer(cmd);
}

TEST(a_program_recovers_from_running_out_of_addresses)
{
   struct gpu *gpu = gpu_open(NULL);
   struct hoard hoard = {gpu->device};
   struct gpu_buffer *x = gpu_buffer(gpu, 1 << 20);
   const struct gpu_kernel_info info = {
      gpu_compile(gpu, "THREADS(1) WORDS(0, x) void main() {"
                       "   uint kept[256];"
                       "   for (uint i = 0; i < x[0]; i++) kept[i] = i * i;"
                       "   x[1] = kept[x[0] - 1];"
                       "}")};

   const struct gpu_kernel *kernel;
   CHECK_RECOVERS(&hoard, (kernel = gpu_try_kernel(gpu, &info))->result);

   VkQueryPool queries;
   const VkQueryPoolCreateInfo pool = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                       .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 100000};
   CHECK_RECOVERS(&hoard, vkCreateQueryPool(gpu->device, &pool, NULL, &queries));
   vkDestroyQueryPool(gpu->device, queries, NULL);

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_end(cmd);
   CHECK_RECOVERS(&hoard, record_updates(cmd, x));
   CHECK_RECOVERS(&hoard, gpu_submit(gpu, cmd));

   /* The queue has a buffer for jobs by now, and lacks only scratch. */
   cmd = gpu_begin(gpu);
   gpu_bind(gpu, cmd, kernel, GPU_BIND(x));
   vkCmdDispatch(cmd, 1, 1, 1);
   gpu_end(cmd);
   CHECK_RECOVERS(&hoard, gpu_submit(gpu, cmd));

   CHECK_WORDS(x, 9, 64);
   gpu_close(gpu);
}
