/* SPDX-License-Identifier: MIT */
/* What the command line asks valkc to do. */

#pragma once

#include <stdbool.h>

#include <valk/valk.h>

#include "text.h"

/* A vertex and a fragment shader. */
#define MOST_SHADERS 2

/* A specialization as it was typed. Only the module can say what its value means. */
struct typed_value {
   uint32_t id;
   const char *text;
};

enum output {
   OUTPUT_REPORT = 1 << 0,
   OUTPUT_CONSTANTS = 1 << 1,
   OUTPUT_ANNOTATED = 1 << 2,
   OUTPUT_LINES = 1 << 3,
   OUTPUT_STATISTICS = 1 << 4,
   OUTPUT_CODE = 1 << 5,
   OUTPUT_DUMP = 1 << 6, /* after options.dump_step, or after every step */
   OUTPUT_BINARY = 1 << 7,

   /* These show the code that a binary holds, which needs nothing of the driver. */
   OUTPUTS_STANDALONE = OUTPUT_STATISTICS | OUTPUT_CODE | OUTPUT_DUMP | OUTPUT_BINARY,
   OUTPUTS_WITH_LINES = OUTPUT_ANNOTATED | OUTPUT_LINES,
};

struct request {
   const char *inputs[MOST_SHADERS]; /* "-" for stdin */
   size_t input_count;
   const char *output; /* "-" for stdout; or NULL */
   unsigned outputs;   /* enum output */
   bool is_json, links, is_standalone;

   /* With `links`, the first is the vertex shader's, and the last the fragment shader's. */
   const char *entries[MOST_SHADERS];
   size_t entry_count;

   struct typed_value *values;
   size_t value_count;
   struct valk_binding *bindings;
   struct valk_compile_options options;
};

/* Exits after a mistake, and after printing help. */
void read_request(struct request *request, int argc, char **argv);
void finish_request(struct request *request);

/* As --stage spells it. */
const char *stage_name(enum valk_stage stage);
