/* SPDX-License-Identifier: MIT */

/*
 * A Vulkan layer that makes up a conformance version, since wgpu hides a driver that has none and
 * wgpu-py has no switch for that. Valk is not conformant: this is for one test, and never
 * installed.
 */

#include "layer.h"

static VKAPI_ATTR void VKAPI_CALL
get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
   ((PFN_vkGetPhysicalDeviceProperties2)layer_hook.next)(physical, properties);

   for (VkBaseOutStructure *part = properties->pNext; part != NULL; part = part->pNext) {
      if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES)
         ((VkPhysicalDeviceDriverProperties *)part)->conformanceVersion.major = 1;
   }
}

struct layer_hook layer_hook = {"vkGetPhysicalDeviceProperties2", false,
                                (PFN_vkVoidFunction)get_properties};
