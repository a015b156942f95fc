/* SPDX-License-Identifier: MIT */
/* A pass: cmd_rendering.c follows its commands, and the others turn it into Fragment jobs. */

#pragma once

#include "pan_desc.h"
#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/pass/preload_shader.h"
#include "vk_image.h"

/* Takes what a secondary command buffer is told of the pass that it continues, if it does. */
void valk_inherit_rendering(struct valk_cmd_buffer *cmd, const VkCommandBufferBeginInfo *info);

/* Makes the pass that has just begun go on in the tiles of the one that is held. */
void valk_cmd_continue_pass(struct valk_cmd_buffer *cmd);

/* Adds the jobs of the pass that is held, if there is one. */
void valk_cmd_release_pass(struct valk_cmd_buffer *cmd);

/* Whether shaders can read an attachment at any pixel, and not only as an input attachment. */
static inline bool
valk_may_sample(const struct vk_image_view *view)
{
   return view != NULL && ((view->image->usage | view->image->stencil_usage) &
                              (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT) ||
                           (view->image->create_flags & VK_IMAGE_CREATE_ALIAS_BIT));
}

/* `view` may be NULL. */
static inline bool
valk_is_as_large(const struct vk_image_view *view, const struct valk_rendering *rendering)
{
   return view != NULL && view->extent.width == rendering->extent.width &&
          view->extent.height == rendering->extent.height;
}

bool valk_may_sample_attachments(const struct valk_rendering *rendering);

/* cmd_subpasses.c: whether VALK_BARRIER_PIXEL is enough for a dependency within a pass. */
bool valk_stays_in_pixel(VkPipelineStageFlags2 source, VkPipelineStageFlags2 destination,
                         VkAccessFlags2 destination_accesses, VkDependencyFlags flags,
                         bool may_sample_attachments);

/* cmd_renders.c: adds the jobs of a pass that has ended, and uses up its description. */
void valk_cmd_add_renders(struct valk_cmd_buffer *cmd, struct valk_rendering *rendering);

/* cmd_resolve.c. Within a pass, only stand-ins are resolved, so that shaders can read the result.
 */
void valk_cmd_resolve(struct valk_cmd_buffer *cmd, const struct valk_rendering *rendering,
                      bool is_at_end);

struct valk_stand_ins {
   struct vk_image_view views[VALK_MAX_RENDER_TARGETS + 1];
   uint32_t count;
};

/* The pass `may_spill` unless it is sure to be one batch. This may leave an error in `cmd`. */
void valk_cmd_add_stand_ins(struct valk_cmd_buffer *cmd, struct valk_rendering *rendering,
                            bool may_spill, struct valk_stand_ins *stand_ins);
void valk_cmd_drop_stand_ins(struct valk_cmd_buffer *cmd, struct valk_stand_ins *stand_ins);

struct valk_load {
   const struct pan_image_view *view; /* or NULL */

   /* If not NULL, only the pixels around the area are loaded, and those in it start with this. */
   const uint32_t *inside;
};

/* The source of a copy to a pass's one attachment, which is of unsigned integers. */
struct valk_tile_copy {
   const struct pan_image_view *texture; /* or NULL, for elements in memory */
   uint32_t element_B, layer_stride_B;
   bool merges;
   struct valk_tile_copy_arguments arguments;
};

/* The planes that a batch's tiles start from. */
struct valk_loads {
   struct valk_load planes[VALK_LOAD_COUNT];
   const struct valk_tile_copy *copy; /* or NULL */
};

/* cmd_preload.c: gives the framebuffer the preload shaders that load this layer. */
void valk_cmd_preload(struct valk_cmd_buffer *cmd, const struct valk_loads *loads, uint32_t layer,
                      struct pan_fb_info *framebuffer);

/* Packs a 2D texture of the view's first level, from its `layer` on. */
void valk_cmd_pack_layers(struct valk_cmd_buffer *cmd, const struct pan_image_view *view,
                          uint32_t layer, uint32_t count, struct mali_texture_packed *out);

/* Returns the resources of a shader of the driver's that fetches from these, as set 0. */
uint32_t valk_cmd_upload_textures(struct valk_cmd_buffer *cmd,
                                  const struct mali_texture_packed *textures, uint32_t count);
