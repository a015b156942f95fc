/* SPDX-License-Identifier: MIT */
/* lower_buffers.c. Handle 0x1000000 is slot 0 of set 0, whose address is system value 36. */

#include "tests/lower/fixture.h"

static void
load_ubo(struct shader *s, nir_def *handle, nir_def *offset)
{
   nir_use(s->b, nir_load_ubo(s->b, 2, 32, handle, offset, .range = UINT32_MAX));
}

TEST(buffers_load_through_a_known_handle)
{
   struct shader *s = begin_shader();
   load_ubo(s, handle_of(s, ONE_BUFFER), s->lane);
   nir_use(s->b, nir_load_ssbo(s->b, 4, 16, handle_of(s, FOUR_BUFFERS), s->lane));
   CHECK_AFTER(s, valk_lower_buffers,
               "%0 = load_buffer_g57.2x32(0x1000000, lane)\n"
               "use(%0)\n"
               "%1 = load_buffer_g57.4x16(0x1000001, lane)\n"
               "use(%1)\n");
}

TEST(buffers_load_through_a_handle_that_a_warp_agrees_on)
{
   struct shader *s = begin_shader();
   load_ubo(s, nir_iadd(s->b, handle_of(s, FOUR_BUFFERS), s->group), s->lane);
   CHECK_AFTER(s, valk_lower_buffers,
               "%0 = load_buffer_g57.2x32(iadd(0x1000001, workgroup_id.x), lane)\n"
               "use(%0)\n");
}

TEST(buffers_load_by_address_where_lanes_differ)
{
   struct shader *s = begin_shader();
   s->state.buffer_table_mask = BITFIELD_BIT(VALK_SET_TABLE(0));
   load_ubo(s, s->lane, nir_imm_int(s->b, 8));
   CHECK_AFTER(
      s, valk_lower_buffers,
      "%0 = load_global_g57.2x32(pack_64_2x32_split(iadd(descriptor_g57[8](sysval_g57[36], iand(lane, 0xffffff)), 8), 0))\n"
      "use(%0)\n");
}

TEST(buffers_follow_a_variable_pointer_into_either_table)
{
   struct shader *s = begin_shader();
   s->state.buffer_table_mask = BITFIELD_BIT(VALK_DRIVER_TABLE) | BITFIELD_BIT(VALK_SET_TABLE(0));
   nir_use(s->b, nir_get_ssbo_size(s->b, s->lane));
   CHECK_AFTER(
      s, valk_lower_buffers,
      "use(descriptor_g57[4](bcsel(ieq(ushr(lane, 24), 1), sysval_g57[36], sysval_g57[32]), iand(lane, 0xffffff)))\n");
}

TEST(buffers_are_written_by_address)
{
   struct shader *s = begin_shader();
   nir_store_ssbo(s->b, s->group, handle_of(s, FOUR_BUFFERS), s->lane);
   nir_ssbo_atomic_swap(s->b, 32, handle_of(s, ONE_BUFFER), s->lane, nir_imm_int(s->b, 5),
                        nir_imm_int(s->b, 6), .atomic_op = nir_atomic_op_cmpxchg);
   CHECK_AFTER(
      s, valk_lower_buffers,
      "store_global_g57.1x32(workgroup_id.x, pack_64_2x32_split(iadd(descriptor_g57[8](sysval_g57[36], 1), lane), 0))\n"
      "%0 = global_atomic_swap_g57.1x32(pack_64_2x32_split(iadd(descriptor_g57[8](sysval_g57[36], 0), lane), 0), 5, 6)\n");
}

/* The check subtracts from the size, where adding to the offset could wrap. */
TEST(buffers_guard_a_robust_store_and_leave_loads_to_the_hardware)
{
   struct shader *s = begin_shader();
   s->key.storage_buffers = VALK_ROBUST_1;
   nir_def *value = nir_load_ssbo(s->b, 2, 32, handle_of(s, ONE_BUFFER), s->lane);
   nir_store_ssbo(s->b, value, handle_of(s, ONE_BUFFER), s->lane);
   CHECK_AFTER(
      s, valk_lower_buffers,
      "%0 = load_buffer_g57.2x32(0x1000000, lane)\n"
      "if ult(lane, usub_sat(descriptor_g57[4](sysval_g57[36], 0), 7))\n"
      "  store_global_g57.2x32(%0, pack_64_2x32_split(iadd(descriptor_g57[8](sysval_g57[36], 0), lane), 0))\n");
}

TEST(buffers_give_zero_for_an_atomic_on_a_null_descriptor)
{
   struct shader *s = begin_shader();
   s->key.null_descriptors = true;
   nir_use(s->b, nir_ssbo_atomic(s->b, 32, handle_of(s, ONE_BUFFER), s->lane, s->group,
                                 .atomic_op = nir_atomic_op_iadd));
   CHECK_AFTER(
      s, valk_lower_buffers,
      "if ult(lane, usub_sat(descriptor_g57[4](sysval_g57[36], 0), 3))\n"
      "  %0 = global_atomic_g57.1x32(pack_64_2x32_split(iadd(descriptor_g57[8](sysval_g57[36], 0), lane), 0), workgroup_id.x)\n"
      "%1 = phi(%0, 0)\n"
      "use(%1)\n");
}

TEST(buffers_read_an_inline_block_as_words_of_its_table)
{
   struct shader *s = begin_shader();
   load_ubo(s, handle_of(s, INLINE_BLOCK), nir_imm_int(s->b, 8));
   load_ubo(s, handle_of(s, INLINE_BLOCK), s->lane);
   CHECK_AFTER(
      s, valk_lower_buffers,
      "use(vec2(descriptor_g57[40](sysval_g57[36], 5), descriptor_g57[44](sysval_g57[36], 5)))\n"
      "%0 = load_buffer_g57.2x32(0x1000005, lane)\n"
      "use(%0)\n");
}

TEST(buffers_keep_a_late_descriptor_out_of_the_fau)
{
   struct shader *s = begin_shader();
   nir_store_ssbo(s->b, s->group, handle_of(s, LATE_BUFFER), s->lane);
   run_pass(s, valk_lower_buffers);
   CHECK_EQ(nir_intrinsic_table_g57(only_intrinsic(s, nir_intrinsic_load_descriptor_g57)), -1);
}

TEST(buffers_carry_what_is_known_of_an_access)
{
   struct shader *s = begin_shader();
   nir_def *value = nir_load_ubo(s->b, 2, 32, handle_of(s, ONE_BUFFER), s->lane, .align_mul = 16,
                                 .align_offset = 8, .range_base = 32, .range = 64);
   nir_store_ssbo(s->b, value, handle_of(s, FOUR_BUFFERS), s->lane, .access = ACCESS_COHERENT,
                  .align_mul = 8);
   run_pass(s, valk_lower_buffers);

   const nir_intrinsic_instr *load = only_intrinsic(s, nir_intrinsic_load_buffer_g57);
   CHECK_EQ(nir_intrinsic_memory_modes(load), nir_var_mem_ubo);
   CHECK_EQ(nir_intrinsic_align_mul(load), 16);
   CHECK_EQ(nir_intrinsic_align_offset(load), 8);
   CHECK_EQ(nir_intrinsic_range_base(load), 32);
   CHECK_EQ(nir_intrinsic_range(load), 64);
   CHECK_EQ(nir_intrinsic_access(load), ACCESS_CAN_REORDER);
   CHECK_EQ(nir_intrinsic_memory_scope(load), SCOPE_INVOCATION);

   const nir_intrinsic_instr *store = only_intrinsic(s, nir_intrinsic_store_global_g57);
   CHECK_EQ(nir_intrinsic_write_mask(store), 0x3);
   CHECK_EQ(nir_intrinsic_align(store), 8);
   CHECK_EQ(nir_intrinsic_access(store), ACCESS_COHERENT);
   CHECK_EQ(nir_intrinsic_memory_scope(store), SCOPE_DEVICE);
}

TEST(buffers_leave_other_memory_alone)
{
   struct shader *s = begin_shader();
   nir_store_shared(s->b, s->group, s->lane);
   CHECK_UNCHANGED(s, valk_lower_buffers);
}
