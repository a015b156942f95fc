/* SPDX-License-Identifier: MIT */
/* Texture, Plane and Sampler descriptors, decoded once for each job and worker. */
#pragma once

#include "hw/model/core/warp.h"
#include "hw/model/descriptor.h"
#include "hw/model/texture/clump.h"
#include "hw/model/texture/format.h"

/* Levels of detail and positions within a texel both have eight bits of fraction. */
#define MODEL_FRACTION_BITS 8
#define MODEL_FRACTION_UNIT (1 << MODEL_FRACTION_BITS)

#define MODEL_CUBE_FACES    6
#define MODEL_CACHED_PLANES 32

/* One level of one layer, with all its slices or samples. */
struct model_plane {
   uint32_t index;
   uint32_t address;

   /* The descriptor's Size, and as much of it as is mapped. */
   uint32_t size_B;
   uint32_t mapped_B;

   uint32_t row_stride_B;
   uint32_t slice_stride_B;
};

struct model_texture {
   /* A null descriptor, like the format Constant, has no planes. */
   bool is_null;
   enum mali_texture_dimension dimension;
   struct model_format format;
   struct model_clump clump;

   /* For R, G, B and A, a value of v9.xml's Channel. */
   uint8_t swizzle[4];

   /* Width, height and depth of the first level. */
   uint32_t extent[3];
   uint32_t levels;
   uint32_t samples;

   /* Each face of a cube counts. */
   uint32_t layers;

   int32_t min_lod;
   int32_t max_lod;

   /* The rest is private to descriptors.c. */
   uint64_t surfaces;
   uint32_t plane_header;
   struct model_plane planes[MODEL_CACHED_PLANES];
};

struct model_sampler {
   /* False if the handle does not name a Sampler, in which case the rest is zero. */
   bool is_valid;
   struct MALI_SAMPLER fields;
   enum mali_wrap_mode wrap[3];

   int32_t min_lod;
   int32_t max_lod;
   int32_t lod_bias;

   /* One unless the level of detail is anisotropic. */
   uint32_t max_taps;
   union model_texel border;
};

/* Each result lasts until the worker's next call of the same function. */
struct model_texture *model_find_texture(const struct model_warp *warp, uint32_t handle);
const struct model_sampler *model_find_sampler(const struct model_warp *warp, uint32_t handle);

/* Planes are numbered by layer, and by level within the layer. */
const struct model_plane *model_find_plane(struct model_context *ctx, struct model_texture *texture,
                                           uint32_t index);

static inline bool
model_texture_has_planes(const struct model_texture *texture)
{
   return texture->format.size_B != 0;
}
