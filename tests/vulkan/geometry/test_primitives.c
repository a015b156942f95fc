/* SPDX-License-Identifier: MIT */
/* What the rasteriser lacks: polygon modes, cull distances, viewports and a primitive's id. */

#include "tests/vulkan/geometry/counting.h"

#define WRITES_VALUE "OUT(uint) VARYING(uint) void main() { color = value; }"

static void
check_each_build(VkExtent2D extent, const struct gpu_painter_info *info, uint32_t vertices,
                 const uint32_t *expected)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = gpu_canvas(gpu, &(struct gpu_canvas_info){extent});
   GPU_EACH_BUILD(gpu, painter, gpu_painter(gpu, canvas, info)) {
      VkCommandBuffer secondary = gpu_begin_secondary_pass(gpu, canvas);
      gpu_use(secondary, painter);
      vkCmdDraw(secondary, vertices, 1, 0, 0);
      CHECK_VK(vkEndCommandBuffer(secondary));

      VkCommandBuffer cmd = gpu_begin(gpu);
      gpu_begin_pass(
         cmd, canvas,
         &(struct gpu_pass){VK_ATTACHMENT_LOAD_OP_CLEAR,
                            .flags = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT});
      vkCmdExecuteCommands(cmd, 2, (VkCommandBuffer[]){secondary, secondary});
      vkCmdEndRendering(cmd);
      gpu_finish_canvas(gpu, cmd, canvas);
      gpu_check_pixels(canvas, expected);
   }
   gpu_close(gpu);
}

/* Two triangles that face opposite ways. Each shows its first vertex's number, and 10 if in front.
 */
static const struct {
   const char *name;
   VkPolygonMode mode;
   VkCullModeFlags culls;
   uint32_t pixels[3 * 7];
} outlines[] = {
   {"points", VK_POLYGON_MODE_POINT, 0, {1, 0, 1, 0, 14, 0, 14, 0,  0, 0, 0,
                                         0, 0, 0, 1, 0,  0, 0,  14, 0, 0}},
   {"culled_points", VK_POLYGON_MODE_POINT, VK_CULL_MODE_BACK_BIT, {0, 0, 0, 0, 14, 0, 14,
                                                                    0, 0, 0, 0, 0,  0, 0,
                                                                    0, 0, 0, 0, 14, 0, 0}},
   {"lines", VK_POLYGON_MODE_LINE, 0, {1,  1,  1, 0, 14, 14, 14, 1,  1, 0, 0,
                                       14, 14, 0, 1, 0,  0,  0,  14, 0, 0}},
};

TEST_EACH(polygons_keep_their_facing_and_flat_values, outlines)
{
   const VkPipelineRasterizationStateCreateInfo raster = {
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .polygonMode = row->mode,
      .cullMode = row->culls, .lineWidth = 1};
   const struct gpu_painter_info info = {
      "VARYING(uint) const vec2 corners[] = {{0.4, 0.4}, {2.6, 0.4}, {0.4, 2.6}};\n"
      "void main() {\n"
      "   vec2 corner = corners[gl_VertexIndex % 3];\n"
      "   vertex(gl_VertexIndex < 3 ? corner : corner.yx + vec2(4, 0), 0);\n"
      "   gl_Position *= gl_VertexIndex + 1; gl_PointSize = 1; value = gl_VertexIndex + 1;\n"
      "}",
      "OUT(uint) VARYING(uint) void main() { color = value + (gl_FrontFacing ? 10 : 0); }",
      {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, .raster = &raster}};
   check_each_build((VkExtent2D){7, 3}, &info, 6, row->pixels);
}

/* The depth is 1/4 along the top edge, and grows by 1/16 with each row. Values are in 64ths. */
static const struct {
   const char *name;
   VkPolygonMode mode;
   float factor, clamp;
   uint32_t pixels[3];
} biases[] = {
   {"lines", VK_POLYGON_MODE_LINE, 2, 0, {24, 24, 24}},
   {"points", VK_POLYGON_MODE_POINT, -1, 0, {12, 0, 0}},
   {"clamped", VK_POLYGON_MODE_LINE, 2, 1 / 32.0f, {18, 18, 18}},
   {"not_clipped", VK_POLYGON_MODE_POINT, 100, 0, {64, 0, 0}},
};

TEST_EACH(an_outline_is_biased_by_the_slope_of_its_polygon, biases)
{
   const VkPipelineRasterizationStateCreateInfo raster = {
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .polygonMode = row->mode,
      .depthBiasEnable = true,
      .depthBiasClamp = row->clamp,
      .depthBiasSlopeFactor = row->factor,
      .lineWidth = 1};
   const struct gpu_painter_info info = {
      "const vec2 corners[] = {{0.4, 0.5}, {8.4, 0.5}, {8.4, 8.5}};\n"
      "void main() {\n"
      "   vertex(corners[gl_VertexIndex], gl_VertexIndex == 2 ? 0.75 : 0.25);\n"
      "   gl_Position *= gl_VertexIndex + 1; gl_PointSize = 1;\n"
      "}",
      "OUT(uint) void main() { color = uint(gl_FragCoord.z * 64 + 0.5); }",
      {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, .raster = &raster}};
   check_each_build((VkExtent2D){3, 1}, &info, 3, row->pixels);
}

TEST(a_line_is_culled_if_one_distance_is_negative_at_both_ends)
{
   const struct gpu_painter_info info = {
      "out float gl_CullDistance[2];\n"
      "const vec2 distances[] = {{1, 1}, {-1, 1}, {-1, -1}, {1, -1}, {-1, 1}};\n"
      "void main() {\n"
      "   vertex(vec2(gl_VertexIndex, 0.5), 0);\n"
      "   gl_CullDistance = float[](distances[gl_VertexIndex].x, distances[gl_VertexIndex].y);\n"
      "}",
      "OUT(uint) in float gl_CullDistance[2];\n"
      "void main() { color = 10 * gl_PrimitiveID + uint(gl_CullDistance[1] + 2.5); }",
      {VK_PRIMITIVE_TOPOLOGY_LINE_STRIP}};
   check_each_build((VkExtent2D){4, 1}, &info, 5, (uint32_t[]){3, 0, 0, 32});
}

TEST(a_fragment_knows_its_primitive)
{
   const struct gpu_painter_info info = {"void main() { point(3 - gl_VertexIndex, 0); }",
                                         "OUT(uint) void main() { color = gl_PrimitiveID + 1; }"};
   check_each_build((VkExtent2D){4, 1}, &info, 4, (uint32_t[]){4, 3, 2, 1});
}

TEST(adjacent_vertices_are_skipped_with_no_geometry_shader)
{
   const struct gpu_painter_info info = {
      "VARYING(uint) void main() { vertex(vec2(gl_VertexIndex, 0.5), 0); value = gl_VertexIndex; }",
      WRITES_VALUE,
      {VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY}};
   check_each_build((VkExtent2D){5, 1}, &info, 5, (uint32_t[]){0, 1, 2, 0, 0});
}

TEST(each_primitive_has_its_own_viewport)
{
   VkViewport viewports[16];
   uint32_t expected[16];
   for (uint32_t i = 0; i < 16; i++) {
      viewports[i] = (VkViewport){(float)(15 - i), 0, 1, 1, 0, 1};
      expected[15 - i] = 101 * i;
   }
   const struct gpu_painter_info info = {
      "VARYING(uint) void main() {\n"
      "   gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 3; value = gl_ViewportIndex = gl_VertexIndex;\n"
      "}",
      "OUT(uint) VARYING(uint) void main() { color = value + 100 * gl_ViewportIndex; }",
      {.viewport = viewports, .viewport_count = 16}};
   check_each_build((VkExtent2D){16, 1}, &info, 16, expected);
}

TEST(primitives_stay_in_order_where_viewports_overlap)
{
   const VkViewport viewports[] = {{0, 0, 3, 1, 0, 1}, {1, 0, 3, 1, 0, 1}};
   const struct gpu_painter_info info = {
      "VARYING(uint) void main() {\n"
      "   const uint pixels[] = {1, 1, 2, 2, 0, 3}, chosen[] = {0, 1, 1, 0, 0, 1};\n"
      "   gl_ViewportIndex = int(chosen[gl_VertexIndex]); value = gl_VertexIndex + 1; gl_PointSize = 1;\n"
      "   gl_Position = vec4((pixels[gl_VertexIndex] - chosen[gl_VertexIndex] + 0.5) / 1.5 - 1, 0, 0, 1);\n"
      "}",
      WRITES_VALUE,
      {.viewport = viewports, .viewport_count = 2}};
   check_each_build((VkExtent2D){4, 1}, &info, 6, (uint32_t[]){5, 2, 4, 6});
}

/* Each reads its neighbour's output, in another warp if the patch is large. */
static const struct {
   const char *name, *control;
   uint32_t sum;
} patches[] = {
#define CONTROL(count)                                                         \
   "layout(vertices = " #count ") out; layout(location = 0) out uint own[];\n" \
   "layout(location = 1) out uint next[];\n"                                   \
   "void main() {\n"                                                           \
   "   own[gl_InvocationID] = gl_InvocationID + gl_PrimitiveID; barrier();\n"  \
   "   next[gl_InvocationID] = own[" #count " - 1 - gl_InvocationID];\n"       \
   "   gl_TessLevelOuter = float[](1, 1, 1, 1);\n"                             \
   "}"
/* The same through a Workgroup variable, which GLSL cannot express. */
#define SHARING(count)                                                                       \
   "OpCapability Tessellation OpMemoryModel Logical GLSL450\n"                               \
   "OpEntryPoint TessellationControl %main \"main\" %id %patch %next %levels %own\n"         \
   "OpExecutionMode %main OutputVertices " #count "\n"                                       \
   "OpDecorate %id BuiltIn InvocationId OpDecorate %patch BuiltIn PrimitiveId\n"             \
   "OpDecorate %levels BuiltIn TessLevelOuter OpDecorate %levels Patch\n"                    \
   "OpDecorate %next Location 1\n"                                                           \
   "%void = OpTypeVoid %fn = OpTypeFunction %void %u = OpTypeInt 32 0 %f = OpTypeFloat 32\n" \
   "%c1 = OpConstant %u 1 %c2 = OpConstant %u 2 %c4 = OpConstant %u 4\n"                     \
   "%order = OpConstant %u 0x108 %count = OpConstant %u " #count " %one = OpConstant %f 1\n" \
   "%us = OpTypeArray %u %count %fs = OpTypeArray %f %c4\n"                                  \
   "%ones = OpConstantComposite %fs %one %one %one %one\n"                                   \
   "%in_u = OpTypePointer Input %u %out_u = OpTypePointer Output %u\n"                       \
   "%out_us = OpTypePointer Output %us %out_fs = OpTypePointer Output %fs\n"                 \
   "%shared_u = OpTypePointer Workgroup %u %shared_us = OpTypePointer Workgroup %us\n"       \
   "%id = OpVariable %in_u Input %patch = OpVariable %in_u Input\n"                          \
   "%next = OpVariable %out_us Output %levels = OpVariable %out_fs Output\n"                 \
   "%own = OpVariable %shared_us Workgroup\n"                                                \
   "%main = OpFunction %void None %fn %entry = OpLabel\n"                                    \
   "%i = OpLoad %u %id %p = OpLoad %u %patch %sum = OpIAdd %u %i %p\n"                       \
   "%mine = OpAccessChain %shared_u %own %i OpStore %mine %sum\n"                            \
   "OpControlBarrier %c2 %c2 %order\n"                                                       \
   "%last = OpISub %u %count %c1 %j = OpISub %u %last %i\n"                                  \
   "%theirs = OpAccessChain %shared_u %own %j %value = OpLoad %u %theirs\n"                  \
   "%to = OpAccessChain %out_u %next %i OpStore %to %value OpStore %levels %ones\n"          \
   "OpReturn OpFunctionEnd"
   {"three", CONTROL(3), 2},
   {"three_that_share", SHARING(3), 2},
   {"thirty_two_that_share", SHARING(32), 31},
   {"thirty_two", CONTROL(32), 31},
};

TEST_EACH(a_barrier_orders_the_outputs_of_a_patch, patches)
{
   const struct gpu_painter_info info = {
      "void main() {}",
      WRITES_VALUE,
      {VK_PRIMITIVE_TOPOLOGY_PATCH_LIST, .patch_size = 2},
      .control = row->control,
      .evaluation =
         "layout(isolines) in; layout(location = 1) in uint next[]; VARYING(uint)\n"
         "void main() { vertex(vec2(gl_PrimitiveID + gl_TessCoord.x, 0.5), 0); value = next[0]; }"};
   uint32_t expected[7];
   for (uint32_t i = 0; i < COUNT_OF(expected); i++)
      expected[i] = row->sum + i;
   check_each_build((VkExtent2D){COUNT_OF(expected), 1}, &info, 2 * COUNT_OF(expected), expected);
}
