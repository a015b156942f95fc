/* SPDX-License-Identifier: MIT */

/* Follows a ray from each pixel through its reflections, with one to the sun from each surface. */

#version 460
#extension GL_EXT_ray_query : require

layout(local_size_x = 4, local_size_y = 4) in;

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) writeonly buffer Picture { uint pixels[]; };
layout(push_constant) uniform Look {
   vec3 eye, ahead, right, down;
   vec3 sun;
   vec4 colors[4];
};

const int SURFACES = 3;
const float LIFT = 0.02, FARTHEST = 100.0, AMBIENT = 0.25;

bool is_shadowed(vec3 point)
{
   rayQueryEXT query;
   rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT | gl_RayFlagsTerminateOnFirstHitEXT,
                         0xff, point, 0.0, sun, FARTHEST);
   rayQueryProceedEXT(query);
   return rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
}

vec3 trace(vec3 origin, vec3 direction)
{
   vec3 light = vec3(0), share = vec3(1);
   for (int i = 0; i < SURFACES; i++) {
      rayQueryEXT query;
      rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, origin, 0.0, direction,
                            FARTHEST);
      rayQueryProceedEXT(query);
      if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT)
         return light + share * (vec3(0.75, 0.85, 1) - 0.4 * abs(direction.y) * vec3(1, 0.7, 0.2));

      int object = rayQueryGetIntersectionInstanceIdEXT(query, true);
      origin += direction * rayQueryGetIntersectionTEXT(query, true);
      vec4 color = colors[object];
      vec3 normal = vec3(0, 1, 0);
      if (object != 0) {
         vec3 own = rayQueryGetIntersectionWorldToObjectEXT(query, true) * vec4(origin, 1);
         own.xz -= normalize(own.xz);
         normal = rayQueryGetIntersectionObjectToWorldEXT(query, true) * vec4(normalize(own), 0);
      } else if (((int(floor(origin.x)) ^ int(floor(origin.z))) & 1) != 0) {
         color.rgb *= 0.4;
      }

      origin += LIFT * normal;
      float facing = dot(normal, sun);
      float brightness = facing > 0.0 && !is_shadowed(origin) ? AMBIENT + facing : AMBIENT;
      light += share * color.rgb * ((1.0 - color.a) * brightness);
      share *= color.rgb * color.a;
      direction = reflect(direction, normal);
   }
   return light;
}

void main()
{
   uvec2 pixel = gl_GlobalInvocationID.xy, size = gl_NumWorkGroups.xy * gl_WorkGroupSize.xy;
   vec2 place = (2.0 * vec2(pixel) + 1.0) / vec2(size) - 1.0;
   vec3 light = trace(eye, normalize(ahead + place.x * right + place.y * down));
   pixels[pixel.y * size.x + pixel.x] = packUnorm4x8(vec4(sqrt(light), 1));
}
