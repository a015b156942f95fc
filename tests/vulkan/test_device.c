/* SPDX-License-Identifier: MIT */
/* What the device says of itself, and its memory and objects. */

#include "tests/vulkan/fixture.h"

static const char *const extensions[] = {
   "VK_KHR_8bit_storage",
   "VK_KHR_16bit_storage",
   "VK_KHR_buffer_device_address",
   "VK_KHR_descriptor_update_template",
   "VK_KHR_maintenance1",
   "VK_KHR_maintenance2",
   "VK_KHR_maintenance3",
   "VK_KHR_maintenance4",
   "VK_KHR_pipeline_executable_properties",
   "VK_KHR_push_descriptor",
   "VK_KHR_shader_float16_int8",
   "VK_KHR_shader_float_controls",
   "VK_KHR_shader_integer_dot_product",
   "VK_KHR_shader_subgroup_extended_types",
   "VK_KHR_synchronization2",
   "VK_KHR_timeline_semaphore",
   "VK_KHR_uniform_buffer_standard_layout",
   "VK_KHR_variable_pointers",
   "VK_KHR_vulkan_memory_model",
   "VK_KHR_workgroup_memory_explicit_layout",
   "VK_KHR_zero_initialize_workgroup_memory",
   "VK_EXT_descriptor_indexing",
   "VK_EXT_host_query_reset",
   "VK_EXT_image_robustness",
   "VK_EXT_inline_uniform_block",
   "VK_EXT_pipeline_robustness",
   "VK_EXT_robustness2",
   "VK_EXT_scalar_block_layout",
   "VK_EXT_subgroup_size_control",
};

TEST(promoted_extensions_are_listed_by_name)
{
   struct gpu *gpu = gpu_open(NULL);
   for (size_t i = 0; i < COUNT_OF(extensions); i++)
      CHECK_MSG(gpu_has_extension(gpu, extensions[i]), "%s is missing", extensions[i]);
   gpu_close(gpu);
}

TEST(every_memory_mode_has_its_features)
{
   struct gpu *gpu = gpu_open(NULL);
   VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
   VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                           &v13};
   VkPhysicalDeviceVulkan11Features v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                           &v12};
   VkPhysicalDeviceFeatures2 v10 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
   vkGetPhysicalDeviceFeatures2(gpu->physical, &v10);

   CHECK(v12.bufferDeviceAddress && v10.features.shaderInt64);
   CHECK(v11.variablePointers && v11.variablePointersStorageBuffer);
   CHECK(v12.descriptorIndexing && v12.runtimeDescriptorArray && v13.inlineUniformBlock);
   CHECK(v12.descriptorBindingPartiallyBound && v12.descriptorBindingVariableDescriptorCount);
   CHECK(v12.scalarBlockLayout && v12.uniformBufferStandardLayout);
   CHECK(v11.uniformAndStorageBuffer16BitAccess && v11.storagePushConstant16);
   CHECK(v12.uniformAndStorageBuffer8BitAccess && v12.storagePushConstant8);
   CHECK(v12.shaderInt8 && v10.features.shaderInt16 && v12.shaderFloat16);
   CHECK(v10.features.robustBufferAccess && v13.robustImageAccess);
   CHECK(v12.vulkanMemoryModel && v12.vulkanMemoryModelDeviceScope);
   CHECK(v12.shaderSubgroupExtendedTypes && v13.subgroupSizeControl);
   CHECK(v13.shaderZeroInitializeWorkgroupMemory && v13.shaderIntegerDotProduct);
   CHECK(v12.timelineSemaphore && v12.hostQueryReset && v13.synchronization2 && v13.maintenance4);
   gpu_close(gpu);
}

TEST(properties_are_consistent_and_claim_no_conformance)
{
   struct gpu *gpu = gpu_open(NULL);
   VkPhysicalDeviceVulkan12Properties v12 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
   vkGetPhysicalDeviceProperties2(
      gpu->physical,
      &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v12});

   CHECK_EQ(VK_API_VERSION_MINOR(gpu->properties.apiVersion), 3);
   CHECK_STR(v12.driverName, "Valk");
   CHECK_BYTES(&v12.conformanceVersion, &(VkConformanceVersion){0}, sizeof(VkConformanceVersion));

   CHECK_EQ(v12.denormBehaviorIndependence, VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE);
   CHECK(v12.shaderDenormPreserveFloat16 == v12.shaderDenormPreserveFloat32 &&
         v12.shaderDenormPreserveFloat32 == v12.shaderDenormPreserveFloat64);
   CHECK(v12.shaderDenormFlushToZeroFloat16 == v12.shaderDenormFlushToZeroFloat32 &&
         v12.shaderDenormFlushToZeroFloat32 == v12.shaderDenormFlushToZeroFloat64);
   gpu_close(gpu);
}

TEST(cached_memory_is_flushed_and_invalidated)
{
   struct gpu *gpu = gpu_open(NULL);
   VkPhysicalDeviceMemoryProperties types;
   vkGetPhysicalDeviceMemoryProperties(gpu->physical, &types);
   CHECK(types.memoryTypes[0].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
   CHECK(types.memoryTypes[1].propertyFlags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT);

   const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 256,
                                    .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                             VK_BUFFER_USAGE_TRANSFER_DST_BIT};
   VkBuffer buffer = GPU_CREATE(gpu, Buffer, &info);
   VkMappedMemoryRange range = {VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, .offset = 64,
                                .size = VK_WHOLE_SIZE};
   CHECK_VK(vkAllocateMemory(
      gpu->device, &(VkMemoryAllocateInfo){VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, 256, 1},
      NULL, &range.memory));
   CHECK_VK(vkBindBufferMemory(gpu->device, buffer, range.memory, 0));

   uint32_t *words;
   CHECK_VK(vkMapMemory(gpu->device, range.memory, 64, 128, 0, (void **)&words));
   words[0] = 77;

   /* What is not yet flushed outlives the mapping. */
   vkUnmapMemory(gpu->device, range.memory);
   CHECK_VK(vkMapMemory(gpu->device, range.memory, 64, 128, 0, (void **)&words));
   CHECK_VK(vkFlushMappedMemoryRanges(gpu->device, 1, &range));
   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdCopyBuffer(cmd, buffer, buffer, 1, &(VkBufferCopy){64, 188, 4});
   gpu_finish(gpu, cmd);

   /* A flush must leave alone what only the GPU has written. */
   CHECK_VK(vkFlushMappedMemoryRanges(gpu->device, 1, &range));
   CHECK_VK(vkInvalidateMappedMemoryRanges(gpu->device, 1, &range));
   CHECK_EQ(words[31], 77);

   vkFreeMemory(gpu->device, range.memory, NULL);
   gpu_close(gpu);
}

TEST(what_is_too_large_is_refused_and_the_device_goes_on)
{
   struct gpu *gpu = gpu_open(NULL);
   VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, UINT64_MAX - 100};
   CHECK_EQ(vkAllocateMemory(gpu->device, &memory, NULL, &(VkDeviceMemory){0}),
            VK_ERROR_OUT_OF_DEVICE_MEMORY);

   const VkImageCreateInfo image = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = VK_FORMAT_R32G32B32A32_UINT,
      .extent = {16384, 16384, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_STORAGE_BIT,
   };
   CHECK_EQ(vkCreateImage(gpu->device, &image, NULL, &(VkImage){0}), VK_ERROR_OUT_OF_DEVICE_MEMORY);
   CHECK_CONTAINS(gpu->messages, "maxResourceSize");

   struct gpu_buffer *buffer = gpu_buffer(gpu, 4);
   VkCommandBuffer cmd = gpu_begin(gpu);
   vkCmdFillBuffer(cmd, buffer->buffer, 0, VK_WHOLE_SIZE, 5);
   gpu_finish(gpu, cmd);
   CHECK_WORDS(buffer, 5);
   gpu_close(gpu);
}
