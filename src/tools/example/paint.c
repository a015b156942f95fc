/* SPDX-License-Identifier: MIT */

/* The Vulkan half of the example: plain Vulkan 1.2, with nothing particular to Valk. */

#include "src/tools/example/paint.h"

#include <string.h>

#include "src/tools/example/kernel.h"
#include "window_spv.h"

enum {
   WORKGROUP_WIDTH_PX = 16,
   WORKGROUP_HEIGHT_PX = 8,
   PICTURE_B = WINDOW_SIZE_PX * WINDOW_SIZE_PX * sizeof(uint32_t),
};

/* Copies the rings to `buffer`, links them by GPU address and returns that of the first. */
static VkDeviceAddress
link_rings(const struct gpu *gpu, const struct window *window, const struct buffer *buffer)
{
   VkDeviceAddress first = buffer_address(gpu, buffer);
   struct window_ring *rings = memcpy(buffer->map, window->rings, sizeof(window->rings));
   for (size_t i = 0; i + 1 < WINDOW_RING_COUNT; i++)
      rings[i].next_address = first + (i + 1) * sizeof(*rings);
   return first;
}

void
paint_window(const struct window *window, uint32_t *pixels)
{
   VkPhysicalDeviceVulkan12Features features = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .bufferDeviceAddress = VK_TRUE,
   };
   struct gpu gpu = open_gpu(VK_QUEUE_COMPUTE_BIT, &features, NULL);
   struct buffer palette =
      create_buffer(&gpu, sizeof(window->palette), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
   struct buffer picture = create_buffer(&gpu, PICTURE_B, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
   struct buffer rings =
      create_buffer(&gpu, sizeof(window->rings), VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);

   memcpy(palette.map, window->palette, sizeof(window->palette));
   struct window_view view = window->view;
   view.first_ring_address = link_rings(&gpu, window, &rings);

   const struct kernel_info info = {
      window_spv,
      sizeof(window_spv),
      {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
      sizeof(view),
   };
   const struct kernel kernel = create_kernel(&gpu, &info);
   bind_buffer(&gpu, kernel.set, 0, info.types[0], &palette);
   bind_buffer(&gpu, kernel.set, 1, info.types[1], &picture);
   bind_kernel(&gpu, &kernel, &view);
   vkCmdDispatch(gpu.commands, WINDOW_SIZE_PX / WORKGROUP_WIDTH_PX,
                 WINDOW_SIZE_PX / WORKGROUP_HEIGHT_PX, 1);
   run_commands(&gpu);
   memcpy(pixels, picture.map, PICTURE_B);

   destroy_kernel(&gpu, &kernel);
   destroy_buffer(&gpu, &rings);
   destroy_buffer(&gpu, &picture);
   destroy_buffer(&gpu, &palette);
   close_gpu(&gpu);
}
