/* SPDX-License-Identifier: MIT */

#include "src/vulkan/meta/meta.h"

#include "compiler/nir/nir_builder.h"
#include "pan_samples.h"
#include "src/host/allocation_scope.h"
#include "src/vulkan/device.h"
#include "src/vulkan/geometry/cmd_geometry.h"
#include "src/vulkan/meta/cmd_meta.h"
#include "vk_alloc.h"

#include "src/compiler/compiler.h"
#include "src/vulkan/geometry/assemble.spv.h"
#include "src/vulkan/geometry/capture.spv.h"
#include "src/vulkan/geometry/count_primitives.spv.h"
#include "src/vulkan/geometry/reserve_capture.spv.h"
#include "src/vulkan/geometry/size_patches.spv.h"
#include "src/vulkan/geometry/tally.spv.h"
#include "src/vulkan/geometry/tessellate.spv.h"
#include "src/vulkan/geometry/trace_lines.spv.h"
#include "src/vulkan/meta/afbc/reset_headers.spv.h"
#include "src/vulkan/meta/afbc/unpack.spv.h"
#include "src/vulkan/meta/copy_bytes.spv.h"
#include "src/vulkan/meta/copy_queries.spv.h"
#include "src/vulkan/meta/copy_regions.spv.h"
#include "src/vulkan/meta/copy_squares.spv.h"
#include "src/vulkan/meta/copy_texels.spv.h"
#include "src/vulkan/meta/decode_bc6h.spv.h"
#include "src/vulkan/meta/decode_bc7.spv.h"
#include "src/vulkan/meta/decode_rgtc.spv.h"
#include "src/vulkan/meta/fill.spv.h"
#include "src/vulkan/meta/find_restart.spv.h"
#include "src/vulkan/meta/gather_indices.spv.h"
#include "src/vulkan/meta/patch_dispatch.spv.h"
#include "src/vulkan/meta/push_ubos.spv.h"

static const struct {
   const uint32_t *spirv;
   size_t size_B;
   size_t arguments_B; /* or 0 if only the planner runs it */
} sources[VALK_META_COUNT] = {
   [VALK_META_COPY_BYTES] = {copy_bytes, sizeof(copy_bytes),
                             sizeof(struct valk_copy_bytes_arguments)},
   [VALK_META_PUSH_UBOS] = {push_ubos, sizeof(push_ubos)},
   [VALK_META_COPY_REGIONS] = {copy_regions, sizeof(copy_regions),
                               sizeof(struct valk_copy_regions_arguments)},
   [VALK_META_COPY_SQUARES] = {copy_squares, sizeof(copy_squares),
                               sizeof(struct valk_copy_texels_arguments)},
   [VALK_META_COPY_QUERIES] = {copy_queries, sizeof(copy_queries),
                               sizeof(struct valk_copy_queries_arguments)},
   [VALK_META_COPY_TEXELS] = {copy_texels, sizeof(copy_texels),
                              sizeof(struct valk_copy_texels_arguments)},
   [VALK_META_DECODE_BC6H] = {decode_bc6h, sizeof(decode_bc6h),
                              sizeof(struct valk_copy_texels_arguments)},
   [VALK_META_DECODE_BC7] = {decode_bc7, sizeof(decode_bc7),
                             sizeof(struct valk_copy_texels_arguments)},
   [VALK_META_DECODE_RGTC] = {decode_rgtc, sizeof(decode_rgtc),
                              sizeof(struct valk_copy_texels_arguments)},
   [VALK_META_FILL] = {fill, sizeof(fill), sizeof(struct valk_fill_arguments)},
   [VALK_META_FIND_RESTART] = {find_restart, sizeof(find_restart)},
   [VALK_META_GATHER_INDICES] = {gather_indices, sizeof(gather_indices)},
   [VALK_META_PATCH_DISPATCH] = {patch_dispatch, sizeof(patch_dispatch)},
   [VALK_META_RESET_HEADERS] = {reset_headers, sizeof(reset_headers),
                                sizeof(struct valk_reset_headers_arguments)},
   [VALK_META_UNPACK] = {unpack, sizeof(unpack), sizeof(struct valk_copy_texels_arguments)},
   [VALK_META_ASSEMBLE] = {assemble, sizeof(assemble)},
   [VALK_META_CAPTURE] = {capture, sizeof(capture)},
   [VALK_META_COUNT_PRIMITIVES] = {count_primitives, sizeof(count_primitives)},
   [VALK_META_RESERVE_CAPTURE] = {reserve_capture, sizeof(reserve_capture)},
   [VALK_META_SIZE_PATCHES] = {size_patches, sizeof(size_patches)},
   [VALK_META_TALLY] = {tally, sizeof(tally), sizeof(struct valk_tally_arguments)},
   [VALK_META_TESSELLATE] = {tessellate, sizeof(tessellate)},
   [VALK_META_TRACE_LINES] = {trace_lines, sizeof(trace_lines)},
};

struct preload_shader {
   struct list_head link;
   struct valk_preload_shader_key key;
   struct valk_program program;
};

VkResult
valk_meta_init(struct valk_device *device)
{
   simple_mtx_init(&device->meta.lock, mtx_plain);
   list_inithead(&device->meta.preload_shaders);
   return valk_vk_meta_init(&device->vk, &device->meta.vk);
}

void
valk_meta_finish(struct valk_device *device)
{
   for (unsigned shader = 0; shader < VALK_META_COUNT; shader++)
      valk_program_finish(&device->code_heap, &device->meta.programs[shader]);
   list_for_each_entry_safe(struct preload_shader, shader, &device->meta.preload_shaders, link) {
      valk_program_finish(&device->code_heap, &shader->program);
      vk_free(&device->vk.alloc, shader);
   }

   valk_free_copy_shaders(device);
   if (device->meta.empty_fragment_shader != NULL)
      vk_shader_destroy(&device->vk, device->meta.empty_fragment_shader, &device->vk.alloc);

   valk_heap_free(&device->heap, &device->meta.sample_positions);
   vk_meta_device_finish(&device->vk, &device->meta.vk);
   simple_mtx_destroy(&device->meta.lock);
}

bool
valk_meta_prepare(struct valk_cmd_buffer *cmd, enum valk_meta_shader shader)
{
   struct valk_device *device = valk_device_from_vk(cmd->vk.base.device);
   struct valk_program *program = &device->meta.programs[shader];
   VkResult result = VK_SUCCESS;

   simple_mtx_lock(&device->meta.lock);
   if (program->binary == NULL) {
      struct valk_binary *binary;
      result =
         valk_compile(sources[shader].spirv, sources[shader].size_B, NULL, &binary, NULL) == VALK_OK
            ? valk_program_init(&device->code_heap, binary, program)
            : VK_ERROR_OUT_OF_HOST_MEMORY;
   }
   simple_mtx_unlock(&device->meta.lock);

   if (result != VK_SUCCESS)
      vk_command_buffer_set_error(&cmd->vk, result);
   return result == VK_SUCCESS;
}

const struct valk_program *
valk_meta_program(struct valk_cmd_buffer *cmd, enum valk_meta_shader shader)
{
   return valk_meta_prepare(cmd, shader)
             ? &valk_device_from_vk(cmd->vk.base.device)->meta.programs[shader]
             : NULL;
}

struct valk_dispatch *
valk_meta_dispatch(struct valk_cmd_buffer *cmd, enum valk_meta_shader shader, const void *arguments,
                   const uint32_t invocations[3])
{
   const struct valk_program *program = valk_meta_program(cmd, shader);
   if (program == NULL)
      return NULL;

   uint32_t counts[3];
   for (unsigned axis = 0; axis < 3; axis++)
      counts[axis] = DIV_ROUND_UP(invocations[axis], program->binary->info.workgroup_size[axis]);

   uint8_t push_constants[VALK_MAX_PUSH_CONSTANTS_B];
   memcpy(push_constants, arguments, sources[shader].arguments_B);
   const struct valk_system_values system = {
      .constants_address = program->block.address + program->binary->info.constants_offset_B};
   const struct valk_uniform_values values = {.push_constants = push_constants, .system = &system};
   return valk_cmd_add_dispatch(cmd, program, &values, 0, counts);
}

static VkResult
find_preload_shader(struct valk_device *device, const struct valk_preload_shader_key *key,
                    const struct valk_program **program)
{
   list_for_each_entry(struct preload_shader, known, &device->meta.preload_shaders, link) {
      if (memcmp(&known->key, key, sizeof(*key)) == 0) {
         *program = &known->program;
         return VK_SUCCESS;
      }
   }

   struct preload_shader *shader =
      vk_zalloc(&device->vk.alloc, sizeof(*shader), 8, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   struct valk_binary *binary = shader != NULL ? valk_compile_preload_shader(key) : NULL;
   const VkResult result = binary != NULL
                              ? valk_program_init(&device->code_heap, binary, &shader->program)
                              : VK_ERROR_OUT_OF_HOST_MEMORY;
   if (result != VK_SUCCESS) {
      vk_free(&device->vk.alloc, shader);
      return result;
   }

   shader->key = *key;
   list_addtail(&shader->link, &device->meta.preload_shaders);
   *program = &shader->program;
   return VK_SUCCESS;
}

const struct valk_program *
valk_get_preload_shader(struct valk_cmd_buffer *cmd, const struct valk_preload_shader_key *key)
{
   struct valk_device *device = valk_device_from_vk(cmd->vk.base.device);
   const struct valk_program *program = NULL;

   simple_mtx_lock(&device->meta.lock);
   const VkResult result = find_preload_shader(device, key, &program);
   simple_mtx_unlock(&device->meta.lock);

   if (result != VK_SUCCESS)
      vk_command_buffer_set_error(&cmd->vk, result);
   return program;
}

static void
compile_empty_main_part(void *binary)
{
   const struct valk_shader_key key = {.fragment = {.part = VALK_PART_MAIN}};
   nir_shader *nir = nir_builder_init_simple_shader(MESA_SHADER_FRAGMENT, NULL, "empty").shader;
   valk_compile_nir(nir, &key, NULL, binary, NULL);
   ralloc_free(nir);
}

const struct valk_shader *
valk_get_empty_fragment_shader(struct valk_cmd_buffer *cmd)
{
   struct valk_device *device = valk_device_from_vk(cmd->vk.base.device);
   struct vk_shader **shader = &device->meta.empty_fragment_shader;
   VkResult result = VK_SUCCESS;

   simple_mtx_lock(&device->meta.lock);
   if (*shader == NULL) {
      struct valk_binary *binary = NULL;
      result = valk_run_in_scope(compile_empty_main_part, &binary, NULL) && binary != NULL
                  ? valk_create_shader(&device->vk, binary, (uint8_t[VALK_MAX_SETS]){0},
                                       &device->vk.alloc, shader)
                  : VK_ERROR_OUT_OF_HOST_MEMORY;
   }
   simple_mtx_unlock(&device->meta.lock);

   if (result != VK_SUCCESS)
      vk_command_buffer_set_error(&cmd->vk, result);
   return result == VK_SUCCESS ? container_of(*shader, struct valk_shader, vk) : NULL;
}

uint64_t
valk_sample_positions(struct valk_cmd_buffer *cmd)
{
   struct valk_device *device = valk_device_from_vk(cmd->vk.base.device);
   struct valk_block *block = &device->meta.sample_positions;

   simple_mtx_lock(&device->meta.lock);
   if (block->map == NULL) {
      const VkResult result = valk_heap_alloc(
         &device->heap, panfrost_sample_positions_buffer_size(), VALK_CACHE_LINE_B, block);
      if (result == VK_SUCCESS)
         panfrost_upload_sample_positions(block->map);
      else
         vk_command_buffer_set_error(&cmd->vk, result);
   }
   const uint64_t address = block->address;
   simple_mtx_unlock(&device->meta.lock);
   return address;
}
