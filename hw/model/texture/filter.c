/* SPDX-License-Identifier: MIT */
/* Vulkan 1.4, "Texel Input Operations", "Texel Gathering" and "Texel Filtering".
 *
 * A texel whose weight is zero is neither read nor blended, so a sample at a texel's centre returns
 * its bits unchanged, whatever its neighbours hold.
 */

#include "util/bitscan.h"
#include "util/u_math.h"

#include "hw/model/evidence/ledger.h"
#include "hw/model/texture/cube.h"
#include "hw/model/texture/wrap.h"

/* Corners of a bilinear footprint have x in bit 0 of their number and y in bit 1. */
#define CORNERS 4

/* Where a lookup falls in one level. */
struct placement {
   const union model_lanes *level;
   struct model_planes planes;
   struct model_span span[3];
};

static bool
is_float(const struct model_lookup *lookup)
{
   return lookup->reader.format.number_class == MODEL_NUMBER_FLOAT;
}

static void
place(const struct model_lookup *lookup, const union model_lanes *coord,
      const union model_lanes *level, uint32_t lanes, uint32_t linear, struct placement *at)
{
   union model_lanes layer;
   vector_foreach_lane(l) layer.u[l] = lookup->layer.u[l] + lookup->face.u[l];

   at->level = level;
   model_find_planes(&lookup->reader, &layer, level, lanes, &at->planes);

   for (unsigned axis = 0; axis < 3; axis++) {
      if (axis < lookup->axes) {
         model_place_span(lookup, axis, &coord[axis], level, linear, &at->span[axis]);
      } else {
         at->span[axis].texel[0] = model_zero_lanes;
         at->span[axis].blended = 0;
      }
   }
}

static void
substitute_border(const struct model_lookup *lookup, uint32_t lanes, struct model_texels *texels)
{
   model_ledger_use("texture/border");

   union model_texel border = lookup->sampler->border;
   model_format_clamp(&lookup->reader.format, &border);
   u_foreach_bit(c, lookup->reader.components)
      model_fill_some_lanes(&texels->c[c], lanes, border.u[c]);
}

/* The texel is on the left, which is why drivers flip the function (panfrost_flip_compare_func). */
static void
compare(const struct model_lookup *lookup, union model_lanes *depth)
{
   const unsigned function = lookup->sampler->fields.compare_function;
   const bool clamps = model_format_is_unorm(&lookup->reader.format);

   /* A Func is the set of the outcomes that pass. */
   vector_foreach_lane(l)
   {
      const float given = lookup->reference->f[l];
      const float reference = clamps ? model_clampf(given, 0, 1) : given;
      const unsigned outcome = depth->f[l] < reference    ? MALI_FUNC_LESS
                               : depth->f[l] == reference ? MALI_FUNC_EQUAL
                                                          : MALI_FUNC_GREATER;
      depth->f[l] = (function & outcome) ? 1.0f : 0.0f;
   }
}

/* A texel beyond both edges is taken from across the first, until its lane's others are known. */
static void
read_across_edges(const struct model_lookup *lookup, const struct placement *at,
                  struct model_position position, uint32_t lanes, const uint32_t outside[2],
                  struct model_texels *texels)
{
   model_ledger_use("texture/cube-edge");

   union model_lanes x = *position.x, y = *position.y, layer = lookup->face;
   u_foreach_bit(l, outside[0] | outside[1]) {
      const int32_t size = at->span[0].size.i[l];
      if (model_has_lane(outside[0], l))
         y.i[l] = CLAMP(y.i[l], 0, size - 1);
      model_cube_cross_edge(size, &layer.u[l], &x.i[l], &y.i[l]);
   }
   vector_foreach_lane(l) layer.u[l] += lookup->layer.u[l];

   struct model_planes planes;
   model_find_planes(&lookup->reader, &layer, at->level, lanes, &planes);
   model_read_texels(&lookup->reader, &planes, (struct model_position){&x, &y, position.z}, lanes,
                     texels);
}

static bool
may_leave_level(const struct model_lookup *lookup, unsigned axis)
{
   const enum mali_wrap_mode mode = lookup->sampler->wrap[axis];
   return model_lookup_is_seamless(lookup) || mode == MALI_WRAP_MODE_CLAMP_TO_BORDER ||
          mode == MALI_WRAP_MODE_MIRRORED_CLAMP_TO_BORDER;
}

/* Returns the lanes whose texel would lie beyond a corner of a seamless cube. */
static uint32_t
read_corner(const struct model_lookup *lookup, const struct placement *at, unsigned corner,
            unsigned slice, uint32_t lanes, struct model_texels *texels)
{
   const union model_lanes *texel[3] = {&at->span[0].texel[corner & 1],
                                        &at->span[1].texel[corner >> 1], &at->span[2].texel[slice]};
   const struct model_position position = {texel[0], texel[1], texel[2]};
   const bool seamless = model_lookup_is_seamless(lookup);

   uint32_t outside[3] = {0};
   for (unsigned axis = 0; axis < lookup->axes; axis++) {
      if (may_leave_level(lookup, axis))
         outside[axis] = lanes & model_lanes_beyond(texel[axis], &at->span[axis].size);
   }
   const uint32_t any_outside = outside[0] | outside[1] | outside[2];

   if (any_outside && seamless) {
      read_across_edges(lookup, at, position, lanes, outside, texels);
   } else {
      model_read_texels(&lookup->reader, &at->planes, position, lanes & ~any_outside, texels);
      if (any_outside)
         substitute_border(lookup, any_outside, texels);
   }

   if (lookup->reference && (lookup->reader.components & 1))
      compare(lookup, &texels->c[0]);

   return seamless ? outside[0] & outside[1] : 0;
}

/* Only three texels meet at a corner of a cube. Their mean stands for the fourth. */
static void
fill_cube_corner(const struct model_lookup *lookup, unsigned missing, uint32_t lanes,
                 struct model_texels corners[CORNERS])
{
   model_ledger_use("texture/cube-corner");

   u_foreach_bit(c, lookup->reader.components) {
      u_foreach_bit(l, lanes) {
         float sum = 0;
         for (unsigned other = 1; other < CORNERS; other++)
            sum += corners[missing ^ other].c[c].f[l];
         corners[missing].c[c].f[l] = sum / 3;
      }
   }
}

/* Reads a second column for `wide` and a second row for `tall`, both among `lanes`. A corner that
 * no lane needs is left undefined. */
static void
read_corners(const struct model_lookup *lookup, const struct placement *at, unsigned slice,
             uint32_t lanes, uint32_t wide, uint32_t tall, struct model_texels corners[CORNERS])
{
   const uint32_t needed[CORNERS] = {lanes, wide, tall, wide & tall};
   uint32_t missing[CORNERS] = {0};

   for (unsigned corner = 0; corner < CORNERS; corner++) {
      if (needed[corner])
         missing[corner] = read_corner(lookup, at, corner, slice, needed[corner], &corners[corner]);
   }

   for (unsigned corner = 0; corner < CORNERS; corner++) {
      if (missing[corner] && is_float(lookup))
         fill_cube_corner(lookup, corner, missing[corner] & needed[3], corners);
   }
}

/* Moves `lanes` of `from` towards `to`. */
static void
blend(const struct model_lookup *lookup, struct model_texels *from, const struct model_texels *to,
      const union model_lanes *weight, uint32_t lanes)
{
   if (!lanes)
      return;

   u_foreach_bit(c, lookup->reader.components) {
      vector_foreach_lane(l)
      {
         const float first = from->c[c].f[l];
         const float mixed = first * (1 - weight->f[l]) + to->c[c].f[l] * weight->f[l];
         from->c[c].f[l] = model_has_lane(lanes, l) ? mixed : first;
      }
   }
}

/* Leaves the result in the first corner. */
static void
filter_slice(const struct model_lookup *lookup, const struct placement *at, unsigned slice,
             uint32_t lanes, struct model_texels corners[CORNERS])
{
   const uint32_t wide = lanes & at->span[0].blended, tall = lanes & at->span[1].blended;

   read_corners(lookup, at, slice, lanes, wide, tall, corners);
   blend(lookup, &corners[0], &corners[1], &at->span[0].weight, wide);
   blend(lookup, &corners[2], &corners[3], &at->span[0].weight, wide & tall);
   blend(lookup, &corners[0], &corners[2], &at->span[1].weight, tall);
}

MODEL_VECTORISED static void
filter_level(const struct model_lookup *lookup, const union model_lanes *coord,
             const union model_lanes *level, uint32_t lanes, uint32_t linear,
             struct model_texels *result)
{
   struct placement at;
   struct model_texels corners[CORNERS];

   place(lookup, coord, level, lanes, linear & lanes, &at);
   filter_slice(lookup, &at, 0, lanes, corners);
   *result = corners[0];

   const uint32_t deep = lanes & at.span[2].blended;
   if (deep) {
      filter_slice(lookup, &at, 1, deep, corners);
      blend(lookup, result, &corners[0], &at.span[2].weight, deep);
   }
}

struct levels {
   union model_lanes level[2];

   /* Of the second level, and the lanes in which that is not zero. */
   union model_lanes weight;
   uint32_t blended;

   /* The lanes that filter within a level. */
   uint32_t linear;
};

static uint32_t
linear_lanes(const struct model_lookup *lookup, const union model_lanes *lod)
{
   const struct MALI_SAMPLER *sampler = &lookup->sampler->fields;
   const int32_t cutoff = sampler->magnify_cutoff ? MODEL_FRACTION_UNIT / 2 : 0;
   if (!is_float(lookup))
      return 0;

   uint32_t minified = 0;
   vector_foreach_lane(l) minified |= (uint32_t)(lod->i[l] > cutoff) << l;

   return (sampler->minify_nearest ? 0 : minified) | (sampler->magnify_nearest ? 0 : ~minified);
}

/* The texture's own clamps choose among its levels, and have no part in choosing the filter. */
static void
choose_levels(const struct model_lookup *lookup, const union model_lanes *lod, struct levels *out)
{
   const struct model_texture *texture = lookup->reader.texture;
   const enum mali_mipmap_mode mode = lookup->sampler->fields.mipmap_mode;
   const bool trilinear = mode == MALI_MIPMAP_MODE_TRILINEAR && is_float(lookup);
   const int32_t lowest = texture->min_lod;
   const int32_t highest = mode == MALI_MIPMAP_MODE_NONE ? lowest : texture->max_lod;
   const int32_t rounding = trilinear ? 0 : MODEL_FRACTION_UNIT / 2 - 1;
   const int32_t fraction_mask = trilinear ? MODEL_FRACTION_UNIT - 1 : 0;

   uint32_t blended = 0;
   vector_foreach_lane(l)
   {
      const int32_t clamped = MAX2(MIN2(lod->i[l], highest), lowest);
      const int32_t fraction = clamped & fraction_mask;

      out->level[0].i[l] = (clamped + rounding) >> MODEL_FRACTION_BITS;
      out->level[1].i[l] = out->level[0].i[l] + 1;
      out->weight.f[l] = (float)fraction * (1.0f / MODEL_FRACTION_UNIT);
      blended |= (uint32_t)(fraction != 0) << l;
   }
   out->blended = blended;
   out->linear = linear_lanes(lookup, lod);
}

static void
filter_levels(const struct model_lookup *lookup, const union model_lanes *coord,
              const struct levels *levels, uint32_t lanes, struct model_texels *result)
{
   filter_level(lookup, coord, &levels->level[0], lanes, levels->linear, result);

   const uint32_t blended = lanes & levels->blended;
   if (blended) {
      struct model_texels coarser;
      filter_level(lookup, coord, &levels->level[1], blended, levels->linear, &coarser);
      blend(lookup, result, &coarser, &levels->weight, blended);
   }
}

static void
tap_coordinates(const struct model_lookup *lookup, const struct model_footprint *footprint,
                unsigned tap, union model_lanes coord[2])
{
   const bool normalized = lookup->sampler->fields.normalized_coordinates;

   for (unsigned axis = 0; axis < 2; axis++) {
      const float unit = normalized ? 1.0f / lookup->reader.texture->extent[axis] : 1;
      vector_foreach_lane(l)
      {
         const float along = ((float)tap + 0.5f) / (float)footprint->taps.i[l] - 0.5f;
         const float shift = along * footprint->axis[axis].f[l] * unit;
         coord[axis].f[l] = lookup->coord[axis].f[l] + (footprint->taps.i[l] > 1 ? shift : 0);
      }
   }
}

/* The mean of samples spread evenly along the footprint's longer axis. */
static void
filter_taps(const struct model_lookup *lookup, const struct model_footprint *footprint,
            const struct levels *levels, struct model_texels *result)
{
   uint32_t lanes = lookup->lanes;
   for (unsigned tap = 0; lanes; tap++) {
      union model_lanes coord[2], weight;
      struct model_texels sample;

      tap_coordinates(lookup, footprint, tap, coord);
      filter_levels(lookup, coord, levels, lanes, tap ? &sample : result);
      if (tap) {
         model_fill_lanes(&weight, fui(1.0f / (tap + 1)));
         blend(lookup, result, &sample, &weight, lanes);
      }
      lanes &= ~model_lanes_equal_to(&footprint->taps, tap + 1);
   }
}

bool
model_lookup_needs_lod(const struct model_lookup *lookup)
{
   const struct model_texture *texture = lookup->reader.texture;
   const struct MALI_SAMPLER *sampler = &lookup->sampler->fields;

   return sampler->minify_nearest != sampler->magnify_nearest || lookup->sampler->max_taps > 1 ||
          (sampler->mipmap_mode != MALI_MIPMAP_MODE_NONE && texture->max_lod > texture->min_lod);
}

void
model_filter(const struct model_lookup *lookup, const struct model_footprint *footprint,
             struct model_texels *result)
{
   struct levels levels;
   choose_levels(lookup, &footprint->lod, &levels);

   if (footprint->anisotropic && lookup->axes == 2 && is_float(lookup))
      filter_taps(lookup, footprint, &levels, result);
   else
      filter_levels(lookup, lookup->coord, &levels, lookup->lanes, result);
}

void
model_gather(const struct model_lookup *lookup, struct model_texels corners[CORNERS])
{
   union model_lanes level;
   struct placement at;

   model_fill_lanes(&level, lookup->reader.texture->min_lod >> MODEL_FRACTION_BITS);
   place(lookup, lookup->coord, &level, lookup->lanes, lookup->lanes, &at);
   read_corners(lookup, &at, 0, lookup->lanes, lookup->lanes, lookup->lanes, corners);
}
