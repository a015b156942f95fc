/* SPDX-License-Identifier: MIT */
/*
 * Arithmetic on halves and bytes. The optimiser works on scalars, but an instruction of the G57
 * works on all the lanes of a word. So lower_arithmetic.c ends by finding groups of like scalar
 * operations, and making a vector of each. docs/backend.md has the whole story.
 */

#pragma once

#include "src/lower/algebra/algebra.h"
#include "src/lower/lower.h"
#include "util/u_dynarray.h"

#define VALK_MOST_LANES 4

/* To keep the time linear, no estimate looks at the uses or the phis' sources if there are more. */
#define VALK_MOST_WEIGHED 32

/* Scalars that are wanted side by side in one word. */
struct valk_lanes {
   nir_scalar at[VALK_MOST_LANES];
   unsigned count;
};

/* Phis, or like operations, of one block. */
struct valk_group {
   nir_def *members[VALK_MOST_LANES];
   uint8_t count;
   uint8_t commuted; /* a bit for each member whose first two sources change places */
   uint8_t seen;     /* by build_groups.c */
   bool is_read_whole;

   /* The instructions that it saves, less those that gather its operands, weighted for loops. */
   float gain;
   uint32_t index;
};

struct valk_groups {
   void *memory;
   const nir_shader *nir;
   uint32_t value_count;
   bool *is_uniform;         /* by index: whether a pilot could compute it */
   struct valk_group **of;   /* by the index of a member */
   struct util_dynarray all; /* struct valk_group *, with a count of 0 once dissolved */
};

/* groups.c */

struct valk_group *valk_group_of(const struct valk_groups *groups, const nir_def *def);
void valk_dissolve(struct valk_groups *groups, struct valk_group *group);

unsigned valk_operand_count(const struct valk_group *group);
struct valk_lanes valk_operand(const struct valk_group *group, unsigned s);

/* Where the operand is read: the group's block, or for phis a predecessor. */
nir_block *valk_operand_block(const struct valk_group *group, unsigned s);

/* Whether an instruction can read them with no more than a swizzle. */
bool valk_is_in_one_word(const struct valk_groups *groups, const struct valk_lanes *lanes);

/* `block`, or the one before the outermost loop around it in which none of the lanes changes. */
nir_block *valk_block_outside_loops(nir_block *block, const struct valk_lanes *lanes);

/* How often a block is taken to run. */
float valk_block_weight(const nir_block *block);

/* Finds the groups that pay, and changes nothing. The caller frees the result's memory. */
struct valk_groups valk_find_groups(nir_shader *nir);
void valk_prune_groups(struct valk_groups *groups);

/* Makes vectors of them. What is left needs tidying. */
bool valk_build_groups(nir_shader *nir);

/* parts.c */

/* Rewrites each part of a word as a component of that word unpacked, however it was extracted. */
bool valk_name_parts(nir_shader *nir);

/* Gives a choice between halves a mask of 16 bits for its condition, if that compares halves. */
bool valk_mask_choices(nir_shader *nir);

/* Builds packHalf2x16 and its inverse from conversions. */
bool valk_lower_half_packing(nir_shader *nir);

/* small_division.c */

bool valk_shorten_division(nir_shader *nir);

/* A udiv or a umod of an `x` that is at most `most`, or NULL if that is too much for one product.
 */
nir_def *valk_divide_small(nir_builder *b, nir_op op, nir_scalar x, uint32_t most,
                           uint32_t divisor);

/* split_sums.c */

/* Adds up a lone sum of products of halves in both lanes of a word. It runs on what no group took.
 */
bool valk_split_sums(nir_shader *nir);

/* widths.c */

/* Gives a float operation, a phi or a load another width, with conversions around it. */
void valk_set_width(nir_def *def, unsigned bits);

/* Removes each `outer` conversion that undoes an `inner` one, and tidies. */
void valk_cancel_conversions(nir_shader *nir, nir_op outer, nir_op inner);

/* While they are vectors, removes the conversions that would only hide one operation from the next.
 */
void valk_join_relaxed(nir_shader *nir);

/* Narrows the phis and choices that only carry relaxed values from one operation to the next. */
void valk_narrow_carriers(nir_shader *nir);

/* Both take conversions out of the loops that do not need them. */
void valk_narrow_before_loops(nir_shader *nir);
void valk_widen_after_loops(nir_shader *nir);

/* Narrows the varyings and texels whose every use is this conversion. */
bool valk_narrow_loads(nir_shader *nir, nir_op conversion);
bool valk_is_float_load(const nir_instr *instr);

/* Whether it stores a colour of nothing but widened halves, and so can store those instead. */
bool valk_stores_halves(const nir_instr *instr);
void valk_narrow_store(nir_intrinsic_instr *store);

/* coordinates.c */

/* By a value's index: whether it goes into a texture coordinate or a position. */
bool *valk_find_coordinates(nir_shader *nir, void *memory);

/* choose_precision.c */

/* Runs before nir_opt_algebraic, which would remove what says that a phi may be a half. */
void valk_relax_phis(nir_shader *nir);

/* Decides which relaxed operations are done on halves, and leaves no conversion marked as such. */
void valk_choose_precision(nir_shader *nir, const struct valk_lowering *state);

bool valk_is_half_constant(nir_scalar value);

static inline bool
valk_is_op(const nir_instr *instr, nir_op op)
{
   return instr->type == nir_instr_type_alu && nir_instr_as_alu(instr)->op == op;
}

static inline bool
valk_is_widened_half(nir_scalar value)
{
   return valk_is_op(value.def->parent_instr, nir_op_f2f32) &&
          nir_scalar_chase_alu_src(value, 0).def->bit_size == 16;
}

static inline nir_scalar
valk_source(nir_scalar value, unsigned s)
{
   return nir_scalar_chase_movs(nir_scalar_chase_alu_src(value, s));
}

/* For sets that are merged: each entry starts as its own index. */
static inline uint32_t
valk_find_set(uint32_t *sets, uint32_t index)
{
   while (sets[index] != index)
      index = sets[index] = sets[sets[index]];
   return index;
}

static inline void
valk_join_sets(uint32_t *sets, uint32_t a, uint32_t b)
{
   const uint32_t root = valk_find_set(sets, b);
   sets[valk_find_set(sets, a)] = root;
}

/* Whether one instruction does this float operation on both halves of a word. */
static inline bool
valk_takes_two_halves(nir_op op)
{
   switch (op) {
   case nir_op_fadd:
   case nir_op_fmul:
   case nir_op_ffma:
   case nir_op_fneg:
   case nir_op_fabs:
   case nir_op_fsat:
   case nir_op_fmin:
   case nir_op_fmax:
   case nir_op_fround_even:
   case nir_op_fceil:
   case nir_op_ffloor:
   case nir_op_ftrunc:
   case nir_op_flt16:
   case nir_op_fge16:
   case nir_op_feq16:
   case nir_op_fneu16:
      return true;
   default:
      return false;
   }
}
