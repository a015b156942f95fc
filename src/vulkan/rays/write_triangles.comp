// SPDX-License-Identifier: MIT
// Leaves from triangles of any format.

#version 460
#extension GL_GOOGLE_include_directive : require
#include "leaves.glsl"

POINTER(Triangle, valk_bvh_triangle);
POINTER(Rows, mat3x4);

void main()
{
   triangle_vertices corners =
      load_vertices(data, load_indices(indices, index_type, PRIMITIVE), vertex_format, stride);
   vec3 a = corners.vertex[0].xyz, b = corners.vertex[1].xyz, c = corners.vertex[2].xyz;
   bool is_active = !any(isnan(vec3(a.x, b.x, c.x)));

   // Triangles that share a vertex must agree on it, whichever corner it is.
   if (transform != 0) {
      mat3x4 rows = AT(Rows, transform);
      precise mat3 moved = mat3(vec4(a, 1) * rows, vec4(b, 1) * rows, vec4(c, 1) * rows);
      a = moved[0], b = moved[1], c = moved[2];
   }

   uint leaf = leaves + PRIMITIVE * VALK_BVH_PRIMITIVE_B;
   AT(Triangle, leaf).primitive = PRIMITIVE;
   AT(Triangle, leaf).geometry = geometry;
   AT(Triangle, leaf).vertices = float[3][3](float[3](a.x, a.y, a.z), float[3](b.x, b.y, b.z),
                                             float[3](c.x, c.y, c.z));
   write_box(vk_aabb(min(min(a, b), c), max(max(a, b), c)), is_active);
}
