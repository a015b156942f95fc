/* SPDX-License-Identifier: MIT */
/* The passes from NIR's variable modes to the G57's address spaces. docs/memory-modes.md follows
 * each mode through them, and subprojects/packagefiles/mesa-g57-intrinsics.patch declares the
 * intrinsics that they end in.
 */

#pragma once

#include <valk/valk.h>

#include "compiler/nir/nir_builder.h"
#include "src/abi/interface.h"

/* A pointer into a buffer is a descriptor's handle and an offset. */
#define VALK_BUFFER_ADDRESS_FORMAT nir_address_format_32bit_index_offset

/* An access to a storage buffer with this flag behaves as under robustBufferAccess2. */
#define VALK_ACCESS_CHECKED ((enum gl_access_qualifier)(1 << 24))

/* What passes from a vertex shader to a fragment shader, by location. */
struct valk_varyings {
   /* A bit for each location. The fragment shader loads all of the first kind that lie in one
    * vector at once. Those of the second have a word at the end of each of several vectors.
    */
   uint64_t loaded_together, scattered;

   uint8_t components[VARYING_SLOT_MAX];          /* a mask; these lie side by side, a word each */
   uint8_t without_perspective[VARYING_SLOT_MAX]; /* a mask */
   uint16_t offset_B[VARYING_SLOT_MAX];
   uint32_t size_B;

   /* A bit for each location from VARYING_SLOT_VAR0 whose components are half floats instead. */
   uint32_t halves;

   /* The built-ins are not among those, but follow them: see src/abi/varyings.h. */
   bool builtins_follow;
};

struct valk_lowering {
   const struct valk_shader_key *key;
   bool no_merging;
   bool no_descriptor_words;
   bool allows_pilot;

   /* How much of the FAU the shader may take. */
   uint32_t fau_words;

   /* For a fragment shader: how many the vertex shader writes. */
   unsigned clip_distances;

   /* A fragment shader lays these out. A vertex shader is given them if it is linked to one, and
    * otherwise keeps all that it writes.
    */
   struct valk_varyings varyings;
   bool is_linked;

   /* The shader's own stage. NIR takes one that writes records for a compute shader. */
   gl_shader_stage stage;
   bool writes_records;

   /* All the shaders of a ray pipeline, or NULL if a ray stage is compiled alone. */
   const struct valk_ray_pipeline *ray_pipeline;

   /* Of such a kernel. A dynamic stack takes the rest of the launch's arrays_B instead. */
   bool has_stack, has_dynamic_stack;
   uint32_t stack_B;

   /* What the passes find. The masks have a bit for each resource table. */
   bool chooses_layer, chooses_viewport;
   bool checks_attributes, has_applied_all_rules;
   uint32_t table_mask;
   uint32_t buffer_table_mask;
   struct valk_uniform_map uniforms;
   struct valk_demands demands;

   /* The arithmetic that was taken out, or NULL. The shader owns it. Its FAU is not yet packed. */
   nir_shader *pilot;
   struct valk_uniform_map pilot_inputs;

   /* Why the shader cannot be compiled. No pass may run once one has set this. */
   enum valk_status status;
   const char *rule;
   char cause[256];
};

void valk_refuse(struct valk_lowering *state, enum valk_status status, const char *rule,
                 const char *format, ...) PRINTFLIKE(4, 5);

/* Returns whether it changed the shader. */
typedef bool valk_pass_fn(nir_shader *nir, struct valk_lowering *state);

struct valk_pass {
   const char *name;
   const char *summary;
   valk_pass_fn *run;
};

/* In order. An entry with no name ends the list. */
extern const struct valk_pass valk_passes[];

valk_pass_fn valk_check_interface, valk_lower_coherence, valk_lower_variables,
   valk_lower_image_queries, valk_lower_mirrored_offsets, valk_lower_image_bounds,
   valk_lower_descriptors, valk_lower_derefs, valk_lower_system_values, valk_fold_workgroup,
   valk_optimize, valk_merge_accesses, valk_lower_push_constants, valk_split_accesses,
   valk_lower_buffers, valk_lower_segments, valk_lower_subgroups, valk_lower_arithmetic,
   valk_lower_pilot, valk_pack_uniforms, valk_fold_immediates, valk_check_lowered,
   valk_describe_workload, valk_lower_large_arrays;

valk_pass_fn valk_clamp_offsets, valk_simplify_indices, valk_lower_float_atomics;

valk_pass_fn valk_select_from_tables, valk_lower_shuffles, valk_lower_reductions;

/* Runs after every pass that makes arithmetic on doubles, and before the workload is weighed. */
valk_pass_fn valk_lower_doubles;

/* These do nothing outside their stage. */
valk_pass_fn valk_lower_io, valk_lower_input_attachments, valk_lower_fragment_values,
   valk_lower_clipping, valk_lower_fragment_outputs, valk_lower_blending, valk_lower_vertex_outputs,
   valk_lower_attributes, valk_pack_varyings, valk_lower_termination;

valk_pass_fn valk_lower_records, valk_lower_matrices, valk_lower_ray_queries;

valk_pass_fn valk_join_ray_stages, valk_place_ray_stack;

/* Whether the shader can run only as a compute job that writes records. */
bool valk_needs_records(nir_shader *nir);

nir_shader *valk_build_copy_shader(const struct valk_copy_key *key,
                                   const nir_shader_compiler_options *options);

/* A fragment shader whose outputs are what a main part has handed over. */
nir_shader *valk_build_epilog(const struct valk_handover *handover);

/* All the passes that state->pilot needs, with a state of its own. */
void valk_finish_pilot(nir_shader *pilot, struct valk_lowering *own);

/* Whether it loads push constants, system values or a descriptor that is known at recording. */
bool valk_is_driver_word(const nir_intrinsic_instr *intr);
struct valk_uniform valk_driver_word(const nir_intrinsic_instr *intr, unsigned component);

/* The first part of valk_lower_variables, which needs no key and may be run ahead of all passes. */
void valk_promote_variables(nir_shader *nir);

bool valk_is_derivative(const nir_intrinsic_instr *intr);

/* What CLPER can do is read_invocation, quad_broadcast and shuffle_xor, with a uniform index. This
 * builds one of them, as `op` says, for each word of a scalar.
 */
nir_def *valk_read_lane(nir_builder *b, nir_intrinsic_op op, nir_def *value, nir_def *index);
bool valk_is_lane_read(const nir_intrinsic_instr *intr);

/* The back end must see which point an input is interpolated at. So before a pass that makes phis,
 * this gives each load a point in its own block.
 */
void valk_separate_points(nir_shader *nir);

/* Copy propagation, constant folding and the removal of what is dead or repeated, once each. */
bool valk_tidy(nir_shader *nir);

/* May move all that the shader owns, so no pointer into it may be kept. */
void valk_compact(nir_shader *nir);
bool valk_scalarize(nir_shader *nir);

/* The rules of nir_opt_algebraic that look at one instruction: see shallow_rules.py. */
bool valk_apply_shallow_rules(nir_shader *nir);

#define valk_system_value(b, components, member) \
   nir_load_sysval_g57(b, components, 32, .base = offsetof(struct valk_system_values, member))
