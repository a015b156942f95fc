/* SPDX-License-Identifier: MIT */
/*
 * Refuses a shader that the GPU cannot run, or that uses a descriptor which the layout lacks or has
 * as another kind. It runs first, so that the passes after it can look bindings up and not check.
 */

#include "src/lower/memory/bindings.h"

#define KIND(name) BITFIELD_BIT(VALK_SLOT_##name)

static void
check_binding(struct valk_lowering *state, uint32_t set, uint32_t binding, uint32_t kinds,
              const char *use)
{
   const struct valk_binding_map *map = valk_find_binding(state->key, set, binding);
   if (map == NULL) {
      valk_refuse(state, VALK_ERROR_OPTIONS, "VUID-VkComputePipelineCreateInfo-layout-07988",
                  "the shader uses set %u, binding %u, which the layout lacks", set, binding);
   } else if (!((kinds | KIND(MUTABLE)) & BITFIELD_BIT(map->kind))) {
      valk_refuse(state, VALK_ERROR_OPTIONS, "VUID-VkComputePipelineCreateInfo-layout-07990",
                  "the shader uses set %u, binding %u as %s, which the layout says it is not", set,
                  binding, use);
   }
}

static void
check_deref(struct valk_lowering *state, nir_deref_instr *deref, uint32_t kinds, const char *use)
{
   if (deref == NULL)
      return;

   const nir_variable *variable = nir_deref_instr_get_variable(deref);
   if (variable == NULL)
      valk_refuse(state, VALK_ERROR_UNSUPPORTED, "descriptor", "%s is not a variable", use);
   else
      check_binding(state, variable->data.descriptor_set, variable->data.binding, kinds, use);
}

static bool
check_instr(nir_builder *b, nir_instr *instr, void *state)
{
   if (instr->type == nir_instr_type_tex) {
      const nir_tex_instr *tex = nir_instr_as_tex(instr);
      check_deref(state, valk_tex_deref(tex, nir_tex_src_texture_deref),
                  KIND(TEXTURE) | KIND(TEXTURE_SAMPLER), "an image");
      check_deref(state, valk_tex_deref(tex, nir_tex_src_sampler_deref),
                  KIND(SAMPLER) | KIND(TEXTURE_SAMPLER), "a sampler");
   } else if (instr->type == nir_instr_type_intrinsic) {
      const nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
      if (intr->intrinsic == nir_intrinsic_vulkan_resource_index) {
         check_binding(state, nir_intrinsic_desc_set(intr), nir_intrinsic_binding(intr),
                       KIND(BUFFER) | KIND(DYNAMIC_BUFFER) | KIND(INLINE_BLOCK), "a buffer");
      } else if (nir_intrinsic_has_image_dim(intr)) {
         check_deref(state, nir_src_as_deref(intr->src[0]), KIND(TEXTURE), "a storage image");
      }
   }
   return false;
}

bool
valk_check_interface(nir_shader *nir, struct valk_lowering *state)
{
   const uint16_t *size = nir->info.workgroup_size;
   const gl_shader_stage stage = nir->info.stage;
   if (stage > MESA_SHADER_COMPUTE) {
      valk_refuse(state, VALK_ERROR_UNSUPPORTED, "stage",
                  "Valk compiles no task or mesh shaders, and this is a %s shader",
                  _mesa_shader_stage_to_string(stage));
   } else if ((uint64_t)size[0] * size[1] * size[2] >
              VALK_MOST_TURNS * G57_MAX_WORKGROUP_INVOCATIONS) {
      valk_refuse(state, VALK_ERROR_LIMIT, "VUID-RuntimeSpirv-x-06432",
                  "a workgroup of %ux%ux%u is over the limit of %u invocations", size[0], size[1],
                  size[2], (unsigned)VALK_MOST_TURNS * G57_MAX_WORKGROUP_INVOCATIONS);
   }

   return nir_shader_instructions_pass(nir, check_instr, nir_metadata_all, state);
}
