/* SPDX-License-Identifier: MIT */

#include "src/backend/ir.h"

static size_t
size_of_B(unsigned source_count)
{
   return sizeof(struct vh_instr) + source_count * sizeof(struct vh_operand);
}

struct vh_instr *
vh_create(struct vh_shader *shader, enum vh_op op, unsigned source_count)
{
   struct vh_instr *instr = linear_zalloc_child(shader->arena, size_of_B(source_count));
   instr->op = op;
   instr->line = shader->line;
   instr->word = vh_ops[op].template;
   instr->source_count = source_count;
   return instr;
}

struct vh_instr *
vh_clone(struct vh_shader *shader, const struct vh_instr *instr)
{
   const size_t size_B = size_of_B(instr->source_count);
   return memcpy(linear_alloc_child(shader->arena, size_B), instr, size_B);
}

struct vh_operand
vh_define(struct vh_shader *shader, struct vh_instr *instr, unsigned count)
{
   instr->dest = vh_value_count(shader);
   instr->dest_count = count;
   for (unsigned i = 0; i < count; i++)
      util_dynarray_append(&shader->definitions, struct vh_instr *, instr);
   return vh_operand(VH_VALUE, instr->dest);
}

struct vh_instr *
vh_create_move(struct vh_shader *shader, struct vh_operand word)
{
   if (word.kind != VH_IMMEDIATE) {
      struct vh_instr *move = vh_create(shader, VH_MOV_I32, 1);
      move->sources[0] = vh_operand(word.kind, word.index);
      return move;
   }

   struct vh_instr *sum = vh_create(shader, VH_IADD_IMM_I32, 1);
   sum->sources[0] = vh_operand(VH_CONSTANT, 0);
   vh_set(sum, VH_FIELD_CONSTANT, word.index);
   return sum;
}

struct vh_instr *
vh_create_spill(struct vh_shader *shader, const struct vh_operand *words, unsigned count,
                uint32_t slot)
{
   static const enum vh_op ops[][2] = {{VH_LOAD_I32, VH_STORE_I32},
                                       {VH_LOAD_I64, VH_STORE_I64},
                                       {VH_LOAD_I96, VH_STORE_I96},
                                       {VH_LOAD_I128, VH_STORE_I128}};
   assert(count > 0 && count <= ARRAY_SIZE(ops));
   const bool is_store = words != NULL;
   const unsigned staged = is_store ? count : 0;
   struct vh_instr *instr = vh_create(shader, ops[count - 1][is_store], staged + 2);
   instr->is_ordered = true;
   instr->access = is_store ? VH_WRITES : VH_READS;
   instr->staging_count = staged;
   for (unsigned i = 0; i < staged; i++)
      instr->sources[i] = words[i];
   for (unsigned i = 0; i < 2; i++)
      instr->sources[staged + i] = vh_special(1, THREAD_LOCAL_POINTER, i);

   vh_set(instr, VH_FIELD_OFFSET, shader->spill_offset_B + slot * sizeof(uint32_t));
   if (is_store)
      vh_set(instr, VH_FIELD_MEMORY_ACCESS, VH_MEMORY_ACCESS_FORCE);
   else
      vh_set(instr, VH_FIELD_UNSIGNED, true);
   return instr;
}

bool
vh_is_spill(const struct vh_shader *shader, const struct vh_instr *instr)
{
   return vh_ops[instr->op].unit == VH_UNIT_LS && vh_has_field(instr, VH_FIELD_OFFSET) &&
          vh_same_word(instr->sources[instr->staging_count],
                       vh_special(1, THREAD_LOCAL_POINTER, 0)) &&
          vh_get(instr, VH_FIELD_OFFSET) - shader->spill_offset_B < shader->spill_size_B;
}

bool
vh_is_pure(const struct vh_instr *instr)
{
   return vh_ops[instr->op].unit != VH_UNIT_PSEUDO && !vh_is_message(instr) && !instr->is_ordered &&
          !vh_needs_helpers(instr);
}

bool
vh_is_repeatable(const struct vh_instr *instr)
{
   vh_foreach_source_of_kind(source, instr, VH_VALUE)
      return false;
   return vh_is_pure(instr);
}

bool
vh_needs_helpers(const struct vh_instr *instr)
{
   switch (instr->op) {
   case VH_CLPER_I32:
   case VH_WMASK:
      return true;
   case VH_TEX_GRADIENT:
      return !vh_get(instr, VH_FIELD_DERIVATIVE_ENABLE);
   case VH_TEX_SINGLE:
      return vh_get(instr, VH_FIELD_LOD_MODE) == VH_LOD_MODE_COMPUTED ||
             vh_get(instr, VH_FIELD_LOD_MODE) == VH_LOD_MODE_COMPUTED_BIAS;
   default:
      return false;
   }
}

uint64_t
vh_read_registers(const struct vh_instr *instr, unsigned source_count)
{
   uint64_t mask = 0;
   for (unsigned s = 0; s < source_count; s++) {
      if (instr->sources[s].kind == VH_REGISTER)
         mask |= BITFIELD64_BIT(instr->sources[s].index);
   }
   return mask;
}

uint64_t
vh_written_registers(const struct vh_instr *instr)
{
   return instr->dest_count > 0 ? BITFIELD64_RANGE(instr->dest, instr->dest_count) : 0;
}
