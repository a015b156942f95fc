/* SPDX-License-Identifier: MIT */
/*
 * Takes out of a shader what is the same for a whole draw or dispatch, and reads it from the FAU
 * instead. It runs on lowered arithmetic, and before pack_uniforms.c fills the rest of the FAU.
 * docs/pilots.md has the whole story.
 */

#include "src/lower/pilot/pilot.h"

static nir_def *
read_vec4s(nir_builder *b, const struct valk_uniform_map *vec4s, const nir_intrinsic_instr *load)
{
   int indices[NIR_MAX_VEC_COMPONENTS];
   for (unsigned c = 0; c < load->def.num_components; c++) {
      indices[c] = valk_find_buffer_word(vec4s, load, c);
      if (indices[c] < 0)
         return NULL;
   }

   nir_def *words[NIR_MAX_VEC_COMPONENTS];
   for (unsigned c = 0; c < load->def.num_components; c++)
      words[c] = nir_load_fau_g57(b, .base = indices[c]);
   return nir_vec(b, words, load->def.num_components);
}

static nir_def *
read_results(nir_builder *b, struct valk_uniform_map *map, unsigned count)
{
   nir_def *words[NIR_MAX_VEC_COMPONENTS];
   for (unsigned c = 0; c < count; c++) {
      map->words[map->count] = (struct valk_uniform){.source = VALK_UNIFORM_FROM_GPU};
      words[c] = nir_load_fau_g57(b, .base = map->count++);
   }
   return count == 1 ? words[0] : nir_vec(b, words, count);
}

static nir_def *
read_from_fau(nir_builder *b, nir_instr *instr, const struct valk_pilot_plan *plan,
              struct valk_uniform_map *map)
{
   const nir_def *def = nir_instr_def(instr);
   if ((instr->pass_flags & VALK_ROLE_RESULT) && def->bit_size == 16)
      return nir_trim_vector(b, nir_unpack_32_2x16(b, read_results(b, map, 1)),
                             def->num_components);
   if (instr->pass_flags & VALK_ROLE_RESULT)
      return read_results(b, map, def->num_components);

   const bool is_load = (instr->pass_flags & VALK_ROLE_IN_SHADER) &&
                        instr->type == nir_instr_type_intrinsic &&
                        nir_instr_as_intrinsic(instr)->intrinsic == nir_intrinsic_load_buffer_g57 &&
                        !valk_is_indexed_load(instr);
   return is_load ? read_vec4s(b, &plan->shader_vec4s, nir_instr_as_intrinsic(instr)) : NULL;
}

static bool
gather_source(nir_src *source, void *start)
{
   nir_instr *instr = source->ssa->parent_instr;
   if (instr->block != start) {
      nir_foreach_src(instr, gather_source, start);
      nir_instr_move(nir_after_block_before_jump(start), instr);
   }
   return true;
}

/* Branches often repeat uniform work, which the pilot need do and store only once. */
static bool
share_work(nir_shader *nir)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_block *start = nir_start_block(impl);
   nir_foreach_block(block, impl) {
      nir_foreach_instr_safe(instr, block) {
         if (instr->pass_flags & VALK_ROLE_IN_PILOT)
            gather_source(&(nir_src){.ssa = nir_instr_def(instr)}, start);
      }
   }
   nir_metadata_preserve(impl, nir_metadata_control_flow);
   return nir_opt_cse(nir);
}

bool
valk_lower_pilot(nir_shader *nir, struct valk_lowering *state)
{
   struct valk_pilot_plan plan;
   if (!state->allows_pilot || !valk_plan_pilot(nir, state, &plan))
      return false;
   if (plan.result_count > 0 && share_work(nir) && !valk_plan_pilot(nir, state, &plan))
      return true;
   if (plan.result_count > 0)
      valk_build_pilot(nir, state, &plan);

   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   state->uniforms = plan.shader_vec4s;
   nir_builder b = nir_builder_create(impl);
   nir_foreach_block(block, impl) {
      nir_foreach_instr_safe(instr, block) {
         b.cursor = nir_before_instr(instr);
         nir_def *value = read_from_fau(&b, instr, &plan, &state->uniforms);
         if (value != NULL)
            nir_def_replace(nir_instr_def(instr), value);
      }
   }

   nir_metadata_preserve(impl, nir_metadata_control_flow);
   if (plan.result_count > 0)
      NIR_PASS(_, nir, nir_opt_dce);
   return true;
}
