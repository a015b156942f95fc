// SPDX-License-Identifier: MIT
#version 450

layout(binding = 0) uniform sampler2D rope;
layout(push_constant) uniform Scene { vec3 to_light; };

layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv;

layout(location = 0) out vec4 colour;

void main()
{
   float facing = 0.5 + 0.5 * dot(normalize(normal), to_light);
   vec3 lit = texture(rope, uv).rgb * (0.15 + facing * facing) + 0.3 * pow(facing, 64);
   colour = vec4(lit, 1);
}
