/* SPDX-License-Identifier: MIT */
/*
 * A ray pipeline's kernel while it is built. It has one of two shapes.
 *
 * In a flat kernel each call is replaced by every shader that it could reach. Payloads are then
 * registers and frames have fixed places, so the code is what a ray query's would be. Where that
 * would take too many copies, the shaders are split at their calls, and a loop runs the parts: see
 * build_loop.c. Any-hit and intersection shaders call nothing, and are always inside the traversal.
 */

#pragma once

#include "src/lower/ray_stages/stage.h"
#include "src/lower/rays/traversal.h"
#include "util/u_dynarray.h"

#define valk_launch_value(b, components, member) valk_system_value(b, components, launch.member)

/* One case of a switch on an id. */
struct valk_choice {
   uint64_t id;
   uint32_t index;
};

/* Arrays of struct valk_choice. The last two index the candidate groups, and the others the stages.
 */
enum valk_choice_list {
   VALK_RAY_GENERATION_SHADERS,
   VALK_CLOSEST_HIT_SHADERS,
   VALK_MISS_SHADERS,
   VALK_CALLABLE_SHADERS,
   VALK_TRIANGLE_GROUPS,
   VALK_AABB_GROUPS,
   VALK_CHOICE_LISTS,
};

struct valk_ray_kernel {
   nir_builder b;
   void *mem_ctx;
   const struct valk_ray_pipeline *pipeline;
   struct valk_ray_stage *stages;
   struct util_dynarray choices[VALK_CHOICE_LISTS];

   bool has_any_hits, has_data_on_stack;
   unsigned attribute_words;
   nir_def *launch_id;

   /* The variables of descriptors and push constants, which the shaders share. */
   struct util_dynarray resources;

   /* NULL in a flat kernel, whose frames instead add up to `flat_stack_B`. */
   struct valk_ray_loop *loop;
   uint32_t flat_stack_B;
};

/* A payload or a callable's data. One of the two is NULL. */
struct valk_call_data {
   nir_variable *words;
   nir_def *offset; /* in scratch */
};

/* What a call passes to its callee. */
struct valk_call {
   struct valk_call_data data;

   /* The callee's frame starts at their sum. */
   nir_def *stack;
   uint32_t stack_offset_B;

   /* In a flat kernel, how many traces are under way. */
   unsigned depth;
};

/* The operands of OpTraceRayKHR. */
struct valk_trace {
   nir_def *structure, *flags;
   nir_def *selectors; /* the table's offset and stride, the cull mask and the miss index */
   nir_def *origin, *direction, *t_min, *t_max;
};

/* One place where a shader runs. What its stage lacks is NULL. */
struct valk_activation {
   const struct valk_ray_stage *stage;
   struct valk_call call;
   nir_def *record;

   const struct valk_ray *ray;
   const struct valk_hit *hit;
   nir_def *hit_kind;
   nir_variable *attributes;

   /* For any-hit and intersection shaders. */
   const struct valk_search *search;
};

/* A traversal that is under way. All variables but the first are arrays of words. */
struct valk_search {
   nir_variable *state;
   nir_variable *attributes, *committed_attributes, *committed_kind;
   nir_variable *distance, *is_accepted, *has_ended;

   /* Of the candidate's group, or NULL. */
   const struct valk_ray_stage *any_hit;
};

/* choose.c */

void valk_sort_choices(struct util_dynarray *choices);

typedef void valk_case_fn(struct valk_ray_kernel *k, uint32_t index, const void *data);

/* Builds a case for each choice. None runs for an id that is not among them. */
void valk_choose(struct valk_ray_kernel *k, const struct util_dynarray *choices, nir_def *id,
                 valk_case_fn *build_case, const void *data);

/* The two words of an id, at an offset in a record's struct valk_group_handle. */
nir_def *valk_load_id(nir_builder *b, nir_def *record, unsigned offset_B);

/* `table` is the two words of a struct valk_record_table. */
nir_def *valk_find_record(nir_builder *b, nir_def *table, nir_def *index);

/* Runs the main shader of the activation's record, which is on this list. */
void valk_run_record(struct valk_ray_kernel *k, enum valk_choice_list list,
                     const struct valk_activation *activation);

/* place_stage.c: copies a part of the activation's stage to the cursor. */
void valk_place_stage(struct valk_ray_kernel *k, const struct valk_activation *activation,
                      const nir_shader *part);

/* builtins.c: NULL if the intrinsic is no built-in of the ray stages. */
nir_def *valk_build_ray_builtin(struct valk_ray_kernel *k, const struct valk_activation *activation,
                                const nir_intrinsic_instr *intr);

/* build_trace.c */

struct valk_trace valk_describe_trace(nir_builder *b, const nir_intrinsic_instr *intr);
void valk_build_trace(struct valk_ray_kernel *k, const struct valk_trace *trace,
                      const struct valk_call *call);
void valk_build_callable(struct valk_ray_kernel *k, nir_def *index, const struct valk_call *call);

/* OpReportIntersectionKHR, OpIgnoreIntersectionKHR and OpTerminateRayKHR. */
nir_def *valk_build_report(struct valk_ray_kernel *k, const struct valk_activation *reporter,
                           nir_def *t, nir_def *hit_kind);
void valk_build_verdict(nir_builder *b, const struct valk_search *search, bool ends_ray);

/* build_loop.c */

void valk_build_loop(struct valk_ray_kernel *k, const struct valk_activation *ray_generation);

/* Ends a part at a call that nir_lower_shader_calls has left, which the loop then makes. */
void valk_leave_for_call(struct valk_ray_kernel *k, const struct valk_ray_stage *caller,
                         const nir_intrinsic_instr *intr, const struct valk_call *call);

static inline nir_def *
valk_frame_of(nir_builder *b, const struct valk_call *call)
{
   return nir_iadd_imm(b, call->stack, call->stack_offset_B);
}

static inline nir_variable *
valk_local_words(nir_builder *b, unsigned count, const char *name)
{
   return nir_local_variable_create(b->impl, glsl_array_type(glsl_uint_type(), count, 0), name);
}
