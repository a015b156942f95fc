/* SPDX-License-Identifier: MIT */
/* Indirect dispatches of any size, and the memory of large private arrays. */

#include <stdio.h>
#include <stdlib.h>

#include "tests/vulkan/drawing.h"

static const struct {
   const char *name, *bound;
   bool has_barriers;
} small_dispatches[] = {
   {"with_a_bounded_loop", "min(counts[0], 8)"},
   {"between_barriers", "min(counts[0], 8)", true},
   {"with_an_unbounded_loop", "counts[0]"},
};

/* test_job_counts.py counts their chains. */
TEST_EACH(a_hundred_small_indirect_dispatches, small_dispatches)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_buffer *sum = gpu_buffer(gpu, 4), *counts = gpu_buffer(gpu, 12);
   counts->words[0] = counts->words[1] = counts->words[2] = 1;
   char glsl[256];
   snprintf(glsl, sizeof(glsl),
            "THREADS(16) WORDS(0, sum) WORDS(1, counts)\n"
            "void main() { for (uint i = 0; i < %s; i++) atomicAdd(sum[0], 1); }",
            row->bound);

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_bind(gpu, cmd, gpu_glsl(gpu, glsl), GPU_BIND(sum, counts));
   for (int i = 0; i < 100; i++) {
      vkCmdDispatchIndirect(cmd, counts->buffer, 0);
      if (row->has_barriers)
         gpu_barrier(cmd);
   }
   gpu_finish(gpu, cmd);
   CHECK_WORDS(sum, 1600);
   gpu_close(gpu);
}

static const struct {
   const char *name;
   bool is_indirect;
} relays[] = {{"directly"}, {"indirectly", true}};

TEST_EACH(each_of_a_hundred_dispatches_samples_what_the_last_stored, relays)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_buffer *last = gpu_buffer(gpu, 4), *counts = gpu_buffer(gpu, 12);
   counts->words[0] = counts->words[1] = counts->words[2] = 1;
   const struct gpu_image *image = gpu_word_image(gpu, 1, 1, 7);
   const struct gpu_kernel_info info = {
      gpu_compile(gpu, "THREADS(1) WORDS(0, last) layout(binding = 1) uniform usampler2D from;\n"
                       "layout(binding = 2, r32ui) uniform uimage2D to;\n"
                       "void main() {\n"
                       "   last[0] = texelFetch(from, ivec2(0), 0).x + 3;\n"
                       "   imageStore(to, ivec2(0), uvec4(last[0]));\n"
                       "}"),
      3,
      {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
       VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
   };
   VkSampler sampler = gpu_sampler(gpu, VK_SAMPLER_ADDRESS_MODE_REPEAT);

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_bind(gpu, cmd, gpu_kernel(gpu, &info),
            &(struct gpu_bindings){{last}, {NULL, image, image}, {[1] = sampler}});
   for (int i = 0; i < 100; i++) {
      if (row->is_indirect)
         vkCmdDispatchIndirect(cmd, counts->buffer, 0);
      else
         vkCmdDispatch(cmd, 1, 1, 1);
      gpu_barrier(cmd);
   }
   gpu_finish(gpu, cmd);
   CHECK_WORDS(last, 307);
   gpu_close(gpu);
}

static const struct {
   const char *name, *flags;
} cuts[] = {{"as_usual", ""}, {"cut_smallest", "cut"}};

/*
 * Each dispatch adds its grid's workgroups to a total, and another then works out the next grid
 * from that. Some are empty, and some too large for a patcher to let through.
 */
TEST_EACH(each_indirect_dispatch_runs_once_and_in_order, cuts)
{
   setenv("VALK_DEBUG", row->flags, true);
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_buffer *total = gpu_buffer(gpu, 4), *counts = gpu_buffer(gpu, 12);
   const struct gpu_kernel *choose = gpu_glsl(
      gpu,
      "THREADS(1) WORDS(0, total) WORDS(1, counts) void main() {\n"
      "   const uint n = ++total[0];\n"
      "   counts[0] = n % 5 == 0 ? 700 : n % 4; counts[1] = 1 + n % 3; counts[2] = 1 + n % 2;\n"
      "}");
   const struct gpu_kernel *add = gpu_glsl(
      gpu, "THREADS(512) WORDS(0, total) void main() {\n"
           "   if (gl_LocalInvocationIndex == 0)\n"
           "      atomicAdd(total[0], gl_WorkGroupID.x + gl_WorkGroupID.z * gl_NumWorkGroups.y);\n"
           "}");

   uint32_t expected = 0;
   VkCommandBuffer cmd = gpu_begin(gpu);
   for (int i = 0; i < 30; i++) {
      gpu_bind(gpu, cmd, choose, GPU_BIND(total, counts));
      vkCmdDispatch(cmd, 1, 1, 1);
      gpu_barrier(cmd);
      gpu_bind(gpu, cmd, add, GPU_BIND(total));
      vkCmdDispatchIndirect(cmd, counts->buffer, 0);
      gpu_barrier(cmd);

      const uint32_t n = ++expected, x = n % 5 == 0 ? 700 : n % 4, y = 1 + n % 3, z = 1 + n % 2;
      expected += x * (x - 1) / 2 * y * z + x * y * (z - 1) * y;
   }
   gpu_finish(gpu, cmd);
   CHECK_WORDS(total, expected);
   gpu_close(gpu);
}

#define PIECE_B (UINT64_C(64) << 20)

/* Allocates as much as there is, and frees all but `kept`. */
static uint32_t
count_free_pieces(struct gpu *gpu, uint32_t kept)
{
   const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, PIECE_B};
   VkDeviceMemory pieces[64];
   uint32_t count = 0;
   while (count < COUNT_OF(pieces) &&
          vkAllocateMemory(gpu->device, &info, NULL, &pieces[count]) == VK_SUCCESS)
      count++;

   for (uint32_t i = 0; i < count; i++) {
      if (i < kept)
         gpu_adopt(gpu, (uint64_t)pieces[i], (gpu_destroy_fn)vkFreeMemory);
      else
         vkFreeMemory(gpu->device, pieces[i], NULL);
   }
   return count;
}

/* Returns seed + 7 * 1024, by way of an array of 90 KB. */
#define LARGE_ARRAY                                                      \
   "uint through_array(uint seed, uint zero) {\n"                        \
   "   uint words[22528];\n"                                             \
   "   for (uint i = zero; i < 22528; i += 1024) words[i] = seed + i;\n" \
   "   return words[zero + 7 * 1024];\n"                                 \
   "}\n"

TEST(a_dispatch_with_large_arrays_needs_little_memory)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_buffer *out = gpu_buffer(gpu, 7 * 5 * 3 * 24 * sizeof(uint32_t));
   const struct gpu_kernel *kernel = gpu_glsl(
      gpu,
      "layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in; WORDS(0, out_)\n" LARGE_ARRAY
      "void main() {\n"
      "   const uvec3 id = gl_GlobalInvocationID;\n"
      "   const uint number = (id.z * 15 + id.y) * 28 + id.x;\n"
      "   out_[number] = through_array(number, out_[number]);\n"
      "}");
   count_free_pieces(gpu, 60);

   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_bind(gpu, cmd, kernel, GPU_BIND(out));
   vkCmdDispatch(cmd, 7, 5, 3);
   gpu_finish(gpu, cmd);
   for (uint32_t i = 0; i < out->size_B / sizeof(uint32_t); i++)
      CHECK_EQ(out->words[i], i + 7 * 1024);
   gpu_close(gpu);
}

TEST(a_draw_with_large_arrays_gives_its_scratch_back)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = gpu_canvas(gpu, &(struct gpu_canvas_info){{2, 1}});
   const struct gpu_painter *painters[] = {
      gpu_painter(gpu, canvas,
                  &(struct gpu_painter_info){"void main() { point(0, 0); }",
                                             "OUT(uint) void main() { color = 1; }"}),
      gpu_painter(gpu, canvas,
                  &(struct gpu_painter_info){
                     "void main() { point(1, 0); }", LARGE_ARRAY
                     "OUT(uint) void main() { color = through_array(5, uint(gl_FragCoord.y)); }"}),
   };

   uint32_t free_pieces[2];
   for (unsigned i = 0; i < 2; i++) {
      VkCommandBuffer cmd = gpu_begin(gpu);
      gpu_begin_pass(cmd, canvas, i == 0 ? GPU_CLEAR : GPU_LOAD);
      gpu_use(cmd, painters[i]);
      vkCmdDraw(cmd, 1, 1, 0, 0);
      vkCmdEndRendering(cmd);
      gpu_finish_canvas(gpu, cmd, canvas);
      free_pieces[i] = count_free_pieces(gpu, 0);
   }
   CHECK_WORDS(canvas->pixels, 1, 5 + 7 * 1024);
   CHECK(free_pieces[1] + 1 >= free_pieces[0]);
   gpu_close(gpu);
}
