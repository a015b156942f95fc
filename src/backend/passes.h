/* SPDX-License-Identifier: MIT */
/* The back end's steps, in the order that backend.c runs them. */

#pragma once

#include "src/backend/backend.h"
#include "src/backend/ir.h"

/* A vertex shader is two programs, each with some of the stores. */
enum vh_outputs {
   VH_ALL_OUTPUTS,
   VH_POSITION_OUTPUTS,
   VH_VARYING_OUTPUTS,
};

struct vh_selection_options {
   enum vh_outputs outputs;
   bool is_preload_shader, is_prolog, makes_positions;

   /* Where the shader's own arrays start in a thread's scratch. */
   uint32_t arrays_offset_B;
};

static inline bool
vh_belongs_to(unsigned location, enum vh_outputs outputs)
{
   return outputs == VH_ALL_OUTPUTS ||
          (location >= VARYING_SLOT_VAR0) == (outputs == VH_VARYING_OUTPUTS);
}

/* Returns NULL, or the name of an operation that it has no instructions for. */
const char *vh_select(struct vh_shader *shader, struct nir_shader *nir,
                      const struct vh_selection_options *options);

void vh_remove_dead_code(struct vh_shader *shader);

/* Afterwards only staging words, pairs and phis hold a VH_IMMEDIATE. */
void vh_legalize(struct vh_shader *shader, struct valk_constant_pool *pool);

/* Each value lives from its definition's position to its end, which errs on the long side. */
struct vh_intervals {
   uint32_t *ends;

   /* The values alive after each position, and the most of them that cannot be computed again. */
   uint32_t *pressures;
   uint32_t most_needed;
};

struct vh_intervals vh_find_intervals(struct vh_shader *shader);

/* Lets the values that loops carry end where the next ones start. It adds phis and moves blocks. */
void vh_shorten_intervals(struct vh_shader *shader);

/* Returns the intervals as they are afterwards. */
struct vh_intervals vh_hoist_invariants(struct vh_shader *shader, struct vh_intervals intervals);

/* Gives another order of a block's instructions, and the pressure before each and after the last.
 */
struct vh_eager_order *vh_begin_eager_orders(struct vh_shader *shader,
                                             struct vh_intervals intervals);
void vh_order_eagerly(struct vh_eager_order *pass, struct vh_instr *const *instrs, uint32_t count,
                      struct vh_instr **order, uint32_t *pressures);

/* Runs all of those as well. */
void vh_schedule(struct vh_shader *shader);

/* The last step of vh_schedule, for messages that were added since. */
void vh_raise_messages(struct vh_shader *shader, struct vh_intervals intervals);

/* Fills each block's `code`. With `forces_spills` it has only 16 registers. */
void vh_allocate(struct vh_shader *shader, bool forces_spills);

/* Has helper lanes skip each texture instruction whose result they have no use for. */
void vh_skip_for_helpers(struct vh_shader *shader);

/* Removes blocks, so from here on only `next` and `target` say where each leads. */
void vh_lay_out(struct vh_shader *shader);
void vh_mark_last_uses(struct vh_shader *shader);
void vh_insert_waits(struct vh_shader *shader, bool waits_at_once);
void vh_end_helpers(struct vh_shader *shader);

/* Appends the code, unless it only ends and `may_vanish`, and adds to the statistics. */
void vh_encode(struct vh_shader *shader, bool may_vanish, struct util_dynarray *code,
               struct valk_code_statistics *statistics);

/* For a shader that was just encoded, from instruction `first` of the code on. */
void vh_list_lines(const struct vh_shader *shader, uint32_t first, struct valk_code *code);

/* Of a shader that has been encoded. */
struct valk_handover vh_describe_handover(const struct vh_shader *shader);
