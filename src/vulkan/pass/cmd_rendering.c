/* SPDX-License-Identifier: MIT */
/*
 * Dynamic rendering. The runtime makes one of these passes from each subpass of a render pass.
 *
 * A pass that is suspended, or that the next subpass can join, is held back when it ends. It loads
 * and stores as if it stood alone, so it can be given its jobs whenever something else comes first.
 */

#include "src/vulkan/pass/cmd_rendering.h"

#include "src/vulkan/meta/afbc/cmd_headers.h"
#include "src/vulkan/meta/cmd_decode.h"
#include "src/vulkan/pass/render_pass.h"
#include "valk_entrypoints.h"
#include "vk_image.h"

/* `info` may be NULL. */
static void
set_locations(struct valk_rendering *rendering, const VkRenderingAttachmentLocationInfo *info)
{
   static_assert((uint8_t)VK_ATTACHMENT_UNUSED == MESA_VK_ATTACHMENT_UNUSED, "a cast converts it");
   const uint32_t count =
      info != NULL && info->pColorAttachmentLocations != NULL ? info->colorAttachmentCount : 0;
   for (uint32_t i = 0; i < VALK_MAX_RENDER_TARGETS; i++) {
      rendering->locations[i] = i < count ? info->pColorAttachmentLocations[i] : i;
      rendering->blend_indices[i] = i;
   }
}

/* NULL stands for an input attachment with no index. */
static void
set_input(struct valk_rendering *rendering, const uint32_t *index, VkFormat format, uint8_t input)
{
   if (format != VK_FORMAT_UNDEFINED && (index == NULL || *index < VALK_UNNUMBERED_INPUT))
      rendering->inputs[index != NULL ? *index : VALK_UNNUMBERED_INPUT] = input;
}

/* `info` may be NULL. */
static void
set_inputs(struct valk_rendering *rendering, const VkRenderingInputAttachmentIndexInfo *info)
{
   const VkRenderingInputAttachmentIndexInfo given =
      info != NULL ? *info : (VkRenderingInputAttachmentIndexInfo){0};
   const uint32_t *indices = given.pColorAttachmentInputIndices;

   memset(rendering->inputs, VALK_INPUT_UNKNOWN, sizeof(rendering->inputs));
   for (uint32_t i = 0; i < rendering->colour_count; i++) {
      set_input(rendering, indices != NULL && i < given.colorAttachmentCount ? &indices[i] : &i,
                rendering->colour_formats[i], i);
   }
   set_input(rendering, given.pDepthInputAttachmentIndex, rendering->depth_format,
             VALK_INPUT_DEPTH_STENCIL);
   set_input(rendering, given.pStencilInputAttachmentIndex, rendering->stencil_format,
             VALK_INPUT_DEPTH_STENCIL);
}

/*
 * The runtime passes on neither dithering nor these samples. And a render pass that is only
 * compatible may have other attachments for its inputs.
 */
static void
inherit_subpass(struct valk_rendering *rendering, const struct vk_subpass *subpass)
{
   memset(rendering->inputs, VALK_INPUT_UNKNOWN, sizeof(rendering->inputs));
   rendering->dithers = subpass->legacy_dithering_enabled;
   if (subpass->mrtss.multisampledRenderToSingleSampledEnable)
      rendering->samples = subpass->mrtss.rasterizationSamples;
}

void
valk_inherit_rendering(struct valk_cmd_buffer *cmd, const VkCommandBufferBeginInfo *info)
{
   const VkCommandBufferInheritanceRenderingInfo *inherited =
      vk_get_command_buffer_inheritance_rendering_info(cmd->vk.level, info);
   if (inherited == NULL)
      return;

   struct valk_rendering *rendering = &cmd->state->rendering;
   *rendering = (struct valk_rendering){
      .view_mask = inherited->viewMask,
      .samples = inherited->rasterizationSamples,
      .colour_count = inherited->colorAttachmentCount,
      .depth_format = inherited->depthAttachmentFormat,
      .stencil_format = inherited->stencilAttachmentFormat,
      .area.extent = {VALK_MAX_IMAGE_SIZE_PX, VALK_MAX_IMAGE_SIZE_PX},
      .dithers = inherited->flags & VK_RENDERING_ENABLE_LEGACY_DITHERING_BIT_EXT,
   };
   set_locations(rendering, vk_find_struct_const(info->pInheritanceInfo->pNext,
                                                 RENDERING_ATTACHMENT_LOCATION_INFO));
   for (uint32_t i = 0; i < rendering->colour_count; i++)
      rendering->colour_formats[i] = inherited->pColorAttachmentFormats[i];
   set_inputs(rendering, vk_find_struct_const(info->pInheritanceInfo->pNext,
                                              RENDERING_INPUT_ATTACHMENT_INDEX_INFO));

   VK_FROM_HANDLE(vk_render_pass, pass, info->pInheritanceInfo->renderPass);
   if (pass != NULL)
      inherit_subpass(rendering, &pass->subpasses[info->pInheritanceInfo->subpass]);
}

bool
valk_may_sample_attachments(const struct valk_rendering *rendering)
{
   bool may_sample = !rendering->is_own || valk_may_sample(rendering->depth.view) ||
                     valk_may_sample(rendering->stencil.view);
   for (uint32_t i = 0; i < rendering->colour_count; i++)
      may_sample |= valk_may_sample(rendering->colours[i].view);
   return may_sample;
}

/* Shaders may read attachments from memory, where a clear of the tile has not yet arrived. */
static void
note_clear(struct valk_rendering *rendering, const struct vk_image_view *view, VkImageLayout layout)
{
   if (layout != VK_IMAGE_LAYOUT_GENERAL && layout != VK_IMAGE_LAYOUT_RENDERING_LOCAL_READ &&
       layout != VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT)
      return;

   rendering->clears_inputs |= view->usage & VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
   rendering->clears_textures |= view->usage & VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT;
}

static VkFormat
attach(struct valk_rendering *rendering, struct valk_attachment *attachment,
       const VkRenderingAttachmentInfo *info, VkRenderingFlags flags)
{
   if (info == NULL || info->imageView == VK_NULL_HANDLE)
      return VK_FORMAT_UNDEFINED;

   VK_FROM_HANDLE(vk_image_view, view, info->imageView);
   *attachment = (struct valk_attachment){view, info->loadOp, info->storeOp, info->clearValue,
                                          .resolve_mode = info->resolveMode};
   attachment->is_in_loop =
      info->imageLayout == VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT;
   if (flags & VK_RENDERING_RESUMING_BIT)
      attachment->load_op = VK_ATTACHMENT_LOAD_OP_LOAD;

   if (flags & VK_RENDERING_SUSPENDING_BIT)
      attachment->store_op = VK_ATTACHMENT_STORE_OP_STORE;
   else if (info->resolveMode != VK_RESOLVE_MODE_NONE && view->image->samples > 1)
      attachment->resolve_view = vk_image_view_from_handle(info->resolveImageView);

   if (attachment->load_op == VK_ATTACHMENT_LOAD_OP_CLEAR)
      note_clear(rendering, view, info->imageLayout);

   rendering->samples = view->image->samples;
   rendering->extent.width = MIN2(rendering->extent.width, view->extent.width);
   rendering->extent.height = MIN2(rendering->extent.height, view->extent.height);
   return view->format;
}

static bool
cuts_tiles(int32_t start, uint32_t size, uint32_t edge)
{
   return start % VALK_GRANULE_PX != 0 ||
          ((start + size) % VALK_GRANULE_PX != 0 && start + size < edge);
}

static bool
cuts_tiles_of(const struct valk_attachment *attachment, VkRect2D area)
{
   const struct vk_image_view *view = attachment->view;
   return view != NULL && (cuts_tiles(area.offset.x, area.extent.width, view->extent.width) ||
                           cuts_tiles(area.offset.y, area.extent.height, view->extent.height));
}

static void
describe_pass(struct valk_rendering *rendering, const VkRenderingInfo *info)
{
   const VkRect2D area = info->renderArea;
   *rendering = (struct valk_rendering){
      .view_mask = info->viewMask,
      .colour_count = info->colorAttachmentCount,
      .area = area,
      .dithers = info->flags & VK_RENDERING_ENABLE_LEGACY_DITHERING_BIT_EXT,
      .is_own = true,
      .is_held = info->flags & VK_RENDERING_SUSPENDING_BIT,
      .layer_count = info->viewMask != 0 ? util_last_bit(info->viewMask) : info->layerCount,
      .extent = {UINT32_MAX, UINT32_MAX},
   };
   set_locations(rendering, NULL);

   for (uint32_t i = 0; i < rendering->colour_count; i++)
      rendering->colour_formats[i] =
         attach(rendering, &rendering->colours[i], &info->pColorAttachments[i], info->flags);
   rendering->depth_format =
      attach(rendering, &rendering->depth, info->pDepthAttachment, info->flags);
   rendering->stencil_format =
      attach(rendering, &rendering->stencil, info->pStencilAttachment, info->flags);
   set_inputs(rendering, NULL);

   const VkMultisampledRenderToSingleSampledInfoEXT *multisampling =
      vk_find_struct_const(info->pNext, MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT);
   if (rendering->samples == 0)
      rendering->extent =
         (VkExtent2D){area.offset.x + area.extent.width, area.offset.y + area.extent.height};
   else if (multisampling != NULL && multisampling->multisampledRenderToSingleSampledEnable)
      rendering->samples = multisampling->rasterizationSamples;

   rendering->cuts_tiles =
      cuts_tiles_of(&rendering->depth, area) || cuts_tiles_of(&rendering->stencil, area);
   for (uint32_t i = 0; i < rendering->colour_count; i++)
      rendering->cuts_tiles |= cuts_tiles_of(&rendering->colours[i], area);
}

static bool
is_empty(VkRect2D area)
{
   return area.extent.width == 0 || area.extent.height == 0;
}

/* An attachment is loaded as at its first use, and stored as at its last. */
static void
continue_attachment(struct valk_attachment *attachment, const struct valk_attachment *earlier)
{
   assert(attachment->view == NULL || earlier->view == NULL ||
          attachment->view->image == earlier->view->image);
   if (attachment->view == NULL) {
      *attachment = *earlier;
   } else if (earlier->view != NULL) {
      attachment->load_op = earlier->load_op;
      attachment->clear_value = earlier->clear_value;
      attachment->is_in_loop |= earlier->is_in_loop;
   }
}

void
valk_cmd_continue_pass(struct valk_cmd_buffer *cmd)
{
   struct valk_rendering *rendering = &cmd->state->rendering, *held = &cmd->state->held;
   assert(held->is_held && held->colour_count == rendering->colour_count);

   for (uint32_t i = 0; i < rendering->colour_count; i++)
      continue_attachment(&rendering->colours[i], &held->colours[i]);
   continue_attachment(&rendering->depth, &held->depth);
   continue_attachment(&rendering->stencil, &held->stencil);

   rendering->clears_inputs |= held->clears_inputs;
   rendering->first_draw = held->first_draw;
   cmd->barriers |= held->barriers;
   held->is_held = false;
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   struct valk_rendering *rendering = &cmd->state->rendering;

   describe_pass(rendering, info);
   for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
      valk_cmd_reset_for_pass(cmd, &info->pColorAttachments[i], VK_IMAGE_ASPECT_COLOR_BIT);
   valk_cmd_reset_for_pass(cmd, info->pDepthAttachment, VK_IMAGE_ASPECT_DEPTH_BIT);
   valk_cmd_reset_for_pass(cmd, info->pStencilAttachment, VK_IMAGE_ASPECT_STENCIL_BIT);

   rendering->first_draw = util_dynarray_num_elements(&cmd->list.draws, struct valk_draw);
   cmd->barriers &= ~VALK_BARRIERS_IN_PASS;
   cmd->state->graphics.dirty |= VALK_DIRTY_RENDERING;
   if ((info->flags & VK_RENDERING_RESUMING_BIT) && cmd->state->held.is_held)
      valk_cmd_continue_pass(cmd);
   if (rendering->clears_textures)
      cmd->barriers |= VALK_BARRIER_DRAW;
}

/* A pipeline that is bound would overwrite the runtime's copy, even if it is never drawn with. */
VKAPI_ATTR void VKAPI_CALL
valk_CmdSetRenderingAttachmentLocations(VkCommandBuffer handle,
                                        const VkRenderingAttachmentLocationInfo *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   set_locations(&cmd->state->rendering, info);
   cmd->state->graphics.dirty |= VALK_DIRTY_RENDERING;
}

/* The runtime calls this for each subpass, which has a map of its own. */
VKAPI_ATTR void VKAPI_CALL
valk_CmdSetRenderingInputAttachmentIndices(VkCommandBuffer handle,
                                           const VkRenderingInputAttachmentIndexInfo *info)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   if (cmd->vk.render_pass == NULL)
      set_inputs(&cmd->state->rendering, info);
   cmd->state->graphics.dirty |= VALK_DIRTY_RENDERING;
}

static void
add_waiting_jobs(struct valk_cmd_buffer *cmd, struct util_dynarray *jobs)
{
   util_dynarray_foreach(jobs, struct valk_job, waiting) {
      struct valk_job *job = valk_cmd_add_job(cmd, waiting->type);
      if (job != NULL)
         *job = *waiting;
   }
   valk_array_finish(&cmd->vk.pool->alloc, jobs);
}

/* A resolve is a pass of its own, so `rendering` is a copy. */
static void
finish_pass(struct valk_cmd_buffer *cmd, struct valk_rendering rendering)
{
   struct util_dynarray waiting_jobs = cmd->state->jobs_after_pass;
   cmd->state->jobs_after_pass = (struct util_dynarray){0};

   if (!is_empty(rendering.area) && !vk_command_buffer_has_error(&cmd->vk)) {
      const struct valk_rendering given = rendering;
      valk_cmd_add_renders(cmd, &rendering);
      valk_cmd_decode_attachments(cmd, &given);
   }
   add_waiting_jobs(cmd, &waiting_jobs);
}

void
valk_cmd_release_pass(struct valk_cmd_buffer *cmd)
{
   if (!cmd->state->held.is_held)
      return;

   cmd->state->held.is_held = false;
   finish_pass(cmd, cmd->state->held);
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdEndRendering(VkCommandBuffer handle)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   struct valk_rendering rendering = cmd->state->rendering;
   cmd->state->rendering = (struct valk_rendering){0};

   /* Between two subpasses the runtime may clear an attachment, in a pass of its own. */
   if (cmd->state->held.is_held) {
      valk_cmd_release_pass(cmd);
      valk_cmd_barrier(cmd);
   }

   rendering.barriers = cmd->barriers & VALK_BARRIERS_IN_PASS;
   if (rendering.is_held)
      cmd->state->held = rendering;
   else
      finish_pass(cmd, rendering);
}

VKAPI_ATTR void VKAPI_CALL
valk_GetRenderAreaGranularity(VkDevice device, VkRenderPass pass, VkExtent2D *granularity)
{
   *granularity = (VkExtent2D){VALK_GRANULE_PX, VALK_GRANULE_PX};
}
