/* SPDX-License-Identifier: MIT */
/*
 * Writes a shader's pilot: a compute shader of one block, in which each lane serves one draw. A
 * lane loads its record, repeats the shader's uniform arithmetic, and stores the results to that
 * draw's FAU. The arithmetic is already lowered, so the pilot needs next to no passes.
 */

#include "src/lower/memory/access.h"
#include "src/lower/pilot/pilot.h"

struct pilot_writer {
   nir_builder b;
   const struct valk_uniform_map *inputs;

   /* By index: what stands in the pilot for each of the shader's values. */
   nir_def **copies;

   nir_def *record, *wide_record;

   /* Where the first result goes: so far into the FAU, and the address once it is needed. */
   uint32_t results_offset_B;
   nir_def *target;

   /* Each vec4 of the record is loaded when it is first needed, to keep few registers alive. */
   nir_def *vec4s[G57_FAU_WORDS / VALK_VEC4_WORDS];

   nir_def *results[VALK_VEC4_WORDS];
   uint32_t result_count;
};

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
   return nir_iadd(b, load_argument(b, offsetof(struct valk_pilot_arguments, records)),
                   nir_imul_imm(b, index, record_B));
}

static nir_def *
load_words(nir_builder *b, unsigned count, nir_def *address, unsigned offset_B,
           unsigned alignment_B)
{
   return nir_load_global_g57(
      b, count, 32, address, .base = offset_B, .range = UINT32_MAX, .align_mul = alignment_B,
      .access = ACCESS_NON_WRITEABLE | ACCESS_CAN_REORDER, .memory_scope = SCOPE_INVOCATION);
}

static nir_def *
read_record(struct pilot_writer *writer, unsigned word)
{
   const unsigned vec4 = word / VALK_VEC4_WORDS;
   if (writer->vec4s[vec4] == NULL) {
      const unsigned count =
         MIN2(writer->inputs->count + 1 - vec4 * VALK_VEC4_WORDS, VALK_VEC4_WORDS);
      writer->vec4s[vec4] =
         load_words(&writer->b, count, writer->wide_record, vec4 * VALK_VEC4_B, VALK_VEC4_B);
   }
   return nir_channel(&writer->b, writer->vec4s[vec4], word % VALK_VEC4_WORDS);
}

static nir_def *
read_input(struct pilot_writer *writer, struct valk_uniform word)
{
   return read_record(writer, valk_find_uniform(writer->inputs, word));
}

/* Lanes differ in their buffers, so this does LD_BUFFER's check. One that fails reads its record.
 */
static nir_def *
copy_indexed_load(struct pilot_writer *writer, const nir_intrinsic_instr *load)
{
   nir_builder *b = &writer->b;
   const int last_B = (int)valk_access_size_B(load) - 1;
   nir_def *offset = writer->copies[load->src[1].ssa->index];
   nir_def *size = read_input(writer, valk_buffer_field(load, G57_BUFFER_SIZE));
   nir_def *end = nir_iadd_imm(b, nir_umax(b, size, nir_imm_int(b, last_B)), -last_B);
   nir_def *in_bounds = nir_ult(b, offset, end);

   nir_def *start = read_input(writer, valk_buffer_field(load, G57_BUFFER_ADDRESS));
   nir_def *address = nir_bcsel(b, in_bounds, nir_iadd(b, start, offset), writer->record);
   nir_def *value = load_words(b, load->def.num_components, valk_widen_address(b, address), 0,
                               MIN2(nir_intrinsic_align(load), VALK_VEC4_B));

   nir_def *words[NIR_MAX_VEC_COMPONENTS];
   for (unsigned c = 0; c < value->num_components; c++)
      words[c] = nir_bcsel(b, in_bounds, nir_channel(b, value, c), nir_imm_int(b, 0));
   return nir_vec(b, words, value->num_components);
}

static nir_def *
copy_load(struct pilot_writer *writer, const nir_intrinsic_instr *load)
{
   nir_def *words[NIR_MAX_VEC_COMPONENTS];
   for (unsigned c = 0; c < load->def.num_components; c++) {
      words[c] = valk_is_driver_word(load)
                    ? read_input(writer, valk_driver_word(load, c))
                    : read_record(writer, valk_find_buffer_word(writer->inputs, load, c));
   }
   return nir_vec(&writer->b, words, load->def.num_components);
}

static nir_def *
copy_instr(struct pilot_writer *writer, const nir_instr *instr)
{
   if (valk_is_indexed_load(instr))
      return copy_indexed_load(writer, nir_instr_as_intrinsic(instr));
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

/* Results are stored a vec4 at a time. */
static void
add_result(struct pilot_writer *writer, nir_def *value, uint32_t total)
{
   const unsigned index = writer->result_count++, count = index % VALK_VEC4_WORDS + 1;
   writer->results[count - 1] = value;
   if (count < VALK_VEC4_WORDS && writer->result_count < total)
      return;

   nir_builder *b = &writer->b;
   if (writer->target == NULL) {
      nir_def *fau = read_record(writer, writer->inputs->count);
      writer->target =
         valk_widen_address(b, nir_iadd(b, fau, nir_imm_int(b, (int)writer->results_offset_B)));
   }
   nir_store_global_g57(b, nir_vec(b, writer->results, count), writer->target,
                        .base = index / VALK_VEC4_WORDS * VALK_VEC4_B,
                        .write_mask = BITFIELD_MASK(count), .range = UINT32_MAX,
                        .align_mul = VALK_VEC4_B, .memory_scope = SCOPE_INVOCATION);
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
   state->pilot_inputs = plan->pilot_vec4s;
   for (uint32_t i = 0; i < plan->pilot_words.count; i++)
      state->pilot_inputs.words[state->pilot_inputs.count++] = plan->pilot_words.words[i];

   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   struct pilot_writer writer = {begin_pilot(nir), &state->pilot_inputs,
                                 ralloc_array(nir, nir_def *, impl->ssa_alloc)};
   writer.record = find_record(&writer.b, valk_record_size_B(writer.inputs));
   writer.results_offset_B = 4 * plan->shader_vec4s.count;
   writer.wide_record = valk_widen_address(&writer.b, writer.record);

   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         if (!(instr->pass_flags & VALK_ROLE_IN_PILOT))
            continue;

         nir_def *copy = writer.copies[nir_instr_def(instr)->index] = copy_instr(&writer, instr);
         if ((instr->pass_flags & VALK_ROLE_RESULT) && copy->bit_size == 16)
            copy = nir_pack_32_2x16(&writer.b, nir_pad_vector(&writer.b, copy, 2));
         for (unsigned c = 0; (instr->pass_flags & VALK_ROLE_RESULT) && c < copy->num_components;
              c++)
            add_result(&writer, nir_channel(&writer.b, copy, c), plan->result_count);
      }
   }
   ralloc_free(writer.copies);
   state->pilot = writer.b.shader;
}

void
valk_finish_pilot(nir_shader *pilot, struct valk_lowering *own)
{
   NIR_PASS(_, pilot, valk_pack_uniforms, own);
}
