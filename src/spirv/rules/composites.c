/* SPDX-License-Identifier: MIT */
/* SPIR-V 1.6 section 3.56.12, "Composite Instructions". */

#include "src/spirv/rules/rules.h"

#define RULE "composite"

static bool
is_composite(const struct vspv_type *type)
{
   return type->kind == VSPV_TYPE_VECTOR || type->kind == VSPV_TYPE_MATRIX ||
          type->kind == VSPV_TYPE_ARRAY || type->kind == VSPV_TYPE_STRUCT ||
          type->kind == VSPV_TYPE_COOPERATIVE_MATRIX;
}

static bool
check_vector_operand(struct vspv_reader *r)
{
   const struct vspv_type *vector = vspv_value_type(r, 3);
   EXPECT(vector->kind == VSPV_TYPE_VECTOR, RULE, "the first operand must be a vector");
   return r->inst->opcode != SpvOpVectorExtractDynamic ||
          vspv_types_agree(r, vector->element ?: vector, vspv_result_type(r)) ||
          vspv_fail(r, "result-type", "the result must have the vector's component type");
}

static bool
is_vector_of(const struct vspv_reader *r, const struct vspv_type *type,
             const struct vspv_type *component)
{
   return type->kind == VSPV_TYPE_VECTOR && vspv_types_agree(r, type->element, component);
}

static bool
check_shuffle(struct vspv_reader *r)
{
   const struct vspv_type *result = vspv_result_type(r), *first = vspv_value_type(r, 3),
                          *second = vspv_value_type(r, 4);
   REQUIRE(result->kind == VSPV_TYPE_VECTOR && is_vector_of(r, first, result->element) &&
              is_vector_of(r, second, result->element),
           RULE, "the result and both operands must be vectors of one component type");
   REQUIRE(r->inst->word_count - 5 == result->length, RULE, "the result has %u components",
           result->length);

   for (uint32_t word = 5; word < r->inst->word_count; word++)
      REQUIRE(vspv_word(r, word) < first->length + second->length ||
                 vspv_word(r, word) == UINT32_MAX,
              RULE, "there is no component %u", vspv_word(r, word));
   return true;
}

static bool
check_vector_construct(struct vspv_reader *r, const struct vspv_type *vector)
{
   uint32_t count = 0;
   for (uint32_t word = 3; word < r->inst->word_count; word++) {
      const struct vspv_type *part = vspv_value_type(r, word);
      REQUIRE(vspv_types_agree(r, part, vector->element) || is_vector_of(r, part, vector->element),
              RULE, "%%%u does not have the vector's component type", vspv_word(r, word));
      count += part->components;
   }
   REQUIRE(count == vector->length, RULE, "the vector has %u components, and is given %u",
           vector->length, count);
   return true;
}

static bool
check_construct(struct vspv_reader *r)
{
   const struct vspv_type *type = vspv_result_type(r);
   const bool is_replicated = r->inst->opcode == SpvOpCompositeConstructReplicateEXT ||
                              type->kind == VSPV_TYPE_COOPERATIVE_MATRIX;
   const uint32_t count = r->inst->word_count - 3;
   if (!r->is_strict && type->components == 1 && count == 1)
      return vspv_check_operand(r, 3, SAME);
   REQUIRE(is_composite(type), "result-type", "the result must be a composite");

   if (type->kind == VSPV_TYPE_VECTOR && !is_replicated)
      return check_vector_construct(r, type);
   if (type->kind == VSPV_TYPE_ARRAY && (type->holds & VSPV_HOLDS_SPECIALIZED) && !is_replicated &&
       count != type->length)
      return vspv_obstruct(r, "specialization gave the array %u elements, and it is given %u",
                           type->length, count);
   REQUIRE(count == (is_replicated ? 1 : type->length), RULE,
           "the number of constituents is not the type's");

   for (uint32_t i = 0; i < (type->kind == VSPV_TYPE_STRUCT ? type->length : count); i++) {
      REQUIRE(vspv_types_agree(r, vspv_value_type(r, is_replicated ? 3 : 3 + i),
                               vspv_type_part(type, i)),
              RULE, "constituent %u does not have that part's type", i);
   }
   return vspv_check_first_class(r, type);
}

static bool
check_path(struct vspv_reader *r, uint32_t whole_word, const struct vspv_type *part)
{
   const struct vspv_type *type = vspv_value_type(r, whole_word);
   EXPECT(r->inst->word_count > whole_word + 1, RULE, "there must be at least one index");

   for (uint32_t word = whole_word + 1; word < r->inst->word_count; word++) {
      const uint32_t index = vspv_word(r, word);
      if (!r->is_strict && r->function && type->components == 1 && index == 0)
         continue;

      REQUIRE(is_composite(type), RULE, "there are more indices than levels");
      if (type->kind == VSPV_TYPE_ARRAY && (type->holds & VSPV_HOLDS_SPECIALIZED) &&
          index >= type->length)
         vspv_obstruct(r, "specialization left the array with no element %u", index);
      else
         REQUIRE(index < type->length || type->kind == VSPV_TYPE_COOPERATIVE_MATRIX, RULE,
                 "the type %%%u has no part %u", type->id, index);
      type = vspv_type_part(type, index);
   }

   REQUIRE(vspv_types_agree(r, type, part), RULE, "the indices lead to the type %%%u, not %%%u",
           type->id, part->id);
   return true;
}

static bool
check_extract(struct vspv_reader *r)
{
   TRY(check_path(r, 3, vspv_result_type(r)));
   return r->inst->word_count > 4 || vspv_check_first_class(r, vspv_result_type(r));
}

static bool
check_insert(struct vspv_reader *r)
{
   TRY(check_path(r, 4, vspv_value_type(r, 3)));
   REQUIRE(r->function || !(vspv_value_type(r, 4)->holds & VSPV_HOLDS_COOPERATIVE_MATRIX),
           "spec-constant-op", "nothing can be inserted into a constant cooperative matrix");
   return r->inst->word_count > 5 || vspv_check_first_class(r, vspv_result_type(r));
}

static bool
check_copy(struct vspv_reader *r)
{
   vspv_derive_pointer(r, vspv_operand(r, 3));
   return true;
}

static bool
check_logical_copy(struct vspv_reader *r)
{
   const struct vspv_type *to = vspv_result_type(r), *from = vspv_value_type(r, 3);
   REQUIRE((r->is_strict ? to->shape == from->shape : to->likeness == from->likeness) &&
              to->kind != VSPV_TYPE_POINTER,
           RULE, "the types differ in more than their decorations");
   EXPECT(to != from, RULE, "the types are the same");
   return true;
}

static bool
check_undefined(struct vspv_reader *r)
{
   REQUIRE(!(vspv_result_type(r)->holds & r->storage_only), "narrow-storage",
           "a type that is only stored has no undefined value");
   return true;
}

const struct vspv_rule vspv_composite_rules[] = {
   {SpvOpUndef, {ANY_VALUE}, check_undefined},
   {SpvOpConstantNull, {ANY_VALUE}},
   {SpvOpVectorExtractDynamic, {PLAIN | COUNT(1), PLAIN, INT}, check_vector_operand},
   {SpvOpVectorInsertDynamic, {PLAIN, SAME, COMPONENT, INT}, check_vector_operand},
   {SpvOpVectorShuffle, {PLAIN, PLAIN, PLAIN}, check_shuffle},
   {SpvOpCompositeConstruct, {ANY_VALUE}, check_construct},
   {SpvOpCompositeConstructReplicateEXT, {ANY_VALUE}, check_construct},
   {SpvOpCompositeExtract, {ANY_VALUE, ANY_VALUE}, check_extract},
   {SpvOpCompositeInsert, {ANY_VALUE, ANY_VALUE, SAME}, check_insert},
   {SpvOpCopyObject, {ANY_VALUE, SAME}, check_copy},
   {SpvOpCopyLogical, {ANY_VALUE, ANY_VALUE}, check_logical_copy},
   {0},
};
