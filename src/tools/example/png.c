/* SPDX-License-Identifier: MIT */

/* The least that PNG allows: one header, one block of unfiltered rows, and the end. */

#include "src/tools/example/png.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
   BITS_PER_CHANNEL = 8,
   COLOUR_TYPE_RGBA = 6,
};

static void
write_chunk(FILE *file, const char type[4], const void *data, uint32_t size_B)
{
   uint32_t length = htobe32(size_B);
   uint32_t crc = htobe32(crc32(crc32(0, (const Bytef *)type, 4), data, size_B));
   fwrite(&length, sizeof(length), 1, file);
   fwrite(type, 4, 1, file);
   fwrite(data, 1, size_B, file);
   fwrite(&crc, sizeof(crc), 1, file);
}

static void *
compress_rows(const uint32_t *rgba, size_t width_px, size_t height_px, uLongf *size_B)
{
   /* Each row opens with its filter type, zero for none. */
   size_t row_B = 1 + 4 * width_px;
   *size_B = compressBound(row_B * height_px);
   uint8_t *rows = calloc(height_px, row_B);
   uint8_t *packed = malloc(*size_B);

   for (size_t y = 0; rows && y < height_px; y++)
      memcpy(rows + y * row_B + 1, rgba + y * width_px, row_B - 1);
   if (!rows || !packed || compress(packed, size_B, rows, row_B * height_px) != Z_OK) {
      free(packed);
      packed = NULL;
   }
   free(rows);
   return packed;
}

bool
png_write(const char *path, const uint32_t *rgba, uint32_t width_px, uint32_t height_px)
{
   uLongf packed_B;
   void *packed = compress_rows(rgba, width_px, height_px, &packed_B);
   FILE *file = packed ? fopen(path, "wb") : NULL;
   if (!file) {
      free(packed);
      return false;
   }

   struct __attribute__((packed)) {
      uint32_t width, height;
      uint8_t depth, colour_type, compression, filter, interlace;
   } header = {htobe32(width_px), htobe32(height_px), BITS_PER_CHANNEL, COLOUR_TYPE_RGBA};

   fputs("\x89PNG\r\n\x1a\n", file);
   write_chunk(file, "IHDR", &header, sizeof(header));
   write_chunk(file, "IDAT", packed, packed_B);
   write_chunk(file, "IEND", "", 0);
   free(packed);

   bool written = !ferror(file);
   return fclose(file) == 0 && written;
}
