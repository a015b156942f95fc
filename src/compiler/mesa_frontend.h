/* SPDX-License-Identifier: MIT */
/* Mesa's SPIR-V frontend, as an oracle for Valk's. It trusts its input. */

#pragma once

#include "src/compiler/compiler.h"

/* `source` must name its stage and its entry point. Returns NULL if Mesa refuses the module. */
nir_shader *valk_mesa_spirv_to_nir(const struct valk_spirv_source *source, void *mem_ctx);

/* The first step of that alone: spirv_to_nir. */
nir_shader *valk_mesa_translate(const struct valk_spirv_source *source, void *mem_ctx);
