/* SPDX-License-Identifier: MIT */
/*
 * Register allocation, in one walk of the blocks. A value may change its register at any point, or
 * lose it, so the walk never fails and never goes back. Edges get the copies that make their two
 * ends agree. A value that is missed later is computed again, or stored once at its definition.
 */

#pragma once

#include "src/backend/passes.h"

#define VH_NO_REGISTER    (-1)
#define VH_EVEN_REGISTERS UINT64_C(0x5555555555555555)

/* The most that one message moves. */
#define VH_ROW_WORDS 4

struct vh_file {
   /* A free register may still hold an immediate or a word of the FAU. */
   struct vh_operand words[VH_REGISTERS];
   uint64_t busy;
};

struct vh_value {
   int8_t reg;

   /* Where it would save a copy. */
   int8_t hint;

   /* The first instruction that wants it among neighbours, and as which source. */
   uint8_t group_source;
   const struct vh_instr *group_user;

   /* One more than the source whose register it should take over, or 0. */
   uint8_t tied_source;

   /* The first phi that takes it, or NULL. */
   const struct vh_instr *phi;

   /* Where it was defined, and what its store would follow. */
   int8_t first_reg;
   struct list_head *defined_after;
   bool is_spilled;
   uint32_t slot;
};

/* Sources that need neighbouring registers. */
struct vh_group {
   unsigned first, count;
   unsigned fixed_start; /* or 0 if any will do */
};

struct vh_allocator {
   struct vh_shader *shader;
   struct vh_intervals intervals;
   struct vh_value *values;

   struct vh_block *block;
   uint32_t position;
   struct vh_file file;

   /* Those that the current instruction needs as they are, and those that hints point to. */
   uint64_t locked, reserved;

   /* The intervals that are cut short for this block. */
   struct vh_true_end {
      uint32_t value, end;
   } shortened[VH_REGISTERS];
   unsigned shortened_count;

   /* By block. */
   struct vh_file *entries, *exits;

   /* The positions that use value V are uses[first_uses[V]] and on. NULL until they are needed. */
   uint32_t *first_uses, *uses;

   /* Pairs of a load and its value, whose slot is not known yet. */
   struct util_dynarray fills;
};

static inline uint64_t
vh_free_registers(const struct vh_allocator *ra)
{
   return ra->shader->registers & ~ra->file.busy;
}

/* The registers at which `count` of those in the mask start. More than one start at an even one. */
static inline uint64_t
vh_starts_of(uint64_t mask, unsigned count)
{
   uint64_t starts = count > 1 ? mask & VH_EVEN_REGISTERS : mask;
   for (unsigned i = 1; i < count; i++)
      starts &= mask >> i;
   return starts;
}

static inline void
vh_assign(struct vh_allocator *ra, uint32_t value, unsigned reg)
{
   ra->file.words[reg] = vh_operand(VH_VALUE, value);
   ra->file.busy |= BITFIELD64_BIT(reg);
   ra->values[value].reg = (int8_t)reg;
}

static inline void
vh_release(struct vh_allocator *ra, unsigned reg)
{
   struct vh_operand *word = &ra->file.words[reg];
   ra->file.busy &= ~BITFIELD64_BIT(reg);
   if (word->kind != VH_VALUE)
      return;

   if (ra->values[word->index].reg == (int)reg)
      ra->values[word->index].reg = VH_NO_REGISTER;
   *word = (struct vh_operand){0};
}

/* allocate_hints.c */

/* Returns how many there are: at most two. */
unsigned vh_find_groups(const struct vh_instr *instr, struct vh_group *groups);
void vh_find_affinities(struct vh_allocator *ra);

/* Free registers that still hold the upper word of an address whose lower one is alive. */
uint64_t vh_find_upper_words(const struct vh_allocator *ra);

/* Free registers for a row of values, or VH_NO_REGISTER. */
int vh_choose_registers(struct vh_allocator *ra, uint32_t first_value, unsigned count,
                        uint64_t free);

/* The register of a result that is tied to a source, if it is free; or VH_NO_REGISTER. */
int vh_tied_register(struct vh_allocator *ra, const struct vh_instr *code);

/* Passes on to a new value's neighbours and phi where it has landed. */
void vh_spread_hints(struct vh_allocator *ra, uint32_t value);

/* All of a block's phis are in registers at its start, so any more go through memory. */
static inline uint32_t
vh_most_phis(uint32_t registers)
{
   return registers * 3 / 4;
}

/* demote_phis.c and spill_rows.c. Both run before the walk, and return whether they spilled. */
bool vh_demote_phis(struct vh_shader *shader, struct vh_intervals intervals, uint32_t registers);
bool vh_spill_rows(struct vh_shader *shader, struct vh_intervals intervals, uint32_t registers);

/* allocate_spills.c */

/* Returns the first of VH_ROW_WORDS new slots, which one message can reach. */
uint32_t vh_reserve_row(struct vh_shader *shader);

/* UINT32_MAX if there is none from this position on. */
uint32_t vh_next_use(struct vh_allocator *ra, uint32_t value, uint32_t position);

/* The register, among some busy ones, whose value will be missed least. */
unsigned vh_choose_victim(struct vh_allocator *ra, uint64_t candidates);

/* Before a loop that needs more registers than there are, frees those that it never reads. */
void vh_clear_way_for_loop(struct vh_allocator *ra);

/* Returns what computes or loads a value again, with no destination yet. */
struct vh_instr *vh_create_fill(struct vh_allocator *ra, uint32_t value);

/* Gives slots to the values that were filled, and stores them. */
void vh_insert_spills(struct vh_allocator *ra);

/* allocate_copies.c */

/* Where the file has it, or VH_NO_REGISTER. */
int vh_find_value(const struct vh_file *file, struct vh_operand word);

/* Appends what gives the busy registers of `to` their words. */
void vh_append_copies(struct vh_allocator *ra, struct vh_block *block, const struct vh_file *from,
                      struct vh_file *to);

/* allocate_instr.c */
void vh_allocate_instr(struct vh_allocator *ra, const struct vh_instr *instr);
