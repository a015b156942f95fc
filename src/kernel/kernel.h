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

   /* 0 if the kernel is too old to keep the timestamp counter running. */
   uint64_t timestamp_hz;
};

/* An open render node, with a GPU address space of its own. */
struct valk_kernel {
   int fd;
   struct valk_gpu_info gpu;
};

/* Fails with -ENODEV if the node is anything but a Mali-G57 on panfrost 1.2 or later. */
int valk_kernel_open(struct valk_kernel *kernel, const char *render_node);
void valk_kernel_close(struct valk_kernel *kernel);

enum valk_bo_flags {
   VALK_BO_EXECUTABLE = 1 << 0,

   /* Mapped from the start, as if by valk_bo_map(). */
   VALK_BO_MAPPED = 1 << 1,

   /* It takes memory as the GPU touches it, and cannot be mapped. */
   VALK_BO_GROWS = 1 << 2,
};

/* A buffer object. It starts as zeros, and the GPU can reach it until it is destroyed. */
struct valk_bo {
   uint32_t handle;
   uint32_t size_B;
   uint64_t address;

   /* NULL unless mapped. Mappings are coherent but may be write-combined: reads are slow. */
   void *map;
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

struct valk_kernel_chain {
   uint64_t first_job;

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
