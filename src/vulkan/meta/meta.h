/* SPDX-License-Identifier: MIT */
/* The driver's own shaders: compute ones from meta/, and preload shaders. Each is compiled on first
 * use. */

#pragma once

#include "src/jobs/program.h"
#include "src/vulkan/pass/preload_shader.h"
#include "vk_meta.h"

struct valk_cmd_buffer;
struct valk_device;
struct valk_dispatch;
struct valk_shader;

enum valk_meta_shader {
   VALK_META_COPY_BYTES,
   VALK_META_COPY_QUERIES,
   VALK_META_PUSH_UBOS,
   VALK_META_COPY_REGIONS,
   VALK_META_COPY_SQUARES,
   VALK_META_COPY_TEXELS,
   VALK_META_DECODE_BC6H,
   VALK_META_DECODE_BC7,
   VALK_META_DECODE_RGTC,
   VALK_META_FILL,
   VALK_META_FIND_RESTART,
   VALK_META_GATHER_INDICES,
   VALK_META_PATCH_DISPATCH,

   /* These are in afbc/. */
   VALK_META_RESET_HEADERS,
   VALK_META_UNPACK,

   /* These are in geometry/. */
   VALK_META_ASSEMBLE,
   VALK_META_CAPTURE,
   VALK_META_COUNT_PRIMITIVES,
   VALK_META_RESERVE_CAPTURE,
   VALK_META_SIZE_PATCHES,
   VALK_META_TALLY,
   VALK_META_TESSELLATE,
   VALK_META_TRACE_LINES,
   VALK_META_COUNT,
};

/* Each shader's push constants, which its source describes. Addresses are words. */

struct valk_copy_bytes_arguments {
   uint32_t to, from, size_B;
};

/* A query has a value for each result, but several for the `wide` one, which is their sum. */
struct valk_query_shape {
   uint32_t result_count, wide, width;
};

/* `regions` has a struct valk_copy_bytes_arguments for each workgroup. */
struct valk_copy_regions_arguments {
   uint32_t regions;
};

struct valk_copy_queries_arguments {
   uint32_t to, from, stride_B, count, flags;
   struct valk_query_shape shape;
};

struct valk_surface {
   uint32_t address, element_B, row_stride_B, slice_stride_B, tile_log2, x, y;
};

/* Also those of VALK_META_COPY_SQUARES, VALK_META_UNPACK and the decoders. */
struct valk_copy_texels_arguments {
   struct valk_surface to, from;
   uint32_t width, height;

   /* The first is for copies, and the second for decoders. */
   uint32_t size_B, is_signed;
};

struct valk_fill_arguments {
   uint32_t to, size_B, value;
};

struct valk_reset_headers_arguments {
   uint32_t headers, layer_stride_B, count, body_offset_B, payload_B;
};

struct valk_meta {
   struct vk_meta_device vk;

   simple_mtx_t lock;
   struct valk_program programs[VALK_META_COUNT];
   struct list_head preload_shaders;
   struct hash_table *copy_shaders; /* or NULL */
   struct vk_shader *empty_fragment_shader;
   struct valk_block sample_positions;
};

VkResult valk_meta_init(struct valk_device *device);
void valk_meta_finish(struct valk_device *device);

/* Compiles the shader unless that has been done. Leaves an error in `cmd` if it cannot. */
bool valk_meta_prepare(struct valk_cmd_buffer *cmd, enum valk_meta_shader shader);

/* Likewise, and returns it or NULL. */
const struct valk_program *valk_meta_program(struct valk_cmd_buffer *cmd,
                                             enum valk_meta_shader shader);

/* Runs at least this many invocations. Leaves an error in `cmd`, and returns NULL, if it cannot. */
struct valk_dispatch *valk_meta_dispatch(struct valk_cmd_buffer *cmd, enum valk_meta_shader shader,
                                         const void *arguments, const uint32_t invocations[3]);

/* These leave an error in `cmd`, and return NULL or 0, if memory runs out. */
const struct valk_program *valk_get_preload_shader(struct valk_cmd_buffer *cmd,
                                                   const struct valk_preload_shader_key *key);
const struct valk_shader *valk_get_empty_fragment_shader(struct valk_cmd_buffer *cmd);
uint64_t valk_sample_positions(struct valk_cmd_buffer *cmd);
