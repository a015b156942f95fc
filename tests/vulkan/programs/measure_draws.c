/* SPDX-License-Identifier: MIT */

#include "tests/vulkan/drawing.h"
#include "tests/vulkan/programs/measure.h"
#include "tests/vulkan/programs/wire.h"

/* What changes before each draw. gpu.py has the same list. */
enum change {
   CHANGE_NOTHING,
   CHANGE_PUSH_CONSTANTS,
   CHANGE_DESCRIPTOR_SET,
   CHANGE_VERTEX_BUFFER,
   CHANGE_PIPELINE,
};

/* Two of everything, to take turns. The buffers hold zeros, so no triangle has an area. */
struct draw_scene {
   struct gpu_canvas *canvas;
   struct gpu_painter *painters[2];
   VkDescriptorSet sets[2];
   VkBuffer buffers[2];
   VkCommandBuffer cmd;
};

/* Both stages read a uniform buffer and the push constants, so that a change concerns both. */
#define RESOURCES                                                 \
   "layout(binding = 0) uniform B { mat4 camera; vec4 tint; };\n" \
   "layout(push_constant) uniform P { vec4 place, shade; }; VARYING(vec4)\n"

static const char vertex[] =
   RESOURCES "layout(location = 0) in vec4 position;\n"
             "void main() { gl_Position = camera * (position + place); value = position; }";

static const char *const fragments[] = {
   RESOURCES "OUT(vec4) void main() { color = value * tint + shade; }",
   RESOURCES "OUT(vec4) void main() { color = value * shade + tint; }",
};

struct draw_scene *
create_draw_scene(struct gpu *gpu)
{
   struct draw_scene *scene = gpu_own(gpu, sizeof(*scene), NULL);
   scene->canvas = gpu_canvas(
      gpu, &(struct gpu_canvas_info){{64, 64}, VK_FORMAT_R8G8B8A8_UNORM, .has_depth = true});
   scene->cmd = gpu_begin(gpu);
   const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
   VkDescriptorSetLayout set_layout = gpu_set_layout(gpu, &(struct gpu_set_info){{{type, 1}}});

   for (unsigned i = 0; i < 2; i++) {
      const struct gpu_painter_info info = {
         vertex,
         fragments[i],
         {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, {VK_FORMAT_R32G32B32A32_SFLOAT}},
         set_layout,
      };
      const struct gpu_buffer *zeros = gpu_buffer(gpu, 256);
      scene->painters[i] = gpu_painter(gpu, scene->canvas, &info);
      scene->sets[i] = gpu_set(gpu, set_layout, 0);
      gpu_write(gpu, (struct gpu_slot){scene->sets[i]}, type, GPU_WHOLE(zeros));
      scene->buffers[i] = zeros->buffer;
   }
   return scene;
}

static inline void
make_change(const struct draw_scene *scene, enum change change, uint32_t draw)
{
   switch (change) {
   case CHANGE_NOTHING:
      return;
   case CHANGE_PUSH_CONSTANTS:
      return GPU_PUSH(scene->cmd, scene->painters[0], draw, 0, 0, 0, draw, 0, 0, 0);
   case CHANGE_DESCRIPTOR_SET:
      return gpu_use_set(scene->cmd, scene->painters[0], scene->sets[draw % 2]);
   case CHANGE_VERTEX_BUFFER:
      return vkCmdBindVertexBuffers(scene->cmd, 0, 1, &scene->buffers[draw % 2],
                                    &(VkDeviceSize){0});
   case CHANGE_PIPELINE:
      return gpu_use(scene->cmd, scene->painters[draw % 2]);
   }
   FAIL("there is no change %u", change);
}

/* A frame as programs record it, into a command buffer that they have used before. */
static void
record(const struct draw_scene *scene, enum change change, uint32_t count)
{
   const VkCommandBufferBeginInfo once = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                          .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
   CHECK_VK(vkResetCommandBuffer(scene->cmd, 0));
   CHECK_VK(vkBeginCommandBuffer(scene->cmd, &once));
   gpu_begin_pass(scene->cmd, scene->canvas, GPU_CLEAR);
   for (enum change first = CHANGE_NOTHING; first <= CHANGE_PIPELINE; first++)
      make_change(scene, first, 1);

   for (uint32_t draw = 0; draw < count; draw++) {
      make_change(scene, change, draw);
      vkCmdDraw(scene->cmd, 3, 1, 0, 0);
   }
   vkCmdEndRendering(scene->cmd);
   CHECK_VK(vkEndCommandBuffer(scene->cmd));
}

void
serve_draw_time(struct gpu *gpu, const struct draw_scene *scene)
{
   const enum change change = wire_read_word();
   const uint32_t count = wire_read_word();

   /* The first recording leaves the driver the memory that the second needs. */
   record(scene, change, count);
   const uint64_t start_ns = cpu_time_ns();
   record(scene, change, count);
   const uint64_t recorded_ns = cpu_time_ns();

   /* Waiting counts too, since that is when Valk reads the jobs' status. */
   CHECK_VK(gpu_submit(gpu, scene->cmd));
   const uint64_t spent_ns[] = {recorded_ns - start_ns, cpu_time_ns() - recorded_ns};
   wire_write_bytes(spent_ns, sizeof(spent_ns));
}
