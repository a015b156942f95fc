/* SPDX-License-Identifier: MIT */

#include "src/abi/uniforms.h"

#include "util/macros.h"

static uint32_t
read_table(const struct valk_uniform_values *values, unsigned table, uint32_t offset_B)
{
   uint32_t word = 0;
   if ((size_t)offset_B + sizeof(word) <= values->tables[table].size_B)
      memcpy(&word, (const uint8_t *)values->tables[table].data + offset_B, sizeof(word));
   return word;
}

/* Only an invalid module reads beyond the push constants. */
static enum valk_uniform_source
source_of(struct valk_uniform word)
{
   const bool is_beyond = word.source == VALK_UNIFORM_PUSH_CONSTANT &&
                          word.offset_B > VALK_MAX_PUSH_CONSTANTS_B - sizeof(uint32_t);
   return is_beyond ? VALK_UNIFORM_FROM_GPU : word.source;
}

/* Returns where the list ends. */
static uint8_t
list_words(struct valk_uniform_writer *writer, uint8_t start, uint32_t sources)
{
   for (uint32_t i = writer->vec4_words; i < writer->map->count; i++) {
      if (sources & BITFIELD_BIT(source_of(writer->map->words[i])))
         writer->order[start++] = i;
   }
   return start;
}

void
valk_uniform_writer_init(struct valk_uniform_writer *writer, const struct valk_uniform_map *map)
{
   *writer = (struct valk_uniform_writer){map, valk_count_vec4s(map) * VALK_VEC4_WORDS};
   writer->pushed_end = list_words(writer, 0, BITFIELD_BIT(VALK_UNIFORM_PUSH_CONSTANT));
   writer->system_end =
      list_words(writer, writer->pushed_end, BITFIELD_BIT(VALK_UNIFORM_SYSTEM_VALUE));
   writer->end = list_words(
      writer, writer->system_end,
      ~(BITFIELD_BIT(VALK_UNIFORM_PUSH_CONSTANT) | BITFIELD_BIT(VALK_UNIFORM_SYSTEM_VALUE)));
}

/* A vec4 that its buffer ends in is read whole: robustUniformBufferAccessSizeAlignment is a vec4.
 */
static void
write_vec4s(const struct valk_uniform_writer *writer, const struct valk_uniform_values *values,
            uint32_t *restrict words)
{
   uint32_t size_B = 0, address = 0, last_descriptor = UINT32_MAX;
   const struct valk_uniform *sources = writer->map->words;
   for (size_t i = 0, end = writer->vec4_words; i < end; i += VALK_VEC4_WORDS) {
      const struct valk_uniform word = sources[i];
      const uint32_t descriptor = (uint32_t)word.table << 16 | word.slot;
      if (descriptor != last_descriptor) {
         const uint32_t start_B = word.slot * G57_DESCRIPTOR_SIZE_B;
         size_B = read_table(values, word.table, start_B + 4 * G57_BUFFER_SIZE.word);
         address = read_table(values, word.table, start_B + 4 * G57_BUFFER_ADDRESS.word);
         last_descriptor = descriptor;
      }

      const uint32_t offset_B = word.vec4 * VALK_VEC4_B;
      memset(&words[i], 0, VALK_VEC4_B);
      words[i] = offset_B < size_B ? address + offset_B : 0;
   }
}

void
valk_write_uniforms(const struct valk_uniform_writer *writer,
                    const struct valk_uniform_values *values, uint32_t *restrict words)
{
   write_vec4s(writer, values, words);
   valk_write_push_constants(writer, values->push_constants, words);

   const struct valk_uniform *sources = writer->map->words;
   const uint8_t *system = (const uint8_t *)values->system;
   for (size_t n = writer->pushed_end, end = writer->system_end; n < end; n++)
      memcpy(&words[writer->order[n]], system + sources[writer->order[n]].offset_B, sizeof(*words));

   for (size_t n = writer->system_end, end = writer->end; n < end; n++) {
      const struct valk_uniform word = sources[writer->order[n]];
      words[writer->order[n]] = word.source == VALK_UNIFORM_CONSTANT ? word.constant
                                : word.source == VALK_UNIFORM_TABLE
                                   ? read_table(values, word.table, word.offset_B)
                                   : 0;
   }
}

int
valk_find_system_value(const struct valk_uniform_map *map, uint32_t offset_B)
{
   return valk_find_uniform(
      map, (struct valk_uniform){.source = VALK_UNIFORM_SYSTEM_VALUE, .offset_B = offset_B});
}
