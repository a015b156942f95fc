/* SPDX-License-Identifier: MIT */
/* What OpLine, OpSource and NonSemantic.Shader.DebugInfo say of a module's source. */

#pragma once

#include "src/spirv/module.h"
#include "util/u_dynarray.h"

/* Its strings are not escaped. */
struct vspv_line {
   const char *file; /* or NULL */
   uint32_t number;  /* or 0 */
   const char *text; /* without the space around it, and cut short if it is long; or NULL */
};

/* The line, without its text, of an instruction before which every other is well formed. */
struct vspv_line vspv_find_line(const struct vspv_module *module, const struct vspv_inst *inst);

/*
 * Appends the module's lines to `lines`, each once. Returns a table that gives, for the word at
 * which an instruction starts, its line's index plus one, or 0. All of it belongs to `mem_ctx`.
 */
const uint32_t *vspv_list_lines(const struct vspv_module *module, struct util_dynarray *lines,
                                void *mem_ctx);
