// SPDX-License-Identifier: MIT
// Leaves from instances, or from pointers to them if the stride is a pointer's.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "leaves.glsl"

// VkAccelerationStructureInstanceKHR. A matrix's "columns" are its rows.
struct Instance {
   mat3x4 rows;
   uint custom_index_and_mask, record_offset_and_flags;
   uvec2 structure;
};

POINTER(Source, Instance);
POINTER(Leaf, valk_bvh_instance);

// The sums below round by a share of their terms, which may be far larger than the result.
const float ROUNDING = 3e-7;

vk_aabb move_box(vk_aabb box, mat3x4 rows)
{
   // An infinity would make a NaN of each product with 0.
   const float FAR = 1e30;
   vec3 low = max(box.min, -FAR), high = min(box.max, FAR);

   vk_aabb moved;
   for (uint axis = 0; axis < 3; axis++) {
      vec3 a = rows[axis].xyz * low, b = rows[axis].xyz * high;
      float margin = ROUNDING * dot(vec4(max(abs(a), abs(b)), abs(rows[axis].w)), vec4(1));
      moved.min[axis] = dot(vec4(min(a, b), rows[axis].w), vec4(1)) - margin;
      moved.max[axis] = dot(vec4(max(a, b), rows[axis].w), vec4(1)) + margin;
   }
   return moved;
}

mat3x4 invert(mat3x4 rows)
{
   mat3 linear = inverse(mat3(rows));
   vec3 offset = -vec3(rows[0].w, rows[1].w, rows[2].w) * linear;
   return mat3x4(linear[0], offset.x, linear[1], offset.y, linear[2], offset.z);
}

float[3][4] as_arrays(mat3x4 rows)
{
   float arrays[3][4];
   for (uint i = 0; i < 12; i++)
      arrays[i / 4][i % 4] = rows[i / 4][i % 4];
   return arrays;
}

void main()
{
   uint source = data + PRIMITIVE * stride;
   Instance instance = AT(Source, stride == 8 ? AT(Bytes4, source) : source);
   uint structure = instance.structure.x;

   uint leaf = leaves + PRIMITIVE * VALK_BVH_INSTANCE_B;
   AT(Leaf, leaf).structure = structure;
   AT(Leaf, leaf).custom_index_and_mask = instance.custom_index_and_mask;
   AT(Leaf, leaf).record_offset_and_flags = instance.record_offset_and_flags;
   AT(Leaf, leaf).world_to_object = as_arrays(invert(instance.rows));
   AT(Leaf, leaf).object_to_world = as_arrays(instance.rows);
   AT(Leaf, leaf).index = PRIMITIVE;

   // No ray can meet one whose mask is 0.
   bool is_active = structure != 0 && instance.custom_index_and_mask >> 24 != 0;
   vk_aabb box = EMPTY_BOX;
   if (is_active)
      box = move_box(AT(Box, structure + VALK_BVH_BOUNDS_OFFSET), instance.rows);
   write_box(box, is_active);
}
