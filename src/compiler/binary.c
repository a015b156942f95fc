/* SPDX-License-Identifier: MIT */
/* What can be asked of a binary, and its form as a file: docs/compiler.md has the layout. */

#include "src/compiler/compiler.h"
#include "src/compiler/diagnostic.h"
#include "util/crc32.h"

#define FILE_VERSION 1

static const char file_magic[8] = VALK_BINARY_MAGIC;

struct file_header {
   char magic[8];
   uint32_t version;
   uint32_t checksum;
};

void
valk_binary_destroy(struct valk_binary *binary)
{
   free(binary);
}

const void *
valk_binary_code(const struct valk_binary *binary, size_t *size)
{
   *size = binary->info.code_size_B;
   return binary->image;
}

int
valk_binary_statistic(const struct valk_binary *binary, size_t index,
                      struct valk_statistic *statistic)
{
   const struct valk_binary_info *info = &binary->info;
   const struct valk_code_statistics *code = &info->code.statistics;
   const struct valk_statistic all[] = {
      {"Code Size", "Bytes of machine code, with the padding for prefetch", info->code_size_B,
       true},
      {"Instructions", "Instructions in the code", code->instructions, true},
      {"Load/store messages", "Instructions for the load/store unit", code->load_store_messages,
       true},
      {"Registers", "Registers for each thread; above 32, half as many run", info->code.registers,
       true},
      {"Uniform words", "Words of the FAU that the driver fills", info->uniforms.count, true},
      {"Shared bytes", "Workgroup storage for each workgroup", info->shared_B, true},
      {"Scratch bytes", "Arrays and spills for each thread", info->code.scratch_B, true},
      {"Loops", "Loops that were not unrolled", code->loops, true},
      {"Spills", "Stores of registers to scratch", code->spills, true},
      {"Fills", "Loads of registers from scratch", code->fills, true},
      {"Estimated cycles", "Of the busiest unit, with each instruction run once", code->cycles,
       false},
   };

   if (index >= ARRAY_SIZE(all))
      return 0;
   *statistic = all[index];
   return 1;
}

char *
valk_binary_disassemble(const struct valk_binary *binary)
{
   char *text = NULL;
   size_t size_B;
   FILE *out = open_memstream(&text, &size_B);
   if (out == NULL)
      return NULL;

   valk_backend_disassemble(out, binary->image, binary->info.code_size_B);
   if (fclose(out) == 0)
      return text;
   free(text);
   return NULL;
}

size_t
valk_binary_serialize(const struct valk_binary *binary, void *data, size_t capacity)
{
   const size_t body_B = sizeof(*binary) + binary->info.image_size_B;
   struct file_header header = {.version = FILE_VERSION};

   if (data != NULL && capacity >= sizeof(header) + body_B) {
      memcpy(header.magic, file_magic, sizeof(file_magic));
      header.checksum = util_hash_crc32(binary, body_B);
      memcpy(data, &header, sizeof(header));
      memcpy((uint8_t *)data + sizeof(header), binary, body_B);
   }
   return sizeof(header) + body_B;
}

static bool
is_consistent(const struct valk_binary_info *info, size_t image_B)
{
   if (info->image_size_B != image_B || info->constants_offset_B > image_B ||
       info->code_size_B > info->constants_offset_B || info->code_size_B % 8 != 0 ||
       info->uniforms.count > G57_FAU_WORDS || info->table_mask >> VALK_TABLE_COUNT != 0)
      return false;

   for (uint32_t i = 0; i < info->uniforms.count; i++) {
      if (info->uniforms.words[i].table >= VALK_TABLE_COUNT)
         return false;
   }
   return true;
}

enum valk_status
valk_binary_deserialize(const void *data, size_t size, struct valk_binary **binary,
                        struct valk_diagnostic *diagnostic)
{
   struct file_header header;
   *binary = NULL;
   if (size < sizeof(header) || memcmp(data, file_magic, sizeof(file_magic)) != 0)
      return valk_diagnose(diagnostic, VALK_ERROR_CORRUPT, "binary", "this is not a Valk binary");

   memcpy(&header, data, sizeof(header));
   if (header.version != FILE_VERSION) {
      return valk_diagnose(diagnostic, VALK_ERROR_CORRUPT, "binary",
                           "the binary has version %u, and this Valk reads version %u",
                           header.version, FILE_VERSION);
   }

   const size_t body_B = size - sizeof(header);
   struct valk_binary *copy = malloc(MAX2(body_B, sizeof(*copy)));
   if (copy == NULL)
      return valk_diagnose(diagnostic, VALK_ERROR_OUT_OF_MEMORY, "memory", "out of memory");

   memcpy(copy, (const uint8_t *)data + sizeof(header), body_B);
   if (body_B < sizeof(*copy) || util_hash_crc32(copy, body_B) != header.checksum ||
       !is_consistent(&copy->info, body_B - sizeof(*copy))) {
      free(copy);
      return valk_diagnose(diagnostic, VALK_ERROR_CORRUPT, "binary",
                           "the binary is damaged or cut off");
   }

   *binary = copy;
   return VALK_OK;
}
