/* SPDX-License-Identifier: MIT */
/* RelaxedPrecision between stages, which need not agree on it, however they are built. */

#include <stdio.h>

#include "tests/vulkan/drawing.h"

#define WIDTH 4

static const char vertex_frame[] =
   "precision highp float; precision highp int;"
   "layout(location = 0) out %s vec4 ramp; layout(location = 1) out highp float fine;"
   "layout(location = 2) out mediump vec3 odd;"
   "void main() {"
   "   const vec2 pixel = 16 * vec2(gl_VertexIndex == 1, gl_VertexIndex == 2);"
   "   vertex(pixel, 0.5);"
   "   ramp = vec4(2 * pixel.x, 1, 2, 3);"
   "   fine = 4097;"
   "   odd = vec3(7, 8, 9);"
   "}";

/* Its uniform arithmetic is enough for a pilot. A half would round `fine` to 4096. */
static const char fragment_frame[] =
   "precision highp float; precision highp int;"
   "layout(location = 0) in %s vec4 ramp; layout(location = 1) in highp float fine;"
   "layout(location = 2) in mediump vec3 odd;"
   "layout(location = 0) out mediump vec4 color;"
   "layout(push_constant) uniform Push { mediump vec4 given; };"
   "void main() {"
   "   mediump vec4 scale = given, x = ramp;"
   "   for (int i = 0; i < 6; i++) scale = scale.yzwx * given - given.wzyx;"
   "   mediump float rest = fine - 4096 + odd.z - odd.y - odd.x + 6;"
   "   color = ((x * x + x) * scale + x + rest) * (1.0 / 255);"
   "}";

static void
check_precisions(const char *written, const char *read)
{
   char vertex[1024], fragment[1024];
   snprintf(vertex, sizeof(vertex), vertex_frame, written);
   snprintf(fragment, sizeof(fragment), fragment_frame, read);

   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas =
      gpu_canvas(gpu, &(struct gpu_canvas_info){{WIDTH, 1}, VK_FORMAT_R8G8B8A8_UNORM});
   const struct gpu_painter_info info = {vertex, fragment,
                                         .state.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};

   /* With 2 for each of `given`, so is each of `scale`. */
   const uint32_t two = 0x40000000;
   uint32_t expected[WIDTH];
   for (uint32_t i = 0, x = 1; i < WIDTH; i++, x += 2)
      expected[i] = (2 * x * x + 3 * x + 1) | 6 << 8 | 15 << 16 | 28 << 24;

   GPU_EACH_BUILD(gpu, painter, gpu_painter(gpu, canvas, &info)) {
      VkCommandBuffer cmd = gpu_begin(gpu);
      gpu_begin_pass(cmd, canvas, GPU_CLEAR);
      gpu_use(cmd, painter);
      GPU_PUSH(cmd, painter, two, two, two, two);
      vkCmdDraw(cmd, 3, 1, 0, 0);
      vkCmdEndRendering(cmd);
      gpu_finish_canvas(gpu, cmd, canvas);
      gpu_check_pixels(canvas, expected);
   }
   gpu_close(gpu);
}

TEST(both_stages_are_relaxed)
{
   check_precisions("mediump", "mediump");
}

TEST(only_the_vertex_shader_is_relaxed)
{
   check_precisions("mediump", "highp");
}

TEST(only_the_fragment_shader_is_relaxed)
{
   check_precisions("highp", "mediump");
}
