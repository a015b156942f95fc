/* SPDX-License-Identifier: MIT */
/*
 * VK_EXT_descriptor_buffer. A set in such a buffer is the same resource table as any other, so the
 * hardware reads the program's descriptors where they lie.
 */

#include "src/vulkan/resource/descriptor_set.h"
#include "src/vulkan/resource/view.h"
#include "valk_entrypoints.h"
#include "vk_format.h"

VKAPI_ATTR void VKAPI_CALL
valk_GetDescriptorSetLayoutSizeEXT(VkDevice device, VkDescriptorSetLayout layout,
                                   VkDeviceSize *size_B)
{
   *size_B =
      (VkDeviceSize)valk_descriptor_layout_from_handle(layout)->slot_count * G57_DESCRIPTOR_SIZE_B;
}

VKAPI_ATTR void VKAPI_CALL
valk_GetDescriptorSetLayoutBindingOffsetEXT(VkDevice device, VkDescriptorSetLayout handle,
                                            uint32_t number, VkDeviceSize *offset_B)
{
   VK_FROM_HANDLE(valk_descriptor_layout, layout, handle);
   const uint32_t index = valk_bindings_below(&layout->map, number);
   if (index == layout->map.binding_count) {
      valk_GetDescriptorSetLayoutSizeEXT(device, handle, offset_B);
      return;
   }

   const struct valk_binding_map *map = &layout->map.bindings[index];
   *offset_B = map->kind == VALK_SLOT_DYNAMIC_BUFFER
                  ? layout->inline_blocks[map->first_slot].address
                  : (VkDeviceSize)map->first_slot * G57_DESCRIPTOR_SIZE_B;
}

static bool
is_null(const VkDescriptorAddressInfoEXT *info)
{
   return info == NULL || info->address == 0;
}

static void
get_buffer(void *slot, const VkDescriptorAddressInfoEXT *info, uint32_t alignment_B)
{
   valk_pack_buffer(slot, is_null(info) ? (struct valk_buffer_range){0}
                                        : (struct valk_buffer_range){
                                             info->address, align64(info->range, alignment_B)});
}

static void
get_texel_buffer(void *slot, const VkDescriptorAddressInfoEXT *info)
{
   if (is_null(info))
      valk_pack_null_texel_buffer(slot);
   else
      valk_pack_texel_buffer(slot, info->address,
                             info->range / vk_format_get_blocksize(info->format), info->format);
}

/* The members of `data` that are for one kind of descriptor are all pointers to the same type. */
VKAPI_ATTR void VKAPI_CALL
valk_GetDescriptorEXT(VkDevice device, const VkDescriptorGetInfoEXT *info, size_t size_B,
                      void *slots)
{
   const VkDescriptorDataEXT data = info->data;
   switch (info->type) {
   case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
      get_buffer(slots, data.pUniformBuffer, G57_UBO_ALIGNMENT_B);
      break;
   case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
      get_buffer(slots, data.pStorageBuffer, 1);
      break;
   case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
   case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      get_texel_buffer(slots, data.pUniformTexelBuffer);
      break;
   case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
      valk_pack_structure(slots, data.accelerationStructure);
      break;
   case VK_DESCRIPTOR_TYPE_SAMPLER:
      valk_pack_image(slots, info->type, 1, &(VkDescriptorImageInfo){*data.pSampler});
      break;
   default:
      valk_pack_image(slots, info->type,
                      DIV_ROUND_UP(size_B, VALK_PLANE_SLOTS * G57_DESCRIPTOR_SIZE_B),
                      data.pSampledImage ?: &(VkDescriptorImageInfo){0});
      break;
   }
}
