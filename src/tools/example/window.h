/* SPDX-License-Identifier: MIT */

/* The example's scene, laid out as window.comp reads it, and the picture that it should give. */

#pragma once

#include <stdint.h>

enum {
   WINDOW_SIZE_PX = 384,
   WINDOW_RING_COUNT = 7,
   WINDOW_MAX_RING_PANES = 48,
   WINDOW_GLASS_COUNT = 8,
};

struct window_pane {
   int32_t x, y, glass;
};

struct window_ring {
   uint64_t next_address;
   int32_t count;
   struct window_pane panes[WINDOW_MAX_RING_PANES];
};

struct window_view {
   uint64_t first_ring_address;
   int32_t ring_count;
   int32_t size_px;
   int32_t sun_x, sun_y;
};

struct window {
   struct window_view view;
   int32_t palette[WINDOW_GLASS_COUNT][4];
   struct window_ring rings[WINDOW_RING_COUNT];
};

/* Fills in all but the addresses. */
void window_design(struct window *window);

/* The pixel as RGBA8, worked out on the CPU. */
uint32_t window_pixel(const struct window *window, int32_t x, int32_t y);
