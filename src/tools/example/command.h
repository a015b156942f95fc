/* SPDX-License-Identifier: MIT */

/* The command line of the examples, and what they say. Each function exits if it fails. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

const char *picture_path(int argc, char **argv, const char *default_path, const char *usage);

/* Prints how many pixels of RGBA8 are close, and returns whether enough are. */
bool is_like_the_cpus(const uint32_t *pixels, const uint32_t *expected, unsigned count,
                      unsigned most_outliers);

/* Writes a square of RGBA8 as a PNG file, and says so. */
void save_picture(const char *path, const uint32_t *pixels, uint32_t size_px);
