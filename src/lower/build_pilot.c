/* SPDX-License-Identifier: MIT */
/*
 * Writes a shader's pilot: a compute shader of one block, in which each lane serves one draw. A
 * lane loads its record, repeats the shader's uniform arithmetic, and stores the results to that
 * draw's FAU. The arithmetic is already lowered, so the pilot needs next to no passes.
 */

#include "src/lower/access.h"
#include "src/lower/pilot.h"

struct pilot_writer {
   nir_builder b;
   const struct valk_uniform_map *inputs;

   /* By index: what stands in the pilot for each of the shader's values. */
   nir_def **copies;

   nir_def *record;

   /* Each row of the record is loaded when it is first needed, to keep few registers alive. */
   nir_def *rows[G57_FAU_WORDS / VALK_ROW_WORDS];

   nir_def *results[VALK_ROW_WORDS];
   uint32_t result_count;
};

static bool
add_driver_words(nir_builder *b, nir_intrinsic_instr *intr, void *inputs)
{
   if ((intr->instr.pass_flags & VALK_ROLE_IN_PILOT) && valk_is_driver_word(intr)) {
      for (unsigned c = 0; c < intr->def.num_components; c++)
         valk_add_uniform(inputs, valk_driver_word(intr, c), G57_FAU_WORDS);
   }
   return false;
}

static nir_def *
load_argument(nir_builder *b, unsigned offset_B)
{
   return nir_load_push_constant(b, 1, 32, nir_imm_int(b, 0), .base = offset_B, .range = 4);
}

/* Spare lanes repeat the last record, which saves a branch. */
static nir_def *
find_record(nir_builder *b, uint32_t record_B)
{
   nir_def *index = nir_umin(b, nir_channel(b, nir_load_global_invocation_id(b, 32), 0),
                             load_argument(b, offsetof(struct valk_pilot_arguments, last)));
   return valk_widen_address(
      b, nir_iadd(b, load_argument(b, offsetof(struct valk_pilot_arguments, records)),
                  nir_imul_imm(b, index, record_B)));
}

static nir_def *
read_record(struct pilot_writer *writer, unsigned word)
{
   const unsigned row = word / VALK_ROW_WORDS;
   if (writer->rows[row] == NULL) {
      const unsigned count = MIN2(writer->inputs->count + 1 - row * VALK_ROW_WORDS, VALK_ROW_WORDS);
      writer->rows[row] = nir_load_global_g57(
         &writer->b, count, 32, writer->record, .base = row * VALK_ROW_B, .range = UINT32_MAX,
         .align_mul = VALK_ROW_B, .access = ACCESS_NON_WRITEABLE | ACCESS_CAN_REORDER,
         .memory_scope = SCOPE_INVOCATION);
   }
   return nir_channel(&writer->b, writer->rows[row], word % VALK_ROW_WORDS);
}

static nir_def *
copy_load(struct pilot_writer *writer, const nir_intrinsic_instr *load)
{
   nir_def *words[NIR_MAX_VEC_COMPONENTS];
   for (unsigned c = 0; c < load->def.num_components; c++) {
      words[c] =
         read_record(writer, valk_is_driver_word(load)
                                ? valk_find_uniform(writer->inputs, valk_driver_word(load, c))
                                : valk_find_buffer_word(writer->inputs, load, c));
   }
   return nir_vec(&writer->b, words, load->def.num_components);
}

static nir_def *
copy_instr(struct pilot_writer *writer, const nir_instr *instr)
{
   if (instr->type == nir_instr_type_intrinsic)
      return copy_load(writer, nir_instr_as_intrinsic(instr));

   nir_instr *copy = nir_instr_clone(writer->b.shader, instr);
   if (copy->type == nir_instr_type_alu) {
      nir_alu_instr *alu = nir_instr_as_alu(copy);
      for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++)
         alu->src[i].src = nir_src_for_ssa(writer->copies[alu->src[i].src.ssa->index]);
   }
   nir_builder_instr_insert(&writer->b, copy);
   return nir_instr_def(copy);
}

/* Results are stored a row at a time. */
static void
add_result(struct pilot_writer *writer, nir_def *value, uint32_t total)
{
   const unsigned index = writer->result_count++, count = index % VALK_ROW_WORDS + 1;
   writer->results[count - 1] = value;
   if (count < VALK_ROW_WORDS && writer->result_count < total)
      return;

   nir_builder *b = &writer->b;
   nir_def *target = valk_widen_address(b, read_record(writer, writer->inputs->count));
   nir_store_global_g57(b, nir_vec(b, writer->results, count), target,
                        .base = index / VALK_ROW_WORDS * VALK_ROW_B,
                        .write_mask = BITFIELD_MASK(count), .range = UINT32_MAX,
                        .align_mul = VALK_ROW_B, .memory_scope = SCOPE_INVOCATION);
}

static nir_builder
begin_pilot(nir_shader *nir)
{
   nir_builder b = nir_builder_init_simple_shader(MESA_SHADER_COMPUTE, nir->options, "pilot");
   ralloc_steal(nir, b.shader);
   b.shader->info.workgroup_size[0] = G57_WARP_SIZE;
   b.shader->info.float_controls_execution_mode = nir->info.float_controls_execution_mode;
   return b;
}

void
valk_build_pilot(nir_shader *nir, struct valk_lowering *state, const struct valk_pilot_plan *plan)
{
   state->pilot_inputs = plan->pilot_rows;
   nir_shader_intrinsics_pass(nir, add_driver_words, nir_metadata_all, &state->pilot_inputs);

   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   struct pilot_writer writer = {begin_pilot(nir), &state->pilot_inputs,
                                 ralloc_array(nir, nir_def *, impl->ssa_alloc)};
   writer.record = find_record(&writer.b, valk_record_size_B(writer.inputs));

   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         if (!(instr->pass_flags & VALK_ROLE_IN_PILOT))
            continue;

         nir_def *copy = writer.copies[nir_instr_def(instr)->index] = copy_instr(&writer, instr);
         if (instr->pass_flags & VALK_ROLE_RESULT)
            add_result(&writer, copy, plan->result_count);
      }
   }
   ralloc_free(writer.copies);
   state->pilot = writer.b.shader;
}

void
valk_finish_pilot(nir_shader *pilot, struct valk_lowering *own)
{
   NIR_PASS(_, pilot, valk_pack_uniforms, own);
   NIR_PASS(_, pilot, nir_copy_prop);
   NIR_PASS(_, pilot, nir_opt_dce);
}
