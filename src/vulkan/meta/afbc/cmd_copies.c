/* SPDX-License-Identifier: MIT */
/*
 * A copy into AFBC is a pass with no draw, whose preload shader takes the pixels of its area from
 * the source. A copy out of it is a compute job that fetches them.
 */

#include "src/vulkan/meta/afbc/cmd_copies.h"

#include "src/vulkan/meta/cmd_texels.h"
#include "src/vulkan/pass/cmd_rendering.h"
#include "src/vulkan/resource/format.h"

static const struct pan_image *
plane_of(const struct valk_image_region *region)
{
   return valk_image_plane(region->image, region->aspects);
}

static uint32_t
first_layer_of(const struct valk_image_region *region)
{
   return region->layer + region->offset.z;
}

static VkFormat
integer_format_of(const struct valk_image_region *region)
{
   const uint32_t size_B = util_format_get_blocksize(plane_of(region)->layout.format);
   assert(size_B == 1 || size_B == 2 || size_B == 4);
   return size_B == 1 ? VK_FORMAT_R8_UINT : size_B == 2 ? VK_FORMAT_R16_UINT : VK_FORMAT_R32_UINT;
}

static struct pan_image_view
texture_of(const struct valk_image_region *region)
{
   assert(region->count.samples == 1);
   return (struct pan_image_view){
      .planes[0] = plane_of(region),
      .format = valk_pipe_format(integer_format_of(region)),
      .first_level = region->level,
      .first_layer = first_layer_of(region),
      .swizzle = {PIPE_SWIZZLE_X, PIPE_SWIZZLE_Y, PIPE_SWIZZLE_Z, PIPE_SWIZZLE_W},
      .nr_samples = 1,
   };
}

static void
draw(struct valk_cmd_buffer *cmd, const struct valk_image_region *to, struct valk_tile_copy copy,
     struct valk_texel_part from, uint32_t from_element_B)
{
   const struct valk_texel_part part = valk_part_of_texel(to);
   const uint32_t size_B = MIN2(part.size_B, from.size_B);
   const struct vk_image_view view = {
      .image = (struct vk_image *)&to->image->vk,
      .format = integer_format_of(to),
      .aspects = to->aspects,
      .base_mip_level = to->level,
      .base_array_layer = first_layer_of(to),
      .extent = vk_image_mip_level_extent(&to->image->vk, to->level),
   };

   copy.merges = size_B != from_element_B || size_B != vk_format_get_blocksize(view.format);
   copy.arguments.from_bit = 8 * from.first_B;
   copy.arguments.to_bit = 8 * part.first_B;
   copy.arguments.mask = BITFIELD_RANGE(copy.arguments.to_bit, 8 * size_B);

   struct valk_rendering pass = {
      .samples = 1,
      .colour_count = 1,
      .area = {{to->offset.x, to->offset.y}, {to->count.width, to->count.height}},
      .layer_count = to->count.slices,
      .extent = {view.extent.width, view.extent.height},
      .colours[0] = {&view, VK_ATTACHMENT_LOAD_OP_LOAD, VK_ATTACHMENT_STORE_OP_STORE},
      .first_draw = util_dynarray_num_elements(&cmd->list.draws, struct valk_draw),
      .copy = &copy,
   };
   if (to->count.width > 0 && to->count.height > 0)
      valk_cmd_add_renders(cmd, &pass);
}

void
valk_cmd_draw_texels(struct valk_cmd_buffer *cmd, const struct valk_image_region *to,
                     struct valk_texels from)
{
   const struct valk_surface *surface = &from.surface;
   assert(surface->tile_log2 == 0 && surface->x == 0 && surface->y == 0);

   const struct valk_tile_copy copy = {
      .element_B = surface->element_B,
      .layer_stride_B = surface->slice_stride_B,
      .arguments = {.address = surface->address, .row_stride_B = surface->row_stride_B},
   };
   draw(cmd, to, copy, (struct valk_texel_part){0, from.size_B}, surface->element_B);
}

void
valk_cmd_draw_region(struct valk_cmd_buffer *cmd, const struct valk_image_region *to,
                     const struct valk_image_region *from)
{
   struct valk_image twin;
   struct valk_image_region source = *from;
   if (valk_share_superblocks(to, from)) {
      valk_cmd_make_twin(cmd, from, &(uint64_t){0}, &twin);
      valk_cmd_copy_twin(cmd, &twin, from);
      source.image = &twin;
   }

   const struct pan_image_view texture = texture_of(&source);
   const struct valk_tile_copy copy = {
      .texture = &texture,
      .arguments.start = {from->offset.x, from->offset.y},
   };
   draw(cmd, to, copy, valk_part_of_texel(from), util_format_get_blocksize(texture.format));
}

void
valk_cmd_unpack(struct valk_cmd_buffer *cmd, struct valk_texels to,
                const struct valk_image_region *from)
{
   const struct valk_texel_part part = valk_part_of_texel(from);
   const struct valk_copy_texels_arguments arguments = {
      .to = to.surface,
      .from = {.address = part.first_B, .x = from->offset.x, .y = from->offset.y},
      .width = from->count.width,
      .height = from->count.height,
      .size_B = MIN2(to.size_B, part.size_B),
   };
   if (arguments.width == 0 || arguments.height == 0)
      return;

   const struct pan_image_view view = texture_of(from);
   struct mali_texture_packed texture = {0};
   valk_cmd_pack_layers(cmd, &view, 0, from->count.slices, &texture);
   const uint32_t resources = valk_cmd_upload_textures(cmd, &texture, 1);

   struct valk_dispatch *dispatch =
      valk_meta_dispatch(cmd, VALK_META_UNPACK, &arguments,
                         (uint32_t[]){arguments.width, arguments.height, from->count.slices});
   if (dispatch != NULL)
      dispatch->resources = resources;
}

static bool
share_granules(int32_t a, uint32_t a_size, int32_t b, uint32_t b_size)
{
   return ROUND_DOWN_TO(a, VALK_GRANULE_PX) < align(b + b_size, VALK_GRANULE_PX) &&
          ROUND_DOWN_TO(b, VALK_GRANULE_PX) < align(a + a_size, VALK_GRANULE_PX);
}

/* The first address of the region's layers, and the one after them. */
static uint64_t
start_of(const struct pan_image *plane, const struct valk_image_region *region)
{
   return valk_surface_address(plane, region->level, first_layer_of(region));
}

static uint64_t
end_of(const struct pan_image *plane, const struct valk_image_region *region)
{
   const uint32_t last = first_layer_of(region) + region->count.slices - 1;
   return valk_surface_address(plane, region->level, last) +
          plane->layout.slices[region->level].surface_stride;
}

bool
valk_share_superblocks(const struct valk_image_region *to, const struct valk_image_region *from)
{
   return valk_is_afbc(plane_of(to)) && to->level == from->level &&
          start_of(plane_of(to), to) < end_of(plane_of(from), from) &&
          start_of(plane_of(from), from) < end_of(plane_of(to), to) &&
          share_granules(to->offset.x, to->count.width, from->offset.x, from->count.width) &&
          share_granules(to->offset.y, to->count.height, from->offset.y, from->count.height);
}

static uint64_t
take_room(struct valk_cmd_buffer *cmd, uint64_t *taken_B, uint64_t size_B)
{
   struct valk_block *memory = &cmd->state->twin_memory;
   const uint64_t offset_B = *taken_B;
   *taken_B += size_B + VALK_TILED_AFBC_ALIGNMENT_B;
   if (*taken_B > VALK_MAX_RESOURCE_B)
      vk_command_buffer_set_error(&cmd->vk, VK_ERROR_OUT_OF_DEVICE_MEMORY);
   else if (*taken_B > memory->size_B)
      *memory = valk_cmd_alloc(cmd, *taken_B);
   return align64(memory->address + offset_B, VALK_TILED_AFBC_ALIGNMENT_B);
}

struct valk_texels
valk_cmd_set_aside(struct valk_cmd_buffer *cmd, const struct valk_image_region *region)
{
   const uint32_t texel_B = valk_part_of_texel(region).size_B;
   const uint32_t row_B = align(region->count.width * texel_B, VALK_CACHE_LINE_B);
   const uint32_t slice_B = region->count.height * row_B;
   const uint64_t address =
      take_room(cmd, &(uint64_t){0}, (uint64_t)region->count.slices * slice_B);
   const struct valk_texels texels = {{address, texel_B, row_B, slice_B}, texel_B};

   cmd->barriers |= VALK_BARRIER_JOB;
   valk_cmd_unpack(cmd, texels, region);
   cmd->barriers |= VALK_BARRIER_JOB;
   return texels;
}

/* AFBC's headers hold only offsets, so a surface may move. */
void
valk_cmd_make_twin(struct valk_cmd_buffer *cmd, const struct valk_image_region *region,
                   uint64_t *taken_B, struct valk_image *twin)
{
   *twin = *region->image;
   for (uint32_t i = 0; i < twin->plane_count; i++) {
      struct pan_image *plane = &twin->planes[i];
      if (valk_aspects_in_plane(twin, region->aspects, i) == 0)
         continue;

      const uint64_t start = start_of(plane, region);
      plane->data.base += take_room(cmd, taken_B, end_of(plane, region) - start) - start;
   }
}

void
valk_cmd_copy_twin(struct valk_cmd_buffer *cmd, const struct valk_image *to,
                   const struct valk_image_region *from)
{
   cmd->barriers |= VALK_BARRIER_JOB;
   for (uint32_t i = 0; i < to->plane_count; i++) {
      const struct pan_image *plane = &from->image->planes[i];
      const uint64_t start = start_of(plane, from);
      if (valk_aspects_in_plane(to, from->aspects, i) != 0)
         valk_cmd_copy_bytes(cmd, start_of(&to->planes[i], from), start,
                             end_of(plane, from) - start);
   }
}
