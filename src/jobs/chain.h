/* SPDX-License-Identifier: MIT */
/*
 * Jobs in GPU memory, and the chains that link them. A job is written where it will run as soon as
 * it is planned, but it gets its header only when its chain is closed. So a compute job can still
 * be put before draws that are already written, and can be told their addresses.
 */

#pragma once

#include "genxml/gen_macros.h"
#include "src/jobs/arena.h"
#include "src/jobs/array.h"

#define VALK_JOB_ALIGNMENT_B 128

/* A chain runs these in turn. Jobs may write to those of a later phase. */
enum valk_phase {
   VALK_PHASE_START, /* only of a chain that is timed */
   VALK_PHASE_BEFORE,
   VALK_PHASE_MAIN,
   VALK_PHASE_AFTER,
   VALK_PHASE_COUNT,
};

/* A job's number within its phase of the open chain, from 1. 0 is no job. */
typedef uint16_t valk_job_ref;

struct valk_link {
   uint8_t type;  /* enum mali_job_type */
   uint8_t phase; /* enum valk_phase */

   /* It waits for every job before it. Jobs after it still do not wait for it. */
   bool is_barrier;

   /* It writes to later jobs, which the hardware must not fetch ahead. */
   bool patches;

   /* If the first is no job, it waits for the phase before. */
   valk_job_ref dependencies[2];
};

struct valk_job_node {
   struct mali_job_header_packed *header;
   uint32_t address;
   struct valk_link link;

   /* The next job depends on it, and so cannot be done unless this one is. */
   bool is_awaited;
};

enum valk_chain_kind {
   VALK_CHAIN_COMPUTE, /* and write-value jobs */
   VALK_CHAIN_TILING,
   VALK_CHAIN_FRAGMENT,

   /* A null job, to pass on a wait for semaphores where there is nothing else to run. */
   VALK_CHAIN_EMPTY,
};

struct valk_chain {
   enum valk_chain_kind kind;
   uint32_t first_node, end_node;
   uint32_t address;
   bool writes_timestamps;

   /*
    * A tiling chain that need not wait for the batch before it, and the first fragment chain of
    * that batch. It does not wait for the compute chains between them either.
    */
   bool overlaps, is_overlapped;

   /* A tiling chain that starts its submission, and could overlap the one before in that way. */
   bool may_overlap;

   /* A fragment chain that is not the first of its batch. */
   bool continues_batch;
};

/* Each chain runs after the one before, unless it overlaps. */
struct valk_chains {
   struct valk_arena arena;
   struct util_dynarray chains; /* struct valk_chain */
   struct util_dynarray nodes;  /* struct valk_job_node */

   bool is_open;
   uint16_t phase_sizes[VALK_PHASE_COUNT];
};

void valk_chains_init(struct valk_chains *chains, struct valk_heap *heap);
void valk_chains_finish(struct valk_chains *chains);

/* Forgets the chains, and leaves their memory to the arena. */
void valk_chains_clear(struct valk_chains *chains);

static inline struct valk_chain *
valk_last_chain(const struct valk_chains *chains)
{
   return chains->chains.size > 0 ? util_dynarray_top_ptr(&chains->chains, struct valk_chain)
                                  : NULL;
}

/* Closes any other. Returns NULL if memory runs out. */
struct valk_chain *valk_open_chain(struct valk_chains *chains, enum valk_chain_kind kind);

/* Writes the headers of the open chain, if there is one. It must have a job. */
void valk_close_chain(struct valk_chains *chains);

/* Adds a job that is written but for its header. Returns no job if memory runs out. */
static inline valk_job_ref
valk_link_job(struct valk_chains *chains, struct valk_block job, struct valk_link link)
{
   assert(chains->is_open && job.address % VALK_JOB_ALIGNMENT_B == 0);
   assert(MAX2(link.dependencies[0], link.dependencies[1]) <= chains->phase_sizes[link.phase]);

   struct valk_job_node *node =
      valk_array_add(chains->arena.allocator, &chains->nodes, struct valk_job_node);
   if (unlikely(node == NULL)) {
      chains->arena.error = VK_ERROR_OUT_OF_HOST_MEMORY;
      return 0;
   }

   *node = (struct valk_job_node){job.map, job.address, link};
   return ++chains->phase_sizes[link.phase];
}

/* One of the main phase that only waits for those two. Returns no job if memory runs out. */
valk_job_ref valk_add_null_job(struct valk_chains *chains, valk_job_ref first, valk_job_ref second);

/*
 * The kernel signals a chain's fence even after a fault, and has no way to ask about one. So these
 * read the jobs' status, in status.c. While chains still run, they see only a fault that comes
 * before a value that was written.
 */
bool valk_chains_have_failed(const struct valk_chains *chains, bool have_ended);
uint32_t valk_first_fault(const struct valk_chains *chains);
