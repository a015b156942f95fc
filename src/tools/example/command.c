/* SPDX-License-Identifier: MIT */

#include "src/tools/example/command.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/tools/example/png.h"

#define EXIT_USAGE 2

/* Vulkan leaves the GPU some rounding. */
#define TOLERANCE 4

const char *
picture_path(int argc, char **argv, const char *default_path, const char *usage)
{
   const char *path = argc > 1 ? argv[1] : default_path;
   if (argc > 2 || path[0] == '-') {
      bool asked = strcmp(path, "--help") == 0 || strcmp(path, "-h") == 0;
      fputs(usage, asked ? stdout : stderr);
      exit(asked ? EXIT_SUCCESS : EXIT_USAGE);
   }
   return path;
}

static bool
are_close(uint32_t a, uint32_t b)
{
   for (int shift = 0; shift < 32; shift += 8) {
      if (abs((uint8_t)(a >> shift) - (uint8_t)(b >> shift)) > TOLERANCE)
         return false;
   }
   return true;
}

bool
is_like_the_cpus(const uint32_t *pixels, const uint32_t *expected, unsigned count,
                 unsigned most_outliers)
{
   unsigned close = 0;
   for (unsigned i = 0; i < count; i++)
      close += are_close(pixels[i], expected[i]);
   printf("%u of %u pixels are within %u/255 of the CPU's; %u must be\n", close, count, TOLERANCE,
          count - most_outliers);
   return close >= count - most_outliers;
}

void
save_picture(const char *path, const uint32_t *pixels, uint32_t size_px)
{
   if (!png_write(path, pixels, size_px, size_px))
      err(EXIT_FAILURE, "cannot write %s", path);
   printf("Wrote %s\n", path);
}
