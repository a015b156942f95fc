/* SPDX-License-Identifier: MIT */

#include "src/compiler/mesa_frontend.h"

#include "compiler/spirv/nir_spirv.h"
#include "compiler/spirv/spirv_info.h"
#include "src/lower/lower.h"

/* Leaves the shader as src/spirv/translate/translate.h describes. */
static void
inline_and_initialize(nir_shader *nir)
{
   NIR_PASS(_, nir, nir_lower_variable_initializers, nir_var_function_temp);
   NIR_PASS(_, nir, nir_lower_returns);
   NIR_PASS(_, nir, nir_inline_functions);
   NIR_PASS(_, nir, nir_copy_prop);
   NIR_PASS(_, nir, nir_opt_deref);
   nir_remove_non_entrypoints(nir);
   NIR_PASS(_, nir, nir_lower_variable_initializers, ~0);
   NIR_PASS(_, nir, nir_split_var_copies);
   NIR_PASS(_, nir, nir_split_per_member_structs);
   NIR_PASS(_, nir, nir_lower_clip_cull_distance_arrays);
}

nir_shader *
valk_mesa_translate(const struct valk_spirv_source *source, void *mem_ctx)
{
   struct spirv_capabilities everything;
   memset(&everything, true, sizeof(everything));
   const struct spirv_to_nir_options options = {
      .environment = NIR_SPIRV_VULKAN,
      .capabilities = &everything,
      .skip_os_break_in_debug_build = true,
      .subgroup_size = SUBGROUP_SIZE_REQUIRE_16,
      .ubo_addr_format = VALK_BUFFER_ADDRESS_FORMAT,
      .ssbo_addr_format = VALK_BUFFER_ADDRESS_FORMAT,
      .phys_ssbo_addr_format = nir_address_format_64bit_global,
      .shared_addr_format = nir_address_format_32bit_offset,
      .min_ubo_alignment = G57_UBO_ALIGNMENT_B,
      .min_ssbo_alignment = G57_SSBO_ALIGNMENT_B,
   };

   struct nir_spirv_specialization *values =
      rzalloc_array(NULL, struct nir_spirv_specialization, source->specialization_count);
   for (size_t i = 0; i < source->specialization_count; i++) {
      values[i].id = source->specializations[i].id;
      values[i].value.u64 = source->specializations[i].value;
   }

   nir_shader *nir =
      spirv_to_nir(source->data, source->size_B / 4, values, source->specialization_count,
                   source->stage, source->entry_point, &options, valk_nir_options());
   ralloc_free(values);
   ralloc_steal(mem_ctx, nir);
   return nir;
}

nir_shader *
valk_mesa_spirv_to_nir(const struct valk_spirv_source *source, void *mem_ctx)
{
   nir_shader *nir = valk_mesa_translate(source, mem_ctx);
   if (nir != NULL)
      inline_and_initialize(nir);
   return nir;
}
