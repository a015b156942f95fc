/* SPDX-License-Identifier: MIT */
/* The texture unit works on a whole warp at a time, in loops that the compiler turns into vector
 * code. Such a loop computes every lane, wanted or not, so it must be safe for any input.
 */
#pragma once

#include "hw/model/core/warp.h"
#include "hw/model/texture/format.h"

/* Left to itself, GCC unrolls a loop this short before it tries to vectorise it. */
#ifdef __clang__
#define MODEL_VECTORISE _Pragma("clang loop vectorize(assume_safety)")
#else
#define MODEL_VECTORISE _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define vector_foreach_lane(l) MODEL_VECTORISE for (unsigned l = 0; l < MODEL_LANES; l++)

/* One texel for each lane: RGBA once decoded, or the words of its stored form. */
struct model_texels {
   union model_lanes c[4];
};

static inline bool
model_has_lane(uint32_t lanes, unsigned l)
{
   return (lanes >> l) & 1;
}

static inline void
model_fill_some_lanes(union model_lanes *out, uint32_t lanes, uint32_t value)
{
   vector_foreach_lane(l) out->u[l] = model_has_lane(lanes, l) ? value : out->u[l];
}

static inline uint32_t
model_lanes_equal_to(const union model_lanes *in, uint32_t value)
{
   uint32_t lanes = 0;
   vector_foreach_lane(l) lanes |= (uint32_t)(in->u[l] == value) << l;
   return lanes;
}

/* The lanes that hold `limit` or more. A negative number is beyond every limit. */
static inline uint32_t
model_lanes_beyond(const union model_lanes *in, const union model_lanes *limit)
{
   uint32_t lanes = 0;
   vector_foreach_lane(l) lanes |= (uint32_t)(in->u[l] >= limit->u[l]) << l;
   return lanes;
}

/* A NaN becomes `low`. */
static inline float
model_clampf(float value, float low, float high)
{
   value = value > low ? value : low;
   return value < high ? value : high;
}

/* model_format_decode() for each lane, of the components whose bits are set in `components`. */
void model_format_decode_lanes(const struct model_format *format, const struct model_texels *stored,
                               unsigned components, struct model_texels *texels);

/* model_format_encode() for each lane. Only the words that the format has are set. */
void model_format_encode_lanes(const struct model_format *format, const struct model_texels *texels,
                               struct model_texels *stored);

/* model_component_to_register() for each lane, in place. */
void model_lanes_to_register(union model_lanes *component, enum model_number_class from,
                             enum model_register_format to);
