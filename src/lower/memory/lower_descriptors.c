/* SPDX-License-Identifier: MIT */
/*
 * Replaces each use of a descriptor by its handle: a resource table and a slot in it. A dynamic
 * buffer's offset is already in its descriptor, so it costs the shader nothing.
 *
 * The hardware takes a handle from one lane, so an image or a sampler marked NonUniform gets a loop
 * over the handles in the warp. Buffers need none: see lower_buffers.c.
 */

#include <vulkan/vulkan_core.h>

#include "src/lower/images/texel_buffers.h"

static void
lower_image(nir_builder *b, nir_intrinsic_instr *intr, struct valk_descriptor image)
{
   nir_rewrite_image_intrinsic(intr, valk_handle(b, image), false);
   if (valk_is_in_texel_buffer(intr) && !nir_intrinsic_has_atomic_op(intr))
      nir_src_rewrite(&intr->src[VALK_CONVERSION_SOURCE], valk_texel_conversion(b, image));
}

/* An acceleration structure is the address in its descriptor, which is a Buffer. */
static nir_def *
structure_address(nir_builder *b, const nir_intrinsic_instr *index, struct valk_lowering *state)
{
   const struct valk_descriptor buffer = valk_descriptor_at(
      b, state, nir_intrinsic_desc_set(index), nir_intrinsic_binding(index), index->src[0].ssa);
   return nir_u2u64(b, valk_read_field(b, buffer, G57_BITS_AT(32 * G57_BUFFER_ADDRESS.word, 32)));
}

static bool
lower_intrinsic(nir_builder *b, nir_intrinsic_instr *intr, struct valk_lowering *state)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_vulkan_resource_index: {
      if (nir_intrinsic_desc_type(intr) == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) {
         nir_def_replace(&intr->def, structure_address(b, intr, state));
         return true;
      }

      const struct valk_descriptor buffer = valk_descriptor_at(
         b, state, nir_intrinsic_desc_set(intr), nir_intrinsic_binding(intr), intr->src[0].ssa);
      state->buffer_table_mask |= BITFIELD_BIT(buffer.table);
      nir_def_replace(&intr->def, nir_vec2(b, valk_handle(b, buffer), nir_imm_int(b, 0)));
      return true;
   }
   case nir_intrinsic_vulkan_resource_reindex: {
      nir_def *handle =
         nir_iadd(b, nir_channel(b, intr->src[0].ssa, 0), nir_u2u32(b, intr->src[1].ssa));
      nir_def_replace(&intr->def, nir_vec2(b, handle, nir_imm_int(b, 0)));
      return true;
   }
   case nir_intrinsic_load_vulkan_descriptor:
      nir_def_replace(&intr->def, intr->src[0].ssa);
      return true;
   default:
      if (!valk_is_texel_access(intr))
         return false;

      lower_image(b, intr, valk_descriptor_of(b, state, nir_src_as_deref(intr->src[0]), false));
      return true;
   }
}

static bool
lower_tex(nir_builder *b, nir_tex_instr *tex, struct valk_lowering *state)
{
   nir_def *image = nir_steal_tex_src(tex, nir_tex_src_texture_deref);
   nir_def *sampler = nir_steal_tex_src(tex, nir_tex_src_sampler_deref);

   /* nir_vk_lower_ycbcr_tex names a plane. */
   nir_def *plane = nir_steal_tex_src(tex, nir_tex_src_plane);
   const uint64_t plane_slot =
      plane != NULL ? VALK_PLANE_SLOTS * nir_scalar_as_uint(nir_get_scalar(plane, 0)) : 0;

   struct valk_descriptor descriptor =
      valk_descriptor_of(b, state, nir_instr_as_deref(image->parent_instr), false);
   if (tex->sampler_dim == GLSL_SAMPLER_DIM_BUF) {
      nir_def_replace(&tex->def, valk_fetch_texel(b, descriptor, tex));
      return true;
   }

   descriptor.slot = nir_iadd_imm(b, descriptor.slot, plane_slot);
   nir_tex_instr_add_src(tex, nir_tex_src_texture_offset, valk_handle(b, descriptor));

   if (sampler != NULL && nir_tex_instr_need_sampler(tex)) {
      descriptor = valk_descriptor_of(b, state, nir_instr_as_deref(sampler->parent_instr), true);
      descriptor.slot = nir_iadd_imm(b, descriptor.slot, plane_slot);
   } else {
      descriptor =
         (struct valk_descriptor){VALK_DRIVER_TABLE, nir_imm_int(b, VALK_FETCH_SAMPLER_SLOT)};
      state->table_mask |= BITFIELD_BIT(VALK_DRIVER_TABLE);
      state->demands.gpu_table_mask |= BITFIELD_BIT(VALK_DRIVER_TABLE);
   }
   nir_tex_instr_add_src(tex, nir_tex_src_sampler_offset, valk_handle(b, descriptor));
   tex->texture_index = tex->sampler_index = 0;
   return true;
}

struct pass {
   struct valk_lowering *state;
   bool has_images;
};

static bool
lower_instr(nir_builder *b, nir_instr *instr, void *data)
{
   struct pass *pass = data;
   b->cursor = nir_before_instr(instr);
   if (instr->type == nir_instr_type_tex)
      return pass->has_images = lower_tex(b, nir_instr_as_tex(instr), pass->state);
   if (instr->type != nir_instr_type_intrinsic)
      return false;

   pass->has_images |= valk_is_texel_access(nir_instr_as_intrinsic(instr));
   return lower_intrinsic(b, nir_instr_as_intrinsic(instr), pass->state);
}

bool
valk_lower_descriptors(nir_shader *nir, struct valk_lowering *state)
{
   struct pass pass = {state};
   const bool progress =
      nir_shader_instructions_pass(nir, lower_instr, nir_metadata_control_flow, &pass);

   if (pass.has_images) {
      NIR_PASS(_, nir, nir_opt_constant_folding);
      NIR_PASS(
         _, nir, nir_lower_non_uniform_access,
         &(nir_lower_non_uniform_access_options){.types = nir_lower_non_uniform_texture_access |
                                                          nir_lower_non_uniform_image_access});
      NIR_PASS(_, nir, nir_lower_image_atomics_to_global);
   }
   return progress;
}
