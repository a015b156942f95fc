/* SPDX-License-Identifier: MIT */
/* lower_coherence.c, merge_accesses.c, split_accesses.c, lower_segments.c and fold_immediates.c. */

#include "tests/lower/fixture.h"

static nir_def *
record_offset(struct shader *s, unsigned member_B)
{
   return nir_iadd_imm(s->b, nir_ishl_imm(s->b, s->lane, 5), member_B);
}

static void
load_member(struct shader *s, unsigned member_B, enum gl_access_qualifier access)
{
   nir_use(s->b, nir_load_ssbo(s->b, 1, 32, handle_of(s, ONE_BUFFER), record_offset(s, member_B),
                               .access = access));
}

static void
store_member(struct shader *s, unsigned member_B, unsigned bits)
{
   nir_store_ssbo(s->b, nir_imm_intN_t(s->b, member_B, bits), handle_of(s, ONE_BUFFER),
                  record_offset(s, member_B));
}

TEST(coherence_pins_only_coherent_accesses)
{
   struct shader *s = begin_shader();
   load_member(s, 0, ACCESS_COHERENT);
   load_member(s, 4, 0);
   CHECK_AFTER(s, valk_lower_coherence,
               "%0 = load_ssbo.1x32.volatile(0x1000000, ishl(lane, 5))\n"
               "use(%0)\n"
               "%1 = load_ssbo.1x32(0x1000000, iadd(ishl(lane, 5), 4))\n"
               "use(%1)\n");
}

static const struct {
   const char *name;
   nir_variable_mode acquired;
   bool is_free;
} barriers[] = {{"shared", nir_var_mem_shared, true}, {"buffer", nir_var_mem_ssbo, false}};

TEST_EACH(coherence_frees_an_unwritten_buffer_unless_a_barrier_is_for_it, barriers)
{
   struct shader *s = begin_shader();
   nir_def *pointer = nir_vec2(s->b, handle_of(s, ONE_BUFFER), s->lane);
   nir_scoped_memory_barrier(s->b, SCOPE_DEVICE, NIR_MEMORY_ACQUIRE, row->acquired);
   nir_deref_instr *word =
      nir_build_deref_cast(s->b, pointer, nir_var_mem_ssbo, glsl_uint_type(), 0);
   nir_use(s->b, nir_load_deref(s->b, word));
   run_pass(s, valk_lower_coherence);
   CHECK_EQ(nir_intrinsic_can_reorder(only_intrinsic(s, nir_intrinsic_load_deref)), row->is_free);
}

TEST(merge_joins_up_to_16_bytes)
{
   struct shader *s = begin_shader();
   for (unsigned member_B = 0; member_B < 20; member_B += 4)
      store_member(s, member_B, 32);
   CHECK_AFTER(s, valk_merge_accesses,
               "store_ssbo.4x32(0:4:8:12, 0x1000000, ishl(lane, 5))\n"
               "store_ssbo.1x32(16, 0x1000000, iadd(ishl(lane, 5), 16))\n");
}

TEST(merge_loads_across_a_hole)
{
   struct shader *s = begin_shader();
   load_member(s, 0, 0);
   load_member(s, 8, 0);
   CHECK_AFTER(s, valk_merge_accesses,
               "%0 = load_ssbo.3x32(0x1000000, ishl(lane, 5))\n"
               "use(%0.x)\n"
               "use(%0.z)\n");
}

TEST(merge_never_stores_to_a_hole)
{
   struct shader *s = begin_shader();
   store_member(s, 0, 8);
   store_member(s, 2, 8);
   CHECK_UNCHANGED(s, valk_merge_accesses);
}

TEST(merge_keeps_volatile_accesses_apart)
{
   struct shader *s = begin_shader();
   load_member(s, 0, ACCESS_VOLATILE);
   load_member(s, 4, ACCESS_VOLATILE);
   CHECK_UNCHANGED(s, valk_merge_accesses);
}

TEST(merge_stops_at_a_store_that_may_alias)
{
   struct shader *s = begin_shader();
   load_member(s, 0, 0);
   nir_store_ssbo(s->b, s->lane, handle_of(s, FOUR_BUFFERS), s->group);
   load_member(s, 4, 0);
   CHECK_UNCHANGED(s, valk_merge_accesses);
}

TEST(merge_lets_each_access_fail_alone_under_robustness2)
{
   struct shader *s = begin_shader();
   s->key.storage_buffers = VALK_ROBUST_2;
   store_member(s, 0, 32);
   store_member(s, 4, 32);
   CHECK_UNCHANGED(s, valk_merge_accesses);
}

TEST(merge_can_be_switched_off)
{
   struct shader *s = begin_shader();
   s->state.no_merging = true;
   load_member(s, 0, 0);
   load_member(s, 4, 0);
   CHECK_UNCHANGED(s, valk_merge_accesses);
}

TEST(split_cuts_at_16_bytes)
{
   struct shader *s = begin_shader();
   nir_store_shared(s->b, nir_imm_zero(s->b, 3, 64), s->lane);
   CHECK_AFTER(s, valk_split_accesses,
               "store_shared.4x32(0:0:0:0, lane)\n"
               "store_shared.2x32(0:0, iadd(lane, 16))\n");
}

TEST(split_leaves_no_hole_in_a_write_mask)
{
   struct shader *s = begin_shader();
   nir_store_shared(s->b, nir_u2u8(s->b, nir_imm_ivec4(s->b, 1, 2, 3, 4)), s->lane,
                    .write_mask = 0xd);
   CHECK_AFTER(s, valk_split_accesses,
               "store_shared.1x8(1, lane)\n"
               "store_shared.1x16(1027, iadd(lane, 2))\n");
}

TEST(split_keeps_scratch_within_its_boundaries)
{
   struct shader *s = begin_shader();
   nir_store_scratch(s->b, nir_imm_ivec4(s->b, 1, 2, 3, 4), s->lane, .align_mul = 16,
                     .align_offset = 12);
   CHECK_AFTER(s, valk_split_accesses,
               "store_scratch.1x32(1, lane)\n"
               "store_scratch.3x32(2:3:4, iadd(lane, 4))\n");
}

TEST(split_leaves_an_unaligned_vector_whole)
{
   struct shader *s = begin_shader();
   nir_store_shared(s->b, nir_imm_ivec4(s->b, 1, 2, 3, 4), s->lane, .align_mul = 4);
   CHECK_UNCHANGED(s, valk_split_accesses);
}

TEST(segments_take_each_mode_to_its_space)
{
   struct shader *s = begin_shader();
   nir_def *pointer = nir_pack_64_2x32_split(s->b, s->lane, s->group);
   nir_def *value = nir_load_global(s->b, pointer, 4, 1, 32);
   nir_store_scratch(s->b, value, s->lane);
   nir_shared_atomic(s->b, 32, s->lane, value, .base = 8, .atomic_op = nir_atomic_op_umax);
   CHECK_AFTER(
      s, valk_lower_segments,
      "%0 = load_global_g57.1x32(pack_64_2x32_split(unpack_64_2x32_split_x(pack_64_2x32_split(lane, workgroup_id.x)), 0))\n"
      "store_scratch_g57.1x32(%0, lane)\n"
      "%1 = shared_atomic_g57.1x32(iadd(lane, 8), %0)\n");

   const nir_intrinsic_instr *atomic = only_intrinsic(s, nir_intrinsic_shared_atomic_g57);
   CHECK_EQ(nir_intrinsic_atomic_op(atomic), nir_atomic_op_umax);
   CHECK_EQ(nir_intrinsic_memory_scope(atomic), SCOPE_WORKGROUP);
}

static void
store_global(struct shader *s, nir_def *address)
{
   nir_store_global_g57(s->b, s->lane, valk_widen_address(s->b, address));
}

TEST(immediates_gather_the_constants_of_a_global_address)
{
   struct shader *s = begin_shader();
   store_global(s, nir_iadd(s->b, nir_iadd_imm(s->b, s->group, 64), record_offset(s, 4)));
   CHECK_AFTER(
      s, valk_fold_immediates,
      "store_global_g57.1x32[68](lane, pack_64_2x32_split(iadd(workgroup_id.x, ishl(lane, 5)), 0))\n");
}

TEST(immediates_have_16_signed_bits)
{
   struct shader *s = begin_shader();
   store_global(s, nir_iadd_imm(s->b, s->group, INT16_MAX));
   store_global(s, nir_iadd_imm(s->b, s->group, INT16_MAX + 1));
   CHECK_AFTER(s, valk_fold_immediates,
               "store_global_g57.1x32[32767](lane, pack_64_2x32_split(workgroup_id.x, 0))\n"
               "store_global_g57.1x32(lane, pack_64_2x32_split(iadd(workgroup_id.x, 32768), 0))\n");
}

TEST(immediates_leave_a_shared_offset_that_may_wrap)
{
   struct shader *s = begin_shader();
   s->b->shader->info.shared_size = 1024;
   nir_store_shared_g57(s->b, s->lane, record_offset(s, 4));
   nir_store_shared_g57(s->b, s->lane, nir_iadd_imm(s->b, nir_ineg(s->b, s->lane), 64));
   CHECK_AFTER(s, valk_fold_immediates,
               "store_shared_g57.1x32[4](lane, ishl(lane, 5))\n"
               "store_shared_g57.1x32(lane, iadd(ineg(lane), 64))\n");
}
