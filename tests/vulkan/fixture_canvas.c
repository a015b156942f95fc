/* SPDX-License-Identifier: MIT */
/* The fixture's attachments and render passes. */

#include "tests/vulkan/drawing.h"

static struct gpu_image *
create_attachment(struct gpu *gpu, VkExtent2D extent, VkFormat format, bool is_multisampled)
{
   const struct gpu_image_info info = {
      .format = format,
      .extent = {extent.width, extent.height},
      .samples = is_multisampled ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT,
      .usage = format == GPU_DEPTH_FORMAT ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                          : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
   };
   return gpu_image(gpu, &info);
}

struct gpu_canvas *
gpu_canvas(struct gpu *gpu, const struct gpu_canvas_info *info)
{
   struct gpu_canvas *canvas = gpu_own(gpu, sizeof(*canvas), NULL);
   canvas->info = *info;
   canvas->info.format = info->format ?: VK_FORMAT_R32_UINT;

   const VkExtent2D extent = info->extent;
   canvas->pixels = gpu_buffer(gpu, sizeof(uint32_t) * extent.width * extent.height);
   canvas->color = create_attachment(gpu, extent, canvas->info.format, false);
   if (info->is_multisampled)
      canvas->samples = create_attachment(gpu, extent, canvas->info.format, true);
   if (info->has_depth)
      canvas->depth = create_attachment(gpu, extent, GPU_DEPTH_FORMAT, info->is_multisampled);
   return canvas;
}

static VkRenderingAttachmentInfo
passing_attachment(const struct gpu_image *image)
{
   return (VkRenderingAttachmentInfo){
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
      .imageView = image != NULL ? image->view : VK_NULL_HANDLE,
      .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
      .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
   };
}

void
gpu_begin_pass(VkCommandBuffer cmd, const struct gpu_canvas *canvas, const struct gpu_pass *pass)
{
   VkRenderingAttachmentInfo color = passing_attachment(canvas->samples ?: canvas->color);
   if (canvas->samples != NULL) {
      color.resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
      color.resolveImageView = canvas->color->view;
      color.resolveImageLayout = VK_IMAGE_LAYOUT_GENERAL;
   } else {
      color.loadOp = pass->load;
      color.storeOp = pass->store;
   }

   VkRenderingAttachmentInfo depth = passing_attachment(canvas->depth);
   depth.clearValue.depthStencil.depth = 1;

   const VkRenderingInfo info = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .flags = pass->flags,
      .renderArea = {pass->area.offset,
                     pass->area.extent.width > 0 ? pass->area.extent : canvas->info.extent},
      .layerCount = 1,
      .colorAttachmentCount = 1,
      .pColorAttachments = &color,
      .pDepthAttachment = canvas->depth != NULL ? &depth : NULL,
   };
   vkCmdBeginRendering(cmd, &info);
}

VkCommandBuffer
gpu_begin_secondary_pass(struct gpu *gpu, const struct gpu_canvas *canvas)
{
   const VkCommandBufferInheritanceRenderingInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
      .colorAttachmentCount = 1,
      .pColorAttachmentFormats = &canvas->info.format,
      .depthAttachmentFormat = canvas->depth != NULL ? GPU_DEPTH_FORMAT : VK_FORMAT_UNDEFINED,
      .rasterizationSamples =
         canvas->samples != NULL ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT,
   };
   const VkCommandBufferBeginInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
      .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT |
               VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
      .pInheritanceInfo =
         &(VkCommandBufferInheritanceInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                           &rendering},
   };

   VkCommandBuffer cmd = gpu_begin_secondary(gpu);
   CHECK_VK(vkResetCommandBuffer(cmd, 0));
   CHECK_VK(vkBeginCommandBuffer(cmd, &info));
   return cmd;
}

const struct gpu_buffer *
gpu_finish_canvas(struct gpu *gpu, VkCommandBuffer cmd, const struct gpu_canvas *canvas)
{
   gpu_copy_image(cmd, canvas->color, canvas->pixels, GPU_TO_BUFFER);
   gpu_finish(gpu, cmd);
   return canvas->pixels;
}

void
gpu_check_pixels(const struct gpu_canvas *canvas, const uint32_t *expected)
{
   const VkExtent2D extent = canvas->info.extent;
   for (uint32_t i = 0; i < extent.width * extent.height; i++) {
      CHECK_MSG(canvas->pixels->words[i] == expected[i], "pixel (%u, %u) is 0x%x, not 0x%x",
                i % extent.width, i / extent.width, canvas->pixels->words[i], expected[i]);
   }
}
