/* SPDX-License-Identifier: MIT */
/*
 * Follows source lines from SPIR-V through NIR's passes. Mesa 25.0 keeps a line as an instruction
 * of its own, which changes what the passes do. So the lines stay in a table beside the shader, and
 * in libvalk alone the linker sends the calls that insert, replace and copy instructions through
 * trace_hooks.c. The driver has no hooks, and never starts a trace.
 *
 * A line is known here by an index, of which 0 stands for none.
 */

#pragma once

#include "compiler/nir/nir.h"
#include "src/spirv/lines.h"
#include "util/u_thread.h"

struct valk_trace {
   struct util_dynarray lines; /* struct vspv_line, from index 1 */
   struct hash_table *by_instr;

   /* While a module is translated: the instruction in hand, and the line at each word. */
   const struct vspv_inst *const *inst;
   const uint32_t *words, *by_word;

   /* The hooks' own: the newest instruction, and the place and line of the one last removed. */
   const nir_instr *newest;
   nir_cursor gap;
   uint32_t gap_line;
};

/* This thread's, or NULL. */
extern __THREAD_INITIAL_EXEC struct valk_trace *valk_current_trace;

struct valk_trace *valk_create_trace(void *mem_ctx);

/* A vspv_translate_options.watch. */
void valk_trace_translation(const struct vspv_module *module, const struct vspv_inst *const *inst);

/* These three need a current trace. A held line outlasts its instruction's first insertion. */
void valk_set_line(const nir_instr *instr, uint32_t line, bool is_held);
uint32_t valk_get_line(const nir_instr *instr);
bool valk_holds_line(const nir_instr *instr);

/* For the back end: an instruction with no line of its own takes a reader's, or a source's. */
uint32_t valk_trace_line(nir_instr *instr);

/* Returns the lines with these indices, one for each word of code, as a block to free(). */
struct valk_lines *valk_keep_lines(const struct util_dynarray *indices);

/* The line of a word of code, whose strings are in `lines`. */
struct vspv_line valk_kept_line(const struct valk_lines *lines, size_t word);
