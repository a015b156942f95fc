/* SPDX-License-Identifier: MIT */
/* The blender and the shader must give the same colours, whichever of them does the work. */

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/vulkan/drawing/passes.h"

#define TRIANGLES VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
#define RGBA8     VK_FORMAT_R8G8B8A8_UNORM
#define RGBA32F   VK_FORMAT_R32G32B32A32_SFLOAT

static const char pushed_colour[] =
   "layout(push_constant) uniform P { vec4 pushed; }; OUT(vec4) void main() { color = pushed; }";

#define BLENDING(...)                                                                 \
   (&(VkPipelineColorBlendStateCreateInfo){                                           \
      VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1, \
      .pAttachments = &(VkPipelineColorBlendAttachmentState){true, __VA_ARGS__, 0xf}})

#define FACTORS(source, destination)                                         \
   VK_BLEND_FACTOR_##source, VK_BLEND_FACTOR_##destination, VK_BLEND_OP_ADD, \
      VK_BLEND_FACTOR_##source, VK_BLEND_FACTOR_##destination, VK_BLEND_OP_ADD

static struct gpu_painter *
create_painter(struct gpu *gpu, VkFormat format,
               const VkPipelineColorBlendStateCreateInfo *blending)
{
   return gpu_painter_for(
      gpu, &(struct gpu_graphics_info){.extent = {1, 1}, .colors = {format}},
      &(struct gpu_painter_info){COVER("0"), pushed_colour, {TRIANGLES, .blending = blending}});
}

struct blend {
   const struct gpu_image *image;
   VkCommandBuffer cmd;
};

/* The test may set more state before it ends the blend. */
static struct blend
begin_blend(struct gpu *gpu, const struct gpu_painter *painter, const float source[4],
            const float destination[4])
{
   const struct blend blend = {gpu_attachment(gpu, painter->info.colors[0], (VkExtent2D){1, 1}, 0),
                               gpu_begin(gpu)};
   struct gpu_targets targets = {{1, 1}, 1, {{blend.image, VK_ATTACHMENT_LOAD_OP_CLEAR}}};
   memcpy(targets.colors[0].clear.color.float32, destination, 4 * sizeof(float));
   gpu_begin_targets(blend.cmd, &targets);
   gpu_use(blend.cmd, painter);
   vkCmdPushConstants(blend.cmd, painter->layout, VK_SHADER_STAGE_ALL_GRAPHICS, 0, 16, source);
   return blend;
}

static const void *
end_blend(struct gpu *gpu, struct blend blend)
{
   vkCmdDraw(blend.cmd, 3, 1, 0, 0);
   vkCmdEndRendering(blend.cmd);
   const void *texel = gpu_read_back(gpu, blend.cmd, blend.image, VK_IMAGE_ASPECT_COLOR_BIT);
   gpu_finish(gpu, blend.cmd);
   return texel;
}

static void
make_dynamic(VkGraphicsPipelineCreateInfo *create, const void *state)
{
   static VkPipelineDynamicStateCreateInfo dynamic;
   dynamic = (VkPipelineDynamicStateCreateInfo){
      VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, NULL, 0, 1, state};
   create->pDynamicState = &dynamic;
}

static const struct {
   const char *name;
   float constants[4];
} constants[] = {
   {"all_the_same", {0.4f, 0.4f, 0.4f, 0.4f}},
   {"all_different", {0.2f, 0.4f, 0.6f, 0.8f}},
   {"beyond_one", {3, 3, 3, 3}},
};

TEST_EACH(blend_constants_may_be, constants)
{
   struct gpu *gpu = gpu_open(NULL);
   VkPipelineColorBlendStateCreateInfo *blending =
      BLENDING(FACTORS(CONSTANT_COLOR, ONE_MINUS_CONSTANT_COLOR));
   memcpy(blending->blendConstants, row->constants, sizeof(row->constants));

   GPU_EACH_BUILD(gpu, painter, create_painter(gpu, RGBA8, blending)) {
      for (int is_dynamic = 0; is_dynamic < 2; is_dynamic++) {
         const VkDynamicState state = VK_DYNAMIC_STATE_BLEND_CONSTANTS;
         const struct blend blend =
            begin_blend(gpu, is_dynamic ? gpu_amend(gpu, painter, make_dynamic, &state) : painter,
                        (float[]){1, 1, 1, 1}, (float[]){0.2f, 0.2f, 0.2f, 0.2f});
         if (is_dynamic) {
            vkCmdSetBlendConstants(blend.cmd, (float[4]){0});
            vkCmdDraw(blend.cmd, 3, 1, 0, 0);
            vkCmdSetBlendConstants(blend.cmd, row->constants);
         }
         const uint8_t *texel = end_blend(gpu, blend);
         for (int c = 0; c < 4; c++)
            CHECK_NEAR(texel[c], 51 + 204 * fminf(row->constants[c], 1), 1);
      }
   }
   gpu_close(gpu);
}

/* Each row's texel is what (8, 4, 2, 0.5) over (2, 2, 2, 1) comes to. */
static const struct {
   const char *name;
   VkFormat format;
   const VkPipelineColorBlendStateCreateInfo *blending;
   uint32_t size_B;
   uint64_t texel;
} float_blends[] = {
#define OVER BLENDING(FACTORS(SRC_ALPHA, ONE_MINUS_SRC_ALPHA))
   {"one_half", VK_FORMAT_R16_SFLOAT, OVER, 2, 0x4500},
   {"two_halves", VK_FORMAT_R16G16_SFLOAT, OVER, 4, 0x42004500},
   {"four_halves", VK_FORMAT_R16G16B16A16_SFLOAT, OVER, 8, 0x3a00400042004500},
   {"a_packed_word", VK_FORMAT_B10G11R11_UFLOAT_PACK32, OVER, 4,
    0x200u << 22 | 0x420 << 11 | 0x450},
   {"halves_in_the_shader", VK_FORMAT_R16G16_SFLOAT, BLENDING(FACTORS(DST_COLOR, ZERO)), 4,
    0x48004c00},
};

TEST_EACH(floats_blend_in, float_blends)
{
   struct gpu *gpu = gpu_open(NULL);
   GPU_EACH_BUILD(gpu, painter, create_painter(gpu, row->format, row->blending)) {
      const struct blend blend =
         begin_blend(gpu, painter, (float[]){8, 4, 2, 0.5f}, (float[]){2, 2, 2, 1});
      CHECK_BYTES(end_blend(gpu, blend), &row->texel, row->size_B);
   }
   gpu_close(gpu);
}

/* Each draw covers one more sample. The resolved pixel is the mean of four different results. */
static const struct {
   const char *name;
   bool shades_samples;
   uint32_t runs;
} sample_blends[] = {
   {"once_for_a_pixel", false, 4},
   {"for_each_sample_if_it_must", true, 1 + 2 + 3 + 4},
};

TEST_EACH(a_shader_that_blends_samples_runs, sample_blends)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_buffer *runs = gpu_buffer(gpu, 4);
   const struct gpu_canvas *canvas =
      gpu_canvas(gpu, &(struct gpu_canvas_info){{1, 1}, RGBA8, .is_multisampled = true});
   const struct gpu_painter_info info = {
      COVER("0"),
      "layout(push_constant) uniform P { uint draw; }; WORDS(0, runs) OUT(vec4) void main() {\n"
      "   gl_SampleMask[0] = (2 << draw) - 1;\n"
      "   if ((gl_SampleMaskIn[0] & gl_SampleMask[0]) != 0) atomicAdd(runs[0], 1);\n"
      "   color = vec4(200 - 40 * draw) / 255;\n"
      "}",
      {TRIANGLES, .shades_samples = row->shades_samples,
       .blending = BLENDING(0, 0, VK_BLEND_OP_MAX, 0, 0, VK_BLEND_OP_MAX)},
   };

   GPU_EACH_BUILD(gpu, painter, gpu_painter(gpu, canvas, &info)) {
      runs->words[0] = 0;
      VkCommandBuffer cmd = gpu_begin(gpu);
      gpu_begin_pass(cmd, canvas, GPU_CLEAR);
      gpu_use(cmd, painter);
      gpu_use_set(cmd, painter, gpu_painter_set(gpu, painter, GPU_BIND(runs)));
      for (uint32_t draw = 0; draw < 4; draw++) {
         GPU_PUSH(cmd, painter, draw);
         vkCmdDraw(cmd, 3, 1, 0, 0);
      }
      vkCmdEndRendering(cmd);
      CHECK_NEAR(gpu_finish_canvas(gpu, cmd, canvas)->bytes[0], (200 + 160 + 120 + 80) / 4.0, 1);
      CHECK_WORDS(runs, row->runs);
   }
   gpu_close(gpu);
}

static const struct {
   const char *name;
   VkFormat format;
   const char *prefix;
   uint32_t bits;
} integer_targets[] = {
   {"words", VK_FORMAT_R32_UINT, "u", 32},
   {"unsigned_bytes", VK_FORMAT_R8G8B8A8_UINT, "u", 8},
   {"signed_bytes", VK_FORMAT_R8G8B8A8_SINT, "i", 8},
   {"signed_shorts", VK_FORMAT_R16G16_SINT, "i", 16},
};

static const struct gpu_buffer *
fetch_samples(struct gpu *gpu, const struct gpu_image *image, const char *prefix)
{
   char glsl[256];
   snprintf(glsl, sizeof(glsl),
            "THREADS(4) WORDS(0, reds) layout(binding = 1) uniform %ssampler2DMS from;\n"
            "void main() { reds[ID] = texelFetch(from, ivec2(0), int(ID)).x; }",
            prefix);
   const struct gpu_kernel_info info = {
      gpu_compile(gpu, glsl),
      2,
      {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER},
   };
   const struct gpu_buffer *reds = gpu_buffer(gpu, 16);
   VkSampler sampler = gpu_sampler(gpu, VK_SAMPLER_ADDRESS_MODE_REPEAT);
   gpu_run(gpu, gpu_kernel(gpu, &info),
           &(struct gpu_bindings){{reds}, {NULL, image}, {[1] = sampler}}, 1);
   return reds;
}

/* Each draw covers one more sample. The operation sets the top bit, which must not saturate. */
TEST_EACH(a_logic_operation_applies_to_each_covered_sample_of, integer_targets)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_image *image =
      gpu_image(gpu, &(struct gpu_image_info){row->format,
                                              {1, 1, 1},
                                              .samples = VK_SAMPLE_COUNT_4_BIT,
                                              .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                                       VK_IMAGE_USAGE_SAMPLED_BIT});
   char glsl[256];
   snprintf(glsl, sizeof(glsl),
            "layout(push_constant) uniform P { uint draw; }; OUT(%svec4) void main() {\n"
            "   gl_SampleMask[0] = (2 << draw) - 1;\n"
            "   color = %svec4(5 << draw);\n"
            "}",
            row->prefix, row->prefix);
   const VkPipelineColorBlendStateCreateInfo logic = {
      VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .logicOpEnable = true,
      VK_LOGIC_OP_EQUIVALENT,
      1,
      &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf},
   };
   const struct gpu_painter *first = gpu_painter_for(
      gpu,
      &(struct gpu_graphics_info){
         .extent = {1, 1}, .colors = {row->format}, .samples = VK_SAMPLE_COUNT_4_BIT},
      &(struct gpu_painter_info){COVER("0"), glsl, {TRIANGLES, .blending = &logic}});

   GPU_EACH_BUILD(gpu, painter, first) {
      uint32_t expected[4] = {0};
      VkCommandBuffer cmd = gpu_begin(gpu);
      gpu_begin_targets(cmd,
                        &(struct gpu_targets){{1, 1}, 1, {{image, VK_ATTACHMENT_LOAD_OP_CLEAR}}});
      gpu_use(cmd, painter);
      for (uint32_t draw = 0; draw < 4; draw++) {
         GPU_PUSH(cmd, painter, draw);
         vkCmdDraw(cmd, 3, 1, 0, 0);
         for (uint32_t sample = 0; sample <= draw; sample++)
            expected[sample] = ~(expected[sample] ^ 5 << draw);
      }
      vkCmdEndRendering(cmd);
      gpu_finish(gpu, cmd);

      const struct gpu_buffer *reds = fetch_samples(gpu, image, row->prefix);
      const uint32_t mask = UINT32_MAX >> (32 - row->bits);
      for (uint32_t sample = 0; sample < 4; sample++)
         CHECK_EQ(reds->words[sample] & mask, expected[sample] & mask);
   }
   gpu_close(gpu);
}

static void
set_alpha_to_one(VkGraphicsPipelineCreateInfo *create, const void *unused)
{
   ((VkPipelineMultisampleStateCreateInfo *)create->pMultisampleState)->alphaToOneEnable = true;
}

TEST(alpha_becomes_one_before_blending)
{
   struct gpu *gpu = gpu_open(NULL);
   GPU_EACH_BUILD(gpu, painter, create_painter(gpu, RGBA8, OVER)) {
      const struct blend blend = begin_blend(gpu, gpu_amend(gpu, painter, set_alpha_to_one, NULL),
                                             (float[]){1, 0, 0.2f, 0.25f}, (float[]){0, 1, 1, 0});
      if (painter->pipeline == VK_NULL_HANDLE)
         GPU_PROC(gpu, vkCmdSetAlphaToOneEnableEXT)(blend.cmd, true);
      CHECK_EQ(*(const uint32_t *)end_blend(gpu, blend), 0xff3300ff);
   }
   gpu_close(gpu);
}

/* What Vulkan's formulas make of the base colours (0.8, 0.4, 0.2) and (0.2, 0.5, 0.9). */
static const struct {
   const char *name;
   VkBlendOp op;
   float mixed[3];
} operations[] = {
   {"multiply", VK_BLEND_OP_MULTIPLY_EXT, {0.16f, 0.2f, 0.18f}},
   {"screen", VK_BLEND_OP_SCREEN_EXT, {0.84f, 0.7f, 0.92f}},
   {"overlay", VK_BLEND_OP_OVERLAY_EXT, {0.32f, 0.4f, 0.84f}},
   {"darken", VK_BLEND_OP_DARKEN_EXT, {0.2f, 0.4f, 0.2f}},
   {"lighten", VK_BLEND_OP_LIGHTEN_EXT, {0.8f, 0.5f, 0.9f}},
   {"dodge", VK_BLEND_OP_COLORDODGE_EXT, {1, 0.8333f, 1}},
   {"burn", VK_BLEND_OP_COLORBURN_EXT, {0, 0, 0.5f}},
   {"hard_light", VK_BLEND_OP_HARDLIGHT_EXT, {0.68f, 0.4f, 0.36f}},
   {"soft_light", VK_BLEND_OP_SOFTLIGHT_EXT, {0.3488f, 0.45f, 0.846f}},
   {"difference", VK_BLEND_OP_DIFFERENCE_EXT, {0.6f, 0.1f, 0.7f}},
   {"exclusion", VK_BLEND_OP_EXCLUSION_EXT, {0.68f, 0.5f, 0.74f}},
   {"hue", VK_BLEND_OP_HSL_HUE_EXT, {0.8063f, 0.3397f, 0.1063f}},
   {"saturation", VK_BLEND_OP_HSL_SATURATION_EXT, {0.2363f, 0.4934f, 0.8363f}},
   {"colour", VK_BLEND_OP_HSL_COLOR_EXT, {0.756f, 0.356f, 0.156f}},
   {"luminosity", VK_BLEND_OP_HSL_LUMINOSITY_EXT, {0.244f, 0.544f, 0.944f}},
};

TEST_EACH(an_advanced_blend_follows_the_formula_of, operations)
{
   struct gpu *gpu =
      GPU_OPEN_WITH(VK_EXT_BLEND_OPERATION_ADVANCED_EXTENSION_NAME,
                    BlendOperationAdvancedFeaturesEXT, BLEND_OPERATION_ADVANCED_FEATURES_EXT);
   const float source[] = {0.4f, 0.2f, 0.1f, 0.5f}, destination[] = {0.15f, 0.375f, 0.675f, 0.75f};
   VkPipelineColorBlendStateCreateInfo *blending = BLENDING(FACTORS(ONE, ZERO));
   const struct gpu_painter *plain = create_painter(gpu, RGBA32F, blending);
   const VkDynamicState state = VK_DYNAMIC_STATE_COLOR_BLEND_ADVANCED_EXT;
   const struct gpu_painter *dynamic = gpu_amend(gpu, plain, make_dynamic, &state);
   struct gpu_graphics_info fixed = plain->info;
   fixed.state.blending = BLENDING(0, 0, row->op, 0, 0, row->op);

   for (int is_dynamic = 0; is_dynamic < 2; is_dynamic++) {
      const struct blend blend = begin_blend(
         gpu, is_dynamic ? dynamic : gpu_rebuild(gpu, plain, &fixed), source, destination);
      const VkColorBlendAdvancedEXT advanced = {row->op, true, true};
      if (is_dynamic)
         GPU_PROC(gpu, vkCmdSetColorBlendAdvancedEXT)(blend.cmd, 0, 1, &advanced);

      const float *texel = end_blend(gpu, blend);
      for (int c = 0; c < 3; c++)
         CHECK_NEAR(texel[c], row->mixed[c] * 0.375 + source[c] * 0.25 + destination[c] * 0.5,
                    1e-4);
      CHECK_NEAR(texel[3], 0.875, 1e-6);
   }
   gpu_close(gpu);
}

/* Vulkan allows any pattern that keeps each channel to one of the two nearest values. */
TEST(dithering_stays_within_a_step_and_spares_clears)
{
   struct gpu *gpu = GPU_OPEN_WITH(VK_EXT_LEGACY_DITHERING_EXTENSION_NAME,
                                   LegacyDitheringFeaturesEXT, LEGACY_DITHERING_FEATURES_EXT);
   const VkExtent2D extent = {8, 8};
   const VkFormat format = VK_FORMAT_R5G6B5_UNORM_PACK16;
   const struct gpu_image *image = gpu_attachment(gpu, format, extent, 0);
   const struct gpu_painter *painter = gpu_painter_for(
      gpu, &(struct gpu_graphics_info){.extent = extent, .colors = {format}},
      &(struct gpu_painter_info){COVER("0"),
                                 "OUT(vec4) void main() { color = vec4(10.5 / 31, 1, 0, 1); }",
                                 {TRIANGLES},
                                 .build = GPU_SEPARATE_OBJECTS});

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_targets(cmd,
                     &(struct gpu_targets){extent,
                                           1,
                                           {{image, VK_ATTACHMENT_LOAD_OP_DONT_CARE}},
                                           .flags = VK_RENDERING_ENABLE_LEGACY_DITHERING_BIT_EXT});
   gpu_use(cmd, painter);
   vkCmdDraw(cmd, 3, 1, 0, 0);
   const VkClearAttachment clear = {VK_IMAGE_ASPECT_COLOR_BIT, 0, {.color.float32 = {3.4f / 31}}};
   vkCmdClearAttachments(cmd, 1, &clear, 1, &(VkClearRect){{.extent = {8, 4}}, 0, 1});
   vkCmdEndRendering(cmd);
   const uint16_t *texels = gpu_read_back(gpu, cmd, image, VK_IMAGE_ASPECT_COLOR_BIT);
   gpu_finish(gpu, cmd);

   for (int i = 0; i < 32; i++) {
      CHECK_EQ(texels[i], 3 << 11);
      CHECK_EQ(texels[32 + i] & ~(1 << 11), 10 << 11 | 63 << 5);
   }
   gpu_close(gpu);
}
