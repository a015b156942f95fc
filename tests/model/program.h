/* SPDX-License-Identifier: MIT */
/* What assemble.py makes of programs.txt. Tests include the generated programs.h. */

#pragma once

#include <stddef.h>
#include <stdint.h>

enum stage {
   STAGE_COMPUTE,
   STAGE_POSITION,
   STAGE_VARYING,
   STAGE_FRAGMENT,
   STAGE_BLEND,
};

struct program {
   enum stage stage;
   size_t count;
   const uint64_t *words;
};

struct flawed_program {
   const char *name;
   const char *rule;
   const struct program *sound;
   struct program flawed;
};
