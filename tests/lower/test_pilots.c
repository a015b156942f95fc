/* SPDX-License-Identifier: MIT */
/* plan_pilot.c, build_pilot.c and lower_pilot.c. */

#include "src/lower/stages/io.h"
#include "tests/lower/fixture.h"

/* Enough arithmetic for a pilot, in any stage. */
#define LONG_CHAIN 40

static struct shader *
begin_piloted(gl_shader_stage stage)
{
   struct shader *s = begin_stage(stage);
   s->state.allows_pilot = true;
   return s;
}

static nir_def *
load(struct shader *s, unsigned components, nir_def *handle, nir_def *offset)
{
   return nir_load_buffer_g57(s->b, components, 32, handle, offset, .range = UINT32_MAX,
                              .align_mul = 4, .memory_modes = nir_var_mem_ubo);
}

static nir_def *
uniform(struct shader *s, unsigned components, unsigned offset_B)
{
   return load(s, components, handle_of(s, ONE_BUFFER), nir_imm_int(s->b, offset_B));
}

static nir_def *
push_constant(struct shader *s, unsigned offset_B)
{
   return nir_load_push_constant(s->b, 1, 32, nir_imm_int(s->b, 0), .base = offset_B, .range = 4);
}

static nir_def *
chain(struct shader *s, nir_def *value, unsigned length)
{
   while (length-- > 0)
      value = nir_fsign(s->b, value);
   return value;
}

static void
check_vec4(const struct valk_uniform_map *map, unsigned index, unsigned table, unsigned slot,
           unsigned vec4)
{
   const struct valk_uniform expected = {VALK_UNIFORM_UBO_VEC4, table, .slot = slot, .vec4 = vec4};
   CHECK_BYTES(&map->words[(size_t)index * VALK_VEC4_WORDS], &expected, sizeof(expected));
}

TEST(rows_are_copied_once_each_and_need_no_pilot)
{
   struct shader *s = begin_piloted(MESA_SHADER_FRAGMENT);
   nir_use(s->b, uniform(s, 2, 44));
   nir_push_if(s->b, nir_ieq_imm(s->b, s->lane, 0));
   nir_use(s->b, uniform(s, 1, 36));
   nir_pop_if(s->b, NULL);
   nir_use(s->b,
           load(s, 1, nir_imm_int(s->b, g57_handle(VALK_DRIVER_TABLE, 4)), nir_imm_int(s->b, 8)));
   CHECK_AFTER(s, valk_lower_pilot,
               "use(vec2(fau_g57[3], fau_g57[4]))\n"
               "if ieq(lane, 0)\n"
               "  use(fau_g57[1])\n"
               "use(fau_g57[10])\n");

   CHECK(s->state.pilot == NULL);
   CHECK_EQ(s->state.uniforms.count, 3 * VALK_VEC4_WORDS);
   check_vec4(&s->state.uniforms, 0, VALK_SET_TABLE(0), 0, 2);
   check_vec4(&s->state.uniforms, 1, VALK_SET_TABLE(0), 0, 3);
   check_vec4(&s->state.uniforms, 2, VALK_DRIVER_TABLE, 4, 0);
}

TEST(no_vec4s_is_copied_unless_the_recording_knows_where_it_is)
{
   struct shader *s = begin_piloted(MESA_SHADER_FRAGMENT);
   nir_def *zero = nir_imm_int(s->b, 0);
   nir_use(s->b, load(s, 4, handle_of(s, ONE_BUFFER), s->lane));
   nir_use(s->b, load(s, 4, s->lane, zero));
   nir_use(s->b, load(s, 4, handle_of(s, LATE_BUFFER), zero));
   nir_use(s->b, load(s, 4, handle_of(s, FOUR_IMAGES), zero));
   nir_use(s->b, uniform(s, 4, UINT32_MAX - 15));
   nir_use(s->b, nir_load_buffer_g57(s->b, 4, 32, handle_of(s, ONE_BUFFER), zero, .align_mul = 4,
                                     .memory_modes = nir_var_mem_ssbo));
   CHECK_UNCHANGED(s, valk_lower_pilot);
}

TEST(a_caller_that_runs_no_pilots_gets_none)
{
   struct shader *s = begin_stage(MESA_SHADER_VERTEX);
   nir_use(s->b, chain(s, uniform(s, 1, 0), LONG_CHAIN));
   CHECK_UNCHANGED(s, valk_lower_pilot);
}

TEST(a_pilot_takes_uniform_arithmetic_and_what_only_that_reads)
{
   struct shader *s = begin_piloted(MESA_SHADER_VERTEX);
   nir_def *result = chain(s, nir_fadd(s->b, uniform(s, 1, 20), push_constant(s, 8)), LONG_CHAIN);
   nir_use(s->b, nir_fmul(s->b, s->lane, nir_fneg(s->b, result)));
   nir_use(s->b, nir_flt(s->b, result, uniform(s, 1, 32)));
   CHECK_AFTER(s, valk_lower_pilot,
               "use(fmul(lane, fneg(fau_g57[4])))\n"
               "use(flt(fau_g57[4], fau_g57[0]))\n");

   const struct valk_uniform_map *inputs = &s->state.pilot_inputs;
   const struct valk_uniform constant = {VALK_UNIFORM_PUSH_CONSTANT, .offset_B = 8};
   check_vec4(&s->state.uniforms, 0, VALK_SET_TABLE(0), 0, 2);
   check_vec4(inputs, 0, VALK_SET_TABLE(0), 0, 1);
   CHECK_EQ(inputs->count, VALK_VEC4_WORDS + 1);
   CHECK_EQ(valk_find_uniform(inputs, constant), VALK_VEC4_WORDS);

   nir_builder b = nir_builder_create(nir_shader_get_entrypoint(s->state.pilot));
   struct shader pilot = {&b, s->state.pilot, .state.key = &s->key};
   valk_finish_pilot(pilot.nir, &pilot.state);
   valk_check_lowered(pilot.nir, &pilot.state);
   CHECK_EQ(pilot.state.status, VALK_OK);
   CHECK_EQ(count_intrinsics(&pilot, nir_intrinsic_load_global_g57), 2);
   CHECK_EQ(only_intrinsic(&pilot, nir_intrinsic_store_global_g57)->num_components, 1);
}

TEST(a_pilot_does_a_load_whose_offset_is_uniform)
{
   struct shader *s = begin_piloted(MESA_SHADER_VERTEX);
   nir_def *offset = chain(s, push_constant(s, 0), LONG_CHAIN);
   nir_use(s->b, load(s, 2, handle_of(s, FOUR_BUFFERS), offset));
   CHECK_AFTER(s, valk_lower_pilot, "use(vec2(fau_g57[0], fau_g57[1]))\n");

   const struct valk_uniform address = {VALK_UNIFORM_TABLE, VALK_SET_TABLE(0),
                                        .offset_B =
                                           G57_DESCRIPTOR_SIZE_B + 4 * G57_BUFFER_ADDRESS.word};
   CHECK_EQ(s->state.pilot_inputs.count, 3);
   CHECK(valk_find_uniform(&s->state.pilot_inputs, address) >= 0);
}

TEST(a_little_arithmetic_is_not_worth_a_pilot)
{
   struct shader *s = begin_piloted(MESA_SHADER_VERTEX);
   nir_use(s->b, chain(s, uniform(s, 1, 0), 1));
   CHECK_AFTER(s, valk_lower_pilot, "use(fsign(fau_g57[0]))\n");
   CHECK(s->state.pilot == NULL);
}

TEST(arithmetic_that_hides_behind_a_vertexs_stores_is_not_worth_a_pilot)
{
   for (unsigned stores = 0; stores <= 3; stores += 3) {
      struct shader *s = begin_piloted(MESA_SHADER_VERTEX);
      nir_use(s->b, chain(s, uniform(s, 1, 0), LONG_CHAIN));
      for (unsigned i = 0; i < stores; i++)
         valk_store_output(s->b, VARYING_SLOT_VAR0, s->lane, nir_type_uint32);
      run_pass(s, valk_lower_pilot);
      CHECK_EQ(s->state.pilot != NULL, stores == 0);
   }
}

TEST(a_dispatch_must_save_more_messages_than_the_ubo_push_sends)
{
   for (unsigned loads = 3; loads <= 4; loads++) {
      struct shader *s = begin_piloted(MESA_SHADER_COMPUTE);
      for (unsigned i = 0; i < loads; i++)
         nir_use(s->b, uniform(s, 4, i * VALK_VEC4_B));
      CHECK_EQ(valk_lower_pilot(s->nir, &s->state), loads == 4);
   }
}

TEST(what_is_set_after_recording_never_reaches_a_pilot)
{
   struct shader *s = begin_piloted(MESA_SHADER_VERTEX);
   nir_use(s->b, chain(s, valk_system_value(s->b, 1, base_vertex), LONG_CHAIN));
   nir_use(s->b, chain(s, valk_system_value(s->b, 1, view_index), LONG_CHAIN));
   nir_use(s->b, chain(s, valk_system_value(s->b, 1, num_workgroups[2]), LONG_CHAIN));
   CHECK(!valk_lower_pilot(s->nir, &s->state));
}

TEST(rows_leave_room_for_every_push_constant)
{
   struct shader *s = begin_piloted(MESA_SHADER_FRAGMENT);
   const unsigned vec4s = G57_FAU_WORDS / VALK_VEC4_WORDS;
   for (unsigned vec4 = 0; vec4 < vec4s; vec4++)
      nir_use(s->b, uniform(s, 4, vec4 * VALK_VEC4_B));
   for (unsigned offset_B = 0; offset_B < VALK_MAX_PUSH_CONSTANTS_B; offset_B += 4)
      nir_use(s->b, push_constant(s, offset_B));
   run_pass(s, valk_lower_pilot);
   run_pass(s, valk_pack_uniforms);

   CHECK_EQ(s->state.uniforms.count, G57_FAU_WORDS);
   CHECK_EQ(count_intrinsics(s, nir_intrinsic_load_buffer_g57),
            VALK_MAX_PUSH_CONSTANTS_B / VALK_VEC4_B);
}
