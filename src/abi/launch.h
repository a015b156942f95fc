/* SPDX-License-Identifier: MIT */
/* What the kernel of a ray pipeline and the driver agree on. */

#pragma once

#include <stdint.h>

#define VALK_MAX_RAY_RECURSION    31
#define VALK_MAX_HIT_ATTRIBUTES_B 32

/*
 * The start of a record in a shader binding table. An id is a hash of its shaders, so it is the
 * same in each pipeline that has them. Its low word is 0 only if there is no shader.
 */
struct valk_group_handle {
   uint64_t main;      /* a general or a closest-hit shader */
   uint64_t candidate; /* an intersection shader, an any-hit shader, or the two */
   uint64_t unused[2];
};

struct valk_record_table {
   uint32_t address, stride_B;
};

/* A workgroup is a tile of the launch. Its local index holds X, then Y, then Z. */
#define VALK_LAUNCH_TILE_BITS 6

struct valk_launch {
   uint32_t size[3];
   uint32_t tile_bits[3];

   /* A launch may have more tiles along an axis than a job can count, so each job starts at 0. */
   uint32_t first_tile[3];

   uint32_t ray_generation_record;
   struct valk_record_table miss, hit, callable;

   /* An invocation's private memory. Only a kernel whose stack has no bound of its own reads it. */
   uint32_t arrays_B;
};
