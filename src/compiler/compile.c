/* SPDX-License-Identifier: MIT */
/* From NIR to a binary: the lowering passes, then the back end. */

#include "src/compiler/compile.h"

#include "src/compiler/debug.h"
#include "src/compiler/diagnostic.h"
#include "src/compiler/report/trace.h"
#include "src/compiler/summary.h"
#include "util/u_dynarray.h"

/* The system values of the parts around a main one. Each part leaves room for those still to come.
 */
#define EPILOG_WORDS 8
#define PROLOG_WORDS 4

static const uint32_t words_left_by[] = {
   [VALK_PART_MAIN] = EPILOG_WORDS + PROLOG_WORDS,
   [VALK_PART_EPILOG] = PROLOG_WORDS,
};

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

/* A preload shader has no FAU. Returns false, and says why in `state`, if there is no code. */
static bool
generate(nir_shader *nir, struct valk_lowering *state, struct valk_code *code)
{
   const uint32_t flags = valk_debug_flags(), first_word = state->uniforms.count;
   const struct valk_fragment_key *key = &state->key->fragment;
   const enum valk_fragment_part part =
      nir->info.stage == MESA_SHADER_FRAGMENT ? key->part : VALK_PART_WHOLE;
   const struct valk_backend_options options = {
      .is_preload_shader = key->is_preload_shader,
      .part = part,
      .makes_positions = state->stage < MESA_SHADER_FRAGMENT,
      .forces_spills =
         (flags & VALK_DEBUG_SPILL) && !key->is_preload_shader && part == VALK_PART_WHOLE,
      .waits_at_once = flags & VALK_DEBUG_WAIT,
      .prints = flags & VALK_DEBUG_IR,
      .line_of = valk_current_trace != NULL ? valk_trace_line : NULL,
   };
   const uint32_t room =
      key->is_preload_shader ? 0 : state->fau_words - MIN2(first_word, state->fau_words);
   *code = (struct valk_code){.pool = {first_word, MIN2(room, VALK_MOST_POOLED_WORDS)}};
   util_dynarray_init(&code->words, nir);
   util_dynarray_init(&code->lines, nir);
   valk_backend_compile(nir, &options, code);

   if (code->unknown_operation != NULL)
      valk_refuse(state, VALK_ERROR_UNSUPPORTED, "not-lowered", "the G57 has no way to run %s",
                  code->unknown_operation);
   if (code->spills_too_much)
      valk_refuse(state, VALK_ERROR_LIMIT, "spill-size",
                  "the shader keeps more values alive than its spills can address");
   return state->status == VALK_OK;
}

/* Returns NULL, and says why in `state`, if it cannot. */
static struct valk_binary *
assemble(nir_shader *nir, struct valk_lowering *state)
{
   struct valk_binary_info info = valk_summarize(nir, state);
   state->demands.gpu_table_mask |= valk_find_buffer_tables(nir, state);
   struct valk_code code;
   if (!generate(nir, state, &code))
      return NULL;

   info.code = code.info;
   for (uint32_t i = 0; i < code.pool.count; i++)
      info.uniforms.words[info.uniforms.count++] =
         (struct valk_uniform){VALK_UNIFORM_CONSTANT, .constant = code.pool.words[i]};

   /* Nothing is left of a varying shader whose stores an endless loop keeps it from. */
   info.vertex.varyings_B = code.varying.offset_B != 0 ? info.vertex.varyings_B : 0;
   info.vertex.varying_code_offset_B = code.varying.offset_B;
   info.vertex.varying_registers = code.varying.registers;
   info.vertex.varying_preload = code.varying.preload;

   info.code_size_B = code.words.size;
   info.constants_offset_B = align(code.words.size, VALK_CONSTANTS_ALIGNMENT_B);
   info.image_size_B = info.constants_offset_B + nir->constant_data_size;

   struct valk_binary *binary = calloc(1, sizeof(*binary) + info.image_size_B);
   if (binary == NULL) {
      valk_refuse(state, VALK_ERROR_OUT_OF_MEMORY, "memory", "out of memory");
      return NULL;
   }

   binary->info = info;
   binary->lines = code.lines.size > 0 ? valk_keep_lines(&code.lines) : NULL;
   binary->demands = state->demands;
   binary->demands.linkage.handover = code.handover;
   if (code.words.size > 0)
      memcpy(binary->image, code.words.data, code.words.size);
   if (nir->constant_data_size > 0)
      memcpy(binary->image + info.constants_offset_B, nir->constant_data, nir->constant_data_size);
   return binary;
}

struct valk_lowering
valk_begin_lowering(const struct valk_shader_key *key)
{
   return (struct valk_lowering){
      .key = key,
      .fau_words = G57_FAU_WORDS - words_left_by[key->fragment.part],
      .no_merging = valk_debug_flags() & VALK_DEBUG_NO_MERGE,
      .no_descriptor_words = valk_debug_flags() & VALK_DEBUG_NO_PUSH,
      .allows_pilot = key->runs_pilots && !(valk_debug_flags() & VALK_DEBUG_NO_PILOT),
   };
}

/* Returns false, and says why in `state`, if it cannot. */
static bool
add_pilot(struct valk_binary *binary, struct valk_lowering *state)
{
   binary->pilot = calloc(1, sizeof(*binary->pilot));
   if (binary->pilot == NULL) {
      valk_refuse(state, VALK_ERROR_OUT_OF_MEMORY, "memory", "out of memory");
      return false;
   }

   struct valk_lowering own = {
      .key = state->key, .stage = state->stage, .fau_words = G57_FAU_WORDS};
   valk_finish_pilot(state->pilot, &own);
   if (valk_debug_flags() & VALK_DEBUG_NIR)
      nir_print_shader(state->pilot, stderr);

   *binary->pilot = (struct valk_pilot){assemble(state->pilot, &own), state->pilot_inputs};
   if (own.status != VALK_OK)
      valk_refuse(state, own.status, own.rule, "%s", own.cause);
   return own.status == VALK_OK && show_code(binary->pilot->binary, NULL);
}

enum valk_status
valk_run_steps(nir_shader *nir, struct valk_lowering *state, const struct valk_dump *dump,
               struct valk_binary **binary, struct valk_diagnostic *diagnostic)
{
   /* A shader that was built for no compiler in particular has none. */
   nir->options = valk_nir_options();

   *binary = lower(nir, state, dump) ? assemble(nir, state) : NULL;
   if (*binary != NULL &&
       (!show_code(*binary, dump) || (state->pilot != NULL && !add_pilot(*binary, state)))) {
      valk_binary_destroy(*binary);
      *binary = NULL;
   }

   if (state->status != VALK_OK)
      return valk_diagnose(diagnostic, state->status, state->rule, "%s", state->cause);
   return VALK_OK;
}

void
valk_prepare_nir(nir_shader *nir)
{
   valk_promote_variables(nir);
}

static enum valk_status
run_and_keep_source(nir_shader *nir, struct valk_lowering *state, const struct valk_dump *dump,
                    struct valk_binary **binary, struct valk_diagnostic *diagnostic)
{
   const struct valk_vertex_key *key = &state->key->vertex;
   const bool may_vary = nir->info.stage == MESA_SHADER_VERTEX &&
                         (key->has_dynamic_attributes || key->may_write_records);
   state->demands.linkage.has_dynamic_attributes = key->has_dynamic_attributes;
   struct valk_source *source = may_vary ? valk_keep_source(nir, state) : NULL;
   const enum valk_status status = valk_run_steps(nir, state, dump, binary, diagnostic);
   if (*binary != NULL)
      (*binary)->source = source;
   else
      free(source);
   return status;
}

enum valk_status
valk_compile_nir(nir_shader *nir, const struct valk_shader_key *key, const struct valk_dump *dump,
                 struct valk_binary **binary, struct valk_diagnostic *diagnostic)
{
   const gl_shader_stage stage = nir->info.stage;
   struct valk_lowering state = valk_begin_lowering(key);
   const enum valk_status status = run_and_keep_source(nir, &state, dump, binary, diagnostic);

   /* It has become a kernel, which no driver can run without the rest of its pipeline. */
   if (*binary != NULL && gl_shader_stage_is_rt(stage))
      (*binary)->info.stage = stage;
   return status;
}

enum valk_status
valk_compile_copy_shader(const struct valk_copy_key *copy, struct valk_binary **binary,
                         struct valk_diagnostic *diagnostic)
{
   const struct valk_shader_key key = {.is_separate = true,
                                       .vertex.draws_points = copy->corners == 1};
   nir_shader *nir = valk_build_copy_shader(copy, valk_nir_options());
   const enum valk_status status = valk_compile_nir(nir, &key, NULL, binary, diagnostic);
   ralloc_free(nir);
   return status;
}

bool
valk_can_link(nir_shader *vertex, nir_shader *fragment)
{
   return !valk_needs_records(vertex) &&
          (fragment == NULL || nir_find_variable_with_location(fragment, nir_var_shader_in,
                                                               VARYING_SLOT_PRIMITIVE_ID) == NULL);
}

/* The fragment shader goes first, as what is left of its inputs decides what the varyings are. */
enum valk_status
valk_compile_stages(const struct valk_stage_source *vertex,
                    const struct valk_stage_source *fragment, struct valk_binary **vertex_binary,
                    struct valk_binary **fragment_binary, struct valk_diagnostic *diagnostic)
{
   *vertex_binary = *fragment_binary = NULL;
   struct valk_lowering writer = valk_begin_lowering(vertex->key);
   writer.is_linked = true;
   writer.varyings.builtins_follow = true;

   if (fragment->nir != NULL) {
      valk_link_constants(vertex->nir, fragment->nir);
      struct valk_lowering reader = valk_begin_lowering(fragment->key);
      if (fragment->key->fragment.part == VALK_PART_WHOLE)
         reader.clip_distances = vertex->nir->info.clip_distance_array_size;
      if (valk_run_steps(fragment->nir, &reader, NULL, fragment_binary, diagnostic) != VALK_OK)
         return reader.status;
      writer.varyings = reader.varyings;
   }

   const enum valk_status status =
      run_and_keep_source(vertex->nir, &writer, NULL, vertex_binary, diagnostic);
   if (status != VALK_OK) {
      valk_binary_destroy(*fragment_binary);
      *fragment_binary = NULL;
   }
   return status;
}
