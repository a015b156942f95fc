/* SPDX-License-Identifier: MIT */

#pragma once

struct gpu;

/* Reads a scene and how many frames of it to draw, and answers with the last one's pixels. */
void serve_picture(struct gpu *gpu);
