/* SPDX-License-Identifier: MIT */

#include "src/vulkan/cmd_texels.h"

#include "src/vulkan/cmd_buffer.h"

#define PIXEL_TILE_LOG2 4
#define BLOCK_TILE_LOG2 2

/* Depth is the low three bytes of a Z24S8 texel, and stencil the last. */
#define PACKED_DEPTH_B 3

/* A longer job could reach the kernel's timeout. */
#define MOST_JOB_ELEMENTS (1u << 21)

struct copy {
   enum valk_meta_shader shader;
   struct valk_copy_texels_arguments arguments;
};

struct valk_texels
valk_texels_of_image(const struct valk_image *image, VkImageAspectFlags aspects, uint32_t level,
                     uint32_t layer, VkOffset3D offset)
{
   const struct pan_image *plane = valk_image_plane(image, aspects);
   const struct pan_image_layout *layout = &plane->layout;
   const VkOffset3D offset_el = vk_image_offset_to_elements(&image->vk, offset);
   const uint32_t tile_log2 =
      util_format_is_compressed(layout->format) ? BLOCK_TILE_LOG2 : PIXEL_TILE_LOG2;

   struct valk_texels texels = {
      .surface =
         {
            .address = plane->data.base + plane->data.offset +
                       panfrost_texture_offset(layout, level, layer, offset.z),
            .element_B = util_format_get_blocksize(layout->format),
            .row_stride_B = layout->slices[level].row_stride,
            .slice_stride_B = panfrost_get_layer_stride(layout, level),
            .tile_log2 = layout->modifier == DRM_FORMAT_MOD_LINEAR ? 0 : tile_log2,
            .x = offset_el.x,
            .y = offset_el.y,
         },
      .size_B = util_format_get_blocksize(layout->format),
      .sample_stride_B = layout->slices[level].surface_stride,
   };

   if (layout->format == PIPE_FORMAT_Z24_UNORM_S8_UINT && aspects != image->vk.aspects) {
      const bool is_stencil = aspects == VK_IMAGE_ASPECT_STENCIL_BIT;
      texels.surface.address += is_stencil ? PACKED_DEPTH_B : 0;
      texels.size_B = is_stencil ? 1 : PACKED_DEPTH_B;
   }
   return texels;
}

/* Whether the copy moves whole elements, in squares whose side is 2 to this power. */
static bool
moves_squares(const struct valk_copy_texels_arguments *copy, uint32_t side_log2)
{
   const uint32_t edges =
      copy->to.x | copy->to.y | copy->from.x | copy->from.y | copy->width | copy->height;
   return copy->to.element_B == copy->size_B && copy->from.element_B == copy->size_B &&
          (edges & BITFIELD_MASK(side_log2)) == 0;
}

/* A linear surface of the same bytes, with a row for each row of tiles. */
static struct valk_surface
as_rows(struct valk_surface surface, uint32_t piece_B)
{
   const uint32_t side_log2 = surface.tile_log2;
   return (struct valk_surface){
      .address = surface.address + (surface.x << side_log2) * surface.element_B,
      .element_B = piece_B,
      .row_stride_B = surface.row_stride_B,
      .slice_stride_B = surface.slice_stride_B,
      .y = surface.y >> side_log2,
   };
}

/* The same surface, with 2x2 texels for an element. */
static struct valk_surface
as_quads(struct valk_surface surface)
{
   const bool is_tiled = surface.tile_log2 != 0;
   surface.element_B *= is_tiled ? 4 : 2;
   surface.row_stride_B *= is_tiled ? 1 : 2;
   surface.tile_log2 -= is_tiled;
   surface.x /= 2;
   surface.y /= 2;
   return surface;
}

/* An invocation costs about the same whatever it moves, so each is given up to 16 bytes. */
static struct copy
widen(struct valk_copy_texels_arguments copy)
{
   const uint32_t side_log2 = copy.to.tile_log2;
   if (copy.from.tile_log2 == side_log2 && moves_squares(&copy, side_log2)) {
      const uint32_t row_B = (copy.width << side_log2) * copy.size_B;
      const uint32_t piece_B = MIN2(1u << (ffs(row_B) - 1), G57_MAX_ACCESS_B);
      if (piece_B > copy.size_B) {
         return (struct copy){VALK_META_COPY_TEXELS,
                              {as_rows(copy.to, piece_B), as_rows(copy.from, piece_B),
                               row_B / piece_B, copy.height >> side_log2, piece_B}};
      }
   }

   const bool is_aligned = (copy.to.address | copy.from.address) % sizeof(uint32_t) == 0;
   if ((side_log2 == 0) != (copy.from.tile_log2 == 0) && copy.size_B == sizeof(uint32_t) &&
       is_aligned && moves_squares(&copy, 1)) {
      return (struct copy){
         VALK_META_COPY_QUADS,
         {as_quads(copy.to), as_quads(copy.from), copy.width / 2, copy.height / 2}};
   }
   return (struct copy){VALK_META_COPY_TEXELS, copy};
}

static void
advance(struct valk_surface *surface, uint32_t rows, uint32_t slices)
{
   surface->y += rows;
   surface->address += slices * surface->slice_stride_B;
}

static void
dispatch(struct valk_cmd_buffer *cmd, const struct copy *copy, uint32_t slice_count)
{
   const uint32_t width = copy->arguments.width, height = copy->arguments.height;
   const uint32_t job_rows = CLAMP(MOST_JOB_ELEMENTS / width, 1, height);
   const uint32_t job_slices = MAX2(MOST_JOB_ELEMENTS / width / height, 1);

   for (uint32_t slice = 0; slice < slice_count; slice += job_slices) {
      for (uint32_t row = 0; row < height; row += job_rows) {
         struct valk_copy_texels_arguments part = copy->arguments;
         advance(&part.to, row, slice);
         advance(&part.from, row, slice);
         part.height = MIN2(height - row, job_rows);
         valk_meta_dispatch(
            cmd, copy->shader, &part,
            (uint32_t[]){width, part.height, MIN2(slice_count - slice, job_slices)});
      }
   }
}

void
valk_cmd_copy_texels(struct valk_cmd_buffer *cmd, struct valk_texels to, struct valk_texels from,
                     struct valk_texel_count count)
{
   if (count.width == 0 || count.height == 0)
      return;

   for (uint32_t sample = 0; sample < count.samples; sample++) {
      const struct copy copy = widen((struct valk_copy_texels_arguments){
         to.surface, from.surface, count.width, count.height, MIN2(to.size_B, from.size_B)});
      dispatch(cmd, &copy, count.slices);
      to.surface.address += to.sample_stride_B;
      from.surface.address += from.sample_stride_B;
   }
}
