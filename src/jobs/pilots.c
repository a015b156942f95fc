/* SPDX-License-Identifier: MIT */
/*
 * The jobs that complete FAUs: the UBO push for every vec4 of a uniform buffer, and after it one
 * job for each pilot. A lane serves a vec4 or a draw, so a batch needs no more jobs for more draws.
 */

#include "src/jobs/plan.h"
#include "src/jobs/program.h"
#include "util/hash_table.h"

/* A FAU that waits for its pilot. */
struct request {
   const struct valk_program *program;
   const uint32_t *inputs; /* as they were recorded */
   uint32_t fau;
   uint32_t group;
};

/* The requests for one pilot, and its records. */
struct group {
   const struct valk_program *program;
   uint32_t count;
   uint32_t records_address;
   struct valk_block next_record;
};

/* The UBO push's record. */
struct vec4_copy {
   uint32_t to, from;
};

static void *
grow(struct valk_planner *planner, struct util_dynarray *array, size_t more_B)
{
   void *room = valk_array_grow_bytes(planner->chains.arena.allocator, array, more_B);
   if (unlikely(room == NULL))
      planner->chains.arena.error = VK_ERROR_OUT_OF_HOST_MEMORY;
   return room;
}

/* A vec4 beyond its buffer has no address, and is zeros already. */
static inline bool
add_vec4s(struct valk_planner *planner, const uint32_t *words, size_t vec4_count, uint32_t address)
{
   if (vec4_count == 0)
      return true;

   struct util_dynarray *copies = &planner->vec4_copies;
   struct vec4_copy *copy = grow(planner, copies, vec4_count * sizeof(*copy));
   if (copy == NULL)
      return false;

   for (size_t vec4 = 0; vec4 < vec4_count; vec4++) {
      *copy = (struct vec4_copy){address + vec4 * VALK_VEC4_B, words[vec4 * VALK_VEC4_WORDS]};
      copy += copy->from != 0;
   }
   copies->size = (uint8_t *)copy - (uint8_t *)copies->data;
   return true;
}

bool
valk_request_pilot(struct valk_planner *planner, const struct valk_program *program,
                   const uint32_t *words, uint64_t fau)
{
   if (program->pilot != NULL) {
      struct request *request = grow(planner, &planner->pilot_requests, sizeof(*request));
      if (request == NULL)
         return false;
      *request = (struct request){program, words + program->words.count, fau};
   }
   return add_vec4s(planner, words, program->vec4_count, fau);
}

/* Gives each request its group. */
static bool
find_groups(struct valk_planner *planner, struct util_dynarray *groups)
{
   struct hash_table *numbers = _mesa_pointer_hash_table_create(NULL);
   bool has_room = numbers != NULL;

   util_dynarray_foreach(&planner->pilot_requests, struct request, request) {
      if (!has_room)
         break;

      const struct hash_entry *entry = _mesa_hash_table_search(numbers, request->program);
      if (entry != NULL) {
         request->group = (uintptr_t)entry->data;
         util_dynarray_element(groups, struct group, request->group)->count++;
         continue;
      }

      request->group = util_dynarray_num_elements(groups, struct group);
      struct group *group = valk_array_add(planner->chains.arena.allocator, groups, struct group);
      has_room = group != NULL && _mesa_hash_table_insert(numbers, request->program,
                                                          (void *)(uintptr_t)request->group);
      if (has_room)
         *group = (struct group){request->program, 1};
   }
   _mesa_hash_table_destroy(numbers, NULL);
   if (!has_room)
      planner->chains.arena.error = VK_ERROR_OUT_OF_HOST_MEMORY;
   return has_room;
}

static bool
write_record(struct valk_planner *planner, const struct request *request, struct group *group)
{
   const struct valk_program *program = request->program;
   const struct valk_uniform_map *inputs = &program->binary->pilot->inputs;
   const struct valk_block record = group->next_record;
   group->next_record = valk_part_of(record, valk_record_size_B(inputs));

   uint32_t *words = record.map;
   valk_copy_words(words, request->inputs, inputs->count);
   if (unlikely(planner->progress.batch.is_survey))
      valk_shrink_uniforms(&program->input_writer, request->inputs, words);
   words[inputs->count] = request->fau;
   return add_vec4s(planner, request->inputs, program->input_vec4_count, record.address);
}

static bool
write_records(struct valk_planner *planner, struct util_dynarray *groups)
{
   util_dynarray_foreach(groups, struct group, group) {
      group->next_record =
         valk_arena_take(&planner->chains.arena,
                         group->count * valk_record_size_B(&group->program->binary->pilot->inputs));
      group->records_address = group->next_record.address;
      if (group->next_record.map == NULL)
         return false;
   }

   util_dynarray_foreach(&planner->pilot_requests, struct request, request) {
      if (!write_record(planner, request,
                        util_dynarray_element(groups, struct group, request->group)))
         return false;
   }
   return true;
}

static valk_job_ref
add_job(struct valk_planner *planner, const struct valk_program *program, uint32_t records,
        uint32_t count, struct valk_link link)
{
   const struct valk_pilot_arguments arguments = {records, count - 1};
   return valk_add_own_job(planner, program, &arguments, sizeof(arguments), count, link);
}

static valk_job_ref
add_ubo_push(struct valk_planner *planner, struct valk_link link)
{
   const struct util_dynarray *copies = &planner->vec4_copies;
   const struct valk_block records = valk_arena_take(&planner->chains.arena, copies->size);
   if (records.map == NULL)
      return 0;

   memcpy(records.map, copies->data, copies->size);
   return add_job(planner, planner->inputs.shaders.ubo_push, records.address,
                  util_dynarray_num_elements(copies, struct vec4_copy), link);
}

/* The pilots run side by side. Where there are several, the last waits for the others. */
static bool
add_jobs(struct valk_planner *planner, struct util_dynarray *groups, struct valk_link link)
{
   if (!write_records(planner, groups))
      return false;

   const uint32_t group_count = util_dynarray_num_elements(groups, struct group);
   if (planner->vec4_copies.size > 0) {
      link.patches = group_count == 0;
      const valk_job_ref push = add_ubo_push(planner, link);
      if (push == 0)
         return false;
      link = (struct valk_link){.phase = link.phase, .dependencies = {push}};
   }

   for (uint32_t i = 0; i < group_count; i++) {
      const struct group *group = util_dynarray_element(groups, struct group, i);
      link.patches = i == group_count - 1;
      link.is_barrier |= link.patches && i > 0;
      if (!add_job(planner, group->program->pilot, group->records_address, group->count, link))
         return false;
   }
   return true;
}

bool
valk_add_pilots(struct valk_planner *planner, struct valk_link link)
{
   struct util_dynarray groups = {0};
   const bool has_room = (planner->pilot_requests.size == 0 || find_groups(planner, &groups)) &&
                         add_jobs(planner, &groups, link);
   valk_array_finish(planner->chains.arena.allocator, &groups);
   util_dynarray_clear(&planner->pilot_requests);
   util_dynarray_clear(&planner->vec4_copies);
   return has_room;
}
