/* SPDX-License-Identifier: MIT */
/*
 * On the chips that have a G57 the display controller is a DRM device of its own, which shares main
 * memory with the GPU. Mesa's WSI expects one PCI card to be both, and is told otherwise here.
 *
 * The kernel never learns which buffers a chain uses, so it cannot order a compositor after Valk.
 * The WSI does that itself, through the sync-file ioctls of dma-buf. They came in Linux 6.0, as
 * did panfrost's support for the G57.
 */

#include "src/vulkan/wsi.h"

#include <fcntl.h>
#include <unistd.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

#include "src/vulkan/device.h"
#include "valk_entrypoints.h"
#include "vk_instance.h"
#include "vk_semaphore.h"
#include "vk_util.h"
#include "wsi_common_entrypoints.h"

#define MAX_DRM_DEVICES 64

static bool
is_on_this_chip(VkPhysicalDevice physical, int fd)
{
   drmDevicePtr device;
   if (drmGetDevice2(fd, 0, &device) != 0)
      return false;

   const bool is_on_chip = device->bustype == DRM_BUS_PLATFORM;
   drmFreeDevice(&device);
   return is_on_chip;
}

/*
 * Finds the chip's display controller, which has a primary node and no render node. It is not
 * opened for that: the first to open a primary node becomes its master, and keeps a compositor out.
 */
static const drmDevice *
next_display(drmDevicePtr *devices, int count, int *index)
{
   while (*index < count) {
      const drmDevice *device = devices[(*index)++];
      if (device->bustype == DRM_BUS_PLATFORM && device->available_nodes == 1 << DRM_NODE_PRIMARY)
         return device;
   }
   return NULL;
}

static int
open_display(drmDevicePtr *devices, int count)
{
   int index = 0;
   for (const drmDevice *device; (device = next_display(devices, count, &index)) != NULL;) {
      const int fd = open(device->nodes[DRM_NODE_PRIMARY], O_RDWR | O_CLOEXEC);
      if (fd >= 0 && drmIsKMS(fd))
         return fd;
      if (fd >= 0)
         close(fd);
   }
   return -1;
}

/*
 * The WSI copies each frame to a linear image unless a Wayland compositor's main device is one of
 * the GPU's two nodes. No compositor names the GPU's primary node, since that sets no modes, so the
 * display controller's takes its place.
 */
static void
adopt_display_node(drmDevicePtr *devices, int count, VkPhysicalDeviceDrmPropertiesEXT *nodes)
{
   const drmDevice *display = next_display(devices, count, &(int){0});
   if (display != NULL) {
      nodes->hasPrimary = valk_get_node_numbers(display, DRM_NODE_PRIMARY, &nodes->primaryMajor,
                                                &nodes->primaryMinor);
   }
}

static void
close_display(const struct valk_physical_device *physical)
{
   if (physical->display_fd >= 0)
      close(physical->display_fd);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
find_entry_point(VkPhysicalDevice handle, const char *name)
{
   VK_FROM_HANDLE(vk_physical_device, physical, handle);
   return vk_instance_get_proc_addr_unchecked(physical->instance, name);
}

VkResult
valk_wsi_init(struct valk_physical_device *physical)
{
   drmDevicePtr devices[MAX_DRM_DEVICES];
   const int count = drmGetDevices2(0, devices, MAX_DRM_DEVICES);
   const struct vk_instance *instance = physical->vk.instance;
   physical->display_fd =
      instance->enabled_extensions.KHR_display ? open_display(devices, count) : -1;

   const VkResult result = wsi_device_init(&physical->wsi, valk_physical_device_to_handle(physical),
                                           find_entry_point, &instance->alloc, physical->display_fd,
                                           NULL, &(struct wsi_device_options){0});
   adopt_display_node(devices, count, &physical->wsi.drm_info);
   drmFreeDevices(devices, count);
   if (result != VK_SUCCESS) {
      close_display(physical);
      return result;
   }

   physical->wsi.supports_modifiers =
      physical->vk.supported_extensions.EXT_image_drm_format_modifier;
   physical->wsi.can_present_on_device = is_on_this_chip;
   physical->vk.wsi_device = &physical->wsi;
   return VK_SUCCESS;
}

void
valk_wsi_finish(struct valk_physical_device *physical)
{
   wsi_device_finish(&physical->wsi, &physical->vk.instance->alloc);
   close_display(physical);
}

bool
valk_create_swapchain_alias(struct vk_device *device, const VkImageCreateInfo *info,
                            VkImage *handle, VkResult *result)
{
   const VkImageSwapchainCreateInfoKHR *alias =
      vk_find_struct_const(info->pNext, IMAGE_SWAPCHAIN_CREATE_INFO_KHR);
   if (alias == NULL || alias->swapchain == VK_NULL_HANDLE)
      return false;

   *result = wsi_common_create_swapchain_image(device->physical->wsi_device, info, alias->swapchain,
                                               handle);
   return true;
}

bool
valk_bind_swapchain_alias(struct vk_device *device, const VkBindImageMemoryInfo *bind,
                          VkResult *result)
{
   const VkBindImageMemorySwapchainInfoKHR *alias =
      vk_find_struct_const(bind->pNext, BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR);
   if (alias == NULL || alias->swapchain == VK_NULL_HANDLE)
      return false;

   *result = wsi_common_bind_swapchain_image(device->physical->wsi_device, bind->image,
                                             alias->swapchain, alias->imageIndex);
   return true;
}

static bool
only_queues_can_signal(VkSemaphore handle)
{
   VK_FROM_HANDLE(vk_semaphore, semaphore, handle);
   return semaphore->temporary == NULL && !(semaphore->permanent.flags & VK_SYNC_IS_SHARED);
}

/*
 * A present follows all that its queue has been given, so it need not wait for that queue's own
 * semaphores. The wait would be a null job on the tiler's slot, which would keep the next frame
 * from being tiled while this one is shaded.
 */
VKAPI_ATTR VkResult VKAPI_CALL
valk_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info)
{
   VK_FROM_HANDLE(valk_queue, queue, handle);
   bool are_own = valk_device_from_vk(queue->vk.base.device)->queue_count == 1;
   for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
      are_own &= only_queues_can_signal(info->pWaitSemaphores[i]);

   VkPresentInfoKHR present = *info;
   present.waitSemaphoreCount = are_own ? 0 : info->waitSemaphoreCount;
   return wsi_QueuePresentKHR(handle, &present);
}
