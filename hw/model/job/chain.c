/* SPDX-License-Identifier: MIT */
/* Jobs are fetched ahead, as far as the next that suppresses prefetch. So a job that patches a
 * later one without that flag is too late, as it may be on hardware.
 */

#include "hw/model/job/chain.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/u_dynarray.h"

#include "hw/model/clock.h"
#include "hw/model/descriptor.h"
#include "hw/model/evidence/grades.h"
#include "hw/model/evidence/ledger.h"
#include "hw/model/evidence/stats.h"
#include "hw/model/host.h"
#include "hw/model/job/patterns.h"
#include "hw/model/job/types.h"
#include "hw/model/options.h"
#include "hw/model/space.h"
#include "hw/model/traffic.h"

#define MAX_JOBS 65535

/* How far past the oldest unfinished job the next to run may be. */
#define REORDER_WINDOW 16

struct job_type {
   const char *name;
   void (*run)(struct model_context *ctx);
   uint32_t size_B;
};

static const struct job_type job_types[] = {
   [MALI_JOB_TYPE_NULL] = {"null", NULL, pan_size(JOB_HEADER)},
   [MALI_JOB_TYPE_WRITE_VALUE] = {"write-value", model_run_write_value_job,
                                  pan_size(WRITE_VALUE_JOB)},
   [MALI_JOB_TYPE_CACHE_FLUSH] = {"cache-flush", model_run_cache_flush_job,
                                  pan_size(CACHE_FLUSH_JOB)},
   [MALI_JOB_TYPE_COMPUTE] = {"compute", model_run_compute_job, pan_size(COMPUTE_JOB)},
   [MALI_JOB_TYPE_TILER] = {"tiler", model_run_tiler_job, pan_size(TILER_JOB)},
   [MALI_JOB_TYPE_FRAGMENT] = {"fragment", model_run_fragment_job, pan_size(FRAGMENT_JOB)},
   [MALI_JOB_TYPE_MALLOC_VERTEX] = {"malloc-vertex", model_run_malloc_vertex_job,
                                    pan_size(MALLOC_VERTEX_JOB)},
};

struct job {
   uint64_t address;
   struct MALI_JOB_HEADER header;
   uint32_t words[pan_size(MALLOC_VERTEX_JOB) / 4];

   /* Positions in the chain. */
   uint32_t dependencies[2];
   bool is_done;
};

struct manager {
   struct model_chain *chain;
   struct model_execution execution;
   struct util_dynarray jobs;
   struct model_job_order order;
   uint64_t next_address;
   uint32_t oldest;
   uint32_t running;
};

/* For each job index, a position. It is stale unless the job there has that index. */
static uint16_t position_of_index[MAX_JOBS + 1];

static uint64_t cycle_counter = 1;

uint64_t
model_cycle_counter(void)
{
   return cycle_counter;
}

static uint32_t
job_count(const struct manager *manager)
{
   return util_dynarray_num_elements(&manager->jobs, struct job);
}

static struct job *
job_at(const struct manager *manager, uint32_t position)
{
   return util_dynarray_element(&manager->jobs, struct job, position);
}

static uint32_t
find_index(const struct manager *manager, uint32_t index)
{
   const uint32_t position = position_of_index[index];
   return index && position < job_count(manager) && job_at(manager, position)->header.index == index
             ? position
             : MODEL_NO_JOB;
}

static const struct job_type *
type_of(unsigned type)
{
   return type < ARRAY_SIZE(job_types) && job_types[type].name ? &job_types[type] : NULL;
}

static void
check_header(struct model_context *ctx, const struct manager *manager,
             const struct MALI_JOB_HEADER *header)
{
   if (!type_of(header->type))
      model_fault(ctx, MODEL_STATUS_JOB_CONFIG_FAULT, "job-type", "no job has type %u",
                  header->type);
   if ((header->type == MALI_JOB_TYPE_FRAGMENT) != manager->chain->is_fragment &&
       header->type != MALI_JOB_TYPE_NULL && header->type != MALI_JOB_TYPE_WRITE_VALUE)
      model_fault(ctx, MODEL_STATUS_JOB_CONFIG_FAULT, "job-slot", "this slot cannot run the job");
   if (header->exception_status || header->first_incomplete_task || header->fault_pointer)
      model_trap(ctx, "stale-job-header", "the header still holds the status of an earlier run");
   if (find_index(manager, header->index) != MODEL_NO_JOB || job_count(manager) == MAX_JOBS)
      model_trap(ctx, "job-index", "the chain loops, or two of its jobs have the same index");
}

static void
link_dependencies(struct model_context *ctx, struct manager *manager, struct job *job)
{
   const uint32_t indices[] = {job->header.dependency_1, job->header.dependency_2};
   for (unsigned d = 0; d < 2; d++) {
      job->dependencies[d] = find_index(manager, indices[d]);
      if (indices[d] && job->dependencies[d] == MODEL_NO_JOB)
         model_trap(ctx, "job-dependency", "no earlier job has the index %u", indices[d]);
   }
   model_order_add(&manager->order, job->dependencies, job->header.barrier);
}

static void
fetch_jobs(struct model_context *ctx, void *data)
{
   struct manager *manager = data;
   for (bool may_prefetch = true; may_prefetch && manager->next_address;) {
      struct job job = {.address = manager->next_address};
      *ctx->job = (struct model_job){
         .address = job.address, .busy_cores = 1, .chain_serial = ctx->job->chain_serial};

      model_read_descriptor(ctx, job.address, JOB_HEADER, header);
      ctx->job->type = header.type;
      ctx->job->index = header.index;
      job.header = header;
      check_header(ctx, manager, &header);
      link_dependencies(ctx, manager, &job);

      const uint32_t size_B = type_of(header.type)->size_B;
      memcpy(job.words, model_mem(ctx, job.address, size_B, MODEL_UNTRACKED), size_B);
      if (model_ledger_enabled)
         model_record_fetched_job(job.address, job.words, size_B);
      position_of_index[header.index] = job_count(manager);
      util_dynarray_append(&manager->jobs, struct job, job);

      manager->next_address = header.next;
      may_prefetch = !header.suppress_prefetch;
   }
}

static bool
is_ready(const struct manager *manager, uint32_t position)
{
   const struct job *job = job_at(manager, position);
   for (unsigned d = 0; d < 2; d++) {
      if (job->dependencies[d] != MODEL_NO_JOB && !job_at(manager, job->dependencies[d])->is_done)
         return false;
   }
   return !job->is_done && model_order_floor(&manager->order, position) <= manager->oldest;
}

static uint32_t
choose_job(const struct manager *manager, uint64_t *random_state)
{
   const uint32_t span = MIN2(job_count(manager) - manager->oldest, REORDER_WINDOW);
   uint32_t position = manager->oldest + model_next_random(random_state) % span;
   while (!is_ready(manager, position))
      position--;
   return position;
}

static void
check_hazards(struct model_context *ctx, struct manager *manager)
{
   const struct model_job_hazards found = model_hazards_end_job(&manager->order, manager->running);
   const struct model_hazard hazard = found.hazard;
   if (!hazard.rule) {
      model_record_ended_job(ctx->job, &found);
      return;
   }

   if (strcmp(hazard.rule, "stale-texture") == 0) {
      model_fault_at(ctx, MODEL_STATUS_TRAP, hazard.address, hazard.rule,
                     "it reads 0x%" PRIx64 " through the texture cache, which has not been emptied "
                     "since job %u wrote there",
                     hazard.address, job_at(manager, hazard.other_position)->header.index);
   }
   model_fault_at(ctx, MODEL_STATUS_TRAP, hazard.address, hazard.rule,
                  "nothing orders its %s at 0x%" PRIx64 " against the %s of job %u",
                  model_access_name(hazard.access), hazard.address,
                  model_access_name(hazard.other_access),
                  job_at(manager, hazard.other_position)->header.index);
}

static void
check_unchanged(struct model_context *ctx, uint32_t size_B)
{
   const uint32_t *words = model_mem(ctx, ctx->job->address, size_B, MODEL_UNTRACKED);
   for (uint32_t w = 0; w < size_B / sizeof(*words); w++) {
      if (words[w] != ctx->job->words[w]) {
         model_fault_at(ctx, MODEL_STATUS_TRAP, ctx->job->address + w * sizeof(*words),
                        "late-patch",
                        "word %u of the job changed after it could have been prefetched", w);
      }
   }
}

static void
run_job(struct model_context *ctx, void *data)
{
   struct manager *manager = data;
   const struct job_type *type = type_of(ctx->job->type);

   if (ctx->strict)
      check_unchanged(ctx, type->size_B);
   if (type->run)
      type->run(ctx);
   check_hazards(ctx, manager);

   if (model_take_flipped_fault()) {
      model_fault(ctx, MODEL_STATUS_DATA_INVALID_FAULT, "flipped-behaviour", "it uses %s",
                  model_options.flip);
   }

   const char *refused = model_ledger_take_refused();
   if (refused && model_grade(refused).grade == MODEL_GUESSED)
      model_trap(ctx, "unlisted-guess", "%s is a guess, and allowed.txt does not have it", refused);
   if (refused)
      model_trap(ctx, "ungraded-behaviour", "%s has no grade", refused);
}

static void
write_status(const struct manager *manager)
{
   const struct model_execution *execution = &manager->execution;
   const uint64_t address = execution->job.address;
   if (address >> 32 || address % 128 ||
       !execution->space->mapping_end[address >> MODEL_PAGE_SHIFT])
      return;

   uint32_t *header = (uint32_t *)(execution->space->window + address);
   memcpy(&header[2], &execution->outcome.address, sizeof(uint64_t));
   __atomic_store_n(&header[0], execution->outcome.status, __ATOMIC_RELEASE);
}

static void
report_fault(const struct model_execution *execution)
{
   const struct model_outcome *outcome = &execution->outcome;
   const struct job_type *type = type_of(execution->job.type);
   model_print_line("valk-model: %s 0x%02x [%s] in %s job %u at 0x%" PRIx64 ": %s",
                    outcome->status == MODEL_STATUS_TRAP ? "trap" : "fault", outcome->status,
                    outcome->rule, type ? type->name : "unknown", execution->job.index,
                    execution->job.address, outcome->message);
   if (model_options.abort)
      abort();
}

static bool
run_next_job(struct manager *manager, uint64_t *random_state)
{
   struct model_execution *execution = &manager->execution;
   manager->running = choose_job(manager, random_state);
   struct job *job = job_at(manager, manager->running);

   execution->job.address = job->address;
   execution->job.type = job->header.type;
   execution->job.index = job->header.index;
   execution->job.words = job->words;
   execution->job.counts_cycles = manager->chain->counts_cycles;

   const bool is_alone = job_count(manager) == 1 && !manager->next_address;
   execution->tracked = model_options.strict && !is_alone ? MODEL_TRACK_ALL : 0;
   const bool is_done = job->is_done = model_execute(execution, run_job, manager);
   execution->tracked = 0;

   model_add_counters(&manager->chain->outcome.counters, &execution->outcome.counters);
   manager->chain->outcome.cycles += execution->outcome.cycles;
   cycle_counter += execution->outcome.cycles;
   if (model_options.stats)
      model_stats_add_job(type_of(job->header.type)->name, &execution->job,
                          &execution->outcome.counters, execution->outcome.cycles);
   if (is_done)
      write_status(manager);

   while (manager->oldest < job_count(manager) && job_at(manager, manager->oldest)->is_done)
      manager->oldest++;
   return is_done;
}

static bool
may_fetch(const struct manager *manager)
{
   return manager->next_address &&
          (job_count(manager) == 0 || job_at(manager, job_count(manager) - 1)->is_done);
}

bool
model_run_chain(struct model_chain *chain)
{
   static uint64_t serial;
   struct manager manager = {
      .chain = chain,
      .execution = {.space = chain->space,
                    .job.chain_serial = ++serial,
                    .cycles_left = model_timeout_cycles()},
      .next_address = chain->first_job,
   };
   uint64_t random_state = model_options.seed ^ serial << 32;
   chain->outcome = (struct model_outcome){.status = MODEL_STATUS_DONE};
   model_traffic_begin_chain();

   bool is_sound = true;
   while (is_sound && (may_fetch(&manager) || manager.oldest < job_count(&manager))) {
      is_sound = may_fetch(&manager) ? model_execute(&manager.execution, fetch_jobs, &manager)
                                     : run_next_job(&manager, &random_state);
   }

   if (!is_sound) {
      manager.execution.outcome.counters = chain->outcome.counters;
      manager.execution.outcome.cycles = chain->outcome.cycles;
      chain->outcome = manager.execution.outcome;
      write_status(&manager);
      report_fault(&manager.execution);
   }

   if (model_options.stats)
      model_stats_add_chain(serial, job_count(&manager), chain->outcome.cycles);

   model_hazards_end_chain();
   model_order_finish(&manager.order);
   util_dynarray_fini(&manager.jobs);
   return is_sound;
}
