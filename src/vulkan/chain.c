/* SPDX-License-Identifier: MIT */

#include "src/vulkan/chain.h"

#include "pan_desc.h"

/* The kernel resets the GPU if a chain takes 500 ms. Boards have run chains of this length. */
#define LONGEST_CHAIN 32

/* In valk_job::cost: some 25 ms of one core, at 16 lanes a cycle and 700 MHz. */
#define MOST_CHAIN_COST (1u << 28)

#define HEADER_NEXT_WORD 6

static uint32_t
copy_size_B(const struct valk_job *job)
{
   return align(VALK_JOB_FAU_OFFSET_B + job->word_count * sizeof(uint32_t), VALK_JOB_ALIGNMENT_B);
}

void
valk_add_job_needs(struct valk_job_needs *needs, const struct valk_job_list *list)
{
   util_dynarray_foreach(&list->jobs, struct valk_job, job) {
      needs->copies_B += copy_size_B(job);
      needs->thread_scratch_B = MAX2(needs->thread_scratch_B, job->scratch_B);
      if (job->shared_B > 0) {
         needs->core_shared_B =
            MAX2(needs->core_shared_B,
                 (uint64_t)pan_wls_adjust_size(job->shared_B) * job->shared_instances);
      }
   }
}

/* Only the kernel's flush between chains is known to empty the texture cache. */
static bool
needs_new_chain(const struct valk_chain_builder *builder, const struct valk_job *job,
                bool is_barrier)
{
   return builder->job_count == 0 || builder->job_count == LONGEST_CHAIN ||
          builder->cost + job->cost > MOST_CHAIN_COST ||
          (job->reads_textures && (is_barrier || builder->last_barrier != 0));
}

static bool
start_chain(struct valk_chain_builder *builder)
{
   struct valk_chain *chain = util_dynarray_grow(&builder->chains, struct valk_chain, 1);
   if (chain == NULL)
      return false;

   *chain = (struct valk_chain){builder->used_B};
   builder->last_header = NULL;
   builder->job_count = builder->last_barrier = builder->last_sharer = 0;
   builder->last_job_patches = false;
   builder->cost = 0;
   return true;
}

/*
 * The barrier bit orders only its own job, so those after it depend on that one. Jobs with shared
 * memory take turns, because they all use the same.
 */
static void
write_header(struct valk_chain_builder *builder, const struct valk_job *job, bool is_barrier,
             struct mali_job_header_packed *header)
{
   const uint64_t address = builder->bo->address + builder->used_B;
   const uint16_t previous = builder->job_count++;
   is_barrier &= previous != 0;

   pan_pack(header, JOB_HEADER, cfg)
   {
      cfg.type = job->type;
      cfg.index = builder->job_count;
      cfg.barrier = is_barrier;
      cfg.suppress_prefetch = job->patches_next;
      cfg.dependency_1 = builder->last_job_patches ? previous
                         : is_barrier              ? 0
                                                   : builder->last_barrier;
      cfg.dependency_2 = job->shared_B > 0 ? builder->last_sharer : 0;
   }

   if (builder->last_header != NULL)
      memcpy(&builder->last_header->opaque[HEADER_NEXT_WORD], &address, sizeof(address));
   builder->last_header = header;
   builder->last_job_patches = job->patches_next;
   if (is_barrier)
      builder->last_barrier = builder->job_count;
   if (job->shared_B > 0)
      builder->last_sharer = builder->job_count;
}

/* Jobs that overlap must agree on the size of a thread's scratch, so all use the largest. */
static void
write_compute(const struct valk_chain_builder *builder, const struct valk_job *job,
              const uint32_t *words, uint8_t *copy)
{
   const uint64_t address = builder->bo->address + builder->used_B;
   const struct pan_tls_info storage = {
      .tls = {.ptr = builder->scratch_address,
              .size = job->scratch_B ? builder->thread_scratch_B : 0},
      .wls = {.ptr = builder->shared_address,
              .size = job->shared_B,
              .instances = job->shared_instances},
   };
   GENX(pan_emit_tls)(&storage, (void *)(copy + VALK_JOB_STORAGE_OFFSET_B));

   uint32_t *fau = (uint32_t *)(copy + VALK_JOB_FAU_OFFSET_B);
   if (job->word_count > 0)
      memcpy(fau, words + job->first_word, job->word_count * sizeof(*fau));
   if (job->patches_next)
      fau[job->target_word] = address + copy_size_B(job);

   pan_section_pack(copy, COMPUTE_JOB, PAYLOAD, cfg)
   {
      cfg = job->compute;
      cfg.compute.thread_storage = address + VALK_JOB_STORAGE_OFFSET_B;
      cfg.compute.fau = address + VALK_JOB_FAU_OFFSET_B;
      cfg.compute.fau_count = DIV_ROUND_UP(job->word_count, 2);
   }
}

bool
valk_append_jobs(struct valk_chain_builder *builder, const struct valk_job_list *list)
{
   /* The command buffer before may have ended with a barrier. */
   bool is_first = true;

   util_dynarray_foreach(&list->jobs, struct valk_job, job) {
      const bool is_barrier = job->is_barrier || is_first;
      uint32_t *offset_B = util_dynarray_grow(builder->job_offsets, uint32_t, 1);
      if (offset_B == NULL || (needs_new_chain(builder, job, is_barrier) && !start_chain(builder)))
         return false;

      uint8_t *copy = (uint8_t *)builder->bo->map + builder->used_B;
      write_header(builder, job, is_barrier, (void *)copy);
      if (job->type == MALI_JOB_TYPE_COMPUTE) {
         write_compute(builder, job, list->words.data, copy);
      } else if (job->type == MALI_JOB_TYPE_WRITE_VALUE) {
         pan_section_pack(copy, WRITE_VALUE_JOB, PAYLOAD, cfg) cfg = job->write_value;
         util_dynarray_top_ptr(&builder->chains, struct valk_chain)->writes_timestamps |=
            job->write_value.type == MALI_WRITE_VALUE_TYPE_SYSTEM_TIMESTAMP;
      }

      *offset_B = builder->used_B;
      builder->used_B += copy_size_B(job);
      builder->cost += job->cost;
      is_first = false;
   }
   return true;
}
