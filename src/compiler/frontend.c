/* SPDX-License-Identifier: MIT */

#include "src/compiler/diagnostic.h"
#include "src/compiler/mesa_frontend.h"
#include "src/spirv/vspv.h"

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
   };
   return vspv_module_create(source->data, source->size_B, &options, refusal);
}

nir_shader *
valk_spirv_to_nir(const struct valk_spirv_source *source, void *mem_ctx,
                  struct valk_diagnostic *diagnostic)
{
   struct valk_spirv_source named = *source;
   named.stage = source->stage == MESA_SHADER_NONE ? MESA_SHADER_COMPUTE : source->stage;
   named.entry_point = source->entry_point ?: "main";

   nir_shader *nir = valk_mesa_spirv_to_nir(&named, mem_ctx);
   if (nir == NULL)
      valk_diagnose(diagnostic, VALK_ERROR_INVALID, "module", "Mesa's frontend refused the module");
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
