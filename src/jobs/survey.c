/* SPDX-License-Identifier: MIT */

#include "src/jobs/survey.h"

#include "hw/g57/rates.h"
#include "pan_desc.h"
#include "pan_samples.h"
#include "src/jobs/plan.h"

#define SAMPLES      4
#define SCALE        (1.0f / VALK_GRANULE_PX)
#define TILE_AREA_PX (G57_TILE_SIDE_PX * G57_TILE_SIDE_PX)

static bool
is_x_or_y(uint32_t offset_B, uint32_t vector_B)
{
   return offset_B == vector_B || offset_B == vector_B + sizeof(float);
}

void
valk_shrink_uniforms(const struct valk_uniform_writer *writer, const uint32_t *recorded,
                     uint32_t *words)
{
   for (size_t n = writer->pushed_end; n < writer->system_end; n++) {
      const size_t i = writer->order[n];
      const uint32_t offset_B = writer->map->words[i].offset_B;
      if (is_x_or_y(offset_B, offsetof(struct valk_system_values, viewport_scale)) ||
          is_x_or_y(offset_B, offsetof(struct valk_system_values, viewport_offset)))
         words[i] = fui(uif(recorded[i]) * SCALE);
      else if (offset_B == offsetof(struct valk_system_values, point_shrinkage))
         words[i] = fui(1 - SCALE);
   }
}

static struct valk_render
shrink_render(const struct valk_render *render)
{
   return (struct valk_render){
      .layer = render->layer,
      .is_view = render->is_view,
      .first_vertex_provokes = render->first_vertex_provokes,
      .samples = SAMPLES,
      .width = DIV_ROUND_UP(render->width, VALK_GRANULE_PX),
      .height = DIV_ROUND_UP(render->height, VALK_GRANULE_PX),
   };
}

/* Returns the address of a descriptor that counts every sample, or 0 if memory runs out. */
static uint32_t
write_counting(struct valk_planner *planner)
{
   const struct valk_block block = valk_arena_take(&planner->chains.arena, pan_size(DEPTH_STENCIL));
   if (block.map == NULL)
      return 0;

   pan_cast_and_pack(block.map, DEPTH_STENCIL, cfg)
   {
      cfg.depth_function = cfg.front_compare_function = cfg.back_compare_function =
         MALI_FUNC_ALWAYS;
      cfg.stencil_test_enable = true;
      cfg.front_depth_pass = cfg.back_depth_pass = MALI_STENCIL_OP_INCR_SAT;
      cfg.front_write_mask = cfg.back_write_mask = UINT8_MAX;
   }
   return block.address;
}

static void
shrink_sizes(const struct valk_draw_state *from, struct valk_draw_state *to)
{
   pan_unpack(&from->scissor, SCISSOR, scissor);
   pan_pack(&to->scissor, SCISSOR, cfg)
   {
      cfg.scissor_minimum_x = scissor.scissor_minimum_x / VALK_GRANULE_PX;
      cfg.scissor_minimum_y = scissor.scissor_minimum_y / VALK_GRANULE_PX;
      cfg.scissor_maximum_x = scissor.scissor_maximum_x / VALK_GRANULE_PX;
      cfg.scissor_maximum_y = scissor.scissor_maximum_y / VALK_GRANULE_PX;
   }

   pan_unpack(&from->primitive_size, PRIMITIVE_SIZE, size);
   pan_pack(&to->primitive_size, PRIMITIVE_SIZE, cfg) cfg.constant = size.constant * SCALE;
}

static struct valk_draw_state
shrink_state(const struct valk_draw_state *from, uint32_t counting)
{
   struct valk_draw_state to = *from;
   to.varying_shader = to.fragment_shader = 0;
   to.fragment_words = (struct valk_stage_words){0};
   to.primitive.secondary_shader = false;
   pan_pack(&to.allocation, ALLOCATION, cfg) cfg.vertex_packet_stride = G57_POSITION_B;
   shrink_sizes(from, &to);

   pan_unpack(&from->draw, DRAW, draw);
   pan_pack(&to.draw, DRAW, cfg)
   {
      valk_describe_no_shading(&cfg);
      cfg.cull_front_face = draw.cull_front_face;
      cfg.cull_back_face = draw.cull_back_face;
      cfg.front_face_ccw = draw.front_face_ccw;
      cfg.minimum_z = draw.minimum_z;
      cfg.maximum_z = draw.maximum_z;
      cfg.vertex_array.packet = true;
      cfg.multisample_enable = true;
      cfg.sample_mask = BITFIELD_MASK(SAMPLES);
      cfg.depth_stencil = counting;
   }
   return to;
}

static bool
share_command(const struct valk_draw_cursor *a, const struct valk_draw_cursor *b)
{
   return b->draw != NULL && a->number == b->number && a->command == b->command;
}

/* Takes the next piece before `end`, and returns false if there is none. It passes over geometry.
 */
static bool
find_piece(struct valk_draw_cursor *cursor, const struct valk_draw_cursor *end,
           struct valk_draw_piece *piece)
{
   while (cursor->draw != NULL && cursor->state->geometry != 0 && !share_command(cursor, end))
      valk_next_draw(cursor);
   if (cursor->draw == NULL || cursor->state->geometry != 0)
      return false;

   *piece = valk_rest_of_draw(cursor);
   if (!share_command(cursor, end))
      return true;

   if (cursor->instance < end->instance) {
      piece->instance_count = MIN2(piece->instance_count, end->instance - cursor->instance);
      return true;
   }
   piece->instance_count = 1;
   piece->vertex_count = end->vertex - cursor->vertex + cursor->state->overlap;
   return cursor->vertex < end->vertex;
}

static bool
add_draws(struct valk_planner *planner, const struct valk_render *small, uint32_t counting)
{
   struct valk_job_progress *progress = &planner->progress;
   struct valk_survey *survey = &progress->survey;
   struct valk_draw_cursor cursor = progress->batch_start;
   const struct valk_draw_state *last_state = NULL;
   struct valk_draw_state shrunk;

   for (struct valk_draw_piece piece; find_piece(&cursor, &progress->cursor, &piece);
        valk_pass_piece(&cursor, &piece)) {
      const struct valk_draw_run run = {1, piece.instance_count,
                                        (uint64_t)piece.vertex_count * piece.instance_count};
      if (valk_counts_as_one_layer(piece.state) || valk_needs_own_indices(&piece)) {
         valk_add_draw_run(&survey->others, piece.state, run);
         continue;
      }

      valk_add_to_pile(&survey->pile, piece.state, run.vertices);
      if (piece.state != last_state)
         shrunk = shrink_state(piece.state, counting);
      last_state = piece.state;
      piece.state = &shrunk;
      if (!valk_write_draw(planner, small, &piece))
         return false;
   }
   progress->cursor.has_failed |= cursor.has_failed;
   return true;
}

/* It overlaps nothing, so the batch before has no more need of its heap. */
static VkResult
tile(struct valk_planner *planner, const struct valk_render *small)
{
   const VkResult result = valk_start_chain(planner, VALK_CHAIN_TILING);
   if (result != VK_SUCCESS)
      return result;

   struct valk_job_progress *progress = &planner->progress;
   const struct valk_batch batch = progress->batch;
   progress->batch = (struct valk_batch){.is_survey = true};

   const uint32_t counting = write_counting(planner);
   bool has_room = counting != 0 && valk_write_tiling(planner, small, planner->tiler_heap == 0) &&
                   add_draws(planner, small, counting) && valk_end_tiling(planner);
   progress->survey.tiling_address = progress->batch.tiling_address;
   progress->batch = batch;
   planner->spent.likely_ns = batch.estimate.tiling_ns;
   return has_room ? VK_SUCCESS : valk_lack_of_memory(planner);
}

static struct pan_image_layout
stencil_layout(const struct valk_render *small)
{
   struct pan_image_layout layout = {
      .modifier = DRM_FORMAT_MOD_LINEAR,
      .format = PIPE_FORMAT_S8_UINT,
      .dim = MALI_TEXTURE_DIMENSION_2D,
      .width = small->width,
      .height = small->height,
      .depth = 1,
      .nr_samples = SAMPLES,
      .nr_slices = 1,
      .array_size = 1,
   };
   ASSERTED const bool is_laid_out = pan_image_layout_init(PAN_ARCH, &layout, NULL);
   assert(is_laid_out);
   return layout;
}

/* The render's own are in the same table. */
static uint64_t
find_sample_positions(const struct valk_planner *planner, const struct valk_render *render)
{
   const uint32_t *words =
      valk_words_at(valk_planned_list(planner), render->framebuffers[0].first_word);
   pan_cast_and_unpack(words, FRAMEBUFFER_PARAMETERS, own);
   return own.sample_locations - panfrost_sample_positions_offset(own.sample_pattern) +
          panfrost_sample_positions_offset(pan_sample_pattern(SAMPLES));
}

/* Returns its tagged address, or 0 if memory runs out. */
static uint32_t
write_framebuffer(struct valk_planner *planner, const struct valk_render *render,
                  const struct valk_render *small)
{
   struct valk_survey *survey = &planner->progress.survey;
   struct pan_image image = {.layout = stencil_layout(small)};
   survey->stencil = valk_arena_take(&planner->chains.arena, image.layout.data_size);
   image.data.base = survey->stencil.address;
   const struct valk_block block =
      valk_arena_take(&planner->chains.arena,
                      pan_size(FRAMEBUFFER) + pan_size(ZS_CRC_EXTENSION) + pan_size(RENDER_TARGET));
   if (survey->stencil.map == NULL || block.map == NULL)
      return 0;

   const struct pan_image_view view = {
      .planes[0] = &image,
      .format = image.layout.format,
      .dim = image.layout.dim,
      .nr_samples = SAMPLES,
   };
   const struct pan_fb_info info = {
      .width = small->width,
      .height = small->height,
      .nr_samples = SAMPLES,
      .zs = {.view.s = &view, .clear.s = true},
      .tile_size = TILE_AREA_PX,
      .cbuf_allocation = TILE_AREA_PX * SAMPLES * sizeof(uint32_t),
      .sample_positions = find_sample_positions(planner, render),
      .first_provoking_vertex = small->first_vertex_provokes,
   };
   const struct pan_tiler_context tiler = {.valhall.desc = survey->tiling_address};
   return block.address | GENX(pan_emit_fbd)(&info, 0, NULL, &tiler, block.map);
}

static VkResult
count(struct valk_planner *planner, const struct valk_render *render,
      const struct valk_render *small)
{
   const VkResult result = valk_start_chain(planner, VALK_CHAIN_FRAGMENT);
   if (result != VK_SUCCESS)
      return result;

   const struct MALI_FRAGMENT_JOB_PAYLOAD payload = {
      .bound_max_x = (small->width - 1) / G57_TILE_SIDE_PX,
      .bound_max_y = (small->height - 1) / G57_TILE_SIDE_PX,
      .framebuffer = write_framebuffer(planner, render, small),
   };
   return payload.framebuffer != 0 && valk_add_fragment_job(planner, &payload, 0) != 0
             ? VK_SUCCESS
             : valk_lack_of_memory(planner);
}

/* Leaves the deepest sample of each granule in planner->layers, in the cutter's order. */
static VkResult
read_layers(struct valk_planner *planner, const struct valk_render *render,
            const struct valk_render *small)
{
   struct valk_survey *survey = &planner->progress.survey;
   const uint32_t *counts = planner->progress.cutter.counts;
   const size_t granules = valk_grid_size(counts);
   util_dynarray_clear(&planner->layers);
   uint8_t *layers = valk_array_grow_bytes(planner->chains.arena.allocator, &planner->layers,
                                           granules + survey->stencil.size_B);
   if (layers == NULL)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   /* The host does not cache the arena, so single bytes would be slow to read there. */
   const uint8_t *stencil = memcpy(layers + granules, survey->stencil.map, survey->stencil.size_B);
   const struct pan_image_slice_layout layout = stencil_layout(small).slices[0];
   for (size_t i = 0; i < granules; i++) {
      const uint8_t *pixel = stencil +
                             (render->min_y / VALK_GRANULE_PX + i / counts[0]) * layout.row_stride +
                             render->min_x / VALK_GRANULE_PX + i % counts[0];
      layers[i] = 0;
      for (size_t sample = 0; sample < SAMPLES; sample++)
         layers[i] = MAX2(layers[i], pixel[sample * layout.surface_stride]);
   }

   valk_time_pile(&survey->pile, layers, granules, planner->progress.cutter.cores, &survey->times);
   return VK_SUCCESS;
}

VkResult
valk_advance_survey(struct valk_planner *planner, const struct valk_render *render)
{
   struct valk_survey *survey = &planner->progress.survey;
   const struct valk_render small = shrink_render(render);
   const VkResult result = survey->stage == VALK_SURVEY_TO_TILE    ? tile(planner, &small)
                           : survey->stage == VALK_SURVEY_TO_COUNT ? count(planner, render, &small)
                           : planner->is_idle ? read_layers(planner, render, &small)
                                              : VK_NOT_READY;
   survey->stage += result == VK_SUCCESS;
   return planner->progress.cursor.has_failed ? VK_ERROR_OUT_OF_HOST_MEMORY : result;
}
