/* SPDX-License-Identifier: MIT */
/* Stages before the rasteriser that meet their inputs and their reader only in a draw. */

#include "tests/vulkan/apart/apart.h"

#define INSTANCES 12
#define FIRST     5

/* Location 0 has this divisor, and location 1 has a divisor of 1. */
struct divided_input {
   VkPipelineVertexInputStateCreateInfo info;
   VkPipelineVertexInputDivisorStateCreateInfoEXT divisors;
   VkVertexInputBindingDivisorDescriptionEXT divisor;
};

static const VkPipelineVertexInputStateCreateInfo *
divided_by(struct gpu *gpu, uint32_t divisor)
{
   static const VkVertexInputBindingDescription bindings[] = {
      {0, 4, VK_VERTEX_INPUT_RATE_INSTANCE}, {1, 4, VK_VERTEX_INPUT_RATE_INSTANCE}};
   static const VkVertexInputAttributeDescription attributes[] = {{0, 0, VK_FORMAT_R32_UINT},
                                                                  {1, 1, VK_FORMAT_R32_UINT}};
   struct divided_input *input = gpu_own(gpu, sizeof(*input), NULL);
   *input = (struct divided_input){
      {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, &input->divisors, 0, 2, bindings,
       2, attributes},
      {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT, NULL, 1,
       &input->divisor},
      {0, divisor},
   };
   return &input->info;
}

static void
draw_instances(struct gpu *gpu, VkCommandBuffer cmd, const struct gpu_painter *painter)
{
   const struct gpu_buffer *counting = gpu_counting_buffer(gpu, 128, 0);
   vkCmdBindVertexBuffers(cmd, 0, 2, (VkBuffer[]){counting->buffer, counting->buffer},
                          (VkDeviceSize[2]){0});
   gpu_use_set(cmd, painter, gpu_painter_set(gpu, painter, GPU_BIND(counting)));
   vkCmdDraw(cmd, 1, INSTANCES, 9, FIRST);
}

static void
check_instances(const struct gpu_buffer *pixels, uint32_t divisor)
{
   for (uint32_t i = 0; i < INSTANCES; i++)
      CHECK_EQ(pixels->words[i], 100 * (FIRST + (divisor > 0 ? i / divisor : 0)) + FIRST + i);
}

static const struct {
   const char *name;
   uint32_t divisor;
} divisors[] = {{"zero", 0}, {"one", 1}, {"four", 4}, {"seven", 7}, {"the_largest", UINT32_MAX}};

TEST_EACH(instances_are_divided_by, divisors)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = row_of(gpu, INSTANCES, VK_FORMAT_R32_UINT);
   const struct gpu_painter_info info = {
      show_elements, SHOW_VALUE, {.input = divided_by(gpu, row->divisor)}};

   GPU_EACH_BUILD(gpu, painter, gpu_painter(gpu, canvas, &info)) {
      VkCommandBuffer cmd = begin_painting(gpu, canvas, painter);
      if (painter->pipeline == VK_NULL_HANDLE) {
         gpu_set_vertex_input(gpu, cmd, divided_by(gpu, 3));
         draw_instances(gpu, cmd, painter);
         gpu_set_vertex_input(gpu, cmd, info.state.input);
      }
      draw_instances(gpu, cmd, painter);
      check_instances(finish_painting(gpu, cmd, canvas), row->divisor);
   }
   gpu_close(gpu);
}

#define THREADS 8

struct race {
   struct gpu *gpu;
   const struct gpu_painter *painter;
   pthread_barrier_t *start;
};

/* Each round needs a variant of each stage that no round before it had. */
static void *
draw_variants(void *data)
{
   const struct race *race = data;
   struct gpu *gpu = race->gpu;
   const struct gpu_canvas *canvas = row_of(gpu, INSTANCES, VK_FORMAT_R32_UINT);
   static const VkLogicOp same_over_zero[] = {VK_LOGIC_OP_XOR, VK_LOGIC_OP_OR,
                                              VK_LOGIC_OP_AND_REVERSE};

   for (uint32_t round = 0; round < COUNT_OF(same_over_zero); round++) {
      VkCommandBuffer cmd = begin_painting(gpu, canvas, race->painter);
      gpu_set_vertex_input(gpu, cmd, divided_by(gpu, 2 + round));
      gpu_set_blending(
         gpu, cmd,
         BLENDING(.logicOpEnable = true, same_over_zero[round], .pAttachments = ADDING(ONE, ZERO)));
      pthread_barrier_wait(race->start);
      draw_instances(gpu, cmd, race->painter);
      check_instances(finish_painting(gpu, cmd, canvas), 2 + round);
   }
   return NULL;
}

TEST(threads_want_one_variant_at_once)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_painter *painter = gpu_painter(
      gpu, row_of(gpu, INSTANCES, VK_FORMAT_R32_UINT),
      &(struct gpu_painter_info){show_elements, SHOW_VALUE, .build = GPU_SEPARATE_OBJECTS});
   pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
   pthread_barrier_t start;
   pthread_barrier_init(&start, NULL, THREADS);

   struct race races[THREADS];
   pthread_t threads[THREADS];
   for (unsigned i = 0; i < THREADS; i++) {
      races[i] = (struct race){gpu_fork(gpu, 0, &queue_lock), painter, &start};
      CHECK_EQ(pthread_create(&threads[i], NULL, draw_variants, &races[i]), 0);
   }
   for (unsigned i = 0; i < THREADS; i++) {
      pthread_join(threads[i], NULL);
      gpu_close(races[i].gpu);
   }
   pthread_barrier_destroy(&start);
   gpu_close(gpu);
}

/* Location N is word N of its element, and the odd ones are by instance. */
TEST(a_draw_has_32_attributes)
{
   struct gpu *gpu = gpu_open(&(struct gpu_options){.robust = true});
   CHECK_EQ(gpu->properties.limits.maxVertexInputAttributes, 32);
   VkVertexInputAttributeDescription attributes[32];
   for (uint32_t i = 0; i < 32; i++)
      attributes[i] = (VkVertexInputAttributeDescription){i, i % 2, VK_FORMAT_R32_UINT, 4 * i};
   const VkPipelineVertexInputStateCreateInfo input = {
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = 2,
      (VkVertexInputBindingDescription[]){{0, 128}, {1, 128, VK_VERTEX_INPUT_RATE_INSTANCE}},
      32,
      attributes,
   };
   const struct gpu_painter_info info = {
      "layout(location = 0) in uvec4 all[32]; VARYING(uint)"
      "void main() {"
      "   point(gl_VertexIndex, 0);"
      "   value = 0;"
      "   for (uint i = 0; i < 32; i++) {"
      "      const uint element = i % 2 == 0 ? gl_VertexIndex : gl_InstanceIndex;"
      "      value |= uint(all[i] == uvec4(element < 3 ? 32 * element + i : 0, 0, 0, 1)) << i;"
      "   }"
      "}",
      SHOW_VALUE,
      {.input = &input},
   };
   const struct gpu_canvas *canvas = row_of(gpu, 4, VK_FORMAT_R32_UINT);
   VkBuffer words = gpu_counting_buffer(gpu, 3 * 32, 0)->buffer;

   GPU_EACH_BUILD(gpu, painter, gpu_painter(gpu, canvas, &info)) {
      VkCommandBuffer cmd = begin_painting(gpu, canvas, painter);
      vkCmdBindVertexBuffers(cmd, 0, 2, (VkBuffer[]){words, words}, (VkDeviceSize[2]){0});
      vkCmdDraw(cmd, 4, 1, 0, 2);
      CHECK_WORDS(finish_painting(gpu, cmd, canvas), ~0u, ~0u, ~0u, ~0u);
   }
   gpu_close(gpu);
}

/* Were a size stored for the triangle, it would overwrite a position. */
TEST(one_vertex_shader_draws_points_and_triangles)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = row_of(gpu, 8, VK_FORMAT_R32_UINT);
   const struct gpu_painter_info info = {
      "const vec2 places[] = {{1.5, 0.5}, {4, -9}, {4, 9}, {6, 0.5}, {7.5, 0.5}}; VARYING(uint)"
      "void main() {"
      "   vertex(places[gl_VertexIndex], 0);"
      "   gl_PointSize = gl_VertexIndex == 0 ? 3 : 1; value = gl_InstanceIndex;"
      "}",
      SHOW_VALUE, .build = GPU_SEPARATE_OBJECTS};

   VkCommandBuffer cmd = begin_painting(gpu, canvas, gpu_painter(gpu, canvas, &info));
   vkCmdDraw(cmd, 1, 1, 0, 1);
   vkCmdSetPrimitiveTopology(cmd, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
   vkCmdDraw(cmd, 3, 1, 1, 2);
   vkCmdSetPrimitiveTopology(cmd, VK_PRIMITIVE_TOPOLOGY_POINT_LIST);
   vkCmdDraw(cmd, 1, 1, 4, 3);
   CHECK_WORDS(finish_painting(gpu, cmd, canvas), 1, 1, 1, 0, 2, 2, 0, 3);
   gpu_close(gpu);
}

/* Only the fragment shader says how an input is interpolated. The vertex's w goes from 1 to 3. */
TEST(one_vertex_shader_serves_fragment_shaders_with_and_without_perspective)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = row_of(gpu, 3, VK_FORMAT_R32_UINT);
   struct gpu_painter_info info = {
      "layout(location = 20) out float along; void main() {"
      "   const vec2 corner = vec2(gl_VertexIndex == 1, gl_VertexIndex == 2);"
      "   vertex(vec2(gl_InstanceIndex, 0.25) + vec2(1, 9) * corner, 0);"
      "   gl_Position *= 1 + 2 * corner.x; along = 100 * corner.x;"
      "}",
      "layout(location = 20) in float along; OUT(uint) void main() { color = uint(along + 0.5); }",
      {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
      .build = GPU_SEPARATE_OBJECTS};
   const struct gpu_painter *smooth = gpu_painter(gpu, canvas, &info);
   info.fragment = "layout(location = 20) noperspective in float along; OUT(uint)"
                   "void main() { color = uint(along + 0.5); }";
   const struct gpu_painter *linear = gpu_painter(gpu, canvas, &info);

   VkCommandBuffer cmd = begin_painting(gpu, canvas, smooth);
   for (uint32_t i = 0; i < 3; i++) {
      GPU_PROC(gpu, vkCmdBindShadersEXT)
      (cmd, 1, &(VkShaderStageFlagBits){VK_SHADER_STAGE_FRAGMENT_BIT},
       &(i == 1 ? linear : smooth)->shaders[1]);
      vkCmdDraw(cmd, 3, 1, 0, i);
   }
   CHECK_WORDS(finish_painting(gpu, cmd, canvas), 25, 50, 25);
   gpu_close(gpu);
}

/* Vulkan leaves an output undefined after EmitVertex, but the CTS chooses a viewport only once. */
TEST(a_geometry_shader_keeps_its_outputs_between_vertices)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = row_of(gpu, 2, VK_FORMAT_R32_UINT);
   const struct gpu_painter_info info = {
      "void main() {}",
      SHOW_VALUE,
      .geometry = "layout(points) in; layout(points, max_vertices = 2) out;"
                  "layout(location = 0) flat out uint value; void main() {"
                  "   value = 7; gl_PointSize = 1;"
                  "   gl_Position = vec4(-0.5, 0, 0, 1); EmitVertex();"
                  "   gl_Position = vec4(0.5, 0, 0, 1); EmitVertex();"
                  "}",
   };
   GPU_EACH_BUILD(gpu, painter, gpu_painter(gpu, canvas, &info)) {
      VkCommandBuffer cmd = begin_painting(gpu, canvas, painter);
      vkCmdDraw(cmd, 1, 1, 0, 0);
      CHECK_WORDS(finish_painting(gpu, cmd, canvas), 7, 7);
   }
   gpu_close(gpu);
}
