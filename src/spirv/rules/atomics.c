/* SPDX-License-Identifier: MIT */
/* Atomics and barriers, and the scopes and memory semantics that they take. */

#include "src/spirv/rules/rules.h"

#define ORDERS                                                      \
   (SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask | \
    SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask)

bool
vspv_check_memory_scope(struct vspv_reader *r, uint32_t word)
{
   TRY(vspv_check_operand(r, word, CONSTANT_I32));
   const uint64_t scope = vspv_integer(r, word)->bits;
   REQUIRE(scope >= SpvScopeDevice && scope <= SpvScopeShaderCallKHR, "None-04638",
           "Vulkan does not have that memory scope");
   EXPECT(scope != SpvScopeDevice || r->module->memory_model != SpvMemoryModelVulkan ||
             vspv_can(r, SpvCapabilityVulkanMemoryModelDeviceScope),
          "capability", "the Device scope needs the VulkanMemoryModelDeviceScope capability");

   if (scope == SpvScopeShaderCallKHR)
      vspv_restrict(r, VSPV_MODELS_RAY, "None-04640");
   if (scope == SpvScopeWorkgroup)
      vspv_restrict(r, VSPV_MODELS_WORKGROUP | VSPV_MODEL_CONTROL, "None-07321");
   return true;
}

static bool
check_ordering(struct vspv_reader *r, uint32_t scope_word)
{
   TRY(vspv_check_memory_scope(r, scope_word) &&
       vspv_check_operand(r, scope_word + 1, CONSTANT_I32));
   const uint32_t order = vspv_integer(r, scope_word + 1)->bits & ORDERS;
   EXPECT(!(order & (order - 1)), "memory-semantics", "the semantics have more than one order");
   return true;
}

static bool
check_barrier(struct vspv_reader *r)
{
   if (r->inst->opcode == SpvOpMemoryBarrier)
      return check_ordering(r, 1);

   const uint64_t scope = vspv_integer(r, 1)->bits;
   REQUIRE(scope == SpvScopeWorkgroup || scope == SpvScopeSubgroup, "None-04636",
           "the execution scope must be Workgroup or Subgroup");
   if (scope == SpvScopeWorkgroup)
      vspv_restrict(r, VSPV_MODELS_WORKGROUP | VSPV_MODEL_CONTROL, "OpControlBarrier-04682");
   return check_ordering(r, 2);
}

static bool
check_atomic(struct vspv_reader *r)
{
   const bool is_store = r->inst->opcode == SpvOpAtomicStore;
   const uint32_t word = is_store ? 1 : 3;
   const struct vspv_type *pointer, *data = is_store ? vspv_value_type(r, 4) : vspv_result_type(r);

   TRY(vspv_check_pointer(r, word, r->inst->opcode != SpvOpAtomicLoad, &pointer));
   REQUIRE(vspv_storage(pointer->storage_class)->flags & VSPV_STORAGE_ATOMICS, "None-04686",
           "%s has no atomics", vspv_storage_class_name(pointer->storage_class));
   REQUIRE(!pointer->element || pointer->element == data, "pointee-type",
           "the pointer is to the type %%%u, and the value has the type %%%u", pointer->element->id,
           data->id);

   if (data->components != 1 || data->bit_size < (data->kind == VSPV_TYPE_FLOAT ? 16 : 32))
      vspv_obstruct(r, "there are no atomics on the type %%%u", data->id);
   return check_ordering(r, word + 1);
}

#define UPDATE(type) {type, ANY_VALUE, CONSTANT_I32, CONSTANT_I32, SAME}, check_atomic

const struct vspv_rule vspv_atomic_rules[] = {
   {SpvOpControlBarrier, {CONSTANT_I32}, check_barrier},
   {SpvOpMemoryBarrier, {0}, check_barrier},
   {SpvOpAtomicLoad, UPDATE(NUMBERS)},
   {SpvOpAtomicStore, {ANY_VALUE, CONSTANT_I32, CONSTANT_I32, NUMBERS}, check_atomic},
   {SpvOpAtomicExchange, UPDATE(NUMBERS)},
   {SpvOpAtomicCompareExchange,
    {INT, ANY_VALUE, CONSTANT_I32, CONSTANT_I32, CONSTANT_I32, SAME, SAME},
    check_atomic},
   {SpvOpAtomicIIncrement, UPDATE(INT)},
   {SpvOpAtomicIDecrement, UPDATE(INT)},
   {SpvOpAtomicIAdd, UPDATE(INT)},
   {SpvOpAtomicISub, UPDATE(INT)},
   {SpvOpAtomicSMin, UPDATE(INT)},
   {SpvOpAtomicUMin, UPDATE(INT)},
   {SpvOpAtomicSMax, UPDATE(INT)},
   {SpvOpAtomicUMax, UPDATE(INT)},
   {SpvOpAtomicAnd, UPDATE(INT)},
   {SpvOpAtomicOr, UPDATE(INT)},
   {SpvOpAtomicXor, UPDATE(INT)},
   {SpvOpAtomicFAddEXT, UPDATE(FLOATS)},
   {SpvOpAtomicFMinEXT, UPDATE(FLOATS)},
   {SpvOpAtomicFMaxEXT, UPDATE(FLOATS)},
   {0},
};
