/* SPDX-License-Identifier: MIT */

#include "src/tools/replay/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATUS_REFUSED 2

static const char *open_path;

void
replay_refuse(const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   fprintf(stderr, "valk-replay: %s: ", open_path);
   vfprintf(stderr, format, arguments);
   fputc('\n', stderr);
   va_end(arguments);
   exit(STATUS_REFUSED);
}

static uint64_t
map_file(struct replay_reader *reader)
{
   struct stat status;
   const int fd = open(open_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
   if (fd < 0 || fstat(fd, &status) != 0)
      replay_refuse("%s", strerror(errno));
   if (!S_ISREG(status.st_mode))
      replay_refuse("it is not a regular file");
   if (status.st_size == 0)
      replay_refuse("it is empty, as a capture is if the program never used the GPU");

   reader->bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
   if (reader->bytes == MAP_FAILED)
      replay_refuse("%s", strerror(errno));
   close(fd);
   return status.st_size;
}

static void
check_header(const struct capture_header *header, uint64_t file_B)
{
   if (memcmp(header->magic, CAPTURE_MAGIC, MIN2(file_B, sizeof(header->magic))) != 0)
      replay_refuse("it is not a capture; valk-run --capture makes one");
   if (file_B < sizeof(*header))
      replay_refuse("it is cut off within its header");
   if (header->version != CAPTURE_VERSION)
      replay_refuse("it has version %u, and this program reads version %u", header->version,
                    CAPTURE_VERSION);
   if (header->checksum != capture_checksum(header) || header->length_B < sizeof(*header))
      replay_refuse("its header is damaged");
   if (file_B < header->length_B)
      replay_refuse("it is cut off after %" PRIu64 " of its %" PRIu64 " bytes", file_B,
                    header->length_B);
}

static void
check_record(const struct replay_reader *reader)
{
   const uint64_t left_B = reader->header.length_B - reader->offset_B;
   const uint8_t *bytes = reader->bytes + reader->offset_B;
   struct capture_record record = {0};
   memcpy(&record, bytes, MIN2(left_B, sizeof(record)));

   const uint32_t data_B = capture_data_B(&record);
   if (record.checksum != capture_checksum(&record) || left_B < sizeof(record) + (uint64_t)data_B ||
       (data_B && record.data_checksum != util_hash_crc32(bytes + sizeof(record), data_B)) ||
       record.kind < CAPTURE_CREATE || record.kind > CAPTURE_END)
      replay_refuse("the record at byte %" PRIu64 " is damaged", reader->offset_B);
}

void
replay_open(struct replay_reader *reader, const char *path)
{
   open_path = path;
   *reader = (struct replay_reader){.offset_B = sizeof(reader->header)};
   const uint64_t file_B = map_file(reader);
   memcpy(&reader->header, reader->bytes, MIN2(file_B, sizeof(reader->header)));
   check_header(&reader->header, file_B);

   struct capture_record record;
   const uint8_t *data;
   for (struct replay_reader ahead = *reader; ahead.offset_B < ahead.header.length_B;) {
      check_record(&ahead);
      replay_next(&ahead, &record, &data);
   }
}

bool
replay_next(struct replay_reader *reader, struct capture_record *record, const uint8_t **data)
{
   if (reader->offset_B == reader->header.length_B)
      return false;

   memcpy(record, reader->bytes + reader->offset_B, sizeof(*record));
   *data = reader->bytes + reader->offset_B + sizeof(*record);
   reader->offset_B += sizeof(*record) + capture_data_B(record);
   return true;
}
