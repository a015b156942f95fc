// SPDX-License-Identifier: MIT

// As mutation_seed.comp, for a vertex shader.

#version 460
#extension GL_ARB_shader_viewport_layer_array : require
#extension GL_EXT_multiview : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(location = 0) in vec4 place;
layout(location = 1) in mat2 turn;
layout(location = 3, component = 1) in ivec2 pairs[2];
layout(location = 0) out Block { flat int id; noperspective vec3 normal; } blocks[2];
layout(location = 4, component = 2) out f16vec2 weights;
layout(location = 5) flat out i64vec3 wide;
layout(binding = 0) uniform Views { mat4 views[2]; };
layout(binding = 1) uniform sampler2D heights;

out gl_PerVertex { invariant vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[5]; };

void main()
{
   gl_Position = views[gl_ViewIndex] * (place + texture(heights, turn * place.xy));
   gl_PointSize = gl_BaseVertex + gl_DrawID;
   gl_Layer = gl_InstanceIndex;
   gl_ClipDistance[gl_VertexIndex] = place.w;
   blocks[gl_BaseInstance].id = pairs[gl_VertexIndex].y;
   blocks[1].normal = place.zyx;
   weights = f16vec2(turn[1]);
   wide = i64vec3(pairs[0], 1);
}
