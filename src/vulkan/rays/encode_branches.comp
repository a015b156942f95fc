// SPDX-License-Identifier: MIT
// An invocation turns one inner node of Mesa's tree into a branch. Mesa has the leaves first, in
// the order of the input, and the root last.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "tree.glsl"

layout(push_constant) uniform Arguments { uint structure, nodes, leaf_count, leaf_kind; };

POINTER(Node, vk_ir_box_node);

#define LEAF_B SIZEOF(vk_ir_aabb_node)
#define NODE_B SIZEOF(vk_ir_box_node)

uint link_of_node(uint index)
{
   return valk_leaf_offset_B(leaf_count) - (index + 1) * VALK_BVH_BRANCH_B;
}

// Gives the child its parent, and returns its link and its box.
uint adopt(uint parent, uint id, out vk_aabb box)
{
   box = EMPTY_BOX;
   if (id == VK_BVH_INVALID_NODE)
      return VALK_BVH_NO_LINK;

   uint offset = ir_id_to_offset(id);
   uint link = ir_id_to_type(id) == vk_ir_node_internal
      ? link_of_node((offset - leaf_count * LEAF_B) / NODE_B)
      : valk_leaf_offset_B(leaf_count) + offset / LEAF_B * valk_leaf_size_B(leaf_kind) + leaf_kind;
   box = AT(Box, nodes + offset);
   AT(Bytes4, structure + (link & ~VALK_BVH_KIND_MASK)) = parent;
   return link;
}

void write_header(vk_aabb bounds)
{
   uint size = valk_leaf_offset_B(leaf_count) + leaf_count * valk_leaf_size_B(leaf_kind);
   uint instance_count = leaf_kind == VALK_BVH_INSTANCE ? leaf_count : 0;

   write_bounds(structure, bounds);
   AT(Header, structure).size_B = size;
   AT(Header, structure).serialized_size_B = VALK_SERIAL_HEADER_B + 8 * instance_count + size;
   AT(Header, structure).branch_count = valk_branch_count(leaf_count);
   AT(Header, structure).leaf_count = leaf_count;
   AT(Header, structure).leaf_offset_B = valk_leaf_offset_B(leaf_count);
   AT(Header, structure).leaf_kind = leaf_kind;
   AT(Header, structure).instance_count = instance_count;
   AT(Branch, structure + VALK_BVH_ROOT).parent = VALK_BVH_NO_LINK;
}

void main()
{
   uint node = nodes + leaf_count * LEAF_B + gl_GlobalInvocationID.x * NODE_B;
   uint link = link_of_node(gl_GlobalInvocationID.x);
   uint ids[2] = AT(Node, node).children;

   vk_aabb first, second;
   uint children[2] = uint[2](adopt(link, ids[0], first), adopt(link, ids[1], second));
   AT(Branch, structure + link).children = children;
   write_slabs(structure + link, 0, first, second);
   if (link == VALK_BVH_ROOT)
      write_header(join(first, second));
}
