/* SPDX-License-Identifier: MIT */

/* Ray pipelines: each stage and storage class, both shapes of kernel, libraries and launches. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/vulkan/rays/tracer.h"

#define OUT  "layout(location = 0) rayPayloadEXT "
#define IN   "layout(location = 0) rayPayloadInEXT "
#define DATA "layout(location = 1) callableDataEXT "
#define ARG  "layout(location = 1) callableDataInEXT "

#define TRACE_ONCE \
   OUT "uint p; void main() { p = 0; TRACE(pushed, 0, 0, INDEX); results[INDEX] = p; }"

/* It is never run. Its call keeps any pipeline that has it from being flat. */
#define NESTS {.callable = ARG "uint d; void main() { executeCallableEXT(d, 1); }"}

static const struct shape {
   const char *name;
   bool is_loop;
} shapes[] = {{"flat", false}, {"loop", true}};

/* The last group is NESTS. */
static struct tracer *
create_in_shape(struct gpu *gpu, const struct shape *shape, struct tracer_info info)
{
   info.group_count -= !shape->is_loop;
   return tracer_create(gpu, &info);
}

/*
 * The ray from x = 0 meets triangles 0, 1 and 2 of instance 0 at t = 4, 6 and 8. That from x = 2
 * meets the box of instance 1 between t = 3 and 5, which has hit group 1. Those from 1 and 3 meet
 * nothing.
 */
static struct scene_structure *
build_scene(struct gpu *gpu)
{
   float corners[3][9];
   for (unsigned i = 0; i < 3; i++) {
      const float z = 3 + 2 * (float)i;
      memcpy(corners[i], (float[]){-0.25f, -0.5f, z, 0.75f, -0.5f, z, -0.25f, 0.5f, z},
             sizeof(corners[i]));
   }
   const VkAabbPositionsKHR box = {-0.5f, -0.5f, 3, 0.5f, 0.5f, 5};
   const VkGeometryFlagsKHR once = VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR;
   VkAccelerationStructureInstanceKHR instances[] = {
      scene_instance(scene_triangles(gpu, corners, 3, once), 0, 0, 1),
      scene_instance(scene_aabbs(gpu, &box, 1, once), 2, 0, 0),
   };
   instances[0].instanceCustomIndex = 7;
   instances[1].instanceShaderBindingTableRecordOffset = 1;
   return scene_instances(gpu, instances, COUNT_OF(instances));
}

static const struct launch {
   const char *name;
   VkExtent3D size;
} launches[] = {
   {"one", {1, 1, 1}},   {"row", {131, 1, 1}}, {"column", {1, 70, 1}},
   {"deep", {2, 1, 67}}, {"box", {9, 19, 3}},  {"empty", {5, 0, 2}},
};

#define COUNT_INVOCATIONS                                              \
   "void main() { uvec3 id = gl_LaunchIDEXT, size = gl_LaunchSizeEXT;" \
   "   uint at = (id.z * size.y + id.y) * size.x + id.x;"              \
   "   atomicAdd(results[at], at + size.z + record + pushed); }"

static void
check_invocations(const struct gpu_buffer *results, VkExtent3D size, uint32_t pushed)
{
   const uint32_t count = size.width * size.height * size.depth;
   for (uint32_t i = 0; i < results->size_B / sizeof(uint32_t); i++)
      CHECK_EQ(results->words[i], i < count ? i + size.depth + 100 + pushed : 0);
}

TEST_EACH(each_invocation_of_a_launch_runs_once, launches)
{
   struct gpu *gpu = tracer_open();
   struct tracer *tracer =
      tracer_create(gpu, &(struct tracer_info){TRACER_GROUPS({COUNT_INVOCATIONS})});
   struct gpu_buffer *results = gpu_buffer(gpu, 4096);

   const VkCommandBuffer cmd = gpu_begin(gpu), secondary = gpu_begin_secondary(gpu);
   tracer_bind(gpu, secondary, tracer, NULL, results, 5);
   tracer_launch(gpu, secondary, tracer, row->size);
   CHECK_VK(vkEndCommandBuffer(secondary));
   vkCmdExecuteCommands(cmd, 1, &secondary);
   gpu_finish(gpu, cmd);
   check_invocations(results, row->size, 5);
   gpu_close(gpu);
}

TEST_EACH(an_indirect_launch_reads_what_the_gpu_wrote, launches)
{
   struct gpu *gpu = tracer_open();
   struct tracer *tracer =
      tracer_create(gpu, &(struct tracer_info){TRACER_GROUPS({COUNT_INVOCATIONS})});
   const VkStridedDeviceAddressRegionKHR *tables = tracer->tables;
   const VkTraceRaysIndirectCommand2KHR command = {tables[0].deviceAddress, tables[0].size,
                                                   .width = row->size.width, row->size.height,
                                                   row->size.depth};
   struct gpu_buffer *commands = gpu_buffer(gpu, 256);
   struct gpu_buffer *results[] = {gpu_buffer(gpu, 4096), gpu_buffer(gpu, 4096)};

   const VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdUpdateBuffer(cmd, commands->buffer, 8, sizeof(command), &command);
   gpu_barrier(cmd);
   tracer_bind(gpu, cmd, tracer, NULL, results[0], 0);
   GPU_PROC(gpu, vkCmdTraceRaysIndirectKHR)(cmd, &tables[0], &tables[1], &tables[2], &tables[3],
                                            commands->address + 8 +
                                               offsetof(VkTraceRaysIndirectCommand2KHR, width));
   tracer_bind(gpu, cmd, tracer, NULL, results[1], 1);
   GPU_PROC(gpu, vkCmdTraceRaysIndirect2KHR)(cmd, commands->address + 8);
   gpu_finish(gpu, cmd);

   for (uint32_t i = 0; i < COUNT_OF(results); i++)
      check_invocations(results[i], row->size, i);
   gpu_close(gpu);
}

#define BOX_SHADER                                                           \
   "hitAttributeEXT Attributes { uint a; f16vec2 b; };"                      \
   "void main() { a = 1; b = f16vec2(2, 3); reportIntersectionEXT(4.5, 10);" \
   "   a = 2; reportIntersectionEXT(gl_RayTmaxEXT - 1, 11);"                 \
   "   a = 3; if (reportIntersectionEXT(60, 12)) reportIntersectionEXT(3, 13); }"

#define BOX_HIT                                                               \
   IN "uint p; hitAttributeEXT Attributes { uint a; f16vec2 b; };"            \
      "void main() { p += record * 100000 + gl_HitKindEXT * 1000 + a * 100 +" \
      "   uint(gl_HitTEXT * 2) + 10 * uint(b.y); }"

#define TRIANGLE_HIT \
   IN "uint p; void main() { p += record * 1000 + uint(gl_HitTEXT) * 10 + gl_PrimitiveID; }"
#define MISS IN "uint p; void main() { p += record + uint(gl_RayTmaxEXT); }"

TEST_EACH(hits_and_misses_reach_their_records, shapes)
{
   struct gpu *gpu = tracer_open();
   struct scene_structure *top = build_scene(gpu);
   struct tracer *tracer =
      create_in_shape(gpu, row,
                      (struct tracer_info){
                         TRACER_GROUPS({TRACE_ONCE}, {.miss = MISS}, {.closest_hit = TRIANGLE_HIT},
                                       {.closest_hit = BOX_HIT, .intersection = BOX_SHADER}, NESTS),
                         .recursion = 1});

   enum {
      FIRST_HIT = 4,
      NO_CLOSEST_HIT = 8,
      CULL_NOT_OPAQUE = 128
   };
   CHECK_WORDS(tracer_run(gpu, tracer, top, 4, 0), 102040, 151, 10311237, 151);
   CHECK_EQ(tracer_run(gpu, tracer, top, 4, FIRST_HIT)->words[2], 10310139);
   CHECK_WORDS(tracer_run(gpu, tracer, top, 4, NO_CLOSEST_HIT), 0, 151, 0, 151);
   CHECK_WORDS(tracer_run(gpu, tracer, top, 4, CULL_NOT_OPAQUE), 151, 151, 151, 151);
   gpu_close(gpu);
}

TEST_EACH(any_hit_shaders_ignore_and_terminate, shapes)
{
   struct gpu *gpu = tracer_open();
   struct scene_structure *top = build_scene(gpu);
   struct tracer *tracer = create_in_shape(
      gpu, row,
      (struct tracer_info){
         TRACER_GROUPS({TRACE_ONCE},
                       {.closest_hit = TRIANGLE_HIT,
                        .any_hit = IN "uint p; void main() { if (gl_PrimitiveID == 2) return;"
                                      "   p += 1000000; ignoreIntersectionEXT; }"},
                       {.closest_hit = BOX_HIT,
                        .any_hit =
                           IN "uint p; hitAttributeEXT uint a; void main() {"
                              "   p += 20000000 * a; if (gl_HitTEXT == 4.5) terminateRayEXT; }",
                        .intersection = BOX_SHADER},
                       NESTS),
         .recursion = 1});

   enum {
      OPAQUE = 1
   };
   CHECK_WORDS(tracer_run(gpu, tracer, top, 3, 0), 2101082, 0, 30210139);
   CHECK_WORDS(tracer_run(gpu, tracer, top, 3, OPAQUE), 101040, 0, 10211237);
   gpu_close(gpu);
}

#define ROW_ATTRIBUTES "hitAttributeEXT Row { uint64_t wide; uint16_t parts[12]; };"

/* The box reports t = 3 + i / 4 for i from 7 down, and the any-hit shader refuses i below 3. */
TEST_EACH(attributes_of_the_largest_size_can_be_indexed, shapes)
{
   struct gpu *gpu = tracer_open();
   struct tracer *tracer = create_in_shape(
      gpu, row,
      (struct tracer_info){
         TRACER_GROUPS(
            {OUT "uint p; void main() { p = 0; TRACE(0, 0, 0, 2); results[INDEX] = p; }"},
            {.miss = MISS}, {.closest_hit = TRIANGLE_HIT},
            {.closest_hit =
                ROW_ATTRIBUTES IN "uint p; void main() { if (pushed == 1) TRACE(0, 0, 0, 1);"
                                  "   p += 1000 * parts[INDEX] + 100000 * uint(wide >> 32); }",
             .any_hit =
                ROW_ATTRIBUTES "void judge(uint k) { for (uint j = 0; j < 3; j++)"
                               "   if (parts[k] == j + k) ignoreIntersectionEXT; }"
                               "void main() { for (uint k = INDEX; k < 12; k++) judge(k); }",
             .intersection = ROW_ATTRIBUTES
             "void main() { for (int i = 7; i >= 0; i--) {"
             "   for (uint k = 0; k < 12; k++)"
             "      parts[(k + INDEX) % 12] = uint16_t(i + (k + INDEX) % 12);"
             "   wide = uint64_t(i) << 32; reportIntersectionEXT(3 + 0.25 * i, 0); } }"},
            NESTS),
         .recursion = 2});

   const struct gpu_buffer *results = tracer_run(gpu, tracer, build_scene(gpu), 12, 1);
   for (uint32_t i = 0; i < 12; i++)
      CHECK_EQ(results->words[i], 300000 + 1000 * (3 + i) + 151);
   gpu_close(gpu);
}

/* The shadow ray between would change each of them. */
TEST_EACH(built_ins_and_attributes_outlast_a_trace, shapes)
{
   struct gpu *gpu = tracer_open();
   struct tracer *tracer = create_in_shape(
      gpu, row,
      (struct tracer_info){
         TRACER_GROUPS(
            {OUT "uint p; void main() { TRACE(1, 0, 0, 0); }"},
            {.miss = IN "bool p; void main() { p = false; }"},
            {.closest_hit = OUT
             "bool is_dark; hitAttributeEXT vec2 uv; void main() {"
             "   is_dark = true; TRACE(12, 0, 0, 1); bool beside = is_dark;"
             "   is_dark = true; TRACE(12, 0, 0, 0.125);"
             "   float all[] = {float(beside), float(is_dark), uv.x, uv.y, gl_HitTEXT,"
             "      gl_RayTminEXT, gl_WorldRayOriginEXT.x, gl_WorldRayDirectionEXT.z,"
             "      gl_ObjectRayOriginEXT.z, gl_ObjectToWorldEXT[3].z, gl_WorldToObjectEXT[3].z,"
             "      gl_InstanceCustomIndexEXT, gl_IncomingRayFlagsEXT, gl_HitKindEXT | 1, record};"
             "   for (int i = 0; i < all.length(); i++) results[i] = floatBitsToUint(all[i]); }"},
            NESTS),
         .recursion = 2});

   const float expected[] = {0, 1, 0.25f, 0.5f, 4, 0.5f, 0, 1, -1, 1, -1, 7, 1, 255, 102};
   const struct gpu_buffer *results = tracer_run(gpu, tracer, build_scene(gpu), 16, 0);
   for (size_t i = 0; i < COUNT_OF(expected); i++)
      CHECK_NEAR(results->floats[i], expected[i], 1e-6);
   gpu_close(gpu);
}

#define MIXED "struct Mixed { bool b; uint8_t c; uint64_t d; mat2 m; uint words[200]; };"

TEST_EACH(data_of_any_type_and_size_goes_both_ways, shapes)
{
   struct gpu *gpu = tracer_open();
   struct tracer *tracer = create_in_shape(
      gpu, row,
      (struct tracer_info){TRACER_GROUPS(
         {MIXED DATA "Mixed x; void main() {"
                     "   x.b = INDEX % 2 == 0; x.c = uint8_t(250); x.d = 5ul << 32; x.m = mat2(3);"
                     "   for (uint i = 0; i < 200; i++) x.words[i] = i;"
                     "   executeCallableEXT(0, 1);"
                     "   results[INDEX] = x.words[INDEX + 150] + uint(x.d >> 32) + uint(x.c); }"},
         {.callable = MIXED ARG "Mixed x; void main() {"
                                "   x.words[INDEX + 150] *= x.b ? 1000 : uint(x.m[1][1]);"
                                "   x.d *= 2; x.c += uint8_t(7); }"},
         NESTS)});

   const struct gpu_buffer *results = tracer_run(gpu, tracer, NULL, 40, 0);
   for (uint32_t i = 0; i < 40; i++)
      CHECK_EQ(results->words[i], (i + 150) * (i % 2 == 0 ? 1000 : 3) + 10 + 1);
   gpu_close(gpu);
}

#define COPY(filled, steps, read)                                                                \
   "#define CALL executeCallableEXT(0, 1);\n"                                                    \
   "#define TAKE(i) own[i] = d[i]; own[i + 1] = d[i + 1];\n" DATA                                \
   "uint d[8]; void main() { uint own[8], old[8];"                                               \
   "   for (int i = 0; i < 8; i++) " filled "[i] = INDEX + i;" steps "   results[INDEX] = " read \
   "[pushed]; }"

/* A call writes its data, so an array that was copied to it or from it is no longer the same. */
static const struct copy {
   const char *name, *glsl;
   uint32_t added;
} copies[] = {
   {"to_the_data", COPY("own", "d = own; CALL", "d"), 101},
   {"from_the_data", COPY("d", "own = d; CALL", "own"), 1},
   {"by_elements", COPY("d", "TAKE(0) TAKE(2) CALL TAKE(4) TAKE(6) old = own;", "old"), 1},
};

TEST_EACH(a_call_parts_its_data_from_a_copy, copies)
{
   struct gpu *gpu = tracer_open();
   struct tracer *tracer = tracer_create(
      gpu, &(struct tracer_info){TRACER_GROUPS(
              {row->glsl}, {.callable = ARG "uint d[8]; void main() { d[1] += 100; }"})});
   CHECK_WORDS(tracer_run(gpu, tracer, NULL, 2, 1), row->added, row->added + 1);
   gpu_close(gpu);
}

/* In each, `at` is 1, which the compiler cannot know, and CALL adds 100 to d[1]. */
static const struct crossing {
   const char *name, *declarations, *body;
   uint32_t expected;
} crossings[] = {
   {"buffer", "", "results[at] = 5; CALL results[at] += d[1];", 105},
   {"data", "", "d[at] = 7; CALL results[1] = d[at];", 107},
   {"push_constant_and_record", "",
    "d[1] = record + pushed; CALL results[1] = d[1] + record + pushed;", 302},
   {"descriptor", "layout(binding = 1) buffer Each { uint words[]; } each[1];",
    "each[at - 1].words[1] = 5; CALL each[at - 1].words[1] += d[1];", 105},
   {"doubles", "",
    "double third = double(at) / 3.0lf;"
    "CALL results[1] = uint(third * 3e9lf * d[1] / 100 + 0.5lf);",
    1000000000},
   {"relaxed", "",
    "mediump vec3 v = vec3(at, 2, 3) * 0.5;"
    "CALL mediump float s = v.x + v.z; results[1] = uint(s) + d[1];",
    102},
   {"vectors", "",
    "bvec3 is = equal(uvec3(at), uvec3(0, 1, 2)); u8vec3 c = u8vec3(at, at + 1, at + 2);"
    "u64vec4 w = u64vec4(at) << uvec4(1, 33, 34, 35); CALL "
    "results[1] = (is[d[1] - 99] ? 1000 : 0) + uint(c[d[1] - 98]) + uint(w[d[1] - 97] >> 32);",
    1011},
   {"loop", "",
    "results[at] = 0; for (uint i = 0; i < 3 * at; i++) {"
    "   results[at] += d[at]; CALL results[at] += d[at]; }",
    900},
};

TEST_EACH(a_call_is_crossed_by, crossings)
{
   struct gpu *gpu = tracer_open();
   char glsl[1024];
   snprintf(glsl, sizeof(glsl),
            "#define CALL executeCallableEXT(0, 1);\n%s" DATA "uint d[2];"
            "void main() { if (INDEX > 0) return;"
            "   d[1] = 0; uint at = atomicAdd(results[0], 1) + 1; %s }",
            row->declarations, row->body);
   for (size_t i = 0; i < COUNT_OF(shapes); i++) {
      struct tracer *tracer = create_in_shape(
         gpu, &shapes[i],
         (struct tracer_info){TRACER_GROUPS(
            {glsl}, {.callable = ARG "uint d[2]; void main() { d[1] += 100; }"}, NESTS)});
      CHECK_WORDS(tracer_run(gpu, tracer, NULL, 2, 1), 1, row->expected);
   }
   gpu_close(gpu);
}

#define TABLE(first) \
   "const uint table[] = {" first ", 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};"

TEST_EACH(each_shader_has_its_own_constant_tables, shapes)
{
   struct gpu *gpu = tracer_open();
   struct tracer *tracer = create_in_shape(
      gpu, row,
      (struct tracer_info){
         TRACER_GROUPS(
            {TABLE("1000") OUT "uint p; void main() { p = table[INDEX]; TRACE(1, 0, 0, INDEX);"
                               "   results[INDEX] = p + table[INDEX + 8]; }"},
            {.miss = TABLE("20000") IN "uint p; void main() { p += table[INDEX - 1]; }"},
            {.closest_hit = TABLE("300000") IN "uint p; void main() { p += table[INDEX]; }"},
            NESTS),
         .recursion = 1});
   CHECK_WORDS(tracer_run(gpu, tracer, build_scene(gpu), 2, 0), 301023, 20032);
   gpu_close(gpu);
}

/* Each level has an array of its own, and what it loads before its call must be there after. */
#define LEVEL(data, call)                                                 \
   "void main() { uint depth = " data ".x, own[80];"                      \
   "   for (uint i = 0; i < 80; i++) own[(i + pushed) % 80] = depth + i;" \
   "   if (depth > 1) { " data ".x--; " call "; }"                        \
   "   " data ".y = " data ".y * 3 + own[(INDEX + pushed) % 80] + depth; }"

static uint32_t
sum_of_levels(uint32_t depth, uint32_t index)
{
   return depth == 0 ? 0 : sum_of_levels(depth - 1, index) * 3 + 2 * depth + index % 80;
}

TEST(recursion_reaches_the_limit)
{
   struct gpu *gpu = tracer_open();
   VkPhysicalDeviceRayTracingPipelinePropertiesKHR limits = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR};
   vkGetPhysicalDeviceProperties2(
      gpu->physical,
      &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &limits});
   CHECK_EQ(limits.maxRayRecursionDepth, 31);

   static const char level[] = IN "uvec2 p;" LEVEL("p", "TRACE(1, 0, 0, (depth + INDEX) % 2)");
   struct tracer *tracer = tracer_create(
      gpu, &(struct tracer_info){
              TRACER_GROUPS({OUT "uvec2 p; void main() { p = uvec2(31 - INDEX % 31, 0);"
                                 "   TRACE(1, 0, 0, 0); results[INDEX] = p.y; }"},
                            {.miss = level}, {.closest_hit = level}),
              .recursion = 31});

   const struct gpu_buffer *results = tracer_run(gpu, tracer, build_scene(gpu), 200, 3);
   for (uint32_t i = 0; i < 200; i++)
      CHECK_EQ(results->words[i], sum_of_levels(31 - i % 31, i));
   gpu_close(gpu);
}

static VkDeviceSize
stack_of(struct gpu *gpu, const struct tracer *tracer, uint32_t group,
         VkShaderGroupShaderKHR shader)
{
   return GPU_PROC(gpu, vkGetRayTracingShaderGroupStackSizeKHR)(gpu->device, tracer->pipeline,
                                                                group, shader);
}

/* The second launch's stacks do not all fit in memory at once. */
TEST(callables_nest_as_deep_as_the_dynamic_stack)
{
   struct gpu *gpu = tracer_open();
   struct tracer *tracer = tracer_create(
      gpu, &(struct tracer_info){
              TRACER_GROUPS({DATA "uvec2 d; void main() { d = uvec2(1 + INDEX % pushed, 0);"
                                  "   executeCallableEXT(0, 1); results[INDEX] = d.y; }"},
                            {.callable = ARG "uvec2 d;" LEVEL("d", "executeCallableEXT(0, 1)")}),
              .has_dynamic_stack = true});
   const VkDeviceSize first_B = stack_of(gpu, tracer, 0, VK_SHADER_GROUP_SHADER_GENERAL_KHR);
   const VkDeviceSize level_B = stack_of(gpu, tracer, 1, VK_SHADER_GROUP_SHADER_GENERAL_KHR);
   CHECK(level_B >= 80 * sizeof(uint32_t) && level_B < 400);

   const uint32_t depths[] = {5, 300}, width = 400;
   for (size_t d = 0; d < COUNT_OF(depths); d++) {
      struct gpu_buffer *results = gpu_buffer(gpu, width * sizeof(uint32_t));
      const VkCommandBuffer cmd = gpu_begin(gpu);
      GPU_PROC(gpu, vkCmdSetRayTracingPipelineStackSizeKHR)(cmd, first_B + depths[d] * level_B);
      tracer_bind(gpu, cmd, tracer, NULL, results, depths[d]);
      tracer_launch(gpu, cmd, tracer, (VkExtent3D){width, 1, 1});
      gpu_finish(gpu, cmd);
      for (uint32_t i = 0; i < width; i++)
         CHECK_EQ(results->words[i], sum_of_levels(1 + i % depths[d], i));
   }
   gpu_close(gpu);
}

/* Both GLSL and C. CALL(x) is 3 * x + 1, from another shader. */
#define WINDING_PATHS                      \
   uint sum = seed;                        \
   uint64_t wide = seed + 4000000000u;     \
   uint16_t narrow = TO_16(seed * 1111u);  \
   bool is_odd = seed % 2u == 1u;          \
   for (uint i = 0u; i < seed % 5u; i++) { \
      if ((seed + i) % 3u == 0u)           \
         continue;                         \
      switch ((seed / 5u + i) % 4u) {      \
      case 0u:                             \
         sum += CALL(i);                   \
         break;                            \
      case 1u:                             \
         wide *= CALL(sum);                \
         is_odd = !is_odd;                 \
         break;                            \
      case 2u:                             \
         for (uint j = 0u; j < 3u; j++) {  \
            sum ^= CALL(sum + j);          \
            if (sum % 7u == 0u)            \
               return sum + narrow;        \
            if (sum % 5u == 0u)            \
               break;                      \
         }                                 \
      }                                    \
      if (is_odd && CALL(sum) % 11u == 0u) \
         break;                            \
      narrow += TO_16(sum);                \
   }                                       \
   do {                                    \
      sum = CALL(sum) / 2u;                \
   } while (sum % 4u == 1u && sum != 1u);  \
   return sum + narrow + TO_32(wide >> 32) + (is_odd ? 9u : 0u);

#define QUOTED(...)  #__VA_ARGS__
#define TEXT_OF(...) QUOTED(__VA_ARGS__)

static const char winding_paths_glsl[] = DATA
   "uint d; uint CALL(uint x) { d = x; executeCallableEXT(0, 1); return d; }\n"
   "#define TO_16 uint16_t\n#define TO_32 uint\n#define _Bool bool\n"
   "uint wind(uint seed) {" TEXT_OF(WINDING_PATHS) "}"
                                                   "void main() { results[INDEX] = wind(INDEX); }";

#define CALL(x) (3 * (x) + 1)
#define TO_16   (uint16_t)
#define TO_32   (uint32_t)

static uint32_t
wind(uint32_t seed)
{
   typedef uint32_t uint;
   WINDING_PATHS
}

TEST_EACH(a_call_returns_into_any_control_flow, shapes)
{
   struct gpu *gpu = tracer_open();
   struct tracer *tracer = create_in_shape(
      gpu, row,
      (struct tracer_info){TRACER_GROUPS(
         {winding_paths_glsl}, {.callable = ARG "uint d; void main() { d = 3 * d + 1; }"}, NESTS)});
   const struct gpu_buffer *results = tracer_run(gpu, tracer, NULL, 1000, 0);
   for (uint32_t i = 0; i < 1000; i++)
      CHECK_EQ(results->words[i], wind(i));
   gpu_close(gpu);
}

TEST_EACH(a_query_outlasts_a_call_and_subgroups_work, shapes)
{
   struct gpu *gpu = tracer_open();
   struct tracer *tracer = create_in_shape(
      gpu, row,
      (struct tracer_info){TRACER_GROUPS(
         {DATA
          "uint d; void main() { rayQueryEXT query; d = 0;"
          "   rayQueryInitializeEXT(query, scene, 0, 255, vec3(INDEX, 0, 0), 0, vec3(0, 0, 1), 50);"
          "   while (rayQueryProceedEXT(query)) executeCallableEXT(0, 1);"
          "   results[INDEX] = d; }"},
         {.callable = ARG "uint d; void main() {"
                          "   d += subgroupMin(INDEX) <= INDEX ? record : 1000000; }"},
         NESTS)});
   CHECK_WORDS(tracer_run(gpu, tracer, build_scene(gpu), 4, 0), 303, 0, 101, 0);
   gpu_close(gpu);
}

/* What is left is the launch id, and the search for each of three shaders. */
TEST(a_flat_kernel_costs_what_a_query_does)
{
   struct gpu *gpu = tracer_open();
   const VkPipelineCreateFlags flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
   const struct tracer *tracer = tracer_create(
      gpu,
      &(struct tracer_info){
         TRACER_GROUPS({OUT "uint p; void main() { TRACE(0, 0, 0, INDEX); results[INDEX] = p; }"},
                       {.miss = IN "uint p; void main() { p = 9; }"},
                       {.closest_hit = IN "uint p; void main() { p = gl_PrimitiveID; }"}),
         .recursion = 1, .flags = flags});
   const struct gpu_spirv spirv = gpu_compile(
      gpu,
      "#extension GL_EXT_ray_query : require\n"
      "THREADS(64) WORDS(1, results) layout(binding = 0) uniform accelerationStructureEXT scene;"
      "void main() { rayQueryEXT q;"
      "   rayQueryInitializeEXT(q, scene, 513, 255, vec3(ID, 0, 0), 0.5, vec3(0, 0, 1), 50);"
      "   while (rayQueryProceedEXT(q));"
      "   results[ID] = rayQueryGetIntersectionTypeEXT(q, true) == 0"
      "      ? 9 : rayQueryGetIntersectionPrimitiveIndexEXT(q, true); }");
   const struct gpu_kernel *query =
      gpu_kernel(gpu, &(struct gpu_kernel_info){spirv, .layout = tracer->layout, .flags = flags});
   const struct gpu_kernel kernel = {tracer->pipeline};

   const uint64_t ours = gpu_statistic(gpu, &kernel, "Instructions");
   const uint64_t querys = gpu_statistic(gpu, query, "Instructions");
   printf("# %u instructions, and the query %u\n", (unsigned)ours, (unsigned)querys);
   CHECK(ours <= querys + 80);
   CHECK_EQ(gpu_statistic(gpu, &kernel, "Spills"), 0);
   CHECK_EQ(gpu_statistic(gpu, &kernel, "Loops"), gpu_statistic(gpu, query, "Loops"));
   CHECK_EQ(gpu_statistic(gpu, &kernel, "Scratch bytes"),
            gpu_statistic(gpu, query, "Scratch bytes"));
   gpu_close(gpu);
}

TEST(a_library_keeps_its_handles_when_linked)
{
   struct gpu *gpu = tracer_open();
   const struct tracer *inner = tracer_create(
      gpu,
      &(struct tracer_info){TRACER_GROUPS({.closest_hit = TRIANGLE_HIT},
                                          {.closest_hit = BOX_HIT, .intersection = BOX_SHADER}),
                            .recursion = 1, .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR});
   const struct tracer *outer = tracer_create(
      gpu, &(struct tracer_info){TRACER_GROUPS({.miss = MISS}), .recursion = 1,
                                 .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, .library = inner});
   const struct tracer *whole = tracer_create(
      gpu, &(struct tracer_info){TRACER_GROUPS({TRACE_ONCE}), .recursion = 1, .library = outer});

   for (uint32_t group = 0; group < inner->group_count; group++) {
      uint8_t handles[2][TRACER_RECORD_B] = {0};
      tracer_get_handle(gpu, inner, group, handles[0]);
      tracer_get_handle(gpu, whole, 2 + group, handles[1]);
      CHECK_BYTES(handles[1], handles[0], TRACER_RECORD_B);
   }
   CHECK_WORDS(tracer_run(gpu, whole, build_scene(gpu), 4, 0), 102040, 151, 10311237, 151);
   gpu_close(gpu);
}

TEST(a_saved_cache_spares_the_compilation)
{
   struct gpu *gpu = tracer_open();
   VkPipelineCacheCreateInfo cache = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
   struct tracer_info info = {TRACER_GROUPS({TRACE_ONCE}, {.miss = MISS}), .recursion = 1,
                              .flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT,
                              .cache = GPU_CREATE(gpu, PipelineCache, &cache)};
   CHECK_EQ(tracer_create(gpu, &info)->result, VK_PIPELINE_COMPILE_REQUIRED);

   const VkPipelineCreateFlags never_compiles = info.flags;
   info.flags = 0;
   CHECK_EQ(tracer_create(gpu, &info)->feedback.flags, VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT);

   CHECK_VK(vkGetPipelineCacheData(gpu->device, info.cache, &cache.initialDataSize, NULL));
   void *data = gpu_own(gpu, cache.initialDataSize, NULL);
   CHECK_VK(vkGetPipelineCacheData(gpu->device, info.cache, &cache.initialDataSize, data));
   cache.pInitialData = data;
   info.cache = GPU_CREATE(gpu, PipelineCache, &cache);
   info.flags = never_compiles;

   const struct tracer *tracer = tracer_create(gpu, &info);
   CHECK_VK(tracer->result);
   CHECK(tracer->feedback.flags & VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT);
   CHECK_WORDS(tracer_run(gpu, tracer, build_scene(gpu), 2, 1), 0, 151);
   gpu_close(gpu);
}

/* RAY_SHADERS=N measures how the time grows. Each shader has a table in the constant data. */
TEST_EACH(hundreds_of_shaders_are_told_apart, shapes)
{
   const uint32_t count = strtoul(getenv("RAY_SHADERS") ?: "200", NULL, 0);
   struct gpu *gpu = tracer_open();
   struct tracer_group *groups = gpu_own(gpu, (count + 2) * sizeof(*groups), NULL);
   groups[0].ray_generation =
      DATA "uint d; void main() { d = pushed; executeCallableEXT(INDEX, 1); results[INDEX] = d; }";
   for (uint32_t i = 1; i <= count; i++) {
      groups[i].callable =
         "layout(constant_id = 0) const uint own = 0;" ARG
         "uint d; const uint table[20] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 3};"
         "void main() { d = table[d] * own * 10000 + record + results[INDEX]; }";
      groups[i].specialization = i;
   }
   groups[count + 1] = (struct tracer_group)NESTS;

   const clock_t start = clock();
   struct tracer *tracer = create_in_shape(gpu, row, (struct tracer_info){groups, count + 2});
   printf("# %u shaders took %.2f s\n", count, (double)(clock() - start) / CLOCKS_PER_SEC);

   const struct gpu_buffer *results = tracer_run(gpu, tracer, NULL, count, 19);
   for (uint32_t i = 1; i <= count; i++)
      CHECK_EQ(results->words[i - 1], 3 * i * 10000 + 100 + i);
   gpu_close(gpu);
}

static const struct launch large_launches[] = {
   {"picture", {3840, 2160, 1}},
   {"row", {(1 << 24) + 3, 1, 1}},
};

/* Under the kernel's own timeout, on the slowest chip. One invocation in 4,099 traces. */
TEST_EACH(a_large_launch_is_cut, large_launches)
{
   gpu_model_flags("soc=a523,timeout=500");
   struct gpu *gpu = tracer_open();
   struct tracer *tracer = tracer_create(
      gpu, &(struct tracer_info){
              TRACER_GROUPS({OUT "uint p; void main() {"
                                 "   uint at = gl_LaunchIDEXT.y * gl_LaunchSizeEXT.x + INDEX;"
                                 "   if (at % 4099 != 0) return;"
                                 "   p = at; TRACE(1, 0, 0, at & 1); results[at / 4099] += p; }"},
                            {.miss = MISS}, {.closest_hit = TRIANGLE_HIT}),
              .recursion = 1});
   const struct scene_structure *top = build_scene(gpu);
   struct gpu_buffer *results = gpu_buffer(gpu, 5000 * sizeof(uint32_t));

   const VkCommandBuffer cmd = gpu_begin(gpu);
   tracer_bind(gpu, cmd, tracer, top, results, 0);
   tracer_launch(gpu, cmd, tracer, row->size);
   gpu_finish(gpu, cmd);

   for (uint32_t i = 0, at = 0; i < 5000; i++, at += 4099)
      CHECK_EQ(results->words[i],
               at < row->size.width * row->size.height ? at + (at & 1 ? 151 : 102040) : 0);
   gpu_close(gpu);
}
