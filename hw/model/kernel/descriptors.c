/* SPDX-License-Identifier: MIT */
/* The program gets the reading end of a pipe. Its inode identifies every duplicate, poll() works on
 * it as on a sync file, and the other end tells the model when the last duplicate has been closed.
 */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hw/model/host.h"
#include "hw/model/kernel/device.h"

struct descriptor {
   struct list_head link;
   enum model_fd_kind kind;
   void *object;
   ino_t inode;
   int writing_end;
   bool is_readable;
};

static struct list_head descriptors = {&descriptors, &descriptors};

static void
release(enum model_fd_kind kind, void *object)
{
   switch (kind) {
   case MODEL_FD_NODE:
      model_file_release(object);
      break;
   case MODEL_FD_BUFFER:
      model_bo_release(object);
      break;
   case MODEL_FD_SYNCOBJ:
      model_syncobj_release(object);
      break;
   case MODEL_FD_SYNC_FILE:
      model_fence_assign(&(struct model_fence *){object}, NULL);
      break;
   }
}

static bool
is_closed(const struct descriptor *descriptor)
{
   struct pollfd end = {.fd = descriptor->writing_end};
   return poll(&end, 1, 0) > 0;
}

static void
release_closed(void)
{
   list_for_each_entry_safe(struct descriptor, descriptor, &descriptors, link) {
      if (is_closed(descriptor)) {
         list_del(&descriptor->link);
         close(descriptor->writing_end);
         release(descriptor->kind, descriptor->object);
         free(descriptor);
      }
   }
}

int
model_fd_create(enum model_fd_kind kind, void *object, bool close_on_exec)
{
   release_closed();

   int ends[2];
   struct stat status;
   if (pipe2(ends, O_CLOEXEC) != 0 || fstat(ends[0], &status) != 0) {
      const int error = errno;
      release(kind, object);
      return -error;
   }
   if (!close_on_exec)
      fcntl(ends[0], F_SETFD, 0);

   struct descriptor *descriptor = model_must_have(malloc(sizeof(*descriptor)));
   *descriptor = (struct descriptor){
      .kind = kind, .object = object, .inode = status.st_ino, .writing_end = ends[1]};
   list_add(&descriptor->link, &descriptors);
   model_fd_signal_sync_files();
   return ends[0];
}

void *
model_fd_find(int fd, enum model_fd_kind kind)
{
   struct stat status;
   if (list_is_empty(&descriptors) || fstat(fd, &status) != 0 || !S_ISFIFO(status.st_mode))
      return NULL;

   list_for_each_entry(struct descriptor, descriptor, &descriptors, link) {
      if (descriptor->inode == status.st_ino && descriptor->kind == kind)
         return descriptor->object;
   }
   return NULL;
}

void
model_fd_signal_sync_files(void)
{
   list_for_each_entry(struct descriptor, descriptor, &descriptors, link) {
      if (descriptor->kind == MODEL_FD_SYNC_FILE && !descriptor->is_readable &&
          ((struct model_fence *)descriptor->object)->is_signalled)
         descriptor->is_readable =
            is_closed(descriptor) || write(descriptor->writing_end, "", 1) == 1;
   }
}
