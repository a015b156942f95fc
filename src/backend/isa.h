/* SPDX-License-Identifier: MIT */
/* Valhall's instructions, as isa_tables.py tabulates them. A bit's position is 0 if there is none.
 */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "src/backend/isa_tables.h"

#define VH_MOST_SOURCES   4
#define VH_CONSTANT_COUNT 32

/* Those from VH_UNIT_LS on take messages, which complete while the warp goes on. */
enum vh_unit {
   VH_UNIT_PSEUDO,
   VH_UNIT_FMA,
   VH_UNIT_CVT,
   VH_UNIT_SFU,
   VH_UNIT_LS,
   VH_UNIT_V,
   VH_UNIT_T,
   VH_UNIT_VT,
   VH_UNIT_NONE,
};

/* The part of a word that a source reads. One half or byte stands in every lane. */
enum vh_swizzle {
   VH_WHOLE,
   VH_HALF_0,
   VH_HALF_1,
   VH_HALVES_SWAPPED,
   VH_BYTE_0,

   /* Two bytes, for a conversion to two halves. */
   VH_LOW_BYTES = VH_BYTE_0 + 4,
   VH_HIGH_BYTES,
   VH_SWIZZLE_COUNT,
};

struct vh_source_info {
   uint8_t start;
   bool is_pair;
   uint8_t abs_bit, neg_bit, not_bit;

   /* A half or a byte is extended as an integer. Otherwise a half is converted as a float. */
   bool extends_integers;
   uint8_t swizzle_start;
   int8_t swizzle_codes[VH_SWIZZLE_COUNT]; /* or -1 */
};

struct vh_op_info {
   const char *name;
   uint64_t template;
   enum vh_unit unit;
   uint8_t staging_start, dest_start;
   uint8_t source_count;
   struct vh_source_info sources[VH_MOST_SOURCES];
   struct {
      uint8_t start, size;
   } fields[VH_FIELD_COUNT];
};

extern const struct vh_op_info vh_ops[VH_OP_COUNT];

/* For printing. A reserved flow has no name. */
extern const char *const vh_field_names[VH_FIELD_COUNT], *const vh_flow_names[VH_FLOW_END + 1];

/* The words that any instruction can name without a register. The first is zero. */
extern const uint32_t vh_constants[VH_CONSTANT_COUNT];
