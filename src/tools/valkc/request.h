/* SPDX-License-Identifier: MIT */
/* What the command line asks valkc to do. */

#pragma once

#include <stdbool.h>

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

/* Prints the message, and exits with STATUS_USAGE. */
_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));
