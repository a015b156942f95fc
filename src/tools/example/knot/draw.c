/* SPDX-License-Identifier: MIT */

/* Draws the knot: plain Vulkan 1.3, with nothing particular to Valk. */

#include <string.h>

#include "src/tools/example/knot/knot.h"
#include "src/tools/example/knot/pipeline.h"

struct image {
   VkImage handle;
   VkDeviceMemory memory;
   VkImageView view;
   VkImageSubresourceRange range;
   VkImageLayout layout;
};

struct frame {
   /* A copy of the whole scene, from which the GPU takes vertices, indices and texels. */
   struct buffer scene;
   struct buffer picture;
   struct image texture, samples, depths, resolved;
   struct pipeline pipeline;
};

static struct image
create_image(const struct gpu *gpu, uint32_t size_px, VkFormat format,
             VkSampleCountFlagBits samples, VkImageUsageFlags usage)
{
   VkImageAspectFlags aspect =
      format == DEPTH_FORMAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
   struct image image = {.range = {aspect, .levelCount = 1, .layerCount = 1}};
   VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = format,
      .extent = {size_px, size_px, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = samples,
      .usage = usage,
   };
   TRY(vkCreateImage(gpu->device, &info, NULL, &image.handle));

   VkMemoryRequirements needs;
   vkGetImageMemoryRequirements(gpu->device, image.handle, &needs);
   image.memory = allocate_memory(gpu, &needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0);
   TRY(vkBindImageMemory(gpu->device, image.handle, image.memory, 0));

   VkImageViewCreateInfo view = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = image.handle,
      .viewType = VK_IMAGE_VIEW_TYPE_2D,
      .format = format,
      .subresourceRange = image.range,
   };
   TRY(vkCreateImageView(gpu->device, &view, NULL, &image.view));
   return image;
}

static void
destroy_image(const struct gpu *gpu, const struct image *image)
{
   vkDestroyImageView(gpu->device, image->view, NULL);
   vkDestroyImage(gpu->device, image->handle, NULL);
   vkFreeMemory(gpu->device, image->memory, NULL);
}

static void
create_frame(const struct gpu *gpu, struct frame *frame)
{
   frame->scene =
      create_buffer(gpu, sizeof(struct knot),
                    VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                       VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
   frame->picture =
      create_buffer(gpu, sizeof(uint32_t[KNOT_PIXEL_COUNT]), VK_BUFFER_USAGE_TRANSFER_DST_BIT);

   frame->texture = create_image(gpu, KNOT_TEXTURE_PX, COLOUR_FORMAT, VK_SAMPLE_COUNT_1_BIT,
                                 VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
   frame->samples = create_image(gpu, KNOT_SIZE_PX, COLOUR_FORMAT, SAMPLE_COUNT,
                                 VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
   frame->depths = create_image(gpu, KNOT_SIZE_PX, DEPTH_FORMAT, SAMPLE_COUNT,
                                VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
   frame->resolved =
      create_image(gpu, KNOT_SIZE_PX, COLOUR_FORMAT, VK_SAMPLE_COUNT_1_BIT,
                   VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
   frame->pipeline = create_pipeline(gpu, frame->texture.view);
}

static void
destroy_frame(const struct gpu *gpu, const struct frame *frame)
{
   destroy_pipeline(gpu, &frame->pipeline);
   destroy_image(gpu, &frame->resolved);
   destroy_image(gpu, &frame->depths);
   destroy_image(gpu, &frame->samples);
   destroy_image(gpu, &frame->texture);
   destroy_buffer(gpu, &frame->picture);
   destroy_buffer(gpu, &frame->scene);
}

static void
change_layout(VkCommandBuffer commands, struct image *image, VkImageLayout layout)
{
   VkImageMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .oldLayout = image->layout,
      .newLayout = layout,
      .image = image->handle,
      .subresourceRange = image->range,
   };
   vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
   image->layout = layout;
}

static void
upload_texture(VkCommandBuffer commands, struct frame *frame)
{
   VkBufferImageCopy all = {
      .bufferOffset = offsetof(struct knot, texture),
      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
      .imageExtent = {KNOT_TEXTURE_PX, KNOT_TEXTURE_PX, 1},
   };
   change_layout(commands, &frame->texture, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
   vkCmdCopyBufferToImage(commands, frame->scene.handle, frame->texture.handle,
                          frame->texture.layout, 1, &all);
   change_layout(commands, &frame->texture, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
}

/* Neither the samples nor the depths are stored, so on a tiler they never reach memory. */
static void
begin_rendering(VkCommandBuffer commands, struct frame *frame, const float background[4])
{
   change_layout(commands, &frame->samples, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
   change_layout(commands, &frame->resolved, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
   change_layout(commands, &frame->depths, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL);

   VkRenderingAttachmentInfo colour = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
      .imageView = frame->samples.view,
      .imageLayout = frame->samples.layout,
      .resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT,
      .resolveImageView = frame->resolved.view,
      .resolveImageLayout = frame->resolved.layout,
      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
      .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
   };
   memcpy(colour.clearValue.color.float32, background, sizeof(float[4]));
   VkRenderingAttachmentInfo depth = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
      .imageView = frame->depths.view,
      .imageLayout = frame->depths.layout,
      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
      .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
      .clearValue.depthStencil.depth = 1,
   };
   VkRenderingInfo info = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .renderArea.extent = {KNOT_SIZE_PX, KNOT_SIZE_PX},
      .layerCount = 1,
      .colorAttachmentCount = 1,
      .pColorAttachments = &colour,
      .pDepthAttachment = &depth,
   };
   vkCmdBeginRendering(commands, &info);
}

static void
draw_rope(VkCommandBuffer commands, const struct frame *frame, const float to_light[3])
{
   const struct pipeline *pipeline = &frame->pipeline;
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->handle);
   vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->layout, 0, 1,
                           &pipeline->set, 0, NULL);
   vkCmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(float[3]),
                      to_light);
   vkCmdBindVertexBuffers(commands, 0, 1, &frame->scene.handle,
                          &(VkDeviceSize){offsetof(struct knot, vertices)});
   vkCmdBindIndexBuffer(commands, frame->scene.handle, offsetof(struct knot, triangles),
                        VK_INDEX_TYPE_UINT16);
   vkCmdDrawIndexed(commands, 3 * KNOT_TRIANGLE_COUNT, 1, 0, 0, 0);
}

static void
download_picture(VkCommandBuffer commands, struct frame *frame)
{
   VkBufferImageCopy all = {
      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
      .imageExtent = {KNOT_SIZE_PX, KNOT_SIZE_PX, 1},
   };
   change_layout(commands, &frame->resolved, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
   vkCmdCopyImageToBuffer(commands, frame->resolved.handle, frame->resolved.layout,
                          frame->picture.handle, 1, &all);
}

void
knot_draw(const struct knot *knot, uint32_t *pixels)
{
   VkPhysicalDeviceVulkan13Features features = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
      .dynamicRendering = VK_TRUE,
   };
   struct gpu gpu = open_gpu(VK_QUEUE_GRAPHICS_BIT, &features, NULL);
   struct frame frame;
   create_frame(&gpu, &frame);
   memcpy(frame.scene.map, knot, sizeof(*knot));

   upload_texture(gpu.commands, &frame);
   begin_rendering(gpu.commands, &frame, knot->background);
   draw_rope(gpu.commands, &frame, knot->to_light);
   vkCmdEndRendering(gpu.commands);
   download_picture(gpu.commands, &frame);
   run_commands(&gpu);
   memcpy(pixels, frame.picture.map, sizeof(uint32_t[KNOT_PIXEL_COUNT]));

   destroy_frame(&gpu, &frame);
   close_gpu(&gpu);
}
