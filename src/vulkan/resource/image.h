/* SPDX-License-Identifier: MIT */

#pragma once

#include "pan_texture.h"
#include "src/abi/interface.h"
#include "src/jobs/checksums.h"
#include "src/vulkan/resource/afbc.h"
#include "vk_image.h"

/* A mutable image may be read both as signed and as unsigned. */
#define VALK_MAX_DECODINGS 2

struct valk_image {
   struct vk_image vk;

   /* As the program gave it. vk.format is the same but for valk_without_hdr(). */
   VkFormat format;

   /* Those of a YCbCr format, or D32_SFLOAT_S8_UINT's two: the hardware keeps its stencil apart. */
   struct pan_image planes[VALK_MAX_PLANES];
   uint32_t plane_count;

   /*
    * If the texture unit cannot read the blocks, hidden planes follow theirs. Each has the texels
    * that the blocks stand for in one format, and whatever writes blocks decodes them again.
    */
   VkFormat decodings[VALK_MAX_DECODINGS];
   uint32_t decoding_count;

   /* The memory that each plane is bound to, and how far it reaches into it. */
   struct valk_device_memory *memories[VALK_MAX_PLANES];
   uint64_t ends_B[VALK_MAX_PLANES];

   /* It is a swapchain's, so others only read its memory. */
   bool is_presented;

   /* Those of its memory, or NULL. */
   struct valk_checksums *checksums;
};

VK_DEFINE_NONDISP_HANDLE_CASTS(valk_image, vk.base, VkImage, VK_OBJECT_TYPE_IMAGE)

/* Several aspects together stand for the first plane. */
static inline uint32_t
valk_plane_index(const struct valk_image *image, VkImageAspectFlags aspects)
{
   switch (aspects) {
   case VK_IMAGE_ASPECT_STENCIL_BIT:
      return image->plane_count - 1;
   case VK_IMAGE_ASPECT_PLANE_1_BIT:
   case VK_IMAGE_ASPECT_MEMORY_PLANE_1_BIT_EXT:
      return 1;
   case VK_IMAGE_ASPECT_PLANE_2_BIT:
   case VK_IMAGE_ASPECT_MEMORY_PLANE_2_BIT_EXT:
      return 2;
   default:
      return 0;
   }
}

static inline const struct pan_image *
valk_image_plane(const struct valk_image *image, VkImageAspectFlags aspects)
{
   return &image->planes[valk_plane_index(image, aspects)];
}

/* Those of `aspects` that a plane holds. */
static inline VkImageAspectFlags
valk_aspects_in_plane(const struct valk_image *image, VkImageAspectFlags aspects, uint32_t plane)
{
   if (image->plane_count == 1)
      return aspects;
   if (image->vk.aspects & VK_IMAGE_ASPECT_PLANE_0_BIT)
      return aspects & (VK_IMAGE_ASPECT_PLANE_0_BIT << plane);
   return aspects & (plane == 0 ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_STENCIL_BIT);
}

static inline const struct pan_image *
valk_decoded_plane(const struct valk_image *image, uint32_t decoding)
{
   assert(decoding < image->decoding_count);
   return &image->planes[image->plane_count + decoding];
}

/* The hidden plane that a view of this format reads, or NULL if it reads the blocks themselves. */
const struct pan_image *valk_find_decoded_plane(const struct valk_image *image, VkFormat format);

/* Whether all that writes it must be a pass. */
static inline bool
valk_is_only_drawn(const struct valk_image *image)
{
   return valk_is_afbc(&image->planes[0]) || image->checksums != NULL;
}

/* The slices of a 3D image count as layers. */
static inline uint64_t
valk_surface_address(const struct pan_image *plane, uint32_t level, uint32_t layer)
{
   return plane->data.base + plane->data.offset + plane->layout.slices[level].offset +
          (uint64_t)layer * panfrost_get_layer_stride(&plane->layout, level);
}

/* Makes `image` a 2D one of the view's first level, from its `layer` on. Returns a view of that. */
struct pan_image_view valk_isolate_layers(const struct pan_image_view *view, uint32_t layer,
                                          uint32_t count, struct pan_image *image);

/* Lays out a plane whose format, size and modifier are set. */
void valk_lay_out_plane(struct pan_image *plane);
