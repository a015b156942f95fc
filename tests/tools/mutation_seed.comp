// SPDX-License-Identifier: MIT

// A little of everything, for test_valkc_mutations.py to damage. What it computes means nothing.

#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require

layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const uint ROUNDS = 3;

struct Item { vec3 place; uint8_t tag; f16vec2 weight; };

layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { Node next; uint64_t value; };
layout(push_constant) uniform Push { Node head; uint count; float scales[4]; };
layout(binding = 0) uniform Frame { layout(row_major) mat3x2 view; ivec4 bounds[2]; };
layout(binding = 1) coherent buffer Items { uint total; Item items[]; } lists[2];
layout(binding = 2, r32ui) uniform uimage2D counts;
layout(binding = 3) uniform sampler2DArray layers;

shared uint tile[ROUNDS * 4];
const float table[5] = { 1.0, 0.5, 0.25, 4.0, 8.0 };

float weigh(Item item, inout uint steps)
{
   switch (uint(item.tag)) {
   case 0:
      return length(item.place);
   case 1:
      steps++;
   case 2:
      if (steps > count)
         break;
   default:
      steps <<= 1;
   }
   return (view * item.place).y * float(item.weight.x) + table[steps % 5];
}

void main()
{
   uint id = gl_LocalInvocationIndex, steps = 0;
   float sums[4] = scales;
   for (uint i = 0; i < lists[1].items.length(); i++) {
      if (i == bounds[id & 1].z)
         continue;
      sums[i & 3] += weigh(lists[1].items[i], steps);
   }
   for (Node node = head; node.value > 0; node = node.next)
      node.value /= ROUNDS;

   tile[id] = subgroupAdd(steps) + subgroupBallot(sums[0] > 1.0).x;
   barrier();

   vec4 texel = textureLodOffset(layers, vec3(sums[1], sums[2], 0.0), 1.0, ivec2(1, -1));
   imageAtomicMax(counts, imageSize(counts) - ivec2(gl_WorkGroupID.xy), packUnorm4x8(texel));
   lists[0].items[atomicAdd(lists[0].total, tile[steps])] = lists[1].items[id];
}
