/* SPDX-License-Identifier: MIT */
/*
 * Completes a fragment shader that was compiled without its state. A prolog and an epilog are small
 * shaders that go through the usual passes, and the three run as one program:
 *
 *    prolog, up to its handover | main part, up to its handover | epilog, or the main part's tail
 *
 * Branches are relative and none crosses a handover, so the code is copied as it is. The parts
 * share one FAU, to which each adds its words.
 */

#include "src/compiler/compile.h"

static enum valk_status
compile_part(enum valk_fragment_part part, const struct valk_parts_key *parts,
             const struct valk_binary *main, struct valk_uniform_map *uniforms,
             struct valk_binary **binary, struct valk_diagnostic *diagnostic)
{
   struct valk_shader_key key = {.fragment = parts->fragment};
   key.fragment.part = part;

   /* An epilog that blends must know whether any part runs for each sample. */
   key.fragment.shades_samples =
      part == VALK_PART_EPILOG &&
      ((main->info.fragment.flags & VALK_FRAGMENT_RUNS_PER_SAMPLE) ||
       (key.fragment.clamps_depth && (main->info.fragment.flags & VALK_FRAGMENT_TESTS_EARLY)));
   struct valk_lowering state = valk_begin_lowering(&key);
   state.clip_distances = parts->clip_distances;
   state.uniforms = *uniforms;

   nir_shader *nir =
      part == VALK_PART_EPILOG
         ? valk_build_epilog(&main->demands.linkage.handover)
         : nir_builder_init_simple_shader(MESA_SHADER_FRAGMENT, NULL, "prolog").shader;
   nir->info.fs.early_fragment_tests = main->info.fragment.flags & VALK_FRAGMENT_TESTS_EARLY;

   const enum valk_status status = valk_run_steps(nir, &state, NULL, binary, diagnostic);
   if (status == VALK_OK)
      *uniforms = (*binary)->info.uniforms;
   ralloc_free(nir);
   return status;
}

/* A part's scratch is dead when the next begins. What an epilog takes over is in no preload. */
static void
add_part(struct valk_binary *joined, const struct valk_binary *part, bool is_prolog)
{
   struct valk_binary_info *info = &joined->info;
   info->code.registers = MAX2(info->code.registers, part->info.code.registers);
   info->code.scratch_B = MAX2(info->code.scratch_B, part->info.code.scratch_B);
   info->code.statistics.instructions += part->info.code.statistics.instructions;
   joined->demands.linkage.builtin_varyings |= part->demands.linkage.builtin_varyings;

   info->fragment.flags |= part->info.fragment.flags;
   if (info->fragment.flags & VALK_FRAGMENT_TESTS_AFTER_CLIPPING)
      info->fragment.flags &= ~VALK_FRAGMENT_TESTS_EARLY;

   if (is_prolog) {
      info->code.preload |= part->info.code.preload;
   } else {
      info->fragment.written_targets = part->info.fragment.written_targets;
      info->fragment.loaded_targets = part->info.fragment.loaded_targets;
      joined->demands.linkage.blended_targets = part->demands.linkage.blended_targets;
   }
}

static struct valk_pilot *
copy_pilot(const struct valk_pilot *pilot)
{
   const size_t size_B = sizeof(*pilot->binary) + pilot->binary->info.image_size_B;
   struct valk_pilot *copy = malloc(sizeof(*copy));
   *copy = (struct valk_pilot){memcpy(malloc(size_B), pilot->binary, size_B), pilot->inputs};
   return copy;
}

/* The last part brings the padding that instruction prefetch needs. */
static struct valk_binary *
join(const struct valk_binary *prolog, const struct valk_binary *main,
     const struct valk_binary *epilog)
{
   const uint32_t prolog_B = prolog != NULL ? prolog->demands.linkage.handover.offset_B : 0;
   const uint32_t main_B =
      epilog != NULL ? main->demands.linkage.handover.offset_B : main->info.code_size_B;
   const uint32_t epilog_B = epilog != NULL ? epilog->info.code_size_B : 0;
   const uint32_t code_B = align(prolog_B + main_B + epilog_B, G57_CODE_ALIGNMENT_B);
   const uint32_t constants_B = main->info.image_size_B - main->info.constants_offset_B;
   static_assert(G57_CODE_ALIGNMENT_B % VALK_CONSTANTS_ALIGNMENT_B == 0,
                 "constants follow at once");

   struct valk_binary *joined = calloc(1, sizeof(*joined) + code_B + constants_B);
   joined->pilot = main->pilot != NULL ? copy_pilot(main->pilot) : NULL;
   joined->demands = main->demands;
   joined->info = main->info;
   joined->info.code_size_B = joined->info.constants_offset_B = code_B;
   joined->info.image_size_B = code_B + constants_B;

   memcpy(joined->image + prolog_B, main->image, main_B);
   memcpy(joined->image + code_B, main->image + main->info.constants_offset_B, constants_B);
   if (prolog != NULL) {
      memcpy(joined->image, prolog->image, prolog_B);
      add_part(joined, prolog, true);
   }
   if (epilog != NULL) {
      memcpy(joined->image + prolog_B + main_B, epilog->image, epilog_B);
      add_part(joined, epilog, false);
   }
   return joined;
}

static bool
needs_prolog(const struct valk_binary *main, const struct valk_parts_key *key)
{
   return key->clip_distances > 0 || key->fragment.stipples_lines ||
          (key->fragment.clamps_depth && (main->info.fragment.flags & VALK_FRAGMENT_TESTS_EARLY));
}

/* The epilog goes first, and leaves the prolog its room in the FAU. */
enum valk_status
valk_join_parts(const struct valk_binary *main, const struct valk_parts_key *key,
                struct valk_binary **binary, struct valk_diagnostic *diagnostic)
{
   assert(main->demands.linkage.is_main_part);
   struct valk_uniform_map uniforms = main->info.uniforms;
   struct valk_binary *prolog = NULL, *epilog = NULL;
   enum valk_status status = VALK_OK;

   if (key->has_epilog && main->demands.linkage.handover.is_reached)
      status = compile_part(VALK_PART_EPILOG, key, main, &uniforms, &epilog, diagnostic);
   if (needs_prolog(main, key) && status == VALK_OK)
      status = compile_part(VALK_PART_PROLOG, key, main, &uniforms, &prolog, diagnostic);

   *binary = status == VALK_OK ? join(prolog, main, epilog) : NULL;
   if (*binary != NULL)
      (*binary)->info.uniforms = uniforms;
   valk_binary_destroy(prolog);
   valk_binary_destroy(epilog);
   return status;
}
