/* SPDX-License-Identifier: MIT */
/*
 * What the passes of inputs and outputs share. Once lower_io.c has run, each is one of NIR's own
 * intrinsics, of words, that names its location in its semantics and has an offset of zero.
 */

#pragma once

#include "src/lower/lower.h"

/* The value that a shader leaves in each component of each location, or NULL. */
struct valk_outputs {
   nir_def *at[VARYING_SLOT_MAX][4];
   nir_def *second_source[4]; /* of dual-source blending */
   nir_alu_type types[VARYING_SLOT_MAX];
};

/* Removes the stores of outputs, and returns a builder at the end of the shader. */
nir_builder valk_take_outputs(nir_shader *nir, struct valk_outputs *outputs);

/* A bit for each component that is not NULL. */
unsigned valk_written_components(nir_def *const components[4]);

/* Zero stands for what is missing, and `last` for a missing fourth component. */
nir_def *valk_fill_vec4(nir_builder *b, nir_def *const components[4], nir_def *last);

nir_intrinsic_instr *valk_store_output(nir_builder *b, unsigned location, nir_def *value,
                                       nir_alu_type type);

/* handover.c: leaves the outputs in registers for the next part. */
void valk_hand_over(nir_builder *b, struct valk_outputs *outputs);

/* ATEST, and a ZS_EMIT if there is a depth or a stencil value. Each of the three may be NULL. */
void valk_run_tests(nir_builder *b, nir_def *alpha, nir_def *depth, nir_def *stencil);

/* lower_fragment_outputs.c. `written` may be NULL, and so may the result. */
nir_def *valk_depth_to_test(nir_builder *b, const struct valk_fragment_key *key, nir_def *written);

/* lines.c. Vulkan has no use of its own for these locations. */
#define VALK_RULER_LOCATION     VARYING_SLOT_TEX0
#define VALK_LINE_ENDS_LOCATION VARYING_SLOT_TEX1
nir_def *valk_stippled_samples(nir_builder *b, bool is_multisampled);
nir_def *valk_smooth_coverage(nir_builder *b);

static inline bool
valk_drops_samples(const struct valk_lowering *state)
{
   return state->clip_distances > 0 || state->key->fragment.stipples_lines;
}

/* The hardware's early tests would come before the shader clips or clamps: see lower_clipping.c. */
static inline bool
valk_tests_after_clipping(const nir_shader *nir, const struct valk_lowering *state)
{
   return nir->info.fs.early_fragment_tests &&
          (valk_drops_samples(state) || state->key->fragment.clamps_depth);
}

/* The components of its location from the first that is used of a load to the last. */
unsigned valk_used_span(nir_intrinsic_instr *load);

/* Replaces a load by `value`, which starts at component `first` of the location. `rest` has the
 * location's other components, and may be NULL if those are not used.
 */
void valk_replace_load(nir_builder *b, nir_intrinsic_instr *load, nir_def *value, unsigned first,
                       nir_def *rest);

/* lower_vertex_outputs.c. A transform is the scales in X and Y, and then the offsets. `index` may
 * be NULL for the first viewport.
 */
nir_def *valk_viewport_transform(nir_builder *b, nir_def *index);

/* varyings.c. The first is the location of each built-in varying. */
extern const gl_varying_slot valk_builtin_locations[VALK_BUILTIN_VARYINGS];

/* An enum valk_builtin_varying, or -1. */
int valk_builtin_at(unsigned location);

/* Gives the components in state->varyings their offsets, and keeps its halves if they save room. */
void valk_place_varyings(struct valk_lowering *state);
unsigned valk_varying_offset_B(const struct valk_varyings *varyings, unsigned location,
                               unsigned component);

static inline unsigned
valk_varying_size_B(const struct valk_varyings *varyings, unsigned location)
{
   return location >= VARYING_SLOT_VAR0 && (varyings->halves >> (location - VARYING_SLOT_VAR0) & 1)
             ? 2
             : 4;
}

static inline unsigned
valk_location(const nir_intrinsic_instr *intr)
{
   return nir_intrinsic_io_semantics(intr).location;
}

static inline bool
valk_is_input_load(const nir_intrinsic_instr *intr)
{
   return intr->intrinsic == nir_intrinsic_load_input ||
          intr->intrinsic == nir_intrinsic_load_interpolated_input;
}

static inline bool
valk_is_varying(unsigned location)
{
   return location >= VARYING_SLOT_VAR0 || valk_builtin_at(location) >= 0;
}
