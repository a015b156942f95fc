/* SPDX-License-Identifier: MIT */

#include "hw/model/core/instr.h"

#define OPCODE_SHIFT   48
#define DEST_SHIFT     40
#define FAU_PAGE_SHIFT 57
#define FLOW_SHIFT     59

static unsigned
extract(uint64_t word, unsigned start, unsigned size)
{
   return (word >> start) & ((1u << size) - 1);
}

static bool
optional_flag(uint64_t word, unsigned position)
{
   return position && extract(word, position, 1);
}

static struct model_source
decode_source(uint64_t word, const struct model_source_info *info)
{
   const unsigned page = extract(word, FAU_PAGE_SHIFT, 2);
   const unsigned type = extract(word, info->start + 6, 2);
   const unsigned number = extract(word, info->start, 6);

   struct model_source source = {
      .index = number,
      .select = extract(word, info->select.start, info->select.size),
      .abs = optional_flag(word, info->abs),
      .neg = optional_flag(word, info->neg),
      .invert = optional_flag(word, info->invert),
   };

   if (type < 2) {
      source.kind = MODEL_SOURCE_REGISTER;
      source.last_use = type;
   } else if (type == 2) {
      source.kind = MODEL_SOURCE_UNIFORM;
      source.index = 64 * page + number;
   } else if (number < 32) {
      source.kind = MODEL_SOURCE_CONSTANT;
   } else {
      source.kind = MODEL_SOURCE_SPECIAL;
      source.index = 32 * page + (number - 32);
   }
   return source;
}

static struct model_staging
decode_staging(const struct model_instr *instr, const struct model_staging_info *info)
{
   if (!info->start)
      return (struct model_staging){0};

   return (struct model_staging){
      .base = extract(instr->word, info->start, 6),
      .count = info->uses_write_count
                  ? model_instr_field(instr, MODEL_FIELD_STAGING_REGISTER_WRITE_COUNT) + 1
                  : model_instr_field(instr, MODEL_FIELD_STAGING_REGISTER_COUNT),
   };
}

static const struct model_op_info *
find_op(uint64_t word)
{
   const unsigned opcode = extract(word, OPCODE_SHIFT, 9);
   for (unsigned op = model_isa_first_op[opcode]; op < model_isa_first_op[opcode + 1]; op++) {
      if ((word & model_isa_ops[op].match_mask) == model_isa_ops[op].match)
         return &model_isa_ops[op];
   }
   return NULL;
}

bool
model_instr_decode(uint64_t word, struct model_instr *instr)
{
   const struct model_op_info *info = find_op(word);
   *instr = (struct model_instr){.word = word, .info = info};
   if (!info)
      return false;

   instr->op = info - model_isa_ops;
   instr->flow = extract(word, FLOW_SHIFT, 4);
   instr->fau_page = extract(word, FAU_PAGE_SHIFT, 2);
   instr->read = decode_staging(instr, &info->read);
   instr->write = decode_staging(instr, &info->write);

   if (info->has_dest) {
      instr->dest = extract(word, DEST_SHIFT, 6);
      instr->dest_halves = extract(word, DEST_SHIFT + 6, 2);
   }

   for (unsigned s = 0; s < info->source_count; s++)
      instr->src[s] = decode_source(word, &info->src[s]);
   return true;
}

const char *
model_special_name(unsigned special)
{
   static const struct model_value_names *const pages[] = {
      &model_isa_fau_special_page_0_names,
      &model_isa_fau_special_page_1_names,
      NULL,
      &model_isa_fau_special_page_3_names,
   };
   const struct model_value_names *page = pages[special / 16];
   return page ? model_value_name(page, special % 16) : NULL;
}

static uint64_t
register_range(unsigned base, unsigned count)
{
   return ((UINT64_C(1) << count) - 1) << base;
}

struct model_register_use
model_instr_registers(const struct model_instr *instr)
{
   struct model_register_use use = {0};
   if (!instr->info)
      return use;

   use.staged = register_range(instr->read.base, instr->read.count);
   use.read = use.staged;
   use.written = register_range(instr->write.base, instr->write.count);
   if (instr->info->has_dest)
      use.written = register_range(instr->dest, instr->info->bits == 64 ? 2 : 1);

   for (unsigned s = 0; s < instr->info->source_count; s++) {
      const struct model_source *source = &instr->src[s];
      if (source->kind != MODEL_SOURCE_REGISTER)
         continue;

      const uint64_t registers = register_range(source->index, model_source_words(instr, s));
      use.read |= registers;
      if (source->last_use)
         use.released |= registers;
   }
   return use;
}
