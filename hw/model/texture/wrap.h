/* SPDX-License-Identifier: MIT */
/* From a coordinate to the texels on either side of it, along one axis of one level. */
#pragma once

#include "hw/model/texture/lookup.h"

struct model_span {
   /* The level's extent. */
   union model_lanes size;

   /* Wrapped, except on a seamless cube. One outside the level stands for the border. */
   union model_lanes texel[2];

   /* Of the second texel, and the lanes in which that is not zero. */
   union model_lanes weight;
   uint32_t blended;
};

/* Lanes outside `linear` take the nearest texel alone. */
void model_place_span(const struct model_lookup *lookup, unsigned axis,
                      const union model_lanes *coord, const union model_lanes *level,
                      uint32_t linear, struct model_span *span);

static inline bool
model_lookup_is_seamless(const struct model_lookup *lookup)
{
   return lookup->is_cube && lookup->sampler->fields.seamless_cube_map;
}
