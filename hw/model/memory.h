/* SPDX-License-Identifier: MIT */
/* The GPU's view of memory.
 *
 * An address space is one 4 GiB window of host memory, so translation is an addition. A table
 * gives, for each page, the end of the mapping that it lies in, so one comparison checks a range
 * of any size. No address inside the window can crash the host, mapped or not.
 */

#pragma once

#include "hw/model/context.h"

#define MODEL_PAGE_SHIFT 12
#define MODEL_PAGE_B     (1u << MODEL_PAGE_SHIFT)

/* What an access means to the check for unordered jobs. Every mapping can be read and written. */
enum model_access {
   MODEL_READ,
   MODEL_WRITE,

   /* Conflicts with reads and writes, but not with other atomics. */
   MODEL_ATOMIC,

   /* A read through the texture cache, which stores earlier in the chain do not update. */
   MODEL_TEXTURE_READ,

   /* Memory that hardware shares out by itself, such as scratch, workgroup storage and the tiler
    * heap; or a whole range whose parts go to model_mem_track() as they are used. */
   MODEL_UNTRACKED,
};

const char *model_access_name(enum model_access access);

void model_mem_resolve(struct model_context *ctx, uint64_t address, uint64_t size_B,
                       enum model_access access);
void model_log_access(struct model_context *ctx, uint64_t address, uint64_t size_B,
                      enum model_access access);

/* How many bytes from `address` on are mapped as part of the same buffer. It never faults, and it
 * does not count the parts of a heap that have yet to grow. */
static inline uint64_t
model_mem_extent(const struct model_context *ctx, uint64_t address)
{
   if (unlikely(address >> 32))
      return 0;

   uint64_t end = (uint64_t)ctx->mapping_end[address >> MODEL_PAGE_SHIFT] << MODEL_PAGE_SHIFT;
   return end ? end - address : 0;
}

/* Declares an access to a range that is known to be mapped. In strict mode, the job traps as it
 * ends if that conflicts with another job that nothing orders against this one. */
static inline void
model_mem_track(struct model_context *ctx, uint64_t address, uint64_t size_B,
                enum model_access access)
{
   if (access != MODEL_UNTRACKED && unlikely(ctx->tracked & BITFIELD_BIT(access)))
      model_log_access(ctx, address, size_B, access);
}

/* The host address of a range, valid until the job ends. Grows a heap as needed, and faults with
 * the rule "unmapped-address" if any other byte is not mapped. It does not check alignment. */
static inline void *
model_mem(struct model_context *ctx, uint64_t address, uint64_t size_B, enum model_access access)
{
   if (unlikely(size_B > model_mem_extent(ctx, address)))
      model_mem_resolve(ctx, address, size_B, access);

   model_mem_track(ctx, address, size_B, access);
   return ctx->window + (uint32_t)address;
}

/* The code at `address`, with the number of bytes from there to the end of its buffer. Faults with
 * "unmapped-address" or "fetch-from-noexec". */
const void *model_mem_code(struct model_context *ctx, uint64_t address, uint64_t *extent_B);
