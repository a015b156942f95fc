/* SPDX-License-Identifier: MIT */
/*
 * NIR's optimisations, each as few times as measurement allows: see docs/optimisation.md. None of
 * them moves a memory access, or drops one that has an effect.
 */

#include "src/lower/algebra/algebra.h"
#include "src/lower/narrow/narrow.h"

/* As in Mesa's back end: a branch costs the G57 more than this many arithmetic instructions. */
#define LONGEST_FLATTENED_BRANCH 64

/* In instructions, for one loop and for all in a round of optimisation. */
#define LARGEST_UNROLLED_LOOP  32768
#define UNROLLING_BUDGET       131072
#define MOST_NESTED_ITERATIONS 256

/* NIR unrolls a loop whose cost is this much for each trip that it may have (LOOP_UNROLL_LIMIT). */
#define NIR_TRIP_COST 26

/* A round walks the whole shader, and may simplify only one level of a nest of loops. A nest that
 * is too deep to be done with is not worth many.
 */
#define MOST_ROUNDS      32
#define DEEPEST_NEST     16
#define ROUNDS_IF_DEEPER 4

/* Counting those that were removed. Below this a copy costs about what it saves, unless it is cheap
 * because only one in SPARSE is left.
 */
#define MOST_SCATTERED_VALUES 65536
#define SPARSE                8

static bool
is_worth_copying(nir_function_impl *impl)
{
   if (impl->ssa_alloc <= MOST_SCATTERED_VALUES / 2)
      return false;

   unsigned left = 0;
   nir_foreach_block(block, impl)
      left += exec_list_length(&block->instr_list);
   return impl->ssa_alloc > MIN2(MOST_SCATTERED_VALUES, left * SPARSE);
}

/* A new instruction takes the memory of any that was removed, so after many changes each step of a
 * walk is a cache miss. A copy lies in the order of the walk, which the CPU prefetches.
 */
void
valk_compact(nir_shader *nir)
{
   if (is_worth_copying(nir_shader_get_entrypoint(nir)))
      nir_shader_replace(nir, nir_shader_clone(NULL, nir));
}

bool
valk_tidy(nir_shader *nir)
{
   bool progress = false;
   NIR_PASS(progress, nir, nir_copy_prop);
   NIR_PASS(progress, nir, nir_opt_constant_folding);
   NIR_PASS(progress, nir, nir_opt_dce);
   NIR_PASS(progress, nir, nir_opt_cse);
   return progress;
}

/* The back end packs the sources of these itself. */
static bool
needs_scalars(const nir_instr *instr, const void *data)
{
   const nir_op op = nir_instr_as_alu(instr)->op;
   return op != nir_op_pack_uvec2_to_uint && op != nir_op_pack_uvec4_to_uint;
}

bool
valk_scalarize(nir_shader *nir)
{
   bool progress = false;
   NIR_PASS(progress, nir, nir_lower_alu_to_scalar, needs_scalars, NULL);
   return progress;
}

static bool
has_control_flow(nir_shader *nir)
{
   return !exec_list_is_singular(&nir_shader_get_entrypoint(nir)->body);
}

static unsigned
loop_depth(nir_shader *nir)
{
   unsigned depth = 0, deepest = 0;
   nir_foreach_block(block, nir_shader_get_entrypoint(nir)) {
      if (block->cf_node.parent->type == nir_cf_node_loop) {
         depth += nir_cf_node_is_first(&block->cf_node);
         deepest = MAX2(deepest, depth);
         depth -= nir_cf_node_is_last(&block->cf_node);
      }
   }
   return deepest;
}

static bool
flatten(nir_shader *nir)
{
   bool progress = false;
   NIR_PASS(progress, nir, nir_opt_remove_phis);
   NIR_PASS(progress, nir, nir_opt_dead_cf);
   NIR_PASS(progress, nir, nir_opt_peephole_select, LONGEST_FLATTENED_BRANCH, false, true);
   return progress;
}

/* 0 for a loop with another inside, which NIR leaves alone unless it repeats only once. What comes
 * before a loop's exit is written out once more than the rest.
 */
static uint64_t
unrolled_size(nir_loop *loop)
{
   uint64_t size = 0;
   nir_foreach_block_in_cf_node(block, &loop->cf_node) {
      if (nir_block_get_following_loop(block) != NULL && loop->info->max_trip_count != 1)
         return 0;
      size += exec_list_length(&block->instr_list);
   }
   return size * ((uint64_t)(loop->info->max_trip_count ?: loop->info->guessed_trip_count) + 1);
}

/* Most conversions to and from halves cancel later, so they must not keep a loop from NIR's limit.
 */
static bool
is_short_but_for_halves(const nir_shader *nir, nir_loop *loop)
{
   const nir_loop_info *info = loop->info;
   const unsigned most_trips = nir->options->max_unroll_iterations;
   if (!info->exact_trip_count_known || info->max_trip_count > most_trips)
      return false;

   unsigned conversions = 0;
   nir_foreach_block_in_cf_node(block, &loop->cf_node) {
      nir_foreach_instr(instr, block) {
         const nir_op op =
            instr->type == nir_instr_type_alu ? nir_instr_as_alu(instr)->op : nir_op_mov;
         conversions += op == nir_op_f2fmp || op == nir_op_f2f16 || op == nir_op_f2f32;
      }
   }
   return conversions > 0 &&
          (info->instr_cost - conversions) * info->max_trip_count <= most_trips * NIR_TRIP_COST;
}

/* NIR unrolls a loop of any size if it has the hint, or indexes a whole array. Where an iteration
 * may be the last, the next goes inside a branch, so those loops also nest as deep as they are
 * long.
 */
static void
bound_unrolling(nir_shader *nir, uint64_t *budget)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_metadata_require(impl, nir_metadata_loop_analysis, nir->options->force_indirect_unrolling,
                        (int)nir->options->force_indirect_unrolling_sampler);

   nir_foreach_block(block, impl) {
      nir_loop *loop = nir_block_get_following_loop(block);
      if (loop != NULL && loop->control == nir_loop_control_none &&
          is_short_but_for_halves(nir, loop))
         loop->control = nir_loop_control_unroll;
      if (loop == NULL || loop->control == nir_loop_control_dont_unroll ||
          (loop->control != nir_loop_control_unroll && !loop->info->force_unroll))
         continue;

      const uint64_t size = unrolled_size(loop);
      if (size > MIN2(*budget, LARGEST_UNROLLED_LOOP) ||
          (!loop->info->exact_trip_count_known &&
           loop->info->max_trip_count > MOST_NESTED_ITERATIONS))
         loop->control = nir_loop_control_dont_unroll;
      else
         *budget -= size;
   }
}

static bool
unroll(nir_shader *nir, uint64_t *budget)
{
   bool progress = false;
   valk_separate_points(nir);
   bound_unrolling(nir, budget);
   NIR_PASS(progress, nir, nir_opt_loop_unroll);
   return progress;
}

/* One walk that spares most shaders three. */
struct contents {
   bool has_undefs, has_mixes;
};

static struct contents
find_contents(nir_shader *nir)
{
   struct contents found = {0};
   nir_foreach_block(block, nir_shader_get_entrypoint(nir)) {
      nir_foreach_instr(instr, block) {
         found.has_undefs |= instr->type == nir_instr_type_undef;
         found.has_mixes |=
            instr->type == nir_instr_type_alu && nir_instr_as_alu(instr)->op == nir_op_flrp;
      }
   }
   return found;
}

static void
simplify(nir_shader *nir)
{
   const struct contents contents = find_contents(nir);
   if (contents.has_mixes)
      NIR_PASS(_, nir, nir_lower_flrp, 16 | 32 | 64, false);
   if (contents.has_undefs)
      NIR_PASS(_, nir, nir_opt_undef);
   NIR_PASS(_, nir, nir_copy_prop);
   NIR_PASS(_, nir, nir_opt_constant_folding);
   NIR_PASS(_, nir, valk_apply_shallow_rules);
}

/* Selects and unrolled bodies have new constants, which may decide other branches. */
static void
simplify_control_flow(nir_shader *nir)
{
   const unsigned rounds = loop_depth(nir) > DEEPEST_NEST ? ROUNDS_IF_DEEPER : MOST_ROUNDS;
   uint64_t budget = UNROLLING_BUDGET;
   for (unsigned round = 0;
        round < rounds && has_control_flow(nir) && (flatten(nir) || unroll(nir, &budget));
        round++) {
      simplify(nir);
      valk_tidy(nir);
   }
}

static bool
compares_integers(nir_scalar condition)
{
   if (!nir_scalar_is_alu(condition))
      return false;

   const nir_op op = nir_scalar_alu_op(condition);
   return op == nir_op_inot
             ? compares_integers(nir_scalar_chase_alu_src(condition, 0))
             : op == nir_op_ilt || op == nir_op_ige || op == nir_op_ult || op == nir_op_uge;
}

/* Whether a loop ends on anything but which of two integers is the lower. */
static bool
has_obscure_exit(nir_shader *nir)
{
   nir_foreach_block(block, nir_shader_get_entrypoint(nir)) {
      nir_cf_node *parent = block->cf_node.parent;
      if (nir_block_ends_in_break(block) && parent->type == nir_cf_node_if &&
          !compares_integers(nir_get_scalar(nir_cf_node_as_if(parent)->condition.ssa, 0)))
         return true;
   }
   return false;
}

bool
valk_optimize(nir_shader *nir, struct valk_lowering *state)
{
   /* There are fewer instructions to visit while the arithmetic is in vectors. */
   simplify(nir);

   valk_scalarize(nir);
   NIR_PASS(_, nir, nir_lower_load_const_to_scalar);
   if (has_control_flow(nir))
      NIR_PASS(_, nir, nir_lower_phis_to_scalar, true);
   valk_tidy(nir);
   simplify_control_flow(nir);

   /* The rules for trees otherwise wait for the end, but they may show how often a loop runs,
    * and in a kernel which of its accesses are neighbours.
    */
   if (nir->info.stage == MESA_SHADER_COMPUTE ? loop_depth(nir) > 0 : has_obscure_exit(nir)) {
      valk_relax_phis(nir);
      NIR_PASS(_, nir, valk_apply_all_rules);
      state->has_applied_all_rules = true;
      simplify(nir);
      valk_scalarize(nir);
      valk_tidy(nir);
      simplify_control_flow(nir);
   }
   valk_compact(nir);
   return true;
}
