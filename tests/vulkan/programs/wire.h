/* SPDX-License-Identifier: MIT */

/* What gpu.py and the server exchange: 32-bit words, and strings of bytes after their length. */

#pragma once

#include <stdio.h>

#include "tests/vulkan/fixture.h"

static inline uint32_t
wire_read_word(void)
{
   uint32_t word;
   CHECK_MSG(fread(&word, sizeof(word), 1, stdin) == 1, "the request is cut off");
   return word;
}

/* The fixture owns the bytes. */
static inline void *
wire_read_bytes(struct gpu *gpu, size_t *size_B)
{
   *size_B = wire_read_word();
   void *bytes = gpu_own(gpu, *size_B, NULL);
   CHECK_MSG(fread(bytes, 1, *size_B, stdin) == *size_B, "the request is cut off");
   return bytes;
}

static inline struct gpu_spirv
wire_read_spirv(struct gpu *gpu)
{
   struct gpu_spirv spirv;
   spirv.words = wire_read_bytes(gpu, &spirv.size_B);
   return spirv;
}

static inline void
wire_write_word(uint32_t word)
{
   fwrite(&word, sizeof(word), 1, stdout);
}

static inline void
wire_write_bytes(const void *bytes, size_t size_B)
{
   wire_write_word(size_B);
   fwrite(bytes, 1, size_B, stdout);
}
