/* SPDX-License-Identifier: MIT */

#include "hw/model/raster/draw.h"

#include "hw/model/fault.h"

#define invalid(ctx, ...) \
   model_fault(ctx, MODEL_STATUS_DATA_INVALID_FAULT, "invalid-draw", __VA_ARGS__)

#define STENCIL_FACE(fields, face)                                                                \
   (struct raster_stencil_face)                                                                   \
   {                                                                                              \
      (fields).face##_compare_function, (fields).face##_stencil_fail, (fields).face##_depth_fail, \
         (fields).face##_depth_pass, (fields).face##_write_mask, (fields).face##_value_mask,      \
         (fields).face##_reference_value                                                          \
   }

static void
read_depth_stencil(struct model_context *ctx, struct raster_draw *draw)
{
   model_read_descriptor(ctx, draw->fields.depth_stencil, DEPTH_STENCIL, fields);
   if (fields.type != MALI_DESCRIPTOR_TYPE_DEPTH_STENCIL)
      invalid(ctx, "its depth and stencil state is a descriptor of type %u", fields.type);
   if (fields.depth_clamp_mode != MALI_DEPTH_CLAMP_MODE_0_1 &&
       fields.depth_clamp_mode != MALI_DEPTH_CLAMP_MODE_BOUNDS)
      invalid(ctx, "depth clamp mode %u is reserved", fields.depth_clamp_mode);

   draw->depth_stencil = fields;
   draw->stencil[0] = STENCIL_FACE(fields, front);
   draw->stencil[1] = STENCIL_FACE(fields, back);
}

/* A shader sees the second half of each Blend descriptor as a special value. */
static void
read_blends(struct model_context *ctx, struct raster_draw *draw)
{
   if (draw->fields.blend_count > RASTER_MAX_TARGETS)
      invalid(ctx, "there cannot be %u blend descriptors", draw->fields.blend_count);

   for (unsigned rt = 0; rt < RASTER_MAX_TARGETS; rt++) {
      uint64_t *internal = &draw->shader.special[MODEL_SPECIAL(0, BLEND_DESCRIPTOR_0) + rt];
      *internal = MALI_BLEND_MODE_OFF;
      if (rt >= draw->fields.blend_count)
         continue;

      struct mali_blend_packed packed;
      model_fetch_descriptor(ctx, MODEL_LAYOUT_BLEND, draw->fields.blend + rt * pan_size(BLEND),
                             &packed);
      const uint32_t *words = model_check_descriptor(ctx, MODEL_LAYOUT_BLEND, &packed);
      pan_cast_and_unpack(words, BLEND, blend);
      draw->blends[rt] = blend;
      memcpy(internal, &words[2], sizeof(*internal));

      /* The earlier fragments that it would kill are the ones that it blends with. */
      if (blend.enable && blend.load_destination && draw->fields.allow_forward_pixel_to_kill) {
         model_trap(ctx, "forward-kill-of-destination",
                    "the draw may kill earlier fragments, but reads render target %u", rt);
      }
   }
}

/* The rules are those of Mesa's pan_earlyzs.c, jm_emit_tiler_draw and pan_preload_emit_dcd. */
static void
check_shader(struct model_context *ctx, const struct raster_draw *draw)
{
   const struct MALI_DRAW *fields = &draw->fields;
   if (!model_shader_uses(&draw->shader, MODEL_OP_ATEST) &&
       (fields->zs_update_operation != MALI_PIXEL_KILL_FORCE_EARLY ||
        fields->pixel_kill_operation != MALI_PIXEL_KILL_FORCE_EARLY))
      model_trap(ctx, "missing-atest", "a shader without ATEST needs both early tests forced");

   if ((model_shader_uses(&draw->shader, MODEL_OP_DISCARD_F32) || fields->alpha_to_coverage) &&
       !fields->shader_modifies_coverage) {
      model_trap(ctx, "undeclared-coverage",
                 "the draw discards or has alpha-to-coverage, but not Shader modifies coverage");
   }
}

static void
init_shader(struct model_context *ctx, struct raster_draw *draw,
            const struct raster_framebuffer *framebuffer)
{
   const struct MALI_FRAMEBUFFER_PARAMETERS *parameters = &framebuffer->fields;
   struct model_shader *shader = &draw->shader;

   model_shader_init(ctx, shader, &draw->fields.shader, MODEL_STAGE_FRAGMENT);
   shader->special[MODEL_SPECIAL(0, SAMPLE)] = parameters->sample_locations;
   shader->special[MODEL_SPECIAL(0, FRAMEBUFFER_SIZE)] =
      parameters->bound_max_x | parameters->bound_max_y << 16;
   read_blends(ctx, draw);
   check_shader(ctx, draw);
}

/* A sample that fails may still have to change the stencil, but only if it is not discarded. */
static bool
failing_has_effect(const struct raster_draw *draw)
{
   bool has_effect = false;
   for (unsigned face = 0; face < 2; face++) {
      has_effect |= draw->stencil[face].on_fail != MALI_STENCIL_OP_KEEP ||
                    draw->stencil[face].on_depth_fail != MALI_STENCIL_OP_KEEP;
   }
   return has_effect && draw->depth_stencil.stencil_test_enable;
}

void
raster_draw_init(struct model_context *ctx, struct raster_draw *draw,
                 const struct raster_framebuffer *framebuffer, uint64_t address)
{
   model_read_descriptor(ctx, address, DRAW, fields);
   *draw = (struct raster_draw){
      .fields = fields,
      .kills_early = true,
      .is_multisampled = fields.multisample_enable && framebuffer->samples > 1,
   };
   read_depth_stencil(ctx, draw);
   if (!fields.shader.shader)
      return;

   init_shader(ctx, draw, framebuffer);
   draw->is_per_sample = draw->is_multisampled && fields.evaluate_per_sample;
   draw->updates_late = fields.zs_update_operation == MALI_PIXEL_KILL_FORCE_LATE;
   draw->awaits_zs_emit = draw->updates_late &&
                          model_shader_uses(&draw->shader, MODEL_OP_ZS_EMIT) &&
                          (draw->depth_stencil.depth_source == MALI_DEPTH_SOURCE_SHADER ||
                           draw->depth_stencil.stencil_from_shader);
   draw->kills_early = fields.pixel_kill_operation != MALI_PIXEL_KILL_FORCE_LATE &&
                       !(draw->updates_late && failing_has_effect(draw));
}
