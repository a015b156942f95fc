/* SPDX-License-Identifier: MIT */

/*
 * A capture: a header, then records of what happened to a process's GPU memory, in order. Numbers
 * are little-endian. Each open render node is an address space, and buffers start as zeros.
 */

#pragma once

#include <stddef.h>
#include <stdint.h>

#include "util/crc32.h"

#define CAPTURE_MAGIC   "VALKCAPT"
#define CAPTURE_VERSION 1

/* Rewritten after each chain, so a program that dies leaves a capture of all that came before. */
struct capture_header {
   char magic[8];
   uint32_t version;
   uint32_t gpu_id;
   uint64_t core_mask;

   /* Of the header and the whole records. Anything beyond was still being written. */
   uint64_t length_B;

   uint32_t reserved;

   /* The CRC-32 of the members above, as Mesa's util_hash_crc32() gives it. */
   uint32_t checksum;
};

enum capture_kind {
   /* `size_B` bytes from `address`, with enum capture_flags. */
   CAPTURE_CREATE = 1,
   CAPTURE_DESTROY,

   /* The record is followed by the `size_B` bytes that are now at `address`. */
   CAPTURE_CPU_WRITE,
   CAPTURE_GPU_WRITE,

   /* `address` is the first job, and the flags are the ioctl's requirements. */
   CAPTURE_SUBMIT,

   /* The chain has ended, and all that it wrote has been recorded. */
   CAPTURE_END,
};

enum capture_flags {
   CAPTURE_EXECUTABLE = 1 << 0,

   /* The CPU cannot map a heap, so its contents are missing. */
   CAPTURE_HEAP = 1 << 1,
};

struct capture_record {
   uint32_t kind;
   uint32_t space;
   uint64_t address;
   uint32_t size_B;
   uint32_t flags;

   /* Of the bytes that follow, and of the members above it. */
   uint32_t data_checksum;
   uint32_t checksum;
};

#define capture_checksum(object) util_hash_crc32(object, offsetof(__typeof__(*(object)), checksum))

static inline uint32_t
capture_data_B(const struct capture_record *record)
{
   return record->kind == CAPTURE_CPU_WRITE || record->kind == CAPTURE_GPU_WRITE ? record->size_B
                                                                                 : 0;
}
