/* SPDX-License-Identifier: MIT */
/* What the model needs from the machine that it runs on. */

#pragma once

#include <stddef.h>

#include "util/macros.h"

/* Writes one line to stderr at once, so that those of several processes do not mix. */
void model_print_line(const char *format, ...) PRINTFLIKE(1, 2);

/* Returns `allocation`, or ends the process if it is NULL: a GPU has no way to report that. */
void *model_must_have(void *allocation);

/* Starts a thread that takes none of the program's signals and lasts as long as the process. */
void model_start_thread(const char *name, void *(*run)(void *), void *data);
