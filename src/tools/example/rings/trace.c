/* SPDX-License-Identifier: MIT */

/* The Vulkan half of the example: VK_KHR_ray_query, with nothing particular to Valk. */

#include <string.h>

#include "src/tools/example/kernel.h"
#include "src/tools/example/rings/structures.h"

/* It needs uint32_t. */
#include "rings_spv.h"

enum {
   WORKGROUP_SIZE_PX = 4,
   PICTURE_B = RINGS_PIXEL_COUNT * sizeof(uint32_t),
};

static struct gpu
open_gpu_for_rays(void)
{
   static const char *const extensions[] = {
      VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
      VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME,
      VK_KHR_RAY_QUERY_EXTENSION_NAME,
      NULL,
   };
   VkPhysicalDeviceRayQueryFeaturesKHR queries = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR,
      .rayQuery = VK_TRUE,
   };
   VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
      .pNext = &queries,
      .accelerationStructure = VK_TRUE,
   };
   VkPhysicalDeviceVulkan12Features features = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = &structures,
      .bufferDeviceAddress = VK_TRUE,
   };
   return open_gpu(VK_QUEUE_COMPUTE_BIT, &features, extensions);
}

static void
write_set(const struct gpu *gpu, VkDescriptorSet set, const struct structure *scene,
          const struct buffer *picture)
{
   VkWriteDescriptorSetAccelerationStructureKHR structures = {
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
      .accelerationStructureCount = 1,
      .pAccelerationStructures = &scene->handle,
   };
   VkWriteDescriptorSet write = {
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .pNext = &structures,
      .dstSet = set,
      .descriptorCount = 1,
      .descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
   };
   vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
   bind_buffer(gpu, set, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, picture);
}

void
rings_trace(const struct rings *rings, uint32_t *pixels)
{
   const struct gpu gpu = open_gpu_for_rays();
   struct structure meshes[RINGS_SHAPE_COUNT];
   for (int i = 0; i < RINGS_SHAPE_COUNT; i++)
      meshes[i] = build_mesh(&gpu, &rings->meshes[i]);
   const struct structure scene = build_scene(&gpu, rings, meshes);
   const struct buffer picture = create_buffer(&gpu, PICTURE_B, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);

   const struct kernel_info info = {
      rings_spv,
      sizeof(rings_spv),
      {VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
      sizeof(rings->look),
   };
   const struct kernel kernel = create_kernel(&gpu, &info);
   write_set(&gpu, kernel.set, &scene, &picture);
   bind_kernel(&gpu, &kernel, &rings->look);
   vkCmdDispatch(gpu.commands, RINGS_SIZE_PX / WORKGROUP_SIZE_PX, RINGS_SIZE_PX / WORKGROUP_SIZE_PX,
                 1);
   run_commands(&gpu);
   memcpy(pixels, picture.map, PICTURE_B);

   destroy_kernel(&gpu, &kernel);
   destroy_buffer(&gpu, &picture);
   destroy_structure(&gpu, &scene);
   for (int i = 0; i < RINGS_SHAPE_COUNT; i++)
      destroy_structure(&gpu, &meshes[i]);
   close_gpu(&gpu);
}
