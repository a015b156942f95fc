/* SPDX-License-Identifier: MIT */

/* An experiment's GPU memory: two buffers that are handed out from the start and never reused. */

#include <string.h>

#include "util/u_math.h"

#include "src/tools/probe/scene.h"

/* That of a job or a program, which is the most that any descriptor needs. */
#define ALIGNMENT_B 128

/* Zeros follow each program, as they do those of Mesa's bi_pack_valhall(). */
#define CODE_PADDING_B 128

struct arena {
   struct probe_buffer buffer;
   size_t size_B, used_B;
};

static struct arena general = {.size_B = 8 << 20}, code = {.size_B = 1 << 20};

void
probe_memory_init(const struct probe_gpu *gpu)
{
   general.buffer = gpu->allocate(general.size_B, VALK_BO_MAPPED);
   code.buffer = gpu->allocate(code.size_B, VALK_BO_MAPPED | VALK_BO_EXECUTABLE);
}

static struct probe_buffer
take(struct arena *arena, size_t size_B)
{
   const size_t offset_B = align64(arena->used_B, ALIGNMENT_B);
   arena->used_B = offset_B + size_B;
   if (arena->used_B > arena->size_B)
      probe_abandon("the experiment needs too much GPU memory");
   return (struct probe_buffer){arena->buffer.address + offset_B,
                                (char *)arena->buffer.map + offset_B};
}

struct probe_buffer
probe_allocate(size_t size_B)
{
   return take(&general, size_B);
}

uint64_t
probe_upload(const void *bytes, size_t size_B)
{
   const struct probe_buffer buffer = take(&general, size_B);
   memcpy(buffer.map, bytes, size_B);
   return buffer.address;
}

uint64_t
probe_upload_code(const struct probe_form *form)
{
   const size_t size_B = form->word_count * sizeof(*form->words);
   const struct probe_buffer buffer = take(&code, size_B + CODE_PADDING_B);
   memcpy(buffer.map, form->words, size_B);
   return buffer.address;
}

void *
probe_host(uint64_t address)
{
   return (char *)general.buffer.map + (address - general.buffer.address);
}

/* The same words every time, from a xorshift generator. */
void
probe_fill_with_noise(void *bytes, size_t size_B)
{
   uint32_t state = 0x9e3779b9 ^ size_B, *words = bytes;
   for (size_t i = 0; i < size_B / sizeof(*words); i++) {
      state ^= state << 13;
      state ^= state >> 17;
      state ^= state << 5;
      words[i] = state;
   }
}
