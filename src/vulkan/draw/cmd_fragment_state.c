/* SPDX-License-Identifier: MIT */
/* What happens to a fragment: its tests, when they run, and blending. */

#include "src/vulkan/draw/blend.h"
#include "src/vulkan/draw/cmd_draw.h"
#include "src/vulkan/shader/graphics_key.h"
#include "valk_entrypoints.h"
#include "vk_common_entrypoints.h"
#include "vk_format.h"

/* Any of these can change which samples are written. */
#define AFFECTS_TESTS \
   (VALK_FRAGMENT_WRITES_DEPTH | VALK_FRAGMENT_WRITES_STENCIL | VALK_FRAGMENT_CHANGES_COVERAGE)

/* A unit of depth bias is a step between floats, and a range has at least 2^-24 of its depth. */
#define UNITS_BEYOND_ANY_CLAMP 0x1p50f

static_assert((int)VK_COMPARE_OP_LESS_OR_EQUAL == MALI_FUNC_LEQUAL &&
                 (int)VK_COMPARE_OP_NOT_EQUAL == MALI_FUNC_NOT_EQUAL,
              "both have a bit for each of less, equal and greater");

static const enum mali_stencil_op stencil_ops[] = {
   [VK_STENCIL_OP_KEEP] = MALI_STENCIL_OP_KEEP,
   [VK_STENCIL_OP_ZERO] = MALI_STENCIL_OP_ZERO,
   [VK_STENCIL_OP_REPLACE] = MALI_STENCIL_OP_REPLACE,
   [VK_STENCIL_OP_INCREMENT_AND_CLAMP] = MALI_STENCIL_OP_INCR_SAT,
   [VK_STENCIL_OP_DECREMENT_AND_CLAMP] = MALI_STENCIL_OP_DECR_SAT,
   [VK_STENCIL_OP_INVERT] = MALI_STENCIL_OP_INVERT,
   [VK_STENCIL_OP_INCREMENT_AND_WRAP] = MALI_STENCIL_OP_INCR_WRAP,
   [VK_STENCIL_OP_DECREMENT_AND_WRAP] = MALI_STENCIL_OP_DECR_WRAP,
};

static uint32_t
flags_of(const struct valk_program *program)
{
   return program != NULL ? program->binary->info.fragment.flags : 0;
}

/* The runtime sets no state for what a pipeline has no format for, though the pass may have it. */
static VkFormat
format_in_use(const struct valk_cmd_buffer *cmd, VkFormat format, enum vk_rp_attachment_flags bit)
{
   return cmd->vk.dynamic_graphics_state.rp.attachments & bit ? format : VK_FORMAT_UNDEFINED;
}

/* The driver's own pipelines count render targets, and the program's its colour attachments. */
static uint32_t
blend_index_of(const struct valk_cmd_buffer *cmd, uint32_t target)
{
   return cmd->state->meta_depth == 0 ? cmd->state->rendering.blend_indices[target] : target;
}

static VkFormat
colour_in_use(const struct valk_cmd_buffer *cmd, uint32_t target)
{
   const struct valk_rendering *rendering = &cmd->state->rendering;
   if (rendering->locations[target] == MESA_VK_ATTACHMENT_UNUSED)
      return VK_FORMAT_UNDEFINED;
   return format_in_use(cmd, rendering->colour_formats[target],
                        MESA_VK_RP_ATTACHMENT_COLOR_BIT(blend_index_of(cmd, target)));
}

static struct vk_color_blend_state
blending_by_target(const struct valk_cmd_buffer *cmd)
{
   const struct vk_color_blend_state *given = &cmd->vk.dynamic_graphics_state.cb;
   struct vk_color_blend_state blend = *given;
   for (uint32_t target = 0; target < cmd->state->rendering.colour_count; target++) {
      const uint32_t index = blend_index_of(cmd, target);
      blend.attachments[target] = given->attachments[index];
      blend.color_write_enables &= ~BITFIELD_BIT(target);
      blend.color_write_enables |= (given->color_write_enables >> index & 1) << target;
   }
   return blend;
}

void
valk_cmd_describe_outputs(const struct valk_cmd_buffer *cmd, struct valk_fragment_key *key)
{
   const struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   const struct valk_rendering *rendering = &cmd->state->rendering;
   VkFormat formats[VALK_MAX_RENDER_TARGETS];
   for (uint32_t i = 0; i < rendering->colour_count; i++)
      formats[i] = colour_in_use(cmd, i);

   const struct vk_color_blend_state blend = blending_by_target(cmd);
   valk_describe_outputs(&blend, rendering->colour_count, formats, rendering->locations, key);
   key->alpha_to_coverage = dynamic->ms.alpha_to_coverage_enable;
   key->alpha_to_one = dynamic->ms.alpha_to_one_enable;
   key->clamps_depth = valk_clamps_depth_in_shader(dynamic);
}

/* A pipeline may have more render targets than the pass, and each BLEND needs a descriptor. */
static void
update_blending(struct valk_cmd_buffer *cmd, const struct valk_program *program)
{
   const struct valk_rendering *rendering = &cmd->state->rendering;
   struct valk_blending *blending = &cmd->state->graphics.blending;
   *blending = (struct valk_blending){0};
   if (program == NULL)
      return;

   const struct valk_fragment_info *info = &program->binary->info.fragment;
   const struct vk_color_blend_state blend = blending_by_target(cmd);
   struct mali_blend_packed descriptors[VALK_MAX_RENDER_TARGETS];
   const bool dithers = rendering->dithers && cmd->state->meta_depth == 0;
   blending->count = MAX3(rendering->colour_count, util_last_bit(info->written_targets), 1);
   blending->loaded_targets = info->loaded_targets;
   blending->blended_targets = program->binary->demands.linkage.blended_targets;

   for (uint32_t i = 0; i < blending->count; i++) {
      if (rendering->colour_formats[i] != VK_FORMAT_UNDEFINED)
         blending->attached_targets |= BITFIELD_BIT(i);

      const VkFormat format = colour_in_use(cmd, i);
      if (format == VK_FORMAT_UNDEFINED || !(info->written_targets & BITFIELD_BIT(i)) ||
          !valk_writes_render_target(&blend, i, format)) {
         valk_pack_no_blend(&descriptors[i]);
         continue;
      }

      blending->written_targets |= BITFIELD_BIT(i);
      if (blending->blended_targets & BITFIELD_BIT(i))
         valk_pack_opaque_blend(&descriptors[i], i, vk_format_to_pipe_format(format));
      else if (valk_pack_blend(&descriptors[i], &blend, i, format, dithers))
         blending->loaded_targets |= BITFIELD_BIT(i);
   }
   blending->descriptors =
      valk_cmd_upload(cmd, descriptors, blending->count * sizeof(descriptors[0])).address;
}

#define set_stencil_face(cfg, face, state)                               \
   do {                                                                  \
      (cfg).face##_compare_function = (state).face.op.compare;           \
      (cfg).face##_stencil_fail = stencil_ops[(state).face.op.fail];     \
      (cfg).face##_depth_fail = stencil_ops[(state).face.op.depth_fail]; \
      (cfg).face##_depth_pass = stencil_ops[(state).face.op.pass];       \
      (cfg).face##_write_mask = (state).face.write_mask;                 \
      (cfg).face##_value_mask = (state).face.compare_mask;               \
      (cfg).face##_reference_value = (state).face.reference;             \
   } while (0)

static struct vk_depth_stencil_state
effective_tests(const struct valk_cmd_buffer *cmd)
{
   const struct valk_rendering *rendering = &cmd->state->rendering;
   const VkFormat depth =
      format_in_use(cmd, rendering->depth_format, MESA_VK_RP_ATTACHMENT_DEPTH_BIT);
   const VkFormat stencil =
      format_in_use(cmd, rendering->stencil_format, MESA_VK_RP_ATTACHMENT_STENCIL_BIT);
   const VkImageAspectFlags aspects =
      (depth != VK_FORMAT_UNDEFINED ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
      (stencil != VK_FORMAT_UNDEFINED ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);

   struct vk_depth_stencil_state tests = cmd->vk.dynamic_graphics_state.ds;
   vk_optimize_depth_stencil_state(&tests, aspects, true);
   return tests;
}

static void
describe_depth(const struct valk_cmd_buffer *cmd, uint32_t flags, struct MALI_DEPTH_STENCIL *cfg)
{
   const struct vk_rasterization_state *raster = &cmd->vk.dynamic_graphics_state.rs;
   const struct valk_depth_fix *fix = &cmd->state->graphics.depth_fix;

   cfg->depth_cull_enable = vk_rasterization_state_depth_clip_enable(raster);
   if (valk_clamps_depth_in_hardware(&cmd->vk.dynamic_graphics_state))
      cfg->depth_clamp_mode = MALI_DEPTH_CLAMP_MODE_BOUNDS;

   if (fix->takes_minimum || fix->takes_maximum) {
      cfg->depth_source =
         fix->takes_minimum ? MALI_DEPTH_SOURCE_MINIMUM : MALI_DEPTH_SOURCE_MAXIMUM;
      return;
   }
   if (flags & VALK_FRAGMENT_WRITES_DEPTH)
      cfg->depth_source = MALI_DEPTH_SOURCE_SHADER;

   if (fix->bias != 0) {
      cfg->depth_bias_enable = true;
      cfg->depth_units = UNITS_BEYOND_ANY_CLAMP;
      cfg->depth_bias_clamp = fix->bias;
   } else if (raster->depth_bias.enable) {
      cfg->depth_bias_enable = true;
      cfg->depth_units = raster->depth_bias.constant_factor;
      cfg->depth_factor = raster->depth_bias.slope_factor;
      cfg->depth_bias_clamp = raster->depth_bias.clamp;
   }
}

static void
update_tests(struct valk_cmd_buffer *cmd, uint32_t flags)
{
   const struct vk_depth_stencil_state tests = effective_tests(cmd);

   struct mali_depth_stencil_packed descriptor;
   pan_pack(&descriptor, DEPTH_STENCIL, cfg)
   {
      cfg.depth_function =
         tests.depth.test_enable ? (enum mali_func)tests.depth.compare_op : MALI_FUNC_ALWAYS;
      cfg.depth_write_enable = tests.depth.write_enable;
      describe_depth(cmd, flags, &cfg);
      if (tests.stencil.test_enable) {
         cfg.stencil_test_enable = true;
         cfg.stencil_from_shader = flags & VALK_FRAGMENT_WRITES_STENCIL;
         set_stencil_face(cfg, front, tests.stencil);
         set_stencil_face(cfg, back, tests.stencil);
      }
   }

   struct valk_graphics_state *graphics = &cmd->state->graphics;
   graphics->depth_stencil = valk_cmd_upload(cmd, &descriptor, sizeof(descriptor)).address;
   graphics->writes_depth_stencil = tests.depth.write_enable || tests.stencil.write_enable;
   graphics->always_passes = !tests.depth.test_enable && !tests.stencil.test_enable;
}

/* A fragment may kill those before it only if it is sure to replace all that they write. */
static void
describe_shading(const struct valk_graphics_state *graphics, bool alpha_to_coverage,
                 struct MALI_DRAW *draw)
{
   const struct valk_blending *blending = &graphics->blending;
   const uint32_t flags = flags_of(graphics->fragment_program);
   const struct pan_earlyzs_state timing = pan_earlyzs_get(
      graphics->fragment_program->early_tests,
      (flags & VALK_FRAGMENT_TESTS_AFTER_CLIPPING) || graphics->writes_depth_stencil ||
         graphics->occlusion.mode != MALI_OCCLUSION_MODE_DISABLED,
      alpha_to_coverage, graphics->always_passes);

   draw->pixel_kill_operation = (enum mali_pixel_kill)timing.kill;
   draw->zs_update_operation = (enum mali_pixel_kill)timing.update;

   /* That keeps later fragments from what this one has yet to read (Mesa 26's pan_earlyzs.c). */
   const struct valk_input_reads *reads = &graphics->input_reads;
   if (reads->tile_depth_stencil)
      draw->zs_update_operation = MALI_PIXEL_KILL_FORCE_LATE;
   draw->allow_forward_pixel_to_kill = !(flags & AFFECTS_TESTS) && !alpha_to_coverage &&
                                       blending->loaded_targets == 0 && !reads->tile_colours &&
                                       !reads->tile_depth_stencil &&
                                       blending->written_targets == blending->attached_targets;
   draw->allow_forward_pixel_to_be_killed = !(flags & VALK_FRAGMENT_WRITES_MEMORY);
   draw->shader_modifies_coverage = (flags & VALK_FRAGMENT_CHANGES_COVERAGE) || alpha_to_coverage;
   draw->alpha_to_coverage = alpha_to_coverage;
   draw->evaluate_per_sample = flags & VALK_FRAGMENT_RUNS_PER_SAMPLE;
   draw->render_target_mask = blending->written_targets;
   draw->blend = blending->descriptors;
   draw->blend_count = blending->count;
}

/*
 * A Bresenham line covers every sample of its pixels. PanVK turns multisampling off for it, but a
 * shader can run for each sample, or blend each, only while that is on.
 */
static void
describe_sampling(const struct vk_dynamic_graphics_state *dynamic, bool blends_in_shader,
                  struct MALI_DRAW *draw)
{
   const VkPrimitiveTopology topology = dynamic->ia.primitive_topology;
   draw->single_sampled_lines =
      dynamic->rs.line.mode == VK_LINE_RASTERIZATION_MODE_BRESENHAM &&
      (topology == VK_PRIMITIVE_TOPOLOGY_LINE_LIST || topology == VK_PRIMITIVE_TOPOLOGY_LINE_STRIP);
   draw->multisample_enable =
      dynamic->ms.rasterization_samples > 1 &&
      (!draw->single_sampled_lines || draw->evaluate_per_sample || blends_in_shader);
   draw->sample_mask = dynamic->ms.sample_mask;
}

/* Blending and the tests take only this from a program, and most programs agree on it. */
static bool
has_new_fragment_info(struct valk_graphics_state *graphics)
{
   const struct valk_program *program = graphics->chosen_fragment_program;
   const struct valk_fragment_info none = {.flags = UINT32_MAX}, last = graphics->fragment_info;
   graphics->fragment_info = program != NULL ? program->binary->info.fragment : none;
   return memcmp(&last, &graphics->fragment_info, sizeof(last)) != 0 ||
          (program != NULL &&
           program->binary->demands.linkage.blended_targets != graphics->blending.blended_targets);
}

void
valk_cmd_describe_fragments(struct valk_cmd_buffer *cmd, struct MALI_DRAW *draw)
{
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   const struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   const struct valk_program *program = graphics->chosen_fragment_program;
   const bool is_new = has_new_fragment_info(graphics) ||
                       (graphics->dirty & VALK_DIRTY_RENDERING) ||
                       valk_is_dirty(cmd, RP_ATTACHMENTS, RP_ATTACHMENTS);

   if (is_new || valk_is_dirty(cmd, CB_LOGIC_OP_ENABLE, CB_BLEND_CONSTANTS))
      update_blending(cmd, program);
   if (is_new || (graphics->dirty & VALK_DIRTY_DEPTH_FIX) ||
       valk_is_dirty(cmd, DS_DEPTH_TEST_ENABLE, DS_STENCIL_REFERENCE) ||
       valk_is_dirty(cmd, VP_DEPTH_CLAMP_RANGE, VP_DEPTH_CLAMP_RANGE) ||
       valk_is_dirty(cmd, RS_DEPTH_CLAMP_ENABLE, RS_DEPTH_CLIP_ENABLE) ||
       valk_is_dirty(cmd, RS_DEPTH_BIAS_ENABLE, RS_DEPTH_BIAS_FACTORS))
      update_tests(cmd, flags_of(program));

   const bool has_effect = graphics->blending.written_targets != 0 ||
                           dynamic->ms.alpha_to_coverage_enable ||
                           (flags_of(program) & (AFFECTS_TESTS | VALK_FRAGMENT_WRITES_MEMORY));
   graphics->fragment_program = has_effect ? program : NULL;

   valk_cmd_find_inputs(cmd);

   draw->depth_stencil = graphics->depth_stencil;
   draw->occlusion_query = graphics->occlusion.mode;
   draw->occlusion = graphics->occlusion.counters;
   if (graphics->fragment_program != NULL)
      describe_shading(graphics, dynamic->ms.alpha_to_coverage_enable, draw);
   else
      valk_describe_no_shading(draw);
   describe_sampling(dynamic, graphics->blending.blended_targets != 0, draw);
}

/* The other fields can only have the values that Valk assumes: see offer/drawing.c. */
VKAPI_ATTR void VKAPI_CALL
valk_CmdSetColorBlendAdvancedEXT(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                 const VkColorBlendAdvancedEXT *operations)
{
   for (uint32_t i = 0; i < count; i++) {
      const VkBlendOp op = operations[i].advancedBlendOp;
      const VkColorBlendEquationEXT equation = {
         .colorBlendOp = op,
         .alphaBlendOp = operations[i].clampResults ? VALK_BLEND_OP_CLAMP_RESULT : op,
      };
      vk_common_CmdSetColorBlendEquationEXT(handle, first + i, 1, &equation);
   }
}
