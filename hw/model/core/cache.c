/* SPDX-License-Identifier: MIT */
/* The cache of decoded programs.
 *
 * Addresses are reused, so each chain compares a cached program with memory before it first runs
 * it. Within a job, each worker also remembers its recent programs and takes no lock for them.
 */

#include <assert.h>
#include <pthread.h>
#include <string.h>

#include "util/hash_table.h"
#include "util/ralloc.h"

#include "hw/model/core/program.h"
#include "hw/model/evidence/ledger.h"
#include "hw/model/memory.h"

/* About 50 MB of host memory. */
#define MAX_CACHED_INSTRUCTIONS 250000
#define RECENT_PROGRAMS         32

static_assert(sizeof(struct model_program_key) == 16, "the key must have no padding");

struct entry {
   struct model_program *program;

   /* The last users. */
   uint64_t job_serial;
   uint64_t chain_serial;
};

static struct {
   pthread_mutex_t lock;
   struct hash_table *entries;
   size_t instructions;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct recent {
   uint64_t job_serial;
   const struct model_program *program;
} recents[MODEL_MAX_WORKERS][RECENT_PROGRAMS];

static uint32_t
hash_key(const void *key)
{
   return _mesa_hash_data(key, sizeof(struct model_program_key));
}

static bool
keys_equal(const void *a, const void *b)
{
   return memcmp(a, b, sizeof(struct model_program_key)) == 0;
}

/* Where a program stops can depend on where its buffer does, so that must agree as well. */
static bool
matches_code(const struct model_program *program, const uint64_t *code, size_t word_count)
{
   const size_t count = program->instr_count - 1;
   if (count > word_count || (program->reaches_outside && program->buffer_words != word_count))
      return false;

   for (size_t i = 0; i < count; i++) {
      if (program->instrs[i].word != code[i])
         return false;
   }
   return true;
}

static void
evict(struct hash_entry *slot)
{
   struct model_program *program = ((struct entry *)slot->data)->program;
   cache.instructions -= program->instr_count;
   _mesa_hash_table_remove(cache.entries, slot);
   ralloc_free(program);
}

static void
evict_idle(const struct model_job *job)
{
   hash_table_foreach(cache.entries, slot) {
      if (((const struct entry *)slot->data)->job_serial != job->serial)
         evict(slot);
   }
}

static struct entry *
insert(const struct model_job *job, struct model_program *program)
{
   if (cache.instructions > MAX_CACHED_INSTRUCTIONS)
      evict_idle(job);

   struct entry *entry = ralloc(program, struct entry);
   entry->program = program;
   cache.instructions += program->instr_count;
   _mesa_hash_table_insert(cache.entries, &program->key, entry);
   return entry;
}

static const struct model_program *
find_locked(const struct model_job *job, const struct model_program_key *key, const uint64_t *code,
            size_t word_count)
{
   if (!cache.entries)
      cache.entries = _mesa_hash_table_create(NULL, hash_key, keys_equal);

   struct hash_entry *slot = _mesa_hash_table_search(cache.entries, key);
   struct entry *entry = slot ? slot->data : NULL;
   if (entry && entry->chain_serial != job->chain_serial &&
       !matches_code(entry->program, code, word_count)) {
      evict(slot);
      entry = NULL;
   }

   if (!entry)
      entry = insert(job, model_program_create(key, code, word_count));

   entry->job_serial = job->serial;
   entry->chain_serial = job->chain_serial;
   return entry->program;
}

const struct model_program *
model_program_find(struct model_context *ctx, const struct model_program_key *key)
{
   /* Mesa aligns programs to 128 bytes. */
   struct recent *recent = &recents[ctx->worker][(key->address >> 7) % RECENT_PROGRAMS];
   if (recent->job_serial == ctx->job->serial && keys_equal(&recent->program->key, key))
      return recent->program;

   if (key->address % MODEL_INSTR_B) {
      model_fault_at(ctx, MODEL_STATUS_INSTR_INVALID_PC, key->address, "invalid-pc",
                     "a program starts in the middle of an instruction");
   }

   uint64_t extent_B;
   const uint64_t *code = model_mem_code(ctx, key->address, &extent_B);

   pthread_mutex_lock(&cache.lock);
   recent->program = find_locked(ctx->job, key, code, extent_B / MODEL_INSTR_B);
   pthread_mutex_unlock(&cache.lock);

   recent->job_serial = ctx->job->serial;
   return recent->program;
}
