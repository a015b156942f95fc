/* SPDX-License-Identifier: MIT */
/* Writes the instructions, and counts them by the formula of va_gather_stats in Mesa 26. */

#include "hw/g57/limits.h"
#include "hw/g57/rates.h"
#include "src/backend/passes.h"
#include "util/u_math.h"

#define PAGE_SHIFT 57
#define FLOW_SHIFT 59

/* The top bits of a source. */
#define LAST_USE 0x40
#define UNIFORM  0x80
#define CONSTANT 0xc0
#define SPECIAL  0xe0

/* The core fetches ahead, and what it finds must be code or zeros. */
#define PADDING_B 16

static uint64_t
encode_place(struct vh_operand source, unsigned start)
{
   const uint64_t index = source.index;
   switch (source.kind) {
   case VH_REGISTER:
      return (index | (source.is_last_use ? LAST_USE : 0)) << start;
   case VH_CONSTANT:
      return (index | CONSTANT) << start;
   case VH_UNIFORM:
      return (index % VH_PAGE_WORDS | UNIFORM) << start | index / VH_PAGE_WORDS << PAGE_SHIFT;
   case VH_SPECIAL:
      return (index % VH_SPECIAL_PAGE_WORDS | SPECIAL) << start | index / VH_SPECIAL_PAGE_WORDS
                                                                     << PAGE_SHIFT;
   default:
      unreachable("a source has no place");
   }
}

static uint64_t
encode_source(struct vh_operand source, const struct vh_source_info *info)
{
   assert(info->swizzle_codes[source.swizzle] >= 0);
   return encode_place(source, info->start) |
          (uint64_t)info->swizzle_codes[source.swizzle] << info->swizzle_start |
          (uint64_t)((source.modifiers & VH_ABS) != 0) << info->abs_bit |
          (uint64_t)((source.modifiers & VH_NEG) != 0) << info->neg_bit |
          (uint64_t)((source.modifiers & VH_NOT) != 0) << info->not_bit;
}

static uint64_t
encode_instr(struct vh_instr *instr)
{
   const struct vh_op_info *info = &vh_ops[instr->op];
   if (vh_has_field(instr, VH_FIELD_STAGING_REGISTER_COUNT))
      vh_set(instr, VH_FIELD_STAGING_REGISTER_COUNT, instr->staging_count ?: instr->dest_count);
   if (vh_has_field(instr, VH_FIELD_STAGING_REGISTER_WRITE_COUNT))
      vh_set(instr, VH_FIELD_STAGING_REGISTER_WRITE_COUNT, instr->dest_count - 1);

   uint64_t word = instr->word | (uint64_t)instr->flow << FLOW_SHIFT;
   if (instr->dest_count > 0)
      word |= (uint64_t)instr->dest << info->dest_start;
   if (instr->staging_count > 0)
      word |= (uint64_t)instr->sources[0].index << info->staging_start;

   const struct vh_operand *source = &instr->sources[instr->staging_count];
   for (unsigned s = 0; s < info->source_count; source += 1 + info->sources[s++].is_pair)
      word |= encode_source(*source, &info->sources[s]);
   return word;
}

static void
add_statistics(struct valk_code_statistics *statistics, const uint32_t *units,
               uint32_t varying_halves)
{
   const float cycles[] = {
      (float)units[VH_UNIT_FMA] / G57_FMA_RATE, (float)units[VH_UNIT_CVT] / G57_CVT_RATE,
      (float)units[VH_UNIT_SFU] / G57_SFU_RATE, (float)units[VH_UNIT_T] / G57_TEXTURE_RATE,
      (float)varying_halves / G57_VARYING_RATE, (float)units[VH_UNIT_LS] / G57_LOAD_STORE_RATE,
   };
   statistics->load_store_messages += units[VH_UNIT_LS];
   statistics->fma_cycles += cycles[0];
   statistics->cvt_cycles += cycles[1];
   statistics->sfu_cycles += cycles[2];
   statistics->texture_cycles += cycles[3];

   float busiest = 0;
   for (size_t i = 0; i < ARRAY_SIZE(cycles); i++)
      busiest = MAX2(busiest, cycles[i]);
   statistics->cycles += busiest;
}

static uint32_t
assign_addresses(struct vh_shader *shader)
{
   uint32_t count = 0;
   vh_foreach_block(block, shader) {
      block->address = count;
      count += list_length(&block->code);
   }
   return count;
}

void
vh_encode(struct vh_shader *shader, bool may_vanish, struct util_dynarray *code,
          struct valk_code_statistics *statistics)
{
   const uint32_t count = assign_addresses(shader);
   const struct vh_instr *only =
      count == 1 ? vh_last_instr(&shader->blocks[shader->block_count - 1]->code) : NULL;
   if (may_vanish && only != NULL && only->op == VH_NOP)
      return;

   const size_t size_B = align(count * sizeof(uint64_t) + PADDING_B, G57_CODE_ALIGNMENT_B);
   uint64_t *words = memset(util_dynarray_grow_bytes(code, 1, size_B), 0, size_B);
   uint32_t address = 0, units[VH_UNIT_NONE + 1] = {0}, varying_halves = 0;

   vh_foreach_block(block, shader) {
      vh_foreach_instr(instr, &block->code) {
         if (instr->op == VH_BRANCHZ) {
            vh_set(instr, VH_FIELD_OFFSET, block->target->address - (address + 1));
            statistics->loops += block->target->index <= block->index;
         }
         words[address++] = encode_instr(instr);
         units[vh_ops[instr->op].unit]++;
         varying_halves += vh_ops[instr->op].unit == VH_UNIT_V ? 2 * instr->dest_count : 0;
      }
   }

   statistics->instructions += count;
   statistics->spills += shader->spills;
   statistics->fills += shader->fills;
   add_statistics(statistics, units, varying_halves);
}

/* A move or a fill that was added after selection takes the line of the instruction that it serves.
 */
static void
list_block_lines(const struct vh_block *block, uint32_t *lines)
{
   uint32_t next_reader[VH_REGISTERS] = {0};
   uint32_t index = list_length(&block->code);
   vh_foreach_instr_rev(instr, &block->code) {
      const uint32_t line = instr->line ?: instr->dest_count > 0 ? next_reader[instr->dest] : 0;
      u_foreach_bit64(reg, vh_written_registers(instr))
         next_reader[reg] = 0;
      u_foreach_bit64(reg, vh_read_registers(instr, instr->source_count))
         next_reader[reg] = line;
      lines[--index] = line;
   }
}

void
vh_list_lines(const struct vh_shader *shader, uint32_t first, struct valk_code *code)
{
   const uint32_t count = util_dynarray_num_elements(&code->words, uint64_t) - first;
   if (count == 0)
      return;

   /* A program may be compiled again, in the place of its first try. */
   code->lines.size = first * sizeof(uint32_t);
   uint32_t *lines = util_dynarray_grow(&code->lines, uint32_t, count);
   memset(lines, 0, count * sizeof(*lines));
   vh_foreach_block(block, shader)
      list_block_lines(block, &lines[block->address]);
}

struct valk_handover
vh_describe_handover(const struct vh_shader *shader)
{
   struct valk_handover handover = {.is_reached = shader->handover != NULL};
   if (!handover.is_reached)
      return handover;

   const struct vh_block *block = shader->blocks[shader->block_count - 1];
   uint32_t address = block->address;
   vh_foreach_instr(instr, &block->code) {
      if (instr == shader->tail)
         handover.offset_B = address * sizeof(uint64_t);
      address++;
   }

   const struct vh_operand *source = &shader->handover->sources[shader->handover->word];
   handover.words = shader->handed_words;
   u_foreach_bit64(word, handover.words) {
      assert(source->kind == VH_REGISTER);
      handover.registers[word] = source++->index;
   }
   return handover;
}
