/* SPDX-License-Identifier: MIT */
/*
 * The resolves that a tile's write-back cannot do, which are a second pass from memory.
 *
 * A multisampled pass may draw to an image of one sample. Its tiles then start with that sample in
 * all of theirs, and the write-back averages them. That will not do for depth, stencil and the
 * formats that the tile holds raw, nor between two batches. If such an attachment must reach memory
 * at all, it gets a stand-in with the pass's samples, which is resolved as any other attachment is.
 */

#include "src/vulkan/meta/cmd_meta.h"
#include "src/vulkan/pass/cmd_rendering.h"
#include "src/vulkan/pass/tile_format.h"
#include "src/vulkan/resource/image.h"
#include "valk_entrypoints.h"
#include "vk_device.h"
#include "vk_format.h"

static VkRenderingAttachmentInfo
describe_resolve(const struct valk_attachment *attachment, bool is_at_end, bool *has_any)
{
   const bool is_due = is_at_end ? attachment->resolve_view != NULL
                                 : attachment->origin != NULL &&
                                      attachment->resolve_mode != VK_RESOLVE_MODE_NONE &&
                                      attachment->store_op != VK_ATTACHMENT_STORE_OP_NONE;
   if (!is_due)
      return (VkRenderingAttachmentInfo){VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO};

   *has_any = true;
   const struct vk_image_view *to = attachment->origin ?: attachment->resolve_view;
   return (VkRenderingAttachmentInfo){
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
      .imageView = vk_image_view_to_handle((struct vk_image_view *)attachment->view),
      .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
      .resolveMode = attachment->resolve_mode,
      .resolveImageView = vk_image_view_to_handle((struct vk_image_view *)to),
      .resolveImageLayout = VK_IMAGE_LAYOUT_GENERAL,
   };
}

void
valk_cmd_resolve(struct valk_cmd_buffer *cmd, const struct valk_rendering *rendering,
                 bool is_at_end)
{
   bool has_any = false;
   VkRenderingAttachmentInfo colours[VALK_MAX_RENDER_TARGETS];
   for (uint32_t i = 0; i < rendering->colour_count; i++)
      colours[i] = describe_resolve(&rendering->colours[i], is_at_end, &has_any);
   const VkRenderingAttachmentInfo depth = describe_resolve(&rendering->depth, is_at_end, &has_any);
   const VkRenderingAttachmentInfo stencil =
      describe_resolve(&rendering->stencil, is_at_end, &has_any);
   if (!has_any)
      return;

   const VkRenderingInfo info = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .renderArea = rendering->area,
      .layerCount = rendering->layer_count,
      .viewMask = rendering->view_mask,
      .colorAttachmentCount = rendering->colour_count,
      .pColorAttachments = colours,
      .pDepthAttachment = &depth,
      .pStencilAttachment = &stencil,
   };
   vk_meta_resolve_rendering(&cmd->vk, valk_begin_meta(cmd), &info);
   valk_end_meta(cmd);
}

static bool
needs_stand_in(const struct valk_rendering *rendering, const struct valk_attachment *attachment,
               bool may_spill)
{
   const struct vk_image_view *view = attachment->view;
   return view != NULL && view->image->samples < rendering->samples &&
          (may_spill || (attachment->store_op == VK_ATTACHMENT_STORE_OP_STORE &&
                         !valk_tile_blends(vk_format_to_pipe_format(view->format))));
}

/* Returns NULL, and leaves an error in `cmd`, if it cannot. The image is not yet in memory. */
static struct vk_image_view *
create_stand_in(struct valk_cmd_buffer *cmd, const struct valk_rendering *rendering,
                VkFormat format, struct valk_stand_ins *stand_ins)
{
   struct vk_device *device = cmd->vk.base.device;
   const VkImageCreateInfo image_info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = format,
      .extent = {rendering->extent.width, rendering->extent.height, 1},
      .mipLevels = 1,
      .arrayLayers = rendering->layer_count,
      .samples = rendering->samples,
      .usage = VK_IMAGE_USAGE_SAMPLED_BIT,
   };
   VkImageViewCreateInfo view_info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
      .format = format,
      .subresourceRange = {vk_format_aspects(format), 0, 1, 0, rendering->layer_count},
   };
   const VkResult result = valk_CreateImage(vk_device_to_handle(device), &image_info,
                                            &cmd->vk.pool->alloc, &view_info.image);
   if (result != VK_SUCCESS) {
      vk_command_buffer_set_error(&cmd->vk, result);
      return NULL;
   }

   struct vk_image_view *view = &stand_ins->views[stand_ins->count++];
   vk_image_view_init(device, view, true, &view_info);
   return view;
}

/* `stand_in` may be NULL, and the attachment may have no view. */
static void
replace(struct valk_attachment *attachment, const struct vk_image_view *stand_in)
{
   if (attachment->view == NULL || stand_in == NULL)
      return;

   attachment->origin = attachment->view;
   attachment->view = stand_in;
   if (attachment->store_op != VK_ATTACHMENT_STORE_OP_STORE ||
       attachment->resolve_mode == VK_RESOLVE_MODE_NONE)
      return;

   /* A pass that stays one batch can then still average in the write-back. */
   attachment->resolve_view = attachment->origin;
   if (valk_tile_blends(vk_format_to_pipe_format(stand_in->format)))
      attachment->store_op = VK_ATTACHMENT_STORE_OP_DONT_CARE;
}

/* Returns where the images end. */
static uint64_t
place(struct valk_stand_ins *stand_ins, uint64_t address)
{
   for (uint32_t i = 0; i < stand_ins->count; i++) {
      struct valk_image *image = container_of(stand_ins->views[i].image, struct valk_image, vk);
      for (uint32_t plane = 0; plane < image->plane_count; plane++)
         image->planes[plane].data.base = address;
      address += align64(image->ends_B[image->plane_count - 1], VALK_CACHE_LINE_B);
   }
   return address;
}

/* Passes are shaded one after another, so all those of a command buffer can use the same memory. */
static void
give_memory(struct valk_cmd_buffer *cmd, struct valk_stand_ins *stand_ins)
{
   struct valk_block *memory = &cmd->state->stand_in_memory;
   const uint64_t size_B = place(stand_ins, 0);
   if (size_B > VALK_MAX_RESOURCE_B)
      vk_command_buffer_set_error(&cmd->vk, VK_ERROR_OUT_OF_DEVICE_MEMORY);
   else if (size_B > memory->size_B)
      *memory = valk_cmd_alloc(cmd, size_B);
   place(stand_ins, memory->address);
}

void
valk_cmd_add_stand_ins(struct valk_cmd_buffer *cmd, struct valk_rendering *rendering,
                       bool may_spill, struct valk_stand_ins *stand_ins)
{
   stand_ins->count = 0;
   for (uint32_t i = 0; i < rendering->colour_count; i++) {
      struct valk_attachment *colour = &rendering->colours[i];
      if (needs_stand_in(rendering, colour, may_spill))
         replace(colour, create_stand_in(cmd, rendering, colour->view->format, stand_ins));
   }

   if (needs_stand_in(rendering, &rendering->depth, may_spill) ||
       needs_stand_in(rendering, &rendering->stencil, may_spill)) {
      const VkFormat format = (rendering->depth.view ?: rendering->stencil.view)->image->format;
      const struct vk_image_view *stand_in = create_stand_in(cmd, rendering, format, stand_ins);
      replace(&rendering->depth, stand_in);
      replace(&rendering->stencil, stand_in);
   }
   give_memory(cmd, stand_ins);
}

void
valk_cmd_drop_stand_ins(struct valk_cmd_buffer *cmd, struct valk_stand_ins *stand_ins)
{
   for (uint32_t i = 0; i < stand_ins->count; i++) {
      const VkImage image = vk_image_to_handle(stand_ins->views[i].image);
      vk_image_view_finish(&stand_ins->views[i]);
      valk_DestroyImage(vk_device_to_handle(cmd->vk.base.device), image, &cmd->vk.pool->alloc);
   }
}
