/* SPDX-License-Identifier: MIT */
/*
 * trace_shape SHAPE COUNT
 *
 * Traces rays of each kind through that many triangles. Among the model's counters it prints
 * "rays:" before each kind, and afterwards the kind, the number of rays and how many hit.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/vulkan/rays/shapes.h"
#include "tests/vulkan/rays/world.h"

#define RAY_COUNT (128 * 128)

/* "tiles" is a square of instances, each of a terrain with its share of the triangles. */
#define TILES_ALONG 10

/* A warp's pixels are a square. The camera looks down on the unit square at 45 degrees. */
static const char kernel_glsl[] =
   "#extension GL_EXT_ray_query : require\n"
   "THREADS(64) WORDS(0, hits)\n"
   "layout(push_constant) uniform P { uvec2 structure; };\n"
   "vec3 random(uint seed) {\n"
   "   uvec3 v = (seed + 1) * uvec3(0x9e3779b9, 0x85ebca6b, 0xc2b2ae35);\n"
   "   return vec3((v ^ v >> 15) * 0x2c1b3c6d >> 8) / 16777216;\n"
   "}\n"
   "void main() {\n"
   "   vec2 pixel = (vec2(ID / 16 % 32 * 4 + ID % 4, ID / 512 * 4 + ID / 4 % 4) + 0.5) / 128;\n"
   "   vec3 ground = vec3(pixel.x, 0, pixel.y), eye = vec3(0.5, 2, -1.5);\n"
   "   rayQueryEXT query;\n"
   "   rayQueryInitializeEXT(query, accelerationStructureEXT(structure), FLAGS, 255, ORIGIN, 0,\n"
   "                         DIRECTION, 10);\n"
   "   while (rayQueryProceedEXT(query)) {\n"
   "      if (rayQueryGetIntersectionBarycentricsEXT(query, false).x < 0.5)\n"
   "         rayQueryConfirmIntersectionEXT(query);\n"
   "   }\n"
   "   hits[ID] = rayQueryGetIntersectionTypeEXT(query, true) == 0 ? 0\n"
   "      : 1 + rayQueryGetIntersectionPrimitiveIndexEXT(query, true) +\n"
   "        uint(rayQueryGetIntersectionBarycentricsEXT(query, true).x +\n"
   "             rayQueryGetIntersectionBarycentricsEXT(query, true).y);\n"
   "}";

static const struct kind {
   const char *name, *flags, *origin, *direction;
} kinds[] = {
   {"camera", "gl_RayFlagsOpaqueEXT", "eye", "ground - eye"},
   {"shadow", "gl_RayFlagsOpaqueEXT | gl_RayFlagsTerminateOnFirstHitEXT", "ground",
    "vec3(1, 0.4, 0.5)"},
   {"scattered", "gl_RayFlagsOpaqueEXT", "ground", "random(ID) * 2 - 1"},
   {"cut-out", "gl_RayFlagsNoneEXT", "eye", "ground - eye"},
};

static VkDeviceAddress
build(struct gpu *gpu, const char *name, uint32_t count)
{
   const uint32_t along = strcmp(name, "tiles") == 0 ? TILES_ALONG : 1;
   const struct shape *shape = &shapes[strcmp(name, "dust") == 0 ? SHAPE_DUST : SHAPE_TERRAIN];
   CHECK_MSG(along > 1 || strcmp(name, shape->name) == 0, "there is no shape named %s", name);

   count /= along * along;
   const struct scene_structure *mesh =
      scene_triangles(gpu, make_shape(gpu, shape, count), count, 0);
   VkAccelerationStructureInstanceKHR instances[TILES_ALONG * TILES_ALONG];
   const float side = 1 / (float)along;
   for (uint32_t i = 0; i < along * along; i++) {
      const uint32_t column = i % along, row = i / along;
      instances[i] = scene_instance(mesh, (float)column * side, 0, (float)row * side);
      instances[i].transform.matrix[0][0] = instances[i].transform.matrix[2][2] = side;
   }
   return scene_instances(gpu, instances, along * along)->address;
}

static void
trace(struct gpu *gpu, VkDeviceAddress structure, const struct kind *kind)
{
   char glsl[sizeof(kernel_glsl) + 256];
   snprintf(glsl, sizeof(glsl), "#define FLAGS %s\n#define ORIGIN %s\n#define DIRECTION %s\n%s",
            kind->flags, kind->origin, kind->direction, kernel_glsl);
   const struct gpu_buffer *hits = gpu_buffer(gpu, RAY_COUNT * sizeof(uint32_t));

   fprintf(stderr, "rays:\n");
   gpu_run(gpu, gpu_glsl(gpu, glsl),
           &(struct gpu_bindings){{hits}, .push = &structure, .push_size_B = sizeof(structure)},
           RAY_COUNT / 64);

   uint32_t hit_count = 0;
   for (uint32_t i = 0; i < RAY_COUNT; i++)
      hit_count += hits->words[i] != 0;
   printf("%s %u %u\n", kind->name, RAY_COUNT, hit_count);
}

int
main(int argc, char **argv)
{
   CHECK_MSG(argc == 3, "usage: trace_shape SHAPE COUNT");
   struct gpu *gpu = world_open();
   const VkDeviceAddress structure = build(gpu, argv[1], strtoul(argv[2], NULL, 10));
   for (size_t i = 0; i < COUNT_OF(kinds); i++)
      trace(gpu, structure, &kinds[i]);
   gpu_close(gpu);
   return 0;
}
