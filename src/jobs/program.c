/* SPDX-License-Identifier: MIT */

#include "src/jobs/program.h"

#include "genxml/gen_macros.h"
#include "panfrost/util/pan_ir.h"
#include "vk_alloc.h"
#include <valk/valk.h>

static enum mali_shader_register_allocation
allocation_of(uint32_t registers)
{
   return registers <= G57_FULL_OCCUPANCY_REGISTERS ? MALI_SHADER_REGISTER_ALLOCATION_32_PER_THREAD
                                                    : MALI_SHADER_REGISTER_ALLOCATION_64_PER_THREAD;
}

/* Panfrost keeps half of the warps from position shaders, for varying shaders (prepare_shader). */
static void
pack_descriptor(struct mali_shader_program_packed *out, const struct valk_binary_info *info,
                uint64_t code)
{
   pan_pack(out, SHADER_PROGRAM, cfg)
   {
      cfg.register_allocation = allocation_of(info->code.registers);
      cfg.binary = code;
      cfg.preload.r48_r63 = info->code.preload;
      cfg.flush_to_zero_mode = info->denormals;

      if (info->stage == MESA_SHADER_VERTEX && !(info->flags & VALK_BINARY_WRITES_RECORDS)) {
         cfg.stage = MALI_SHADER_STAGE_VERTEX;
         cfg.vertex_warp_limit = MALI_WARP_LIMIT_HALF;
      } else if (info->stage == MESA_SHADER_FRAGMENT) {
         cfg.stage = MALI_SHADER_STAGE_FRAGMENT;
         cfg.fragment_coverage_bitmask_type = MALI_COVERAGE_BITMASK_TYPE_GL;
         cfg.requires_helper_threads = info->fragment.flags & VALK_FRAGMENT_NEEDS_HELPERS;
      } else {
         cfg.stage = MALI_SHADER_STAGE_COMPUTE;
      }
   }
}

static void
pack_varying_descriptor(struct mali_shader_program_packed *out, const struct valk_binary_info *info,
                        uint64_t code)
{
   pan_pack(out, SHADER_PROGRAM, cfg)
   {
      cfg.stage = MALI_SHADER_STAGE_VERTEX;
      cfg.register_allocation = allocation_of(info->vertex.varying_registers);
      cfg.binary = code + info->vertex.varying_code_offset_B;
      cfg.preload.r48_r63 = info->vertex.varying_preload;
      cfg.flush_to_zero_mode = info->denormals;
   }
}

static struct pan_earlyzs_lut
analyse_early_tests(uint32_t flags)
{
   const struct pan_shader_info info = {
      .writes_global = flags & VALK_FRAGMENT_WRITES_MEMORY,
      .fs.writes_depth = flags & VALK_FRAGMENT_WRITES_DEPTH,
      .fs.writes_stencil = flags & VALK_FRAGMENT_WRITES_STENCIL,
      .fs.can_discard = flags & VALK_FRAGMENT_CHANGES_COVERAGE,
      .fs.early_fragment_tests = flags & VALK_FRAGMENT_TESTS_EARLY,
   };
   return pan_earlyzs_analyze(&info);
}

#define SYSTEM_VALUE(member) offsetof(struct valk_system_values, member)

static struct valk_stage_words
find_relocations(const struct valk_binary_info *info)
{
   static const uint32_t draw_offsets_B[] = {
      [VALK_DRAW_BASE_VERTEX] = SYSTEM_VALUE(base_vertex),
      [VALK_DRAW_BASE_INSTANCE] = SYSTEM_VALUE(base_instance),
      [VALK_DRAW_SKIPPED_INSTANCES] = SYSTEM_VALUE(skipped_instances),
      [VALK_DRAW_INDEX] = SYSTEM_VALUE(draw_index),
      [VALK_DRAW_LAYER] = SYSTEM_VALUE(layer),
      [VALK_DRAW_VIEW_INDEX] = SYSTEM_VALUE(view_index),
      [VALK_DRAW_ARGUMENTS] = SYSTEM_VALUE(stage_arguments),
   };
   static const uint32_t dispatch_offsets_B[] = {
      [VALK_DISPATCH_COUNT_X] = SYSTEM_VALUE(num_workgroups[0]),
      [VALK_DISPATCH_COUNT_Y] = SYSTEM_VALUE(num_workgroups[1]),
      [VALK_DISPATCH_COUNT_Z] = SYSTEM_VALUE(num_workgroups[2]),
      [VALK_DISPATCH_ARRAYS] = SYSTEM_VALUE(arrays_address),
   };
   const bool is_compute = info->stage == MESA_SHADER_COMPUTE;
   const uint32_t *offsets_B = is_compute ? dispatch_offsets_B : draw_offsets_B;
   const unsigned count = is_compute ? ARRAY_SIZE(dispatch_offsets_B) : ARRAY_SIZE(draw_offsets_B);

   struct valk_stage_words words = {.count = info->uniforms.count, .is_shared = true};
   for (unsigned r = 0; r < VALK_RELOCATION_COUNT; r++) {
      words.relocations[r] =
         (int8_t)(r < count ? valk_find_system_value(&info->uniforms, offsets_B[r]) : -1);
      words.is_shared &= words.relocations[r] < 0;
   }
   return words;
}

static VkResult
upload(struct valk_heap *code_heap, struct valk_binary *binary, struct valk_program *program)
{
   const struct valk_binary_info *info = &binary->info;
   const uint32_t descriptor_offset_B = align(info->image_size_B, pan_alignment(SHADER_PROGRAM));
   const uint32_t descriptor_count = info->vertex.varyings_B > 0 ? 2 : 1;

   const VkResult result =
      valk_heap_alloc(code_heap, descriptor_offset_B + descriptor_count * pan_size(SHADER_PROGRAM),
                      G57_CODE_ALIGNMENT_B, &program->block);
   if (result != VK_SUCCESS)
      return result;

   program->binary = binary;
   program->descriptor_address = program->block.address + descriptor_offset_B;
   program->words = find_relocations(info);
   valk_uniform_writer_init(&program->fau_writer, &info->uniforms);
   program->recorded_words =
      info->uniforms.count + (binary->pilot != NULL ? binary->pilot->inputs.count : 0);
   program->scratch_B = info->code.scratch_B;
   if (!binary->demands.workload.is_dynamic)
      program->cycles = valk_evaluate_cycles(binary, NULL, NULL);
   if (info->stage == MESA_SHADER_FRAGMENT)
      program->early_tests = analyse_early_tests(info->fragment.flags);
   memcpy(program->block.map, binary->image, info->image_size_B);

   struct mali_shader_program_packed *descriptors =
      (void *)((uint8_t *)program->block.map + descriptor_offset_B);
   pack_descriptor(&descriptors[0], info, program->block.address);
   if (descriptor_count == 2)
      pack_varying_descriptor(&descriptors[1], info, program->block.address);
   return VK_SUCCESS;
}

VkResult
valk_program_init(struct valk_heap *code_heap, struct valk_binary *binary,
                  struct valk_program *program)
{
   *program = (struct valk_program){binary, .vec4_count = valk_count_vec4s(&binary->info.uniforms)};
   VkResult result = upload(code_heap, binary, program);
   if (result == VK_SUCCESS && binary->pilot != NULL) {
      valk_uniform_writer_init(&program->input_writer, &binary->pilot->inputs);
      program->input_vec4_count = valk_count_vec4s(&binary->pilot->inputs);
      program->pilot = vk_zalloc(code_heap->allocator, sizeof(*program->pilot), 8,
                                 VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
      result = program->pilot != NULL ? upload(code_heap, binary->pilot->binary, program->pilot)
                                      : VK_ERROR_OUT_OF_HOST_MEMORY;
   }

   if (result != VK_SUCCESS) {
      valk_program_finish(code_heap, program);
      return result;
   }

   if (program->vec4_count > 0 || program->pilot != NULL)
      program->words.piloted = program;
   if (program->pilot != NULL)
      program->scratch_B = MAX2(program->scratch_B, program->pilot->scratch_B);
   return VK_SUCCESS;
}

void
valk_program_finish(struct valk_heap *code_heap, struct valk_program *program)
{
   if (program->pilot != NULL)
      valk_heap_free(code_heap, &program->pilot->block);
   vk_free(code_heap->allocator, program->pilot);
   valk_heap_free(code_heap, &program->block);
   valk_binary_destroy(program->binary);
   *program = (struct valk_program){0};
}
