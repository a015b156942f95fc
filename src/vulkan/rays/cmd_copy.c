/* SPDX-License-Identifier: MIT */
/*
 * Copies of structures, and questions about their sizes. Only the header on the GPU says how large
 * one is, so a copy gets invocations for all of the object. A build leaves no gaps, and compaction
 * is therefore a clone.
 */

#include "src/vulkan/cmd/query.h"
#include "src/vulkan/rays/builder.h"
#include "src/vulkan/rays/tree.h"
#include "valk_entrypoints.h"
#include "vk_device.h"
#include "vk_physical_device.h"

/* What serialised data starts with. The second UUID stands for this build of the driver. */
struct version {
   uint8_t driver[VK_UUID_SIZE], layout[VK_UUID_SIZE];
};

static struct version
version_of(const struct vk_device *device)
{
   struct version version;
   memcpy(version.driver, device->physical->properties.driverUUID, VK_UUID_SIZE);
   memcpy(version.layout, device->physical->properties.pipelineCacheUUID, VK_UUID_SIZE);
   return version;
}

VKAPI_ATTR void VKAPI_CALL
valk_GetDeviceAccelerationStructureCompatibilityKHR(
   VkDevice device, const VkAccelerationStructureVersionInfoKHR *info,
   VkAccelerationStructureCompatibilityKHR *compatibility)
{
   const struct version version = version_of(vk_device_from_handle(device));
   *compatibility = memcmp(info->pVersionData, &version, sizeof(version)) == 0
                       ? VK_ACCELERATION_STRUCTURE_COMPATIBILITY_COMPATIBLE_KHR
                       : VK_ACCELERATION_STRUCTURE_COMPATIBILITY_INCOMPATIBLE_KHR;
}

static uint64_t
size_of_B(VkAccelerationStructureKHR structure)
{
   return vk_acceleration_structure_from_handle(structure)->size;
}

static void
copy(VkCommandBuffer handle, uint32_t mode, uint32_t to, uint32_t from, uint64_t most_B)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   const struct {
      struct version version;
      uint32_t to, from, mode;
   } arguments = {version_of(cmd->vk.base.device), to, from, mode};
   VALK_RUN_KERNEL(cmd, VALK_KERNEL_COPY_STRUCTURE, most_B / G57_MAX_ACCESS_B, arguments);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdCopyAccelerationStructureKHR(VkCommandBuffer cmd,
                                     const VkCopyAccelerationStructureInfoKHR *info)
{
   copy(cmd, VALK_COPY_CLONE, valk_structure_address(info->dst), valk_structure_address(info->src),
        MIN2(size_of_B(info->dst), size_of_B(info->src)));
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdCopyAccelerationStructureToMemoryKHR(VkCommandBuffer cmd,
                                             const VkCopyAccelerationStructureToMemoryInfoKHR *info)
{
   copy(cmd, VALK_COPY_SERIALIZE, info->dst.deviceAddress, valk_structure_address(info->src),
        size_of_B(info->src));
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdCopyMemoryToAccelerationStructureKHR(VkCommandBuffer cmd,
                                             const VkCopyMemoryToAccelerationStructureInfoKHR *info)
{
   copy(cmd, VALK_COPY_DESERIALIZE, valk_structure_address(info->dst), info->src.deviceAddress,
        size_of_B(info->dst));
}

static uint32_t
offset_of_answer_B(VkQueryType type)
{
   switch (type) {
   case VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR:
   case VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SIZE_KHR:
      return offsetof(struct valk_bvh_header, size_B);
   case VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR:
      return offsetof(struct valk_bvh_header, serialized_size_B);
   case VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_BOTTOM_LEVEL_POINTERS_KHR:
      return offsetof(struct valk_bvh_header, instance_count);
   default:
      unreachable("no query of a structure");
   }
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdWriteAccelerationStructuresPropertiesKHR(VkCommandBuffer handle, uint32_t count,
                                                 const VkAccelerationStructureKHR *structures,
                                                 VkQueryType type, VkQueryPool pool, uint32_t first)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   const struct valk_block answers = valk_cmd_alloc(cmd, count * sizeof(uint32_t));
   if (answers.map == NULL)
      return;

   for (uint32_t i = 0; i < count; i++)
      ((uint32_t *)answers.map)[i] =
         valk_structure_address(structures[i]) + offset_of_answer_B(type);

   /* An earlier copy of these queries' results must have ended. */
   valk_cmd_barrier(cmd);
   const uint32_t arguments[] = {valk_query_address(pool, first), answers.address};
   VALK_RUN_KERNEL(cmd, VALK_KERNEL_QUERY_STRUCTURES, count, arguments);
}
