/* SPDX-License-Identifier: MIT */

#pragma once

#include "src/compiler/compiler.h"
#include "src/lower/ray_stages/ray_pipeline.h"

/*
 * As valk_compile_nir, for all the shaders of a ray pipeline. The binary is a compute shader, which
 * takes a struct valk_launch. Each shader must have a ralloc context.
 */
enum valk_status valk_compile_ray_pipeline(const struct valk_ray_pipeline *pipeline,
                                           const struct valk_shader_key *key,
                                           struct valk_binary **binary,
                                           struct valk_diagnostic *diagnostic);
