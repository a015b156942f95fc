/* SPDX-License-Identifier: MIT */

#include "translator.h"

#include <stdarg.h>
#include <stdio.h>

#include "src/spirv/grammar.h"

/* The validator bounds SPIR-V instructions, of which a few, such as a matrix's inverse, become
 * hundreds in NIR. This bounds the average.
 */
#define MAX_DEFS_PER_INSTRUCTION 4
#define MIN_DEF_LIMIT            4096

static void PRINTFLIKE(4, 0) refuse(struct translator *t, enum vspv_status status, const char *rule,
                                    const char *format, va_list arguments)
{
   if (t->failed)
      return;

   char cause[384];
   vsnprintf(cause, sizeof(cause), format, arguments);
   vspv_refuse(t->module, t->inst, t->diagnostic, status, rule, "%s", cause);
   t->failed = true;
}

void
tr_refuse(struct translator *t, const char *rule, const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   refuse(t, VSPV_UNSUPPORTED, rule, format, arguments);
   va_end(arguments);
}

void
tr_refuse_as(struct translator *t, enum vspv_status status, const char *rule, const char *format,
             ...)
{
   va_list arguments;
   va_start(arguments, format);
   refuse(t, status, rule, format, arguments);
   va_end(arguments);
}

bool
tr_may_continue(struct translator *t)
{
   const uint64_t limit =
      (uint64_t)t->module->max_inlined_size * MAX_DEFS_PER_INSTRUCTION + MIN_DEF_LIMIT;

   if (t->b.impl->ssa_alloc > limit || ++t->steps > limit) {
      tr_refuse_as(t, VSPV_OVER_LIMIT, "translated-size",
                   "the shader translates to more than %" PRIu64 " values", limit);
   }
   return !t->failed;
}

const char *
tr_name(const struct translator *t, char out[TR_NAME_SIZE_B], const char *name,
        const char *fallback)
{
   return name && name[0] && !t->options->drops_names ? vspv_escape(out, TR_NAME_SIZE_B, name)
                                                      : fallback;
}

static gl_shader_stage
stage_of(SpvExecutionModel model)
{
   switch (model) {
   case SpvExecutionModelVertex:
      return MESA_SHADER_VERTEX;
   case SpvExecutionModelTessellationControl:
      return MESA_SHADER_TESS_CTRL;
   case SpvExecutionModelTessellationEvaluation:
      return MESA_SHADER_TESS_EVAL;
   case SpvExecutionModelGeometry:
      return MESA_SHADER_GEOMETRY;
   case SpvExecutionModelFragment:
      return MESA_SHADER_FRAGMENT;
   case SpvExecutionModelGLCompute:
      return MESA_SHADER_COMPUTE;
   case SpvExecutionModelRayGenerationKHR:
      return MESA_SHADER_RAYGEN;
   case SpvExecutionModelIntersectionKHR:
      return MESA_SHADER_INTERSECTION;
   case SpvExecutionModelAnyHitKHR:
      return MESA_SHADER_ANY_HIT;
   case SpvExecutionModelClosestHitKHR:
      return MESA_SHADER_CLOSEST_HIT;
   case SpvExecutionModelMissKHR:
      return MESA_SHADER_MISS;
   case SpvExecutionModelCallableKHR:
      return MESA_SHADER_CALLABLE;
   default:
      return MESA_SHADER_NONE;
   }
}

static SpvCapability
capability_of(SpvExecutionModel model)
{
   switch (model) {
   case SpvExecutionModelTessellationControl:
   case SpvExecutionModelTessellationEvaluation:
      return SpvCapabilityTessellation;
   case SpvExecutionModelGeometry:
      return SpvCapabilityGeometry;
   case SpvExecutionModelTaskNV:
   case SpvExecutionModelMeshNV:
      return SpvCapabilityMeshShadingNV;
   case SpvExecutionModelTaskEXT:
   case SpvExecutionModelMeshEXT:
      return SpvCapabilityMeshShadingEXT;
   default:
      return SpvCapabilityRayTracingKHR;
   }
}

static bool
target_has(const struct vspv_translate_options *options, SpvCapability capability)
{
   for (uint32_t i = 0; i < options->capability_count; i++) {
      if (options->capabilities[i] == capability)
         return true;
   }
   return !options->capabilities;
}

bool
tr_require(struct translator *t, SpvCapability capability)
{
   if (!target_has(t->options, capability)) {
      tr_refuse(t, "capability", "this needs the %s capability, which is not supported",
                vspv_capability_name(capability));
   }
   return !t->failed;
}

void
tr_require_builtin(struct translator *t, SpvBuiltIn builtin)
{
   const uint32_t *choices = vspv_find_term(&vspv_enum_BuiltIn, builtin)->capabilities;
   for (const uint32_t *choice = choices; choice && *choice != SpvCapabilityMax; choice++) {
      if (target_has(t->options, *choice))
         return;
   }
   if (choices)
      tr_require(t, choices[0]);
}

static bool
check_stage(const struct vspv_module *module, const struct vspv_entry_point *entry,
            const struct vspv_translate_options *options, struct vspv_diagnostic *diagnostic)
{
   const gl_shader_stage stage = stage_of(entry->model);
   const bool is_optional =
      stage != MESA_SHADER_VERTEX && stage != MESA_SHADER_FRAGMENT && stage != MESA_SHADER_COMPUTE;
   if (stage == MESA_SHADER_NONE ||
       (is_optional && !target_has(options, capability_of(entry->model)))) {
      return vspv_refuse(module, entry->inst, diagnostic, VSPV_UNSUPPORTED, "capability",
                         "a %s shader needs the %s capability, which is not supported",
                         vspv_model_name(entry->model),
                         vspv_capability_name(capability_of(entry->model)));
   }
   return true;
}

static void
begin_shader(struct translator *t)
{
   const uint32_t def_count = t->module->def_count;
   t->arena = linear_context(t->mem_ctx);
   t->values = rzalloc_array(t->mem_ctx, struct tr_value *, def_count);
   t->structs[false] = rzalloc_array(t->mem_ctx, struct tr_layout *, def_count);
   t->structs[true] = rzalloc_array(t->mem_ctx, struct tr_layout *, def_count);
   util_dynarray_init(&t->constant_data, t->mem_ctx);

   t->shader =
      nir_shader_create(t->mem_ctx, stage_of(t->entry->model), t->options->nir_options, NULL);

   char name[TR_NAME_SIZE_B];
   nir_function *function =
      nir_function_create(t->shader, tr_name(t, name, t->entry->name, "main"));
   function->is_entrypoint = true;

   t->b = nir_builder_at(nir_after_impl(nir_function_impl_create(function)));
   t->prologue_end = &nir_nop(&t->b)->instr;
   tr_flow_init(&t->flow, &t->b, t->arena);
}

static bool
forget_read_only(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   if (nir_intrinsic_has_access(intr))
      nir_intrinsic_set_access(intr, nir_intrinsic_access(intr) & ~ACCESS_NON_WRITEABLE);
   return false;
}

/* NonWritable speaks of one variable, but NIR takes it to mean that the memory does not change. */
static void
allow_for_aliases(nir_shader *shader)
{
   nir_foreach_variable_with_modes(variable, shader, nir_var_mem_ssbo | nir_var_image)
      variable->data.access &= ~ACCESS_NON_WRITEABLE;
   nir_shader_intrinsics_pass(shader, forget_read_only, nir_metadata_all, NULL);
}

static void
finish_shader(struct translator *t)
{
   nir_shader *shader = t->shader;
   nir_instr_remove(t->prologue_end);
   nir_metadata_preserve(t->b.impl, nir_metadata_none);

   shader->constant_data = t->constant_data.data;
   shader->constant_data_size = t->constant_data.size;
   ralloc_steal(shader, shader->constant_data);
   nir_validate_shader(shader, "after vspv_translate");

   if (t->has_aliased_resources)
      allow_for_aliases(shader);
   if (t->has_invariant_outputs)
      NIR_PASS(_, shader, nir_propagate_invariant, false);
}

nir_shader *
vspv_translate(const struct vspv_module *module, const struct vspv_entry_point *entry,
               const struct vspv_translate_options *options, void *mem_ctx,
               struct vspv_diagnostic *diagnostic)
{
   /* A fault is worth knowing of in any stage. */
   const struct vspv_obstacle *obstacle = entry->function->obstacle;
   if ((!(obstacle && obstacle->is_fault) && !check_stage(module, entry, options, diagnostic)) ||
       !vspv_check_translatable(module, entry, diagnostic))
      return NULL;

   struct translator t = {
      .module = module,
      .entry = entry,
      .options = options,
      .diagnostic = diagnostic,
      .mem_ctx = ralloc_context(NULL),
   };

   if (options->watch)
      options->watch(module, &t.inst);
   begin_shader(&t);
   tr_apply_modes(&t);
   t.narrows = tr_may_narrow(&t);
   tr_declare_interface(&t);
   tr_emit_entry_point(&t);
   if (options->watch)
      options->watch(module, NULL);

   if (!t.failed) {
      finish_shader(&t);
      ralloc_steal(mem_ctx, t.shader);
   }

   ralloc_free(t.mem_ctx);
   return t.failed ? NULL : t.shader;
}
