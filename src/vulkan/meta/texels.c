/* SPDX-License-Identifier: MIT */

#include "src/vulkan/meta/texels.h"

#include "vk_format.h"

#define PIXEL_TILE_LOG2 4
#define BLOCK_TILE_LOG2 2

/* Depth is the low three bytes of a Z24S8 texel, and stencil the last. */
#define PACKED_DEPTH_B 3

struct valk_image_region
valk_region_of(const struct valk_image *image, const VkImageSubresourceLayers *subresource,
               VkOffset3D offset, VkExtent3D extent)
{
   const struct vk_image *vk = &image->vk;
   const struct valk_texel_count count = {
      .width = DIV_ROUND_UP(extent.width, vk_format_get_blockwidth(vk->format)),
      .height = DIV_ROUND_UP(extent.height, vk_format_get_blockheight(vk->format)),
      .slices = vk->image_type == VK_IMAGE_TYPE_3D
                   ? extent.depth
                   : vk_image_subresource_layer_count(vk, subresource),
      .samples = vk->samples,
   };
   return (struct valk_image_region){
      image, subresource->aspectMask, subresource->mipLevel, subresource->baseArrayLayer, offset,
      count};
}

bool
valk_split_image_copy(const struct valk_image *target, const struct valk_image *source,
                      const VkImageCopy2 *copy, uint32_t plane, struct valk_image_region *to,
                      struct valk_image_region *from)
{
   *from = valk_region_of(source, &copy->srcSubresource, copy->srcOffset, copy->extent);
   *to = valk_region_of(target, &copy->dstSubresource, copy->dstOffset, copy->extent);
   to->count = from->count;

   /* One aspect may be copied to any other of its size. Several stay what they are. */
   const VkImageAspectFlags aspects = valk_aspects_in_plane(source, from->aspects, plane);
   if (to->aspects == from->aspects)
      to->aspects = aspects;
   from->aspects = aspects;
   return aspects != 0;
}

static struct valk_texels
texels_in_plane(const struct pan_image *plane, const struct valk_image_region *region,
                VkOffset3D offset_el)
{
   const struct pan_image_layout *layout = &plane->layout;
   const uint32_t tile_log2 =
      util_format_is_compressed(layout->format) ? BLOCK_TILE_LOG2 : PIXEL_TILE_LOG2;

   const struct valk_surface surface = {
      .address = plane->data.base + plane->data.offset +
                 panfrost_texture_offset(layout, region->level, region->layer, offset_el.z),
      .element_B = util_format_get_blocksize(layout->format),
      .row_stride_B = layout->slices[region->level].row_stride,
      .slice_stride_B = panfrost_get_layer_stride(layout, region->level),
      .tile_log2 = layout->modifier == DRM_FORMAT_MOD_LINEAR ? 0 : tile_log2,
      .x = offset_el.x,
      .y = offset_el.y,
   };
   return (struct valk_texels){surface, surface.element_B,
                               layout->slices[region->level].surface_stride};
}

struct valk_texel_part
valk_part_of_texel(const struct valk_image_region *region)
{
   const enum pipe_format format = valk_image_plane(region->image, region->aspects)->layout.format;
   if (format != PIPE_FORMAT_Z24_UNORM_S8_UINT || region->aspects == region->image->vk.aspects)
      return (struct valk_texel_part){0, util_format_get_blocksize(format)};
   return region->aspects == VK_IMAGE_ASPECT_STENCIL_BIT
             ? (struct valk_texel_part){PACKED_DEPTH_B, 1}
             : (struct valk_texel_part){0, PACKED_DEPTH_B};
}

struct valk_texels
valk_texels_of(const struct valk_image_region *region)
{
   const struct pan_image *plane = valk_image_plane(region->image, region->aspects);
   assert(!valk_is_afbc(plane));

   const struct valk_texel_part part = valk_part_of_texel(region);
   struct valk_texels texels = texels_in_plane(
      plane, region, vk_image_offset_to_elements(&region->image->vk, region->offset));
   texels.surface.address += part.first_B;
   texels.size_B = part.size_B;
   return texels;
}

struct valk_texels
valk_decoded_texels_of(const struct valk_image_region *region, uint32_t decoding)
{
   return texels_in_plane(valk_decoded_plane(region->image, decoding), region, region->offset);
}

struct valk_surface
valk_as_squares(struct valk_surface surface)
{
   if (surface.tile_log2 == 0) {
      surface.address += surface.y * surface.row_stride_B + surface.x * surface.element_B;
      surface.x = surface.y = 0;
      surface.row_stride_B <<= VALK_SQUARE_LOG2;
      surface.element_B <<= VALK_SQUARE_LOG2;
   } else {
      assert((surface.x | surface.y) % VALK_SQUARE_SIDE == 0);
      surface.x >>= VALK_SQUARE_LOG2;
      surface.y >>= VALK_SQUARE_LOG2;
      surface.tile_log2 -= VALK_SQUARE_LOG2;
      surface.element_B <<= 2 * VALK_SQUARE_LOG2;
   }
   return surface;
}
