// SPDX-License-Identifier: MIT
// Leaves from a program's boxes.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "leaves.glsl"

POINTER(Leaf, valk_bvh_aabb);

void main()
{
   vk_aabb box = AT(Box, data + PRIMITIVE * stride);

   uint leaf = leaves + PRIMITIVE * VALK_BVH_PRIMITIVE_B;
   AT(Leaf, leaf).primitive = PRIMITIVE;
   AT(Leaf, leaf).geometry = geometry;
   AT(Leaf, leaf).low = float[3](box.min.x, box.min.y, box.min.z);
   AT(Leaf, leaf).high = float[3](box.max.x, box.max.y, box.max.z);
   write_box(box, !isnan(box.min.x));
}
