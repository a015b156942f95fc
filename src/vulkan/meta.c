/* SPDX-License-Identifier: MIT */

#include "src/vulkan/meta.h"

#include "src/vulkan/cmd_buffer.h"
#include "src/vulkan/device.h"

#include "copy_bytes.spv.h"
#include "copy_queries.spv.h"
#include "copy_texels.spv.h"
#include "fill.spv.h"
#include "patch_dispatch.spv.h"

static const struct {
   const uint32_t *spirv;
   size_t size_B;
   size_t arguments_B;
} sources[VALK_META_COUNT] = {
   [VALK_META_COPY_BYTES] = {copy_bytes, sizeof(copy_bytes),
                             sizeof(struct valk_copy_bytes_arguments)},
   [VALK_META_COPY_QUERIES] = {copy_queries, sizeof(copy_queries),
                               sizeof(struct valk_copy_queries_arguments)},
   [VALK_META_COPY_TEXELS] = {copy_texels, sizeof(copy_texels),
                              sizeof(struct valk_copy_texels_arguments)},
   [VALK_META_FILL] = {fill, sizeof(fill), sizeof(struct valk_fill_arguments)},
   [VALK_META_PATCH_DISPATCH] = {patch_dispatch, sizeof(patch_dispatch),
                                 sizeof(struct valk_patch_arguments)},
};

void
valk_meta_init(struct valk_meta *meta)
{
   simple_mtx_init(&meta->lock, mtx_plain);
}

void
valk_meta_finish(struct valk_device *device)
{
   for (unsigned shader = 0; shader < VALK_META_COUNT; shader++)
      valk_program_finish(&device->code_heap, &device->meta.programs[shader]);
   simple_mtx_destroy(&device->meta.lock);
}

static VkResult
prepare(struct valk_device *device, enum valk_meta_shader shader)
{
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
   return result;
}

struct valk_job *
valk_meta_dispatch(struct valk_cmd_buffer *cmd, enum valk_meta_shader shader, const void *arguments,
                   const uint32_t invocations[3])
{
   struct valk_device *device = valk_device_from_vk(cmd->vk.base.device);
   const VkResult result = prepare(device, shader);
   if (result != VK_SUCCESS) {
      vk_command_buffer_set_error(&cmd->vk, result);
      return NULL;
   }

   const struct valk_program *program = &device->meta.programs[shader];
   uint32_t counts[3];
   for (unsigned axis = 0; axis < 3; axis++)
      counts[axis] = DIV_ROUND_UP(invocations[axis], program->binary->info.workgroup_size[axis]);

   uint8_t push_constants[VALK_MAX_PUSH_CONSTANTS_B];
   memcpy(push_constants, arguments, sources[shader].arguments_B);
   return valk_cmd_add_dispatch(cmd, program, &(struct valk_uniform_values){push_constants}, 0,
                                counts);
}

uint32_t
valk_meta_argument_word(const struct valk_cmd_buffer *cmd, enum valk_meta_shader shader,
                        uint32_t offset_B)
{
   const struct valk_program *program =
      &valk_device_from_vk(cmd->vk.base.device)->meta.programs[shader];
   const struct valk_uniform *words = program->binary->info.uniforms.words;

   uint32_t word = 0;
   while (words[word].offset_B != offset_B)
      word++;
   return word;
}
