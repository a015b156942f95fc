/* SPDX-License-Identifier: MIT */
/*
 * What passes between the stages before the rasteriser when they run as compute jobs. Each leaves a
 * record in memory for each of its vertices. docs/geometry.md follows a draw through them.
 *
 * Stages may be compiled apart, so an output's place follows from its location alone, or from the
 * record's size.
 */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "hw/g57/limits.h"
#include "src/abi/varyings.h"

#define VALK_MAX_PATCH_VERTICES  32
#define VALK_MAX_STREAMS         4
#define VALK_MAX_CAPTURE_BUFFERS 4
#define VALK_MAX_DISTANCES       8

/* As an index or a record's id: there is no primitive here. */
#define VALK_HOLE UINT32_MAX

/*
 * Byte offsets, of which the negative ones count from the end. Before an evaluation shader runs,
 * its position holds u, v and its patch's number.
 */
enum valk_record_field {
   VALK_RECORD_POSITION = 0,
   VALK_RECORD_VARYINGS = 16,

   /* Clip distances go up from the first, and cull distances down from the second. */
   VALK_RECORD_CLIP_DISTANCES = -48,
   VALK_RECORD_CULL_DISTANCES = -20,

   VALK_RECORD_ID = -16, /* of its primitive */
   VALK_RECORD_POINT_SIZE = -12,
   VALK_RECORD_LAYER = -8,
   VALK_RECORD_VIEWPORT = -4,

   /* A patch has a record of its own too. */
   VALK_RECORD_OUTER_LEVELS = 0,
   VALK_RECORD_INNER_LEVELS = -8,
};

/* An array of records has this much on each side: a stage may read what the last did not write. */
#define VALK_LARGEST_RECORD_B \
   (VALK_RECORD_VARYINGS + VALK_MAX_VARYINGS * VALK_VARYING_VECTOR_B - VALK_RECORD_CLIP_DISTANCES)

/* It has no padding, so it can be part of a key. */
struct valk_record_layout {
   uint32_t varyings; /* a bit for each location */
   uint16_t size_B;
   uint16_t fields; /* a bit for each word of its end, from the last */
   uint16_t clip_distances, cull_distances;
};

static inline bool
valk_record_has(const struct valk_record_layout *layout, enum valk_record_field field)
{
   return layout->fields >> (-field / 4) & 1;
}

/* Words that transform feedback copies from a record to a buffer. */
struct valk_captured_run {
   uint8_t first_word;
   uint8_t buffer_and_count; /* in the high and the low four bits */
   uint16_t offset_B;
};

#define VALK_MAX_CAPTURED_RUNS (VALK_LARGEST_RECORD_B / 4)

struct valk_capture_layout {
   uint16_t strides_B[VALK_MAX_CAPTURE_BUFFERS]; /* or 0 */
   uint8_t streams[VALK_MAX_CAPTURE_BUFFERS];
   uint32_t run_count;
   struct valk_captured_run runs[VALK_MAX_CAPTURED_RUNS];
};

/* Either shader may give each of these, and leaves the others 0. */
struct valk_tessellation {
   uint8_t domain;  /* enum tess_primitive_mode */
   uint8_t spacing; /* enum gl_tess_spacing */
   bool is_counter_clockwise, makes_points;
};

/* What the driver must know of a stage that writes records. */
struct valk_records_info {
   struct valk_record_layout vertex, patch;
   struct valk_tessellation tessellation;

   /* For each patch or primitive. A geometry shader has room for that many of each stream. */
   uint16_t invocations, most_vertices, most_primitives;

   /* Of a geometry shader: a bit for each stream, and the vertices of a primitive that it emits. */
   uint8_t streams, corners;

   /* To a buffer or an image. */
   bool stores;

   struct valk_capture_layout capture;
};

/* A warp runs in step, so patches that share one need no barrier. */
static inline uint32_t
valk_patches_per_workgroup(uint32_t vertices)
{
   return vertices <= G57_WARP_SIZE ? G57_WARP_SIZE / vertices : 1;
}

/* In memory, at the system value `stage_arguments`. Addresses are words. */
struct valk_stage_arguments {
   /* How many vertices, patches or primitives there are to shade, and where their records go. */
   uint32_t count, outputs;

   /* Those of each primitive's or patch's vertices, which are in order if there are no indices. */
   uint32_t indices, inputs;
   uint32_t input_B, corners;

   /* Of the patches' own records. */
   uint32_t patches, patch_B;

   union {
      struct {
         /* Each instance has room for `slots` vertices, of which so many are `used`. With restarts,
          * the job that assembles primitives writes the first four words, two of them for queries.
          */
         uint32_t first_id, used, primitives, vertices;
         uint32_t slots, first_instance;

         /* What is added to each index or position, and 2^31 over `corners`, rounded up. */
         uint32_t vertex_offset, inverse_corners;
      } vertex;

      struct {
         /* A list for each stream that it has. */
         uint32_t indices, list_B;
         uint32_t last_provokes;
      } geometry;

      struct {
         uint32_t rulers; /* one for each line */
      } copy;
   };
};

/* A ruler, and then where on it the line starts and ends. */
#define VALK_RULER_B (2 * VALK_VARYING_VECTOR_B)

/* Those of a line, or the edges of a triangle. */
static inline uint32_t
valk_lines_of(uint32_t corners)
{
   return corners == 2 ? 1 : corners;
}

enum valk_polygon_mode {
   VALK_POLYGON_FILL,
   VALK_POLYGON_LINES,
   VALK_POLYGON_BRESENHAM_LINES,
   VALK_POLYGON_POINTS,
};

/* The vertex shader that hands the last stage's records to the tiler. It has no padding. */
struct valk_copy_key {
   struct valk_record_layout record;

   /* What the fragment shader reads: masks of locations, and of enum valk_builtin_varying. */
   uint32_t varyings, flat_varyings;
   uint16_t builtin_varyings;

   uint8_t corners;
   uint8_t polygon_mode; /* enum valk_polygon_mode */
   bool has_indices, last_provokes, has_holes, has_slope_bias;
};

/* Whether it must see all of a primitive, and so reads the indices itself. */
static inline bool
valk_copies_primitives(const struct valk_copy_key *key)
{
   return key->polygon_mode != VALK_POLYGON_FILL || key->record.cull_distances > 0 ||
          (key->builtin_varyings >> VALK_VARYING_RULER & 1);
}

/* Each edge or corner of a polygon that is not filled becomes two triangles. */
static inline uint32_t
valk_copied_vertices(const struct valk_copy_key *key)
{
   return key->corners * (key->polygon_mode == VALK_POLYGON_FILL ? 1 : 6);
}
