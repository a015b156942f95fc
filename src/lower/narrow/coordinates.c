/* SPDX-License-Identifier: MIT */
/*
 * Vulkan lets a relaxed coordinate be a half, but it would show. A half cannot tell apart the
 * texels of a large texture. And where halves gain depends on the varyings that a pipeline reads,
 * so a depth pass would put a vertex elsewhere than the main pass does.
 */

#include "compiler/nir/nir_worklist.h"
#include "src/lower/narrow/narrow.h"

/* NULL if it has none. A cube's coordinate is only a direction. */
static nir_src *
coordinate_of(const nir_shader *nir, nir_instr *instr)
{
   if (instr->type == nir_instr_type_tex) {
      nir_tex_instr *tex = nir_instr_as_tex(instr);
      const int s = nir_tex_instr_src_index(tex, nir_tex_src_coord);
      return s >= 0 && tex->sampler_dim != GLSL_SAMPLER_DIM_CUBE ? &tex->src[s].src : NULL;
   }
   if (instr->type != nir_instr_type_intrinsic || nir->info.stage != MESA_SHADER_VERTEX)
      return NULL;

   nir_intrinsic_instr *store = nir_instr_as_intrinsic(instr);
   return store->intrinsic == nir_intrinsic_store_output &&
                nir_intrinsic_io_semantics(store).location == VARYING_SLOT_POS
             ? &store->src[0]
             : NULL;
}

bool *
valk_find_coordinates(nir_shader *nir, void *memory)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_instr_worklist *work = nir_instr_worklist_create();
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         const nir_src *coordinate = coordinate_of(nir, instr);
         if (coordinate != NULL)
            nir_instr_worklist_push_tail(work, coordinate->ssa->parent_instr);
      }
   }

   bool *is_in_coordinate = rzalloc_array(memory, bool, impl->ssa_alloc);
   nir_foreach_instr_in_worklist(instr, work) {
      bool *is_found = &is_in_coordinate[nir_instr_def(instr)->index];
      if (!*is_found && instr->type != nir_instr_type_tex)
         nir_instr_worklist_add_ssa_srcs(work, instr);
      *is_found = true;
   }
   nir_instr_worklist_destroy(work);
   return is_in_coordinate;
}
