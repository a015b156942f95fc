/* SPDX-License-Identifier: MIT */
/* Transform feedback, the stores of the stages before the rasteriser, and what queries count. */

#include <stdlib.h>

#include "tests/vulkan/geometry/counting.h"

#define STATISTIC(name) VK_QUERY_PIPELINE_STATISTIC_##name##_BIT

static const struct gpu_canvas *
small_canvas(struct gpu *gpu)
{
   return gpu_canvas(gpu, &(struct gpu_canvas_info){{8, 1}});
}

static VkCommandBuffer
begin(struct gpu *gpu, const struct gpu_canvas *canvas, const struct gpu_painter *painter)
{
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_pass(cmd, canvas, GPU_CLEAR);
   gpu_use(cmd, painter);
   return cmd;
}

TEST(a_vertex_shader_draws_only_if_stream_0_is_rasterised)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = small_canvas(gpu);
   const struct gpu_painter_info info = {"void main() { point(gl_VertexIndex, 0); }",
                                         "OUT(uint) void main() { color = 7; }",
                                         .build = GPU_SEPARATE_OBJECTS};
   VkCommandBuffer cmd = begin(gpu, canvas, gpu_painter(gpu, canvas, &info));
   for (uint32_t i = 0; i < 8; i++) {
      GPU_PROC(gpu, vkCmdSetRasterizationStreamEXT)(cmd, i % 3);
      vkCmdDraw(cmd, 1, 1, i, 0);
   }
   vkCmdEndRendering(cmd);
   CHECK_WORDS(gpu_finish_canvas(gpu, cmd, canvas), 7, 0, 0, 7, 0, 0, 7, 0);
   gpu_close(gpu);
}

TEST(streams_go_to_their_buffers_until_those_are_full)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = small_canvas(gpu);
   const struct gpu_painter_info info = {
      "void main() {}", "OUT(uint) VARYING(uint) void main() { color = value; }",
      .geometry =
         "layout(points) in; layout(points, max_vertices = 4) out;\n"
         "layout(stream = 0) flat " CAPTURED(
            0) "uint first;\n"
               "layout(stream = 2) " CAPTURED(
                  1) "uint second;\n"
                     "void main() {\n"
                     "   for (int i = 0; i < gl_PrimitiveIDIn; i++) {\n"
                     "      second = 10 * gl_PrimitiveIDIn + i; EmitStreamVertex(2);\n"
                     "   }\n"
                     "   point(gl_PrimitiveIDIn, 0); first = gl_PrimitiveIDIn + 1; EmitStreamVertex(0);\n"
                     "}"};

   GPU_EACH_BUILD(gpu, painter, gpu_painter(gpu, canvas, &info)) {
      struct gpu_buffer *first = gpu_buffer(gpu, 32), *second = gpu_buffer(gpu, 16);
      struct gpu_buffer *counters = gpu_buffer(gpu, 8);
      VkQueryPool query = gpu_query(gpu, VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 0);
      VkCommandBuffer cmd = begin(gpu, canvas, painter);
      GPU_PROC(gpu, vkCmdBeginQueryIndexedEXT)(cmd, query, 0, 0, 2);
      gpu_begin_capture(gpu, cmd, GPU_BUFFERS(first, second), NULL);
      vkCmdDraw(cmd, 4, 1, 0, 0);
      gpu_end_capture(gpu, cmd, counters);
      GPU_PROC(gpu, vkCmdEndQueryIndexedEXT)(cmd, query, 0, 2);
      vkCmdEndRendering(cmd);

      CHECK_WORDS(gpu_finish_canvas(gpu, cmd, canvas), 1, 2, 3, 4, 0);
      CHECK_WORDS(first, 1, 2, 3, 4, 0);
      CHECK_WORDS(second, 10, 20, 21, 30);
      CHECK_WORDS(counters, 16, 16);
      CHECK_EQ(gpu_query_result(gpu, query, 0), 4);
      CHECK_EQ(gpu_query_result(gpu, query, 1), 6);
   }
   gpu_close(gpu);
}

TEST(a_counter_resumes_capture_and_counts_a_draw)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = small_canvas(gpu);
   const struct gpu_painter *painter = gpu_painter(
      gpu, canvas,
      &(struct gpu_painter_info){
         "flat " CAPTURED(
            0) "uint value; void main() { point(gl_VertexIndex, 0); value = gl_InstanceIndex; }",
         "OUT(uint) VARYING(uint) void main() { color = value; }"});
   struct gpu_buffer *out = gpu_buffer(gpu, 32), *counter = gpu_buffer(gpu, 4);

   VkCommandBuffer cmd = gpu_begin(gpu);
   for (uint32_t pass = 1; pass <= 2; pass++) {
      gpu_begin_pass(cmd, canvas, GPU_CLEAR);
      gpu_use(cmd, painter);
      gpu_begin_capture(gpu, cmd, GPU_BUFFERS(out), counter);
      vkCmdDraw(cmd, pass + 1, 1, 0, pass);
      gpu_end_capture(gpu, cmd, counter);
      vkCmdEndRendering(cmd);
      gpu_barrier(cmd);
   }
   gpu_begin_pass(cmd, canvas, GPU_CLEAR);
   GPU_PROC(gpu, vkCmdDrawIndirectByteCountEXT)(cmd, 1, 9, counter->buffer, 0, 4, 4);
   vkCmdEndRendering(cmd);

   CHECK_WORDS(gpu_finish_canvas(gpu, cmd, canvas), 9, 9, 9, 9, 0);
   CHECK_WORDS(out, 1, 1, 2, 2, 2, 0);
   gpu_close(gpu);
}

static const struct {
   const char *name, *flags;
   uint32_t count;
} sizes[] = {{"few", "", 100}, {"cut", "cut", 100}, {"beyond_a_batch", "", 1 << 20}};

TEST_EACH(each_point_stores_once_with_nothing_rasterised, sizes)
{
   setenv("VALK_DEBUG", row->flags, true);
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = small_canvas(gpu);
   const struct gpu_painter *painter = gpu_painter(
      gpu, canvas,
      &(struct gpu_painter_info){
         "WORDS(0, runs) void main() { atomicAdd(runs[gl_VertexIndex], 1); gl_PointSize = 1; }",
         .state.raster = &gpu_discarding});
   struct gpu_buffer *runs = gpu_buffer(gpu, (row->count + 1) * sizeof(uint32_t));

   VkCommandBuffer cmd = begin(gpu, canvas, painter);
   gpu_use_set(cmd, painter, gpu_painter_set(gpu, painter, GPU_BIND(runs)));
   vkCmdDraw(cmd, row->count, 1, 0, 0);
   vkCmdEndRendering(cmd);
   gpu_finish(gpu, cmd);
   for (uint32_t i = 0; i <= row->count; i++)
      CHECK_EQ(runs->words[i], i < row->count);
   gpu_close(gpu);
}

TEST(statistics_and_occlusion_count_side_by_side_each_time)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = small_canvas(gpu);
   const struct gpu_painter *painter =
      gpu_painter(gpu, canvas,
                  &(struct gpu_painter_info){"void main() { point(gl_VertexIndex, 0); }",
                                             "OUT(uint) void main() { color = 1; }"});
   const struct gpu_kernel *kernel = gpu_glsl(gpu, "THREADS(5) void main() {}");
   VkQueryPool samples = gpu_query(gpu, VK_QUERY_TYPE_OCCLUSION, 0);
   VkQueryPool statistics =
      gpu_query(gpu, VK_QUERY_TYPE_PIPELINE_STATISTICS,
                STATISTIC(INPUT_ASSEMBLY_PRIMITIVES) | STATISTIC(FRAGMENT_SHADER_INVOCATIONS) |
                   STATISTIC(COMPUTE_SHADER_INVOCATIONS));

   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdResetQueryPool(cmd, samples, 0, 1);
   vkCmdResetQueryPool(cmd, statistics, 0, 1);
   vkCmdBeginQuery(cmd, statistics, 0, 0);
   gpu_bind(gpu, cmd, kernel, &(struct gpu_bindings){0});
   vkCmdDispatch(cmd, 2, 3, 1);
   gpu_begin_pass(cmd, canvas, GPU_CLEAR);
   gpu_use(cmd, painter);
   vkCmdDraw(cmd, 2, 1, 0, 0);
   vkCmdBeginQuery(cmd, samples, 0, VK_QUERY_CONTROL_PRECISE_BIT);
   vkCmdDraw(cmd, 3, 1, 2, 0);
   vkCmdEndQuery(cmd, samples, 0);
   vkCmdDraw(cmd, 4, 1, 7, 0);
   vkCmdEndRendering(cmd);
   vkCmdEndQuery(cmd, statistics, 0);
   gpu_end(cmd);

   for (int run = 0; run < 2; run++) {
      CHECK_VK(gpu_submit(gpu, cmd));
      CHECK_EQ(gpu_query_result(gpu, samples, 0), 3);
      CHECK_EQ(gpu_query_result(gpu, statistics, 0), 9);
      CHECK_EQ(gpu_query_result(gpu, statistics, 1), 6);
      CHECK_EQ(gpu_query_result(gpu, statistics, 2), 30);
   }
   gpu_close(gpu);
}

TEST(a_patch_that_stores_is_not_cut_inside)
{
   setenv("VALK_DEBUG", "cut", true);
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = gpu_canvas(gpu, &(struct gpu_canvas_info){{1, 1}});
   const struct gpu_painter *painter = gpu_painter(
      gpu, canvas,
      &(struct gpu_painter_info){
         "void main() {}",
         .state = {VK_PRIMITIVE_TOPOLOGY_PATCH_LIST, .raster = &gpu_discarding, .patch_size = 1},
         .control =
            "layout(vertices = 1) out; void main() {\n"
            "   gl_TessLevelOuter = float[](9, 9, 9, 9); gl_TessLevelInner = float[](9, 9);\n"
            "}",
         .evaluation = "layout(quads) in; WORDS(0, runs)\n"
                       "void main() { atomicAdd(runs[gl_PrimitiveID], 1); }"});
   struct gpu_buffer *runs = gpu_buffer(gpu, 3 * sizeof(uint32_t));

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_pass(cmd, canvas, GPU_CLEAR);
   gpu_use(cmd, painter);
   gpu_use_set(cmd, painter, gpu_painter_set(gpu, painter, GPU_BIND(runs)));
   vkCmdDraw(cmd, 3, 1, 0, 0);
   vkCmdEndRendering(cmd);
   gpu_finish(gpu, cmd);
   CHECK_WORDS(runs, 100, 100, 100);
   gpu_close(gpu);
}
