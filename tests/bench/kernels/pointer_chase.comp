// SPDX-License-Identifier: MIT

// Walks a list whose links are addresses, which OpenGL ES cannot express.

#extension GL_EXT_buffer_reference : require

layout(local_size_x = 64) in;

layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16, std430) readonly buffer Node {
   Node next;
   uint value;
};

struct Start {
   Node node;
   uint value;
};

PARAMETERS { uint steps; } p;
layout(std430, binding = 0) readonly restrict buffer List { Start starts[]; };
layout(std430, binding = 1) writeonly restrict buffer Result { uint result[]; };

void main()
{
   Node node = starts[gl_GlobalInvocationID.x].node;
   uint sum = starts[gl_GlobalInvocationID.x].value;
   for (uint i = 1u; i < p.steps; i++) {
      sum += node.value;
      node = node.next;
   }
   result[gl_GlobalInvocationID.x] = sum;
}
