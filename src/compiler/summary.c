/* SPDX-License-Identifier: MIT */

#include "src/compiler/summary.h"

#include "panfrost/util/pan_ir.h"
#include "src/lower/images/texel_buffers.h"
#include "src/lower/memory/access.h"
#include "src/lower/stages/io.h"

/* Merged workgroups share a warp, which shows in lane numbers and in what is uniform. */
static bool
needs_own_warps(nir_instr *instr)
{
   if (valk_computed_handles(instr, (nir_src *[VALK_MAX_HANDLES]){0}) > 0)
      return true;
   if (instr->type != nir_instr_type_intrinsic)
      return false;

   const nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   return intr->intrinsic == nir_intrinsic_barrier || intr->intrinsic == nir_intrinsic_ballot ||
          valk_is_lane_read(intr) || intr->intrinsic == nir_intrinsic_load_subgroup_invocation;
}

static bool
reads_texture(const nir_instr *instr)
{
   return instr->type == nir_instr_type_tex ||
          (instr->type == nir_instr_type_intrinsic &&
           nir_instr_as_intrinsic(instr)->intrinsic == nir_intrinsic_image_load &&
           !valk_is_in_texel_buffer(nir_instr_as_intrinsic(instr)));
}

static uint32_t
gather_flags(nir_shader *nir, const struct valk_lowering *state)
{
   const bool may_merge = nir->info.stage == MESA_SHADER_COMPUTE && nir->info.shared_size == 0;
   uint32_t flags = (may_merge ? VALK_BINARY_MERGES_WORKGROUPS : 0) |
                    (state->writes_records ? VALK_BINARY_WRITES_RECORDS : 0);
   nir_foreach_block(block, nir_shader_get_entrypoint(nir)) {
      nir_foreach_instr(instr, block) {
         if (needs_own_warps(instr))
            flags &= ~VALK_BINARY_MERGES_WORKGROUPS;
         if (reads_texture(instr))
            flags |= VALK_BINARY_READS_TEXTURES;
      }
   }

   const uint32_t offset_B = offsetof(struct valk_system_values, push_constants_address);
   if (valk_find_system_value(&state->uniforms, offset_B) >= 0 ||
       valk_find_system_value(&state->pilot_inputs, offset_B) >= 0)
      flags |= VALK_BINARY_INDEXES_PUSH_CONSTANTS;
   return flags;
}

static enum valk_denormals
choose_denormals(unsigned float_controls)
{
   if (nir_is_denorm_flush_to_zero(float_controls, 16))
      return VALK_DENORMALS_FLUSH_ALL;
   return nir_is_denorm_flush_to_zero(float_controls, 32) ? VALK_DENORMALS_FLUSH_32
                                                          : VALK_DENORMALS_PRESERVE;
}

static bool
note_vertex_intrinsic(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   struct valk_vertex_info *vertex = data;
   if (intr->intrinsic == nir_intrinsic_load_attribute_pan)
      vertex->attribute_mask |= BITFIELD_BIT(valk_location(intr) - VERT_ATTRIB_GENERIC0);
   if (intr->intrinsic == nir_intrinsic_store_output && valk_location(intr) == VARYING_SLOT_PSIZ)
      vertex->flags |= VALK_VERTEX_WRITES_POINT_SIZE;
   return false;
}

static struct valk_vertex_info
summarize_vertex(nir_shader *nir, const struct valk_lowering *state)
{
   struct valk_vertex_info vertex = {
      .flags = (state->chooses_layer ? VALK_VERTEX_CHOOSES_LAYER : 0) |
               (state->chooses_viewport ? VALK_VERTEX_CHOOSES_VIEWPORT : 0) |
               (state->checks_attributes ? VALK_VERTEX_CHECKS_ATTRIBUTES : 0),
      .varyings_B = state->varyings.size_B,
   };
   nir_shader_intrinsics_pass(nir, note_vertex_intrinsic, nir_metadata_all, &vertex);
   return vertex;
}

static uint32_t
fragment_flags_of(const nir_intrinsic_instr *intr)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_store_combined_output_pan:
      return (nir_intrinsic_component(intr) & PAN_WRITEOUT_Z ? VALK_FRAGMENT_WRITES_DEPTH : 0) |
             (nir_intrinsic_component(intr) & PAN_WRITEOUT_S ? VALK_FRAGMENT_WRITES_STENCIL : 0);
   case nir_intrinsic_store_output:
      return valk_location(intr) == FRAG_RESULT_SAMPLE_MASK ? VALK_FRAGMENT_CHANGES_COVERAGE : 0;
   case nir_intrinsic_demote:
   case nir_intrinsic_demote_if:
      return VALK_FRAGMENT_CHANGES_COVERAGE;
   case nir_intrinsic_load_input:
      return VALK_FRAGMENT_READS_FLAT;
   default:
      return valk_is_derivative(intr) || valk_is_lane_read(intr) ? VALK_FRAGMENT_NEEDS_HELPERS
             : nir_intrinsic_writes_external_memory(intr)        ? VALK_FRAGMENT_WRITES_MEMORY
                                                                 : 0;
   }
}

static bool
note_fragment_instr(nir_builder *b, nir_instr *instr, void *data)
{
   struct valk_fragment_info *fragment = data;
   if (instr->type == nir_instr_type_tex &&
       nir_tex_instr_has_implicit_derivative(nir_instr_as_tex(instr)))
      fragment->flags |= VALK_FRAGMENT_NEEDS_HELPERS;
   if (instr->type != nir_instr_type_intrinsic)
      return false;

   const nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   fragment->flags |= fragment_flags_of(intr);
   if (intr->intrinsic == nir_intrinsic_load_output && valk_location(intr) >= FRAG_RESULT_DATA0)
      fragment->loaded_targets |= BITFIELD_BIT(valk_location(intr) - FRAG_RESULT_DATA0);
   if (intr->intrinsic == nir_intrinsic_store_output && valk_location(intr) >= FRAG_RESULT_DATA0)
      fragment->written_targets |= BITFIELD_BIT(valk_location(intr) - FRAG_RESULT_DATA0);
   return false;
}

static struct valk_fragment_info
summarize_fragment(nir_shader *nir, const struct valk_lowering *state)
{
   struct valk_fragment_info fragment = {
      .flags = nir->info.fs.uses_sample_shading ? VALK_FRAGMENT_RUNS_PER_SAMPLE : 0,
   };
   nir_shader_instructions_pass(nir, note_fragment_instr, nir_metadata_all, &fragment);

   /* Either lets a ballot tell whether there are helpers. */
   if (nir->info.fs.require_full_quads || nir->info.maximally_reconverges)
      fragment.flags |= VALK_FRAGMENT_NEEDS_HELPERS;

   if (valk_tests_after_clipping(nir, state))
      fragment.flags |= VALK_FRAGMENT_TESTS_AFTER_CLIPPING;
   else if (nir->info.fs.early_fragment_tests)
      fragment.flags |= VALK_FRAGMENT_TESTS_EARLY;
   return fragment;
}

struct valk_binary_info
valk_summarize(nir_shader *nir, const struct valk_lowering *state)
{
   const uint16_t *size = nir->info.workgroup_size;
   struct valk_binary_info info = {
      .stage = state->writes_records ? state->stage : nir->info.stage,
      .flags = gather_flags(nir, state),
      .workgroup_size = {size[0], size[1], size[2]},
      .shared_B = nir->info.shared_size,
      .denormals = choose_denormals(nir->info.float_controls_execution_mode),
      .table_mask = state->table_mask,
      .uniforms = state->uniforms,
   };

   if (info.stage == MESA_SHADER_VERTEX)
      info.vertex = summarize_vertex(nir, state);
   else if (nir->info.stage == MESA_SHADER_FRAGMENT)
      info.fragment = summarize_fragment(nir, state);
   return info;
}

static uint32_t
tables_of_load(const nir_instr *instr, const struct valk_lowering *state)
{
   if (instr->type != nir_instr_type_intrinsic)
      return 0;

   const nir_intrinsic_instr *load = nir_instr_as_intrinsic(instr);
   if (load->intrinsic != nir_intrinsic_load_buffer_g57)
      return 0;
   return nir_src_is_const(load->src[0])
             ? BITFIELD_BIT(nir_src_as_uint(load->src[0]) >> G57_HANDLE_TABLE_SHIFT & 31)
             : state->buffer_table_mask;
}

uint32_t
valk_find_buffer_tables(nir_shader *nir, const struct valk_lowering *state)
{
   uint32_t mask = 0;
   nir_foreach_block(block, nir_shader_get_entrypoint(nir)) {
      nir_foreach_instr(instr, block)
         mask |= tables_of_load(instr, state);
   }

   u_foreach_bit(table, state->table_mask) {
      const uint32_t offset_B =
         offsetof(struct valk_system_values, table_address) + table * sizeof(uint32_t);
      if (valk_find_system_value(&state->uniforms, offset_B) >= 0 ||
          valk_find_system_value(&state->pilot_inputs, offset_B) >= 0)
         mask |= BITFIELD_BIT(table);
   }
   return mask;
}
