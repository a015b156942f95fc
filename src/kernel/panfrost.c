/* SPDX-License-Identifier: MIT */

/* The kernel interface, in terms of libdrm and the ioctls of include/uapi/drm/panfrost_drm.h. */

#include "src/kernel/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#include "drm-uapi/panfrost_drm.h"
#include "util/bitscan.h"
#include "util/u_math.h"

#define MINOR_OLDEST     2
#define MINOR_TIMESTAMPS 3

/* What Mesa's panfrost_kmod.c assumes of a first-generation Valhall core that does not say. */
#define DEFAULT_THREADS_PER_CORE 512

static int
status_of(int drm_result)
{
   return drm_result == 0 ? 0 : -errno;
}

/* The minor version of panfrost 1.x, or a negative errno. drmGetVersion trusts its mallocs. */
static int
panfrost_minor_version(int fd)
{
   char name[16] = "";
   struct drm_version version = {.name = name, .name_len = sizeof(name) - 1};
   if (drmIoctl(fd, DRM_IOCTL_VERSION, &version) != 0)
      return -errno;

   const bool is_panfrost = strcmp(name, "panfrost") == 0 && version.version_major == 1;
   return is_panfrost ? version.version_minor : -ENODEV;
}

/* Leaves *status alone on success, so that a run of queries needs one check. */
static uint64_t
query(int fd, enum drm_panfrost_param param, int *status)
{
   struct drm_panfrost_get_param request = {.param = param};
   if (drmIoctl(fd, DRM_IOCTL_PANFROST_GET_PARAM, &request) != 0)
      *status = -errno;
   return request.value;
}

/* The kernel's table of models (panfrost_gpu.c) ignores the architecture's minor and revision. */
static bool
is_g57(uint32_t product_id)
{
   uint32_t model = product_id & 0xf00f;
   return model == 0x9001 || model == 0x9003;
}

static int
query_gpu(int fd, struct valk_gpu_info *gpu)
{
   int minor = panfrost_minor_version(fd);
   if (minor < MINOR_OLDEST)
      return minor < 0 ? minor : -ENODEV;

   int status = 0;
   *gpu = (struct valk_gpu_info){.product_id = query(fd, DRM_PANFROST_PARAM_GPU_PROD_ID, &status)};
   if (status == 0 && !is_g57(gpu->product_id))
      return -ENODEV;

   uint64_t core_mask = query(fd, DRM_PANFROST_PARAM_SHADER_PRESENT, &status);
   gpu->core_count = util_bitcount64(core_mask);
   gpu->core_id_range = util_last_bit64(core_mask);

   gpu->revision = query(fd, DRM_PANFROST_PARAM_GPU_REVISION, &status);
   gpu->compressed_formats = query(fd, DRM_PANFROST_PARAM_TEXTURE_FEATURES0, &status);
   gpu->threads_per_core =
      query(fd, DRM_PANFROST_PARAM_MAX_THREADS, &status) ?: DEFAULT_THREADS_PER_CORE;
   gpu->scratch_threads_per_core =
      query(fd, DRM_PANFROST_PARAM_THREAD_TLS_ALLOC, &status) ?: gpu->threads_per_core;
   gpu->max_workgroup_threads =
      query(fd, DRM_PANFROST_PARAM_THREAD_MAX_WORKGROUP_SZ, &status) ?: gpu->threads_per_core / 2;

   if (minor >= MINOR_TIMESTAMPS)
      gpu->timestamp_hz = query(fd, DRM_PANFROST_PARAM_SYSTEM_TIMESTAMP_FREQUENCY, &status);

   return status;
}

int
valk_kernel_open(struct valk_kernel *kernel, const char *render_node)
{
   do {
      kernel->fd = open(render_node, O_RDWR | O_CLOEXEC);
   } while (kernel->fd < 0 && errno == EINTR);
   if (kernel->fd < 0)
      return -errno;

   int status = query_gpu(kernel->fd, &kernel->gpu);
   if (status != 0)
      valk_kernel_close(kernel);
   return status;
}

void
valk_kernel_close(struct valk_kernel *kernel)
{
   close(kernel->fd);
   kernel->fd = -1;
}

int
valk_bo_create(const struct valk_kernel *kernel, uint64_t size_B, enum valk_bo_flags flags,
               struct valk_bo *bo)
{
   *bo = (struct valk_bo){0};
   if (size_B > VALK_KERNEL_ADDRESS_SPACE_B)
      return -ENOSPC;

   struct drm_panfrost_create_bo request = {
      .size = align64(size_B, VALK_KERNEL_PAGE_B),
      .flags = ((flags & VALK_BO_EXECUTABLE) ? 0 : PANFROST_BO_NOEXEC) |
               ((flags & VALK_BO_GROWS) ? PANFROST_BO_HEAP : 0),
   };
   if (drmIoctl(kernel->fd, DRM_IOCTL_PANFROST_CREATE_BO, &request) != 0)
      return -errno;

   bo->handle = request.handle;
   bo->size_B = request.size;
   bo->address = request.offset;

   int status = (flags & VALK_BO_MAPPED) ? valk_bo_map(kernel, bo) : 0;
   if (status != 0)
      valk_bo_destroy(kernel, bo);
   return status;
}

void
valk_bo_destroy(const struct valk_kernel *kernel, struct valk_bo *bo)
{
   if (bo->handle == 0)
      return;

   valk_bo_unmap(bo);
   drmCloseBufferHandle(kernel->fd, bo->handle);
   *bo = (struct valk_bo){0};
}

int
valk_bo_import(const struct valk_kernel *kernel, int dma_buf, struct valk_bo *bo)
{
   *bo = (struct valk_bo){0};
   struct drm_panfrost_get_bo_offset request = {0};
   if (drmPrimeFDToHandle(kernel->fd, dma_buf, &request.handle) != 0)
      return -errno;
   bo->handle = request.handle;

   /* Seeking is how a dma-buf tells its size. The kernel has mapped it, so that fits 32 bits. */
   const off_t size_B = lseek(dma_buf, 0, SEEK_END);
   if (size_B < 0 || drmIoctl(kernel->fd, DRM_IOCTL_PANFROST_GET_BO_OFFSET, &request) != 0)
      return -errno;

   bo->size_B = size_B;
   bo->address = request.offset;
   return 0;
}

int
valk_bo_export(const struct valk_kernel *kernel, const struct valk_bo *bo, int *dma_buf)
{
   return status_of(drmPrimeHandleToFD(kernel->fd, bo->handle, DRM_CLOEXEC | DRM_RDWR, dma_buf));
}

int
valk_bo_map(const struct valk_kernel *kernel, struct valk_bo *bo)
{
   if (bo->map != NULL)
      return 0;

   struct drm_panfrost_mmap_bo request = {.handle = bo->handle};
   if (drmIoctl(kernel->fd, DRM_IOCTL_PANFROST_MMAP_BO, &request) != 0)
      return -errno;

   void *map =
      mmap(NULL, bo->size_B, PROT_READ | PROT_WRITE, MAP_SHARED, kernel->fd, (off_t)request.offset);
   if (map == MAP_FAILED)
      return -errno;

   bo->map = map;
   return 0;
}

void
valk_bo_unmap(struct valk_bo *bo)
{
   if (bo->map != NULL)
      munmap(bo->map, bo->size_B);
   bo->map = NULL;
}

int
valk_kernel_submit(const struct valk_kernel *kernel, const struct valk_kernel_chain *chain)
{
   struct drm_panfrost_submit request = {
      .jc = chain->first_job,
      .in_syncs = (uintptr_t)chain->waits,
      .in_sync_count = chain->wait_count,
      .out_sync = chain->signal,
      .bo_handles = chain->job_bo != NULL ? (uintptr_t)&chain->job_bo->handle : 0,
      .bo_handle_count = chain->job_bo != NULL,
      .requirements = (chain->writes_timestamps ? PANFROST_JD_REQ_CYCLE_COUNT : 0) |
                      (chain->is_fragment ? PANFROST_JD_REQ_FS : 0),
   };
   return status_of(drmIoctl(kernel->fd, DRM_IOCTL_PANFROST_SUBMIT, &request));
}

int
valk_syncobj_create(const struct valk_kernel *kernel, uint32_t *syncobj)
{
   return status_of(drmSyncobjCreate(kernel->fd, DRM_SYNCOBJ_CREATE_SIGNALED, syncobj));
}

void
valk_syncobj_destroy(const struct valk_kernel *kernel, uint32_t syncobj)
{
   drmSyncobjDestroy(kernel->fd, syncobj);
}

int
valk_syncobj_wait(const struct valk_kernel *kernel, uint32_t syncobj, int64_t deadline_ns)
{
   return status_of(drmSyncobjWait(kernel->fd, &syncobj, 1, deadline_ns, 0, NULL));
}

/* SYNCOBJ_TRANSFER would be one call, but only drivers with timelines have it (drm_syncobj.c). */
int
valk_syncobj_copy(const struct valk_kernel *kernel, uint32_t to, uint32_t from)
{
   int sync_file;
   if (drmSyncobjExportSyncFile(kernel->fd, from, &sync_file) != 0)
      return -errno;

   int status = status_of(drmSyncobjImportSyncFile(kernel->fd, to, sync_file));
   close(sync_file);
   return status;
}
