/* SPDX-License-Identifier: MIT */

#include "src/backend/constants.h"

#include "util/half_float.h"
#include "util/u_math.h"

/* The word that a source reads from `constant`, with a half or a byte in every lane. */
static uint32_t
as_read(uint32_t constant, enum vh_swizzle swizzle)
{
   if (swizzle == VH_WHOLE)
      return constant;
   if (swizzle < VH_BYTE_0)
      return (constant >> 16 * (swizzle - VH_HALF_0) & UINT16_MAX) * 0x10001;
   return (constant >> 8 * (swizzle - VH_BYTE_0) & UINT8_MAX) * 0x1010101;
}

static bool
find_parts(struct vh_operand *operand, uint32_t word, enum vh_swizzle first, unsigned count)
{
   for (uint32_t index = 0; index < VH_CONSTANT_COUNT; index++) {
      for (unsigned swizzle = first; swizzle < first + count; swizzle++) {
         if (as_read(vh_constants[index], swizzle) == word) {
            *operand =
               (struct vh_operand){index, VH_CONSTANT, swizzle, .modifiers = operand->modifiers};
            return true;
         }
      }
   }
   return false;
}

/* Tries a word as it is, and then what the source would widen to it. */
static bool
find_word(struct vh_operand *operand, uint32_t word, const struct vh_source_info *source)
{
   if (find_parts(operand, word, VH_WHOLE, 1))
      return true;
   if (source->extends_integers)
      return word <= INT8_MAX && find_parts(operand, word * 0x1010101, VH_BYTE_0, 4);

   const uint16_t half = _mesa_float_to_half(uif(word));
   return source->swizzle_codes[VH_HALF_1] >= 0 && source->swizzle_codes[VH_HALVES_SWAPPED] < 0 &&
          fui(_mesa_half_to_float(half)) == word &&
          find_parts(operand, half * 0x10001u, VH_HALF_0, 2);
}

static bool
find_bits(struct vh_operand *operand, uint32_t word, const struct vh_source_info *source)
{
   return operand->swizzle == VH_WHOLE    ? find_word(operand, word, source)
          : operand->swizzle == VH_HALF_0 ? find_parts(operand, word, VH_HALF_0, 2)
                                          : find_parts(operand, word, VH_BYTE_0, 4);
}

bool
vh_find_constant(struct vh_operand *operand, const struct vh_source_info *source)
{
   const bool has_halves =
      source->swizzle_codes[VH_HALVES_SWAPPED] >= 0 || operand->swizzle != VH_WHOLE;
   const uint32_t word = operand->index, sign = has_halves ? 0x80008000 : 0x80000000;
   const bool is_minus_zero = source->neg_bit != 0 && word == sign;
   if (!is_minus_zero && find_bits(operand, word, source))
      return true;
   if (source->neg_bit == 0 || !find_bits(operand, word ^ sign, source))
      return false;

   operand->modifiers = VH_NEG;
   return true;
}

int
vh_pool_words(struct valk_constant_pool *pool, const uint32_t *words, unsigned count)
{
   uint32_t at = align(pool->first_word, count) - pool->first_word;
   while (at + count <= pool->count && memcmp(&pool->words[at], words, count * sizeof(*words)) != 0)
      at += count;

   if (at + count > pool->count) {
      at = align(pool->first_word + pool->count, count) - pool->first_word;
      if (at + count > pool->capacity)
         return -1;

      memcpy(&pool->words[at], words, count * sizeof(*words));
      pool->count = at + count;
   }
   return (int)(pool->first_word + at);
}
