// SPDX-License-Identifier: MIT
// An invocation writes one leaf of a geometry, but for the link to its parent, and the leaf's box.

#include "tree.glsl"

layout(push_constant) uniform Arguments {
   uint leaves, boxes;
   uint data, stride, indices, transform;
   uint geometry, vertex_format, index_type;
};

#define PRIMITIVE gl_GlobalInvocationID.x

// A leaf that is inactive keeps its place, since programs do let updates bring such leaves back.
void write_box(vk_aabb box, bool is_active)
{
   AT(Box, boxes + PRIMITIVE * VALK_BOX_B) =
      is_active && all(lessThanEqual(box.min, box.max)) ? box : EMPTY_BOX;
}
