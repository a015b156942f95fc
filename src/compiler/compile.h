/* SPDX-License-Identifier: MIT */
/* What compile.c shares with the files that compile more of a shader later. */

#pragma once

#include "src/compiler/compiler.h"
#include "src/lower/lower.h"

#define VALK_CONSTANTS_ALIGNMENT_B 16

struct valk_lowering valk_begin_lowering(const struct valk_shader_key *key);

/* Runs the passes and the back end. The arguments are as for valk_compile_nir. */
enum valk_status valk_run_steps(nir_shader *nir, struct valk_lowering *state,
                                const struct valk_dump *dump, struct valk_binary **binary,
                                struct valk_diagnostic *diagnostic);

/* link.c: before any pass has run on either. */
void valk_link_constants(nir_shader *vertex, nir_shader *fragment);

/* source.c: before any pass has run. The caller frees it. */
struct valk_source *valk_keep_source(const nir_shader *nir, const struct valk_lowering *state);
