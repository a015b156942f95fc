/* SPDX-License-Identifier: MIT */
/* The least and the greatest of a vector of three floats. */

#pragma once

#include "compiler/nir/nir_builder.h"

static inline nir_def *
valk_least_of_3(nir_builder *b, nir_def *v)
{
   return nir_fmin(b, nir_fmin(b, nir_channel(b, v, 0), nir_channel(b, v, 1)),
                   nir_channel(b, v, 2));
}

static inline nir_def *
valk_greatest_of_3(nir_builder *b, nir_def *v)
{
   return nir_fmax(b, nir_fmax(b, nir_channel(b, v, 0), nir_channel(b, v, 1)),
                   nir_channel(b, v, 2));
}
