/* SPDX-License-Identifier: MIT */
/* The common cases of format.c again, for a whole warp and with the same results. */

/* The next header uses these without including them. */
#include "util/macros.h"

#include "util/format_rgb9e5.h"
#include "util/format_srgb.h"
#include "util/u_math.h"

#include "hw/model/texture/format_layout.h"
#include "hw/model/texture/lanes.h"

#define F32_MANTISSA_BITS 23
#define F32_BIAS          127
#define F32_INFINITY      0x7f800000u
#define F16_INFINITY      0x7c00u
#define F16_QUIET         0x0200u

/* What separates the two formats: bits of mantissa, and exponent bias. */
#define F16_SHIFT  13
#define F16_REBIAS (112u << F32_MANTISSA_BITS)

/* Neither conversion computes with a binary32 subnormal, which the host may be set to flush. */
static inline uint32_t
half_to_float(uint32_t half)
{
   const uint32_t magnitude = half & 0x7fff;
   const uint32_t subnormal = fui((float)(int32_t)magnitude * 0x1p-24f);
   const uint32_t normal = (magnitude << F16_SHIFT) + F16_REBIAS;
   const uint32_t special = magnitude << F16_SHIFT | F32_INFINITY;

   return (half & 0x8000) << 16 | (magnitude < 0x400          ? subnormal
                                   : magnitude < F16_INFINITY ? normal
                                                              : special);
}

static inline uint32_t
float_to_half(uint32_t bits)
{
   const uint32_t magnitude = bits & 0x7fffffff;

   /* Next to 0.5, the unit of binary32 is that of a subnormal binary16. */
   const uint32_t subnormal = fui(uif(magnitude) + 0.5f) - fui(0.5f);
   const uint32_t to_even = BITFIELD_MASK(F16_SHIFT - 1) + ((magnitude >> F16_SHIFT) & 1);
   const uint32_t normal = MIN2((magnitude - F16_REBIAS + to_even) >> F16_SHIFT, F16_INFINITY);
   const uint32_t nan = ((magnitude >> F16_SHIFT) & 0x7fff) | F16_QUIET;

   return ((bits >> 16) & 0x8000) | (magnitude < fui(0x1p-14f)   ? subnormal
                                     : magnitude <= F32_INFINITY ? normal
                                                                 : nan);
}

static inline void
extract(const struct model_texels *stored, struct model_channel channel, bool is_signed,
        union model_lanes *out)
{
   const union model_lanes *word = &stored->c[channel.first_bit / 32];
   const unsigned down = 32 - channel.bits;
   const unsigned up = down - channel.first_bit % 32;

   if (is_signed) {
      vector_foreach_lane(l) out->i[l] = (int32_t)(word->u[l] << up) >> down;
   } else {
      vector_foreach_lane(l) out->u[l] = word->u[l] << up >> down;
   }
}

static inline void
normalise(union model_lanes *value, float unit)
{
   vector_foreach_lane(l) value->f[l] = model_clampf((float)value->i[l] / unit, -1.0f, 1.0f);
}

static void
widen_float(union model_lanes *value, unsigned bits)
{
   const unsigned up = bits == 16 ? 0 : 15 - bits;
   vector_foreach_lane(l) value->u[l] = half_to_float(value->u[l] << up);
}

static void
apply_shared_exponent(union model_lanes *value, const union model_lanes *exponent)
{
   const unsigned rebias = F32_BIAS - RGB9E5_EXP_BIAS - RGB9E5_MANTISSA_BITS;
   vector_foreach_lane(l) value->f[l] =
      (float)value->i[l] * uif((exponent->u[l] + rebias) << F32_MANTISSA_BITS);
}

static inline void
decode_unorm(union model_lanes *value, struct model_channel channel, bool srgb)
{
   const float unit = (float)model_channel_unit(channel);

   if (srgb && model_channel_is_byte(channel)) {
      vector_foreach_lane(l) value->f[l] =
         util_format_srgb_8unorm_to_linear_float_table[value->u[l]];
   } else if (srgb || channel.bits == 32) {
      for (unsigned l = 0; l < MODEL_LANES; l++) {
         const float encoded = MIN2((float)value->u[l] / unit, 1.0f);
         value->f[l] = srgb ? model_srgb_to_linear(encoded) : encoded;
      }
   } else {
      normalise(value, unit);
   }
}

static inline void
decode_channel(const struct model_format_layout *layout, const struct model_texels *stored,
               struct model_channel channel, bool srgb, union model_lanes *out)
{
   switch (layout->encoding) {
   case MODEL_ENCODING_UNORM:
      extract(stored, channel, false, out);
      decode_unorm(out, channel, srgb);
      break;
   case MODEL_ENCODING_SNORM:
      extract(stored, channel, true, out);
      normalise(out, (float)(model_channel_mask(channel) >> 1));
      break;
   case MODEL_ENCODING_FIXED:
      extract(stored, channel, true, out);
      vector_foreach_lane(l) out->f[l] = (float)out->i[l] * 0x1p-16f;
      break;
   case MODEL_ENCODING_FLOAT:
      extract(stored, channel, false, out);
      if (channel.bits < 32)
         widen_float(out, channel.bits);
      break;
   case MODEL_ENCODING_SHARED_EXPONENT: {
      union model_lanes exponent;
      extract(stored, layout->channel[3], false, &exponent);
      extract(stored, channel, false, out);
      apply_shared_exponent(out, &exponent);
      break;
   }
   default:
      extract(stored, channel, layout->encoding == MODEL_ENCODING_SINT, out);
      break;
   }
}

MODEL_VECTORISED void
model_format_decode_lanes(const struct model_format *format, const struct model_texels *stored,
                          unsigned components, struct model_texels *texels)
{
   u_foreach_bit(c, components) {
      const unsigned source = format->source[c];
      if (source < MODEL_SOURCE_ZERO) {
         decode_channel(format->layout, stored, format->layout->channel[source],
                        format->srgb && c < 3, &texels->c[c]);
      } else {
         model_fill_lanes(&texels->c[c],
                          source == MODEL_SOURCE_ONE ? model_number_one(format->number_class) : 0);
      }
   }
}

/* In double precision, where the product is exact. Adding 2^52 rounds it to an integer. */
static inline uint32_t
encode_unorm(float value, double unit)
{
   return (uint32_t)(int32_t)(model_clampf(value, 0, 1) * unit + 0x1p52 - 0x1p52);
}

static bool
encodes_simply(const struct model_format *format)
{
   const struct model_format_layout *layout = format->layout;
   const unsigned bits = layout->channel[0].bits;
   for (unsigned c = 0; c < 4; c++) {
      if (layout->channel[c].bits && format->source[c] != c)
         return false;
   }
   if (layout->encoding == MODEL_ENCODING_UNORM)
      return !format->srgb && bits < 32;
   return layout->encoding == MODEL_ENCODING_FLOAT
             ? bits >= 16 && !layout->snaps
             : bits == 32 && format->number_class != MODEL_NUMBER_FLOAT;
}

MODEL_VECTORISED void
model_format_encode_lanes(const struct model_format *format, const struct model_texels *texels,
                          struct model_texels *stored)
{
   const struct model_format_layout *layout = format->layout;
   const unsigned word_count = DIV_ROUND_UP(format->size_B, 4);

   if (!encodes_simply(format)) {
      for (unsigned l = 0; l < MODEL_LANES; l++) {
         const union model_texel texel = {
            .u = {texels->c[0].u[l], texels->c[1].u[l], texels->c[2].u[l], texels->c[3].u[l]}};
         uint32_t words[MODEL_MAX_PIXEL_SIZE_B / 4] = {0};
         model_format_encode(format, &texel, words);
         for (unsigned w = 0; w < word_count; w++)
            stored->c[w].u[l] = words[w];
      }
      return;
   }

   for (unsigned w = 0; w < word_count; w++)
      model_fill_lanes(&stored->c[w], 0);

   for (unsigned c = 0; c < 4 && layout->channel[c].bits; c++) {
      const struct model_channel channel = layout->channel[c];
      const union model_lanes *in = &texels->c[c];
      union model_lanes *word = &stored->c[channel.first_bit / 32];
      const unsigned dropped = layout->keeps_fraction ? 0 : channel.fraction_bits;
      const unsigned shift = channel.first_bit % 32 + dropped;

      if (layout->encoding == MODEL_ENCODING_UNORM) {
         const double unit = model_channel_unit(channel) >> dropped;
         vector_foreach_lane(l) word->u[l] |= encode_unorm(in->f[l], unit) << shift;
      } else if (channel.bits == 16) {
         vector_foreach_lane(l) word->u[l] |= float_to_half(in->u[l]) << shift;
      } else {
         *word = *in;
      }
   }
}

MODEL_VECTORISED void
model_lanes_to_register(union model_lanes *component, enum model_number_class from,
                        enum model_register_format to)
{
   if (to == MODEL_REGISTER_AUTO || to == model_register_format_of(from, false))
      return;

   if (from == MODEL_NUMBER_FLOAT && to == MODEL_REGISTER_F16) {
      vector_foreach_lane(l) component->u[l] = float_to_half(component->u[l]);
      return;
   }

   for (unsigned l = 0; l < MODEL_LANES; l++)
      component->u[l] = model_component_to_register(component->u[l], from, to);
}
