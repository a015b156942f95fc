/* SPDX-License-Identifier: MIT */

#include "hw/model/descriptor.h"

#include "hw/model/evidence/ledger.h"
#include "hw/model/fault.h"
#include "hw/model/layout.h"

const void *
model_check_descriptor(struct model_context *ctx, enum model_layout_id id, const void *words)
{
   const struct model_layout *layout = &model_layouts[id];
   const uint32_t *word = words;

   for (unsigned i = 0; i < layout->size_B / 4; i++) {
      if (unlikely(word[i] & layout->reserved[i])) {
         model_trap(ctx, "reserved-bits",
                    "word %u of a %s descriptor sets the reserved bits 0x%08x", i, layout->name,
                    word[i] & layout->reserved[i]);
      }
   }

   if (likely(!model_ledger_enabled))
      return words;

   model_ledger_record_fields(layout, word);
   return model_is_flipping() ? model_flip_fields(layout, word) : words;
}

const void *
model_fetch_descriptor(struct model_context *ctx, enum model_layout_id id, uint64_t address,
                       void *words)
{
   const struct model_layout *layout = &model_layouts[id];

   if (unlikely(address & (layout->alignment_B - 1))) {
      model_fault_at(ctx, MODEL_STATUS_TRAP, address, "misaligned-descriptor",
                     "the %s descriptor at 0x%" PRIx64 " is not aligned to %u bytes", layout->name,
                     address, layout->alignment_B);
   }

   return memcpy(words, model_mem(ctx, address, layout->size_B, MODEL_READ), layout->size_B);
}
