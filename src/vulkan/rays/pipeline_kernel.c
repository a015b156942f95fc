/* SPDX-License-Identifier: MIT */
/*
 * Compiles a ray pipeline. A cache holds each stage's NIR, and for each pipeline the frames of its
 * stages and then its kernel.
 */

#include "compiler/nir/nir_serialize.h"
#include "compiler/spirv/spirv.h"
#include "src/compiler/diagnostic.h"
#include "src/compiler/ray_pipeline.h"
#include "src/host/allocation_scope.h"
#include "src/vulkan/rays/pipeline.h"
#include "src/vulkan/shader/ycbcr.h"
#include "vk_descriptor_set_layout.h"
#include "vk_device.h"
#include "vk_log.h"
#include "vk_pipeline_layout.h"

struct compilation {
   struct vk_device *device;
   struct valk_rt_pipeline *pipeline;
   struct vk_pipeline_cache *cache; /* or NULL */
   struct vk_shader_compile_info info;
   blake3_hash hash;

   struct valk_shader_key key;
   uint8_t dynamic_buffer_counts[VALK_MAX_SETS];
   struct valk_binary *binary;
   struct valk_diagnostic diagnostic;
};

static bool
is_library(const struct valk_rt_pipeline *pipeline)
{
   return pipeline->vk.flags & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR;
}

static bool
may_compile(const struct valk_rt_pipeline *pipeline)
{
   return !(pipeline->vk.flags & VK_PIPELINE_CREATE_2_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);
}

static uint32_t
ray_flags_of(const struct valk_rt_pipeline *pipeline)
{
   const VkPipelineCreateFlags2 flags = pipeline->vk.flags;
   return (flags & VK_PIPELINE_CREATE_2_RAY_TRACING_SKIP_TRIANGLES_BIT_KHR
              ? SpvRayFlagsSkipTrianglesKHRMask
              : 0) |
          (flags & VK_PIPELINE_CREATE_2_RAY_TRACING_SKIP_AABBS_BIT_KHR ? SpvRayFlagsSkipAABBsKHRMask
                                                                       : 0);
}

static void
hash_pipeline(struct compilation *c)
{
   const struct valk_rt_pipeline *pipeline = c->pipeline;
   const uint32_t settings[] = {
      is_library(pipeline),    ray_flags_of(pipeline),      pipeline->max_recursion,
      pipeline->stage_count,   pipeline->has_dynamic_stack, pipeline->group_count,
      c->key.null_descriptors, c->key.view_min_lod,
   };

   struct mesa_blake3 hash;
   _mesa_blake3_init(&hash);
   _mesa_blake3_update(&hash, settings, sizeof(settings));
   _mesa_blake3_update(&hash, pipeline->groups, pipeline->group_count * sizeof(*pipeline->groups));
   for (uint32_t i = 0; i < pipeline->stage_count; i++)
      _mesa_blake3_update(&hash, pipeline->stages[i].hash, sizeof(pipeline->stages[i].hash));
   for (uint32_t set = 0; set < c->info.set_layout_count; set++) {
      static const blake3_hash none;
      const struct vk_descriptor_set_layout *layout = c->info.set_layouts[set];
      _mesa_blake3_update(&hash, layout != NULL ? layout->blake3 : none, sizeof(none));
   }
   _mesa_blake3_final(&hash, c->hash);
}

static struct vk_raw_data_cache_object *
as_bytes(struct vk_pipeline_cache_object *object)
{
   return object != NULL ? container_of(object, struct vk_raw_data_cache_object, base) : NULL;
}

static struct vk_raw_data_cache_object *
look_up(const struct compilation *c, const void *key, size_t key_B, bool *was_in_memory)
{
   return as_bytes(c->cache != NULL ? vk_pipeline_cache_lookup_object(c->cache, key, key_B,
                                                                      &vk_raw_data_cache_object_ops,
                                                                      was_in_memory)
                                    : NULL);
}

/* Finishes the blob. Returns NULL if memory runs out. */
static struct vk_raw_data_cache_object *
keep(const struct compilation *c, const void *key, size_t key_B, struct blob *blob)
{
   struct vk_raw_data_cache_object *bytes =
      blob->out_of_memory
         ? NULL
         : vk_raw_data_cache_object_create(c->device, key, key_B, blob->data, blob->size);
   blob_finish(blob);
   return bytes != NULL && c->cache != NULL
             ? as_bytes(vk_pipeline_cache_add_object(c->cache, &bytes->base))
             : bytes;
}

struct serialization {
   const nir_shader *nir;
   struct blob blob;
};

static void
serialize(void *data)
{
   struct serialization *serialization = data;
   blob_init(&serialization->blob);
   nir_serialize(&serialization->blob, serialization->nir, false);
}

static VkResult
translate(const struct compilation *c, const VkPipelineShaderStageCreateInfo *info,
          struct valk_pipeline_stage *stage)
{
   /* The runtime keeps its own form of other stages' NIR under the same kind of hash. */
   uint8_t key[sizeof(stage->hash) + 1] = {0};
   memcpy(key, stage->hash, sizeof(stage->hash));
   stage->nir = look_up(c, key, sizeof(key), NULL);
   if (stage->nir != NULL)
      return VK_SUCCESS;
   if (!may_compile(c->pipeline))
      return VK_PIPELINE_COMPILE_REQUIRED;

   nir_shader *nir;
   const VkResult result = vk_pipeline_shader_stage_to_nir(c->device, c->pipeline->vk.flags, info,
                                                           NULL, valk_nir_options(), NULL, &nir);
   if (result != VK_SUCCESS)
      return result;

   struct serialization serialization = {nir};
   if (valk_run_in_scope(serialize, &serialization, nir))
      stage->nir = keep(c, key, sizeof(key), &serialization.blob);
   return stage->nir != NULL ? VK_SUCCESS : vk_error(c->device, VK_ERROR_OUT_OF_HOST_MEMORY);
}

static struct valk_ray_shader *
read_shaders(const struct compilation *c, void *mem_ctx)
{
   const struct valk_rt_pipeline *pipeline = c->pipeline;
   struct valk_ray_shader *shaders =
      ralloc_array(mem_ctx, struct valk_ray_shader, pipeline->stage_count);
   for (uint32_t i = 0; i < pipeline->stage_count; i++) {
      const struct valk_pipeline_stage *stage = &pipeline->stages[i];
      struct blob_reader blob;
      blob_reader_init(&blob, stage->nir->data, stage->nir->data_size);
      shaders[i] = (struct valk_ray_shader){nir_deserialize(mem_ctx, valk_nir_options(), &blob),
                                            valk_stage_id(stage)};
      valk_lower_ycbcr(shaders[i].nir, &c->info);
   }
   return shaders;
}

/* Returns how many there are. */
static uint32_t
list_candidates(const struct valk_rt_pipeline *pipeline, struct valk_candidate_group *candidates)
{
   static_assert(VALK_NO_RAY_SHADER == VK_SHADER_UNUSED_KHR,
                 "the indices are passed on as they are");
   uint32_t count = 0;
   for (uint32_t i = 0; i < pipeline->group_count; i++) {
      const struct valk_shader_group *group = &pipeline->groups[i];
      candidates[count] = (struct valk_candidate_group){
         valk_group_handle(pipeline, group).candidate,
         group->stages[VK_SHADER_GROUP_SHADER_INTERSECTION_KHR],
         group->stages[VK_SHADER_GROUP_SHADER_ANY_HIT_KHR],
      };
      count += candidates[count].id != 0;
   }
   return count;
}

static void
run_compiler(void *data)
{
   struct compilation *c = data;
   struct valk_rt_pipeline *pipeline = c->pipeline;
   struct valk_candidate_group *candidates =
      ralloc_array(NULL, struct valk_candidate_group, pipeline->group_count);
   struct valk_ray_pipeline source = {
      .shaders = read_shaders(c, candidates),
      .shader_count = pipeline->stage_count,
      .candidates = candidates,
      .candidate_count = list_candidates(pipeline, candidates),
      .max_recursion = pipeline->max_recursion,
      .ray_flags = ray_flags_of(pipeline),
      .has_dynamic_stack = pipeline->has_dynamic_stack,
   };

   if (is_library(pipeline))
      valk_measure_ray_stages(&source, &c->key);
   else
      valk_compile_ray_pipeline(&source, &c->key, &c->binary, &c->diagnostic);
   for (uint32_t i = 0; i < pipeline->stage_count; i++)
      pipeline->stages[i].frame_B = source.shaders[i].frame_B;
   ralloc_free(candidates);
}

static VkResult
compile(struct compilation *c)
{
   if (!valk_run_in_scope(run_compiler, c, NULL))
      valk_diagnose_scope(&c->diagnostic);
   if (c->diagnostic.status != VALK_OK)
      return valk_report_refusal(c->device, &c->diagnostic);
   if (is_library(c->pipeline))
      return VK_SUCCESS;

   struct vk_shader *kernel = NULL;
   const VkResult result = valk_create_shader(c->device, c->binary, c->dynamic_buffer_counts,
                                              &c->device->alloc, &kernel);
   c->pipeline->kernel = (struct valk_shader *)kernel;
   return result;
}

/* A cache that cannot take it is no error. With the count, no entry is empty. */
static void
write_entry(const struct compilation *c)
{
   const struct valk_rt_pipeline *pipeline = c->pipeline;
   struct blob blob;
   blob_init(&blob);
   blob_write_uint32(&blob, pipeline->stage_count);
   for (uint32_t i = 0; i < pipeline->stage_count; i++)
      blob_write_uint32(&blob, pipeline->stages[i].frame_B);
   if (pipeline->kernel != NULL)
      valk_serialize_shader(c->device, &pipeline->kernel->vk, &blob);

   struct vk_raw_data_cache_object *entry = keep(c, c->hash, sizeof(c->hash), &blob);
   if (entry != NULL)
      vk_pipeline_cache_object_unref(c->device, &entry->base);
}

static bool
read_entry(struct compilation *c, bool *was_in_memory)
{
   struct valk_rt_pipeline *pipeline = c->pipeline;
   struct vk_raw_data_cache_object *entry = look_up(c, c->hash, sizeof(c->hash), was_in_memory);
   if (entry == NULL)
      return false;

   struct blob_reader blob;
   blob_reader_init(&blob, entry->data, entry->data_size);
   ASSERTED const uint32_t count = blob_read_uint32(&blob);
   assert(count == pipeline->stage_count);
   for (uint32_t i = 0; i < pipeline->stage_count; i++)
      pipeline->stages[i].frame_B = blob_read_uint32(&blob);

   struct vk_shader *kernel = NULL;
   const bool is_read =
      is_library(pipeline) ||
      valk_deserialize_shader(c->device, &blob, 0, &c->device->alloc, &kernel) == VK_SUCCESS;
   pipeline->kernel = (struct valk_shader *)kernel;
   vk_pipeline_cache_object_unref(c->device, &entry->base);
   *was_in_memory &= is_read;
   return is_read;
}

VkResult
valk_finish_ray_pipeline(struct valk_rt_pipeline *pipeline,
                         const VkRayTracingPipelineCreateInfoKHR *info,
                         struct vk_pipeline_cache *cache, bool *was_cached)
{
   VK_FROM_HANDLE(vk_pipeline_layout, layout, info->layout);
   struct compilation c = {pipeline->vk.base.device, pipeline, cache};
   c.info = (struct vk_shader_compile_info){.robustness = &pipeline->robustness,
                                            .set_layout_count = layout->set_count,
                                            .set_layouts = layout->set_layouts};
   valk_describe_shader(c.device, &c.info, &c.key, c.dynamic_buffer_counts);
   hash_pipeline(&c);

   const bool is_done = read_entry(&c, was_cached);
   if (is_done && !is_library(pipeline))
      return VK_SUCCESS;
   if (!is_done && !may_compile(pipeline))
      return VK_PIPELINE_COMPILE_REQUIRED;

   VkResult result = VK_SUCCESS;
   for (uint32_t i = 0; i < info->stageCount && result == VK_SUCCESS; i++)
      result = translate(&c, &info->pStages[i], &pipeline->stages[i]);
   if (result != VK_SUCCESS || is_done)
      return result;

   result = compile(&c);
   if (result == VK_SUCCESS && cache != NULL)
      write_entry(&c);
   return result;
}
