/* SPDX-License-Identifier: MIT */
/* Uniform buffers and uniform arithmetic, which jobs bring to the FAU before a shader runs. */

#include <string.h>

#include "tests/vulkan/drawing.h"

#define ROW_WORDS 4
#define ROW_B     16

/* Not a whole number of warps. */
#define DRAWS 37

/* mixed() is enough arithmetic for a pilot. */
#define ROWS                                           \
   "layout(binding = 0) uniform U { uvec4 rows[4]; };" \
   "uint mixed(uint x) {"                              \
   "   for (int i = 0; i < 12; i++) x = (x ^ x >> 7) * 0x9e3779b1u; return x; }\n"
#define UNIFORMS "layout(push_constant) uniform P { uint pushed; };" ROWS

static uint32_t
mixed(uint32_t x)
{
   for (int i = 0; i < 12; i++)
      x = (x ^ x >> 7) * 0x9e3779b1u;
   return x;
}

/* Each invocation writes its number plus something of every row, then the pilot's result. */
static const char summing[] =
   "THREADS(2) WORDS(1, results)" UNIFORMS
   "void main() { results[2 * ID] = ID + rows[0].x + ID * (rows[1].y + ID * rows[2].z) ^ rows[3].w;"
   "              results[2 * ID + 1] = mixed(rows[1].x + pushed); }";

static struct gpu_kernel_info
summing_info(struct gpu *gpu)
{
   return (struct gpu_kernel_info){
      gpu_compile(gpu, summing),
      2,
      {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}};
}

static void
check_sums(const struct gpu_buffer *results, const uint32_t *words, uint32_t pushed)
{
   const uint32_t hash = mixed(words[4] + pushed);
   CHECK_WORDS(results, words[0] ^ words[15], hash,
               (1 + words[0] + words[5] + words[10]) ^ words[15], hash);
}

#define BIND_SUMMING(uniforms, results, pushed) \
   (&(struct gpu_bindings){{uniforms, results}, .push = &(uint32_t){pushed}, .push_size_B = 4})

TEST(a_pilot_is_an_executable_of_its_own_and_survives_a_cache)
{
   struct gpu *first = gpu_open(NULL), *gpu = gpu_open(NULL);
   struct gpu_kernel_info info = summing_info(first);
   VkPipelineCacheCreateInfo cache = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
   info.cache = GPU_CREATE(first, PipelineCache, &cache);
   gpu_kernel(first, &info);

   CHECK_VK(vkGetPipelineCacheData(first->device, info.cache, &cache.initialDataSize, NULL));
   void *data = gpu_own(gpu, cache.initialDataSize, NULL);
   CHECK_VK(vkGetPipelineCacheData(first->device, info.cache, &cache.initialDataSize, data));
   cache.pInitialData = data;
   info.cache = GPU_CREATE(gpu, PipelineCache, &cache);
   info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
   const struct gpu_kernel *kernel = gpu_kernel(gpu, &info);

   VkPipelineExecutablePropertiesKHR executables[3];
   uint32_t count = COUNT_OF(executables);
   for (uint32_t i = 0; i < count; i++)
      executables[i] =
         (VkPipelineExecutablePropertiesKHR){VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
   CHECK_VK(GPU_PROC(gpu, vkGetPipelineExecutablePropertiesKHR)(
      gpu->device,
      &(VkPipelineInfoKHR){VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, NULL, kernel->pipeline}, &count,
      executables));
   CHECK_EQ(count, 2);
   CHECK_STR(executables[1].name, "compute pilot");
   CHECK_EQ(gpu_statistic(gpu, kernel, "Copied rows"), 4);
   CHECK(gpu_statistic(gpu, kernel, "Registers used") - 1 <
         gpu_statistic(gpu, kernel, "Registers"));
   CHECK(gpu_statistic(gpu, kernel, "Load/store messages") <= 2);

   struct gpu_buffer *uniforms = gpu_counting_buffer(gpu, 16, 100), *results = gpu_buffer(gpu, 16);
   gpu_run(gpu, kernel, BIND_SUMMING(uniforms, results, 7), 1);
   check_sums(results, uniforms->words, 7);
   gpu_close(gpu);
   gpu_close(first);
}

/* There are more jobs than one chain takes, and every other dispatch is indirect. */
TEST(a_dispatch_reads_what_the_gpu_wrote_before_it_in_every_submission)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_kernel_info info = summing_info(gpu);
   const struct gpu_kernel *kernel = gpu_kernel(gpu, &info);
   struct gpu_buffer *sources = gpu_buffer(gpu, 4096), *uniforms = gpu_buffer(gpu, 64);
   struct gpu_buffer *counts = gpu_buffer(gpu, 12), *results[11];
   counts->words[0] = counts->words[1] = counts->words[2] = 1;

   VkCommandBuffer cmd = gpu_begin(gpu);
   for (size_t i = 0; i < COUNT_OF(results); i++) {
      results[i] = gpu_buffer(gpu, 16);
      vkCmdCopyBuffer(cmd, sources->buffer, uniforms->buffer, 1, &(VkBufferCopy){64 * i, 0, 64});
      gpu_barrier(cmd);
      gpu_bind(gpu, cmd, kernel, BIND_SUMMING(uniforms, results[i], i));
      if (i % 2 == 0)
         vkCmdDispatch(cmd, 1, 1, 1);
      else
         vkCmdDispatchIndirect(cmd, counts->buffer, 0);
      gpu_barrier(cmd);
   }
   gpu_end(cmd);

   for (uint64_t seed = 1, round = 0; round < 2; round++) {
      for (size_t i = 0; i < sources->size_B / sizeof(uint32_t); i++)
         sources->words[i] = check_random(&seed);
      CHECK_VK(gpu_submit(gpu, cmd));
      for (size_t i = 0; i < COUNT_OF(results); i++)
         check_sums(results[i], &sources->words[16 * i], i);
   }
   gpu_close(gpu);
}

static const struct {
   const char *name;
   VkDescriptorBindingFlags flags;
   uint32_t row_count; /* 0 for a null descriptor */
} bindings[] = {
   {"short", 0, 1},
   {"null", 0, 0},
   {"partially_bound", VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT, 4},
   {"updated_after_binding", VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT, 4},
};

TEST_EACH(a_uniform_buffer_may_be, bindings)
{
   struct gpu *gpu = gpu_open(&(struct gpu_options){.robust = true, .null_descriptors = true});
   const struct gpu_set_info set_info = {
      {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, row->flags}, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}}};
   VkDescriptorSetLayout layout = gpu_set_layout(gpu, &set_info);
   const struct gpu_kernel *kernel =
      gpu_kernel(gpu, &(struct gpu_kernel_info){gpu_compile(gpu, summing),
                                                .layout = gpu_pipeline_layout(gpu, 1, &layout)});
   CHECK_EQ(gpu_statistic(gpu, kernel, "Copied rows"), row->flags == 0 ? 4 : 0);

   struct gpu_buffer *uniforms = gpu_counting_buffer(gpu, 16, 100), *results = gpu_buffer(gpu, 16);
   const size_t range_B = (size_t)row->row_count * ROW_B;
   VkDescriptorSet set = gpu_set(gpu, layout, 0);
   gpu_write(gpu, (struct gpu_slot){set, 0}, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
             range_B > 0 ? &(VkDescriptorBufferInfo){uniforms->buffer, 0, range_B}
                         : &(VkDescriptorBufferInfo){VK_NULL_HANDLE, 0, VK_WHOLE_SIZE});
   gpu_write(gpu, (struct gpu_slot){set, 1}, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, GPU_WHOLE(results));

   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
   vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->layout, 0, 1, &set, 0,
                           NULL);
   vkCmdPushConstants(cmd, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &(uint32_t){3});
   vkCmdDispatch(cmd, 1, 1, 1);
   gpu_finish(gpu, cmd);

   uint32_t visible[16] = {0};
   memcpy(visible, uniforms->words, range_B);
   check_sums(results, visible, 3);
   gpu_close(gpu);
}

struct scene {
   struct gpu *gpu;
   struct gpu_canvas *canvas;
   struct gpu_buffer *uniforms;
   VkDescriptorSetLayout layout;
   VkDescriptorSet set;
};

/* Binding 0 is four rows of `uniforms` at a dynamic offset, and binding 1 all of it as storage. */
static struct scene
begin_scene(uint32_t width)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_set_info set_info = {
      {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1}, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}}};
   uint64_t seed = 1;
   struct scene scene = {gpu, gpu_canvas(gpu, &(struct gpu_canvas_info){{width, 1}}),
                         gpu_random_buffer(gpu, 4096, &seed), gpu_set_layout(gpu, &set_info)};

   scene.set = gpu_set(gpu, scene.layout, 0);
   gpu_write(gpu, (struct gpu_slot){scene.set, 0}, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC,
             &(VkDescriptorBufferInfo){scene.uniforms->buffer, 0, 64});
   gpu_write(gpu, (struct gpu_slot){scene.set, 1}, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
             GPU_WHOLE(scene.uniforms));
   return scene;
}

static const struct gpu_painter *
painter_of(const struct scene *scene, const char *vertex, const char *fragment)
{
   return gpu_painter(scene->gpu, scene->canvas,
                      &(struct gpu_painter_info){vertex, fragment, .set_layout = scene->layout});
}

static void
use(VkCommandBuffer cmd, const struct scene *scene, const struct gpu_painter *painter,
    uint32_t first_row, uint32_t pushed)
{
   gpu_use(cmd, painter);
   vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, painter->layout, 0, 1, &scene->set,
                           1, &(uint32_t){first_row * ROW_B});
   GPU_PUSH(cmd, painter, pushed);
}

#define VERTEX(value) \
   UNIFORMS "VARYING(uint) void main() { point(gl_VertexIndex, 0); value = " value "; }"
#define FRAGMENT(color) UNIFORMS "VARYING(uint) OUT(uint) void main() { color = " color "; }"

/* test_pilot_jobs.py counts this test's jobs. */
TEST(draws_of_several_pipelines_each_get_their_own_uniforms)
{
   const struct scene scene = begin_scene(DRAWS);
   const struct gpu_painter *painters[] = {
      painter_of(&scene, VERTEX("mixed(rows[0].x + pushed)"), FRAGMENT("value + mixed(rows[1].y)")),
      painter_of(&scene, VERTEX("rows[2].z"), FRAGMENT("value + rows[3].w")),
      painter_of(&scene, VERTEX("mixed(pushed)"), FRAGMENT("value")),
   };

   /* The pushed constant and the offset change with every other draw. */
   VkCommandBuffer cmd = gpu_begin(scene.gpu);
   VkCommandBuffer secondary = gpu_begin_secondary_pass(scene.gpu, scene.canvas);
   uint32_t expected[DRAWS];
   for (uint32_t i = 0; i < DRAWS; i++) {
      const uint32_t step = i / 2, *words = &scene.uniforms->words[(size_t)step * ROW_WORDS];
      if (i % 2 == 0)
         use(secondary, &scene, painters[step % 3], step, step);
      vkCmdDraw(secondary, 1, 1, i, 0);
      expected[i] = (uint32_t[]){mixed(words[0] + step) + mixed(words[5]), words[10] + words[15],
                                 mixed(step)}[step % 3];
   }
   CHECK_VK(vkEndCommandBuffer(secondary));

   gpu_begin_pass(cmd, scene.canvas,
                  &(struct gpu_pass){VK_ATTACHMENT_LOAD_OP_CLEAR,
                                     .flags = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT});
   vkCmdExecuteCommands(cmd, 1, &secondary);
   vkCmdEndRendering(cmd);
   gpu_finish_canvas(scene.gpu, cmd, scene.canvas);
   gpu_check_pixels(scene.canvas, expected);
   gpu_close(scene.gpu);
}

/* Each stage has a push constant of its own, and the second pipeline also loads from its sets. */
TEST(a_draw_sees_any_mixture_of_new_pipelines_offsets_and_push_constants)
{
   enum {
      COUNT = 200
   };
   const struct scene scene = begin_scene(COUNT);
#define OWN(text) "layout(push_constant) uniform P { uint first, second; };" ROWS text
   const struct gpu_painter *painters[] = {
      painter_of(
         &scene,
         OWN("VARYING(uint) void main() { point(gl_VertexIndex, 0);"
             "                            value = mixed(rows[0].x + first); }"),
         OWN("VARYING(uint) OUT(uint) void main() { color = value + rows[1].y ^ second; }")),
      painter_of(
         &scene, OWN("VARYING(uint) void main() { point(gl_VertexIndex, 0); value = first; }"),
         OWN("VARYING(uint) OUT(uint) void main() { color = rows[value % 4].z + second; }")),
   };

   VkCommandBuffer cmd = gpu_begin(scene.gpu);
   gpu_begin_pass(cmd, scene.canvas, GPU_CLEAR);
   uint32_t expected[COUNT], painter = 0, row = 0, first = 0, second = 0;
   uint64_t seed = 5;
   for (uint32_t i = 0; i < COUNT; i++) {
      const uint32_t bits = check_random(&seed), changes = i == 0 ? UINT32_MAX : bits & bits >> 8;
      if (changes & 1)
         gpu_use(cmd, painters[painter ^= 1]);
      if (changes & 2) {
         row = check_random(&seed) % 4;
         vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, painters[0]->layout, 0, 1,
                                 &scene.set, 1, &(uint32_t){row * ROW_B});
      }
      first = changes & 4 ? check_random(&seed) : first;
      second = changes & 8 ? check_random(&seed) : second;
      if (changes & 28)
         GPU_PUSH(cmd, painters[0], first, second);
      vkCmdDraw(cmd, 1, 1, i, 0);

      const uint32_t *words = &scene.uniforms->words[(size_t)row * ROW_WORDS];
      expected[i] = painter == 0 ? (mixed(words[0] + first) + words[5]) ^ second
                                 : words[first % 4 * ROW_WORDS + 2] + second;
   }
   vkCmdEndRendering(cmd);
   gpu_finish_canvas(scene.gpu, cmd, scene.canvas);
   gpu_check_pixels(scene.canvas, expected);
   gpu_close(scene.gpu);
}

/* The last indices are beyond the binding, where the shader does not look. One is far beyond. */
TEST(a_pilot_indexes_each_draws_buffer_and_stays_within_it)
{
   const struct scene scene = begin_scene(6);
   const struct gpu_painter *painter =
      painter_of(&scene, VERTEX("mixed(pushed < 4 ? rows[pushed].y : 7)"),
                 FRAGMENT("value + mixed(rows[rows[0].x % 4].z)"));

   VkCommandBuffer cmd = gpu_begin(scene.gpu);
   gpu_begin_pass(cmd, scene.canvas, GPU_CLEAR);
   uint32_t expected[6];
   for (size_t i = 0; i < COUNT_OF(expected); i++) {
      const uint32_t(*rows)[ROW_WORDS] = (const void *)&scene.uniforms->words[i * ROW_WORDS];
      use(cmd, &scene, painter, i, i < 5 ? i : 1 << 26);
      vkCmdDraw(cmd, 1, 1, i, 0);
      expected[i] = mixed(i < 4 ? rows[i][1] : 7) + mixed(rows[rows[0][0] % 4][2]);
   }
   vkCmdEndRendering(cmd);
   gpu_finish_canvas(scene.gpu, cmd, scene.canvas);
   gpu_check_pixels(scene.canvas, expected);
   gpu_close(scene.gpu);
}

TEST(indirect_draws_get_a_pilots_results_beside_their_own_parameters)
{
   const struct scene scene = begin_scene(DRAWS);
   const struct gpu_painter *painter =
      painter_of(&scene, VERTEX("mixed(rows[0].x) + (rows[1].x ^ gl_BaseInstance) + gl_DrawID"),
                 FRAGMENT("value ^ rows[2].x"));

   struct gpu_buffer *commands = gpu_buffer(scene.gpu, DRAWS * sizeof(VkDrawIndirectCommand));
   const uint32_t *words = scene.uniforms->words;
   uint32_t expected[DRAWS];
   for (uint32_t i = 0; i < DRAWS; i++) {
      ((VkDrawIndirectCommand *)commands->map)[i] = (VkDrawIndirectCommand){1, 1, i, 5 * i};
      expected[i] = (mixed(words[0]) + (words[4] ^ 5 * i) + i) ^ words[8];
   }

   VkCommandBuffer cmd = gpu_begin(scene.gpu);
   gpu_begin_pass(cmd, scene.canvas, GPU_CLEAR);
   use(cmd, &scene, painter, 0, 0);
   vkCmdDrawIndirect(cmd, commands->buffer, 0, DRAWS, sizeof(VkDrawIndirectCommand));
   vkCmdEndRendering(cmd);
   gpu_finish_canvas(scene.gpu, cmd, scene.canvas);
   gpu_check_pixels(scene.canvas, expected);
   gpu_close(scene.gpu);
}

/* But for the uniform reads, such a barrier would let each frame be tiled during the one before. */
TEST(a_fragment_shaders_uniforms_wait_for_the_frame_that_writes_them)
{
   const struct scene scene = begin_scene(8);
   const struct gpu_painter *painter = painter_of(
      &scene, VERTEX("0"), "WORDS(1, words)" FRAGMENT("rows[0].x; words[pushed] = rows[0].x + 1"));
   const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                    VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_UNIFORM_READ_BIT};
   scene.uniforms->words[0] = 10;

   VkCommandBuffer cmd = gpu_begin(scene.gpu);
   for (uint32_t i = 0; i < 8; i++) {
      gpu_begin_pass(cmd, scene.canvas, GPU_LOAD);
      use(cmd, &scene, painter, i, (i + 1) * ROW_WORDS);
      vkCmdDraw(cmd, 1, 1, i, 0);
      vkCmdEndRendering(cmd);
      vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
                           VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
   }
   CHECK_WORDS(gpu_finish_canvas(scene.gpu, cmd, scene.canvas), 10, 11, 12, 13, 14, 15, 16, 17);
   gpu_close(scene.gpu);
}
