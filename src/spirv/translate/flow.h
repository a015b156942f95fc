/* SPDX-License-Identifier: MIT */

/* Builds NIR's nested ifs and loops from forward jumps to labels.
 *
 * NIR can only jump out of a loop. So a jump emits nothing: its path "waits", and falls through to
 * the end of each if that it is in. A label's code goes where all of its paths have met, and is
 * guarded by a flag only if paths that wait for another label pass there too. One rule thus covers
 * merges, switch breaks, fall-through, continues and returns, and adds no loop of its own.
 */

#pragma once

#include "compiler/nir/nir_builder.h"

/* The body of the function or of a loop, or one side of an if. */
struct tr_arm {
   struct tr_arm *parent;
   struct tr_arm *loop; /* the innermost loop's body, which may be this; or the function's */
   struct exec_list *list;
   uint32_t depth;
   uint32_t waiting; /* paths, in it or in the arms within it */
   bool is_open;     /* the cursor is in it or within it, so what it defined is in scope */
};

/* Zeroed before its first jump, and again once it has been entered. */
struct tr_label {
   struct tr_path *paths;
   uint32_t path_count;
};

struct tr_flow {
   nir_builder *b;
   linear_ctx *arena;
   struct tr_arm *root;
   struct tr_arm *arm;  /* at whose end the cursor is */
   struct tr_arm *loop; /* the innermost unfinished one, or the root */
};

void tr_flow_init(struct tr_flow *flow, nir_builder *b, linear_ctx *arena);

/* Adds an if, and gives its then and else sides. Each must be moved to, and jumped from. */
nir_if *tr_flow_fork(struct tr_flow *flow, nir_def *condition, struct tr_arm *sides[2]);
void tr_flow_move(struct tr_flow *flow, struct tr_arm *arm);

/* After either, nothing may be emitted until a label is entered. The second is for a label beyond
 * the innermost loop.
 */
void tr_flow_jump(struct tr_flow *flow, struct tr_label *label);
void tr_flow_break(struct tr_flow *flow, struct tr_label *label);

/* Moves to where the label's code belongs, once all jumps to it are made. Returns false if there
 * were none. `nesting` counts the source's constructs around the label.
 */
bool tr_flow_enter(struct tr_flow *flow, struct tr_label *label, uint32_t nesting);

nir_loop *tr_flow_begin_loop(struct tr_flow *flow);

/* The paths that wait for `repeat` go round again, and any others leave the loop. */
void tr_flow_end_loop(struct tr_flow *flow, struct tr_label *repeat);
