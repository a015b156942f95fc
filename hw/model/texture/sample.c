/* SPDX-License-Identifier: MIT */
/* The TEX instructions, whose operands are as bi_emit_tex_valhall() in Mesa lays them out.
 *
 * The staging registers hold, with no gaps: the coordinates, the layer, the reference for a
 * comparison, a word of offsets, and then a level of detail, a bias or a gradient descriptor.
 */

#include <inttypes.h>
#include <math.h>

#include "hw/model/evidence/ledger.h"
#include "hw/model/fault.h"
#include "hw/model/texture/fetch.h"
#include "hw/model/texture/lookup.h"
#include "hw/model/texture/messages.h"
#include "hw/model/texture/skip.h"

/* A cube's face replaces the top bits of its first coordinate, which are 001 in [2^-63, 1]. */
#define FACE_SHIFT 29

#define FIRST_LANE_OF_QUADS 0x1111u

static bool
has_flag(const struct model_instr *instr, enum model_field flag)
{
   return model_instr_field(instr, flag) != 0;
}

/* A narrow handle is a table in five bits, folded as in an immediate, and an index in eleven. */
static uint32_t
widen_handle(uint32_t narrow)
{
   const uint32_t table = (narrow >> 11) & 31;
   return (table < 12 ? table : table + 48) << 24 | (narrow & BITFIELD_MASK(11));
}

static void
find_descriptors(const struct model_warp *warp, const struct model_instr *instr, unsigned mask,
                 struct model_lookup *lookup)
{
   const uint8_t *rows = instr->src[0].row;
   const uint32_t low = model_warp_handle(&warp->reg[rows[0]], lookup->lanes);
   const uint32_t high = model_warp_handle(&warp->reg[rows[1]], lookup->lanes);
   const bool wide = has_flag(instr, MODEL_FIELD_WIDE_INDICES);

   if (!wide && high) {
      model_trap(warp->ctx, "unmodelled-field",
                 "narrow handles are followed by 0x%08" PRIx32 ", where Mesa puts zero", high);
   }

   struct model_texture *texture = model_find_texture(warp, wide ? high : widen_handle(low >> 16));
   model_reader_init(&lookup->reader, warp->ctx, texture, mask, MODEL_TEXTURE_READ);

   lookup->sampler = model_find_sampler(warp, wide ? low : widen_handle(low));
   if (lookup->sampler->fields.srgb_override)
      lookup->reader.format.srgb = false;
}

/* Fills in all but the operands. Returns false if every lane skips the instruction. */
static bool
begin(struct model_warp *warp, const struct model_instr *instr, unsigned mask,
      struct model_lookup *lookup)
{
   const unsigned dimension = model_instr_field(instr, MODEL_FIELD_DIMENSION);
   lookup->is_cube = dimension == MODEL_ISA_DIMENSION_CUBE;
   lookup->axes = lookup->is_cube ? 2 : dimension + 1;
   lookup->lanes = has_flag(instr, MODEL_FIELD_SKIP) ? model_effective_lanes(warp) : warp->active;

   if (lookup->lanes)
      find_descriptors(warp, instr, mask, lookup);
   return lookup->lanes != 0;
}

static void
mark_skipped_lanes(struct model_warp *warp, const struct model_instr *instr, uint32_t lanes)
{
   const uint32_t skipped = warp->active & ~lanes;
   const bool is_32_bit = has_flag(instr, MODEL_FIELD_REGISTER_WIDTH);

   for (unsigned r = 0; skipped && r < instr->write.count; r++) {
      model_fill_some_lanes(&model_staging_out(warp, instr)[r], skipped,
                            is_32_bit ? MODEL_SKIPPED_F32 : MODEL_SKIPPED_V2F16);
   }
}

static enum model_register_format
result_format(const struct model_instr *instr, const struct model_lookup *lookup)
{
   const enum model_number_class classes[] = {
      [MODEL_ISA_REGISTER_TYPE_AUTO] = lookup->reader.format.number_class,
      [MODEL_ISA_REGISTER_TYPE_F] = MODEL_NUMBER_FLOAT,
      [MODEL_ISA_REGISTER_TYPE_U] = MODEL_NUMBER_UINT,
      [MODEL_ISA_REGISTER_TYPE_S] = MODEL_NUMBER_SINT,
   };
   return model_register_format_of(classes[model_instr_field(instr, MODEL_FIELD_REGISTER_TYPE)],
                                   !has_flag(instr, MODEL_FIELD_REGISTER_WIDTH));
}

static void
check_staging_count(struct model_context *ctx, const struct model_instr *instr, unsigned needed)
{
   if (instr->read.count != needed) {
      model_trap(ctx, "staging-count",
                 "the modifiers call for %u staging registers, but the instruction reads %u",
                 needed, instr->read.count);
   }
}

static unsigned
operand_count(const struct model_instr *instr, const struct model_lookup *lookup)
{
   return lookup->axes + has_flag(instr, MODEL_FIELD_ARRAY_ENABLE) +
          has_flag(instr, MODEL_FIELD_SHADOW) + has_flag(instr, MODEL_FIELD_TEXEL_OFFSET);
}

static void
check_can_filter(const struct model_lookup *lookup)
{
   const struct model_texture *texture = lookup->reader.texture;
   struct model_context *ctx = lookup->reader.ctx;

   if (!lookup->sampler->is_valid)
      model_trap(ctx, "invalid-sampler", "the sampler's handle does not name a Sampler descriptor");

   const bool is_cube = texture->dimension == MALI_TEXTURE_DIMENSION_CUBE;
   if (lookup->is_cube && model_texture_has_planes(texture) &&
       (!is_cube || texture->extent[0] != texture->extent[1])) {
      model_trap(ctx, "texture-dimension", "a %s texture of %" PRIu32 "x%" PRIu32 " is not a cube",
                 mali_texture_dimension_as_str(texture->dimension), texture->extent[0],
                 texture->extent[1]);
   }
}

static void
read_coordinates(const union model_lanes *staging, struct model_lookup *lookup)
{
   for (unsigned axis = 0; axis < lookup->axes; axis++)
      lookup->coord[axis] = staging[axis];

   lookup->face = model_zero_lanes;
   if (lookup->is_cube) {
      vector_foreach_lane(l)
      {
         const uint32_t word = staging[0].u[l];
         lookup->face.u[l] = MIN2(word >> FACE_SHIFT, MODEL_CUBE_FACES - 1);
         lookup->coord[0].u[l] = (word & BITFIELD_MASK(FACE_SHIFT)) | BITFIELD_BIT(FACE_SHIFT);
      }
   }
}

static void
read_layer(const union model_lanes *given, struct model_lookup *lookup)
{
   const int32_t faces = lookup->is_cube ? MODEL_CUBE_FACES : 1;
   const int32_t last = MAX2((int32_t)lookup->reader.texture->layers / faces - 1, 0);

   vector_foreach_lane(l) lookup->layer.i[l] =
      (int32_t)rintf(model_clampf(given->f[l], 0, (float)last)) * faces;
}

/* Returns the `extra` registers that follow the operands which all filtering instructions share. */
static const union model_lanes *
read_operands(const struct model_warp *warp, const struct model_instr *instr, unsigned extra,
              struct model_lookup *lookup)
{
   check_can_filter(lookup);
   check_staging_count(warp->ctx, instr, operand_count(instr, lookup) + extra);

   const union model_lanes *next = model_staging_in(warp, instr);
   read_coordinates(next, lookup);
   next += lookup->axes;

   if (has_flag(instr, MODEL_FIELD_ARRAY_ENABLE))
      read_layer(next++, lookup);
   else
      lookup->layer = model_zero_lanes;

   lookup->reference = has_flag(instr, MODEL_FIELD_SHADOW) ? next++ : NULL;
   lookup->offsets = has_flag(instr, MODEL_FIELD_TEXEL_OFFSET) ? next++ : NULL;
   return next;
}

/* A quad that has merely diverged is the program's own doing, and gets whatever its registers hold.
 * A helper that has ended, or skipped what the coordinates depend on, is the compiler's. */
static void
check_helpers(const struct model_warp *warp, const struct model_instr *instr,
              const struct model_lookup *lookup)
{
   uint32_t quads = lookup->lanes | lookup->lanes >> 1;
   quads = ((quads | quads >> 2) & FIRST_LANE_OF_QUADS) * 0xf;

   if (quads & warp->discarded)
      model_ledger_use("shader/demoted-lane-in-derivative");

   const uint32_t helpers = quads & warp->helpers;
   if (helpers & ~model_warp_living_lanes(warp)) {
      model_trap(warp->ctx, "derivative-without-helpers",
                 "the level of detail needs helper lanes that have ended");
   }

   for (unsigned axis = 0; helpers && axis < lookup->axes; axis++) {
      const union model_lanes *coord = &model_staging_in(warp, instr)[axis];
      uint32_t skipped = 0;
      vector_foreach_lane(l) skipped |= (uint32_t)model_is_skipped_result(coord->u[l]) << l;

      if (skipped & helpers & warp->active) {
         model_trap(warp->ctx, "derivative-of-skipped",
                    "a coordinate comes from a texture instruction that helper lanes skipped");
      }
   }
}

static void
footprint_from_quads(const struct model_lookup *lookup, struct model_footprint *footprint)
{
   struct model_gradients gradients;
   model_gradients_from_quads(lookup, &gradients);
   model_footprint_from_gradients(lookup, &gradients, footprint);
}

/* The low half is a signed level of detail or bias. A bias has a lower clamp in the high half. */
static void
add_lod_register(const union model_lanes *given, union model_lanes *lod)
{
   vector_foreach_lane(l) lod->i[l] += (int32_t)(given->u[l] << 16) >> 16;
}

static void
add_lod(union model_lanes *lod, int32_t bias)
{
   vector_foreach_lane(l) lod->i[l] += bias;
}

static void
clamp_lod(union model_lanes *lod, int32_t lowest, int32_t highest)
{
   vector_foreach_lane(l) lod->i[l] = MAX2(MIN2(lod->i[l], highest), lowest);
}

static void
find_footprint(const struct model_warp *warp, const struct model_instr *instr,
               const struct model_lookup *lookup, const union model_lanes *given,
               struct model_footprint *footprint)
{
   const unsigned mode = model_instr_field(instr, MODEL_FIELD_LOD_MODE);
   const bool biased = mode == MODEL_ISA_LOD_MODE_COMPUTED_BIAS;

   footprint->anisotropic = false;
   footprint->lod = model_zero_lanes;

   if (biased || mode == MODEL_ISA_LOD_MODE_COMPUTED) {
      check_helpers(warp, instr, lookup);
      if (model_lookup_needs_lod(lookup))
         footprint_from_quads(lookup, footprint);
   } else if (mode == MODEL_ISA_LOD_MODE_GRDESC) {
      model_footprint_unpack(given, lookup->lanes, footprint);
   }

   add_lod(&footprint->lod, lookup->sampler->lod_bias);
   if (biased || mode == MODEL_ISA_LOD_MODE_EXPLICIT)
      add_lod_register(given, &footprint->lod);

   if (biased) {
      vector_foreach_lane(l) footprint->lod.i[l] = MAX2(footprint->lod.i[l], given->i[l] >> 16);
   }
   clamp_lod(&footprint->lod, lookup->sampler->min_lod, lookup->sampler->max_lod);
}

MODEL_VECTORISED void
model_tex_single(struct model_warp *warp, const struct model_instr *instr)
{
   static const uint8_t lod_registers[8] = {
      [MODEL_ISA_LOD_MODE_EXPLICIT] = 1,
      [MODEL_ISA_LOD_MODE_COMPUTED_BIAS] = 1,
      [MODEL_ISA_LOD_MODE_GRDESC] = 2,
   };
   const unsigned mask = model_instr_field(instr, MODEL_FIELD_WRITE_MASK);
   struct model_lookup lookup;

   if (begin(warp, instr, mask, &lookup)) {
      const unsigned extra = lod_registers[model_instr_field(instr, MODEL_FIELD_LOD_MODE)];
      const union model_lanes *given = read_operands(warp, instr, extra, &lookup);
      struct model_footprint footprint;
      struct model_texels texels;

      find_footprint(warp, instr, &lookup, given, &footprint);
      model_filter(&lookup, &footprint, &texels);
      model_write_texels(warp, instr, &lookup.reader, &texels, mask, result_format(instr, &lookup));
   }
   mark_skipped_lanes(warp, instr, lookup.lanes);
}

void
model_tex_gather(struct model_warp *warp, const struct model_instr *instr)
{
   const unsigned component = model_instr_field(instr, MODEL_FIELD_FETCH_COMPONENT);
   struct model_lookup lookup;

   if (begin(warp, instr, BITFIELD_BIT(component), &lookup)) {
      if (lookup.axes != 2 || has_flag(instr, MODEL_FIELD_INTEGER_COORDINATES)) {
         model_trap(warp->ctx, "unmodelled-field",
                    "the model gathers only at two floating-point coordinates");
      }

      struct model_texels corners[4], values;
      read_operands(warp, instr, 0, &lookup);
      model_gather(&lookup, corners);
      for (unsigned corner = 0; corner < 4; corner++)
         model_swizzled(&lookup.reader, &corners[corner], component, &values.c[corner]);

      model_write_values(warp, instr, &values, model_instr_field(instr, MODEL_FIELD_WRITE_MASK),
                         lookup.reader.format.number_class, result_format(instr, &lookup));
   }
   mark_skipped_lanes(warp, instr, lookup.lanes);
}

/* Each coordinate's change across, then its change down. */
static void
footprint_from_registers(const struct model_warp *warp, const struct model_instr *instr,
                         const struct model_lookup *lookup, struct model_footprint *footprint)
{
   const union model_lanes *next = model_staging_in(warp, instr);
   struct model_gradients gradients;

   check_can_filter(lookup);
   check_staging_count(warp->ctx, instr, 2 * lookup->axes);
   for (unsigned axis = 0; axis < lookup->axes; axis++) {
      gradients.dx[axis] = *next++;
      gradients.dy[axis] = *next++;
   }
   model_footprint_from_gradients(lookup, &gradients, footprint);
}

void
model_tex_gradient(struct model_warp *warp, const struct model_instr *instr)
{
   struct model_lookup lookup;

   if (begin(warp, instr, 0, &lookup)) {
      const struct model_texture *texture = lookup.reader.texture;
      struct model_footprint footprint;
      struct model_texels words = {0};

      if (has_flag(instr, MODEL_FIELD_DERIVATIVE_ENABLE)) {
         footprint_from_registers(warp, instr, &lookup, &footprint);
      } else {
         read_operands(warp, instr, 0, &lookup);
         footprint_from_quads(&lookup, &footprint);
      }

      if (!has_flag(instr, MODEL_FIELD_LOD_BIAS_DISABLE))
         add_lod(&footprint.lod, lookup.sampler->lod_bias);
      if (!has_flag(instr, MODEL_FIELD_LOD_CLAMP_DISABLE)) {
         clamp_lod(&footprint.lod, lookup.sampler->min_lod, lookup.sampler->max_lod);
         clamp_lod(&footprint.lod, texture->min_lod, texture->max_lod);
      }

      model_footprint_pack(&footprint, words.c);
      model_write_values(warp, instr, &words, model_instr_field(instr, MODEL_FIELD_WRITE_MASK),
                         MODEL_NUMBER_UINT, MODEL_REGISTER_AUTO);
   }
   mark_skipped_lanes(warp, instr, lookup.lanes);
}

/* The word of offsets also holds the sample, in place of a third offset, and then the level. */
static void
read_texel_name(const struct model_warp *warp, const struct model_instr *instr,
                const struct model_lookup *lookup, struct model_texel_name *name)
{
   const union model_lanes *coords = model_staging_in(warp, instr), *next = coords + lookup->axes;
   name->layer = has_flag(instr, MODEL_FIELD_ARRAY_ENABLE) ? *next++ : model_zero_lanes;

   const union model_lanes *offsets =
      has_flag(instr, MODEL_FIELD_TEXEL_OFFSET) ? next : &model_zero_lanes;
   vector_foreach_lane(l) name->level.u[l] = offsets->u[l] >> 24;

   for (unsigned axis = 0; axis < 3; axis++) {
      const union model_lanes *coord = axis < lookup->axes ? &coords[axis] : &model_zero_lanes;
      vector_foreach_lane(l) name->coord[axis].u[l] =
         coord->u[l] + model_texel_offset(offsets, axis, l);
   }
}

static void
fetch(struct model_warp *warp, const struct model_instr *instr, const struct model_lookup *lookup)
{
   const unsigned mask = model_instr_field(instr, MODEL_FIELD_WRITE_MASK);
   const struct model_texture *texture = lookup->reader.texture;
   struct model_texel_name name;
   struct model_texels texels;

   read_texel_name(warp, instr, lookup, &name);
   if (lookup->sampler->fields.clamp_integer_coordinates)
      model_clamp_coordinates(texture, &name);
   if (lookup->sampler->fields.clamp_integer_array_indices) {
      const int32_t last = (int32_t)texture->layers - 1;
      vector_foreach_lane(l) name.layer.i[l] = MIN2(MAX2(name.layer.i[l], 0), last);
   }

   model_fetch(&lookup->reader, &name, lookup->lanes, &texels);
   model_write_texels(warp, instr, &lookup->reader, &texels, mask, result_format(instr, lookup));
}

MODEL_VECTORISED void
model_tex_fetch(struct model_warp *warp, const struct model_instr *instr)
{
   const unsigned mask = model_instr_field(instr, MODEL_FIELD_WRITE_MASK);
   struct model_lookup lookup;

   if (begin(warp, instr, mask, &lookup)) {
      if (lookup.is_cube)
         model_trap(warp->ctx, "texture-dimension", "a cube is fetched from as a 2D array");
      check_staging_count(warp->ctx, instr, operand_count(instr, &lookup));

      if (lookup.sampler->is_valid || model_ledger_flips("texture/fetch-without-sampler")) {
         fetch(warp, instr, &lookup);
      } else {
         /* As a G57 does (apexspan-svg/mesa-panvk-mali-g57), and why Mesa always binds one. */
         model_write_values(warp, instr, &(struct model_texels){0}, mask, MODEL_NUMBER_UINT,
                            MODEL_REGISTER_AUTO);
      }
   }
   mark_skipped_lanes(warp, instr, lookup.lanes);
}
