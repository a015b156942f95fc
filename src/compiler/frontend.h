/* SPDX-License-Identifier: MIT */
/* What frontend.c offers to those that read a module and do not translate it. */

#pragma once

#include "src/compiler/compiler.h"
#include "src/spirv/vspv.h"

/* As valk_spirv_to_nir reads it. Returns NULL and a diagnostic if it is refused. */
struct vspv_module *valk_read_module(const struct valk_spirv_source *source,
                                     struct valk_diagnostic *diagnostic);

/* VALK_STAGE_ANY for a model that Vulkan's core and its EXT and KHR extensions lack. */
enum valk_stage valk_stage_of_model(SpvExecutionModel model);

/* MESA_SHADER_NONE for VALK_STAGE_ANY. */
gl_shader_stage valk_mesa_stage(enum valk_stage stage);
