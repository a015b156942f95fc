/* SPDX-License-Identifier: MIT */
/* A fragment's built-in values, input attachments, clipping, outputs and blending. */

#include "src/lower/stages/io.h"
#include "tests/lower/fixture.h"

TEST(fragment_values_put_the_only_sample_at_the_centre)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   nir_use(s->b, nir_load_sample_id(s->b));
   nir_use(s->b, nir_load_sample_pos(s->b));
   nir_use(s->b, nir_load_barycentric_at_sample(s->b, 32, s->lane));
   CHECK_AFTER(s, valk_lower_fragment_values,
               "use(0)\n"
               "use(0x3f000000:0x3f000000)\n"
               "use(barycentric_pixel)\n");
   CHECK(!s->nir->info.fs.uses_sample_shading);
}

TEST(fragment_values_follow_the_sample_once_its_id_is_read)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   s->key.fragment.is_multisampled = true;
   nir_use(s->b, nir_load_sample_id(s->b));
   nir_use(s->b, nir_channel(s->b, nir_load_frag_coord(s->b), 2));
   CHECK_AFTER(
      s, valk_lower_fragment_values,
      "use(sample_id)\n"
      "use(bcsel(fge(sysval_g57[132], 0), sysval_g57[132], frag_coord_zw_pan[2](barycentric_sample)))\n");
   CHECK(s->nir->info.fs.uses_sample_shading);
}

TEST(fragment_values_give_whole_coordinates_without_floats)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   nir_use(s->b, nir_f2i32(s->b, nir_channel(s->b, nir_load_frag_coord(s->b), 1)));
   CHECK_AFTER(s, valk_lower_fragment_values, "use(u2u32(pixel_coord.y))\n");
}

TEST(fragment_values_count_a_demoted_lane_as_a_helper)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   nir_demote_if(s->b, nir_ieq_imm(s->b, s->lane, 3));
   nir_use(s->b, nir_is_helper_invocation(s->b, 1));
   CHECK_AFTER(s, valk_lower_fragment_values,
               "demote_if(ieq(lane, 3))\n"
               "use(ior(ieq(sample_mask_in, 0), ieq(lane, 3)))\n");
}

static void
load_image(struct shader *s, enum glsl_sampler_dim dim)
{
   nir_deref_instr *image =
      declare_resource(s, FOUR_IMAGES, glsl_image_type(dim, false, GLSL_TYPE_FLOAT), s->group);
   nir_use(s->b, nir_image_deref_load(s->b, 4, 32, &image->def, nir_imm_ivec4(s->b, 0, 0, 0, 0),
                                      s->lane, nir_imm_int(s->b, 0), .image_dim = dim,
                                      .dest_type = nir_type_float32));
}

TEST(attachments_are_fetched_at_the_pixel_and_layer)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   load_image(s, GLSL_SAMPLER_DIM_SUBPASS);
   load_image(s, GLSL_SAMPLER_DIM_SUBPASS_MS);
   CHECK_AFTER(
      s, valk_lower_input_attachments,
      "%0 = tex[0x0, 0x0](v[fau_g57[0]], vec3(u2u32(pixel_coord).x, u2u32(pixel_coord).y, layer_id), 0)\n"
      "use(%0)\n"
      "%1 = tex[0x0, 0x0](v[fau_g57[0]])\n"
      "%2 = tex[0x0, 0x0](v[fau_g57[0]], vec3(u2u32(pixel_coord).x, u2u32(pixel_coord).y, layer_id), bcsel(ieq(%1, 1), 0, lane))\n"
      "use(%2)\n");
}

TEST(attachments_leave_a_storage_image_alone)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   load_image(s, GLSL_SAMPLER_DIM_2D);
   CHECK_UNCHANGED(s, valk_lower_input_attachments);
}

TEST(clipping_comes_before_early_tests_and_those_before_the_shader)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   s->state.clip_distances = 1;
   s->nir->info.fs.early_fragment_tests = true;
   run_pass(s, valk_lower_fragment_outputs);
   CHECK_EQ(count_intrinsics(s, nir_intrinsic_store_combined_output_pan), 0);

   run_pass(s, valk_lower_clipping);
   nir_index_instrs(s->b->impl);
   const unsigned tests = only_intrinsic(s, nir_intrinsic_store_combined_output_pan)->instr.index;
   CHECK(only_intrinsic(s, nir_intrinsic_store_output)->instr.index < tests);
   CHECK(only_intrinsic(s, nir_intrinsic_demote_if)->instr.index > tests);
}

TEST(clipping_needs_a_clip_distance)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   nir_use(s->b, nir_load_sample_mask_in(s->b));
   CHECK_UNCHANGED(s, valk_lower_clipping);
}

TEST(clipping_demotes_a_fragment_that_is_outside)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   s->state.clip_distances = 1;
   CHECK_AFTER(
      s, valk_lower_clipping,
      "demote_if(ieq(iand(sample_mask_in, b2i32(iand(1, ieq(fge(interpolated_input@CLIP_DIST0[0](barycentric_pixel, 0), 0), 1)))), 0))\n");
}

TEST(clipping_tests_each_sample_and_narrows_the_shaders_own_mask)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   s->state.clip_distances = 5;
   s->key.fragment.is_multisampled = true;
   valk_store_output(s->b, FRAG_RESULT_SAMPLE_MASK, s->lane, nir_type_uint32);
   run_pass(s, valk_lower_clipping);

   CHECK_EQ(count_intrinsics(s, nir_intrinsic_load_barycentric_at_sample), 4);
   CHECK_EQ(count_intrinsics(s, nir_intrinsic_load_interpolated_input), 4 * 2);
   const char *mask =
      describe_def(s->nir, only_intrinsic(s, nir_intrinsic_store_output)->src[0].ssa);
   CHECK_CONTAINS(mask, "iand(iand(sample_mask_in, ");
   CHECK_CONTAINS(mask, ", lane)");
}

static void
store_words(struct shader *s, unsigned location, unsigned count, int first)
{
   nir_def *words = nir_imm_ivec4(s->b, first, first + 1, first + 2, first + 3);
   valk_store_output(s->b, location, nir_trim_vector(s->b, words, count), nir_type_uint32);
}

TEST(fragment_outputs_go_coverage_then_tests_then_targets)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   s->key.fragment.targets[0].format = PIPE_FORMAT_R8_UNORM;
   s->key.fragment.targets[1].format = PIPE_FORMAT_R8_UNORM;
   s->key.fragment.targets[2].format = PIPE_FORMAT_R8_SINT;
   store_words(s, FRAG_RESULT_DATA3, 4, 30);
   store_words(s, FRAG_RESULT_DATA2, 1, 20);
   store_words(s, FRAG_RESULT_DATA0, 2, 10);
   store_words(s, FRAG_RESULT_STENCIL, 1, 7);
   store_words(s, FRAG_RESULT_DEPTH, 1, 6);
   store_words(s, FRAG_RESULT_SAMPLE_MASK, 1, 5);
   CHECK_AFTER(s, valk_lower_fragment_outputs,
               "%0 = load_sample_mask\n"
               "store_output@SAMPLE_MASK(iand(%0, 5), 0)\n"
               "store_combined_output_pan[6](0:0:0:0x3f800000, 0, 6, 7, 0:0:0:0x3f800000)\n"
               "store_output@DATA0(10:11:0:0x3f800000, 0)\n"
               "store_output@DATA2(20:0:0:1, 0)\n");
}

TEST(fragment_outputs_drop_depth_after_early_tests_and_keep_alpha_without_a_target)
{
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   s->nir->info.fs.early_fragment_tests = true;
   s->key.fragment.alpha_to_coverage = true;
   store_words(s, FRAG_RESULT_DEPTH, 1, 6);
   store_words(s, FRAG_RESULT_DATA0, 4, 10);
   CHECK_AFTER(s, valk_lower_fragment_outputs,
               "store_combined_output_pan[0](0:0:0:13, 0, 0, 0, 0:0:0:13)\n");
}

static struct shader *
begin_blending(enum pipe_format format, unsigned write_mask)
{
   const struct valk_blend_channel replace = {PIPE_BLEND_ADD, PIPE_BLENDFACTOR_ONE,
                                              PIPE_BLENDFACTOR_ZERO};
   struct shader *s = begin_stage(MESA_SHADER_FRAGMENT);
   s->key.fragment.targets[1] =
      (struct valk_render_target_key){format, .conversion = 77, true, write_mask, replace, replace};
   store_words(s, FRAG_RESULT_DATA1, 4, 10);
   return s;
}

TEST(blending_is_left_to_the_blender_unless_asked_for)
{
   struct shader *s = begin_blending(PIPE_FORMAT_R8G8_UINT, 0x1);
   s->key.fragment.targets[1].blends_in_shader = false;
   CHECK_UNCHANGED(s, valk_lower_blending);
}

TEST(blending_keeps_the_masked_channels_of_the_tile)
{
   struct shader *s = begin_blending(PIPE_FORMAT_R8G8_UINT, 0x1);
   CHECK_AFTER(s, valk_lower_blending,
               "%0 = load_output@DATA1[77](0)\n"
               "store_output@DATA1(vec4(10, %0.y, 0, 0), 0)\n");
   CHECK(!s->nir->info.fs.uses_sample_shading);
}

TEST(blending_takes_the_samples_in_turn)
{
   struct shader *s = begin_blending(PIPE_FORMAT_R8G8_UINT, 0x1);
   s->key.fragment.is_multisampled = true;
   CHECK_AFTER(s, valk_lower_blending,
               "%0 = load_output@DATA1[77](0)\n"
               "store_output@DATA1[77](vec4(10, %0.y, 0, 0), 0)\n"
               "%1 = load_output@DATA1[77](1)\n"
               "store_output@DATA1[77](vec4(10, %1.y, 0, 0), 1)\n"
               "%2 = load_output@DATA1[77](2)\n"
               "store_output@DATA1[77](vec4(10, %2.y, 0, 0), 2)\n"
               "%3 = load_output@DATA1[77](3)\n"
               "store_output@DATA1[77](vec4(10, %3.y, 0, 0), 3)\n");
   CHECK(!s->nir->info.fs.uses_sample_shading);
}

TEST(blending_extends_the_sign_of_a_logic_operation)
{
   struct shader *s = begin_blending(PIPE_FORMAT_R8_SINT, 0xf);
   s->key.fragment.has_logic_op = true;
   s->key.fragment.logic_op = PIPE_LOGICOP_COPY_INVERTED;
   CHECK_AFTER(s, valk_lower_blending, "store_output@DATA1(0xfffffff5:0:0:0, 0)\n");
}
