/* SPDX-License-Identifier: MIT */
/* Work that would outlast the kernel's 500 ms as one chain, on the slowest chip. */

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/vulkan/drawing.h"

/*
 * Each lane of a trip misses the cache, so 3.4 million trips of a warp take 500 ms, and cost the
 * model little. The table holds ones, and so toil() returns its trips.
 */
#define TABLE_WORDS (1 << 18)
#define TOIL                                                                                  \
   "layout(binding = 0) readonly buffer T { uint table[]; };\n"                               \
   "layout(binding = 1) readonly buffer L { uint stored; };\n"                                \
   "layout(push_constant) uniform P { uint pushed; };\n"                                      \
   "uint toil(uint seed, uint trips) {\n"                                                     \
   "   uint sum = 0;\n"                                                                       \
   "   for (uint i = 0; i < trips; i++) sum += table[(seed * 977 + i * 131) % 16384 * 16];\n" \
   "   return sum;\n"                                                                         \
   "}\n"

struct toil {
   struct gpu *gpu;
   struct gpu_buffer *table, *limit;
   char glsl[2048];
};

static struct toil
open_toil(const struct gpu_options *options, const char *bound, const char *main)
{
   struct toil toil = {gpu_open(options)};
   toil.table = gpu_buffer(toil.gpu, TABLE_WORDS * sizeof(uint32_t));
   toil.limit = gpu_buffer(toil.gpu, 16);
   for (uint32_t i = 0; i < TABLE_WORDS; i++)
      toil.table->words[i] = 1;
   snprintf(toil.glsl, sizeof(toil.glsl), "%s#define BOUND %s\n%s", TOIL, bound, main);
   return toil;
}

enum {
   TRIPS = 500,
   GROUPS = 25 * 10 * 10,
   INVOCATIONS = GROUPS * 64,
};

static const char toiling_kernel[] =
   "THREADS(64) WORDS(2, sums) void main() {\n"
   "   const uvec3 id = gl_WorkGroupID, count = gl_NumWorkGroups;\n"
   "   const uint number = ((id.z * count.y + id.y) * count.x + id.x) * 64 + gl_LocalInvocationIndex;\n"
   "   sums[number] += toil(number, BOUND);\n"
   "}";

/* The counts of an indirect dispatch come from the GPU, just before it. */
static VkCommandBuffer
record_toil(const struct toil *toil, const struct gpu_kernel *kernel, const struct gpu_buffer *sums,
            uint32_t trips, bool is_indirect)
{
   toil->limit->words[0] = trips;
   VkCommandBuffer cmd = gpu_begin(toil->gpu);
   gpu_bind(toil->gpu, cmd, kernel,
            &(struct gpu_bindings){
               {toil->table, toil->limit, sums}, .push = &trips, .push_size_B = sizeof(trips)});
   if (is_indirect) {
      VkBuffer counts = gpu_buffer(toil->gpu, 12)->buffer;
      vkCmdUpdateBuffer(cmd, counts, 0, 12, (uint32_t[]){25, 10, 10});
      gpu_barrier(cmd);
      vkCmdDispatchIndirect(cmd, counts, 0);
   } else {
      vkCmdDispatch(cmd, 25, 10, 10);
   }
   gpu_end(cmd);
   return cmd;
}

static void
check_all(const struct gpu_buffer *buffer, uint32_t count, uint32_t expected)
{
   for (uint32_t i = 0; i < count; i++)
      CHECK_MSG(buffer->words[i] == expected, "word %u is %u, not %u", i, buffer->words[i],
                expected);
}

static const struct {
   const char *name, *bound;
   bool is_indirect, starts_light, lacks_counters;
} dispatches[] = {
   {"a_constant", "500"},
   {"a_push_constant", "pushed"},
   {"memory", "stored"},
   {"memory_that_was_small_before", "stored", .starts_light = true},
   {"memory_without_a_cycle_counter", "stored", .lacks_counters = true},
   {"a_push_constant_indirectly", "pushed", true},
   {"memory_indirectly", "stored", true, true},
};

TEST_EACH(each_invocation_runs_once_with_a_loop_bound_by, dispatches)
{
   if (row->lacks_counters)
      gpu_model_flags("kernel=1.2");
   const struct toil toil = open_toil(NULL, row->bound, toiling_kernel);
   const struct gpu_kernel *kernel = gpu_glsl(toil.gpu, toil.glsl);
   const struct gpu_buffer *sums = gpu_buffer(toil.gpu, INVOCATIONS * sizeof(uint32_t));

   if (row->starts_light)
      CHECK_VK(gpu_submit(toil.gpu, record_toil(&toil, kernel, sums, 1, row->is_indirect)));
   CHECK_VK(gpu_submit(toil.gpu, record_toil(&toil, kernel, sums, TRIPS, row->is_indirect)));
   check_all(sums, INVOCATIONS, TRIPS + row->starts_light);
   gpu_close(toil.gpu);
}

static const char adds_one[] = "OUT(vec4) void main() { color = vec4(1 / 255.0, 0, 0, 0); }";

static const struct {
   const char *name, *bound;
   uint32_t draws, instances, triangles;
} passes[] = {
   {"draws", "50", 100, 1, 1},
   {"instances", "pushed", 1, 100, 1},
   {"triangles_with_a_loop_bound_by_memory", "stored", 1, 1, 100},
};

static VkCommandBuffer
begin_toil(const struct toil *toil, const struct gpu_canvas *canvas,
           const struct gpu_painter *painter)
{
   VkCommandBuffer cmd = gpu_begin(toil->gpu);
   gpu_begin_pass(cmd, canvas, GPU_CLEAR);
   gpu_use(cmd, painter);
   gpu_use_set(cmd, painter,
               gpu_painter_set(toil->gpu, painter, GPU_BIND(toil->table, toil->limit)));
   return cmd;
}

static void
draw_toil(const struct toil *toil, const struct gpu_canvas *canvas,
          const struct gpu_painter *painter, VkDrawIndirectCommand draw, uint32_t draws,
          uint32_t trips)
{
   toil->limit->words[0] = trips;
   VkCommandBuffer cmd = begin_toil(toil, canvas, painter);
   GPU_PUSH(cmd, painter, trips);
   while (draws-- > 0)
      vkCmdDraw(cmd, draw.vertexCount, draw.instanceCount, draw.firstVertex, 0);
   vkCmdEndRendering(cmd);
   gpu_finish_canvas(toil->gpu, cmd, canvas);
}

/* The same pipeline first draws as many triangles with no area, which teaches nothing true. */
TEST_EACH(each_pixel_is_shaded_once_for_each_of_a_hundred, passes)
{
   const struct toil toil =
      open_toil(NULL, row->bound,
                "OUT(vec4) void main() {\n"
                "   const uint seed = uint(gl_FragCoord.y) * 130 + uint(gl_FragCoord.x);\n"
                "   color = vec4(toil(seed, BOUND) / (50 * 255.0), 0, 0, 0);\n"
                "}");
   const struct gpu_canvas *canvas =
      gpu_canvas(toil.gpu, &(struct gpu_canvas_info){{130, 130}, VK_FORMAT_R8G8B8A8_UNORM});
   const struct gpu_painter_info info = {
      "void main() {\n"
      "   const vec2 corners[] = {{0, 0}, {0, 300}, {300, 0}};\n"
      "   vertex(gl_VertexIndex < 3000 ? corners[gl_VertexIndex % 3] : vec2(0), 0);\n"
      "}",
      toil.glsl,
      {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, .adds = true},
   };
   const struct gpu_painter *painter = gpu_painter(toil.gpu, canvas, &info);

   for (int is_visible = 0; is_visible < 2; is_visible++) {
      const VkDrawIndirectCommand draw = {3 * row->triangles, row->instances,
                                          is_visible ? 0 : 3000};
      draw_toil(&toil, canvas, painter, draw, row->draws, 50);
      check_all(canvas->pixels, 130 * 130, is_visible ? 100 : 0);
   }
   gpu_close(toil.gpu);
}

enum {
   PARTICLES = 250,
   SKY_PX = 512,
};

/* All are in one place, each nearer than the last. A point is as wide as it is high. */
static const char particles[] =
   "layout(push_constant) uniform P { uint pushed; ivec4 place; };\n"
   "void main() {\n"
   "   const vec2 corners[] = {{0, 0}, {0, 1}, {1, 0}, {1, 0}, {0, 1}, {1, 1}};\n"
   "   const vec2 corner = gl_BaseVertex > 0 ? vec2(0.5) : corners[gl_VertexIndex % 6];\n"
   "   vertex(place.xy + corner * place.zw, 1 - (gl_VertexIndex / 6 + 1) / 4096.0);\n"
   "   gl_PointSize = place.z;\n"
   "}";

static const struct {
   const char *name, *bound;
   uint32_t trips;

   /* In each frame. */
   VkRect2D places[2];
   bool are_points, write_depth;
} piles[] = {
   {"in_a_corner_of_the_first_frame", "60", 60, {{{0, 0}, {96, 64}}}},
   {"that_grow_and_move_to_an_edge", "pushed", 60, {{{250, 250}, {2, 2}}, {{0, 504}, {512, 8}}}},
   {"that_are_points_and_grow", "60", 60, {{{448, 0}, {2, 2}}, {{448, 0}, {64, 64}}}, true},
   {"with_a_loop_bound_by_memory", "stored", 60, {{{0, 0}, {2, 2}}, {{0, 448}, {64, 64}}}},
   {"that_grow_to_fill_one_granule", "240", 240, {{{0, 0}, {2, 2}}, {{0, 0}, {32, 32}}}},
   {"that_write_depth", "60", 60, {{{0, 0}, {64, 64}}, {{448, 0}, {64, 64}}}, .write_depth = true},
};

static void
check_place(const struct gpu_canvas *canvas, VkRect2D place, uint32_t inside)
{
   for (uint32_t i = 0; i < SKY_PX * SKY_PX; i++) {
      const bool is_inside = i % SKY_PX - place.offset.x < place.extent.width &&
                             i / SKY_PX - place.offset.y < place.extent.height;
      CHECK_MSG(canvas->pixels->words[i] == (is_inside ? inside : 0), "pixel %u is %u", i,
                canvas->pixels->words[i]);
   }
}

TEST_EACH(each_pixel_is_shaded_once_for_each_of_many_particles, piles)
{
   const struct toil toil =
      open_toil(NULL, row->bound,
                "OUT(vec4) void main() {\n"
                "   const uint seed = uint(gl_FragCoord.y) * 130 + uint(gl_FragCoord.x);\n"
                "   color = vec4(toil(seed, BOUND) / (BOUND * 255.0), 0, 0, 0);\n"
                "}");
   const struct gpu_canvas *canvas = gpu_canvas(
      toil.gpu, &(struct gpu_canvas_info){
                   {SKY_PX, SKY_PX}, VK_FORMAT_R8G8B8A8_UNORM, .has_depth = row->write_depth});
   const struct gpu_painter_info info = {
      particles,
      toil.glsl,
      {row->are_points ? VK_PRIMITIVE_TOPOLOGY_POINT_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
       .adds = !row->write_depth},
   };
   const struct gpu_painter *painter = gpu_painter(toil.gpu, canvas, &info);
   toil.limit->words[0] = row->trips;

   for (size_t frame = 0; frame < 2 && row->places[frame].extent.width > 0; frame++) {
      const VkRect2D place = row->places[frame];
      VkCommandBuffer cmd = begin_toil(&toil, canvas, painter);
      GPU_PUSH(cmd, painter, row->trips, 0, 0, 0, place.offset.x, place.offset.y,
               place.extent.width, place.extent.height);
      vkCmdDraw(cmd, row->are_points ? PARTICLES : 6 * PARTICLES, 1, row->are_points, 0);
      vkCmdEndRendering(cmd);
      gpu_finish_canvas(toil.gpu, cmd, canvas);
      check_place(canvas, place, row->write_depth ? 1 : PARTICLES);
   }
   gpu_close(toil.gpu);
}

/* As the glyphs of a window. They are too many for any bound, and test_job_counts.py counts. */
static const struct {
   const char *name;
   uint32_t frames;
} showings[] = {{"once", 1}, {"twice", 2}};

TEST_EACH(sprites_that_lie_apart_are_drawn, showings)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas =
      gpu_canvas(gpu, &(struct gpu_canvas_info){{SKY_PX, SKY_PX}, VK_FORMAT_R8G8B8A8_UNORM});
   const struct gpu_painter_info info = {
      "void main() {\n"
      "   const ivec2 cell = ivec2(gl_InstanceIndex % 128, gl_InstanceIndex / 128);\n"
      "   vertex(4 * (cell + ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1)), 0);\n"
      "}",
      adds_one,
      {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, .adds = true},
   };
   const struct gpu_painter *painter = gpu_painter(gpu, canvas, &info);

   for (uint32_t frame = 0; frame < row->frames; frame++) {
      VkCommandBuffer cmd = gpu_begin(gpu);
      gpu_begin_pass(cmd, canvas, GPU_CLEAR);
      gpu_use(cmd, painter);
      vkCmdDraw(cmd, 4, 128 * 128, 0, 0);
      vkCmdEndRendering(cmd);
      check_all(gpu_finish_canvas(gpu, cmd, canvas), SKY_PX * SKY_PX, 1);
   }
   gpu_close(gpu);
}

/* As in a fractal. The first frame has nothing to go by, and the second has the spot elsewhere. */
TEST(a_loop_that_is_long_in_one_corner_ends)
{
   const struct toil toil =
      open_toil(NULL, "stored",
                "OUT(uint) void main() {\n"
                "   const uvec2 pixel = uvec2(gl_FragCoord.xy);\n"
                "   const bool is_inside = pixel.x - pushed < 64 && pixel.y < 64;\n"
                "   color = toil(pixel.y * 130 + pixel.x, is_inside ? BOUND : 0);\n"
                "}");
   const struct gpu_canvas *canvas =
      gpu_canvas(toil.gpu, &(struct gpu_canvas_info){{SKY_PX, SKY_PX}});
   const struct gpu_painter_info info = {
      "void main() { vertex(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2 * extent, 0); }",
      toil.glsl,
      {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
   };
   const struct gpu_painter *painter = gpu_painter(toil.gpu, canvas, &info);
   toil.limit->words[0] = 15000;

   for (int32_t x = 0; x < SKY_PX; x += SKY_PX - 64) {
      VkCommandBuffer cmd = begin_toil(&toil, canvas, painter);
      GPU_PUSH(cmd, painter, x);
      vkCmdDraw(cmd, 3, 1, 0, 0);
      vkCmdEndRendering(cmd);
      gpu_finish_canvas(toil.gpu, cmd, canvas);
      check_place(canvas, (VkRect2D){{x, 0}, {64, 64}}, 15000);
   }
   gpu_close(toil.gpu);
}

static const struct {
   const char *name;
} vertex_bounds[] = {{"pushed"}, {"stored"}};

TEST_EACH(each_vertex_is_drawn_once_with_a_loop_bound_that_is, vertex_bounds)
{
   const struct toil toil =
      open_toil(NULL, row->name,
                "void main() { point((gl_VertexIndex + toil(gl_VertexIndex, BOUND)) % 1600, 0); }");
   const struct gpu_canvas *canvas =
      gpu_canvas(toil.gpu, &(struct gpu_canvas_info){{40, 40}, VK_FORMAT_R8G8B8A8_UNORM});
   const struct gpu_painter *painter = gpu_painter(
      toil.gpu, canvas, &(struct gpu_painter_info){toil.glsl, adds_one, {.adds = true}});

   draw_toil(&toil, canvas, painter, (VkDrawIndirectCommand){100 * 1600, 1}, 1, TRIPS);
   check_all(canvas->pixels, 1600, 100);
   gpu_close(toil.gpu);
}

/* A pipeline's first unbounded loop is always timed, so even this little waits for the pacer. */
struct paced {
   struct toil toil;
   const struct gpu_buffer *sums;
   VkCommandBuffer cmd;
};

static struct paced
open_paced(const struct gpu_options *options)
{
   struct paced paced = {open_toil(options, "stored", toiling_kernel)};
   paced.sums = gpu_buffer(paced.toil.gpu, INVOCATIONS * sizeof(uint32_t));
   paced.cmd =
      record_toil(&paced.toil, gpu_glsl(paced.toil.gpu, paced.toil.glsl), paced.sums, 3, false);
   return paced;
}

static VkSemaphore
create_semaphore(struct gpu *gpu, const void *next)
{
   return GPU_CREATE(gpu, Semaphore,
                     &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, next});
}

static void
submit(VkQueue queue, VkSemaphore wait, VkCommandBuffer cmd, VkSemaphore signal)
{
   const VkSemaphoreSubmitInfo semaphores[] = {
      {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, wait, 1,
       VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT},
      {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, signal, 2,
       VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT},
   };
   const VkSubmitInfo2 info = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
      .waitSemaphoreInfoCount = wait != VK_NULL_HANDLE,
      .pWaitSemaphoreInfos = &semaphores[0],
      .commandBufferInfoCount = 1,
      .pCommandBufferInfos =
         &(VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL, cmd},
      .signalSemaphoreInfoCount = signal != VK_NULL_HANDLE,
      .pSignalSemaphoreInfos = &semaphores[1],
   };
   CHECK_VK(vkQueueSubmit2(queue, 1, &info, VK_NULL_HANDLE));
}

TEST(paced_work_waits_for_a_timeline_value_that_comes_later)
{
   const struct paced paced = open_paced(NULL);
   struct gpu *gpu = paced.toil.gpu;
   VkSemaphore timeline = create_semaphore(
      gpu, &(VkSemaphoreTypeCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
                                        VK_SEMAPHORE_TYPE_TIMELINE});

   submit(gpu->queue, timeline, paced.cmd, timeline);
   paced.toil.limit->words[0] = 4;
   CHECK_VK(vkSignalSemaphore(
      gpu->device,
      &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, timeline, 1}));
   const VkSemaphoreWaitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                     &timeline, &(uint64_t){2}};
   CHECK_VK(vkWaitSemaphores(gpu->device, &wait, UINT64_MAX));
   check_all(paced.sums, INVOCATIONS, 4);
   gpu_close(gpu);
}

TEST(another_queue_waits_for_all_of_paced_work)
{
   const struct paced paced = open_paced(&(struct gpu_options){.second_queue = true});
   struct gpu *gpu = paced.toil.gpu;
   pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
   struct gpu *other = gpu_fork(gpu, 1, &lock);

   const struct gpu_buffer *copy = gpu_buffer(gpu, paced.sums->size_B);
   VkCommandBuffer cmd = gpu_begin(other);
   vkCmdCopyBuffer(cmd, paced.sums->buffer, copy->buffer, 1, &(VkBufferCopy){.size = copy->size_B});
   gpu_end(cmd);

   VkSemaphore semaphore = create_semaphore(gpu, NULL);
   submit(gpu->queue, VK_NULL_HANDLE, paced.cmd, semaphore);
   submit(other->queue, semaphore, cmd, VK_NULL_HANDLE);
   CHECK_VK(vkDeviceWaitIdle(gpu->device));
   check_all(copy, INVOCATIONS, 3);
   gpu_close(other);
   gpu_close(gpu);
}

TEST(a_sync_file_stands_for_all_of_paced_work)
{
   const VkExternalSemaphoreHandleTypeFlagBits type = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT;
   const struct paced paced = open_paced(NULL);
   struct gpu *gpu = paced.toil.gpu;
   VkSemaphore semaphore = create_semaphore(
      gpu,
      &(VkExportSemaphoreCreateInfo){VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, NULL, type});
   submit(gpu->queue, VK_NULL_HANDLE, paced.cmd, semaphore);

   struct pollfd file = {.events = POLLIN};
   const VkSemaphoreGetFdInfoKHR info = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, NULL,
                                         semaphore, type};
   CHECK_VK(GPU_PROC(gpu, vkGetSemaphoreFdKHR)(gpu->device, &info, &file.fd));
   CHECK_EQ(poll(&file, 1, -1), 1);
   check_all(paced.sums, INVOCATIONS, 3);

   close(file.fd);
   CHECK_VK(vkDeviceWaitIdle(gpu->device));
   gpu_close(gpu);
}

TEST(a_fault_in_one_piece_loses_the_device)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_kernel *kernel =
      gpu_glsl(gpu, "layout(buffer_reference) buffer Word { uint value; };\n"
                    "THREADS(1) WORDS(0, limit) void main() {\n"
                    "   Word nowhere = Word(uint64_t(limit[0]));\n"
                    "   for (uint i = 0; i <= limit[0]; i++) if (ID == 9) nowhere.value = i;\n"
                    "}");
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_bind(gpu, cmd, kernel, GPU_BIND(gpu_buffer(gpu, 4)));
   vkCmdDispatch(cmd, 5000, 1, 1);
   gpu_end(cmd);
   CHECK_EQ((int64_t)gpu_submit(gpu, cmd), VK_ERROR_DEVICE_LOST);
   gpu_close(gpu);
}
