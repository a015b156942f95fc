/* SPDX-License-Identifier: MIT */
/* Writing and copying descriptors. hw/g57/descriptors.h has the rules for each kind of slot. */

#include "src/vulkan/resource/descriptor_set.h"

#include "src/vulkan/resource/buffer.h"
#include "src/vulkan/resource/sampler.h"
#include "src/vulkan/resource/view.h"
#include "valk_entrypoints.h"
#include "vk_acceleration_structure.h"
#include "vk_descriptor_update_template.h"
#include "vk_util.h"

#define PLANE_B ((size_t)VALK_PLANE_SLOTS * G57_DESCRIPTOR_SIZE_B)

/* A descriptor, or a byte of an inline block. */
struct cursor {
   const struct valk_descriptor_table *table;
   uint32_t binding; /* its index in the layout */
   uint32_t element;
};

/* A template or a copy may start at a binding of no descriptors, which the layout leaves out. */
static struct cursor
cursor_at(const struct valk_descriptor_table *table, uint32_t binding_number, uint32_t element)
{
   return (struct cursor){table, valk_bindings_below(&table->layout->map, binding_number), element};
}

/* An update runs on into the next binding (Vulkan 1.3, "Consecutive Binding Updates"). */
static const struct valk_binding_map *
settle(struct cursor *cursor)
{
   const struct valk_binding_map *bindings = cursor->table->layout->map.bindings;
   while (cursor->element >= bindings[cursor->binding].count)
      cursor->element -= bindings[cursor->binding++].count;
   return &bindings[cursor->binding];
}

static uint8_t *
locate(struct cursor *cursor)
{
   const struct valk_binding_map *map = settle(cursor);
   if (map->kind == VALK_SLOT_DYNAMIC_BUFFER)
      return (uint8_t *)&cursor->table->dynamic_buffers[map->first_slot + cursor->element];

   uint8_t *first = cursor->table->slots + (size_t)map->first_slot * G57_DESCRIPTOR_SIZE_B;
   if (map->kind == VALK_SLOT_INLINE_BLOCK)
      return first + G57_DESCRIPTOR_SIZE_B + cursor->element;
   return first + (size_t)cursor->element * valk_slot_stride(map) * G57_DESCRIPTOR_SIZE_B;
}

static bool
has_immutable_sampler(const struct cursor *cursor)
{
   return cursor->table->layout->immutable_samplers[cursor->binding] != NULL;
}

static size_t
element_size_B(const struct valk_binding_map *map)
{
   if (map->kind == VALK_SLOT_INLINE_BLOCK)
      return 1;
   if (map->kind == VALK_SLOT_DYNAMIC_BUFFER)
      return sizeof(struct valk_buffer_range);
   return (size_t)valk_slot_stride(map) * G57_DESCRIPTOR_SIZE_B;
}

static void
mirror(struct cursor *cursor, const uint8_t *slot)
{
   const struct valk_descriptor_table *table = cursor->table;
   const struct valk_binding_map *map = settle(cursor);
   if (table->mirror != NULL && map->kind != VALK_SLOT_DYNAMIC_BUFFER)
      memcpy(table->mirror + (slot - table->slots), slot, element_size_B(map));
}

void
valk_pack_buffer(void *slot, struct valk_buffer_range range)
{
   pan_cast_and_pack(slot, BUFFER, cfg)
   {
      cfg.address = range.address;
      cfg.size = range.size_B;
   }
}

void
valk_pack_structure(void *slot, uint64_t address)
{
   valk_pack_buffer(slot, (struct valk_buffer_range){address});
}

static void
write_sampler(uint8_t *element, bool is_combined, uint32_t plane_count,
              const struct valk_sampler_state *sampler)
{
   uint8_t *slot = element + (is_combined ? G57_DESCRIPTOR_SIZE_B : 0);
   memcpy(slot, &sampler->descriptor, G57_DESCRIPTOR_SIZE_B);
   for (uint32_t plane = 1; plane < plane_count; plane++)
      memcpy(slot + plane * PLANE_B, &sampler->chroma_descriptor, G57_DESCRIPTOR_SIZE_B);
}

void
valk_write_immutable_samplers(const struct valk_descriptor_table *table, uint32_t slot_count)
{
   for (uint32_t binding = 0; binding < table->layout->map.binding_count; binding++) {
      const struct valk_binding_map *map = &table->layout->map.bindings[binding];
      const struct valk_sampler_state *samplers = table->layout->immutable_samplers[binding];

      for (uint32_t i = 0; samplers != NULL && i < map->count; i++) {
         const uint32_t slot = map->first_slot + i * valk_slot_stride(map);
         if (slot < slot_count)
            write_sampler(table->slots + (size_t)slot * G57_DESCRIPTOR_SIZE_B,
                          map->kind == VALK_SLOT_TEXTURE_SAMPLER, 1 + map->chroma_planes,
                          &samplers[i]);
      }
   }
}

static struct valk_buffer_range
range_of(const VkDescriptorBufferInfo *info, bool is_uniform)
{
   VK_FROM_HANDLE(valk_buffer, buffer, info->buffer);
   if (buffer == NULL)
      return (struct valk_buffer_range){0};

   const uint64_t size_B = vk_buffer_range(&buffer->vk, info->offset, info->range);
   return (struct valk_buffer_range){buffer->address + info->offset,
                                     align64(size_B, is_uniform ? G57_UBO_ALIGNMENT_B : 1)};
}

static void
write_texture(uint8_t *slot, const struct valk_textures *textures, bool is_storage)
{
   if (textures == NULL)
      memset(slot, 0, G57_DESCRIPTOR_SIZE_B);
   else
      memcpy(slot, is_storage ? &textures->storage.descriptor : &textures->sampled.descriptor,
             G57_DESCRIPTOR_SIZE_B);
}

void
valk_pack_image(void *slots, VkDescriptorType type, uint32_t plane_count,
                const VkDescriptorImageInfo *info)
{
   for (uint32_t plane = 0; type != VK_DESCRIPTOR_TYPE_SAMPLER && plane < plane_count; plane++) {
      VK_FROM_HANDLE(valk_image_view, view, info->imageView);
      write_texture((uint8_t *)slots + plane * PLANE_B, view != NULL ? &view->planes[plane] : NULL,
                    type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
   }

   const bool is_combined = type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
   if ((is_combined || type == VK_DESCRIPTOR_TYPE_SAMPLER) && info->sampler != VK_NULL_HANDLE)
      write_sampler(slots, is_combined, plane_count,
                    &valk_sampler_from_handle(info->sampler)->state);
}

static void
write_image(struct cursor *cursor, uint8_t *slot, VkDescriptorType type, VkDescriptorImageInfo info)
{
   const uint32_t plane_count = 1 + settle(cursor)->chroma_planes;
   if (has_immutable_sampler(cursor))
      info.sampler = VK_NULL_HANDLE;
   valk_pack_image(slot, type, plane_count, &info);
}

static void
write_one(struct cursor *cursor, VkDescriptorType type, const void *info)
{
   uint8_t *slot = locate(cursor);

   switch (type) {
   case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
   case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
      valk_pack_buffer(slot, range_of(info, type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER));
      break;
   case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
   case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
      *(struct valk_buffer_range *)slot =
         range_of(info, type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC);
      break;
   case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
   case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: {
      VK_FROM_HANDLE(valk_buffer_view, view, *(const VkBufferView *)info);
      if (view != NULL)
         memcpy(slot, &view->descriptor, sizeof(view->descriptor));
      else
         valk_pack_null_texel_buffer(slot);
      break;
   }
   case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR: {
      VK_FROM_HANDLE(vk_acceleration_structure, structure,
                     *(const VkAccelerationStructureKHR *)info);
      valk_pack_structure(slot,
                          structure != NULL ? vk_acceleration_structure_get_va(structure) : 0);
      break;
   }
   case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK:
      *slot = *(const uint8_t *)info;
      break;
   default:
      write_image(cursor, slot, type, *(const VkDescriptorImageInfo *)info);
      break;
   }
   mirror(cursor, slot);
}

static void
write_many(struct cursor cursor, VkDescriptorType type, uint32_t count, const void *infos,
           size_t stride_B)
{
   if (type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK)
      stride_B = 1;
   for (uint32_t i = 0; i < count; i++, cursor.element++)
      write_one(&cursor, type, (const uint8_t *)infos + i * stride_B);
}

void
valk_write_descriptors(const struct valk_descriptor_table *table, const VkWriteDescriptorSet *write)
{
   const struct cursor cursor = cursor_at(table, write->dstBinding, write->dstArrayElement);
   const VkDescriptorType type = write->descriptorType;
   const enum valk_slot_kind kind = valk_slot_kind_of(type);
   const uint32_t count = write->descriptorCount;

   if (type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) {
      const VkWriteDescriptorSetAccelerationStructureKHR *list =
         vk_find_struct_const(write->pNext, WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR);
      write_many(cursor, type, count, list->pAccelerationStructures,
                 sizeof(*list->pAccelerationStructures));
   } else if (kind == VALK_SLOT_BUFFER || kind == VALK_SLOT_DYNAMIC_BUFFER) {
      write_many(cursor, type, count, write->pBufferInfo, sizeof(*write->pBufferInfo));
   } else if (kind == VALK_SLOT_INLINE_BLOCK) {
      const VkWriteDescriptorSetInlineUniformBlock *block =
         vk_find_struct_const(write->pNext, WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
      write_many(cursor, type, count, block->pData, 1);
   } else if (type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
              type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER) {
      write_many(cursor, type, count, write->pTexelBufferView, sizeof(*write->pTexelBufferView));
   } else {
      write_many(cursor, type, count, write->pImageInfo, sizeof(*write->pImageInfo));
   }
}

void
valk_write_template(const struct valk_descriptor_table *table,
                    const struct vk_descriptor_update_template *template, const void *data)
{
   for (uint32_t i = 0; i < template->entry_count; i++) {
      const struct vk_descriptor_template_entry *entry = &template->entries[i];
      write_many(cursor_at(table, entry->binding, entry->array_element), entry->type,
                 entry->array_count, (const uint8_t *)data + entry->offset, entry->stride);
   }
}

/* An immutable sampler stays as it is. */
static void
copy_one(struct cursor *to, struct cursor *from)
{
   uint8_t *slot = locate(to);
   const uint8_t *source = locate(from);
   const struct valk_binding_map *map = settle(to);

   if (!has_immutable_sampler(to)) {
      memcpy(slot, source, element_size_B(map));
   } else if (map->kind == VALK_SLOT_TEXTURE_SAMPLER) {
      const uint32_t last_plane = MIN2(map->chroma_planes, settle(from)->chroma_planes);
      for (uint32_t plane = 0; plane <= last_plane; plane++)
         memcpy(slot + plane * PLANE_B, source + plane * PLANE_B, G57_DESCRIPTOR_SIZE_B);
   }
   mirror(to, slot);
}

static void
copy_descriptors(const VkCopyDescriptorSet *copy)
{
   struct cursor from = cursor_at(&valk_descriptor_set_from_handle(copy->srcSet)->table,
                                  copy->srcBinding, copy->srcArrayElement);
   struct cursor to = cursor_at(&valk_descriptor_set_from_handle(copy->dstSet)->table,
                                copy->dstBinding, copy->dstArrayElement);

   for (uint32_t i = 0; i < copy->descriptorCount; i++, from.element++, to.element++)
      copy_one(&to, &from);
}

VKAPI_ATTR void VKAPI_CALL
valk_UpdateDescriptorSets(VkDevice device, uint32_t write_count, const VkWriteDescriptorSet *writes,
                          uint32_t copy_count, const VkCopyDescriptorSet *copies)
{
   for (uint32_t i = 0; i < write_count; i++)
      valk_write_descriptors(&valk_descriptor_set_from_handle(writes[i].dstSet)->table, &writes[i]);
   for (uint32_t i = 0; i < copy_count; i++)
      copy_descriptors(&copies[i]);
}

VKAPI_ATTR void VKAPI_CALL
valk_UpdateDescriptorSetWithTemplate(VkDevice device, VkDescriptorSet set,
                                     VkDescriptorUpdateTemplate template, const void *data)
{
   valk_write_template(&valk_descriptor_set_from_handle(set)->table,
                       vk_descriptor_update_template_from_handle(template), data);
}
