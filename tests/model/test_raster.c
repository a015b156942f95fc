/* SPDX-License-Identifier: MIT */
/* Frames whose pixels can be worked out by hand. dEQP, on stock Panfrost, checks the rest. */

#include "util/bitscan.h"

#include "hw/model/core/warp.h"
#include "tests/model/scene.h"

static struct scene scene;

TEST(a_triangle_follows_the_top_left_rule)
{
   scene_init(&scene);
   CHECK_DONE(scene_render(&scene));
   scene_check_triangle(&scene, MAGENTA, 0);
}

TEST(a_fan_covers_each_pixel_once)
{
   static const float corners[][2] = {{-3, -3}, {35, -5}, {40, 37}, {-1, 33}, {-3, -3}};
   uint64_t seed = 1;

   for (unsigned round = 0; round < 50; round++) {
      scene_init(&scene);
      scene.draw.primitive.draw_mode = MALI_DRAW_MODE_TRIANGLE_FAN;
      scene.draw.primitive.index_count = 1 + ARRAY_SIZE(corners);
      scene.draw.depth_stencil.stencil_test_enable = true;
      scene.draw.depth_stencil.front_compare_function = MALI_FUNC_ALWAYS;
      scene.draw.depth_stencil.front_depth_pass = MALI_STENCIL_OP_INCR_WRAP;
      scene.draw.depth_stencil.front_write_mask = 0xff;

      /* On a grid of half pixels, so that edges often run through centres. */
      const float x = check_random(&seed) % 64 / 2.0f, y = check_random(&seed) % 64 / 2.0f;
      scene_set_vertex(&scene, 0, x, y, 0, 1);
      for (unsigned v = 0; v < ARRAY_SIZE(corners); v++)
         scene_set_vertex(&scene, 1 + v, corners[v][0], corners[v][1], 0, 1);

      CHECK_DONE(scene_render(&scene));
      for (unsigned p = 0; p < SCENE_SIDE * SCENE_SIDE; p++)
         CHECK_EQ(scene_depth_stencil(&scene, p % SCENE_SIDE, p / SCENE_SIDE) >> 24, 1);
   }
}

TEST(varyings_are_interpolated_in_perspective)
{
   scene_init(&scene);
   scene_use(&scene, &program_interpolate);
   scene_set_vertex(&scene, 0, 0, 0, 0, 1);
   scene_set_vertex(&scene, 1, SCENE_SIDE, 0, 1, 3);
   scene_set_vertex(&scene, 2, 0, SCENE_SIDE, 0, 1);
   CHECK_DONE(scene_render(&scene));

   /* Blue is the varying that is 1 at the far vertex and 0 at the others. */
   for (unsigned x = 0; x < SCENE_SIDE - 1; x++) {
      const double t = (x + 0.5) / SCENE_SIDE;
      CHECK_NEAR(scene_pixel(&scene, x, 0) >> 16 & 0xff, 255 * (t / 3) / (1 - t + t / 3), 0.501);
   }
}

TEST(a_constant_w_is_interpolated_exactly)
{
   scene_init(&scene);
   scene_use(&scene, &program_store_inverse_w);
   scene_set_vertex(&scene, 1, 31, 3, 0, 1);
   scene_set_vertex(&scene, 2, 5, 29, 0, 1);
   scene_data(&scene)[0] = UINT32_MAX;
   CHECK_DONE(scene_render(&scene));

   /* The least and the greatest that any fragment saw. */
   CHECK_EQ(scene_data(&scene)[0], 0x3f800000);
   CHECK_EQ(scene_data(&scene)[1], 0x3f800000);
}

TEST(depth_is_tested_and_written)
{
   scene_init(&scene);
   scene.draw.depth_stencil.depth_function = MALI_FUNC_LESS;
   scene.draw.depth_stencil.depth_write_enable = true;
   CHECK_DONE(scene_render(&scene));
   scene_check_triangle(&scene, MAGENTA, 0);
   CHECK_EQ(scene_depth_stencil(&scene, 0, 0), 0x800000);
   CHECK_EQ(scene_depth_stencil(&scene, 31, 31), 0xffffff);

   scene.framebuffer.z_clear = 0.5f;
   CHECK_DONE(scene_render(&scene));
   scene_check_triangle(&scene, 0, 0);
}

TEST(helpers_have_no_side_effects)
{
   scene_init(&scene);
   scene_use(&scene, &program_count_fragments);
   CHECK_DONE(scene_render(&scene));
   CHECK_EQ(scene_data(&scene)[0], TRIANGLE_PIXELS);
}

TEST(occlusion_is_counted_by_core_id)
{
   scene_init(&scene);
   scene.draw.fields.occlusion_query = MALI_OCCLUSION_MODE_COUNTER;
   scene.draw.fields.occlusion = scene.data.address;
   CHECK_DONE(scene_render(&scene));

   uint64_t sum = 0;
   u_foreach_bit(core, model_options.soc->core_mask)
      sum += ((uint64_t *)scene_data(&scene))[core];
   CHECK_EQ(sum, TRIANGLE_PIXELS);
}

TEST(overlapping_primitives_blend_in_order)
{
   scene_init(&scene);
   scene.draw.instances = 3;
   scene.draw.blend.load_destination = true;
   scene.draw.blend.internal.mode = MALI_BLEND_MODE_FIXED_FUNCTION;
   scene.draw.blend.equation.rgb.b = MALI_BLEND_OPERAND_B_DEST;
   scene.draw.blend.equation.rgb.invert_c = true;
   scene.uniforms.colour[1] = 20 / 255.0f;

   /* One quad, so that all three instances could share a warp. */
   scene_set_vertex(&scene, 1, 2, 0, 0.5f, 1);
   scene_set_vertex(&scene, 2, 0, 2, 0.5f, 1);
   CHECK_DONE(scene_render(&scene));
   CHECK_EQ(scene_pixel(&scene, 0, 0), MAGENTA | 60 << 8);
}

TEST(a_blend_shader_takes_the_place_of_the_blender)
{
   scene_init(&scene);
   scene_use(&scene, &program_invert_red);
   CHECK_DONE(scene_render(&scene));
   scene_check_triangle(&scene, MAGENTA & ~0xffu, 0);
}

TEST(samples_are_averaged)
{
   scene_init(&scene);
   scene_multisample(&scene);
   CHECK_DONE(scene_render(&scene));

   CHECK_EQ(scene_pixel(&scene, 15, 15), MAGENTA);
   CHECK_EQ(scene_pixel(&scene, 15, 16), 0x40400040);
   CHECK_EQ(scene_pixel(&scene, 16, 16), 0);
}

TEST(a_target_that_is_not_cleared_starts_as_poison_and_keeps_its_clean_tiles)
{
   scene_init(&scene);
   scene.target.clean_pixel_write_enable = false;
   scene_set_vertex(&scene, 1, 8, 0, 0.5f, 1);
   scene_set_vertex(&scene, 2, 0, 8, 0.5f, 1);
   CHECK_DONE(scene_render(&scene));

   CHECK_EQ(scene_pixel(&scene, 0, 0), MAGENTA);
   CHECK_EQ(scene_pixel(&scene, 15, 15), MODEL_POISON);
   CHECK_EQ(scene_pixel(&scene, 16, 15), 0);
}

TEST(depth_and_stencil_that_are_not_cleared_start_as_poison)
{
   scene_init(&scene);
   scene.framebuffer.z_clear = 0;
   scene.draw.depth_stencil.depth_write_enable = true;
   CHECK_DONE(scene_render(&scene));
   CHECK_EQ(scene_depth_stencil(&scene, 0, 0), 0x800000);
   CHECK_EQ(scene_depth_stencil(&scene, 31, 15), 0);

   scene.extension.zs_clean_pixel_write_enable = false;
   CHECK_DONE(scene_render(&scene));
   CHECK_EQ(scene_depth_stencil(&scene, 0, 0), 0xad800000);
   CHECK_EQ(scene_depth_stencil(&scene, 31, 15), 0xaddeffad);
   CHECK_EQ(scene_depth_stencil(&scene, 31, 31), 0);
}

TEST(helpers_store_only_with_force)
{
   scene_init(&scene);
   scene_use(&scene, &program_mark_pixel);
   CHECK_DONE(scene_render(&scene));

   for (unsigned p = 0; p < SCENE_SIDE * SCENE_SIDE; p++) {
      const unsigned x = p % SCENE_SIDE, y = p / SCENE_SIDE;
      const bool is_covered = x + y < SCENE_SIDE - 1;
      const bool is_in_quad = (x & ~1u) + (y & ~1u) < SCENE_SIDE - 1;
      CHECK_EQ(scene_data(&scene)[p], is_covered ? 0x7c7c : is_in_quad ? 0x7c : 0);
   }
}

TEST(a_discarded_lane_goes_on_as_a_helper)
{
   scene_init(&scene);
   scene_use(&scene, &program_demote);
   scene.draw.fields.shader_modifies_coverage = true;
   scene.draw.fields.zs_update_operation = MALI_PIXEL_KILL_FORCE_LATE;
   scene.draw.depth_stencil.depth_write_enable = true;
   CHECK_DONE(scene_render(&scene));

   for (unsigned x = 0; x < SCENE_SIDE; x++) {
      CHECK_EQ(scene_data(&scene)[x], x % 2 ? 0 : x + 1 + 0x100);
      CHECK_EQ(scene_depth_stencil(&scene, x, 0), x % 2 ? 0xffffff : 0x800000);
   }
}

TEST(a_shader_can_supply_the_depth)
{
   scene_init(&scene);
   scene_use(&scene, &program_emit_depth);
   scene.uniforms.colour[0] = 0.25f;
   scene.draw.fields.zs_update_operation = MALI_PIXEL_KILL_FORCE_LATE;
   scene.draw.depth_stencil.depth_source = MALI_DEPTH_SOURCE_SHADER;
   scene.draw.depth_stencil.depth_write_enable = true;
   CHECK_DONE(scene_render(&scene));
   CHECK_EQ(scene_depth_stencil(&scene, 0, 0), 0x400000);
}

TEST(the_sample_mask_removes_samples)
{
   scene_init(&scene);
   scene_multisample(&scene);
   scene.draw.fields.sample_mask = 0x4;
   CHECK_DONE(scene_render(&scene));
   CHECK_EQ(scene_pixel(&scene, 15, 15), 0x40400040);

   /* The edge leaves this pixel only sample 0. */
   CHECK_EQ(scene_pixel(&scene, 15, 16), 0);
}

TEST(each_sample_mode_interpolates_at_its_own_place)
{
   scene_init(&scene);
   scene_multisample(&scene);
   scene_use(&scene, &program_store_positions);

   /* Around sample 1 of the first pixel. */
   scene_set_vertex(&scene, 0, 0.5f, 0, 0, 1);
   scene_set_vertex(&scene, 1, 1.25f, 0, 0, 1);
   scene_set_vertex(&scene, 2, 0.75f, 0.5f, 0, 1);
   CHECK_DONE(scene_render(&scene));

   static const float expected[] = {0.5f, 0.5f, 0.75f, 0.25f, 0.25f, 0.75f, 0.375f, 0.125f};
   for (unsigned i = 0; i < ARRAY_SIZE(expected); i++)
      CHECK_NEAR(((float *)scene_data(&scene))[i], expected[i], 1e-6);
}
