/* SPDX-License-Identifier: MIT */

/* Vulkan's "Ray Traversal" in doubles, with no tree, and the shader's decisions. */

#include <math.h>
#include <stdio.h>

#include "compiler/spirv/spirv.h"
#include "tests/vulkan/rays/world.h"

#define HAS_FLAG(search, name) (((search)->ray->flags & SpvRayFlags##name##KHRMask) != 0)

/* Nearer than this to an edge, to an end of the ray or to another hit, either answer is right. */
#define CLOSE 2e-5

#define TOLERANCE 2e-3

typedef double vector __attribute__((vector_size(32)));

#define VECTOR(v) ((vector){(v)[0], (v)[1], (v)[2]})
#define DOT(a, b) ((a)[0] * (b)[0] + (a)[1] * (b)[1] + (a)[2] * (b)[2])
#define CROSS(a, b)                                                                \
   ((vector){(a)[1] * (b)[2] - (a)[2] * (b)[1], (a)[2] * (b)[0] - (a)[0] * (b)[2], \
             (a)[0] * (b)[1] - (a)[1] * (b)[0]})

struct search {
   const struct world_ray *ray;
   const struct world_answer *given;
   const VkAccelerationStructureInstanceKHR *instance;
   vector origin, direction; /* in its space */

   struct world_answer best;
   uint32_t count, checksum;
   bool is_doubtful;
};

static void
enter(struct search *search, const VkAccelerationStructureInstanceKHR *instance)
{
   const float(*m)[4] = instance->transform.matrix;
   vector columns[4];
   for (unsigned i = 0; i < 4; i++)
      columns[i] = (vector){m[0][i], m[1][i], m[2][i]};

   const vector from = VECTOR(search->ray->origin) - columns[3];
   for (unsigned i = 0; i < 3; i++) {
      const vector row = CROSS(columns[(i + 1) % 3], columns[(i + 2) % 3]);
      search->origin[i] = DOT(row, from) / DOT(row, columns[i]);
      search->direction[i] = DOT(row, search->ray->direction) / DOT(row, columns[i]);
   }
   search->instance = instance;
}

static bool
is_positive(struct search *search, double margin)
{
   search->is_doubtful |= fabs(margin) < CLOSE;
   return margin > 0;
}

static bool
meets_triangle(struct search *search, const float (*vertices)[3], struct world_answer *hit)
{
   const vector first = VECTOR(vertices[1]) - VECTOR(vertices[0]);
   const vector second = VECTOR(vertices[2]) - VECTOR(vertices[0]);
   const vector from = search->origin - VECTOR(vertices[0]);
   const vector p = CROSS(search->direction, second), q = CROSS(from, first);
   const double area = DOT(first, p);
   const double u = DOT(from, p) / area, v = DOT(search->direction, q) / area;
   const double t = DOT(second, q) / area;

   const VkGeometryInstanceFlagsKHR flags = search->instance->flags;
   hit->kind = SpvRayQueryCommittedIntersectionTypeRayQueryCommittedIntersectionTriangleKHR;
   hit->is_front = (area > 0) != ((flags & VK_GEOMETRY_INSTANCE_TRIANGLE_FLIP_FACING_BIT_KHR) != 0);
   hit->t = (float)t;
   hit->barycentrics[0] = (float)u;
   hit->barycentrics[1] = (float)v;

   const bool is_culled = hit->is_front ? HAS_FLAG(search, CullFrontFacingTriangles)
                                        : HAS_FLAG(search, CullBackFacingTriangles);
   return !HAS_FLAG(search, SkipTriangles) &&
          (!is_culled || (flags & VK_GEOMETRY_INSTANCE_TRIANGLE_FACING_CULL_DISABLE_BIT_KHR)) &&
          is_positive(search, fmin(fmin(u, v), 1 - u - v)) &&
          is_positive(search, fmin(t - search->ray->t_min, search->ray->t_max - t));
}

static bool
meets_box(struct search *search, const VkAabbPositionsKHR *box, struct world_answer *hit)
{
   const vector low = ((vector){box->minX, box->minY, box->minZ} - search->origin);
   const vector high = ((vector){box->maxX, box->maxY, box->maxZ} - search->origin);
   double entry = search->ray->t_min, exit = search->ray->t_max;
   for (unsigned i = 0; i < 3; i++) {
      entry = fmax(entry, fmin(low[i] / search->direction[i], high[i] / search->direction[i]));
      exit = fmin(exit, fmax(low[i] / search->direction[i], high[i] / search->direction[i]));
   }
   hit->kind = SpvRayQueryCommittedIntersectionTypeRayQueryCommittedIntersectionGeneratedKHR;
   hit->t = (float)entry;
   return !HAS_FLAG(search, SkipAABBs) && is_positive(search, exit - entry);
}

static bool
is_opaque(const struct search *search, uint32_t geometry)
{
   const VkGeometryInstanceFlagsKHR flags = search->instance->flags;
   if (HAS_FLAG(search, Opaque) || HAS_FLAG(search, NoOpaque))
      return HAS_FLAG(search, Opaque);
   return (flags & VK_GEOMETRY_INSTANCE_FORCE_OPAQUE_BIT_KHR) ||
          (geometry == 0 && !(flags & VK_GEOMETRY_INSTANCE_FORCE_NO_OPAQUE_BIT_KHR));
}

/* A ray that ends at its first hit may have any, and of equals any may be the closest. */
static bool
is_better(const struct search *search, const struct world_answer *hit)
{
   const struct world_answer *given = search->given, *best = &search->best;
   if (best->kind == 0)
      return true;
   if (!HAS_FLAG(search, TerminateOnFirstHit) && fabsf(hit->t - best->t) > CLOSE)
      return hit->t < best->t;
   return hit->instance == given->instance && hit->geometry == given->geometry &&
          hit->primitive == given->primitive;
}

static void
consider(struct search *search, struct world_answer hit)
{
   const bool opaque = is_opaque(search, hit.geometry);
   if (opaque ? HAS_FLAG(search, CullOpaque) : HAS_FLAG(search, CullNoOpaque))
      return;

   search->count++;
   search->checksum += (hit.instance * 4099 + 1) * (2 * hit.primitive + hit.geometry + 1);
   if ((search->ray->flags & WORLD_ONLY_COUNTS) || (!opaque && hit.primitive % 3 == 0) ||
       !is_better(search, &hit))
      return;

   hit.custom_index = search->instance->instanceCustomIndex;
   hit.record_offset = search->instance->instanceShaderBindingTableRecordOffset;
   for (unsigned i = 0; i < 3; i++) {
      hit.point[i] = search->ray->origin[i] + hit.t * search->ray->direction[i];
      hit.object_point[i] = (float)(search->origin[i] + hit.t * search->direction[i]);
   }
   search->best = hit;
}

static void
search_world(struct search *search, const struct world *world)
{
   const uint32_t count = world->info.primitive_count;
   for (uint32_t i = 0; i < world->info.instance_count && search->ray->structure != 0; i++) {
      if (!(world->instances[i].mask & search->ray->cull_mask))
         continue;

      enter(search, &world->instances[i]);
      const struct world_mesh *mesh = &world->meshes[i % WORLD_MESHES];
      for (uint32_t p = 0; p < 2 * count; p++) {
         struct world_answer hit = {.instance = i, .geometry = p / count, .primitive = p % count};
         if (mesh->boxes ? meets_box(search, &mesh->boxes[p], &hit)
                         : meets_triangle(search, mesh->triangles[p], &hit))
            consider(search, hit);
      }
   }
}

static void
compare(const struct search *search)
{
   const struct world_answer *given = search->given, *best = &search->best;
   CHECK_EQ(given->kind, best->kind);
   if (best->kind == 0) {
      CHECK_EQ(given->count, search->count);
      CHECK_EQ(given->checksum, search->checksum);
      return;
   }

   CHECK_BYTES(given, best, offsetof(struct world_answer, t));
   CHECK_NEAR(given->t, best->t, TOLERANCE);
   for (unsigned i = 0; i < 3; i++) {
      CHECK_NEAR(given->barycentrics[i % 2], best->barycentrics[i % 2], TOLERANCE);
      CHECK_NEAR(given->point[i], best->point[i], TOLERANCE);
      CHECK_NEAR(given->object_point[i], best->object_point[i], TOLERANCE);
   }
}

uint32_t
world_check(const struct world_trial *trial)
{
   static char context[64];
   uint32_t hits = 0, doubts = 0;
   for (uint32_t i = 0; i < trial->count; i++) {
      struct search search = {&trial->rays[i], &trial->answers[i]};
      search_world(&search, trial->world);
      snprintf(context, sizeof(context), "ray %u, with the flags %#x", i, search.ray->flags);
      check_set_context(context);
      if (!search.is_doubtful)
         compare(&search);
      doubts += search.is_doubtful;
      hits += search.best.kind != 0;
   }
   check_set_context(NULL);
   CHECK_MSG(doubts <= trial->count / 10, "%u rays could not be judged", doubts);
   return hits;
}
