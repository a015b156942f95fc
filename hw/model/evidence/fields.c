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

/* No field of v9.xml touches more than two words. */
static uint64_t
read_bits(const uint32_t *words, unsigned start, unsigned bits)
{
   uint64_t value = words[start / 32];
   if (start % 32 + bits > 32)
      value |= (uint64_t)words[start / 32 + 1] << 32;
   return value >> start % 32 & BITFIELD64_MASK(bits);
}

static void
record_value(const struct model_layout *layout, const struct model_field *field, uint32_t value)
{
   if (!field->values) {
      model_ledger_record("field/%s/%s", layout->name, field->name);
      return;
   }

   for (const struct model_enum_value *known = field->values; known->name; known++) {
      if (known->value == value) {
         model_ledger_record("field/%s/%s=%s", layout->name, field->name, known->name);
         return;
      }
   }
   model_ledger_record("field/%s/%s=%u", layout->name, field->name, value);
}

void
model_ledger_record_fields(const struct model_layout *layout, const uint32_t *words)
{
   uint64_t hash = (uintptr_t)layout;
   for (unsigned i = 0; i < layout->size_B / 4; i++)
      hash = (hash ^ hash >> 29 ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
   if (!is_news(recent_descriptors, hash))
      return;

   for (const struct model_field *field = layout->fields; field->name; field++) {
      uint64_t selector = read_bits(words, field->selector_start, field->selector_bits);
      uint64_t value = read_bits(words, field->start, field->bits);
      if (!(field->selector_mask >> selector & 1) || (!field->values && !value))
         continue;

      uint32_t named_value = field->values ? value : 0;
      if (is_news(recent_values, (uintptr_t)field ^ (uint64_t)named_value << 48))
         record_value(layout, field, named_value);
   }
}
