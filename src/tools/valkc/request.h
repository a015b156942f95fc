/* SPDX-License-Identifier: MIT */
/* What the command line asks valkc to do. */

#pragma once

#include <stdbool.h>
#include <stdlib.h>

#include <valk/valk.h>

enum {
   STATUS_REFUSED = 1,
   STATUS_USAGE = 2,
};

/* A specialization as it was typed. Only the module can say what its value means. */
struct typed_value {
   uint32_t id;
   const char *text;
};

struct request {
   const char *input;  /* "-" for stdin */
   const char *output; /* "-" for stdout; or NULL */
   bool prints_statistics;
   bool prints_code;
   bool dumps; /* after options.dump_step, or after every step */

   struct typed_value *values;
   size_t value_count;
   struct valk_binding *bindings;
   struct valk_compile_options options;
};

/* Exits after a mistake, and after printing help. */
void read_request(struct request *request, int argc, char **argv);
void finish_request(struct request *request);

/* Prints one line to stderr, with its control characters escaped. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define give_up(...) (complain(__VA_ARGS__), exit(STATUS_USAGE))
