/* SPDX-License-Identifier: MIT */

/* The knot drawn on the CPU by the rules of Vulkan's chapter on rasterization, to check the GPU. */

#include <math.h>
#include <string.h>

#include "src/tools/example/knot/knot.h"

#define SAMPLES 4

static const float standard_locations[SAMPLES][2] = {
   {0.375f, 0.125f}, {0.875f, 0.375f}, {0.125f, 0.625f}, {0.625f, 0.875f}};

struct sample {
   float depth;
   float colour[4];
};

struct corner {
   const struct knot_vertex *vertex;
   float x, y, depth, w;
};

/* As knot.vert and the viewport do. */
static struct corner
project(const struct knot_vertex *vertex)
{
   const float *p = vertex->position, w = 1 + p[2] / 4;
   return (struct corner){vertex, (p[0] / w + 1) * KNOT_SIZE_PX / 2,
                          (p[1] / w + 1) * KNOT_SIZE_PX / 2, (p[2] + 1) * 0.625f / w, w};
}

static float
area(const struct corner *a, const struct corner *b, float x, float y)
{
   return (a->x - x) * (b->y - y) - (a->y - y) * (b->x - x);
}

/* How much of each corner is in a point. Outside the triangle one is negative. */
static void
weigh(const struct corner corners[3], float x, float y, float weights[3])
{
   const float whole = area(&corners[0], &corners[1], corners[2].x, corners[2].y);
   for (int i = 0; i < 3; i++)
      weights[i] = area(&corners[(i + 1) % 3], &corners[(i + 2) % 3], x, y) / whole;
}

static float
filter(const struct knot *knot, const float uv[2], int channel)
{
   const float u = uv[0] * KNOT_TEXTURE_PX - 0.5f, v = uv[1] * KNOT_TEXTURE_PX - 0.5f;
   float sum = 0;
   for (int y = (int)floorf(v); y <= (int)floorf(v) + 1; y++) {
      for (int x = (int)floorf(u); x <= (int)floorf(u) + 1; x++) {
         const uint8_t *texel = knot->texture[y & (KNOT_TEXTURE_PX - 1)][x & (KNOT_TEXTURE_PX - 1)];
         sum += (1 - fabsf(u - (float)x)) * (1 - fabsf(v - (float)y)) * (float)texel[channel];
      }
   }
   return sum / UINT8_MAX;
}

/* As knot.frag does, with its inputs corrected for perspective. */
static void
shade(const struct knot *knot, const struct corner corners[3], float x, float y, float colour[4])
{
   float weights[3], normal[3] = {0}, uv[2] = {0};
   weigh(corners, x, y, weights);
   const float total =
      weights[0] / corners[0].w + weights[1] / corners[1].w + weights[2] / corners[2].w;
   for (int i = 0; i < 3; i++) {
      const float weight = weights[i] / corners[i].w / total;
      for (int axis = 0; axis < 3; axis++)
         normal[axis] += weight * corners[i].vertex->normal[axis];
      for (int axis = 0; axis < 2; axis++)
         uv[axis] += weight * corners[i].vertex->uv[axis];
   }

   const float length = hypotf(hypotf(normal[0], normal[1]), normal[2]);
   float facing = 0.5f;
   for (int axis = 0; axis < 3; axis++)
      facing += 0.5f * normal[axis] / length * knot->to_light[axis];
   for (int i = 0; i < 3; i++)
      colour[i] = filter(knot, uv, i) * (0.15f + facing * facing) + 0.3f * powf(facing, 64);
   colour[3] = 1;
}

/* Coverage and depth are each sample's own, but the colour is that of the pixel's centre. */
static void
draw_fragment(const struct knot *knot, const struct corner c[3], float x, float y,
              struct sample samples[SAMPLES])
{
   for (int i = 0; i < SAMPLES; i++) {
      float w[3];
      weigh(c, x + standard_locations[i][0], y + standard_locations[i][1], w);
      const float depth = w[0] * c[0].depth + w[1] * c[1].depth + w[2] * c[2].depth;
      if (w[0] >= 0 && w[1] >= 0 && w[2] >= 0 && depth < samples[i].depth) {
         samples[i].depth = depth;
         shade(knot, c, x + 0.5f, y + 0.5f, samples[i].colour);
      }
   }
}

static void
draw_triangle(const struct knot *knot, const uint16_t indices[3], struct sample (*samples)[SAMPLES])
{
   struct corner corners[3];
   float left = KNOT_SIZE_PX, top = KNOT_SIZE_PX, right = 0, bottom = 0;
   for (int i = 0; i < 3; i++) {
      corners[i] = project(&knot->vertices[indices[i]]);
      left = fminf(left, corners[i].x), right = fmaxf(right, corners[i].x);
      top = fminf(top, corners[i].y), bottom = fmaxf(bottom, corners[i].y);
   }

   /* The knot lies wholly in view, so nothing needs clipping. */
   for (int y = (int)top; y <= (int)bottom; y++) {
      for (int x = (int)left; x <= (int)right; x++)
         draw_fragment(knot, corners, (float)x, (float)y, samples[y * KNOT_SIZE_PX + x]);
   }
}

static uint32_t
resolve(const struct sample samples[SAMPLES])
{
   uint32_t pixel = 0;
   for (int channel = 0; channel < 4; channel++) {
      float sum = 0;
      for (int i = 0; i < SAMPLES; i++)
         sum += fminf(samples[i].colour[channel], 1);
      pixel |= (uint32_t)lroundf(sum / SAMPLES * UINT8_MAX) << 8 * channel;
   }
   return pixel;
}

void
knot_draw_on_cpu(const struct knot *knot, uint32_t *pixels)
{
   static struct sample samples[KNOT_PIXEL_COUNT][SAMPLES];
   struct sample cleared = {.depth = 1};
   memcpy(cleared.colour, knot->background, sizeof(cleared.colour));
   for (int i = 0; i < KNOT_PIXEL_COUNT * SAMPLES; i++)
      samples[i / SAMPLES][i % SAMPLES] = cleared;

   for (int i = 0; i < KNOT_TRIANGLE_COUNT; i++)
      draw_triangle(knot, knot->triangles[i], samples);
   for (int i = 0; i < KNOT_PIXEL_COUNT; i++)
      pixels[i] = resolve(samples[i]);
}
