// SPDX-License-Identifier: MIT

// As mutation_seed.comp, for a fragment shader.

#version 460
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(location = 0) in Block { flat int id; noperspective vec3 normal; } blocks[2];
layout(location = 4, component = 2) centroid in f16vec2 weights;
layout(location = 5) flat in i64vec3 wide;
layout(location = 7) sample in vec2 uv;
layout(location = 0) out vec4 colors[2];
layout(location = 2, component = 1) out uint mark;
layout(binding = 0) uniform sampler2D textures[4];
layout(binding = 1) uniform samplerCubeShadow shadows;
layout(binding = 2, input_attachment_index = 0) uniform subpassInputMS last;
layout(binding = 3) buffer Counts { uint counts[]; };

in float gl_ClipDistance[5];

void main()
{
   const int id = blocks[gl_SampleID].id;
   if (gl_FrontFacing)
      demote;

   vec2 at = interpolateAtOffset(uv, gl_PointCoord) + interpolateAtSample(uv, id);
   while (gl_ClipDistance[id] < at.x) {
      at += texture(textures[nonuniformEXT(id)], at).xy + fwidth(at);
      if (at.y > gl_SamplePosition.y)
         discard;
   }

   const ivec2 offsets[] = {{0, 1}, {2, 3}, {-1, 0}, {4, 4}};
   colors[id] = textureGatherOffsets(textures[wide.z > 0 ? 1 : 2], at, offsets, 1);
   colors[1] += subpassLoad(last, id) + texture(shadows, vec4(blocks[1].normal, weights.x));
   mark = atomicAdd(counts[id], uint(helperInvocationEXT()));
   gl_FragDepth = gl_FragCoord.z + textureQueryLod(textures[0], at).x;
   gl_SampleMask[0] = gl_SampleMaskIn[0] >> 1;
}
