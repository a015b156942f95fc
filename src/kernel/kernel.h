/* SPDX-License-Identifier: MIT */

/*
 * Everything that Valk asks of the `panfrost` kernel driver: what the GPU is, buffers, job chains
 * and binary sync objects. Functions that can fail return 0 or a negative errno, and print nothing.
 * Interrupted system calls are retried.
 */

#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The kernel gives each open file the GPU addresses from 32 MiB to 4 GiB (panfrost_mmu.c). */
#define VALK_KERNEL_ADDRESS_SPACE_B ((UINT64_C(4096) - 32) << 20)

#define VALK_KERNEL_PAGE_B 4096

enum valk_priority {
   VALK_PRIORITY_LOW,
   VALK_PRIORITY_MEDIUM,
   VALK_PRIORITY_HIGH,
};

struct valk_gpu_info {
   uint32_t product_id;
   uint32_t revision;

   /* Masks have gaps, so memory that the GPU indexes by core needs core_id_range slots. */
   uint32_t core_count;
   uint32_t core_id_range;

   uint32_t threads_per_core;
   uint32_t scratch_threads_per_core;
   uint32_t max_workgroup_threads;

   /* Bit N is set if the texture unit decodes compressed format N of v9.xml. */
   uint32_t compressed_formats;
   bool has_afbc;

   /* Whether a chain may set writes_timestamps. The rate is 0 if not, or if time stands still. */
   bool has_counters;
   uint64_t timestamp_hz;

   bool has_cached_mappings;

   /* Bit N is set if this process may have a context of priority N. 0 if there are no contexts. */
   uint32_t priorities;
};

struct valk_bo;

/* An open render node, with a GPU address space of its own. */
struct valk_kernel {
   int fd;
   struct valk_gpu_info gpu;

   /* NULL if the kernel has contexts. */
   struct valk_drain *drain;

   /* If set, it is told of each buffer that is created or destroyed, on the thread that does so. */
   void (*observe)(const struct valk_kernel *kernel, const struct valk_bo *bo, bool is_created);
};

/* Fails with -ENODEV if the node is anything but a Mali-G57 on panfrost 1.2 or later. */
int valk_kernel_open(struct valk_kernel *kernel, const char *render_node);
void valk_kernel_close(struct valk_kernel *kernel);

/* Reads the counter that timestamps are taken from. Needs a timestamp_hz. */
int valk_kernel_read_timestamp(const struct valk_kernel *kernel, uint64_t *ticks);

/*
 * A context has a queue of its own for each job slot, and lasts as long as the file. Fails with
 * -EACCES if the process may not have the priority. Context 0 is always there, and is medium.
 */
int valk_context_create(const struct valk_kernel *kernel, enum valk_priority priority,
                        uint32_t *context);

enum valk_bo_flags {
   VALK_BO_EXECUTABLE = 1 << 0,

   /* Mapped from the start, as if by valk_bo_map(). */
   VALK_BO_MAPPED = 1 << 1,

   /* It takes memory as the GPU touches it, and cannot be mapped. */
   VALK_BO_GROWS = 1 << 2,

   /* Its mapping goes through the CPU's caches. Needs has_cached_mappings. */
   VALK_BO_CACHED = 1 << 3,

   /* The observer is not told of it. Nor is it of one that grows, whose size nobody knows. */
   VALK_BO_UNOBSERVED = 1 << 4,
};

/* A buffer object. It starts as zeros, and the GPU can reach it until it is destroyed. */
struct valk_bo {
   uint32_t handle;
   uint32_t size_B;
   uint64_t address;

   /* NULL unless mapped. Unless cached, a mapping is coherent and write-combined: slow to read. */
   void *map;
   bool is_cached;
   bool is_observed;
};

/* Rounds the size up to pages. Fails with -ENOMEM or -ENOSPC when memory or addresses run out. */
int valk_bo_create(const struct valk_kernel *kernel, uint64_t size_B, enum valk_bo_flags flags,
                   struct valk_bo *bo);

/* Does nothing to a structure of zeros, and leaves one behind. */
void valk_bo_destroy(const struct valk_kernel *kernel, struct valk_bo *bo);

/*
 * Takes the buffer of a dma-buf, which stays open. If this file already has that buffer, the handle
 * is the same one, and must be closed only once. So it is left to the caller after a failure too.
 */
int valk_bo_import(const struct valk_kernel *kernel, int dma_buf, struct valk_bo *bo);

int valk_bo_export(const struct valk_kernel *kernel, const struct valk_bo *bo, int *dma_buf);

int valk_bo_map(const struct valk_kernel *kernel, struct valk_bo *bo);
void valk_bo_unmap(struct valk_bo *bo);

/*
 * A further mapping of its first bytes, which the caller ends. Unless *place is NULL it replaces
 * whatever is there. Leaves the address in *place.
 */
int valk_bo_map_again(const struct valk_kernel *kernel, const struct valk_bo *bo, uint32_t size_B,
                      void **place);

enum valk_bo_sync {
   /* After the CPU has written, and before the GPU reads. */
   VALK_BO_FLUSH,

   /* After the GPU has written, and before the CPU reads. It flushes first. */
   VALK_BO_INVALIDATE,
};

/* Acts on every cache line that the range touches. Does nothing unless the buffer is cached. */
int valk_bo_sync(const struct valk_kernel *kernel, const struct valk_bo *bo, enum valk_bo_sync sync,
                 uint32_t offset_B, uint32_t size_B);

struct valk_kernel_chain {
   uint64_t first_job;
   uint32_t context;

   /*
    * The buffer that holds the jobs, and the only one named to the kernel, which fences each named
    * buffer as written. The caller keeps all others alive until the chain has ended. NULL lets the
    * chain overlap another whose jobs are in the same buffer.
    */
   const struct valk_bo *job_bo;

   /* Sync objects that must have been signalled or submitted. */
   const uint32_t *waits;
   uint32_t wait_count;

   /* Signalled when the chain has ended, also after a fault. It may be one of `waits`. */
   uint32_t signal;

   bool writes_timestamps;

   /* Fragment jobs have a slot of their own, where no other job runs. */
   bool is_fragment;

   /*
    * Set it on the last chain that a queue has to hand over for now, which must end after all its
    * others. If the process then exits or is killed, none of them runs without its buffers.
    */
   bool is_last;
};

/* The kernel cleans and invalidates the GPU's caches before and after the chain. */
int valk_kernel_submit(const struct valk_kernel *kernel, const struct valk_kernel_chain *chain);

/* A sync object starts signalled. */
int valk_syncobj_create(const struct valk_kernel *kernel, uint32_t *syncobj);
void valk_syncobj_destroy(const struct valk_kernel *kernel, uint32_t syncobj);

/* Waits until a time on CLOCK_MONOTONIC, and then fails with -ETIME. A deadline of 0 polls. */
int valk_syncobj_wait(const struct valk_kernel *kernel, uint32_t syncobj, int64_t deadline_ns);

/* Makes `to` signal when the chain that `from` stands for ends. */
int valk_syncobj_copy(const struct valk_kernel *kernel, uint32_t to, uint32_t from);
