/* SPDX-License-Identifier: MIT */
/* The system calls through which a program reaches a render node. */

/* Each of these would rename or wrap the functions that are defined here. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#undef _FORTIFY_SOURCE

#include "hw/model/kernel/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hw/model/evidence/ledger.h"
#include "hw/model/evidence/stats.h"
#include "hw/model/execute.h"
#include "hw/model/options.h"

#define USAGE_STATUS 2

static void
lock(void)
{
   pthread_mutex_lock(&model_kernel_lock);
}

static void
unlock(void)
{
   pthread_mutex_unlock(&model_kernel_lock);
}

static void
start_child(void)
{
   model_kernel_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
   model_scheduler_forget();
   model_forget_workers();
   model_stats_reset();
}

static void
start_once(void)
{
   if (!model_parse_options(&model_options, getenv("VALK_MODEL") ?: "", "valk-model") ||
       !model_ledger_start())
      exit(USAGE_STATUS);
   if (model_options.stats)
      atexit(model_stats_print_total);
   pthread_atfork(lock, unlock, start_child);
}

void
model_start(void)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;
   pthread_once(&once, start_once);
}

bool
model_is_node(int fd)
{
   lock();
   const bool is_node = model_fd_find(fd, MODEL_FD_NODE);
   unlock();
   return is_node;
}

static int
as_system_call(int result)
{
   if (result >= 0)
      return result;
   errno = -result;
   return -1;
}

static int
open_path(int (*next)(const char *, int, ...), const char *path, int flags, mode_t mode)
{
   if (strcmp(path, MODEL_NODE_PATH) != 0)
      return next(path, flags, mode);

   model_start();
   lock();
   const int result = model_file_open(flags & O_CLOEXEC);
   unlock();
   return as_system_call(result);
}

#define OPEN(name, fortified)                                                       \
   PUBLIC int name(const char *path, int flags, ...)                                \
   {                                                                                \
      va_list arguments;                                                            \
      va_start(arguments, flags);                                                   \
      const mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(arguments, mode_t) : 0; \
      va_end(arguments);                                                            \
      return open_path(MODEL_NEXT(name), path, flags, mode);                        \
   }                                                                                \
   PUBLIC int fortified(const char *path, int flags);                               \
   PUBLIC int fortified(const char *path, int flags)                                \
   {                                                                                \
      return open_path(MODEL_NEXT(name), path, flags, 0);                           \
   }

OPEN(open, __open_2)
OPEN(open64, __open64_2)

PUBLIC int
ioctl(int fd, unsigned long request, ...)
{
   va_list arguments;
   va_start(arguments, request);
   void *argument = va_arg(arguments, void *);
   va_end(arguments);

   if (_IOC_TYPE(request) == DRM_IOCTL_BASE) {
      lock();
      struct model_file *file = model_fd_find(fd, MODEL_FD_NODE);
      int result = 0;
      if (file) {
         file->references++;
         result = model_file_ioctl(file, request, argument);
         model_file_release(file);
      }
      unlock();
      if (file)
         return as_system_call(result);
   }
   return MODEL_NEXT(ioctl)(fd, request, argument);
}

/* The buffer that a node's offset, or a PRIME descriptor, stands for. */
static const struct model_bo *
find_buffer(int fd, uint64_t offset)
{
   const struct model_file *file = model_fd_find(fd, MODEL_FD_NODE);
   if (!file)
      return offset == 0 ? model_fd_find(fd, MODEL_FD_BUFFER) : NULL;

   const struct model_mapping *mapping =
      model_handle_find(&file->mappings, offset >> MODEL_MMAP_SHIFT);
   return mapping && offset % (UINT64_C(1) << MODEL_MMAP_SHIFT) == 0 ? mapping->bo : NULL;
}

/* A pipe can be neither mapped nor sought, so these two look at a descriptor only after failing. */

PUBLIC void *
mmap64(void *where, size_t size_B, int protection, int flags, int fd, off64_t offset)
{
   void *map = MODEL_NEXT(mmap64)(where, size_B, protection, flags, fd, offset);
   if (map != MAP_FAILED || fd < 0)
      return map;

   lock();
   const struct model_bo *bo = find_buffer(fd, offset);
   if (bo)
      map = model_bo_mmap(bo, flags & MAP_FIXED ? where : NULL, size_B, protection);
   unlock();
   return map;
}

PUBLIC void *
mmap(void *where, size_t size_B, int protection, int flags, int fd, off_t offset)
{
   return mmap64(where, size_B, protection, flags, fd, offset);
}

PUBLIC off64_t
lseek64(int fd, off64_t offset, int whence)
{
   off64_t position = MODEL_NEXT(lseek64)(fd, offset, whence);
   if (position >= 0 || offset != 0 || whence == SEEK_CUR)
      return position;

   lock();
   const struct model_bo *bo = model_fd_find(fd, MODEL_FD_BUFFER);
   if (bo)
      position = whence == SEEK_END ? (off64_t)bo->size_B : 0;
   unlock();
   return position;
}

PUBLIC off_t
lseek(int fd, off_t offset, int whence)
{
   return lseek64(fd, offset, whence);
}
