/* SPDX-License-Identifier: MIT */
/* One sampling instruction, with its operands taken out of the staging registers. */
#pragma once

#include "hw/model/texture/texels.h"

struct model_lookup {
   struct model_reader reader;
   const struct model_sampler *sampler;

   /* The lanes that want a result. */
   uint32_t lanes;

   /* How many coordinates there are: two for a cube, whose face is already chosen. */
   unsigned axes;
   bool is_cube;
   union model_lanes coord[3];
   union model_lanes face;

   /* Within the texture's layers. For a cube it is that of the first face. */
   union model_lanes layer;

   /* NULL if absent. Each axis has a signed byte of `offsets`. */
   const union model_lanes *offsets;
   const union model_lanes *reference;
};

/* The patch of the texture that each lane's pixel covers. */
struct model_footprint {
   /* With MODEL_FRACTION_BITS of fraction. */
   union model_lanes lod;

   /* If it is anisotropic, how many samples to take along its longer axis, and that axis in the
    * first level's texels. */
   bool anisotropic;
   union model_lanes taps;
   union model_lanes axis[2];
};

/* How each coordinate changes from one pixel to the next. */
struct model_gradients {
   union model_lanes dx[3];
   union model_lanes dy[3];
};

void model_gradients_from_quads(const struct model_lookup *lookup,
                                struct model_gradients *gradients);

/* Before any bias or clamp. */
void model_footprint_from_gradients(const struct model_lookup *lookup,
                                    const struct model_gradients *gradients,
                                    struct model_footprint *footprint);

/* The two registers that TEX_GRADIENT writes and TEX_SINGLE.grdesc reads. */
void model_footprint_pack(const struct model_footprint *footprint, union model_lanes words[2]);
void model_footprint_unpack(const union model_lanes words[2], uint32_t lanes,
                            struct model_footprint *footprint);

/* Whether the level of detail can change what the lookup returns. */
bool model_lookup_needs_lod(const struct model_lookup *lookup);

/* Filters at a level of detail that has the sampler's bias and clamps. There is no swizzle yet. */
void model_filter(const struct model_lookup *lookup, const struct model_footprint *footprint,
                  struct model_texels *result);

/* The four texels of the bilinear footprint, in raster order. */
void model_gather(const struct model_lookup *lookup, struct model_texels corners[4]);

static inline int32_t
model_texel_offset(const union model_lanes *offsets, unsigned axis, unsigned l)
{
   return (int32_t)(offsets->u[l] << (24 - 8 * axis)) >> 24;
}
