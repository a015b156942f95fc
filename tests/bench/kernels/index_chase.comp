// SPDX-License-Identifier: MIT

// Walks a list whose links are indices, and sums the nodes that it meets.

layout(local_size_x = 64) in;

struct Node {
   uint next, value;
};

PARAMETERS { uint steps; } p;
layout(std430, binding = 0) readonly restrict buffer List { Node nodes[]; };
layout(std430, binding = 1) writeonly restrict buffer Result { uint result[]; };

void main()
{
   uint node = gl_GlobalInvocationID.x, sum = 0u;
   for (uint i = 0u; i < p.steps; i++) {
      sum += nodes[node].value;
      node = nodes[node].next;
   }
   result[gl_GlobalInvocationID.x] = sum;
}
