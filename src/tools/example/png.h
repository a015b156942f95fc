/* SPDX-License-Identifier: MIT */

/* Writes a picture as a PNG file. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Returns false with errno set if the file could not be written. */
bool png_write(const char *path, const uint32_t *rgba, uint32_t width_px, uint32_t height_px);
