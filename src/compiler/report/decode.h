/* SPDX-License-Identifier: MIT */
/* Reads machine code back, as far as is needed to say what it costs. Any word is safe to pass. */

#pragma once

#include <stdio.h>

#include "src/backend/isa.h"

/* How to know an instruction, and what vh_op_info leaves to the encoder. */
struct vh_pattern {
   uint64_t mask, word;
   uint8_t bits;  /* of one lane of its type */
   bool computes; /* unlike a move, a conversion, a branch or a message */
   struct {
      uint8_t start, count; /* a field has the count if that is 0 */
      bool is_written;
   } staging[2];
};

/* By opcode, up to the first that stands for no instruction. */
extern const struct vh_pattern vh_patterns[VH_PHI];

struct vh_decoded {
   enum vh_unit unit;
   unsigned work; /* in what hw/g57/rates.h counts for that unit */
   bool computes, is_narrow;
   uint64_t registers; /* read or written */

   /* Whether a thread can go to the next instruction, and to the one `offset` after that. */
   bool goes_on, branches;
   int32_t offset;
};

/* A word that is no instruction does nothing. */
struct vh_decoded vh_decode(uint64_t word);

void vh_print_word(FILE *out, uint64_t word);
