/* SPDX-License-Identifier: MIT */

/* valk-example-knot: draws a knot on the GPU, checks it against the CPU and saves it. */

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/tools/example/command.h"
#include "src/tools/example/knot/knot.h"

/*
 * Vulkan leaves the GPU some rounding. It also snaps vertices to a grid, which moves a few samples
 * across an edge: fewer than a tenth of the pixels that multisampling changes.
 */
enum {
   TOLERANCE = 4,
   MOST_OUTLIERS = 150,
};

static const char usage[] =
   "Usage: valk-example-knot [OUT.png]\n"
   "Draws a textured knot with a depth test and 4x multisampling, checks it against the CPU, and\n"
   "writes the picture to OUT.png (default: knot.png).\n";

static bool
are_close(uint32_t a, uint32_t b)
{
   for (int shift = 0; shift < 32; shift += 8) {
      if (abs((uint8_t)(a >> shift) - (uint8_t)(b >> shift)) > TOLERANCE)
         return false;
   }
   return true;
}

int
main(int argc, char **argv)
{
   const char *path = picture_path(argc, argv, "knot.png", usage);

   static struct knot knot;
   static uint32_t pixels[KNOT_PIXEL_COUNT], expected[KNOT_PIXEL_COUNT];
   knot_design(&knot);
   knot_draw(&knot, pixels);
   knot_draw_on_cpu(&knot, expected);

   unsigned close = 0;
   for (int i = 0; i < KNOT_PIXEL_COUNT; i++)
      close += are_close(pixels[i], expected[i]);
   const unsigned needed = KNOT_PIXEL_COUNT - MOST_OUTLIERS;
   printf("%u of %u pixels are within %u/255 of the CPU's; %u must be\n", close, KNOT_PIXEL_COUNT,
          TOLERANCE, needed);

   save_picture(path, pixels, KNOT_SIZE_PX);
   return close >= needed ? EXIT_SUCCESS : EXIT_FAILURE;
}
