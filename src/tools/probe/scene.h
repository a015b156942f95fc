/* SPDX-License-Identifier: MIT */

/*
 * A dispatch and a frame that use only behaviours which stock Panfrost exercises. An experiment
 * changes the fields that it is about and calls probe_try(), which packs everything afresh, runs it
 * and observes all the memory that it could have written.
 */

#pragma once

#include "genxml/gen_macros.h"

#include "src/tools/probe/gpu.h"
#include "src/tools/probe/programs.h"
#include "src/tools/probe/record.h"

/* The side of the frame and of the texture. There is a thread for each pixel or texel. */
#define PROBE_SIDE    16
#define PROBE_THREADS (PROBE_SIDE * PROBE_SIDE)

/* Of every surface: room for a row of the widest pixels, and for all the rows. */
#define PROBE_ROW_B   (PROBE_SIDE * 16)
#define PROBE_SLICE_B (PROBE_SIDE * PROBE_ROW_B)

#define PROBE_LEVELS   4
#define PROBE_VERTICES 72
#define PROBE_HEAP_B   (128 << 20)

/* What program_pass_position writes for each vertex, rounded up. */
#define PROBE_VARYINGS_B 32

#define PROBE_HANDLE(table, index) ((table) << 24 | (index))

/* The first three tables hold the scene's descriptor, then one with other contents, then a null
 * one. A fourth entry, equal to the first, lies just beyond the end of each. */
enum probe_table {
   PROBE_BUFFERS,
   PROBE_TEXTURES,
   PROBE_SAMPLERS,

   /* The position, probe_scene::attribute and probe_scene::varying. */
   PROBE_ATTRIBUTES,
   PROBE_TABLES,
};

enum probe_entry {
   PROBE_ENTRY_MAIN,
   PROBE_ENTRY_OTHER,
   PROBE_ENTRY_NULL,
   PROBE_ENTRY_BEYOND,
};

enum probe_operands {
   /* Every pair of 16 awkward values, and two more of them. */
   PROBE_INTEGERS,
   PROBE_FLOATS,
   PROBE_HALVES,

   /* Numbers that every format holds, or rounds beyond doubt. */
   PROBE_COLOURS,
   PROBE_SMALL_INTEGERS,

   /* The thread's own texel: as whole numbers, or a point well inside it. */
   PROBE_TEXELS,
   PROBE_COORDINATES,
};

struct probe_uniforms {
   uint64_t operands;       /* u0 */
   uint64_t results;        /* u2 */
   uint64_t data;           /* u4 */
   uint64_t narrow_handles; /* u6 */
   uint32_t sampler_handle; /* u8 */
   uint32_t texture_handle; /* u9 */
   uint32_t conversion;     /* u10 */
   uint32_t argument;       /* u11 */
   float colour[4];         /* u12 */
};

/* Screen coordinates, as a position shader leaves them. */
struct probe_vertex {
   float x, y, z, inverse_w;
};

struct probe_scene {
   const struct probe_gpu *gpu;

   /* What the observations are filed under, and how closely they must agree. */
   char trial[PROBE_TEXT_B];
   struct probe_tolerance tolerance, colour_tolerance;

   /* The stage of the experiment's program. */
   enum probe_stage stage;

   /* NULL leaves a stage without a shader. */
   const struct probe_form *code[PROBE_STAGES];
   struct MALI_SHADER_PROGRAM shaders[PROBE_STAGES];
   struct MALI_LOCAL_STORAGE storage;
   struct probe_uniforms uniforms;
   uint32_t operands[PROBE_THREADS][4];

   /* Both start each trial as noise. The data is one slice; the texels have room for each level. */
   struct probe_buffer data, texels;
   struct probe_buffer results, colour, depth, stencil, heap, sample_locations;

   struct MALI_BUFFER buffer;
   struct MALI_TEXTURE texture;
   struct MALI_PLANE plane;
   struct MALI_SAMPLER sampler;
   struct MALI_ATTRIBUTE position, attribute, varying;

   /* For the next job, which also gets the next index. */
   struct MALI_JOB_HEADER header;
   bool writes_timestamps;

   struct MALI_COMPUTE_PAYLOAD dispatch;

   /* Three triangles that overlap. Instance N starts at vertex 3 N. */
   struct probe_vertex vertices[PROBE_VERTICES];
   uint32_t instances, attribute_offset;
   struct MALI_PRIMITIVE primitive;
   struct MALI_DRAW draw;
   struct MALI_DEPTH_STENCIL depth_stencil;
   struct MALI_BLEND blend;

   struct MALI_TILER_CONTEXT tiler;
   struct MALI_FRAMEBUFFER_PARAMETERS framebuffer;
   struct MALI_ZS_CRC_EXTENSION extension;
   struct MALI_RENDER_TARGET target;
   struct MALI_FRAGMENT_JOB_PAYLOAD fragment;
};

/* memory.c. All of it lasts as long as the process. */
void probe_memory_init(const struct probe_gpu *gpu);
struct probe_buffer probe_allocate(size_t size_B);
uint64_t probe_upload(const void *bytes, size_t size_B);
uint64_t probe_upload_code(const struct probe_form *form);
void *probe_host(uint64_t address);
void probe_fill_with_noise(void *bytes, size_t size_B);

/* operands.c */
void probe_choose_operands(struct probe_scene *scene, enum probe_operands operands);

/* scene.c */
void probe_scene_init(struct probe_scene *scene, const struct probe_gpu *gpu,
                      const struct valk_gpu_info *info);
void probe_name_trial(struct probe_scene *scene, const char *format, ...) PRINTFLIKE(2, 3);
void probe_use_program(struct probe_scene *scene, const struct probe_program *program);
void probe_resize_frame(struct probe_scene *scene, unsigned width, unsigned height);
void probe_cover_frame(struct probe_scene *scene);

/* Each sample is written back by itself. */
void probe_multisample(struct probe_scene *scene, enum mali_sample_pattern pattern);

/* Each level becomes one colour, so that a result shows which was chosen and nothing else. */
void probe_paint_levels(struct probe_scene *scene);

/* jobs.c. Each returns the address of a new job. */
uint64_t probe_job(struct probe_scene *scene, enum mali_job_type type);
uint64_t probe_write_job(struct probe_scene *scene, enum mali_write_value_type type,
                         uint64_t address, uint64_t value);
uint64_t probe_compute_job(struct probe_scene *scene);
uint64_t probe_draw_job(struct probe_scene *scene, enum mali_job_type type);
uint64_t probe_fragment_job(struct probe_scene *scene);

/* An empty heap, and an empty context on the heap, for the draws and the fragment job to come. */
void probe_new_heap(struct probe_scene *scene);
void probe_new_tiler_context(struct probe_scene *scene);

/* Gives all three frame shaders the scene's draw as it is now. */
void probe_use_draw_as_frame_shader(struct probe_scene *scene);

/* trial.c. Runs the jobs as one chain, and observes the status of each. */
#define probe_run(scene, ...) probe_run_chain(scene, (const uint64_t[]){__VA_ARGS__, 0})
void probe_run_chain(struct probe_scene *scene, const uint64_t *jobs);

void probe_observe(const struct probe_scene *scene, const char *subject, const void *words,
                   size_t size_B);

/* A trial's first and last steps: resetting the memory that jobs write, and observing it. */
void probe_begin(struct probe_scene *scene);
void probe_end(const struct probe_scene *scene);

/* A whole trial, with the dispatch or with the draw and its frame. */
void probe_try(struct probe_scene *scene);
