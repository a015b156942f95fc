/* SPDX-License-Identifier: MIT */

/* valk-example: paints a rose window on the GPU, checks it against the CPU and saves it. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/tools/example/paint.h"
#include "src/tools/example/png.h"
#include "src/tools/example/window.h"

enum {
   PIXEL_COUNT = WINDOW_SIZE_PX * WINDOW_SIZE_PX,
   EXIT_USAGE = 2,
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
   const char *path = argc > 1 ? argv[1] : "example.png";
   if (argc > 2 || path[0] == '-') {
      bool asked = strcmp(path, "--help") == 0 || strcmp(path, "-h") == 0;
      fputs(usage, asked ? stdout : stderr);
      return asked ? EXIT_SUCCESS : EXIT_USAGE;
   }

   static struct window window;
   static uint32_t pixels[PIXEL_COUNT];
   window_design(&window);
   paint_window(&window, pixels);

   unsigned wrong = count_wrong_pixels(&window, pixels);
   printf("%u of %u pixels equal the CPU's\n", PIXEL_COUNT - wrong, PIXEL_COUNT);

   if (!png_write(path, pixels, WINDOW_SIZE_PX, WINDOW_SIZE_PX)) {
      fprintf(stderr, "valk-example: cannot write %s: %s\n", path, strerror(errno));
      return EXIT_FAILURE;
   }
   printf("Wrote %s\n", path);
   return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
