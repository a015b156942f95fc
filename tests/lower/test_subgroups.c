/* SPDX-License-Identifier: MIT */
/* How many reads of other lanes each operation takes. tests/vulkan checks their results. */

#include "tests/lower/fixture.h"

static unsigned
count_reads(const struct shader *s)
{
   return count_intrinsics(s, nir_intrinsic_shuffle_xor) +
          count_intrinsics(s, nir_intrinsic_read_invocation);
}

/* Differs between lanes in a way that no other lane can work out. */
static nir_def *
own_word(struct shader *s)
{
   return nir_load_scratch(s->b, 1, 32, nir_imm_int(s->b, 0));
}

TEST(shuffles_move_only_words)
{
   struct shader *s = begin_shader();
   nir_use(s->b, nir_read_invocation(s->b, nir_u2u64(s->b, s->lane), s->group));
   CHECK_AFTER(s, valk_lower_shuffles,
               "%0 = read_invocation(unpack_64_2x32_split_x(u2u64(lane)), workgroup_id.x)\n"
               "%1 = read_invocation(unpack_64_2x32_split_y(u2u64(lane)), workgroup_id.x)\n"
               "use(pack_64_2x32_split(%0, %1))\n");
}

TEST(shuffles_by_a_uniform_xor_are_one_read)
{
   struct shader *s = begin_shader();
   nir_use(s->b, nir_shuffle(s->b, s->lane, nir_ixor(s->b, s->group, s->lane)));
   CHECK_AFTER(s, valk_lower_shuffles, "%0 = shuffle_xor(lane, workgroup_id.x)\nuse(%0)\n");
}

static const struct {
   const char *name;
   nir_op op;
   int operand;
   unsigned reads;
} indices[] = {
   {"up_by_1", nir_op_isub, 1, 4},   {"down_by_4", nir_op_iadd, 4, 2},
   {"down_by_8", nir_op_iadd, 8, 1}, {"last_of_eight", nir_op_ior, 7, 2},
   {"no_lane", nir_op_iadd, 16, 0},
};

TEST_EACH(shuffles_read_only_what_some_lane_wants, indices)
{
   struct shader *s = begin_shader();
   nir_def *index = nir_build_alu2(s->b, row->op, s->lane, nir_imm_int(s->b, row->operand));
   nir_use(s->b, nir_shuffle(s->b, own_word(s), index));
   run_pass(s, valk_lower_shuffles);
   CHECK_EQ(count_reads(s), row->reads);
}

TEST(shuffles_by_an_unknown_index_read_every_other_lane)
{
   struct shader *s = begin_shader();
   nir_use(s->b, nir_shuffle(s->b, own_word(s), nir_iadd(s->b, s->lane, s->group)));
   run_pass(s, valk_lower_shuffles);
   CHECK_EQ(count_reads(s), 15);
}

TEST(shuffles_take_a_promised_index_from_one_lane)
{
   struct shader *s = begin_shader();
   nir_use(s->b, nir_read_invocation(s->b, s->group, s->lane));
   CHECK_AFTER(s, valk_lower_shuffles,
               "%0 = ballot(1)\n"
               "%1 = read_invocation(lane, uclz(bitfield_reverse(%0)))\n"
               "%2 = read_invocation(workgroup_id.x, %1)\n"
               "use(%2)\n");
}

TEST(reductions_in_a_full_warp_are_four_exchanges)
{
   struct shader *s = begin_shader();
   nir_use(s->b, nir_reduce(s->b, s->lane, .reduction_op = nir_op_iadd));
   run_pass(s, valk_lower_reductions);
   CHECK_EQ(count_reads(s), 4);
   CHECK_EQ(count_intrinsics(s, nir_intrinsic_ballot), 0);
}

TEST(reductions_in_a_divergent_branch_look_for_inactive_lanes)
{
   struct shader *s = begin_shader();
   nir_push_if(s->b, nir_ult(s->b, s->lane, s->group));
   nir_use(s->b, nir_reduce(s->b, s->lane, .reduction_op = nir_op_iadd));
   nir_pop_if(s->b, NULL);
   run_pass(s, valk_lower_reductions);
   CHECK_EQ(count_reads(s), 5);
   CHECK_EQ(count_intrinsics(s, nir_intrinsic_ballot), 1);
}
