/* SPDX-License-Identifier: MIT */
/* SPV_EXT_mesh_shader: its instructions, and the outputs that must agree with its execution modes.
 */

#include "src/spirv/rules/rules.h"

#define RULE "mesh-shading"

/* The numbers are of VUIDs. The one after `length_rule` is for an array of blocks. */
static const struct per_primitive {
   SpvBuiltIn builtin;
   uint32_t pattern;
   uint16_t type_rule, length_rule, decoration_rule;
} per_primitive[] = {
   {SpvBuiltInCullPrimitiveEXT, BOOL, 7036, 10589, 7038},
   {SpvBuiltInLayer, I32(1), 10592, 10593, 7039},
   {SpvBuiltInPrimitiveId, I32(1), 10595, 10596, 7040},
   {SpvBuiltInPrimitiveShadingRateKHR, I32(1), 10598, 10599, 7059},
   {SpvBuiltInViewportIndex, I32(1), 10601, 10602, 7060},
};

/* By the number of indices in a primitive. */
static const struct topology {
   SpvBuiltIn builtin;
   SpvExecutionMode mode;
   uint16_t mode_rule, length_rule;
} topologies[] = {
   {SpvBuiltInPrimitivePointIndicesEXT, SpvExecutionModeOutputPoints, 7042, 7046},
   {SpvBuiltInPrimitiveLineIndicesEXT, SpvExecutionModeOutputLinesEXT, 7048, 7052},
   {SpvBuiltInPrimitiveTriangleIndicesEXT, SpvExecutionModeOutputTrianglesEXT, 7054, 7058},
};

/* The entry point's modes have been checked, so it has this one. */
static uint32_t
declared_count(const struct vspv_entry_point *entry, SpvExecutionMode mode)
{
   return vspv_find_mode(entry, mode)->inst->words[3];
}

static bool
check_length(struct vspv_reader *r, const struct vspv_entry_point *entry,
             const struct vspv_builtin_use *use, unsigned rule)
{
   const struct vspv_type *array = vspv_variable_data(r, use->variable);
   return array->kind != VSPV_TYPE_ARRAY ||
          array->length == declared_count(entry, SpvExecutionModeOutputPrimitivesEXT) ||
          vspv_refuse_builtin(r, use->decorations->builtin, rule, "must have as many elements as ",
                              "OutputPrimitivesEXT");
}

static bool
check_per_primitive(struct vspv_reader *r, const struct vspv_entry_point *entry,
                    const struct vspv_builtin_use *use, const struct per_primitive *row)
{
   const bool is_member = use->decorations != use->variable->decorations;
   char text[VSPV_DESCRIPTION_SIZE_B];

   if (!is_member && use->type->kind != VSPV_TYPE_ARRAY)
      return vspv_refuse_builtin(r, row->builtin, row->type_rule, "must be ",
                                 "an array, with an element for each primitive");
   if (!vspv_fits(is_member ? use->type : use->type->element, row->pattern))
      return vspv_refuse_builtin(r, row->builtin, row->type_rule, "must give each primitive ",
                                 vspv_describe_pattern(text, row->pattern));
   if (!((use->decorations->flags | use->variable->decorations->flags) & VSPV_DEC_PER_PRIMITIVE))
      return vspv_refuse_builtin(r, row->builtin, row->decoration_rule, "needs the decoration ",
                                 "PerPrimitiveEXT");
   return check_length(r, entry, use, row->length_rule + is_member);
}

bool
vspv_check_mesh_builtin(struct vspv_reader *r, const struct vspv_entry_point *entry,
                        const struct vspv_builtin_use *use)
{
   const bool is_nv = entry->model == SpvExecutionModelMeshNV;
   if (is_nv && use->decorations->builtin == SpvBuiltInCullPrimitiveEXT)
      return vspv_refuse_builtin(r, SpvBuiltInCullPrimitiveEXT, 7034, "needs the model ",
                                 "MeshEXT");

   for (size_t i = 0; !is_nv && i < ARRAY_SIZE(per_primitive); i++) {
      if (per_primitive[i].builtin == use->decorations->builtin)
         return check_per_primitive(r, entry, use, &per_primitive[i]);
   }

   for (const struct topology *row = topologies; row < topologies + ARRAY_SIZE(topologies); row++) {
      if (row->builtin != use->decorations->builtin)
         continue;
      if (is_nv)
         return vspv_refuse_builtin(r, row->builtin, row->mode_rule - 1, "needs the model ",
                                    "MeshEXT");
      if (!vspv_find_mode(entry, row->mode))
         return vspv_refuse_builtin(r, row->builtin, row->mode_rule, "needs the execution mode ",
                                    vspv_mode_name(row->mode));

      /* builtins.c refuses any other type. */
      const bool has_type = use->type->kind == VSPV_TYPE_ARRAY &&
                            vspv_fits(use->type->element, I32(1 + row - topologies));
      return !has_type || check_length(r, entry, use, row->length_rule);
   }
   return true;
}

bool
vspv_check_mesh_size(struct vspv_reader *r, const struct vspv_entry_point *entry,
                     const struct vspv_function *function)
{
   static const SpvExecutionMode limits[] = {SpvExecutionModeOutputVertices,
                                             SpvExecutionModeOutputPrimitivesEXT};
   vspv_visit(r, function->def->inst);
   for (uint32_t i = 0; i < ARRAY_SIZE(limits); i++) {
      REQUIRE(vspv_notes(r, function->def)->mesh_size[i] <= declared_count(entry, limits[i]), RULE,
              "an OpSetMeshOutputsEXT asks for more than %s", vspv_mode_name(limits[i]));
   }
   return true;
}

static bool
note_mesh_size(struct vspv_reader *r)
{
   uint32_t *most = vspv_notes(r, r->function->def)->mesh_size;
   for (uint32_t i = 0; i < 2; i++) {
      const struct vspv_constant *count = vspv_integer(r, 1 + i);
      if (count && !count->is_specialized)
         most[i] = MAX2(most[i], count->bits);
   }
   return vspv_not_translated(r);
}

static bool
check_payload(struct vspv_reader *r)
{
   REQUIRE(r->inst->word_count <= 4 ||
              (vspv_operand(r, 4)->kind == VSPV_DEF_VARIABLE &&
               vspv_operand(r, 4)->type->storage_class == SpvStorageClassTaskPayloadWorkgroupEXT),
           RULE, "the payload must be a TaskPayloadWorkgroupEXT variable");
   return vspv_not_translated(r);
}

const struct vspv_rule vspv_mesh_rules[] = {
   {SpvOpEmitMeshTasksEXT, {U32, U32, U32}, check_payload, VSPV_MODEL_TASK},
   {SpvOpSetMeshOutputsEXT, {U32, U32}, note_mesh_size, VSPV_MODEL_MESH},
   {0},
};
