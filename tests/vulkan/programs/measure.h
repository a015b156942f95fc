/* SPDX-License-Identifier: MIT */

/* Requests that build a pipeline in order to measure it. Each reads a layout, then a module. */

#pragma once

struct gpu;

/* Answers with the nanoseconds of CPU time that creating the module and the pipeline took. */
void serve_build_time(struct gpu *gpu);

/* Answers with the driver's listing of the machine code. */
void serve_assembly(struct gpu *gpu);
