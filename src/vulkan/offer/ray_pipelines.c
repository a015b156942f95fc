/* SPDX-License-Identifier: MIT */

#include "src/abi/launch.h"
#include "src/vulkan/offer/offer.h"

void
valk_offer_ray_pipelines(struct valk_offer offer)
{
   offer.extensions->KHR_ray_tracing_pipeline = true;
   offer.extensions->EXT_pipeline_library_group_handles = true;
   offer.features->rayTracingPipeline = true;
   offer.features->rayTracingPipelineTraceRaysIndirect = true;
   offer.features->rayTracingPipelineTraceRaysIndirect2 = true;
   offer.features->rayTracingPipelineShaderGroupHandleCaptureReplay = true;
   offer.features->rayTracingPipelineShaderGroupHandleCaptureReplayMixed = true;
   offer.features->rayTraversalPrimitiveCulling = true;
   offer.features->pipelineLibraryGroupHandles = true;

   struct vk_properties *limits = offer.properties;
   limits->shaderGroupHandleSize = sizeof(struct valk_group_handle);
   limits->shaderGroupHandleCaptureReplaySize = sizeof(struct valk_group_handle);
   limits->shaderGroupHandleAlignment = sizeof(struct valk_group_handle);
   limits->shaderGroupBaseAlignment = sizeof(struct valk_group_handle);
   limits->maxShaderGroupStride = 1 << 20;
   limits->maxRayRecursionDepth = VALK_MAX_RAY_RECURSION;
   limits->maxRayHitAttributeSize = VALK_MAX_HIT_ATTRIBUTES_B;
   limits->maxRayDispatchInvocationCount = 1 << 30;
   limits->subgroupSupportedStages |=
      VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
      VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
      VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR;
}
