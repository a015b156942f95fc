/* SPDX-License-Identifier: MIT */
/*
 * Each line of 64 bytes has lists of the accesses that a later job could still conflict with. An
 * access stands in for those ordered before it, since whatever follows it follows them too. So a
 * write replaces every record of its bytes, and a read or an atomic those of its own kind that it
 * is ordered after. The lists stay short however long the chain is.
 */

#include "hw/model/job/hazards.h"

#include "util/hash_table.h"
#include "util/ralloc.h"

#include "hw/model/host.h"

#define LINE_B     64
#define PAGE_LINES (MODEL_PAGE_B / LINE_B)

/* Jobs that nothing orders pile up in a list, so only the latest few are tried for replacement. */
#define REPLACEABLE_RECORDS 4

enum list {
   READS,
   WRITES,
   ATOMICS,
   LISTS,
};

struct record {
   uint64_t bytes;
   uint32_t next;
   uint16_t position;
   enum model_access access : 8;
};

/* A link is one more than an index into the records, or zero. */
struct page {
   uint32_t heads[PAGE_LINES][LISTS];
};

static struct {
   struct hash_table *pages;
   struct util_dynarray records;
   uint32_t unused;

   /* The positions of the jobs that have emptied the texture cache, in the order that they ran. */
   struct util_dynarray flushes;
   bool is_flushing;
} chain;

struct check {
   struct model_job_order *order;
   uint32_t position;
   struct model_job_hazards found;

   /* The last writer whose stores the texture cache was found to see. */
   uint32_t flushed_writer;
};

static struct record *
follow(uint32_t link)
{
   return link ? util_dynarray_element(&chain.records, struct record, link - 1) : NULL;
}

static struct page *
find_page(uint32_t page)
{
   const struct hash_entry *entry =
      chain.pages ? _mesa_hash_table_search(chain.pages, (void *)(uintptr_t)page) : NULL;
   return entry ? entry->data : NULL;
}

static struct page *
add_page(uint32_t number)
{
   if (!chain.pages)
      chain.pages = model_must_have(_mesa_pointer_hash_table_create(NULL));

   struct page *page = model_must_have(rzalloc(chain.pages, struct page));
   model_must_have(_mesa_hash_table_insert(chain.pages, (void *)(uintptr_t)number, page));
   return page;
}

static enum list
list_of(enum model_access access)
{
   return access == MODEL_WRITE ? WRITES : access == MODEL_ATOMIC ? ATOMICS : READS;
}

static bool
is_flushed(struct check *check, uint32_t writer)
{
   if (writer == check->flushed_writer)
      return true;

   util_dynarray_foreach_reverse(&chain.flushes, uint32_t, flush) {
      if (model_order_precedes(check->order, writer, *flush) &&
          model_order_precedes(check->order, *flush, check->position)) {
         check->flushed_writer = writer;
         return true;
      }
   }
   return false;
}

/* Returns the rule that the running job's access breaks, or NULL. */
static const char *
judge(struct check *check, enum model_access access, const struct record *other)
{
   if (!model_order_precedes(check->order, other->position, check->position))
      return "unordered-jobs";
   if (access == MODEL_WRITE || list_of(other->access) == READS)
      return NULL;

   check->found.reads_earlier_write = true;
   if (access != MODEL_TEXTURE_READ)
      return NULL;

   check->found.samples_earlier_write = true;
   return is_flushed(check, other->position) ? NULL : "stale-texture";
}

static void
check_list(struct check *check, uint64_t address, uint64_t bytes, enum model_access access,
           uint32_t head)
{
   struct model_hazard *hazard = &check->found.hazard;
   for (const struct record *other = follow(head); other && !hazard->rule;
        other = follow(other->next)) {
      const char *rule = bytes & other->bytes ? judge(check, access, other) : NULL;
      if (rule) {
         *hazard = (struct model_hazard){rule, address + __builtin_ctzll(bytes & other->bytes),
                                         access, other->position, other->access};
      }
   }
}

static void
check_page(void *data, uint32_t number, enum model_access access,
           const struct model_byte_set *bytes)
{
   const struct page *page = find_page(number);
   for (unsigned line = 0; page && line < PAGE_LINES; line++) {
      for (enum list list = 0; bytes->words[line] && list < LISTS; list++) {
         if (list == WRITES || list != list_of(access)) {
            check_list(data, (uint64_t)number * MODEL_PAGE_B + line * LINE_B, bytes->words[line],
                       access, page->heads[line][list]);
         }
      }
   }
}

/* Takes `bytes` from the first `limit` records of a list, where the running job stands in. */
static void
replace_records(const struct check *check, uint32_t *link, uint64_t bytes, bool is_write,
                uint32_t limit)
{
   for (; *link && limit > 0; limit--) {
      struct record *record = follow(*link);
      if (is_write || model_order_plainly_precedes(check->order, record->position, check->position))
         record->bytes &= ~bytes;

      if (record->bytes) {
         link = &record->next;
      } else {
         const uint32_t emptied = *link;
         *link = record->next;
         record->next = chain.unused;
         chain.unused = emptied;
      }
   }
}

static void
push_record(uint32_t *head, struct record record)
{
   uint32_t link = chain.unused;
   if (link) {
      chain.unused = follow(link)->next;
   } else {
      model_must_have(util_dynarray_grow(&chain.records, struct record, 1));
      link = util_dynarray_num_elements(&chain.records, struct record);
   }

   record.next = *head;
   *follow(link) = record;
   *head = link;
}

static void
record_page(void *data, uint32_t number, enum model_access access, const struct model_byte_set *set)
{
   const struct check *check = data;
   struct page *page = find_page(number) ?: add_page(number);

   for (unsigned line = 0; line < PAGE_LINES; line++) {
      const uint64_t bytes = set->words[line];
      uint32_t *heads = page->heads[line];
      if (!bytes)
         continue;

      if (access == MODEL_WRITE) {
         for (enum list list = 0; list < LISTS; list++)
            replace_records(check, &heads[list], bytes, true, UINT32_MAX);
      } else {
         replace_records(check, &heads[list_of(access)], bytes, false, REPLACEABLE_RECORDS);
      }
      push_record(&heads[list_of(access)], (struct record){bytes, 0, check->position, access});
   }
}

struct model_job_hazards
model_hazards_end_job(struct model_job_order *order, uint32_t position)
{
   struct check check = {.order = order, .position = position, .flushed_writer = MODEL_NO_JOB};

   /* In two passes, because a job may race with itself. */
   model_visit_access_log(check_page, &check);
   model_visit_access_log(record_page, &check);
   model_clear_access_log();

   if (chain.is_flushing)
      util_dynarray_append(&chain.flushes, uint32_t, position);
   chain.is_flushing = false;
   return check.found;
}

void
model_hazards_invalidate_textures(void)
{
   chain.is_flushing = true;
}

bool
model_hazards_was_written(uint64_t address, uint32_t size_B)
{
   for (const uint64_t end = address + size_B; address < end;) {
      const unsigned count = MIN2(end - address, LINE_B - address % LINE_B);
      const uint64_t bytes = BITFIELD64_RANGE(address % LINE_B, count);
      const struct page *page = find_page(address / MODEL_PAGE_B);

      for (enum list list = WRITES; page && list <= ATOMICS; list++) {
         const uint32_t head = page->heads[address % MODEL_PAGE_B / LINE_B][list];
         for (const struct record *record = follow(head); record; record = follow(record->next)) {
            if (record->bytes & bytes)
               return true;
         }
      }
      address += count;
   }
   return false;
}

void
model_hazards_end_chain(void)
{
   model_clear_access_log();
   ralloc_free(chain.pages);
   util_dynarray_fini(&chain.records);
   util_dynarray_fini(&chain.flushes);
   chain = (__typeof__(chain)){0};
}
