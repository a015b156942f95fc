/* SPDX-License-Identifier: MIT */
/* Vulkan 1.4, "(u,v,w,a) to (i,j,k,l,n) Transformation" and "Wrapping Operation". */

#include "hw/model/texture/wrap.h"

#include <stdlib.h>

#include <math.h>

#include "hw/model/evidence/ledger.h"

/* In fractions of a texel. It leaves room for an offset, and whole texels fit a float exactly. */
#define FARTHEST 0x1p30f

static bool
repeats(enum mali_wrap_mode mode)
{
   return mode == MALI_WRAP_MODE_REPEAT || mode == MALI_WRAP_MODE_MIRRORED_REPEAT;
}

/* The hardware goes to fixed point before it picks a texel, so that with "Round to nearest even"
 * the last 2^-9 of each texel belongs to the next (Mesa's panvk_vX_sampler.c). */
static void
to_fixed_point(const struct model_sampler *sampler, enum mali_wrap_mode mode,
               const union model_lanes *coord, const union model_lanes *size,
               union model_lanes *fixed)
{
   union model_lanes texels = *coord;

   if (sampler->fields.normalized_coordinates) {
      /* Dropping whole periods is exact, and keeps a far coordinate within range. */
      const float period = repeats(mode) ? 2 : 0;
      vector_foreach_lane(l)
      {
         const float near = model_clampf(texels.f[l], -FARTHEST, FARTHEST);
         texels.f[l] = (near - period * truncf(near * 0.5f)) * (float)size->i[l];
      }
   }

   vector_foreach_lane(l) texels.f[l] =
      model_clampf(texels.f[l] * MODEL_FRACTION_UNIT, -FARTHEST, FARTHEST);

   if (sampler->fields.round_to_nearest_even) {
      vector_foreach_lane(l) fixed->i[l] = (int32_t)rintf(texels.f[l]);
   } else {
      vector_foreach_lane(l) fixed->i[l] = (int32_t)floorf(texels.f[l]);
   }
}

static inline int32_t
modulo(int32_t value, int32_t period)
{
   return value - period * (int32_t)floorf(((float)value + 0.5f) / (float)period);
}

static inline int32_t
mirror(int32_t value)
{
   return value < 0 ? -1 - value : value;
}

static void
wrap(enum mali_wrap_mode mode, const union model_lanes *size, union model_lanes *texel)
{
   switch (mode) {
   case MALI_WRAP_MODE_REPEAT:
      vector_foreach_lane(l) texel->i[l] = modulo(texel->i[l], size->i[l]);
      break;
   case MALI_WRAP_MODE_MIRRORED_REPEAT:
      vector_foreach_lane(l) texel->i[l] =
         size->i[l] - 1 - mirror(modulo(texel->i[l], 2 * size->i[l]) - size->i[l]);
      break;
   case MALI_WRAP_MODE_CLAMP_TO_EDGE:
      vector_foreach_lane(l) texel->i[l] = MIN2(MAX2(texel->i[l], 0), size->i[l] - 1);
      break;
   case MALI_WRAP_MODE_MIRRORED_CLAMP_TO_EDGE:
      vector_foreach_lane(l) texel->i[l] = MIN2(mirror(texel->i[l]), size->i[l] - 1);
      break;
   case MALI_WRAP_MODE_MIRRORED_CLAMP_TO_BORDER:
      vector_foreach_lane(l) texel->i[l] = mirror(texel->i[l]);
      break;
   default:
      break;
   }
}

/* With mirrored repeat, a G57 goes wrong once an offset is as large as the level (Khronos waiver
 * 4936). The waiver does not say how. The model drops whole extents, and with them reflections. */
static void
add_offsets(const struct model_lookup *lookup, unsigned axis, enum mali_wrap_mode mode,
            struct model_span *span)
{
   union model_lanes offset;
   vector_foreach_lane(l) offset.i[l] = model_texel_offset(lookup->offsets, axis, l);

   if (mode == MALI_WRAP_MODE_MIRRORED_REPEAT) {
      u_foreach_bit(l, lookup->lanes) {
         if (abs(offset.i[l]) >= span->size.i[l] && span->size.i[l] > 1 &&
             !model_ledger_flips("texture/mirrored-repeat-large-offset"))
            offset.i[l] %= span->size.i[l];
      }
   }

   vector_foreach_lane(l) span->texel[0].i[l] += offset.i[l];
}

MODEL_VECTORISED void
model_place_span(const struct model_lookup *lookup, unsigned axis, const union model_lanes *coord,
                 const union model_lanes *level, uint32_t linear, struct model_span *span)
{
   const bool seamless = model_lookup_is_seamless(lookup);
   const enum mali_wrap_mode mode =
      seamless ? MALI_WRAP_MODE_CLAMP_TO_EDGE : lookup->sampler->wrap[axis];
   union model_lanes fixed;

   model_level_extent(lookup->reader.texture, axis, level, &span->size);
   to_fixed_point(lookup->sampler, mode, coord, &span->size, &fixed);

   uint32_t blended = 0;
   vector_foreach_lane(l)
   {
      const bool is_linear = model_has_lane(linear, l);
      const int32_t position = fixed.i[l] - (is_linear ? MODEL_FRACTION_UNIT / 2 : 0);
      const int32_t fraction = is_linear ? position & (MODEL_FRACTION_UNIT - 1) : 0;

      span->texel[0].i[l] = position >> MODEL_FRACTION_BITS;
      span->weight.f[l] = (float)fraction * (1.0f / MODEL_FRACTION_UNIT);
      blended |= (uint32_t)(fraction != 0) << l;
   }
   span->blended = blended;

   if (lookup->offsets)
      add_offsets(lookup, axis, mode, span);

   if (seamless) {
      /* Only a linear filter leaves its face, and then by one texel. */
      vector_foreach_lane(l)
      {
         const int32_t first = -(int32_t)model_has_lane(linear, l);
         span->texel[0].i[l] = MIN2(MAX2(span->texel[0].i[l], first), span->size.i[l] - 1);
         span->texel[1].i[l] = span->texel[0].i[l] + 1;
      }
      return;
   }

   if (linear) {
      vector_foreach_lane(l) span->texel[1].i[l] = span->texel[0].i[l] + 1;
      wrap(mode, &span->size, &span->texel[1]);
   }
   wrap(mode, &span->size, &span->texel[0]);
}
