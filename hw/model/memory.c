/* SPDX-License-Identifier: MIT */

#include "hw/model/memory.h"

#include <inttypes.h>

#include "hw/model/evidence/ledger.h"
#include "hw/model/fault.h"
#include "hw/model/space.h"

#define CHUNK_PAGES (MODEL_HEAP_CHUNK_B >> MODEL_PAGE_SHIFT)

const char *
model_access_name(enum model_access access)
{
   static const char *const names[] = {
      [MODEL_READ] = "read",        [MODEL_WRITE] = "write",
      [MODEL_ATOMIC] = "atomic",    [MODEL_TEXTURE_READ] = "texture read",
      [MODEL_UNTRACKED] = "access",
   };
   return names[access];
}

static enum model_page_flags
flags_at(const struct model_context *ctx, uint64_t address)
{
   return address >> 32 ? 0 : ctx->space->page_flags[address >> MODEL_PAGE_SHIFT];
}

/* Workers may race here, but all of them store the same values. */
static void
grow_heap(struct model_context *ctx, uint64_t address)
{
   uint32_t first = address / MODEL_HEAP_CHUNK_B * CHUNK_PAGES;
   for (uint32_t page = first; page < first + CHUNK_PAGES; page++)
      ctx->space->mapping_end[page] = first + CHUNK_PAGES;
   model_ledger_use("kernel/heap-growth");
}

void
model_mem_resolve(struct model_context *ctx, uint64_t address, uint64_t size_B,
                  enum model_access access)
{
   for (uint64_t done_B = 0; done_B < size_B;) {
      uint64_t next = address + done_B;
      uint64_t extent_B = model_mem_extent(ctx, next);
      if (extent_B) {
         done_B += extent_B;
      } else if (flags_at(ctx, next) & MODEL_PAGE_HEAP) {
         grow_heap(ctx, next);
      } else {
         model_fault_at(ctx, MODEL_STATUS_JOB_BUS_FAULT, next, "unmapped-address",
                        "%s of %" PRIu64 " bytes at 0x%" PRIx64 " %s", model_access_name(access),
                        size_B, address, done_B ? "runs past its buffer" : "is in no buffer");
      }
   }
}

const void *
model_mem_code(struct model_context *ctx, uint64_t address, uint64_t *extent_B)
{
   *extent_B = model_mem_extent(ctx, address);
   enum model_page_flags flags = flags_at(ctx, address);

   if (!*extent_B && !(flags & MODEL_PAGE_HEAP)) {
      model_fault_at(ctx, MODEL_STATUS_JOB_BUS_FAULT, address, "unmapped-address",
                     "the code at 0x%" PRIx64 " is in no buffer", address);
   }
   if (!(flags & MODEL_PAGE_EXECUTABLE)) {
      model_fault_at(ctx, MODEL_STATUS_JOB_BUS_FAULT, address, "fetch-from-noexec",
                     "the code at 0x%" PRIx64 " is in a NOEXEC buffer", address);
   }
   return ctx->window + address;
}
