/* SPDX-License-Identifier: MIT */

/* The seam between lowering and the back end: NIR that valk_check_lowered accepts, to machine code.
 */

#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "src/abi/binary.h"
#include "util/u_dynarray.h"

struct nir_instr;
struct nir_shader;
struct nir_shader_compiler_options;

/* The second program of a vertex shader, or zeros. The first one's statistics count both. */
struct valk_varying_code {
   uint32_t offset_B;
   uint32_t registers;
   uint32_t preload;
};

#define VALK_MOST_POOLED_WORDS 32

/* Constants that the code reads from the FAU, from `first_word` on. */
struct valk_constant_pool {
   uint32_t first_word, capacity, count;
   uint32_t words[VALK_MOST_POOLED_WORDS];
};

struct valk_backend_options {
   /* Such a shader has an ATEST only if it writes depth or stencil. */
   bool is_preload_shader;

   enum valk_fragment_part part;

   /* Then how a sum is rounded does not depend on what else reads its terms, such as a varying. */
   bool makes_positions;

   /* For debugging. */
   bool forces_spills, waits_at_once, prints;

   /* If not NULL, it gives each instruction a number for valk_code.lines, or 0 for none. */
   uint32_t (*line_of)(struct nir_instr *instr);
};

/* Set the pool's first word and capacity, and the rest to zero. */
struct valk_code {
   struct util_dynarray words; /* with the padding that instruction prefetch needs */
   struct util_dynarray lines; /* a uint32_t for each of those words, if there is a line_of */
   struct valk_code_info info;
   struct valk_varying_code varying;
   struct valk_constant_pool pool;
   struct valk_handover handover;

   /* Why there is no code. */
   const char *unknown_operation;
   bool spills_too_much;
};

/* Leaves `nir` unusable. */
void valk_backend_compile(struct nir_shader *nir, const struct valk_backend_options *options,
                          struct valk_code *code);

void valk_backend_disassemble(FILE *out, const void *code, size_t size_B);

/* What NIR may leave for the back end. */
const struct nir_shader_compiler_options *valk_nir_options(void);
