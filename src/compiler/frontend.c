/* SPDX-License-Identifier: MIT */

#include "src/compiler/diagnostic.h"
#include "src/compiler/mesa_frontend.h"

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
   glsl_type_singleton_init_or_ref();
   ralloc_free(valk_spirv_to_nir(source, NULL, diagnostic));
   glsl_type_singleton_decref();
   return diagnostic->status;
}
