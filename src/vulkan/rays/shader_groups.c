/* SPDX-License-Identifier: MIT */
/*
 * A group's handle depends on nothing but its shaders. So a library's handles hold in each pipeline
 * that links it, and a replay gets the handles that were captured without being told.
 */

#include "src/vulkan/rays/pipeline.h"
#include "valk_entrypoints.h"

static uint64_t
id_from_hash(const uint8_t *hash)
{
   uint64_t id;
   memcpy(&id, hash, sizeof(id));
   return id | 1;
}

uint64_t
valk_stage_id(const struct valk_pipeline_stage *stage)
{
   return id_from_hash(stage->hash);
}

static uint64_t
id_of(const struct valk_rt_pipeline *pipeline, const struct valk_shader_group *group,
      VkShaderGroupShaderKHR shader)
{
   const uint32_t index = group->stages[shader];
   return index != VK_SHADER_UNUSED_KHR ? valk_stage_id(&pipeline->stages[index]) : 0;
}

struct valk_group_handle
valk_group_handle(const struct valk_rt_pipeline *pipeline, const struct valk_shader_group *group)
{
   const uint64_t pair[] = {id_of(pipeline, group, VK_SHADER_GROUP_SHADER_INTERSECTION_KHR),
                            id_of(pipeline, group, VK_SHADER_GROUP_SHADER_ANY_HIT_KHR)};
   uint8_t hash[SHA1_DIGEST_LENGTH];
   _mesa_sha1_compute(pair, sizeof(pair), hash);
   return (struct valk_group_handle){
      .main = id_of(pipeline, group, VK_SHADER_GROUP_SHADER_GENERAL_KHR)
                 ?: id_of(pipeline, group, VK_SHADER_GROUP_SHADER_CLOSEST_HIT_KHR),
      .candidate = pair[0] != 0 || pair[1] != 0 ? id_from_hash(hash) : 0,
   };
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_GetRayTracingShaderGroupHandlesKHR(VkDevice device, VkPipeline handle, uint32_t first,
                                        uint32_t count, size_t size_B, void *data)
{
   VK_FROM_HANDLE(valk_rt_pipeline, pipeline, handle);
   assert(first + count <= pipeline->group_count);
   assert(size_B >= count * sizeof(struct valk_group_handle));
   for (uint32_t i = 0; i < count; i++) {
      const struct valk_group_handle group =
         valk_group_handle(pipeline, &pipeline->groups[first + i]);
      memcpy((uint8_t *)data + i * sizeof(group), &group, sizeof(group));
   }
   return VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_GetRayTracingCaptureReplayShaderGroupHandlesKHR(VkDevice device, VkPipeline handle,
                                                     uint32_t first, uint32_t count, size_t size_B,
                                                     void *data)
{
   return valk_GetRayTracingShaderGroupHandlesKHR(device, handle, first, count, size_B, data);
}

VKAPI_ATTR VkDeviceSize VKAPI_CALL
valk_GetRayTracingShaderGroupStackSizeKHR(VkDevice device, VkPipeline handle, uint32_t group,
                                          VkShaderGroupShaderKHR shader)
{
   VK_FROM_HANDLE(valk_rt_pipeline, pipeline, handle);
   assert(group < pipeline->group_count);
   const uint32_t index = pipeline->groups[group].stages[shader];
   return index != VK_SHADER_UNUSED_KHR ? pipeline->stages[index].frame_B : 0;
}
