/* SPDX-License-Identifier: MIT */
/* The driver's own compute shaders, in meta/. Each is compiled when it is first used. */

#pragma once

#include "src/vulkan/program.h"

struct valk_cmd_buffer;
struct valk_device;
struct valk_job;

enum valk_meta_shader {
   VALK_META_COPY_BYTES,
   VALK_META_COPY_QUERIES,
   VALK_META_COPY_TEXELS,
   VALK_META_FILL,
   VALK_META_PATCH_DISPATCH,
   VALK_META_COUNT,
};

/* Each shader's push constants, which its source describes. Addresses are words. */

struct valk_copy_bytes_arguments {
   uint32_t to, from, size_B;
};

struct valk_copy_queries_arguments {
   uint32_t to, from, stride_B, count, flags;
};

struct valk_surface {
   uint32_t address, element_B, row_stride_B, slice_stride_B, tile_log2, x, y;
};

struct valk_copy_texels_arguments {
   struct valk_surface to, from;
   uint32_t width, height, size_B;
};

struct valk_fill_arguments {
   uint32_t to, size_B, value;
};

struct valk_patch_arguments {
   uint32_t job, counts, uniform_words[3];
};

struct valk_meta {
   simple_mtx_t lock;
   struct valk_program programs[VALK_META_COUNT];
};

void valk_meta_init(struct valk_meta *meta);
void valk_meta_finish(struct valk_device *device);

/* Runs at least this many invocations. Returns NULL, leaving an error in `cmd`, if it cannot. */
struct valk_job *valk_meta_dispatch(struct valk_cmd_buffer *cmd, enum valk_meta_shader shader,
                                    const void *arguments, const uint32_t invocations[3]);

/* The word of the FAU that holds an argument of a shader that has been dispatched. */
uint32_t valk_meta_argument_word(const struct valk_cmd_buffer *cmd, enum valk_meta_shader shader,
                                 uint32_t offset_B);
