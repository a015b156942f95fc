/* SPDX-License-Identifier: MIT */
/* Runs the back end's steps, once for most shaders and twice for a vertex shader. */

#include "compiler/nir/nir_builder.h"
#include "hw/g57/limits.h"
#include "hw/g57/rates.h"
#include "panfrost/compiler/valhall/disassemble.h"
#include "src/backend/check/check.h"
#include "src/backend/passes.h"

/* A spill is addressed by an instruction's immediate alone. */
#define SPILL_REACH_B (INT16_MAX + 1)

#define FIRST_PRELOAD 48

static bool
remove_other_store(nir_builder *b, nir_intrinsic_instr *intr, void *outputs)
{
   if (intr->intrinsic != nir_intrinsic_store_output ||
       vh_belongs_to(nir_intrinsic_io_semantics(intr).location, *(enum vh_outputs *)outputs))
      return false;

   nir_instr_remove(&intr->instr);
   return true;
}

/* Selection leaves out dead instructions, but only NIR can remove a dead branch or loop. */
static nir_shader *
keep_outputs(nir_shader *nir, enum vh_outputs outputs)
{
   if (exec_list_is_singular(&nir_shader_get_entrypoint(nir)->body))
      return nir;

   nir_shader *part = outputs == VH_POSITION_OUTPUTS ? nir_shader_clone(nir, nir) : nir;
   bool progress =
      nir_shader_intrinsics_pass(part, remove_other_store, nir_metadata_control_flow, &outputs);
   while (progress) {
      progress = false;
      NIR_PASS(_, part, nir_opt_dce);
      NIR_PASS(progress, part, nir_opt_dead_cf);
      NIR_PASS(progress, part, nir_opt_peephole_select, 0, false, false);
   }
   return part;
}

static bool
has_checks(void)
{
#ifdef NDEBUG
   return false;
#else
   return !NIR_DEBUG(NOVALIDATE);
#endif
}

static void
abort_at_fault(const struct vh_shader *shader, const char *step, struct vh_fault fault)
{
   if (fault.condition == NULL)
      return;

   const bool is_allocated = shader->registers != 0;
   vh_print(stderr, shader, false);
   if (is_allocated)
      vh_print(stderr, shader, true);
   fprintf(stderr, "valk: after %s, block %u breaks the rule that %s\n", step, fault.block->index,
           fault.condition);
   if (fault.instr != NULL)
      vh_print_instr(stderr, fault.instr, is_allocated);
   abort();
}

#define CHECK_AFTER(step, check) (has_checks() ? abort_at_fault(shader, step, check) : (void)0)

static void
run_steps(struct vh_shader *shader, const struct valk_backend_options *options,
          struct valk_code *code)
{
   CHECK_AFTER("selection", vh_check_ir(shader, VH_SELECTED));
   vh_remove_dead_code(shader);
   vh_legalize(shader, &code->pool);
   CHECK_AFTER("legalising", vh_check_ir(shader, VH_LEGAL));
   vh_schedule(shader);
   CHECK_AFTER("scheduling", vh_check_ir(shader, VH_LEGAL));
   if (options->prints)
      vh_print(stderr, shader, false);

   vh_allocate(shader, options->forces_spills);
   code->spills_too_much |= shader->spill_offset_B + shader->spill_size_B > SPILL_REACH_B;
   if (code->spills_too_much)
      return;

   CHECK_AFTER("allocation", vh_check_ir(shader, VH_LEGAL));
   CHECK_AFTER("allocation", vh_check_allocation(shader));
   if (shader->stage == MESA_SHADER_FRAGMENT && !shader->has_swaps)
      vh_skip_for_helpers(shader);
   vh_lay_out(shader);
   vh_mark_last_uses(shader);
   vh_insert_waits(shader, options->waits_at_once);
   if (shader->stage == MESA_SHADER_FRAGMENT && options->part != VALK_PART_PROLOG)
      vh_end_helpers(shader);
   CHECK_AFTER("layout", vh_check_flow(shader));
   CHECK_AFTER("the waits", vh_check_hazards(shader));
   const uint32_t first = util_dynarray_num_elements(&code->words, uint64_t);
   vh_encode(shader, options->part != VALK_PART_EPILOG, &code->words, &code->info.statistics);
   if (shader->line_of != NULL)
      vh_list_lines(shader, first, code);
   code->handover = vh_describe_handover(shader);
}

/* What changes from one try at a program to the next. */
struct placement {
   struct vh_selection_options selection;
   uint32_t spill_offset_B;
   bool spills_singly;
};

/* Only the counts and masks of the result are left to read. */
static struct vh_shader
compile_placed(nir_shader *nir, const struct placement *placement,
               const struct valk_backend_options *options, struct valk_code *code)
{
   void *memory = ralloc_context(nir);
   struct vh_shader shader = {
      memory, linear_context_with_opts(memory, &(linear_opts){.min_buffer_size = 32 << 10}),
      nir->info.stage};
   shader.spill_offset_B = placement->spill_offset_B;
   shader.spills_singly = placement->spills_singly;
   shader.line_of = options->line_of;
   util_dynarray_init(&shader.definitions, memory);

   code->unknown_operation =
      code->unknown_operation ?: vh_select(&shader, nir, &placement->selection);
   if (code->unknown_operation == NULL)
      run_steps(&shader, options, code);
   ralloc_free(memory);
   return shader;
}

/* Returns whether the program needs another try. Rows of spills may be mostly empty. And only a try
 * can tell where the spills end, if the arrays go after them.
 */
static bool
revise(struct placement *placement, const struct vh_shader *shader, bool spills_go_first)
{
   if (shader->spill_offset_B + shader->spill_size_B > SPILL_REACH_B) {
      const bool had_rows = !placement->spills_singly;
      placement->spills_singly = true;
      return had_rows;
   }
   if (!spills_go_first || shader->spill_size_B <= placement->selection.arrays_offset_B)
      return false;

   placement->selection.arrays_offset_B = align(shader->spill_size_B, G57_CACHE_LINE_B);
   return true;
}

/*
 * Appends one program, and returns what its Shader Program descriptor needs. Large arrays would put
 * the spills out of reach, so they go after them.
 */
static struct valk_varying_code
compile_program(nir_shader *nir, enum vh_outputs outputs,
                const struct valk_backend_options *options, struct valk_code *code)
{
   const bool spills_go_first = nir->scratch_size > SPILL_REACH_B / 2;
   struct placement placement = {
      {outputs, options->is_preload_shader, options->part == VALK_PART_PROLOG,
       options->makes_positions},
      .spill_offset_B = spills_go_first ? 0 : align(nir->scratch_size, sizeof(uint32_t)),
   };
   const struct valk_code before = *code;

   struct vh_shader shader;
   do {
      code->words.size = before.words.size;
      code->info = before.info;
      code->pool = before.pool;
      code->spills_too_much = before.spills_too_much;
      shader = compile_placed(nir, &placement, options, code);
   } while (revise(&placement, &shader, spills_go_first));

   const uint32_t spills_end_B = shader.spill_offset_B + shader.spill_size_B;
   code->info.scratch_B = MAX3(code->info.scratch_B, spills_end_B,
                               placement.selection.arrays_offset_B + nir->scratch_size);
   return (struct valk_varying_code){
      .offset_B = code->words.size > before.words.size ? before.words.size : 0,
      .registers = shader.registers == UINT64_MAX ? G57_REGISTERS : G57_FULL_OCCUPANCY_REGISTERS,
      .preload = shader.preloads >> FIRST_PRELOAD,
   };
}

void
valk_backend_compile(nir_shader *nir, const struct valk_backend_options *options,
                     struct valk_code *code)
{
   const bool is_vertex = nir->info.stage == MESA_SHADER_VERTEX;
   const struct valk_varying_code first =
      is_vertex ? compile_program(keep_outputs(nir, VH_POSITION_OUTPUTS), VH_POSITION_OUTPUTS,
                                  options, code)
                : compile_program(nir, VH_ALL_OUTPUTS, options, code);
   code->info.registers = first.registers;
   code->info.preload = first.preload;
   if (!is_vertex)
      return;

   const struct valk_varying_code second =
      compile_program(keep_outputs(nir, VH_VARYING_OUTPUTS), VH_VARYING_OUTPUTS, options, code);
   if (second.offset_B != 0)
      code->varying = second;
}

void
valk_backend_disassemble(FILE *out, const void *code, size_t size_B)
{
   disassemble_valhall(out, code, size_B, false);
}
