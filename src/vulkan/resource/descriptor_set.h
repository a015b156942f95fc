/* SPDX-License-Identifier: MIT */

#pragma once

#include "src/vulkan/resource/descriptor_layout.h"
#include "src/vulkan/resource/descriptor_memory.h"

struct vk_descriptor_update_template;

/* Where the descriptors of a set, or pushed ones, are written. */
struct valk_descriptor_table {
   const struct valk_descriptor_layout *layout;
   uint8_t *slots;
   struct valk_buffer_range *dynamic_buffers;

   /* The GPU's slots, if `slots` is only the host's copy and each write must reach both. */
   uint8_t *mirror;
};

struct valk_descriptor_set {
   struct vk_object_base base;
   struct list_head link;
   struct valk_descriptor_table table;
   struct valk_descriptor_cell cell;
   struct valk_buffer_range dynamic_buffers[];
};

VK_DEFINE_NONDISP_HANDLE_CASTS(valk_descriptor_set, base, VkDescriptorSet,
                               VK_OBJECT_TYPE_DESCRIPTOR_SET)

/* Shaders read only the address, which is 0 for a null descriptor. */
void valk_pack_structure(void *slot, uint64_t address);

void valk_pack_buffer(void *slot, struct valk_buffer_range range);

/* An image, a sampler or both, as the slots of `plane_count` planes. Either handle may be null. */
void valk_pack_image(void *slots, VkDescriptorType type, uint32_t plane_count,
                     const VkDescriptorImageInfo *info);

/* Writes the immutable samplers that lie in the first `slot_count` slots. */
void valk_write_immutable_samplers(const struct valk_descriptor_table *table, uint32_t slot_count);

void valk_write_descriptors(const struct valk_descriptor_table *table,
                            const VkWriteDescriptorSet *write);
void valk_write_template(const struct valk_descriptor_table *table,
                         const struct vk_descriptor_update_template *template, const void *data);
