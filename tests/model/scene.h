/* SPDX-License-Identifier: MIT */
/* A correct compute job and a correct frame, as descriptors that a test can change before they are
 * packed. Every shader sees the same uniforms and the same table 0.
 */

#pragma once

#include "tests/model/fixture.h"
#include "tests/model/programs.h"

#define SCENE_SIDE    32
#define SCENE_THREADS 16

/* The triangle's colour and size. Its long edge runs through 32 pixel centres, and is neither a top
 * nor a left edge. */
#define MAGENTA         0xffff00ffu
#define TRIANGLE_PIXELS (SCENE_SIDE * (SCENE_SIDE - 1) / 2)

/* The entries of table 0. */
enum {
   ENTRY_DATA,
   ENTRY_TEXTURE,
   ENTRY_SAMPLER,
   ENTRY_POSITION,
   ENTRY_VERTICES,
   ENTRY_COUNT,
};

struct scene_uniforms {
   uint64_t data;            /* u0 */
   uint64_t texture_handles; /* u2 */
   float colour[4];          /* u4 */
   uint32_t texture_entry;   /* u8 */
   uint32_t position_entry;  /* u9 */
   uint64_t conversion;      /* u10 */
};

/* The Malloc Vertex job, and what only it points to. */
struct scene_draw {
   struct MALI_PRIMITIVE primitive;
   struct MALI_ALLOCATION allocation;
   struct MALI_INDICES indices;
   struct MALI_DRAW fields;
   struct MALI_DEPTH_STENCIL depth_stencil;
   struct MALI_BLEND blend;
   uint32_t instances;
};

struct scene {
   /* Indexed by stage. The code is executable unless the flags are cleared. */
   const struct program *programs[STAGE_BLEND + 1];
   struct MALI_SHADER_PROGRAM shaders[STAGE_BLEND];
   enum model_page_flags code_flags;

   struct scene_uniforms uniforms;
   struct MALI_LOCAL_STORAGE storage;

   /* A page of data, a texture of 4x4 RGBA16 texels, and a page of vertices as raster_position. */
   struct MALI_BUFFER data;
   struct MALI_TEXTURE texture;
   struct MALI_PLANE plane;
   struct MALI_SAMPLER sampler;
   struct MALI_ATTRIBUTE position;
   struct MALI_BUFFER vertices;

   struct MALI_COMPUTE_PAYLOAD compute;

   /* One triangle over the top left half of a linear RGBA8 target with D24S8. */
   struct scene_draw draw;
   struct MALI_TILER_CONTEXT tiler;
   struct MALI_TILER_HEAP heap;
   struct MALI_FRAMEBUFFER_PARAMETERS framebuffer;
   struct MALI_ZS_CRC_EXTENSION extension;
   struct MALI_RENDER_TARGET target;
   struct MALI_FRAMEBUFFER_POINTER tag;
   struct MALI_FRAGMENT_JOB_PAYLOAD fragment;
};

#define GPU_PACK(address, T, fields) \
   MALI_##T##_pack((MALI_##T##_PACKED_T *)gpu_host(address), fields)

#define GPU_PACK_SECTION(address, A, S, fields)                                               \
   MALI_##A##_SECTION_##S##_pack(                                                             \
      (MALI_##A##_SECTION_##S##_PACKED_TYPE *)gpu_host((address) + pan_section_offset(A, S)), \
      fields)

/* Unpacks a job's header as `header`, runs the statements and packs it again. */
#define EDIT_HEADER(job, ...)                                 \
   do {                                                       \
      pan_cast_and_unpack(gpu_host(job), JOB_HEADER, header); \
      __VA_ARGS__;                                            \
      GPU_PACK(job, JOB_HEADER, &header);                     \
   } while (0)

void scene_init(struct scene *scene);

/* Puts the program in its stage, with whatever that needs. */
void scene_use(struct scene *scene, const struct program *program);

void scene_set_vertex(const struct scene *scene, unsigned vertex, float x, float y, float z,
                      float w);

/* Four samples, at the quarters of each pixel row by row, that are averaged as they are written. */
void scene_multisample(struct scene *scene);

/* Each packs a job with the index 1, and returns its address. */
uint64_t scene_job(enum mali_job_type type);
uint64_t scene_write_job(uint64_t address, uint64_t value, enum mali_write_value_type type);
uint64_t scene_compute_job(const struct scene *scene);
uint64_t scene_draw_job(const struct scene *scene);
uint64_t scene_fragment_job(const struct scene *scene);

/* Packs the tiler context and the heap's descriptor, which draws go on to change. */
void scene_reset_tiler(const struct scene *scene);

/* Makes `second` follow `first`, and gives it the next index. */
void scene_link(uint64_t first, uint64_t second);

/* Clears what hardware writes in a job's header. */
void scene_clear_status(uint64_t job);

const struct model_outcome *scene_compute(const struct scene *scene);

/* Draws and writes back. The outcome is that of the first chain to fault, or else of the last. */
const struct model_outcome *scene_render(const struct scene *scene);

void scene_check_triangle(const struct scene *scene, uint32_t inside, uint32_t outside);

static inline uint32_t *
scene_data(const struct scene *scene)
{
   return gpu_host(scene->data.address);
}

static inline uint32_t
scene_pixel(const struct scene *scene, unsigned x, unsigned y)
{
   return ((uint32_t *)gpu_host(scene->target.rgb.base + y * scene->target.rgb.row_stride))[x];
}

static inline uint32_t
scene_depth_stencil(const struct scene *scene, unsigned x, unsigned y)
{
   return ((uint32_t *)gpu_host(scene->extension.zs_writeback_base))[y * SCENE_SIDE + x];
}
