/* SPDX-License-Identifier: MIT */

#include "src/vulkan/pass/preload_shader.h"

#include "compiler/nir/nir_builder.h"
#include "src/compiler/compiler.h"
#include "src/host/allocation_scope.h"

static const enum glsl_base_type base_types[] = {
   [VALK_LOAD_FLOAT] = GLSL_TYPE_FLOAT,
   [VALK_LOAD_INT] = GLSL_TYPE_INT,
   [VALK_LOAD_UINT] = GLSL_TYPE_UINT,
};

/* The tile converts from any format of the right kind, so one of each stands for all. */
static const enum pipe_format target_formats[] = {
   [VALK_LOAD_FLOAT] = PIPE_FORMAT_R32G32B32A32_FLOAT,
   [VALK_LOAD_INT] = PIPE_FORMAT_R32G32B32A32_SINT,
   [VALK_LOAD_UINT] = PIPE_FORMAT_R32G32B32A32_UINT,
};

#define load_argument(b, components, offset_B)                                      \
   nir_load_push_constant(b, components, 32, nir_imm_int(b, 0), .base = (offset_B), \
                          .range = (components) * sizeof(uint32_t))

static nir_def *
is_in_area(nir_builder *b, nir_def *pixel)
{
   nir_def *min = load_argument(b, 2, offsetof(struct valk_preload_arguments, min));
   nir_def *max = load_argument(b, 2, offsetof(struct valk_preload_arguments, max));
   return nir_ball(b, nir_iand(b, nir_uge(b, pixel, min), nir_uge(b, max, pixel)));
}

static nir_deref_instr *
declare_texture(nir_builder *b, unsigned slot, enum glsl_sampler_dim dim, enum glsl_base_type type)
{
   nir_variable *texture =
      nir_variable_create(b->shader, nir_var_uniform, glsl_texture_type(dim, false, type), "image");
   texture->data.binding = slot;
   return nir_build_deref_var(b, texture);
}

static nir_def *
fetch(nir_builder *b, const struct valk_preload_shader_key *key, unsigned load, nir_def *pixel)
{
   const bool has_samples = !key->has_one_sample[load];
   nir_deref_instr *deref =
      declare_texture(b, load, has_samples ? GLSL_SAMPLER_DIM_MS : GLSL_SAMPLER_DIM_2D,
                      base_types[key->types[load]]);
   nir_def *texel = has_samples ? nir_txf_ms_deref(b, deref, pixel, nir_load_sample_id(b))
                                : nir_txf_deref(b, deref, pixel, nir_imm_int(b, 0));
   return nir_trim_vector(b, texel, valk_load_components(load));
}

#define load_copy_argument(b, components, name) \
   load_argument(b, components, offsetof(struct valk_preload_arguments, copy.name))

static nir_def *
load_element(nir_builder *b, uint32_t size_B, nir_def *place)
{
   nir_def *row = nir_imul(b, nir_channel(b, place, 1), load_copy_argument(b, 1, row_stride_B));
   nir_def *offset = nir_iadd(b, row, nir_imul_imm(b, nir_channel(b, place, 0), size_B));
   nir_def *address = nir_u2u64(b, nir_iadd(b, load_copy_argument(b, 1, address), offset));
   nir_deref_instr *element = nir_build_deref_cast_with_alignment(
      b, address, nir_var_mem_global, glsl_uintN_t_type(8 * size_B), 0, size_B, 0);
   return nir_u2u32(b, nir_load_deref(b, element));
}

static nir_def *
read_source(nir_builder *b, const struct valk_preload_shader_key *key, nir_def *pixel)
{
   nir_def *place =
      nir_isub(b, pixel, load_argument(b, 2, offsetof(struct valk_preload_arguments, min)));
   if (!key->copies_texture)
      return load_element(b, key->copied_element_B, place);

   nir_deref_instr *texture =
      declare_texture(b, VALK_COPIED_TEXTURE_SLOT, GLSL_SAMPLER_DIM_2D, GLSL_TYPE_UINT);
   place = nir_iadd(b, place, load_copy_argument(b, 2, start));
   return nir_channel(b, nir_txf_deref(b, texture, place, nir_imm_int(b, 0)), 0);
}

static nir_def *
copy_texel(nir_builder *b, const struct valk_preload_shader_key *key, nir_def *pixel)
{
   nir_def *texel = read_source(b, key, pixel);
   if (key->merges) {
      nir_def *mask = load_copy_argument(b, 1, mask);
      nir_def *old = nir_channel(b, fetch(b, key, 0, pixel), 0);
      texel = nir_ushr(b, texel, load_copy_argument(b, 1, from_bit));
      texel = nir_ishl(b, texel, load_copy_argument(b, 1, to_bit));
      texel = nir_ior(b, nir_iand(b, texel, mask), nir_iand(b, old, nir_inot(b, mask)));
   }
   return nir_pad_vector_imm_int(b, texel, 0, valk_load_components(0));
}

static nir_def *
fetch_around_area(nir_builder *b, const struct valk_preload_shader_key *key, unsigned load,
                  nir_def *pixel)
{
   nir_push_if(b, is_in_area(b, pixel));
   const bool copies = key->copies_texture || key->copied_element_B != 0;
   nir_def *inside = copies ? copy_texel(b, key, pixel)
                            : load_argument(b, valk_load_components(load),
                                            offsetof(struct valk_preload_arguments, inside[load]));
   nir_push_else(b, NULL);
   nir_def *outside = fetch(b, key, load, pixel);
   nir_pop_if(b, NULL);
   return nir_if_phi(b, inside, outside);
}

static void
add_load(nir_builder *b, const struct valk_preload_shader_key *key, unsigned load)
{
   nir_def *pixel = nir_f2u32(b, nir_trim_vector(b, nir_load_frag_coord(b), 2));
   nir_def *texel =
      key->skips_area[load] ? fetch_around_area(b, key, load, pixel) : fetch(b, key, load, pixel);

   const enum glsl_base_type type = base_types[key->types[load]];
   const unsigned components = valk_load_components(load);
   nir_variable *output = nir_variable_create(b->shader, nir_var_shader_out,
                                              glsl_vector_type(type, components), "tile");
   output->data.location = load == VALK_LOAD_DEPTH     ? FRAG_RESULT_DEPTH
                           : load == VALK_LOAD_STENCIL ? FRAG_RESULT_STENCIL
                                                       : (int)(FRAG_RESULT_DATA0 + load);
   nir_store_var(b, output, texel, BITFIELD_MASK(components));
}

struct compilation {
   const struct valk_preload_shader_key *key;
   struct valk_binary *binary;
};

static void
compile(void *data)
{
   struct compilation *compilation = data;
   const struct valk_preload_shader_key *key = compilation->key;
   struct valk_binding_map bindings[VALK_LOAD_COUNT] = {0};
   struct valk_shader_key shader_key = {
      .sets[0] = {bindings, VALK_LOAD_COUNT, VALK_FIRST_DYNAMIC_SLOT},
      .fragment = {.is_multisampled = key->is_multisampled, .is_preload_shader = true},
   };

   nir_builder b = nir_builder_init_simple_shader(MESA_SHADER_FRAGMENT, valk_nir_options(), "load");
   for (unsigned load = 0; load < VALK_LOAD_COUNT; load++) {
      if (key->types[load] == VALK_LOAD_NONE)
         continue;

      bindings[load] = (struct valk_binding_map){VALK_SLOT_TEXTURE, 1, load};
      add_load(&b, key, load);
      if (load < VALK_MAX_RENDER_TARGETS)
         shader_key.fragment.targets[load].format = target_formats[key->types[load]];
   }

   if (key->copies_texture) {
      bindings[VALK_COPIED_TEXTURE_SLOT] =
         (struct valk_binding_map){VALK_SLOT_TEXTURE, 1, VALK_COPIED_TEXTURE_SLOT};
   }

   valk_compile_nir(b.shader, &shader_key, NULL, &compilation->binary, NULL);
   ralloc_free(b.shader);
}

struct valk_binary *
valk_compile_preload_shader(const struct valk_preload_shader_key *key)
{
   struct compilation compilation = {key};
   return valk_run_in_scope(compile, &compilation, NULL) ? compilation.binary : NULL;
}
