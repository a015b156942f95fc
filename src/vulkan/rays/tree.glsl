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

// `box` is that of child `side`, and `other` its sibling's.
void write_slabs(uint branch, uint side, vk_aabb box, vk_aabb other)
{
   vec3 centers, other_centers;
   uvec3 radii, other_radii;
   make_slabs(box, centers, radii);
   make_slabs(other, other_centers, other_radii);

   radii = side == 0 ? radii | other_radii << 16 : other_radii | radii << 16;
   AT(Branch, branch).radii = uint[3](radii.x, radii.y, radii.z);
   AT(Branch, branch).centers[side] = float[3](centers.x, centers.y, centers.z);
   AT(Branch, branch).centers[side ^ 1] = float[3](other_centers.x, other_centers.y, other_centers.z);
}

void write_bounds(uint structure, vk_aabb box)
{
   AT(Box, structure + VALK_BVH_BOUNDS_OFFSET) =
      box.min.x <= box.max.x ? box : vk_aabb(vec3(0), vec3(0));
}
