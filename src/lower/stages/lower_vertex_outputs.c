/* SPDX-License-Identifier: MIT */
/*
 * Ends a vertex shader with the stores that the tiler takes: a position in the framebuffer, perhaps
 * a point size, and each vector of the varyings that the fragment shader reads. All else that the
 * shader wrote is left dead. A vector is a store to VARYING_SLOT_VAR0 whose base is its byte
 * offset.
 */

#include "src/lower/records/records.h"
#include "src/lower/stages/io.h"

/* The hardware clips after the division, which must stay finite. The figure is Mesa's. */
#define LARGEST_INVERSE_W 32768.0f

/* A primitive with all its vertices here covers nothing, however wide a point or a line it is. */
#define OUT_OF_SIGHT (-4096.0f)

/* Returns the 1 / w that the hardware will interpolate with. */
static nir_def *
invert_w(nir_builder *b, nir_def *w)
{
   b->exact = true;
   nir_def *inverse = nir_fclamp(b, nir_frcp(b, w), nir_imm_float(b, -LARGEST_INVERSE_W),
                                 nir_imm_float(b, LARGEST_INVERSE_W));
   b->exact = false;
   return inverse;
}

static nir_def *
is_other_viewport(nir_builder *b, nir_def *index)
{
   return nir_test_mask(b, nir_ushr(b, valk_system_value(b, 1, other_viewports), index), 1);
}

/* An axis's scale and offset are loaded together, since an instruction reads one slot of the FAU.
 */
nir_def *
valk_viewport_transform(nir_builder *b, nir_def *index)
{
   nir_def *words[4];
   for (unsigned axis = 0; axis < 2; axis++) {
      words[axis] = valk_system_value(b, 1, viewport_scale[axis]);
      words[2 + axis] = valk_system_value(b, 1, viewport_offset[axis]);
   }
   nir_def *first = nir_vec(b, words, 4);
   if (index == NULL)
      return first;

   nir_push_if(b, is_other_viewport(b, index))->control = nir_selection_control_dont_flatten;
   nir_def *row = nir_imul_imm(b, nir_umod_imm(b, index, VALK_MAX_VIEWPORTS), VALK_VEC4_B);
   nir_def *other =
      valk_load_words(b, 4, nir_iadd(b, valk_system_value(b, 1, viewports_address), row), 0);
   nir_pop_if(b, NULL);
   return nir_if_phi(b, other, first);
}

static nir_def *
apply_viewport(nir_builder *b, nir_def *position, nir_def *inverse_w, nir_def *transform)
{
   nir_def *place[4] = {[3] = inverse_w};
   for (unsigned axis = 0; axis < 3; axis++) {
      nir_def *scale =
         axis < 2 ? nir_channel(b, transform, axis) : valk_system_value(b, 1, viewport_scale[2]);
      nir_def *offset = axis < 2 ? nir_channel(b, transform, 2 + axis)
                                 : valk_system_value(b, 1, viewport_offset[2]);
      place[axis] =
         nir_ffma(b, nir_fmul(b, nir_channel(b, position, axis), inverse_w), scale, offset);
   }
   return nir_vec(b, place, 4);
}

static bool
is_system_value(nir_scalar value, nir_intrinsic_op op)
{
   return nir_scalar_is_intrinsic(value) && nir_scalar_intrinsic_op(value) == op;
}

static bool
is_instance_index(nir_def *def)
{
   const nir_scalar value = nir_scalar_resolved(def, 0);
   if (!nir_scalar_is_alu(value) || nir_scalar_alu_op(value) != nir_op_iadd)
      return false;
   return is_system_value(nir_scalar_chase_alu_src(value, 0), nir_intrinsic_load_instance_id) &&
          is_system_value(nir_scalar_chase_alu_src(value, 1), nir_intrinsic_load_base_instance);
}

static void
store_position(nir_builder *b, const struct valk_outputs *outputs, nir_def *inverse_w,
               struct valk_lowering *state)
{
   nir_def *hidden = nir_imm_vec4(b, OUT_OF_SIGHT, OUT_OF_SIGHT, 0, 1);
   nir_def *position = valk_fill_vec4(b, outputs->at[VARYING_SLOT_POS], nir_imm_float(b, 1));

   nir_def *viewport = outputs->at[VARYING_SLOT_VIEWPORT][0];
   nir_def *transform = valk_viewport_transform(b, viewport);

   /* Two shaders that agree on Position must agree on the pixels. */
   b->exact = true;
   position = valk_written_components(outputs->at[VARYING_SLOT_POS])
                 ? apply_viewport(b, position, inverse_w, transform)
                 : hidden;
   b->exact = false;

   nir_def *layer = outputs->at[VARYING_SLOT_LAYER][0];
   nir_def *is_dropped = outputs->at[VARYING_SLOT_CULL_PRIMITIVE][0];
   state->chooses_layer = layer != NULL;
   state->demands.linkage.has_layer_for_each_instance = layer != NULL && is_instance_index(layer);
   state->chooses_viewport = viewport != NULL;
   if (layer != NULL) {
      layer = nir_iand(b, layer, valk_system_value(b, 1, layer_bits));
      position = nir_bcsel(b, nir_ieq(b, layer, valk_system_value(b, 1, layer)), position, hidden);
   }
   if (viewport != NULL) {
      nir_def *is_first = nir_ieq(b, viewport, valk_system_value(b, 1, viewport_index));
      position =
         nir_bcsel(b, nir_ior(b, is_first, is_other_viewport(b, viewport)), position, hidden);
   }
   if (is_dropped != NULL)
      position = nir_bcsel(b, nir_ieq_imm(b, is_dropped, 0), position, hidden);

   valk_store_output(b, VARYING_SLOT_POS, position, nir_type_float32);
}

static void
store_point_size(nir_builder *b, nir_def *size)
{
   nir_def *one = nir_imm_float(b, 1);
   size = nir_fclamp(b, size ?: one, one, nir_imm_float(b, VALK_LARGEST_POINT_PX));
   size = nir_ffma(b, nir_fneg(b, size), valk_system_value(b, 1, point_shrinkage), size);
   valk_store_output(b, VARYING_SLOT_PSIZ, nir_f2f16(b, size), nir_type_float16);
}

/* Storing a size for any other primitive would overwrite a neighbour's position. */
static void
store_point_size_if_asked(nir_builder *b, nir_def *size)
{
   nir_push_if(b, nir_ine_imm(b, valk_system_value(b, 1, draws_points), 0));
   store_point_size(b, size);
   nir_pop_if(b, NULL);
}

/* No arithmetic may touch the other locations, which can be flat and hold any bits. */
static void
undo_perspective_if_asked(nir_builder *b, struct valk_outputs *outputs, nir_def *w)
{
   nir_def *mask = valk_system_value(b, 1, noperspective_varyings);
   nir_def *scaled[VALK_MAX_VARYINGS][4] = {0};

   nir_push_if(b, nir_ine_imm(b, mask, 0));
   for (unsigned i = 0; i < VALK_MAX_VARYINGS; i++) {
      nir_def **components = outputs->at[VARYING_SLOT_VAR0 + i];
      if (outputs->types[VARYING_SLOT_VAR0 + i] != nir_type_float32)
         continue;

      nir_def *is_asked = nir_test_mask(b, mask, BITFIELD_BIT(i));
      u_foreach_bit(c, valk_written_components(components))
         scaled[i][c] = nir_bcsel(b, is_asked, nir_fmul(b, components[c], w), components[c]);
   }
   nir_pop_if(b, NULL);

   for (unsigned i = 0; i < VALK_MAX_VARYINGS; i++) {
      nir_def **components = outputs->at[VARYING_SLOT_VAR0 + i];
      u_foreach_bit(c, valk_written_components(scaled[i]))
         components[c] = nir_if_phi(b, scaled[i][c], components[c]);
   }
}

/* With no `low`, the other takes its place. */
static nir_def *
pack_halves(nir_builder *b, nir_def *low, nir_def *high)
{
   nir_def *last = nir_f2fmp(b, high);
   return low != NULL ? nir_pack_32_2x16_split(b, nir_f2fmp(b, low), last)
                      : nir_pack_32_2x16_split(b, last, nir_undef(b, 1, 16));
}

static void
store_varyings(nir_builder *b, const struct valk_outputs *outputs,
               const struct valk_varyings *varyings, nir_def *w)
{
   nir_def *words[4 * VALK_MAX_VARYING_VECTORS] = {0};
   for (unsigned location = 0; location < VARYING_SLOT_MAX; location++) {
      nir_def *previous = NULL;
      u_foreach_bit(c, varyings->components[location]) {
         nir_def *value = outputs->at[location][c] ?: nir_imm_int(b, 0);
         if (varyings->without_perspective[location] & BITFIELD_BIT(c))
            value = nir_fmul(b, value, w);

         const unsigned offset_B = valk_varying_offset_B(varyings, location, c);
         nir_def **word = &words[offset_B / 4];
         *word = valk_varying_size_B(varyings, location) == 4
                    ? value
                    : pack_halves(b, offset_B % 4 == 0 ? NULL : previous, value);
         previous = value;
      }
   }

   for (unsigned offset_B = 0; offset_B < varyings->size_B; offset_B += VALK_VARYING_VECTOR_B) {
      nir_def **vector = &words[offset_B / 4];
      const unsigned count = util_last_bit(valk_written_components(vector));
      if (count > 0) {
         nir_intrinsic_set_base(
            valk_store_output(b, VARYING_SLOT_VAR0, nir_vec(b, vector, count), nir_type_uint32),
            offset_B);
      }
   }
}

static void
keep_all_varyings(const struct valk_outputs *outputs, struct valk_lowering *state)
{
   struct valk_varyings *varyings = &state->varyings;
   varyings->builtins_follow = state->key->is_separate;
   for (unsigned location = varyings->builtins_follow ? VARYING_SLOT_VAR0 : 0;
        location < VARYING_SLOT_MAX; location++) {
      if (valk_is_varying(location))
         varyings->components[location] = valk_written_components(outputs->at[location]);
   }
   valk_place_varyings(state);

   /* A fragment shader may read what was declared and never written, which must be somewhere. */
   if (state->key->is_separate && varyings->size_B == 0) {
      varyings->components[VARYING_SLOT_VAR0] = 1;
      valk_place_varyings(state);
   }
}

static void
append_builtin(struct valk_lowering *state, enum valk_builtin_varying builtin, unsigned count)
{
   struct valk_varyings *varyings = &state->varyings;
   varyings->components[valk_builtin_locations[builtin]] = BITFIELD_MASK(count);
   varyings->offset_B[valk_builtin_locations[builtin]] = varyings->size_B;
   varyings->size_B += VALK_VARYING_VECTOR_B;
   state->demands.linkage.builtin_varyings |= BITFIELD_BIT(builtin);
}

static void
append_builtins(const nir_shader *nir, const struct valk_outputs *outputs,
                struct valk_lowering *state)
{
   const unsigned clip_distances = nir->info.clip_distance_array_size;
   state->demands.linkage.clip_distances = clip_distances;
   for (unsigned first = 0; first < clip_distances; first += 4)
      append_builtin(state, VALK_VARYING_CLIP_0 + first / 4, MIN2(clip_distances - first, 4));

   for (unsigned builtin = VALK_VARYING_CULL_0; builtin < VALK_BUILTIN_VARYINGS; builtin++) {
      const unsigned written =
         valk_written_components(outputs->at[valk_builtin_locations[builtin]]);
      if (written != 0)
         append_builtin(state, builtin, util_last_bit(written));
   }
}

bool
valk_lower_vertex_outputs(nir_shader *nir, struct valk_lowering *state)
{
   if (nir->info.stage != MESA_SHADER_VERTEX)
      return false;

   struct valk_outputs outputs;
   nir_builder b = valk_take_outputs(nir, &outputs);

   /* It can show nothing. The shader is left with no code, and the driver leaves its draws out. */
   if (state->is_linked && valk_written_components(outputs.at[VARYING_SLOT_POS]) == 0)
      return true;

   if (!state->is_linked)
      keep_all_varyings(&outputs, state);
   if (state->varyings.builtins_follow)
      append_builtins(nir, &outputs, state);

   const struct valk_vertex_key *key = &state->key->vertex;
   nir_def *size = outputs.at[VARYING_SLOT_PSIZ][0];
   nir_def *inverse_w = invert_w(&b, outputs.at[VARYING_SLOT_POS][3] ?: nir_imm_float(&b, 1));
   nir_def *w = nir_frcp(&b, inverse_w);
   if (key->has_dynamic_topology && size != NULL)
      store_point_size_if_asked(&b, size);
   if (state->key->is_separate)
      undo_perspective_if_asked(&b, &outputs, w);

   store_position(&b, &outputs, inverse_w, state);
   if (key->draws_points)
      store_point_size(&b, size);
   store_varyings(&b, &outputs, &state->varyings, w);
   nir_metadata_preserve(b.impl, nir_metadata_none);
   return true;
}
