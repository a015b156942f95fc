/* SPDX-License-Identifier: MIT */
/* The shape of the tables that isa_tables.py generates from Mesa's ISA.xml. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "hw/model/core/isa_tables.h"

#define MODEL_MAX_SOURCES   4
#define MODEL_MAX_MODIFIERS 16
#define MODEL_OPCODES       512

enum model_unit {
   MODEL_UNIT_FMA,
   MODEL_UNIT_CVT,
   MODEL_UNIT_SFU,

   /* The rest take messages. */
   MODEL_UNIT_V,
   MODEL_UNIT_LS,
   MODEL_UNIT_T,
   MODEL_UNIT_VT,
   MODEL_UNIT_NONE,
};

/* A size of zero means that the field is absent. */
struct model_bit_range {
   uint8_t start;
   uint8_t size;
};

struct model_value_names {
   unsigned count;

   /* The value that assembly leaves unwritten, or -1. */
   int implied;

   /* NULL for a reserved value. */
   const char *const *names;
};

struct model_source_info {
   uint8_t start;

   /* The width of the elements that the instruction works on. */
   uint8_t bits;

   /* Bit positions, or zero for none. */
   uint8_t abs;
   uint8_t neg;
   uint8_t invert;

   struct model_bit_range select;
   const struct model_value_names *selections;
};

struct model_staging_info {
   /* The position of the first register's number, or zero for none. */
   uint8_t start;

   /* Whether MODEL_FIELD_STAGING_REGISTER_WRITE_COUNT gives the length. */
   bool uses_write_count;
};

struct model_modifier_info {
   enum model_field field;

   /* NULL for a flag or an immediate. */
   const struct model_value_names *values;
};

struct model_op_info {
   const char *name;
   enum model_unit unit;

   /* The instruction is recognised by (word & match_mask) == match. */
   uint64_t match;
   uint64_t match_mask;

   /* Bits that belong to no field, and the value that they must have. */
   uint64_t reserved_mask;
   uint64_t reserved;

   /* The width of the result's elements, and whether integer sources are sign-extended. */
   uint8_t bits;
   bool is_signed;

   bool has_dest;
   bool signed_offset;
   struct model_staging_info read;
   struct model_staging_info write;

   uint8_t source_count;
   struct model_source_info src[MODEL_MAX_SOURCES];

   /* In assembly order: the modifiers, then the immediates. */
   uint8_t modifier_count;
   uint8_t immediate_count;
   struct model_modifier_info modifiers[MODEL_MAX_MODIFIERS];

   struct model_bit_range fields[MODEL_FIELD_COUNT];
};

/* Sorted by primary opcode. Those with opcode N start at model_isa_first_op[N]. */
extern const struct model_op_info model_isa_ops[MODEL_OP_COUNT];
extern const uint16_t model_isa_first_op[MODEL_OPCODES + 1];

extern const char *const model_isa_field_names[MODEL_FIELD_COUNT];
extern const uint32_t model_isa_constants[32];

/* Returns NULL for a reserved value. */
static inline const char *
model_value_name(const struct model_value_names *values, unsigned value)
{
   return value < values->count ? values->names[value] : NULL;
}
