// SPDX-License-Identifier: MIT

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 coordinates;

layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec2 uv;

layout(std140, binding = 1) uniform Draw {
   mat4 projection, view, model;
   vec2 repeats;
};

void main()
{
   world_position = (model * vec4(position, 1.0)).xyz;
   world_normal = mat3(model) * normal;
   uv = coordinates * repeats;
   gl_Position = projection * view * model * vec4(position, 1.0);
}
