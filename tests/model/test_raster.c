/* SPDX-License-Identifier: MIT */
/* Frames whose pixels can be worked out by hand. dEQP, on stock Panfrost, checks the rest. */

#include "util/bitscan.h"

#include "hw/model/core/warp.h"
#include "tests/model/scene.h"

#define MAGENTA 0xffff00ffu

/* Its long edge runs through 32 pixel centres, and is neither a top nor a left edge. */
#define TRIANGLE_PIXELS (SCENE_SIDE * (SCENE_SIDE - 1) / 2)

static struct scene scene;

static void
check_triangle(uint32_t inside, uint32_t outside)
{
   for (unsigned p = 0; p < SCENE_SIDE * SCENE_SIDE; p++) {
      const unsigned x = p % SCENE_SIDE, y = p / SCENE_SIDE;
      CHECK_EQ(scene_pixel(&scene, x, y), x + y < SCENE_SIDE - 1 ? inside : outside);
   }
}

TEST(a_triangle_follows_the_top_left_rule)
{
   scene_init(&scene);
   CHECK_DONE(scene_render(&scene));
   check_triangle(MAGENTA, 0);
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
   check_triangle(MAGENTA, 0);
   CHECK_EQ(scene_depth_stencil(&scene, 0, 0), 0x800000);
   CHECK_EQ(scene_depth_stencil(&scene, 31, 31), 0xffffff);

   scene.framebuffer.z_clear = 0.5f;
   CHECK_DONE(scene_render(&scene));
   check_triangle(0, 0);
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
   check_triangle(MAGENTA & ~0xffu, 0);
}

TEST(samples_are_averaged)
{
   static const uint16_t locations[4][2] = {{64, 64}, {192, 64}, {64, 192}, {192, 192}};
   scene_init(&scene);
   scene.framebuffer.sample_count = 4;
   scene.framebuffer.sample_pattern = MALI_SAMPLE_PATTERN_ORDERED_4X_GRID;
   scene.framebuffer.sample_locations = gpu_upload(locations, sizeof(locations));
   scene.draw.fields.multisample_enable = true;
   scene.target.writeback_msaa = MALI_MSAA_AVERAGE;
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
