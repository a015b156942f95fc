/* SPDX-License-Identifier: MIT */
/* Fields of a descriptor that is packed already. Mesa's packers cannot change one that overlaps. */

#pragma once

#include <assert.h>

#include "hw/g57/descriptors.h"
#include "util/macros.h"

static inline uint32_t
valk_get_field(const uint32_t *words, struct g57_field field)
{
   return words[field.word] >> field.first_bit & BITFIELD_MASK(field.bits);
}

static inline void
valk_set_field(uint32_t *words, struct g57_field field, uint32_t value)
{
   assert(field.first_bit + field.bits <= 32 && value <= BITFIELD_MASK(field.bits));
   words[field.word] &= ~(BITFIELD_MASK(field.bits) << field.first_bit);
   words[field.word] |= value << field.first_bit;
}
