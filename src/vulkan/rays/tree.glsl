// SPDX-License-Identifier: MIT
// Boxes and branches. kernel.c keeps the invocations beyond the count from running.

#extension GL_EXT_buffer_reference2 : require
#extension GL_KHR_memory_scope_semantics : require
#include "../meta/memory.glsl"
#include "src/vulkan/rays/tree.h"
#include "vk_build_helpers.h"

layout(local_size_x = VALK_TREE_WORKGROUP) in;

#define POINTER(name, type) \
   layout(buffer_reference, scalar, buffer_reference_align = 4) buffer name { type value; }

POINTER(Box, vk_aabb);
POINTER(Header, valk_bvh_header);
POINTER(Branch, valk_bvh_branch);

// Mesa's builder leaves a leaf with this box in the tree, where it adds nothing to any other.
const vk_aabb EMPTY_BOX = vk_aabb(vec3(INFINITY), vec3(-INFINITY));

vk_aabb join(vk_aabb a, vk_aabb b)
{
   return vk_aabb(min(a.min, b.min), max(a.max, b.max));
}

void make_slabs(vk_aabb box, out vec3 centers, out uvec3 radii)
{
   vec3 sides = box.max - box.min;
   float longest_side = max(max(sides.x, sides.y), sides.z);
   for (uint axis = 0; axis < 3; axis++) {
      valk_bvh_slab slab = valk_bvh_make_slab(box.min[axis], box.max[axis], longest_side);
      centers[axis] = slab.center;
      radii[axis] = slab.radius;
   }
}

// All of a branch but the link to its parent.
void write_branch(uint address, uvec2 children, vk_aabb first, vk_aabb second)
{
   vec3 centers[2];
   uvec3 radii[2];
   make_slabs(first, centers[0], radii[0]);
   make_slabs(second, centers[1], radii[1]);

   for (uint child = 0; child < 2; child++)
      AT(Branch, address).children[child] = children[child];
   for (uint axis = 0; axis < 3; axis++)
      AT(Branch, address).radii[axis] = radii[0][axis] | radii[1][axis] << 16;
   for (uint child = 0; child < 2; child++) {
      for (uint axis = 0; axis < 3; axis++)
         AT(Branch, address).centers[child][axis] = centers[child][axis];
   }
}

void write_bounds(uint structure, vk_aabb box)
{
   AT(Box, structure + VALK_BVH_BOUNDS_OFFSET) =
      box.min.x <= box.max.x ? box : vk_aabb(vec3(0), vec3(0));
}
