/* SPDX-License-Identifier: MIT */
/* Copies, fills and clears, and that they agree with shaders about where a texel is. */

#include <string.h>

#include "tests/vulkan/fixture.h"

static struct gpu_buffer *
random_buffer(struct gpu *gpu, size_t size_B, uint64_t *seed)
{
   struct gpu_buffer *buffer = gpu_buffer(gpu, size_B);
   for (size_t i = 0; i < size_B; i++)
      buffer->bytes[i] = check_random(seed);
   return buffer;
}

TEST(buffer_transfers_change_exactly_their_bytes)
{
   enum {
      SIZE_B = 4096
   };
   uint64_t seed = 1;
   struct gpu *gpu = gpu_open(NULL);
   struct gpu_buffer *from = random_buffer(gpu, SIZE_B, &seed), *to = gpu_buffer(gpu, SIZE_B);
   uint8_t expected[SIZE_B] = {0};

   VkCommandBuffer cmd = gpu_begin(gpu);
   for (unsigned i = 0; i < 300; i++) {
      const uint32_t unit_B = i % 3 == 0 ? 1 : 4;
      const uint32_t size_B = unit_B * (1 + check_random(&seed) % (i % 2 ? 300 : 20));
      const uint32_t to_B = unit_B * (check_random(&seed) % ((SIZE_B - size_B) / unit_B));
      const uint32_t from_B = check_random(&seed) % (SIZE_B - size_B);

      if (i % 3 == 0)
         vkCmdCopyBuffer(cmd, from->buffer, to->buffer, 1, &(VkBufferCopy){from_B, to_B, size_B});
      else if (i % 3 == 1)
         vkCmdUpdateBuffer(cmd, to->buffer, to_B, size_B, from->bytes + from_B);
      else
         vkCmdFillBuffer(cmd, to->buffer, to_B, size_B, from->words[i]);
      gpu_barrier(cmd);

      for (uint32_t b = 0; b < size_B; b++)
         expected[to_B + b] = from->bytes[i % 3 == 2 ? 4 * i + b % 4 : from_B + b];
   }
   gpu_finish(gpu, cmd);
   CHECK_BYTES(to->bytes, expected, SIZE_B);
   gpu_close(gpu);
}

static const struct {
   const char *name;
   VkFormat format;
   uint32_t block_B, block_px;
   bool linear;
} formats[] = {
   {"r8", VK_FORMAT_R8_UINT, 1, 1},
   {"r16", VK_FORMAT_R16_UINT, 2, 1},
   {"rgba8_linear", VK_FORMAT_R8G8B8A8_UNORM, 4, 1, true},
   {"rgba32", VK_FORMAT_R32G32B32A32_SFLOAT, 16, 1},
   {"etc2", VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK, 8, 4},
};

TEST_EACH(a_region_moves_between_images, formats)
{
   enum {
      WIDTH = 37,
      HEIGHT = 21
   };
   uint64_t seed = 2;
   const uint32_t px = row->block_px, row_B = WIDTH * row->block_B;
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_image_info info = {
      row->format, {WIDTH * px, HEIGHT * px}, .linear = row->linear};
   struct gpu_image *from = gpu_image(gpu, &info), *to = gpu_image(gpu, &info);
   struct gpu_buffer *source = random_buffer(gpu, row_B * HEIGHT, &seed),
                     *target = random_buffer(gpu, row_B * HEIGHT, &seed),
                     *result = gpu_buffer(gpu, row_B * HEIGHT);

   const VkImageSubresourceLayers first = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1};
   const VkImageCopy region = {
      first, {3 * px, 5 * px}, first, {14 * px, 1 * px}, {20 * px, 16 * px, 1}};
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_copy_image(cmd, from, source, GPU_TO_IMAGE);
   gpu_copy_image(cmd, to, target, GPU_TO_IMAGE);
   vkCmdCopyImage(cmd, from->image, VK_IMAGE_LAYOUT_GENERAL, to->image, VK_IMAGE_LAYOUT_GENERAL, 1,
                  &region);
   gpu_copy_image(cmd, to, result, GPU_TO_BUFFER);
   gpu_finish(gpu, cmd);

   for (uint32_t y = 0; y < 16; y++)
      memcpy(target->bytes + (1 + y) * row_B + 14 * row->block_B,
             source->bytes + (5 + y) * row_B + 3 * row->block_B, 20 * row->block_B);
   CHECK_BYTES(result->bytes, target->bytes, row_B * HEIGHT);
   gpu_close(gpu);
}

/* The second round would read the first's texels if the texture cache were not emptied. */
TEST(shaders_see_each_copy_and_clear_of_a_tiled_image)
{
   struct gpu *gpu = gpu_open(NULL);
   struct gpu_image *image = gpu_word_image(gpu, 37, 21, 1000);
   struct gpu_buffer *copied = gpu_buffer(gpu, 37 * 21 * 4),
                     *cleared = gpu_buffer(gpu, 37 * 21 * 4);
   const struct gpu_kernel_info info = {
      gpu_compile(gpu,
                  "THREADS(37) WORDS(0, texels) layout(binding = 1) uniform usampler2D image;"
                  "void main() { texels[ID] = texelFetch(image, ivec2(ID % 37, ID / 37), 0).x; }"),
      2,
      {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER}};
   struct gpu_kernel *kernel = gpu_kernel(gpu, &info);
   struct gpu_bindings bindings = {{copied}, {NULL, image}, {NULL, gpu_sampler(gpu, 0)}};

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_bind(gpu, cmd, kernel, &bindings);
   vkCmdDispatch(cmd, 21, 1, 1);
   gpu_barrier(cmd);
   vkCmdClearColorImage(cmd, image->image, VK_IMAGE_LAYOUT_GENERAL,
                        &(VkClearColorValue){.uint32 = {7}}, 1,
                        &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
   gpu_barrier(cmd);
   bindings.buffers[0] = cleared;
   gpu_bind(gpu, cmd, kernel, &bindings);
   vkCmdDispatch(cmd, 21, 1, 1);
   gpu_finish(gpu, cmd);

   for (uint32_t i = 0; i < 37 * 21; i++) {
      CHECK_EQ(copied->words[i], 1000 + i);
      CHECK_EQ(cleared->words[i], 7);
   }
   gpu_close(gpu);
}

/* The CTS cannot test these: it subtracts its bias after clamping to the two bits of alpha. */
static const struct {
   const char *name;
   VkFormat format;
   unsigned red_bit, blue_bit;
} ten_bit_formats[] = {
   {"a2b10g10r10", VK_FORMAT_A2B10G10R10_SINT_PACK32, 0, 20},
   {"a2r10g10b10", VK_FORMAT_A2R10G10B10_SINT_PACK32, 20, 0},
};

TEST_EACH(every_signed_value_is_stored_in, ten_bit_formats)
{
   struct gpu *gpu = gpu_open(NULL);
   struct gpu_buffer *texels = gpu_buffer(gpu, 1024 * 4);
   struct gpu_image *image = gpu_image(
      gpu, &(struct gpu_image_info){row->format, {1024}, .usage = VK_IMAGE_USAGE_STORAGE_BIT});
   const struct gpu_kernel_info info = {
      gpu_compile(gpu, "THREADS(64) layout(binding = 0) writeonly uniform iimage2D image;"
                       "void main() {"
                       "   int i = int(ID);"
                       "   imageStore(image, ivec2(i, 0), ivec4(i - 512, 511 - i, -5, i % 4 - 2));"
                       "}"),
      1,
      {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE}};

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_bind(gpu, cmd, gpu_kernel(gpu, &info), &(struct gpu_bindings){.images = {image}});
   vkCmdDispatch(cmd, 1024 / 64, 1, 1);
   gpu_copy_image(cmd, image, texels, GPU_TO_BUFFER);
   gpu_finish(gpu, cmd);

   for (uint32_t i = 0; i < 1024; i++)
      CHECK_EQ(texels->words[i], (i - 512) % 1024 << row->red_bit | (511 - i) % 1024 << 10 |
                                    -5u % 1024 << row->blue_bit | (i % 4 - 2) << 30);
   gpu_close(gpu);
}
