/* SPDX-License-Identifier: MIT */
/*
 * DISCARD demotes: the lane runs on as a helper, whose stores and atomics the hardware drops. That
 * will do for a terminated lane too, and keeps its neighbours' derivatives whole, once it is kept
 * from what could still show: it leaves each loop, follows no address, and has no vote.
 *
 * This runs late, so that the new exits do not keep loops from being unrolled.
 */

#include "src/lower/access.h"
#include "util/u_dynarray.h"

struct pass {
   nir_builder b;

   /* NULL until the walk, which is in the order of the source, meets a termination. */
   nir_variable *has_ended;

   /* What is to be guarded once the walk is over. */
   struct util_dynarray accesses;
   struct util_dynarray loops;
};

static void
demote(struct pass *pass, nir_intrinsic_instr *intr)
{
   nir_builder *b = &pass->b;
   if (pass->has_ended == NULL) {
      pass->has_ended = nir_local_variable_create(b->impl, glsl_bool_type(), "has_ended");
      b->cursor = nir_before_impl(b->impl);
      nir_store_var(b, pass->has_ended, nir_imm_false(b), 1);
   }

   b->cursor = nir_before_instr(&intr->instr);
   nir_def *ends = intr->intrinsic == nir_intrinsic_terminate ? nir_imm_true(b) : intr->src[0].ssa;
   nir_store_var(b, pass->has_ended, nir_ior(b, nir_load_var(b, pass->has_ended), ends), 1);
   intr->intrinsic =
      intr->intrinsic == nir_intrinsic_terminate ? nir_intrinsic_demote : nir_intrinsic_demote_if;
}

static nir_def *
is_running(struct pass *pass, nir_instr *instr)
{
   pass->b.cursor = nir_before_instr(instr);
   return nir_inot(&pass->b, nir_load_var(&pass->b, pass->has_ended));
}

/* Nothing checks these addresses, and a helper's stores to scratch do happen. */
static bool
may_stray(const nir_intrinsic_instr *intr)
{
   return intr->intrinsic == nir_intrinsic_load_global_g57 ||
          (intr->intrinsic == nir_intrinsic_load_scratch_g57 && !nir_src_is_const(intr->src[0])) ||
          (intr->intrinsic == nir_intrinsic_store_scratch_g57 && !nir_src_is_const(intr->src[1]));
}

static void
visit_intrinsic(struct pass *pass, nir_intrinsic_instr *intr)
{
   if (intr->intrinsic == nir_intrinsic_terminate ||
       intr->intrinsic == nir_intrinsic_terminate_if) {
      demote(pass, intr);
   } else if (pass->has_ended != NULL && intr->intrinsic == nir_intrinsic_ballot) {
      nir_def *votes = is_running(pass, &intr->instr);
      nir_src_rewrite(&intr->src[0], nir_iand(&pass->b, intr->src[0].ssa, votes));
   } else if (pass->has_ended != NULL && may_stray(intr)) {
      util_dynarray_append(&pass->accesses, nir_instr *, &intr->instr);
   }
}

static void
visit_block(struct pass *pass, nir_block *block)
{
   nir_foreach_instr(instr, block) {
      if (instr->type == nir_instr_type_intrinsic)
         visit_intrinsic(pass, nir_instr_as_intrinsic(instr));
   }

   nir_cf_node *parent = block->cf_node.parent;
   if (pass->has_ended != NULL && parent->type == nir_cf_node_loop &&
       nir_cf_node_is_last(&block->cf_node))
      util_dynarray_append(&pass->loops, nir_loop *, nir_cf_node_as_loop(parent));
}

static void
add_exit(struct pass *pass, nir_loop *loop)
{
   nir_builder *b = &pass->b;
   b->cursor = nir_after_phis(nir_loop_first_block(loop));
   nir_if *check = nir_push_if(b, nir_load_var(b, pass->has_ended));
   nir_block *after = nir_cf_node_as_block(nir_cf_node_next(&loop->cf_node));
   nir_foreach_phi(phi, after) {
      nir_def *nothing = nir_imm_zero(b, phi->def.num_components, phi->def.bit_size);
      nir_phi_src *source = nir_phi_instr_add_src(phi, nir_if_last_then_block(check), nothing);
      list_addtail(&source->src.use_link, &nothing->uses);
   }
   nir_jump(b, nir_jump_break);
   nir_pop_if(b, check);
}

bool
valk_lower_termination(nir_shader *nir, struct valk_lowering *state)
{
   if (nir->info.stage != MESA_SHADER_FRAGMENT)
      return false;

   bool progress = false;
   NIR_PASS(progress, nir, nir_opt_conditional_discard);

   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   struct pass pass = {.b = nir_builder_create(impl)};
   nir_foreach_block(block, impl)
      visit_block(&pass, block);
   if (pass.has_ended == NULL)
      return progress;

   /* What leaves a loop then does so through a phi, which a new exit can feed. */
   nir_metadata_preserve(impl, nir_metadata_control_flow);
   if (pass.loops.size > 0)
      nir_convert_to_lcssa(nir, false, false);

   util_dynarray_foreach(&pass.loops, nir_loop *, loop)
      add_exit(&pass, *loop);
   util_dynarray_foreach(&pass.accesses, nir_instr *, access)
      valk_guard(&pass.b, *access, is_running(&pass, *access), NULL);
   util_dynarray_fini(&pass.loops);
   util_dynarray_fini(&pass.accesses);

   nir_metadata_preserve(impl, nir_metadata_none);
   NIR_PASS(_, nir, nir_lower_vars_to_ssa);
   NIR_PASS(_, nir, nir_opt_remove_phis);
   NIR_PASS(_, nir, nir_lower_phis_to_scalar, true);
   return true;
}
