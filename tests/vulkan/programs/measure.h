/* SPDX-License-Identifier: MIT */

/* Requests that measure a driver. */

#pragma once

#include <stdint.h>
#include <time.h>

struct gpu;
struct draw_scene;

/* Of this thread alone, since the model's threads are in the same process. */
static inline uint64_t
cpu_time_ns(void)
{
   struct timespec now;
   clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
   return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/* Reads a pipeline, and answers with the nanoseconds that creating it and its modules took. */
void serve_build_time(struct gpu *gpu);

/* Reads a pipeline, and answers with how many executables it has, then each one's name and code. */
void serve_assembly(struct gpu *gpu);

struct draw_scene *create_draw_scene(struct gpu *gpu);

/* Reads what to change and how many draws to make. Answers with the times to record and submit. */
void serve_draw_time(struct gpu *gpu, const struct draw_scene *scene);
