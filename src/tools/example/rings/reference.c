/* SPDX-License-Identifier: MIT */

/* What rings.comp does, on the CPU, with a tree and a test of triangles of its own. */

#include <err.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "src/tools/example/rings/rings.h"

#define SURFACES 3
#define LIFT     0.02f
#define FARTHEST 100.0f
#define AMBIENT  0.25f

/* Of a triangle's edges, so that no ray slips between two. */
#define OVERLAP 1e-4f

typedef rings_vector vector;

static float
dot(vector a, vector b)
{
   return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static vector
cross(vector a, vector b)
{
   return (vector){a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

static vector
normalize(vector v)
{
   return v / sqrtf(dot(v, v));
}

static vector
turn_to_object(const struct rings_object *object, vector v)
{
   return (vector){dot(object->axes[0], v), dot(object->axes[1], v), dot(object->axes[2], v)};
}

/* Ball n holds some triangles that follow each other, and balls 2n and 2n + 1 a half each. */
struct ball {
   vector center;
   float radius_squared;
};

struct span {
   uint32_t ball, first, count;
};

static struct span
half_of(struct span span, bool is_second)
{
   const uint32_t half = span.count / 2;
   return is_second ? (struct span){2 * span.ball + 1, span.first + half, span.count - half}
                    : (struct span){2 * span.ball, span.first, half};
}

static void
enclose(const struct rings_mesh *mesh, struct ball *balls, struct span span)
{
   const vector *vertices = &mesh->vertices[3 * span.first];
   struct ball *ball = &balls[span.ball];
   *ball = (struct ball){0};
   for (uint32_t i = 0; i < 3 * span.count; i++)
      ball->center += vertices[i] / (3.0f * (float)span.count);
   for (uint32_t i = 0; i < 3 * span.count; i++) {
      const vector arm = vertices[i] - ball->center;
      ball->radius_squared = fmaxf(ball->radius_squared, 1.01f * dot(arm, arm));
   }

   for (int i = 0; i < 2 && span.count > 1; i++)
      enclose(mesh, balls, half_of(span, i));
}

struct ray {
   vector origin, direction; /* which is 1 long */
   float t_max;
};

/* Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection". */
static void
shorten_at_triangle(struct ray *ray, const vector *vertices)
{
   const vector first = vertices[1] - vertices[0], second = vertices[2] - vertices[0];
   const vector from = ray->origin - vertices[0];
   const vector p = cross(ray->direction, second), q = cross(from, first);
   const vector uvt =
      (vector){dot(from, p), dot(ray->direction, q), dot(second, q)} / dot(first, p);
   if (uvt[0] >= -OVERLAP && uvt[1] >= -OVERLAP && uvt[0] + uvt[1] <= 1 + OVERLAP && uvt[2] > 0)
      ray->t_max = fminf(ray->t_max, uvt[2]);
}

static void
shorten(struct ray *ray, const struct rings_mesh *mesh, const struct ball *balls, struct span span)
{
   const vector beside = cross(balls[span.ball].center - ray->origin, ray->direction);
   if (dot(beside, beside) > balls[span.ball].radius_squared)
      return;

   if (span.count == 1)
      shorten_at_triangle(ray, &mesh->vertices[3 * span.first]);
   for (int i = 0; i < 2 && span.count > 1; i++)
      shorten(ray, mesh, balls, half_of(span, i));
}

struct scene {
   const struct rings *rings;
   struct ball *balls[RINGS_SHAPE_COUNT];
};

/* Moves *point to the nearest object and returns its number, or returns -1. */
static int
advance(const struct scene *scene, vector *point, vector direction)
{
   float t = FARTHEST;
   int nearest = -1;
   for (int i = 0; i < RINGS_OBJECT_COUNT; i++) {
      const struct rings_object *object = &scene->rings->objects[i];
      const struct rings_mesh *mesh = &scene->rings->meshes[object->shape];
      struct ray ray = {turn_to_object(object, *point - object->place),
                        turn_to_object(object, direction), t};
      shorten(&ray, mesh, scene->balls[object->shape], (struct span){1, 0, mesh->triangle_count});
      nearest = ray.t_max < t ? i : nearest;
      t = ray.t_max;
   }
   *point += direction * t;
   return nearest;
}

static vector
normal_of(const struct rings_object *object, vector point)
{
   if (object->shape == RINGS_FLOOR)
      return (vector){0, 1, 0};

   vector own = turn_to_object(object, point - object->place);
   own = normalize(own - normalize((vector){own[0], 0, own[2]}));
   return object->axes[0] * own[0] + object->axes[1] * own[1] + object->axes[2] * own[2];
}

static vector
trace(const struct scene *scene, vector origin, vector direction)
{
   const struct rings_look *look = &scene->rings->look;
   vector light = {0}, share = {1, 1, 1};
   for (int i = 0; i < SURFACES; i++) {
      const int object = advance(scene, &origin, direction);
      if (object < 0) {
         const vector haze = {0.75f, 0.85f, 1}, depth = {1, 0.7f, 0.2f};
         return light + share * (haze - 0.4f * fabsf(direction[1]) * depth);
      }

      vector color = look->colors[object];
      const float mirrored = color[3];
      if (object == 0 && (((int)floorf(origin[0]) ^ (int)floorf(origin[2])) & 1))
         color *= 0.4f;

      const vector normal = normal_of(&scene->rings->objects[object], origin);
      origin += LIFT * normal;
      vector towards_sun = origin;
      const float facing = dot(normal, look->sun);
      const bool is_lit = facing > 0 && advance(scene, &towards_sun, normalize(look->sun)) < 0;
      light += share * color * ((1 - mirrored) * (is_lit ? AMBIENT + facing : AMBIENT));
      share *= color * mirrored;
      direction -= 2 * dot(normal, direction) * normal;
   }
   return light;
}

static uint32_t
pixel_at(const struct scene *scene, int x, int y)
{
   const struct rings_look *look = &scene->rings->look;
   const vector place = (2 * (vector){x, y} + 1) / (float)RINGS_SIZE_PX - 1;
   const vector light = trace(
      scene, look->eye, normalize(look->ahead + place[0] * look->right + place[1] * look->down));

   uint32_t pixel = 0xff000000;
   for (int i = 0; i < 3; i++)
      pixel |= (uint32_t)lrintf(255 * fminf(sqrtf(light[i]), 1)) << 8 * i;
   return pixel;
}

void
rings_trace_on_cpu(const struct rings *rings, uint32_t *pixels)
{
   struct scene scene = {rings};
   for (int i = 0; i < RINGS_SHAPE_COUNT; i++) {
      const uint32_t count = rings->meshes[i].triangle_count;
      scene.balls[i] = aligned_alloc(sizeof(vector), 4 * sizeof(struct ball) * count);
      if (scene.balls[i] == NULL)
         err(EXIT_FAILURE, "cannot hold a tree of %u triangles", count);
      enclose(&rings->meshes[i], scene.balls[i], (struct span){1, 0, count});
   }

   for (int i = 0; i < RINGS_PIXEL_COUNT; i++)
      pixels[i] = pixel_at(&scene, i % RINGS_SIZE_PX, i / RINGS_SIZE_PX);
   for (int i = 0; i < RINGS_SHAPE_COUNT; i++)
      free(scene.balls[i]);
}
