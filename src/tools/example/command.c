/* SPDX-License-Identifier: MIT */

#include "src/tools/example/command.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/tools/example/png.h"

#define EXIT_USAGE 2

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

void
save_picture(const char *path, const uint32_t *pixels, uint32_t size_px)
{
   if (!png_write(path, pixels, size_px, size_px))
      err(EXIT_FAILURE, "cannot write %s", path);
   printf("Wrote %s\n", path);
}
