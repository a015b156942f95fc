/* SPDX-License-Identifier: MIT */
/* Buffer objects. The errors are those of Linux's panfrost_drv.c, drm_gem.c and drm_prime.c. */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "util/os_time.h"
#include "util/u_math.h"

#include "hw/model/host.h"
#include "hw/model/kernel/device.h"

void
model_bo_release(struct model_bo *bo)
{
   if (--bo->references)
      return;

   model_fence_assign(&bo->fence, NULL);
   model_pages_release(bo->pages, bo->size_B);
   free(bo);
}

void
model_mapping_release(struct model_mapping *mapping)
{
   if (--mapping->references)
      return;

   model_space_unmap(mapping->space, mapping->address, mapping->bo->size_B);
   model_bo_release(mapping->bo);
   free(mapping);
}

static int
add_handle(struct model_file *file, struct model_bo *bo, uint32_t *handle)
{
   const uint64_t address = model_space_map(file->space, bo->pages, bo->size_B, bo->flags);
   if (!address)
      return -ENOSPC;

   struct model_mapping *mapping = model_must_have(malloc(sizeof(*mapping)));
   *mapping = (struct model_mapping){1, bo, file->space, address};
   bo->references++;
   *handle = model_handle_add(&file->mappings, mapping);
   return 0;
}

static struct model_mapping *
find_mapping(const struct model_file *file, uint32_t handle)
{
   return model_handle_find(&file->mappings, handle);
}

int
model_create_bo(struct model_file *file, struct drm_panfrost_create_bo *request)
{
   const bool is_heap = request->flags & PANFROST_BO_HEAP;
   const bool is_code = !(request->flags & PANFROST_BO_NOEXEC);
   if (!request->size || request->pad || (is_heap && is_code) ||
       (request->flags & ~(PANFROST_BO_HEAP | PANFROST_BO_NOEXEC)))
      return -EINVAL;

   const uint64_t size_B = align64(request->size, is_heap ? MODEL_HEAP_CHUNK_B : MODEL_PAGE_B);
   void *pages = model_pages_create(size_B);
   if (!pages)
      return -ENOMEM;

   struct model_bo *bo = model_must_have(malloc(sizeof(*bo)));
   *bo = (struct model_bo){
      .references = 1,
      .pages = pages,
      .size_B = size_B,
      .flags = (is_heap ? MODEL_PAGE_HEAP : 0) | (is_code ? MODEL_PAGE_EXECUTABLE : 0),
   };

   const int status = add_handle(file, bo, &request->handle);
   if (status == 0)
      request->offset = find_mapping(file, request->handle)->address;
   model_bo_release(bo);
   return status;
}

int
model_gem_close(struct model_file *file, struct drm_gem_close *request)
{
   struct model_mapping *mapping = model_handle_remove(&file->mappings, request->handle);
   if (!mapping)
      return -EINVAL;

   model_mapping_release(mapping);
   return 0;
}

int
model_mmap_bo(struct model_file *file, struct drm_panfrost_mmap_bo *request)
{
   const struct model_mapping *mapping = find_mapping(file, request->handle);
   if (request->flags || (mapping && (mapping->bo->flags & MODEL_PAGE_HEAP)))
      return -EINVAL;
   if (!mapping)
      return -ENOENT;

   request->offset = (uint64_t)request->handle << MODEL_MMAP_SHIFT;
   return 0;
}

void *
model_bo_mmap(const struct model_bo *bo, void *where, size_t size_B, int protection)
{
   if (size_B > bo->size_B || (bo->flags & MODEL_PAGE_HEAP)) {
      errno = EINVAL;
      return MAP_FAILED;
   }

   void *map = model_pages_share(bo->pages, size_B, where);
   if (map && protection != (PROT_READ | PROT_WRITE))
      mprotect(map, size_B, protection);
   return map ?: MAP_FAILED;
}

int
model_get_bo_offset(struct model_file *file, struct drm_panfrost_get_bo_offset *request)
{
   const struct model_mapping *mapping = find_mapping(file, request->handle);
   if (!mapping)
      return -ENOENT;

   request->offset = mapping->address;
   return 0;
}

int
model_wait_bo(struct model_file *file, struct drm_panfrost_wait_bo *request)
{
   const struct model_mapping *mapping = find_mapping(file, request->handle);
   if (request->pad)
      return -EINVAL;
   if (!mapping)
      return -ENOENT;

   const bool only_polls = request->timeout_ns <= os_time_get_nano();
   struct model_fence *fence = NULL;
   model_fence_assign(&fence, mapping->bo->fence);
   while (fence && !fence->is_signalled && model_await_change(request->timeout_ns)) {
   }

   const bool is_idle = !fence || fence->is_signalled;
   model_fence_assign(&fence, NULL);

   /* Success is positive: the ioctl passes on what dma_resv_wait_timeout() returns. */
   return is_idle ? 1 : only_polls ? -EBUSY : -ETIMEDOUT;
}

/* The model is never short of memory, so it purges nothing. */
int
model_madvise(struct model_file *file, struct drm_panfrost_madvise *request)
{
   request->retained = true;
   return find_mapping(file, request->handle) ? 0 : -ENOENT;
}

int
model_prime_export(struct model_file *file, struct drm_prime_handle *request)
{
   const struct model_mapping *mapping = find_mapping(file, request->handle);
   if (request->flags & ~(DRM_CLOEXEC | DRM_RDWR))
      return -EINVAL;
   if (!mapping)
      return -ENOENT;

   mapping->bo->references++;
   request->fd = model_fd_create(MODEL_FD_BUFFER, mapping->bo, request->flags & DRM_CLOEXEC);
   return MIN2(request->fd, 0);
}

int
model_prime_import(struct model_file *file, struct drm_prime_handle *request)
{
   struct model_bo *bo = model_fd_find(request->fd, MODEL_FD_BUFFER);
   if (!bo)
      return -EINVAL;

   request->handle = 0;
   util_dynarray_foreach(&file->mappings, struct model_mapping *, mapping) {
      request->handle++;
      if (*mapping && (*mapping)->bo == bo)
         return 0;
   }
   return add_handle(file, bo, &request->handle);
}
