/* SPDX-License-Identifier: MIT */

#include "src/compiler/pair.h"

static uint32_t
locations_of(nir_shader *nir, nir_variable_mode mode)
{
   uint32_t locations = 0;
   nir_foreach_variable_with_modes(variable, nir, mode) {
      const unsigned first = variable->data.location - VARYING_SLOT_VAR0;
      const unsigned count = glsl_count_attribute_slots(variable->type, false);
      if (first < MAX_VARYING)
         locations |= BITFIELD_RANGE(first, MIN2(count, MAX_VARYING - first));
   }
   return locations;
}

/* The keys are those of valk_get_graphics_key for such a pipeline. */
static enum valk_status
compile_apart(nir_shader *vertex, struct valk_shader_key *vertex_key, nir_shader *fragment,
              struct valk_shader_key *fragment_key, struct valk_pair *pair,
              struct valk_diagnostic *diagnostic)
{
   vertex_key->is_separate = fragment_key->is_separate = true;
   vertex_key->vertex.may_write_records = true;
   fragment_key->fragment = (struct valk_fragment_key){.part = VALK_PART_MAIN};
   valk_link_varyings(vertex, fragment);

   enum valk_status status = valk_compile_nir(vertex, vertex_key, NULL, &pair->vertex, diagnostic);
   if (status != VALK_OK) {
      pair->refused = VALK_STAGE_VERTEX;
      return status;
   }

   status = valk_compile_nir(fragment, fragment_key, NULL, &pair->fragment, diagnostic);
   if (status != VALK_OK) {
      pair->refused = VALK_STAGE_FRAGMENT;
      valk_binary_destroy(pair->vertex);
   }
   return status;
}

enum valk_status
valk_link_pair(nir_shader *vertex, struct valk_shader_key *vertex_key, nir_shader *fragment,
               struct valk_shader_key *fragment_key, struct valk_pair *pair,
               struct valk_diagnostic *diagnostic)
{
   pair->unwritten_locations =
      locations_of(fragment, nir_var_shader_in) & ~locations_of(vertex, nir_var_shader_out);
   valk_prepare_nir(vertex);
   valk_prepare_nir(fragment);

   pair->is_apart = !valk_can_link(vertex, fragment);
   if (pair->is_apart)
      return compile_apart(vertex, vertex_key, fragment, fragment_key, pair, diagnostic);
   return valk_compile_stages(&(struct valk_stage_source){vertex, vertex_key},
                              &(struct valk_stage_source){fragment, fragment_key}, &pair->vertex,
                              &pair->fragment, diagnostic);
}
