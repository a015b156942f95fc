/* SPDX-License-Identifier: MIT */

#include "hw/model/arena.h"

#include <stdlib.h>
#include <string.h>

#include "util/u_dynarray.h"

#include "hw/model/context.h"
#include "hw/model/host.h"

#define ALIGNMENT_B 64

/* Each worker keeps this much from job to job, so that most jobs take no page fault. */
#define KEPT_B (8u << 20)

static struct arena {
   _Alignas(ALIGNMENT_B) uint8_t *kept;
   size_t used_B;
   struct util_dynarray overflow;
} arenas[MODEL_MAX_WORKERS];

void *
model_job_alloc(struct model_context *ctx, size_t size_B)
{
   struct arena *arena = &arenas[ctx->worker];
   size_B = ALIGN_POT(size_B, ALIGNMENT_B);

   if (size_B > KEPT_B - arena->used_B) {
      void *block = model_must_have(calloc(1, size_B + ALIGNMENT_B));
      util_dynarray_append(&arena->overflow, void *, block);
      return (uint8_t *)block + (-(uintptr_t)block % ALIGNMENT_B);
   }

   if (!arena->kept)
      arena->kept = model_must_have(aligned_alloc(ALIGNMENT_B, KEPT_B));
   arena->used_B += size_B;
   return memset(arena->kept + arena->used_B - size_B, 0, size_B);
}

void
model_free_job_memory(void)
{
   for (unsigned worker = 0; worker < MODEL_MAX_WORKERS; worker++) {
      struct arena *arena = &arenas[worker];
      util_dynarray_foreach(&arena->overflow, void *, block)
         free(*block);
      util_dynarray_clear(&arena->overflow);
      arena->used_B = 0;
   }
}
