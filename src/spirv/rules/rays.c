/* SPDX-License-Identifier: MIT */
/* SPV_KHR_ray_tracing, SPV_NV_ray_tracing and SPV_KHR_ray_query. */

#include "src/spirv/rules/rules.h"

#define RULE "ray-tracing"

static bool
check_scene(struct vspv_reader *r, uint32_t word)
{
   REQUIRE(vspv_value_type(r, word)->kind == VSPV_TYPE_ACCELERATION_STRUCTURE, RULE,
           "%%%u must be an acceleration structure", vspv_word(r, word));
   return true;
}

static bool
check_call_data(struct vspv_reader *r, SpvStorageClass outgoing, SpvStorageClass incoming)
{
   const struct vspv_def *data = vspv_operand(r, r->inst->word_count - 1);
   REQUIRE(data->kind == VSPV_DEF_VARIABLE &&
              (data->type->storage_class == outgoing || data->type->storage_class == incoming),
           RULE, "%%%u must be a %s or %s variable", data->id, vspv_storage_class_name(outgoing),
           vspv_storage_class_name(incoming));
   return true;
}

static bool
check_trace(struct vspv_reader *r)
{
   return check_scene(r, 1) &&
          (r->inst->opcode == SpvOpTraceNV ||
           check_call_data(r, SpvStorageClassRayPayloadKHR, SpvStorageClassIncomingRayPayloadKHR));
}

static bool
check_callable(struct vspv_reader *r)
{
   return check_call_data(r, SpvStorageClassCallableDataKHR,
                          SpvStorageClassIncomingCallableDataKHR);
}

static bool
check_conversion(struct vspv_reader *r)
{
   const struct vspv_type *address = vspv_value_type(r, 3);
   REQUIRE(vspv_result_type(r)->kind == VSPV_TYPE_ACCELERATION_STRUCTURE &&
              address->components * address->bit_size == 64,
           RULE, "64 bits must become an acceleration structure");
   return true;
}

static bool
check_query(struct vspv_reader *r)
{
   const uint32_t word = vspv_op_has_type(vspv_find_op(r->inst->opcode)) ? 3 : 1;
   const struct vspv_type *pointer = vspv_value_type(r, word);
   REQUIRE(pointer->kind == VSPV_TYPE_POINTER && pointer->element &&
              pointer->element->kind == VSPV_TYPE_RAY_QUERY,
           RULE, "%%%u must point to a ray query", vspv_word(r, word));

   if (pointer->storage_class != SpvStorageClassFunction &&
       pointer->storage_class != SpvStorageClassPrivate)
      vspv_obstruct(r, "a ray query must be a Function or Private variable");
   return r->inst->opcode != SpvOpRayQueryInitializeKHR || check_scene(r, 2);
}

static bool
check_transform(struct vspv_reader *r)
{
   const struct vspv_type *matrix = vspv_result_type(r);
   REQUIRE(matrix->length == 4 && vspv_fits(matrix->element, F32(3)), "result-type",
           "the result must have 4 columns of 3 32-bit floats");
   return check_query(r);
}

static bool
check_positions(struct vspv_reader *r)
{
   const struct vspv_type *array = vspv_result_type(r);
   REQUIRE(array->kind == VSPV_TYPE_ARRAY && array->length == 3 &&
              vspv_fits(array->element, F32(3)),
           "result-type", "the result must be an array of 3 vectors of 3 32-bit floats");
   return check_query(r);
}

/* The hit object comes first, and its attributes last. */
static bool
check_hit_object(struct vspv_reader *r)
{
   const struct vspv_type *pointer = vspv_value_type(r, 1);
   const struct vspv_def *attributes = vspv_operand(r, r->inst->word_count - 1);
   REQUIRE(pointer->kind == VSPV_TYPE_POINTER && pointer->element &&
              vspv_def(r->module, pointer->element->id)->inst->opcode == SpvOpTypeHitObjectNV,
           RULE, "%%%u must point to a hit object", vspv_word(r, 1));
   REQUIRE(attributes->kind == VSPV_DEF_VARIABLE &&
              attributes->type->storage_class == SpvStorageClassHitObjectAttributeNV,
           RULE, "%%%u must be a HitObjectAttributeNV variable", attributes->id);
   return vspv_not_translated(r);
}

#define RAY        F32(3), F32(1), F32(3), F32(1)
#define ATTRIBUTED {ANY_VALUE}, check_hit_object, VSPV_MODELS_TRACING
#define TRACE      ANY_VALUE, I32(1), I32(1), I32(1), I32(1), I32(1), RAY
#define CALLERS    (VSPV_MODELS_TRACING | VSPV_MODEL_CALLABLE)
#define ASKS(type) {type, ANY_VALUE, CONSTANT_I32}, check_query

const struct vspv_rule vspv_ray_rules[] = {
   {SpvOpTraceRayKHR, {TRACE}, check_trace, VSPV_MODELS_TRACING},
   {SpvOpTraceNV, {TRACE, CONSTANT_I32}, check_trace, VSPV_MODELS_TRACING},
   {SpvOpExecuteCallableKHR, {U32}, check_callable, CALLERS},
   {SpvOpExecuteCallableNV, {I32(1), CONSTANT_I32}, NULL, CALLERS},
   {SpvOpReportIntersectionKHR, {BOOL, F32(1), U32}, NULL, VSPV_MODEL_INTERSECTION},
   {SpvOpIgnoreIntersectionKHR, {0}, NULL, VSPV_MODEL_ANY_HIT},
   {SpvOpIgnoreIntersectionNV, {0}, NULL, VSPV_MODEL_ANY_HIT},
   {SpvOpTerminateRayKHR, {0}, NULL, VSPV_MODEL_ANY_HIT},
   {SpvOpTerminateRayNV, {0}, NULL, VSPV_MODEL_ANY_HIT},
   {SpvOpConvertUToAccelerationStructureKHR, {ANY_VALUE, INTS}, check_conversion},

   {SpvOpHitObjectGetAttributesNV, ATTRIBUTED},
   {SpvOpHitObjectRecordHitNV, ATTRIBUTED},
   {SpvOpHitObjectRecordHitMotionNV, ATTRIBUTED},
   {SpvOpHitObjectRecordHitWithIndexNV, ATTRIBUTED},
   {SpvOpHitObjectRecordHitWithIndexMotionNV, ATTRIBUTED},

   {SpvOpRayQueryInitializeKHR, {ANY_VALUE, ANY_VALUE, I32(1), I32(1), RAY}, check_query},
   {SpvOpRayQueryTerminateKHR, {ANY_VALUE}, check_query},
   {SpvOpRayQueryGenerateIntersectionKHR, {ANY_VALUE, F32(1)}, check_query},
   {SpvOpRayQueryConfirmIntersectionKHR, {ANY_VALUE}, check_query},
   {SpvOpRayQueryProceedKHR, ASKS(BOOL)},
   {SpvOpRayQueryGetRayTMinKHR, ASKS(F32(1))},
   {SpvOpRayQueryGetRayFlagsKHR, ASKS(I32(1))},
   {SpvOpRayQueryGetWorldRayDirectionKHR, ASKS(F32(3))},
   {SpvOpRayQueryGetWorldRayOriginKHR, ASKS(F32(3))},
   {SpvOpRayQueryGetIntersectionTypeKHR, ASKS(I32(1))},
   {SpvOpRayQueryGetIntersectionTKHR, ASKS(F32(1))},
   {SpvOpRayQueryGetIntersectionInstanceCustomIndexKHR, ASKS(I32(1))},
   {SpvOpRayQueryGetIntersectionInstanceIdKHR, ASKS(I32(1))},
   {SpvOpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR, ASKS(I32(1))},
   {SpvOpRayQueryGetIntersectionGeometryIndexKHR, ASKS(I32(1))},
   {SpvOpRayQueryGetIntersectionPrimitiveIndexKHR, ASKS(I32(1))},
   {SpvOpRayQueryGetIntersectionBarycentricsKHR, ASKS(F32(2))},
   {SpvOpRayQueryGetIntersectionFrontFaceKHR, ASKS(BOOL)},
   {SpvOpRayQueryGetIntersectionCandidateAABBOpaqueKHR, ASKS(BOOL)},
   {SpvOpRayQueryGetIntersectionObjectRayDirectionKHR, ASKS(F32(3))},
   {SpvOpRayQueryGetIntersectionObjectRayOriginKHR, ASKS(F32(3))},
   {SpvOpRayQueryGetIntersectionObjectToWorldKHR,
    {MATRIX, ANY_VALUE, CONSTANT_I32},
    check_transform},
   {SpvOpRayQueryGetIntersectionWorldToObjectKHR,
    {MATRIX, ANY_VALUE, CONSTANT_I32},
    check_transform},
   {SpvOpRayQueryGetIntersectionTriangleVertexPositionsKHR,
    {ANY_VALUE, ANY_VALUE, CONSTANT_I32},
    check_positions},
   {0},
};
