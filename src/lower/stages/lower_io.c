/* SPDX-License-Identifier: MIT */
/*
 * Turns the inputs and outputs of a vertex or fragment shader into intrinsics that each name one
 * location, and move words. An indexed input becomes a tree of branches. Outputs are written once,
 * at the end: lower_variables.c has seen to that.
 */

#include "src/lower/stages/io.h"

static int
count_locations(const glsl_type *type, bool is_bindless)
{
   return glsl_count_attribute_slots(type, false);
}

static void
widen_load(nir_builder *b, nir_intrinsic_instr *load)
{
   const nir_alu_type type = nir_alu_type_get_base_type(nir_intrinsic_dest_type(load));
   const unsigned bits = load->def.bit_size;
   load->def.bit_size = 32;
   nir_intrinsic_set_dest_type(load, type | 32);

   /* Nothing is lost if such a varying is kept as a half. */
   nir_io_semantics semantics = nir_intrinsic_io_semantics(load);
   semantics.medium_precision |= type == nir_type_float;
   nir_intrinsic_set_io_semantics(load, semantics);

   b->cursor = nir_after_instr(&load->instr);
   nir_def *narrow = nir_convert_to_bit_size(b, &load->def, type, bits);
   nir_def_rewrite_uses_after(&load->def, narrow, narrow->parent_instr);
}

static void
widen_store(nir_builder *b, nir_intrinsic_instr *store)
{
   const nir_alu_type type = nir_alu_type_get_base_type(nir_intrinsic_src_type(store));
   nir_src_rewrite(&store->src[0], nir_convert_to_bit_size(b, store->src[0].ssa, type, 32));
   nir_intrinsic_set_src_type(store, type | 32);
}

/* SampleMask is an array, but only its first word has samples in it. */
static unsigned
locations_of_variable(const nir_builder *b, const nir_intrinsic_instr *intr)
{
   const bool is_mask = b->shader->info.stage == MESA_SHADER_FRAGMENT &&
                        !valk_is_input_load(intr) && valk_location(intr) == FRAG_RESULT_SAMPLE_MASK;
   return is_mask ? 1 : nir_intrinsic_io_semantics(intr).num_slots;
}

static bool
name_location(nir_builder *b, nir_intrinsic_instr *intr, void *state)
{
   const bool is_load = valk_is_input_load(intr);
   if (!is_load && intr->intrinsic != nir_intrinsic_store_output)
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   nir_src *offset = nir_get_io_offset_src(intr);
   if (nir_src_as_uint(*offset) >= locations_of_variable(b, intr)) {
      if (is_load)
         nir_def_rewrite_uses(&intr->def,
                              nir_imm_zero(b, intr->num_components, intr->def.bit_size));
      nir_instr_remove(&intr->instr);
      return true;
   }
   if (nir_intrinsic_component(intr) + intr->num_components > 4) {
      valk_refuse(state, VALK_ERROR_INVALID, "VUID-StandaloneSpirv-Component-04921",
                  "an input or output runs past the last component of its location");
   }

   nir_io_semantics semantics = nir_intrinsic_io_semantics(intr);
   semantics.location += nir_src_as_uint(*offset);
   semantics.num_slots = 1;
   nir_intrinsic_set_io_semantics(intr, semantics);
   nir_src_rewrite(offset, nir_imm_int(b, 0));

   if (is_load && intr->def.bit_size < 32)
      widen_load(b, intr);
   else if (!is_load && nir_src_bit_size(intr->src[0]) < 32)
      widen_store(b, intr);
   return true;
}

static bool
note_sum(nir_builder *b, nir_intrinsic_instr *intr, void *has_sums)
{
   if (valk_is_input_load(intr) || intr->intrinsic == nir_intrinsic_store_output)
      *(bool *)has_sums |= !nir_src_is_const(*nir_get_io_offset_src(intr));
   return false;
}

bool
valk_lower_io(nir_shader *nir, struct valk_lowering *state)
{
   const nir_variable_mode modes =
      nir_var_shader_in | (state->writes_records ? 0 : nir_var_shader_out);
   if (nir->info.stage == MESA_SHADER_COMPUTE)
      return false;

   if (nir->info.stage == MESA_SHADER_FRAGMENT && state->key->fragment.shades_samples) {
      nir_foreach_shader_in_variable(input, nir)
         input->data.sample = true;
   }

   NIR_PASS(_, nir, nir_lower_indirect_derefs, nir_var_shader_in, UINT32_MAX);
   NIR_PASS(_, nir, nir_lower_io, modes, count_locations,
            nir_lower_io_lower_64bit_to_32 | nir_lower_io_use_interpolated_input_intrinsics);

   /* The offset into an array or a structure is a sum of constants. */
   bool has_sums = false;
   nir_shader_intrinsics_pass(nir, note_sum, nir_metadata_all, &has_sums);
   if (has_sums)
      NIR_PASS(_, nir, nir_opt_constant_folding);
   NIR_PASS(_, nir, nir_opt_dce);
   NIR_PASS(_, nir, nir_remove_dead_variables, modes, NULL);
   nir_shader_intrinsics_pass(nir, name_location, nir_metadata_control_flow, state);
   return true;
}
