/* SPDX-License-Identifier: MIT */

#include "hw/model/evidence/flip.h"

#include <fnmatch.h>
#include <stdatomic.h>

#include "hw/model/evidence/ledger.h"
#include "hw/model/layout.h"

/* A Malloc Vertex job. */
#define LARGEST_DESCRIPTOR_WORDS 96

/* Fields for which the model gives the same results under the neighbouring value. */
static const char *const inert_fields[] = {
   "field/Compute_Payload/Task_axis=*",
   "field/Cache_Flush_Job_Payload/*",
   "field/Write_Value_Job_Payload/Type=System_Timestamp",
   "field/Write_Value_Job_Payload/Type=Cycle_Counter",
   "field/Tiler_Context/Sample_Pattern=*",
   "field/Render_Target/Dithering_Enable=*",
   "field/ZS_CRC_Extension/AFBC_Reverse_Issue_Order=*",
   "field/ZS_CRC_Extension/*S_MSAA=Average",
   "field/Blend/*.Register_Format=*",
};

static atomic_bool faults;

void
model_flip_to_fault(void)
{
   atomic_store(&faults, true);
}

bool
model_take_flipped_fault(void)
{
   return model_is_flipping() && atomic_exchange(&faults, false);
}

static uint64_t
other_value(const struct model_layout_field *field, uint64_t value)
{
   for (const struct model_enum_value *known = field->values; known && known->name; known++) {
      if (known->value == value)
         return known[known == field->values ? 1 : -1].value;
   }
   return 0;
}

const uint32_t *
model_flip_fields(const struct model_layout *layout, const uint32_t *words)
{
   if (!strstr(model_options.flip, layout->name))
      return words;

   const struct model_layout_field *field = layout->fields;
   char name[MODEL_BEHAVIOUR_B];
   while (field->name && !(model_name_field(layout, field, words, name) && model_is_flipped(name)))
      field++;
   if (!field->name)
      return words;

   for (size_t i = 0; i < ARRAY_SIZE(inert_fields); i++) {
      if (fnmatch(inert_fields[i], name, 0) == 0)
         model_flip_to_fault();
   }

   static _Thread_local uint32_t copy[LARGEST_DESCRIPTOR_WORDS];
   memcpy(copy, words, layout->size_B);
   const uint64_t value = model_read_bits(words, field->start, field->bits);
   const uint64_t change = value ^ other_value(field, value);
   for (unsigned bit = 0; bit < field->bits; bit++)
      copy[(field->start + bit) / 32] ^= (uint32_t)(change >> bit & 1) << (field->start + bit) % 32;
   return copy;
}
