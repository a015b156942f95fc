/* SPDX-License-Identifier: MIT */
/* Given an old size of zero, mremap() copies a shared mapping, and no file descriptor is spent.
 * qemu-user lacks that, so there each buffer has a file, whose first page holds its descriptor. */

#include "hw/model/pages.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

static void *
or_null(void *map)
{
   return map == MAP_FAILED ? NULL : map;
}

static void *
map_shared(void *where, uint64_t size_B, int fd, off_t offset_B)
{
   const int flags =
      MAP_SHARED | MAP_NORESERVE | (fd < 0 ? MAP_ANONYMOUS : 0) | (where ? MAP_FIXED : 0);
   return or_null(mmap(where, size_B, PROT_READ | PROT_WRITE, flags, fd, offset_B));
}

static bool
needs_files(void)
{
   static _Atomic enum {
      UNKNOWN,
      NO,
      YES
   } answer;
   void *page = answer == UNKNOWN ? map_shared(NULL, getpagesize(), -1, 0) : NULL;
   if (page) {
      void *copy = or_null(mremap(page, 0, getpagesize(), MREMAP_MAYMOVE));
      answer = copy ? NO : YES;
      munmap(page, getpagesize());
      if (copy)
         munmap(copy, getpagesize());
   }
   return answer == YES;
}

static int *
descriptor_of(void *pages)
{
   return (int *)((char *)pages - getpagesize());
}

void *
model_pages_create(uint64_t size_B)
{
   if (!needs_files())
      return map_shared(NULL, size_B, -1, 0);

   const int fd = memfd_create("valk-model", MFD_CLOEXEC);
   if (fd < 0)
      return NULL;

   const uint64_t file_B = getpagesize() + size_B;
   int *first = ftruncate(fd, (off_t)file_B) == 0 ? map_shared(NULL, file_B, fd, 0) : NULL;
   if (!first) {
      close(fd);
      return NULL;
   }
   *first = fd;
   return (char *)first + getpagesize();
}

void *
model_pages_share(void *pages, uint64_t size_B, void *where)
{
   if (needs_files())
      return map_shared(where, size_B, *descriptor_of(pages), getpagesize());
   return or_null(mremap(pages, 0, size_B, MREMAP_MAYMOVE | (where ? MREMAP_FIXED : 0), where));
}

void
model_pages_release(void *pages, uint64_t size_B)
{
   munmap(pages, size_B);
   if (needs_files()) {
      close(*descriptor_of(pages));
      munmap(descriptor_of(pages), getpagesize());
   }
}
