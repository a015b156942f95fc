/* SPDX-License-Identifier: MIT */

#include <err.h>
#include <math.h>
#include <stdlib.h>

#include "src/tools/example/rings/rings.h"

#define TUBE_RADIUS 0.3f
#define FLOOR_REACH 7.0f

/* A ring has this many times as many steps along it as around its tube. */
#define SLENDERNESS 2.5f

/* The corners of a square's two triangles. */
static const int corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};

static struct rings_mesh
new_mesh(uint32_t triangle_count)
{
   rings_vector *vertices =
      aligned_alloc(sizeof(*vertices), 3 * sizeof(*vertices) * triangle_count);
   if (vertices == NULL)
      err(EXIT_FAILURE, "cannot hold %u triangles", triangle_count);
   return (struct rings_mesh){vertices, triangle_count};
}

static struct rings_mesh
make_floor(void)
{
   const struct rings_mesh mesh = new_mesh(2);
   for (int i = 0; i < 6; i++) {
      mesh.vertices[i] =
         (rings_vector){2.0f * corners[i][0] - 1, 0, 2.0f * corners[i][1] - 1} * FLOOR_REACH;
   }
   return mesh;
}

static float
angle_of(uint32_t step, uint32_t steps)
{
   return 2 * (float)M_PI * (float)(step % steps) / (float)steps;
}

static struct rings_mesh
make_ring(uint32_t triangle_count)
{
   const uint32_t around = fmaxf(3, roundf(sqrtf((float)triangle_count / 2 / SLENDERNESS)));
   const uint32_t along = fmaxf(3, ceilf((float)triangle_count / 2 / (float)around));
   const struct rings_mesh mesh = new_mesh(2 * along * around);

   for (uint32_t i = 0; i < 3 * mesh.triangle_count; i++) {
      const float u = angle_of(i / 6 / around + corners[i % 6][0], along);
      const float v = angle_of(i / 6 % around + corners[i % 6][1], around);
      const float radius = 1 + TUBE_RADIUS * cosf(v);
      mesh.vertices[i] = (rings_vector){radius * cosf(u), TUBE_RADIUS * sinf(v), radius * sinf(u)};
   }
   return mesh;
}

/* Turned about the chain's axis. */
static struct rings_object
link_at(float x, float angle)
{
   const float c = cosf(angle), s = sinf(angle);
   return (struct rings_object){RINGS_RING, {{1, 0, 0}, {0, c, s}, {0, -s, c}}, {x, 1.25f, 0}};
}

void
rings_design(struct rings *rings, uint32_t triangle_count)
{
   *rings = (struct rings){.meshes = {make_floor(), make_ring(triangle_count)},
                           .objects = {{RINGS_FLOOR, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
                                       link_at(-1.35f, 1.1f),
                                       link_at(0, -0.4f),
                                       link_at(1.35f, 1.1f)},
                           .look = {
                              .eye = {3.1f, 3.9f, 5.3f},
                              .ahead = {-0.44f, -0.46f, -0.77f},
                              .right = {0.365f, 0, -0.208f},
                              .down = {0.096f, -0.373f, 0.168f},
                              .sun = {-0.48f, 0.8f, 0.36f},
                              .colors = {{0.9f, 0.88f, 0.82f, 0.2f},
                                         {0.95f, 0.25f, 0.2f, 0.3f},
                                         {1, 0.8f, 0.35f, 0.6f},
                                         {0.2f, 0.5f, 0.95f, 0.3f}},
                           }};
}

void
rings_free(const struct rings *rings)
{
   for (int i = 0; i < RINGS_SHAPE_COUNT; i++)
      free(rings->meshes[i].vertices);
}
