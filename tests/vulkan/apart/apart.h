/* SPDX-License-Identifier: MIT */
/* For tests of shaders that are compiled apart from each other and from their state. */

#pragma once

#include "tests/vulkan/drawing.h"

#define AT_POINT   "void main() { point(gl_VertexIndex, 0); }"
#define SHOW_VALUE "VARYING(uint) OUT(uint) void main() { color = value; }"

static const char show_elements[] =
   "layout(location = 0) in uint divided; layout(location = 1) in uint plain; VARYING(uint)"
   "WORDS(0, words) void main() {"
   "   point(gl_InstanceIndex - gl_BaseInstance, 0); value = words[100] * divided + plain;"
   "}";

#define RGBA8 VK_FORMAT_R8G8B8A8_UNORM

#define BLENDING(...)                                                                 \
   (&(VkPipelineColorBlendStateCreateInfo){                                           \
      VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1, \
      __VA_ARGS__})
#define ADDING(source, destination)                                        \
   (&(VkPipelineColorBlendAttachmentState){true, VK_BLEND_FACTOR_##source, \
                                           VK_BLEND_FACTOR_##destination, .colorWriteMask = 0xf})
#define EXCLUSIVE_OR \
   BLENDING(.logicOpEnable = true, VK_LOGIC_OP_XOR, .pAttachments = ADDING(ONE, ZERO))

static inline struct gpu_canvas *
row_of(struct gpu *gpu, uint32_t pixels, VkFormat format)
{
   return gpu_canvas(gpu, &(struct gpu_canvas_info){{pixels, 1}, format});
}

static inline VkCommandBuffer
begin_painting(struct gpu *gpu, const struct gpu_canvas *canvas, const struct gpu_painter *painter)
{
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_pass(cmd, canvas, GPU_CLEAR);
   gpu_use(cmd, painter);
   return cmd;
}

static inline const struct gpu_buffer *
finish_painting(struct gpu *gpu, VkCommandBuffer cmd, const struct gpu_canvas *canvas)
{
   vkCmdEndRendering(cmd);
   return gpu_finish_canvas(gpu, cmd, canvas);
}
