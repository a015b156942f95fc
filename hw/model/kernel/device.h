/* SPDX-License-Identifier: MIT */
/* The `panfrost` kernel driver, as far as a program can see it through a render node.
 *
 * One lock guards all of it, except while a chain runs. Functions that stand for an ioctl return a
 * negative errno if they fail, and are called with the lock held.
 */

#pragma once

#include <pthread.h>
#include <sys/types.h>

#include "drm-uapi/panfrost_drm.h"
#include "util/list.h"
#include "util/u_dynarray.h"

#include "hw/model/space.h"

/* The last number that Linux gives a render node, so that the host's own stay within reach. */
#define MODEL_NODE_PATH "/dev/dri/renderD191"

/* What MMAP_BO returns is the buffer's handle, shifted by this. */
#define MODEL_MMAP_SHIFT 32

struct model_fence {
   unsigned references;
   bool is_signalled;
};

struct model_syncobj {
   unsigned references;

   /* NULL until something is submitted that will signal it. */
   struct model_fence *fence;
};

struct model_bo {
   unsigned references;
   void *pages;
   uint64_t size_B;
   enum model_page_flags flags;

   /* Of the last chain that listed it. The kernel takes every listed buffer for written. */
   struct model_fence *fence;
};

/* A buffer in the address space of one file. It outlives its handle while a chain lists it. */
struct model_mapping {
   unsigned references;
   struct model_bo *bo;
   struct model_space *space;
   uint64_t address;
};

struct model_file {
   unsigned references;
   struct model_space *space;

   /* Handle tables, of struct model_mapping and struct model_syncobj. */
   struct util_dynarray mappings;
   struct util_dynarray syncobjs;

   /* The last chain on each job slot. */
   struct model_fence *slot_fences[2];
};

extern pthread_mutex_t model_kernel_lock;

/* handles.c. A handle is never 0, and the lowest free one is used first. */

uint32_t model_handle_add(struct util_dynarray *table, void *object);
void *model_handle_find(const struct util_dynarray *table, uint32_t handle);
void *model_handle_remove(struct util_dynarray *table, uint32_t handle);

/* descriptors.c: file descriptors that stand for the kernel's objects. */

enum model_fd_kind {
   MODEL_FD_NODE,
   MODEL_FD_BUFFER,
   MODEL_FD_SYNCOBJ,
   MODEL_FD_SYNC_FILE,
};

/* Takes over one reference to the object. Returns a descriptor or a negative errno. */
int model_fd_create(enum model_fd_kind kind, void *object, bool close_on_exec);

/* NULL if `fd` is anything else. */
void *model_fd_find(int fd, enum model_fd_kind kind);

/* Makes the sync files of signalled fences readable. */
void model_fd_signal_sync_files(void);

/* file.c */

int model_file_open(bool close_on_exec);
void model_file_release(struct model_file *file);
int model_file_ioctl(struct model_file *file, unsigned long request, void *argument);

/* buffers.c */

void model_bo_release(struct model_bo *bo);
void model_mapping_release(struct model_mapping *mapping);

/* Returns MAP_FAILED, with errno set, as mmap() does. */
void *model_bo_mmap(const struct model_bo *bo, void *where, size_t size_B, int protection);

int model_create_bo(struct model_file *file, struct drm_panfrost_create_bo *request);
int model_mmap_bo(struct model_file *file, struct drm_panfrost_mmap_bo *request);
int model_get_bo_offset(struct model_file *file, struct drm_panfrost_get_bo_offset *request);
int model_wait_bo(struct model_file *file, struct drm_panfrost_wait_bo *request);
int model_madvise(struct model_file *file, struct drm_panfrost_madvise *request);
int model_gem_close(struct model_file *file, struct drm_gem_close *request);
int model_prime_export(struct model_file *file, struct drm_prime_handle *request);
int model_prime_import(struct model_file *file, struct drm_prime_handle *request);

/* sync.c */

struct model_fence *model_fence_create(bool is_signalled);

/* Either fence may be NULL. */
void model_fence_assign(struct model_fence **slot, struct model_fence *fence);
void model_fence_signal(struct model_fence *fence);
void model_syncobj_release(struct model_syncobj *syncobj);

/* Drops the lock until a fence changes. Returns false once CLOCK_MONOTONIC passes the deadline. */
bool model_await_change(int64_t deadline_ns);

int model_syncobj_create(struct model_file *file, struct drm_syncobj_create *request);
int model_syncobj_destroy(struct model_file *file, struct drm_syncobj_destroy *request);
int model_syncobj_wait(struct model_file *file, struct drm_syncobj_wait *request);
int model_syncobj_reset(struct model_file *file, struct drm_syncobj_array *request);
int model_syncobj_signal(struct model_file *file, struct drm_syncobj_array *request);
int model_syncobj_export(struct model_file *file, struct drm_syncobj_handle *request);
int model_syncobj_import(struct model_file *file, struct drm_syncobj_handle *request);
void model_syncobj_attach(struct model_syncobj *syncobj, struct model_fence *fence);

/* scheduler.c */

int model_submit(struct model_file *file, struct drm_panfrost_submit *request);

/* Ends the delay of every chain submitted so far. */
void model_scheduler_hurry(void);

/* For the child of a fork(), which has no GPU thread. */
void model_scheduler_forget(void);

/* parameters.c */

int model_get_param(struct model_file *file, struct drm_panfrost_get_param *request);
int model_get_version(struct model_file *file, struct drm_version *request);
int model_get_cap(struct model_file *file, struct drm_get_cap *request);
