/* SPDX-License-Identifier: MIT */
/* Cooperative matrices: SPV_KHR_cooperative_matrix, and the loads and stores of NVIDIA's two. */

#include "src/spirv/rules/rules.h"

#define RULE "cooperative-matrix"

#define MAX_TENSOR_DIMENSIONS 5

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
                            transfer->is_load ? NULL : transfer->pointer,
                            transfer->pointer->element ?: &vspv_no_type);
}

static bool
check_load_or_store(struct vspv_reader *r)
{
   struct transfer transfer;
   TRY(check_transfer(r, SpvOpTypeCooperativeMatrixKHR, &transfer) && check_pointee(r, &transfer));

   const uint32_t word = transfer.is_load ? 4 : 3;
   TRY(vspv_check_operand(r, word, CONSTANT_I32) && vspv_check_operand(r, word + 1, INT));
   const uint64_t layout = vspv_integer(r, word)->bits;
   REQUIRE((layout != SpvCooperativeMatrixLayoutRowBlockedInterleavedARM &&
            layout != SpvCooperativeMatrixLayoutColumnBlockedInterleavedARM) ||
              vspv_can(r, SpvCapabilityCooperativeMatrixLayoutsARM),
           "capability", "the layout needs the CooperativeMatrixLayoutsARM capability");

   const bool is_plain = layout <= SpvCooperativeMatrixLayoutColumnMajorKHR,
              has_stride = word + 1 < r->inst->word_count;
   REQUIRE(!is_plain || has_stride || vspv_integer(r, word)->is_specialized, RULE,
           "this layout needs a stride");
   if (!is_plain || !has_stride)
      vspv_obstruct(r, "only the row-major and column-major layouts, with a stride, are supported");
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
check_decoder(struct vspv_reader *r, uint32_t word, const struct transfer *transfer,
              const struct vspv_type *layout)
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

   const struct vspv_constant *dimensions =
      vspv_constant_of(r->module, vspv_def(r->module, layout->id)->inst->words[2]);
   for (uint32_t i = 1; i < type->length; i++)
      REQUIRE(type->parameters[i]->kind == VSPV_TYPE_ARRAY &&
                 vspv_fits(type->parameters[i]->element, I32(1)) &&
                 (dimensions->is_specialized || type->parameters[i]->length == dimensions->bits),
              RULE, "a coordinate is an array of 32-bit integers, one for each dimension");
   return true;
}

static bool
check_tensor_load_or_store(struct vspv_reader *r)
{
   struct transfer transfer;
   TRY(check_transfer(r, SpvOpTypeCooperativeMatrixKHR, &transfer));
   TRY(!transfer.is_load || vspv_check_operand(r, 4, SAME));

   uint32_t word = transfer.is_load ? 5 : 3;
   const struct vspv_type *layout = vspv_value_type(r, word);
   REQUIRE(has_type_opcode(r, word++, SpvOpTypeTensorLayoutNV), RULE,
           "the layout must be a tensor layout");
   TRY(check_operands(r, &word, &transfer));

   const SpvTensorAddressingOperandsMask mask = vspv_word(r, word++);
   if (mask & SpvTensorAddressingOperandsTensorViewMask)
      REQUIRE(has_type_opcode(r, word++, SpvOpTypeTensorViewNV), RULE,
              "the view must be a tensor view");
   TRY(!(mask & SpvTensorAddressingOperandsDecodeFuncMask) ||
       check_decoder(r, word, &transfer, layout));
   return vspv_not_translated(r);
}

static bool
check_length(struct vspv_reader *r)
{
   const SpvOp type_opcode = r->inst->opcode == SpvOpCooperativeMatrixLengthKHR
                                ? SpvOpTypeCooperativeMatrixKHR
                                : SpvOpTypeCooperativeMatrixNV;
   REQUIRE(vspv_operand(r, 3)->inst->opcode == type_opcode, RULE, "the operand must be an %s",
           vspv_opcode_name(type_opcode));
   return true;
}

static bool
check_tensor_type(struct vspv_reader *r)
{
   const struct vspv_constant *dimensions = vspv_integer(r, 2), *clamp = vspv_integer(r, 3);
   REQUIRE(dimensions->is_specialized || dimensions->bits - 1 < MAX_TENSOR_DIMENSIONS, RULE,
           "a tensor has 1 to %u dimensions", MAX_TENSOR_DIMENSIONS);
   if (r->inst->opcode == SpvOpTypeTensorLayoutNV) {
      REQUIRE(clamp->is_specialized || clamp->bits <= SpvTensorClampModeRepeatMirrored, RULE,
              "there is no such clamp mode");
      return true;
   }

   uint64_t seen = 0;
   for (uint32_t word = 4; word < r->inst->word_count; word++) {
      TRY(vspv_check_operand(r, word, CONSTANT_I32));
      seen += BITFIELD64_BIT(MIN2(vspv_integer(r, word)->bits, MAX_TENSOR_DIMENSIONS));
   }
   REQUIRE(dimensions->is_specialized || (r->inst->word_count - 4 == dimensions->bits &&
                                          seen == BITFIELD64_MASK(dimensions->bits)),
           RULE, "the view must list each dimension once");
   return true;
}

static bool
check_multiply_add(struct vspv_reader *r)
{
   const struct vspv_type *result = vspv_result_type(r), *a = vspv_value_type(r, 3),
                          *b = vspv_value_type(r, 4);
   REQUIRE(result->components == 0 && a->components == 0 && b->components == 0, RULE,
           "the operands and the result must be cooperative matrices");
   if (a->cooperative.columns != b->cooperative.rows ||
       result->cooperative.rows != a->cooperative.rows ||
       result->cooperative.columns != b->cooperative.columns) {
      REQUIRE((a->holds | b->holds | result->holds) & VSPV_HOLDS_SPECIALIZED, RULE,
              "the matrices' sizes do not fit together");
      return vspv_obstruct(r, "specialization gave the matrices sizes that do not fit together");
   }
   REQUIRE(a->cooperative.scope == result->cooperative.scope &&
              b->cooperative.scope == result->cooperative.scope,
           RULE, "the matrices must have one scope");
   REQUIRE(a->cooperative.use == SpvCooperativeMatrixUseMatrixAKHR &&
              b->cooperative.use == SpvCooperativeMatrixUseMatrixBKHR &&
              result->cooperative.use == SpvCooperativeMatrixUseMatrixAccumulatorKHR &&
              vspv_value_type(r, 5)->cooperative.use == result->cooperative.use,
           RULE, "the uses must be A, B and accumulator");
   return true;
}

#define ANY_NUMBERS (NUMBERS | OR_COOPERATIVE)

const struct vspv_rule vspv_cooperative_rules[] = {
   {SpvOpTypeTensorLayoutNV, {NOT_A_VALUE, CONSTANT_I32, CONSTANT_I32}, check_tensor_type},
   {SpvOpTypeTensorViewNV, {NOT_A_VALUE, CONSTANT_I32, BOOL | CONSTANT}, check_tensor_type},
   {SpvOpCooperativeMatrixLoadKHR, {ANY_VALUE}, check_load_or_store},
   {SpvOpCooperativeMatrixStoreKHR, {ANY_VALUE}, check_load_or_store},
   {SpvOpCooperativeMatrixLoadNV, {ANY_VALUE}, check_nv_load_or_store},
   {SpvOpCooperativeMatrixStoreNV, {ANY_VALUE}, check_nv_load_or_store},
   {SpvOpCooperativeMatrixLoadTensorNV, {ANY_VALUE}, check_tensor_load_or_store},
   {SpvOpCooperativeMatrixStoreTensorNV, {ANY_VALUE}, check_tensor_load_or_store},
   {SpvOpCooperativeMatrixLengthKHR, {U32}, check_length},
   {SpvOpCooperativeMatrixLengthNV, {U32}, check_length},
   {SpvOpCooperativeMatrixMulAddKHR,
    {ANY_NUMBERS, ANY_NUMBERS, ANY_NUMBERS, ANY_NUMBERS | SAME_COUNT},
    check_multiply_add},
   {0},
};
