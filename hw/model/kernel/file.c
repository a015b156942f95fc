/* SPDX-License-Identifier: MIT */
/* An open render node, and its ioctls. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "hw/model/host.h"
#include "hw/model/kernel/device.h"

pthread_mutex_t model_kernel_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

int
model_file_open(bool close_on_exec)
{
   struct model_space *space = model_space_create();
   if (!space)
      return -ENOMEM;

   struct model_file *file = model_must_have(malloc(sizeof(*file)));
   *file = (struct model_file){.references = 1, .space = space};
   return model_fd_create(MODEL_FD_NODE, file, close_on_exec);
}

void
model_file_release(struct model_file *file)
{
   if (--file->references)
      return;

   util_dynarray_foreach(&file->mappings, struct model_mapping *, mapping) {
      if (*mapping)
         model_mapping_release(*mapping);
   }
   util_dynarray_foreach(&file->syncobjs, struct model_syncobj *, syncobj) {
      if (*syncobj)
         model_syncobj_release(*syncobj);
   }
   for (unsigned slot = 0; slot < ARRAY_SIZE(file->slot_fences); slot++)
      model_fence_assign(&file->slot_fences[slot], NULL);

   util_dynarray_fini(&file->mappings);
   util_dynarray_fini(&file->syncobjs);
   model_space_destroy(file->space);
   free(file);
}

static int
dispatch(struct model_file *file, unsigned number, void *argument)
{
   switch (number) {
   case _IOC_NR(DRM_IOCTL_VERSION):
      return model_get_version(file, argument);
   case _IOC_NR(DRM_IOCTL_GET_CAP):
      return model_get_cap(file, argument);
   case _IOC_NR(DRM_IOCTL_GEM_CLOSE):
      return model_gem_close(file, argument);
   case _IOC_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD):
      return model_prime_export(file, argument);
   case _IOC_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE):
      return model_prime_import(file, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE):
      return model_syncobj_create(file, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_DESTROY):
      return model_syncobj_destroy(file, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT):
      return model_syncobj_wait(file, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_RESET):
      return model_syncobj_reset(file, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_SIGNAL):
      return model_syncobj_signal(file, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD):
      return model_syncobj_export(file, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE):
      return model_syncobj_import(file, argument);
   case _IOC_NR(DRM_IOCTL_PANFROST_SUBMIT):
      return model_submit(file, argument);
   case _IOC_NR(DRM_IOCTL_PANFROST_WAIT_BO):
      return model_wait_bo(file, argument);
   case _IOC_NR(DRM_IOCTL_PANFROST_CREATE_BO):
      return model_create_bo(file, argument);
   case _IOC_NR(DRM_IOCTL_PANFROST_MMAP_BO):
      return model_mmap_bo(file, argument);
   case _IOC_NR(DRM_IOCTL_PANFROST_GET_PARAM):
      return model_get_param(file, argument);
   case _IOC_NR(DRM_IOCTL_PANFROST_GET_BO_OFFSET):
      return model_get_bo_offset(file, argument);
   case _IOC_NR(DRM_IOCTL_PANFROST_MADVISE):
      return model_madvise(file, argument);

   /* Panfrost lacks DRIVER_SYNCOBJ_TIMELINE, which drm_syncobj.c demands for each of these. */
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT):
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL):
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_QUERY):
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_TRANSFER):
      return -EOPNOTSUPP;

   /* These need the module parameter unstable_ioctls (panfrost_drv.c). */
   case _IOC_NR(DRM_IOCTL_PANFROST_PERFCNT_ENABLE):
   case _IOC_NR(DRM_IOCTL_PANFROST_PERFCNT_DUMP):
      return -ENOSYS;
   default:
      return -EINVAL;
   }
}

/* As in drm_ioctl(), the caller's structure may be an older and shorter one, or a longer one. */
int
model_file_ioctl(struct model_file *file, unsigned long request, void *argument)
{
   uint64_t copy[16] = {0};
   const size_t size_B = MIN2(_IOC_SIZE(request), sizeof(copy));
   if (!argument)
      return -EFAULT;

   memcpy(copy, argument, size_B);
   const int status = dispatch(file, _IOC_NR(request), copy);
   if (_IOC_DIR(request) & _IOC_READ)
      memcpy(argument, copy, size_B);
   return status;
}
