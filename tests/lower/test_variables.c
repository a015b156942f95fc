/* SPDX-License-Identifier: MIT */
/* lower_variables.c and lower_derefs.c. */

#include "tests/lower/fixture.h"

static nir_deref_instr *
declare_array(struct shader *s, nir_variable_mode mode, const glsl_type *element, unsigned length)
{
   return declare_variable(s, mode, glsl_array_type(element, length, 0));
}

static void
store_and_load(struct shader *s, nir_deref_instr *array, nir_def *stored_at, nir_def *loaded_at)
{
   nir_deref_instr *element = nir_build_deref_array(s->b, array, stored_at);
   const unsigned components = glsl_get_vector_elements(element->type);
   nir_store_deref(s->b, element, nir_replicate(s->b, s->lane, components),
                   BITFIELD_MASK(components));
   nir_use(s->b, nir_load_deref(s->b, nir_build_deref_array(s->b, array, loaded_at)));
}

TEST(variables_at_constant_indices_become_registers)
{
   struct shader *s = begin_shader();
   nir_def *index = nir_imm_int(s->b, 700);
   store_and_load(s, declare_array(s, nir_var_shader_temp, glsl_uint_type(), 1000), index, index);
   CHECK_AFTER(s, valk_lower_variables, "use(lane)\n");
   CHECK_EQ(s->nir->scratch_size, 0);
}

TEST(variables_that_are_small_are_indexed_without_memory)
{
   struct shader *s = begin_shader();
   nir_deref_instr *array = declare_array(s, nir_var_function_temp, glsl_uint_type(), 2);
   nir_store_deref(s->b, nir_build_deref_array_imm(s->b, array, 0), s->group, 1);
   store_and_load(s, array, nir_imm_int(s->b, 1), s->lane);
   CHECK_AFTER(s, valk_lower_variables,
               "if ilt(lane, 1)\n"
               "%0 = phi(workgroup_id.x, lane)\n"
               "use(%0)\n");
}

TEST(variables_that_are_large_go_to_scratch_with_vectors_aligned)
{
   struct shader *s = begin_shader();
   store_and_load(s, declare_array(s, nir_var_function_temp, glsl_uvec_type(3), 100), s->lane,
                  s->group);
   CHECK_AFTER(s, valk_lower_variables,
               "store_scratch.3x32(vec3(lane, lane, lane), iadd(0, ishl(lane, 4)))\n"
               "%0 = load_scratch.3x32(iadd(0, ishl(workgroup_id.x, 4)))\n"
               "use(%0)\n");
   CHECK_EQ(s->nir->scratch_size, 100 * 16);
}

TEST(variables_that_never_change_become_constant_data)
{
   struct shader *s = begin_shader();
   nir_deref_instr *array = declare_array(s, nir_var_function_temp, glsl_uint_type(), 16);
   for (unsigned i = 0; i < 16; i++)
      nir_store_deref(s->b, nir_build_deref_array_imm(s->b, array, i), nir_imm_int(s->b, 999 * i),
                      1);
   nir_use(s->b, nir_load_deref(s->b, nir_build_deref_array(s->b, array, s->lane)));
   CHECK_AFTER(s, valk_lower_variables, "use(constant[0](iadd(0, ishl(lane, 2))))\n");
   CHECK_EQ(s->nir->constant_data_size, 16 * 4);
   CHECK_EQ(((const uint32_t *)s->nir->constant_data)[15], 999 * 15);
}

TEST(variables_past_the_limit_of_scratch_are_refused)
{
   struct shader *s = begin_shader();
   store_and_load(
      s, declare_array(s, nir_var_function_temp, glsl_uint_type(), G57_MAX_SCRATCH_B / 4 + 1),
      s->lane, s->group);
   CHECK_REFUSED(s, valk_lower_variables, VALK_ERROR_LIMIT, "98308 bytes");
}

TEST(variables_keep_a_store_that_only_an_atomic_reads)
{
   struct shader *s = begin_shader();
   nir_deref_instr *word = declare_variable(s, nir_var_mem_shared, glsl_uint_type());
   nir_store_deref(s->b, word, s->lane, 1);
   nir_def *old = nir_deref_atomic(s->b, 32, &word->def, s->group, .atomic_op = nir_atomic_op_iadd);
   nir_store_deref(s->b, word, old, 1);
   CHECK_UNCHANGED(s, valk_lower_variables);
}

static nir_deref_instr *
cast_words(struct shader *s, nir_def *pointer, nir_variable_mode mode)
{
   return nir_build_deref_cast(s->b, pointer, mode, glsl_array_type(glsl_uint_type(), 0, 4), 0);
}

TEST(derefs_of_a_buffer_become_a_handle_and_an_offset)
{
   struct shader *s = begin_shader();
   nir_def *pointer = nir_vec2(s->b, handle_of(s, ONE_BUFFER), nir_imm_int(s->b, 0));
   store_and_load(s, cast_words(s, pointer, nir_var_mem_ssbo), nir_imm_int(s->b, 3), s->lane);
   CHECK_AFTER(s, valk_lower_derefs,
               "store_ssbo.1x32(lane, 0x1000000, 12)\n"
               "%0 = load_ssbo.1x32(0x1000000, iadd(0, ishl(lane, 2)))\n"
               "use(%0)\n");
}

TEST(derefs_of_a_pointer_become_an_address)
{
   struct shader *s = begin_shader();
   store_and_load(s, cast_words(s, nir_u2u64(s->b, s->group), nir_var_mem_global),
                  nir_imm_int64(s->b, 3), nir_imm_int64(s->b, 0));
   CHECK_AFTER(s, valk_lower_derefs,
               "store_global.1x32(lane, iadd(u2u64(workgroup_id.x), 12))\n"
               "%0 = load_global.1x32(iadd(u2u64(workgroup_id.x), 0))\n"
               "use(%0)\n");
}

TEST(derefs_lay_out_only_the_shared_variables_in_use)
{
   struct shader *s = begin_shader();
   nir_variable_create(s->nir, nir_var_mem_shared, glsl_vec4_type(), "unused");
   store_and_load(s, declare_array(s, nir_var_mem_shared, glsl_uvec_type(3), 10), s->lane,
                  nir_imm_int(s->b, 2));
   CHECK_AFTER(s, valk_lower_derefs,
               "store_shared.3x32(vec3(lane, lane, lane), iadd(0, amul(lane, 12)))\n"
               "%0 = load_shared.3x32(24)\n"
               "use(%0)\n");
   CHECK_EQ(s->nir->info.shared_size, 10 * 12);
}

TEST(derefs_clear_shared_memory_before_a_barrier)
{
   struct shader *s = begin_shader();
   s->nir->info.zero_initialize_shared_memory = true;
   nir_use(s->b, nir_load_deref(s->b, declare_variable(s, nir_var_mem_shared, glsl_uint_type())));
   CHECK_AFTER(s, valk_lower_derefs,
               "if ult(ishl(local_invocation_index, 4), 16)\n"
               "  store_shared.4x32(0:0:0:0, ishl(local_invocation_index, 4))\n"
               "barrier\n"
               "%0 = load_shared.1x32(0)\n"
               "use(%0)\n");
}

TEST(derefs_refuse_too_much_shared_memory)
{
   struct shader *s = begin_shader();
   store_and_load(s,
                  declare_array(s, nir_var_mem_shared, glsl_uint_type(), G57_MAX_SHARED_B / 4 + 1),
                  s->lane, s->group);
   CHECK_REFUSED(s, valk_lower_derefs, VALK_ERROR_LIMIT, "32772 bytes");
}
