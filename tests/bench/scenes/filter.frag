// SPDX-License-Identifier: MIT
// A blur that keeps edges, then a vignette and tone mapping.

layout(location = 0) in vec2 uv;

layout(location = 0) out vec4 colour;

layout(std140, binding = 0) uniform Frame {
   float radius, sigma, exposure, gamma;
   vec4 taps[16]; // an offset and a weight
};

layout(binding = 2) uniform sampler2D image;

void main()
{
   vec2 texel = radius / vec2(textureSize(image, 0));
   vec3 centre = texture(image, uv).rgb;

   vec4 sum = vec4(centre, 1.0);
   for (int i = 0; i < 16; i++) {
      vec3 near = texture(image, uv + taps[i].xy * texel).rgb;
      vec3 change = near - centre;
      sum += vec4(near, 1.0) * taps[i].z * exp(-dot(change, change) / (2.0 * sigma * sigma));
   }

   float vignette = 1.0 - smoothstep(0.3, 0.9, distance(uv, vec2(0.5)));
   vec3 light = sum.rgb / sum.a * vignette * exp2(exposure);
   colour = vec4(pow(light / (1.0 + light) + 0.001, vec3(1.0 / gamma)), 1.0);
}
