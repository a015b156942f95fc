/* SPDX-License-Identifier: MIT */
/* A frame's two chains: one that tiles its draws, and one with its Fragment job. */

#include "pan_desc.h"
#include "pan_util.h"
#include "src/vulkan/chain.h"
#include "src/vulkan/draw.h"

/* Bits 8 to 11 of a G57's TILER_FEATURES, which is 0x809. */
#define TILER_LEVELS 8

#define DRAW_ENVIRONMENT_OFFSET_B 64
#define FRAMEBUFFER_TILER_WORD    14

#define section_of(job, name) ((job) + pan_section_offset(MALLOC_VERTEX_JOB, name))

/* What a frame's draws share. The tiler overwrites the first two. */
struct tiling {
   alignas(VALK_JOB_ALIGNMENT_B) struct mali_tiler_context_packed context;
   alignas(64) struct mali_tiler_heap_packed heap;
   alignas(64) struct mali_local_storage_packed storage;
};

struct frame_copier {
   struct valk_chain_builder *builder;
   const struct valk_job_list *list;
   const struct valk_frame *frame;

   /* Of the struct tiling, or 0 while no draw has reached the layer. */
   uint64_t tiling_address;
   uint16_t last_draw;
};

static const struct valk_job *
patcher_of(const struct valk_job_list *list, const struct valk_draw *draw)
{
   return util_dynarray_element(&list->patchers, struct valk_job, draw->patcher);
}

static uint32_t
fragment_copy_size_B(const struct valk_job *job)
{
   return align(VALK_JOB_ALIGNMENT_B + job->word_count * sizeof(uint32_t), VALK_JOB_ALIGNMENT_B);
}

void
valk_add_frame_needs(struct valk_job_needs *needs, const struct valk_job *job,
                     const struct valk_job_list *list)
{
   needs->copies_B += sizeof(struct tiling) + fragment_copy_size_B(job);
   needs->tiler_heaps |= job->frame.draw_count > 0;

   for (uint32_t i = 0; i < job->frame.draw_count; i++) {
      const struct valk_draw *draw = valk_draw_at(list, job->frame.first_draw + i);
      const struct valk_draw_state *state = valk_state_of_draw(list, draw);
      if (!valk_reaches_layer(state, job->frame.layer))
         continue;

      needs->thread_scratch_B = MAX2(needs->thread_scratch_B, state->scratch_B);
      needs->copies_B += (uint64_t)valk_draw_copy_size_B(state) * MAX2(draw->indirect_count, 1);
      if (draw->indirect_count > 0)
         needs->copies_B += valk_job_copy_size_B(patcher_of(list, draw));
   }
}

static bool
follows_fragment_chain(const struct valk_chain_builder *builder)
{
   return builder->job_count > 0 &&
          util_dynarray_top_ptr(&builder->chains, struct valk_chain)->kind == VALK_CHAIN_FRAGMENT;
}

static void
write_tiling(const struct frame_copier *copier, struct tiling *tiling)
{
   const struct valk_chain_builder *builder = copier->builder;
   const struct valk_frame *frame = copier->frame;

   pan_pack(&tiling->heap, TILER_HEAP, cfg)
   {
      cfg.size = VALK_TILER_HEAP_B;
      cfg.base = builder->tiler_heaps_address + (uint64_t)builder->tiler_heap * VALK_TILER_HEAP_B;
      cfg.bottom = cfg.base;
      cfg.top = cfg.base + cfg.size;
   }
   pan_pack(&tiling->context, TILER_CONTEXT, cfg)
   {
      cfg.hierarchy_mask =
         pan_select_tiler_hierarchy_mask(frame->width, frame->height, TILER_LEVELS);
      cfg.sample_pattern = pan_sample_pattern(frame->samples);
      cfg.first_provoking_vertex = frame->first_vertex_provokes;
      cfg.fb_width = frame->width;
      cfg.fb_height = frame->height;
      cfg.heap = copier->tiling_address + offsetof(struct tiling, heap);
   }

   const struct pan_tls_info storage = {
      .tls = {builder->scratch_address, builder->thread_scratch_B}};
   GENX(pan_emit_tls)(&storage, &tiling->storage);
}

/* The heaps take turns only where chains overlap, so that the second takes no memory otherwise. */
static bool
start_tiling(struct frame_copier *copier, bool may_overlap)
{
   struct valk_chain_builder *builder = copier->builder;
   const bool overlaps = may_overlap && follows_fragment_chain(builder);
   builder->tiler_heap = overlaps && builder->tiler_heap == 0;

   const struct valk_copy copy = valk_take_room(builder, sizeof(struct tiling));
   copier->tiling_address = copy.address;
   write_tiling(copier, (struct tiling *)copy.map);

   struct valk_chain *chain = valk_start_chain(builder, VALK_CHAIN_TILING);
   if (chain != NULL)
      chain->overlaps = overlaps;
   return chain != NULL;
}

static void
write_fau(uint8_t *to, const uint32_t *from, const struct valk_stage_words *words,
          const uint32_t values[VALK_DRAW_VALUE_COUNT])
{
   if (words->count == 0)
      return;

   memcpy(to, from, words->count * sizeof(*from));
   for (unsigned v = 0; v < VALK_DRAW_VALUE_COUNT; v++) {
      if (words->values[v] >= 0)
         ((uint32_t *)to)[words->values[v]] = values[v];
   }
}

static void
write_environment(void *to, const struct frame_copier *copier, const struct valk_draw *draw,
                  uint32_t shader, uint64_t fau, const struct valk_stage_words *words)
{
   if (shader == 0) {
      memset(to, 0, pan_size(SHADER_ENVIRONMENT));
      return;
   }

   pan_cast_and_pack(to, SHADER_ENVIRONMENT, cfg)
   {
      cfg.shader = shader;
      cfg.resources = draw->resources;
      cfg.thread_storage = copier->tiling_address + offsetof(struct tiling, storage);
      cfg.fau = fau;
      cfg.fau_count = DIV_ROUND_UP(words->count, 2);
   }
}

static void
write_geometry(uint8_t *job, const struct frame_copier *copier, const struct valk_draw *draw,
               const struct valk_draw_state *state)
{
   pan_section_pack(job, MALLOC_VERTEX_JOB, PRIMITIVE, cfg)
   {
      cfg = state->primitive;
      cfg.index_type = draw->index_type;
      cfg.primitive_restart &= draw->index_type != MALI_INDEX_TYPE_NONE;
      cfg.base_vertex_offset = draw->vertex_offset;
      cfg.index_count = draw->vertex_count;
   }
   pan_section_pack(job, MALLOC_VERTEX_JOB, INSTANCE_COUNT, cfg) cfg.count = draw->instance_count;
   memcpy(section_of(job, ALLOCATION), &state->allocation, sizeof(state->allocation));
   pan_section_pack(job, MALLOC_VERTEX_JOB, TILER, cfg) cfg.address = copier->tiling_address;

   const size_t padding_B = pan_section_offset(MALLOC_VERTEX_JOB, TILER) + pan_size(TILER_POINTER);
   memset(job + padding_B, 0, pan_section_offset(MALLOC_VERTEX_JOB, SCISSOR) - padding_B);
   memcpy(section_of(job, SCISSOR), &state->scissor, sizeof(state->scissor));
   memcpy(section_of(job, PRIMITIVE_SIZE), &state->primitive_size, sizeof(state->primitive_size));
   pan_section_pack(job, MALLOC_VERTEX_JOB, INDICES, cfg) cfg.address = draw->indices;
}

/* All that follows the header, in order and each byte once, as suits write-combined memory. */
static void
write_draw(const struct frame_copier *copier, const struct valk_draw *draw, uint32_t draw_index,
           struct valk_copy copy)
{
   const struct valk_draw_state *state = valk_state_of_draw(copier->list, draw);
   const uint32_t fragment_fau_B = valk_fragment_fau_offset_B(state);
   const uint64_t vertex_fau = copy.address + VALK_DRAW_VERTEX_FAU_OFFSET_B;
   uint8_t *fragments = section_of(copy.map, DRAW);

   write_geometry(copy.map, copier, draw, state);
   memcpy(fragments, &state->draw, DRAW_ENVIRONMENT_OFFSET_B);
   write_environment(fragments + DRAW_ENVIRONMENT_OFFSET_B, copier, draw, state->fragment_shader,
                     copy.address + fragment_fau_B, &state->fragment_words);
   write_environment(section_of(copy.map, POSITION), copier, draw, state->position_shader,
                     vertex_fau, &state->vertex_words);
   write_environment(section_of(copy.map, VARYING), copier, draw, state->varying_shader, vertex_fau,
                     &state->vertex_words);

   const uint32_t values[VALK_DRAW_VALUE_COUNT] = {
      [VALK_DRAW_BASE_VERTEX] = draw->base_vertex,
      [VALK_DRAW_BASE_INSTANCE] = draw->base_instance,
      [VALK_DRAW_SKIPPED_INSTANCES] = draw->skipped_instances,
      [VALK_DRAW_INDEX] = draw_index,
      [VALK_DRAW_LAYER] = copier->frame->layer,
      [VALK_DRAW_VIEW_INDEX] = copier->frame->is_view ? copier->frame->layer : 0,
   };
   write_fau(copy.map + VALK_DRAW_VERTEX_FAU_OFFSET_B,
             valk_words_at(copier->list, draw->first_vertex_word), &state->vertex_words, values);
   write_fau(copy.map + fragment_fau_B, valk_words_at(copier->list, draw->first_fragment_word),
             &state->fragment_words, values);
}

static bool
append_patcher(const struct frame_copier *copier, const struct valk_job *patcher)
{
   const struct valk_copy copy = valk_take_room(copier->builder, valk_job_copy_size_B(patcher));
   valk_write_compute(copier->builder, patcher, copier->list, copy);
   return valk_link_job(
      copier->builder, copy,
      (struct valk_job_link){.type = MALI_JOB_TYPE_COMPUTE, .suppress_prefetch = true});
}

/* Each tiling job depends on the one before, which is what keeps primitives in order. */
static bool
append_draw(struct frame_copier *copier, const struct valk_draw *draw)
{
   struct valk_chain_builder *builder = copier->builder;
   const uint32_t size_B = valk_draw_copy_size_B(valk_state_of_draw(copier->list, draw));

   struct valk_job_link link = {MALI_JOB_TYPE_MALLOC_VERTEX};
   if (draw->indirect_count > 0) {
      if (!append_patcher(copier, patcher_of(copier->list, draw)))
         return false;
      link.dependency_1 = builder->job_count;
   }

   for (uint32_t i = 0; i < MAX2(draw->indirect_count, 1); i++) {
      const struct valk_copy copy = valk_take_room(builder, size_B);
      link.dependency_2 = copier->last_draw;
      if (!valk_link_job(builder, copy, link))
         return false;

      write_draw(copier, draw, draw->draw_index + i, copy);
      copier->last_draw = builder->job_count;
   }
   return true;
}

static bool
append_fragment_job(const struct frame_copier *copier, const struct valk_job *job)
{
   if (valk_start_chain(copier->builder, VALK_CHAIN_FRAGMENT) == NULL)
      return false;

   const struct valk_copy copy = valk_take_room(copier->builder, fragment_copy_size_B(job));
   uint32_t *framebuffer = (uint32_t *)(copy.map + VALK_JOB_ALIGNMENT_B);
   memcpy(framebuffer, valk_words_at(copier->list, job->first_word),
          job->word_count * sizeof(*framebuffer));
   framebuffer[FRAMEBUFFER_TILER_WORD] = copier->tiling_address;

   pan_section_pack(copy.map, FRAGMENT_JOB, PAYLOAD, cfg)
   {
      cfg = job->frame.payload;
      cfg.framebuffer |= copy.address + VALK_JOB_ALIGNMENT_B;
   }
   return valk_link_job(copier->builder, copy,
                        (struct valk_job_link){.type = MALI_JOB_TYPE_FRAGMENT});
}

bool
valk_append_frame(struct valk_chain_builder *builder, const struct valk_job *job,
                  const struct valk_job_list *list, bool may_overlap)
{
   struct frame_copier copier = {builder, list, &job->frame};

   for (uint32_t i = 0; i < job->frame.draw_count; i++) {
      const struct valk_draw *draw = valk_draw_at(list, job->frame.first_draw + i);
      if (!valk_reaches_layer(valk_state_of_draw(list, draw), job->frame.layer))
         continue;
      if ((copier.tiling_address == 0 && !start_tiling(&copier, may_overlap)) ||
          !append_draw(&copier, draw))
         return false;
   }
   return append_fragment_job(&copier, job);
}
