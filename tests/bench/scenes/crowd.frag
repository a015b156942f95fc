// SPDX-License-Identifier: MIT
// One colour in sunlight.

layout(location = 0) in vec3 world_normal;

layout(location = 0) out vec4 colour;

layout(std140, binding = 0) uniform Frame {
   mat4 camera;
   vec4 sun;
};

layout(std140, binding = 1) uniform Draw {
   mat4 model;
   vec4 tint;
};

void main()
{
   float diffuse = max(dot(normalize(world_normal), normalize(sun.xyz)), 0.0);
   colour = vec4(tint.rgb * mix(diffuse, 1.0, sun.w), tint.a);
}
