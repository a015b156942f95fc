/* SPDX-License-Identifier: MIT */

#include "hw/model/job/hazards.h"

#include "util/hash_table.h"
#include "util/ralloc.h"

#include "hw/model/host.h"

struct record {
   struct record *next;
   uint32_t position;
   enum model_access access;
   struct model_byte_set bytes;
};

/* By page: a list of records, and the bytes written since the texture cache was last emptied. */
static struct hash_table *records;
static struct hash_table *written;

struct check {
   const void *chain;
   uint32_t position;
   model_ordered_fn is_ordered;
   struct model_hazard hazard;
};

static struct hash_entry *
find_page(struct hash_table **table, uint32_t page)
{
   if (!*table)
      *table = model_must_have(_mesa_pointer_hash_table_create(NULL));

   const void *key = (void *)(uintptr_t)page;
   return _mesa_hash_table_search(*table, key)
             ?: model_must_have(_mesa_hash_table_insert(*table, key, NULL));
}

/* The address of the first byte in both sets, or zero. */
static uint64_t
overlap(uint32_t page, const struct model_byte_set *a, const struct model_byte_set *b)
{
   for (unsigned w = 0; w < ARRAY_SIZE(a->words); w++) {
      if (a->words[w] & b->words[w])
         return (uint64_t)page * MODEL_PAGE_B + 64 * w + __builtin_ctzll(a->words[w] & b->words[w]);
   }
   return 0;
}

static bool
writes(enum model_access access)
{
   return access == MODEL_WRITE || access == MODEL_ATOMIC;
}

static bool
conflict(enum model_access a, enum model_access b)
{
   return (writes(a) || writes(b)) && (a != MODEL_ATOMIC || b != MODEL_ATOMIC);
}

static void
check_page(void *data, uint32_t page, enum model_access access, const struct model_byte_set *bytes)
{
   struct check *check = data;
   struct hash_entry *entry = find_page(&records, page);

   for (const struct record *other = entry->data; other; other = other->next) {
      if (other->position == check->position || !conflict(access, other->access))
         continue;

      const uint64_t address = overlap(page, bytes, &other->bytes);
      if (address && !check->is_ordered(check->chain, other->position, check->position)) {
         check->hazard = (struct model_hazard){"unordered-jobs", address, access, other->position,
                                               other->access};
      }
   }

   struct record *record = model_must_have(ralloc(records, struct record));
   *record = (struct record){entry->data, check->position, access, *bytes};
   entry->data = record;

   if (access == MODEL_TEXTURE_READ && !check->hazard.rule) {
      const struct model_byte_set *stale = find_page(&written, page)->data;
      if (stale && overlap(page, bytes, stale))
         check->hazard =
            (struct model_hazard){"stale-texture", overlap(page, bytes, stale), access};
   }
}

static void
note_writes(uint32_t page, const struct record *record)
{
   struct hash_entry *entry = find_page(&written, page);
   if (!entry->data)
      entry->data = model_must_have(rzalloc(written, struct model_byte_set));

   struct model_byte_set *set = entry->data;
   for (unsigned w = 0; w < ARRAY_SIZE(set->words); w++)
      set->words[w] |= record->bytes.words[w];
}

struct model_hazard
model_hazards_end_job(const void *chain, uint32_t position, model_ordered_fn is_ordered)
{
   struct check check = {chain, position, is_ordered};
   model_drain_access_log(check_page, &check);
   if (!records)
      return check.hazard;

   /* Only now, because a job may race with itself. */
   hash_table_foreach(records, entry) {
      for (const struct record *r = entry->data; r && r->position == position; r = r->next) {
         if (writes(r->access))
            note_writes((uintptr_t)entry->key, r);
      }
   }
   return check.hazard;
}

void
model_hazards_forget_jobs(void)
{
   ralloc_free(records);
   records = NULL;
}

void
model_hazards_invalidate_textures(void)
{
   ralloc_free(written);
   written = NULL;
}
