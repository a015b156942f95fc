/* SPDX-License-Identifier: MIT */

#include "src/tools/capture/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Not a FILE, whose buffer a forked child would write out a second time. */
static struct {
   int fd;
   struct capture_header header;
   uint64_t flushed_B;
   size_t pending_B;
   char pending[1 << 16];
} output = {.fd = -1};

void
capture_fail(const char *action)
{
   fprintf(stderr, "valk-capture: cannot %s: %s; the capture ends here\n", action, strerror(errno));
   capture_forget();
}

void
capture_forget(void)
{
   const int fd = output.fd;
   output.fd = -1;
   if (fd >= 0)
      close(fd);
}

bool
capture_is_writing(void)
{
   return output.fd >= 0;
}

static void
write_at(uint64_t offset_B, const char *bytes, size_t size_B)
{
   for (size_t done_B = 0; done_B < size_B && capture_is_writing();) {
      const ssize_t written_B =
         pwrite(output.fd, bytes + done_B, size_B - done_B, (off_t)(offset_B + done_B));
      if (written_B > 0)
         done_B += written_B;
      else if (errno != EINTR)
         capture_fail("write the file");
   }
}

static void
flush(void)
{
   write_at(output.flushed_B, output.pending, output.pending_B);
   output.flushed_B += output.pending_B;
   output.pending_B = 0;
}

static void
append(const void *bytes, size_t size_B)
{
   if (size_B > sizeof(output.pending) - output.pending_B)
      flush();

   if (size_B > sizeof(output.pending)) {
      write_at(output.flushed_B, bytes, size_B);
      output.flushed_B += size_B;
   } else {
      memcpy(output.pending + output.pending_B, bytes, size_B);
      output.pending_B += size_B;
   }
}

void
capture_write(struct capture_record record, const void *data)
{
   record.data_checksum = data ? util_hash_crc32(data, record.size_B) : 0;
   record.checksum = capture_checksum(&record);
   append(&record, sizeof(record));
   if (data)
      append(data, record.size_B);
}

/* The records reach the disk before the header that counts them. */
void
capture_commit(bool durably)
{
   flush();
   if (durably)
      fdatasync(output.fd);

   output.header.length_B = output.flushed_B;
   output.header.checksum = capture_checksum(&output.header);
   write_at(0, (const char *)&output.header, sizeof(output.header));
   if (durably)
      fdatasync(output.fd);
}

void
capture_open(const char *path, uint32_t gpu_id, uint64_t core_mask)
{
   output.fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
   if (output.fd >= 0 &&
       (flock(output.fd, LOCK_EX | LOCK_NB) != 0 || lseek(output.fd, 0, SEEK_END) != 0)) {
      char own[PATH_MAX];
      snprintf(own, sizeof(own), "%s.%d", path, getpid());
      capture_forget();
      output.fd = open(own, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
      fprintf(stderr, "valk-capture: another process has %s, so this one writes %s\n", path, own);
   }
   if (output.fd < 0) {
      capture_fail("create the file");
      return;
   }

   output.header =
      (struct capture_header){.version = CAPTURE_VERSION, .gpu_id = gpu_id, .core_mask = core_mask};
   memcpy(output.header.magic, CAPTURE_MAGIC, sizeof(output.header.magic));
   output.flushed_B = sizeof(output.header);
   output.pending_B = 0;
   capture_commit(false);
}
