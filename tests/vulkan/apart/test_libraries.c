/* SPDX-License-Identifier: MIT */
/* Pipeline libraries that know only a part of their pipeline, and binaries of shader objects. */

#include "tests/vulkan/apart/apart.h"

static VkPipelineLayout
independent_layout(struct gpu *gpu, VkDescriptorSetLayout first, VkDescriptorSetLayout second)
{
   const VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL,
                                            VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT, 2,
                                            (VkDescriptorSetLayout[]){first, second}};
   return GPU_CREATE(gpu, PipelineLayout, &info);
}

static VkDescriptorSetLayout
dynamic_buffers_for(struct gpu *gpu, VkShaderStageFlags stage)
{
   const VkDescriptorSetLayoutBinding bindings[] = {
      {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1, stage},
      {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 1, stage}};
   return GPU_CREATE(gpu, DescriptorSetLayout,
                     &(VkDescriptorSetLayoutCreateInfo){
                        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0, 2, bindings});
}

static VkDescriptorSet
dynamic_set(struct gpu *gpu, VkDescriptorSetLayout layout, uint32_t first_word)
{
   const VkDescriptorBufferInfo range = {gpu_counting_buffer(gpu, 256, first_word)->buffer, 0, 16};
   VkDescriptorSet set = gpu_set(gpu, layout, 0);
   gpu_write(gpu, (struct gpu_slot){set, 0}, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, &range);
   gpu_write(gpu, (struct gpu_slot){set, 1}, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, &range);
   return set;
}

#define DYNAMIC_BUFFERS(number)                                    \
   "layout(set = " #number ", binding = 0) uniform U { uint u; };" \
   "layout(set = " #number ", binding = 1) readonly buffer S { uint s[]; };"

static const struct {
   const char *name;
   VkPipelineCreateFlags flags;
} links[] = {
   {"a_fast_link"},
   {"an_optimised_link", VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT},
};

/* Neither library knows the other's set, so each takes its own dynamic buffers to be the first. */
TEST_EACH(both_stages_have_dynamic_buffers_in_independent_sets_after, links)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = row_of(gpu, 3, VK_FORMAT_R32_UINT);
   const VkDescriptorSetLayout sets[] = {dynamic_buffers_for(gpu, VK_SHADER_STAGE_VERTEX_BIT),
                                         dynamic_buffers_for(gpu, VK_SHADER_STAGE_FRAGMENT_BIT)};
   const struct gpu_graphics_info info = {
      {gpu_compile_stage(
          gpu, "vert",
          DYNAMIC_BUFFERS(0) "layout(location = 0) flat out uint value;"
                             "void main() {"
                             "   gl_Position = vec4((gl_VertexIndex - 1) / 1.5, 0, 0, 1);"
                             "   gl_PointSize = 1; value = u + s[gl_VertexIndex];"
                             "}"),
       gpu_compile_stage(gpu, "frag",
                         DYNAMIC_BUFFERS(1) "layout(location = 0) flat in uint value;"
                                            "layout(location = 0) out uint color; void main() {"
                                            "   color = value << 16 | u + s[uint(gl_FragCoord.x)];"
                                            "}")},
      .extent = canvas->info.extent,
      .colors = {canvas->info.format},
   };

   VkGraphicsPipelineCreateInfo whole = *gpu_describe_pipeline(gpu, &info);
   VkPipeline libraries[GPU_PART_COUNT];
   whole.flags = VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT;
   for (enum gpu_part part = 0; part < GPU_PART_COUNT; part++) {
      whole.layout = part == GPU_VERTEX_SHADER ? independent_layout(gpu, sets[0], VK_NULL_HANDLE)
                                               : independent_layout(gpu, VK_NULL_HANDLE, sets[1]);
      libraries[part] = gpu_library(gpu, &whole, part);
   }
   whole.flags = row->flags;
   whole.layout = independent_layout(gpu, sets[0], sets[1]);
   const struct gpu_painter painter = {gpu_link(gpu, &whole, libraries)};

   const VkDescriptorSet both[] = {dynamic_set(gpu, sets[0], 1000),
                                   dynamic_set(gpu, sets[1], 2000)};
   VkCommandBuffer cmd = begin_painting(gpu, canvas, &painter);
   vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, whole.layout, 0, 2, both, 4,
                           (uint32_t[]){0, 256, 512, 768});
   vkCmdDraw(cmd, 1, 1, 0, 0);
   for (uint32_t set = 0; set < 2; set++) {
      vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, whole.layout, set, 1,
                              &both[set], 2, (uint32_t[]){256, 256});
      vkCmdDraw(cmd, 1, 1, 1 + set, 0);
   }
   CHECK_WORDS(finish_painting(gpu, cmd, canvas), 2064 << 16 | 4320, 2129 << 16 | 4321,
               2130 << 16 | 4130);
   gpu_close(gpu);
}

/* The libraries know no attachment. The last part comes with the link, and not as a library. */
TEST_EACH(the_fragment_output_may_come_with, links)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = row_of(gpu, 2, VK_FORMAT_R32_UINT);
   const struct gpu_painter *original =
      gpu_painter(gpu, canvas,
                  &(struct gpu_painter_info){
                     AT_POINT, "OUT(uint) void main() { color = 6; }", {.blending = EXCLUSIVE_OR}});

   VkGraphicsPipelineCreateInfo whole = *gpu_describe_pipeline(gpu, &original->info);
   VkPipeline libraries[GPU_FRAGMENT_OUTPUT];
   whole.flags = VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT;
   for (enum gpu_part part = 0; part < COUNT_OF(libraries); part++)
      libraries[part] = gpu_library(gpu, &whole, part);

   const VkGraphicsPipelineLibraryCreateInfoEXT output = {
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, (void *)whole.pNext,
      VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT};
   whole.pNext = &(VkPipelineLibraryCreateInfoKHR){
      VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, &output, COUNT_OF(libraries), libraries};
   whole.flags = row->flags;
   whole.stageCount = 0;

   const struct gpu_painter painter = {gpu_create_pipeline(gpu, VK_NULL_HANDLE, &whole)};
   VkCommandBuffer cmd = begin_painting(gpu, canvas, &painter);
   vkCmdDraw(cmd, 2, 1, 0, 0);
   vkCmdDraw(cmd, 1, 1, 0, 0);
   CHECK_WORDS(finish_painting(gpu, cmd, canvas), 0, 6);
   gpu_close(gpu);
}

static VkResult
try_binary(struct gpu *gpu, const struct gpu_painter *painter, unsigned stage,
           struct gpu_bytes binary)
{
   const VkShaderCreateInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
      .stage = stage == 0 ? VK_SHADER_STAGE_VERTEX_BIT : VK_SHADER_STAGE_FRAGMENT_BIT,
      .nextStage = stage == 0 ? VK_SHADER_STAGE_FRAGMENT_BIT : 0,
      .codeType = VK_SHADER_CODE_TYPE_BINARY_EXT,
      .codeSize = binary.size_B,
      .pCode = binary.data,
      .setLayoutCount = 1,
      .pSetLayouts = &painter->set_layout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &gpu_painter_push_range,
   };
   VkShaderEXT shader;
   const VkResult result = GPU_PROC(gpu, vkCreateShadersEXT)(gpu->device, 1, &info, NULL, &shader);
   GPU_PROC(gpu, vkDestroyShaderEXT)(gpu->device, shader, NULL);
   return result;
}

TEST(a_shader_binary_is_the_same_after_a_round_trip_and_is_refused_if_damaged)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_painter *compiled = gpu_painter(
      gpu, row_of(gpu, 1, VK_FORMAT_R32_UINT),
      &(struct gpu_painter_info){show_elements, SHOW_VALUE, .build = GPU_SEPARATE_OBJECTS});
   struct gpu_graphics_info info = compiled->info;
   info.build = GPU_BINARY_OBJECTS;
   const struct gpu_painter *loaded = gpu_rebuild(gpu, compiled, &info);

   for (unsigned stage = 0; stage < 2; stage++) {
      const struct gpu_bytes first = gpu_shader_binary(gpu, compiled->shaders[stage]);
      const struct gpu_bytes second = gpu_shader_binary(gpu, loaded->shaders[stage]);
      CHECK_EQ(second.size_B, first.size_B);
      CHECK_BYTES(second.data, first.data, first.size_B);

      CHECK_VK(try_binary(gpu, compiled, stage, first));
      CHECK_EQ(try_binary(gpu, compiled, stage, (struct gpu_bytes){first.data, first.size_B - 1}),
               VK_INCOMPATIBLE_SHADER_BINARY_EXT);
      first.data[first.size_B / 2] ^= 1;
      CHECK_EQ(try_binary(gpu, compiled, stage, first), VK_INCOMPATIBLE_SHADER_BINARY_EXT);
   }
   gpu_close(gpu);
}
