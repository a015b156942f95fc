/* SPDX-License-Identifier: MIT */
/* The shaders of a ray pipeline, which valk_join_ray_stages makes one compute shader of. */

#pragma once

#include "compiler/nir/nir.h"
#include "src/abi/interface.h"

#define VALK_NO_RAY_SHADER UINT32_MAX

struct valk_ray_shader {
   nir_shader *nir;
   uint64_t id; /* as in a struct valk_group_handle */

   /* A result: what the shader takes of the stack. */
   uint32_t frame_B;
};

/* What decides on a candidate. These are indices of shaders, and at least one is there. */
struct valk_candidate_group {
   uint64_t id;
   uint32_t intersection, any_hit;
};

struct valk_ray_pipeline {
   struct valk_ray_shader *shaders;
   uint32_t shader_count;
   const struct valk_candidate_group *candidates;
   uint32_t candidate_count;

   uint32_t max_recursion;
   uint32_t ray_flags; /* that every ray has, as an SpvRayFlagsMask */
   bool has_dynamic_stack;

   /* No call is inlined, so that a caller's and a callee's code cannot cancel out. */
   bool keeps_calls;
};

/* For a library: gives each shader the largest frame that it can have in any pipeline. */
void valk_measure_ray_stages(struct valk_ray_pipeline *pipeline, const struct valk_shader_key *key);
