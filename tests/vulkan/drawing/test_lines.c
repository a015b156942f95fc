/* SPDX-License-Identifier: MIT */
/* The modes of lines, and the sizes of points. */

#include <math.h>
#include <stdlib.h>

#include "tests/vulkan/drawing/passes.h"

#define SIDE 32

static struct gpu *
open_for_lines(void)
{
   return GPU_OPEN_WITH(VK_EXT_LINE_RASTERIZATION_EXTENSION_NAME, LineRasterizationFeatures,
                        LINE_RASTERIZATION_FEATURES);
}

struct lines {
   const char *vertex;
   VkPrimitiveTopology topology;
   uint32_t vertex_count;
   float width;
   VkPipelineRasterizationLineStateCreateInfo state;
   bool is_multisampled;

   /* If not NULL, with restarts. */
   const struct gpu_buffer *indices;

   const char *geometry;
   VkPolygonMode polygon_mode;
};

typedef void check_fn(const uint32_t *pixels, const void *data);

/* In white, in every build. */
static void
draw_lines(struct gpu *gpu, struct lines lines, check_fn *check, const void *data)
{
   const struct gpu_canvas *canvas = gpu_canvas(
      gpu,
      &(struct gpu_canvas_info){{SIDE, SIDE}, VK_FORMAT_R8G8B8A8_UNORM, lines.is_multisampled});
   lines.state.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO;
   const VkPipelineRasterizationStateCreateInfo raster = {
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, &lines.state,
      .polygonMode = lines.polygon_mode, .lineWidth = lines.width};
   const struct gpu_painter_info info = {
      lines.vertex,
      "OUT(vec4) void main() { color = vec4(1); }",
      {lines.topology, .raster = &raster, .restarts = lines.indices != NULL},
      .geometry = lines.geometry};

   GPU_EACH_BUILD(gpu, painter, gpu_painter(gpu, canvas, &info)) {
      VkCommandBuffer cmd = gpu_begin(gpu);
      gpu_begin_pass(cmd, canvas, GPU_CLEAR);
      gpu_use(cmd, painter);
      if (painter->pipeline == VK_NULL_HANDLE) {
         GPU_PROC(gpu, vkCmdSetLineRasterizationModeEXT)(cmd, lines.state.lineRasterizationMode);
         GPU_PROC(gpu, vkCmdSetLineStippleEnableEXT)(cmd, lines.state.stippledLineEnable);
         GPU_PROC(gpu, vkCmdSetLineStippleEXT)
         (cmd, lines.state.lineStippleFactor ?: 1, lines.state.lineStipplePattern);
      }
      if (lines.indices != NULL) {
         vkCmdBindIndexBuffer(cmd, lines.indices->buffer, 0, VK_INDEX_TYPE_UINT32);
         vkCmdDrawIndexed(cmd, lines.vertex_count, 2, 0, 0, 0);
      } else {
         vkCmdDraw(cmd, lines.vertex_count, 1, 0, 0);
      }
      vkCmdEndRendering(cmd);
      check(gpu_finish_canvas(gpu, cmd, canvas)->words, data);
   }
}

static void
check_one_pixel_in_each_column(const uint32_t *pixels, const void *columns)
{
   for (uint32_t y = 0; y < SIDE; y++) {
      for (uint32_t x = 0; x < SIDE; x++)
         CHECK_EQ(pixels[y * SIDE + x],
                  x < *(const uint32_t *)columns && y == (2 * x + 1) / 3 ? UINT32_MAX : 0);
   }
}

static const struct {
   const char *name;
   bool is_multisampled;
} sample_counts[] = {{"one_sample", false}, {"four_samples", true}};

TEST_EACH(a_bresenham_line_fills_whole_pixels_of, sample_counts)
{
   struct gpu *gpu = open_for_lines();
   draw_lines(gpu,
              (struct lines){"void main() { vertex(vec2(30, 20) * gl_VertexIndex + 0.5, 0); }",
                             VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
                             2,
                             1,
                             {.lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_BRESENHAM},
                             row->is_multisampled},
              check_one_pixel_in_each_column, &(uint32_t){30});
   gpu_close(gpu);
}

/* The other two edges are out of sight. */
TEST(the_edge_of_a_polygon_can_be_a_bresenham_line)
{
   struct gpu *gpu = open_for_lines();
   const struct lines lines = {"const vec2 corners[] = {{-3, -2}, {36, 24}, {-3, 200}};\n"
                               "void main() { vertex(corners[gl_VertexIndex] + 0.5, 0); }",
                               VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                               3,
                               1,
                               {.lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_BRESENHAM},
                               .polygon_mode = VK_POLYGON_MODE_LINE};
   draw_lines(gpu, lines, check_one_pixel_in_each_column, &(uint32_t){SIDE});
   gpu_close(gpu);
}

#define PATTERN 0x4e35
#define FACTOR  3

/* It runs to and fro along every row, in steps of one pixel. Every other vertex has a w of 2. */
#define SNAKE(hidden_rows)                                       \
   "vec4 snake(int i) {\n"                                       \
   "   int y = i / 32, x = y % 2 == 0 ? i % 32 : 31 - i % 32;\n" \
   "   vec2 pixel = vec2(x, y - " #hidden_rows ") + 0.5;\n"      \
   "   return vec4(pixel / 16 - 1, 0, 1) * (1 + i % 2);\n"       \
   "}\n"
#define FOLLOW_SNAKE "void main() { gl_Position = snake(gl_VertexIndex); }"

static const struct strip {
   const char *name, *debug;
   uint32_t restart_period; /* or 0 */
   bool is_multisampled;
   bool is_long;
} strips[] = {
   {"one_strip", ""},
   {"one_strip_of_four_samples", "", 0, true},
   {"one_strip_in_pieces", "cut"},
   {"one_long_strip", "", .is_long = true},
   {"restarted_strips", "", 77},
   {"restarted_strips_in_pieces", "cut", 77},
};

#define HIDDEN_VERTICES (4000 * SIDE)

/* A line gives the pixel where it starts, and counts one. A restart follows a vertex twice given.
 */
static void
check_snake(const uint32_t *pixels, const void *data)
{
   const struct strip *strip = data;
   for (uint32_t i = 0; i < SIDE * SIDE - 1; i++) {
      const uint32_t y = i / SIDE, x = y % 2 == 0 ? i % SIDE : SIDE - 1 - i % SIDE;
      const uint32_t counter = strip->restart_period > 0
                                  ? i % strip->restart_period
                                  : i + (strip->is_long ? HIDDEN_VERTICES : 0);
      CHECK_EQ(pixels[y * SIDE + x], PATTERN >> counter / FACTOR % 16 & 1 ? UINT32_MAX : 0);
   }
}

TEST_EACH(the_stipple_counts_bresenham_pixels_along, strips)
{
   setenv("VALK_DEBUG", row->debug, true);
   struct gpu *gpu = open_for_lines();
   struct lines lines = {
      row->is_long ? SNAKE(4000) FOLLOW_SNAKE : SNAKE(0) FOLLOW_SNAKE,
      VK_PRIMITIVE_TOPOLOGY_LINE_STRIP,
      SIDE * SIDE + (row->is_long ? HIDDEN_VERTICES : 0),
      1,
      {.lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_BRESENHAM, true, FACTOR, PATTERN},
      row->is_multisampled};
   if (row->restart_period > 0) {
      lines.indices = gpu_buffer(gpu, 2 * sizeof(uint32_t) * SIDE * SIDE);
      lines.vertex_count = 0;
      for (uint32_t i = 0; i < SIDE * SIDE; i++) {
         lines.indices->words[lines.vertex_count++] = i;
         if (i > 0 && i % row->restart_period == 0) {
            lines.indices->words[lines.vertex_count++] = UINT32_MAX;
            lines.indices->words[lines.vertex_count++] = i;
         }
      }
   }
   draw_lines(gpu, lines, check_snake, row);
   gpu_close(gpu);
}

TEST(the_stipple_runs_on_through_each_strip_of_a_geometry_shader)
{
   struct gpu *gpu = open_for_lines();
   const struct lines lines = {
      "void main() { point(0, 0); }",
      VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
      7,
      1,
      {.lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_BRESENHAM, true, FACTOR, PATTERN},
      .geometry = SNAKE(0) "layout(points) in; layout(line_strip, max_vertices = 160) out;\n"
                           "void main() {\n"
                           "   for (int i = 0; i < 2 * 78; i++) {\n"
                           "      gl_Position = snake(2 * 77 * gl_PrimitiveIDIn + i - i / 78);\n"
                           "      EmitVertex();\n"
                           "      if (i == 77) EndPrimitive();\n"
                           "   }\n"
                           "}"};
   draw_lines(gpu, lines, check_snake, &(struct strip){.restart_period = 77});
   gpu_close(gpu);
}

/* The first edge runs right from (1.25, 1.5), and the last one up to there from (1.25, 31). */
static void
check_edges(const uint32_t *pixels, const void *unused)
{
   for (uint32_t i = 4; i < 24; i++) {
      CHECK_EQ(pixels[SIDE + 1 + i], PATTERN >> i / FACTOR & 1 ? UINT32_MAX : 0);
      CHECK_EQ(pixels[(30 - i) * SIDE + 1], PATTERN >> i / FACTOR & 1 ? UINT32_MAX : 0);
   }
}

TEST(each_edge_of_a_polygon_starts_the_stipple_again)
{
   struct gpu *gpu = open_for_lines();
   const struct lines lines = {
      "void main() { vertex(vec2[](vec2(1.25, 1.5), vec2(31, 1.5), vec2(1.25, 31))[gl_VertexIndex], 0); }",
      VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
      3,
      1,
      {.stippledLineEnable = true, FACTOR, PATTERN},
      .polygon_mode = VK_POLYGON_MODE_LINE};
   draw_lines(gpu, lines, check_edges, NULL);
   gpu_close(gpu);
}

/* Two lines in a row from (2, 3), in the direction (0.8, 0.6), of 12.5 and 17.5 pixels. */
static const char diagonal[] = "void main() {\n"
                               "   const float at[] = {0, 12.5, 30};\n"
                               "   vertex(vec2(2, 3) + vec2(0.8, 0.6) * at[gl_VertexIndex], 0);\n"
                               "}";

static const struct rectangle {
   const char *name;
   VkLineRasterizationMode mode;
   bool is_stippled;
} rectangles[] = {
   {"stippled", VK_LINE_RASTERIZATION_MODE_RECTANGULAR, true},
   {"smooth", VK_LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH},
   {"smooth_and_stippled", VK_LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH, true},
};

/* A centre that is on an edge may go either way. */
static void
check_diagonal(const uint32_t *pixels, const void *data)
{
   const struct rectangle *row = data;
   for (uint32_t i = 0; i < SIDE * SIDE; i++) {
      const uint32_t column = i % SIDE, line = i / SIDE;
      const double x = column + 0.5 - 2, y = line + 0.5 - 3;
      const double along = 0.8 * x + 0.6 * y, across = fabs(0.6 * x - 0.8 * y);
      if (fabs(along - round(along)) < 0.01 || fabs(across - 1.5) < 0.01)
         continue;

      const bool is_drawn = !row->is_stippled || PATTERN >> (int)along / FACTOR & 1;

      /* The second line is drawn over the end of the first. */
      const double start = along > 12 ? 12.5 : 0, end = along > 12 ? 30 : 12.5;
      const double length = fmax(fmin(along + 0.5, end) - fmax(along - 0.5, start), 0);
      const double share = row->mode == VK_LINE_RASTERIZATION_MODE_RECTANGULAR
                              ? across < 1.5 && along > 0 && along < 30
                              : fmin(fmax(2 - across, 0), 1) * length;
      CHECK_NEAR(pixels[i] >> 24, is_drawn ? 255 * share : 0, 1);
   }
}

TEST_EACH(a_wide_strip_of_rectangles_is, rectangles)
{
   struct gpu *gpu = open_for_lines();
   draw_lines(
      gpu,
      (struct lines){diagonal,
                     VK_PRIMITIVE_TOPOLOGY_LINE_STRIP,
                     3,
                     3,
                     {.lineRasterizationMode = row->mode, row->is_stippled, FACTOR, PATTERN}},
      check_diagonal, row);
   gpu_close(gpu);
}

static void
check_row_between_pixels(const uint32_t *pixels, const void *unused)
{
   for (uint32_t x = 0; x < 8; x++) {
      CHECK_NEAR(pixels[15 * SIDE + x] >> 24, 127.5, 1);
      CHECK_NEAR(pixels[16 * SIDE + x] >> 24, 127.5, 1);
   }
}

TEST(a_smooth_line_may_start_behind_the_eye)
{
   struct gpu *gpu = open_for_lines();
   draw_lines(
      gpu,
      (struct lines){
         "void main() { gl_Position = gl_VertexIndex == 0 ? vec4(-2, 0, 0, -1) : vec4(0, 0, 0, 1); }",
         VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
         2,
         1,
         {.lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH}},
      check_row_between_pixels, NULL);
   gpu_close(gpu);
}

/* The centre of pixel 128 lies between the right edges of the two points. */
TEST(the_largest_points_still_differ_by_an_eighth)
{
   struct gpu *gpu = gpu_open(NULL);
   CHECK_NEAR(gpu->properties.limits.pointSizeGranularity, 0.125, 0);
   CHECK_NEAR(gpu->properties.limits.pointSizeRange[1], 255.875, 0);
   const struct gpu_canvas *canvas = gpu_canvas(gpu, &(struct gpu_canvas_info){{130, 1}});
   const struct gpu_painter *painter = gpu_painter(
      gpu, canvas,
      &(struct gpu_painter_info){"VARYING(uint) void main() {\n"
                                 "   vertex(vec2(0.59375, 0.5), 0);\n"
                                 "   gl_PointSize = gl_VertexIndex == 0 ? 9000 : 255.75;\n"
                                 "   value = gl_VertexIndex + 1;\n"
                                 "}",
                                 "VARYING(uint) OUT(uint) void main() { color = value; }"});

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_pass(cmd, canvas, GPU_CLEAR);
   gpu_use(cmd, painter);
   vkCmdDraw(cmd, 2, 1, 0, 0);
   vkCmdEndRendering(cmd);
   const uint32_t *pixels = gpu_finish_canvas(gpu, cmd, canvas)->words;
   CHECK_BYTES(&pixels[127], ((uint32_t[]){2, 1, 0}), 12);
   gpu_close(gpu);
}
