/* SPDX-License-Identifier: MIT */
/* The geometry of cube maps: Vulkan 1.4, "Cube Map Face Selection" and "Cube Map Edge Handling". */
#pragma once

#include <stdint.h>

/* Moves a texel that lies one step beyond an edge of its face to the face across that edge. */
void model_cube_cross_edge(int32_t size, uint32_t *face, int32_t *x, int32_t *y);

/* Moves a point of face `from` to where its direction meets the plane of face `to`. */
void model_cube_reproject(unsigned from, unsigned to, float *s, float *t);
