/* SPDX-License-Identifier: MIT */
/* What the programs that set Valk's frontend beside Mesa's share. */

#pragma once

#include "src/compiler/compiler.h"

/* Ends the program if the file cannot be read. The caller frees `data`. */
struct valk_spirv_source read_source(const char *path);

/* Valk's NIR, or NULL. It names the entry point in `source`, as Mesa's frontend needs. */
nir_shader *translate_and_name(struct valk_spirv_source *source, void *mem_ctx,
                               struct valk_diagnostic *diagnostic);
