/* SPDX-License-Identifier: MIT */
/*
 * Nothing shows that CLPER can take a different index in each lane of a warp: Mesa gives it only
 * one for all. With that index it can read one lane for the whole warp, one lane of each quad, or
 * the lane whose number differs by an XOR. This leaves those three, as read_invocation,
 * quad_broadcast and shuffle_xor, each of one word and with a uniform index.
 *
 * Any other shuffle reads every lane that it might want, and each lane selects its own. That takes
 * 15 reads if nothing is known of the index. But most indices follow from the lane's number, so
 * they are worked out here for each lane: a shift by one needs 4 reads, and one by eight only 1.
 * Unlike a shuffle in steps, this passes no value through a lane that may be inactive.
 *
 * A value that follows from the lane's number needs no read: each lane works out the other's.
 */

#include "compiler/nir/nir_constant_expressions.h"
#include "src/lower/lower.h"

#define ALL_LANES BITFIELD_MASK(G57_WARP_SIZE)

/* How many operations deep an index is followed. */
#define DEEPEST_INDEX 6

struct read {
   nir_intrinsic_op op;
   nir_def *index;

   /* Zero if the index is uniform. If not, a bit for each value of it that matters. */
   uint32_t choices;
};

static nir_def *
read_once(nir_builder *b, nir_intrinsic_op op, nir_def *word, nir_def *index)
{
   return op == nir_intrinsic_shuffle_xor      ? nir_shuffle_xor(b, word, index)
          : op == nir_intrinsic_quad_broadcast ? nir_quad_broadcast(b, word, index)
                                               : nir_read_invocation(b, word, index);
}

static nir_def *
read_word(nir_builder *b, struct read read, nir_def *word)
{
   if (read.choices == 0)
      return read_once(b, read.op, word, read.index);

   nir_def *result = NULL;
   u_foreach_bit(choice, read.choices) {
      const bool is_own = read.op == nir_intrinsic_shuffle_xor && choice == 0;
      nir_def *theirs = is_own ? word : read_once(b, read.op, word, nir_imm_int(b, choice));
      result = result ? nir_bcsel(b, nir_ieq_imm(b, read.index, choice), theirs, result) : theirs;
   }
   return result;
}

static nir_def *
read_value(nir_builder *b, struct read read, nir_def *value)
{
   assert(value->num_components == 1);
   switch (value->bit_size) {
   case 1:
      return nir_i2b(b, read_word(b, read, nir_b2i32(b, value)));
   case 64: {
      nir_def *low = read_word(b, read, nir_unpack_64_2x32_split_x(b, value));
      nir_def *high = read_word(b, read, nir_unpack_64_2x32_split_y(b, value));
      return nir_pack_64_2x32_split(b, low, high);
   }
   default:
      return nir_u2uN(b, read_word(b, read, nir_u2u32(b, value)), value->bit_size);
   }
}

nir_def *
valk_read_lane(nir_builder *b, nir_intrinsic_op op, nir_def *value, nir_def *index)
{
   return read_value(b, (struct read){op, index}, value);
}

bool
valk_is_lane_read(const nir_intrinsic_instr *intr)
{
   return intr->intrinsic == nir_intrinsic_read_invocation ||
          intr->intrinsic == nir_intrinsic_quad_broadcast ||
          intr->intrinsic == nir_intrinsic_shuffle_xor;
}

static bool
is_lane_number(nir_scalar s)
{
   return nir_scalar_is_intrinsic(s) &&
          nir_scalar_intrinsic_op(s) == nir_intrinsic_load_subgroup_invocation;
}

/* Returns false if the value depends on more than the lane's number. */
static bool
evaluate(nir_scalar s, unsigned lane, unsigned depth, nir_const_value *value)
{
   if (nir_scalar_is_const(s) || is_lane_number(s)) {
      *value = is_lane_number(s) ? (nir_const_value){.u32 = lane} : nir_scalar_as_const_value(s);
      return true;
   }
   if (depth == 0 || !nir_scalar_is_alu(s))
      return false;

   const nir_op_info *info = &nir_op_infos[nir_scalar_alu_op(s)];
   nir_const_value values[NIR_ALU_MAX_INPUTS], *sources[NIR_ALU_MAX_INPUTS];
   unsigned bit_size = s.def->bit_size;
   for (unsigned i = 0; i < info->num_inputs; i++) {
      if (info->output_size != 0 || info->input_sizes[i] != 0)
         return false;

      const nir_scalar source = nir_scalar_chase_alu_src(s, i);
      sources[i] = &values[i];
      if (!evaluate(source, lane, depth - 1, sources[i]))
         return false;
      if (nir_alu_type_get_type_size(info->input_types[i]) == 0)
         bit_size = source.def->bit_size;
   }
   nir_eval_const_opcode(nir_scalar_alu_op(s), value, 1, bit_size, sources, 0);
   return true;
}

/* The result is undefined where the index names no lane, so those lanes need no read. */
static struct read
plan_selection(nir_builder *b, nir_def *index)
{
   uint32_t sources = 0, distances = 0;
   for (unsigned lane = 0; lane < G57_WARP_SIZE; lane++) {
      nir_const_value source;
      if (!evaluate(nir_get_scalar(index, 0), lane, DEEPEST_INDEX, &source)) {
         sources = distances = ALL_LANES;
         break;
      }
      if (source.u32 < G57_WARP_SIZE) {
         sources |= BITFIELD_BIT(source.u32);
         distances |= BITFIELD_BIT(source.u32 ^ lane);
      }
   }

   if (util_bitcount(sources) < util_bitcount(distances & ~1u))
      return (struct read){nir_intrinsic_read_invocation, index, sources};
   return (struct read){nir_intrinsic_shuffle_xor,
                        nir_ixor(b, index, nir_load_subgroup_invocation(b)), distances ?: 1};
}

static nir_def *
first_active_lane(nir_builder *b)
{
   return nir_uclz(b, nir_bitfield_reverse(b, nir_ballot(b, 1, 32, nir_imm_true(b))));
}

/* In a fragment shader even a uniform value may differ in the lanes that have terminated, which
 * run on (lower_termination.c). They have no vote, so the first active lane is never one of them.
 */
static bool
is_same_in_all_lanes(const nir_builder *b, nir_src *src)
{
   return nir_src_is_const(*src) ||
          (b->shader->info.stage != MESA_SHADER_FRAGMENT && !nir_src_is_divergent(src));
}

/* For a component of `src` that is known or promised to be uniform. */
static struct read
plan_uniform_read(nir_builder *b, nir_intrinsic_op op, nir_src *src, unsigned component)
{
   nir_def *index = nir_channel(b, src->ssa, component);
   return (struct read){op, is_same_in_all_lanes(b, src)
                               ? index
                               : nir_read_invocation(b, index, first_active_lane(b))};
}

static struct read
plan_shuffle(nir_builder *b, nir_src *index)
{
   if (!nir_src_is_divergent(index))
      return plan_uniform_read(b, nir_intrinsic_read_invocation, index, 0);

   /* A mask that a loop computes is uniform there, but lanes may leave the loop with their own. */
   nir_alu_instr *alu = nir_src_as_alu_instr(*index);
   if (alu != NULL && alu->op == nir_op_ixor &&
       alu->instr.block->cf_node.parent == nir_src_get_block(index)->cf_node.parent) {
      for (unsigned s = 0; s < 2; s++) {
         nir_alu_src *mask = &alu->src[!s];
         if (is_lane_number(nir_get_scalar(alu->src[s].src.ssa, 0)) &&
             !nir_src_is_divergent(&mask->src))
            return plan_uniform_read(b, nir_intrinsic_shuffle_xor, &mask->src, mask->swizzle[0]);
      }
   }
   return plan_selection(b, index->ssa);
}

static struct read
plan(nir_builder *b, nir_intrinsic_instr *intr)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_read_first_invocation:
      return (struct read){nir_intrinsic_read_invocation, first_active_lane(b)};
   case nir_intrinsic_quad_swap_horizontal:
      return (struct read){nir_intrinsic_shuffle_xor, nir_imm_int(b, 1)};
   case nir_intrinsic_quad_swap_vertical:
      return (struct read){nir_intrinsic_shuffle_xor, nir_imm_int(b, 2)};
   case nir_intrinsic_quad_swap_diagonal:
      return (struct read){nir_intrinsic_shuffle_xor, nir_imm_int(b, 3)};
   case nir_intrinsic_shuffle:
      return plan_shuffle(b, &intr->src[1]);
   default:
      return plan_uniform_read(b, intr->intrinsic, &intr->src[1], 0);
   }
}

static bool
is_shuffle(const nir_intrinsic_instr *intr)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_read_first_invocation:
   case nir_intrinsic_quad_swap_horizontal:
   case nir_intrinsic_quad_swap_vertical:
   case nir_intrinsic_quad_swap_diagonal:
   case nir_intrinsic_shuffle:
      return true;
   default:
      return valk_is_lane_read(intr);
   }
}

/* Only in the loop that computes a uniform value are all lanes sure to have the same. */
static bool
is_in_scope(const nir_instr *instr, const nir_block *block)
{
   const nir_cf_node *around = block->cf_node.parent;
   while (around != NULL && around != instr->block->cf_node.parent)
      around = around->parent;
   return around != NULL;
}

/* Whether at most *budget operations compute it from the lane's number and uniform values. */
static bool
follows_from_lane(nir_def *value, const nir_block *block, unsigned *budget)
{
   nir_instr *instr = value->parent_instr;
   if (instr->type == nir_instr_type_load_const || is_lane_number(nir_get_scalar(value, 0)))
      return true;
   if (!value->divergent)
      return is_in_scope(instr, block);
   if (instr->type != nir_instr_type_alu || *budget == 0)
      return false;

   (*budget)--;
   const nir_alu_instr *alu = nir_instr_as_alu(instr);
   for (unsigned s = 0; s < nir_op_infos[alu->op].num_inputs; s++) {
      if (!follows_from_lane(alu->src[s].src.ssa, block, budget))
         return false;
   }
   return true;
}

static nir_def *
compute_for_lane(nir_builder *b, nir_def *value, nir_def *lane)
{
   if (is_lane_number(nir_get_scalar(value, 0)))
      return lane;
   if (!value->divergent || value->parent_instr->type != nir_instr_type_alu)
      return value;

   nir_alu_instr *alu = nir_instr_as_alu(nir_instr_clone(b->shader, value->parent_instr));
   for (unsigned s = 0; s < nir_op_infos[alu->op].num_inputs; s++)
      alu->src[s].src = nir_src_for_ssa(compute_for_lane(b, alu->src[s].src.ssa, lane));
   nir_builder_instr_insert(b, &alu->instr);
   return &alu->def;
}

static void
lower_shuffle(nir_intrinsic_instr *intr)
{
   nir_builder builder = nir_builder_at(nir_before_instr(&intr->instr)), *b = &builder;
   const struct read read = plan(b, intr);
   nir_def *value = intr->src[0].ssa;

   /* Each choice costs a read and a select. */
   unsigned budget = 2 * util_bitcount(read.choices);
   if (read.choices != 0 && follows_from_lane(value, intr->instr.block, &budget)) {
      nir_def_replace(&intr->def, compute_for_lane(b, value, intr->src[1].ssa));
   } else if (value->bit_size == 1 && read.choices == ALL_LANES) {
      /* One ballot holds every lane's boolean. */
      nir_def *votes = nir_ushr(b, nir_ballot(b, 1, 32, value), intr->src[1].ssa);
      nir_def_replace(&intr->def, nir_test_mask(b, votes, 1));
   } else {
      nir_def_replace(&intr->def, read_value(b, read, value));
   }
}

bool
valk_lower_shuffles(nir_shader *nir, struct valk_lowering *state)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   bool progress = false;

   /* Backwards, so that each index is still the value that was analysed. */
   nir_foreach_block_reverse(block, impl) {
      nir_foreach_instr_reverse_safe(instr, block) {
         if (instr->type != nir_instr_type_intrinsic || !is_shuffle(nir_instr_as_intrinsic(instr)))
            continue;

         if (!progress)
            nir_divergence_analysis(nir);
         lower_shuffle(nir_instr_as_intrinsic(instr));
         progress = true;
      }
   }

   nir_metadata_preserve(impl, progress ? nir_metadata_control_flow : nir_metadata_all);
   if (progress)
      valk_tidy(nir);
   return progress;
}
