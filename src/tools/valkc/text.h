/* SPDX-License-Identifier: MIT */
/* Text that comes from a user's file, and messages. */

#pragma once

#include <stdlib.h>

enum {
   STATUS_REFUSED = 1,
   STATUS_USAGE = 2,
};

/* Text is taken to be UTF-8, whatever the locale. */
void set_up_text(void);

/* Returns a copy to free(), with \xNN for each byte that is not part of a visible character. */
char *escape(const char *text);

/* Prints that to stdout. */
void print_text(const char *text);

/* Prints one line to stderr, escaped. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define give_up(...) (complain(__VA_ARGS__), exit(STATUS_USAGE))

/* Zeros, or the end of the program. */
void *allocate(size_t count, size_t each_B);

_Noreturn void run_out_of_memory(void);
