// SPDX-License-Identifier: MIT
#version 450

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec3 surface_normal;
layout(location = 1) out vec2 surface_uv;

void main()
{
   // The eye is at z = -4, and sees depths from z = -1 to z = 1.
   gl_Position = vec4(position.xy, (position.z + 1) * 0.625, 1 + position.z / 4);
   surface_normal = normal;
   surface_uv = uv;
}
