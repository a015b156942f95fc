/* SPDX-License-Identifier: MIT */
/* Float arithmetic: on a word, on a half, or on two halves at once. */

#include "src/backend/select/select.h"

/* FEXP takes a fixed-point number with this many bits of fraction. */
#define EXPONENT_FRACTION_BITS 24

/* Adding it leaves sixteenths in a float's low bits, which index the tables of sines. */
#define SIXTEENTHS_BIAS 786432.0f

/* Enough for a dot product of four. More would keep too many factors alive. */
#define DEEPEST_SUM 3

struct vh_instr *
vh_rounded(const struct vh_selector *sel, struct vh_instr *instr, unsigned bits)
{
   if (nir_is_rounding_mode_rtz(sel->nir->info.float_controls_execution_mode, bits))
      vh_set(instr, VH_FIELD_ROUND_MODE, VH_ROUND_MODE_RTZ);
   return instr;
}

struct vh_operand
vh_multiply(struct vh_selector *sel, struct vh_operand a, struct vh_operand b)
{
   return vh_alu(sel, VH_FMA_F32, a, b, vh_float(-0.0f));
}

static struct vh_operand
minus_zero(struct vh_selector *sel, unsigned bits)
{
   return bits == 16 ? vh_half(sel, vh_float(-0.0f), 1) : vh_float(-0.0f);
}

static struct vh_operand
multiply_add(struct vh_selector *sel, unsigned bits, struct vh_operand a, struct vh_operand b,
             struct vh_operand c)
{
   return vh_finish(
      sel, vh_rounded(sel, vh_begin(sel, bits == 16 ? VH_FMA_V2F16 : VH_FMA_F32, a, b, c), bits));
}

/* A product that may be rounded together with what takes it. */
struct product {
   const nir_def *def; /* or NULL */
   struct vh_operand factors[2];
};

static struct product
product_in_lane(const struct vh_selector *sel, const nir_alu_instr *user, unsigned s, unsigned lane)
{
   nir_scalar value = nir_scalar_resolved(user->src[s].src.ssa, user->src[s].swizzle[lane]);
   const bool is_negated = nir_scalar_is_alu(value) && nir_scalar_alu_op(value) == nir_op_fneg;
   if (is_negated)
      value = nir_scalar_chase_alu_src(value, 0);
   if (!nir_scalar_is_alu(value) || nir_scalar_alu_op(value) != nir_op_fmul || user->exact ||
       nir_instr_as_alu(value.def->parent_instr)->exact)
      return (struct product){0};

   struct product product = {value.def};
   for (unsigned i = 0; i < 2; i++) {
      const nir_scalar factor = nir_scalar_chase_alu_src(value, i);
      product.factors[i] = sel->components[factor.def->index][factor.comp];
   }
   if (is_negated)
      product.factors[0] = vh_modify(product.factors[0], VH_NEG);
   return product;
}

static struct product
product_in(struct vh_selector *sel, const nir_alu_instr *user, unsigned s)
{
   struct product low = product_in_lane(sel, user, s, 0);
   if (low.def == NULL || user->def.num_components == 1)
      return low;

   const struct product high = product_in_lane(sel, user, s, 1);
   if (high.def != low.def)
      return (struct product){0};
   for (unsigned i = 0; i < 2; i++)
      low.factors[i] = vh_pair(sel, low.factors[i], high.factors[i]);
   return low;
}

/* Whether a source adds up a few products and nothing else, and only for this user. */
static bool
is_sum_of_products(struct vh_selector *sel, const nir_alu_instr *user, unsigned s, unsigned depth)
{
   if (product_in(sel, user, s).def != NULL)
      return true;

   const nir_alu_instr *sum = vh_parent(user, s);
   if (sum == NULL || sum->exact || user->exact || sum->instr.block != user->instr.block ||
       !list_is_singular(&sum->def.uses) || depth == DEEPEST_SUM)
      return false;
   if (sum->op == nir_op_ffma)
      return is_sum_of_products(sel, sum, 2, depth + 1);
   return sum->op == nir_op_fadd && is_sum_of_products(sel, sum, 0, depth + 1) &&
          is_sum_of_products(sel, sum, 1, depth + 1);
}

static struct vh_operand
add_products(struct vh_selector *sel, const nir_alu_instr *user, unsigned s,
             struct vh_operand total)
{
   const struct product product = product_in(sel, user, s);
   if (product.def != NULL)
      return multiply_add(sel, 32, product.factors[0], product.factors[1], total);

   const nir_alu_instr *sum = vh_parent(user, s);
   if (sum->op == nir_op_fadd)
      return add_products(sel, sum, 1, add_products(sel, sum, 0, total));
   return multiply_add(sel, 32, vh_alu_source(sel, sum, 0), vh_alu_source(sel, sum, 1),
                       add_products(sel, sum, 2, total));
}

/* Whether select_sum is sure to take a product's factors, and nothing else needs its value. */
static bool
will_be_fused(const nir_alu_instr *product)
{
   if (product->def.bit_size != 32 || !list_is_singular(&product->def.uses))
      return false;

   const nir_src *use = list_first_entry(&product->def.uses, nir_src, use_link);
   const nir_instr *user = nir_src_is_if(use) ? NULL : nir_src_parent_instr(use);
   if (user == NULL || user->type != nir_instr_type_alu)
      return false;

   const nir_alu_instr *sum = nir_instr_as_alu(user);
   if (sum->op != nir_op_fadd || sum->exact || product->exact)
      return false;

   const nir_alu_instr *first = nir_src_as_alu_instr(sum->src[0].src);
   return first == product || (first != NULL && first->op == nir_op_fadd);
}

/* A multiplication takes an FMA anyway, so fusing never costs an instruction. */
static struct vh_operand
select_sum(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const unsigned bits = alu->def.bit_size;
   const struct product first = product_in(sel, alu, 0), second = product_in(sel, alu, 1);
   const bool may_choose = !sel->options->makes_positions;
   const unsigned s = first.def == NULL ||
                      (may_choose && second.def != NULL && !list_is_singular(&first.def->uses));
   const struct product product = s == 0 ? first : second;
   const struct vh_operand other = vh_float_lanes(sel, alu, !s);
   if (product.def != NULL)
      return multiply_add(sel, bits, product.factors[0], product.factors[1], other);

   /* So the first product of a dot product can take in what that is added to. */
   for (unsigned dot = 2; may_choose && bits == 32 && dot-- > 0;) {
      if (is_sum_of_products(sel, alu, dot, 0))
         return add_products(sel, alu, dot, vh_alu_source(sel, alu, !dot));
   }

   struct vh_instr *sum =
      vh_begin(sel, bits == 16 ? VH_FADD_V2F16 : VH_FADD_F32, other, vh_float_lanes(sel, alu, s));
   return vh_finish(sel, vh_rounded(sel, sum, bits));
}

/* Returns the instruction that source `s` comes from, if it could clamp for its only user. */
static const struct vh_instr *
clamper_of(struct vh_selector *sel, const nir_alu_instr *alu, unsigned s)
{
   const struct vh_operand x = vh_float_lanes(sel, alu, s);
   const bool is_half = alu->def.bit_size == 16;
   if (x.kind != VH_VALUE || x.modifiers != 0 ||
       x.swizzle != (is_half && alu->def.num_components == 1 ? VH_HALF_0 : VH_WHOLE) ||
       !list_is_singular(&alu->src[s].src.ssa->uses) ||
       alu->src[s].src.ssa->parent_instr->block != alu->instr.block)
      return NULL;

   const struct vh_instr *instr = vh_definition(sel->shader, x.index);
   const bool can_clamp = is_half ? instr->op == VH_FADD_V2F16 || instr->op == VH_FMA_V2F16 ||
                                       instr->op == VH_FMIN_V2F16 || instr->op == VH_FMAX_V2F16
                                  : instr->op == VH_FADD_F32 || instr->op == VH_FMA_F32 ||
                                       instr->op == VH_FMIN_F32 || instr->op == VH_FMAX_F32;
   return can_clamp && vh_get(instr, VH_FIELD_CLAMP) == VH_CLAMP_NONE ? instr : NULL;
}

static struct vh_operand
select_clamp(struct vh_selector *sel, const nir_alu_instr *alu, unsigned s, enum vh_clamp clamp)
{
   const unsigned bits = alu->def.bit_size;
   const struct vh_instr *clamper = clamper_of(sel, alu, s);
   struct vh_instr *instr = clamper != NULL
                               ? vh_clone(sel->shader, clamper)
                               : vh_begin(sel, bits == 16 ? VH_FADD_V2F16 : VH_FADD_F32,
                                          vh_float_lanes(sel, alu, s), minus_zero(sel, bits));
   return vh_finish(sel, vh_with(instr, VH_FIELD_CLAMP, clamp));
}

static struct vh_operand
select_maximum(struct vh_selector *sel, const nir_alu_instr *alu)
{
   for (unsigned s = 0; s < 2; s++) {
      if (vh_is_zero(vh_float_lanes(sel, alu, !s)) && clamper_of(sel, alu, s) != NULL &&
          !alu->exact && !nir_alu_instr_is_signed_zero_preserve((nir_alu_instr *)alu))
         return select_clamp(sel, alu, s, VH_CLAMP_CLAMP_0_INF);
   }
   return vh_alu(sel, alu->def.bit_size == 16 ? VH_FMAX_V2F16 : VH_FMAX_F32,
                 vh_float_lanes(sel, alu, 0), vh_float_lanes(sel, alu, 1));
}

static struct vh_operand
select_rounding(struct vh_selector *sel, const nir_alu_instr *alu, enum vh_round_mode mode)
{
   const enum vh_op op = alu->def.bit_size == 16 ? VH_FROUND_V2F16 : VH_FROUND_F32;
   return vh_finish(
      sel, vh_with(vh_begin(sel, op, vh_float_lanes(sel, alu, 0)), VH_FIELD_ROUND_MODE, mode));
}

/* 2 to the power of a * b. FEXP's second source only passes on a NaN. */
static struct vh_operand
exponential(struct vh_selector *sel, struct vh_operand a, struct vh_operand b)
{
   /* A constant factor takes the scale in, which leaves the instruction one constant fewer. */
   const bool is_first = a.kind == VH_IMMEDIATE;
   const struct vh_operand factor = is_first ? a : b;
   const float joint = ldexpf(uif(factor.index), EXPONENT_FRACTION_BITS);
   const struct vh_operand scaled = factor.kind == VH_IMMEDIATE && factor.swizzle == VH_WHOLE &&
                                          factor.modifiers == 0 && isfinite(joint)
                                       ? vh_multiply(sel, is_first ? b : a, vh_float(joint))
                                       : vh_alu(sel, VH_FMA_RSCALE_F32, a, b, vh_float(-0.0f),
                                                vh_immediate(EXPONENT_FRACTION_BITS));
   return vh_alu(sel, VH_FEXP_F32, vh_alu(sel, VH_F32_TO_S32, scaled), scaled);
}

static struct vh_operand
select_exponential(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const struct product product = product_in(sel, alu, 0);
   return product.def == NULL ? exponential(sel, vh_alu_source(sel, alu, 0), vh_float(1))
                              : exponential(sel, product.factors[0], product.factors[1]);
}

/* With x = m * 2^e, FLOGD gives log2(m) / (m - 1), and FADD_LSCALE m - 1. */
static struct vh_operand
logarithm(struct vh_selector *sel, struct vh_operand x)
{
   if (x.kind == VH_IMMEDIATE)
      return vh_float(log2f(uif(x.index)));

   const struct vh_operand exponent =
      vh_finish(sel, vh_with(vh_begin(sel, VH_FREXPE_F32, x), VH_FIELD_LOG, true));
   const struct vh_operand whole = vh_alu(sel, VH_S32_TO_F32, exponent);
   const struct vh_operand excess = vh_alu(sel, VH_FADD_LSCALE_F32, vh_float(-1), x);
   return vh_alu(sel, VH_FMA_F32, vh_alu(sel, VH_FLOGD_F32, x), excess, whole);
}

/* The tables have steps of pi / 32. Two more terms of Taylor's series cover the error e:
 * f + e (f' - e f / 2), since f'' is -f. The clamp at the end would lose a NaN.
 */
static struct vh_operand
sinusoid(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const struct vh_operand x = vh_alu_source(sel, alu, 0);
   const bool is_cosine = alu->op == nir_op_fcos;
   const bool keeps_nan = alu->fp_fast_math & FLOAT_CONTROLS_NAN_PRESERVE;
   const struct vh_operand index =
      vh_alu(sel, VH_FMA_F32, x, vh_float(M_2_PI), vh_float(SIXTEENTHS_BIAS));
   const struct vh_operand quarter_turns =
      vh_alu(sel, VH_FADD_F32, index, vh_float(-SIXTEENTHS_BIAS));
   const struct vh_operand error = vh_alu(sel, VH_FMA_F32, quarter_turns, vh_float(-M_PI_2), x);
   const struct vh_operand half_error = vh_multiply(sel, error, vh_float(-0.5f));
   const struct vh_operand sine = vh_alu(sel, VH_FSIN_TABLE_U6, index);
   const struct vh_operand cosine = vh_alu(sel, VH_FCOS_TABLE_U6, index);

   const struct vh_operand value = is_cosine ? cosine : sine;
   const struct vh_operand slope =
      vh_alu(sel, VH_FMA_F32, half_error, value, is_cosine ? vh_modify(sine, VH_NEG) : cosine);
   return vh_finish(sel, vh_with(vh_begin(sel, VH_FMA_F32, error, slope, value), VH_FIELD_CLAMP,
                                 keeps_nan ? VH_CLAMP_NONE : VH_CLAMP_CLAMP_M1_1));
}

struct vh_operand
vh_select_float(struct vh_selector *sel, const nir_alu_instr *alu)
{
   const unsigned bits = alu->def.bit_size;
   const struct vh_operand x = vh_alu_source(sel, alu, 0);

   switch (alu->op) {
   case nir_op_fadd:
      return select_sum(sel, alu);
   case nir_op_fmul:
      if (will_be_fused(alu))
         return vh_zero();
      return multiply_add(sel, bits, vh_float_lanes(sel, alu, 0), vh_float_lanes(sel, alu, 1),
                          minus_zero(sel, bits));
   case nir_op_ffma:
      return multiply_add(sel, bits, vh_float_lanes(sel, alu, 0), vh_float_lanes(sel, alu, 1),
                          vh_float_lanes(sel, alu, 2));
   case nir_op_fsat:
      return select_clamp(sel, alu, 0, VH_CLAMP_CLAMP_0_1);
   case nir_op_fmin:
      return vh_alu(sel, bits == 16 ? VH_FMIN_V2F16 : VH_FMIN_F32, vh_float_lanes(sel, alu, 0),
                    vh_float_lanes(sel, alu, 1));
   case nir_op_fmax:
      return select_maximum(sel, alu);
   case nir_op_fround_even:
      return select_rounding(sel, alu, VH_ROUND_MODE_RTE);
   case nir_op_fceil:
      return select_rounding(sel, alu, VH_ROUND_MODE_RTP);
   case nir_op_ffloor:
      return select_rounding(sel, alu, VH_ROUND_MODE_RTN);
   case nir_op_ftrunc:
      return select_rounding(sel, alu, VH_ROUND_MODE_RTZ);
   case nir_op_frcp:
      return vh_alu(sel, bits == 16 ? VH_FRCP_F16 : VH_FRCP_F32, x);
   case nir_op_frsq:
      return vh_alu(sel, bits == 16 ? VH_FRSQ_F16 : VH_FRSQ_F32, x);
   case nir_op_fexp2:
      return select_exponential(sel, alu);
   case nir_op_flog2:
      return logarithm(sel, x);
   case nir_op_fpow:
      return exponential(sel, vh_alu_source(sel, alu, 1), logarithm(sel, x));
   case nir_op_fsin:
   case nir_op_fcos:
      return sinusoid(sel, alu);
   case nir_op_ldexp:
      return vh_finish(
         sel, vh_rounded(sel, vh_begin(sel, VH_LDEXP_F32, x, vh_alu_source(sel, alu, 1)), bits));
   case nir_op_frexp_sig:
      return vh_alu(sel, VH_FREXPM_F32, x);
   case nir_op_frexp_exp:
      return vh_alu(sel, VH_FREXPE_F32, x);
   default:
      return (struct vh_operand){0};
   }
}
