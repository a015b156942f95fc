/* SPDX-License-Identifier: MIT */
/*
 * Common frames, each with a check of what it draws. test_frames.py counts what they cost, in
 * the jobs between the two lines that measure_all() prints.
 */

#include <stdio.h>
#include <stdlib.h>

#include "tests/vulkan/drawing/overlaps.h"
#include "tests/vulkan/drawing/subpasses.h"

#define BYTES VK_FORMAT_R8G8B8A8_UNORM
#define COLOR VK_IMAGE_ASPECT_COLOR_BIT
#define CLEAR VK_ATTACHMENT_LOAD_OP_CLEAR
#define X4    VK_SAMPLE_COUNT_4_BIT

#define GREY(level) \
   "layout(location = 0) out vec4 color; void main() { color = vec4(" level " / 255.0); }"
#define FAR .clear.depthStencil = {1}

static VkExtent2D extent = {256, 256};

static struct gpu *
open_gpu(void)
{
   const char *side = getenv("FRAME_SIDE");
   if (side != NULL)
      extent.width = extent.height = strtoul(side, NULL, 10);
   return gpu_open(NULL);
}

static void
mark(const char *line)
{
   if (getenv("FRAME_SIDE") != NULL)
      fprintf(stderr, "# %s\n", line);
}

static void
measure_all(struct gpu *gpu, uint32_t count, const VkCommandBuffer *cmds, bool are_apart)
{
   VkSubmitInfo *submits = gpu_own(gpu, count * sizeof(*submits), NULL);
   for (uint32_t i = 0; i < count; i++)
      submits[i] = (VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                  .commandBufferCount = are_apart ? 1 : count, &cmds[i]};

   gpu_end(cmds[count - 1]);
   mark("frame begins");
   CHECK_VK(vkQueueSubmit(gpu->queue, are_apart ? count : 1, submits, VK_NULL_HANDLE));
   CHECK_VK(vkQueueWaitIdle(gpu->queue));
   mark("frame ends");
}

static void
measure(struct gpu *gpu, VkCommandBuffer cmd)
{
   measure_all(gpu, 1, &cmd, false);
}

static const uint32_t *
pixels_of(struct gpu *gpu, const struct gpu_image *image)
{
   VkCommandBuffer cmd = gpu_begin(gpu);
   const uint32_t *pixels = gpu_read_back(gpu, cmd, image, COLOR);
   gpu_finish(gpu, cmd);
   return pixels;
}

static void
check_all(struct gpu *gpu, const struct gpu_image *image, uint32_t expected)
{
   const uint32_t *pixels = pixels_of(gpu, image);
   for (uint32_t i = 0; i < extent.width * extent.height; i++)
      CHECK_MSG(pixels[i] == expected, "pixel %u is 0x%08x, not 0x%08x", i, pixels[i], expected);
}

/* Every subpass but the first adds to what is there. */
static void
draw_subpasses(struct gpu *gpu, const struct gpu_render_pass *pass, VkRect2D area,
               const char *const *fragments)
{
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_render_pass(cmd, pass, area, VK_SUBPASS_CONTENTS_INLINE);
   for (uint32_t i = 0; i < pass->info.count; i++) {
      if (i > 0)
         vkCmdNextSubpass(cmd, VK_SUBPASS_CONTENTS_INLINE);
      const struct gpu_painter_info painter = {NULL, fragments[i], {.adds = i > 0}};
      gpu_paint_subpass(gpu, cmd, pass, i, gpu_subpass_painter(gpu, pass, i, painter));
   }
   vkCmdEndRenderPass(cmd);
   measure(gpu, cmd);
}

TEST(deferred_shading)
{
   struct gpu *gpu = open_gpu();
   const struct gpu_subpasses info = {extent,
                                      {{BYTES, true},
                                       {BYTES},
                                       {VK_FORMAT_A2B10G10R10_UNORM_PACK32},
                                       {BYTES},
                                       {GPU_DEPTH_FORMAT, FAR}},
                                      2,
                                      {{{2, 3, 4}, .depth = 5}, {{1}, {2, 3, 4, 5}}}};
   const char *shaders[] = {
      "TARGET(0, vec4) TARGET(1, vec4) TARGET(2, vec4) void main() {"
      "   out0 = vec4(8, 16, 24, 32) / 255; out1 = vec4(1, 0, 1, 1); out2 = vec4(2, 4, 6, 8) / 255; }",
      "INPUT(0, subpassInput) INPUT(1, subpassInput) INPUT(2, subpassInput) INPUT(3, subpassInput)"
      "TARGET(0, vec4) void main() {"
      "   out0 = subpassLoad(in0) * subpassLoad(in1) + subpassLoad(in2) * subpassLoad(in3).x; }"};
   const struct gpu_render_pass *pass = gpu_render_pass(gpu, &info);
   draw_subpasses(gpu, pass, (VkRect2D){0}, shaders);
   check_all(gpu, pass->images[0], 0x241b0209);
   gpu_close(gpu);
}

static const struct {
   const char *name;
   struct gpu_subpasses info;
} twice[] = {
   {"one_sample",
    {{0}, {{BYTES, true}, {GPU_DEPTH_FORMAT, FAR}}, 2, {{{1}, .depth = 2}, {{1}, .depth = 2}}}},
   {"four_samples",
    {{0},
     {{BYTES, true}, {GPU_DEPTH_FORMAT, false, X4, FAR}, {BYTES, false, X4}},
     2,
     {{{3}, .depth = 2}, {{3}, .depth = 2, .resolve = 1}}}},
};

TEST_EACH(two_subpasses, twice)
{
   struct gpu *gpu = open_gpu();
   struct gpu_subpasses info = row->info;
   info.extent = extent;
   const struct gpu_render_pass *pass = gpu_render_pass(gpu, &info);
   draw_subpasses(gpu, pass, (VkRect2D){0}, (const char *[]){GREY("1"), GREY("16")});
   check_all(gpu, pass->images[0], 0x11111111);
   gpu_close(gpu);
}

static const struct {
   const char *name;
   VkFormat format;
   uint32_t words, ones, margin;
} resolves[] = {
   {"rgba16f", VK_FORMAT_R16G16B16A16_SFLOAT, 2, 0x3c003c00},
   {"r11g11b10", VK_FORMAT_B10G11R11_UFLOAT_PACK32, 1, 0x781e03c0},
   {"an_area_that_cuts_tiles", BYTES, 1, 0xffffffff, 3},
};

TEST_EACH(a_resolve_of, resolves)
{
   struct gpu *gpu = open_gpu();
   const struct gpu_subpasses info = {
      extent,
      {{row->format, true}, {GPU_DEPTH_FORMAT, false, X4, FAR}, {row->format, false, X4}},
      1,
      {{{3}, .depth = 2, .resolve = 1}}};
   const struct gpu_render_pass *pass = gpu_render_pass(gpu, &info);
   const uint32_t count = row->words * extent.width * extent.height,
                  side = extent.width - 2 * row->margin;
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_copy_image(cmd, pass->images[0], gpu_counting_buffer(gpu, count, 0), GPU_TO_IMAGE);
   gpu_finish(gpu, cmd);

   const VkRect2D area = {{(int32_t)row->margin, (int32_t)row->margin}, {side, side}};
   draw_subpasses(gpu, pass, area, (const char *[]){GREY("255")});
   const uint32_t *words = pixels_of(gpu, pass->images[0]);
   for (uint32_t i = 0; i < count; i++) {
      const uint32_t x = i / row->words % extent.width, y = i / row->words / extent.width;
      CHECK_EQ(words[i], x - row->margin < side && y - row->margin < side ? row->ones : i);
   }
   gpu_close(gpu);
}

static const struct gpu_painter *
cover(struct gpu *gpu, const struct gpu_canvas *canvas, const char *fragment)
{
   return gpu_painter(
      gpu, canvas,
      &(struct gpu_painter_info){
         COVER("0.5"), fragment, {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, .adds = true}});
}

static void
draw_pass(VkCommandBuffer cmd, const struct gpu_canvas *canvas, const struct gpu_painter *painter,
          const struct gpu_pass *pass)
{
   gpu_begin_pass(cmd, canvas, pass);
   gpu_use(cmd, painter);
   vkCmdDraw(cmd, 3, 1, 0, 0);
   vkCmdEndRendering(cmd);
}

TEST(a_suspended_pass)
{
   struct gpu *gpu = open_gpu();
   const struct gpu_canvas *canvas =
      gpu_canvas(gpu, &(struct gpu_canvas_info){extent, BYTES, .has_depth = true});
   const struct gpu_painter *painter = cover(gpu, canvas, GREY("1"));
   const VkRenderingFlags suspends = VK_RENDERING_SUSPENDING_BIT,
                          resumes = VK_RENDERING_RESUMING_BIT;

   VkCommandBuffer cmd = gpu_begin(gpu);
   draw_pass(cmd, canvas, painter, &(struct gpu_pass){CLEAR, .flags = suspends});
   draw_pass(cmd, canvas, painter, &(struct gpu_pass){CLEAR, .flags = suspends | resumes});
   draw_pass(cmd, canvas, painter, &(struct gpu_pass){CLEAR, .flags = resumes});
   measure(gpu, cmd);
   check_all(gpu, canvas->color, 0x03030303);
   gpu_close(gpu);
}

TEST(local_reads_between_barriers)
{
   struct gpu *gpu = open_gpu();
   const struct gpu_subpasses info = {extent, {{VK_FORMAT_R32_UINT, true}}, 1, {{{1}, {1}}}};
   const struct gpu_render_pass *pass = gpu_render_pass(gpu, &info);
   const struct gpu_painter *painter = gpu_painter_for(
      gpu, &(struct gpu_graphics_info){.extent = extent, .colors = {VK_FORMAT_R32_UINT}},
      &(struct gpu_painter_info){
         COVER("0"),
         "layout(input_attachment_index = 0, binding = 0) uniform usubpassInput old;\n"
         "OUT(uint) void main() { color = 3 * subpassLoad(old).x + 1; }",
         {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
         .set_layout = pass->set_layout});
   const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                    VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                    VK_ACCESS_INPUT_ATTACHMENT_READ_BIT};

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_targets(
      cmd, &(struct gpu_targets){extent, 1, {{pass->images[0], CLEAR, {.color.uint32 = {2}}}}});
   for (uint32_t i = 0; i < 3; i++) {
      gpu_paint_subpass(gpu, cmd, pass, 0, painter);
      vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                           VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, VK_DEPENDENCY_BY_REGION_BIT, 1,
                           &barrier, 0, NULL, 0, NULL);
   }
   vkCmdEndRendering(cmd);
   measure(gpu, cmd);
   check_all(gpu, pass->images[0], 67);
   gpu_close(gpu);
}

TEST(a_clear_that_starts_a_pass)
{
   struct gpu *gpu = open_gpu();
   const struct gpu_canvas *canvas = gpu_canvas(gpu, &(struct gpu_canvas_info){extent});
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_pass(cmd, canvas, GPU_LOAD);
   vkCmdClearAttachments(cmd, 1, &(VkClearAttachment){COLOR, 0, {.color.uint32 = {42}}}, 1,
                         &(VkClearRect){{{0}, extent}, 0, 1});
   vkCmdEndRendering(cmd);
   measure(gpu, cmd);
   check_all(gpu, canvas->color, 42);
   gpu_close(gpu);
}

static const struct {
   const char *name;
   VkAttachmentLoadOp load;
   bool is_multisampled;
} repeats[] = {{"cleared", CLEAR},
               {"overdrawn", VK_ATTACHMENT_LOAD_OP_DONT_CARE},
               {"loaded", VK_ATTACHMENT_LOAD_OP_LOAD},
               {"resolved", CLEAR, true}};

/* As with a swapchain, each frame starts from the undefined layout. */
TEST_EACH(the_same_frame_again, repeats)
{
   struct gpu *gpu = open_gpu();
   const struct gpu_canvas *canvas =
      gpu_canvas(gpu, &(struct gpu_canvas_info){extent, BYTES, row->is_multisampled, true});
   const struct gpu_painter *painter = gpu_painter(
      gpu, canvas,
      &(struct gpu_painter_info){COVER("0.5"), GREY("7"), {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST}});
   const VkImageMemoryBarrier barrier = {
      VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .image = canvas->color->image, .subresourceRange = {COLOR, 0, 1, 0, 1}};

   VkCommandBuffer cmds[2];
   for (size_t i = 0; i < COUNT_OF(cmds); i++) {
      cmds[i] = gpu_begin(gpu);
      vkCmdPipelineBarrier(cmds[i], VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                           VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, 0, 0, NULL, 0, NULL, 1,
                           &barrier);
      draw_pass(cmds[i], canvas, painter, &(struct gpu_pass){row->load});
   }
   gpu_finish(gpu, cmds[1]);
   measure(gpu, cmds[0]);
   check_all(gpu, canvas->color, 0x07070707);
   gpu_close(gpu);
}

/* The first instance is 2, and the last is beyond the layers. */
TEST(a_layer_for_each_instance)
{
   enum {
      LAYERS = 8
   };
   struct gpu *gpu = open_gpu();
   const struct gpu_image *image =
      gpu_image(gpu, &(struct gpu_image_info){VK_FORMAT_R32_UINT,
                                              {8, 8},
                                              .layers = LAYERS,
                                              .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT});
   const struct gpu_painter *painter = gpu_painter(
      gpu, &(struct gpu_canvas){{{8, 8}, VK_FORMAT_R32_UINT}},
      &(struct gpu_painter_info){
         "VARYING(uint) void main() { point(gl_VertexIndex, 0); gl_Layer = gl_InstanceIndex;"
         "   value = 64 * gl_InstanceIndex + gl_VertexIndex; }",
         "VARYING(uint) OUT(uint) void main() { color = value; }"});
   const VkRenderingAttachmentInfo target = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL,
                                             image->view, VK_IMAGE_LAYOUT_GENERAL, .loadOp = CLEAR};

   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdBeginRendering(
      cmd, &(VkRenderingInfo){
              VK_STRUCTURE_TYPE_RENDERING_INFO, NULL, 0, {{0}, {8, 8}}, LAYERS, 0, 1, &target});
   gpu_use(cmd, painter);
   vkCmdDraw(cmd, 64, LAYERS - 1, 0, 2);
   vkCmdEndRendering(cmd);
   measure(gpu, cmd);

   const struct gpu_buffer *pixels = gpu_buffer(gpu, sizeof(uint32_t) * 64 * LAYERS);
   cmd = gpu_begin(gpu);
   gpu_copy_layers(cmd, image, (VkImageSubresourceLayers){COLOR, 0, 0, LAYERS}, pixels,
                   GPU_TO_BUFFER);
   gpu_finish(gpu, cmd);
   for (uint32_t i = 0; i < 64 * LAYERS; i++)
      CHECK_EQ(pixels->words[i], i < 2 * 64 ? 0 : i);
   gpu_close(gpu);
}

static const struct {
   const char *name;
   VkFormat format;
   uint32_t texel_B;
} uploads[] = {{"r8", VK_FORMAT_R8_UINT, 1},
               {"rg8", VK_FORMAT_R8G8_UINT, 2},
               {"rgba16", VK_FORMAT_R16G16B16A16_UINT, 8}};

/* The texture unit is the judge of where each texel belongs. */
TEST_EACH(an_upload_of, uploads)
{
   struct gpu *gpu = open_gpu();
   uint64_t seed = 1;
   const uint32_t count = extent.width * extent.height;
   const struct gpu_buffer *texels =
      gpu_random_buffer(gpu, (VkDeviceSize)count * row->texel_B, &seed);
   const struct gpu_buffer *reds = gpu_buffer(gpu, sizeof(uint32_t) * count);
   const struct gpu_image *image = gpu_image(
      gpu, &(struct gpu_image_info){
              row->format, {extent.width, extent.height}, .usage = VK_IMAGE_USAGE_SAMPLED_BIT});
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_copy_image(cmd, image, texels, GPU_TO_IMAGE);
   measure(gpu, cmd);

   const struct gpu_kernel_info fetch = {
      gpu_compile(gpu,
                  "THREADS(16) WORDS(0, reds) layout(binding = 1) uniform usampler2D image;"
                  "void main() { uint width = textureSize(image, 0).x; if (ID < reds.length())"
                  "   reds[ID] = texelFetch(image, ivec2(ID % width, ID / width), 0).x & 0xff; }"),
      2,
      {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER}};
   gpu_run(gpu, gpu_kernel(gpu, &fetch),
           &(struct gpu_bindings){{reds}, {NULL, image}, {NULL, gpu_sampler(gpu, 0)}},
           count / 16 + 1);
   for (uint32_t i = 0; i < count; i++)
      CHECK_EQ(reds->words[i], texels->bytes[i * row->texel_B]);
   CHECK_BYTES(pixels_of(gpu, image), texels->map, texels->size_B);
   gpu_close(gpu);
}

TEST(an_atlas_of_200_glyphs)
{
   enum {
      COUNT = 200,
      SIDE = 9,
      COLUMNS = 25
   };
   struct gpu *gpu = open_gpu();
   const struct gpu_image *atlas =
      gpu_image(gpu, &(struct gpu_image_info){BYTES,
                                              {SIDE * COLUMNS, SIDE * COUNT / COLUMNS},
                                              .usage = VK_IMAGE_USAGE_SAMPLED_BIT});
   const struct gpu_buffer *texels = gpu_counting_buffer(gpu, COUNT * SIDE * SIDE, 0);
   VkBufferImageCopy copies[COUNT];
   for (int32_t i = 0; i < COUNT; i++) {
      const VkOffset3D corner = {i % COLUMNS * SIDE, i / COLUMNS * SIDE};
      copies[i] = (VkBufferImageCopy){sizeof(uint32_t) * (corner.y * SIDE * COLUMNS + corner.x),
                                      SIDE * COLUMNS,
                                      0,
                                      {COLOR, 0, 0, 1},
                                      corner,
                                      {SIDE, SIDE, 1}};
   }

   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdCopyBufferToImage(cmd, texels->buffer, atlas->image, VK_IMAGE_LAYOUT_GENERAL, COUNT,
                          copies);
   measure(gpu, cmd);
   CHECK_BYTES(pixels_of(gpu, atlas), texels->map, texels->size_B);
   gpu_close(gpu);
}

static const struct {
   const char *name;
   uint32_t count, stride_B;
} regions[] = {{"200_small_regions", 200, 67},
               {"regions_of_any_size", 300, 5003},
               {"9000_regions", 9000, 5},
               {"64_kib", 1, 65536}};

TEST_EACH(a_copy_of, regions)
{
   struct gpu *gpu = open_gpu();
   uint64_t seed = 2;
   const uint32_t size_B = row->count * row->stride_B;
   const struct gpu_buffer *from = gpu_random_buffer(gpu, size_B, &seed),
                           *to = gpu_buffer(gpu, size_B);
   VkBufferCopy *copies = gpu_own(gpu, row->count * sizeof(*copies), NULL);
   for (uint32_t i = 0; i < row->count; i++)
      copies[i] = (VkBufferCopy){size_B - (i + 1) * row->stride_B, (VkDeviceSize)i * row->stride_B,
                                 row->stride_B - i * 37 % row->stride_B};

   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdCopyBuffer(cmd, from->buffer, to->buffer, row->count, copies);
   measure(gpu, cmd);
   for (uint32_t i = 0; i < size_B; i++) {
      const VkBufferCopy *copy = &copies[i / row->stride_B];
      const uint32_t at = i % row->stride_B;
      CHECK_EQ(to->bytes[i], at < copy->size ? from->bytes[copy->srcOffset + at] : 0);
   }
   gpu_close(gpu);
}

enum between {
   COMMAND_BUFFERS,
   SUBMISSIONS,
   TIMESTAMPS,
   DISPATCHES,
};

static const struct {
   const char *name;
   enum between between;
} gaps[] = {{"command_buffers", COMMAND_BUFFERS},
            {"submissions", SUBMISSIONS},
            {"timestamps", TIMESTAMPS},
            {"dispatches", DISPATCHES}};

TEST_EACH(four_passes_between, gaps)
{
   struct gpu *gpu = open_gpu();
   const struct gpu_kernel *kernel =
      gpu_glsl(gpu, "THREADS(1) WORDS(0, sum) void main() { atomicAdd(sum[0], 1); }");
   const struct gpu_buffer *sum = gpu_buffer(gpu, 4);
   VkQueryPool pool = GPU_CREATE(gpu, QueryPool,
                                 &(VkQueryPoolCreateInfo){VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                                          NULL, 0, VK_QUERY_TYPE_TIMESTAMP, 4});
   vkResetQueryPool(gpu->device, pool, 0, 4);

   const struct gpu_canvas *canvases[4];
   VkCommandBuffer cmds[5] = {gpu_begin(gpu)}, *cmd = cmds;
   for (uint32_t i = 0; i < 4; i++) {
      canvases[i] = gpu_canvas(gpu, &(struct gpu_canvas_info){extent, BYTES});
      draw_pass(*cmd, canvases[i], cover(gpu, canvases[i], GREY("7")), GPU_CLEAR);
      if (row->between == TIMESTAMPS) {
         vkCmdWriteTimestamp(*cmd, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, i);
      } else if (row->between == DISPATCHES) {
         gpu_bind(gpu, *cmd, kernel, GPU_BIND(sum));
         vkCmdDispatch(*cmd, 1, 1, 1);
      } else {
         CHECK_VK(vkEndCommandBuffer(*cmd));
         *++cmd = gpu_begin(gpu);
      }
   }
   const unsigned before = gpu_overlaps();
   measure_all(gpu, cmd - cmds + 1, cmds, row->between == SUBMISSIONS);
   CHECK_EQ(gpu_overlaps() - before, 3);

   for (uint32_t i = 0; i < 4; i++)
      check_all(gpu, canvases[i]->color, 0x07070707);
   CHECK_EQ(sum->words[0], row->between == DISPATCHES ? 4 : 0);
   gpu_close(gpu);
}

static const struct {
   const char *name;
   uint32_t barrier_in; /* the command buffer, of three */
   bool are_apart;
} places[] = {{"before_its_end", 0},
              {"in_one_of_its_own", 1},
              {"at_the_next_ones_start", 2},
              {"before_a_submissions_end", 0, true},
              {"in_a_submission_of_its_own", 1, true},
              {"at_the_next_submissions_start", 2, true}};

TEST_EACH(tiling_waits_for_a_command_buffers_barrier, places)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = gpu_canvas(gpu, &(struct gpu_canvas_info){{1, 1}});
   const struct gpu_buffer *word = gpu_buffer(gpu, 4);
   const struct gpu_painter_info painters[] = {
      {"void main() { point(0, 0); }", "WORDS(0, word) void main() { word[0] = 5; }"},
      {"layout(binding = 0) readonly buffer B { uint word; }; VARYING(uint)"
       "void main() { point(word - 5, 0); value = word; }",
       "VARYING(uint) OUT(uint) void main() { color = value; }"}};

   VkCommandBuffer cmds[3];
   for (uint32_t i = 0; i < 3; i++) {
      cmds[i] = gpu_begin(gpu);
      if (i == 2 && row->barrier_in == i)
         gpu_barrier(cmds[i]);
      if (i != 1) {
         const struct gpu_painter *painter = gpu_painter(gpu, canvas, &painters[i / 2]);
         gpu_use_set(cmds[i], painter, gpu_painter_set(gpu, painter, GPU_BIND(word)));
         draw_pass(cmds[i], canvas, painter, GPU_CLEAR);
      }
      if (i < 2 && row->barrier_in == i)
         gpu_barrier(cmds[i]);
      if (i < 2)
         CHECK_VK(vkEndCommandBuffer(cmds[i]));
   }
   measure_all(gpu, 3, cmds, row->are_apart);
   CHECK_EQ(gpu_overlaps(), 0);
   CHECK_EQ(pixels_of(gpu, canvas->color)[0], 5);
   gpu_close(gpu);
}

static void
barrier_between_passes(VkCommandBuffer cmd)
{
   const VkPipelineStageFlags output = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
   const VkMemoryBarrier barrier = {
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
      VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
   vkCmdPipelineBarrier(cmd, output, output, 0, 1, &barrier, 0, NULL, 0, NULL);
}

/* Each has a picture of its own in the tiler's heap, which the next must leave alone. */
TEST(many_submissions_keep_their_primitives_apart)
{
   enum {
      COUNT = 40,
      SIDE = 32
   };
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = gpu_canvas(gpu, &(struct gpu_canvas_info){{SIDE, COUNT}});
   const struct gpu_painter *painter = gpu_painter(
      gpu, canvas,
      &(struct gpu_painter_info){
         "VARYING(uint) void main() { point(gl_VertexIndex, 0); value = gl_VertexIndex; }",
         "VARYING(uint) OUT(uint) void main() { color = value; }"});

   VkCommandBuffer cmds[COUNT];
   for (uint32_t i = 0; i < COUNT; i++) {
      const uint32_t passes = 1 + i % 3;
      cmds[i] = gpu_begin(gpu);
      for (uint32_t pass = 0; pass < passes; pass++) {
         const uint32_t first = pass * SIDE / passes, end = (pass + 1) * SIDE / passes;
         barrier_between_passes(cmds[i]);
         gpu_begin_pass(cmds[i], canvas, GPU_LOAD);
         gpu_use(cmds[i], painter);
         vkCmdDraw(cmds[i], end - first, 1, i * SIDE + first, 0);
         vkCmdEndRendering(cmds[i]);
      }
      if (i + 1 < COUNT)
         CHECK_VK(vkEndCommandBuffer(cmds[i]));
   }
   measure_all(gpu, COUNT, cmds, true);
   CHECK(gpu_overlaps() >= 2 * COUNT - 2);

   const uint32_t *pixels = pixels_of(gpu, canvas->color);
   for (uint32_t i = 0; i < SIDE * COUNT; i++)
      CHECK_EQ(pixels[i], i);
   gpu_close(gpu);
}
