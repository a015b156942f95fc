/* SPDX-License-Identifier: MIT */

/* valk-example-knot: draws a knot on the GPU, checks it against the CPU and saves it. */

#include <stdbool.h>
#include <stdlib.h>

#include "src/tools/example/command.h"
#include "src/tools/example/knot/knot.h"

/*
 * The GPU snaps vertices to a grid, which moves a few samples across an edge: fewer than
 * a tenth of the pixels that multisampling changes.
 */
#define MOST_OUTLIERS 150

static const char usage[] =
   "Usage: valk-example-knot [OUT.png]\n"
   "Draws a textured knot with a depth test and 4x multisampling, checks it against the CPU, and\n"
   "writes the picture to OUT.png (default: knot.png).\n";

int
main(int argc, char **argv)
{
   const char *path = picture_path(argc, argv, "knot.png", usage);

   static struct knot knot;
   static uint32_t pixels[KNOT_PIXEL_COUNT], expected[KNOT_PIXEL_COUNT];
   knot_design(&knot);
   knot_draw(&knot, pixels);
   knot_draw_on_cpu(&knot, expected);

   const bool is_right = is_like_the_cpus(pixels, expected, KNOT_PIXEL_COUNT, MOST_OUTLIERS);
   save_picture(path, pixels, KNOT_SIZE_PX);
   return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
