/* SPDX-License-Identifier: MIT */
#include "layer.h"

#include <string.h>
#include <vulkan/vk_layer.h>

static PFN_vkGetInstanceProcAddr next_instance_proc;
static PFN_vkGetDeviceProcAddr next_device_proc;
static VkInstance instance;

static VKAPI_ATTR VkResult VKAPI_CALL
create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                VkInstance *handle)
{
   VkLayerInstanceCreateInfo *link = (VkLayerInstanceCreateInfo *)info->pNext;
   while (link->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO ||
          link->function != VK_LAYER_LINK_INFO)
      link = (VkLayerInstanceCreateInfo *)link->pNext;
   next_instance_proc = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
   link->u.pLayerInfo = link->u.pLayerInfo->pNext;

   const VkResult result =
      ((PFN_vkCreateInstance)next_instance_proc(NULL, "vkCreateInstance"))(info, allocator, handle);
   instance = *handle;
   return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
              const VkAllocationCallbacks *allocator, VkDevice *handle)
{
   VkLayerDeviceCreateInfo *link = (VkLayerDeviceCreateInfo *)info->pNext;
   while (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO ||
          link->function != VK_LAYER_LINK_INFO)
      link = (VkLayerDeviceCreateInfo *)link->pNext;
   next_device_proc = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
   link->u.pLayerInfo = link->u.pLayerInfo->pNext;

   return ((PFN_vkCreateDevice)next_instance_proc(instance, "vkCreateDevice"))(physical, info,
                                                                               allocator, handle);
}

static PFN_vkVoidFunction
intercept(const char *name, bool is_of_device, PFN_vkVoidFunction next)
{
   if (next == NULL || is_of_device != layer_hook.is_of_device ||
       strncmp(name, layer_hook.name, strlen(layer_hook.name)) != 0)
      return next;

   layer_hook.next = next;
   return layer_hook.function;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
device_proc(VkDevice device, const char *name)
{
   if (strcmp(name, "vkGetDeviceProcAddr") == 0)
      return (PFN_vkVoidFunction)device_proc;
   return intercept(name, true, next_device_proc(device, name));
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
instance_proc(VkInstance handle, const char *name)
{
   if (strcmp(name, "vkGetInstanceProcAddr") == 0)
      return (PFN_vkVoidFunction)instance_proc;
   if (strcmp(name, "vkCreateInstance") == 0)
      return (PFN_vkVoidFunction)create_instance;
   if (strcmp(name, "vkCreateDevice") == 0)
      return (PFN_vkVoidFunction)create_device;
   return next_instance_proc != NULL ? intercept(name, false, next_instance_proc(handle, name))
                                     : NULL;
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *interface)
{
   interface->loaderLayerInterfaceVersion = 2;
   interface->pfnGetInstanceProcAddr = instance_proc;
   interface->pfnGetDeviceProcAddr = device_proc;
   interface->pfnGetPhysicalDeviceProcAddr = NULL;
   return VK_SUCCESS;
}
