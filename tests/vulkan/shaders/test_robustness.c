/* SPDX-License-Identifier: MIT */
/* An access out of range reaches nothing, and a pipeline that does not ask for that pays nothing.
 */

#include "tests/vulkan/fixture.h"

#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER

static const struct gpu_options robust = {.robust = true}, nullable = {.null_descriptors = true};

/* The last two would be bytes -4 and -8 if they wrapped. */
static const char reach_out[] = "THREADS(4) WORDS(0, results) WORDS(1, window)"
                                "void main() {"
                                "   uint at = uvec4(3, 4, 0x3fffffff, 0x3ffffffe)[ID];"
                                "   results[ID] = window[at];"
                                "   window[at] = 7;"
                                "   results[4 + ID] = atomicAdd(window[at], 1);"
                                "}";

static void
check_reaching_out(struct gpu *gpu, const void *pipeline_next)
{
   struct gpu_buffer *results = gpu_buffer(gpu, 32), *whole = gpu_counting_buffer(gpu, 8, 100);
   struct gpu_kernel *kernel = gpu_kernel(
      gpu, &(struct gpu_kernel_info){gpu_compile(gpu, reach_out), .next = pipeline_next});
   VkDescriptorSet set = gpu_set(gpu, kernel->set_layout, 0);
   gpu_write(gpu, (struct gpu_slot){set, 0}, STORAGE, GPU_WHOLE(results));
   gpu_write(gpu, (struct gpu_slot){set, 1}, STORAGE,
             &(VkDescriptorBufferInfo){whole->buffer, 8, 16});

   gpu_run_set(gpu, kernel, set);
   CHECK_WORDS(results, 105, 0, 0, 0, 7, 0, 0, 0);
   CHECK_WORDS(whole, 100, 101, 102, 103, 104, 8, 106, 107);
   gpu_close(gpu);
}

TEST(a_robust_device_keeps_to_the_range_of_a_buffer)
{
   check_reaching_out(gpu_open(&robust), NULL);
}

TEST(a_robust_pipeline_keeps_to_the_range_of_a_buffer)
{
   const VkPipelineRobustnessCreateInfoEXT info = {
      VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
      .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT};
   check_reaching_out(gpu_open(NULL), &info);
}

TEST(a_store_that_straddles_the_end_of_a_buffer_stays_inside)
{
   struct gpu *gpu = gpu_open(&robust);
   struct gpu_buffer *whole = gpu_counting_buffer(gpu, 8, 100);
   struct gpu_kernel *kernel = gpu_glsl(
      gpu,
      "THREADS(2) layout(binding = 0) buffer B { uvec4 v[]; }; void main() { v[ID] = uvec4(7); }");
   VkDescriptorSet set = gpu_set(gpu, kernel->set_layout, 0);
   gpu_write(gpu, (struct gpu_slot){set}, STORAGE, &(VkDescriptorBufferInfo){whole->buffer, 0, 24});

   gpu_run_set(gpu, kernel, set);
   CHECK_WORDS(whole, 7, 7, 7, 7);
   CHECK(whole->words[6] == 106 && whole->words[7] == 107);
   gpu_close(gpu);
}

static const char reach_past_images[] =
   "THREADS(4) layout(binding = 0) buffer B { uvec2 results[]; };"
   "layout(binding = 1, r32ui) uniform uimage2D image;"
   "layout(binding = 2) uniform usampler2D sampled;"
   "layout(binding = 3, r32ui) uniform uimageBuffer texels;"
   "void main() {"
   "   int x = ivec4(1, 4, 65536, -65536)[ID];"
   "   results[ID] = imageLoad(image, ivec2(x, 0)).xw;"
   "   results[4 + ID] = texelFetch(sampled, ivec2(x, 0), 0).xw;"
   "   results[8 + ID] = imageLoad(texels, x).xw;"
   "   results[12] = uvec2(imageSize(image).x, textureSize(sampled, 0).x);"
   "   imageStore(image, ivec2(x, 0), uvec4(7));"
   "   imageAtomicAdd(texels, x, 100);"
   "}";

static struct gpu_kernel *
image_kernel(struct gpu *gpu)
{
   const struct gpu_kernel_info info = {gpu_compile(gpu, reach_past_images),
                                        4,
                                        {STORAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                         VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                         VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER}};
   return gpu_kernel(gpu, &info);
}

TEST(an_atomic_outside_an_image_needs_no_robustness)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_kernel_info info = {
      gpu_compile(gpu, "THREADS(8) layout(binding = 0, r32ui) uniform uimage2D image;"
                       "void main() { imageAtomicAdd(image, ivec2(ID, 0) - ivec2(2, 0), 100); }"),
      1,
      {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE}};
   struct gpu_image *image = gpu_word_image(gpu, 4, 1, 10);
   gpu_run(gpu, gpu_kernel(gpu, &info), &(struct gpu_bindings){.images = {image}}, 1);

   struct gpu_buffer *stored = gpu_buffer(gpu, 16);
   const VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_copy_image(cmd, image, stored, GPU_TO_BUFFER);
   gpu_finish(gpu, cmd);
   CHECK_WORDS(stored, 110, 111, 112, 113);
   gpu_close(gpu);
}

/* The hardware keeps 16 bits of a coordinate, so the last two lanes would reach texel 0. */
TEST(image_coordinates_do_not_wrap_at_16_bits)
{
   struct gpu *gpu = gpu_open(&robust);
   struct gpu_buffer *results = gpu_buffer(gpu, 104), *texels = gpu_counting_buffer(gpu, 5, 30),
                     *stored = gpu_buffer(gpu, 16);
   struct gpu_image *image = gpu_word_image(gpu, 4, 1, 10);
   const VkBufferViewCreateInfo view = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                        .buffer = texels->buffer, .format = VK_FORMAT_R32_UINT,
                                        .range = 16};
   const struct gpu_bindings bindings = {
      .buffers = {results},
      .images = {[1] = image, gpu_word_image(gpu, 4, 1, 20)},
      .samplers[2] = gpu_sampler(gpu, VK_SAMPLER_ADDRESS_MODE_REPEAT),
      .texel_buffers[3] = GPU_CREATE(gpu, BufferView, &view),
   };

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_bind(gpu, cmd, image_kernel(gpu), &bindings);
   vkCmdDispatch(cmd, 1, 1, 1);
   gpu_copy_image(cmd, image, stored, GPU_TO_BUFFER);
   gpu_finish(gpu, cmd);

   CHECK_WORDS(results, 11, 1, 0, 1, 0, 1, 0, 1, 21, 1, 0, 1, 0, 1, 0, 1, 31, 1, 0, 1, 0, 1, 0, 1,
               4, 4);
   CHECK_WORDS(stored, 10, 7, 12, 13);
   CHECK_WORDS(texels, 30, 131, 32, 33, 34);
   gpu_close(gpu);
}

TEST(null_images_read_as_zero_and_ignore_writes)
{
   struct gpu *gpu = gpu_open(&nullable);
   struct gpu_buffer *results = gpu_counting_buffer(gpu, 26, 1);
   struct gpu_kernel *kernel = image_kernel(gpu);
   VkDescriptorSet set = gpu_set(gpu, kernel->set_layout, 0);
   const VkDescriptorImageInfo no_image = {gpu_sampler(gpu, VK_SAMPLER_ADDRESS_MODE_REPEAT)};
   gpu_write(gpu, (struct gpu_slot){set, 0}, STORAGE, GPU_WHOLE(results));
   gpu_write(gpu, (struct gpu_slot){set, 1}, kernel->types[1], &no_image);
   gpu_write(gpu, (struct gpu_slot){set, 2}, kernel->types[2], &no_image);
   gpu_write(gpu, (struct gpu_slot){set, 3}, kernel->types[3], &(VkBufferView){VK_NULL_HANDLE});

   gpu_run_set(gpu, kernel, set);
   CHECK_BYTES(results->words, (uint32_t[26]){0}, results->size_B);
   gpu_close(gpu);
}

TEST(a_null_buffer_reads_as_zero_and_ignores_writes)
{
   struct gpu *gpu = gpu_open(&nullable);
   struct gpu_buffer *results = gpu_counting_buffer(gpu, 8, 1);
   struct gpu_kernel *kernel = gpu_glsl(gpu, reach_out);
   VkDescriptorSet set = gpu_set(gpu, kernel->set_layout, 0);
   gpu_write(gpu, (struct gpu_slot){set, 0}, STORAGE, GPU_WHOLE(results));
   gpu_write(gpu, (struct gpu_slot){set, 1}, STORAGE,
             &(VkDescriptorBufferInfo){.range = VK_WHOLE_SIZE});

   gpu_run_set(gpu, kernel, set);
   CHECK_WORDS(results, 0, 0, 0, 0, 0, 0, 0, 0);
   gpu_close(gpu);
}

TEST(a_pipeline_that_declines_robustness_costs_what_it_does_on_a_plain_device)
{
   const VkPipelineRobustnessCreateInfoEXT declined = {
      VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
      .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT};
   struct gpu *plain = gpu_open(NULL), *gpu = gpu_open(&robust);
   struct gpu_kernel_info info = {gpu_compile(gpu, reach_out),
                                  .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR};

   const uint64_t least = gpu_statistic(plain, gpu_kernel(plain, &info), "Instructions");
   CHECK(gpu_statistic(gpu, gpu_kernel(gpu, &info), "Instructions") > least);
   info.next = &declined;
   CHECK_EQ(gpu_statistic(gpu, gpu_kernel(gpu, &info), "Instructions"), least);
   gpu_close(gpu);
   gpu_close(plain);
}
