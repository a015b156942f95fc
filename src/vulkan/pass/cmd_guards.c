/* SPDX-License-Identifier: MIT */

#include "src/vulkan/pass/cmd_guards.h"

#include "src/vulkan/meta/afbc/cmd_copies.h"
#include "src/vulkan/pass/superblocks.h"
#include "vk_alloc.h"

struct guarding {
   struct valk_cmd_buffer *cmd;
   const struct valk_rendering *rendering;
   struct valk_guards *guards;
};

static struct valk_image_region
region_of(const struct guarding *guarding, const struct vk_image_view *view,
          VkImageAspectFlags aspects, VkRect2D area)
{
   return (struct valk_image_region){
      container_of(view->image, struct valk_image, vk),
      aspects,
      view->base_mip_level,
      view->base_array_layer,
      {area.offset.x, area.offset.y},
      {area.extent.width, area.extent.height, guarding->rendering->layer_count, 1},
   };
}

static void
save_border(const struct guarding *guarding, struct valk_image_region region)
{
   const struct valk_texel_count count = region.count;
   if (count.width == 0 || count.height == 0)
      return;

   const uint32_t texel_B =
      util_format_get_blocksize(valk_image_plane(region.image, region.aspects)->layout.format);
   const uint32_t row_B = count.width * texel_B, slice_B = count.height * row_B;
   const struct valk_texels saved = {
      {valk_cmd_alloc(guarding->cmd, count.slices * slice_B).address, texel_B, row_B, slice_B},
      texel_B};

   struct valk_guards *guards = guarding->guards;
   guards->borders[guards->border_count++] = (struct valk_border){region, saved};
   valk_cmd_unpack(guarding->cmd, saved, &region);
}

static void
save_borders(const struct guarding *guarding, const struct vk_image_view *view,
             VkImageAspectFlags aspects)
{
   const VkExtent2D inner = valk_framebuffer_extent(guarding->rendering);
   const VkExtent2D reach = valk_reach_in(guarding->rendering, view);
   if (reach.width <= inner.width && reach.height <= inner.height)
      return;

   assert(reach.width >= inner.width && reach.height >= inner.height);
   const VkRect2D right = {{(int32_t)inner.width, 0}, {reach.width - inner.width, reach.height}};
   const VkRect2D below = {{0, (int32_t)inner.height}, {inner.width, reach.height - inner.height}};
   save_border(guarding, region_of(guarding, view, aspects, right));
   save_border(guarding, region_of(guarding, view, aspects, below));
}

static const struct vk_image_view *
add_twin(const struct guarding *guarding, const struct vk_image_view *view,
         VkImageAspectFlags aspects)
{
   struct valk_cmd_buffer *cmd = guarding->cmd;
   struct valk_guards *guards = guarding->guards;
   if (guards->twins == NULL)
      guards->twins = vk_alloc(&cmd->vk.pool->alloc, VALK_MAX_ATTACHMENTS * sizeof(*guards->twins),
                               8, VK_SYSTEM_ALLOCATION_SCOPE_COMMAND);
   if (guards->twins == NULL) {
      vk_command_buffer_set_error(&cmd->vk, VK_ERROR_OUT_OF_HOST_MEMORY);
      return view;
   }

   struct valk_twin *twin = &guards->twins[guards->twin_count++];
   twin->region = region_of(guarding, view, aspects, guarding->rendering->area);
   twin->original = twin->region.image;
   valk_cmd_make_twin(cmd, &twin->region, &guards->twins_B, &twin->image);
   valk_cmd_copy_twin(cmd, &twin->image, &twin->region);
   twin->region.image = &twin->image;
   twin->view = *view;
   twin->view.image = &twin->image.vk;
   return &twin->view;
}

/* Returns the view to draw to. `view` may be NULL. */
static const struct vk_image_view *
guard(const struct guarding *guarding, const struct vk_image_view *view, VkImageAspectFlags aspects,
      bool is_in_loop)
{
   if (view == NULL || !drm_is_afbc(view->image->drm_format_mod))
      return view;

   save_borders(guarding, view, aspects);
   return is_in_loop ? add_twin(guarding, view, aspects) : view;
}

/* D24_UNORM_S8_UINT has one plane for both. */
static void
guard_depth_stencil(const struct guarding *guarding, struct valk_attachment *depth,
                    struct valk_attachment *stencil)
{
   const struct vk_image_view *either = depth->view ?: stencil->view;
   if (either != NULL && either->image->format == VK_FORMAT_D24_UNORM_S8_UINT) {
      either =
         guard(guarding, either, either->image->aspects, depth->is_in_loop || stencil->is_in_loop);
      depth->view = depth->view != NULL ? either : NULL;
      stencil->view = stencil->view != NULL ? either : NULL;
      return;
   }

   depth->view = guard(guarding, depth->view, VK_IMAGE_ASPECT_DEPTH_BIT, depth->is_in_loop);
   stencil->view = guard(guarding, stencil->view, VK_IMAGE_ASPECT_STENCIL_BIT, stencil->is_in_loop);
}

void
valk_cmd_begin_guards(struct valk_cmd_buffer *cmd, struct valk_rendering *rendering,
                      struct valk_guards *guards)
{
   guards->border_count = guards->twin_count = 0;
   guards->twins = NULL;
   guards->twins_B = 0;

   const struct guarding guarding = {cmd, rendering, guards};
   for (uint32_t i = 0; i < rendering->colour_count; i++) {
      struct valk_attachment *colour = &rendering->colours[i];
      colour->view = guard(&guarding, colour->view, VK_IMAGE_ASPECT_COLOR_BIT, colour->is_in_loop);
   }
   guard_depth_stencil(&guarding, &rendering->depth, &rendering->stencil);
}

void
valk_cmd_apply_guards(struct valk_cmd_buffer *cmd, const struct valk_guards *guards)
{
   for (uint32_t i = 0; i < guards->twin_count; i++)
      valk_cmd_copy_twin(cmd, guards->twins[i].original, &guards->twins[i].region);
   for (uint32_t i = 0; i < guards->border_count; i++)
      valk_cmd_draw_texels(cmd, &guards->borders[i].region, guards->borders[i].saved);
}

void
valk_cmd_end_guards(struct valk_cmd_buffer *cmd, struct valk_guards *guards)
{
   vk_free(&cmd->vk.pool->alloc, guards->twins);
}
