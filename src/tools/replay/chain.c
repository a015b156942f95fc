/* SPDX-License-Identifier: MIT */

#include "src/tools/replay/chain.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "genxml/gen_macros.h"
#include "util/bitscan.h"
#include "wrap.h"

#include "hw/model/fault.h"
#include "hw/model/options.h"

/* A chain of more loops, which the model reports. */
#define MAX_JOBS 65535

/* The words of a header that hardware writes. */
#define STATUS_B 16

#define VERTEX_ARRAY_OFFSET_B (pan_section_offset(TILER_JOB, DRAW) + 8)

/* Zeros, if there is no such memory. */
static const void *
peek(const struct replay_space *space, uint64_t address, size_t size_B)
{
   static const uint32_t zeros[pan_size(MALLOC_VERTEX_JOB) / 4];
   return address % 4 == 0 && replay_find_buffer(space, address, size_B)
             ? (const void *)(space->model->window + address)
             : zeros;
}

#define READ(space, address, T, name) \
   pan_cast_and_unpack(peek(space, address, pan_size(T)), T, name)

/* Which core and thread slot a thread gets is open. */
static void
keep_storage(struct replay_space *space, uint64_t address)
{
   READ(space, address, LOCAL_STORAGE, storage);
   const uint64_t cores = util_last_bit(model_options.soc->core_mask);
   replay_keep_private(space, storage.tls_base_pointer << 8,
                       (UINT64_C(16) << storage.tls_size) * MODEL_THREADS_PER_CORE * cores);
   if (storage.wls_size_scale)
      replay_keep_private(space, storage.wls_base_pointer,
                          (UINT64_C(1) << (storage.wls_size_scale - 1)) * storage.wls_instances *
                             cores);
}

static void
keep_tiler_state(struct replay_space *space, uint64_t job, enum mali_job_type type)
{
   READ(space, job + pan_section_offset(TILER_JOB, TILER), TILER_POINTER, pointer);
   READ(space, pointer.address, TILER_CONTEXT, context);
   READ(space, job + pan_section_offset(TILER_JOB, DRAW), DRAW, draw);
   replay_keep_private(space, pointer.address, pan_size(TILER_CONTEXT));
   replay_keep_private(space, context.heap, pan_size(TILER_HEAP));
   keep_storage(space, draw.shader.thread_storage);

   if (type == MALI_JOB_TYPE_MALLOC_VERTEX) {
      READ(space, job + pan_section_offset(MALLOC_VERTEX_JOB, POSITION), SHADER_ENVIRONMENT,
           position);
      replay_keep_private(space, job + VERTEX_ARRAY_OFFSET_B, pan_size(VERTEX_ARRAY));
      keep_storage(space, position.thread_storage);
   }
}

void
replay_find_private_memory(struct replay_space *space, uint64_t first_job)
{
   uint64_t job = first_job;
   for (unsigned count = 0; job && count < MAX_JOBS; count++) {
      READ(space, job, JOB_HEADER, header);
      replay_keep_private(space, job, STATUS_B);
      if (header.type == MALI_JOB_TYPE_TILER || header.type == MALI_JOB_TYPE_MALLOC_VERTEX) {
         keep_tiler_state(space, job, header.type);
      } else if (header.type == MALI_JOB_TYPE_COMPUTE) {
         READ(space, job + pan_section_offset(COMPUTE_JOB, PAYLOAD), COMPUTE_PAYLOAD, payload);
         keep_storage(space, payload.compute.thread_storage);
      }
      job = header.next;
   }
}

bool
replay_check_device_status(const struct replay_space *space, uint64_t first_job)
{
   struct MALI_JOB_HEADER worst = {.exception_status = MODEL_STATUS_DONE};
   uint64_t job = first_job, worst_job = 0;
   for (unsigned count = 0; count < MAX_JOBS; count++) {
      const struct replay_buffer *buffer = replay_find_buffer(space, job, pan_size(JOB_HEADER));
      if (!buffer || job % 4)
         break;

      /* Jobs run out of order, so one that never started may come before the one that faulted. */
      pan_cast_and_unpack(buffer->device + (job - buffer->address), JOB_HEADER, header);
      if (header.exception_status != MODEL_STATUS_DONE &&
          (!worst_job || (!worst.exception_status && header.exception_status))) {
         worst = header;
         worst_job = job;
      }
      job = header.next;
   }

   if (worst_job)
      printf("   on the device, job %u at 0x%" PRIx64
             " has status 0x%02x and fault address 0x%" PRIx64 "\n",
             worst.index, worst_job, worst.exception_status, worst.fault_pointer);
   return !worst_job;
}

/* The decoder trusts every pointer, so it gets a process of its own. */
void
replay_decode(const struct replay_space *space, uint64_t first_job)
{
   fflush(stdout);
   const pid_t child = fork();
   if (child == 0) {
      setrlimit(RLIMIT_CORE, &(struct rlimit){0});
      dup2(STDOUT_FILENO, STDERR_FILENO);
      setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
      struct pandecode_context *decoder = pandecode_create_context(true);
      util_dynarray_foreach(&space->buffers, struct replay_buffer, buffer)
         pandecode_inject_mmap(decoder, buffer->address, space->model->window + buffer->address,
                               buffer->size_B, NULL);
      pandecode_jc(decoder, first_job, model_options.soc->gpu_id);
      fflush(stderr);
      _exit(EXIT_SUCCESS);
   }

   int status = 0;
   if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
      printf("   the rest of the chain cannot be decoded\n");
}
