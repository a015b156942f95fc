/* SPDX-License-Identifier: MIT */

#include "src/vulkan/shader.h"

#include "compiler/spirv/nir_spirv.h"
#include "src/vulkan/cmd_buffer.h"
#include "src/vulkan/descriptor_layout.h"
#include "src/vulkan/device.h"
#include "util/blob.h"
#include "vk_log.h"
#include "vk_nir.h"
#include "vk_pipeline.h"

static void
report_refusal(struct vk_device *device, const struct valk_diagnostic *diagnostic)
{
   vk_loge(VK_LOG_OBJS(device), "%s", diagnostic->text);
}

/* The linker sends the runtime's calls of these two here. */
__typeof__(vk_spirv_version) __wrap_vk_spirv_version;
__typeof__(vk_spirv_to_nir) __wrap_vk_spirv_to_nir;

/* The runtime would trust the header, and wants it only for a subgroup size, which is fixed. */
uint32_t
__wrap_vk_spirv_version(const uint32_t *words, size_t size_B)
{
   return 0;
}

nir_shader *
__wrap_vk_spirv_to_nir(struct vk_device *device, const uint32_t *words, size_t size_B,
                       gl_shader_stage stage, const char *entry_point,
                       enum gl_subgroup_size subgroup_size,
                       const VkSpecializationInfo *specialization,
                       const struct spirv_to_nir_options *spirv_options,
                       const struct nir_shader_compiler_options *nir_options, bool internal,
                       void *mem_ctx)
{
   const uint32_t count = specialization != NULL ? specialization->mapEntryCount : 0;
   struct valk_specialization *values = calloc(count + 1, sizeof(*values));
   if (values == NULL)
      return NULL;

   for (uint32_t i = 0; i < count; i++) {
      const VkSpecializationMapEntry *entry = &specialization->pMapEntries[i];
      values[i].id = entry->constantID;
      memcpy(&values[i].value, (const uint8_t *)specialization->pData + entry->offset,
             MIN2(entry->size, sizeof(values[i].value)));
   }

   const struct valk_spirv_source source = {words, size_B, stage, entry_point, values, count};
   struct valk_diagnostic diagnostic;
   nir_shader *nir = valk_spirv_to_nir(&source, mem_ctx, &diagnostic);
   if (nir == NULL)
      report_refusal(device, &diagnostic);
   free(values);
   return nir;
}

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
   vk_shader_free(device, allocator, vk_shader);
}

static bool
serialize(struct vk_device *device, const struct vk_shader *vk_shader, struct blob *blob)
{
   const struct valk_shader *shader = container_of(vk_shader, struct valk_shader, vk);
   const size_t size_B = valk_binary_serialize(shader->program.binary, NULL, 0);

   blob_write_bytes(blob, shader->dynamic_buffer_counts, sizeof(shader->dynamic_buffer_counts));
   blob_write_uint32(blob, size_B);
   const intptr_t offset_B = blob_reserve_bytes(blob, size_B);
   if (offset_B >= 0 && blob->data != NULL)
      valk_binary_serialize(shader->program.binary, blob->data + offset_B, size_B);
   return !blob->out_of_memory;
}

static const struct vk_shader_ops shader_ops = {
   .destroy = destroy,
   .serialize = serialize,
   .get_executable_properties = valk_get_executables,
   .get_executable_statistics = valk_get_statistics,
   .get_executable_internal_representations = valk_get_representations,
};

static VkResult
create(struct vk_device *device, struct valk_binary *binary, const uint8_t *dynamic_buffer_counts,
       const VkAllocationCallbacks *allocator, struct vk_shader **shader_out)
{
   struct valk_shader *shader =
      vk_shader_zalloc(device, &shader_ops, binary->info.stage, allocator, sizeof(*shader));
   if (shader == NULL) {
      valk_binary_destroy(binary);
      return vk_error(device, VK_ERROR_OUT_OF_HOST_MEMORY);
   }

   const VkResult result =
      valk_program_init(&valk_device_from_vk(device)->code_heap, binary, &shader->program);
   if (result != VK_SUCCESS) {
      vk_shader_free(device, allocator, &shader->vk);
      return vk_error(device, result);
   }

   memcpy(shader->dynamic_buffer_counts, dynamic_buffer_counts, VALK_MAX_SETS);
   *shader_out = &shader->vk;
   return VK_SUCCESS;
}

/* A cache's data has passed its checksum, so only memory can be lacking. */
static VkResult
deserialize(struct vk_device *device, struct blob_reader *blob, uint32_t version,
            const VkAllocationCallbacks *allocator, struct vk_shader **shader_out)
{
   const uint8_t *dynamic_buffer_counts = blob_read_bytes(blob, VALK_MAX_SETS);
   const uint32_t size_B = blob_read_uint32(blob);
   const void *data = blob_read_bytes(blob, size_B);

   struct valk_binary *binary;
   if (blob->overrun || valk_binary_deserialize(data, size_B, &binary, NULL) != VALK_OK)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   return create(device, binary, dynamic_buffer_counts, allocator, shader_out);
}

static enum valk_robustness
buffer_robustness(VkPipelineRobustnessBufferBehaviorEXT behavior)
{
   return behavior == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT ? VALK_ROBUST_NONE
          : behavior == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT
             ? VALK_ROBUST_1
             : VALK_ROBUST_2;
}

static VkResult
compile_one(struct vk_device *device, const struct vk_shader_compile_info *info,
            const VkAllocationCallbacks *allocator, struct vk_shader **shader_out)
{
   const struct vk_pipeline_robustness_state *robustness = info->robustness;
   struct valk_shader_key key = {
      .uniform_buffers = buffer_robustness(robustness->uniform_buffers),
      .storage_buffers = buffer_robustness(robustness->storage_buffers),
      .images = robustness->images == VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED_EXT
                   ? VALK_ROBUST_NONE
                   : VALK_ROBUST_2,
      .null_descriptors = device->enabled_features.nullDescriptor,
      .dispatch_base = info->flags & VK_SHADER_CREATE_DISPATCH_BASE_BIT_EXT,
   };

   uint8_t dynamic_buffer_counts[VALK_MAX_SETS] = {0};
   uint32_t dynamic_slot = VALK_FIRST_DYNAMIC_SLOT;
   for (uint32_t set = 0; set < MIN2(info->set_layout_count, VALK_MAX_SETS); set++) {
      if (info->set_layouts[set] == NULL)
         continue;

      const struct valk_descriptor_layout *layout =
         valk_descriptor_layout_from_vk(info->set_layouts[set]);
      key.sets[set] = (struct valk_set_map){layout->bindings, layout->binding_count, dynamic_slot};
      dynamic_buffer_counts[set] = layout->dynamic_buffer_count;
      dynamic_slot += layout->dynamic_buffer_count;
   }

   struct valk_binary *binary;
   struct valk_diagnostic diagnostic;
   if (valk_compile_nir(info->nir, &key, NULL, &binary, &diagnostic) == VALK_OK)
      return create(device, binary, dynamic_buffer_counts, allocator, shader_out);

   report_refusal(device, &diagnostic);
   return diagnostic.status == VALK_ERROR_OUT_OF_MEMORY ? VK_ERROR_OUT_OF_HOST_MEMORY
                                                        : VK_ERROR_UNKNOWN;
}

static VkResult
compile(struct vk_device *device, uint32_t count, struct vk_shader_compile_info *infos,
        const struct vk_graphics_pipeline_state *state, const VkAllocationCallbacks *allocator,
        struct vk_shader **shaders)
{
   VkResult result = VK_SUCCESS;
   for (uint32_t i = 0; i < count; i++) {
      shaders[i] = NULL;
      if (result == VK_SUCCESS)
         result = compile_one(device, &infos[i], allocator, &shaders[i]);
      ralloc_free(infos[i].nir);
   }

   for (uint32_t i = 0; result != VK_SUCCESS && i < count && shaders[i] != NULL; i++) {
      destroy(device, shaders[i], allocator);
      shaders[i] = NULL;
   }
   return result;
}

static void
bind(struct vk_command_buffer *vk_cmd, uint32_t count, const gl_shader_stage *stages,
     struct vk_shader **const shaders)
{
   struct valk_cmd_buffer *cmd = container_of(vk_cmd, struct valk_cmd_buffer, vk);
   for (uint32_t i = 0; i < count; i++) {
      if (stages[i] == MESA_SHADER_COMPUTE) {
         cmd->state.shader = container_of(shaders[i], struct valk_shader, vk);
         cmd->state.resources = 0;
      }
   }
}

/* No compiled code depends on it. */
static void
hash_graphics_state(struct vk_physical_device *physical,
                    const struct vk_graphics_pipeline_state *state, VkShaderStageFlags stages,
                    blake3_hash hash)
{
   memset(hash, 0, sizeof(blake3_hash));
}

const struct vk_device_shader_ops valk_device_shader_ops = {
   .get_nir_options = get_nir_options,
   .get_spirv_options = get_spirv_options,
   .hash_graphics_state = hash_graphics_state,
   .compile = compile,
   .deserialize = deserialize,
   .cmd_bind_shaders = bind,
};
