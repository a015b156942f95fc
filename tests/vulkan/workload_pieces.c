/* SPDX-License-Identifier: MIT */
/* The kinds of work in a workload. Between them they use each thing that a device makes on demand.
 */

#include "tests/vulkan/workload.h"

#define SIDE     4
#define WORDS    (SIDE * SIDE)
#define RESULT_B (WORDS * sizeof(uint32_t))

#define INPUT "layout(binding = 0) uniform Input { uint wanted; uint zero; };\n"

struct workload_shaders
workload_compile(struct gpu *owner)
{
   /* The array needs scratch, of a size that depends on the variant. */
   static const char compute[] =
      "THREADS(16) WORDS(1, result)\n" INPUT "layout(constant_id = 0) const uint size = 1;\n"
      "shared uint passed[16];\n"
      "void main() {\n"
      "   uint kept[size];\n"
      "   kept[size - 1 - zero] = wanted;\n"
      "   passed[ID] = kept[size - 1 - zero * ID];\n"
      "   barrier();\n"
      "   result[ID] = passed[15 - ID];\n"
      "}";
   static const char vertex[] =
      INPUT "layout(location = 0) flat out uint value;\n"
            "void main() {\n"
            "   value = wanted;\n"
            "   gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1);\n"
            "}";
   static const char fragment[] = "layout(location = 0) flat in uint value;\n"
                                  "layout(location = 0) out vec4 color;\n"
                                  "void main() { color = unpackUnorm4x8(value); }";
   return (struct workload_shaders){
      gpu_compile(owner, compute),
      {gpu_compile_stage(owner, "vert", vertex), gpu_compile_stage(owner, "frag", fragment)},
   };
}

/* The shaders' input, followed by the parameters of an indirect dispatch or draw. */
static VkBuffer
provide_input(const struct piece *piece, uint32_t count)
{
   struct gpu_buffer *input = gpu_buffer(piece->gpu, RESULT_B);
   input->words[0] = piece->value;
   input->words[2] = count;
   input->words[3] = 1;
   input->words[4] = count == 1;
   gpu_write(piece->gpu, (struct gpu_slot){piece->set, 0}, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
             GPU_WHOLE(input));
   return input->buffer;
}

#define INDIRECT_OFFSET_B (2 * sizeof(uint32_t))

const struct gpu_buffer *
piece_dispatch(const struct piece *piece)
{
   struct gpu *gpu = piece->gpu;
   const uint32_t size = 32 << piece->variant;
   const struct gpu_kernel_info info = {
      .spirv = piece->workload->shaders.compute,
      .layout = piece->workload->layout,
      .specialization = &(VkSpecializationInfo){1, &(VkSpecializationMapEntry){0, 0, sizeof(size)},
                                                sizeof(size), &size},
      .cache = piece->cache,
   };
   vkCmdBindPipeline(piece->cmd, VK_PIPELINE_BIND_POINT_COMPUTE, gpu_kernel(gpu, &info)->pipeline);

   const struct gpu_buffer *result = gpu_buffer(gpu, RESULT_B);
   VkBuffer input = provide_input(piece, 1);
   gpu_write(gpu, (struct gpu_slot){piece->set, 1}, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
             GPU_WHOLE(result));
   vkCmdBindDescriptorSets(piece->cmd, VK_PIPELINE_BIND_POINT_COMPUTE, info.layout, 0, 1,
                           &piece->set, 0, NULL);
   if (piece->variant % 2)
      vkCmdDispatchIndirect(piece->cmd, input, INDIRECT_OFFSET_B);
   else
      vkCmdDispatch(piece->cmd, 1, 1, 1);
   return result;
}

const struct gpu_buffer *
piece_copy(const struct piece *piece)
{
   struct gpu *gpu = piece->gpu;
   const struct gpu_buffer *first = gpu_buffer(gpu, RESULT_B), *result = gpu_buffer(gpu, RESULT_B);
   const struct gpu_image *image = gpu_image(
      gpu,
      &(struct gpu_image_info){VK_FORMAT_R32_UINT, {SIDE, SIDE}, .linear = piece->variant % 2});

   vkCmdUpdateBuffer(piece->cmd, result->buffer, 0, sizeof(piece->value), &piece->value);
   vkCmdFillBuffer(piece->cmd, result->buffer, sizeof(piece->value), VK_WHOLE_SIZE, piece->value);
   gpu_barrier(piece->cmd);
   vkCmdCopyBuffer(piece->cmd, result->buffer, first->buffer, 1, &(VkBufferCopy){0, 0, RESULT_B});
   gpu_barrier(piece->cmd);
   vkCmdFillBuffer(piece->cmd, result->buffer, 0, VK_WHOLE_SIZE, 0);
   gpu_copy_image(piece->cmd, image, first, GPU_TO_IMAGE);
   gpu_copy_image(piece->cmd, image, result, GPU_TO_BUFFER);
   return result;
}

static void
draw_triangle(const struct piece *piece, VkCommandBuffer cmd, const struct gpu_canvas *canvas)
{
   const struct workload *workload = piece->workload;
   const struct gpu_graphics_info info = {
      .spirv = {workload->shaders.graphics[0], workload->shaders.graphics[1]},
      .state = {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
      .layout = workload->layout,
      .cache = piece->cache,
      .extent = canvas->info.extent,
      .colors = {canvas->info.format},
      .depth = canvas->depth != NULL ? GPU_DEPTH_FORMAT : VK_FORMAT_UNDEFINED,
      .samples = canvas->samples != NULL ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT,
   };
   VkBuffer input = provide_input(piece, 3);
   vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS,
                     gpu_graphics_pipeline(piece->gpu, &info));
   vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, info.layout, 0, 1, &piece->set, 0,
                           NULL);

   const VkClearAttachment clear = {VK_IMAGE_ASPECT_COLOR_BIT};
   vkCmdClearAttachments(cmd, 1, &clear, 1, &(VkClearRect){{{1, 1}, {2, 2}}, 0, 1});
   if (piece->variant % 2)
      vkCmdDrawIndirect(cmd, input, INDIRECT_OFFSET_B, 1, 0);
   else
      vkCmdDraw(cmd, 3, 1, 0, 0);
}

const struct gpu_buffer *
piece_draw(const struct piece *piece)
{
   struct gpu *gpu = piece->gpu;
   const struct gpu_canvas *canvas =
      gpu_canvas(gpu, &(struct gpu_canvas_info){{SIDE, SIDE},
                                                VK_FORMAT_R8G8B8A8_UNORM,
                                                .is_multisampled = piece->variant == 1,
                                                .has_depth = piece->variant == 2});
   if (piece->variant == 2) {
      VkCommandBuffer secondary = gpu_begin_secondary_pass(gpu, canvas);
      draw_triangle(piece, secondary, canvas);
      CHECK_VK(vkEndCommandBuffer(secondary));
      gpu_begin_pass(
         piece->cmd, canvas,
         &(struct gpu_pass){VK_ATTACHMENT_LOAD_OP_CLEAR,
                            .flags = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT});
      vkCmdExecuteCommands(piece->cmd, 1, &secondary);
   } else {
      gpu_begin_pass(piece->cmd, canvas, GPU_LOAD);
      draw_triangle(piece, piece->cmd, canvas);
   }
   vkCmdEndRendering(piece->cmd);
   gpu_copy_image(piece->cmd, canvas->color, canvas->pixels, GPU_TO_BUFFER);
   return canvas->pixels;
}

const struct gpu_buffer *
piece_blit(const struct piece *piece)
{
   struct gpu *gpu = piece->gpu;
   const struct gpu_image *small = gpu_image(gpu, &(struct gpu_image_info){VK_FORMAT_R32_UINT});
   const struct gpu_image *large = gpu_image(
      gpu,
      &(struct gpu_image_info){VK_FORMAT_R32_UINT, {SIDE, SIDE}, .linear = piece->variant % 2});
   const struct gpu_buffer *result = gpu_buffer(gpu, RESULT_B);

   vkCmdClearColorImage(piece->cmd, small->image, VK_IMAGE_LAYOUT_GENERAL,
                        &(VkClearColorValue){.uint32 = {piece->value}}, 1,
                        &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
   gpu_barrier(piece->cmd);

   const VkImageSubresourceLayers all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
   const VkImageBlit region = {all, {{0}, {1, 1, 1}}, all, {{0}, {SIDE, SIDE, 1}}};
   vkCmdBlitImage(piece->cmd, small->image, VK_IMAGE_LAYOUT_GENERAL, large->image,
                  VK_IMAGE_LAYOUT_GENERAL, 1, &region, VK_FILTER_NEAREST);
   gpu_copy_image(piece->cmd, large, result, GPU_TO_BUFFER);
   return result;
}
