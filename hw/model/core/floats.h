/* SPDX-License-Identifier: MIT */
/* Floats of both widths as bits. The inline functions have no branches, so that loops vectorise. */

#pragma once

#include <math.h>

#include "util/u_math.h"

#include "hw/model/core/step.h"

static ALWAYS_INLINE uint32_t
model_sign_bit(unsigned bits)
{
   return 1u << (bits - 1);
}

static ALWAYS_INLINE uint32_t
model_infinity(unsigned bits)
{
   return bits == 16 ? 0x7c00 : 0x7f800000;
}

static ALWAYS_INLINE float
model_to_float(uint32_t value, unsigned bits)
{
   if (bits == 32)
      return uif(value);

   /* A subnormal is made from a normal number, since hosts are slow to multiply subnormals. */
   const uint32_t magnitude = (value & 0x7fff) << 13;
   const uint32_t subnormal = fui(uif(magnitude + (113u << 23)) - uif(113u << 23));
   const uint32_t normal = magnitude + (magnitude >= 0x7c00u << 13 ? 224u << 23 : 112u << 23);
   return uif((magnitude < 0x400u << 13 ? subnormal : normal) | (value & 0x8000) << 16);
}

/* Rounds to the nearest, and ties to even. A NaN keeps as much of its payload as fits. */
static ALWAYS_INLINE uint32_t
model_from_float(float value, unsigned bits)
{
   if (bits == 32)
      return fui(value);

   const uint32_t magnitude = fui(value) & 0x7fffffff;
   const uint32_t subnormal = fui(uif(magnitude) + 0.5f) - fui(0.5f);
   const uint32_t normal = (magnitude - (112u << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
   const uint32_t huge = magnitude > 0x7f800000 ? 0x7e00 | (magnitude >> 13 & 0x3ff) : 0x7c00;
   const uint32_t finite = magnitude < 113u << 23 ? subnormal : normal;
   return (magnitude >= 143u << 23 ? huge : finite) | (fui(value) >> 16 & 0x8000);
}

static ALWAYS_INLINE uint32_t
model_flush_subnormal(uint32_t value, unsigned bits)
{
   return value & model_infinity(bits) ? value : value & model_sign_bit(bits);
}

static ALWAYS_INLINE float
model_round_to_integer(float value, enum model_isa_round_mode mode)
{
   return mode == MODEL_ISA_ROUND_MODE_RTE   ? rintf(value)
          : mode == MODEL_ISA_ROUND_MODE_RTP ? ceilf(value)
          : mode == MODEL_ISA_ROUND_MODE_RTN ? floorf(value)
                                             : truncf(value);
}

/* The slow way, for any mode. */
uint32_t model_round(double value, unsigned bits, enum model_isa_round_mode mode);

/* a + b, with its last bit set if it is inexact, so that model_round() rounds it only once. */
double model_sticky_sum(double a, double b);
