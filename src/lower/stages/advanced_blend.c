/* SPDX-License-Identifier: MIT */
/*
 * The arithmetic of Vulkan 1.4, "Advanced Blend Operations", for the fifteen operations that every
 * implementation has, and for uncorrelated overlap. `s` and `d` are the base colours of the source
 * and the destination.
 */

#include "src/lower/stages/advanced_blend.h"
#include "src/lower/extremes.h"

static nir_def *
complement(nir_builder *b, nir_def *x)
{
   return nir_fsub_imm(b, 1, x);
}

static nir_def *
screen(nir_builder *b, nir_def *s, nir_def *d)
{
   return nir_fsub(b, nir_fadd(b, s, d), nir_fmul(b, s, d));
}

static nir_def *
hard_light(nir_builder *b, nir_def *s, nir_def *d)
{
   nir_def *dark = nir_fmul_imm(b, nir_fmul(b, s, d), 2);
   nir_def *light =
      complement(b, nir_fmul_imm(b, nir_fmul(b, complement(b, s), complement(b, d)), 2));
   return nir_bcsel(b, nir_fle_imm(b, s, 0.5), dark, light);
}

static nir_def *
dodge(nir_builder *b, nir_def *s, nir_def *d)
{
   nir_def *one = nir_imm_float(b, 1);
   nir_def *ratio = nir_fmin(b, one, nir_fdiv(b, d, complement(b, s)));
   return nir_bcsel(b, nir_fle_imm(b, d, 0), nir_imm_float(b, 0),
                    nir_bcsel(b, nir_flt_imm(b, s, 1), ratio, one));
}

static nir_def *
burn(nir_builder *b, nir_def *s, nir_def *d)
{
   nir_def *one = nir_imm_float(b, 1);
   nir_def *ratio = complement(b, nir_fmin(b, one, nir_fdiv(b, complement(b, d), s)));
   return nir_bcsel(b, nir_fge_imm(b, d, 1), one,
                    nir_bcsel(b, nir_fgt_imm(b, s, 0), ratio, nir_imm_float(b, 0)));
}

static nir_def *
soft_light(nir_builder *b, nir_def *s, nir_def *d)
{
   nir_def *darker = nir_fmul(b, d, complement(b, d));
   nir_def *cubic = nir_fmul(b, d, nir_ffma_imm2(b, nir_ffma_imm12(b, d, 16, -12), d, 3));
   nir_def *lighter = nir_bcsel(b, nir_fle_imm(b, d, 0.25), cubic, nir_fsub(b, nir_fsqrt(b, d), d));
   return nir_ffma(b, nir_ffma_imm12(b, s, 2, -1),
                   nir_bcsel(b, nir_fle_imm(b, s, 0.5), darker, lighter), d);
}

static nir_def *
luminosity(nir_builder *b, nir_def *c)
{
   return nir_fdot(b, c, nir_imm_vec3(b, 0.30f, 0.59f, 0.11f));
}

/* Moves a colour towards its grey, so that a channel at `extreme` comes to `limit`. */
static nir_def *
desaturate(nir_builder *b, nir_def *c, nir_def *grey, nir_def *extreme, float limit)
{
   nir_def *scale = nir_fdiv(b, nir_fsub_imm(b, limit, grey), nir_fsub(b, extreme, grey));
   return nir_ffma(b, nir_fsub(b, c, grey), scale, grey);
}

static nir_def *
with_luminosity(nir_builder *b, nir_def *base, nir_def *of)
{
   nir_def *grey = luminosity(b, of);
   nir_def *c = nir_fadd(b, base, nir_fsub(b, grey, luminosity(b, base)));
   nir_def *low = valk_least_of_3(b, c), *high = valk_greatest_of_3(b, c);
   c = nir_bcsel(b, nir_flt(b, low, nir_fmin(b, grey, nir_imm_float(b, 0))),
                 desaturate(b, c, grey, low, 0), c);
   return nir_bcsel(b, nir_flt(b, nir_fmax(b, grey, nir_imm_float(b, 1)), high),
                    desaturate(b, c, grey, high, 1), c);
}

static nir_def *
with_saturation(nir_builder *b, nir_def *base, nir_def *of)
{
   nir_def *low = valk_least_of_3(b, base), *own = nir_fsub(b, valk_greatest_of_3(b, base), low);
   nir_def *scale =
      nir_fdiv(b, nir_fsub(b, valk_greatest_of_3(b, of), valk_least_of_3(b, of)), own);
   return nir_bcsel(b, nir_fgt_imm(b, own, 0), nir_fmul(b, nir_fsub(b, base, low), scale),
                    nir_imm_float(b, 0));
}

static nir_def *
mix(nir_builder *b, enum gl_advanced_blend_mode mode, nir_def *s, nir_def *d)
{
   switch (mode) {
   case BLEND_MULTIPLY:
      return nir_fmul(b, s, d);
   case BLEND_SCREEN:
      return screen(b, s, d);
   case BLEND_OVERLAY:
      return hard_light(b, d, s);
   case BLEND_DARKEN:
      return nir_fmin(b, s, d);
   case BLEND_LIGHTEN:
      return nir_fmax(b, s, d);
   case BLEND_COLORDODGE:
      return dodge(b, s, d);
   case BLEND_COLORBURN:
      return burn(b, s, d);
   case BLEND_HARDLIGHT:
      return hard_light(b, s, d);
   case BLEND_SOFTLIGHT:
      return soft_light(b, s, d);
   case BLEND_DIFFERENCE:
      return nir_fabs(b, nir_fsub(b, d, s));
   case BLEND_EXCLUSION:
      return nir_fsub(b, screen(b, s, d), nir_fmul(b, s, d));
   case BLEND_HSL_HUE:
      return with_luminosity(b, with_saturation(b, s, d), d);
   case BLEND_HSL_SATURATION:
      return with_luminosity(b, with_saturation(b, d, s), d);
   case BLEND_HSL_COLOR:
      return with_luminosity(b, s, d);
   default:
      assert(mode == BLEND_HSL_LUMINOSITY);
      return with_luminosity(b, d, s);
   }
}

/* Dodging and burning jump at one, which a rounded quotient could miss. */
static nir_def *
base_colour(nir_builder *b, nir_def *rgb, nir_def *alpha)
{
   nir_def *quotient =
      nir_bcsel(b, nir_feq(b, rgb, alpha), nir_imm_float(b, 1), nir_fdiv(b, rgb, alpha));
   return nir_bcsel(b, nir_feq_imm(b, alpha, 0), nir_imm_float(b, 0), quotient);
}

nir_def *
valk_blend_advanced(nir_builder *b, enum gl_advanced_blend_mode mode, nir_def *source,
                    nir_def *destination)
{
   nir_def *s_alpha = nir_channel(b, source, 3), *d_alpha = nir_channel(b, destination, 3);
   nir_def *s = base_colour(b, nir_trim_vector(b, source, 3), s_alpha);
   nir_def *d = base_colour(b, nir_trim_vector(b, destination, 3), d_alpha);

   nir_def *both = nir_fmul(b, s_alpha, d_alpha);
   nir_def *s_only = nir_fsub(b, s_alpha, both), *d_only = nir_fsub(b, d_alpha, both);
   nir_def *rgb =
      nir_ffma(b, mix(b, mode, s, d), both, nir_ffma(b, s, s_only, nir_fmul(b, d, d_only)));
   return nir_vector_insert_imm(b, nir_pad_vec4(b, rgb), nir_fadd(b, s_alpha, d_only), 3);
}
