/* SPDX-License-Identifier: MIT */
/*
 * The G57 has two operations across a warp: WMASK, a ballot, and CLPER, which gives each lane a
 * word of any other. NIR builds the rest from ballots and shuffles, and this makes those one word
 * wide.
 */

#include "src/lower/lower.h"

static nir_def *
shuffle_words(nir_builder *b, nir_def *value, nir_def *lane)
{
   switch (value->bit_size) {
   case 1:
      return nir_i2b(b, nir_shuffle(b, nir_b2i32(b, value), lane));
   case 64: {
      nir_def *low = nir_shuffle(b, nir_unpack_64_2x32_split_x(b, value), lane);
      nir_def *high = nir_shuffle(b, nir_unpack_64_2x32_split_y(b, value), lane);
      return nir_pack_64_2x32_split(b, low, high);
   }
   default:
      return nir_u2uN(b, nir_shuffle(b, nir_u2u32(b, value), lane), value->bit_size);
   }
}

static bool
lower_intrinsic(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   b->cursor = nir_before_instr(&intr->instr);
   nir_def *result;

   switch (intr->intrinsic) {
   case nir_intrinsic_vote_any:
      result = nir_ine_imm(b, nir_ballot(b, 1, 32, intr->src[0].ssa), 0);
      break;
   case nir_intrinsic_vote_all:
      result = nir_ieq_imm(b, nir_ballot(b, 1, 32, nir_inot(b, intr->src[0].ssa)), 0);
      break;
   case nir_intrinsic_read_invocation:
   case nir_intrinsic_shuffle: {
      nir_def *channels[NIR_MAX_VEC_COMPONENTS];
      for (unsigned c = 0; c < intr->def.num_components; c++)
         channels[c] =
            shuffle_words(b, nir_channel(b, intr->src[0].ssa, c), nir_u2u32(b, intr->src[1].ssa));
      result = nir_vec(b, channels, intr->def.num_components);
      break;
   }
   case nir_intrinsic_as_uniform:
      result = intr->src[0].ssa;
      break;
   default:
      return false;
   }

   nir_def_replace(&intr->def, result);
   return true;
}

bool
valk_lower_subgroups(nir_shader *nir, struct valk_lowering *state)
{
   static const nir_lower_subgroups_options options = {
      .subgroup_size = G57_WARP_SIZE,
      .ballot_bit_size = 32,
      .ballot_components = 1,
      .lower_to_scalar = true,
      .lower_vote_eq = true,
      .lower_vote_bool_eq = true,
      .lower_first_invocation_to_ballot = true,
      .lower_read_first_invocation = true,
      .lower_subgroup_masks = true,
      .lower_relative_shuffle = true,
      .lower_quad = true,
      .lower_quad_broadcast_dynamic = true,
      .lower_quad_vote = true,
      .lower_elect = true,
      .lower_rotate_to_shuffle = true,
      .lower_rotate_clustered_to_shuffle = true,
      .lower_inverse_ballot = true,
      .lower_reduce = true,
      .lower_boolean_reduce = true,
   };

   bool progress = false;
   NIR_PASS(progress, nir, nir_lower_subgroups, &options);
   return nir_shader_intrinsics_pass(nir, lower_intrinsic, nir_metadata_control_flow, NULL) ||
          progress;
}
