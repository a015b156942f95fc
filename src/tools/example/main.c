/* SPDX-License-Identifier: MIT */

/* valk-example: paints a rose window on the GPU, checks it against the CPU and saves it. */

#include <stdio.h>
#include <stdlib.h>

#include "src/tools/example/command.h"
#include "src/tools/example/paint.h"
#include "src/tools/example/window.h"

enum {
   PIXEL_COUNT = WINDOW_SIZE_PX * WINDOW_SIZE_PX,
};

static const char usage[] =
   "Usage: valk-example [OUT.png]\n"
   "Paints a rose window with a compute shader, checks every pixel against the CPU, and writes\n"
   "the picture to OUT.png (default: example.png).\n";

static unsigned
count_wrong_pixels(const struct window *window, const uint32_t *pixels)
{
   unsigned wrong = 0;
   for (int i = 0; i < PIXEL_COUNT; i++) {
      int x = i % WINDOW_SIZE_PX, y = i / WINDOW_SIZE_PX;
      uint32_t expected = window_pixel(window, x, y);
      if (pixels[i] != expected && wrong++ == 0)
         fprintf(stderr, "Pixel (%d, %d) is %08x, not %08x\n", x, y, pixels[i], expected);
   }
   return wrong;
}

int
main(int argc, char **argv)
{
   const char *path = picture_path(argc, argv, "example.png", usage);

   static struct window window;
   static uint32_t pixels[PIXEL_COUNT];
   window_design(&window);
   paint_window(&window, pixels);

   unsigned wrong = count_wrong_pixels(&window, pixels);
   printf("%u of %u pixels equal the CPU's\n", PIXEL_COUNT - wrong, PIXEL_COUNT);

   save_picture(path, pixels, WINDOW_SIZE_PX);
   return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
