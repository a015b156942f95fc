/* SPDX-License-Identifier: MIT */
/* Builds an acceleration structure, which compiles the builder's kernels, and asks for its size. */

#include <string.h>

#include "src/abi/bvh.h"
#include "tests/vulkan/faults/program.h"

/* Where things are in the buffer. */
enum {
   BOXES_B = 0,
   STRUCTURE_B = 256,
   SCRATCH_B = 1024,
};

static const VkAabbPositionsKHR boxes[] = {{0, 1, 2, 3, 4, 5}, {1, 1, 1, 9, 2, 2}};

static VkAccelerationStructureKHR structure;
static VkQueryPool sizes;

static void
record_build(VkCommandBuffer cmd)
{
   const VkDeviceAddress buffer = VK(GetBufferDeviceAddress)(
      program.device, &(VkBufferDeviceAddressInfo){VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                                   NULL, program.buffer});
   const VkAccelerationStructureGeometryKHR geometry = {
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometryType = VK_GEOMETRY_TYPE_AABBS_KHR,
      .geometry.aabbs = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
                         NULL,
                         {buffer + BOXES_B},
                         sizeof(boxes[0])},
   };
   const VkAccelerationStructureBuildGeometryInfoKHR info = {
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
      .flags = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR,
      .dstAccelerationStructure = structure,
      .geometryCount = 1,
      .pGeometries = &geometry,
      .scratchData = {buffer + SCRATCH_B},
   };
   const VkAccelerationStructureBuildRangeInfoKHR all = {COUNT_OF(boxes)}, *ranges = &all;

   VK(CmdResetQueryPool)(cmd, sizes, 0, 1);
   VK(CmdBuildAccelerationStructuresKHR)(cmd, 1, &info, &ranges);
   record_barrier(cmd);
   VK(CmdWriteAccelerationStructuresPropertiesKHR)
   (cmd, 1, &structure, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR, sizes, 0);
   record_barrier(cmd);
}

void
structures_workload(void)
{
   uint8_t *bytes = (uint8_t *)program.words;
   memcpy(bytes + BOXES_B, boxes, sizeof(boxes));
   structure = CREATE(AccelerationStructureKHR,
                      &(VkAccelerationStructureCreateInfoKHR){
                         VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR, NULL, 0,
                         program.buffer, STRUCTURE_B, SCRATCH_B - STRUCTURE_B,
                         VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR});
   sizes =
      CREATE(QueryPool,
             &(VkQueryPoolCreateInfo){VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, NULL, 0,
                                      VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR, 1});

   VkCommandBuffer cmd = record(record_build, NULL);
   TRY(QueueSubmit, program.queue, 1,
       &(VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                       .pCommandBuffers = &cmd},
       VK_NULL_HANDLE);
   TRY(QueueWaitIdle, program.queue);

   uint32_t size_B;
   TRY(GetQueryPoolResults, program.device, sizes, 0, 1, sizeof(size_B), &size_B, sizeof(size_B),
       0);
   CHECK_EQ(size_B, VALK_BVH_HEADER_B + VALK_BVH_BRANCH_B + 2 * VALK_BVH_PRIMITIVE_B);
   CHECK_BYTES(bytes + STRUCTURE_B + VALK_BVH_BOUNDS_OFFSET, ((float[]){0, 1, 1, 9, 4, 5}),
               sizeof(boxes[0]));
}
