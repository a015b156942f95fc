/* SPDX-License-Identifier: MIT */
/* The driver's side of the FAU. */

#include "src/compiler/compiler.h"

static uint32_t
read_word(const void *data, size_t size_B, uint32_t offset_B)
{
   uint32_t word = 0;
   if ((size_t)offset_B + sizeof(word) <= size_B)
      memcpy(&word, (const uint8_t *)data + offset_B, sizeof(word));
   return word;
}

void
valk_write_uniforms(const struct valk_uniform_map *map, const struct valk_uniform_values *values,
                    uint32_t *words)
{
   for (uint32_t i = 0; i < map->count; i++) {
      const struct valk_uniform word = map->words[i];
      if (word.source == VALK_UNIFORM_PUSH_CONSTANT)
         words[i] = read_word(values->push_constants, VALK_MAX_PUSH_CONSTANTS_B, word.offset_B);
      else if (word.source == VALK_UNIFORM_SYSTEM_VALUE)
         words[i] = read_word(values->system, sizeof(*values->system), word.offset_B);
      else
         words[i] = read_word(values->tables[word.table].data, values->tables[word.table].size_B,
                              word.offset_B);
   }
}

int
valk_find_system_value(const struct valk_uniform_map *map, uint32_t offset_B)
{
   for (uint32_t i = 0; i < map->count; i++) {
      if (map->words[i].source == VALK_UNIFORM_SYSTEM_VALUE && map->words[i].offset_B == offset_B)
         return (int)i;
   }
   return -1;
}
