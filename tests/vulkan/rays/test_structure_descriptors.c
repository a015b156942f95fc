/* SPDX-License-Identifier: MIT */
/* Each way of handing a shader an acceleration structure. A ray's length tells which it got. */

#include "tests/vulkan/rays/scene.h"

#define TYPE  VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR
#define COUNT 3

static const char glsl[] =
   "#extension GL_EXT_ray_query : require\n"
   "#extension GL_EXT_buffer_reference : require\n"
   "THREADS(1) layout(binding = 0) uniform accelerationStructureEXT tops[3];"
   "layout(buffer_reference) buffer Lengths { uint at[]; };"
   "layout(push_constant) uniform P { Lengths lengths; };"
   "void main() {"
   "   rayQueryEXT query;"
   "   rayQueryInitializeEXT(query, tops[ID], 0, 0xff, vec3(0), 0, vec3(0, 0, 1), 100);"
   "   while (rayQueryProceedEXT(query)) {}"
   "   bool hits = rayQueryGetIntersectionTypeEXT(query, true) != 0;"
   "   lengths.at[ID] = hits ? uint(round(rayQueryGetIntersectionTEXT(query, true))) : 99;"
   "}";

struct fixture {
   struct gpu *gpu;
   VkDescriptorSetLayout set_layout;
   VkPipelineLayout layout;
   VkCommandBuffer cmd;

   /* A wall at 5, a null descriptor, and a wall at 7. */
   VkAccelerationStructureKHR handles[COUNT];
   VkDeviceAddress addresses[COUNT];
};

static VkWriteDescriptorSet
write_of(const struct fixture *f, VkDescriptorSet set)
{
   VkWriteDescriptorSetAccelerationStructureKHR *list = gpu_own(f->gpu, sizeof(*list), NULL);
   *list = (VkWriteDescriptorSetAccelerationStructureKHR){
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, NULL, COUNT, f->handles};
   return (VkWriteDescriptorSet){VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, list, set,
                                 .descriptorCount = COUNT, .descriptorType = TYPE};
}

static void
bind_set(const struct fixture *f, VkDescriptorSet set)
{
   vkCmdBindDescriptorSets(f->cmd, VK_PIPELINE_BIND_POINT_COMPUTE, f->layout, 0, 1, &set, 0, NULL);
}

static void
by_a_copy(const struct fixture *f)
{
   const VkDescriptorSet set = scene_set(f->gpu, f->set_layout);
   const VkWriteDescriptorSet write = write_of(f, scene_set(f->gpu, f->set_layout));
   const VkCopyDescriptorSet copy = {VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, .srcSet = write.dstSet,
                                     .dstSet = set, .descriptorCount = COUNT};
   vkUpdateDescriptorSets(f->gpu->device, 1, &write, 1, &copy);
   bind_set(f, set);
}

static void
by_a_template(const struct fixture *f)
{
   const VkDescriptorUpdateTemplateEntry entry = {0, 0, COUNT, TYPE, 0, sizeof(f->handles[0])};
   const VkDescriptorUpdateTemplateCreateInfo info = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, .descriptorUpdateEntryCount = 1,
      .pDescriptorUpdateEntries = &entry, .descriptorSetLayout = f->set_layout};
   const VkDescriptorSet set = scene_set(f->gpu, f->set_layout);
   vkUpdateDescriptorSetWithTemplate(
      f->gpu->device, set, GPU_CREATE(f->gpu, DescriptorUpdateTemplate, &info), f->handles);
   bind_set(f, set);
}

static void
by_a_push(const struct fixture *f)
{
   const VkWriteDescriptorSet write = write_of(f, VK_NULL_HANDLE);
   GPU_PROC(f->gpu, vkCmdPushDescriptorSetKHR)(f->cmd, VK_PIPELINE_BIND_POINT_COMPUTE, f->layout, 0,
                                               1, &write);
}

static void
by_a_buffer(const struct fixture *f)
{
   VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
   vkGetPhysicalDeviceProperties2(
      f->gpu->physical,
      &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes});
   const size_t size_B = sizes.accelerationStructureDescriptorSize;

   const VkBufferUsageFlags usage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
   const struct gpu_buffer *buffer = gpu_buffer_for(f->gpu, COUNT * size_B, usage);
   for (size_t i = 0; i < COUNT; i++) {
      const VkDescriptorGetInfoEXT info = {VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT,
                                           NULL,
                                           TYPE,
                                           {.accelerationStructure = f->addresses[i]}};
      GPU_PROC(f->gpu, vkGetDescriptorEXT)(f->gpu->device, &info, size_B,
                                           buffer->bytes + i * size_B);
   }

   const VkDescriptorBufferBindingInfoEXT binding = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, NULL, buffer->address, usage};
   GPU_PROC(f->gpu, vkCmdBindDescriptorBuffersEXT)(f->cmd, 1, &binding);
   GPU_PROC(f->gpu, vkCmdSetDescriptorBufferOffsetsEXT)
   (f->cmd, VK_PIPELINE_BIND_POINT_COMPUTE, f->layout, 0, 1, &(uint32_t){0}, &(VkDeviceSize){0});
}

static const struct way {
   const char *name;
   void (*bind)(const struct fixture *f);
   VkDescriptorSetLayoutCreateFlags layout_flags;
   VkPipelineCreateFlags pipeline_flags;
} ways[] = {
   {"a_copy", by_a_copy},
   {"a_template", by_a_template},
   {"a_push", by_a_push, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR},
   {"a_buffer", by_a_buffer, VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT,
    VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT},
};

static struct fixture
set_up(const struct way *way)
{
   VkPhysicalDeviceRayQueryFeaturesKHR queries = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR, NULL, true};
   VkPhysicalDeviceDescriptorBufferFeaturesEXT buffers = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT, &queries, true};
   struct gpu *gpu = scene_open(&(struct gpu_options){
      .null_descriptors = true,
      .extensions = {VK_KHR_RAY_QUERY_EXTENSION_NAME, VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME},
      .next = &buffers});

   struct fixture f = {gpu};
   const struct scene_structure *wall =
      scene_triangles(gpu, (float[]){-1, -1, 0, 2, -1, 0, -1, 2, 0}, 1, VK_GEOMETRY_OPAQUE_BIT_KHR);
   for (unsigned i = 0; i < COUNT; i += 2) {
      const VkAccelerationStructureInstanceKHR instance =
         scene_instance(wall, 0, 0, (float)(5 + i));
      const struct scene_structure *top = scene_instances(gpu, &instance, 1);
      f.handles[i] = top->handle;
      f.addresses[i] = top->address;
   }

   const VkDescriptorSetLayoutBinding binding = {0, TYPE, COUNT, VK_SHADER_STAGE_COMPUTE_BIT};
   f.set_layout = GPU_CREATE(
      gpu, DescriptorSetLayout,
      &(VkDescriptorSetLayoutCreateInfo){VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL,
                                         way->layout_flags, 1, &binding});
   f.layout = gpu_pipeline_layout(gpu, 1, &f.set_layout);
   f.cmd = gpu_begin(gpu);
   return f;
}

TEST_EACH(structures_and_null_descriptors_arrive_by, ways)
{
   const struct fixture f = set_up(row);
   const struct gpu_buffer *lengths = gpu_buffer(f.gpu, sizeof(uint32_t[COUNT]));
   const struct gpu_kernel *kernel =
      gpu_kernel(f.gpu, &(struct gpu_kernel_info){gpu_compile(f.gpu, glsl), .layout = f.layout,
                                                  .flags = row->pipeline_flags});

   vkCmdBindPipeline(f.cmd, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
   vkCmdPushConstants(f.cmd, f.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(lengths->address),
                      &lengths->address);
   row->bind(&f);
   vkCmdDispatch(f.cmd, COUNT, 1, 1);
   gpu_finish(f.gpu, f.cmd);
   CHECK_WORDS(lengths, 5, 99, 7);
   gpu_close(f.gpu);
}
