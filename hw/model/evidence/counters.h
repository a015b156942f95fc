/* SPDX-License-Identifier: MIT */
/* What the model counts while a job runs, for `valk-run --stats`. */

#pragma once

#include <stdint.h>

/* Instructions and messages count once for each warp that executes them. */
struct model_counters {
   uint64_t warps;
   uint64_t instructions;

   /* Arithmetic by unit. As in Mesa's va_perf.c, a 64-bit result counts twice. */
   uint64_t fma;
   uint64_t cvt;
   uint64_t sfu;

   /* Interpolated channels, in 16-bit units: a 32-bit vec4 is 8. */
   uint64_t varying;

   uint64_t load_store;
   uint64_t texture;

   /* Summed over the active lanes, and over fixed-function traffic such as tile write-back. */
   uint64_t bytes_read;
   uint64_t bytes_written;
};

void model_add_counters(struct model_counters *sum, const struct model_counters *part);
