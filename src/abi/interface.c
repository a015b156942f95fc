/* SPDX-License-Identifier: MIT */

#include "src/abi/interface.h"

#include <stdlib.h>
#include <string.h>
#include <valk/valk.h>

#include "util/macros.h"

int
valk_find_uniform(const struct valk_uniform_map *map, struct valk_uniform word)
{
   for (uint32_t i = 0; i < map->count; i++) {
      if (memcmp(&map->words[i], &word, sizeof(word)) == 0)
         return (int)i;
   }
   return -1;
}

int
valk_add_uniform(struct valk_uniform_map *map, struct valk_uniform word, uint32_t limit)
{
   const int index = valk_find_uniform(map, word);
   if (index >= 0 || map->count >= limit)
      return index;

   map->words[map->count] = word;
   return (int)map->count++;
}

uint32_t
valk_count_vec4s(const struct valk_uniform_map *map)
{
   uint32_t count = 0;
   for (uint32_t i = 0; i < map->count; i++)
      count += map->words[i].source == VALK_UNIFORM_UBO_VEC4;
   return count;
}

uint32_t
valk_bindings_below(const struct valk_set_map *set, uint32_t number)
{
   if (set->numbers == NULL || (number < set->binding_count && set->numbers[number] == number))
      return MIN2(number, set->binding_count);

   uint32_t low = 0, high = set->binding_count;
   while (low < high) {
      const uint32_t middle = low + (high - low) / 2;
      if (set->numbers[middle] < number)
         low = middle + 1;
      else
         high = middle;
   }
   return low;
}

uint32_t
valk_binding_index(const struct valk_set_map *set, uint32_t number)
{
   const uint32_t index = valk_bindings_below(set, number);
   const bool is_absent =
      set->numbers != NULL && index < set->binding_count && set->numbers[index] != number;
   return is_absent ? set->binding_count : index;
}

enum valk_slot_kind
valk_slot_kind_of(uint32_t type)
{
   switch (type) {
   case VALK_DESCRIPTOR_SAMPLER:
      return VALK_SLOT_SAMPLER;
   case VALK_DESCRIPTOR_COMBINED_IMAGE_SAMPLER:
      return VALK_SLOT_TEXTURE_SAMPLER;
   case VALK_DESCRIPTOR_SAMPLED_IMAGE:
   case VALK_DESCRIPTOR_STORAGE_IMAGE:
   case VALK_DESCRIPTOR_UNIFORM_TEXEL_BUFFER:
   case VALK_DESCRIPTOR_STORAGE_TEXEL_BUFFER:
   case VALK_DESCRIPTOR_INPUT_ATTACHMENT:
      return VALK_SLOT_TEXTURE;
   case VALK_DESCRIPTOR_UNIFORM_BUFFER:
   case VALK_DESCRIPTOR_STORAGE_BUFFER:
   case VALK_DESCRIPTOR_ACCELERATION_STRUCTURE:
      return VALK_SLOT_BUFFER;
   case VALK_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC:
   case VALK_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC:
      return VALK_SLOT_DYNAMIC_BUFFER;
   case VALK_DESCRIPTOR_INLINE_UNIFORM_BLOCK:
      return VALK_SLOT_INLINE_BLOCK;
   default:
      return VALK_SLOT_UNUSED;
   }
}

uint32_t
valk_slots_of(const struct valk_binding_map *binding, uint32_t count)
{
   const enum valk_slot_kind kind = binding->kind;
   if (kind == VALK_SLOT_UNUSED || kind == VALK_SLOT_DYNAMIC_BUFFER)
      return 0;
   if (kind == VALK_SLOT_INLINE_BLOCK)
      return 1 + DIV_ROUND_UP(count, G57_DESCRIPTOR_SIZE_B);
   return count * valk_slot_stride(binding);
}

void
valk_place_binding(struct valk_binding_map *binding, uint32_t *slots, uint32_t *dynamic_slots)
{
   if (binding->kind == VALK_SLOT_DYNAMIC_BUFFER) {
      binding->first_slot = *dynamic_slots;
      *dynamic_slots += binding->count;
   } else {
      binding->first_slot = *slots;
      *slots += valk_slots_of(binding, binding->count);
   }
}
