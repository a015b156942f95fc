/* SPDX-License-Identifier: MIT */

/* The kernel interface, in terms of libdrm and the ioctls of include/uapi/drm/panfrost_drm.h. */

#include "src/kernel/kernel.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#include "hw/linux/panfrost_drm.h"
#include "src/kernel/drain.h"
#include "util/bitscan.h"
#include "util/os_time.h"
#include "util/u_math.h"

static_assert((int)VALK_PRIORITY_LOW == PANFROST_JM_CTX_PRIORITY_LOW &&
                 (int)VALK_PRIORITY_HIGH == PANFROST_JM_CTX_PRIORITY_HIGH,
              "priorities pass to the kernel as they are");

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
query(int fd, uint32_t param, int *status)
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

/*
 * The kernel reports the frequency of the CPU's timer, whether or not that reaches the GPU. On
 * MediaTek's chips it does not, so the counter is read twice, two ticks apart.
 */
static uint64_t
query_timestamp_hz(int fd, int *status)
{
   const uint64_t hz = query(fd, DRM_PANFROST_PARAM_SYSTEM_TIMESTAMP_FREQUENCY, status);
   if (hz == 0)
      return 0;

   const uint64_t first = query(fd, DRM_PANFROST_PARAM_SYSTEM_TIMESTAMP, status);
   const int64_t later_ns = os_time_get_nano() + DIV_ROUND_UP(2 * ONE_SECOND_IN_NS, (int64_t)hz);
   while (os_time_get_nano() < later_ns) {
   }
   return query(fd, DRM_PANFROST_PARAM_SYSTEM_TIMESTAMP, status) > first ? hz : 0;
}

static int
query_gpu(int fd, struct valk_gpu_info *gpu)
{
   int minor = panfrost_minor_version(fd);
   if (minor < PANFROST_MINOR_AFBC_QUERY)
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

   /* Any feature says that the chip's maker has left it out (panfrost_query_afbc in Mesa). */
   gpu->has_afbc = query(fd, DRM_PANFROST_PARAM_AFBC_FEATURES, &status) == 0;
   gpu->threads_per_core =
      query(fd, DRM_PANFROST_PARAM_MAX_THREADS, &status) ?: DEFAULT_THREADS_PER_CORE;
   gpu->scratch_threads_per_core =
      query(fd, DRM_PANFROST_PARAM_THREAD_TLS_ALLOC, &status) ?: gpu->threads_per_core;
   gpu->max_workgroup_threads =
      query(fd, DRM_PANFROST_PARAM_THREAD_MAX_WORKGROUP_SZ, &status) ?: gpu->threads_per_core / 2;

   gpu->has_counters = minor >= PANFROST_MINOR_COUNTERS;
   gpu->has_cached_mappings = minor >= PANFROST_MINOR_CACHED_MAPPINGS;
   if (gpu->has_counters)
      gpu->timestamp_hz = query_timestamp_hz(fd, &status);
   if (minor >= PANFROST_MINOR_CONTEXTS)
      gpu->priorities = query(fd, DRM_PANFROST_PARAM_ALLOWED_JM_CTX_PRIORITIES, &status);
   return status;
}

static int
open_node(const char *path)
{
   int fd;
   do {
      fd = open(path, O_RDWR | O_CLOEXEC);
   } while (fd < 0 && errno == EINTR);
   return fd < 0 ? -errno : fd;
}

int
valk_kernel_open(struct valk_kernel *kernel, const char *render_node)
{
   *kernel = (struct valk_kernel){.fd = open_node(render_node)};
   if (kernel->fd < 0)
      return kernel->fd;

   int status = query_gpu(kernel->fd, &kernel->gpu);
   if (status == 0 && kernel->gpu.priorities == 0) {
      const int spare_fd = open_node(render_node);
      status = spare_fd < 0 ? spare_fd : valk_drain_open(kernel, spare_fd);
   }
   if (status != 0)
      valk_kernel_close(kernel);
   return status;
}

void
valk_kernel_close(struct valk_kernel *kernel)
{
   if (kernel->drain != NULL)
      valk_drain_close(kernel->drain);
   close(kernel->fd);
   *kernel = (struct valk_kernel){.fd = -1};
}

int
valk_kernel_read_timestamp(const struct valk_kernel *kernel, uint64_t *ticks)
{
   assert(kernel->gpu.timestamp_hz != 0);
   int status = 0;
   *ticks = query(kernel->fd, DRM_PANFROST_PARAM_SYSTEM_TIMESTAMP, &status);
   return status;
}

int
valk_context_create(const struct valk_kernel *kernel, enum valk_priority priority,
                    uint32_t *context)
{
   assert(kernel->gpu.priorities != 0);
   struct drm_panfrost_jm_ctx_create request = {.priority = priority};
   const int status = status_of(drmIoctl(kernel->fd, DRM_IOCTL_PANFROST_JM_CTX_CREATE, &request));
   *context = request.handle;
   return status;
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
               ((flags & VALK_BO_GROWS) ? PANFROST_BO_HEAP : 0) |
               ((flags & VALK_BO_CACHED) ? PANFROST_BO_WB_MMAP : 0),
   };
   if (drmIoctl(kernel->fd, DRM_IOCTL_PANFROST_CREATE_BO, &request) != 0)
      return -errno;

   bo->handle = request.handle;
   bo->size_B = request.size;
   bo->address = request.offset;
   bo->is_cached = flags & VALK_BO_CACHED;
   bo->is_observed = kernel->observe != NULL && !(flags & (VALK_BO_UNOBSERVED | VALK_BO_GROWS));
   if (bo->is_observed)
      kernel->observe(kernel, bo, true);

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

   if (bo->is_observed)
      kernel->observe(kernel, bo, false);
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

   struct drm_panfrost_query_bo_info info = {.handle = bo->handle};
   if (kernel->gpu.has_cached_mappings &&
       drmIoctl(kernel->fd, DRM_IOCTL_PANFROST_QUERY_BO_INFO, &info) != 0)
      return -errno;

   bo->size_B = size_B;
   bo->address = request.offset;
   bo->is_cached = info.create_flags & PANFROST_BO_WB_MMAP;
   return 0;
}

int
valk_bo_export(const struct valk_kernel *kernel, const struct valk_bo *bo, int *dma_buf)
{
   return status_of(drmPrimeHandleToFD(kernel->fd, bo->handle, DRM_CLOEXEC | DRM_RDWR, dma_buf));
}

int
valk_bo_map_again(const struct valk_kernel *kernel, const struct valk_bo *bo, uint32_t size_B,
                  void **place)
{
   struct drm_panfrost_mmap_bo request = {.handle = bo->handle};
   if (drmIoctl(kernel->fd, DRM_IOCTL_PANFROST_MMAP_BO, &request) != 0)
      return -errno;

   void *map =
      mmap(*place, size_B, PROT_READ | PROT_WRITE, MAP_SHARED | (*place != NULL ? MAP_FIXED : 0),
           kernel->fd, (off_t)request.offset);
   if (map == MAP_FAILED)
      return -errno;

   *place = map;
   return 0;
}

int
valk_bo_map(const struct valk_kernel *kernel, struct valk_bo *bo)
{
   return bo->map != NULL ? 0 : valk_bo_map_again(kernel, bo, bo->size_B, &bo->map);
}

void
valk_bo_unmap(struct valk_bo *bo)
{
   if (bo->map != NULL)
      munmap(bo->map, bo->size_B);
   bo->map = NULL;
}

int
valk_bo_sync(const struct valk_kernel *kernel, const struct valk_bo *bo, enum valk_bo_sync sync,
             uint32_t offset_B, uint32_t size_B)
{
   assert(offset_B <= bo->size_B && size_B <= bo->size_B - offset_B);
   if (!bo->is_cached)
      return 0;

   const struct drm_panfrost_bo_sync_op op = {
      .handle = bo->handle,
      .type = sync == VALK_BO_FLUSH ? PANFROST_BO_SYNC_CPU_CACHE_FLUSH
                                    : PANFROST_BO_SYNC_CPU_CACHE_FLUSH_AND_INVALIDATE,
      .offset = offset_B,
      .size = size_B,
   };
   struct drm_panfrost_sync_bo request = {.ops = (uintptr_t)&op, .op_count = 1};
   return status_of(drmIoctl(kernel->fd, DRM_IOCTL_PANFROST_SYNC_BO, &request));
}

int
valk_kernel_submit(const struct valk_kernel *kernel, const struct valk_kernel_chain *chain)
{
   struct drm_panfrost_ctx_submit request = {.jm_ctx_handle = chain->context};
   request.base = (struct drm_panfrost_submit){
      .jc = chain->first_job,
      .in_syncs = (uintptr_t)chain->waits,
      .in_sync_count = chain->wait_count,
      .out_sync = chain->signal,
      .bo_handles = chain->job_bo != NULL ? (uintptr_t)&chain->job_bo->handle : 0,
      .bo_handle_count = chain->job_bo != NULL,
      .requirements = (chain->writes_timestamps ? PANFROST_JD_REQ_CYCLE_COUNT : 0) |
                      (chain->is_fragment ? PANFROST_JD_REQ_FS : 0),
   };
   if (drmIoctl(kernel->fd, DRM_IOCTL_PANFROST_CTX_SUBMIT, &request) != 0)
      return -errno;

   if (chain->is_last && kernel->drain != NULL)
      valk_drain_follow(kernel, chain);
   return 0;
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
