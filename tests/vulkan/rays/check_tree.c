/* SPDX-License-Identifier: MIT */

#include "tests/vulkan/rays/check_tree.h"

#include <stdlib.h>

struct box {
   double low[3], high[3];
};

static const struct box empty = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

struct walk {
   const uint8_t *bytes;
   const struct valk_bvh_header *header;
   const struct scene_structure *const *bottoms;
   uint32_t bottom_count;

   uint32_t leaves, branches;
   struct tree_quality quality;
};

static void
include(struct box *box, unsigned axis, double value)
{
   box->low[axis] = fmin(box->low[axis], value);
   box->high[axis] = fmax(box->high[axis], value);
}

static bool
is_empty(struct box box)
{
   return box.low[0] > box.high[0];
}

static struct box
box_of_points(const float (*points)[3], unsigned count)
{
   struct box box = empty;
   for (unsigned i = 0; i < count; i++) {
      if (isnan(points[i][0]))
         return empty;
      for (unsigned axis = 0; axis < 3; axis++)
         include(&box, axis, points[i][axis]);
   }
   return box;
}

static void
check_inverse(const struct valk_bvh_instance *instance)
{
   for (unsigned i = 0; i < 12; i++) {
      const unsigned row = i / 4, column = i % 4;
      double sum = column == 3 ? instance->world_to_object[row][3] : 0;
      for (unsigned k = 0; k < 3; k++)
         sum += (double)instance->world_to_object[row][k] * instance->object_to_world[k][column];
      CHECK_MSG(fabs(sum - (row == column)) < 1e-3, "instance %u's inverse", instance->index);
   }
}

static struct box
box_of_instance(const struct walk *walk, const struct valk_bvh_instance *instance)
{
   if (instance->structure == 0 || instance->custom_index_and_mask >> 24 == 0)
      return empty;
   check_inverse(instance);

   uint32_t found = 0;
   while (found < walk->bottom_count && walk->bottoms[found]->address != instance->structure)
      found++;
   CHECK_MSG(found < walk->bottom_count, "instance %u has a stray address", instance->index);
   const struct valk_bvh_header *bottom = walk->bottoms[found]->buffer->map;

   struct box box = empty;
   for (unsigned i = 0; i < 8 * 3; i++) {
      const float *row = instance->object_to_world[i % 3];
      double sum = row[3];
      for (unsigned k = 0; k < 3; k++)
         sum += (double)row[k] * (i / 3 >> k & 1 ? bottom->high : bottom->low)[k];
      include(&box, i % 3, sum);
   }
   return box;
}

static struct box
box_of_leaf(const struct walk *walk, const void *leaf)
{
   if (walk->header->leaf_kind == VALK_BVH_INSTANCE)
      return box_of_instance(walk, leaf);
   if (walk->header->leaf_kind == VALK_BVH_TRIANGLE)
      return box_of_points(((const struct valk_bvh_triangle *)leaf)->vertices, 3);
   return box_of_points((const void *)((const uint8_t *)leaf + offsetof(struct valk_bvh_aabb, low)),
                        2);
}

static void
check_slabs(const struct valk_bvh_branch *branch, unsigned child, struct box box)
{
   double reach = 1e-3;
   for (unsigned axis = 0; axis < 3 && !is_empty(box); axis++)
      reach += fabs(box.low[axis]) + fabs(box.high[axis]);

   for (unsigned axis = 0; axis < 3; axis++) {
      const double center = branch->centers[child][axis];
      const double radius = uif((branch->radii[axis] >> 16 * child & 0xffff) << 16);
      if (is_empty(box)) {
         CHECK(radius < 0);
         continue;
      }
      const bool is_endless = radius == uif(VALK_BVH_ENDLESS_RADIUS << 16);
      CHECK(is_endless || (center - radius <= box.low[axis] && center + radius >= box.high[axis]));
      CHECK(reach > 1e18 || radius <= 0.51 * (box.high[axis] - box.low[axis]) + 1e-5 * reach);
   }
}

static double
area_of(struct box box)
{
   const double x = box.high[0] - box.low[0], y = box.high[1] - box.low[1],
                z = box.high[2] - box.low[2];
   return is_empty(box) ? 0 : x * y + y * z + z * x;
}

static struct box
visit(struct walk *walk, uint32_t link, uint32_t parent, uint32_t depth)
{
   if (link == VALK_BVH_NO_LINK)
      return empty;

   const uint32_t offset_B = link & ~VALK_BVH_KIND_MASK, kind = link & VALK_BVH_KIND_MASK;
   CHECK(offset_B >= VALK_BVH_ROOT && offset_B < walk->header->size_B && depth < 100);
   CHECK_EQ(kind,
            offset_B < walk->header->leaf_offset_B ? VALK_BVH_BRANCH : walk->header->leaf_kind);
   const struct valk_bvh_branch *node = (const void *)(walk->bytes + offset_B);
   CHECK_EQ(node->parent, parent);
   walk->quality.depth = MAX2(walk->quality.depth, depth);
   if (kind != VALK_BVH_BRANCH) {
      walk->leaves++;
      return box_of_leaf(walk, node);
   }

   CHECK(node->children[0] != node->children[1] || node->children[0] == VALK_BVH_NO_LINK);
   struct box both = empty;
   for (unsigned child = 0; child < 2; child++) {
      const struct box box = visit(walk, node->children[child], link, depth + 1);
      check_slabs(node, child, box);
      for (unsigned axis = 0; axis < 3 && !is_empty(box); axis++) {
         include(&both, axis, box.low[axis]);
         include(&both, axis, box.high[axis]);
      }
   }
   walk->branches++;
   walk->quality.visits += area_of(both);
   return both;
}

struct tree_quality
check_tree(const struct scene_structure *structure, uint32_t leaf_count,
           const struct scene_structure *const *bottoms, uint32_t bottom_count)
{
   struct walk walk = {structure->buffer->map, structure->buffer->map, bottoms, bottom_count};
   CHECK(walk.header->size_B <= structure->buffer->size_B);
   CHECK_EQ(walk.header->leaf_count, leaf_count);

   const struct box box = visit(&walk, VALK_BVH_ROOT, VALK_BVH_NO_LINK, 0);
   CHECK_EQ(walk.leaves, leaf_count);
   CHECK_EQ(walk.branches, walk.header->branch_count);
   for (unsigned axis = 0; axis < 3; axis++) {
      const float low = walk.header->low[axis], high = walk.header->high[axis];
      CHECK(is_empty(box) ? low == 0 && high == 0 : low <= box.low[axis] && high >= box.high[axis]);
   }

   walk.quality.visits /= area_of(box) ?: 1;
   return walk.quality;
}

const void *
tree_leaf(const struct scene_structure *structure, uint32_t index)
{
   const struct valk_bvh_header *header = structure->buffer->map;
   CHECK(index < header->leaf_count);
   const size_t size_B =
      header->leaf_kind == VALK_BVH_INSTANCE ? VALK_BVH_INSTANCE_B : VALK_BVH_PRIMITIVE_B;
   return structure->buffer->bytes + header->leaf_offset_B + index * size_B;
}
