/* SPDX-License-Identifier: MIT */

#include "src/tools/example/rings/structures.h"

#include <string.h>

#define EXTENSION(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name))

/* The most that a device may ask for. */
#define SCRATCH_ALIGNMENT_B 256

static struct buffer
upload(const struct gpu *gpu, const void *data, size_t size_B)
{
   const struct buffer buffer =
      create_buffer(gpu, size_B,
                    VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                       VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR);
   memcpy(buffer.map, data, size_B);
   return buffer;
}

static struct structure
create(const struct gpu *gpu, const VkAccelerationStructureBuildGeometryInfoKHR *build,
       uint32_t count)
{
   VkAccelerationStructureBuildSizesInfoKHR sizes = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR,
   };
   EXTENSION(gpu, vkGetAccelerationStructureBuildSizesKHR)
   (gpu->device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, build, &count, &sizes);

   struct structure structure;
   structure.scratch =
      create_buffer(gpu, sizes.buildScratchSize + SCRATCH_ALIGNMENT_B,
                    VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
   structure.storage = create_buffer(gpu, sizes.accelerationStructureSize,
                                     VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                        VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR);

   VkAccelerationStructureCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
      .buffer = structure.storage.handle,
      .size = sizes.accelerationStructureSize,
      .type = build->type,
   };
   PFN_vkCreateAccelerationStructureKHR vkCreateAccelerationStructureKHR =
      EXTENSION(gpu, vkCreateAccelerationStructureKHR);
   TRY(vkCreateAccelerationStructureKHR(gpu->device, &info, NULL, &structure.handle));
   return structure;
}

static struct structure
build(const struct gpu *gpu, const VkAccelerationStructureGeometryKHR *geometry, uint32_t count,
      struct buffer input)
{
   VkAccelerationStructureBuildGeometryInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = geometry->geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR
                 ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                 : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
      .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
      .geometryCount = 1,
      .pGeometries = geometry,
   };
   struct structure structure = create(gpu, &info, count);
   structure.input = input;

   const VkDeviceAddress scratch = buffer_address(gpu, &structure.scratch);
   info.scratchData.deviceAddress = scratch + -scratch % SCRATCH_ALIGNMENT_B;
   info.dstAccelerationStructure = structure.handle;
   const VkAccelerationStructureBuildRangeInfoKHR *range =
      &(VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = count};
   EXTENSION(gpu, vkCmdBuildAccelerationStructuresKHR)(gpu->commands, 1, &info, &range);

   VkMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR,
      .dstAccessMask = VK_ACCESS_ACCELERATION_STRUCTURE_READ_BIT_KHR,
   };
   const VkPipelineStageFlags building = VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;
   vkCmdPipelineBarrier(gpu->commands, building, building | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0,
                        1, &barrier, 0, NULL, 0, NULL);
   return structure;
}

struct structure
build_mesh(const struct gpu *gpu, const struct rings_mesh *mesh)
{
   const uint32_t vertex_count = 3 * mesh->triangle_count;
   const struct buffer vertices = upload(gpu, mesh->vertices, vertex_count * sizeof(rings_vector));
   VkAccelerationStructureGeometryKHR geometry = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
      .geometry.triangles = {
         .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
         .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
         .vertexData.deviceAddress = buffer_address(gpu, &vertices),
         .vertexStride = sizeof(rings_vector),
         .maxVertex = vertex_count - 1,
         .indexType = VK_INDEX_TYPE_NONE_KHR,
      }};
   return build(gpu, &geometry, mesh->triangle_count, vertices);
}

static VkAccelerationStructureInstanceKHR
instance_of(const struct gpu *gpu, const struct rings_object *object, const struct structure *mesh)
{
   VkAccelerationStructureDeviceAddressInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
      .accelerationStructure = mesh->handle,
   };
   VkAccelerationStructureInstanceKHR instance = {
      .mask = 0xff,
      .accelerationStructureReference =
         EXTENSION(gpu, vkGetAccelerationStructureDeviceAddressKHR)(gpu->device, &info),
   };
   for (int row = 0; row < 3; row++) {
      for (int column = 0; column < 3; column++)
         instance.transform.matrix[row][column] = object->axes[column][row];
      instance.transform.matrix[row][3] = object->place[row];
   }
   return instance;
}

struct structure
build_scene(const struct gpu *gpu, const struct rings *rings, const struct structure *meshes)
{
   VkAccelerationStructureInstanceKHR instances[RINGS_OBJECT_COUNT];
   for (int i = 0; i < RINGS_OBJECT_COUNT; i++)
      instances[i] = instance_of(gpu, &rings->objects[i], &meshes[rings->objects[i].shape]);

   const struct buffer list = upload(gpu, instances, sizeof(instances));
   VkAccelerationStructureGeometryKHR geometry = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
      .geometry.instances = {
         .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
         .data.deviceAddress = buffer_address(gpu, &list),
      }};
   return build(gpu, &geometry, RINGS_OBJECT_COUNT, list);
}

void
destroy_structure(const struct gpu *gpu, const struct structure *structure)
{
   EXTENSION(gpu, vkDestroyAccelerationStructureKHR)(gpu->device, structure->handle, NULL);
   destroy_buffer(gpu, &structure->storage);
   destroy_buffer(gpu, &structure->scratch);
   destroy_buffer(gpu, &structure->input);
}
