/* SPDX-License-Identifier: MIT */
/* Names, for the ledger, the forms of the instructions that a block is made of. */

#include "hw/model/core/program.h"
#include "hw/model/evidence/ledger.h"

static bool
only_places_operands(enum model_field field)
{
   return field == MODEL_FIELD_SLOT || field == MODEL_FIELD_STAGING_REGISTER_COUNT ||
          field == MODEL_FIELD_STAGING_REGISTER_WRITE_COUNT || field == MODEL_FIELD_WRITE_MASK ||
          field == MODEL_FIELD_VECTOR_SIZE;
}

static void
record_instruction(const struct model_instr *instr)
{
   const struct model_op_info *info = instr->info;
   model_ledger_record("instr/%s", info->name);
   if (instr->overlaps_access)
      model_ledger_use("shader/overlapping-accesses");

   for (unsigned m = 0; m < info->modifier_count; m++) {
      const struct model_modifier_info *modifier = &info->modifiers[m];
      const char *field = model_isa_field_names[modifier->field];
      const unsigned value = model_instr_field(instr, modifier->field);
      if (only_places_operands(modifier->field))
         continue;

      if (!modifier->values && value) {
         model_ledger_record("instr/%s/%s", info->name, field);
      } else if (modifier->values && (int)value != modifier->values->implied) {
         model_ledger_record("instr/%s/%s=%s", info->name, field,
                             model_value_name(modifier->values, value));
      }
   }

   for (unsigned s = 0; s < info->source_count; s++) {
      if (instr->src[s].kind == MODEL_SOURCE_SPECIAL)
         model_ledger_record("shader/special/%s", model_special_name(instr->src[s].index / 2));
   }
}

void
model_record_block(const struct model_program *program, struct model_block *block)
{
   if (atomic_exchange(&block->in_ledger, true))
      return;

   for (const struct model_instr *instr = block->first; instr <= block->last; instr++) {
      if (!program->flaws[instr - program->instrs])
         record_instruction(instr);
   }
}
