/* SPDX-License-Identifier: MIT */

/* The command line of both examples: one file for the picture. Each function exits if it fails. */

#pragma once

#include <stdint.h>

const char *picture_path(int argc, char **argv, const char *default_path, const char *usage);

/* Writes a square of RGBA8 as a PNG file, and says so. */
void save_picture(const char *path, const uint32_t *pixels, uint32_t size_px);
