/* SPDX-License-Identifier: MIT */
/* OpSpecConstantOp. The operation is checked by the rules for the instruction of the same name. */

#include <math.h>
#include <string.h>

#include "util/double.h"
#include "util/half_float.h"
#include "util/u_math.h"

#include "src/spirv/read/reader.h"

/* Inserting into an array copies it, so a small module could otherwise take any amount of memory.
 */
#define MOST_COPIED_ELEMENTS (1u << 24)

static const struct vspv_constant *
operand(const struct vspv_reader *r, uint32_t word)
{
   const struct vspv_def *def = vspv_operand(r, word);
   return def->kind == VSPV_DEF_CONSTANT ? def->constant : &def->type->null;
}

static const struct vspv_constant *
component(const struct vspv_constant *constant, uint32_t index)
{
   return constant->type->kind == VSPV_TYPE_VECTOR ? vspv_constant_element(constant, index)
                                                   : constant;
}

static double
to_double(const struct vspv_constant *x)
{
   return x->type->bit_size == 16   ? _mesa_half_to_float(x->bits)
          : x->type->bit_size == 32 ? uif(x->bits)
                                    : ((union di){.ui = x->bits}).d;
}

static uint64_t
from_double(const struct vspv_reader *r, double value, unsigned bits)
{
   const bool to_zero = r->widths_rounded_to_zero & bits;
   if (bits == 16)
      return to_zero ? _mesa_double_to_float16_rtz(value) : _mesa_double_to_float16_rtne(value);
   if (bits == 32)
      return fui(to_zero ? _mesa_double_to_float_rtz(value) : (float)value);
   return ((union di){.d = value}).ui;
}

static uint64_t
quantize(float value)
{
   return fui(fabsf(value) < 0x1p-14f ? copysignf(0, value)
                                      : _mesa_half_to_float(_mesa_float_to_half(value)));
}

static uint64_t
divide(SpvOp opcode, int64_t a, int64_t b)
{
   if (b == 0 || b == -1)
      return opcode == SpvOpSDiv && b == -1 ? -(uint64_t)a : 0;
   if (opcode == SpvOpSDiv)
      return a / b;
   return opcode == SpvOpSMod && a % b != 0 && (a < 0) != (b < 0) ? a % b + b : a % b;
}

/* SPIR-V lets only kernels fold these. */
static bool
is_for_kernels(SpvOp opcode)
{
   return (opcode >= SpvOpConvertFToU && opcode <= SpvOpConvertUToF) || opcode == SpvOpBitcast ||
          opcode == SpvOpFNegate || opcode == SpvOpFAdd || opcode == SpvOpFSub ||
          opcode == SpvOpFMul || opcode == SpvOpFDiv;
}

static uint64_t
truncate_to_integer(double value)
{
   return value >= 0 && value < 0x1p64    ? (uint64_t)value
          : value < 0 && value >= -0x1p63 ? (uint64_t)(int64_t)value
                                          : 0;
}

/* Returns false for an operation that is not folded. What is undefined comes out as 0. */
static bool
evaluate(const struct vspv_reader *r, const struct vspv_constant *x, const struct vspv_constant *y,
         unsigned bits, uint64_t *result)
{
   const uint64_t a = x->bits, b = y->bits;
   const int64_t signed_a = util_sign_extend(a, x->type->bit_size),
                 signed_b = util_sign_extend(b, y->type->bit_size);

#define OPERATION(name, value) \
   case SpvOp##name:           \
      *result = (value);       \
      return true
   switch (r->inst->opcode) {
      OPERATION(SConvert, signed_a);
      OPERATION(UConvert, a);
      OPERATION(FConvert, from_double(r, to_double(x), bits));
      OPERATION(QuantizeToF16, quantize(uif(a)));
      OPERATION(ConvertFToU, truncate_to_integer(to_double(x)));
      OPERATION(ConvertFToS, truncate_to_integer(to_double(x)));
      OPERATION(ConvertSToF, from_double(r, (double)signed_a, bits));
      OPERATION(ConvertUToF, from_double(r, (double)a, bits));
      OPERATION(Bitcast, a);
      OPERATION(FNegate, a ^ BITFIELD64_BIT(bits - 1));
      OPERATION(FAdd, from_double(r, to_double(x) + to_double(y), bits));
      OPERATION(FSub, from_double(r, to_double(x) - to_double(y), bits));
      OPERATION(FMul, from_double(r, to_double(x) * to_double(y), bits));
      OPERATION(FDiv, from_double(r, to_double(x) / to_double(y), bits));
      OPERATION(SNegate, -a);
      OPERATION(Not, ~a);
      OPERATION(IAdd, a + b);
      OPERATION(ISub, a - b);
      OPERATION(IMul, a * b);
      OPERATION(UDiv, b ? a / b : 0);
      OPERATION(UMod, b ? a % b : 0);
      OPERATION(SDiv, divide(SpvOpSDiv, signed_a, signed_b));
      OPERATION(SRem, divide(SpvOpSRem, signed_a, signed_b));
      OPERATION(SMod, divide(SpvOpSMod, signed_a, signed_b));
      OPERATION(ShiftRightLogical, a >> (b % bits));
      OPERATION(ShiftRightArithmetic, signed_a >> (b % bits));
      OPERATION(ShiftLeftLogical, a << (b % bits));
      OPERATION(BitwiseOr, a | b);
      OPERATION(BitwiseXor, a ^ b);
      OPERATION(BitwiseAnd, a & b);
      OPERATION(LogicalOr, a | b);
      OPERATION(LogicalAnd, a & b);
      OPERATION(LogicalNot, !a);
      OPERATION(LogicalEqual, a == b);
      OPERATION(LogicalNotEqual, a != b);
      OPERATION(IEqual, a == b);
      OPERATION(INotEqual, a != b);
      OPERATION(ULessThan, a < b);
      OPERATION(SLessThan, signed_a < signed_b);
      OPERATION(UGreaterThan, a > b);
      OPERATION(SGreaterThan, signed_a > signed_b);
      OPERATION(ULessThanEqual, a <= b);
      OPERATION(SLessThanEqual, signed_a <= signed_b);
      OPERATION(UGreaterThanEqual, a >= b);
      OPERATION(SGreaterThanEqual, signed_a >= signed_b);
   default:
      return false;
   }
#undef OPERATION
}

static bool
fold_component(struct vspv_reader *r, uint32_t index, const struct vspv_constant **result)
{
   const struct vspv_type *vector = vspv_result_type(r);
   const struct vspv_type *type = vector->kind == VSPV_TYPE_VECTOR ? vector->element : vector;
   const struct vspv_constant *first = operand(r, 3);

   if (r->inst->opcode == SpvOpSelect) {
      *result = component(operand(r, component(first, index)->bits ? 4 : 5), index);
   } else if (r->inst->opcode == SpvOpVectorShuffle) {
      const uint32_t place = vspv_word(r, 5 + index), first_length = first->type->length;
      *result = place == UINT32_MAX    ? &type->null
                : place < first_length ? component(first, place)
                                       : component(operand(r, 4), place - first_length);
   } else {
      struct vspv_constant *scalar = vspv_new_constant(r, type, 0);
      evaluate(r, component(first, index), component(operand(r, r->inst->word_count - 1), index),
               type->bit_size, &scalar->bits);
      scalar->bits &= BITFIELD64_MASK(type->bit_size);
      *result = scalar;
   }
   return true;
}

static bool
insert(struct vspv_reader *r, const struct vspv_constant *whole, uint32_t word,
       const struct vspv_constant **result)
{
   if (word == r->inst->word_count) {
      *result = operand(r, 3);
      return true;
   }

   const uint32_t length = whole->type->length, index = vspv_word(r, word);
   if (index >= length) {
      *result = whole;
      return vspv_obstruct(r, "the index is past the end of the composite");
   }
   if ((r->folded_elements += length) > MOST_COPIED_ELEMENTS)
      return vspv_fail_as(r, VSPV_OVER_LIMIT, "constant-size",
                          "insertions copy more than %u elements", MOST_COPIED_ELEMENTS);

   struct vspv_constant *copy = vspv_new_constant(r, whole->type, length);
   for (uint32_t i = 0; i < length; i++)
      copy->elements[i] = vspv_constant_element(whole, i);
   *result = copy;
   return insert(r, copy->elements[index], word + 1, &copy->elements[index]);
}

static bool
fold_operation(struct vspv_reader *r, const struct vspv_constant **result)
{
   const struct vspv_type *type = vspv_result_type(r);

   if (r->inst->opcode == SpvOpCompositeExtract) {
      *result = operand(r, 3);
      for (uint32_t word = 4; word < r->inst->word_count; word++)
         *result = vspv_constant_element(
            *result, vspv_word(r, word) < (*result)->type->length ? vspv_word(r, word) : 0);
      return true;
   }
   if (r->inst->opcode == SpvOpCompositeInsert)
      return insert(r, operand(r, 4), 5, result);
   if (r->inst->opcode == SpvOpSelect && type->components == 0) {
      *result = operand(r, operand(r, 3)->bits ? 4 : 5);
      return true;
   }
   if (type->components == 0) {
      *result = &type->null;
      return vspv_obstruct(r, "only scalars and vectors are folded");
   }
   if (type->components == 1)
      return fold_component(r, 0, result);

   struct vspv_constant *vector = vspv_new_constant(r, type, type->length);
   *result = vector;
   for (uint32_t i = 0; i < type->length; i++)
      TRY(fold_component(r, i, &vector->elements[i]));
   return true;
}

static bool
is_foldable(const struct vspv_reader *r)
{
   static const struct vspv_type word = {.bit_size = 32};
   static const struct vspv_constant zero = {&word};
   const SpvOp opcode = r->inst->opcode;
   if (is_for_kernels(opcode)) {
      return !r->is_strict && (opcode != SpvOpBitcast || vspv_value_type(r, 3)->components ==
                                                            vspv_result_type(r)->components);
   }

   return opcode == SpvOpSelect || opcode == SpvOpVectorShuffle ||
          opcode == SpvOpCompositeExtract || opcode == SpvOpCompositeInsert ||
          evaluate(r, &zero, &zero, 32, &(uint64_t){0});
}

/* Only the driver knows how a matrix lies in the invocations. */
static void
fold_matrix_length(struct vspv_reader *r, const struct vspv_inst *operation,
                   const struct vspv_constant **result)
{
   const struct vspv_def *def =
      operation->word_count == 4 ? vspv_def(r->module, operation->words[3]) : NULL;
   if (r->options->matrix_length == NULL || def == NULL ||
       def->inst->opcode != SpvOpTypeCooperativeMatrixKHR ||
       vspv_result_type(r)->kind != VSPV_TYPE_INT || vspv_result_type(r)->bit_size != 32) {
      vspv_obstruct(r, "the length of a cooperative matrix is not known as a constant");
      return;
   }

   const struct vspv_type *matrix = def->type;
   struct vspv_constant *length = vspv_new_constant(r, vspv_result_type(r), 0);
   length->bits = r->options->matrix_length(matrix->cooperative.rows, matrix->cooperative.columns,
                                            matrix->cooperative.use);
   *result = length;
}

bool
vspv_fold(struct vspv_reader *r, const struct vspv_constant **result)
{
   const struct vspv_inst *whole = r->inst;
   const uint32_t index = whole - r->insts;
   for (uint32_t u = r->first_use[index] + 1; u < r->first_use[index + 1]; u++) {
      const struct vspv_def *def = r->module->defs[r->module->words[r->uses[u]]];
      REQUIRE(def->kind == VSPV_DEF_CONSTANT || def->kind == VSPV_DEF_UNDEF ||
                 (def->kind == VSPV_DEF_TYPE && whole->words[3] == SpvOpCooperativeMatrixLengthKHR),
              "spec-constant-op", "%%%u is not a constant", def->id);
   }

   uint32_t *words = linear_alloc_array(r->arena, uint32_t, whole->word_count);
   memcpy(words, whole->words, 3 * sizeof(*words));
   memcpy(words + 3, whole->words + 4, (whole->word_count - 4) * sizeof(*words));
   const struct vspv_inst operation = {words, whole->words[3], whole->word_count - 1};
   const struct vspv_constant *value = &vspv_result_type(r)->null;

   r->inst = &operation;
   const bool is_known = is_foldable(r);
   const bool is_sound = !is_known || (vspv_check_instruction(r) && fold_operation(r, &value));
   r->inst = whole;
   TRY(is_sound);
   if (operation.opcode == SpvOpCooperativeMatrixLengthKHR ||
       operation.opcode == SpvOpCooperativeMatrixLengthNV)
      fold_matrix_length(r, &operation, &value);
   else
      REQUIRE(is_known, "spec-constant-op", "a shader cannot fold %s",
              vspv_opcode_name(operation.opcode));

   struct vspv_constant *marked = vspv_new_constant(r, value->type, 0);
   *marked = *value;
   marked->is_specialized = true;
   *result = marked;
   return true;
}
