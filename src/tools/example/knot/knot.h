/* SPDX-License-Identifier: MIT */

/* The drawing example's scene: a trefoil knot of rope. */

#pragma once

#include <stdint.h>

enum {
   KNOT_SIZE_PX = 384,
   KNOT_PIXEL_COUNT = KNOT_SIZE_PX * KNOT_SIZE_PX,
   KNOT_TEXTURE_PX = 64,

   /* The rope is a grid that closes both ways. Its seams have two vertices, for the texture. */
   KNOT_RINGS = 160,
   KNOT_SIDES = 20,
   KNOT_VERTEX_COUNT = (KNOT_RINGS + 1) * (KNOT_SIDES + 1),
   KNOT_TRIANGLE_COUNT = 2 * KNOT_RINGS * KNOT_SIDES,
};

struct knot_vertex {
   float position[3];
   float normal[3];
   float uv[2];
};

struct knot {
   struct knot_vertex vertices[KNOT_VERTEX_COUNT];
   uint16_t triangles[KNOT_TRIANGLE_COUNT][3];
   uint8_t texture[KNOT_TEXTURE_PX][KNOT_TEXTURE_PX][4];
   float to_light[3];
   float background[4];
};

void knot_design(struct knot *knot);

/* Fills `pixels` with RGBA8 on the loader's first device. Exits if Vulkan fails. */
void knot_draw(const struct knot *knot, uint32_t *pixels);

/* The same picture from the CPU, but for rounding. */
void knot_draw_on_cpu(const struct knot *knot, uint32_t *pixels);
