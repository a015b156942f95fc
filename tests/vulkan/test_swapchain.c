/* SPDX-License-Identifier: MIT */
/* Swapchains on a headless surface. tests/clients has those of X11 and Wayland. */

#include "tests/vulkan/fixture.h"

#define IMAGE_COUNT 3
#define FORMAT      VK_FORMAT_B8G8R8A8_UNORM
#define USAGE       (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

static const VkExtent3D extent = {37, 21, 1};

struct window {
   VkSurfaceKHR surface;
   VkSwapchainKHR swapchain;
   VkImage images[IMAGE_COUNT];
};

static void
close_window(struct gpu *gpu, void *object)
{
   const struct window *window = object;
   vkDestroySwapchainKHR(gpu->device, window->swapchain, NULL);
   vkDestroySurfaceKHR(gpu->instance, window->surface, NULL);
}

static struct window *
open_window(struct gpu *gpu)
{
   struct window *window = gpu_own(gpu, sizeof(*window), close_window);
   const VkHeadlessSurfaceCreateInfoEXT surface = {
      VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
   CHECK_VK(vkCreateHeadlessSurfaceEXT(gpu->instance, &surface, NULL, &window->surface));

   VkBool32 can_present;
   CHECK_VK(vkGetPhysicalDeviceSurfaceSupportKHR(gpu->physical, 0, window->surface, &can_present));
   CHECK(can_present);

   const VkSwapchainCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
      .surface = window->surface,
      .minImageCount = IMAGE_COUNT,
      .imageFormat = FORMAT,
      .imageExtent = {extent.width, extent.height},
      .imageArrayLayers = 1,
      .imageUsage = USAGE,
      .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
      .presentMode = VK_PRESENT_MODE_FIFO_KHR,
   };
   CHECK_VK(vkCreateSwapchainKHR(gpu->device, &info, NULL, &window->swapchain));
   CHECK_VK(vkGetSwapchainImagesKHR(gpu->device, window->swapchain, &(uint32_t){IMAGE_COUNT},
                                    window->images));
   return window;
}

static uint32_t
acquire(struct gpu *gpu, const struct window *window)
{
   VkFence fence =
      GPU_CREATE(gpu, Fence, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
   uint32_t index;
   CHECK_VK(vkAcquireNextImageKHR(gpu->device, window->swapchain, UINT64_MAX, VK_NULL_HANDLE, fence,
                                  &index));
   CHECK_VK(vkWaitForFences(gpu->device, 1, &fence, true, UINT64_MAX));
   return index;
}

static void
change_layout(VkCommandBuffer cmd, VkImage image, VkImageLayout from, VkImageLayout to)
{
   const VkImageMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .oldLayout = from,
      .newLayout = to,
      .image = image,
      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
   };
   vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        0, 0, NULL, 0, NULL, 1, &barrier);
}

/* Writes counting texels through one image, and expects them in the other. */
static void
check_same_texels(struct gpu *gpu, VkImage written, VkImage read, uint32_t first_word)
{
   struct gpu_buffer *in = gpu_counting_buffer(gpu, extent.width * extent.height, first_word);
   struct gpu_buffer *out = gpu_buffer(gpu, in->size_B);
   VkCommandBuffer cmd = gpu_begin(gpu);
   change_layout(cmd, written, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
   gpu_copy_image(cmd, &(struct gpu_image){written, .extent = extent}, in, GPU_TO_IMAGE);
   gpu_copy_image(cmd, &(struct gpu_image){read, .extent = extent}, out, GPU_TO_BUFFER);
   change_layout(cmd, read, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
   gpu_finish(gpu, cmd);
   CHECK_BYTES(out->map, in->map, in->size_B);
}

TEST(images_are_acquired_written_and_presented_again_and_again)
{
   struct gpu *gpu = gpu_open(&(struct gpu_options){.presents = true});
   const struct window *window = open_window(gpu);

   for (uint32_t frame = 0; frame < 3 * IMAGE_COUNT; frame++) {
      const uint32_t index = acquire(gpu, window);
      check_same_texels(gpu, window->images[index], window->images[index], frame << 16);
      const VkPresentInfoKHR present = {
         .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
         .swapchainCount = 1,
         .pSwapchains = &window->swapchain,
         .pImageIndices = &index,
      };
      CHECK_VK(vkQueuePresentKHR(gpu->queue, &present));
   }
   gpu_close(gpu);
}

TEST(an_image_bound_to_a_swapchain_has_the_texels_of_its_image)
{
   struct gpu *gpu = gpu_open(&(struct gpu_options){.presents = true});
   const struct window *window = open_window(gpu);
   const VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .pNext = &(VkImageSwapchainCreateInfoKHR){VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR,
                                                NULL, window->swapchain},
      .imageType = VK_IMAGE_TYPE_2D,
      .format = FORMAT,
      .extent = extent,
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = USAGE,
   };

   for (uint32_t i = 0; i < 2; i++) {
      const VkBindImageMemorySwapchainInfoKHR place = {
         VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR, NULL, window->swapchain,
         acquire(gpu, window)};
      const VkBindImageMemoryInfo bind = {VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, &place,
                                          GPU_CREATE(gpu, Image, &info)};
      CHECK_VK(vkBindImageMemory2(gpu->device, 1, &bind));
      check_same_texels(gpu, bind.image, window->images[place.imageIndex], i << 16);
   }
   gpu_close(gpu);
}

TEST(what_a_headless_swapchain_cannot_do_is_offered_only_without_one)
{
   for (unsigned headless = 0; headless < 2; headless++) {
      struct gpu *gpu = gpu_open(&(struct gpu_options){.presents = headless});
      CHECK_EQ(gpu_has_extension(gpu, VK_KHR_PRESENT_WAIT_EXTENSION_NAME), !headless);
      CHECK_EQ(gpu_has_extension(gpu, VK_EXT_SWAPCHAIN_MAINTENANCE_1_EXTENSION_NAME), !headless);
      gpu_close(gpu);
   }
}

TEST(a_chip_with_no_display_controller_lists_no_display)
{
   struct gpu *gpu = gpu_open(&(struct gpu_options){.presents = true});
   uint32_t count = 1;
   CHECK_VK(vkGetPhysicalDeviceDisplayPropertiesKHR(gpu->physical, &count, NULL));
   CHECK_EQ(count, 0);
   gpu_close(gpu);
}
