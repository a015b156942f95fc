/* SPDX-License-Identifier: MIT */
/* Cooperative matrices: SPV_KHR_cooperative_matrix, and the loads and stores of NVIDIA's two. */

#include "src/spirv/rules/rules.h"

#define RULE "cooperative-matrix"

struct transfer {
   bool is_load;
   const struct vspv_type *pointer, *matrix;
};

static bool
check_transfer(struct vspv_reader *r, SpvOp type_opcode, struct transfer *transfer)
{
   transfer->is_load = vspv_op_has_type(vspv_find_op(r->inst->opcode));
   transfer->matrix = transfer->is_load ? vspv_result_type(r) : vspv_value_type(r, 2);
   REQUIRE(transfer->matrix->kind == VSPV_TYPE_COOPERATIVE_MATRIX &&
              vspv_def(r->module, transfer->matrix->id)->inst->opcode == type_opcode,
           RULE, "the value must have an %s", vspv_opcode_name(type_opcode));
   TRY(vspv_check_pointer(r, transfer->is_load ? 3 : 1, false, &transfer->pointer));

   REQUIRE(vspv_storage(transfer->pointer->storage_class)->flags & VSPV_STORAGE_VARIABLE_POINTERS,
           type_opcode == SpvOpTypeCooperativeMatrixKHR ? "Pointer-08973" : RULE,
           "the pointer must be to Workgroup, StorageBuffer or PhysicalStorageBuffer");
   return true;
}

static bool
check_pointee(struct vspv_reader *r, const struct transfer *transfer)
{
   REQUIRE(!transfer->pointer->element || vspv_fits(transfer->pointer->element, NUMBERS), RULE,
           "the pointer must be to a scalar or a vector");
   return true;
}

static bool
check_operands(struct vspv_reader *r, uint32_t *word, const struct transfer *transfer)
{
   return *word >= r->inst->word_count ||
          vspv_check_access(r, word, transfer->is_load ? transfer->pointer : NULL,
                            transfer->is_load ? NULL : transfer->pointer, &vspv_no_type);
}

static bool
check_load_or_store(struct vspv_reader *r)
{
   struct transfer transfer;
   TRY(check_transfer(r, SpvOpTypeCooperativeMatrixKHR, &transfer) && check_pointee(r, &transfer));

   const uint32_t word = transfer.is_load ? 4 : 3;
   TRY(vspv_check_operand(r, word, CONSTANT_I32) && vspv_check_operand(r, word + 1, INT));
   if (vspv_integer(r, word)->bits > SpvCooperativeMatrixLayoutColumnMajorKHR)
      vspv_obstruct(r, "only the row-major and column-major layouts are supported");
   else
      REQUIRE(word + 1 < r->inst->word_count, RULE, "this layout needs a stride");
   return check_operands(r, &(uint32_t){word + 2}, &transfer);
}

static bool
check_nv_load_or_store(struct vspv_reader *r)
{
   struct transfer transfer;
   TRY(check_transfer(r, SpvOpTypeCooperativeMatrixNV, &transfer) && check_pointee(r, &transfer));

   const uint32_t word = transfer.is_load ? 4 : 3;
   return vspv_check_operand(r, word, INT) && vspv_check_operand(r, word + 1, BOOL | CONSTANT) &&
          check_operands(r, &(uint32_t){word + 2}, &transfer);
}

static bool
has_type_opcode(const struct vspv_reader *r, uint32_t word, SpvOp opcode)
{
   const struct vspv_type *type = vspv_value_type(r, word);
   return type != &vspv_no_type && vspv_def(r->module, type->id)->inst->opcode == opcode;
}

static bool
check_decoder(struct vspv_reader *r, uint32_t word, const struct transfer *transfer)
{
   const struct vspv_def *decoder = vspv_operand(r, word);
   REQUIRE(transfer->is_load, RULE, "only a load can have a DecodeFunc");
   REQUIRE(decoder->kind == VSPV_DEF_FUNCTION, RULE, "%%%u is not a function", decoder->id);

   const struct vspv_type *type = decoder->function->type;
   REQUIRE(
      type->element == transfer->matrix->element && type->length == 3 &&
         vspv_is_physical(type->parameters[0]),
      RULE,
      "a DecodeFunc takes a PhysicalStorageBuffer pointer and two coordinates, and returns a component");
   for (uint32_t i = 1; i < type->length; i++)
      REQUIRE(type->parameters[i]->kind == VSPV_TYPE_ARRAY &&
                 vspv_fits(type->parameters[i]->element, I32(1)),
              RULE, "a coordinate is an array of 32-bit integers");
   return true;
}

static bool
check_tensor_load_or_store(struct vspv_reader *r)
{
   struct transfer transfer;
   TRY(check_transfer(r, SpvOpTypeCooperativeMatrixKHR, &transfer));
   TRY(!transfer.is_load || vspv_check_operand(r, 4, SAME));

   uint32_t word = transfer.is_load ? 5 : 3;
   REQUIRE(has_type_opcode(r, word++, SpvOpTypeTensorLayoutNV), RULE,
           "the layout must be a tensor layout");
   TRY(check_operands(r, &word, &transfer));

   const SpvTensorAddressingOperandsMask mask = vspv_word(r, word++);
   if (mask & SpvTensorAddressingOperandsTensorViewMask)
      REQUIRE(has_type_opcode(r, word++, SpvOpTypeTensorViewNV), RULE,
              "the view must be a tensor view");
   TRY(!(mask & SpvTensorAddressingOperandsDecodeFuncMask) || check_decoder(r, word, &transfer));
   return vspv_not_translated(r);
}

static bool
check_length(struct vspv_reader *r)
{
   REQUIRE(vspv_named_type(r, 3)->kind == VSPV_TYPE_COOPERATIVE_MATRIX &&
              !vspv_result_type(r)->is_signed,
           RULE, "the length of a cooperative matrix type is an unsigned integer");
   return true;
}

static bool
check_multiply_add(struct vspv_reader *r)
{
   const struct vspv_type *result = vspv_result_type(r), *a = vspv_value_type(r, 3),
                          *b = vspv_value_type(r, 4);
   REQUIRE(result->components == 0 && a->components == 0 && b->components == 0, RULE,
           "the operands and the result must be cooperative matrices");
   REQUIRE(a->cooperative.columns == b->cooperative.rows &&
              result->cooperative.rows == a->cooperative.rows &&
              result->cooperative.columns == b->cooperative.columns,
           RULE, "the matrices' sizes do not fit together");
   return true;
}

#define ANY_NUMBERS (NUMBERS | OR_COOPERATIVE)

const struct vspv_rule vspv_cooperative_rules[] = {
   {SpvOpCooperativeMatrixLoadKHR, {ANY_VALUE}, check_load_or_store},
   {SpvOpCooperativeMatrixStoreKHR, {ANY_VALUE}, check_load_or_store},
   {SpvOpCooperativeMatrixLoadNV, {ANY_VALUE}, check_nv_load_or_store},
   {SpvOpCooperativeMatrixStoreNV, {ANY_VALUE}, check_nv_load_or_store},
   {SpvOpCooperativeMatrixLoadTensorNV, {ANY_VALUE}, check_tensor_load_or_store},
   {SpvOpCooperativeMatrixStoreTensorNV, {ANY_VALUE}, check_tensor_load_or_store},
   {SpvOpCooperativeMatrixLengthKHR, {I32(1)}, check_length},
   {SpvOpCooperativeMatrixLengthNV, {I32(1)}, check_length},
   {SpvOpCooperativeMatrixMulAddKHR,
    {ANY_NUMBERS, ANY_NUMBERS, ANY_NUMBERS, ANY_NUMBERS | SAME_COUNT},
    check_multiply_add},
   {0},
};
