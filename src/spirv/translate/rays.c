/* SPDX-License-Identifier: MIT */

/* SPV_KHR_ray_tracing, SPV_NV_ray_tracing and SPV_KHR_ray_query. */

#include "translator.h"

#define ASKS(name, value) {SpvOpRayQueryGet##name##KHR, nir_ray_query_value_##value}

static const struct {
   SpvOp opcode;
   nir_ray_query_value value;
} questions[] = {
   ASKS(RayTMin, tmin),
   ASKS(RayFlags, flags),
   ASKS(WorldRayDirection, world_ray_direction),
   ASKS(WorldRayOrigin, world_ray_origin),
   ASKS(IntersectionType, intersection_type),
   ASKS(IntersectionT, intersection_t),
   ASKS(IntersectionInstanceCustomIndex, intersection_instance_custom_index),
   ASKS(IntersectionInstanceId, intersection_instance_id),
   ASKS(IntersectionInstanceShaderBindingTableRecordOffset, intersection_instance_sbt_index),
   ASKS(IntersectionGeometryIndex, intersection_geometry_index),
   ASKS(IntersectionPrimitiveIndex, intersection_primitive_index),
   ASKS(IntersectionBarycentrics, intersection_barycentrics),
   ASKS(IntersectionFrontFace, intersection_front_face),
   ASKS(IntersectionCandidateAABBOpaque, intersection_candidate_aabb_opaque),
   ASKS(IntersectionObjectRayDirection, intersection_object_ray_direction),
   ASKS(IntersectionObjectRayOrigin, intersection_object_ray_origin),
   ASKS(IntersectionObjectToWorld, intersection_object_to_world),
   ASKS(IntersectionWorldToObject, intersection_world_to_object),
   ASKS(IntersectionTriangleVertexPositions, intersection_triangle_vertex_positions),
};

static nir_def *
deref_of(struct translator *t, uint32_t id)
{
   return &tr_deref(t, tr_pointer(t, id))->def;
}

/* NVIDIA's instructions name their data by its Location, and the others by its id. */
static nir_def *
call_data(struct translator *t, SpvStorageClass outgoing, SpvStorageClass incoming)
{
   const uint32_t id = t->inst->words[t->inst->word_count - 1];
   if (tr_def_of(t, id)->kind == VSPV_DEF_VARIABLE)
      return deref_of(t, id);

   for (uint32_t i = 0; i < t->module->variable_count; i++) {
      const struct vspv_def *def = t->module->variables[i];
      const SpvStorageClass class = def->type->storage_class;
      if ((class == outgoing || class == incoming) && def->type->element &&
          def->decorations->location == tr_literal(t, id))
         return deref_of(t, def->id);
   }

   tr_refuse_as(t, VSPV_INVALID, "ray-tracing", "no %s variable has the Location %u",
                vspv_storage_class_name(outgoing), tr_literal(t, id));
   return nir_undef(&t->b, 1, 32);
}

/* An intrinsic with no result, whose sources are the operands in order but for one. */
static void
emit_call(struct translator *t, nir_intrinsic_op op, unsigned place, nir_def *deref)
{
   nir_intrinsic_instr *call = nir_intrinsic_instr_create(t->shader, op);
   for (unsigned i = 0; i < nir_intrinsic_infos[op].num_srcs; i++)
      call->src[i] = nir_src_for_ssa(i == place ? deref : tr_src(t, 1 + i));
   nir_builder_instr_insert(&t->b, &call->instr);
}

static void
emit_question(struct translator *t, nir_ray_query_value value)
{
   const struct vspv_type *type = tr_result_type(t);
   const bool is_committed = t->inst->word_count > 4 && tr_literal(t, t->inst->words[4]);
   nir_def *query = deref_of(t, t->inst->words[3]);

   if (type->kind != VSPV_TYPE_MATRIX && type->kind != VSPV_TYPE_ARRAY) {
      tr_set_def(t, nir_rq_load(&t->b, type->components, type->bit_size, query,
                                .ray_query_value = value, .committed = is_committed));
      return;
   }

   /* A matrix's columns, or a triangle's vertices. */
   struct tr_value *matrix = tr_new_parts(t, type->length);
   for (uint32_t i = 0; i < type->length; i++) {
      matrix->parts[i] = tr_leaf(t, nir_rq_load(&t->b, 3, 32, query, .ray_query_value = value,
                                                .committed = is_committed, .column = i));
   }
   tr_set_result(t, matrix);
}

static bool
emit_query(struct translator *t)
{
   const uint32_t *words = t->inst->words;

   for (size_t i = 0; i < ARRAY_SIZE(questions); i++) {
      if (questions[i].opcode == t->inst->opcode) {
         emit_question(t, questions[i].value);
         return true;
      }
   }

   switch (t->inst->opcode) {
   case SpvOpRayQueryInitializeKHR:
      emit_call(t, nir_intrinsic_rq_initialize, 0, deref_of(t, words[1]));
      return true;
   case SpvOpRayQueryTerminateKHR:
      emit_call(t, nir_intrinsic_rq_terminate, 0, deref_of(t, words[1]));
      return true;
   case SpvOpRayQueryGenerateIntersectionKHR:
      emit_call(t, nir_intrinsic_rq_generate_intersection, 0, deref_of(t, words[1]));
      return true;
   case SpvOpRayQueryConfirmIntersectionKHR:
      emit_call(t, nir_intrinsic_rq_confirm_intersection, 0, deref_of(t, words[1]));
      return true;
   case SpvOpRayQueryProceedKHR:
      tr_set_def(t, nir_rq_proceed(&t->b, 1, deref_of(t, words[3])));
      return true;
   default:
      return false;
   }
}

bool
tr_emit_ray(struct translator *t)
{
   switch (t->inst->opcode) {
   case SpvOpTraceRayKHR:
   case SpvOpTraceNV:
      emit_call(t, nir_intrinsic_trace_ray, 10,
                call_data(t, SpvStorageClassRayPayloadKHR, SpvStorageClassIncomingRayPayloadKHR));
      return true;
   case SpvOpExecuteCallableKHR:
   case SpvOpExecuteCallableNV:
      emit_call(
         t, nir_intrinsic_execute_callable, 1,
         call_data(t, SpvStorageClassCallableDataKHR, SpvStorageClassIncomingCallableDataKHR));
      return true;
   case SpvOpReportIntersectionKHR: {
      nir_def *distance = tr_src(t, 3);
      tr_set_def(t, nir_report_ray_intersection(&t->b, 1, distance, tr_src(t, 4)));
      return true;
   }
   case SpvOpIgnoreIntersectionNV:
      nir_ignore_ray_intersection(&t->b);
      return true;
   case SpvOpTerminateRayNV:
      nir_terminate_ray(&t->b);
      return true;
   case SpvOpConvertUToAccelerationStructureKHR:
      tr_set_def(t, nir_bitcast_vector(&t->b, tr_src(t, 3), 64));
      return true;
   default:
      return emit_query(t);
   }
}
