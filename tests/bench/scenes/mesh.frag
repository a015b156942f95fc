// SPDX-License-Identifier: MIT
// A texture under four point lights, by Blinn and Phong.

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec4 colour;

struct Light {
   vec3 position;
   float radius;
   vec3 colour;
   float power;
};

layout(std140, binding = 0) uniform Frame {
   vec3 eye;
   float shininess;
   vec4 ambient;
   Light lights[4];
};

layout(binding = 2) uniform sampler2D image;

void main()
{
   vec3 albedo = texture(image, uv).rgb;
   vec3 n = normalize(world_normal);
   vec3 to_eye = normalize(eye - world_position);

   vec3 sum = ambient.rgb * albedo;
   for (int i = 0; i < 4; i++) {
      vec3 to_light = lights[i].position - world_position;
      float fade = clamp(1.0 - length(to_light) / lights[i].radius, 0.0, 1.0);
      to_light = normalize(to_light);

      float diffuse = max(dot(n, to_light), 0.0);
      float specular = pow(max(dot(n, normalize(to_light + to_eye)), 0.001), shininess);
      sum += lights[i].colour * lights[i].power * fade * (albedo * diffuse + specular);
   }
   colour = vec4(sum, 1.0);
}
