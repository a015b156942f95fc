/* SPDX-License-Identifier: MIT */
/* Drawing that outgrows a job chain or the tiler's heap, and that is repeated while it runs. */

#include <stdio.h>
#include <string.h>

#include "tests/vulkan/drawing.h"

#define FLAT_UINT "VARYING(uint) OUT(uint) void main() { color = value; }"

/* Each pixel is drawn early and late, so order and depth must hold across the pass's parts. */
TEST(a_hundred_thousand_draws_fit_one_pass)
{
   enum {
      PIXELS = 250 * 200,
      DRAWS = 2 * PIXELS
   };
   struct gpu *gpu = gpu_open(NULL);
   struct gpu_canvas *canvas =
      gpu_canvas(gpu, &(struct gpu_canvas_info){{250, 200}, .has_depth = true});
   const struct gpu_painter_info info = {
      "layout(push_constant) uniform P { uint draw, quarters; }; VARYING(uint)\n"
      "void main() { point(gl_VertexIndex, quarters / 4.0); value = draw; }",
      FLAT_UINT,
   };
   const struct gpu_painter *painter = gpu_painter(gpu, canvas, &info);

   static uint32_t expected[PIXELS], depths[PIXELS];
   uint64_t random = 1;
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_pass(cmd, canvas, GPU_CLEAR);
   gpu_use(cmd, painter);
   for (uint32_t draw = 1; draw <= DRAWS; draw++) {
      const uint32_t pixel = draw % PIXELS, depth = check_random(&random) % 4;
      GPU_PUSH(cmd, painter, draw, depth);
      vkCmdDraw(cmd, 1, 1, pixel, 0);
      if (expected[pixel] == 0 || depth <= depths[pixel]) {
         expected[pixel] = draw;
         depths[pixel] = depth;
      }
   }
   vkCmdEndRendering(cmd);
   gpu_finish_canvas(gpu, cmd, canvas);
   gpu_check_pixels(canvas, expected);
   gpu_close(gpu);
}

/* The points cover the canvas 20 times and add up, so one that is lost or drawn twice shows. */
TEST(five_million_points_fit_one_draw)
{
   enum {
      PIXELS = 500 * 500,
      LAYERS = 20
   };
   struct gpu *gpu = gpu_open(NULL);
   struct gpu_canvas *canvas =
      gpu_canvas(gpu, &(struct gpu_canvas_info){{500, 500}, VK_FORMAT_R8G8B8A8_UNORM});
   const struct gpu_painter_info info = {
      "VARYING(uint) void main() {\n"
      "   const uint number = gl_VertexIndex;\n"
      "   point(number % 250000, 0);\n"
      "   value = 1 | number / 250000 << 8 | number % 8 << 16;\n"
      "}",
      "VARYING(uint) OUT(vec4) void main() { color = unpackUnorm4x8(value); }",
      {.adds = true},
   };

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_pass(cmd, canvas, GPU_CLEAR);
   gpu_use(cmd, gpu_painter(gpu, canvas, &info));
   vkCmdDraw(cmd, PIXELS * LAYERS, 1, 0, 0);
   vkCmdEndRendering(cmd);
   gpu_finish_canvas(gpu, cmd, canvas);

   static uint32_t expected[PIXELS];
   for (uint32_t number = 0; number < PIXELS * LAYERS; number++)
      expected[number % PIXELS] += 1 | number / PIXELS << 8 | number % 8 << 16;
   gpu_check_pixels(canvas, expected);
   gpu_close(gpu);
}

/* Varyings this large have the draw cut between its instances. */
TEST(a_cut_draw_numbers_its_instances_as_a_whole_one)
{
   enum {
      PIXELS = 500 * 500
   };
   struct gpu *gpu = gpu_open(NULL);
   struct gpu_canvas *canvas = gpu_canvas(gpu, &(struct gpu_canvas_info){{500, 500}});
   const struct gpu_buffer *numbers = gpu_counting_buffer(gpu, 4 * (PIXELS + 3), 0);
   const struct gpu_painter_info info = {
      "layout(location = 0) in uint number; layout(location = 0) flat out uvec4 values[14];\n"
      "void main() {\n"
      "   point(gl_InstanceIndex - gl_BaseInstance, 0);\n"
      "   for (int i = 0; i < 14; i++) values[i] = uvec4(number, i, gl_InstanceIndex, 0);\n"
      "}",
      "layout(location = 0) flat in uvec4 values[14]; OUT(uint) void main() {\n"
      "   uvec4 sum = uvec4(0);\n"
      "   for (int i = 0; i < 14; i++) sum += values[i];\n"
      "   color = sum.x + sum.y + sum.z + sum.w;\n"
      "}",
      {.attributes = {VK_FORMAT_R32_UINT}, .instanced_attributes = 1},
   };

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_pass(cmd, canvas, GPU_CLEAR);
   gpu_use(cmd, gpu_painter(gpu, canvas, &info));
   vkCmdBindVertexBuffers(cmd, 0, 1, &numbers->buffer, &(VkDeviceSize){0});
   vkCmdDraw(cmd, 1, PIXELS, 0, 3);
   vkCmdEndRendering(cmd);
   gpu_finish_canvas(gpu, cmd, canvas);

   static uint32_t expected[PIXELS];
   for (uint32_t pixel = 0; pixel < PIXELS; pixel++)
      expected[pixel] = 14 * 5 * (pixel + 3) + 13 * 14 / 2;
   gpu_check_pixels(canvas, expected);
   gpu_close(gpu);
}

static const struct {
   const char *name;
   VkPrimitiveTopology topology;
   uint32_t vertices, instances;
   bool is_indexed;
} large_draws[] = {
   {"a_strip", VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, 500000, 1},
   {"an_indexed_strip", VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, 500000, 1, true},
   {"an_indexed_list", VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, 1200000, 1, true},
   {"instances", VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, 100000, 5},
};

/* Every triangle covers the one pixel, and adds what its first vertex saw to its facing's sum. */
TEST_EACH(no_triangle_changes_when_the_driver_cuts, large_draws)
{
   enum {
      FIRST_VERTEX = 3,
      FIRST_INSTANCE = 2
   };
   struct gpu *gpu = gpu_open(NULL);
   struct gpu_canvas *canvas = gpu_canvas(gpu, &(struct gpu_canvas_info){{1, 1}});
   const struct gpu_painter_info info = {
      "layout(location = 0) in uint instance4; VARYING(uint) void main() {\n"
      "   const vec2 corners[] = {{0, 0}, {0, 2}, {2, 0}};\n"
      "   vertex(corners[gl_VertexIndex % 3], 0);\n"
      "   value = (gl_VertexIndex + gl_BaseVertex) * (instance4 + gl_InstanceIndex);\n"
      "}",
      "WORDS(0, sums) VARYING(uint) void main() { atomicAdd(sums[int(gl_FrontFacing)], value); }",
      {row->topology, {VK_FORMAT_R32_UINT}, .instanced_attributes = 1},
   };
   const struct gpu_painter *painter = gpu_painter(gpu, canvas, &info);
   struct gpu_buffer *sums = gpu_buffer(gpu, 8);
   VkBuffer counting = gpu_counting_buffer(gpu, row->vertices, 0)->buffer;

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_pass(cmd, canvas, GPU_CLEAR);
   gpu_use(cmd, painter);
   gpu_use_set(cmd, painter, gpu_painter_set(gpu, painter, GPU_BIND(sums)));
   vkCmdBindVertexBuffers(cmd, 0, 1, &counting, &(VkDeviceSize){0});
   vkCmdBindIndexBuffer(cmd, counting, 0, VK_INDEX_TYPE_UINT32);
   if (row->is_indexed)
      vkCmdDrawIndexed(cmd, row->vertices, row->instances, 0, FIRST_VERTEX, FIRST_INSTANCE);
   else
      vkCmdDraw(cmd, row->vertices, row->instances, FIRST_VERTEX, FIRST_INSTANCE);
   vkCmdEndRendering(cmd);
   gpu_finish(gpu, cmd);

   const bool is_strip = row->topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
   uint32_t expected[2] = {0};
   for (uint32_t instance = FIRST_INSTANCE; instance < FIRST_INSTANCE + row->instances;
        instance++) {
      for (uint32_t i = 0; i + 2 < row->vertices; i += is_strip ? 1 : 3)
         expected[!is_strip || i % 2 == 0] += (i + 2 * FIRST_VERTEX) * 5 * instance;
   }
   CHECK_WORDS(sums, expected[0], expected[1]);
   gpu_close(gpu);
}

/*
 * The process's own pages, and the whole of each of the model's buffers, touched or not, since a
 * kernel would pin them. A buffer is a shared mapping, which its inode identifies.
 */
static uint64_t
memory_in_use_B(void)
{
   static bool is_counted[1 << 20];
   memset(is_counted, 0, sizeof(is_counted));
   FILE *mappings = fopen("/proc/self/smaps", "r");
   CHECK(mappings != NULL);

   uint64_t total_B = 0;
   for (char line[1024]; fgets(line, sizeof(line), mappings) != NULL;) {
      unsigned long start, end, inode, private_KiB;
      if (sscanf(line, "Anonymous: %lu", &private_KiB) == 1) {
         total_B += private_KiB << 10;
      } else if (sscanf(line, "%lx-%lx rw-s %*x %*s %lu", &start, &end, &inode) == 3 &&
                 !is_counted[inode % sizeof(is_counted)]) {
         is_counted[inode % sizeof(is_counted)] = true;
         total_B += end - start;
      }
   }
   fclose(mappings);
   return total_B;
}

static VkCommandBuffer
record_pixel(struct gpu *gpu, const struct gpu_canvas *canvas, const struct gpu_painter *painter,
             uint32_t pixel)
{
   const uint32_t width = canvas->info.extent.width;
   const VkRect2D area = {{(int32_t)(pixel % width), (int32_t)(pixel / width)}, {1, 1}};
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_pass(cmd, canvas, &(struct gpu_pass){VK_ATTACHMENT_LOAD_OP_LOAD, .area = area});
   gpu_use(cmd, painter);
   GPU_PUSH(cmd, painter, ~pixel);
   vkCmdDraw(cmd, 1, 1, pixel, 0);
   vkCmdEndRendering(cmd);
   gpu_end(cmd);
   return cmd;
}

TEST(ten_thousand_command_buffers_fit_256_mib)
{
   enum {
      COUNT = 100 * 100
   };
   struct gpu *gpu = gpu_open(NULL);
   struct gpu_canvas *canvas = gpu_canvas(gpu, &(struct gpu_canvas_info){{100, 100}});
   const struct gpu_painter_info info = {
      "layout(push_constant) uniform P { uint pushed; }; VARYING(uint)\n"
      "void main() { point(gl_VertexIndex, 0); value = pushed; }",
      FLAT_UINT,
   };
   const struct gpu_painter *painter = gpu_painter(gpu, canvas, &info);

   /* The tiler's heap is the queue's, and gets its pages only as it fills. */
   CHECK_VK(gpu_submit(gpu, record_pixel(gpu, canvas, painter, 0)));
   const uint64_t before_B = memory_in_use_B();

   static VkCommandBuffer cmds[COUNT];
   static uint32_t expected[COUNT];
   for (uint32_t pixel = 0; pixel < COUNT; pixel++) {
      cmds[pixel] = record_pixel(gpu, canvas, painter, pixel);
      expected[pixel] = ~pixel;
   }
   const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = COUNT,
                                .pCommandBuffers = cmds};
   CHECK_VK(vkQueueSubmit(gpu->queue, 1, &submit, VK_NULL_HANDLE));
   const uint64_t used_MiB = (memory_in_use_B() - before_B) >> 20;
   printf("# recorded and submitted, they take %u MiB\n", (unsigned)used_MiB);
   CHECK(used_MiB < 256);

   gpu_finish_canvas(gpu, gpu_begin(gpu), canvas);
   gpu_check_pixels(canvas, expected);
   gpu_close(gpu);
}

/* Four commands make up to three draws each. Each command has a band of the canvas to itself. */
enum command {
   MULTI,
   MULTI_INDEXED,
   COUNTED,
   COUNTED_INDEXED,
   COMMAND_COUNT,
};

enum {
   RUNS = 48,
   MOST_DRAWS = 3,
   WIDTH = 32,
   BAND_HEIGHT = 8,
   PICTURE_WORDS = WIDTH * BAND_HEIGHT * COMMAND_COUNT,
   PARAMETER_WORDS = 64,
};

struct parameters {
   union {
      VkDrawIndirectCommand plain;
      VkDrawIndexedIndirectCommand indexed;
   } draws[COMMAND_COUNT][MOST_DRAWS];
   uint32_t counts[COMMAND_COUNT];
};

_Static_assert(sizeof(struct parameters) == PARAMETER_WORDS * sizeof(uint32_t), "");

static bool
is_indexed(enum command command)
{
   return command == MULTI_INDEXED || command == COUNTED_INDEXED;
}

static uint32_t
index_at(uint32_t position)
{
   return 4 + position * 7 % 20;
}

/* About one draw in three is empty, and a count may exceed the command's maximum. */
static void
choose_parameters(uint64_t *random, struct parameters *parameters)
{
   for (enum command command = 0; command < COMMAND_COUNT; command++) {
      parameters->counts[command] = check_random(random) % (MOST_DRAWS + 2);
      for (uint32_t i = 0; i < MOST_DRAWS; i++) {
         const uint32_t count = check_random(random) % 8, instances = check_random(random) % 4;
         const uint32_t first = check_random(random) % 24,
                        first_instance = check_random(random) % 5;
         const int32_t offset = (int32_t)(check_random(random) % 12) - 4;
         if (is_indexed(command)) {
            parameters->draws[command][i].indexed =
               (VkDrawIndexedIndirectCommand){count, instances, first, offset, first_instance};
         } else {
            parameters->draws[command][i].plain =
               (VkDrawIndirectCommand){count, instances, first, first_instance};
         }
      }
   }
}

/* The attributes give the place, and the built-ins the colour. */
static const struct gpu_painter_info indirect_points = {
   "layout(push_constant) uniform P { uint top; }; VARYING(uint)\n"
   "layout(location = 0) in uint x4; layout(location = 1) in uint y4;\n"
   "void main() {\n"
   "   point((top + y4 / 4) * extent.x + x4 / 4, 0);\n"
   "   value = gl_VertexIndex | gl_InstanceIndex << 8 | gl_DrawID + 1 << 12 |\n"
   "           gl_BaseInstance << 16 | gl_BaseVertex << 20;\n"
   "}",
   FLAT_UINT,
   {.attributes = {VK_FORMAT_R32_UINT, VK_FORMAT_R32_UINT}, .instanced_attributes = 1 << 1},
};

static void
expect_draw(const struct parameters *parameters, enum command command, uint32_t id, uint32_t *band)
{
   VkDrawIndexedIndirectCommand draw = parameters->draws[command][id].indexed;
   if (!is_indexed(command)) {
      draw.vertexOffset = (int32_t)parameters->draws[command][id].plain.firstVertex;
      draw.firstInstance = parameters->draws[command][id].plain.firstInstance;
   }

   for (uint32_t y = draw.firstInstance; y < draw.firstInstance + draw.instanceCount; y++) {
      for (uint32_t i = 0; i < draw.indexCount; i++) {
         const uint32_t x =
            draw.vertexOffset + (is_indexed(command) ? index_at(draw.firstIndex + i) : i);
         band[y * WIDTH + x] = x | y << 8 | (id + 1) << 12 | draw.firstInstance << 16 |
                               (uint32_t)draw.vertexOffset << 20;
      }
   }
}

static void
check_run(const struct parameters *parameters, const uint32_t *picture, uint32_t run)
{
   uint32_t expected[COMMAND_COUNT][BAND_HEIGHT * WIDTH] = {0};
   for (enum command command = 0; command < COMMAND_COUNT; command++) {
      const uint32_t count = command >= COUNTED ? parameters->counts[command] : MOST_DRAWS;
      for (uint32_t id = 0; id < count && id < MOST_DRAWS; id++)
         expect_draw(parameters, command, id, expected[command]);

      for (uint32_t i = 0; i < BAND_HEIGHT * WIDTH; i++, picture++) {
         CHECK_MSG(*picture == expected[command][i],
                   "run %u, command %u: pixel (%u, %u) is 0x%x, not 0x%x", run, command, i % WIDTH,
                   i / WIDTH, *picture, expected[command][i]);
      }
   }
}

static void
record_indirect_draws(struct gpu *gpu, VkCommandBuffer cmd, const struct gpu_canvas *canvas,
                      VkBuffer parameters)
{
   const struct gpu_painter *painter = gpu_painter(gpu, canvas, &indirect_points);
   VkBuffer counting = gpu_counting_buffer(gpu, 4 * WIDTH, 0)->buffer;
   struct gpu_buffer *indices = gpu_buffer(gpu, WIDTH * sizeof(uint16_t));
   for (uint32_t i = 0; i < WIDTH; i++)
      ((uint16_t *)indices->map)[i] = index_at(i);

   gpu_begin_pass(cmd, canvas, GPU_CLEAR);
   gpu_use(cmd, painter);
   vkCmdBindVertexBuffers(cmd, 0, 2, (VkBuffer[]){counting, counting}, (VkDeviceSize[]){0, 0});
   vkCmdBindIndexBuffer(cmd, indices->buffer, 0, VK_INDEX_TYPE_UINT16);

   const uint32_t stride_B = sizeof(VkDrawIndexedIndirectCommand);
   for (enum command command = 0; command < COMMAND_COUNT; command++) {
      const VkDeviceSize draws_B = offsetof(struct parameters, draws[command]);
      const VkDeviceSize count_B = offsetof(struct parameters, counts[command]);
      GPU_PUSH(cmd, painter, command * BAND_HEIGHT);
      if (command < COUNTED) {
         (is_indexed(command) ? vkCmdDrawIndexedIndirect
                              : vkCmdDrawIndirect)(cmd, parameters, draws_B, MOST_DRAWS, stride_B);
      } else {
         (is_indexed(command) ? vkCmdDrawIndexedIndirectCount : vkCmdDrawIndirectCount)(
            cmd, parameters, draws_B, parameters, count_B, MOST_DRAWS, stride_B);
      }
   }
   vkCmdEndRendering(cmd);
}

/*
 * The host never waits between submissions. So each run fetches its own parameters from a table,
 * by a counter on the GPU, and files its picture under the same number.
 */
TEST(indirect_draws_are_submitted_again_while_they_run)
{
   struct gpu *gpu = gpu_open(NULL);
   struct gpu_canvas *canvas =
      gpu_canvas(gpu, &(struct gpu_canvas_info){{WIDTH, BAND_HEIGHT * COMMAND_COUNT}});
   struct gpu_buffer *table = gpu_buffer(gpu, RUNS * sizeof(struct parameters));
   struct gpu_buffer *current = gpu_buffer(gpu, sizeof(struct parameters));
   struct gpu_buffer *pictures = gpu_buffer(gpu, RUNS * canvas->pixels->size_B);
   struct gpu_buffer *counter = gpu_buffer(gpu, 4);

   /* Every eighth run draws nothing at all. */
   struct parameters *runs = table->map;
   uint64_t random = 6;
   for (uint32_t run = 0; run < RUNS; run++) {
      if (run % 8 != 1)
         choose_parameters(&random, &runs[run]);
   }

   const struct gpu_kernel *fetch =
      gpu_glsl(gpu, "THREADS(1) WORDS(0, run) WORDS(1, table) WORDS(2, current) void main() {\n"
                    "   for (uint i = 0; i < 64; i++) current[i] = table[run[0] * 64 + i];\n"
                    "   run[0]++;\n"
                    "}");
   const struct gpu_kernel *file =
      gpu_glsl(gpu, "THREADS(64) WORDS(0, run) WORDS(1, pixels) WORDS(2, pictures)\n"
                    "void main() { pictures[(run[0] - 1) * pixels.length() + ID] = pixels[ID]; }");

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_bind(gpu, cmd, fetch, GPU_BIND(counter, table, current));
   vkCmdDispatch(cmd, 1, 1, 1);
   gpu_barrier(cmd);
   record_indirect_draws(gpu, cmd, canvas, current->buffer);
   gpu_copy_image(cmd, canvas->color, canvas->pixels, GPU_TO_BUFFER);
   gpu_bind(gpu, cmd, file, GPU_BIND(counter, canvas->pixels, pictures));
   vkCmdDispatch(cmd, PICTURE_WORDS / 64, 1, 1);
   gpu_end(cmd);

   for (uint32_t run = 0; run < RUNS; run++)
      CHECK_VK(gpu_start(gpu, cmd, VK_NULL_HANDLE));
   CHECK_VK(vkQueueWaitIdle(gpu->queue));

   for (size_t run = 0; run < RUNS; run++)
      check_run(&runs[run], &pictures->words[run * PICTURE_WORDS], run);
   gpu_close(gpu);
}
