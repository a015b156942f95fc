/* SPDX-License-Identifier: MIT */
/* A ray pipeline's life: its stages and groups are gathered from its libraries, and then compiled.
 */

#include "src/vulkan/rays/pipeline.h"

#include "src/vulkan/shader/pipeline_cache.h"
#include "util/os_time.h"
#include "valk_entrypoints.h"
#include "vk_alloc.h"
#include "vk_device.h"
#include "vk_log.h"

static void
drop_nir(struct vk_device *device, struct valk_rt_pipeline *pipeline)
{
   for (uint32_t i = 0; i < pipeline->stage_count; i++) {
      if (pipeline->stages[i].nir != NULL)
         vk_pipeline_cache_object_unref(device, &pipeline->stages[i].nir->base);
      pipeline->stages[i].nir = NULL;
   }
}

static struct valk_rt_pipeline *
from_vk(struct vk_pipeline *pipeline)
{
   return container_of(pipeline, struct valk_rt_pipeline, vk);
}

static void
destroy(struct vk_device *device, struct vk_pipeline *vk_pipeline,
        const VkAllocationCallbacks *allocator)
{
   struct valk_rt_pipeline *pipeline = from_vk(vk_pipeline);
   drop_nir(device, pipeline);
   if (pipeline->kernel != NULL)
      vk_shader_destroy(device, &pipeline->kernel->vk, &device->alloc);
   vk_pipeline_free(device, allocator, vk_pipeline);
}

static VkResult
get_executables(struct vk_device *device, struct vk_pipeline *pipeline, uint32_t *count,
                VkPipelineExecutablePropertiesKHR *properties)
{
   if (from_vk(pipeline)->kernel == NULL) {
      *count = 0;
      return VK_SUCCESS;
   }

   const VkResult result =
      valk_get_executables(device, &from_vk(pipeline)->kernel->vk, count, properties);
   for (uint32_t i = 0; properties != NULL && i < *count; i++)
      properties[i].stages = pipeline->stages;
   return result;
}

static VkResult
get_statistics(struct vk_device *device, struct vk_pipeline *pipeline, uint32_t executable,
               uint32_t *count, VkPipelineExecutableStatisticKHR *statistics)
{
   return valk_get_statistics(device, &from_vk(pipeline)->kernel->vk, executable, count,
                              statistics);
}

static VkResult
get_representations(struct vk_device *device, struct vk_pipeline *pipeline, uint32_t executable,
                    uint32_t *count, VkPipelineExecutableInternalRepresentationKHR *representations)
{
   return valk_get_representations(device, &from_vk(pipeline)->kernel->vk, executable, count,
                                   representations);
}

static const struct vk_pipeline_ops pipeline_ops = {
   .destroy = destroy,
   .get_executable_properties = get_executables,
   .get_executable_statistics = get_statistics,
   .get_internal_representations = get_representations,
   .cmd_bind = valk_bind_ray_pipeline,
};

/* The behaviours are numbered from the weakest. */
static void
strengthen(struct vk_pipeline_robustness_state *to, const struct vk_pipeline_robustness_state *from)
{
   to->storage_buffers = MAX2(to->storage_buffers, from->storage_buffers);
   to->uniform_buffers = MAX2(to->uniform_buffers, from->uniform_buffers);
   to->images = MAX2(to->images, from->images);
}

static void
add_own(struct valk_rt_pipeline *pipeline, const VkRayTracingPipelineCreateInfoKHR *info)
{
   for (uint32_t i = 0; i < info->stageCount; i++) {
      struct vk_pipeline_robustness_state robustness = {0};
      vk_pipeline_robustness_state_fill(pipeline->vk.base.device, &robustness, info->pNext,
                                        info->pStages[i].pNext);
      strengthen(&pipeline->robustness, &robustness);
      vk_pipeline_hash_shader_stage(pipeline->vk.flags, &info->pStages[i], &robustness,
                                    pipeline->stages[pipeline->stage_count++].hash);
      pipeline->vk.stages |= info->pStages[i].stage;
   }

   for (const VkRayTracingShaderGroupCreateInfoKHR *group = info->pGroups;
        pipeline->group_count < info->groupCount; group++) {
      const bool is_general = group->type == VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR;
      const bool is_procedural =
         group->type == VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
      pipeline->groups[pipeline->group_count++] = (struct valk_shader_group){{
         is_general ? group->generalShader : VK_SHADER_UNUSED_KHR,
         is_general ? VK_SHADER_UNUSED_KHR : group->closestHitShader,
         is_general ? VK_SHADER_UNUSED_KHR : group->anyHitShader,
         is_procedural ? group->intersectionShader : VK_SHADER_UNUSED_KHR,
      }};
   }
}

static void
add_library(struct valk_rt_pipeline *pipeline, const struct valk_rt_pipeline *library)
{
   for (uint32_t i = 0; i < library->group_count; i++) {
      struct valk_shader_group group = library->groups[i];
      for (size_t s = 0; s < ARRAY_SIZE(group.stages); s++)
         group.stages[s] += group.stages[s] != VK_SHADER_UNUSED_KHR ? pipeline->stage_count : 0;
      pipeline->groups[pipeline->group_count++] = group;
   }

   for (uint32_t i = 0; i < library->stage_count; i++) {
      pipeline->stages[pipeline->stage_count++] = library->stages[i];
      vk_pipeline_cache_object_ref(&library->stages[i].nir->base);
   }
   strengthen(&pipeline->robustness, &library->robustness);
   pipeline->vk.stages |= library->vk.stages;
}

static bool
has_dynamic_stack(const VkPipelineDynamicStateCreateInfo *dynamic)
{
   for (uint32_t i = 0; dynamic != NULL && i < dynamic->dynamicStateCount; i++) {
      if (dynamic->pDynamicStates[i] == VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR)
         return true;
   }
   return false;
}

/* Returns NULL if memory runs out. */
static struct valk_rt_pipeline *
gather(struct vk_device *device, const VkRayTracingPipelineCreateInfoKHR *info,
       const VkAllocationCallbacks *allocator)
{
   const VkPipelineLibraryCreateInfoKHR libraries =
      info->pLibraryInfo != NULL ? *info->pLibraryInfo : (VkPipelineLibraryCreateInfoKHR){0};
   size_t stage_count = info->stageCount, group_count = info->groupCount;
   for (uint32_t i = 0; i < libraries.libraryCount; i++) {
      stage_count += valk_rt_pipeline_from_handle(libraries.pLibraries[i])->stage_count;
      group_count += valk_rt_pipeline_from_handle(libraries.pLibraries[i])->group_count;
   }

   struct valk_rt_pipeline *pipeline =
      vk_pipeline_zalloc(device, &pipeline_ops, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
                         vk_rt_pipeline_create_flags(info), allocator,
                         sizeof(*pipeline) + stage_count * sizeof(*pipeline->stages) +
                            group_count * sizeof(*pipeline->groups));
   if (pipeline == NULL)
      return NULL;

   pipeline->stages = (struct valk_pipeline_stage *)(pipeline + 1);
   pipeline->groups = (struct valk_shader_group *)(pipeline->stages + stage_count);
   pipeline->max_recursion = MIN2(info->maxPipelineRayRecursionDepth, VALK_MAX_RAY_RECURSION);
   pipeline->has_dynamic_stack = has_dynamic_stack(info->pDynamicState);
   add_own(pipeline, info);
   for (uint32_t i = 0; i < libraries.libraryCount; i++)
      add_library(pipeline, valk_rt_pipeline_from_handle(libraries.pLibraries[i]));
   return pipeline;
}

/* The stages are compiled as one, so none has a time of its own. */
static void
give_feedback(const void *chain, bool hit_own_cache, int64_t duration_ns)
{
   const VkPipelineCreationFeedbackCreateInfo *feedback =
      vk_find_struct_const(chain, PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
   if (feedback == NULL)
      return;

   *feedback->pPipelineCreationFeedback = (VkPipelineCreationFeedback){
      VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT |
         (hit_own_cache ? VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT : 0),
      duration_ns,
   };
   for (uint32_t i = 0; i < feedback->pipelineStageCreationFeedbackCount; i++)
      feedback->pPipelineStageCreationFeedbacks[i] = (VkPipelineCreationFeedback){0};
}

static VkResult
create(struct vk_device *device, struct vk_pipeline_cache *cache,
       const VkRayTracingPipelineCreateInfoKHR *info, const VkAllocationCallbacks *allocator,
       VkPipeline *handle)
{
   const int64_t start_ns = os_time_get_nano();
   struct valk_rt_pipeline *pipeline = gather(device, info, allocator);
   if (pipeline == NULL)
      return vk_error(device, VK_ERROR_OUT_OF_HOST_MEMORY);

   bool was_cached = false;
   const VkResult result =
      valk_finish_ray_pipeline(pipeline, info, cache ?: device->mem_cache, &was_cached);
   if (result != VK_SUCCESS) {
      destroy(device, &pipeline->vk, allocator);
      return result;
   }

   if (pipeline->kernel != NULL)
      drop_nir(device, pipeline);
   give_feedback(info->pNext, was_cached && cache != NULL, os_time_get_nano() - start_ns);
   *handle = valk_rt_pipeline_to_handle(pipeline);
   return VK_SUCCESS;
}

/* One kernel is one thread's work, so there is nothing to gain by deferring it. */
VKAPI_ATTR VkResult VKAPI_CALL
valk_CreateRayTracingPipelinesKHR(VkDevice device, VkDeferredOperationKHR operation,
                                  VkPipelineCache cache, uint32_t count,
                                  const VkRayTracingPipelineCreateInfoKHR *infos,
                                  const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
   valk_open_disk_cache(device);
   memset(pipelines, 0, count * sizeof(VkPipeline));

   VkResult outcome = VK_SUCCESS;
   for (uint32_t i = 0; i < count; i++) {
      const VkResult result =
         create(vk_device_from_handle(device), vk_pipeline_cache_from_handle(cache), &infos[i],
                allocator, &pipelines[i]);
      outcome = result ?: outcome;
      if (result < 0 || (result > 0 && (vk_rt_pipeline_create_flags(&infos[i]) &
                                        VK_PIPELINE_CREATE_2_EARLY_RETURN_ON_FAILURE_BIT)))
         break;
   }
   return valk_explain_translation(outcome)
             ?: operation != VK_NULL_HANDLE ? VK_OPERATION_NOT_DEFERRED_KHR
                                            : VK_SUCCESS;
}
