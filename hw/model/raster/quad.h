/* SPDX-License-Identifier: MIT */
/* Arithmetic on the four pixels of a quad at once, in vectors that every host has natively.
 *
 * Element N is the pixel with x in bit 0 of N and y in bit 1. A mask is all ones or zero in each.
 */

#pragma once

#include "hw/model/core/warp.h"

#define RASTER_WARP_QUADS (MODEL_LANES / 4)

typedef float raster_f4 __attribute__((vector_size(16), may_alias));
typedef int32_t raster_i4 __attribute__((vector_size(16), may_alias));
typedef uint32_t raster_u4 __attribute__((vector_size(16), may_alias));

/* Quad `q` of a union model_lanes. */
#define RASTER_F4(lanes, q) (((raster_f4 *)(lanes)->u)[q])
#define RASTER_I4(lanes, q) (((raster_i4 *)(lanes)->u)[q])

#define RASTER_QUAD_X ((raster_i4){0, 1, 0, 1})
#define RASTER_QUAD_Y ((raster_i4){0, 0, 1, 1})

static inline raster_i4
raster_splat(int32_t value)
{
   return (raster_i4){value, value, value, value};
}

static inline raster_f4
raster_splatf(float value)
{
   return (raster_f4){value, value, value, value};
}

static inline raster_f4
raster_to_float(raster_i4 value)
{
   return __builtin_convertvector(value, raster_f4);
}

/* For values from 0 to 2^22. Adding 2^23 leaves the nearest even integer in the mantissa. */
static inline raster_i4
raster_round(raster_f4 value)
{
   return (raster_i4)(value + 0x1p23f) & 0x7fffff;
}

static inline raster_i4
raster_select(raster_i4 mask, raster_i4 yes, raster_i4 no)
{
   return (mask & yes) | (~mask & no);
}

static inline raster_f4
raster_selectf(raster_i4 mask, raster_f4 yes, raster_f4 no)
{
   return (raster_f4)raster_select(mask, (raster_i4)yes, (raster_i4)no);
}

/* A NaN becomes `low`. */
static inline raster_f4
raster_clamp(raster_f4 value, float low, float high)
{
   value = raster_selectf(value > low, value, raster_splatf(low));
   return raster_selectf(value < high, value, raster_splatf(high));
}

static inline raster_i4
raster_mask_from_bits(uint32_t bits)
{
   const raster_i4 each = {1, 2, 4, 8};
   return (each & (int32_t)bits) == each;
}

static inline uint32_t
raster_bits_from_mask(raster_i4 mask)
{
#ifdef __SSE__
   return (uint32_t)__builtin_ia32_movmskps((raster_f4)mask);
#else
   return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8);
#endif
}

static inline bool
raster_any(raster_i4 value)
{
   return raster_bits_from_mask(value == 0) != 0xf;
}

/* The mask of the pixels whose coverage includes a sample. */
static inline raster_i4
raster_covers(raster_i4 coverage, unsigned sample)
{
   return (coverage & 1 << sample) != 0;
}

/* From the low 16 bits of each element. */
static inline raster_f4
raster_widen_half(raster_i4 half)
{
   const raster_i4 magnitude = half & 0x7fff;
   const raster_i4 normal = (magnitude << 13) + ((127 - 15) << 23);
   const raster_i4 subnormal = (raster_i4)(raster_to_float(magnitude) * 0x1p-24f);
   const raster_i4 bits = raster_select(magnitude < 0x400, subnormal, normal);
   const raster_i4 sign = (raster_i4)((raster_u4)(half & 0x8000) << 16);

   return (raster_f4)(bits | ((magnitude >= 0x7c00) & 0x7f800000) | sign);
}

/* Rounds to nearest even. */
static inline raster_i4
raster_narrow_to_half(raster_f4 value)
{
   const raster_i4 magnitude = (raster_i4)value & 0x7fffffff;
   const raster_i4 rebased = magnitude - ((127 - 15) << 23);
   const raster_i4 normal = (rebased + 0xfff + (magnitude >> 13 & 1)) >> 13;
   const raster_i4 subnormal = raster_round((raster_f4)magnitude * 0x1p24f);

   raster_i4 half = raster_select(magnitude < (127 - 14) << 23, subnormal, normal);
   half = raster_select(half > 0x7c00, raster_splat(0x7c00), half);
   return half | ((magnitude > 0x7f800000) & 0x200) | ((raster_i4)value >> 16 & 0x8000);
}
