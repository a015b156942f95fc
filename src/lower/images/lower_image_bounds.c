/* SPDX-License-Identifier: MIT */
/*
 * Branches around an image access that may be out of bounds or to a null descriptor. The hardware's
 * own checks are not enough: it cuts coordinates to 16 bits, so 65536 is texel 0. In a texel buffer
 * they are, but for alpha and for atomics. Without robustness only an image's atomics are guarded,
 * since one that is outside would fault, where a store is dropped.
 */

#include "src/lower/images/texel_buffers.h"
#include "src/lower/memory/access.h"

static nir_def *
all_below(nir_builder *b, nir_def *values, nir_def *limits)
{
   values = nir_u2u32(b, nir_trim_vector(b, values, limits->num_components));
   return nir_ball(b, nir_ult(b, values, limits));
}

/* Zero, but one in each channel that the format lacks and reads as one. */
static nir_def *
absent_texel(nir_builder *b, struct valk_descriptor texture, const nir_def *like, nir_alu_type type)
{
   nir_def *one = nir_alu_type_get_base_type(type) == nir_type_float
                     ? nir_imm_floatN_t(b, 1, like->bit_size)
                     : nir_imm_intN_t(b, 1, like->bit_size);
   nir_def *channels[4];
   for (unsigned c = 0; c < like->num_components; c++) {
      nir_def *swizzle = valk_read_field(b, texture, G57_TEXTURE_SWIZZLE(c));
      channels[c] = nir_bcsel(b, nir_ieq_imm(b, swizzle, V9_CHANNEL_1), one,
                              nir_imm_zero(b, 1, like->bit_size));
   }
   return nir_vec(b, channels, like->num_components);
}

/* VK_EXT_image_view_min_lod: a fetch or a gather below a view's least level is out of bounds. */
static nir_def *
reaches_first_level(nir_builder *b, const nir_tex_instr *tex, struct valk_descriptor texture)
{
   nir_def *level = valk_tex_source(tex, nir_tex_src_lod) ?: nir_imm_int(b, 0);
   return nir_uge(b, nir_u2u32(b, level), valk_read_field(b, texture, G57_TEXTURE_FIRST_LEVEL));
}

static bool
guard_buffer_fetch(nir_builder *b, nir_tex_instr *tex, struct valk_lowering *state)
{
   if (state->key->uniform_buffers != VALK_ROBUST_2 && !state->key->null_descriptors)
      return false;

   const struct valk_descriptor buffer =
      valk_descriptor_of(b, state, valk_tex_deref(tex, nir_tex_src_texture_deref), false);
   return valk_fix_alpha(b, buffer, valk_fetched_index(b, tex), &tex->def, tex->dest_type);
}

/* An atomic keeps only the low word of its address, and so loses the mark of one that is outside.
 */
static bool
guard_buffer_access(nir_builder *b, nir_intrinsic_instr *intr, struct valk_lowering *state)
{
   const bool is_atomic = nir_intrinsic_has_atomic_op(intr);
   if (intr->intrinsic == nir_intrinsic_image_deref_store ||
       (state->key->storage_buffers < (is_atomic ? VALK_ROBUST_1 : VALK_ROBUST_2) &&
        !state->key->null_descriptors))
      return false;

   const struct valk_descriptor buffer =
      valk_descriptor_of(b, state, nir_src_as_deref(intr->src[0]), false);
   return is_atomic ? valk_guard(b, &intr->instr, valk_has_texel(b, buffer, intr->src[1].ssa), NULL)
                    : valk_fix_alpha(b, buffer, intr->src[1].ssa, &intr->def,
                                     nir_intrinsic_dest_type(intr));
}

static bool
guard_tex(nir_builder *b, nir_tex_instr *tex, struct valk_lowering *state)
{
   if (tex->sampler_dim == GLSL_SAMPLER_DIM_BUF)
      return guard_buffer_fetch(b, tex, state);

   const struct valk_shader_key *key = state->key;
   const bool is_fetch = tex->op == nir_texop_txf || tex->op == nir_texop_txf_ms;
   const bool is_robust = is_fetch && key->images;

   /* The CTS expects zero of a gather without enabling robustImageAccess2. */
   const bool checks_level =
      key->view_min_lod && (tex->op == nir_texop_tg4 || (is_robust && tex->op == nir_texop_txf));
   if (!is_robust && !checks_level && !key->null_descriptors)
      return false;

   const struct valk_descriptor texture =
      valk_descriptor_of(b, state, valk_tex_deref(tex, nir_tex_src_texture_deref), false);
   nir_def *allowed = valk_is_present(b, texture);
   if (checks_level)
      allowed = nir_iand(b, allowed, reaches_first_level(b, tex, texture));
   if (!is_robust)
      return valk_guard(b, &tex->instr, allowed, NULL);

   nir_def *lod = valk_tex_source(tex, nir_tex_src_lod);
   nir_def *sample = valk_tex_source(tex, nir_tex_src_ms_index);
   nir_def *offset = valk_tex_source(tex, nir_tex_src_offset);
   nir_def *position = valk_tex_source(tex, nir_tex_src_coord);
   if (offset != NULL)
      position =
         nir_iadd(b, position, nir_pad_vector_imm_int(b, offset, 0, position->num_components));

   nir_def *size = valk_texture_size(b, texture, tex->sampler_dim, tex->is_array, lod);
   allowed = nir_iand(b, allowed, all_below(b, position, size));
   if (lod != NULL)
      allowed = nir_iand(b, allowed, all_below(b, lod, valk_texture_levels(b, texture)));
   if (sample != NULL)
      allowed = nir_iand(b, allowed, all_below(b, sample, valk_texture_samples(b, texture)));
   return valk_guard(b, &tex->instr, allowed, absent_texel(b, texture, &tex->def, tex->dest_type));
}

static bool
guard_image(nir_builder *b, nir_intrinsic_instr *intr, struct valk_lowering *state)
{
   if (valk_is_in_texel_buffer(intr))
      return guard_buffer_access(b, intr, state);

   const struct valk_shader_key *key = state->key;
   const enum glsl_sampler_dim dim = nir_intrinsic_image_dim(intr);
   const bool is_robust = key->images || nir_intrinsic_has_atomic_op(intr);
   if (!is_robust && !key->null_descriptors)
      return false;

   const struct valk_descriptor texture =
      valk_descriptor_of(b, state, nir_src_as_deref(intr->src[0]), false);
   nir_def *allowed = valk_is_present(b, texture);
   if (!is_robust)
      return valk_guard(b, &intr->instr, allowed, NULL);

   const bool has_layers = nir_intrinsic_image_array(intr) || dim == GLSL_SAMPLER_DIM_CUBE;
   nir_def *size = valk_texture_size(b, texture, dim, has_layers, NULL);
   allowed = nir_iand(b, allowed, all_below(b, intr->src[1].ssa, size));
   return valk_guard(b, &intr->instr, allowed,
                     intr->intrinsic == nir_intrinsic_image_deref_load
                        ? absent_texel(b, texture, &intr->def, nir_intrinsic_dest_type(intr))
                        : NULL);
}

static bool
guard_instr(nir_builder *b, nir_instr *instr, void *state)
{
   /* Moving an instruction into a branch puts it ahead of the pass again. */
   if (instr->pass_flags)
      return false;

   b->cursor = nir_before_instr(instr);
   if (instr->type == nir_instr_type_tex)
      return guard_tex(b, nir_instr_as_tex(instr), state);
   return instr->type == nir_instr_type_intrinsic &&
          valk_is_texel_access(nir_instr_as_intrinsic(instr)) &&
          guard_image(b, nir_instr_as_intrinsic(instr), state);
}

static bool
guard_atomic(nir_builder *b, nir_instr *instr, void *state)
{
   return instr->type == nir_instr_type_intrinsic &&
          nir_intrinsic_has_atomic_op(nir_instr_as_intrinsic(instr)) &&
          guard_instr(b, instr, state);
}

bool
valk_lower_image_bounds(nir_shader *nir, struct valk_lowering *state)
{
   const struct valk_shader_key *key = state->key;
   const bool is_robust =
      key->images || key->uniform_buffers || key->storage_buffers || key->null_descriptors;
   if (!is_robust && !valk_has_variables(nir, nir_var_image))
      return false;

   nir_shader_clear_pass_flags(nir);
   return nir_shader_instructions_pass(nir, is_robust ? guard_instr : guard_atomic,
                                       nir_metadata_none, state);
}
