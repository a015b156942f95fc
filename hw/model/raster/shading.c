/* SPDX-License-Identifier: MIT */

#include "hw/model/raster/shading.h"

#include "hw/model/fault.h"

/* The preloads, from bi_emit_intrinsic in Mesa's bifrost_compile.c. The first is Mesa 26's. */
#define REGISTER_PRIMITIVE_ID   57
#define REGISTER_BACK_FACING    58
#define REGISTER_PIXEL          59
#define REGISTER_COVERAGE       60
#define REGISTER_SAMPLE         61
#define REGISTER_FRAME_ARGUMENT 62

static uint32_t
covered_lanes(raster_i4 coverage, unsigned q)
{
   return raster_bits_from_mask(coverage != 0) << (4 * q);
}

static void
preload_quad(struct raster_shading *shading, unsigned q)
{
   const struct raster_quad *quad = &shading->quads[q];
   const struct raster_listed_primitive *listed = &quad->primitive->listed;
   const uint64_t argument = shading->tile.framebuffer->fields.frame_argument;
   union model_lanes *reg = shading->warp.reg;

   RASTER_I4(&reg[REGISTER_PRIMITIVE_ID], q) = raster_splat((int32_t)listed->id);
   RASTER_I4(&reg[REGISTER_BACK_FACING], q) = raster_splat(listed->back_facing);
   RASTER_I4(&reg[REGISTER_PIXEL], q) =
      (RASTER_QUAD_X + quad->x) | (raster_i4)((raster_u4)(RASTER_QUAD_Y + quad->y) << 16);
   RASTER_I4(&reg[REGISTER_COVERAGE], q) = RASTER_I4(&shading->coverage, q);
   RASTER_I4(&reg[REGISTER_SAMPLE], q) = RASTER_I4(&shading->rasterised, q) | (int32_t)quad->sample
                                                                                 << 16;
   RASTER_I4(&reg[REGISTER_FRAME_ARGUMENT], q) = raster_splat((int32_t)argument);
   RASTER_I4(&reg[REGISTER_FRAME_ARGUMENT + 1], q) = raster_splat((int32_t)(argument >> 32));
}

MODEL_VECTORISED static void
run_warp(struct raster_shading *shading)
{
   const struct raster_draw *draw = shading->draw;
   uint32_t lanes = 0;
   for (unsigned q = 0; q < shading->quad_count; q++)
      lanes |= covered_lanes(RASTER_I4(&shading->rasterised, q), q);
   if (!lanes)
      return;

   const uint32_t helpers =
      draw->shader.requires_helpers ? BITFIELD_MASK(4 * shading->quad_count) & ~lanes : 0;
   struct model_warp *warp = &shading->warp;
   model_warp_init(warp, shading->ctx, &draw->shader, lanes | helpers);
   warp->helpers = helpers;
   warp->stage_data = shading;
   for (unsigned q = 0; q < shading->quad_count; q++)
      preload_quad(shading, q);

   shading->has_centre_weights = false;
   shading->untested = draw->updates_late ? lanes : 0;
   model_warp_run(warp);
   if (shading->untested & ~warp->discarded)
      model_trap(shading->ctx, "missing-atest", "a fragment ends without its late tests");
   shading->quad_count = 0;
}

static bool
overlaps_warp(const struct raster_shading *shading, const struct raster_quad *quad,
              raster_i4 coverage)
{
   for (unsigned q = 0; q < shading->quad_count; q++) {
      if (shading->quads[q].index == quad->index &&
          raster_any(RASTER_I4(&shading->coverage, q) & coverage))
         return true;
   }
   return false;
}

/* A lane with no rasterised samples is a helper, or is left out. */
static void
add_to_warp(struct raster_shading *shading, const struct raster_quad *quad, raster_i4 rasterised,
            raster_i4 coverage)
{
   const unsigned q = shading->quad_count++;
   shading->quads[q] = *quad;
   RASTER_I4(&shading->rasterised, q) = rasterised;
   RASTER_I4(&shading->coverage, q) = coverage;
   if (shading->quad_count == RASTER_WARP_QUADS)
      run_warp(shading);
}

bool
raster_shade_quad(struct raster_shading *shading, const struct raster_quad *quad,
                  raster_i4 rasterised)
{
   const struct raster_draw *draw = shading->draw;
   if (overlaps_warp(shading, quad, rasterised))
      run_warp(shading);

   raster_i4 coverage = rasterised;
   if (draw->kills_early || !draw->updates_late) {
      coverage =
         raster_test_quad(shading, quad, coverage, (struct raster_emitted){0}, !draw->updates_late);
   }

   const raster_i4 shaded = draw->kills_early ? coverage : rasterised;
   if (!draw->shader.program || !raster_any(shaded))
      return false;

   if (!draw->is_per_sample) {
      add_to_warp(shading, quad, rasterised & (shaded != 0), coverage);
      return true;
   }

   struct raster_quad one = *quad;
   for (one.sample = 0; one.sample < shading->tile.framebuffer->samples; one.sample++) {
      const int32_t bit = 1 << one.sample;
      const raster_i4 seen = draw->shader.gl_coverage ? raster_splat(bit) : rasterised;
      if (raster_any(shaded & bit))
         add_to_warp(shading, &one, seen & raster_covers(shaded, one.sample), coverage & bit);
   }
   return true;
}

/* Mesa sums a counter for each core id, and reads a predicate from the first alone
 * (panfrost_get_query_result). */
static void
report_occlusion(struct raster_shading *shading)
{
   struct model_context *ctx = shading->ctx;
   const struct MALI_DRAW *fields = &shading->draw->fields;
   if (!shading->samples_passed)
      return;
   if (fields->occlusion % sizeof(uint64_t))
      model_trap(ctx, "misaligned-descriptor", "the occlusion counters are not aligned to 8 bytes");

   const bool counts = fields->occlusion_query == MALI_OCCLUSION_MODE_COUNTER;
   uint64_t *counter = model_mem(ctx, fields->occlusion + (counts ? ctx->core_id : 0) * 8,
                                 sizeof(*counter), MODEL_ATOMIC);
   if (counts)
      __atomic_fetch_add(counter, shading->samples_passed, __ATOMIC_RELAXED);
   else
      __atomic_store_n(counter, 1, __ATOMIC_RELAXED);
   shading->samples_passed = 0;
}

void
raster_switch_draw(struct raster_shading *shading, const struct raster_draw *draw)
{
   if (shading->draw && shading->draw != draw) {
      run_warp(shading);
      report_occlusion(shading);
   }
   shading->draw = draw;
}

/* Leaves the coverage of the active lanes in the instruction's result, tested if `tests`. */
static void
update_coverage(struct model_warp *warp, const struct model_instr *instr,
                const union model_lanes *operand, bool tests, const union model_lanes *depth,
                const union model_lanes *stencil)
{
   struct raster_shading *shading = warp->stage_data;
   union model_lanes result = {0};

   for (unsigned q = 0; q < shading->quad_count; q++) {
      raster_i4 coverage = raster_live_coverage(shading, operand, q);
      const raster_i4 due = raster_mask_from_bits(tests ? shading->untested >> (4 * q) : 0);
      if (raster_any(coverage & due)) {
         const struct raster_emitted emitted = {depth ? &RASTER_F4(depth, q) : NULL,
                                                stencil ? &RASTER_I4(stencil, q) : NULL};
         coverage = (coverage & ~due) |
                    raster_test_quad(shading, &shading->quads[q], coverage & due, emitted, true);
      }
      RASTER_I4(&result, q) = coverage;
   }

   if (tests)
      shading->untested &= ~warp->active;
   model_write_active(warp, &shading->coverage, &result);
   model_write_active(warp, model_staging_out(warp, instr), &result);
}

MODEL_VECTORISED void
raster_atest(struct model_warp *warp, const struct model_instr *instr)
{
   const struct raster_shading *shading = warp->stage_data;
   const struct raster_draw *draw = shading->draw;
   union model_lanes coverage = *model_source(warp, instr, 0);

   /* APIs leave the choice of samples open. */
   for (unsigned q = 0; draw->fields.alpha_to_coverage && q < shading->quad_count; q++) {
      const raster_f4 alpha = raster_clamp(RASTER_F4(model_source(warp, instr, 1), q), 0, 1);
      const raster_i4 count = raster_round(alpha * (float)shading->tile.framebuffer->samples);
      const raster_i4 kept = (raster_splat(1) << count) - 1;
      RASTER_I4(&coverage, q) &= draw->fields.alpha_to_coverage_invert ? ~kept : kept;
   }
   update_coverage(warp, instr, &coverage, !draw->awaits_zs_emit, NULL, NULL);
}

void
raster_zs_emit(struct model_warp *warp, const struct model_instr *instr)
{
   update_coverage(warp, instr, model_source(warp, instr, 2), true,
                   model_instr_field(instr, MODEL_FIELD_Z) ? model_source(warp, instr, 0) : NULL,
                   model_instr_field(instr, MODEL_FIELD_STENCIL) ? model_source(warp, instr, 1)
                                                                 : NULL);
}
