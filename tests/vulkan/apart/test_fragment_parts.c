/* SPDX-License-Identifier: MIT */
/* Prologs and epilogs, which bring state to a fragment shader that was compiled without it. */

#include "tests/vulkan/apart/apart.h"

/* The first draw has only depth, and the second shows where that was not written. */
TEST(clip_distances_need_no_fragment_shader)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas =
      gpu_canvas(gpu, &(struct gpu_canvas_info){{4, 1}, RGBA8, true, true});
   const struct gpu_painter_info depth = {
      "void main() {"
      "   const vec2 pixel = 16 * vec2(gl_VertexIndex == 1, gl_VertexIndex == 2);"
      "   vertex(pixel, 0.25); gl_ClipDistance[0] = pixel.x - 1.25;"
      "}",
      .state = {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                .blending = BLENDING(.pAttachments = &(VkPipelineColorBlendAttachmentState){0})},
   };
   const struct gpu_painter *behind = gpu_painter(
      gpu, canvas,
      &(struct gpu_painter_info){"void main() { point(gl_VertexIndex, 0.5); }",
                                 "OUT(vec4) void main() { color = vec4(4 / 255.0, 0, 0, 0); }"});

   GPU_EACH_BUILD(gpu, painter, gpu_painter(gpu, canvas, &depth)) {
      VkCommandBuffer cmd = begin_painting(gpu, canvas, painter);
      vkCmdDraw(cmd, 3, 1, 0, 0);
      gpu_use(cmd, behind);
      vkCmdDraw(cmd, 4, 1, 0, 0);
      CHECK_WORDS(finish_painting(gpu, cmd, canvas), 4, 1, 0, 0);
   }
   gpu_close(gpu);
}

#define U32 VK_FORMAT_R8G8B8A8_UINT
#define S32 VK_FORMAT_R8G8B8A8_SINT

/* Output N has the bytes 16 N + 1 to 16 N + 4, and is drawn twice onto bytes of 8. */
static const char eight_outputs[] =
   "#define AT(n) layout(location = n) out\n"
   "AT(0) vec4 a; AT(1) uvec4 b; AT(2) ivec4 c; AT(3) vec4 d[4]; AT(7) uvec4 e; VARYING(uvec4)"
   "void main() {"
   "   a = value / 255.0; b = value + 16; c = ivec4(value + 32); e = value + 112;"
   "   for (int i = 0; i < 4; i++) d[i] = (value + 48 + 16 * i) / 255.0;"
   "}";

static const struct targets {
   const char *name;
   VkFormat formats[GPU_MAX_COLORS];
   bool ors;

   /* A bit for each whose type is not its output's, so that its value is undefined. */
   uint32_t mismatches;
} target_sets[] = {
   {"eight_targets", {RGBA8, U32, S32, RGBA8, RGBA8, RGBA8, RGBA8, U32}},
   {"eight_targets_and_a_logic_operation",
    {RGBA8, U32, S32, RGBA8, RGBA8, RGBA8, RGBA8, U32},
    true},
   {"fewer_targets_than_outputs", {RGBA8, U32}},
   {"gaps_between_targets", {[2] = S32, [7] = U32}},
   {"types_that_do_not_match", {U32, RGBA8, U32, S32, RGBA8, RGBA8, RGBA8, U32}, .mismatches = 0xf},
};

static void
begin_targets(VkCommandBuffer cmd, const struct targets *targets, struct gpu_image *const *images,
              uint32_t count)
{
   VkRenderingAttachmentInfo attachments[GPU_MAX_COLORS];
   for (uint32_t i = 0; i < count; i++) {
      const float eight = 8 / 255.0f;
      attachments[i] = (VkRenderingAttachmentInfo){
         .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
         .imageView = images[i] != NULL ? images[i]->view : VK_NULL_HANDLE,
         .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
         .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
         .clearValue.color = targets->formats[i] == RGBA8
                                ? (VkClearColorValue){{eight, eight, eight, eight}}
                                : (VkClearColorValue){.uint32 = {8, 8, 8, 8}},
      };
   }
   vkCmdBeginRendering(cmd, &(VkRenderingInfo){VK_STRUCTURE_TYPE_RENDERING_INFO,
                                               .renderArea.extent = {1, 1}, .layerCount = 1,
                                               .colorAttachmentCount = count, attachments});
}

static void
check_targets(struct gpu *gpu, const struct gpu_painter *painter, const struct targets *targets,
              uint32_t count)
{
   struct gpu_image *images[GPU_MAX_COLORS] = {0};
   for (uint32_t i = 0; i < count; i++) {
      const struct gpu_image_info image = {targets->formats[i],
                                           .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
      images[i] = image.format != VK_FORMAT_UNDEFINED ? gpu_image(gpu, &image) : NULL;
   }

   VkCommandBuffer cmd = gpu_begin(gpu);
   begin_targets(cmd, targets, images, count);
   gpu_use(cmd, painter);
   vkCmdDraw(cmd, 1, 2, 0, 0);
   vkCmdEndRendering(cmd);

   struct gpu_buffer *pixels[GPU_MAX_COLORS] = {0};
   for (uint32_t i = 0; i < count; i++) {
      if (images[i] != NULL && !(targets->mismatches >> i & 1))
         gpu_copy_image(cmd, images[i], pixels[i] = gpu_buffer(gpu, 4), GPU_TO_BUFFER);
   }
   gpu_finish(gpu, cmd);
   for (uint32_t i = 0; i < count; i++) {
      if (pixels[i] != NULL)
         CHECK_WORDS(pixels[i], 0x04030201 + 0x10101010 * i + (targets->ors ? 0x08080808 : 0));
   }
}

TEST_EACH(outputs_reach, target_sets)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_painter *original = gpu_painter(
      gpu, row_of(gpu, 1, RGBA8),
      &(struct gpu_painter_info){
         "VARYING(uvec4) void main() { point(0, 0); value = uvec4(1, 2, 3, 4); }", eight_outputs});

   struct gpu_graphics_info info = original->info;
   VkPipelineColorBlendAttachmentState attachments[GPU_MAX_COLORS];
   VkPipelineColorBlendStateCreateInfo blending = {
      VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .logicOpEnable = row->ors,
      VK_LOGIC_OP_OR, .pAttachments = attachments};
   for (uint32_t i = 0; i < GPU_MAX_COLORS; i++) {
      attachments[i] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf};
      info.colors[i] = row->formats[i];
      if (row->formats[i] != VK_FORMAT_UNDEFINED)
         blending.attachmentCount = i + 1;
   }
   info.state.blending = &blending;

   GPU_EACH_BUILD(gpu, painter, gpu_rebuild(gpu, original, &info))
      check_targets(gpu, painter, row, blending.attachmentCount);
   gpu_close(gpu);
}

/* A clear in between is a draw of the driver's own, with shaders and state of its own. */
TEST(blending_changes_between_draws_of_one_shader)
{
   const struct {
      const VkPipelineColorBlendStateCreateInfo *blending;
      uint32_t pixel;
   } steps[] = {
      {BLENDING(.pAttachments = ADDING(ONE, ONE)), 0x0000000c + 0x00000006},
      {EXCLUSIVE_OR, 0x0c ^ 0x06},
      {BLENDING(.pAttachments = ADDING(CONSTANT_COLOR, ONE), .blendConstants = {0.5f}), 0x0c + 3},
      {BLENDING(.pAttachments = ADDING(CONSTANT_COLOR, ONE), .blendConstants = {1 / 3.0f}),
       0x0c + 2},
      {BLENDING(.pAttachments = ADDING(ONE, SRC1_COLOR)), 0x0c / 4 + 0x06},
      {BLENDING(.pAttachments = &(VkPipelineColorBlendAttachmentState){0}), 0x0c},
      {EXCLUSIVE_OR, 0x0c ^ 0x06},
      {BLENDING(.pAttachments = ADDING(ONE, ZERO)), 0x06},
   };
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = row_of(gpu, 2 * COUNT_OF(steps), RGBA8);
   const struct gpu_painter_info info = {
      AT_POINT,
      "OUT(vec4) layout(location = 0, index = 1) out vec4 weight;"
      "void main() { color = vec4(6 / 255.0, 0, 0, 0); weight = vec4(0.25); }",
      .build = GPU_SEPARATE_OBJECTS};
   VkCommandBuffer cmd = begin_painting(gpu, canvas, gpu_painter(gpu, canvas, &info));

   uint32_t expected[2 * COUNT_OF(steps)];
   for (uint32_t i = 0; i < COUNT_OF(expected); i++) {
      const VkClearRect rest = {{{(int32_t)i, 0}, {COUNT_OF(expected) - i, 1}}, 0, 1};
      gpu_set_blending(gpu, cmd, steps[i % COUNT_OF(steps)].blending);
      if (i == 0 || i >= COUNT_OF(steps)) {
         vkCmdClearAttachments(
            cmd, 1, &(VkClearAttachment){VK_IMAGE_ASPECT_COLOR_BIT, 0, {{{12 / 255.0f}}}}, 1,
            &rest);
      }
      vkCmdDraw(cmd, 1, 1, i, 0);
      expected[i] = steps[i % COUNT_OF(steps)].pixel;
   }
   finish_painting(gpu, cmd, canvas);
   gpu_check_pixels(canvas, expected);
   gpu_close(gpu);
}

/* No state changes between the two, but the first blends in its shader and the second does not. */
TEST(the_blender_takes_over_from_a_shader_with_dynamic_constants)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = row_of(gpu, 3, RGBA8);
   const struct gpu_painter_info info = {
      AT_POINT,
      "OUT(vec4) void main() { color = vec4(12 / 255.0, 0, 0, 0); }",
      {.blending = BLENDING(.pAttachments = ADDING(CONSTANT_COLOR, ZERO),
                            .blendConstants = {0.5f, 0.5f, 0.5f, 0.5f})},
   };
   const struct gpu_painter *fixed = gpu_painter(gpu, canvas, &info);
   VkGraphicsPipelineCreateInfo whole = *gpu_describe_pipeline(gpu, &fixed->info);
   whole.pDynamicState = &(VkPipelineDynamicStateCreateInfo){
      VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, .dynamicStateCount = 1,
      &(VkDynamicState){VK_DYNAMIC_STATE_BLEND_CONSTANTS}};
   const struct gpu_painter dynamic = {gpu_create_pipeline(gpu, VK_NULL_HANDLE, &whole)};

   VkCommandBuffer cmd = begin_painting(gpu, canvas, &dynamic);
   for (uint32_t i = 0; i < 3; i++) {
      gpu_use(cmd, i == 1 ? fixed : &dynamic);
      if (i != 1)
         vkCmdSetBlendConstants(cmd, info.state.blending->blendConstants);
      vkCmdDraw(cmd, 1, 1, i, 0);
   }
   CHECK_WORDS(finish_painting(gpu, cmd, canvas), 6, 6, 6);
   gpu_close(gpu);
}

/* The push constants and a pilot's results fill the FAU, where an epilog needs four more words. */
TEST(an_epilog_finds_room_for_the_blend_constants)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = row_of(gpu, 2, RGBA8);
   const struct gpu_painter_info info = {
      "void main() { point(gl_VertexIndex, 0); gl_ClipDistance[0] = 1; }",
      "layout(binding = 0) uniform U { uvec4 rows[40]; }; OUT(vec4)"
      "layout(push_constant) uniform P { uvec4 pushed[8]; };\n"
      "#define ADD(from) sum = sum * x + from;\n"
      "#define ADD4(from, i) ADD(from[i]) ADD(from[i + 1]) ADD(from[i + 2]) ADD(from[i + 3])\n"
      "#define ADD8(from, i) ADD4(from, i) ADD4(from, i + 4)\n"
      "void main() {"
      "   const uint x = uint(gl_FragCoord.x);"
      "   uvec4 sum = uvec4(0);"
      "   ADD8(pushed, 0) ADD8(rows, 0) ADD8(rows, 8) ADD8(rows, 16) ADD8(rows, 24) ADD8(rows, 32)"
      "   color = (sum % 256) / 255.0;"
      "}",
      {.blending = BLENDING(.pAttachments =
                               &(VkPipelineColorBlendAttachmentState){
                                  true, VK_BLEND_FACTOR_CONSTANT_COLOR,
                                  .srcAlphaBlendFactor = VK_BLEND_FACTOR_CONSTANT_ALPHA,
                                  .colorWriteMask = 0xf},
                            .blendConstants = {0.5f, 1, 0, 1})},
      gpu_set_layout(gpu, &(struct gpu_set_info){{{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1}}}),
   };
   VkDescriptorSet set = gpu_set(gpu, info.set_layout, 0);
   const struct gpu_buffer *counting = gpu_counting_buffer(gpu, 160, 0);
   gpu_write(gpu, (struct gpu_slot){set}, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, GPU_WHOLE(counting));

   /* The second pixel is the sum of 4 i + c over 8 and 40 rows: 3232 + 48 c. */
   GPU_EACH_BUILD(gpu, painter, gpu_painter(gpu, canvas, &info)) {
      VkCommandBuffer cmd = begin_painting(gpu, canvas, painter);
      gpu_use_set(cmd, painter, set);
      vkCmdPushConstants(cmd, painter->layout, VK_SHADER_STAGE_ALL_GRAPHICS, 0, 128, counting->map);
      vkCmdDraw(cmd, 2, 1, 0, 0);
      CHECK_WORDS(finish_painting(gpu, cmd, canvas), 159u << 24 | 157 << 8 | 156 / 2,
                  3376 % 256 << 24 | 3280 % 256 << 8 | 3232 % 256 / 2);
   }
   gpu_close(gpu);
}
