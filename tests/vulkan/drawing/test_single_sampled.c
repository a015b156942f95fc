/* SPDX-License-Identifier: MIT */
/* Multisampled passes that draw to images of one sample. */

#include <stdlib.h>

#include "tests/vulkan/drawing/passes.h"

#define WIDTH  200
#define HEIGHT 50
#define LOAD   VK_ATTACHMENT_LOAD_OP_LOAD
#define CLEAR  VK_ATTACHMENT_LOAD_OP_CLEAR

/* It covers the first column's two samples on the right, which are not sample 0, and all of the
 * second. Other tiles stay untouched.
 */
static const char strip[] =
   "void main() {\n"
   "   vertex(vec2(0.5 + 1.5 * (gl_VertexIndex & 1), extent.y * (gl_VertexIndex >> 1)), 0.25);\n"
   "}";

static const char outputs[] = "layout(location = 0) out vec4 a;\n"
                              "layout(location = 1) out uint b;\n"
                              "layout(location = 2) out vec2 c;\n"
                              "void main() { a = vec4(1); b = 9; c = vec2(4); }";

static const VkFormat formats[] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R32_UINT,
                                   VK_FORMAT_R16G16_SFLOAT};

/* Each colour of an untouched pixel, of the first column and of the second. */
static const uint32_t expected[][3] = {
   {0x33333333, 0x99999999, 0xffffffff}, {5, 5, 9}, {0x40004000, 0x42004200, 0x44004400}};

static struct gpu_targets
create_targets(struct gpu *gpu, VkFormat depth_format)
{
   const VkImageCreateFlags flags = VK_IMAGE_CREATE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_BIT_EXT;
   struct gpu_targets targets = {
      {WIDTH, HEIGHT},
      3,
      {{NULL, CLEAR, {.color.float32 = {0.2f, 0.2f, 0.2f, 0.2f}}},
       {NULL, CLEAR, {.color.uint32 = {5}}},
       {NULL, CLEAR, {.color.float32 = {2, 2}}}},
   };
   for (uint32_t i = 0; i < targets.count; i++)
      targets.colors[i].image = gpu_attachment(gpu, formats[i], targets.extent, flags);
   targets.depth = targets.stencil = (struct gpu_target){
      gpu_attachment(gpu, depth_format, targets.extent, flags), CLEAR, {.depthStencil = {0.5f, 3}}};
   return targets;
}

static const struct way {
   const char *name, *debug;
   VkFormat depth;
   VkAttachmentLoadOp load;
   VkAttachmentStoreOp depth_store;
} ways[] = {
   {"cleared", "", VK_FORMAT_D32_SFLOAT_S8_UINT, CLEAR},
   {"loaded", "", VK_FORMAT_D32_SFLOAT_S8_UINT, LOAD},
   {"loaded_with_packed_depth", "", VK_FORMAT_D24_UNORM_S8_UINT, LOAD},
   {"loaded_with_unstored_depth", "", VK_FORMAT_D24_UNORM_S8_UINT, LOAD,
    VK_ATTACHMENT_STORE_OP_DONT_CARE},
   {"loaded_and_cut", "cut", VK_FORMAT_D32_SFLOAT_S8_UINT, LOAD},
};

static void
multisample(struct gpu_targets *targets, const struct way *way)
{
   static const VkMultisampledRenderToSingleSampledInfoEXT four = {
      VK_STRUCTURE_TYPE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT, NULL, true, 4};
   targets->next = &four;
   for (uint32_t i = 0; i < targets->count; i++) {
      targets->colors[i].load = way->load;
      targets->colors[i].resolve =
         i == 1 ? VK_RESOLVE_MODE_SAMPLE_ZERO_BIT : VK_RESOLVE_MODE_AVERAGE_BIT;
   }
   targets->depth.load = targets->stencil.load = way->load;
   targets->depth.store = targets->stencil.store = way->depth_store;
   targets->depth.resolve = targets->stencil.resolve = VK_RESOLVE_MODE_MIN_BIT;
}

static float
depth_at(const void *texels, VkFormat format, uint32_t i)
{
   return format == VK_FORMAT_D24_UNORM_S8_UINT
             ? (float)(((const uint32_t *)texels)[i] & 0xffffff) / 0xffffff
             : ((const float *)texels)[i];
}

TEST_EACH(every_attachment_is_resolved_when, ways)
{
   setenv("VALK_DEBUG", row->debug, true);
   struct gpu *gpu = GPU_OPEN_WITH(VK_EXT_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_EXTENSION_NAME,
                                   MultisampledRenderToSingleSampledFeaturesEXT,
                                   MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_FEATURES_EXT);
   struct gpu_targets targets = create_targets(gpu, row->depth);
   const struct gpu_painter *painter = gpu_painter_for(
      gpu,
      &(struct gpu_graphics_info){
         .extent = targets.extent, {formats[0], formats[1], formats[2]}, row->depth, 4},
      &(struct gpu_painter_info){strip, outputs, {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP}});

   VkCommandBuffer cmd = gpu_begin(gpu);
   if (row->load == LOAD) {
      gpu_begin_targets(cmd, &targets);
      vkCmdEndRendering(cmd);
   }
   multisample(&targets, row);
   gpu_begin_targets(cmd, &targets);
   gpu_use(cmd, painter);
   vkCmdDraw(cmd, 4, 2, 0, 0);
   vkCmdEndRendering(cmd);

   const uint32_t *colors[3];
   for (uint32_t i = 0; i < 3; i++)
      colors[i] = gpu_read_back(gpu, cmd, targets.colors[i].image, VK_IMAGE_ASPECT_COLOR_BIT);
   const void *depths = gpu_read_back(gpu, cmd, targets.depth.image, VK_IMAGE_ASPECT_DEPTH_BIT);
   const uint8_t *stencils =
      gpu_read_back(gpu, cmd, targets.depth.image, VK_IMAGE_ASPECT_STENCIL_BIT);
   gpu_finish(gpu, cmd);

   for (uint32_t pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
      const uint32_t x = pixel % WIDTH;
      for (uint32_t i = 0; i < 3; i++)
         CHECK_EQ(colors[i][pixel], expected[i][x < 2 ? x + 1 : 0]);
      if (row->depth_store == VK_ATTACHMENT_STORE_OP_STORE) {
         CHECK_NEAR(depth_at(depths, row->depth, pixel), x < 2 ? 0.25 : 0.5, 1e-6);
         CHECK_EQ(stencils[pixel], 3);
      }
   }
   gpu_close(gpu);
}
