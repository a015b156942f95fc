/* SPDX-License-Identifier: MIT */
/*
 * Decides where the varyings are, from what the fragment shader still reads once it is optimised,
 * and gives each load a base: its byte offset, or the handle of its descriptor. A vertex shader
 * that is linked to it is lowered afterwards, to suit.
 *
 * The hardware always interpolates with perspective. To undo that, the vertex shader multiplies a
 * NoPerspective value by w, and the fragment shader divides by the w of the same point.
 */

#include "src/lower/narrow/narrow.h"
#include "src/lower/stages/io.h"

struct packing {
   struct valk_lowering *state;

   /* The block of the first plain load, and the locations that have any other load. */
   const nir_block *block;
   uint64_t loaded_apart;

   /* By vector: the words that are loaded together, and that load once it is there. */
   uint8_t words[VALK_DIRECT_VECTORS];
   nir_def *loads[VALK_DIRECT_VECTORS];
};

static bool
lacks_perspective(const nir_intrinsic_instr *load)
{
   return load->intrinsic == nir_intrinsic_load_interpolated_input &&
          nir_intrinsic_interp_mode(nir_src_as_intrinsic(load->src[0])) ==
             INTERP_MODE_NOPERSPECTIVE;
}

static bool
is_plain(const nir_intrinsic_instr *load)
{
   return load->intrinsic == nir_intrinsic_load_interpolated_input && !lacks_perspective(load) &&
          nir_src_as_intrinsic(load->src[0])->intrinsic == nir_intrinsic_load_barycentric_pixel;
}

static void
note_company(struct packing *packing, const nir_intrinsic_instr *load)
{
   if (packing->block == NULL && is_plain(load))
      packing->block = load->instr.block;
   if (is_plain(load) && load->instr.block == packing->block)
      packing->state->varyings.loaded_together |= BITFIELD64_BIT(valk_location(load));
   else
      packing->loaded_apart |= BITFIELD64_BIT(valk_location(load));
}

/* An enum valk_builtin_varying, or -1 if the load is of something that has an offset. */
static int
following_builtin(const struct valk_varyings *varyings, const nir_intrinsic_instr *load)
{
   return varyings->builtins_follow ? valk_builtin_at(valk_location(load)) : -1;
}

static bool
note_load(nir_builder *b, nir_intrinsic_instr *load, void *data)
{
   struct valk_lowering *state = ((struct packing *)data)->state;
   if (!valk_is_input_load(load))
      return false;

   const unsigned location = valk_location(load);
   if (!valk_is_varying(location)) {
      valk_refuse(state, VALK_ERROR_UNSUPPORTED, "builtin", "a fragment shader cannot read %s",
                  gl_varying_slot_name_for_stage(location, MESA_SHADER_FRAGMENT));
      return false;
   }

   struct valk_linkage *linkage = &state->demands.linkage;
   const int builtin = following_builtin(&state->varyings, load);
   if (builtin >= 0) {
      linkage->builtin_varyings |= BITFIELD_BIT(builtin);
      return false;
   }

   note_company(data, load);
   state->varyings.components[location] |= valk_used_span(load);
   if (nir_intrinsic_io_semantics(load).medium_precision && location >= VARYING_SLOT_VAR0 &&
       !state->key->is_separate)
      state->varyings.halves |= BITFIELD_BIT(location - VARYING_SLOT_VAR0);
   if (lacks_perspective(load))
      state->varyings.without_perspective[location] |= valk_used_span(load);
   if (lacks_perspective(load) && location >= VARYING_SLOT_VAR0)
      linkage->noperspective_varyings |= BITFIELD_BIT(location - VARYING_SLOT_VAR0);
   if (load->intrinsic == nir_intrinsic_load_input && location >= VARYING_SLOT_VAR0)
      linkage->flat_varyings |= BITFIELD_BIT(location - VARYING_SLOT_VAR0);
   return false;
}

/* The locations that some load needs whole, or that make a texture coordinate. */
static uint32_t
find_words(nir_shader *nir)
{
   uint32_t words = 0;
   bool *is_in_coordinate = valk_find_coordinates(nir, NULL);
   nir_foreach_block(block, nir_shader_get_entrypoint(nir)) {
      nir_foreach_instr(instr, block) {
         const nir_intrinsic_instr *load =
            instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
         if (load == NULL || !valk_is_input_load(load) || valk_location(load) < VARYING_SLOT_VAR0)
            continue;

         const bool is_relaxed = nir_intrinsic_io_semantics(load).medium_precision &&
                                 load->intrinsic == nir_intrinsic_load_interpolated_input &&
                                 !lacks_perspective(load) && !is_in_coordinate[load->def.index];
         words |= is_relaxed ? 0 : BITFIELD_BIT(valk_location(load) - VARYING_SLOT_VAR0);
      }
   }
   ralloc_free(is_in_coordinate);
   return words;
}

/* From here on, medium precision says that the varying is a half in memory. */
static nir_def *
load_at(nir_builder *b, const nir_intrinsic_instr *load, unsigned count, uint32_t base,
        unsigned size_B)
{
   const nir_io_semantics semantics = {
      .location = VARYING_SLOT_VAR0, .num_slots = 1, .medium_precision = size_B == 2};
   if (load->intrinsic == nir_intrinsic_load_input) {
      return nir_load_input(b, count, 32, nir_imm_int(b, 0), .base = base,
                            .dest_type = nir_type_uint32, .io_semantics = semantics);
   }
   return nir_load_interpolated_input(b, count, 32, load->src[0].ssa, nir_imm_int(b, 0),
                                      .base = base, .dest_type = nir_type_float32,
                                      .io_semantics = semantics);
}

/* Such a load starts at its vector's first word. */
static nir_def *
load_through(nir_builder *b, const nir_intrinsic_instr *load, unsigned slot, unsigned first,
             unsigned count)
{
   return nir_channels(b, load_at(b, load, first + count, g57_handle(VALK_VARYING_TABLE, slot), 4),
                       BITFIELD_RANGE(first, count));
}

/* Mesa aligns each load to its size, so nothing says that the hardware takes any other. */
static nir_def *
load_aligned(nir_builder *b, const nir_intrinsic_instr *load, unsigned count, unsigned offset_B,
             unsigned size_B)
{
   unsigned extra = 0;
   while ((offset_B / size_B - extra) % util_next_power_of_two(count + extra) != 0)
      extra++;
   return nir_channels(b, load_at(b, load, count + extra, offset_B - size_B * extra, size_B),
                       BITFIELD_RANGE(extra, count));
}

static nir_def *
load_span(nir_builder *b, const nir_intrinsic_instr *load, const struct valk_varyings *varyings,
          unsigned first, unsigned count)
{
   const bool is_flat = load->intrinsic == nir_intrinsic_load_input;
   const int builtin = following_builtin(varyings, load);
   if (builtin >= 0)
      return load_through(b, load, valk_builtin_varying_slot(builtin, is_flat), first, count);

   const unsigned offset_B = valk_varying_offset_B(varyings, valk_location(load), first);
   const unsigned vector = offset_B / VALK_VARYING_VECTOR_B;
   nir_def *value = vector < VALK_DIRECT_VECTORS
                       ? load_aligned(b, load, count, offset_B,
                                      valk_varying_size_B(varyings, valk_location(load)))
                       : load_through(b, load, valk_far_varying_slot(vector, is_flat),
                                      offset_B % VALK_VARYING_VECTOR_B / 4, count);
   return lacks_perspective(load)
             ? nir_fmul(b, value, nir_load_frag_coord_zw_pan(b, load->src[0].ssa, .component = 3))
             : value;
}

static void
find_shared_words(struct packing *packing)
{
   struct valk_varyings *varyings = &packing->state->varyings;
   u_foreach_bit64(location, varyings->loaded_together) {
      u_foreach_bit(c, varyings->components[location]) {
         const unsigned word = valk_varying_offset_B(varyings, location, c) / 4;
         if (word / 4 < VALK_DIRECT_VECTORS)
            packing->words[word / 4] |= BITFIELD_BIT(word % 4);
         else
            varyings->loaded_together &= ~BITFIELD64_BIT(location);
      }
   }
}

static nir_def *
load_together(nir_builder *b, const nir_intrinsic_instr *load, struct packing *packing,
              unsigned first, unsigned count)
{
   nir_scalar components[4];
   for (unsigned c = 0; c < count; c++) {
      const unsigned word =
         valk_varying_offset_B(&packing->state->varyings, valk_location(load), first + c) / 4;
      const unsigned vector = word / 4, start = ffs(packing->words[vector]) - 1;
      if (packing->loads[vector] == NULL) {
         packing->loads[vector] =
            load_aligned(b, load, util_last_bit(packing->words[vector]) - start,
                         vector * VALK_VARYING_VECTOR_B + 4 * start, 4);
      }
      components[c] = nir_get_scalar(packing->loads[vector], word % 4 - start);
   }
   return nir_vec_scalars(b, components, count);
}

static bool
place_load(nir_builder *b, nir_intrinsic_instr *load, void *data)
{
   struct packing *packing = data;
   const struct valk_varyings *varyings = &packing->state->varyings;
   if (!valk_is_input_load(load))
      return false;

   b->cursor = nir_before_instr(&load->instr);
   const unsigned span = valk_used_span(load), first = span ? ffs(span) - 1 : 0;
   nir_def *value = span == 0 ? NULL
                    : varyings->loaded_together & BITFIELD64_BIT(valk_location(load))
                       ? load_together(b, load, packing, first, util_bitcount(span))
                       : load_span(b, load, varyings, first, util_bitcount(span));
   valk_replace_load(b, load, value, first, NULL);
   return true;
}

bool
valk_pack_varyings(nir_shader *nir, struct valk_lowering *state)
{
   if (nir->info.stage != MESA_SHADER_FRAGMENT)
      return false;

   state->varyings.builtins_follow = state->key->fragment.part != VALK_PART_WHOLE;
   struct packing packing = {state};
   nir_shader_intrinsics_pass(nir, note_load, nir_metadata_all, &packing);
   state->varyings.loaded_together &= state->key->is_separate ? 0 : ~packing.loaded_apart;
   if (state->varyings.halves != 0)
      state->varyings.halves &= ~find_words(nir);
   valk_place_varyings(state);
   find_shared_words(&packing);
   state->demands.linkage.varyings_B = state->varyings.size_B;
   return state->status == VALK_OK &&
          nir_shader_intrinsics_pass(nir, place_load, nir_metadata_control_flow, &packing);
}
