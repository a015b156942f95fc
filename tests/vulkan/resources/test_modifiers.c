/* SPDX-License-Identifier: MIT */
/* Images with DRM format modifiers, whose bytes must lie where other drivers look for them. */

#include <libdrm/drm_fourcc.h>

#include "tests/vulkan/fixture.h"

#define TILED  DRM_FORMAT_MOD_ARM_16X16_BLOCK_U_INTERLEAVED
#define LINEAR DRM_FORMAT_MOD_LINEAR
#define AFBC   DRM_FORMAT_MOD_ARM_AFBC(AFBC_FORMAT_MOD_BLOCK_SIZE_16x16)

#define SPARSE_AFBC(flags) DRM_FORMAT_MOD_ARM_AFBC(AFBC_FORMAT_MOD_SPARSE | (flags))

#define FORMAT VK_FORMAT_R32_UINT
#define WIDTH  37
#define HEIGHT 21
#define USAGE  (VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)

static VkResult
try_image_of(struct gpu *gpu, VkFormat format, VkImageUsageFlags usage, const void *modifier_info,
             VkImage *image)
{
   const VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .pNext = modifier_info,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = format,
      .extent = {WIDTH, HEIGHT, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .tiling = VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT,
      .usage = usage,
   };
   const VkResult result = vkCreateImage(gpu->device, &info, NULL, image);
   if (result == VK_SUCCESS)
      gpu_adopt(gpu, (uint64_t)*image, (gpu_destroy_fn)vkDestroyImage);
   return result;
}

static VkResult
try_image(struct gpu *gpu, const void *modifier_info, VkImage *image)
{
   return try_image_of(gpu, FORMAT, USAGE, modifier_info, image);
}

struct layout {
   const char *name;
   uint64_t modifier;
   VkSubresourceLayout plane;
   const char *fault;
};

static VkResult
try_explicit_image(struct gpu *gpu, const struct layout *layout, VkImage *image)
{
   const VkImageDrmFormatModifierExplicitCreateInfoEXT info = {
      VK_STRUCTURE_TYPE_IMAGE_DRM_FORMAT_MODIFIER_EXPLICIT_CREATE_INFO_EXT, NULL, layout->modifier,
      1, &layout->plane};
   return try_image(gpu, &info, image);
}

/* Mesa's docs/drivers/panfrost.rst: a texel's bits within a tile are y3 (x3^y3) ... y0 (x0^y0). */
static size_t
offset_of_texel(const struct layout *layout, size_t x, size_t y)
{
   if (layout->modifier == LINEAR)
      return layout->plane.offset + y * layout->plane.rowPitch + 4 * x;

   size_t texel = x / 16 * 256;
   for (unsigned bit = 0; bit < 4; bit++)
      texel |= ((x ^ y) >> bit & 1) << 2 * bit | (y >> bit & 1) << (2 * bit + 1);
   return layout->plane.offset + y / 16 * 16 * layout->plane.rowPitch + 4 * texel;
}

static const struct layout layouts[] = {
   {"linear", LINEAR, {.offset = 320, .rowPitch = 256}},
   {"tiled", TILED, {.offset = 64, .rowPitch = 260}},
};

TEST_EACH(a_copy_and_a_blit_write_where_the_layout_says, layouts)
{
   struct gpu *gpu = gpu_open(NULL);
   struct gpu_image image = {.extent = {WIDTH, HEIGHT, 1}};
   CHECK_VK(try_explicit_image(gpu, row, &image.image));

   VkSubresourceLayout reported;
   vkGetImageSubresourceLayout(gpu->device, image.image,
                               &(VkImageSubresource){VK_IMAGE_ASPECT_MEMORY_PLANE_0_BIT_EXT},
                               &reported);
   CHECK_EQ(reported.offset, row->plane.offset);
   CHECK_EQ(reported.rowPitch, row->plane.rowPitch);

   VkMemoryRequirements requirements;
   vkGetImageMemoryRequirements(gpu->device, image.image, &requirements);
   CHECK(requirements.size >= offset_of_texel(row, WIDTH - 1, HEIGHT - 1) + 4);
   image.memory = gpu_memory(gpu, &requirements);
   CHECK_VK(vkBindImageMemory(gpu->device, image.image, image.memory, 0));
   uint32_t *words;
   CHECK_VK(vkMapMemory(gpu->device, image.memory, 0, VK_WHOLE_SIZE, 0, (void **)&words));

   const VkImageSubresourceLayers first = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
   const VkImageBlit lower = {
      first, {{0, 9}, {WIDTH, HEIGHT, 1}}, first, {{0, 9}, {WIDTH, HEIGHT, 1}}};
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_copy_image(cmd, &image, gpu_counting_buffer(gpu, WIDTH * HEIGHT, 1000), GPU_TO_IMAGE);
   vkCmdBlitImage(cmd, gpu_word_image(gpu, WIDTH, HEIGHT, 5000)->image, VK_IMAGE_LAYOUT_GENERAL,
                  image.image, VK_IMAGE_LAYOUT_GENERAL, 1, &lower, VK_FILTER_NEAREST);
   gpu_finish(gpu, cmd);

   for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
      CHECK_EQ(words[offset_of_texel(row, i % WIDTH, i / WIDTH) / 4],
               i + (i / WIDTH < 9 ? 1000 : 5000));
   gpu_close(gpu);
}

static const struct layout faulty_layouts[] = {
   {"modifier", AFBC, {.rowPitch = 256}, "not one that an image of this format and usage can"},
   {"offset", LINEAR, {.offset = 32, .rowPitch = 256}, "offset 32 is not a multiple of 64"},
   {"pitch", LINEAR, {.rowPitch = 4 * WIDTH}, "row pitch 148 is not a multiple of 64"},
   {"short_pitch", TILED, {.rowPitch = 4 * WIDTH}, "row pitch 148 is less than 192"},
   {"far_offset", LINEAR, {.offset = UINT64_C(1) << 32, .rowPitch = 256}, "beyond maxResourceSize"},
   {"long_pitch", TILED, {.rowPitch = (1 << 28) + 256}, "beyond maxResourceSize"},
};

TEST_EACH(a_layout_is_refused_for_its, faulty_layouts)
{
   struct gpu *gpu = gpu_open(NULL);
   VkImage image;
   CHECK_EQ((int64_t)try_explicit_image(gpu, row, &image),
            (int64_t)VK_ERROR_INVALID_DRM_FORMAT_MODIFIER_PLANE_LAYOUT_EXT);
   CHECK_CONTAINS(gpu->messages, row->fault);
   gpu_close(gpu);
}

static uint64_t
chosen_from(struct gpu *gpu, uint32_t count, const uint64_t *modifiers)
{
   const VkImageDrmFormatModifierListCreateInfoEXT list = {
      VK_STRUCTURE_TYPE_IMAGE_DRM_FORMAT_MODIFIER_LIST_CREATE_INFO_EXT, NULL, count, modifiers};
   VkImage image;
   CHECK_VK(try_image(gpu, &list, &image));

   VkImageDrmFormatModifierPropertiesEXT chosen = {
      VK_STRUCTURE_TYPE_IMAGE_DRM_FORMAT_MODIFIER_PROPERTIES_EXT};
   CHECK_VK(GPU_PROC(gpu, vkGetImageDrmFormatModifierPropertiesEXT)(gpu->device, image, &chosen));
   return chosen.drmFormatModifier;
}

TEST(tiles_are_chosen_where_the_list_has_them)
{
   struct gpu *gpu = gpu_open(NULL);
   CHECK_EQ(chosen_from(gpu, 2, (uint64_t[]){LINEAR, TILED}), TILED);
   CHECK_EQ(chosen_from(gpu, 1, (uint64_t[]){LINEAR}), LINEAR);
   gpu_close(gpu);
}

static VkResult
ask_about_dma_buf(struct gpu *gpu, uint64_t modifier, VkExternalImageFormatProperties *external)
{
   const VkPhysicalDeviceImageDrmFormatModifierInfoEXT drm = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_DRM_FORMAT_MODIFIER_INFO_EXT, NULL, modifier};
   const VkPhysicalDeviceExternalImageFormatInfo handle = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO, &drm,
      VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT};
   const VkPhysicalDeviceImageFormatInfo2 info = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
      &handle,
      FORMAT,
      VK_IMAGE_TYPE_2D,
      VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT,
      USAGE};
   return vkGetPhysicalDeviceImageFormatProperties2(
      gpu->physical, &info,
      &(VkImageFormatProperties2){VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2, external});
}

TEST(only_the_listed_modifiers_make_dma_bufs)
{
   struct gpu *gpu = gpu_open(NULL);
   VkDrmFormatModifierPropertiesEXT modifiers[3];
   VkDrmFormatModifierPropertiesListEXT list = {
      VK_STRUCTURE_TYPE_DRM_FORMAT_MODIFIER_PROPERTIES_LIST_EXT, NULL, COUNT_OF(modifiers),
      modifiers};
   vkGetPhysicalDeviceFormatProperties2(
      gpu->physical, FORMAT, &(VkFormatProperties2){VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, &list});
   CHECK_EQ(list.drmFormatModifierCount, 2);

   VkExternalImageFormatProperties external = {VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES};
   for (uint32_t i = 0; i < list.drmFormatModifierCount; i++) {
      CHECK_VK(ask_about_dma_buf(gpu, modifiers[i].drmFormatModifier, &external));
      CHECK_EQ(external.externalMemoryProperties.externalMemoryFeatures,
               VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT |
                  VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT);
   }
   CHECK_EQ((int64_t)ask_about_dma_buf(gpu, AFBC, &external),
            (int64_t)VK_ERROR_FORMAT_NOT_SUPPORTED);
   gpu_close(gpu);
}

#define BYTES  VK_FORMAT_B8G8R8A8_UNORM
#define SQUARE AFBC_FORMAT_MOD_BLOCK_SIZE_16x16

TEST(afbc_is_chosen_unless_shaders_store)
{
   struct gpu *gpu = gpu_open(NULL);
   const uint64_t modifiers[] = {LINEAR, TILED, SPARSE_AFBC(SQUARE)};
   const VkImageDrmFormatModifierListCreateInfoEXT list = {
      VK_STRUCTURE_TYPE_IMAGE_DRM_FORMAT_MODIFIER_LIST_CREATE_INFO_EXT, NULL, 3, modifiers};
   for (unsigned stores = 0; stores < 2; stores++) {
      VkImage image;
      CHECK_VK(
         try_image_of(gpu, BYTES, USAGE | stores * VK_IMAGE_USAGE_STORAGE_BIT, &list, &image));
      VkImageDrmFormatModifierPropertiesEXT chosen = {
         VK_STRUCTURE_TYPE_IMAGE_DRM_FORMAT_MODIFIER_PROPERTIES_EXT};
      CHECK_VK(
         GPU_PROC(gpu, vkGetImageDrmFormatModifierPropertiesEXT)(gpu->device, image, &chosen));
      CHECK_EQ(chosen.drmFormatModifier, modifiers[2 - stores]);
   }
   gpu_close(gpu);
}

/* The pitches and sizes are those of Panfrost's layout: 16 bytes and 1 KiB for each superblock. */
static const struct layout afbc_layouts[] = {
   {"squares", SPARSE_AFBC(SQUARE | AFBC_FORMAT_MOD_YTR), {128, 128 + 6 * 1024, 48 * 4}},
   {"tiled_headers",
    SPARSE_AFBC(SQUARE | AFBC_FORMAT_MOD_TILED | AFBC_FORMAT_MOD_SC),
    {4096, 4096 + 64 * 1024, 128 * 4}},
   {"wide",
    SPARSE_AFBC(AFBC_FORMAT_MOD_BLOCK_SIZE_32x8 | AFBC_FORMAT_MOD_SPLIT),
    {0, 128 + 8 * 1024, 64 * 4}},
};

static struct gpu_image
create_afbc_image(struct gpu *gpu, const struct layout *layout)
{
   struct gpu_image image = {.extent = {WIDTH, HEIGHT, 1}};
   const VkSubresourceLayout plane = {layout->plane.offset, 0, layout->plane.rowPitch};
   const VkImageDrmFormatModifierExplicitCreateInfoEXT drm = {
      VK_STRUCTURE_TYPE_IMAGE_DRM_FORMAT_MODIFIER_EXPLICIT_CREATE_INFO_EXT, NULL, layout->modifier,
      1, &plane};
   const VkExternalMemoryImageCreateInfo external = {
      VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, &drm,
      VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT};
   CHECK_VK(
      try_image_of(gpu, BYTES, USAGE | VK_IMAGE_USAGE_TRANSFER_SRC_BIT, &external, &image.image));

   VkSubresourceLayout reported;
   vkGetImageSubresourceLayout(gpu->device, image.image,
                               &(VkImageSubresource){VK_IMAGE_ASPECT_MEMORY_PLANE_0_BIT_EXT},
                               &reported);
   CHECK_EQ(reported.offset, layout->plane.offset);
   CHECK_EQ(reported.size, layout->plane.size);
   CHECK_EQ(reported.rowPitch, layout->plane.rowPitch);
   return image;
}

static void
give_memory(struct gpu *gpu, struct gpu_image *image, const void *sharing)
{
   VkMemoryRequirements requirements;
   vkGetImageMemoryRequirements(gpu->device, image->image, &requirements);
   const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, sharing,
                                      requirements.size};
   CHECK_VK(vkAllocateMemory(gpu->device, &info, NULL, &image->memory));
   gpu_adopt(gpu, (uint64_t)image->memory, (gpu_destroy_fn)vkFreeMemory);
   CHECK_VK(vkBindImageMemory(gpu->device, image->image, image->memory, 0));
}

static VkCommandBuffer
begin_using(struct gpu *gpu, const struct gpu_image *image, uint32_t from_family)
{
   const VkImageMemoryBarrier barrier = {
      VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .srcQueueFamilyIndex = from_family, .image = image->image,
      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        0, 0, NULL, 0, NULL, 1, &barrier);
   return cmd;
}

/* A compositor takes a client's picture from the undefined layout. */
TEST_EACH(another_device_reads_afbc_with, afbc_layouts)
{
   const VkExternalMemoryHandleTypeFlagBits type = VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT;
   struct gpu *writer = gpu_open(NULL), *reader = gpu_open(NULL);
   struct gpu_image written = create_afbc_image(writer, row), read = create_afbc_image(reader, row);
   give_memory(
      writer, &written,
      &(VkExportMemoryAllocateInfo){VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, NULL, type});
   const struct gpu_buffer *in = gpu_counting_buffer(writer, WIDTH * HEIGHT, 1000);
   VkCommandBuffer cmd = begin_using(writer, &written, 0);
   gpu_copy_image(cmd, &written, in, GPU_TO_IMAGE);
   gpu_finish(writer, cmd);

   VkImportMemoryFdInfoKHR import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, NULL, type};
   CHECK_VK(GPU_PROC(writer, vkGetMemoryFdKHR)(
      writer->device,
      &(VkMemoryGetFdInfoKHR){VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL, written.memory, type},
      &import.fd));
   give_memory(reader, &read, &import);
   const struct gpu_buffer *out = gpu_buffer(reader, in->size_B);
   cmd = begin_using(reader, &read, VK_QUEUE_FAMILY_EXTERNAL);
   gpu_copy_image(cmd, &read, out, GPU_TO_BUFFER);
   gpu_finish(reader, cmd);

   CHECK_BYTES(out->map, in->map, in->size_B);
   gpu_close(reader);
   gpu_close(writer);
}
