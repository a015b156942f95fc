/* SPDX-License-Identifier: MIT */
/* The pieces from which Mesa builds transcendental functions and cube map coordinates.
 *
 * ISA.xml gives no formulas for most of them, so each is what makes its sequence in Mesa's
 * bifrost_compile.c right. They are as exact as the host's, which silicon's need not be.
 */

#include "hw/model/core/floats.h"

#define A model_to_float(x.a, x.bits)
#define B model_to_float(x.b, x.bits)
#define C model_to_float(x.c, x.bits)

#define FACE_SHIFT 29
#define SIGN       0x80000000u

enum face {
   POSITIVE_X,
   NEGATIVE_X,
   POSITIVE_Y,
   NEGATIVE_Y,
   POSITIVE_Z,
   NEGATIVE_Z
};

static ALWAYS_INLINE uint32_t
reciprocal(struct model_operands x)
{
   return model_from_float(1 / A, x.bits);
}

static ALWAYS_INLINE uint32_t
reciprocal_root(struct model_operands x)
{
   return model_from_float((float)(1 / sqrt((double)A)), x.bits);
}

/* For a logarithm the mantissa is in [0.75, 1.5), and otherwise in [0.5, 1). */
static float
split(float value, bool for_logarithm, int *exponent)
{
   *exponent = 0;
   if (!isfinite(value) || value == 0)
      return value;

   const float mantissa = frexpf(value, exponent);
   const bool doubled = for_logarithm && fabsf(mantissa) < 0.75f;
   *exponent -= doubled;
   return doubled ? 2 * mantissa : mantissa;
}

static ALWAYS_INLINE uint32_t
mantissa_of(struct model_operands x)
{
   int exponent;
   return model_from_float(split(A, x.mode, &exponent), x.bits);
}

static ALWAYS_INLINE uint32_t
exponent_of(struct model_operands x)
{
   int exponent;
   split(A, x.mode, &exponent);
   return exponent;
}

static ALWAYS_INLINE uint32_t
add_mantissa(struct model_operands x)
{
   int exponent;
   return fui(A + split(B, true, &exponent));
}

/* log2(m) / (m - 1), which bi_flog2_32 multiplies by m - 1. */
static ALWAYS_INLINE uint32_t
logarithm_slope(struct model_operands x)
{
   int exponent;
   const double mantissa = split(A, true, &exponent);
   if (mantissa == 1 || mantissa == INFINITY)
      return fui(M_LOG2E);
   return fui((float)(log2(mantissa) / (mantissa - 1)));
}

/* A is the power in 8:24 fixed point, and B the same number as a float, for when A overflows. */
static ALWAYS_INLINE uint32_t
power_of_two(struct model_operands x)
{
   const double scaled = fabsf(B) < 0x1p31f ? (double)(int32_t)x.a : (double)B;
   return fui((float)exp2(scaled / 0x1p24));
}

static double
scale(double value, uint32_t exponent)
{
   return ldexp(value, CLAMP((int32_t)exponent, -512, 512));
}

static ALWAYS_INLINE uint32_t
load_exponent(struct model_operands x)
{
   return model_round(scale(A, x.b), x.bits, x.mode);
}

static ALWAYS_INLINE uint32_t
scaled_multiply_add(struct model_operands x)
{
   return fui((float)scale(model_sticky_sum((double)A * B, C), x.d));
}

/* The angle is in 64ths of a turn, and the mode is added to it. */
static ALWAYS_INLINE uint32_t
table_sine(struct model_operands x)
{
   const uint32_t angle = (x.a + x.mode) % 64;
   return angle % 32 == 0 ? 0 : fui((float)sin(angle * M_PI / 32));
}

static ALWAYS_INLINE uint32_t
major_axis(struct model_operands x)
{
   return fui(fmaxf(fabsf(A), fmaxf(fabsf(B), fabsf(C))));
}

static ALWAYS_INLINE uint32_t
cube_face(struct model_operands x)
{
   if (fabsf(C) >= fabsf(A) && fabsf(C) >= fabsf(B))
      return (POSITIVE_Z + (x.c >> 31)) << FACE_SHIFT;
   if (fabsf(B) >= fabsf(A))
      return (POSITIVE_Y + (x.b >> 31)) << FACE_SHIFT;
   return (POSITIVE_X + (x.a >> 31)) << FACE_SHIFT;
}

/* These two are the table of Vulkan 1.3, "Cube Map Face Selection". The sources are z and x. */
static ALWAYS_INLINE uint32_t
cube_s(struct model_operands x)
{
   const enum face face = x.c >> FACE_SHIFT;
   return (face <= NEGATIVE_X ? x.a : x.b) ^ (face == POSITIVE_X || face == NEGATIVE_Z ? SIGN : 0);
}

/* The sources are y and z. */
static ALWAYS_INLINE uint32_t
cube_t(struct model_operands x)
{
   const enum face face = x.c >> FACE_SHIFT;
   return face == POSITIVE_Y ? x.b : (face == NEGATIVE_Y ? x.b : x.a) ^ SIGN;
}

#define STEPS(name, operation, is_signed, mode)          \
   MODEL_STEP(name##_32, operation, 32, is_signed, mode) \
   MODEL_STEP(name##_16, operation, 16, is_signed, mode)

STEPS(frcp, reciprocal, false, 0)
STEPS(frsq, reciprocal_root, false, 0)
STEPS(frexpm, mantissa_of, false, MODEL_MODIFIER(LOG))
STEPS(frexpe, exponent_of, false, MODEL_MODIFIER(LOG))
STEPS(ldexp, load_exponent, true, MODEL_MODIFIER(ROUND_MODE))
MODEL_STEP(fadd_lscale, add_mantissa, 32, false, 0)
MODEL_STEP(flogd, logarithm_slope, 32, false, 0)
MODEL_STEP(fexp, power_of_two, 32, false, 0)
MODEL_STEP(fma_rscale, scaled_multiply_add, 32, false, 0)
MODEL_STEP(fsin_table, table_sine, 32, false, 0)
MODEL_STEP(fcos_table, table_sine, 32, false, 16)
MODEL_STEP(cubeface1, major_axis, 32, false, 0)
MODEL_STEP(cubeface2, cube_face, 32, false, 0)
MODEL_STEP(cube_ssel, cube_s, 32, false, 0)
MODEL_STEP(cube_tsel, cube_t, 32, false, 0)

const struct model_kernel model_special_kernels[MODEL_OP_COUNT] = {
   [MODEL_OP_FRCP_F32] = {frcp_32, 1, true},
   [MODEL_OP_FRCP_F16] = {frcp_16, 1, true},
   [MODEL_OP_FRSQ_F32] = {frsq_32, 1, true},
   [MODEL_OP_FRSQ_F16] = {frsq_16, 1, true},
   [MODEL_OP_FREXPM_F32] = {frexpm_32, 1},
   [MODEL_OP_FREXPM_V2F16] = {frexpm_16, 1},
   [MODEL_OP_FREXPE_F32] = {frexpe_32, 1},
   [MODEL_OP_FREXPE_V2F16] = {frexpe_16, 1},
   [MODEL_OP_LDEXP_F32] = {ldexp_32, 1, true},
   [MODEL_OP_LDEXP_V2F16] = {ldexp_16, 1, true},
   [MODEL_OP_FADD_LSCALE_F32] = {fadd_lscale, 2, true},
   [MODEL_OP_FLOGD_F32] = {flogd, 1},
   [MODEL_OP_FEXP_F32] = {fexp, 0, true},
   [MODEL_OP_FMA_RSCALE_F32] = {fma_rscale, 3, true},
   [MODEL_OP_FSIN_TABLE_U6] = {fsin_table},
   [MODEL_OP_FCOS_TABLE_U6] = {fcos_table},
   [MODEL_OP_CUBEFACE1] = {cubeface1, 3},
   [MODEL_OP_CUBEFACE2_V9] = {cubeface2, 3},
   [MODEL_OP_CUBE_SSEL] = {cube_ssel},
   [MODEL_OP_CUBE_TSEL] = {cube_tsel},
};
