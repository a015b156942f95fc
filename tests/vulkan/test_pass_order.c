/* SPDX-License-Identifier: MIT */
/* What a pass's shaders must see, although tiling runs early and clears stay in the tile. */

#include "tests/vulkan/drawing.h"

/* Leaves the last of many numbers in the buffer, each written by a submission of its own. */
static void
count_on_second_queue(struct gpu *gpu, const struct gpu_buffer *buffer, uint32_t last,
                      VkSemaphore done)
{
   VkQueue queue;
   vkGetDeviceQueue(gpu->device, 1, 0, &queue);
   const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .queueFamilyIndex = 1};
   const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                            GPU_CREATE(gpu, CommandPool, &pool),
                                            VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};

   for (uint32_t number = 1; number <= last; number++) {
      VkCommandBuffer cmd;
      CHECK_VK(vkAllocateCommandBuffers(gpu->device, &one, &cmd));
      CHECK_VK(vkBeginCommandBuffer(
         cmd, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
      vkCmdFillBuffer(cmd, buffer->buffer, 0, VK_WHOLE_SIZE, number);
      gpu_end(cmd);

      const VkSubmitInfo submit = {
         VK_STRUCTURE_TYPE_SUBMIT_INFO, NULL, 0, NULL, NULL, 1, &cmd, number == last, &done};
      CHECK_VK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
   }
}

TEST(tiling_waits_for_a_semaphore_also_after_a_pass_without_draws)
{
   struct gpu *gpu = gpu_open(&(struct gpu_options){.second_queue = true});
   const struct gpu_canvas_info info = {{1, 1}};
   struct gpu_canvas *cleared = gpu_canvas(gpu, &info), *drawn = gpu_canvas(gpu, &info);
   const struct gpu_buffer *numbers = gpu_buffer(gpu, 16);
   const struct gpu_painter_info copier = {
      "layout(location = 0) in uint number; VARYING(uint)\n"
      "void main() { point(0, 0); value = number; }",
      "VARYING(uint) OUT(uint) void main() { color = value; }",
      {.attributes = {VK_FORMAT_R32_UINT}},
   };

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_pass(cmd, cleared, GPU_CLEAR);
   vkCmdEndRendering(cmd);
   const VkRenderingAttachmentInfo target = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL,
                                             drawn->color->view, VK_IMAGE_LAYOUT_GENERAL};
   vkCmdBeginRendering(
      cmd,
      &(VkRenderingInfo){
         VK_STRUCTURE_TYPE_RENDERING_INFO, NULL, 0, {.extent = info.extent}, 1, 0, 1, &target});
   gpu_use(cmd, gpu_painter(gpu, drawn, &copier));
   vkCmdBindVertexBuffers(cmd, 0, 1, &numbers->buffer, &(VkDeviceSize){0});
   vkCmdDraw(cmd, 1, 1, 0, 0);
   vkCmdEndRendering(cmd);
   gpu_copy_image(cmd, drawn->color, drawn->pixels, GPU_TO_BUFFER);
   gpu_end(cmd);

   VkSemaphore done =
      GPU_CREATE(gpu, Semaphore, &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
   count_on_second_queue(gpu, numbers, 30, done);
   const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_VERTEX_INPUT_BIT;
   const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, NULL, 1, &done, &stage, 1, &cmd};
   CHECK_VK(vkQueueSubmit(gpu->queue, 1, &submit, VK_NULL_HANDLE));
   CHECK_VK(vkDeviceWaitIdle(gpu->device));
   CHECK_WORDS(drawn->pixels, 30);
   gpu_close(gpu);
}

static VkRenderPass
create_feedback_pass(struct gpu *gpu)
{
   const VkAttachmentDescription attachment = {
      .format = VK_FORMAT_R32_UINT,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
      .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
      .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
   };
   const VkAttachmentReference use = {0, VK_IMAGE_LAYOUT_GENERAL};
   const VkSubpassDescription subpass = {0, VK_PIPELINE_BIND_POINT_GRAPHICS, 1, &use, 1, &use};
   const VkRenderPassCreateInfo pass = {
      VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, NULL, 0, 1, &attachment, 1, &subpass};
   return GPU_CREATE(gpu, RenderPass, &pass);
}

static const struct {
   const char *name;
   uint32_t width;
   uint32_t second_pixel;
} areas[] = {{"the_whole_image", 2, 7}, {"part_of_a_tile", 1, 0}};

TEST_EACH(an_input_attachment_shows_its_own_subpass_clearing, areas)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_image_info info = {VK_FORMAT_R32_UINT,
                                       {2, 1, 1},
                                       .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                                VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT};
   const struct gpu_image *image = gpu_image(gpu, &info);
   const struct gpu_buffer *pixels = gpu_buffer(gpu, 8);

   VkDescriptorSetLayoutBinding input = {0, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 1,
                                         VK_SHADER_STAGE_FRAGMENT_BIT};
   VkDescriptorSetLayout set_layout =
      GPU_CREATE(gpu, DescriptorSetLayout,
                 &(VkDescriptorSetLayoutCreateInfo){
                    VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0, 1, &input});
   VkDescriptorSet set = gpu_set(gpu, set_layout, 0);
   gpu_write(gpu, (struct gpu_slot){set}, input.descriptorType,
             &(VkDescriptorImageInfo){NULL, image->view, VK_IMAGE_LAYOUT_GENERAL});

   const struct gpu_graphics_info adder = {
      {gpu_compile_stage(gpu, "vert",
                         "void main() { gl_Position = vec4(-0.5, 0, 0, 1); gl_PointSize = 1; }"),
       gpu_compile_stage(
          gpu, "frag",
          "layout(input_attachment_index = 0, binding = 0) uniform usubpassInput old;\n"
          "layout(location = 0) out uint color;\n"
          "void main() { color = subpassLoad(old).x + 100; }")},
      .layout = gpu_pipeline_layout(gpu, 1, &set_layout),
      .extent = {2, 1},
      .colors = {info.format},
      .pass = create_feedback_pass(gpu),
   };
   const VkFramebufferCreateInfo framebuffer = {
      VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, NULL, 0, adder.pass, 1, &image->view, 2, 1, 1};
   const VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                        NULL,
                                        adder.pass,
                                        GPU_CREATE(gpu, Framebuffer, &framebuffer),
                                        {.extent = {row->width, 1}},
                                        1,
                                        &(VkClearValue){.color.uint32 = {7}}};

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_copy_image(cmd, image, pixels, GPU_TO_IMAGE);
   vkCmdBeginRenderPass(cmd, &begin, VK_SUBPASS_CONTENTS_INLINE);
   vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, gpu_graphics_pipeline(gpu, &adder));
   vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, adder.layout, 0, 1, &set, 0, NULL);
   vkCmdDraw(cmd, 1, 1, 0, 0);
   vkCmdEndRenderPass(cmd);
   gpu_copy_image(cmd, image, pixels, GPU_TO_BUFFER);
   gpu_finish(gpu, cmd);
   CHECK_WORDS(pixels, 107, row->second_pixel);
   gpu_close(gpu);
}
