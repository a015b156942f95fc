/* SPDX-License-Identifier: MIT */
/*
 * Dispatches and write-value jobs. Small ones share a chain, and a large dispatch gets one for each
 * piece.
 *
 * The hardware has no indirect jobs. Where the host can read the counts, it plans a direct one.
 * Where they are still being written, waiting would cost a small dispatch more than it takes. So a
 * patcher copies them into the job, as long as they are small. Otherwise it stops the chain, and
 * the next round starts again from that dispatch, when the host can read them.
 */

#include "src/jobs/launch.h"
#include "src/jobs/plan.h"
#include "src/jobs/storage.h"

#define DEBUG_SMALLEST_PIECES 1024

static bool
has_open_compute_chain(const struct valk_planner *planner)
{
   return planner->chains.is_open &&
          valk_last_chain(&planner->chains)->kind == VALK_CHAIN_COMPUTE &&
          planner->compute.commands < VALK_MOST_CHAIN_COMMANDS;
}

/* Only the kernel's flush between chains is known to empty the cache of descriptors. */
static bool
can_join_chain(const struct valk_planner *planner, const struct valk_dispatch *dispatch,
               bool is_barrier)
{
   return has_open_compute_chain(planner) &&
          !(dispatch->has_descriptor_buffers && (is_barrier || planner->compute.has_barrier));
}

/* The barrier bit orders only its own job, so those after it depend on that one. */
static struct valk_link
link_command(struct valk_planner *planner, enum mali_job_type type, bool is_barrier)
{
   struct valk_compute_chain *chain = &planner->compute;
   is_barrier &= chain->commands > 0;
   const struct valk_link link = {type, VALK_PHASE_MAIN, is_barrier,
                                  .dependencies = {is_barrier ? 0 : chain->gate}};

   chain->commands++;
   chain->has_barrier |= is_barrier;
   chain->has_stale_texels |= is_barrier;
   if (is_barrier)
      chain->gate = planner->chains.phase_sizes[VALK_PHASE_MAIN] + 1;
   return link;
}

/*
 * The texture cache does not see stores, so the first dispatch to sample after a barrier follows a
 * job that empties it (bmdhacks/malisx2). Returns false if memory runs out.
 */
static bool
begin_dispatch(struct valk_planner *planner, const struct valk_program *program, bool is_barrier,
               struct valk_link *link)
{
   struct valk_compute_chain *chain = &planner->compute;
   *link = link_command(planner, MALI_JOB_TYPE_COMPUTE, is_barrier);
   if (!chain->has_stale_texels || !(program->binary->info.flags & VALK_BINARY_READS_TEXTURES))
      return true;

   const struct valk_block job = valk_arena_take(&planner->chains.arena, pan_size(CACHE_FLUSH_JOB));
   if (job.map == NULL)
      return false;

   pan_section_pack(job.map, CACHE_FLUSH_JOB, PAYLOAD, cfg) cfg.invalidate_shader_core_other = true;
   chain->gate = valk_link_job(
      &planner->chains, job,
      (struct valk_link){MALI_JOB_TYPE_CACHE_FLUSH, VALK_PHASE_MAIN, .is_barrier = true});
   chain->has_stale_texels = false;
   *link = (struct valk_link){link->type, link->phase, .dependencies = {chain->gate}};
   return chain->gate != 0;
}

VkResult
valk_plan_write_value(struct valk_planner *planner,
                      const struct MALI_WRITE_VALUE_JOB_PAYLOAD *payload, bool is_barrier)
{
   const VkResult result =
      has_open_compute_chain(planner) ? VK_SUCCESS : valk_start_chain(planner, VALK_CHAIN_COMPUTE);
   if (result != VK_SUCCESS)
      return result;

   valk_last_chain(&planner->chains)->writes_timestamps |=
      payload->type == MALI_WRITE_VALUE_TYPE_SYSTEM_TIMESTAMP;
   const struct valk_link link = link_command(planner, MALI_JOB_TYPE_WRITE_VALUE, is_barrier);
   const struct valk_block job = valk_write_value(planner, payload);
   return job.map != NULL && valk_link_job(&planner->chains, job, link)
             ? VK_SUCCESS
             : valk_lack_of_memory(planner);
}

/* A piece's arrays start at the start of their memory, whatever its first workgroup's number. */
static struct valk_block
write_piece(struct valk_planner *planner, const struct valk_dispatch *dispatch,
            const uint32_t counts[3], const struct valk_box *box)
{
   const struct valk_program *program = dispatch->program;
   const uint32_t *words = valk_words_at(valk_planned_list(planner), dispatch->first_word);
   const struct valk_block job =
      valk_write_compute(planner, program, words, dispatch->resources, box);
   if (job.map == NULL)
      return job;

   const struct valk_block fau = valk_part_of(job, VALK_COMPUTE_FAU_OFFSET_B);
   const uint32_t first =
      (box->offset[2] * counts[1] + box->offset[1]) * counts[0] + box->offset[0];
   const uint32_t values[VALK_RELOCATION_COUNT] = {
      [VALK_DISPATCH_COUNT_X] = counts[0],
      [VALK_DISPATCH_COUNT_Y] = counts[1],
      [VALK_DISPATCH_COUNT_Z] = counts[2],
      [VALK_DISPATCH_ARRAYS] =
         planner->inputs.arrays_address - first * valk_workgroup_arrays_B(program),
   };
   valk_relocate(fau.map, &program->words, values);

   const bool has_room =
      program->words.piloted == NULL || valk_request_pilot(planner, program, words, fau.address);
   return has_room ? job : (struct valk_block){0};
}

/* To the hardware, each piece of a launch is a whole grid. */
static struct valk_block
write_launch_piece(struct valk_planner *planner, const struct valk_dispatch *dispatch,
                   const struct valk_box *box)
{
   const struct valk_box whole = {{0}, {box->count[0], box->count[1], box->count[2]}};
   const struct valk_block job = write_piece(planner, dispatch, box->count, &whole);
   if (job.map != NULL)
      valk_write_launch(dispatch->program, planner->progress.launch, box,
                        valk_part_of(job, VALK_COMPUTE_FAU_OFFSET_B).map);
   return job;
}

/*
 * The job's pilots take over what it would wait for, and it waits for them. Jobs with shared memory
 * or large arrays take turns, because they all use the same.
 */
static bool
link_dispatch(struct valk_planner *planner, const struct valk_program *program,
              struct valk_block job, struct valk_link link)
{
   const valk_job_ref *last = &planner->chains.phase_sizes[VALK_PHASE_MAIN], previous = *last;
   if (job.map == NULL || !valk_add_pilots(planner, link))
      return false;
   if (*last != previous)
      link = (struct valk_link){link.type, link.phase, .dependencies = {*last}};

   const bool shares = program->binary->info.shared_B > 0 || program->binary->demands.arrays_B > 0;
   link.dependencies[1] = shares ? planner->compute.last_sharer : 0;
   const valk_job_ref linked = valk_link_job(&planner->chains, job, link);
   if (shares)
      planner->compute.last_sharer = linked;
   return linked != 0;
}

static struct valk_cutter
cutter_for(const struct valk_planner *planner, const struct valk_dispatch *dispatch,
           const uint32_t counts[3])
{
   const uint32_t cores = planner->inputs.kernel->gpu.core_count;
   const struct valk_job_estimate estimate =
      valk_estimate_dispatch(dispatch, MAX2(DIV_ROUND_UP(valk_grid_size(counts), cores), 1));
   return (struct valk_cutter){
      .estimate = estimate,
      .counts = {counts[0], counts[1], counts[2]},
      .cores = cores,
      .most = valk_most_job_workgroups(dispatch->program),
      .smallest_pieces = planner->inputs.cuts_smallest ? DEBUG_SMALLEST_PIECES : 0,
      .times_next = estimate.is_doubtful,
   };
}

static VkResult
join_or_start_chain(struct valk_planner *planner, const struct valk_dispatch *dispatch,
                    bool is_barrier)
{
   const struct valk_cutter *cutter = &planner->progress.cutter;
   return !cutter->times_next && cutter->done == 0 &&
                can_join_chain(planner, dispatch, is_barrier) &&
                valk_fits_whole(cutter, planner->spent)
             ? VK_SUCCESS
             : valk_start_piece(planner, VALK_CHAIN_COMPUTE);
}

static VkResult
plan_pieces(struct valk_planner *planner, const struct valk_dispatch *dispatch, bool is_barrier)
{
   struct valk_cutter *cutter = &planner->progress.cutter;
   VkResult result = VK_SUCCESS;

   while (result == VK_SUCCESS && !valk_cutter_is_done(cutter)) {
      result = join_or_start_chain(planner, dispatch, is_barrier);
      if (result != VK_SUCCESS)
         break;

      struct valk_link link;
      if (!begin_dispatch(planner, dispatch->program, is_barrier, &link))
         return valk_lack_of_memory(planner);

      const struct valk_box box = valk_cut_piece(cutter, &planner->spent);
      const struct valk_block job = dispatch->is_launch
                                       ? write_launch_piece(planner, dispatch, &box)
                                       : write_piece(planner, dispatch, cutter->counts, &box);
      result = link_dispatch(planner, dispatch->program, job, link) ? valk_end_piece(planner)
                                                                    : valk_lack_of_memory(planner);
   }
   return result;
}

static valk_job_ref
add_patcher(struct valk_planner *planner, const struct valk_dispatch *dispatch,
            struct valk_block job, uint32_t most, struct valk_link link)
{
   if (planner->patched_count == 0)
      ((struct valk_plan_notes *)planner->notes.map)->refusal = 0;
   planner->patched[planner->patched_count++] = planner->position;

   struct valk_patch_dispatch_arguments arguments = {
      .job = job.address,
      .counts = dispatch->indirect.bo->address + dispatch->indirect.offset_B,
      .most = most,
      .refusal = planner->notes.address + offsetof(struct valk_plan_notes, refusal),
      .number = planner->patched_count,
   };
   for (unsigned axis = 0; axis < 3; axis++) {
      const int8_t word = dispatch->program->words.relocations[VALK_DISPATCH_COUNT_X + axis];
      arguments.count_words[axis] = word < 0 ? 0 : VALK_COMPUTE_FAU_OFFSET_B / 4 + word;
   }

   link.patches = true;
   return valk_add_own_job(planner, planner->inputs.shaders.dispatch_patcher, &arguments,
                           sizeof(arguments), 1, link);
}

/* The job is written for the largest grid that it may get. */
static VkResult
plan_patched(struct valk_planner *planner, const struct valk_dispatch *dispatch, bool is_barrier)
{
   const uint64_t waves = valk_allow_waves(dispatch, VALK_MOST_CHAIN_COMMANDS);
   const uint32_t most = MIN3(waves * planner->inputs.kernel->gpu.core_count,
                              valk_most_job_workgroups(dispatch->program), UINT16_MAX);
   struct valk_cutter *cutter = &planner->progress.cutter;
   *cutter = cutter_for(planner, dispatch, (uint32_t[]){most, 1, 1});
   if (most == 0 || cutter->times_next || planner->inputs.cuts_smallest)
      return VK_NOT_READY;

   const VkResult result = join_or_start_chain(planner, dispatch, is_barrier);
   if (result != VK_SUCCESS)
      return result;

   struct valk_link link;
   if (!begin_dispatch(planner, dispatch->program, is_barrier, &link))
      return valk_lack_of_memory(planner);

   const struct valk_box box = valk_cut_piece(cutter, &planner->spent);
   const struct valk_block job = write_piece(planner, dispatch, box.count, &box);
   planner->compute.gate =
      job.map != NULL ? add_patcher(planner, dispatch, job, box.count[0], link) : 0;

   const struct valk_link after = {link.type, link.phase, .dependencies = {planner->compute.gate}};
   return planner->compute.gate != 0 && link_dispatch(planner, dispatch->program, job, after)
             ? VK_SUCCESS
             : valk_lack_of_memory(planner);
}

/* No patcher could tile a launch, so an indirect one waits until the host can read it. */
static VkResult
begin_launch(struct valk_planner *planner, const struct valk_dispatch *dispatch)
{
   struct valk_job_progress *progress = &planner->progress;
   if (dispatch->indirect.bo != NULL && planner->hides_dispatch_counts)
      return VK_NOT_READY;
   if (!valk_read_launch(planner->inputs.kernel, valk_planned_list(planner), dispatch,
                         &progress->launch))
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   uint32_t counts[3];
   valk_tile_launch(&progress->launch, counts);
   progress->cutter = cutter_for(planner, dispatch, counts);
   progress->cutter.most = valk_most_launch_tiles(&progress->launch, counts);
   progress->has_begun = true;
   return VK_SUCCESS;
}

VkResult
valk_plan_dispatch(struct valk_planner *planner, const struct valk_dispatch *dispatch,
                   bool is_barrier)
{
   if (!planner->progress.has_begun && dispatch->is_launch) {
      const VkResult result = begin_launch(planner, dispatch);
      if (result != VK_SUCCESS)
         return result;
   } else if (!planner->progress.has_begun) {
      if (dispatch->is_needless != NULL && !planner->inputs.may_be_overtaken &&
          atomic_load(dispatch->is_needless))
         return VK_SUCCESS;

      bool runs;
      if (dispatch->predicate.value.bo != NULL && planner->hides_dispatch_counts)
         return VK_NOT_READY;
      if (!valk_read_predicate(planner->inputs.kernel, &dispatch->predicate, &runs))
         return VK_ERROR_OUT_OF_HOST_MEMORY;
      if (!runs)
         return VK_SUCCESS;

      uint32_t counts[3];
      if (dispatch->indirect.bo == NULL)
         memcpy(counts, dispatch->counts, sizeof(counts));
      else if (planner->hides_dispatch_counts)
         return plan_patched(planner, dispatch, is_barrier);
      else if (!valk_read_counts(planner->inputs.kernel, dispatch->indirect, counts,
                                 sizeof(counts)))
         return VK_ERROR_OUT_OF_HOST_MEMORY;

      planner->progress.cutter = cutter_for(planner, dispatch, counts);
      planner->progress.has_begun = true;
   }
   return plan_pieces(planner, dispatch, is_barrier);
}
