/* SPDX-License-Identifier: MIT */
/*
 * AFBC and checksums change no texel. Each test does the same to an image that has them and to one
 * that cannot, and compares the two. The model traps on a bad header and on a stale checksum.
 */

#include <libdrm/drm_fourcc.h>

#include "tests/vulkan/drawing/passes.h"

#define COLOR   VK_IMAGE_ASPECT_COLOR_BIT
#define DEPTH   VK_IMAGE_ASPECT_DEPTH_BIT
#define STENCIL VK_IMAGE_ASPECT_STENCIL_BIT
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define BYTES   VK_FORMAT_R8G8B8A8_UNORM
#define D24_S8  VK_FORMAT_D24_UNORM_S8_UINT

#define AFBC(flags) DRM_FORMAT_MOD_ARM_AFBC(AFBC_FORMAT_MOD_SPARSE | (flags))
#define TILED       (AFBC_FORMAT_MOD_BLOCK_SIZE_16x16 | AFBC_FORMAT_MOD_TILED | AFBC_FORMAT_MOD_SC)
#define WIDE        (AFBC_FORMAT_MOD_BLOCK_SIZE_32x8 | AFBC_FORMAT_MOD_SPLIT)

struct shape {
   const char *name;
   VkFormat format;
   VkExtent3D extent;
   uint32_t levels, layers;

   /* Passes draw through a view of this format, if there is one. */
   VkFormat view_format;
   uint64_t modifier;

   /* It is not in AFBC, but has checksums. */
   bool is_raw;
};

static VkImageAspectFlags
aspects_of(VkFormat format)
{
   if (format < VK_FORMAT_D16_UNORM || format > VK_FORMAT_D32_SFLOAT_S8_UINT)
      return COLOR;
   return format < VK_FORMAT_S8_UINT    ? DEPTH
          : format == VK_FORMAT_S8_UINT ? STENCIL
                                        : DEPTH | STENCIL;
}

static VkImageSubresourceRange
all_of(VkImageAspectFlags aspects)
{
   return (VkImageSubresourceRange){aspects, 0, VK_REMAINING_MIP_LEVELS, 0,
                                    VK_REMAINING_ARRAY_LAYERS};
}

static void
discard(VkCommandBuffer cmd, VkImage image, VkImageSubresourceRange range)
{
   const VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                         .newLayout = GENERAL, .image = image,
                                         .subresourceRange = range};
   vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        0, 0, NULL, 0, NULL, 1, &barrier);
}

struct picture {
   VkImage image;
   VkDeviceMemory memory;
   VkDeviceSize size_B;
};

/* An image that may have aliases is not in AFBC. */
static struct picture
create_picture(struct gpu *gpu, const struct shape *shape, bool is_plain)
{
   const bool is_3d = shape->extent.depth > 1, has_modifier = shape->modifier != 0 && !is_plain;
   const VkImageDrmFormatModifierListCreateInfoEXT modifiers = {
      VK_STRUCTURE_TYPE_IMAGE_DRM_FORMAT_MODIFIER_LIST_CREATE_INFO_EXT, NULL, 1, &shape->modifier};
   const VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .pNext = has_modifier ? &modifiers : NULL,
      .flags = (is_plain ? VK_IMAGE_CREATE_ALIAS_BIT : 0) |
               (is_3d ? VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT : 0) |
               (shape->view_format ? VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT : 0),
      .imageType = is_3d ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
      .format = shape->format,
      .extent = {shape->extent.width, shape->extent.height, shape->extent.depth ?: 1},
      .mipLevels = shape->levels ?: 1,
      .arrayLayers = shape->layers ?: 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .tiling = has_modifier ? VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT : VK_IMAGE_TILING_OPTIMAL,
      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
               VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT |
               (aspects_of(shape->format) == COLOR ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                                   : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT),
   };
   struct picture picture = {GPU_CREATE(gpu, Image, &info)};

   VkMemoryRequirements requirements;
   vkGetImageMemoryRequirements(gpu->device, picture.image, &requirements);
   picture.memory = gpu_memory(gpu, &requirements);
   picture.size_B = requirements.size;
   CHECK_VK(vkBindImageMemory(gpu->device, picture.image, picture.memory, 0));
   return picture;
}

/* Memory that has been mapped has no checksums either. */
static void
scribble(struct gpu *gpu, struct picture picture, uint64_t *seed)
{
   uint32_t *words;
   CHECK_VK(vkMapMemory(gpu->device, picture.memory, 0, VK_WHOLE_SIZE, 0, (void **)&words));
   for (size_t i = 0; i < picture.size_B / sizeof(*words); i++)
      words[i] = check_random(seed);
   vkUnmapMemory(gpu->device, picture.memory);
}

struct trial {
   struct gpu *gpu;
   const struct shape *shape;
   VkImageAspectFlags aspects;
   uint64_t seed;

   /* The first is compressed. Each has another of its kind to copy to and from. */
   struct picture pictures[2], others[2];
   const struct gpu_buffer *texels, *results[2];

   /* What is being recorded, and for which. */
   VkCommandBuffer cmd;
   VkImage image, other;
};

static uint32_t
below(struct trial *trial, uint32_t end)
{
   return check_random(&trial->seed) % end;
}

static VkExtent3D
extent_of(const struct shape *shape, uint32_t level)
{
   const VkExtent3D whole = shape->extent;
   return (VkExtent3D){whole.width >> level ?: 1, whole.height >> level ?: 1,
                       whole.depth >> level ?: 1};
}

struct box {
   VkImageSubresourceLayers layers;
   VkOffset3D offset;
   VkExtent3D extent;
};

static void
choose_span(struct trial *trial, uint32_t end, int32_t *start, uint32_t *size)
{
   *start = (int32_t)below(trial, end);
   *size = 1 + below(trial, end - *start);
}

/* One in three is a whole surface. */
static struct box
choose_box(struct trial *trial, VkImageAspectFlags aspects)
{
   const uint32_t level = below(trial, trial->shape->levels ?: 1);
   const VkExtent3D whole = extent_of(trial->shape, level);
   struct box box = {{aspects, level}, .extent = whole};
   int32_t layer;
   choose_span(trial, trial->shape->layers ?: 1, &layer, &box.layers.layerCount);
   box.layers.baseArrayLayer = layer;
   if (below(trial, 3) != 0) {
      choose_span(trial, whole.width, &box.offset.x, &box.extent.width);
      choose_span(trial, whole.height, &box.offset.y, &box.extent.height);
      choose_span(trial, whole.depth, &box.offset.z, &box.extent.depth);
   }
   return box;
}

static VkImageAspectFlags
choose_aspects(struct trial *trial, bool may_be_both)
{
   const VkImageAspectFlags choices[] = {DEPTH, STENCIL, DEPTH | STENCIL};
   return trial->aspects == (DEPTH | STENCIL) ? choices[below(trial, 2 + may_be_both)]
                                              : trial->aspects;
}

/* There are few, so that a tile often gets back what it once had. */
static VkClearValue
choose_value(struct trial *trial)
{
   const uint32_t number = below(trial, 3);
   const float level = (float)number / 2;
   if (trial->aspects != COLOR)
      return (VkClearValue){.depthStencil = {level, 100 * number}};
   return (VkClearValue){.color.float32 = {level, 1 - level, 0.25f, level}};
}

static void
upload(struct trial *trial)
{
   const struct box box = choose_box(trial, choose_aspects(trial, false));
   const uint32_t offset_B = 4 * below(trial, 2), row = box.extent.width + below(trial, 2);
   const VkBufferImageCopy copy = {offset_B, row, 0, box.layers, box.offset, box.extent};
   vkCmdCopyBufferToImage(trial->cmd, trial->texels->buffer, trial->image, GENERAL, 1, &copy);
}

/* A small region in each of some squares. */
static void
upload_glyphs(struct trial *trial)
{
   enum {
      SIDE = 8,
      MOST = 30
   };
   const struct box box = choose_box(trial, choose_aspects(trial, false));
   const uint32_t columns = box.extent.width / SIDE, rows = box.extent.height / SIDE;
   VkBufferImageCopy copies[MOST];
   uint32_t count = 0;
   for (uint32_t i = 0; i < columns * rows && count < MOST; i += 1 + below(trial, 2)) {
      VkBufferImageCopy *copy = &copies[count++];
      *copy = (VkBufferImageCopy){(VkDeviceSize)4 * i, 0, 0, box.layers, box.offset, box.extent};
      choose_span(trial, SIDE, &copy->imageOffset.x, &copy->imageExtent.width);
      choose_span(trial, SIDE, &copy->imageOffset.y, &copy->imageExtent.height);
      copy->imageOffset.x += box.offset.x + (int32_t)(i % columns * SIDE);
      copy->imageOffset.y += box.offset.y + (int32_t)(i / columns * SIDE);
   }
   if (count > 0)
      vkCmdCopyBufferToImage(trial->cmd, trial->texels->buffer, trial->image, GENERAL, count,
                             copies);
}

static void
clear_range(struct trial *trial, VkImage image, VkImageSubresourceRange range)
{
   const VkClearValue value = choose_value(trial);
   if (range.aspectMask == COLOR)
      vkCmdClearColorImage(trial->cmd, image, GENERAL, &value.color, 1, &range);
   else
      vkCmdClearDepthStencilImage(trial->cmd, image, GENERAL, &value.depthStencil, 1, &range);
}

static void
clear(struct trial *trial)
{
   const VkImageSubresourceLayers layers = choose_box(trial, choose_aspects(trial, true)).layers;
   const VkImageSubresourceRange range = {layers.aspectMask, layers.mipLevel, 1,
                                          layers.baseArrayLayer, layers.layerCount};
   if (below(trial, 2))
      discard(trial->cmd, trial->image, range);
   clear_range(trial, trial->image, range);
}

/* The other image, or the neighbouring box of the same. */
static VkImage
choose_partner(struct trial *trial, struct box *box, VkOffset3D *offset)
{
   *offset = box->offset;
   if (below(trial, 2) || box->extent.width < 2) {
      offset->x /= 2;
      offset->y /= 3;
      return trial->other;
   }

   box->extent.width /= 2;
   offset->x += (int32_t)box->extent.width;
   return trial->image;
}

static void
copy(struct trial *trial)
{
   struct box box = choose_box(trial, choose_aspects(trial, true));
   VkOffset3D offset;
   VkImage partner = choose_partner(trial, &box, &offset);
   const VkImageCopy in = {box.layers, offset, box.layers, box.offset, box.extent};
   const VkImageCopy out = {box.layers, box.offset, box.layers, offset, box.extent};
   if (below(trial, 2))
      vkCmdCopyImage(trial->cmd, partner, GENERAL, trial->image, GENERAL, 1, &in);
   else
      vkCmdCopyImage(trial->cmd, trial->image, GENERAL, partner, GENERAL, 1, &out);
}

static VkOffset3D
end_of(VkOffset3D start, VkExtent3D extent)
{
   return (VkOffset3D){start.x + (int32_t)extent.width, start.y + (int32_t)extent.height,
                       start.z + (int32_t)extent.depth};
}

static void
blit(struct trial *trial)
{
   struct box box = choose_box(trial, choose_aspects(trial, true));
   VkOffset3D offset;
   VkImage partner = choose_partner(trial, &box, &offset);
   const VkImageBlit region = {box.layers,
                               {offset, end_of(offset, box.extent)},
                               box.layers,
                               {box.offset, end_of(box.offset, box.extent)}};
   if (trial->aspects == COLOR)
      vkCmdBlitImage(trial->cmd, partner, GENERAL, trial->image, GENERAL, 1, &region,
                     VK_FILTER_NEAREST);
}

static VkImageView
view_of(struct trial *trial, VkImage image, struct box box)
{
   const VkImageViewCreateInfo info = {
      VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = image,
      .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
      .format = trial->shape->view_format ?: trial->shape->format,
      .subresourceRange = {trial->aspects, box.layers.mipLevel, 1,
                           box.layers.baseArrayLayer + box.offset.z, 1},
   };
   return GPU_CREATE(trial->gpu, ImageView, &info);
}

enum company {
   ALONE,
   SMALLER,
   SMALLER_AND_LINEAR,
   FAT, /* so that tiles are smaller than superblocks */
   ANOTHER_WITH_CHECKSUMS,
   COMPANY_COUNT,
};

/* Returns how many colour attachments it has described. */
static uint32_t
add_company(struct trial *trial, enum company company, struct box box,
            VkRenderingAttachmentInfo *colors)
{
   const VkOffset3D end = end_of(box.offset, box.extent);
   const bool is_smaller = company == SMALLER || company == SMALLER_AND_LINEAR;
   const struct gpu_image_info info = {
      company == FAT ? VK_FORMAT_R32G32B32A32_UINT : BYTES,
      is_smaller ? (VkExtent3D){end.x, end.y}
                 : (VkExtent3D){trial->shape->extent.width, trial->shape->extent.height},
      .linear = company == SMALLER_AND_LINEAR,
      .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
   };
   const uint32_t count = company == ALONE ? 0 : company == FAT ? 3 : 1;
   for (uint32_t i = 0; i < count; i++) {
      colors[i] = (VkRenderingAttachmentInfo){VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL,
                                              gpu_image(trial->gpu, &info)->view, GENERAL,
                                              .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD};
   }
   return count;
}

static void
draw_boxes(struct trial *trial, VkImageAspectFlags aspects, uint32_t target, VkRect2D area)
{
   for (uint32_t count = below(trial, 3); count > 0; count--) {
      VkClearRect rect = {.layerCount = 1};
      choose_span(trial, area.extent.width, &rect.rect.offset.x, &rect.rect.extent.width);
      choose_span(trial, area.extent.height, &rect.rect.offset.y, &rect.rect.extent.height);
      rect.rect.offset.x += area.offset.x;
      rect.rect.offset.y += area.offset.y;
      vkCmdClearAttachments(trial->cmd, 1,
                            &(VkClearAttachment){aspects, target, choose_value(trial)}, 1, &rect);
   }
}

static void
draw_with(struct trial *trial, enum company company)
{
   const VkImageAspectFlags aspects = choose_aspects(trial, true);
   const struct box box = choose_box(trial, aspects);
   const VkRect2D area = {{box.offset.x, box.offset.y}, {box.extent.width, box.extent.height}};
   const bool is_in_loop = below(trial, 4) == 0;

   VkRenderingAttachmentInfo colors[4];
   const uint32_t count = add_company(trial, company, box, colors);
   VkRenderingAttachmentInfo *own = &colors[count];
   *own = (VkRenderingAttachmentInfo){
      VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, NULL, view_of(trial, trial->image, box),
      is_in_loop ? VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT : GENERAL};
   own->loadOp = below(trial, 2) ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD;
   own->clearValue = choose_value(trial);

   vkCmdBeginRendering(trial->cmd, &(VkRenderingInfo){VK_STRUCTURE_TYPE_RENDERING_INFO, NULL, 0,
                                                      area, 1, 0, count + (aspects == COLOR),
                                                      colors, aspects & DEPTH ? own : NULL,
                                                      aspects & STENCIL ? own : NULL});
   draw_boxes(trial, aspects, count, area);
   vkCmdEndRendering(trial->cmd);
}

static void
draw(struct trial *trial)
{
   draw_with(trial, ALONE);
}

static void
draw_in_company(struct trial *trial)
{
   draw_with(trial, below(trial, COMPANY_COUNT));
}

typedef void step_fn(struct trial *trial);

/* Records it once for each picture, with the same choices. */
static VkCommandBuffer
record(struct trial *trial, step_fn *step)
{
   const uint64_t seed = trial->seed;
   trial->cmd = gpu_begin(trial->gpu);
   for (unsigned i = 0; i < 2; i++) {
      trial->seed = seed;
      trial->image = trial->pictures[i].image;
      trial->other = trial->others[i].image;
      gpu_barrier(trial->cmd);
      step(trial);
   }
   gpu_end(trial->cmd);
   return trial->cmd;
}

static void
start(struct trial *trial)
{
   discard(trial->cmd, trial->image, all_of(trial->aspects));
   discard(trial->cmd, trial->other, all_of(trial->aspects));
   clear_range(trial, trial->image, all_of(trial->aspects));
   clear_range(trial, trial->other, all_of(trial->aspects));
}

static void
read_back(struct trial *trial)
{
   const struct gpu_buffer *result = trial->results[trial->image == trial->pictures[1].image];
   VkBufferImageCopy copy = {.imageSubresource.layerCount = trial->shape->layers ?: 1};
   for (uint32_t level = 0; level < (trial->shape->levels ?: 1); level++) {
      for (VkImageAspectFlags aspect = COLOR; aspect <= STENCIL; aspect <<= 1) {
         if (!(aspect & trial->aspects))
            continue;

         const VkExtent3D extent = copy.imageExtent = extent_of(trial->shape, level);
         copy.imageSubresource.aspectMask = aspect;
         copy.imageSubresource.mipLevel = level;
         vkCmdCopyImageToBuffer(trial->cmd, trial->image, GENERAL, result->buffer, 1, &copy);
         copy.bufferOffset += sizeof(uint32_t) * extent.width * extent.height * extent.depth *
                              copy.imageSubresource.layerCount;
      }
   }
}

/* The texels are numbers from 0 to 1 in each floating-point format, which a load keeps exactly. */
static struct trial
begin_trial(struct gpu *gpu, const struct shape *shape, uint64_t seed)
{
   const VkExtent3D extent = extent_of(shape, 0);
   const VkDeviceSize size_B =
      sizeof(uint32_t) * (extent.width + 2) * extent.height * extent.depth * (shape->layers ?: 1);
   struct trial trial = {gpu, shape, aspects_of(shape->format), seed};
   trial.texels = gpu_random_buffer(gpu, size_B, &trial.seed);
   for (size_t i = 0; i < size_B / sizeof(uint32_t); i++) {
      if (shape->format == VK_FORMAT_B10G11R11_UFLOAT_PACK32)
         trial.texels->words[i] = (trial.texels->words[i] & 0x6fdbfb7f) | 0x40080100;
      else if (trial.aspects & DEPTH)
         trial.texels->words[i] = (trial.texels->words[i] & 0x00ffffff) | 0x3e000000;
   }

   const size_t parts = (shape->levels > 1 ? 2 : 1) * (trial.aspects == (DEPTH | STENCIL) ? 2 : 1);
   for (unsigned i = 0; i < 2; i++) {
      trial.pictures[i] = create_picture(gpu, shape, i == 1);
      trial.others[i] = create_picture(gpu, shape, i == 1 || seed % 2 == 0);
      trial.results[i] = gpu_buffer(gpu, parts * size_B);
   }
   scribble(gpu, trial.pictures[1], &trial.seed);
   scribble(gpu, trial.others[1], &trial.seed);
   CHECK_EQ(trial.pictures[0].size_B > trial.pictures[1].size_B, !shape->is_raw);
   return trial;
}

static void
compare(const struct trial *trial, VkCommandBuffer reading)
{
   CHECK_VK(gpu_submit(trial->gpu, reading));
   CHECK_BYTES(trial->results[0]->map, trial->results[1]->map, trial->results[0]->size_B);
}

static struct gpu *
open_gpu(void)
{
   return GPU_OPEN_WITH(VK_EXT_ATTACHMENT_FEEDBACK_LOOP_LAYOUT_EXTENSION_NAME,
                        AttachmentFeedbackLoopLayoutFeaturesEXT,
                        ATTACHMENT_FEEDBACK_LOOP_LAYOUT_FEATURES_EXT);
}

/* Company spoils checksums as it is recorded, so it comes only after they have had their chance. */
static void
write_at_random(struct trial *trial, uint32_t run_count)
{
   static step_fn *const steps[] = {upload, upload_glyphs, clear, copy,
                                    blit,   draw,          draw,  draw_in_company};
   VkCommandBuffer cmds[3 * COUNT_OF(steps)];
   VkCommandBuffer reading = record(trial, read_back);
   CHECK_VK(gpu_submit(trial->gpu, record(trial, start)));

   uint32_t count = 0;
   for (uint32_t run = 0; run < run_count; run++) {
      while (count < (2 * run < run_count ? 2 * COUNT_OF(steps) : COUNT_OF(cmds))) {
         const bool has_company = count >= 2 * COUNT_OF(steps);
         cmds[count] =
            record(trial, has_company ? draw_in_company : steps[count % (COUNT_OF(steps) - 1)]);
         count++;
      }
      const uint32_t choice = 2 * run >= run_count && run % 2
                                 ? count - 1 - below(trial, COUNT_OF(steps))
                                 : below(trial, count);
      CHECK_VK(gpu_submit(trial->gpu, cmds[choice]));
      compare(trial, reading);
   }
}

static const struct shape shapes[] = {
   {"rgba8", BYTES, {75, 53}},
   {"bgra8_as_srgb", VK_FORMAT_B8G8R8A8_UNORM, {64, 48}, .view_format = VK_FORMAT_B8G8R8A8_SRGB},
   {"rgba8_as_rg16", BYTES, {40, 41}, .view_format = VK_FORMAT_R16G16_UNORM},
   {"r8_levels", VK_FORMAT_R8_UNORM, {70, 33}, 5},
   {"rg8_layers", VK_FORMAT_R8G8_UNORM, {37, 20}, 2, 3},
   {"r5g6b5_slices", VK_FORMAT_R5G6B5_UNORM_PACK16, {35, 19, 5}, 3},
   {"rgb10_a2", VK_FORMAT_A2B10G10R10_UNORM_PACK32, {17, 90}},
   {"r11g11b10", VK_FORMAT_B10G11R11_UFLOAT_PACK32, {50, 35}},
   {"rg16", VK_FORMAT_R16G16_UNORM, {75, 53}, .is_raw = true},
   {"d16", VK_FORMAT_D16_UNORM, {50, 35}},
   {"d24_s8", D24_S8, {50, 35}, 2, 2},
   {"d32_s8", VK_FORMAT_D32_SFLOAT_S8_UINT, {50, 35}},
   {"s8", VK_FORMAT_S8_UINT, {50, 35}},
   {"tiled_headers", BYTES, {150, 40}, .modifier = AFBC(TILED | AFBC_FORMAT_MOD_YTR)},
   {"wide_superblocks", VK_FORMAT_B8G8R8A8_UNORM, {110, 37}, .modifier = AFBC(WIDE)},
};

TEST_EACH(random_writes_to, shapes)
{
   struct gpu *gpu = open_gpu();
   for (uint64_t seed = 1; seed <= 3; seed++) {
      struct trial trial = begin_trial(gpu, row, seed + 10 * (row - shapes));
      if (seed == 3)
         scribble(gpu, trial.pictures[0], &trial.seed);
      write_at_random(&trial, 40);
   }
   gpu_close(gpu);
}

TEST(writes_at_4k)
{
   gpu_model_flags("timeout=500");
   struct gpu *gpu = open_gpu();
   struct trial trial = begin_trial(gpu, &(struct shape){"", BYTES, {3840, 2160}}, 1);
   step_fn *const steps[] = {start, upload, draw, copy};
   for (size_t i = 0; i < COUNT_OF(steps); i++)
      CHECK_VK(gpu_submit(gpu, record(&trial, steps[i])));
   compare(&trial, record(&trial, read_back));
   gpu_close(gpu);
}

/* One aspect leaves the undefined layout first, and must outlast the other's doing so. */
static void
start_by_aspects(struct trial *trial)
{
   const VkImageAspectFlags first = trial->aspects & -trial->aspects;
   const VkBufferImageCopy copy = {
      .imageSubresource = {first, 0, 0, 1}, .imageOffset = {3, 5}, .imageExtent = {13, 9, 1}};
   discard(trial->cmd, trial->image, all_of(first));
   vkCmdCopyBufferToImage(trial->cmd, trial->texels->buffer, trial->image, GENERAL, 1, &copy);
   if (first != trial->aspects)
      discard(trial->cmd, trial->image, all_of(trial->aspects & ~first));
   gpu_barrier(trial->cmd);
   read_back(trial);

   const struct gpu_buffer *result = trial->results[trial->image == trial->pictures[1].image];
   gpu_barrier(trial->cmd);
   vkCmdFillBuffer(trial->cmd, result->buffer, 0, VK_WHOLE_SIZE, 0);
   gpu_barrier(trial->cmd);
   vkCmdCopyImageToBuffer(trial->cmd, trial->image, GENERAL, result->buffer, 1, &copy);
}

/* The commands were recorded while the memory was still untouched. */
TEST_EACH(garbage_can_be_read_in, shapes)
{
   struct gpu *gpu = open_gpu();
   struct trial trial = begin_trial(gpu, row, 1);
   VkCommandBuffer cmd = record(&trial, start_by_aspects);
   compare(&trial, cmd);
   scribble(gpu, trial.pictures[0], &trial.seed);
   compare(&trial, cmd);
   CHECK(trial.results[0]->words[0] != 0);
   gpu_close(gpu);
}

static void
write_through_buffer(struct gpu *gpu, struct picture picture)
{
   VkBuffer buffer =
      GPU_CREATE(gpu, Buffer,
                 &(VkBufferCreateInfo){VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, NULL, 0,
                                       picture.size_B, VK_BUFFER_USAGE_TRANSFER_DST_BIT});
   CHECK_VK(vkBindBufferMemory(gpu->device, buffer, picture.memory, 0));
   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdFillBuffer(cmd, buffer, 0, VK_WHOLE_SIZE, 0x12345678);
   gpu_finish(gpu, cmd);
}

static void
write_through_image(struct gpu *gpu, struct picture picture)
{
   const VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                   .imageType = VK_IMAGE_TYPE_2D,
                                   .format = VK_FORMAT_R32_UINT,
                                   .extent = {32, 32, 1},
                                   .mipLevels = 1,
                                   .arrayLayers = 1,
                                   .samples = VK_SAMPLE_COUNT_1_BIT,
                                   .usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT};
   VkImage image = GPU_CREATE(gpu, Image, &info);
   CHECK_VK(vkBindImageMemory(gpu->device, image, picture.memory, 0));
   VkCommandBuffer cmd = gpu_begin(gpu);
   const VkImageSubresourceRange all = all_of(COLOR);
   discard(cmd, image, all);
   vkCmdClearColorImage(cmd, image, GENERAL, &(VkClearColorValue){.uint32 = {77}}, 1, &all);
   gpu_finish(gpu, cmd);
}

static void
write_on_host(struct gpu *gpu, struct picture picture)
{
   scribble(gpu, picture, &(uint64_t){5});
}

static const struct {
   const char *name;
   void (*write)(struct gpu *gpu, struct picture picture);
} intruders[] = {{"a_buffer", write_through_buffer},
                 {"an_image", write_through_image},
                 {"the_host", write_on_host}};

TEST_EACH(a_frame_is_drawn_again_after_a_write_by, intruders)
{
   struct gpu *gpu = open_gpu();
   struct trial trial = begin_trial(gpu, &shapes[0], 1);
   VkCommandBuffer frame = record(&trial, start), reading = record(&trial, read_back);
   for (unsigned i = 0; i < 3; i++) {
      CHECK_VK(gpu_submit(gpu, frame));
      compare(&trial, reading);
      if (i == 1)
         row->write(gpu, trial.pictures[0]);
   }
   gpu_close(gpu);
}

TEST(a_frame_that_waits_for_the_host_is_drawn_over_what_that_wrote)
{
   struct gpu *gpu = open_gpu();
   struct trial trial = begin_trial(gpu, &shapes[0], 1);
   VkCommandBuffer frame = record(&trial, start), reading = record(&trial, read_back);
   CHECK_VK(gpu_submit(gpu, frame));

   const VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                           .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
   VkSemaphore timeline = GPU_CREATE(
      gpu, Semaphore, &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type});
   const VkSubmitInfo2 submit = {
      VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .waitSemaphoreInfoCount = 1,
      &(VkSemaphoreSubmitInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, timeline, 1,
                               VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT},
      1, &(VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL, frame}};
   CHECK_VK(vkQueueSubmit2(gpu->queue, 1, &submit, VK_NULL_HANDLE));

   write_on_host(gpu, trial.pictures[0]);
   CHECK_VK(vkSignalSemaphore(
      gpu->device,
      &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, timeline, 1}));
   compare(&trial, reading);
   gpu_close(gpu);
}

TEST(a_frame_is_drawn_again_after_a_copy_on_the_other_queue)
{
   struct gpu *gpu = gpu_open(&(struct gpu_options){
      .second_queue = true, .extensions = {VK_EXT_ATTACHMENT_FEEDBACK_LOOP_LAYOUT_EXTENSION_NAME}});
   struct trial trial = begin_trial(gpu, &shapes[0], 1);
   VkCommandBuffer frame = record(&trial, start), reading = record(&trial, read_back);

   struct trial aside = trial;
   aside.gpu = gpu_fork(gpu, 1, &(pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER);
   for (unsigned i = 0; i < 6; i++) {
      CHECK_VK(gpu_submit(gpu, frame));
      compare(&trial, reading);
      CHECK_VK(gpu_submit(aside.gpu, record(&aside, upload)));
      compare(&trial, reading);
   }
   gpu_close(aside.gpu);
   gpu_close(gpu);
}

/* The runtime leaves such a transition to the pass. */
TEST(a_pass_that_clears_and_discards_leaves_garbage_readable)
{
   struct gpu *gpu = open_gpu();
   struct trial trial = begin_trial(gpu, &shapes[0], 1);
   scribble(gpu, trial.pictures[0], &trial.seed);

   const VkAttachmentDescription attachment = {0,
                                               BYTES,
                                               VK_SAMPLE_COUNT_1_BIT,
                                               VK_ATTACHMENT_LOAD_OP_CLEAR,
                                               VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                               .finalLayout = GENERAL};
   const VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                         .pColorAttachments = &(VkAttachmentReference){0, GENERAL}};
   VkRenderPass pass =
      GPU_CREATE(gpu, RenderPass,
                 &(VkRenderPassCreateInfo){VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, NULL, 0, 1,
                                           &attachment, 1, &subpass});
   const struct gpu_image image = {trial.pictures[0].image, .extent = extent_of(&shapes[0], 0)};
   const VkExtent2D extent = {image.extent.width, image.extent.height};
   VkImageView view = view_of(&trial, image.image, (struct box){0});
   VkFramebuffer framebuffer =
      GPU_CREATE(gpu, Framebuffer,
                 &(VkFramebufferCreateInfo){VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, NULL, 0,
                                            pass, 1, &view, extent.width, extent.height, 1});

   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdBeginRenderPass(cmd,
                        &(VkRenderPassBeginInfo){VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                                 NULL,
                                                 pass,
                                                 framebuffer,
                                                 {{0}, extent},
                                                 1,
                                                 &(VkClearValue){.color.uint32 = {1}}},
                        VK_SUBPASS_CONTENTS_INLINE);
   vkCmdEndRenderPass(cmd);
   gpu_copy_image(cmd, &image, trial.results[0], GPU_TO_BUFFER);
   gpu_finish(gpu, cmd);
   CHECK_BYTES(trial.results[0]->map, trial.results[1]->map, trial.results[0]->size_B);
   gpu_close(gpu);
}
