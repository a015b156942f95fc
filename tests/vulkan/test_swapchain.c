/* SPDX-License-Identifier: MIT */
/* Swapchains on a headless surface and on the display. tests/clients has those of X11 and Wayland.
 */

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/vulkan/fixture.h"

#define IMAGE_COUNT 3
#define FORMAT      VK_FORMAT_B8G8R8A8_UNORM
#define USAGE       (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

static const VkExtent3D extent = {37, 21, 1};

struct window {
   VkSurfaceKHR surface;
   VkSwapchainKHR swapchain;
   VkImage images[IMAGE_COUNT];

   /* Only a display has these. */
   VkDisplayKHR display;
   VkSurfaceCounterFlagsEXT counters;
};

static void
close_window(struct gpu *gpu, void *object)
{
   const struct window *window = object;
   vkDestroySwapchainKHR(gpu->device, window->swapchain, NULL);
   vkDestroySurfaceKHR(gpu->instance, window->surface, NULL);
}

static struct window *
open_surface(struct gpu *gpu)
{
   struct window *window = gpu_own(gpu, sizeof(*window), close_window);
   const VkHeadlessSurfaceCreateInfoEXT surface = {
      VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
   CHECK_VK(vkCreateHeadlessSurfaceEXT(gpu->instance, &surface, NULL, &window->surface));

   VkBool32 can_present;
   CHECK_VK(vkGetPhysicalDeviceSurfaceSupportKHR(gpu->physical, 0, window->surface, &can_present));
   CHECK(can_present);
   return window;
}

static VkResult
create_swapchain(struct gpu *gpu, struct window *window, uint32_t image_count, VkExtent2D size)
{
   const VkSwapchainCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
      .pNext =
         &(VkSwapchainCounterCreateInfoEXT){VK_STRUCTURE_TYPE_SWAPCHAIN_COUNTER_CREATE_INFO_EXT,
                                            NULL, window->counters},
      .surface = window->surface,
      .minImageCount = image_count,
      .imageFormat = FORMAT,
      .imageExtent = size,
      .imageArrayLayers = 1,
      .imageUsage = USAGE,
      .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
      .presentMode = VK_PRESENT_MODE_FIFO_KHR,
      .oldSwapchain = window->swapchain,
   };
   return vkCreateSwapchainKHR(gpu->device, &info, NULL, &window->swapchain);
}

static void
renew_swapchain(struct gpu *gpu, struct window *window, VkExtent2D size)
{
   CHECK_VK(create_swapchain(gpu, window, IMAGE_COUNT, size));
   CHECK_VK(vkGetSwapchainImagesKHR(gpu->device, window->swapchain, &(uint32_t){IMAGE_COUNT},
                                    window->images));
}

static struct window *
open_window(struct gpu *gpu)
{
   struct window *window = open_surface(gpu);
   renew_swapchain(gpu, window, (VkExtent2D){extent.width, extent.height});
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
present(struct gpu *gpu, const struct window *window, uint32_t index, uint64_t id)
{
   const VkPresentInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
      .pNext = &(VkPresentIdKHR){VK_STRUCTURE_TYPE_PRESENT_ID_KHR, NULL, 1, &id},
      .swapchainCount = 1,
      .pSwapchains = &window->swapchain,
      .pImageIndices = &index,
   };
   CHECK_VK(vkQueuePresentKHR(gpu->queue, &info));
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
      present(gpu, window, index, frame + 1);
   }
   gpu_close(gpu);
}

/* test_job_counts.py looks at its jobs. */
TEST(a_present_follows_the_work_that_signals_its_semaphore)
{
   gpu_model_flags("delay=200");
   struct gpu *gpu = gpu_open(&(struct gpu_options){.presents = true});
   const struct window *window = open_window(gpu);
   const struct gpu_buffer *mark = gpu_buffer(gpu, 4);
   VkSemaphore drawn =
      GPU_CREATE(gpu, Semaphore, &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});

   for (uint64_t id = 1; id <= 2; id++) {
      const uint32_t index = acquire(gpu, window);
      VkCommandBuffer cmd = gpu_begin(gpu);
      vkCmdFillBuffer(cmd, mark->buffer, 0, 4, id);
      change_layout(cmd, window->images[index], VK_IMAGE_LAYOUT_UNDEFINED,
                    VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
      gpu_end(cmd);
      const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, &cmd, 1,
                                   &drawn};
      CHECK_VK(vkQueueSubmit(gpu->queue, 1, &submit, VK_NULL_HANDLE));

      const VkPresentIdKHR ids = {VK_STRUCTURE_TYPE_PRESENT_ID_KHR, NULL, 1, &id};
      const VkPresentInfoKHR info = {
         VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, &ids, 1, &drawn, 1, &window->swapchain, &index};
      CHECK_VK(vkQueuePresentKHR(gpu->queue, &info));
      CHECK_VK(GPU_PROC(gpu, vkWaitForPresentKHR)(gpu->device, window->swapchain, id, UINT64_MAX));
      CHECK_WORDS(mark, id);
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

TEST(a_swapchain_too_large_for_the_gpu_is_an_error_and_leaves_its_memory_free)
{
   struct gpu *gpu = gpu_open(&(struct gpu_options){.presents = true});
   const uint32_t side_px = gpu->properties.limits.maxImageDimension2D;
   struct window *window = open_surface(gpu);
   CHECK_EQ(create_swapchain(gpu, window, 5, (VkExtent2D){side_px, side_px}),
            VK_ERROR_OUT_OF_DEVICE_MEMORY);
   CHECK_VK(create_swapchain(gpu, window, 2, (VkExtent2D){side_px, side_px}));
   gpu_close(gpu);
}

TEST(a_present_can_be_waited_for)
{
   struct gpu *gpu = gpu_open(&(struct gpu_options){.presents = true});
   const struct window *window = open_window(gpu);
   PFN_vkWaitForPresentKHR wait = GPU_PROC(gpu, vkWaitForPresentKHR);

   const uint32_t index = acquire(gpu, window);
   check_same_texels(gpu, window->images[index], window->images[index], 0);
   CHECK_EQ(wait(gpu->device, window->swapchain, 5, 0), VK_TIMEOUT);
   present(gpu, window, index, 5);
   CHECK_VK(wait(gpu->device, window->swapchain, 5, UINT64_MAX));
   CHECK_EQ(wait(gpu->device, window->swapchain, 6, 0), VK_TIMEOUT);
   gpu_close(gpu);
}

TEST(a_released_image_is_acquired_again)
{
   struct gpu *gpu = gpu_open(&(struct gpu_options){.presents = true});
   const struct window *window = open_window(gpu);
   uint32_t indices[IMAGE_COUNT];
   for (uint32_t i = 0; i < IMAGE_COUNT; i++)
      indices[i] = acquire(gpu, window);

   const VkReleaseSwapchainImagesInfoEXT release = {
      VK_STRUCTURE_TYPE_RELEASE_SWAPCHAIN_IMAGES_INFO_EXT, NULL, window->swapchain, 1, &indices[1]};
   CHECK_VK(GPU_PROC(gpu, vkReleaseSwapchainImagesEXT)(gpu->device, &release));
   CHECK_EQ(acquire(gpu, window), indices[1]);
   gpu_close(gpu);
}

TEST(a_chip_with_no_display_controller_lists_no_display)
{
   gpu_model_flags("display=0");
   struct gpu *gpu = gpu_open(&(struct gpu_options){.presents = true});
   uint32_t count = 1;
   CHECK_VK(vkGetPhysicalDeviceDisplayPropertiesKHR(gpu->physical, &count, NULL));
   CHECK_EQ(count, 0);
   gpu_close(gpu);
}

static const struct {
   const char *name;
   uint32_t mode;
   VkExtent2D size;
} modes[] = {{"640x480", 0, {640, 480}}, {"1366x768", 1, {1366, 768}}};

static char screen_path[] = P_tmpdir "/valk-screen-XXXXXX";

static void
remove_screen(struct gpu *gpu, void *unused)
{
   unlink(screen_path);
}

/* No chain starts before something waits for it, so only a fence makes a frame whole. */
static struct gpu *
open_gpu_with_screen(void)
{
   char flags[64];
   CHECK(close(mkstemp(screen_path)) == 0);
   snprintf(flags, sizeof(flags), "delay=60000,screen=%s", screen_path);
   gpu_model_flags(flags);

   /* With this, presenting would wait for the frame. */
   unsetenv("MESA_VK_WSI_DEBUG");
   struct gpu *gpu = gpu_open(&(struct gpu_options){.presents = true});
   gpu_own(gpu, 0, remove_screen);
   return gpu;
}

static struct window *
open_display(struct gpu *gpu, uint32_t mode, VkExtent2D size)
{
   VkDisplayPropertiesKHR display;
   VkDisplayModePropertiesKHR listed[3];
   CHECK_VK(vkGetPhysicalDeviceDisplayPropertiesKHR(gpu->physical, &(uint32_t){1}, &display));
   CHECK_VK(vkGetDisplayModePropertiesKHR(gpu->physical, display.display, &(uint32_t){3}, listed));
   CHECK_BYTES(&listed[mode].parameters.visibleRegion, &size, sizeof(size));

   const VkDisplaySurfaceCreateInfoKHR surface = {
      .sType = VK_STRUCTURE_TYPE_DISPLAY_SURFACE_CREATE_INFO_KHR,
      .displayMode = listed[mode].displayMode,
      .transform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .alphaMode = VK_DISPLAY_PLANE_ALPHA_OPAQUE_BIT_KHR,
      .imageExtent = size,
   };
   struct window *window = gpu_own(gpu, sizeof(*window), close_window);
   window->display = display.display;
   window->counters = VK_SURFACE_COUNTER_VBLANK_BIT_EXT;
   CHECK_VK(vkCreateDisplayPlaneSurfaceKHR(gpu->instance, &surface, NULL, &window->surface));
   return window;
}

/* The frame's pixels count up from its id. Nothing here waits for them. */
static void
present_counting_frame(struct gpu *gpu, const struct window *window, VkExtent2D size, uint32_t id)
{
   struct gpu_buffer *in = gpu_counting_buffer(gpu, size.width * size.height, id);
   const uint32_t index = acquire(gpu, window);
   const struct gpu_image image = {window->images[index], .extent = {size.width, size.height, 1}};
   VkCommandBuffer cmd = gpu_begin(gpu);
   change_layout(cmd, image.image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
   gpu_copy_image(cmd, &image, in, GPU_TO_IMAGE);
   change_layout(cmd, image.image, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
   gpu_end(cmd);
   CHECK_VK(gpu_start(gpu, cmd, VK_NULL_HANDLE));
   present(gpu, window, index, id);
}

static void
check_screen(struct gpu *gpu, const struct window *window, VkExtent2D size, uint32_t id)
{
   CHECK_VK(GPU_PROC(gpu, vkWaitForPresentKHR)(gpu->device, window->swapchain, id, UINT64_MAX));
   char header[32], expected[32];
   snprintf(expected, sizeof(expected), "P6 %u %u 255\n", size.width, size.height);
   FILE *screen = fopen(screen_path, "r");
   CHECK(screen != NULL && fgets(header, sizeof(header), screen) != NULL);
   CHECK_STR(header, expected);

   for (uint32_t i = 0; i < size.width * size.height; i++) {
      uint8_t rgb[3];
      CHECK_EQ(fread(rgb, 1, sizeof(rgb), screen), sizeof(rgb));
      CHECK_EQ(rgb[0] << 16 | rgb[1] << 8 | rgb[2], id + i);
   }
   fclose(screen);
}

TEST_EACH(the_display_shows_each_frame_whole, modes)
{
   struct gpu *gpu = open_gpu_with_screen();
   struct window *window = open_display(gpu, row->mode, row->size);
   renew_swapchain(gpu, window, row->size);
   for (uint32_t id = 1; id < 3; id++) {
      present_counting_frame(gpu, window, row->size, id);
      check_screen(gpu, window, row->size, id);
   }
   gpu_close(gpu);
}

TEST(a_display_swapchain_can_be_replaced_or_destroyed_while_it_flips)
{
   struct gpu *gpu = open_gpu_with_screen();
   const VkExtent2D size = modes[0].size;
   struct window *window = open_display(gpu, 0, size);
   uint32_t id = 0;
   for (uint32_t round = 0; round < 3; round++) {
      VkSwapchainKHR old = window->swapchain;
      renew_swapchain(gpu, window, size);
      for (uint32_t i = 0; i < IMAGE_COUNT; i++)
         present_counting_frame(gpu, window, size, ++id);
      vkDestroySwapchainKHR(gpu->device, old, NULL);

      if (round == 1) {
         CHECK_VK(vkQueueWaitIdle(gpu->queue));
         vkDestroySwapchainKHR(gpu->device, window->swapchain, NULL);
         window->swapchain = VK_NULL_HANDLE;
      }
   }
   check_screen(gpu, window, size, id);
   gpu_close(gpu);
}

static uint64_t
count_blanks(struct gpu *gpu, const struct window *window)
{
   uint64_t count;
   CHECK_VK(GPU_PROC(gpu, vkGetSwapchainCounterEXT)(gpu->device, window->swapchain,
                                                    VK_SURFACE_COUNTER_VBLANK_BIT_EXT, &count));
   return count;
}

static void
set_power(struct gpu *gpu, const struct window *window, VkDisplayPowerStateEXT state)
{
   const VkDisplayPowerInfoEXT info = {VK_STRUCTURE_TYPE_DISPLAY_POWER_INFO_EXT, NULL, state};
   CHECK_VK(GPU_PROC(gpu, vkDisplayPowerControlEXT)(gpu->device, window->display, &info));
}

TEST(a_display_counts_and_signals_vertical_blanks_while_it_has_power)
{
   struct gpu *gpu = open_gpu_with_screen();
   const VkExtent2D size = modes[0].size;
   struct window *window = open_display(gpu, 0, size);
   renew_swapchain(gpu, window, size);
   present_counting_frame(gpu, window, size, 1);
   check_screen(gpu, window, size, 1);

   const VkDisplayEventInfoEXT event = {VK_STRUCTURE_TYPE_DISPLAY_EVENT_INFO_EXT, NULL,
                                        VK_DISPLAY_EVENT_TYPE_FIRST_PIXEL_OUT_EXT};
   for (uint32_t round = 0; round < 3; round++) {
      const uint64_t before = count_blanks(gpu, window);
      VkFence fence;
      CHECK_VK(GPU_PROC(gpu, vkRegisterDisplayEventEXT)(gpu->device, window->display, &event, NULL,
                                                        &fence));
      CHECK_VK(vkWaitForFences(gpu->device, 1, &fence, true, UINT64_MAX));
      CHECK(before > 0 && count_blanks(gpu, window) > before);
      vkDestroyFence(gpu->device, fence, NULL);

      set_power(gpu, window, VK_DISPLAY_POWER_STATE_OFF_EXT);
      CHECK_EQ(count_blanks(gpu, window), 0);
      set_power(gpu, window, VK_DISPLAY_POWER_STATE_ON_EXT);
   }
   present_counting_frame(gpu, window, size, 2);
   check_screen(gpu, window, size, 2);
   gpu_close(gpu);
}
