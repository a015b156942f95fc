/* SPDX-License-Identifier: MIT */
/*
 * Leaves no Private or Function variable. Loops are unrolled first, since that makes most indices
 * constant and the arrays registers. Of the arrays still indexed, one that never changes becomes
 * constant data, a small one a tree of branches, and any other a range of scratch.
 *
 * Outputs are stored only in the last block. If they are not already, they are among those
 * variables until then.
 */

#include "src/lower/algebra/algebra.h"
#include "src/lower/memory/bindings.h"
#include "src/lower/memory/copies.h"
#include "src/lower/narrow/narrow.h"

#define SMALLEST_CONSTANT_B     32
#define MOST_FORWARDED_ACCESSES 512

/* A vector is aligned to its size, so that none crosses one of packed scratch's boundaries. */
static void
scratch_layout(const glsl_type *type, unsigned *size_B, unsigned *align_B)
{
   if (!glsl_type_is_vector_or_scalar(type) && !glsl_type_is_matrix(type)) {
      glsl_size_align_handle_array_and_structs(type, scratch_layout, size_B, align_B);
      return;
   }

   const unsigned component_B = glsl_type_is_boolean(type) ? 4 : glsl_get_bit_size(type) / 8;
   const unsigned column_B = component_B * glsl_get_vector_elements(type);
   *align_B = util_next_power_of_two(column_B);
   *size_B = (glsl_get_matrix_columns(type) - 1) * *align_B + column_B;
}

/* No shader can give such an array a stride. A pass does, to say that it belongs in memory. */
static void
size_in_registers(const glsl_type *type, unsigned *size_B, unsigned *align_B)
{
   glsl_get_natural_size_align_bytes(type, size_B, align_B);
   for (; glsl_type_is_array(type); type = glsl_get_array_element(type)) {
      if (glsl_get_explicit_stride(type) != 0)
         *size_B = INT32_MAX;
   }
}

static bool
has_temporaries(nir_shader *nir)
{
   const struct exec_list *locals = &nir_shader_get_entrypoint(nir)->locals;
   if (!exec_list_is_empty(locals))
      nir_remove_dead_variables(nir, nir_var_function_temp, NULL);
   return !exec_list_is_empty(locals);
}

/* A store out of bounds is dropped, so a load after it must not be given the stored value. */
static bool
may_forward_stores(const struct valk_shader_key *key)
{
   return key->storage_buffers == VALK_ROBUST_NONE && !key->null_descriptors;
}

/* What cannot change is shared by nir_opt_cse, and NIR compares each access with every other. */
static bool
is_worth_forwarding(nir_shader *nir)
{
   const nir_variable_mode changing =
      nir_var_function_temp | nir_var_mem_shared | nir_var_mem_ssbo | nir_var_mem_global;
   unsigned accesses = 0;
   bool reads_what_changes = false;

   nir_foreach_block(block, nir_shader_get_entrypoint(nir)) {
      nir_foreach_instr(instr, block) {
         if (instr->type != nir_instr_type_intrinsic)
            continue;

         const nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
         const bool is_load = intr->intrinsic == nir_intrinsic_load_deref;
         if (is_load && (nir_intrinsic_access(intr) & VALK_ACCESS_CHECKED))
            return false;

         accesses += is_load || intr->intrinsic == nir_intrinsic_store_deref;
         reads_what_changes |=
            is_load && nir_deref_mode_may_be(nir_src_as_deref(intr->src[0]), changing);
      }
   }
   return reads_what_changes && accesses <= MOST_FORWARDED_ACCESSES;
}

/* What a shader has for the passes that promote variables, most of which most shaders lack. */
struct survey {
   bool has_copies;
   bool has_system_values;

   /* Any use of an output but a store to a known place in the last block. An emission is one. */
   bool has_early_outputs;
};

static bool
survey_intrinsic(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   struct survey *survey = data;
   if (intr->intrinsic != nir_intrinsic_load_deref &&
       intr->intrinsic != nir_intrinsic_store_deref) {
      survey->has_copies |= intr->intrinsic == nir_intrinsic_copy_deref;
      survey->has_early_outputs |= intr->intrinsic == nir_intrinsic_emit_vertex;
      survey->has_system_values |= nir_intrinsic_infos[intr->intrinsic].num_srcs == 0;
      return false;
   }

   nir_deref_instr *deref = nir_src_as_deref(intr->src[0]);
   survey->has_system_values |= deref->modes == nir_var_system_value;
   survey->has_early_outputs |=
      deref->modes == nir_var_shader_out &&
      (intr->intrinsic == nir_intrinsic_load_deref ||
       intr->instr.block != nir_impl_last_block(b->impl) || nir_deref_instr_has_indirect(deref));
   return false;
}

void
valk_promote_variables(nir_shader *nir)
{
   /* This leaves the mark, which is serialised with the shader. */
   if (nir->info.var_copies_lowered)
      return;

   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   struct survey survey = {0};
   nir_shader_intrinsics_pass(nir, survey_intrinsic, nir_metadata_all, &survey);

   if (survey.has_system_values)
      NIR_PASS(_, nir, nir_lower_system_values);
   if (survey.has_copies)
      NIR_PASS(_, nir, valk_read_in_place);
   if (nir->info.stage != MESA_SHADER_COMPUTE && (survey.has_early_outputs || survey.has_copies)) {
      nir_lower_io_to_temporaries(nir, impl, true, false);
      NIR_PASS(_, nir, nir_split_var_copies);
   }
   if (valk_has_variables(nir, nir_var_shader_temp))
      NIR_PASS(_, nir, nir_lower_global_vars_to_local);
   if (survey.has_early_outputs || survey.has_copies)
      NIR_PASS(_, nir, valk_lower_copies);

   const bool has_locals = !exec_list_is_empty(&impl->locals);
   if (has_locals)
      NIR_PASS(_, nir, nir_lower_vars_to_ssa);
   NIR_PASS(_, nir, nir_copy_prop);
   NIR_PASS(_, nir, nir_opt_constant_folding);
   NIR_PASS(_, nir, nir_opt_dce);
   if (has_locals)
      NIR_PASS(_, nir, nir_remove_dead_variables, nir_var_function_temp, NULL);
   if (nir->info.bit_sizes_float & 16)
      valk_join_relaxed(nir);
   valk_rearrange(nir);
   nir->info.var_copies_lowered = true;
}

bool
valk_lower_variables(nir_shader *nir, struct valk_lowering *state)
{
   valk_promote_variables(nir);

   /* Only here: it would also take an access out of the loop that makes its handle uniform. */
   NIR_PASS(_, nir, nir_opt_loop);

   /* Never nir_opt_dead_write_vars, which drops a store that only an atomic reads. */
   if (may_forward_stores(state->key) && is_worth_forwarding(nir)) {
      NIR_PASS(_, nir, nir_opt_cse);
      NIR_PASS(_, nir, nir_opt_copy_prop_vars);
   }
   if (!has_temporaries(nir))
      return true;

   NIR_PASS(_, nir, nir_split_struct_vars, nir_var_function_temp);
   valk_optimize(nir, state);
   NIR_PASS(_, nir, nir_lower_vars_to_ssa);
   if (!has_temporaries(nir))
      return true;

   NIR_PASS(_, nir, nir_opt_large_constants, glsl_get_natural_size_align_bytes,
            SMALLEST_CONSTANT_B);
   NIR_PASS(_, nir, nir_lower_vars_to_scratch, nir_var_function_temp,
            VALK_LARGEST_ARRAY_IN_REGISTERS_B, size_in_registers, scratch_layout);
   NIR_PASS(_, nir, nir_lower_indirect_derefs, nir_var_function_temp, UINT32_MAX);
   NIR_PASS(_, nir, nir_lower_vars_to_ssa);
   if (has_temporaries(nir)) {
      NIR_PASS(_, nir, nir_lower_vars_to_explicit_types, nir_var_function_temp, scratch_layout);
      NIR_PASS(_, nir, nir_lower_explicit_io, nir_var_function_temp,
               nir_address_format_32bit_offset);
   }

   if (nir->scratch_size > G57_MAX_SCRATCH_B) {
      valk_refuse(state, VALK_ERROR_LIMIT, "scratch-size",
                  "an invocation's arrays take %u bytes, and the limit is %u", nir->scratch_size,
                  G57_MAX_SCRATCH_B);
   }
   return true;
}
