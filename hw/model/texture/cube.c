/* SPDX-License-Identifier: MIT */

#include "hw/model/texture/cube.h"

#include <math.h>
#include <stdlib.h>

#include "util/macros.h"

enum {
   X,
   Y,
   Z
};

struct signed_axis {
   uint8_t axis;
   int8_t sign;
};

static const struct face {
   struct signed_axis s, t, major;
} faces[] = {
   {{Z, -1}, {Y, -1}, {X, +1}}, {{Z, +1}, {Y, -1}, {X, -1}}, {{X, +1}, {Z, +1}, {Y, +1}},
   {{X, +1}, {Z, -1}, {Y, -1}}, {{X, +1}, {Y, -1}, {Z, +1}}, {{X, -1}, {Y, -1}, {Z, -1}},
};

static void
direction_of(const struct face *face, float s, float t, float major, float direction[3])
{
   direction[face->s.axis] = s * face->s.sign;
   direction[face->t.axis] = t * face->t.sign;
   direction[face->major.axis] = major * face->major.sign;
}

static float
along(const float direction[3], struct signed_axis axis)
{
   return direction[axis.axis] * axis.sign;
}

void
model_cube_cross_edge(int32_t size, uint32_t *face, int32_t *x, int32_t *y)
{
   /* In half texels from the cube's centre, where every value is a whole number. */
   const struct face *from = &faces[*face];
   float direction[3] = {0};
   direction_of(from, 2 * *x + 1 - size, 2 * *y + 1 - size, size, direction);

   const unsigned major = *x < 0 || *x >= size ? from->s.axis : from->t.axis;
   *face = 2 * major + (direction[major] < 0);
   *x = MIN2(((int32_t)along(direction, faces[*face].s) + size) / 2, size - 1);
   *y = MIN2(((int32_t)along(direction, faces[*face].t) + size) / 2, size - 1);
}

void
model_cube_reproject(unsigned from, unsigned to, float *s, float *t)
{
   float direction[3] = {0};
   direction_of(&faces[from], 2 * *s - 1, 2 * *t - 1, 1, direction);

   /* A direction that points away from the plane meets it infinitely far off. */
   const float major = fmaxf(along(direction, faces[to].major), 0x1p-20f);
   *s = 0.5f * along(direction, faces[to].s) / major + 0.5f;
   *t = 0.5f * along(direction, faces[to].t) / major + 0.5f;
}
