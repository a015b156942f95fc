/* SPDX-License-Identifier: MIT */
/* Usage: time_startup LIBRARY
 *
 * Prints the nanoseconds of CPU time to load a driver, to create an instance and find its device,
 * and to create the device. The loader must be set up to find the same library.
 */

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>

#include "tests/vulkan/fixture.h"
#include "tests/vulkan/programs/measure.h"

int
main(int argc, char **argv)
{
   CHECK_MSG(argc == 2, "usage: time_startup LIBRARY");
   const VkInstanceCreateInfo instance_info = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo =
         &(VkApplicationInfo){VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1},
   };
   const VkDeviceCreateInfo device_info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &(VkDeviceQueueCreateInfo){VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                      NULL, 0, 0, 1, (const float[]){1}},
   };

   const uint64_t start_ns = cpu_time_ns();
   CHECK_MSG(dlopen(argv[1], RTLD_LAZY) != NULL, "%s", dlerror());
   const uint64_t loaded_ns = cpu_time_ns();

   VkInstance instance;
   VkPhysicalDevice physical;
   uint32_t count = 1;
   CHECK_VK(vkCreateInstance(&instance_info, NULL, &instance));
   CHECK_VK(vkEnumeratePhysicalDevices(instance, &count, &physical));
   CHECK_EQ(count, 1);
   const uint64_t found_ns = cpu_time_ns();

   VkDevice device;
   CHECK_VK(vkCreateDevice(physical, &device_info, NULL, &device));
   const uint64_t created_ns = cpu_time_ns();

   printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", loaded_ns - start_ns, found_ns - loaded_ns,
          created_ns - found_ns);
   vkDestroyDevice(device, NULL);
   vkDestroyInstance(instance, NULL);
   return 0;
}
