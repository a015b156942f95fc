/* SPDX-License-Identifier: MIT */
/*
 * One shader of a ray pipeline, before it is placed in the kernel.
 *
 * Shaders that never saw each other's types share payloads and attributes. So each such variable
 * becomes an array of words, with a word for each scalar and two for one of 64 bits. Only the
 * kernel decides where the words are: in registers, or on the stack.
 */

#pragma once

#include "src/lower/lower.h"
#include "src/lower/ray_stages/ray_pipeline.h"

/* The hardware moves this much of scratch at once. */
#define VALK_FRAME_ALIGNMENT_B G57_MAX_ACCESS_B

/* Of outgoing and incoming words, as of the variables that they were. */
#define VALK_CALL_DATA_MODES (nir_var_shader_temp | nir_var_shader_call_data)

/* What an array of words is, as its variable's location. */
enum valk_words {
   VALK_WORDS_OUTGOING, /* on the stack, its driver_location is its offset in the frame */
   VALK_WORDS_INCOMING,
   VALK_WORDS_ATTRIBUTES,

   /* What a report changes for its intersection shader: RayTmax, and whether the ray has ended. */
   VALK_WORDS_DISTANCE,
   VALK_WORDS_HAS_ENDED,
};

/* A caller's frame ends with this. */
struct valk_frame_link {
   uint32_t data_offset_B;
   uint32_t resume;
};

struct valk_ray_stage {
   nir_shader *nir;
   unsigned instructions, traces, calls;
   unsigned attribute_words;

   /* Its call data is too large for registers, or is indexed. */
   bool needs_data_on_stack;

   /* Its frame holds private arrays, any outgoing data, what lives across calls, and the link. */
   uint32_t frame_B;

   /* Once it is split: what runs after each call. `nir` then ends at the first. */
   nir_shader **resumes;
   uint32_t resume_count;

   /* In the kernel. */
   uint32_t first_resume, constants_offset_B;
};

/* words.c */

nir_variable *valk_create_words(nir_shader *nir, enum valk_words kind, unsigned count);

/* Removes `variable`, and moves its accesses and the calls that pass it to a new array. */
nir_variable *valk_turn_into_words(nir_shader *nir, nir_variable *variable, enum valk_words kind);

/* The same for each variable of a mode that is not such an array yet. */
void valk_turn_mode_into_words(nir_shader *nir, nir_variable_mode mode, enum valk_words kind);

static inline bool
valk_is_words(const nir_variable *variable)
{
   return (variable->data.mode & (VALK_CALL_DATA_MODES | nir_var_ray_hit_attrib)) &&
          variable->data.how_declared == nir_var_hidden;
}

/* Where a trace or a call of a callable has its data, and NULL for any other intrinsic. */
nir_src *valk_call_data_src(nir_intrinsic_instr *intr);

/* The storage classes. These run once copies are loads and stores. */
void valk_lower_outgoing_data(nir_shader *nir);
void valk_lower_incoming_data(nir_shader *nir);
void valk_lower_hit_attributes(nir_shader *nir);
void valk_lower_shader_record(nir_shader *nir);

/* prepare_stage.c */

/* Leaves no private variable and no jump out of the shader. A refusal goes to `state`. */
struct valk_ray_stage valk_prepare_ray_stage(nir_shader *nir, struct valk_lowering *state);
void valk_put_data_on_stack(struct valk_ray_stage *stage);
void valk_lower_halts(nir_shader *nir);

/* split_stage.c: the outgoing data must be on the stack. */
void valk_split_ray_stage(struct valk_ray_stage *stage);

/* builtins.c: whether it reads a built-in that a later call would change. */
bool valk_is_ray_builtin(const nir_intrinsic_instr *intr);

/* stand_ins.c: the smallest pipeline that can run a copy of `nir`. */
struct valk_ray_pipeline *valk_surround_ray_stage(const nir_shader *nir, void *mem_ctx);
