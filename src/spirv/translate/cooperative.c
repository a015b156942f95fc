/* SPDX-License-Identifier: MIT */

/* SPV_KHR_cooperative_matrix. NIR has such a matrix only in a variable, so each value gets one. */

#include "translator.h"

struct tr_value *
tr_new_cooperative(struct translator *t, const glsl_type *type)
{
   struct tr_value *value = tr_new_value(t, TR_VALUE_COOPERATIVE);
   value->cooperative = nir_local_variable_create(t->b.impl, type, "matrix");
   return value;
}

struct tr_value *
tr_cooperative_splat(struct translator *t, const struct vspv_type *type, nir_def *scalar)
{
   struct tr_value *matrix = tr_new_cooperative(t, tr_bare_type(t, type));
   nir_cmat_construct(&t->b, &tr_cooperative(t, matrix)->def, scalar);
   return matrix;
}

nir_deref_instr *
tr_cooperative(struct translator *t, struct tr_value *matrix)
{
   if (matrix->kind == TR_VALUE_UNDEF)
      matrix = tr_new_cooperative(t, tr_bare_type(t, matrix->undef_type));
   else if (matrix->kind == TR_VALUE_CONSTANT)
      matrix = tr_cooperative_splat(t, matrix->constant->type, tr_def(t, tr_part(t, matrix, 0)));
   return nir_build_deref_var(&t->b, matrix->cooperative);
}

static void
copy_matrix(struct translator *t, struct tr_value *to, struct tr_value *from)
{
   nir_deref_instr *source = tr_cooperative(t, from);
   nir_cmat_copy(&t->b, &tr_cooperative(t, to)->def, &source->def);
}

struct tr_value *
tr_cooperative_select(struct translator *t, const struct vspv_type *type, nir_def *condition,
                      struct tr_value *if_true, struct tr_value *if_false)
{
   struct tr_value *result = tr_new_cooperative(t, tr_bare_type(t, type));
   nir_push_if(&t->b, condition);
   copy_matrix(t, result, if_true);
   nir_push_else(&t->b, NULL);
   copy_matrix(t, result, if_false);
   nir_pop_if(&t->b, NULL);
   return result;
}

nir_def *
tr_cooperative_extract(struct translator *t, struct tr_value *matrix, nir_def *index)
{
   nir_deref_instr *source = tr_cooperative(t, matrix);
   return nir_cmat_extract(&t->b, glsl_get_bit_size(glsl_get_cmat_element(source->type)),
                           &source->def, index);
}

struct tr_value *
tr_cooperative_insert(struct translator *t, struct tr_value *matrix, nir_def *scalar,
                      nir_def *index)
{
   nir_deref_instr *source = tr_cooperative(t, matrix);
   struct tr_value *result = tr_new_cooperative(t, source->type);
   nir_cmat_insert(&t->b, &tr_cooperative(t, result)->def, scalar, &source->def, index);
   return result;
}

static nir_def *
operand(struct translator *t, uint32_t word)
{
   return &tr_cooperative(t, tr_operand(t, word))->def;
}

static nir_def *
new_result(struct translator *t)
{
   struct tr_value *result = tr_new_cooperative(t, tr_bare_type(t, tr_result_type(t)));
   tr_set_result(t, result);
   return &tr_cooperative(t, result)->def;
}

static void
emit_transfer(struct translator *t, bool is_load)
{
   const uint32_t *words = t->inst->words, layout_word = is_load ? 4 : 3;
   const struct tr_access access = tr_read_access(t, &(uint32_t){layout_word + 2});
   struct tr_pointer *pointer = tr_accessed_pointer(t, words[is_load ? 3 : 1], access);
   const enum glsl_matrix_layout layout =
      tr_literal(t, words[layout_word]) == SpvCooperativeMatrixLayoutRowMajorKHR
         ? GLSL_MATRIX_LAYOUT_ROW_MAJOR
         : GLSL_MATRIX_LAYOUT_COLUMN_MAJOR;

   nir_def *stride = nir_u2u32(&t->b, tr_src(t, layout_word + 1));
   nir_def *memory = &tr_deref(t, pointer)->def;

   /* These two instructions have no flags, so barriers keep a coherent one where it is. */
   const mesa_scope scope = pointer->access & ACCESS_COHERENT ? SCOPE_QUEUE_FAMILY : SCOPE_NONE;
   if (is_load) {
      tr_make_visible(t, access.visible ?: scope, pointer->mode);
      nir_cmat_load(&t->b, new_result(t), memory, stride, .matrix_layout = layout);
      if (pointer->access & ACCESS_VOLATILE)
         tr_make_visible(t, scope, pointer->mode);
   } else {
      nir_cmat_store(&t->b, memory, operand(t, 2), stride, .matrix_layout = layout);
      tr_make_available(t, access.available ?: scope, pointer->mode);
   }
}

static void
emit_multiply_add(struct translator *t)
{
   /* SPIR-V's four flags of signedness are NIR's, and the next one asks for saturation. */
   const uint32_t flags = t->inst->word_count > 6 ? t->inst->words[6] : 0;
   const uint32_t saturating = SpvCooperativeMatrixOperandsSaturatingAccumulationKHRMask;
   nir_def *a = operand(t, 3), *b = operand(t, 4), *c = operand(t, 5);

   nir_cmat_muladd(&t->b, new_result(t), a, b, c, .saturate = !!(flags & saturating),
                   .cmat_signed_mask = flags & (saturating - 1));
}

static void
emit_arithmetic(struct translator *t)
{
   const struct vspv_type *type = tr_result_type(t);
   nir_def *result = new_result(t), *first = operand(t, 3);

   if (t->inst->opcode == SpvOpBitcast) {
      nir_cmat_bitcast(&t->b, result, first);
   } else if (t->inst->opcode == SpvOpMatrixTimesScalar) {
      nir_cmat_scalar_op(&t->b, result, first, tr_src(t, 4),
                         .alu_op =
                            type->scalar_kind == VSPV_TYPE_FLOAT ? nir_op_fmul : nir_op_imul);
   } else {
      const nir_op op = tr_alu_op(t->inst->opcode, tr_operand_type(t, 3), type);
      if (nir_op_infos[op].num_inputs == 1)
         nir_cmat_unary_op(&t->b, result, first, .alu_op = op);
      else
         nir_cmat_binary_op(&t->b, result, first, operand(t, 4), .alu_op = op);
   }
}

bool
tr_emit_cooperative(struct translator *t)
{
   const SpvOp opcode = t->inst->opcode;

   if (opcode == SpvOpCooperativeMatrixLoadKHR || opcode == SpvOpCooperativeMatrixStoreKHR) {
      emit_transfer(t, opcode == SpvOpCooperativeMatrixLoadKHR);
   } else if (opcode == SpvOpCooperativeMatrixMulAddKHR) {
      emit_multiply_add(t);
   } else if (opcode == SpvOpCooperativeMatrixLengthKHR) {
      const glsl_type *type = tr_bare_type(t, tr_operand_type(t, 3));
      tr_set_def(t, nir_cmat_length(&t->b, .cmat_desc = *glsl_get_cmat_description(type)));
   } else if (opcode >= SpvOpConvertFToU && opcode <= SpvOpMatrixTimesScalar &&
              tr_result_type(t)->kind == VSPV_TYPE_COOPERATIVE_MATRIX) {
      emit_arithmetic(t);
   } else {
      return false;
   }
   return true;
}
