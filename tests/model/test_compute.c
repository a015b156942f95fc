/* SPDX-License-Identifier: MIT */
/* What shaders see: undefined state, the quirks that boards report, and the counters. */

#include "hw/model/core/warp.h"
#include "tests/model/scene.h"

static struct scene scene;

static void
set_up(const struct program *program)
{
   scene_init(&scene);
   scene_use(&scene, program);
}

TEST(registers_scratch_and_workgroup_storage_start_as_poison)
{
   set_up(&program_read_undefined);
   CHECK_DONE(scene_compute(&scene));
   for (unsigned word = 0; word < 3; word++)
      CHECK_EQ(scene_data(&scene)[word], MODEL_POISON);
}

TEST(a_buffer_load_takes_its_handle_from_one_lane)
{
   set_up(&program_load_by_lane);
   scene_data(&scene)[0] = 57;
   CHECK_DONE(scene_compute(&scene));
   for (unsigned lane = 0; lane < SCENE_THREADS; lane++)
      CHECK_EQ(scene_data(&scene)[64 + lane], 57);
}

TEST(a_load_outside_its_buffer_is_zero)
{
   set_up(&program_load_by_lane);
   scene_data(&scene)[0] = scene_data(&scene)[64] = 57;
   scene.data.size = 3;
   CHECK_DONE(scene_compute(&scene));
   CHECK_EQ(scene_data(&scene)[64], 0);
}

TEST(a_fetch_without_a_sampler_is_zero)
{
   set_up(&program_fetch);
   *(uint16_t *)gpu_host(scene.plane.pointer) = UINT16_MAX;
   CHECK_DONE(scene_compute(&scene));
   CHECK_EQ(scene_data(&scene)[0], 0x3f800000);

   scene.sampler.type = 0;
   CHECK_DONE(scene_compute(&scene));
   CHECK_EQ(scene_data(&scene)[0], 0);
}

static const struct {
   const char *name;
   float value;
   int32_t as_signed;
   uint32_t as_unsigned;
} conversions[] = {
   {"fraction", -1.75f, -1, 0},
   {"below 2^31", 0x1.fffffep30f, 0x7fffff80, 0x7fffff80},
   {"2^31", 0x1p31f, INT32_MAX, 0x80000000},
   {"below 2^32", 0x1.fffffep31f, INT32_MAX, 0xffffff00},
   {"2^32", 0x1p32f, INT32_MAX, UINT32_MAX},
   {"minus infinity", -INFINITY, INT32_MIN, 0},
   {"NaN", NAN, 0, 0},
};

TEST_EACH(conversion_saturates, conversions)
{
   set_up(&program_convert);
   scene.uniforms.colour[0] = row->value;
   CHECK_DONE(scene_compute(&scene));
   CHECK_EQ((int32_t)scene_data(&scene)[0], row->as_signed);
   CHECK_EQ(scene_data(&scene)[1], row->as_unsigned);
}

TEST(every_workgroup_runs_once)
{
   set_up(&program_atomic_count);
   scene.compute.workgroup_size_x = 37;
   scene.compute.workgroup_count_x = 101;
   scene.compute.workgroup_count_y = 7;
   scene.compute.workgroup_count_z = 3;
   CHECK_DONE(scene_compute(&scene));
   CHECK_EQ(scene_data(&scene)[0], 37 * 101 * 7 * 3);
}

TEST(the_seed_chooses_the_order_of_warps)
{
   set_up(&program_store_id);
   scene.compute.workgroup_size_x = 4 * SCENE_THREADS;

   unsigned last_warps = 0;
   for (model_options.seed = 0; model_options.seed < 32; model_options.seed++) {
      CHECK_DONE(scene_compute(&scene));
      last_warps |= 1u << scene_data(&scene)[0] / SCENE_THREADS;
   }
   CHECK_EQ(last_warps, 0xf);
}

TEST(counters_follow_the_program)
{
   set_up(&program_increment);
   scene.compute.workgroup_count_x = 3;
   const struct model_outcome *outcome = scene_compute(&scene);
   CHECK_DONE(outcome);

   /* ISA.xml puts the shift on the SFU, and the additions and the move on the CVT unit. */
   const struct model_counters expected = {
      .warps = 3,
      .instructions = 3 * program_increment.count,
      .sfu = 3,
      .cvt = 3 * 3,
      .load_store = 3 * 2,
      .bytes_read = 3 * SCENE_THREADS * 4,
      .bytes_written = 3 * SCENE_THREADS * 4,
   };
   CHECK_BYTES(&outcome->counters, &expected, sizeof(expected));
}
