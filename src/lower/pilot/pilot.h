/* SPDX-License-Identifier: MIT */
/* Uniform work done once: how plan_pilot.c, build_pilot.c and lower_pilot.c work together. */

#pragma once

#include "src/lower/lower.h"

/* In an instruction's pass_flags. One that is not uniform has none of them. */
enum valk_role {
   /* Its value is the same for a whole draw or dispatch, and harmless to find if it is not used. */
   VALK_ROLE_UNIFORM = 1 << 0,

   /* Where its value is needed. It may be in both places, or in neither. */
   VALK_ROLE_IN_SHADER = 1 << 1,
   VALK_ROLE_IN_PILOT = 1 << 2,

   /* The pilot passes it to the shader. */
   VALK_ROLE_RESULT = 1 << 3,
};

struct valk_pilot_plan {
   /* The vec4s of uniform buffers that are copied for each. */
   struct valk_uniform_map shader_vec4s, pilot_vec4s;

   /* The pilot's other inputs. */
   struct valk_uniform_map pilot_words;

   uint32_t result_count;
};

/* Gives VALK_ROLE_UNIFORM to what has it. Returns whether that is anything but constants. */
bool valk_mark_uniform_work(nir_function_impl *impl, const struct valk_lowering *state);

/* algebra/gather_factors.c: an earlier step, which leaves more for a pilot. */
valk_pass_fn valk_gather_factors;

/* Gives every instruction its role. Returns false if the shader is best left as it is. */
bool valk_plan_pilot(nir_shader *nir, const struct valk_lowering *state,
                     struct valk_pilot_plan *plan);

/* For a shader whose instructions have their roles: by how many FMAs a thread gets faster. */
uint32_t valk_time_saved(nir_function_impl *impl);

/* Whether it is a modifier, a copy or an address's immediate once the shader has its sources. */
bool valk_is_free(const nir_alu_instr *alu);

/* How often a block is taken to run. */
uint32_t valk_weight_of(const nir_block *block);

/* Makes state->pilot and state->pilot_inputs. The results are stored in the shader's order. */
void valk_build_pilot(nir_shader *nir, struct valk_lowering *state,
                      const struct valk_pilot_plan *plan);

/* The word of `vec4s` that holds a component of a uniform load from a buffer, or -1. */
int valk_find_buffer_word(const struct valk_uniform_map *vec4s, const nir_intrinsic_instr *load,
                          unsigned component);

/* Of a uniform instruction: whether it is a load from a buffer whose offset a pilot must work out.
 */
static inline bool
valk_is_indexed_load(const nir_instr *instr)
{
   return instr->type == nir_instr_type_intrinsic &&
          nir_instr_as_intrinsic(instr)->intrinsic == nir_intrinsic_load_buffer_g57 &&
          !nir_src_is_const(nir_instr_as_intrinsic(instr)->src[1]);
}

/* A field of the descriptor that such a load goes through. */
static inline struct valk_uniform
valk_buffer_field(const nir_intrinsic_instr *load, struct g57_field field)
{
   const uint32_t handle = nir_src_as_uint(load->src[0]);
   return (struct valk_uniform){VALK_UNIFORM_TABLE, handle >> G57_HANDLE_TABLE_SHIFT,
                                .offset_B = handle % G57_MAX_TABLE_SLOTS * G57_DESCRIPTOR_SIZE_B +
                                            4 * field.word};
}

/* For a load from a uniform buffer: whether it may leave the shader if its offset is uniform. */
bool valk_is_pushable(const nir_intrinsic_instr *load, const struct valk_shader_key *key);

/* The vec4 that holds a component of such a load, whose offset is constant. */
struct valk_uniform valk_vec4_of(const nir_intrinsic_instr *load, unsigned component);
