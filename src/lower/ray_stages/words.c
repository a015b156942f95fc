/* SPDX-License-Identifier: MIT */
/* Turns a variable of any type into an array of words: see stage.h. */

#include "src/lower/ray_stages/stage.h"

struct change {
   nir_variable *from, *to;
};

static unsigned count_words(const glsl_type *type);

static unsigned
words_before_field(const glsl_type *type, unsigned field)
{
   unsigned count = 0;
   for (unsigned i = 0; i < field; i++)
      count += count_words(glsl_get_struct_field(type, i));
   return count;
}

static unsigned
count_words(const glsl_type *type)
{
   if (glsl_type_is_struct_or_ifc(type))
      return words_before_field(type, glsl_get_length(type));
   if (glsl_type_is_array(type))
      return glsl_get_length(type) * count_words(glsl_get_array_element(type));
   return glsl_get_components(type) * (glsl_type_is_64bit(type) ? 2 : 1);
}

static nir_def *
first_word_of(nir_builder *b, nir_deref_instr *deref)
{
   if (deref->deref_type == nir_deref_type_var)
      return nir_imm_int(b, 0);

   nir_deref_instr *parent = nir_deref_instr_parent(deref);
   nir_def *first = first_word_of(b, parent);
   if (deref->deref_type == nir_deref_type_struct)
      return nir_iadd_imm(b, first, words_before_field(parent->type, deref->strct.index));

   assert(deref->deref_type == nir_deref_type_array);
   nir_def *index = nir_u2u32(b, deref->arr.index.ssa);
   return nir_iadd(b, first, nir_imul_imm(b, index, count_words(deref->type)));
}

static nir_def *
load_scalar(nir_builder *b, nir_variable *words, nir_def *index, unsigned bit_size)
{
   nir_def *word = nir_load_array_var(b, words, index);
   if (bit_size == 64)
      return nir_pack_64_2x32_split(b, word,
                                    nir_load_array_var(b, words, nir_iadd_imm(b, index, 1)));
   return bit_size == 1 ? nir_ine_imm(b, word, 0) : nir_u2uN(b, word, bit_size);
}

static void
store_scalar(nir_builder *b, nir_variable *words, nir_def *index, nir_def *value)
{
   if (value->bit_size == 64) {
      nir_def *high = nir_unpack_64_2x32_split_y(b, value);
      nir_store_array_var(b, words, nir_iadd_imm(b, index, 1), high, 1);
      value = nir_unpack_64_2x32_split_x(b, value);
   }
   nir_def *word = value->bit_size == 1 ? nir_b2i32(b, value) : nir_u2u32(b, value);
   nir_store_array_var(b, words, index, word, 1);
}

static void
move_access(nir_builder *b, nir_intrinsic_instr *access, nir_variable *words)
{
   const bool is_load = access->intrinsic == nir_intrinsic_load_deref;
   const unsigned bit_size = is_load ? access->def.bit_size : nir_src_bit_size(access->src[1]);
   nir_def *first = first_word_of(b, nir_src_as_deref(access->src[0]));

   nir_def *scalars[NIR_MAX_VEC_COMPONENTS];
   for (unsigned i = 0; i < access->num_components; i++) {
      nir_def *index = nir_iadd_imm(b, first, bit_size == 64 ? 2 * i : i);
      if (is_load)
         scalars[i] = load_scalar(b, words, index, bit_size);
      else if (nir_intrinsic_write_mask(access) & BITFIELD_BIT(i))
         store_scalar(b, words, index, nir_channel(b, access->src[1].ssa, i));
   }

   if (is_load)
      nir_def_rewrite_uses(&access->def, nir_vec(b, scalars, access->num_components));
   nir_instr_remove(&access->instr);
}

nir_src *
valk_call_data_src(nir_intrinsic_instr *intr)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_trace_ray:
   case nir_intrinsic_rt_trace_ray:
   case nir_intrinsic_execute_callable:
   case nir_intrinsic_rt_execute_callable:
      return &intr->src[nir_intrinsic_infos[intr->intrinsic].num_srcs - 1];
   default:
      return NULL;
   }
}

static bool
move_use(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const struct change *change = data;
   const bool is_access =
      intr->intrinsic == nir_intrinsic_load_deref || intr->intrinsic == nir_intrinsic_store_deref;
   nir_src *use = is_access ? &intr->src[0] : valk_call_data_src(intr);
   if (use == NULL || nir_deref_instr_get_variable(nir_src_as_deref(*use)) != change->from)
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   if (is_access)
      move_access(b, intr, change->to);
   else
      nir_src_rewrite(use, &nir_build_deref_var(b, change->to)->def);
   return true;
}

nir_variable *
valk_create_words(nir_shader *nir, enum valk_words kind, unsigned count)
{
   const nir_variable_mode mode = kind == VALK_WORDS_OUTGOING   ? nir_var_shader_temp
                                  : kind == VALK_WORDS_INCOMING ? nir_var_shader_call_data
                                                                : nir_var_ray_hit_attrib;
   nir_variable *words =
      nir_variable_create(nir, mode, glsl_array_type(glsl_uint_type(), MAX2(count, 1), 0), "words");
   words->data.how_declared = nir_var_hidden;
   words->data.location = kind;
   return words;
}

nir_variable *
valk_turn_into_words(nir_shader *nir, nir_variable *variable, enum valk_words kind)
{
   struct change change = {variable, valk_create_words(nir, kind, count_words(variable->type))};
   nir_shader_intrinsics_pass(nir, move_use, nir_metadata_control_flow, &change);
   nir_remove_dead_derefs(nir);
   exec_node_remove(&variable->node);
   return change.to;
}

void
valk_turn_mode_into_words(nir_shader *nir, nir_variable_mode mode, enum valk_words kind)
{
   nir_foreach_variable_with_modes_safe(variable, nir, mode) {
      if (!valk_is_words(variable))
         valk_turn_into_words(nir, variable, kind);
   }
}
