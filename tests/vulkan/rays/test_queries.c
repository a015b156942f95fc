/* SPDX-License-Identifier: MIT */
/* Ray queries, against a search of every primitive on the CPU. */

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "compiler/spirv/spirv.h"
#include "tests/vulkan/drawing.h"
#include "tests/vulkan/rays/world.h"

#define GROUP_SIZE 64

static const char one_each[] = "THREADS(64) void main() { answer(ID); }";
static const struct world_info small_world = {1, 40, 12, 0.4f, 2};

static const char *
with_world(struct gpu *gpu, const char *before, const char *after)
{
   const size_t size_B = strlen(before) + strlen(world_glsl) + strlen(after) + 1;
   char *glsl = gpu_own(gpu, size_B, NULL);
   snprintf(glsl, size_B, "%s%s%s", before, world_glsl, after);
   return glsl;
}

static void
run(struct gpu *gpu, const struct world_trial *trial, const char *main, uint32_t rays_each)
{
   gpu_run(gpu, gpu_glsl(gpu, with_world(gpu, "", main)), &trial->bindings,
           trial->count / GROUP_SIZE / rays_each);
}

static const struct {
   const char *name;
   struct world_info info;
   uint32_t ray_count;
   bool is_deep;
} worlds[] = {
   {"one_instance", {2, 2, 1, 2, 0}, 1024},
   {"sparse", {3, 300, 30, 0.12f, 5}, 2048},
   {"crowded", {4, 60, 40, 0.7f, 1}, 1024},
   {"meshes_600_levels_deep", {5, 300, 3, 1, 1}, 256, true},
   {"both_levels_deep", {6, 40, 120, 1, 0.5f}, 64, true},
};

TEST_EACH(rays_find_what_a_search_does, worlds)
{
   struct gpu *gpu = world_open();
   struct world *world = world_create(gpu, &row->info);
   if (row->is_deep)
      world_deepen(world);

   const struct world_trial trial = world_trial(gpu, world, row->ray_count);
   run(gpu, &trial, one_each, 1);
   CHECK(world_check(&trial) > trial.count / 20);
   gpu_close(gpu);
}

#define FOUR_QUERIES(declaration, query)                                             \
   "THREADS(64) " declaration " void main() {\n"                                     \
   "   uint count = rays.length() / 256 * 4, turn = ID;\n"                           \
   "   for (uint i = 0; i < count; i++) begin(" query "(i), 4 * ID + i);\n"          \
   "   for (uint left = 15; left != 0; turn++) {\n"                                  \
   "      uint i = turn % 4;\n"                                                      \
   "      if ((left >> i & 1) == 0) continue;\n"                                     \
   "      if (rayQueryProceedEXT(" query "(i))) decide(" query "(i), 4 * ID + i);\n" \
   "      else left -= 1 << i;\n"                                                    \
   "   }\n"                                                                          \
   "   for (uint i = 0; i < count; i++) finish(" query "(i), 4 * ID + i);\n"         \
   "}"

static const struct {
   const char *name, *main;
} ways[] = {
   {"an_array_by_turns", FOUR_QUERIES("rayQueryEXT all[4];\n#define AT(i) all[i]\n", "AT")},
   {"an_array_of_arrays",
    FOUR_QUERIES("rayQueryEXT all[2][2];\n#define AT(i) all[i / 2][i % 2]\n", "AT")},
   {"one_inside_another", "THREADS(64) void main() {\n"
                          "   rayQueryEXT outer;\n"
                          "   begin(outer, 4 * ID);\n"
                          "   for (uint i = 1; ; i++) {\n"
                          "      bool goes_on = rayQueryProceedEXT(outer);\n"
                          "      if (i < 4) answer(4 * ID + i);\n"
                          "      if (goes_on) decide(outer, 4 * ID); else if (i >= 4) break;\n"
                          "   }\n"
                          "   finish(outer, 4 * ID);\n"
                          "}"},
   {"a_copy_goes_on_alone",
    "spirv_instruction(id = 63)\n"
    "void copy(spirv_by_reference rayQueryEXT to, spirv_by_reference rayQueryEXT from);\n"
    "THREADS(64) void main() {\n"
    "   rayQueryEXT first, second;\n"
    "   for (uint i = 4 * ID; i < 4 * ID + 4; i++) {\n"
    "      begin(first, i);\n"
    "      if (rayQueryProceedEXT(first)) decide(first, i);\n"
    "      copy(second, first);\n"
    "      while (rayQueryProceedEXT(first)) {}\n"
    "      while (rayQueryProceedEXT(second)) decide(second, i);\n"
    "      finish(second, i);\n"
    "   }\n"
    "}"},
   {"ended_and_begun_again", "THREADS(64) void main() {\n"
                             "   rayQueryEXT query;\n"
                             "   for (uint i = 4 * ID; i < 4 * ID + 4; i++) {\n"
                             "      begin(query, i);\n"
                             "      if (rayQueryProceedEXT(query)) rayQueryTerminateEXT(query);\n"
                             "      if (rayQueryProceedEXT(query)) return;\n"
                             "      begin(query, i);\n"
                             "      while (rayQueryProceedEXT(query)) decide(query, i);\n"
                             "      finish(query, i);\n"
                             "   }\n"
                             "}"},
};

TEST_EACH(queries_keep_apart, ways)
{
   struct gpu *gpu = world_open();
   const struct world_trial trial =
      world_trial(gpu, world_create(gpu, &small_world), 4 * GROUP_SIZE);
   run(gpu, &trial, row->main, 4);
   CHECK(world_check(&trial) > trial.count / 10);
   gpu_close(gpu);
}

TEST(each_lane_takes_a_descriptor_of_its_own_or_a_null_one)
{
   struct gpu *gpu = world_open();
   const struct world *world = world_create(gpu, &small_world);
   const struct world_trial trial = world_trial(gpu, world, 256);
   for (uint32_t i = 0; i < trial.count; i++)
      trial.rays[i].structure = i * i % 3;

   const VkDescriptorType buffer = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
   const VkDescriptorSetLayout layout = gpu_set_layout(
      gpu, &(struct gpu_set_info){{{buffer, 1},
                                   {buffer, 1},
                                   {buffer, 1},
                                   {VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 3}}});
   const VkDescriptorSet set = scene_set(gpu, layout);
   for (uint32_t i = 0; i < 3; i++) {
      gpu_write(gpu, (struct gpu_slot){set, i}, buffer, GPU_WHOLE(trial.bindings.buffers[i]));
      scene_write(gpu, (struct gpu_slot){set, 3, i}, i == 1 ? world->top : NULL);
   }

   const char *glsl = with_world(gpu,
                                 "#extension GL_EXT_ray_query : require\n"
                                 "layout(binding = 3) uniform accelerationStructureEXT scenes[3];\n"
                                 "#define STRUCTURE(ray) scenes[nonuniformEXT(ray.structure.x)]\n",
                                 "THREADS(256) void main() { answer(ID); }");
   const struct gpu_kernel_info info = {gpu_compile(gpu, glsl),
                                        .layout = gpu_pipeline_layout(gpu, 1, &layout)};
   gpu_run_set(gpu, gpu_kernel(gpu, &info), set);
   CHECK(world_check(&trial) > trial.count / 20);
   gpu_close(gpu);
}

#define PATCH_LEVELS "gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner = float[](1, 1);"
#define EVALUATION   "layout(isolines, point_mode) in;\n"

static const struct {
   const char *name;
   enum gpu_stage stage;
   const char *main;
} stages[] = {
   {"vertex", GPU_VERTEX, "void main() { point(gl_VertexIndex, 0); answer(gl_VertexIndex); }"},
   {"control", GPU_CONTROL,
    "layout(vertices = 1) out; void main() { " PATCH_LEVELS " answer(gl_PrimitiveID); }"},
   {"evaluation", GPU_EVALUATION,
    EVALUATION "void main() { point(0, 0); if (gl_TessCoord.x == 0) answer(gl_PrimitiveID); }"},
   {"geometry", GPU_GEOMETRY,
    "layout(points) in; layout(points, max_vertices = 1) out;\n"
    "void main() { point(0, 0); EmitVertex(); answer(gl_PrimitiveIDIn); }"},
   {"fragment", GPU_FRAGMENT,
    "OUT(uint) void main() { color = 1; answer(uint(gl_FragCoord.y) * 16 + uint(gl_FragCoord.x)); }"},
};

static const char one_point_each[] = "void main() { point(gl_VertexIndex, 0); }";

static const struct gpu_buffer *
draw_points(struct gpu *gpu, const struct world_trial *trial, const struct gpu_painter_info *info)
{
   const struct gpu_canvas *canvas = gpu_canvas(gpu, &(struct gpu_canvas_info){{16, 16}});
   const struct gpu_painter *painter = gpu_painter(gpu, canvas, info);
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_pass(cmd, canvas, GPU_CLEAR);
   gpu_use(cmd, painter);
   gpu_use_set(cmd, painter, gpu_painter_set(gpu, painter, &trial->bindings));
   vkCmdDraw(cmd, trial->count, 1, 0, 0);
   vkCmdEndRendering(cmd);
   return gpu_finish_canvas(gpu, cmd, canvas);
}

TEST_EACH(a_query_runs_in_the_stage, stages)
{
   struct gpu *gpu = world_open();
   const struct world_trial trial = world_trial(gpu, world_create(gpu, &small_world), 16 * 16);

   const char *glsl[GPU_STAGE_COUNT] = {one_point_each, "OUT(uint) void main() { color = 1; }"};
   struct gpu_draw_state state = {VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
   if (row->stage == GPU_CONTROL || row->stage == GPU_EVALUATION) {
      glsl[GPU_CONTROL] = "layout(vertices = 1) out; void main() { " PATCH_LEVELS " }";
      glsl[GPU_EVALUATION] = EVALUATION "void main() { point(0, 0); }";
      state = (struct gpu_draw_state){VK_PRIMITIVE_TOPOLOGY_PATCH_LIST, .patch_size = 1};
   }
   glsl[row->stage] = with_world(gpu, "", row->main);

   struct gpu_painter_info info = {glsl[GPU_VERTEX], glsl[GPU_FRAGMENT], state,
                                   .evaluation = glsl[GPU_EVALUATION],
                                   .geometry = glsl[GPU_GEOMETRY]};
   info.control = glsl[GPU_CONTROL];
   draw_points(gpu, &trial, &info);
   CHECK(world_check(&trial) > trial.count / 10);
   gpu_close(gpu);
}

/* A point covers one pixel of its quad, so the neighbour's distance comes from a helper. */
TEST(helpers_trace_their_rays_too)
{
   struct gpu *gpu = world_open();
   const struct world_trial trial = world_trial(gpu, world_create(gpu, &small_world), 16 * 16);
   for (uint32_t i = 0; i < trial.count; i++)
      trial.rays[i].flags = SpvRayFlagsOpaqueKHRMask | SpvRayFlagsSkipAABBsKHRMask;

   const char *fragment = with_world(
      gpu, "",
      "OUT(uint) void main() {\n"
      "   Ray ray = rays[uint(gl_FragCoord.y) * 16 + uint(gl_FragCoord.x)];\n"
      "   rayQueryEXT query;\n"
      "   rayQueryInitializeEXT(query, STRUCTURE(ray), ray.flags, ray.mask, ray.origin, ray.t_min,\n"
      "                         ray.direction, ray.t_max);\n"
      "   rayQueryProceedEXT(query);\n"
      "   color = floatBitsToUint(dFdxFine(GET(Type, true) != 0 ? GET(T, true) : 0));\n"
      "}");
   const float *slopes =
      draw_points(gpu, &trial, &(struct gpu_painter_info){one_point_each, fragment})->floats;

   run(gpu, &trial, one_each, 1);
   CHECK(world_check(&trial) > trial.count / 10);
   for (uint32_t i = 0; i < trial.count; i++) {
      const struct world_answer *left = &trial.answers[i & ~1u], *right = left + 1;
      CHECK_NEAR(slopes[i], (right->kind ? right->t : 0) - (left->kind ? left->t : 0), 1e-6);
   }
   gpu_close(gpu);
}

enum {
   SHEET_SQUARES = 24,
   SHEET_POINTS = SHEET_SQUARES + 1,
   SHEET_TRIANGLES = 2 * SHEET_SQUARES * SHEET_SQUARES,
};

static const struct sheet {
   const char *name;
   float scale, offset;
   float roughness; /* with none, many rays meet an edge exactly */
   float lean, distance;
} sheets[] = {
   {"even_and_straight_on", 1, 0, 0, 0, 4},
   {"even_and_at_a_slant", 1, 0, 0, 0.5f, 4},
   {"rough", 0.37f, 0.1f, 0.2f, 0.6f, 5},
   {"tiny", 1e-6f, 0, 0.2f, 0.6f, 5},
   {"huge", 1e9f, 0, 0.2f, 0.6f, 5},
   {"far_from_the_origin", 1, 30000, 0.2f, 0.6f, 5},
   {"seen_from_afar", 1, 0, 0.2f, 0.6f, 100000},
};

static float
random_step(uint64_t *seed)
{
   return (float)(check_random(seed) % 9) / 4 - 1;
}

static VkDeviceAddress
build_sheet(struct gpu *gpu, const struct sheet *sheet, float points[][SHEET_POINTS][3])
{
   uint64_t seed = 7;
   for (unsigned i = 0; i < SHEET_POINTS * SHEET_POINTS; i++) {
      const unsigned place[3] = {i % SHEET_POINTS, i / SHEET_POINTS};
      for (unsigned axis = 0; axis < 3; axis++) {
         points[place[1]][place[0]][axis] =
            ((float)place[axis] + sheet->roughness * random_step(&seed)) * sheet->scale +
            sheet->offset;
      }
   }

   static const unsigned corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
   static float vertices[3 * SHEET_TRIANGLES][3];
   for (unsigned i = 0; i < COUNT_OF(vertices); i++) {
      const unsigned *corner = corners[i % 6], square = i / 6;
      memcpy(vertices[i],
             points[square / SHEET_SQUARES + corner[1]][square % SHEET_SQUARES + corner[0]],
             sizeof(vertices[i]));
   }

   const VkAccelerationStructureInstanceKHR instance =
      scene_instance(scene_triangles(gpu, vertices, SHEET_TRIANGLES,
                                     VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR),
                     0, 0, 0);
   return scene_instances(gpu, &instance, 1)->address;
}

TEST_EACH(a_ray_at_an_edge_or_a_vertex_hits_once, sheets)
{
   struct gpu *gpu = world_open();
   static float points[SHEET_POINTS][SHEET_POINTS][3];
   const VkDeviceAddress structure = build_sheet(gpu, row, points);
   const struct world_trial trial = world_trial(gpu, world_create(gpu, &worlds[0].info), 4096);

   uint64_t seed = 8;
   for (uint32_t i = 0; i < trial.count; i++) {
      const unsigned x = 1 + check_random(&seed) % (SHEET_SQUARES - 2);
      const unsigned y = 1 + check_random(&seed) % (SHEET_SQUARES - 2);
      const float *from = points[y][x], *to = points[y + i / 2 % 2][x + i % 2];
      struct world_ray *ray = &trial.rays[i];
      *ray = (struct world_ray){.t_max = INFINITY, WORLD_ONLY_COUNTS, 1, structure};
      for (unsigned axis = 0; axis < 3; axis++) {
         const float step = axis < 2 ? row->lean * random_step(&seed) : i & 4 ? 1 : -1;
         ray->direction[axis] = step * row->scale;
         ray->origin[axis] = (from[axis] + to[axis]) / 2 - row->distance * ray->direction[axis];
      }
   }

   run(gpu, &trial, one_each, 1);
   for (uint32_t i = 0; i < trial.count; i++)
      CHECK_MSG(trial.answers[i].count == 1, "ray %u has %u hits", i, trial.answers[i].count);
   gpu_close(gpu);
}

TEST(flat_and_endless_boxes_are_found_along_their_faces)
{
   static const VkAabbPositionsKHR boxes[] = {
      {0, 0, 0, 0, 1, 1}, {0, 0, 5, 0, 0, 5}, {-FLT_MAX, 1, -FLT_MAX, FLT_MAX, 1, FLT_MAX}, {NAN}};
   static const struct {
      struct world_ray ray;
      uint32_t count;
   } rows[] = {
      {{{0, 0, -1}, 0.5f, {0, 0, 1}, 9}, 2},   {{{0, 0, -1}, 0.5f, {-0.0f, -0.0f, 1}, 9}, 2},
      {{{0, 1, -1}, 0.5f, {0, 0, 1}, 9}, 2},   {{{0, 0, -1}, 0, {0, 0, 1}, 1}, 1},
      {{{0.001f, 0, -1}, 0, {0, 0, 1}, 9}, 0}, {{{1e6f, 0, 1e6f}, 0, {0, 1, 0}, 9}, 1},
      {{{NAN, NAN, NAN}, 0, {0, 0, 1}, 9}, 0},
   };

   struct gpu *gpu = world_open();
   const VkAccelerationStructureInstanceKHR instance =
      scene_instance(scene_aabbs(gpu, boxes, COUNT_OF(boxes), 0), 0, 0, 0);
   const VkDeviceAddress structure = scene_instances(gpu, &instance, 1)->address;
   const struct world_trial trial =
      world_trial(gpu, world_create(gpu, &worlds[0].info), GROUP_SIZE);
   for (size_t i = 0; i < COUNT_OF(rows); i++) {
      trial.rays[i] = rows[i].ray;
      trial.rays[i].flags = WORLD_ONLY_COUNTS;
      trial.rays[i].cull_mask = 1;
      trial.rays[i].structure = structure;
   }

   run(gpu, &trial, one_each, 1);
   for (size_t i = 0; i < COUNT_OF(rows); i++)
      CHECK_MSG(trial.answers[i].count == rows[i].count, "ray %zu meets %u boxes", i,
                trial.answers[i].count);
   gpu_close(gpu);
}

static uint64_t
instructions_with_flags(struct gpu *gpu, const char *flags)
{
   char main[512];
   snprintf(
      main, sizeof(main),
      "THREADS(64) void main() {\n"
      "   Ray ray = rays[ID];\n"
      "   rayQueryEXT query;\n"
      "   rayQueryInitializeEXT(query, STRUCTURE(ray), %s, 255, ray.origin, 0, ray.direction, 9);\n"
      "   rayQueryProceedEXT(query);\n"
      "   answers[ID].kind = GET(Type, true);\n"
      "}",
      flags);
   const struct gpu_kernel *kernel = gpu_glsl(gpu, with_world(gpu, "", main));
   CHECK_EQ(gpu_statistic(gpu, kernel, "Spills"), 0);
   return gpu_statistic(gpu, kernel, "Instructions");
}

TEST(constant_flags_leave_out_what_they_rule_out)
{
   struct gpu *gpu = world_open();
   const uint64_t any = instructions_with_flags(gpu, "ray.flags");
   const uint64_t opaque = instructions_with_flags(gpu, "gl_RayFlagsOpaqueEXT");
   CHECK(opaque + 30 < any);
   CHECK(instructions_with_flags(gpu, "gl_RayFlagsOpaqueEXT | 0x200") + 30 < opaque);
   CHECK(instructions_with_flags(gpu, "gl_RayFlagsOpaqueEXT | 0x100") + 80 < opaque);
   gpu_close(gpu);
}
