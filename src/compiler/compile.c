/* SPDX-License-Identifier: MIT */
/* From NIR to a binary: the lowering passes, then the back end. */

#include "src/compiler/compiler.h"
#include "src/compiler/debug.h"
#include "src/compiler/diagnostic.h"
#include "src/lower/lower.h"
#include "util/u_dynarray.h"

#define CONSTANTS_ALIGNMENT_B 16

const char *
valk_step_name(size_t index, const char **summary)
{
   static const struct valk_pass first = {"nir", "translates SPIR-V to NIR"};
   static const struct valk_pass last = {"asm", "selects instructions and allocates registers"};

   const struct valk_pass *step = &first;
   for (size_t i = 0; i < index; i++) {
      if (step == &last)
         return NULL;
      step = valk_passes[i].name != NULL ? &valk_passes[i] : &last;
   }
   if (summary != NULL)
      *summary = step->summary;
   return step->name;
}

static bool
is_watched(const struct valk_dump *dump, const char *step)
{
   return dump != NULL && dump->fn != NULL && (dump->step == NULL || strcmp(dump->step, step) == 0);
}

/* Returns whether to go on. */
static bool
show_nir(nir_shader *nir, const struct valk_dump *dump, const char *step)
{
   if (!is_watched(dump, step))
      return true;

   nir_index_ssa_defs(nir_shader_get_entrypoint(nir));
   char *text = nir_shader_as_str(nir, NULL);
   const bool stops = dump->fn(dump->user, step, text);
   ralloc_free(text);
   return !stops;
}

static bool
show_code(const struct valk_binary *binary, const struct valk_dump *dump)
{
   const bool is_printed = valk_debug_flags() & VALK_DEBUG_ASM;
   char *text = is_printed || is_watched(dump, "asm") ? valk_binary_disassemble(binary) : NULL;
   if (text != NULL && is_printed)
      fputs(text, stderr);

   const bool stops = text != NULL && is_watched(dump, "asm") && dump->fn(dump->user, "asm", text);
   free(text);
   return !stops;
}

static bool
lower(nir_shader *nir, struct valk_lowering *state, const struct valk_dump *dump)
{
   const bool is_printed = valk_debug_flags() & VALK_DEBUG_NIR;
   if (is_printed)
      nir_print_shader(nir, stderr);
   if (!show_nir(nir, dump, "nir"))
      return false;

   for (const struct valk_pass *pass = valk_passes; pass->name != NULL; pass++) {
      if (pass->run(nir, state))
         nir_validate_shader(nir, pass->name);
      if (state->status != VALK_OK || !show_nir(nir, dump, pass->name))
         return false;
   }

   if (is_printed)
      nir_print_shader(nir, stderr);
   return true;
}

/* Merged workgroups share a warp, which shows in lane numbers and in what is uniform. */
static bool
needs_own_warps(const nir_instr *instr)
{
   if (instr->type == nir_instr_type_tex) {
      /* NIR folds a constant handle into the instruction. */
      const nir_tex_instr *tex = nir_instr_as_tex(instr);
      return nir_tex_instr_src_index(tex, nir_tex_src_texture_offset) >= 0 ||
             nir_tex_instr_src_index(tex, nir_tex_src_sampler_offset) >= 0;
   }
   if (instr->type != nir_instr_type_intrinsic)
      return false;

   const nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   if (intr->intrinsic == nir_intrinsic_load_buffer_g57 || nir_intrinsic_has_image_dim(intr))
      return !nir_src_is_const(intr->src[0]);
   return intr->intrinsic == nir_intrinsic_barrier || intr->intrinsic == nir_intrinsic_ballot ||
          intr->intrinsic == nir_intrinsic_shuffle ||
          intr->intrinsic == nir_intrinsic_load_subgroup_invocation;
}

static bool
reads_texture(const nir_instr *instr)
{
   return instr->type == nir_instr_type_tex ||
          (instr->type == nir_instr_type_intrinsic &&
           nir_instr_as_intrinsic(instr)->intrinsic == nir_intrinsic_image_load);
}

static uint32_t
gather_flags(nir_shader *nir, const struct valk_uniform_map *uniforms)
{
   uint32_t flags = nir->info.shared_size == 0 ? VALK_BINARY_MERGES_WORKGROUPS : 0;
   nir_foreach_block(block, nir_shader_get_entrypoint(nir)) {
      nir_foreach_instr(instr, block) {
         if (needs_own_warps(instr))
            flags &= ~VALK_BINARY_MERGES_WORKGROUPS;
         if (reads_texture(instr))
            flags |= VALK_BINARY_READS_TEXTURES;
      }
   }

   if (valk_find_system_value(uniforms,
                              offsetof(struct valk_system_values, push_constants_address)) >= 0)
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

/* Returns NULL, and says why in `state`, if it cannot. */
static struct valk_binary *
assemble(nir_shader *nir, struct valk_lowering *state)
{
   const uint16_t *size = nir->info.workgroup_size;
   struct valk_binary_info info = {
      .stage = nir->info.stage,
      .flags = gather_flags(nir, &state->uniforms),
      .workgroup_size = {size[0], size[1], size[2]},
      .shared_B = nir->info.shared_size,
      .denormals = choose_denormals(nir->info.float_controls_execution_mode),
      .table_mask = state->table_mask,
      .uniforms = state->uniforms,
   };

   struct util_dynarray code;
   util_dynarray_init(&code, nir);
   if (!valk_backend_compile(nir, &code, &info.code)) {
      valk_refuse(state, VALK_ERROR_LIMIT, "spill-size",
                  "the shader keeps more values alive than its spills can address");
      return NULL;
   }

   info.code_size_B = code.size;
   info.constants_offset_B = align(code.size, CONSTANTS_ALIGNMENT_B);
   info.image_size_B = info.constants_offset_B + nir->constant_data_size;

   struct valk_binary *binary = calloc(1, sizeof(*binary) + info.image_size_B);
   if (binary == NULL) {
      valk_refuse(state, VALK_ERROR_OUT_OF_MEMORY, "memory", "out of memory");
      return NULL;
   }

   binary->info = info;
   if (code.size > 0)
      memcpy(binary->image, code.data, code.size);
   if (nir->constant_data_size > 0)
      memcpy(binary->image + info.constants_offset_B, nir->constant_data, nir->constant_data_size);
   return binary;
}

enum valk_status
valk_compile_nir(nir_shader *nir, const struct valk_shader_key *key, const struct valk_dump *dump,
                 struct valk_binary **binary, struct valk_diagnostic *diagnostic)
{
   struct valk_lowering state = {
      .key = key,
      .no_merging = valk_debug_flags() & VALK_DEBUG_NO_MERGE,
      .no_descriptor_words = valk_debug_flags() & VALK_DEBUG_NO_PUSH,
   };

   *binary = lower(nir, &state, dump) ? assemble(nir, &state) : NULL;
   if (state.status != VALK_OK)
      return valk_diagnose(diagnostic, state.status, state.rule, "%s", state.cause);

   if (*binary != NULL && !show_code(*binary, dump)) {
      valk_binary_destroy(*binary);
      *binary = NULL;
   }
   return VALK_OK;
}
