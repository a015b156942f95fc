// SPDX-License-Identifier: MIT

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

layout(location = 0) out vec3 world_normal;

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
   world_normal = mat3(model) * normal;
   gl_Position = camera * (model * vec4(position, 1.0));
}
