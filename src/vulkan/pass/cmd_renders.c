/* SPDX-License-Identifier: MIT */
/*
 * Turns a pass into renders: runs of draws that can share a batch, for each layer. Between two of
 * them every attachment goes through memory, so there is only one run unless something forces more.
 */

#include "pan_format.h"
#include "pan_samples.h"
#include "pan_util.h"
#include "src/compiler/debug.h"
#include "src/vulkan/device.h"
#include "src/vulkan/pass/cmd_guards.h"
#include "src/vulkan/pass/cmd_rendering.h"
#include "src/vulkan/pass/layer_framebuffer.h"
#include "src/vulkan/pass/superblocks.h"
#include "src/vulkan/pass/target_checksums.h"
#include "src/vulkan/pass/tile_format.h"
#include "src/vulkan/resource/image.h"
#include "vk_format.h"

/* Half of the 16 KiB, so that a core works on two tiles (panfrost_query_optimal_tib_size). */
#define TILE_BUFFER_BUDGET_B 8192

struct batch {
   uint32_t first_draw, draw_count;
   bool is_first, is_last;
   bool precedes_reads;
   bool has_pixel_barrier, clears_inputs, writes_memory;
   enum valk_provoking provoking;

   /* Those that its draws reach, and their samples. */
   uint32_t first_layer, last_layer;
   uint32_t target_count;
   uint32_t samples;

   /* How much of a batch its direct draws take, and what may keep that from being all. */
   float share;
   bool has_indirect_draws, has_unbounded_vertices, remembers_vertices;

   bool has_predicates, has_geometry;
};

/* Mesa's description of a framebuffer, with all that it points to. */
struct target_set {
   struct pan_fb_info info;
   struct valk_loads loads;
   struct valk_checksum_use checksums;
   bool has_clear_or_resolve;

   /* What is written back, and what is loaded. */
   struct pan_image_view colours[VALK_MAX_RENDER_TARGETS], depth, stencil;
   struct pan_image_view old_colours[VALK_MAX_RENDER_TARGETS], old_depth, old_stencil;
};

static bool
provoking_conflicts(enum valk_provoking a, enum valk_provoking b)
{
   return a != b && a != VALK_PROVOKING_ANY && b != VALK_PROVOKING_ANY;
}

static void
add_state(struct batch *batch, const struct valk_draw_state *state)
{
   batch->provoking = MAX2(batch->provoking, state->provoking);
   batch->first_layer = MIN2(batch->first_layer, state->first_layer);
   batch->last_layer = MAX2(batch->last_layer, state->last_layer);
   batch->target_count = MAX2(batch->target_count, state->target_count);
   batch->has_predicates |= state->predicate.value.bo != NULL || state->predicate.is_inherited;
   batch->writes_memory |= state->writes_memory;
   batch->has_geometry |= state->geometry != 0;
   batch->samples = MAX2(batch->samples, state->samples);
   batch->has_unbounded_vertices |= state->weight.vertex.per_trip > 0;
}

/*
 * The tile orders what draws do to a pixel, so a barrier that stays within pixels ends a batch only
 * once two draws may meet in memory. A clear is such a barrier to those that read it from there.
 */
static bool
must_wait(struct batch *batch, const struct valk_draw *draw, const struct valk_draw_state *state)
{
   batch->has_pixel_barrier |= draw->follows_pixel_barrier;
   return draw->follows_barrier || (draw->follows_pixel_barrier && batch->writes_memory) ||
          (batch->has_pixel_barrier && state->writes_memory) ||
          ((batch->has_pixel_barrier || batch->clears_inputs) && state->reads_attachments);
}

/* The provoking vertex belongs to the tiler context (ut-slayer/mesa-panvk-g57). */
static struct batch
find_batch(const struct valk_job_list *list, const struct valk_rendering *rendering,
           uint32_t first_draw, bool is_first)
{
   const uint32_t end = rendering->end_draw;
   struct batch batch = {
      .first_draw = first_draw,
      .is_first = is_first,
      .clears_inputs = is_first && rendering->clears_inputs,
      .first_layer = UINT32_MAX,
      .samples = 1,
   };
   const struct valk_draw_state *last_state = NULL;
   struct valk_draw_shares shares = {0};

   for (; first_draw + batch.draw_count < end; batch.draw_count++) {
      const struct valk_draw *draw = valk_draw_at(list, first_draw + batch.draw_count);
      const struct valk_draw_state *state = valk_state_of_draw(list, draw);
      const bool waits = must_wait(&batch, draw, state);

      /* A barrier before a pass's first draw still comes after its clears. */
      if (batch.draw_count == 0 && !(is_first && waits)) {
         batch.has_pixel_barrier &= is_first;
      } else if (waits || provoking_conflicts(batch.provoking, state->provoking)) {
         batch.precedes_reads = waits || batch.has_pixel_barrier;
         break;
      }

      if (state != last_state) {
         add_state(&batch, state);
         shares = state->geometry == 0 ? valk_share_draws(state, 1) : (struct valk_draw_shares){0};
         last_state = state;
      }
      batch.has_indirect_draws |= draw->is_indirect;
      batch.remembers_vertices |= valk_remembers_vertices(state, draw);
      if (!draw->is_indirect)
         batch.share +=
            valk_share_of(&shares, draw->counts.vertex_count, draw->counts.instance_count);
   }
   batch.is_last = first_draw + batch.draw_count == end;
   return batch;
}

/* Timing may yet show that the draws take more than their shares said, so they are given room. */
static bool
may_split(const struct batch *batch)
{
   return batch->share > 0.5f || batch->has_indirect_draws || batch->has_unbounded_vertices ||
          batch->has_geometry || (batch->draw_count > 0 && (valk_debug_flags() & VALK_DEBUG_CUT));
}

/* A copy draws to any aspect as a colour. */
static struct pan_image_view
view_of(const struct vk_image_view *view, VkImageAspectFlags aspect, uint32_t layer_count)
{
   const struct pan_image *plane =
      valk_image_plane(container_of(view->image, struct valk_image, vk),
                       aspect == VK_IMAGE_ASPECT_COLOR_BIT ? view->aspects : aspect);
   return (struct pan_image_view){
      .planes[0] = plane,
      .format = aspect == VK_IMAGE_ASPECT_COLOR_BIT ? vk_format_to_pipe_format(view->format)
                                                    : plane->layout.format,
      .dim = MALI_TEXTURE_DIMENSION_2D,
      .first_level = view->base_mip_level,
      .last_level = view->base_mip_level,
      .first_layer = view->base_array_layer,
      .last_layer = view->base_array_layer + layer_count - 1,
      .swizzle = {PIPE_SWIZZLE_X, PIPE_SWIZZLE_Y, PIPE_SWIZZLE_Z, PIPE_SWIZZLE_W},
      .nr_samples = view->image->samples,
   };
}

/* A stand-in starts with nothing, so even the tiles that are only loaded must be written to it. */
static bool
is_filled(const struct valk_attachment *attachment, const struct batch *batch)
{
   return batch->is_first && attachment->origin != NULL;
}

static struct pan_image_view
source_of(const struct valk_rendering *rendering, const struct valk_attachment *attachment,
          const struct batch *batch, VkImageAspectFlags aspect)
{
   return view_of(is_filled(attachment, batch) ? attachment->origin : attachment->view, aspect,
                  rendering->layer_count);
}

static bool
is_cleared(const struct valk_attachment *attachment, const struct batch *batch)
{
   return batch->is_first && attachment->view != NULL &&
          attachment->load_op == VK_ATTACHMENT_LOAD_OP_CLEAR;
}

static bool
is_stored(const struct valk_attachment *attachment, const struct batch *batch)
{
   return attachment->view != NULL && (!batch->is_last || attachment->resolve_view != NULL ||
                                       attachment->store_op == VK_ATTACHMENT_STORE_OP_STORE);
}

/* A plane that is written back loses whatever was not loaded, needed by the pass or not. */
static bool
is_loaded(const struct valk_rendering *rendering, const struct valk_attachment *attachment,
          const struct batch *batch, bool plane_is_written)
{
   if (attachment->view == NULL)
      return plane_is_written;
   if (!batch->is_first || attachment->load_op == VK_ATTACHMENT_LOAD_OP_LOAD)
      return true;
   return plane_is_written &&
          (rendering->cuts_tiles || attachment->load_op == VK_ATTACHMENT_LOAD_OP_NONE_KHR);
}

/* A tile is cleared whole or not at all, so in one that the area cuts the load does it. */
static struct valk_load
load_of(const struct valk_attachment *attachment, const struct batch *batch,
        const struct pan_image_view *view, const uint32_t *clear_value)
{
   const bool starts_anew = batch->is_first && attachment->view != NULL &&
                            (attachment->load_op == VK_ATTACHMENT_LOAD_OP_CLEAR ||
                             attachment->load_op == VK_ATTACHMENT_LOAD_OP_DONT_CARE);
   return (struct valk_load){view, starts_anew ? clear_value : NULL};
}

/* The pixels around the area can come from the resolve's target, if nothing else is ever loaded. */
static bool
keeps_border(const struct valk_attachment *attachment, const struct batch *batch)
{
   return batch->is_first && !may_split(batch) && attachment->origin == NULL &&
          load_of(attachment, batch, NULL, attachment->clear_value.color.uint32).inside != NULL;
}

/* The write-back either averages the samples or keeps them, and always writes whole tiles. */
static bool
resolves_on_tile(const struct valk_rendering *rendering, const struct valk_attachment *attachment,
                 const struct batch *batch)
{
   const struct vk_image_view *to = attachment->resolve_view;
   return to != NULL && batch->is_last &&
          (!rendering->cuts_tiles || keeps_border(attachment, batch)) &&
          attachment->store_op != VK_ATTACHMENT_STORE_OP_STORE &&
          attachment->resolve_mode == VK_RESOLVE_MODE_AVERAGE_BIT &&
          to->format == attachment->view->format &&
          valk_tile_blends(vk_format_to_pipe_format(to->format)) && valk_is_as_large(to, rendering);
}

static void
add_colour(struct target_set *set, const struct valk_rendering *rendering,
           const struct batch *batch, uint32_t i)
{
   const struct valk_attachment *attachment = &rendering->colours[i];
   struct pan_fb_color_attachment *target = &set->info.rts[i];
   if (attachment->view == NULL)
      return;

   /* Mesa has the samples averaged if the view has more than its image. */
   const bool resolves = resolves_on_tile(rendering, attachment, batch);
   set->colours[i] = view_of(resolves ? attachment->resolve_view : attachment->view,
                             VK_IMAGE_ASPECT_COLOR_BIT, rendering->layer_count);
   set->colours[i].nr_samples = rendering->samples;
   target->view = &set->colours[i];
   target->discard = !is_stored(attachment, batch);
   target->clear = is_cleared(attachment, batch);
   if (target->clear) {
      pan_pack_color(GENX(panfrost_blendable_formats), target->clear_value,
                     (const union pipe_color_union *)&attachment->clear_value.color,
                     target->view->format, false);
   }
   if (is_loaded(rendering, attachment, batch, !target->discard)) {
      set->old_colours[i] =
         resolves && rendering->cuts_tiles
            ? view_of(attachment->resolve_view, VK_IMAGE_ASPECT_COLOR_BIT, rendering->layer_count)
            : source_of(rendering, attachment, batch, VK_IMAGE_ASPECT_COLOR_BIT);
      set->loads.planes[i] =
         load_of(attachment, batch, &set->old_colours[i], attachment->clear_value.color.uint32);
   }

   /* That is how Mesa is told to write tiles that nothing has touched. */
   target->clear |= resolves || is_filled(attachment, batch) || rendering->copy != NULL;
   set->has_clear_or_resolve |= target->clear && !target->discard;
}

static void
load_depth(struct target_set *set, const struct valk_attachment *depth, const struct batch *batch)
{
   set->loads.planes[VALK_LOAD_DEPTH] =
      load_of(depth, batch, &set->old_depth, &depth->clear_value.color.uint32[0]);
}

static void
load_stencil(struct target_set *set, const struct valk_attachment *stencil,
             const struct batch *batch)
{
   set->loads.planes[VALK_LOAD_STENCIL] =
      load_of(stencil, batch, &set->old_stencil, &stencil->clear_value.depthStencil.stencil);
}

/* Depth and stencil share a word, and are written back together. */
static void
add_combined(struct target_set *set, const struct valk_rendering *rendering,
             const struct batch *batch, const struct valk_attachment *either)
{
   const bool is_written =
      is_stored(&rendering->depth, batch) || is_stored(&rendering->stencil, batch);
   set->depth = view_of(either->view, VK_IMAGE_ASPECT_DEPTH_BIT, rendering->layer_count);
   set->info.zs.view.zs = &set->depth;
   set->info.zs.discard.z = set->info.zs.discard.s = !is_written;

   set->old_depth = set->old_stencil =
      source_of(rendering, either, batch, VK_IMAGE_ASPECT_DEPTH_BIT);
   set->old_depth.format = PIPE_FORMAT_Z24X8_UNORM;
   set->old_stencil.format = PIPE_FORMAT_X24S8_UINT;
   if (is_loaded(rendering, &rendering->depth, batch, is_written))
      load_depth(set, &rendering->depth, batch);
   if (is_loaded(rendering, &rendering->stencil, batch, is_written))
      load_stencil(set, &rendering->stencil, batch);
}

static void
add_separate(struct target_set *set, const struct valk_rendering *rendering,
             const struct batch *batch)
{
   struct pan_fb_zs_attachment *target = &set->info.zs;
   target->discard.z = !is_stored(&rendering->depth, batch);
   target->discard.s = !is_stored(&rendering->stencil, batch);

   if (rendering->depth.view != NULL) {
      set->depth =
         view_of(rendering->depth.view, VK_IMAGE_ASPECT_DEPTH_BIT, rendering->layer_count);
      set->old_depth = source_of(rendering, &rendering->depth, batch, VK_IMAGE_ASPECT_DEPTH_BIT);
      target->view.zs = &set->depth;
   }
   if (rendering->stencil.view != NULL) {
      set->stencil =
         view_of(rendering->stencil.view, VK_IMAGE_ASPECT_STENCIL_BIT, rendering->layer_count);
      set->old_stencil =
         source_of(rendering, &rendering->stencil, batch, VK_IMAGE_ASPECT_STENCIL_BIT);
      target->view.s = &set->stencil;
   }

   if (is_loaded(rendering, &rendering->depth, batch, !target->discard.z))
      load_depth(set, &rendering->depth, batch);
   if (is_loaded(rendering, &rendering->stencil, batch, !target->discard.s))
      load_stencil(set, &rendering->stencil, batch);
}

static void
add_depth_stencil(struct target_set *set, const struct valk_rendering *rendering,
                  const struct batch *batch)
{
   const struct valk_attachment *either =
      rendering->depth.view != NULL ? &rendering->depth : &rendering->stencil;
   if (either->view != NULL && either->view->image->format == VK_FORMAT_D24_UNORM_S8_UINT)
      add_combined(set, rendering, batch, either);
   else
      add_separate(set, rendering, batch);

   struct pan_fb_zs_attachment *target = &set->info.zs;
   target->clear.z = is_cleared(&rendering->depth, batch);
   target->clear.s = is_cleared(&rendering->stencil, batch);
   if (target->clear.z)
      target->clear_value.depth = rendering->depth.clear_value.depthStencil.depth;
   if (target->clear.s)
      target->clear_value.stencil = rendering->stencil.clear_value.depthStencil.stencil;
   target->clear.z |= is_filled(&rendering->depth, batch);
   target->clear.s |= is_filled(&rendering->stencil, batch);
   set->has_clear_or_resolve |=
      (target->clear.z && !target->discard.z) || (target->clear.s && !target->discard.s);
}

static void
describe_targets(struct target_set *set, struct valk_cmd_buffer *cmd,
                 const struct valk_rendering *rendering, const struct batch *batch)
{
   const VkRect2D area = rendering->area;
   const uint32_t samples = rendering->samples ?: batch->samples;
   const VkExtent2D extent = valk_framebuffer_extent(rendering);
   *set = (struct target_set){
      .loads.copy = rendering->copy,
      .info =
         {
            .width = extent.width,
            .height = extent.height,
            .extent = {area.offset.x, area.offset.y,
                       MIN2(area.offset.x + area.extent.width, rendering->extent.width) - 1,
                       MIN2(area.offset.y + area.extent.height, rendering->extent.height) - 1},
            .nr_samples = samples,
            .rt_count = MAX2(rendering->colour_count, batch->target_count),
            .tile_buf_budget = TILE_BUFFER_BUDGET_B,
            .sample_positions = valk_sample_positions(cmd) +
                                panfrost_sample_positions_offset(pan_sample_pattern(samples)),
            .first_provoking_vertex = batch->provoking != VALK_PROVOKING_LAST,
         },
   };

   for (uint32_t i = 0; i < set->info.rt_count; i++)
      add_colour(set, rendering, batch, i);
   add_depth_stencil(set, rendering, batch);
   GENX(pan_select_tile_size)(&set->info);
   valk_complete_superblocks(&set->info);
   set->checksums = valk_choose_checksums(rendering, &set->info);

   /* A tile that starts with anything at all would seldom match its checksum. */
   if (set->checksums.checksums != NULL && set->loads.planes[set->checksums.target].view == NULL)
      set->info.rts[set->checksums.target].clear = true;

   /* A target that is absent is described as RGBA8, and Mesa 26 gives that room. */
   set->info.cbuf_allocation = MAX2(set->info.cbuf_allocation, 4 * samples * set->info.tile_size);
}

/* Mesa gives a target that is resolved on the tile the room of one sample, and has floats raw. */
static void
place_targets(const struct pan_fb_info *info, struct mali_render_target_packed *targets)
{
   uint32_t offset_B = 0;
   for (uint32_t i = 0; i < info->rt_count; i++) {
      const struct pan_image_view *view = info->rts[i].view;
      if (view == NULL)
         continue;

      /* Internal Buffer Offset is bits 4 to 15, in units of 16 bytes. */
      targets[i].opaque[0] = (targets[i].opaque[0] & ~BITFIELD_RANGE(4, 12)) | offset_B;
      offset_B += valk_tile_sample_B(view->format) * info->nr_samples * info->tile_size;
      if (info->rts[i].discard)
         valk_fix_discarded_format(&targets[i], view->format);
      valk_fix_tile_format(&targets[i], view->format);
   }
}

/* Each layer has a tiler context to itself, in which it is layer 0. */
static void
add_framebuffer(struct valk_cmd_buffer *cmd, struct target_set *set, struct valk_render *render,
                enum valk_batch_seams seams)
{
   const struct pan_fb_info *info = &set->info;
   const uint32_t targets_B = valk_targets_offset_B(info, set->checksums);

   struct valk_framebuffer *framebuffer = &render->framebuffers[seams];
   framebuffer->first_word = util_dynarray_num_elements(&cmd->list.words, uint32_t);
   framebuffer->checksums = set->checksums;
   framebuffer->word_count =
      (targets_B + MAX2(info->rt_count, 1) * pan_size(RENDER_TARGET)) / sizeof(uint32_t);
   uint32_t *words = valk_cmd_grow(cmd, &cmd->list.words, uint32_t, framebuffer->word_count);
   if (words == NULL)
      return;

   valk_cmd_preload(cmd, &set->loads, render->layer, &set->info);
   framebuffer->tag = valk_pack_layer_framebuffer(info, set->checksums, render->layer, words);
   place_targets(info, (void *)((uint8_t *)words + targets_B));
}

static uint32_t
attachment_B(const struct valk_attachment *attachment)
{
   return attachment->view != NULL ? vk_format_get_blocksize(attachment->view->format) : 0;
}

static uint32_t
pixel_B(const struct valk_rendering *rendering)
{
   uint32_t sample_B = MAX2(attachment_B(&rendering->depth), attachment_B(&rendering->stencil));
   for (uint32_t i = 0; i < rendering->colour_count; i++)
      sample_B += attachment_B(&rendering->colours[i]);
   return sample_B * rendering->samples;
}

/* `sets` is by enum valk_batch_seams. */
static void
add_render(struct valk_cmd_buffer *cmd, const struct valk_rendering *rendering,
           const struct batch *batch, struct target_set *sets, uint32_t layer)
{
   const bool has_draws = layer >= batch->first_layer && layer <= batch->last_layer;
   struct valk_job *job = has_draws || sets->has_clear_or_resolve
                             ? valk_cmd_add_job(cmd, MALI_JOB_TYPE_FRAGMENT)
                             : NULL;
   if (job == NULL)
      return;

   const struct pan_fb_info *info = &sets->info;
   job->render = (struct valk_render){
      .first_draw = batch->first_draw,
      .draw_count = has_draws ? batch->draw_count : 0,
      .layer = layer,
      .is_view = rendering->view_mask != 0,
      .tiles_early = !(cmd->barriers & VALK_BARRIER_TILING),
      .has_indirect_draws = has_draws && (batch->has_indirect_draws || batch->has_predicates),
      .has_geometry = has_draws && batch->has_geometry,
      .first_vertex_provokes = info->first_provoking_vertex,
      .samples = info->nr_samples,
      .width = info->width,
      .height = info->height,
      .pixel_B = pixel_B(rendering),
      .min_y = info->extent.miny,
      .max_y = info->extent.maxy,
      .may_split = has_draws && may_split(batch),
   };
   valk_bound_superblocks(info, &job->render.min_x, &job->render.max_x);
   cmd->barriers &= ~VALK_BARRIER_TILING;
   cmd->list.needs.tiler_heaps |= has_draws;

   for (unsigned seams = 0; seams < (job->render.may_split ? VALK_SEAM_CASES : 1); seams++)
      add_framebuffer(cmd, &sets[seams], &job->render, seams);
}

static void
add_renders(struct valk_cmd_buffer *cmd, const struct valk_rendering *rendering,
            const struct batch *batch)
{
   struct target_set sets[VALK_SEAM_CASES];
   for (unsigned seams = 0; seams < (may_split(batch) ? VALK_SEAM_CASES : 1); seams++) {
      struct batch part = *batch;
      part.is_first &= !(seams & VALK_SEAM_BEFORE);
      part.is_last &= !(seams & VALK_SEAM_AFTER);
      describe_targets(&sets[seams], cmd, rendering, &part);
   }

   if (may_split(batch) && batch->remembers_vertices) {
      valk_meta_prepare(cmd, VALK_META_FIND_RESTART);
      valk_meta_prepare(cmd, VALK_META_GATHER_INDICES);
   }
   for (uint32_t layer = 0; layer < rendering->layer_count; layer++) {
      if (rendering->view_mask == 0 || (rendering->view_mask & BITFIELD_BIT(layer)))
         add_render(cmd, rendering, batch, sets, layer);
   }
}

/* The resolves that the tile does are taken off the attachments. */
static void
add_batches(struct valk_cmd_buffer *cmd, struct valk_rendering *rendering, struct batch batch,
            const struct valk_guards *guards)
{
   bool wrote_memory = false;
   add_renders(cmd, rendering, &batch);
   valk_cmd_apply_guards(cmd, guards);
   while (!batch.is_last) {
      if (batch.precedes_reads)
         valk_cmd_resolve(cmd, rendering, false);

      /* Pilots read a fragment shader's uniforms while its batch is tiled. */
      wrote_memory |= batch.writes_memory;
      const uint32_t next = batch.first_draw + batch.draw_count;
      if (wrote_memory || valk_draw_at(&cmd->list, next)->follows_barrier)
         valk_cmd_barrier(cmd);

      batch = find_batch(&cmd->list, rendering, next, false);
      add_renders(cmd, rendering, &batch);
      valk_cmd_apply_guards(cmd, guards);
   }

   for (uint32_t i = 0; i < rendering->colour_count; i++) {
      if (resolves_on_tile(rendering, &rendering->colours[i], &batch))
         rendering->colours[i].resolve_view = NULL;
   }
}

void
valk_cmd_add_renders(struct valk_cmd_buffer *cmd, struct valk_rendering *rendering)
{
   rendering->end_draw = util_dynarray_num_elements(&cmd->list.draws, struct valk_draw);
   const struct batch first = find_batch(&cmd->list, rendering, rendering->first_draw, true);

   struct valk_stand_ins stand_ins;
   valk_cmd_add_stand_ins(cmd, rendering, !first.is_last || may_split(&first), &stand_ins);
   struct valk_guards guards;
   valk_cmd_begin_guards(cmd, rendering, &guards);
   if (!vk_command_buffer_has_error(&cmd->vk)) {
      add_batches(cmd, rendering, first, &guards);
      valk_cmd_resolve(cmd, rendering, true);
   }
   valk_cmd_end_guards(cmd, &guards);
   valk_cmd_drop_stand_ins(cmd, &stand_ins);
}
