/* SPDX-License-Identifier: MIT */

/* The knot's shape, texture and light. */

#include <math.h>
#include <string.h>

#include "src/tools/example/knot/knot.h"

#define TURN        (2 * (float)M_PI)
#define ROPE_RADIUS 0.135f

/* How often the texture repeats along the rope and around it. */
#define REPEATS_ALONG  18
#define REPEATS_AROUND 2

/* The rope winds twice around a ring's axis and three times through the ring. */
static struct knot_vertex
rope_vertex(float along, float around)
{
   const float c2 = sinf(2 * TURN * along), s2 = -cosf(2 * TURN * along);
   const float c3 = cosf(3 * TURN * along), s3 = sinf(3 * TURN * along);
   const float ring = 0.54f, tube = 0.25f, reach = ring + tube * c3;
   const float centre[3] = {reach * c2, reach * s2 + 0.08f, tube * s3};

   /* Three perpendicular directions: two that lie in the ring's surface, and one that leaves it. */
   const float forward[3] = {-s2, c2, 0}, through[3] = {-s3 * c2, -s3 * s2, c3};
   const float outward[3] = {c3 * c2, c3 * s2, s3};
   const float heading = atan2f(3 * tube, 2 * reach);

   struct knot_vertex vertex = {.uv = {REPEATS_ALONG * along, REPEATS_AROUND * around}};
   for (int i = 0; i < 3; i++) {
      const float sideways = cosf(heading) * through[i] - sinf(heading) * forward[i];
      vertex.normal[i] = cosf(TURN * around) * outward[i] + sinf(TURN * around) * sideways;
      vertex.position[i] = centre[i] + ROPE_RADIUS * vertex.normal[i];
   }
   return vertex;
}

static void
make_rope(struct knot *knot)
{
   uint16_t(*triangle)[3] = knot->triangles;
   for (int ring = 0; ring <= KNOT_RINGS; ring++) {
      for (int side = 0; side <= KNOT_SIDES; side++) {
         const uint16_t here = ring * (KNOT_SIDES + 1) + side, ahead = here + KNOT_SIDES + 1;
         knot->vertices[here] = rope_vertex((float)ring / KNOT_RINGS, (float)side / KNOT_SIDES);
         if (ring < KNOT_RINGS && side < KNOT_SIDES) {
            memcpy(triangle++, (uint16_t[]){here, ahead, here + 1}, sizeof(*triangle));
            memcpy(triangle++, (uint16_t[]){here + 1, ahead, ahead + 1}, sizeof(*triangle));
         }
      }
   }
}

/* Two diagonal strands, each dark at its edges. */
static void
make_texture(struct knot *knot)
{
   static const float strands[2][3] = {{255, 176, 64}, {48, 176, 200}};
   const int strand_px = KNOT_TEXTURE_PX / 2;

   for (int y = 0; y < KNOT_TEXTURE_PX; y++) {
      for (int x = 0; x < KNOT_TEXTURE_PX; x++) {
         const float across = ((float)((x + y) % strand_px) + 0.5f) / (float)strand_px;
         const float shade = 0.3f + 0.7f * sqrtf(sinf(TURN / 2 * across));
         for (int i = 0; i < 3; i++)
            knot->texture[y][x][i] = (uint8_t)(shade * strands[(x + y) / strand_px % 2][i]);
         knot->texture[y][x][3] = UINT8_MAX;
      }
   }
}

void
knot_design(struct knot *knot)
{
   *knot =
      (struct knot){.to_light = {-0.36f, -0.48f, -0.8f}, .background = {0.05f, 0.07f, 0.11f, 1}};
   make_rope(knot);
   make_texture(knot);
}
