// SPDX-License-Identifier: MIT
// An invocation climbs from each leaf, with the box of all below it in that leaf's record. The
// first to reach a branch leaves the record's address there and ends. The second joins the two.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "tree.glsl"

layout(push_constant) uniform Arguments { uint structure, boxes, leaf_count, leaf_kind; };

layout(buffer_reference, scalar, buffer_reference_align = 4) coherent buffer SharedBox { vk_aabb value; };

uint arrive(uint branch, uint record)
{
   uint index = (branch - VALK_BVH_ROOT) / VALK_BVH_BRANCH_B;
   return atomicExchange(AT(Bytes4, boxes + index * VALK_BOX_RECORD_B + ARRIVAL_OFFSET_B), record,
                         gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
}

void main()
{
   uint record = boxes + gl_GlobalInvocationID.x * VALK_BOX_RECORD_B;
   uint node = valk_leaf_offset_B(leaf_count) + gl_GlobalInvocationID.x * valk_leaf_size_B(leaf_kind);
   uint branch = AT(Bytes4, structure + node);
   vk_aabb box = AT(Box, record);

   while (branch != VALK_BVH_NO_LINK) {
      vk_aabb other = EMPTY_BOX;
      if (leaf_count > 1) {
         uint sibling = arrive(branch, record);
         if (sibling == 0)
            return;
         other = AT(SharedBox, sibling);
      }

      uint children[2] = AT(Branch, structure + branch).children;
      bool is_first = (children[0] & ~VALK_BVH_KIND_MASK) == node;
      write_branch(structure + branch, uvec2(children[0], children[1]), is_first ? box : other,
                   is_first ? other : box);

      box = join(box, other);
      AT(SharedBox, record) = box;
      node = branch;
      branch = AT(Branch, structure + branch).parent;
   }
   write_bounds(structure, box);
}
