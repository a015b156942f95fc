/* SPDX-License-Identifier: MIT */
/* The system calls through which a program reaches the kernel. */

/* Each of these would rename or wrap the functions that are defined here. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#undef _FORTIFY_SOURCE

#include "hw/model/kernel/preload.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/sync_file.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "drm-uapi/dma-buf.h"

#include "hw/model/evidence/ledger.h"
#include "hw/model/evidence/stats.h"
#include "hw/model/execute.h"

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

/* For tests/bench/frames, which counts a program's frames one by one. */
PUBLIC void valk_model_print_total(void);

void
valk_model_print_total(void)
{
   lock();
   model_stats_print_total();
   unlock();
}

static void
close_and_flush(struct model_file *file)
{
   model_file_close(file);
   for (unsigned slot = 0; slot < MODEL_JOB_SLOTS; slot++)
      model_fence_wait(&file->default_context.last_fences[slot], INT64_MAX);
}

/*
 * Linux closes a dying process's files from the highest descriptor down (task_work_run). Without
 * contexts, each waits for its chains (drm_sched_entity_flush), which by then have lost the buffers
 * that they did not list. With contexts they are cancelled, and nothing is left to show.
 */
__attribute__((destructor)) static void
close_files_at_exit(void)
{
   if (model_kernel_has(PANFROST_MINOR_CONTEXTS))
      return;

   struct dirent **entries = NULL;
   lock();
   int count =
      model_scheduler_is_busy() ? scandir("/proc/self/fd", &entries, NULL, versionsort) : 0;
   while (count-- > 0) {
      const int fd = (int)strtol(entries[count]->d_name, NULL, 10);
      const bool is_the_programs = (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
      struct model_file *file = is_the_programs ? model_fd_find(fd, MODEL_FD_GPU) : NULL;
      if (file)
         close_and_flush(file);
      free(entries[count]);
   }
   unlock();
   free(entries);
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
   const struct model_node *node = model_node_at(path);
   if (!node)
      return next(path, flags, mode);

   lock();
   const int result = model_file_open(node->kind, flags);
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

static int
node_ioctl(int fd, unsigned long request, void *argument)
{
   struct model_file *file = model_fd_find_file(fd);
   if (!file)
      return -ENOTTY;

   file->references++;
   const int result = model_file_ioctl(file, request, argument);
   model_file_release(file);
   return result;
}

static const struct {
   unsigned type;
   int (*answer)(int fd, unsigned long request, void *argument);
} ioctl_handlers[] = {
   [MODEL_FD_GPU] = {DRM_IOCTL_BASE, node_ioctl},
   [MODEL_FD_DISPLAY] = {DRM_IOCTL_BASE, node_ioctl},
   [MODEL_FD_SYNC_FILE] = {SYNC_IOC_MAGIC, model_sync_file_ioctl},
   [MODEL_FD_DMA_BUF] = {DMA_BUF_BASE, model_dma_buf_ioctl},
};

PUBLIC int
ioctl(int fd, unsigned long request, ...)
{
   va_list arguments;
   va_start(arguments, request);
   void *argument = va_arg(arguments, void *);
   va_end(arguments);

   const enum model_fd_kind kind = model_fd_kind(fd);
   if (kind >= ARRAY_SIZE(ioctl_handlers) || !ioctl_handlers[kind].answer ||
       ioctl_handlers[kind].type != _IOC_TYPE(request))
      return MODEL_NEXT(ioctl)(fd, request, argument);
   if (!argument && _IOC_SIZE(request))
      return as_system_call(-EFAULT);

   /* The kernel takes 32 bits, and some callers extend the sign. */
   lock();
   model_stats_add_ioctl();
   const int result = ioctl_handlers[kind].answer(fd, (uint32_t)request, argument);
   unlock();
   return as_system_call(result);
}

/* The pages that an offset into a node stands for, or -1. */
static int
find_pages(int fd, uint64_t offset, uint64_t size_B)
{
   const struct model_file *file = model_fd_find_file(fd);
   const struct model_bo *bo = file ? model_bo_find(file, offset >> MODEL_MMAP_SHIFT) : NULL;
   return bo && (uint32_t)offset == 0 ? model_bo_cpu_pages(bo, size_B) : -1;
}

static void *
map_dma_buf(void *where, size_t size_B, int protection, int flags, int dma_buf, off64_t offset)
{
   const int pages = model_dma_buf_pages(dma_buf);
   void *map = MAP_FAILED;
   if (pages < 0 || offset + size_B > (uint64_t)lseek64(pages, 0, SEEK_END))
      errno = EINVAL;
   else
      map = mmap64(where, size_B, protection, flags, pages, offset);
   if (pages >= 0)
      close(pages);
   return map;
}

/* Pipes and sockets can be neither mapped nor sought, so these look at a descriptor after failing.
 */

PUBLIC void *
mmap64(void *where, size_t size_B, int protection, int flags, int fd, off64_t offset)
{
   void *map = MODEL_NEXT(mmap64)(where, size_B, protection, flags, fd, offset);
   const int error = errno;
   const enum model_fd_kind kind = map == MAP_FAILED ? model_fd_kind(fd) : MODEL_FD_OTHER;
   errno = error;
   if (kind == MODEL_FD_OTHER)
      return map;

   lock();
   const int pages = find_pages(fd, offset, size_B);
   if (kind == MODEL_FD_DMA_BUF)
      map = map_dma_buf(where, size_B, protection, flags, fd, offset);
   else if (pages >= 0)
      map = mmap64(where, size_B, protection, flags, pages, 0);
   else
      errno = EINVAL;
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
   if (position >= 0 || errno != ESPIPE || offset != 0 || whence == SEEK_CUR ||
       model_fd_kind(fd) != MODEL_FD_DMA_BUF)
      return position;

   lock();
   const int pages = model_dma_buf_pages(fd);
   position = pages < 0 ? as_system_call(pages) : lseek64(pages, 0, whence);
   if (pages >= 0)
      close(pages);
   unlock();
   return position;
}

PUBLIC off_t
lseek(int fd, off_t offset, int whence)
{
   return lseek64(fd, offset, whence);
}
