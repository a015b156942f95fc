/* SPDX-License-Identifier: MIT */

/* The seam between lowering and a back end: NIR that valk_check_lowered accepts, to machine code.
 */

#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct nir_shader;
struct nir_shader_compiler_options;
struct util_dynarray;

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

/* Appends the code, with the padding that instruction prefetch needs. `nir` is left unusable.
 * Returns false if the shader spills more than the code can address.
 */
bool valk_backend_compile(struct nir_shader *nir, struct util_dynarray *code,
                          struct valk_code_info *info);

void valk_backend_disassemble(FILE *out, const void *code, size_t size_B);

/* What NIR may leave for the back end. */
const struct nir_shader_compiler_options *valk_nir_options(void);
