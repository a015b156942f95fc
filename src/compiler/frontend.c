/* SPDX-License-Identifier: MIT */
/* From SPIR-V to NIR: src/spirv, set up for the G57. */

#include "src/compiler/frontend.h"

#include "src/compiler/capabilities.h"
#include "src/compiler/debug.h"
#include "src/compiler/mesa_frontend.h"
#include "src/compiler/report/trace.h"
#include "src/lower/lower.h"
#include "src/lower/matrices/matrices.h"
#include "src/spirv/models.h"
#include "src/spirv/translate/translate.h"

static enum valk_status
report(const struct vspv_diagnostic *from, struct valk_diagnostic *to)
{
   static const enum valk_status statuses[] = {
      [VSPV_NOT_SPIRV] = VALK_ERROR_NOT_SPIRV,
      [VSPV_INVALID] = VALK_ERROR_INVALID,
      [VSPV_OVER_LIMIT] = VALK_ERROR_LIMIT,
      [VSPV_UNSUPPORTED] = VALK_ERROR_UNSUPPORTED,
      [VSPV_OUT_OF_MEMORY] = VALK_ERROR_OUT_OF_MEMORY,
   };

   *to = (struct valk_diagnostic){statuses[from->status], from->word_offset, from->id, from->line};
   snprintf(to->instruction, sizeof(to->instruction), "%s", from->instruction ?: "");
   snprintf(to->rule, sizeof(to->rule), "%s", from->rule);
   snprintf(to->text, sizeof(to->text), "%s", from->text);
   return to->status;
}

static const SpvExecutionModel models[] = {
   [MESA_SHADER_VERTEX] = SpvExecutionModelVertex,
   [MESA_SHADER_TESS_CTRL] = SpvExecutionModelTessellationControl,
   [MESA_SHADER_TESS_EVAL] = SpvExecutionModelTessellationEvaluation,
   [MESA_SHADER_GEOMETRY] = SpvExecutionModelGeometry,
   [MESA_SHADER_FRAGMENT] = SpvExecutionModelFragment,
   [MESA_SHADER_COMPUTE] = SpvExecutionModelGLCompute,
   [MESA_SHADER_TASK] = SpvExecutionModelTaskEXT,
   [MESA_SHADER_MESH] = SpvExecutionModelMeshEXT,
   [MESA_SHADER_RAYGEN] = SpvExecutionModelRayGenerationKHR,
   [MESA_SHADER_ANY_HIT] = SpvExecutionModelAnyHitKHR,
   [MESA_SHADER_CLOSEST_HIT] = SpvExecutionModelClosestHitKHR,
   [MESA_SHADER_MISS] = SpvExecutionModelMissKHR,
   [MESA_SHADER_INTERSECTION] = SpvExecutionModelIntersectionKHR,
   [MESA_SHADER_CALLABLE] = SpvExecutionModelCallableKHR,
};

static const gl_shader_stage stages[] = {
   [VALK_STAGE_ANY] = MESA_SHADER_NONE,
   [VALK_STAGE_VERTEX] = MESA_SHADER_VERTEX,
   [VALK_STAGE_TESSELLATION_CONTROL] = MESA_SHADER_TESS_CTRL,
   [VALK_STAGE_TESSELLATION_EVALUATION] = MESA_SHADER_TESS_EVAL,
   [VALK_STAGE_GEOMETRY] = MESA_SHADER_GEOMETRY,
   [VALK_STAGE_FRAGMENT] = MESA_SHADER_FRAGMENT,
   [VALK_STAGE_COMPUTE] = MESA_SHADER_COMPUTE,
   [VALK_STAGE_TASK] = MESA_SHADER_TASK,
   [VALK_STAGE_MESH] = MESA_SHADER_MESH,
   [VALK_STAGE_RAY_GENERATION] = MESA_SHADER_RAYGEN,
   [VALK_STAGE_ANY_HIT] = MESA_SHADER_ANY_HIT,
   [VALK_STAGE_CLOSEST_HIT] = MESA_SHADER_CLOSEST_HIT,
   [VALK_STAGE_MISS] = MESA_SHADER_MISS,
   [VALK_STAGE_INTERSECTION] = MESA_SHADER_INTERSECTION,
   [VALK_STAGE_CALLABLE] = MESA_SHADER_CALLABLE,
};

gl_shader_stage
valk_mesa_stage(enum valk_stage stage)
{
   return stages[stage];
}

enum valk_stage
valk_stage_of_model(SpvExecutionModel model)
{
   for (size_t stage = VALK_STAGE_VERTEX; stage < ARRAY_SIZE(stages); stage++) {
      if (models[stages[stage]] == model)
         return stage;
   }
   return VALK_STAGE_ANY;
}

static SpvExecutionModel
model_of(const struct valk_spirv_source *source)
{
   return source->stage == MESA_SHADER_NONE ? SpvExecutionModelMax : models[source->stage];
}

static uint32_t
matrix_length(uint32_t rows, uint32_t columns, uint32_t use)
{
   return valk_matrix_length((struct glsl_cmat_description){
      .rows = rows,
      .cols = columns,
      .use = use == SpvCooperativeMatrixUseMatrixAKHR   ? GLSL_CMAT_USE_A
             : use == SpvCooperativeMatrixUseMatrixBKHR ? GLSL_CMAT_USE_B
                                                        : GLSL_CMAT_USE_ACCUMULATOR,
   });
}

static struct vspv_module *
read_module(const struct valk_spirv_source *source, enum vspv_level level,
            struct vspv_diagnostic *refusal)
{
   static_assert(sizeof(struct valk_specialization) == sizeof(struct vspv_specialization),
                 "both are an id and a value");
   const struct vspv_options options = {
      .level = level,
      .specializations = (const struct vspv_specialization *)source->specializations,
      .specialization_count = source->specialization_count,
      .max_inlined_size = source->max_inlined_size,
      .entry_name = source->entry_point,
      .entry_models = vspv_model_bit(model_of(source)),
      .matrix_length = matrix_length,
   };
   return vspv_module_create(source->data, source->size_B, &options, refusal);
}

static nir_shader *
translate(const struct valk_spirv_source *source, const struct vspv_module *module, void *mem_ctx,
          struct vspv_diagnostic *refusal)
{
   const struct vspv_entry_point *entry =
      vspv_find_entry_point(module, source->entry_point, model_of(source), refusal);
   if (entry == NULL)
      return NULL;

   const struct vspv_translate_options options = {
      .capabilities = source->is_for_reading ? NULL : valk_capabilities,
      .capability_count = source->is_for_reading ? 0 : valk_capability_count,
      .ubo_format = VALK_BUFFER_ADDRESS_FORMAT,
      .ssbo_format = VALK_BUFFER_ADDRESS_FORMAT,
      .ubo_alignment_B = G57_UBO_ALIGNMENT_B,
      .ssbo_alignment_B = G57_SSBO_ALIGNMENT_B,
      .checked_access = VALK_ACCESS_CHECKED,
      .subgroup_size = SUBGROUP_SIZE_REQUIRE_16,
      .narrows_relaxed = !(valk_debug_flags() & VALK_DEBUG_HIGHP),
      .drops_names = source->is_unread && !(valk_debug_flags() & VALK_DEBUG_NIR),
      .nir_options = valk_nir_options(),
      .watch = valk_current_trace != NULL ? valk_trace_translation : NULL,
   };
   nir_shader *nir = vspv_translate(module, entry, &options, mem_ctx, refusal);

#if VALK_ORACLES
   /* Mesa's frontend trusts its input, so it sees only what ours accepts. */
   if (nir != NULL && (valk_debug_flags() & VALK_DEBUG_MESA_FRONTEND)) {
      struct valk_spirv_source chosen = *source;
      chosen.stage = nir->info.stage;
      chosen.entry_point = vspv_entry_point_name(entry);
      ralloc_free(nir);

      nir = valk_mesa_spirv_to_nir(&chosen, mem_ctx);
      *refusal = (struct vspv_diagnostic){VSPV_UNSUPPORTED, "oracle",
                                          .text = "Mesa's frontend refused the module"};
   }
#endif
   return nir;
}

struct vspv_module *
valk_read_module(const struct valk_spirv_source *source, struct valk_diagnostic *diagnostic)
{
   const bool is_strict = source->validate || (valk_debug_flags() & VALK_DEBUG_VALIDATE);
   struct vspv_diagnostic refusal;
   struct vspv_module *module =
      read_module(source, is_strict ? VSPV_LEVEL_FULL : VSPV_LEVEL_DEFAULT, &refusal);
   if (module == NULL)
      report(&refusal, diagnostic);
   return module;
}

nir_shader *
valk_spirv_to_nir(const struct valk_spirv_source *source, void *mem_ctx,
                  struct valk_diagnostic *diagnostic)
{
   struct vspv_module *module = valk_read_module(source, diagnostic);
   if (module == NULL)
      return NULL;

   struct vspv_diagnostic refusal;
   nir_shader *nir = translate(source, module, mem_ctx, &refusal);
   vspv_module_destroy(module);
   if (nir == NULL)
      report(&refusal, diagnostic);
   return nir;
}

enum valk_status
valk_validate_spirv(const struct valk_spirv_source *source, struct valk_diagnostic *diagnostic)
{
   struct vspv_diagnostic refusal;
   struct vspv_module *module = read_module(source, VSPV_LEVEL_FULL, &refusal);
   if (module == NULL)
      return report(&refusal, diagnostic);

   vspv_module_destroy(module);
   return VALK_OK;
}
