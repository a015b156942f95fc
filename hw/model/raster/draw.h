/* SPDX-License-Identifier: MIT */
/* A Draw descriptor and what it points to, decoded and checked for a fragment job. */

#pragma once

#include "hw/model/core/shader.h"
#include "hw/model/raster/framebuffer.h"
#include "hw/model/raster/polygon_list.h"

struct raster_stencil_face {
   enum mali_func function;
   enum mali_stencil_op on_fail, on_depth_fail, on_pass;
   uint8_t write_mask, value_mask, reference;
};

struct raster_draw {
   struct MALI_DRAW fields;

   /* Zero for a frame shader. */
   struct raster_listed_draw listed;

   struct MALI_DEPTH_STENCIL depth_stencil;

   /* The front, then the back. */
   struct raster_stencil_face stencil[2];

   /* Whether depth and stencil are tested and updated in the shader, by ZS_EMIT if the shader
    * supplies either and otherwise by ATEST. If not, both happen before it. */
   bool updates_late;
   bool awaits_zs_emit;

   /* Whether a pixel that fails the tests before the shader is kept from running it. */
   bool kills_early;

   /* Whether samples are covered one by one, and whether each runs the shader by itself. */
   bool is_multisampled;
   bool is_per_sample;

   /* It has no program if the draw only tests and updates depth and stencil. */
   struct model_shader shader;
   struct MALI_BLEND blends[RASTER_MAX_TARGETS];
};

void raster_draw_init(struct model_context *ctx, struct raster_draw *draw,
                      const struct raster_framebuffer *framebuffer, uint64_t address);
