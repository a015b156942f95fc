/* SPDX-License-Identifier: MIT */
/* The driver's side of the FAU: filling in the words that a map asks for. */

#pragma once

#include <string.h>

#include "src/abi/binary.h"

/* A descriptor table as the host sees it. Words past its end read as zero. */
struct valk_table_view {
   const void *data;
   size_t size_B;
};

struct valk_uniform_values {
   const void *push_constants; /* VALK_MAX_PUSH_CONSTANTS_B bytes */
   const struct valk_system_values *system;
   const struct valk_table_view *tables; /* VALK_TABLE_COUNT */
};

/* A map's words by their source, so that most are copied without a branch. */
struct valk_uniform_writer {
   const struct valk_uniform_map *map;
   uint8_t vec4_words;

   /* The words after the vec4s: push constants, system values, and the rest. */
   uint8_t pushed_end, system_end, end;
   uint8_t order[G57_FAU_WORDS];
};

void valk_uniform_writer_init(struct valk_uniform_writer *writer,
                              const struct valk_uniform_map *map);

/* Writes the map's words. They go stale when any of `values` changes. */
void valk_write_uniforms(const struct valk_uniform_writer *writer,
                         const struct valk_uniform_values *values, uint32_t *words);

/* Writes only the words that are push constants. */
static inline void
valk_write_push_constants(const struct valk_uniform_writer *writer, const void *push_constants,
                          uint32_t *restrict words)
{
   for (size_t n = 0, end = writer->pushed_end; n < end; n++) {
      const size_t i = writer->order[n];
      memcpy(&words[i], (const uint8_t *)push_constants + writer->map->words[i].offset_B,
             sizeof(*words));
   }
}

/* Whether that would change nothing. */
static inline bool
valk_holds_push_constants(const struct valk_uniform_writer *writer, const void *push_constants,
                          const uint32_t *words)
{
   for (size_t n = 0; n < writer->pushed_end; n++) {
      const size_t i = writer->order[n];
      if (memcmp(&words[i], (const uint8_t *)push_constants + writer->map->words[i].offset_B,
                 sizeof(*words)) != 0)
         return false;
   }
   return true;
}

/* For a FAU's few words, this is quicker than a call to memcpy. */
static inline void
valk_copy_words(uint32_t *to, const uint32_t *from, size_t count)
{
   size_t i = 0;
   for (; i + VALK_VEC4_WORDS <= count; i += VALK_VEC4_WORDS)
      memcpy(&to[i], &from[i], VALK_VEC4_B);
   for (; i < count; i++)
      to[i] = from[i];
}
