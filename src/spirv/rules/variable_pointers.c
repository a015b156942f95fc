/* SPDX-License-Identifier: MIT */
/* SPIR-V 1.6 section 2.16.1: what may be done with a logical pointer. A variable pointer is one
 * that is chosen at run time. These rules are all of the full level: what the translator cannot
 * follow is an obstacle anyway.
 */

#include "src/spirv/rules/rules.h"

#define RULE "variable-pointers"

static bool
check_capability(struct vspv_reader *r, SpvStorageClass class)
{
   const SpvCapability needed = class == SpvStorageClassWorkgroup
                                   ? SpvCapabilityVariablePointers
                                   : SpvCapabilityVariablePointersStorageBuffer;
   REQUIRE(vspv_storage(class)->flags & VSPV_STORAGE_VARIABLE_POINTERS, RULE,
           "a pointer to %s cannot be a variable pointer", vspv_storage_class_name(class));
   REQUIRE(vspv_can(r, needed), RULE, "a variable pointer to %s needs the %s capability",
           vspv_storage_class_name(class), vspv_capability_name(needed));
   return true;
}

static bool
check_target(struct vspv_reader *r, const struct vspv_type *pointee, bool is_in_matrix)
{
   REQUIRE(!is_in_matrix && !(pointee && (pointee->holds & VSPV_HOLDS_MATRIX)), RULE,
           "a variable pointer cannot point to a matrix, into one, or to what holds one");
   REQUIRE(!pointee || !vspv_type_is_array(pointee) || !vspv_is_block(pointee->element), RULE,
           "a variable pointer cannot point to an array of blocks");
   return true;
}

bool
vspv_check_pointer_choice(struct vspv_reader *r, uint32_t word, uint32_t step)
{
   const struct vspv_def *root = NULL;
   for (; r->is_strict && vspv_is_logical(vspv_result_type(r)) && word < r->inst->word_count;
        word += step) {
      const struct vspv_def *choice = vspv_operand(r, word);
      TRY(check_target(r, NULL, vspv_notes(r, choice)->is_in_matrix));
      if (choice->kind < VSPV_DEF_VARIABLE || !choice->root)
         continue;

      REQUIRE(!root || root == choice->root || vspv_can(r, SpvCapabilityVariablePointers), RULE,
              "choosing between two buffers needs the VariablePointers capability");
      root = choice->root;
   }
   return true;
}

bool
vspv_check_logical_result(struct vspv_reader *r)
{
   const struct vspv_type *type = vspv_result_type(r);
   struct vspv_notes *notes = vspv_notes(r, vspv_operand(r, 2));

   switch ((uint32_t)r->inst->opcode) {
   case SpvOpUndef:
   case SpvOpImageTexelPointer:
   case SpvOpRawAccessChainNV:
   case VSPV_OP_BUFFER_POINTER:
   case VSPV_OP_UNTYPED_TEXEL_POINTER:
      return true;
   case SpvOpCopyObject:
   case SpvOpAccessChain:
   case SpvOpInBoundsAccessChain:
   case SpvOpUntypedAccessChainKHR:
   case SpvOpUntypedInBoundsAccessChainKHR:
      return !notes->is_variable_pointer || check_target(r, type->element, notes->is_in_matrix);
   case SpvOpPtrAccessChain:
   case SpvOpUntypedPtrAccessChainKHR:
   case SpvOpSelect:
   case SpvOpPhi:
   case SpvOpLoad:
   case SpvOpFunctionCall:
   case SpvOpConstantNull:
      notes->is_variable_pointer = true;
      return check_capability(r, type->storage_class) &&
             check_target(r, type->element, notes->is_in_matrix);
   default:
      return vspv_fail(r, RULE, "this instruction cannot give a logical pointer");
   }
}

static bool
check_argument(struct vspv_reader *r, const struct vspv_def *argument)
{
   const SpvStorageClass class = argument->type->storage_class;
   const bool is_whole =
      argument->kind == VSPV_DEF_VARIABLE || argument->kind == VSPV_DEF_PARAMETER;

   switch (class) {
   case SpvStorageClassUniformConstant:
      return true;
   case SpvStorageClassStorageBuffer:
      return check_capability(r, class);
   case SpvStorageClassWorkgroup:
      return is_whole || check_capability(r, class);
   case SpvStorageClassFunction:
   case SpvStorageClassPrivate:
   case SpvStorageClassTileImageEXT:
   case SpvStorageClassShaderRecordBufferKHR:
      REQUIRE(is_whole, RULE, "the argument %%%u must be a variable or a parameter", argument->id);
      return true;
   default:
      return vspv_fail(r, RULE, "a pointer to %s cannot be an argument",
                       vspv_storage_class_name(class));
   }
}

bool
vspv_check_logical_use(struct vspv_reader *r, const struct vspv_def *def)
{
   switch (r->inst->opcode) {
   case SpvOpFunctionCall:
      return check_argument(r, def);
   case SpvOpReturnValue:
      return check_capability(r, def->type->storage_class);
   case SpvOpArrayLength:
   case SpvOpUntypedArrayLengthKHR:
      REQUIRE(!vspv_notes(r, def)->is_variable_pointer, RULE,
              "a variable pointer has no array length");
      return true;
   case SpvOpCompositeConstruct:
   case SpvOpCompositeInsert:
   case SpvOpBitcast:
      return vspv_fail(r, RULE, "this instruction cannot take a logical pointer");
   default:
      return true;
   }
}

bool
vspv_check_held_pointers(struct vspv_reader *r, const struct vspv_type *data)
{
   const struct vspv_type *leaf = vspv_type_without_arrays(data);
   if (!r->is_strict || !(data->holds & VSPV_HOLDS_LOGICAL_POINTER))
      return true;

   REQUIRE(!(data->holds & VSPV_HOLDS_FIXED_POINTER), RULE,
           "a variable can only hold pointers to buffers and to Workgroup");
   return check_capability(r, leaf->kind == VSPV_TYPE_POINTER ? leaf->storage_class
                                                              : SpvStorageClassStorageBuffer);
}
