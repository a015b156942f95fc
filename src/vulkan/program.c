/* SPDX-License-Identifier: MIT */

#include "src/vulkan/program.h"

#include "genxml/gen_macros.h"

VkResult
valk_program_init(struct valk_heap *code_heap, struct valk_binary *binary,
                  struct valk_program *program)
{
   const struct valk_binary_info *info = &binary->info;
   const uint32_t descriptor_offset_B = align(info->image_size_B, pan_alignment(SHADER_PROGRAM));

   const VkResult result =
      valk_heap_alloc(code_heap, descriptor_offset_B + pan_size(SHADER_PROGRAM),
                      G57_CODE_ALIGNMENT_B, &program->block);
   if (result != VK_SUCCESS) {
      valk_binary_destroy(binary);
      return result;
   }

   program->binary = binary;
   program->descriptor_address = program->block.address + descriptor_offset_B;
   memcpy(program->block.map, binary->image, info->image_size_B);

   void *descriptor = (uint8_t *)program->block.map + descriptor_offset_B;
   pan_cast_and_pack(descriptor, SHADER_PROGRAM, cfg)
   {
      cfg.stage = MALI_SHADER_STAGE_COMPUTE;
      cfg.register_allocation = info->code.registers <= G57_FULL_OCCUPANCY_REGISTERS
                                   ? MALI_SHADER_REGISTER_ALLOCATION_32_PER_THREAD
                                   : MALI_SHADER_REGISTER_ALLOCATION_64_PER_THREAD;
      cfg.binary = program->block.address;
      cfg.preload.r48_r63 = info->code.preload;
      cfg.flush_to_zero_mode = info->denormals;
   }
   return VK_SUCCESS;
}

void
valk_program_finish(struct valk_heap *code_heap, struct valk_program *program)
{
   valk_heap_free(code_heap, &program->block);
   valk_binary_destroy(program->binary);
   program->binary = NULL;
}
