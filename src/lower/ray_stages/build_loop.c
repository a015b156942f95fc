/* SPDX-License-Identifier: MIT */
/*
 * The kernel that holds each part of each shader once, and one traversal:
 *
 *    start the ray generation shader
 *    until it has returned:
 *       if the last part traces:  traverse, and start a closest-hit or a miss shader
 *       if it calls a callable:   start that
 *       if it returns:            resume the caller, whose frame says where
 *
 * So the lanes of a warp traverse together, however deep each is. A ray stays in registers from its
 * caller to the traversal, and its built-ins from there to the shader that it starts.
 */

#include "src/lower/ray_stages/kernel.h"

enum step {
   STEP_END,
   STEP_TRACE,
   STEP_CALL,
   STEP_RETURN,
};

#define TRACE_OPERANDS (sizeof(struct valk_trace) / sizeof(nir_def *))

union operands {
   struct valk_trace trace;
   nir_def *each[TRACE_OPERANDS];
};

struct valk_ray_loop {
   nir_variable *step;
   nir_variable *stack; /* where the callee's frame starts */

   /* A callable's index is the first. */
   nir_variable *operands[TRACE_OPERANDS];
};

static void
set_step(struct valk_ray_kernel *k, enum step step)
{
   nir_store_var(&k->b, k->loop->step, nir_imm_int(&k->b, step), 1);
}

/* A member of the link that is just below a frame. */
static nir_def *
read_link(nir_builder *b, nir_def *frame, unsigned offset_B)
{
   const int from_frame_B = (int)offset_B - (int)sizeof(struct valk_frame_link);
   return nir_load_scratch(b, 1, 32, nir_iadd_imm(b, frame, from_frame_B),
                           .align_mul = VALK_FRAME_ALIGNMENT_B,
                           .align_offset = VALK_FRAME_ALIGNMENT_B + from_frame_B);
}

void
valk_leave_for_call(struct valk_ray_kernel *k, const struct valk_ray_stage *caller,
                    const nir_intrinsic_instr *intr, const struct valk_call *call)
{
   nir_builder *b = &k->b;
   nir_def *frame = valk_frame_of(b, call);
   nir_def *resume = nir_imm_int(b, caller->first_resume + nir_intrinsic_call_idx(intr));
   nir_def *link = nir_vec2(b, call->data.offset, resume);
   nir_store_scratch(b, link, nir_iadd_imm(b, frame, -(int)sizeof(struct valk_frame_link)),
                     .align_mul = VALK_FRAME_ALIGNMENT_B,
                     .align_offset = VALK_FRAME_ALIGNMENT_B - sizeof(struct valk_frame_link));
   nir_store_var(b, k->loop->stack, frame, 1);

   const bool traces = intr->intrinsic == nir_intrinsic_rt_trace_ray;
   const union operands operands = traces ? (union operands){valk_describe_trace(b, intr)}
                                          : (union operands){.each = {intr->src[0].ssa}};
   for (unsigned i = 0; i < TRACE_OPERANDS && operands.each[i] != NULL; i++)
      nir_store_var(b, k->loop->operands[i], operands.each[i], ~0u);
   set_step(k, traces ? STEP_TRACE : STEP_CALL);
}

/* Takes the operands, so that they do not stay alive through the shader that follows. */
static nir_if *
begin_step(struct valk_ray_kernel *k, enum step step, union operands *operands)
{
   nir_builder *b = &k->b;
   nir_if *branch = nir_push_if(b, nir_ieq_imm(b, nir_load_var(b, k->loop->step), step));
   for (unsigned i = 0; i < TRACE_OPERANDS; i++) {
      operands->each[i] = nir_load_var(b, k->loop->operands[i]);
      nir_store_var(b, k->loop->operands[i], nir_undef(b, operands->each[i]->num_components, 32),
                    ~0u);
   }
   set_step(k, step == STEP_RETURN ? STEP_END : STEP_RETURN);
   return branch;
}

static struct valk_call
call_at(nir_builder *b, nir_def *frame)
{
   nir_def *data = read_link(b, frame, offsetof(struct valk_frame_link, data_offset_B));
   return (struct valk_call){.data.offset = data, .stack = frame};
}

/* `data` has the stage of each resume. */
static void
resume_stage(struct valk_ray_kernel *k, uint32_t number, const void *data)
{
   nir_builder *b = &k->b;
   const struct valk_ray_stage *stage = ((const struct valk_ray_stage *const *)data)[number];
   nir_def *frame = nir_iadd_imm(b, nir_load_var(b, k->loop->stack), -(int64_t)stage->frame_B);
   nir_store_var(b, k->loop->stack, frame, 1);

   struct valk_activation activation = {stage, {.stack = frame}};
   if (stage->nir->info.stage != MESA_SHADER_RAYGEN) {
      activation.call = call_at(b, frame);
      set_step(k, STEP_RETURN);
   }
   valk_place_stage(k, &activation, stage->resumes[number - stage->first_resume]);
}

/* Numbers the resumes of the stages that can be chosen. Returns the stage of each. */
static struct valk_ray_stage **
list_resumes(struct valk_ray_kernel *k, struct util_dynarray *choices)
{
   struct util_dynarray owners;
   util_dynarray_init(&owners, k->mem_ctx);
   uint32_t count = 0;
   for (unsigned list = 0; list <= VALK_CALLABLE_SHADERS; list++) {
      util_dynarray_foreach(&k->choices[list], struct valk_choice, choice) {
         struct valk_ray_stage *stage = &k->stages[choice->index];
         stage->first_resume = count;
         for (uint32_t i = 0; i < stage->resume_count; i++, count++) {
            util_dynarray_append(choices, struct valk_choice, ((struct valk_choice){count, count}));
            util_dynarray_append(&owners, struct valk_ray_stage *, stage);
         }
      }
   }
   return owners.data;
}

static void
build_calls(struct valk_ray_kernel *k)
{
   nir_builder *b = &k->b;
   bool has_traces = false, has_calls = false;
   for (uint32_t i = 0; i < k->pipeline->shader_count; i++) {
      has_traces |= k->stages[i].traces > 0;
      has_calls |= k->stages[i].calls > 0;
   }

   for (enum step step = STEP_TRACE; step <= STEP_CALL; step++) {
      if (!(step == STEP_TRACE ? has_traces : has_calls))
         continue;

      union operands operands;
      nir_if *branch = begin_step(k, step, &operands);
      const struct valk_call call = call_at(b, nir_load_var(b, k->loop->stack));
      if (step == STEP_TRACE)
         valk_build_trace(k, &operands.trace, &call);
      else
         valk_build_callable(k, operands.each[0], &call);
      nir_pop_if(b, branch);
   }
}

static void
create_variables(nir_builder *b, struct valk_ray_loop *loop)
{
   loop->step = nir_local_variable_create(b->impl, glsl_uint_type(), "step");
   loop->stack = nir_local_variable_create(b->impl, glsl_uint_type(), "stack");
   for (size_t i = 0; i < TRACE_OPERANDS; i++) {
      const bool is_vector = i * sizeof(nir_def *) == offsetof(struct valk_trace, origin) ||
                             i * sizeof(nir_def *) == offsetof(struct valk_trace, direction);
      loop->operands[i] =
         nir_local_variable_create(b->impl, glsl_uvec_type(is_vector ? 3 : 1), "operand");
   }
}

void
valk_build_loop(struct valk_ray_kernel *k, const struct valk_activation *ray_generation)
{
   nir_builder *b = &k->b;
   k->loop = rzalloc(k->mem_ctx, struct valk_ray_loop);
   create_variables(b, k->loop);

   struct util_dynarray resumes;
   util_dynarray_init(&resumes, k->mem_ctx);
   struct valk_ray_stage **owners = list_resumes(k, &resumes);

   set_step(k, STEP_END);
   valk_run_record(k, VALK_RAY_GENERATION_SHADERS, ray_generation);

   nir_loop *loop = nir_push_loop(b);
   nir_break_if(b, nir_ieq_imm(b, nir_load_var(b, k->loop->step), STEP_END));
   build_calls(k);

   nir_if *returns = begin_step(k, STEP_RETURN, &(union operands){0});
   nir_def *number =
      read_link(b, nir_load_var(b, k->loop->stack), offsetof(struct valk_frame_link, resume));
   valk_choose(k, &resumes, nir_pad_vector_imm_int(b, number, 0, 2), resume_stage, owners);
   nir_pop_if(b, returns);
   nir_pop_loop(b, loop);
}
