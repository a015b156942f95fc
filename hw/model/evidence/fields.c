/* SPDX-License-Identifier: MIT */
/* Descriptor fields as behaviours: each value of a flag or an enumeration is one, and so is a
 * number that is not zero. */

#include "hw/model/context.h"
#include "hw/model/evidence/ledger.h"
#include "hw/model/layout.h"

/* Hashes of the descriptors and of the field values recorded lately, which spare nearly all of the
 * formatting and locking. Losing an entry costs only time. */
#define RECENT_ENTRIES 16384
static _Atomic uint64_t recent_descriptors[RECENT_ENTRIES];
static _Atomic uint64_t recent_values[RECENT_ENTRIES];

static bool
is_news(_Atomic uint64_t *recent, uint64_t key)
{
   uint64_t hash = model_next_random(&key);
   _Atomic uint64_t *entry = &recent[hash % RECENT_ENTRIES];
   if (atomic_load_explicit(entry, memory_order_relaxed) == hash)
      return false;

   atomic_store_explicit(entry, hash, memory_order_relaxed);
   return true;
}

static bool
is_behaviour(const struct model_layout_field *field, const uint32_t *words)
{
   const uint64_t selector = model_read_bits(words, field->selector_start, field->selector_bits);
   return (field->selector_mask >> selector & 1) &&
          (field->values || model_read_bits(words, field->start, field->bits));
}

bool
model_name_field(const struct model_layout *layout, const struct model_layout_field *field,
                 const uint32_t *words, char name[MODEL_BEHAVIOUR_B])
{
   const uint32_t value = model_read_bits(words, field->start, field->bits);
   const struct model_enum_value *known = field->values;
   while (known && known->name && known->value != value)
      known++;

   const int length = snprintf(name, MODEL_BEHAVIOUR_B, "field/%s/%s", layout->name, field->name);
   if (known && known->name)
      snprintf(name + length, MODEL_BEHAVIOUR_B - length, "=%s", known->name);
   else if (known)
      snprintf(name + length, MODEL_BEHAVIOUR_B - length, "=%u", value);
   return is_behaviour(field, words);
}

void
model_ledger_record_fields(const struct model_layout *layout, const uint32_t *words)
{
   uint64_t hash = (uintptr_t)layout;
   for (unsigned i = 0; i < layout->size_B / 4; i++)
      hash = (hash ^ hash >> 29 ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
   if (!is_news(recent_descriptors, hash))
      return;

   for (const struct model_layout_field *field = layout->fields; field->name; field++) {
      if (!is_behaviour(field, words))
         continue;

      const uint64_t value = field->values ? model_read_bits(words, field->start, field->bits) : 0;
      char name[MODEL_BEHAVIOUR_B];
      if (is_news(recent_values, (uintptr_t)field ^ value << 48) &&
          model_name_field(layout, field, words, name))
         model_ledger_record("%s", name);
   }
}
