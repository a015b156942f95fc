/* SPDX-License-Identifier: MIT */
/*
 * Gives a word of the FAU to each push constant and system value that the shader still reads, and
 * with the room that is left, to the words of descriptors. Other words of descriptors are loaded
 * from their table. It runs late, so that nothing dead takes a word.
 */

#include "src/lower/access.h"

/* What is sure to be left by all the push constants and system values. */
#define DESCRIPTOR_WORDS \
   (G57_FAU_WORDS - (VALK_MAX_PUSH_CONSTANTS_B + sizeof(struct valk_system_values)) / 4)

/* NULL if the word is new and there are `limit` already. */
static nir_def *
place(nir_builder *b, struct valk_uniform_map *map, struct valk_uniform word, uint32_t limit)
{
   uint32_t index = 0;
   while (index < map->count && memcmp(&map->words[index], &word, sizeof(word)) != 0)
      index++;
   if (index >= limit)
      return NULL;

   map->words[index] = word;
   map->count = MAX2(map->count, index + 1);
   return nir_load_fau_g57(b, .base = index);
}

static bool
place_descriptor_word(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   struct valk_lowering *state = data;
   if (intr->intrinsic != nir_intrinsic_load_descriptor_g57)
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   const int table = nir_intrinsic_table_g57(intr);
   nir_def *slot = intr->src[1].ssa, *word = NULL;

   if (table >= 0 && nir_src_is_const(intr->src[1]) && !state->no_descriptor_words) {
      const uint32_t offset_B =
         nir_src_as_uint(intr->src[1]) * G57_DESCRIPTOR_SIZE_B + nir_intrinsic_base(intr);
      word = place(b, &state->uniforms, (struct valk_uniform){VALK_UNIFORM_TABLE, table, offset_B},
                   DESCRIPTOR_WORDS);
   }

   if (word != NULL) {
      nir_def_replace(&intr->def, word);
   } else {
      nir_def *start = nir_iadd(b, intr->src[0].ssa, nir_imul_imm(b, slot, G57_DESCRIPTOR_SIZE_B));
      valk_redirect(b, intr, G57_SPACE_GLOBAL, nir_iadd_imm(b, start, nir_intrinsic_base(intr)));
   }
   return true;
}

static bool
place_driver_words(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   struct valk_lowering *state = data;
   const bool is_push_constant = intr->intrinsic == nir_intrinsic_load_push_constant;
   if (!is_push_constant && intr->intrinsic != nir_intrinsic_load_sysval_g57)
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   const nir_component_mask_t read = nir_def_components_read(&intr->def);
   nir_def *words[NIR_MAX_VEC_COMPONENTS];
   for (unsigned c = 0; c < intr->def.num_components; c++) {
      const struct valk_uniform word = {
         .source = is_push_constant ? VALK_UNIFORM_PUSH_CONSTANT : VALK_UNIFORM_SYSTEM_VALUE,
         .offset_B = nir_intrinsic_base(intr) + 4 * c,
      };
      words[c] = read & BITFIELD_BIT(c) ? place(b, &state->uniforms, word, G57_FAU_WORDS)
                                        : nir_imm_int(b, 0);
   }
   nir_def_replace(&intr->def, nir_vec(b, words, intr->def.num_components));
   return true;
}

bool
valk_pack_uniforms(nir_shader *nir, struct valk_lowering *state)
{
   const bool progress =
      nir_shader_intrinsics_pass(nir, place_descriptor_word, nir_metadata_control_flow, state);
   return nir_shader_intrinsics_pass(nir, place_driver_words, nir_metadata_control_flow, state) ||
          progress;
}
