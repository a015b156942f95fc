/* SPDX-License-Identifier: MIT */
/*
 * Finds where a batch's primitives pile up, before any is shaded. No timing can tell that, since a
 * thousand particles may all be in one corner, and may have been specks a frame ago.
 *
 * The draws are tiled once more, shrunk until a pixel stands for a granule, with no shader but the
 * one for positions. The stencil then counts the primitives on each of a pixel's four samples.
 */

#pragma once

#include "src/abi/uniforms.h"
#include "src/jobs/cutter.h"
#include "src/jobs/draw_cursor.h"

enum valk_survey_stage {
   VALK_SURVEY_NONE,
   VALK_SURVEY_TO_TILE,
   VALK_SURVEY_TO_COUNT,
   VALK_SURVEY_TO_READ,
   VALK_SURVEY_DONE,
};

/* Of one batch. Starts as zeros. */
struct valk_survey {
   enum valk_survey_stage stage;
   uint32_t tiling_address;
   struct valk_block stencil;

   /* The draws that it counts, and those that it leaves out. */
   struct valk_pile pile;
   struct valk_batch_estimate others;

   /* Once it is done: the time of a granule, by its layers. */
   struct valk_pile_times times;
};

/* Changes the words of a map that place a vertex, from those recorded to those of a survey. */
void valk_shrink_uniforms(const struct valk_uniform_writer *writer, const uint32_t *recorded,
                          uint32_t *words);
