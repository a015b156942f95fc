/* SPDX-License-Identifier: MIT */

#include "hw/model/job/access_log.h"

#include <stdlib.h>

#include "util/u_dynarray.h"

#include "hw/model/host.h"

#define KEYS ((UINT32_C(1) << (32 - MODEL_PAGE_SHIFT)) * MODEL_TRACKED_ACCESSES)

struct entry {
   uint32_t key;
   struct model_byte_set bytes;
};

static struct log {
   /* For each page and kind of access, one more than the index of its entry, or zero. */
   _Alignas(64) uint32_t *entry_numbers;
   struct util_dynarray entries;
} logs[MODEL_MAX_WORKERS];

static struct model_byte_set *
find_bytes(struct log *log, uint32_t key)
{
   if (unlikely(!log->entry_numbers))
      log->entry_numbers = model_must_have(calloc(KEYS, sizeof(uint32_t)));

   if (unlikely(!log->entry_numbers[key])) {
      struct entry *entry = model_must_have(util_dynarray_grow(&log->entries, struct entry, 1));
      *entry = (struct entry){.key = key};
      log->entry_numbers[key] = util_dynarray_num_elements(&log->entries, struct entry);
   }
   return &((struct entry *)log->entries.data)[log->entry_numbers[key] - 1].bytes;
}

void
model_log_access(struct model_context *ctx, uint64_t address, uint64_t size_B,
                 enum model_access access)
{
   for (uint64_t end = address + size_B; address < end;) {
      uint32_t page = (uint32_t)address >> MODEL_PAGE_SHIFT;
      struct model_byte_set *bytes =
         find_bytes(&logs[ctx->worker], page * MODEL_TRACKED_ACCESSES + access);

      do {
         unsigned count = MIN2(end - address, 64 - address % 64);
         bytes->words[address % MODEL_PAGE_B / 64] |= UINT64_MAX >> (64 - count) << address % 64;
         address += count;
      } while (address < end && address % MODEL_PAGE_B);
   }
}

void
model_visit_access_log(model_access_fn visit, void *data)
{
   for (struct log *log = logs; log < logs + MODEL_MAX_WORKERS; log++) {
      util_dynarray_foreach(&log->entries, struct entry, entry) {
         visit(data, entry->key / MODEL_TRACKED_ACCESSES, entry->key % MODEL_TRACKED_ACCESSES,
               &entry->bytes);
      }
   }
}

void
model_clear_access_log(void)
{
   for (struct log *log = logs; log < logs + MODEL_MAX_WORKERS; log++) {
      util_dynarray_foreach(&log->entries, struct entry, entry)
         log->entry_numbers[entry->key] = 0;
      util_dynarray_clear(&log->entries);
   }
}
