/* SPDX-License-Identifier: MIT */

#include "tests/vulkan/rays/scene.h"

#include <string.h>

#define POOL_DESCRIPTORS 256

struct gpu *
scene_open(const struct gpu_options *given)
{
   struct gpu_options options = given != NULL ? *given : (struct gpu_options){0};
   uint32_t count = 0;
   while (count < GPU_MAX_EXTENSIONS && options.extensions[count] != NULL)
      count++;
   CHECK(count + 2 <= GPU_MAX_EXTENSIONS);
   options.extensions[count] = VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME;
   options.extensions[count + 1] = VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME;

   VkPhysicalDeviceAccelerationStructureFeaturesKHR features = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, options.next,
      .accelerationStructure = true};
   options.next = &features;
   return gpu_open(&options);
}

struct gpu_buffer *
scene_buffer(struct gpu *gpu, const void *data, VkDeviceSize size_B)
{
   struct gpu_buffer *buffer =
      gpu_buffer_for(gpu, size_B ?: 4,
                     VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                        VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                        VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR);

   /* Nothing may count on zeros. */
   if (data != NULL)
      memcpy(buffer->map, data, size_B);
   else
      memset(buffer->map, 0xcd, size_B);
   return buffer;
}

struct scene_structure *
scene_allocate(struct gpu *gpu, VkAccelerationStructureTypeKHR type, VkDeviceSize size_B)
{
   struct scene_structure *structure = gpu_own(gpu, sizeof(*structure), NULL);
   structure->buffer = scene_buffer(gpu, NULL, size_B);

   const VkAccelerationStructureCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
      .buffer = structure->buffer->buffer,
      .size = size_B,
      .type = type,
   };
   CHECK_VK(GPU_PROC(gpu, vkCreateAccelerationStructureKHR)(gpu->device, &info, NULL,
                                                            &structure->handle));
   gpu_adopt(gpu, (uint64_t)structure->handle,
             (gpu_destroy_fn)GPU_PROC(gpu, vkDestroyAccelerationStructureKHR));

   const VkAccelerationStructureDeviceAddressInfoKHR address = {
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, NULL, structure->handle};
   structure->address =
      GPU_PROC(gpu, vkGetAccelerationStructureDeviceAddressKHR)(gpu->device, &address);
   return structure;
}

VkAccelerationStructureGeometryKHR
scene_triangle_geometry(struct gpu *gpu, const void *corners, uint32_t count,
                        VkGeometryFlagsKHR flags)
{
   return (VkAccelerationStructureGeometryKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
      .geometry.triangles =
         {
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
            .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
            .vertexData = {scene_buffer(gpu, corners, count * sizeof(float[3][3]))->address},
            .vertexStride = sizeof(float[3]),
            .maxVertex = count > 0 ? 3 * count - 1 : 0,
            .indexType = VK_INDEX_TYPE_NONE_KHR,
         },
      .flags = flags,
   };
}

VkAccelerationStructureGeometryKHR
scene_aabb_geometry(struct gpu *gpu, const VkAabbPositionsKHR *boxes, uint32_t count,
                    VkGeometryFlagsKHR flags)
{
   return (VkAccelerationStructureGeometryKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometryType = VK_GEOMETRY_TYPE_AABBS_KHR,
      .geometry.aabbs =
         {
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
            .data = {scene_buffer(gpu, boxes, count * sizeof(*boxes))->address},
            .stride = sizeof(*boxes),
         },
      .flags = flags,
   };
}

VkAccelerationStructureGeometryKHR
scene_instance_geometry(struct gpu *gpu, const VkAccelerationStructureInstanceKHR *instances,
                        uint32_t count)
{
   return (VkAccelerationStructureGeometryKHR){
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
      .geometry.instances =
         {
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
            .data = {scene_buffer(gpu, instances, count * sizeof(*instances))->address},
         },
   };
}

struct scene_build
scene_prepare(struct gpu *gpu, uint32_t geometry_count,
              const VkAccelerationStructureGeometryKHR *geometries,
              const VkAccelerationStructureBuildRangeInfoKHR *ranges)
{
   const bool is_top =
      geometry_count > 0 && geometries->geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR;
   VkAccelerationStructureBuildGeometryInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = is_top ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                     : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
      .flags = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR |
               VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR,
      .geometryCount = geometry_count,
      .pGeometries = geometries,
   };

   uint32_t *counts = gpu_own(gpu, geometry_count * sizeof(*counts), NULL);
   for (uint32_t i = 0; i < geometry_count; i++)
      counts[i] = ranges[i].primitiveCount;
   VkAccelerationStructureBuildSizesInfoKHR sizes = {
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
   GPU_PROC(gpu, vkGetAccelerationStructureBuildSizesKHR)
   (gpu->device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, counts, &sizes);
   CHECK(sizes.updateScratchSize <= sizes.buildScratchSize);

   struct scene_structure *structure =
      scene_allocate(gpu, info.type, sizes.accelerationStructureSize);
   info.dstAccelerationStructure = structure->handle;
   info.scratchData.deviceAddress = scene_buffer(gpu, NULL, sizes.buildScratchSize)->address;
   return (struct scene_build){info, ranges, structure};
}

struct scene_structure *
scene_run(struct gpu *gpu, uint32_t count, const struct scene_build *builds)
{
   VkAccelerationStructureBuildGeometryInfoKHR *infos = gpu_own(gpu, count * sizeof(*infos), NULL);
   const VkAccelerationStructureBuildRangeInfoKHR **ranges =
      gpu_own(gpu, count * sizeof(*ranges), NULL);
   for (uint32_t i = 0; i < count; i++) {
      infos[i] = builds[i].info;
      ranges[i] = builds[i].ranges;
   }

   VkCommandBuffer cmd = gpu_begin(gpu);
   GPU_PROC(gpu, vkCmdBuildAccelerationStructuresKHR)(cmd, count, infos, ranges);
   gpu_finish(gpu, cmd);
   return builds->structure;
}

static struct scene_structure *
build_one(struct gpu *gpu, VkAccelerationStructureGeometryKHR geometry, uint32_t count)
{
   const VkAccelerationStructureBuildRangeInfoKHR range = {count};
   const struct scene_build build = scene_prepare(gpu, 1, &geometry, &range);
   return scene_run(gpu, 1, &build);
}

struct scene_structure *
scene_triangles(struct gpu *gpu, const void *corners, uint32_t count, VkGeometryFlagsKHR flags)
{
   return build_one(gpu, scene_triangle_geometry(gpu, corners, count, flags), count);
}

struct scene_structure *
scene_aabbs(struct gpu *gpu, const VkAabbPositionsKHR *boxes, uint32_t count,
            VkGeometryFlagsKHR flags)
{
   return build_one(gpu, scene_aabb_geometry(gpu, boxes, count, flags), count);
}

struct scene_structure *
scene_instances(struct gpu *gpu, const VkAccelerationStructureInstanceKHR *instances,
                uint32_t count)
{
   return build_one(gpu, scene_instance_geometry(gpu, instances, count), count);
}

VkAccelerationStructureInstanceKHR
scene_instance(const struct scene_structure *bottom, float x, float y, float z)
{
   return (VkAccelerationStructureInstanceKHR){
      .transform = {{{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}}},
      .mask = 0xff,
      .accelerationStructureReference = bottom->address,
   };
}

VkDescriptorSet
scene_set(struct gpu *gpu, VkDescriptorSetLayout layout)
{
   const VkDescriptorPoolSize sizes[] = {
      {VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, POOL_DESCRIPTORS},
      {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, POOL_DESCRIPTORS},
   };
   const VkDescriptorPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT,
      .maxSets = 1,
      .poolSizeCount = COUNT_OF(sizes),
      .pPoolSizes = sizes,
   };
   const VkDescriptorSetAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = GPU_CREATE(gpu, DescriptorPool, &pool),
      .descriptorSetCount = 1,
      .pSetLayouts = &layout,
   };
   VkDescriptorSet set;
   CHECK_VK(vkAllocateDescriptorSets(gpu->device, &allocation, &set));
   return set;
}

void
scene_write(struct gpu *gpu, struct gpu_slot slot, const struct scene_structure *top)
{
   const VkAccelerationStructureKHR handle = top != NULL ? top->handle : VK_NULL_HANDLE;
   const VkWriteDescriptorSetAccelerationStructureKHR list = {
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, NULL, 1, &handle};
   const VkWriteDescriptorSet write = {
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .pNext = &list,
      .dstSet = slot.set,
      .dstBinding = slot.binding,
      .dstArrayElement = slot.element,
      .descriptorCount = 1,
      .descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
   };
   vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}
