/* SPDX-License-Identifier: MIT */
/* lower_io.c, pack_varyings.c and io.c. */

#include "src/lower/stages/io.h"
#include "tests/lower/fixture.h"

TEST(io_turns_an_index_into_branches_between_locations)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   nir_variable *pair =
      declare_io(s, nir_var_shader_in, VARYING_SLOT_VAR3, glsl_array_type(glsl_uint_type(), 2, 0));
   pair->data.interpolation = INTERP_MODE_FLAT;
   pair->data.location_frac = 2;
   nir_use(s->b, nir_load_array_var(s->b, pair, s->lane));
   CHECK_AFTER(s, valk_lower_io,
               "if ilt(lane, 1)\n"
               "else\n"
               "%0 = phi(input@VAR3.z[0](0), input@VAR4.z[0](0))\n"
               "use(%0)\n");
}

TEST(io_moves_words)
{
   struct shader *s = begin_stage(MESA_SHADER_VERTEX);
   nir_variable *in = declare_io(s, nir_var_shader_in, VERT_ATTRIB_GENERIC0, glsl_float16_t_type());
   nir_variable *out = declare_io(s, nir_var_shader_out, VARYING_SLOT_VAR0, glsl_int16_t_type());
   nir_store_var(s->b, out, nir_load_var(s->b, in), 1);
   CHECK_AFTER(s, valk_lower_io, "store_output@VAR0(i2i32(f2f16(input@GENERIC0[0](0))), 0)\n");
}

TEST(io_interpolates_at_the_sample_if_the_pipeline_shades_samples)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   s->key.fragment.shades_samples = true;
   nir_use(s->b, nir_load_var(
                    s->b, declare_io(s, nir_var_shader_in, VARYING_SLOT_VAR0, glsl_vec4_type())));
   CHECK_AFTER(s, valk_lower_io, "use(interpolated_input@VAR0[0](barycentric_sample, 0))\n");
}

TEST(io_refuses_components_past_a_location)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   nir_variable *in = declare_io(s, nir_var_shader_in, VARYING_SLOT_VAR0, glsl_vec_type(2));
   in->data.location_frac = 3;
   nir_use(s->b, nir_load_var(s->b, in));
   CHECK_REFUSED(s, valk_lower_io, VALK_ERROR_INVALID, "past the last component");
}

static nir_def *
interpolate(struct shader *s, unsigned location, nir_def *point)
{
   return nir_load_interpolated_input(s->b, 4, 32, point, nir_imm_int(s->b, 0),
                                      .dest_type = nir_type_float32, .io_semantics = {location, 1});
}

static nir_def *
centre(struct shader *s, enum glsl_interp_mode mode)
{
   return nir_load_barycentric_pixel(s->b, 32, .interp_mode = mode);
}

TEST(varyings_pack_the_components_in_use)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   nir_def *point = centre(s, INTERP_MODE_SMOOTH);
   nir_use(s->b, nir_channel(s->b, interpolate(s, VARYING_SLOT_VAR2, point), 2));
   nir_use(s->b, nir_channels(s->b, interpolate(s, VARYING_SLOT_VAR7, point), 0xe));
   CHECK_AFTER(s, valk_pack_varyings,
               "use(interpolated_input@VAR0[0](barycentric_pixel, 0).w)\n"
               "use(interpolated_input@VAR0[0](barycentric_pixel, 0).xyz)\n");
   CHECK_EQ(s->state.varyings.size_B, 16);
}

TEST(varyings_fill_the_fourth_words_if_they_are_loaded_together)
{
   for (unsigned has_centroid = 0; has_centroid < 2; has_centroid++) {
      struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
      nir_def *point = centre(s, INTERP_MODE_SMOOTH);
      nir_use(s->b, nir_channels(s->b, interpolate(s, VARYING_SLOT_VAR0, point), 0x7));
      nir_use(s->b, nir_channels(s->b, interpolate(s, VARYING_SLOT_VAR1, point), 0x7));
      if (has_centroid)
         point = nir_load_barycentric_centroid(s->b, 32, .interp_mode = INTERP_MODE_SMOOTH);
      nir_use(s->b, nir_channels(s->b, interpolate(s, VARYING_SLOT_VAR2, point), 0x6));
      run_pass(s, valk_pack_varyings);

      CHECK_EQ(count_intrinsics(s, nir_intrinsic_load_interpolated_input), 2 + has_centroid);
      CHECK_EQ(s->state.varyings.size_B, has_centroid ? 48 : 32);
      CHECK_EQ(valk_varying_offset_B(&s->state.varyings, VARYING_SLOT_VAR2, 2),
               has_centroid ? 36 : 28);
   }
}

TEST(varyings_align_a_load_to_its_size)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   s->key.is_separate = true;
   s->key.fragment.part = VALK_PART_MAIN;
   s->state.varyings.components[VARYING_SLOT_VAR0] = 0xf;
   nir_def *all = interpolate(s, VARYING_SLOT_VAR0, centre(s, INTERP_MODE_SMOOTH));
   nir_use(s->b, nir_channels(s->b, all, 0x6));
   CHECK_AFTER(s, valk_pack_varyings, "use(interpolated_input@VAR0[0](barycentric_pixel, 0).yz)\n");
}

TEST(varyings_undo_the_perspective)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   nir_def *all = interpolate(s, VARYING_SLOT_VAR0, centre(s, INTERP_MODE_NOPERSPECTIVE));
   nir_use(s->b, nir_channel(s->b, all, 1));
   CHECK_AFTER(
      s, valk_pack_varyings,
      "use(fmul(interpolated_input@VAR0[0](barycentric_pixel, 0), frag_coord_zw_pan[3](barycentric_pixel)))\n");
   CHECK_EQ(s->state.varyings.without_perspective[VARYING_SLOT_VAR0], 0x2);
}

TEST(varyings_refuse_a_built_in_that_no_stage_gives)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   nir_use(s->b, interpolate(s, VARYING_SLOT_PSIZ, centre(s, INTERP_MODE_SMOOTH)));
   CHECK_REFUSED(s, valk_pack_varyings, VALK_ERROR_UNSUPPORTED, "PSIZ");
}

TEST(any_32_locations_fit_apart_and_aligned)
{
   for (uint64_t seed = 0; seed < 500; seed++) {
      uint64_t random = seed;
      struct valk_lowering state = {.key = &(struct valk_shader_key){.is_separate = false}};
      for (unsigned i = 0; i < VALK_MAX_VARYINGS; i++)
         state.varyings.components[VARYING_SLOT_VAR0 + i] = check_random(&random) % 16;
      valk_place_varyings(&state);
      CHECK(state.varyings.size_B <= VALK_MAX_VARYINGS * VALK_VARYING_VECTOR_B);

      uint8_t taken[VALK_MAX_VARYINGS] = {0};
      for (unsigned location = 0; location < VARYING_SLOT_MAX; location++) {
         const unsigned count = util_bitcount(state.varyings.components[location]);
         const unsigned first = state.varyings.offset_B[location] / 4;
         CHECK(first % util_next_power_of_two(count) == 0);
         CHECK(4 * (first + count) <= state.varyings.size_B);
         CHECK_EQ(taken[first / 4] & BITFIELD_RANGE(first % 4, count), 0);
         taken[first / 4] |= BITFIELD_RANGE(first % 4, count);
      }
   }
}

TEST(a_point_is_separated_for_a_load_in_another_block)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   nir_def *point = centre(s, INTERP_MODE_SMOOTH), *near = interpolate(s, VARYING_SLOT_VAR0, point);
   nir_push_if(s->b, nir_ieq_imm(s->b, s->lane, 0));
   nir_def *far = interpolate(s, VARYING_SLOT_VAR1, point);
   nir_pop_if(s->b, NULL);
   valk_separate_points(s->nir);

   CHECK(nir_instr_as_intrinsic(near->parent_instr)->src[0].ssa == point);
   CHECK(nir_instr_as_intrinsic(far->parent_instr)->src[0].ssa->parent_instr->block ==
         far->parent_instr->block);
}

TEST(scattered_locations_leave_no_word_taken_twice)
{
   for (uint64_t seed = 0; seed < 500; seed++) {
      uint64_t random = seed, taken = 0;
      struct valk_lowering state = {.key = &(struct valk_shader_key){.is_separate = false},
                                    .varyings.loaded_together = UINT64_MAX};
      struct valk_varyings *varyings = &state.varyings;
      for (unsigned i = 0; i < 1 + seed % VALK_DIRECT_VECTORS; i++)
         varyings->components[VARYING_SLOT_VAR0 + i] = check_random(&random) % 2 ? 7 : random % 16;
      valk_place_varyings(&state);

      for (unsigned location = 0; location < VARYING_SLOT_MAX; location++) {
         u_foreach_bit(c, varyings->components[location]) {
            const unsigned offset_B = valk_varying_offset_B(varyings, location, c);
            CHECK(offset_B < varyings->size_B && !(taken & BITFIELD64_BIT(offset_B / 4)));
            taken |= BITFIELD64_BIT(offset_B / 4);
         }
      }
      CHECK(varyings->size_B < 4 * util_bitcount64(taken) + 2 * VALK_VARYING_VECTOR_B);
   }
}
