/* SPDX-License-Identifier: MIT */
/*
 * Mesa's builder asks for an exact number of invocations, and the G57 runs whole workgroups. So a
 * kernel is no pipeline: it gets a guard around its code, and a place of its own in the disk cache.
 */

#include "src/vulkan/rays/kernel.h"

#include "compiler/nir/nir_builder.h"
#include "compiler/nir/nir_control_flow.h"
#include "src/compiler/diagnostic.h"
#include "src/host/allocation_scope.h"
#include "src/vulkan/shader/pipeline_cache.h"
#include "util/disk_cache.h"
#include "vk_device.h"
#include "vk_physical_device.h"
#include "vk_util.h"

struct source {
   struct valk_spirv_source spirv;
   struct valk_specialization constants[2];
};

struct compilation {
   struct source source;
   struct valk_binary *binary;
   struct valk_diagnostic diagnostic;
};

static void
add_guard(nir_shader *nir)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_cf_list body;
   nir_cf_extract(&body, nir_before_impl(impl), nir_after_impl(impl));

   nir_builder b = nir_builder_at(nir_before_impl(impl));
   nir_def *count =
      nir_load_push_constant(&b, 1, 32, nir_imm_int(&b, VALK_KERNEL_ARGUMENTS_B),
                             .range = sizeof(struct valk_kernel_arguments), .align_mul = 4);
   nir_push_if(&b, nir_ult(&b, nir_channel(&b, nir_load_global_invocation_id(&b, 32), 0), count));
   nir_cf_reinsert(&body, b.cursor);
   nir_metadata_preserve(impl, nir_metadata_none);
}

static void
describe_source(const VkPipelineShaderStageCreateInfo *stage, struct source *source)
{
   const VkShaderModuleCreateInfo *module =
      vk_find_struct_const(stage->pNext, SHADER_MODULE_CREATE_INFO);
   const VkSpecializationInfo *given = stage->pSpecializationInfo;
   const uint32_t count = given != NULL ? given->mapEntryCount : 0;
   assert(count <= ARRAY_SIZE(source->constants));

   *source = (struct source){{module->pCode, module->codeSize, MESA_SHADER_COMPUTE, stage->pName,
                              source->constants, count, .is_unread = true}};
   for (uint32_t i = 0; i < count; i++) {
      const VkSpecializationMapEntry *entry = &given->pMapEntries[i];
      source->constants[i].id = entry->constantID;
      memcpy(&source->constants[i].value, (const uint8_t *)given->pData + entry->offset,
             entry->size);
   }
}

static void
run_compiler(void *data)
{
   struct compilation *c = data;
   nir_shader *nir = valk_spirv_to_nir(&c->source.spirv, NULL, &c->diagnostic);
   if (nir == NULL)
      return;

   add_guard(nir);
   valk_compile_nir(nir, &(struct valk_shader_key){0}, NULL, &c->binary, &c->diagnostic);
   ralloc_free(nir);
}

static VkResult
compile(struct vk_device *device, struct compilation *c, struct vk_shader **shader)
{
   if (!valk_run_in_scope(run_compiler, c, NULL)) {
      c->binary = NULL;
      valk_diagnose_scope(&c->diagnostic);
   }
   return c->binary != NULL ? valk_create_shader(device, c->binary, (uint8_t[VALK_MAX_SETS]){0},
                                                 &device->alloc, shader)
                            : valk_report_refusal(device, &c->diagnostic);
}

static bool
load(struct vk_device *device, const cache_key key, struct vk_shader **shader)
{
   size_t size_B;
   void *bytes = disk_cache_get(device->physical->disk_cache, key, &size_B);
   if (bytes == NULL)
      return false;

   struct blob_reader blob;
   blob_reader_init(&blob, bytes, size_B);
   const VkResult result = valk_deserialize_shader(device, &blob, 0, &device->alloc, shader);
   free(bytes);
   return result == VK_SUCCESS;
}

static void
store(struct vk_device *device, const cache_key key, const struct vk_shader *shader)
{
   struct blob blob;
   blob_init(&blob);
   if (valk_serialize_shader(device, shader, &blob))
      disk_cache_put(device->physical->disk_cache, key, blob.data, blob.size, NULL);
   blob_finish(&blob);
}

VkResult
valk_compile_kernel(struct vk_device *device, const VkPipelineShaderStageCreateInfo *stage,
                    struct vk_shader **shader)
{
   struct compilation c = {0};
   describe_source(stage, &c.source);
   valk_open_disk_cache(vk_device_to_handle(device));
   if (device->physical->disk_cache == NULL)
      return compile(device, &c, shader);

   /* The cache's keys stand for the build, which fixes the constants. */
   cache_key key;
   disk_cache_compute_key(device->physical->disk_cache, c.source.spirv.data, c.source.spirv.size_B,
                          key);
   if (load(device, key, shader))
      return VK_SUCCESS;

   const VkResult result = compile(device, &c, shader);
   if (result == VK_SUCCESS)
      store(device, key, *shader);
   return result;
}

/* Each level of a radix tree takes a bit of the key, or of the index among equal keys. */
static uint32_t
most_levels(uint32_t count)
{
   return MIN2(count, VALK_SORT_KEY_BITS + util_logbase2(count)) + 1;
}

void
valk_cmd_dispatch_kernel(struct valk_cmd_buffer *cmd, const struct vk_shader *shader,
                         const struct valk_kernel_arguments *arguments)
{
   if (arguments->count == 0)
      return;

   const struct valk_program *program = &container_of(shader, struct valk_shader, vk)->program;
   const struct valk_binary_info *info = &program->binary->info;
   assert(!(info->flags & VALK_BINARY_INDEXES_PUSH_CONSTANTS));

   const struct valk_system_values system = {.constants_address =
                                                program->block.address + info->constants_offset_B};
   const struct valk_uniform_values values = {.push_constants = arguments, .system = &system};
   const uint32_t counts[3] = {DIV_ROUND_UP(arguments->count, info->workgroup_size[0]), 1, 1};
   struct valk_dispatch *dispatch = valk_cmd_add_dispatch(cmd, program, &values, 0, counts);

   /* Left unbounded, even the smallest build would wait for the host to time it. */
   if (dispatch != NULL) {
      dispatch->cycles.fixed += dispatch->cycles.per_trip * (float)most_levels(arguments->count);
      dispatch->cycles.per_trip = 0;
   }
}
