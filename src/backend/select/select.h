/* SPDX-License-Identifier: MIT */
/*
 * Instruction selection. Each component of a NIR value is an operand, so a move, a constant, a
 * uniform, a sign or a part of a word costs nothing until an instruction cannot take it as it is.
 * A pattern may pass over an instruction that was selected already, which is then left dead.
 *
 * A Boolean is a word of zeros or ones. A half or a byte has a swizzle, and anything beside it.
 */

#pragma once

#include "compiler/nir/nir.h"
#include "src/backend/passes.h"

#define VH_RECENT_SETS 256
#define VH_RECENT_WAYS 2

struct vh_selector {
   struct vh_shader *shader;
   const nir_shader *nir;
   const struct vh_selection_options *options;
   struct vh_block *block;

   /* By NIR's index. A component of 64 bits has two. */
   struct vh_operand **components;

   /* The block's pure instructions by their hash, so that most are selected only once. */
   struct vh_instr *recent[VH_RECENT_SETS][VH_RECENT_WAYS];

   struct vh_operand preloads[VH_REGISTERS];
   struct vh_operand coverage, output_address;
   struct vh_operand passed[VALK_OUTPUT_WORDS];
};

/* select_operands.c */

/* The same as vh_begin and vh_finish, with no field set. */
#define vh_alu(sel, op, ...) vh_finish(sel, vh_begin(sel, op, __VA_ARGS__))

/* An instruction in no block yet, whose fields may be set. Modifiers that it lacks are applied. */
#define vh_begin(sel, op, ...)                                                 \
   vh_begin_staged(sel, op, NULL, 0, (const struct vh_operand[]){__VA_ARGS__}, \
                   sizeof((const struct vh_operand[]){__VA_ARGS__}) / sizeof(struct vh_operand))

struct vh_instr *vh_begin_staged(struct vh_selector *sel, enum vh_op op,
                                 const struct vh_operand *staging, unsigned staging_count,
                                 const struct vh_operand *sources, unsigned source_count);

/* Adds a pure instruction with one result, or finds one like it. */
struct vh_operand vh_finish(struct vh_selector *sel, struct vh_instr *instr);

/* Sets one field, and returns the instruction. */
struct vh_instr *vh_with(struct vh_instr *instr, enum vh_field field, uint32_t value);

/* Adds any instruction, and returns the first of its results. */
struct vh_operand vh_append(struct vh_selector *sel, struct vh_instr *instr, unsigned dest_count);

struct vh_operand vh_preload(struct vh_selector *sel, unsigned reg);

/* Parts of a word, or of a half. */
struct vh_operand vh_half(struct vh_selector *sel, struct vh_operand word, unsigned half);
struct vh_operand vh_byte(struct vh_selector *sel, struct vh_operand word, unsigned byte);

/* With its modifiers applied. */
struct vh_operand vh_plain(struct vh_selector *sel, struct vh_operand operand);

/* A plain word whose lowest bits are the operand. */
struct vh_operand vh_low(struct vh_selector *sel, struct vh_operand operand);

/* A word of `count` parts of `bits` each, and zeros above. */
struct vh_operand vh_pack(struct vh_selector *sel, const struct vh_operand *parts, unsigned count,
                          unsigned bits);

/* Applies float modifiers to a word or a half. */
struct vh_operand vh_modify(struct vh_operand operand, enum vh_modifier modifier);

/* Makes room for the components of `def`. */
struct vh_operand *vh_results(struct vh_selector *sel, const nir_def *def);

/* Takes them from consecutive values, as they would lie in memory. */
void vh_unpack_results(struct vh_selector *sel, const nir_def *def, struct vh_operand first);

static inline struct vh_operand
vh_component(const struct vh_selector *sel, nir_src source, unsigned index)
{
   return sel->components[source.ssa->index][index];
}

static inline struct vh_operand
vh_alu_source(const struct vh_selector *sel, const nir_alu_instr *alu, unsigned source)
{
   return vh_component(sel, alu->src[source].src, alu->src[source].swizzle[0]);
}

/* The instruction that a scalar source comes from, if it is scalar ALU, or NULL. */
static inline const nir_alu_instr *
vh_parent(const nir_alu_instr *alu, unsigned source)
{
   const nir_alu_instr *parent = nir_src_as_alu_instr(alu->src[source].src);
   return parent != NULL && parent->def.num_components == 1 ? parent : NULL;
}

static inline struct vh_operand
vh_zero(void)
{
   return vh_immediate(0);
}

static inline struct vh_operand
vh_float(float value)
{
   return vh_immediate(fui(value));
}

static inline bool
vh_is_zero(struct vh_operand operand)
{
   return operand.kind == VH_IMMEDIATE && operand.index == 0;
}

static inline struct vh_operand
vh_next_word(struct vh_operand first, unsigned count)
{
   return vh_operand(first.kind, first.index + count);
}

/* select_parts.c */

/* Two halves as one operand, which keeps their modifiers if they have the same. */
struct vh_operand vh_pair(struct vh_selector *sel, struct vh_operand low, struct vh_operand high);

/* A plain word that starts with these parts, and has anything above them. */
struct vh_operand vh_whole(struct vh_selector *sel, const struct vh_operand *parts, unsigned count,
                           unsigned bits);

/* All the lanes of a source: for an instruction that has no swizzle, or for one that has. */
struct vh_operand vh_whole_source(struct vh_selector *sel, const nir_alu_instr *alu, unsigned s);
struct vh_operand vh_float_lanes(struct vh_selector *sel, const nir_alu_instr *alu, unsigned s);
struct vh_operand vh_integer_lanes(struct vh_selector *sel, const nir_alu_instr *alu, unsigned s);

bool vh_is_widened_half(const struct vh_selector *sel, struct vh_operand operand);

/* The part that an integer was extended from and whether that has a sign, or the integer itself. */
struct vh_operand vh_unextended(const struct vh_selector *sel, struct vh_operand operand,
                                bool *is_signed);

/* Has an instruction read past the conversions that it can do itself. */
void vh_widen_in_place(const struct vh_selector *sel, struct vh_instr *instr);

/* What two families share. */

/* `op` is one that shifts `a` by a constant and then combines it with `b`. */
struct vh_operand vh_shift(struct vh_selector *sel, enum vh_op op, struct vh_operand a,
                           unsigned amount, struct vh_operand b);
struct vh_operand vh_multiply(struct vh_selector *sel, struct vh_operand a, struct vh_operand b);

/* Gives an instruction the shader's rounding mode for results of this width. */
struct vh_instr *vh_rounded(const struct vh_selector *sel, struct vh_instr *instr, unsigned bits);

/* Each is a BRANCHZ that is taken, or a DISCARD that acts, according to a Boolean. */
struct vh_instr *vh_branch_unless(struct vh_selector *sel, nir_src condition);
struct vh_instr *vh_discard_if(struct vh_selector *sel, nir_src condition);

/* The four bits that name a handle's table, or -1 if the handle needs more than `index_count`. */
int vh_short_table(struct vh_operand handle, uint32_t index_count);

/* The families. Each returns VH_NOTHING or false for what is not its own. */

struct vh_operand vh_select_float(struct vh_selector *sel, const nir_alu_instr *alu);
struct vh_operand vh_select_integer(struct vh_selector *sel, const nir_alu_instr *alu);
struct vh_operand vh_select_packed(struct vh_selector *sel, const nir_alu_instr *alu);
struct vh_operand vh_select_boolean(struct vh_selector *sel, const nir_alu_instr *alu);
struct vh_operand vh_select_conversion(struct vh_selector *sel, const nir_alu_instr *alu);
bool vh_select_move(struct vh_selector *sel, const nir_alu_instr *alu);

bool vh_select_memory(struct vh_selector *sel, const nir_intrinsic_instr *intr);
bool vh_select_image(struct vh_selector *sel, const nir_intrinsic_instr *intr);
bool vh_select_lanes(struct vh_selector *sel, const nir_intrinsic_instr *intr);
bool vh_select_input(struct vh_selector *sel, const nir_intrinsic_instr *intr);
bool vh_select_output(struct vh_selector *sel, const nir_intrinsic_instr *intr);
bool vh_select_texture(struct vh_selector *sel, const nir_tex_instr *tex);

/* How an access is ordered, from its NIR flags. */
void vh_order_access(struct vh_instr *instr, const nir_intrinsic_instr *intr, bool writes);
enum vh_register_format vh_format_of(nir_alu_type type);
struct vh_operand vh_sample_id(struct vh_selector *sel);
