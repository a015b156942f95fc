/* SPDX-License-Identifier: MIT */

/* What assemble.py makes of programs.txt. The generated programs.h declares each program. */

#pragma once

#include <stdint.h>

enum probe_stage {
   PROBE_COMPUTE,
   PROBE_POSITION,
   PROBE_VARYING,
   PROBE_FRAGMENT,
   PROBE_STAGES,
};

struct probe_form {
   /* The instructions that set this form apart from the program's others. */
   const char *text;

   unsigned word_count;
   const uint64_t *words;
};

struct probe_program {
   enum probe_stage stage;
   unsigned form_count;
   const struct probe_form *forms;
};
