/* SPDX-License-Identifier: MIT */

#include "hw/model/core/floats.h"

double
model_sticky_sum(double a, double b)
{
   const double sum = a + b;
   const double b_part = sum - a;
   const double error = (a - (sum - b_part)) + (b - b_part);

   const union di bits = {.d = sum};
   if (!isfinite(sum) || error == 0 || (bits.ui & 1))
      return sum;
   return nextafter(sum, error > 0 ? INFINITY : -INFINITY);
}

uint32_t
model_round(double value, unsigned bits, enum model_isa_round_mode mode)
{
   if (!isfinite(value) || value == 0)
      return model_from_float((float)value, bits);

   const int precision = bits == 16 ? 11 : 24;
   const int lowest_exponent = bits == 16 ? -13 : -125;
   const double largest = model_to_float(model_infinity(bits) - 1, bits);
   const bool away = mode == (value > 0 ? MODEL_ISA_ROUND_MODE_RTP : MODEL_ISA_ROUND_MODE_RTN);

   int exponent;
   frexp(value, &exponent);
   const double unit = ldexp(1, MAX2(exponent, lowest_exponent) - precision);
   const double units = fabs(value) / unit;

   double magnitude;
   if (mode == MODEL_ISA_ROUND_MODE_RTE)
      magnitude = rint(units) * unit;
   else
      magnitude = away ? ceil(units) * unit : fmin(floor(units) * unit, largest);
   return model_from_float((float)copysign(magnitude > largest ? INFINITY : magnitude, value),
                           bits);
}
