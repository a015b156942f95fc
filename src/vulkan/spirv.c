/* SPDX-License-Identifier: MIT */
/* Puts Valk's frontend in the place of Mesa's, which the runtime would call. */

#include "compiler/spirv/nir_spirv.h"
#include "src/compiler/compiler.h"
#include "vk_device.h"
#include "vk_log.h"
#include "vk_nir.h"

/* The linker sends the runtime's calls of these two here. */
__typeof__(vk_spirv_version) __wrap_vk_spirv_version;
__typeof__(vk_spirv_to_nir) __wrap_vk_spirv_to_nir;

/* The runtime would trust the header, and wants it only for a subgroup size, which is fixed. */
uint32_t
__wrap_vk_spirv_version(const uint32_t *words, size_t size_B)
{
   return 0;
}

nir_shader *
__wrap_vk_spirv_to_nir(struct vk_device *device, const uint32_t *words, size_t size_B,
                       gl_shader_stage stage, const char *entry_point,
                       enum gl_subgroup_size subgroup_size,
                       const VkSpecializationInfo *specialization,
                       const struct spirv_to_nir_options *spirv_options,
                       const struct nir_shader_compiler_options *nir_options, bool internal,
                       void *mem_ctx)
{
   const uint32_t count = specialization != NULL ? specialization->mapEntryCount : 0;
   struct valk_specialization *values = calloc(count + 1, sizeof(*values));
   if (values == NULL)
      return NULL;

   for (uint32_t i = 0; i < count; i++) {
      const VkSpecializationMapEntry *entry = &specialization->pMapEntries[i];
      values[i].id = entry->constantID;
      memcpy(&values[i].value, (const uint8_t *)specialization->pData + entry->offset,
             MIN2(entry->size, sizeof(values[i].value)));
   }

   const struct valk_spirv_source source = {words, size_B, stage, entry_point, values, count};
   struct valk_diagnostic diagnostic;
   nir_shader *nir = valk_spirv_to_nir(&source, mem_ctx, &diagnostic);
   if (nir == NULL)
      vk_loge(VK_LOG_OBJS(device), "%s", diagnostic.text);
   free(values);
   return nir;
}
