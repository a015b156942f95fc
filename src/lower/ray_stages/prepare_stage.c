/* SPDX-License-Identifier: MIT */
/*
 * What is done to a shader once, however often the kernel holds it. Its private arrays go to a
 * frame of its own here: shaders that never run at once then share their scratch, and a recursive
 * one gets new arrays in each call.
 */

#include "src/lower/ray_stages/stage.h"

/* More than this would not stay in registers during a traversal anyway. */
#define MOST_WORDS_IN_REGISTERS 48

static bool
halt_to_return(nir_builder *b, nir_instr *instr, void *data)
{
   if (instr->type != nir_instr_type_jump || nir_instr_as_jump(instr)->type != nir_jump_halt)
      return false;

   nir_instr_as_jump(instr)->type = nir_jump_return;
   return true;
}

void
valk_lower_halts(nir_shader *nir)
{
   nir_shader_instructions_pass(nir, halt_to_return, nir_metadata_control_flow, NULL);
   bool has_returns = false;
   NIR_PASS(has_returns, nir, nir_lower_returns);
   if (has_returns)
      NIR_PASS(_, nir, nir_lower_vars_to_ssa);
}

struct report_words {
   nir_variable *distance, *has_ended;
};

/* NIR takes RayTmax for a constant. And the shader stops if the ray ends with what it reported. */
static bool
follow_reports(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const struct report_words *words = data;
   b->cursor = nir_after_instr(&intr->instr);
   if (intr->intrinsic == nir_intrinsic_load_ray_t_max) {
      nir_def_replace(&intr->def, nir_load_array_var_imm(b, words->distance, 0));
      return true;
   }
   if (intr->intrinsic != nir_intrinsic_report_ray_intersection)
      return false;

   nir_push_if(b, nir_ine_imm(b, nir_load_array_var_imm(b, words->has_ended, 0), 0));
   nir_jump(b, nir_jump_return);
   nir_pop_if(b, NULL);
   return true;
}

/* A call is one instruction to NIR, but each copy of it costs a traversal or a continuation. */
static bool
keep_loops_around_call(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (valk_call_data_src(intr) == NULL && intr->intrinsic != nir_intrinsic_report_ray_intersection)
      return false;

   for (nir_cf_node *node = intr->instr.block->cf_node.parent; node != NULL; node = node->parent) {
      if (node->type == nir_cf_node_loop)
         nir_cf_node_as_loop(node)->control = nir_loop_control_dont_unroll;
   }
   return false;
}

/* No store to a buffer may be forwarded before the kernel shows what a call does. */
static void
lower_private_variables(nir_shader *nir, struct valk_lowering *state)
{
   const struct valk_shader_key *key = state->key;
   struct valk_shader_key never_forwards = *key;
   never_forwards.storage_buffers = VALK_ROBUST_2;

   state->key = &never_forwards;
   nir_shader_intrinsics_pass(nir, keep_loops_around_call, nir_metadata_all, NULL);
   valk_lower_ray_queries(nir, state);
   valk_lower_variables(nir, state);
   valk_tidy(nir);
   state->key = key;
}

static bool
survey_instr(nir_builder *b, nir_instr *instr, void *data)
{
   struct valk_ray_stage *stage = data;
   stage->instructions++;
   if (instr->type == nir_instr_type_intrinsic) {
      const nir_intrinsic_op op = nir_instr_as_intrinsic(instr)->intrinsic;
      stage->traces += op == nir_intrinsic_trace_ray;
      stage->calls += op == nir_intrinsic_execute_callable;
   } else if (instr->type == nir_instr_type_deref) {
      nir_deref_instr *deref = nir_instr_as_deref(instr);
      const unsigned words = deref->deref_type == nir_deref_type_var && valk_is_words(deref->var)
                                ? glsl_get_length(deref->type)
                                : 0;
      if (deref->modes == nir_var_ray_hit_attrib)
         stage->attribute_words = MAX2(stage->attribute_words, words);
      if (deref->modes & VALK_CALL_DATA_MODES)
         stage->needs_data_on_stack |=
            words > MOST_WORDS_IN_REGISTERS || nir_deref_instr_has_indirect(deref);
   }
   return false;
}

struct valk_ray_stage
valk_prepare_ray_stage(nir_shader *nir, struct valk_lowering *state)
{
   assert(gl_shader_stage_is_rt(nir->info.stage));
   valk_promote_variables(nir);
   valk_lower_incoming_data(nir);
   valk_lower_outgoing_data(nir);
   valk_lower_hit_attributes(nir);
   valk_lower_shader_record(nir);

   if (nir->info.stage == MESA_SHADER_INTERSECTION) {
      struct report_words words = {valk_create_words(nir, VALK_WORDS_DISTANCE, 1),
                                   valk_create_words(nir, VALK_WORDS_HAS_ENDED, 1)};
      nir_shader_intrinsics_pass(nir, follow_reports, nir_metadata_none, &words);
   }
   valk_lower_halts(nir);
   NIR_PASS(_, nir, nir_opt_constant_folding);
   lower_private_variables(nir, state);

   struct valk_ray_stage stage = {nir, .frame_B = align(nir->scratch_size, VALK_FRAME_ALIGNMENT_B)};
   nir_shader_instructions_pass(nir, survey_instr, nir_metadata_all, &stage);
   return stage;
}

void
valk_put_data_on_stack(struct valk_ray_stage *stage)
{
   nir_foreach_variable_with_modes(words, stage->nir, nir_var_shader_temp) {
      if (!valk_is_words(words))
         continue;

      words->data.driver_location = stage->frame_B;
      stage->nir->scratch_size = stage->frame_B + glsl_get_length(words->type) * sizeof(uint32_t);
      stage->frame_B = align(stage->nir->scratch_size, VALK_FRAME_ALIGNMENT_B);
   }
}

void
valk_measure_ray_stages(struct valk_ray_pipeline *pipeline, const struct valk_shader_key *key)
{
   /* What is over a limit is refused when the library is linked. */
   for (uint32_t i = 0; i < pipeline->shader_count; i++) {
      struct valk_ray_stage stage =
         valk_prepare_ray_stage(pipeline->shaders[i].nir, &(struct valk_lowering){.key = key});
      valk_put_data_on_stack(&stage);
      valk_split_ray_stage(&stage);
      pipeline->shaders[i].frame_B = stage.frame_B;
   }
}
