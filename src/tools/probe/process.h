/* SPDX-License-Identifier: MIT */

/* Running one step in a process of its own, so that a crash or a hang spoils no other. */

#pragma once

#include <stdbool.h>
#include <stddef.h>

enum probe_exit_status {
   PROBE_EXIT_SAME = 0,
   PROBE_EXIT_DIFFERENT = 1,
   PROBE_EXIT_TROUBLE = 2,
};

extern unsigned probe_timeout_s;

/* Returns whether `run` returned, or exited with 0, in time. If not, `ending` says what it did. */
bool probe_run_process(void (*run)(const void *data), const void *data, char *ending,
                       size_t size_B);
