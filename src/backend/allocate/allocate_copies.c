/* SPDX-License-Identifier: MIT */
/* Turns one state of the registers into another: moves first, and then what comes from elsewhere.
 */

#include "src/backend/allocate/allocate.h"

struct shuffle {
   struct vh_shader *shader;
   struct vh_block *block;

   /* The registers that still need a move, where each reads from, and how many read each. */
   uint64_t pending;
   uint8_t sources[VH_REGISTERS], readers[VH_REGISTERS];
};

static void
append(struct vh_block *block, struct vh_instr *instr, unsigned reg)
{
   instr->dest = reg;
   instr->dest_count = 1;
   list_addtail(&instr->link, &block->code);
}

static void
append_move(struct shuffle *shuffle, unsigned to, unsigned from)
{
   append(shuffle->block, vh_create_move(shuffle->shader, vh_operand(VH_REGISTER, from)), to);
}

static void
append_swap(struct shuffle *shuffle, unsigned a, unsigned b)
{
   shuffle->shader->has_swaps = true;
   for (unsigned i = 0; i < 3; i++) {
      struct vh_instr *xor = vh_create(shuffle->shader, VH_LSHIFT_XOR_I32, 3);
      xor->sources[0] = vh_operand(VH_REGISTER, a);
      xor->sources[1] = (struct vh_operand){
         0, VH_CONSTANT, VH_BYTE_0};
      xor->sources[2] = vh_operand(VH_REGISTER, b);
      append(shuffle->block, xor, i == 1 ? b : a);
   }
}

/* Does the move into `reg` if nothing else reads that, and any that this makes possible. */
static void
unwind_chain(struct shuffle *shuffle, unsigned reg)
{
   while ((shuffle->pending & BITFIELD64_BIT(reg)) && shuffle->readers[reg] == 0) {
      append_move(shuffle, reg, shuffle->sources[reg]);
      shuffle->pending &= ~BITFIELD64_BIT(reg);
      reg = shuffle->sources[reg];
      shuffle->readers[reg]--;
   }
}

static void
unwind_cycle(struct shuffle *shuffle, unsigned first, int spare)
{
   if (spare != VH_NO_REGISTER)
      append_move(shuffle, spare, first);

   unsigned reg = first;
   for (; shuffle->sources[reg] != first; reg = shuffle->sources[reg]) {
      shuffle->pending &= ~BITFIELD64_BIT(reg);
      if (spare != VH_NO_REGISTER)
         append_move(shuffle, reg, shuffle->sources[reg]);
      else
         append_swap(shuffle, reg, shuffle->sources[reg]);
   }

   shuffle->pending &= ~BITFIELD64_BIT(reg);
   if (spare != VH_NO_REGISTER)
      append_move(shuffle, reg, spare);
}

int
vh_find_value(const struct vh_file *file, struct vh_operand word)
{
   u_foreach_bit64(reg, word.kind == VH_VALUE ? file->busy : 0) {
      if (vh_same_word(file->words[reg], word))
         return (int)reg;
   }
   return VH_NO_REGISTER;
}

void
vh_append_copies(struct vh_allocator *ra, struct vh_block *block, const struct vh_file *from,
                 struct vh_file *to)
{
   struct shuffle shuffle = {ra->shader, block};
   uint64_t absent = 0;
   u_foreach_bit64(reg, to->busy) {
      if (vh_same_word(from->words[reg], to->words[reg]))
         continue;

      const int source = vh_find_value(from, to->words[reg]);
      if (source == VH_NO_REGISTER) {
         absent |= BITFIELD64_BIT(reg);
      } else {
         shuffle.pending |= BITFIELD64_BIT(reg);
         shuffle.sources[reg] = source;
         shuffle.readers[source]++;
      }
   }

   u_foreach_bit64(reg, shuffle.pending)
      unwind_chain(&shuffle, reg);
   while (shuffle.pending != 0) {
      const int spare = ffsll((long long)((ra->shader->registers & ~to->busy) | absent)) - 1;
      if (spare != VH_NO_REGISTER && !(absent & BITFIELD64_BIT(spare)))
         to->words[spare] = (struct vh_operand){0};
      unwind_cycle(&shuffle, __builtin_ctzll(shuffle.pending), spare);
   }

   u_foreach_bit64(reg, absent) {
      const struct vh_operand word = to->words[reg];
      append(block,
             word.kind == VH_VALUE ? vh_create_fill(ra, word.index)
                                   : vh_create_move(ra->shader, word),
             reg);
   }
}
