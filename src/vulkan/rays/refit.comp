// SPDX-License-Identifier: MIT
// An invocation climbs from each leaf, with the box of all below it in that leaf's place in `boxes`.
// The first to reach a branch leaves that address there and ends. The second joins the two boxes.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "tree.glsl"

layout(push_constant) uniform Arguments { uint structure, boxes, leaf_count, leaf_kind; };

layout(buffer_reference, scalar, buffer_reference_align = 4) coherent buffer SharedBox { vk_aabb value; };
layout(buffer_reference, scalar, buffer_reference_align = 4) coherent buffer SharedBranch { valk_bvh_branch value; };

// Each flips a bit of the link to the parent, which is then as it was: nothing has to be cleared.
bool arrives_second(uint branch, out uint parent)
{
   parent = atomicXor(AT(Branch, structure + branch).parent, 1, gl_ScopeDevice,
                      gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease) ^ 1;
   return parent == VALK_BVH_NO_LINK || (parent & VALK_BVH_KIND_MASK) == VALK_BVH_BRANCH;
}

void main()
{
   uint own = boxes + gl_GlobalInvocationID.x * VALK_BOX_B;
   uint node = valk_leaf_offset_B(leaf_count) + gl_GlobalInvocationID.x * valk_leaf_size_B(leaf_kind);
   uint branch = AT(Bytes4, structure + node);
   vk_aabb box = AT(Box, own);

   if (leaf_count == 1) {
      write_slabs(structure + branch, 0, box, EMPTY_BOX);
      branch = VALK_BVH_NO_LINK;
   }

   while (branch != VALK_BVH_NO_LINK) {
      uint side = uint((AT(Branch, structure + branch).children[0] & ~VALK_BVH_KIND_MASK) != node);

      // The old radii are of no more use.
      uint parent;
      AT(SharedBranch, structure + branch).radii[side] = own;
      if (!arrives_second(branch, parent))
         return;

      vk_aabb other = AT(SharedBox, AT(SharedBranch, structure + branch).radii[side ^ 1]);
      write_slabs(structure + branch, side, box, other);
      box = join(box, other);
      AT(SharedBox, own) = box;
      node = branch;
      branch = parent;
   }
   write_bounds(structure, box);
}
