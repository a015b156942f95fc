/* SPDX-License-Identifier: MIT */

/* Designs the rose window, and repeats window.comp on the CPU to check the GPU's picture. */

#include "src/tools/example/window.h"

#include <math.h>
#include <stddef.h>
#include <sys/param.h>

enum glass {
   GOLD,
   RUBY,
   COBALT,
   SKY,
   EMERALD,
   VIOLET,
   AMBER,
   STONE,
};

static const struct {
   int32_t count;
   double radius_px;
   double turn_in_panes;
   enum glass even, odd;
} ring_designs[WINDOW_RING_COUNT] = {
   {1, 0, 0, GOLD, GOLD},        {12, 44, 0.5, RUBY, AMBER}, {12, 78, 0, COBALT, COBALT},
   {24, 108, 0.5, SKY, EMERALD}, {24, 138, 0, VIOLET, GOLD}, {48, 166, 0.5, RUBY, COBALT},
   {48, 200, 0, STONE, STONE},
};

void
window_design(struct window *window)
{
   *window = (struct window){
      .view = {.ring_count = WINDOW_RING_COUNT,
               .size_px = WINDOW_SIZE_PX,
               .sun_x = WINDOW_SIZE_PX * 2 / 5,
               .sun_y = WINDOW_SIZE_PX / 3},
      .palette = {[GOLD] = {250, 205, 70},
                  [RUBY] = {200, 30, 55},
                  [COBALT] = {30, 70, 200},
                  [SKY] = {90, 175, 235},
                  [EMERALD] = {25, 160, 105},
                  [VIOLET] = {125, 55, 175},
                  [AMBER] = {235, 125, 30},
                  [STONE] = {58, 54, 52}},
   };

   for (int r = 0; r < WINDOW_RING_COUNT; r++) {
      struct window_ring *ring = &window->rings[r];
      ring->count = ring_designs[r].count;
      for (int i = 0; i < ring->count; i++) {
         double angle = 2 * M_PI * (i + ring_designs[r].turn_in_panes) / ring->count;
         ring->panes[i] = (struct window_pane){
            .x = WINDOW_SIZE_PX / 2 + lround(ring_designs[r].radius_px * cos(angle)),
            .y = WINDOW_SIZE_PX / 2 + lround(ring_designs[r].radius_px * sin(angle)),
            .glass = i % 2 ? ring_designs[r].odd : ring_designs[r].even,
         };
      }
   }
}

static int32_t
squared_length(int32_t x, int32_t y)
{
   return x * x + y * y;
}

struct neighbour {
   struct window_pane pane;
   int32_t squared_distance;
};

static void
find_neighbours(const struct window *window, int32_t x, int32_t y, struct neighbour *nearest,
                struct neighbour *second)
{
   *nearest = *second = (struct neighbour){.squared_distance = INT32_MAX};
   for (int r = 0; r < WINDOW_RING_COUNT; r++) {
      for (int i = 0; i < window->rings[r].count; i++) {
         struct window_pane pane = window->rings[r].panes[i];
         struct neighbour next = {pane, squared_length(pane.x - x, pane.y - y)};
         if (next.squared_distance < nearest->squared_distance) {
            *second = *nearest;
            *nearest = next;
         } else if (next.squared_distance < second->squared_distance) {
            *second = next;
         }
      }
   }
}

uint32_t
window_pixel(const struct window *window, int32_t x, int32_t y)
{
   const struct window_view *view = &window->view;
   struct neighbour nearest, second;
   find_neighbours(window, x, y, &nearest, &second);

   int32_t gap = MIN(second.squared_distance - nearest.squared_distance, 8192);
   int32_t apart = squared_length(nearest.pane.x - second.pane.x, nearest.pane.y - second.pane.y);
   int32_t from_lead = 4 * gap * gap / apart;
   int32_t clear = MIN(MAX(4 * (from_lead - 16), 0), 256) * (192 + MIN(from_lead / 24, 64)) >> 8;
   int32_t from_sun = squared_length(x - view->sun_x, y - view->sun_y);
   int32_t light = MAX(340 - 400 * from_sun / (view->size_px * view->size_px), 96);

   uint32_t pixel = 0xff000000;
   for (int c = 0; c < 3; c++)
      pixel |= MIN(window->palette[nearest.pane.glass][c] * clear * light >> 16, 255) << (8 * c);
   return pixel;
}
