// SPDX-License-Identifier: MIT
// An invocation gives a leaf its key, in the place of Mesa's kernel of this name. That one has eight
// bits for each axis, however short, so flat scenes get poor trees and large ones many equal keys.
// Here each of 32 bits halves the axis along which the cell is the longest (Vinkler, Bittner and
// Havran, "Extended Morton Codes for High Performance Bounding Volume Hierarchy Construction").

#version 460
#extension GL_GOOGLE_include_directive : require
#include "tree.glsl"

// Mesa's morton_args, and the end of struct valk_kernel_arguments.
layout(push_constant) uniform Arguments {
   uvec2 nodes, header, pairs;
   layout(offset = VALK_KERNEL_ARGUMENTS_B) uint count;
};

POINTER(Bounds, vk_ir_header);

// The bits of the scene's side, and of the leaf's place along it as a fraction.
struct Axis {
   uint side, place;
};

Axis axis_of(vk_aabb box, uint axis)
{
   float low = from_emulated_float(AT(Bounds, header.x).min_bounds[axis]);
   float side = from_emulated_float(AT(Bounds, header.x).max_bounds[axis]) - low;
   float place = (0.5 * (box.min[axis] + box.max[axis]) - low) / side;
   return Axis(floatBitsToUint(abs(side)), uint(clamp(place, 0, 1) * 4294967040.0));
}

void put_longer_first(inout Axis a, inout Axis b)
{
   Axis longer = a.side >= b.side ? a : b;
   b = a.side >= b.side ? b : a;
   a = longer;
}

// About how often the longer must be halved to match the other.
uint halvings(Axis longer, Axis shorter)
{
   return (longer.side - shorter.side + (1 << 22)) >> 23;
}

// The top 16 bits, to every second one.
uint spread_by_two(uint place)
{
   uint bits = place >> 16;
   bits = (bits | bits << 8) & 0x00ff00ffu;
   bits = (bits | bits << 4) & 0x0f0f0f0fu;
   bits = (bits | bits << 2) & 0x33333333u;
   return (bits | bits << 1) & 0x55555555u;
}

// The top 10 bits, to every third one.
uint spread_by_three(uint place)
{
   uint bits = place >> 22;
   bits = (bits | bits << 16) & 0x030000ffu;
   bits = (bits | bits << 8) & 0x0300f00fu;
   bits = (bits | bits << 4) & 0x030c30c3u;
   return (bits | bits << 2) & 0x09249249u;
}

uint top_bits(uint word, uint bits)
{
   return word & ~(~0u >> bits);
}

// The first axis is halved alone, then in turn with the second, and then with both.
uint key_of(Axis a, Axis b, Axis c)
{
   uint alone = min(halvings(a, b), 24), paired = min(halvings(b, c), (31 - alone) / 2);
   uint twos = spread_by_two(a.place << alone) << 1 | spread_by_two(b.place);
   uint threes = spread_by_three(a.place << (alone + paired)) << 4 |
                 spread_by_three(b.place << paired) << 3 | spread_by_three(c.place) << 2;
   return top_bits(a.place, alone) | top_bits(twos, 2 * paired) >> alone |
          threes >> (alone + 2 * paired);
}

void main()
{
   // Every leaf is active to Mesa, so its id follows from its index.
   uint offset = gl_GlobalInvocationID.x * SIZEOF(vk_ir_aabb_node);
   vk_aabb box = AT(Box, nodes.x + offset);
   Axis a = axis_of(box, 0), b = axis_of(box, 1), c = axis_of(box, 2);
   put_longer_first(a, b);
   put_longer_first(b, c);
   put_longer_first(a, b);

   // Mesa takes the sorted pairs from a second array, just after the first.
   uint index = gl_GlobalInvocationID.x + (valk_sorts_in_place(count) ? count : 0);
   AT(Bytes8, pairs.x + index * VALK_SORT_PAIR_B) =
      uvec2(pack_ir_node_id(offset, vk_ir_node_aabb), key_of(a, b, c));
}
