/* SPDX-License-Identifier: MIT */

/* Running jobs, and observing what they leave in memory. */

#include <string.h>

#include "src/tools/probe/scene.h"

#define MAX_JOBS 8

/* What stays in memory that nothing writes. */
#define UNWRITTEN 0xa5

static void
observe(const struct probe_scene *scene, struct probe_observation observation, size_t size_B)
{
   memcpy(observation.trial, scene->trial, sizeof(scene->trial));
   observation.word_count = size_B / sizeof(uint32_t);
   probe_record_observation(&observation);
}

void
probe_observe(const struct probe_scene *scene, const char *subject, const void *words,
              size_t size_B)
{
   observe(scene, (struct probe_observation){.subject = subject, .words = words}, size_B);
}

void
probe_run_chain(struct probe_scene *scene, const uint64_t *jobs)
{
   unsigned count = 0;
   bool is_fragment = false;
   for (; jobs[count]; count++) {
      pan_cast_and_unpack(probe_host(jobs[count]), JOB_HEADER, header);
      header.next = jobs[count + 1];
      MALI_JOB_HEADER_pack((struct mali_job_header_packed *)probe_host(jobs[count]), &header);
      is_fragment |= header.type == MALI_JOB_TYPE_FRAGMENT;
   }
   assert(count <= MAX_JOBS);

   scene->gpu->run((struct valk_kernel_chain){
      .first_job = jobs[0],
      .is_fragment = is_fragment,
      .writes_timestamps = scene->writes_timestamps,
   });
   scene->header = (struct MALI_JOB_HEADER){0};

   uint32_t statuses[MAX_JOBS];
   for (unsigned i = 0; i < count; i++)
      statuses[i] = *(const uint32_t *)probe_host(jobs[i]);
   probe_observe(scene, is_fragment ? "the fragment job's status" : "the jobs' status", statuses,
                 count * sizeof(*statuses));
}

static size_t
results_B(const struct probe_scene *scene)
{
   return PROBE_SLICE_B * (scene->draw.evaluate_per_sample ? scene->framebuffer.sample_count : 1);
}

static size_t
frame_B(const struct probe_scene *scene)
{
   return (size_t)scene->target.rgb.surface_stride * scene->framebuffer.sample_count;
}

void
probe_begin(struct probe_scene *scene)
{
   probe_fill_with_noise(scene->data.map, PROBE_SLICE_B);
   memset(scene->results.map, UNWRITTEN, results_B(scene));
   if (scene->stage == PROBE_COMPUTE)
      return;

   memset(scene->colour.map, UNWRITTEN, frame_B(scene));
   if (scene->framebuffer.has_zs_crc_extension) {
      memset(scene->depth.map, UNWRITTEN, frame_B(scene));
      memset(scene->stencil.map, UNWRITTEN, frame_B(scene));
   }
   probe_new_heap(scene);
   probe_new_tiler_context(scene);
}

void
probe_end(const struct probe_scene *scene)
{
   const struct probe_observation results = {
      .subject = "the results",
      .tolerance = scene->tolerance,
      .words = scene->results.map,
      .operands = results_B(scene) == sizeof(scene->operands) ? scene->operands[0] : NULL,
   };
   observe(scene, results, results_B(scene));
   probe_observe(scene, "the data", scene->data.map, PROBE_SLICE_B);
   if (scene->stage == PROBE_COMPUTE)
      return;

   const struct probe_observation colours = {
      .subject = "the colours",
      .tolerance = scene->colour_tolerance,
      .words = scene->colour.map,
   };
   observe(scene, colours, frame_B(scene));
   if (scene->framebuffer.has_zs_crc_extension) {
      probe_observe(scene, "the depths", scene->depth.map, frame_B(scene));
      probe_observe(scene, "the stencil", scene->stencil.map, frame_B(scene));
   }
}

void
probe_try(struct probe_scene *scene)
{
   probe_begin(scene);
   if (scene->stage == PROBE_COMPUTE) {
      probe_run(scene, probe_compute_job(scene));
   } else {
      probe_run(scene, probe_draw_job(scene, MALI_JOB_TYPE_MALLOC_VERTEX));
      probe_run(scene, probe_fragment_job(scene));
   }
   probe_end(scene);
}
