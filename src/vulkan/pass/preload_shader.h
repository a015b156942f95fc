/* SPDX-License-Identifier: MIT */
/* The shaders that load tiles. The hardware cannot, and runs them before a tile's primitives. */

#pragma once

#include "src/jobs/program.h"

enum valk_load_type {
   VALK_LOAD_NONE,
   VALK_LOAD_FLOAT,
   VALK_LOAD_INT,
   VALK_LOAD_UINT,
};

/* A load is also the slot of its texture in set 0. The render targets come first. */
#define VALK_LOAD_DEPTH   VALK_MAX_RENDER_TARGETS
#define VALK_LOAD_STENCIL (VALK_MAX_RENDER_TARGETS + 1)
#define VALK_LOAD_COUNT   (VALK_MAX_RENDER_TARGETS + 2)

struct valk_preload_shader_key {
   uint8_t types[VALK_LOAD_COUNT]; /* enum valk_load_type */
   bool is_multisampled;
   bool has_one_sample[VALK_LOAD_COUNT]; /* which goes to all of the tile's */
   bool skips_area[VALK_LOAD_COUNT];

   /* A copy gives the area of target 0 elements of this size from memory, or a texture's texels. */
   uint8_t copied_element_B;
   bool copies_texture;

   /* It takes only some bits of each. */
   bool merges;
};

#define VALK_COPIED_TEXTURE_SLOT 1

/* Where the texel for the area's first pixel is, in memory or in the texture. */
struct valk_tile_copy_arguments {
   uint32_t address, row_stride_B;
   uint32_t start[2];
   uint32_t from_bit, to_bit, mask;
};

/* The push constants of a shader that skips the area: its corners, and what it gives there. */
struct valk_preload_arguments {
   uint32_t min[2], max[2];
   uint32_t inside[VALK_LOAD_COUNT][4];
   struct valk_tile_copy_arguments copy;
};

static inline unsigned
valk_load_components(unsigned load)
{
   return load < VALK_MAX_RENDER_TARGETS ? 4 : 1;
}

/* Returns NULL if memory runs out. */
struct valk_binary *valk_compile_preload_shader(const struct valk_preload_shader_key *key);
