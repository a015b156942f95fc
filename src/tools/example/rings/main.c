/* SPDX-License-Identifier: MIT */

/* valk-example-rings: traces rays through a scene, checks it against the CPU and saves it. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/tools/example/command.h"
#include "src/tools/example/rings/rings.h"

#define OPTION "--triangles="

enum {
   USUAL_TRIANGLES = 2000,
   MOST_TRIANGLES = 1000000,

   /* Rounding takes a few rays to the other side of an edge, more so after two curved mirrors. */
   MOST_OUTLIERS = 30,
};

static const char usage[] =
   "Usage: valk-example-rings [--triangles=N] [OUT.png]\n"
   "Traces three rings with shadows and reflections, checks them against the CPU, and writes the\n"
   "picture to OUT.png (default: rings.png). A ring has N triangles, from 1 to 1000000\n"
   "(default: 2000).\n";

/* 0 for anything else, which is then left for the usage to answer. */
static uint32_t
triangles_in(const char *argument)
{
   if (argument == NULL || strncmp(argument, OPTION, strlen(OPTION)) != 0)
      return 0;

   char *end;
   const unsigned long count = strtoul(argument + strlen(OPTION), &end, 10);
   return *end == '\0' && count <= MOST_TRIANGLES ? count : 0;
}

int
main(int argc, char **argv)
{
   const uint32_t asked = triangles_in(argv[1]);
   const char *path = picture_path(argc - (asked != 0), argv + (asked != 0), "rings.png", usage);

   struct rings rings;
   static uint32_t pixels[RINGS_PIXEL_COUNT], expected[RINGS_PIXEL_COUNT];
   rings_design(&rings, asked != 0 ? asked : USUAL_TRIANGLES);
   printf("A ring has %u triangles\n", rings.meshes[RINGS_RING].triangle_count);
   rings_trace(&rings, pixels);
   rings_trace_on_cpu(&rings, expected);
   rings_free(&rings);

   const bool is_right = is_like_the_cpus(pixels, expected, RINGS_PIXEL_COUNT, MOST_OUTLIERS);
   save_picture(path, pixels, RINGS_SIZE_PX);
   return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
