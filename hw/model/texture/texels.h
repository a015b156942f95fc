/* SPDX-License-Identifier: MIT */
/* Finds and reads one texel for each lane, by its integer coordinates. */
#pragma once

#include "hw/model/texture/descriptors.h"
#include "hw/model/texture/lanes.h"

struct model_reader {
   struct model_context *ctx;
   struct model_texture *texture;

   /* The texture's, less sRGB if the sampler overrides that. */
   struct model_format format;

   /* The components to decode, before the swizzle. The others are left undefined. */
   unsigned components;
   enum model_access access;
};

/* The fields of each lane's model_plane. */
struct model_planes {
   union model_lanes address;
   union model_lanes mapped_B;
   union model_lanes row_stride_B;
   union model_lanes slice_stride_B;
   union model_lanes index;
};

/* `z` is a slice or a sample. */
struct model_position {
   const union model_lanes *x, *y, *z;
};

extern const union model_lanes model_zero_lanes;

/* A reader for the results that `mask` selects, after the swizzle. */
void model_reader_init(struct model_reader *reader, struct model_context *ctx,
                       struct model_texture *texture, unsigned mask, enum model_access access);

/* The layer and level of each lane in `lanes` must exist. */
void model_find_planes(const struct model_reader *reader, const union model_lanes *layer,
                       const union model_lanes *level, uint32_t lanes, struct model_planes *planes);

/* The address of each lane's clump, which is mapped, and zero for a lane outside `lanes`. */
void model_locate_clumps(const struct model_reader *reader, const struct model_planes *planes,
                         struct model_position position, uint32_t lanes,
                         union model_lanes *address);

/* Lanes outside `lanes` get values that mean nothing. */
void model_read_texels(const struct model_reader *reader, const struct model_planes *planes,
                       struct model_position position, uint32_t lanes, struct model_texels *texels);

/* The size of each lane's level along one axis. */
static inline void
model_level_extent(const struct model_texture *texture, unsigned axis,
                   const union model_lanes *level, union model_lanes *extent)
{
   const uint32_t first = texture->extent[axis];
   vector_foreach_lane(l) extent->u[l] = MAX2(first >> (level->u[l] & 31), 1);
}
