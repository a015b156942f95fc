/* SPDX-License-Identifier: MIT */
/*
 * The jobs that complete FAUs: the copier for every row of a uniform buffer, and after it one job
 * for each pilot. A lane serves a row or a draw, so a frame needs no more jobs for more draws.
 */

#include "src/vulkan/chain.h"
#include "src/vulkan/program.h"

/* A FAU that waits for the GPU. */
struct request {
   const struct valk_program *program;
   const uint32_t *words; /* the FAU as it was recorded, then the pilot's inputs */
   uint32_t fau;
};

/* The copier's record. */
struct row_copy {
   uint32_t to, from;
};

struct row_copies {
   struct row_copy *records;
   uint32_t count;
};

static struct valk_job
describe_job(const struct valk_program *program, uint32_t record_count)
{
   const struct valk_binary_info *info = &program->binary->info;
   return (struct valk_job){
      .type = MALI_JOB_TYPE_COMPUTE,
      .word_count = info->uniforms.count,
      .scratch_B = info->code.scratch_B,
      .compute =
         {
            .workgroup_size_x = G57_WARP_SIZE,
            .workgroup_size_y = 1,
            .workgroup_size_z = 1,
            .workgroup_count_x = DIV_ROUND_UP(record_count, G57_WARP_SIZE),
            .workgroup_count_y = 1,
            .workgroup_count_z = 1,
            .task_axis = MALI_TASK_AXIS_X,
            .task_increment = 1,
            .compute.shader = program->descriptor_address,
         },
   };
}

/* A job with the largest FAU, and the padding after its records. */
#define MOST_JOB_B                                                               \
   (ALIGN_POT(VALK_JOB_FAU_OFFSET_B + G57_FAU_WORDS * 4, VALK_JOB_ALIGNMENT_B) + \
    VALK_JOB_ALIGNMENT_B)

void
valk_add_pilot_needs(struct valk_job_needs *needs, const struct valk_program *program,
                     uint32_t fau_count, bool needs_jobs)
{
   uint32_t each_B = (program->row_count + program->input_row_count) * sizeof(struct row_copy);
   if (program->pilot != NULL) {
      each_B += valk_record_size_B(&program->binary->pilot->inputs);
      needs->thread_scratch_B =
         MAX2(needs->thread_scratch_B, program->pilot->binary->info.code.scratch_B);
   }
   needs->copies_B += (uint64_t)each_B * fau_count + (needs_jobs ? 2 * MOST_JOB_B : 0);
}

bool
valk_request_pilot(struct valk_chain_builder *builder, const struct valk_program *program,
                   const uint32_t *words, uint64_t fau)
{
   struct request *request = util_dynarray_grow(&builder->pilot_requests, struct request, 1);
   if (request != NULL)
      *request = (struct request){program, words, fau};
   return request != NULL;
}

/* A row beyond its buffer has no address, and is zeros already. */
static void
add_rows(struct row_copies *copies, const uint32_t *words, uint32_t row_count, uint32_t address)
{
   for (size_t row = 0; row < row_count; row++) {
      const uint32_t from = words[row * VALK_ROW_WORDS];
      if (from != 0)
         copies->records[copies->count++] = (struct row_copy){address + row * VALK_ROW_B, from};
   }
}

static struct valk_copy
take_records(struct valk_chain_builder *builder, uint32_t count, uint32_t each_B)
{
   return valk_take_room(builder, align(count * each_B, VALK_JOB_ALIGNMENT_B));
}

static uint32_t
records_size_B(const struct valk_program *program, uint32_t count)
{
   return align(count * valk_record_size_B(&program->binary->pilot->inputs), VALK_JOB_ALIGNMENT_B);
}

/* `requests` are all for one program, which has a pilot. */
static void
write_records(struct valk_chain_builder *builder, const struct request *requests, uint32_t count,
              struct row_copies *copies)
{
   const struct valk_program *program = requests->program;
   const struct valk_uniform_map *inputs = &program->binary->pilot->inputs;
   const uint32_t record_B = valk_record_size_B(inputs);
   const struct valk_copy records = valk_take_room(builder, records_size_B(program, count));

   for (size_t i = 0; i < count; i++) {
      const uint32_t *words = requests[i].words + program->words.count;
      uint32_t *record = (uint32_t *)(records.map + i * record_B);
      memcpy(record, words, inputs->count * sizeof(*words));
      record[inputs->count] = requests[i].fau + program->row_count * VALK_ROW_B;
      add_rows(copies, words, program->input_row_count, records.address + i * record_B);
   }
}

static bool
append_job(struct valk_chain_builder *builder, const struct valk_program *program,
           struct valk_pilot_arguments arguments, struct valk_job_link link)
{
   uint8_t push_constants[VALK_MAX_PUSH_CONSTANTS_B];
   uint32_t words[G57_FAU_WORDS];
   memcpy(push_constants, &arguments, sizeof(arguments));
   valk_write_uniforms(&program->binary->info.uniforms,
                       &(struct valk_uniform_values){push_constants}, words);

   const struct valk_job job = describe_job(program, arguments.last + 1);
   const struct valk_copy copy = valk_take_room(builder, valk_job_copy_size_B(&job));
   valk_write_compute(builder, &job, &(struct valk_job_list){.words.data = words}, copy);
   return valk_link_job(builder, copy, link);
}

/* Those with no pilot come last, and each program's stay in their order. */
static int
compare_requests(const void *first, const void *second)
{
   const struct request *a = first, *b = second;
   const uint64_t a_pilot = a->program->pilot != NULL ? a->program->pilot->descriptor_address : -1;
   const uint64_t b_pilot = b->program->pilot != NULL ? b->program->pilot->descriptor_address : -1;
   if (a_pilot != b_pilot)
      return a_pilot < b_pilot ? -1 : 1;
   return a->fau < b->fau ? -1 : 1;
}

/* How many from the first are for the same pilot: none if it has no pilot, or is the end. */
static uint32_t
count_run(const struct request *first, const struct request *end)
{
   uint32_t count = 0;
   while (first + count < end && first->program->pilot != NULL &&
          first[count].program == first->program)
      count++;
   return count;
}

/* The pilots run side by side. Where there are several, the last waits for the others. */
static bool
append_pilots(struct valk_chain_builder *builder, const struct request *first,
              const struct request *end, uint32_t records, struct valk_job_link link)
{
   const struct request *run = first;
   for (uint32_t count; (count = count_run(run, end)) > 0; run += count) {
      link.suppress_prefetch = count_run(run + count, end) == 0;
      link.barrier |= link.suppress_prefetch && run != first;
      if (!append_job(builder, run->program->pilot,
                      (struct valk_pilot_arguments){records, count - 1}, link))
         return false;
      records += records_size_B(run->program, count);
   }
   return true;
}

bool
valk_append_pilots(struct valk_chain_builder *builder, struct valk_job_link link)
{
   struct request *first = util_dynarray_begin(&builder->pilot_requests);
   const size_t request_count =
      util_dynarray_num_elements(&builder->pilot_requests, struct request);
   if (request_count == 0)
      return true;

   const struct request *end = first + request_count;
   util_dynarray_clear(&builder->pilot_requests);
   qsort(first, request_count, sizeof(*first), compare_requests);

   uint32_t most_rows = 0;
   for (const struct request *request = first; request < end; request++)
      most_rows += request->program->row_count + request->program->input_row_count;
   const struct valk_copy rows = take_records(builder, most_rows, sizeof(struct row_copy));
   struct row_copies copies = {(struct row_copy *)rows.map};
   for (const struct request *request = first; request < end; request++)
      add_rows(&copies, request->words, request->program->row_count, request->fau);

   const uint32_t records = builder->bo->address + builder->used_B;
   const struct request *run = first;
   for (uint32_t count; (count = count_run(run, end)) > 0; run += count)
      write_records(builder, run, count, &copies);

   link.type = MALI_JOB_TYPE_COMPUTE;
   if (copies.count > 0) {
      link.suppress_prefetch = run == first;
      if (!append_job(builder, builder->copier,
                      (struct valk_pilot_arguments){rows.address, copies.count - 1}, link))
         return false;
      link = (struct valk_job_link){MALI_JOB_TYPE_COMPUTE, builder->job_count};
   }
   return append_pilots(builder, first, end, records, link);
}
