/* SPDX-License-Identifier: MIT */

#include "tests/vulkan/rays/world.h"

#include <string.h>

#include "compiler/spirv/spirv.h"
#include "src/abi/bvh.h"

/* Older versions of glslang know the fetch of positions only by its numbers. */
const char world_glsl[] =
   "#extension GL_EXT_ray_query : require\n"
   "#extension GL_EXT_spirv_intrinsics : require\n"
   "spirv_instruction(extensions = [\"SPV_KHR_ray_tracing_position_fetch\"], capabilities = [5391],\n"
   "                  id = 5340)\n"
   "vec3[3] vertices_of(spirv_by_reference rayQueryEXT query, uint is_committed);\n"
   "struct Ray { vec3 origin; float t_min; vec3 direction; float t_max; uint flags, mask;\n"
   "             uvec2 structure; };\n"
   "struct Answer { uint kind, instance, custom, record, geometry, primitive, is_front; float t;\n"
   "                vec2 barycentrics; vec3 point, object_point; uint count, checksum; };\n"
   "layout(binding = 0, scalar) readonly buffer R { Ray rays[]; };\n"
   "layout(binding = 1, scalar) buffer A { Answer answers[]; };\n"
   "layout(binding = 2, scalar) readonly buffer X { vec3 boxes[][2]; };\n"
   "#define GET(what, is_committed) rayQueryGetIntersection##what##EXT(query, is_committed)\n"
   "#ifndef STRUCTURE\n"
   "#define STRUCTURE(ray) accelerationStructureEXT(ray.structure)\n"
   "#endif\n"
   "void begin(rayQueryEXT query, uint i) {\n"
   "   Ray ray = rays[i];\n"
   "   rayQueryInitializeEXT(query, STRUCTURE(ray), ray.flags & 0xffff, ray.mask, ray.origin,\n"
   "                         ray.t_min, ray.direction, ray.t_max);\n"
   "   answers[i].count = answers[i].checksum = 0;\n"
   "}\n"
   "void decide(rayQueryEXT query, uint i) {\n"
   "   uint primitive = GET(PrimitiveIndex, false), geometry = GET(GeometryIndex, false);\n"
   "   bool is_box = GET(Type, false) == gl_RayQueryCandidateIntersectionAABBEXT;\n"
   "   bool is_opaque = is_box && rayQueryGetIntersectionCandidateAABBOpaqueEXT(query);\n"
   "   answers[i].count++;\n"
   "   answers[i].checksum += (GET(InstanceId, false) * 4099 + 1) * (2 * primitive + geometry + 1);\n"
   "   if (rays[i].flags > 0xffff || (primitive % 3 == 0 && !is_opaque)) return;\n"
   "   if (!is_box) { rayQueryConfirmIntersectionEXT(query); return; }\n"
   "   vec3 box[2] = boxes[geometry * boxes.length() / 2 + primitive];\n"
   "   vec3 from = GET(ObjectRayOrigin, false), direction = GET(ObjectRayDirection, false);\n"
   "   vec3 entries = min((box[0] - from) / direction, (box[1] - from) / direction);\n"
   "   float t = max(max(entries.x, entries.y), max(entries.z, rayQueryGetRayTMinEXT(query)));\n"
   "   if (t < (GET(Type, true) != 0 ? GET(T, true) : rays[i].t_max))\n"
   "      rayQueryGenerateIntersectionEXT(query, t);\n"
   "}\n"
   "void finish(rayQueryEXT query, uint i) {\n"
   "   answers[i].kind = GET(Type, true);\n"
   "   if (GET(Type, true) == gl_RayQueryCommittedIntersectionNoneEXT) return;\n"
   "   vec3 point = rayQueryGetWorldRayOriginEXT(query) +\n"
   "                GET(T, true) * rayQueryGetWorldRayDirectionEXT(query);\n"
   "   Answer a = Answer(GET(Type, true), GET(InstanceId, true), GET(InstanceCustomIndex, true),\n"
   "      GET(InstanceShaderBindingTableRecordOffset, true), GET(GeometryIndex, true),\n"
   "      GET(PrimitiveIndex, true), 0, GET(T, true), vec2(0), point,\n"
   "      GET(WorldToObject, true) * vec4(point, 1), 0, 0);\n"
   "   if (a.kind == gl_RayQueryCommittedIntersectionTriangleEXT) {\n"
   "      vec3 v[3] = vertices_of(query, 1);\n"
   "      vec2 uv = a.barycentrics = GET(Barycentrics, true);\n"
   "      point = v[0] + uv.x * (v[1] - v[0]) + uv.y * (v[2] - v[0]);\n"
   "      a.point = GET(ObjectToWorld, true) * vec4(point, 1);\n"
   "      a.is_front = uint(GET(FrontFace, true));\n"
   "   }\n"
   "   answers[i] = a;\n"
   "}\n"
   "void answer(uint i) {\n"
   "   rayQueryEXT query;\n"
   "   begin(query, i);\n"
   "   while (rayQueryProceedEXT(query)) decide(query, i);\n"
   "   finish(query, i);\n"
   "}\n";

struct gpu *
world_open(void)
{
   VkPhysicalDeviceRayTracingPositionFetchFeaturesKHR positions = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_POSITION_FETCH_FEATURES_KHR, NULL, true};
   VkPhysicalDeviceRayQueryFeaturesKHR queries = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR, &positions, true};
   return scene_open(
      &(struct gpu_options){.null_descriptors = true,
                            .extensions = {VK_KHR_RAY_QUERY_EXTENSION_NAME,
                                           VK_KHR_RAY_TRACING_POSITION_FETCH_EXTENSION_NAME},
                            .next = &queries});
}

static float
random_within(uint64_t *seed, float reach)
{
   return reach * ((float)(check_random(seed) >> 40) * 0x1p-23f - 1);
}

static void
scatter(struct gpu *gpu, const struct world_info *info, struct world_mesh *mesh, bool is_boxes,
        uint64_t *seed)
{
   const size_t count = 2 * (size_t)info->primitive_count;
   if (is_boxes)
      mesh->boxes = gpu_own(gpu, count * sizeof(*mesh->boxes), NULL);
   else
      mesh->triangles = gpu_own(gpu, count * sizeof(*mesh->triangles), NULL);

   for (size_t i = 0; i < count; i++) {
      float box[2][3];
      for (unsigned axis = 0; axis < 3; axis++) {
         const float center = random_within(seed, 1);
         box[0][axis] = center;
         box[1][axis] = center + fabsf(random_within(seed, info->size));
         for (unsigned v = 0; v < 3 && !is_boxes; v++)
            mesh->triangles[i][v][axis] = center + random_within(seed, info->size);
      }
      if (is_boxes)
         memcpy(&mesh->boxes[i], box, sizeof(box));
   }
}

static void
build_mesh(struct gpu *gpu, struct world_mesh *mesh, uint32_t count)
{
   VkAccelerationStructureGeometryKHR geometries[2];
   for (size_t i = 0; i < 2; i++) {
      const VkGeometryFlagsKHR flags =
         VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR | (i ? 0 : VK_GEOMETRY_OPAQUE_BIT_KHR);
      geometries[i] = mesh->boxes
                         ? scene_aabb_geometry(gpu, &mesh->boxes[i * count], count, flags)
                         : scene_triangle_geometry(gpu, &mesh->triangles[i * count], count, flags);
   }

   const VkAccelerationStructureBuildRangeInfoKHR ranges[] = {{count}, {count}};
   struct scene_build build = scene_prepare(gpu, 2, geometries, ranges);
   build.info.flags |= VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_KHR;
   mesh->structure = scene_run(gpu, 1, &build);
}

/* Sheared, and sometimes mirrored. Every fourth is only moved, so rays along an axis stay so. */
static VkAccelerationStructureInstanceKHR
random_instance(const struct world *world, uint32_t index, uint64_t *seed)
{
   VkAccelerationStructureInstanceKHR instance =
      scene_instance(world->meshes[index % WORLD_MESHES].structure, 0, 0, 0);
   for (unsigned row = 0; row < 3; row++) {
      float *values = instance.transform.matrix[row];
      values[3] = random_within(seed, world->info.spread);
      for (unsigned column = 0; column < 3 && index % 4 != 0; column++)
         values[(row + column + index) % 3] =
            column == 0 ? copysignf(1, random_within(seed, 1)) : random_within(seed, 0.3f);
   }

   static const VkGeometryInstanceFlagsKHR opacities[] = {
      0, 0, VK_GEOMETRY_INSTANCE_FORCE_OPAQUE_BIT_KHR,
      VK_GEOMETRY_INSTANCE_FORCE_NO_OPAQUE_BIT_KHR};
   const uint64_t bits = check_random(seed);
   instance.instanceCustomIndex = bits;
   instance.instanceShaderBindingTableRecordOffset = bits >> 24;
   instance.mask = bits >> 48;
   instance.flags = opacities[bits >> 56 & 3] | bits >> 62;
   return instance;
}

struct world *
world_create(struct gpu *gpu, const struct world_info *info)
{
   struct world *world = gpu_own(gpu, sizeof(*world), NULL);
   uint64_t seed = info->seed;
   world->info = *info;
   for (unsigned i = 0; i < WORLD_MESHES; i++) {
      scatter(gpu, info, &world->meshes[i], i == WORLD_MESHES - 1, &seed);
      build_mesh(gpu, &world->meshes[i], info->primitive_count);
   }
   world->boxes = scene_buffer(gpu, world->meshes[WORLD_MESHES - 1].boxes,
                               2 * sizeof(VkAabbPositionsKHR) * info->primitive_count);

   CHECK(info->instance_count <= WORLD_MOST_INSTANCES);
   for (uint32_t i = 0; i < info->instance_count; i++)
      world->instances[i] = random_instance(world, i, &seed);
   world->top = scene_instances(gpu, world->instances, info->instance_count);
   return world;
}

struct bounds {
   float low[3], high[3];
};

static struct bounds
bounds_of_leaf(const struct world *world, const void *leaf, uint32_t kind)
{
   const struct valk_bvh_instance *instance = leaf;
   const struct valk_bvh_triangle *triangle = leaf;
   const struct valk_bvh_aabb *aabb = leaf;
   const float instance_reach = 1.6f * (1 + world->info.size);

   struct bounds bounds;
   for (unsigned i = 0; i < 3; i++) {
      if (kind == VALK_BVH_INSTANCE) {
         bounds.low[i] = instance->object_to_world[i][3] - instance_reach;
         bounds.high[i] = instance->object_to_world[i][3] + instance_reach;
      } else if (kind == VALK_BVH_AABB) {
         bounds.low[i] = aabb->low[i];
         bounds.high[i] = aabb->high[i];
      } else {
         const float(*v)[3] = triangle->vertices;
         bounds.low[i] = fminf(fminf(v[0][i], v[1][i]), v[2][i]);
         bounds.high[i] = fmaxf(fmaxf(v[0][i], v[1][i]), v[2][i]);
      }
   }
   return bounds;
}

static void
adopt(uint8_t *structure, uint32_t parent, unsigned side, uint32_t child, const struct bounds *box)
{
   struct valk_bvh_branch *branch = (void *)(structure + parent);
   ((struct valk_bvh_branch *)(structure + (child & ~VALK_BVH_KIND_MASK)))->parent = parent;
   branch->children[side] = child;
   for (unsigned i = 0; i < 3; i++) {
      const valk_bvh_slab slab = valk_bvh_make_slab(box->low[i], box->high[i], 100);
      branch->centers[side][i] = slab.center;
      branch->radii[i] = (branch->radii[i] & 0xffff0000u >> 16 * side) | slab.radius << 16 * side;
   }
}

static void
deepen(const struct world *world, uint8_t *structure, uint64_t *seed)
{
   const struct valk_bvh_header *header = (void *)structure;
   const uint32_t kind = header->leaf_kind;
   const uint32_t leaf_B = kind == VALK_BVH_INSTANCE ? VALK_BVH_INSTANCE_B : VALK_BVH_PRIMITIVE_B;
   CHECK_EQ(header->branch_count, header->leaf_count - 1);

   uint32_t rest = header->leaf_offset_B + header->branch_count * leaf_B;
   struct bounds all = bounds_of_leaf(world, structure + rest, kind);
   rest += kind;
   for (uint32_t i = header->branch_count; i-- > 0;) {
      const uint32_t branch = VALK_BVH_ROOT + i * VALK_BVH_BRANCH_B;
      const uint32_t leaf = header->leaf_offset_B + i * leaf_B;
      const struct bounds own = bounds_of_leaf(world, structure + leaf, kind);
      const unsigned side = check_random(seed) & 1;
      adopt(structure, branch, side, leaf + kind, &own);
      adopt(structure, branch, !side, rest, &all);

      rest = branch;
      for (unsigned axis = 0; axis < 3; axis++) {
         all.low[axis] = fminf(all.low[axis], own.low[axis]);
         all.high[axis] = fmaxf(all.high[axis], own.high[axis]);
      }
   }
}

void
world_deepen(struct world *world)
{
   uint64_t seed = world->info.seed;
   for (unsigned i = 0; i < WORLD_MESHES; i++)
      deepen(world, world->meshes[i].structure->buffer->bytes, &seed);
   deepen(world, world->top->buffer->bytes, &seed);
}

/* Only what Vulkan allows together. */
static uint32_t
random_flags(uint64_t *seed)
{
#define FLAG(name) SpvRayFlags##name##KHRMask
   static const uint32_t choices[][8] = {
      {FLAG(Opaque), FLAG(NoOpaque), FLAG(CullOpaque), FLAG(CullNoOpaque),
       FLAG(NoOpaque) | WORLD_ONLY_COUNTS, FLAG(NoOpaque) | WORLD_ONLY_COUNTS},
      {FLAG(CullBackFacingTriangles), FLAG(CullFrontFacingTriangles), FLAG(SkipTriangles),
       FLAG(SkipAABBs)},
      {FLAG(TerminateOnFirstHit)},
   };
#undef FLAG
   uint32_t flags = 0;
   for (size_t i = 0; i < COUNT_OF(choices); i++)
      flags |= choices[i][check_random(seed) % COUNT_OF(choices[i])];
   return flags;
}

static struct world_ray
random_ray(const struct world *world, uint64_t *seed)
{
   const uint64_t bits = check_random(seed);
   const VkAccelerationStructureInstanceKHR *target =
      &world->instances[(bits >> 32) % world->info.instance_count];
   struct world_ray ray = {
      .t_min = bits >> 8 & 3 ? 0 : 1,
      .t_max = bits >> 10 & 3 ? INFINITY : 2.2f,
      .flags = random_flags(seed),
      .cull_mask = bits >> 12 & 1 ? ~0u : (uint32_t)bits >> 16,
      .structure = world->top->address,
   };

   /* Some are parallel to one axis or two. */
   for (unsigned i = 0; i < 3; i++) {
      const bool is_still = (bits >> 2 * i & 3) == 0 && (bits >> 6 & 3) % 3 != i;
      ray.direction[i] = random_within(seed, is_still ? 0 : 2);
      ray.origin[i] =
         target->transform.matrix[i][3] + random_within(seed, 1) - 2 * ray.direction[i];
   }
   return ray;
}

struct world_trial
world_trial(struct gpu *gpu, const struct world *world, uint32_t count)
{
   const struct gpu_buffer *rays = gpu_buffer(gpu, count * sizeof(struct world_ray));
   const struct gpu_buffer *answers = gpu_buffer(gpu, count * sizeof(struct world_answer));
   const struct world_trial trial = {
      world, count, {{rays, answers, world->boxes}}, rays->map, answers->map};

   uint64_t seed = ~world->info.seed;
   for (uint32_t i = 0; i < count; i++)
      trial.rays[i] = random_ray(world, &seed);
   memset(answers->map, 0xff, answers->size_B);
   return trial;
}
