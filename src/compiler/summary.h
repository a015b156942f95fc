/* SPDX-License-Identifier: MIT */

#pragma once

#include "src/compiler/compiler.h"
#include "src/lower/lower.h"

/* What the driver must know of a lowered shader, but for what the back end finds. */
struct valk_binary_info valk_summarize(nir_shader *nir, const struct valk_lowering *state);

/* The descriptor tables that the GPU still reads for buffers, by a handle or by their address. */
uint32_t valk_find_buffer_tables(nir_shader *nir, const struct valk_lowering *state);
