/* SPDX-License-Identifier: MIT */
/* Turns the stages that the runtime hands over into shaders, and binds them. */

#include "src/vulkan/shader/shader.h"

#include "compiler/spirv/nir_spirv.h"
#include "src/compiler/diagnostic.h"
#include "src/host/allocation_scope.h"
#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/device.h"
#include "src/vulkan/resource/descriptor_layout.h"
#include "src/vulkan/shader/graphics_key.h"
#include "src/vulkan/shader/ycbcr.h"
#include "vk_log.h"
#include "vk_pipeline.h"

static const nir_shader_compiler_options *
get_nir_options(struct vk_physical_device *physical, gl_shader_stage stage,
                const struct vk_pipeline_robustness_state *robustness)
{
   return valk_nir_options();
}

/* The runtime only passes these on to vk_spirv_to_nir. */
static struct spirv_to_nir_options
get_spirv_options(struct vk_physical_device *physical, gl_shader_stage stage,
                  const struct vk_pipeline_robustness_state *robustness)
{
   return (struct spirv_to_nir_options){0};
}

static void
destroy(struct vk_device *device, struct vk_shader *vk_shader,
        const VkAllocationCallbacks *allocator)
{
   struct valk_shader *shader = container_of(vk_shader, struct valk_shader, vk);
   valk_program_finish(&valk_device_from_vk(device)->code_heap, &shader->program);
   valk_free_variants(shader);
   simple_mtx_destroy(&shader->variants_lock);
   vk_shader_free(device, allocator, vk_shader);
}

static const struct vk_shader_ops shader_ops = {
   .destroy = destroy,
   .serialize = valk_serialize_shader,
   .get_executable_properties = valk_get_executables,
   .get_executable_statistics = valk_get_statistics,
   .get_executable_internal_representations = valk_get_representations,
};

VkResult
valk_create_shader(struct vk_device *device, struct valk_binary *binary,
                   const uint8_t *dynamic_buffer_counts, const VkAllocationCallbacks *allocator,
                   struct vk_shader **shader_out)
{
   struct valk_shader *shader =
      vk_shader_zalloc(device, &shader_ops, binary->info.stage, allocator, sizeof(*shader));
   if (shader == NULL) {
      valk_binary_destroy(binary);
      return vk_error(device, VK_ERROR_OUT_OF_HOST_MEMORY);
   }

   simple_mtx_init(&shader->variants_lock, mtx_plain);
   const VkResult result =
      valk_program_init(&valk_device_from_vk(device)->code_heap, binary, &shader->program);
   if (result != VK_SUCCESS) {
      destroy(device, &shader->vk, allocator);
      return vk_error(device, result);
   }

   memcpy(shader->dynamic_buffer_counts, dynamic_buffer_counts, VALK_MAX_SETS);
   *shader_out = &shader->vk;
   return VK_SUCCESS;
}

static enum valk_robustness
buffer_robustness(VkPipelineRobustnessBufferBehaviorEXT behavior)
{
   return behavior == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT ? VALK_ROBUST_NONE
          : behavior == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT
             ? VALK_ROBUST_1
             : VALK_ROBUST_2;
}

/* A vertex shader's binary holds its key, and must not differ by a feature that it cannot use. */
static bool
has_textures(nir_shader *nir)
{
   nir_foreach_uniform_variable(variable, nir)
      return true;
   return false;
}

/* The runtime leaves shader objects without the robustness that their device has enabled. */
static void
describe_robustness(const struct vk_device *device, const struct vk_shader_compile_info *info,
                    struct valk_shader_key *key)
{
   struct vk_pipeline_robustness_state robustness = *info->robustness;
   if (info->robustness == &vk_robustness_disabled)
      vk_pipeline_robustness_state_fill(device, &robustness, NULL, NULL);

   key->uniform_buffers = buffer_robustness(robustness.uniform_buffers);
   key->storage_buffers = buffer_robustness(robustness.storage_buffers);
   key->vertex_inputs = buffer_robustness(robustness.vertex_inputs);
   key->images = robustness.images == VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED_EXT
                    ? VALK_ROBUST_NONE
                    : VALK_ROBUST_2;
   key->null_descriptors = device->enabled_features.nullDescriptor;
   key->view_min_lod =
      device->enabled_features.minLod && (info->nir == NULL || has_textures(info->nir));
}

/* A library may lack the layouts of sets that its stage does not use. */
static void
describe_sets(const struct vk_shader_compile_info *info, struct valk_shader_key *key,
              uint8_t dynamic_buffer_counts[VALK_MAX_SETS])
{
   uint32_t dynamic_slot = VALK_FIRST_DYNAMIC_SLOT;
   for (uint32_t set = 0; set < MIN2(info->set_layout_count, VALK_MAX_SETS); set++) {
      if (info->set_layouts[set] == NULL)
         continue;

      const struct valk_descriptor_layout *layout =
         valk_descriptor_layout_from_vk(info->set_layouts[set]);
      key->sets[set] = layout->map;
      key->sets[set].first_dynamic_slot = dynamic_slot;
      dynamic_buffer_counts[set] = layout->dynamic_buffer_count;
      dynamic_slot += layout->dynamic_buffer_count;
   }
}

void
valk_describe_shader(const struct vk_device *device, const struct vk_shader_compile_info *info,
                     struct valk_shader_key *key, uint8_t dynamic_buffer_counts[VALK_MAX_SETS])
{
   describe_robustness(device, info, key);
   describe_sets(info, key, dynamic_buffer_counts);
   key->dispatch_base = info->flags & VK_SHADER_CREATE_DISPATCH_BASE_BIT_EXT;
   key->runs_pilots = key->places_large_arrays = true;
}

struct stage {
   nir_shader *nir;
   struct valk_shader_key key;
   uint8_t dynamic_buffer_counts[VALK_MAX_SETS];
   struct valk_binary *binary;
};

/* The stages of a pipeline, a library or a set of shader objects, in order. */
struct compilation {
   uint32_t count;
   const struct vk_shader_compile_info *infos;
   struct stage stages[MESA_SHADER_FRAGMENT + 1];
   enum valk_status status;
   struct valk_diagnostic diagnostic;
};

static void
describe_stage(const struct vk_device *device, const struct vk_shader_compile_info *info,
               const struct valk_graphics_key *graphics, struct stage *stage)
{
   struct valk_shader_key *key = &stage->key;
   stage->nir = info->nir;
   valk_describe_shader(device, info, key, stage->dynamic_buffer_counts);

   key->is_separate = graphics->is_separate;
   if (info->stage == MESA_SHADER_FRAGMENT)
      memcpy(&key->fragment, &graphics->fragment, sizeof(key->fragment));
   if (info->stage == MESA_SHADER_VERTEX) {
      memcpy(&key->vertex, &graphics->vertex, sizeof(key->vertex));
      key->vertex.writes_records =
         info->next_stage_mask != 0 && !(info->next_stage_mask & VK_SHADER_STAGE_FRAGMENT_BIT);
      key->vertex.may_write_records &= !key->vertex.writes_records;
   }
}

static void
run_compiler(void *data)
{
   struct compilation *c = data;
   struct stage *first = &c->stages[0], *second = &c->stages[1];
   for (uint32_t i = 0; i < c->count; i++)
      valk_lower_ycbcr(c->stages[i].nir, &c->infos[i]);

   if (first->nir->info.stage == MESA_SHADER_VERTEX && !first->key.is_separate) {
      c->status = valk_compile_stages(&(struct valk_stage_source){first->nir, &first->key},
                                      &(struct valk_stage_source){second->nir, &second->key},
                                      &first->binary, &second->binary, &c->diagnostic);
      return;
   }

   for (uint32_t i = c->count - 1; i > 0; i--)
      valk_link_varyings(c->stages[i - 1].nir, c->stages[i].nir);
   for (struct stage *stage = first; stage < first + c->count && c->status == VALK_OK; stage++)
      c->status = valk_compile_nir(stage->nir, &stage->key, NULL, &stage->binary, &c->diagnostic);
   for (struct stage *stage = first; stage < first + c->count && c->status != VALK_OK; stage++)
      valk_binary_destroy(stage->binary);
}

/* Frees the NIR. */
static VkResult
make_binaries(struct vk_device *device, struct compilation *c)
{
   /* No shader can own another, since compiling one may free all that it owns. */
   void *shaders = ralloc_context(NULL);
   for (uint32_t i = 0; i < c->count; i++) {
      if (shaders != NULL)
         ralloc_steal(shaders, c->stages[i].nir);
      else
         ralloc_free(c->stages[i].nir);
   }
   if (shaders == NULL)
      return vk_error(device, VK_ERROR_OUT_OF_HOST_MEMORY);

   if (!valk_run_in_scope(run_compiler, c, shaders))
      c->status = valk_diagnose_scope(&c->diagnostic);
   return c->status == VALK_OK ? VK_SUCCESS : valk_report_refusal(device, &c->diagnostic);
}

static VkResult
create_shaders(struct vk_device *device, struct compilation *c,
               const VkAllocationCallbacks *allocator, struct vk_shader **shaders)
{
   for (uint32_t i = 0; i < c->count; i++) {
      const VkResult result = valk_create_shader(
         device, c->stages[i].binary, c->stages[i].dynamic_buffer_counts, allocator, &shaders[i]);
      if (result == VK_SUCCESS)
         continue;

      for (uint32_t made = 0; made < i; made++)
         destroy(device, shaders[made], allocator);
      for (uint32_t left = i + 1; left < c->count; left++)
         valk_binary_destroy(c->stages[left].binary);
      return result;
   }
   return VK_SUCCESS;
}

/* `state` is NULL for a compute shader and for shader objects. */
static VkResult
compile(struct vk_device *device, uint32_t count, struct vk_shader_compile_info *infos,
        const struct vk_graphics_pipeline_state *state, const VkAllocationCallbacks *allocator,
        struct vk_shader **shaders)
{
   VkShaderStageFlags stages = 0;
   for (uint32_t i = 0; i < count; i++)
      stages |= mesa_to_vk_shader_stage(infos[i].stage);

   nir_shader *fragment = stages & VK_SHADER_STAGE_FRAGMENT_BIT ? infos[count - 1].nir : NULL;
   const bool may_link = infos->stage == MESA_SHADER_VERTEX && valk_can_link(infos->nir, fragment);
   struct valk_graphics_key graphics;
   valk_get_graphics_key(state, stages, may_link, &graphics);

   /* A vertex shader may keep its key as bytes, which must not differ from run to run. */
   struct compilation c;
   memset(&c, 0, sizeof(c));
   c.count = count;
   c.infos = infos;
   for (uint32_t i = 0; i < count; i++)
      describe_stage(device, &infos[i], &graphics, &c.stages[i]);
   return make_binaries(device, &c) ?: create_shaders(device, &c, allocator, shaders);
}

static void
bind(struct vk_command_buffer *vk_cmd, uint32_t count, const gl_shader_stage *stages,
     struct vk_shader **const shaders)
{
   struct valk_cmd_state *state = container_of(vk_cmd, struct valk_cmd_buffer, vk)->state;
   struct valk_graphics_state *graphics = &state->graphics;

   for (uint32_t i = 0; i < count; i++) {
      const struct valk_shader *shader = (const struct valk_shader *)shaders[i];
      if (stages[i] == MESA_SHADER_COMPUTE) {
         valk_bind_shader(&state->compute_bindings, &state->compute_shader, shader);
      } else if (stages[i] == MESA_SHADER_VERTEX) {
         valk_bind_shader(&graphics->bindings, &graphics->vertex_shader, shader);
         graphics->dirty |= VALK_DIRTY_SHADERS;
      } else if (stages[i] == MESA_SHADER_FRAGMENT) {
         graphics->fragment_shader = shader;
         graphics->dirty |= VALK_DIRTY_SHADERS;
      } else if (stages[i] <= MESA_SHADER_GEOMETRY) {
         graphics->later_shaders[stages[i]] = shader;
         graphics->later_stages &= ~BITFIELD_BIT(stages[i]);
         graphics->later_stages |= shader != NULL ? BITFIELD_BIT(stages[i]) : 0;
         graphics->dirty |= VALK_DIRTY_SHADERS;
      }
   }
}

static void
hash_graphics_state(struct vk_physical_device *physical,
                    const struct vk_graphics_pipeline_state *state, VkShaderStageFlags stages,
                    blake3_hash hash)
{
   struct valk_graphics_key key;
   valk_get_graphics_key(state, stages, true, &key);
   _mesa_blake3_compute(&key, sizeof(key), hash);
}

const struct vk_device_shader_ops valk_device_shader_ops = {
   .get_nir_options = get_nir_options,
   .get_spirv_options = get_spirv_options,
   .hash_graphics_state = hash_graphics_state,
   .compile = compile,
   .deserialize = valk_deserialize_shader,
   .cmd_bind_shaders = bind,
   .cmd_set_dynamic_graphics_state = vk_cmd_set_dynamic_graphics_state,
};
