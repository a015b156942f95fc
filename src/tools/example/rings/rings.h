/* SPDX-License-Identifier: MIT */

/* Three linked rings over a chequered floor, which the GPU and the CPU each trace. */

#pragma once

#include <stdint.h>

enum {
   RINGS_SIZE_PX = 256,
   RINGS_PIXEL_COUNT = RINGS_SIZE_PX * RINGS_SIZE_PX,
   RINGS_OBJECT_COUNT = 4, /* the floor is first */
};

typedef float rings_vector __attribute__((vector_size(16)));

enum rings_shape {
   RINGS_FLOOR,
   RINGS_RING, /* around the unit circle in the plane y = 0 */
   RINGS_SHAPE_COUNT,
};

/* Three vertices for each triangle. */
struct rings_mesh {
   rings_vector *vertices;
   uint32_t triangle_count;
};

struct rings_object {
   enum rings_shape shape;
   rings_vector axes[3]; /* at right angles, and 1 long */
   rings_vector place;
};

/* The shader's push constants. */
struct rings_look {
   rings_vector eye, ahead, right, down;
   rings_vector sun;
   rings_vector colors[RINGS_OBJECT_COUNT]; /* then the share of light that is mirrored */
};

struct rings {
   struct rings_mesh meshes[RINGS_SHAPE_COUNT];
   struct rings_object objects[RINGS_OBJECT_COUNT];
   struct rings_look look;
};

/* A ring gets at least that many triangles. */
void rings_design(struct rings *rings, uint32_t triangle_count);
void rings_free(const struct rings *rings);

void rings_trace(const struct rings *rings, uint32_t *pixels);
void rings_trace_on_cpu(const struct rings *rings, uint32_t *pixels);
