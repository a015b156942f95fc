/* SPDX-License-Identifier: MIT */

/* RelaxedPrecision, for floats. SPIR-V 1.6, "Relaxed Precision": an operation so decorated may
 * narrow its operands and its result. NIR's f2fmp is a narrowing that may be left out again, so the
 * target can still do in words whatever would not gain.
 */

#include "compiler/spirv/GLSL.std.450.h"

#include "translator.h"

#define MAX_OPERANDS 3

static bool
is_float_word(const struct vspv_type *type)
{
   return type->scalar_kind == VSPV_TYPE_FLOAT && type->bit_size == 32 &&
          type->kind != VSPV_TYPE_COOPERATIVE_MATRIX;
}

static nir_def *
narrow(nir_builder *b, nir_def *x)
{
   const nir_alu_instr *alu =
      x->parent_instr->type == nir_instr_type_alu ? nir_instr_as_alu(x->parent_instr) : NULL;
   const bool was_half = alu && alu->op == nir_op_f2f32 && nir_src_bit_size(alu->src[0].src) == 16;
   b->shader->info.bit_sizes_float |= 16;
   return was_half ? alu->src[0].src.ssa : nir_f2fmp(b, x);
}

static nir_def *
widen(nir_builder *b, nir_def *x)
{
   return nir_f2f32(b, x);
}

static nir_def *
round_to_half(nir_builder *b, nir_def *x)
{
   return widen(b, narrow(b, x));
}

static struct tr_value *
convert(struct translator *t, struct tr_value *value, const struct vspv_type *type,
        nir_def *(*conversion)(nir_builder *, nir_def *))
{
   if (type->kind != VSPV_TYPE_MATRIX)
      return tr_leaf(t, conversion(&t->b, tr_def(t, value)));

   struct tr_value *matrix = tr_new_parts(t, type->length);
   for (uint32_t i = 0; i < type->length; i++)
      matrix->parts[i] = convert(t, tr_part(t, value, i), type->element, conversion);
   return matrix;
}

/* Those that are made of sums, products, reciprocals, roots and roundings. A length is left out,
 * like a dot product: it has nothing to pair, and its squares would overflow from 256 on.
 */
static bool
is_simple_function(enum GLSLstd450 number)
{
   return (number >= GLSLstd450Round && number <= GLSLstd450Degrees && number != GLSLstd450SAbs &&
           number != GLSLstd450SSign) ||
          number == GLSLstd450Sqrt || number == GLSLstd450InverseSqrt || number == GLSLstd450FMin ||
          number == GLSLstd450FMax || number == GLSLstd450FClamp ||
          (number >= GLSLstd450FMix && number <= GLSLstd450Fma) ||
          (number >= GLSLstd450Cross && number <= GLSLstd450Refract &&
           number != GLSLstd450Normalize) ||
          (number >= GLSLstd450NMin && number <= GLSLstd450NClamp);
}

/* A loop could not be unrolled if its counter went through conversions. */
static bool
may_step_counter(const struct translator *t)
{
   const uint32_t *words = t->inst->words;
   return t->flow.loop && tr_result_type(t)->components == 1 &&
          (tr_def_of(t, words[3])->kind == VSPV_DEF_CONSTANT ||
           tr_def_of(t, words[4])->kind == VSPV_DEF_CONSTANT);
}

/* 0 if the instruction is not arithmetic that halves have. */
static uint32_t
first_operand_word(const struct translator *t)
{
   const SpvOp opcode = t->inst->opcode;
   switch (opcode) {
   case SpvOpFAdd:
   case SpvOpFSub:
      return may_step_counter(t) ? 0 : 3;
   case SpvOpFNegate:
   case SpvOpFMul:
   case SpvOpFDiv:
      return 3;
   case SpvOpExtInst:
      return is_simple_function(t->inst->words[4]) ? 5 : 0;
   default:
      return opcode >= SpvOpVectorTimesScalar && opcode <= SpvOpOuterProduct ? 3 : 0;
   }
}

/* A shader that asks for anything of its floats beyond the default is taken at its word. */
static bool
is_relaxed(struct translator *t)
{
   const uint64_t flags = tr_def_of(t, t->inst->words[2])->decorations->flags;
   return t->narrows && (flags & VSPV_DEC_RELAXED_PRECISION) && is_float_word(tr_result_type(t)) &&
          !(flags & VSPV_DEC_FAST_MATH_MODE);
}

static void
convert_result(struct translator *t, nir_def *(*conversion)(nir_builder *, nir_def *))
{
   t->b.exact = false;
   tr_set_result(t, convert(t, tr_operand(t, 2), tr_result_type(t), conversion));
}

/* The other families take the width from the operands, whose ids stand for halves meanwhile. */
static void
emit_on_halves(struct translator *t, uint32_t first)
{
   const uint32_t *ids = &t->inst->words[first], count = t->inst->word_count - first;
   struct tr_value *words[MAX_OPERANDS];
   assert(count <= MAX_OPERANDS);
   for (uint32_t i = 0; i < count; i++)
      words[i] = tr_value(t, ids[i]);
   for (uint32_t i = 0; i < count; i++) {
      if (is_float_word(tr_type_of(t, ids[i])))
         tr_bind(t, ids[i], convert(t, words[i], tr_type_of(t, ids[i]), narrow));
   }

   ASSERTED const bool is_known = tr_emit_alu(t) || tr_emit_glsl(t) || tr_emit_matrix(t);
   assert(is_known);
   convert_result(t, widen);
   for (uint32_t i = 0; i < count; i++)
      tr_bind(t, ids[i], words[i]);
}

bool
tr_emit_relaxed(struct translator *t)
{
   if (!t->narrows)
      return false;

   const uint32_t first = first_operand_word(t);
   if (first != 0 && is_relaxed(t)) {
      emit_on_halves(t, first);
      return true;
   }

   const SpvOp opcode = t->inst->opcode;
   if (opcode < SpvOpImageSampleImplicitLod || opcode > SpvOpImageDrefGather || !is_relaxed(t) ||
       !tr_emit_texture(t))
      return false;
   convert_result(t, round_to_half);
   return true;
}

void
tr_relax_variable(struct translator *t, nir_variable *variable, uint32_t id)
{
   if (t->narrows && (tr_def_of(t, id)->decorations->flags & VSPV_DEC_RELAXED_PRECISION))
      variable->data.precision = GLSL_PRECISION_MEDIUM;
}

static bool
holds_halves(const struct translator *t, const nir_variable *variable)
{
   const bool is_colour = variable->data.mode == nir_var_shader_out &&
                          t->shader->info.stage == MESA_SHADER_FRAGMENT &&
                          variable->data.location >= FRAG_RESULT_DATA0;
   return variable->data.precision == GLSL_PRECISION_MEDIUM &&
          (is_colour || (variable->data.mode & (nir_var_function_temp | nir_var_shader_temp)));
}

/* This tells the target that a phi or a colour can be halves. A scalar in a loop may be its
 * counter. */
struct tr_value *
tr_relax_stored(struct translator *t, const struct tr_pointer *pointer, struct tr_value *value)
{
   if (!t->narrows || !is_float_word(pointer->type) || value->kind != TR_VALUE_DEF ||
       (t->flow.loop && pointer->type->components == 1))
      return value;

   const struct tr_pointer *root = pointer;
   while (root->parent)
      root = root->parent;
   return root->step == TR_STEP_VARIABLE && root->variable && holds_halves(t, root->variable)
             ? convert(t, value, pointer->type, round_to_half)
             : value;
}

static bool
is_invariant(const struct vspv_def *def)
{
   const struct vspv_type *type = def->kind == VSPV_DEF_VARIABLE ? def->type->element : NULL;
   while (type && vspv_type_is_array(type))
      type = type->element;

   uint64_t flags = def->decorations->flags;
   for (uint32_t i = 0; type && type->kind == VSPV_TYPE_STRUCT && i < type->length; i++)
      flags |= type->members[i].decorations->flags;
   return flags & VSPV_DEC_INVARIANT;
}

static bool
has_precise_values(const struct vspv_module *module)
{
   for (uint32_t id = 0; id < module->id_bound; id++) {
      if (module->defs[id] && (module->defs[id]->decorations->flags & VSPV_DEC_NO_CONTRACTION))
         return true;
   }
   return false;
}

/*
 * What pays depends on the whole shader, so two that compute an Invariant output could disagree.
 * GLSL promises the same of a precise one, which shows only as NoContraction on some of its steps.
 */
bool
tr_may_narrow(const struct translator *t)
{
   for (uint32_t i = 0; i < t->entry->interface_count; i++) {
      if (is_invariant(tr_def_of(t, t->entry->interface[i])))
         return false;
   }
   return t->options->narrows_relaxed && !t->has_exact_default[1] &&
          t->shader->info.float_controls_execution_mode == 0 && !has_precise_values(t->module);
}
