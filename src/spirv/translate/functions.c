/* SPDX-License-Identifier: MIT */

/* Walks a function's constructs, and those of each callee in the place of its call.
 *
 * The walk recurses on constructs and calls, which the validator limits. Phis, and the results of
 * functions that return in several places, are variables.
 */

#include "translator.h"

struct phi {
   const struct vspv_inst *inst;
   struct tr_pointer *variable;
   uint32_t call; /* that `variable` was made for */
};

/* A value that a block hands to a phi. */
struct copy {
   struct copy *next;
   struct phi *phi;
   uint32_t id;
};

struct block {
   struct tr_label label;
   struct phi *phis;
   struct copy *copies;
};

struct tr_function {
   struct block *blocks; /* NULL until the first call */
   uint32_t value_returns;
};

struct frame {
   struct block *blocks;
   uint32_t call;
   uint32_t nesting;          /* of the call */
   const struct tr_arm *loop; /* around the call */
   struct tr_label exit;
   struct tr_pointer *result_variable;
   struct tr_value *result;
};

struct switch_literal {
   const struct vspv_edge *edge;
   uint64_t value;
};

static bool (*const families[])(struct translator *t) = {
   tr_emit_relaxed, tr_emit_memory,   tr_emit_pointer,  tr_emit_composite, tr_emit_cooperative,
   tr_emit_alu,     tr_emit_glsl,     tr_emit_matrix,   tr_emit_image,     tr_emit_texture,
   tr_emit_atomic,  tr_emit_barrier,  tr_emit_subgroup, tr_emit_fragment,  tr_emit_dot,
   tr_emit_ray,     tr_emit_geometry,
};

static bool emit_function(struct translator *t, const struct vspv_function *function,
                          uint32_t nesting, struct tr_value **result);

static const struct vspv_inst *
terminator_of(const struct vspv_block *block)
{
   return &block->insts[block->inst_count - 1];
}

static void
list_copies(struct translator *t, struct block *blocks, struct phi *phi)
{
   for (uint32_t word = 3; word + 1 < phi->inst->word_count; word += 2) {
      const struct vspv_block *source = tr_def_of(t, phi->inst->words[word + 1])->block;
      if (!source->reachable)
         continue;

      struct copy *copy = linear_alloc(t->arena, struct copy);
      *copy = (struct copy){blocks[source->index].copies, phi, phi->inst->words[word]};
      blocks[source->index].copies = copy;
   }
}

static const struct tr_function *
prepare_function(struct translator *t, const struct vspv_function *function)
{
   struct tr_function *prepared = &t->functions[function->index];
   if (prepared->blocks)
      return prepared;

   prepared->blocks = linear_zalloc_array(t->arena, struct block, function->block_count);

   for (uint32_t i = 0; i < function->block_count; i++) {
      const struct vspv_block *block = &function->blocks[i];
      if (!block->reachable)
         continue;

      prepared->value_returns += terminator_of(block)->opcode == SpvOpReturnValue;
      if (!block->phi_count)
         continue;

      struct phi *phis = linear_zalloc_array(t->arena, struct phi, block->phi_count);
      prepared->blocks[i].phis = phis;
      for (uint32_t j = 0; j < block->phi_count; j++) {
         phis[j].inst = &block->insts[j];
         list_copies(t, prepared->blocks, &phis[j]);
      }
   }
   return prepared;
}

static struct tr_pointer *
phi_variable(struct translator *t, const struct frame *frame, struct phi *phi)
{
   if (phi->call != frame->call) {
      phi->call = frame->call;
      phi->variable = tr_temporary(t, tr_type_of(t, phi->inst->words[1]), "phi");
      tr_relax_variable(t, phi->variable->variable, phi->inst->words[2]);
   }
   return phi->variable;
}

static uint32_t
nesting_of(const struct frame *frame, const struct vspv_block *block)
{
   return frame->nesting + block->construct->depth;
}

static void
follow_edge(struct translator *t, struct frame *frame, const struct vspv_edge *edge)
{
   struct tr_label *label = &frame->blocks[edge->target->index].label;

   if (edge->kind == VSPV_EDGE_LOOP_BREAK)
      tr_flow_break(&t->flow, label);
   else
      tr_flow_jump(&t->flow, label);
}

static nir_selection_control
selection_control(const struct vspv_inst *merge)
{
   if (!merge || merge->opcode != SpvOpSelectionMerge)
      return nir_selection_control_none;

   return merge->words[2] & SpvSelectionControlFlattenMask ? nir_selection_control_flatten
          : merge->words[2] & SpvSelectionControlDontFlattenMask
             ? nir_selection_control_dont_flatten
             : nir_selection_control_none;
}

static nir_loop_control
loop_control(const struct vspv_inst *merge)
{
   return merge->words[3] & SpvLoopControlUnrollMask       ? nir_loop_control_unroll
          : merge->words[3] & SpvLoopControlDontUnrollMask ? nir_loop_control_dont_unroll
                                                           : nir_loop_control_none;
}

static void
emit_conditional(struct translator *t, struct frame *frame, const struct vspv_block *block)
{
   if (block->edges[0].target == block->edges[1].target) {
      follow_edge(t, frame, &block->edges[0]);
      return;
   }

   struct tr_arm *sides[2];
   tr_flow_fork(&t->flow, tr_condition(t, 1), sides)->control =
      selection_control(block->merge_inst);

   for (unsigned i = 0; i < 2; i++) {
      tr_flow_move(&t->flow, sides[i]);
      follow_edge(t, frame, &block->edges[i]);
   }
}

static int
compare_literals(const void *left, const void *right)
{
   const struct switch_literal *a = left, *b = right;

   if (a->edge->target != b->edge->target)
      return a->edge->target->index < b->edge->target->index ? -1 : 1;
   return a->value < b->value ? -1 : a->value > b->value;
}

/* The literals that do not go where the default does, by target. */
static struct switch_literal *
sort_literals(struct translator *t, const struct vspv_block *block, uint32_t *count)
{
   const bool is_wide = tr_operand_type(t, 1)->bit_size == 64;
   struct switch_literal *literals =
      linear_alloc_array(t->arena, struct switch_literal, block->edge_count);

   *count = 0;
   for (uint32_t i = 1; i < block->edge_count; i++) {
      const uint32_t *words = &t->inst->words[3 + (i - 1) * (is_wide ? 3 : 2)];
      const uint64_t value = words[0] | (is_wide ? (uint64_t)words[1] << 32 : 0);

      if (block->edges[i].target != block->edges[0].target)
         literals[(*count)++] = (struct switch_literal){&block->edges[i], value};
   }

   qsort(literals, *count, sizeof(*literals), compare_literals);
   return literals;
}

/* A chain of else-ifs, one for each target. */
static void
emit_switch(struct translator *t, struct frame *frame, const struct vspv_block *block)
{
   uint32_t count;
   const struct switch_literal *literals = sort_literals(t, block, &count);

   for (uint32_t i = 0; i < count && tr_may_continue(t);) {
      const struct vspv_edge *edge = literals[i].edge;
      nir_def *selector = tr_src(t, 1);
      nir_def *matches = nir_ieq_imm(&t->b, selector, literals[i++].value);

      for (; i < count && literals[i].edge->target == edge->target; i++)
         matches = nir_ior(&t->b, matches, nir_ieq_imm(&t->b, selector, literals[i].value));

      struct tr_arm *sides[2];
      tr_flow_fork(&t->flow, matches, sides)->control = selection_control(block->merge_inst);
      tr_flow_move(&t->flow, sides[0]);
      follow_edge(t, frame, edge);

      struct tr_label rest = {0};
      tr_flow_move(&t->flow, sides[1]);
      tr_flow_jump(&t->flow, &rest);
      tr_flow_enter(&t->flow, &rest, nesting_of(frame, block));
   }
   follow_edge(t, frame, &block->edges[0]);
}

static void
emit_return(struct translator *t, struct frame *frame)
{
   if (t->inst->opcode == SpvOpReturnValue) {
      frame->result = tr_operand(t, 1);
      if (frame->result_variable)
         tr_store(t, frame->result_variable, frame->result);
   }

   if (t->flow.loop == frame->loop)
      tr_flow_jump(&t->flow, &frame->exit);
   else
      tr_flow_break(&t->flow, &frame->exit);
}

static void
emit_terminator(struct translator *t, struct frame *frame, const struct vspv_block *block)
{
   t->inst = terminator_of(block);

   /* A phi reads its variable at once, so it does no harm to write that on the other edges too. */
   for (const struct copy *copy = frame->blocks[block->index].copies; copy; copy = copy->next) {
      struct tr_pointer *variable = phi_variable(t, frame, copy->phi);
      tr_store(t, variable, tr_relax_stored(t, variable, tr_value(t, copy->id)));
   }

   switch (t->inst->opcode) {
   case SpvOpBranch:
      follow_edge(t, frame, &block->edges[0]);
      break;
   case SpvOpBranchConditional:
      emit_conditional(t, frame, block);
      break;
   case SpvOpSwitch:
      emit_switch(t, frame, block);
      break;
   case SpvOpReturn:
   case SpvOpReturnValue:
      emit_return(t, frame);
      break;
   case SpvOpKill:
   case SpvOpTerminateInvocation:
      nir_terminate(&t->b);
      break;
   case SpvOpIgnoreIntersectionKHR:
      nir_ignore_ray_intersection(&t->b);
      nir_jump(&t->b, nir_jump_halt);
      break;
   case SpvOpTerminateRayKHR:
      nir_terminate_ray(&t->b);
      nir_jump(&t->b, nir_jump_halt);
      break;
   case SpvOpUnreachable:
      break;
   default:
      tr_refuse(t, "instruction", "this terminator is not supported");
   }
}

/* Returns whether the callee can return. */
static bool
emit_call(struct translator *t, uint32_t nesting)
{
   const struct vspv_inst *call = t->inst;
   const struct vspv_function *callee = tr_def_of(t, call->words[3])->function;

   /* The callee cannot see how an argument's id is decorated. */
   for (uint32_t i = 0; i < callee->type->length; i++)
      tr_bind(t, callee->parameters[i]->id, tr_decorated_value(t, call->words[4 + i]));

   struct tr_value *result = NULL;
   const bool returns = emit_function(t, callee, nesting, &result);
   tr_bind(t, call->words[2], result);
   return returns;
}

static void
emit_instruction(struct translator *t)
{
   size_t i = 0;
   while (i < ARRAY_SIZE(families) && !families[i](t))
      i++;

   if (i == ARRAY_SIZE(families))
      tr_refuse(t, "instruction", "this instruction is not supported");

   t->b.exact = false;
   t->b.fp_fast_math = 0;
}

static void
emit_instructions(struct translator *t, struct frame *frame, const struct vspv_block *block)
{
   const uint32_t count = block->inst_count - (block->merge_inst ? 2 : 1);

   for (uint32_t i = 0; i < count; i++) {
      t->inst = &block->insts[i];

      if (i < block->phi_count) {
         struct phi *phi = &frame->blocks[block->index].phis[i];
         tr_set_result(t, tr_load(t, phi_variable(t, frame, phi)));
      } else if (t->inst->opcode != SpvOpFunctionCall) {
         emit_instruction(t);
      } else if (!emit_call(t, nesting_of(frame, block))) {
         return;
      }

      if (!tr_may_continue(t))
         return;
   }
   emit_terminator(t, frame, block);
}

static void
emit_construct(struct translator *t, struct frame *frame, const struct vspv_construct *construct)
{
   for (const struct vspv_block *block = construct->first; block; block = block->next) {
      struct tr_label *label = &frame->blocks[block->index].label;
      if (!tr_may_continue(t))
         return;
      if (!tr_flow_enter(&t->flow, label, nesting_of(frame, block)))
         continue;

      const struct vspv_construct *inner = block->opens;
      const bool is_loop = inner && inner->kind == VSPV_CONSTRUCT_LOOP;
      if (is_loop)
         tr_flow_begin_loop(&t->flow)->control = loop_control(block->merge_inst);

      emit_instructions(t, frame, block);
      if (!inner)
         continue;

      emit_construct(t, frame, inner);
      for (uint32_t i = 0; i < inner->case_count; i++)
         emit_construct(t, frame, inner->cases[i]);

      if (is_loop && inner->continuation)
         emit_construct(t, frame, inner->continuation);
      if (is_loop && !t->failed)
         tr_flow_end_loop(&t->flow, label);
   }
}

static bool
emit_function(struct translator *t, const struct vspv_function *function, uint32_t nesting,
              struct tr_value **result)
{
   const struct tr_function *prepared = prepare_function(t, function);
   struct frame frame = {
      .blocks = prepared->blocks,
      .call = ++t->call_count,
      .nesting = nesting,
      .loop = t->flow.loop,
   };

   if (prepared->value_returns > 1 && function->type->element->kind != VSPV_TYPE_VOID)
      frame.result_variable = tr_temporary(t, function->type->element, "result");

   tr_flow_jump(&t->flow, &frame.blocks[0].label);
   emit_construct(t, &frame, function->body);

   /* Nothing follows the entry point, so its paths need not meet. */
   if (!result || t->failed || !tr_flow_enter(&t->flow, &frame.exit, nesting))
      return false;

   *result = frame.result_variable ? tr_load(t, frame.result_variable) : frame.result;
   return true;
}

void
tr_emit_entry_point(struct translator *t)
{
   t->functions = rzalloc_array(t->mem_ctx, struct tr_function, t->module->function_count);
   emit_function(t, t->entry->function, 0, NULL);
}
