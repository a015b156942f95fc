/* SPDX-License-Identifier: MIT */

#include "src/compiler/report/decode.h"

#include "panfrost/compiler/valhall/disassemble.h"
#include "src/backend/ir.h"
#include "util/u_math.h"

#define FLOW_SHIFT 59

/* A source is a register below the first of these, and the second is the constant zero. */
#define FIRST_UNIFORM 0x80
#define ZERO          0xc0

static const struct vh_pattern *
find_pattern(uint64_t word)
{
   for (size_t op = 0; op < ARRAY_SIZE(vh_patterns); op++) {
      if ((word & vh_patterns[op].mask) == vh_patterns[op].word)
         return &vh_patterns[op];
   }
   return NULL;
}

static uint64_t
registers_at(uint64_t word, unsigned start, unsigned count)
{
   return BITFIELD64_MASK(count) << (word >> start) % VH_REGISTERS;
}

static unsigned
count_staging(const struct vh_instr *instr, unsigned index)
{
   const struct vh_pattern *pattern = &vh_patterns[instr->op];
   if (pattern->staging[index].count != 0)
      return pattern->staging[index].count;
   if (pattern->staging[index].is_written &&
       vh_has_field(instr, VH_FIELD_STAGING_REGISTER_WRITE_COUNT))
      return vh_get(instr, VH_FIELD_STAGING_REGISTER_WRITE_COUNT) + 1;
   return vh_get(instr, VH_FIELD_STAGING_REGISTER_COUNT);
}

static unsigned
result_words(const struct vh_instr *instr)
{
   return vh_patterns[instr->op].bits == 64 ? 2 : 1;
}

static uint64_t
find_registers(const struct vh_instr *instr)
{
   const struct vh_op_info *info = &vh_ops[instr->op];
   const struct vh_pattern *pattern = &vh_patterns[instr->op];
   uint64_t registers = 0;
   for (unsigned i = 0; i < ARRAY_SIZE(pattern->staging) && pattern->staging[i].start != 0; i++)
      registers |= registers_at(instr->word, pattern->staging[i].start, count_staging(instr, i));
   if (pattern->staging[0].start == 0 && info->dest_start != 0)
      registers |= registers_at(instr->word, info->dest_start, result_words(instr));

   for (unsigned s = 0; s < info->source_count; s++) {
      const struct vh_source_info *source = &info->sources[s];
      if ((uint8_t)(instr->word >> source->start) < FIRST_UNIFORM)
         registers |= registers_at(instr->word, source->start, 1 + source->is_pair);
   }
   return registers;
}

static bool
interpolates_halves(const struct vh_instr *instr)
{
   if (!vh_has_field(instr, VH_FIELD_REGISTER_FORMAT))
      return vh_patterns[instr->op].bits == 16;

   const enum vh_register_format format = vh_get(instr, VH_FIELD_REGISTER_FORMAT);
   return format == VH_REGISTER_FORMAT_F16 || format == VH_REGISTER_FORMAT_S16 ||
          format == VH_REGISTER_FORMAT_U16;
}

static unsigned
count_work(const struct vh_instr *instr)
{
   if (vh_ops[instr->op].unit == VH_UNIT_V)
      return (vh_get(instr, VH_FIELD_VECTOR_SIZE) + 1) * (interpolates_halves(instr) ? 1 : 2);
   return vh_is_message(instr) ? 1 : result_words(instr);
}

/* A jump is a branch that is taken if zero equals zero. */
static bool
always_branches(const struct vh_instr *instr)
{
   return instr->op == VH_BRANCHZ && vh_get(instr, VH_FIELD_EQ) &&
          (uint8_t)(instr->word >> vh_ops[VH_BRANCHZ].sources[0].start) == ZERO;
}

struct vh_decoded
vh_decode(uint64_t word)
{
   const struct vh_pattern *pattern = find_pattern(word);
   if (pattern == NULL)
      return (struct vh_decoded){.unit = VH_UNIT_NONE, .goes_on = true};

   const struct vh_instr instr = {.op = pattern - vh_patterns, .word = word};
   struct vh_decoded decoded = {
      .unit = vh_ops[instr.op].unit,
      .work = count_work(&instr),
      .computes = pattern->computes,
      .is_narrow = pattern->computes && pattern->bits <= 16,
      .registers = find_registers(&instr),
      .goes_on = word >> FLOW_SHIFT != VH_FLOW_END && !always_branches(&instr),
      .branches = instr.op == VH_BRANCHZ,
   };
   if (decoded.branches)
      decoded.offset = (int32_t)util_sign_extend(vh_get(&instr, VH_FIELD_OFFSET),
                                                 vh_ops[VH_BRANCHZ].fields[VH_FIELD_OFFSET].size);
   return decoded;
}

void
vh_print_word(FILE *out, uint64_t word)
{
   if (find_pattern(word) != NULL)
      va_disasm_instr(out, word);
   else
      fprintf(out, "(unknown: 0x%016" PRIx64 ")", word);
}
