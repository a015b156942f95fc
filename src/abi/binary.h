/* SPDX-License-Identifier: MIT */
/* A compiled shader: its code, and all that the driver must know to run it. */

#pragma once

#include <stddef.h>

#include "src/abi/interface.h"

/* Cycles are Mesa's estimate for one warp running each instruction once, by unit. */
struct valk_code_statistics {
   uint32_t instructions;
   uint32_t load_store_messages;
   uint32_t loops;
   uint32_t spills;
   uint32_t fills;
   float cycles; /* of the busiest unit */
   float fma_cycles;
   float cvt_cycles;
   float sfu_cycles;
   float texture_cycles;
};

struct valk_code_info {
   uint32_t registers;
   uint32_t preload;   /* the Shader Program's mask of r48 to r63 */
   uint32_t scratch_B; /* for each thread, spills included */
   struct valk_code_statistics statistics;
};

/* The numbers are those of the Shader Program's "Flush to zero mode". */
enum valk_denormals {
   VALK_DENORMALS_PRESERVE = 0,
   VALK_DENORMALS_FLUSH_32 = 1,
   VALK_DENORMALS_FLUSH_ALL = 2,
};

enum valk_binary_flags {
   VALK_BINARY_MERGES_WORKGROUPS = 1 << 0,      /* several may share a warp */
   VALK_BINARY_READS_TEXTURES = 1 << 1,         /* through the texture cache: TEX_* or LD_TEX */
   VALK_BINARY_INDEXES_PUSH_CONSTANTS = 1 << 2, /* needs push_constants_address */
   VALK_BINARY_WRITES_RECORDS = 1 << 3,         /* a draw's stage that runs as a compute job */
};

struct valk_binary_info {
   uint32_t stage; /* gl_shader_stage */
   uint32_t flags; /* enum valk_binary_flags */
   uint32_t workgroup_size[3];
   uint32_t shared_B;
   uint32_t denormals;  /* enum valk_denormals */
   uint32_t table_mask; /* the resource tables that must be bound */

   /* The image is the code, then any constant data. */
   uint32_t code_size_B;
   uint32_t constants_offset_B;
   uint32_t image_size_B;

   struct valk_code_info code;
   struct valk_uniform_map uniforms;

   /* Zeros in any other stage. */
   struct valk_vertex_info vertex;
   struct valk_fragment_info fragment;
};

/* The compute shader that does another shader's uniform arithmetic. */
struct valk_pilot {
   struct valk_binary *binary;
   struct valk_uniform_map inputs;
};

/* All that a vertex shader was compiled from, for the few states that need another compilation. */
struct valk_source {
   uint64_t size_B;
   uint8_t bytes[];
};

struct valk_binary {
   /* Its form as a file leaves these four out. It owns the first three, which may be NULL. */
   struct valk_pilot *pilot;
   struct valk_source *source;
   struct valk_lines *lines; /* of the shader's source, which the driver never asks for */
   struct valk_demands demands;

   struct valk_binary_info info;

   /* To be copied to executable memory, at G57_CODE_ALIGNMENT_B. An empty shader has no code, and
    * must not be dispatched.
    */
   uint8_t image[];
};

/* The word of the FAU that holds this offset of valk_system_values, or -1 if it is not read. */
int valk_find_system_value(const struct valk_uniform_map *map, uint32_t offset_B);
