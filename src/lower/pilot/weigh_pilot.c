/* SPDX-License-Identifier: MIT */
/*
 * What a pilot would gain. A core's units run side by side, so a shader takes as long as its
 * busiest, and arithmetic that hides behind textures or traffic costs no time. All figures are for
 * one thread, in the time of an FMA.
 */

#include "hw/g57/rates.h"
#include "src/lower/pilot/pilot.h"

enum unit {
   FMA,
   CVT,
   SFU,
   VARYING,
   TEXTURE,
   MEMORY,
   UNIT_COUNT,
};

#define SFU_TIME     (G57_FMA_RATE / G57_SFU_RATE)
#define WORD_TIME    (2 * G57_FMA_RATE / G57_VARYING_RATE)
#define TEXTURE_TIME (G57_FMA_RATE / G57_TEXTURE_RATE)

/* A warp shares the line of a uniform load. Other accesses are taken to be consecutive vec4s. */
#define LINE_TIME   (G57_FMA_RATE / G57_LOAD_STORE_RATE / G57_WARP_SIZE)
#define ACCESS_TIME (LINE_TIME * G57_WARP_SIZE * VALK_VEC4_B / G57_CACHE_LINE_B)

/* Attributes and a vertex's outputs go through DRAM, and no G57 moves more than a vec4 for each of
 * its cores in a cycle. Half of the vertices are taken to be culled, and those move only a position
 * and the attribute that it comes from.
 */
#define VERTEX_VECTOR_TIME (G57_FMA_RATE / 2)
#define POSITION_TIME      (3 * VERTEX_VECTOR_TIME)

static bool
is_product(const nir_alu_src *source)
{
   const nir_alu_instr *parent = nir_src_as_alu_instr(source->src);
   if (parent != NULL && parent->op == nir_op_fneg)
      parent = nir_src_as_alu_instr(parent->src[0].src);
   return parent != NULL && parent->op == nir_op_fmul;
}

static void
weigh_alu(const nir_alu_instr *alu, uint32_t weight, uint32_t *times)
{
   switch (alu->op) {
   case nir_op_fadd:
      times[FMA] += is_product(&alu->src[0]) || is_product(&alu->src[1]) ? 0 : weight;
      break;
   case nir_op_fmul:
   case nir_op_ffma:
      times[FMA] += weight;
      break;
   case nir_op_fsin:
   case nir_op_fcos:
   case nir_op_fpow:
      times[FMA] += 4 * weight;
      times[SFU] += 2 * SFU_TIME * weight;
      break;
   case nir_op_fexp2:
   case nir_op_flog2:
      times[FMA] += 2 * weight;
      FALLTHROUGH;
   case nir_op_frcp:
   case nir_op_frsq:
   case nir_op_imul:
   case nir_op_ishl:
   case nir_op_ishr:
   case nir_op_ushr:
      times[SFU] += SFU_TIME * weight;
      break;
   default:
      times[CVT] += valk_is_free(alu) ? 0 : weight;
   }
}

static void
weigh_intrinsic(const nir_intrinsic_instr *intr, bool is_vertex, uint32_t weight, uint32_t *times)
{
   const bool is_output = is_vertex && intr->intrinsic == nir_intrinsic_store_output;
   if (intr->instr.pass_flags & VALK_ROLE_UNIFORM)
      times[MEMORY] += valk_is_indexed_load(&intr->instr) ? LINE_TIME * weight : 0;
   else if (intr->intrinsic == nir_intrinsic_load_interpolated_input)
      times[VARYING] += WORD_TIME * intr->def.num_components * weight;
   else if (is_output && nir_intrinsic_io_semantics(intr).location == VARYING_SLOT_POS)
      times[MEMORY] += POSITION_TIME * weight;
   else if (is_output || intr->intrinsic == nir_intrinsic_load_attribute_pan)
      times[MEMORY] += VERTEX_VECTOR_TIME * weight;
   else if (nir_intrinsic_has_access(intr))
      times[MEMORY] += ACCESS_TIME * weight;
}

uint32_t
valk_time_saved(nir_function_impl *impl)
{
   const bool is_vertex = impl->function->shader->info.stage == MESA_SHADER_VERTEX;
   uint32_t staying[UNIT_COUNT] = {0}, leaving[UNIT_COUNT] = {0};

   nir_foreach_block(block, impl) {
      const uint32_t weight = valk_weight_of(block);
      nir_foreach_instr(instr, block) {
         uint32_t *times =
            instr->pass_flags == 0 || (instr->pass_flags & VALK_ROLE_IN_SHADER) ? staying : leaving;
         if (instr->type == nir_instr_type_alu)
            weigh_alu(nir_instr_as_alu(instr), weight, times);
         else if (instr->type == nir_instr_type_intrinsic)
            weigh_intrinsic(nir_instr_as_intrinsic(instr), is_vertex, weight, times);
         else if (instr->type == nir_instr_type_tex)
            times[TEXTURE] += TEXTURE_TIME * weight;
      }
   }

   uint32_t before = 0, after = 0;
   for (unsigned unit = 0; unit < UNIT_COUNT; unit++) {
      before = MAX2(before, staying[unit] + leaving[unit]);
      after = MAX2(after, staying[unit]);
   }
   return before - after;
}
