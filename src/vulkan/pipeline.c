/* SPDX-License-Identifier: MIT */
/* Pipelines are the runtime's. It compiles their stages together only when asked to link them. */

#include "valk_entrypoints.h"
#include "vk_common_entrypoints.h"
#include "vk_device.h"
#include "vk_log.h"

VKAPI_ATTR VkResult VKAPI_CALL
valk_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                             const VkGraphicsPipelineCreateInfo *infos,
                             const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
   VkGraphicsPipelineCreateInfo *linked = calloc(count, sizeof(*linked));
   if (linked == NULL) {
      memset(pipelines, 0, count * sizeof(VkPipeline));
      return vk_error(vk_device_from_handle(device), VK_ERROR_OUT_OF_HOST_MEMORY);
   }

   for (uint32_t i = 0; i < count; i++) {
      linked[i] = infos[i];
      linked[i].flags |= VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT;
   }

   const VkResult result =
      vk_common_CreateGraphicsPipelines(device, cache, count, linked, allocator, pipelines);
   free(linked);
   return result;
}
