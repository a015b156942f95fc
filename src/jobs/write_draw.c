/* SPDX-License-Identifier: MIT */
/* The descriptors of a tiling chain: a Malloc Vertex job for each draw, and what they share. */

#include "pan_desc.h"
#include "pan_util.h"
#include "src/jobs/plan.h"
#include "src/jobs/program.h"

/* Bits 8 to 11 of a G57's TILER_FEATURES, which is 0x809. */
#define TILER_LEVELS 8

#define FAU_ALIGNMENT_B 16
#define FAU_BLOCK_B     2048

#define section_of(job, name) ((job) + pan_section_offset(MALLOC_VERTEX_JOB, name))

/* The tiler overwrites the first two. */
struct tiling {
   alignas(VALK_JOB_ALIGNMENT_B) struct mali_tiler_context_packed context;
   alignas(64) struct mali_tiler_heap_packed heap;
   alignas(64) struct mali_local_storage_packed storage;
};

bool
valk_write_tiling(struct valk_planner *planner, const struct valk_render *render, unsigned heap)
{
   const struct valk_plan_inputs *inputs = &planner->inputs;
   const struct valk_block block = valk_arena_take(&planner->chains.arena, sizeof(struct tiling));
   struct tiling *tiling = block.map;
   if (tiling == NULL)
      return false;

   pan_pack(&tiling->heap, TILER_HEAP, cfg)
   {
      cfg.size = VALK_TILER_HEAP_B;
      cfg.base = valk_tiler_heap_address(planner, heap);
      cfg.bottom = cfg.base;
      cfg.top = cfg.base + cfg.size;
   }
   pan_pack(&tiling->context, TILER_CONTEXT, cfg)
   {
      cfg.hierarchy_mask =
         pan_select_tiler_hierarchy_mask(render->width, render->height, TILER_LEVELS);
      cfg.sample_pattern = pan_sample_pattern(render->samples);
      cfg.first_provoking_vertex = render->first_vertex_provokes;
      cfg.fb_width = render->width;
      cfg.fb_height = render->height;
      cfg.heap = block.address + offsetof(struct tiling, heap);
   }

   const struct pan_tls_info storage = {
      .tls = {inputs->scratch_address, inputs->needs.thread_scratch_B}};
   GENX(pan_emit_tls)(&storage, &tiling->storage);
   planner->progress.batch.tiling_address = block.address;
   return true;
}

/* FAUs lie close together in blocks of their own, so that jobs which share one leave no gap. */
static inline struct valk_block
take_fau(struct valk_planner *planner, uint32_t word_count)
{
   struct valk_block *room = &planner->progress.batch.fau_room;
   const uint32_t size_B = align(word_count * sizeof(uint32_t), FAU_ALIGNMENT_B);
   if (unlikely(size_B > room->size_B))
      *room = valk_arena_take(&planner->chains.arena, FAU_BLOCK_B);
   if (unlikely(room->map == NULL))
      return *room;

   const struct valk_block fau = {room->address, room->map, size_B};
   *room =
      (struct valk_block){fau.address + size_B, (uint8_t *)fau.map + size_B, room->size_B - size_B};
   return fau;
}

/* The UBO push will write the vec4s, but for those beyond their buffers. */
static inline void
copy_recorded(uint32_t *fau, const uint32_t *recorded, const struct valk_stage_words *words)
{
   const size_t pushed = words->piloted != NULL ? words->piloted->fau_writer.vec4_words : 0;
   for (size_t i = 0; i < pushed; i += VALK_VEC4_WORDS) {
      if (unlikely(recorded[i] == 0))
         memset(&fau[i], 0, VALK_VEC4_B);
   }
   valk_copy_words(&fau[pushed], &recorded[pushed], words->count - pushed);
}

static void
relocate(uint32_t *fau, const struct valk_stage_words *words, const struct valk_render *render,
         const struct valk_draw_piece *piece)
{
   const uint32_t values[VALK_RELOCATION_COUNT] = {
      [VALK_DRAW_BASE_VERTEX] = piece->whole->vertex_offset,
      [VALK_DRAW_BASE_INSTANCE] = piece->whole->base_instance,
      [VALK_DRAW_SKIPPED_INSTANCES] = piece->first_instance,
      [VALK_DRAW_INDEX] = piece->whole->draw_index,
      [VALK_DRAW_LAYER] = render->layer,
      [VALK_DRAW_VIEW_INDEX] = render->is_view ? render->layer : 0,
      [VALK_DRAW_ARGUMENTS] = piece->arguments,
   };
   valk_relocate(fau, words, values);
}

/* Gives a stage a FAU of its own, unless it can share the last one. */
static ALWAYS_INLINE bool
write_fau(struct valk_planner *planner, const struct valk_render *render,
          const struct valk_draw_piece *piece, const struct valk_stage_words *words,
          uint32_t first_word, struct valk_written_fau *last)
{
   if (words->count == 0 ||
       (words->is_shared && last->address != 0 && last->first_word == first_word))
      return true;

   const struct valk_block fau = take_fau(planner, words->count);
   if (fau.map == NULL)
      return false;

   const uint32_t *from = valk_words_at(valk_planned_list(planner), first_word);
   copy_recorded(fau.map, from, words);
   if (!words->is_shared)
      relocate(fau.map, words, render, piece);
   if (unlikely(planner->progress.batch.is_survey))
      valk_shrink_uniforms(&piece->state->vertex_program->fau_writer, from, fau.map);
   *last = (struct valk_written_fau){first_word, fau.address};
   return words->piloted == NULL || valk_request_pilot(planner, words->piloted, from, fau.address);
}

static ALWAYS_INLINE void
write_environment(void *to, const struct valk_batch *batch, uint32_t resources, uint32_t shader,
                  uint64_t fau, const struct valk_stage_words *words)
{
   if (shader == 0) {
      memset(to, 0, pan_size(SHADER_ENVIRONMENT));
      return;
   }

   pan_cast_and_pack(to, SHADER_ENVIRONMENT, cfg)
   {
      cfg.shader = shader;
      cfg.resources = resources;
      cfg.thread_storage = batch->tiling_address + offsetof(struct tiling, storage);
      cfg.fau = fau;
      cfg.fau_count = DIV_ROUND_UP(words->count, 2);
   }
}

static void
write_geometry(uint8_t *job, const struct valk_batch *batch, const struct valk_draw_piece *piece)
{
   static const uint8_t index_types[] = {
      [0] = MALI_INDEX_TYPE_NONE,
      [1] = MALI_INDEX_TYPE_UINT8,
      [2] = MALI_INDEX_TYPE_UINT16,
      [4] = MALI_INDEX_TYPE_UINT32,
   };
   const struct valk_draw_state *state = piece->state;

   pan_section_pack(job, MALLOC_VERTEX_JOB, PRIMITIVE, cfg)
   {
      cfg = state->primitive;
      cfg.index_type = index_types[piece->index_B];
      cfg.primitive_restart &= piece->draw->index_B != 0;
      cfg.base_vertex_offset = piece->vertex_offset;
      cfg.index_count = piece->vertex_count;
   }
   pan_section_pack(job, MALLOC_VERTEX_JOB, INSTANCE_COUNT, cfg) cfg.count = piece->instance_count;
   memcpy(section_of(job, ALLOCATION), &state->allocation, sizeof(state->allocation));
   pan_section_pack(job, MALLOC_VERTEX_JOB, TILER, cfg) cfg.address = batch->tiling_address;

   const size_t padding_B = pan_section_offset(MALLOC_VERTEX_JOB, TILER) + pan_size(TILER_POINTER);
   memset(job + padding_B, 0, pan_section_offset(MALLOC_VERTEX_JOB, SCISSOR) - padding_B);
   memcpy(section_of(job, SCISSOR), &state->scissor, sizeof(state->scissor));
   memcpy(section_of(job, PRIMITIVE_SIZE), &state->primitive_size, sizeof(state->primitive_size));
   pan_section_pack(job, MALLOC_VERTEX_JOB, INDICES, cfg) cfg.address = piece->indices;
}

/* All that follows the header, in order and each byte once, as suits write-combined memory. */
static void
write_job(uint8_t *job, const struct valk_batch *batch, const struct valk_draw_piece *piece)
{
   const struct valk_draw *draw = piece->draw;
   const struct valk_draw_state *state = piece->state;
   uint8_t *fragments = section_of(job, DRAW);

   write_geometry(job, batch, piece);
   memcpy(fragments, &state->draw, V9_DRAW_SHADER_OFFSET_B);
   write_environment(fragments + V9_DRAW_SHADER_OFFSET_B, batch, draw->fragment_resources,
                     state->fragment_shader, batch->fragment_fau.address, &state->fragment_words);
   write_environment(section_of(job, POSITION), batch, draw->vertex_resources,
                     state->position_shader, batch->vertex_fau.address, &state->vertex_words);
   write_environment(section_of(job, VARYING), batch, draw->vertex_resources, state->varying_shader,
                     batch->vertex_fau.address, &state->vertex_words);
}

/* Each tiling job depends on the one before, which is what keeps primitives in order. */
bool
valk_write_draw(struct valk_planner *planner, const struct valk_render *render,
                const struct valk_draw_piece *piece)
{
   struct valk_batch *batch = &planner->progress.batch;
   if (!write_fau(planner, render, piece, &piece->state->vertex_words,
                  piece->draw->first_vertex_word, &batch->vertex_fau) ||
       !write_fau(planner, render, piece, &piece->state->fragment_words,
                  piece->draw->first_fragment_word, &batch->fragment_fau))
      return false;

   const struct valk_block job =
      valk_arena_take(&planner->chains.arena, pan_size(MALLOC_VERTEX_JOB));
   if (job.map == NULL)
      return false;

   write_job(job.map, batch, piece);
   batch->last_draw =
      valk_link_job(&planner->chains, job,
                    (struct valk_link){MALI_JOB_TYPE_MALLOC_VERTEX, VALK_PHASE_MAIN,
                                       .dependencies = {piece->producer, batch->last_draw}});
   return batch->last_draw != 0;
}

bool
valk_end_tiling(struct valk_planner *planner)
{
   struct valk_batch *batch = &planner->progress.batch;
   if (!valk_add_pilots(planner, (struct valk_link){.phase = VALK_PHASE_BEFORE}))
      return false;
   if (batch->last_draw != 0)
      return true;

   batch->tiling_address = 0;
   return valk_add_null_job(&planner->chains, 0, 0) != 0;
}

valk_job_ref
valk_add_fragment_job(struct valk_planner *planner, const struct MALI_FRAGMENT_JOB_PAYLOAD *payload,
                      valk_job_ref last)
{
   const struct valk_block job = valk_arena_take(&planner->chains.arena, pan_size(FRAGMENT_JOB));
   if (job.map == NULL)
      return 0;

   pan_section_pack(job.map, FRAGMENT_JOB, PAYLOAD, cfg) cfg = *payload;
   const struct valk_link link = {MALI_JOB_TYPE_FRAGMENT, VALK_PHASE_MAIN, .dependencies = {last}};
   return valk_link_job(&planner->chains, job, link);
}
