/* SPDX-License-Identifier: MIT */
/* Where the texels of a transfer are, whether the GPU or the host moves them. */

#pragma once

#include "src/vulkan/meta/meta.h"
#include "src/vulkan/resource/image.h"

/* A square of 4x4 elements is contiguous in a tile, and is what a BC block decodes to. */
#define VALK_SQUARE_LOG2 2
#define VALK_SQUARE_SIDE (1u << VALK_SQUARE_LOG2)

/* Elements, which are texels or compressed blocks, from some point of an image or a buffer on. */
struct valk_texels {
   struct valk_surface surface;

   /* The part of each element that is meant, which the surface's address points to. */
   uint32_t size_B;
   uint32_t sample_stride_B;
};

/* Slices are also layers. */
struct valk_texel_count {
   uint32_t width, height, slices, samples;
};

/* A box of an image's level. Its aspects share a plane, and its offset is in texels. */
struct valk_image_region {
   const struct valk_image *image;
   VkImageAspectFlags aspects;
   uint32_t level, layer;
   VkOffset3D offset;
   struct valk_texel_count count;
};

struct valk_image_region valk_region_of(const struct valk_image *image,
                                        const VkImageSubresourceLayers *subresource,
                                        VkOffset3D offset, VkExtent3D extent);

/* The part of a copy between images that reads one plane. Returns false if there is none. */
bool valk_split_image_copy(const struct valk_image *target, const struct valk_image *source,
                           const VkImageCopy2 *copy, uint32_t plane, struct valk_image_region *to,
                           struct valk_image_region *from);

/* The bytes of each texel that hold a region's aspects. */
struct valk_texel_part {
   uint32_t first_B, size_B;
};

struct valk_texel_part valk_part_of_texel(const struct valk_image_region *region);

/* The image is not in AFBC, whose texels have no address. */
struct valk_texels valk_texels_of(const struct valk_image_region *region);

/* The texels that the region's blocks stand for, in one of its image's hidden planes. */
struct valk_texels valk_decoded_texels_of(const struct valk_image_region *region,
                                          uint32_t decoding);

/* The same bytes with a square of elements for an element. A tiled surface starts at a square. */
struct valk_surface valk_as_squares(struct valk_surface surface);
