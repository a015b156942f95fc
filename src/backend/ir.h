/* SPDX-License-Identifier: MIT */
/*
 * The machine IR. Every value is one word, in SSA form. Where the hardware wants neighbouring
 * registers, an instruction lists the words one by one, and the allocator brings them together.
 *
 * Blocks are in the order of NIR's structured control flow. The hardware resumes the lanes at the
 * lowest address first, so that order is also what makes them reconverge.
 */

#pragma once

#include <stdio.h>

#include "compiler/shader_enums.h"
#include "src/backend/isa.h"
#include "util/bitscan.h"
#include "util/list.h"
#include "util/macros.h"
#include "util/ralloc.h"
#include "util/u_dynarray.h"

#define VH_REGISTERS         64
#define VH_COVERAGE_REGISTER 60
#define VH_SAMPLES_REGISTER  61
#define VH_NO_VALUE          UINT32_MAX

/* A thread with 32 registers lacks r16 to r47. */
#define VH_HALF_FILE UINT64_C(0xffff00000000ffff)

/* The FAU's uniform words come in pages of this many, and its special values in pages of 32. */
#define VH_PAGE_WORDS         64
#define VH_SPECIAL_PAGE_WORDS 32

enum vh_kind {
   VH_NOTHING,
   VH_VALUE,
   VH_REGISTER,
   VH_IMMEDIATE, /* any word, until vh_legalize has found it a place */
   VH_CONSTANT,  /* of vh_constants */
   VH_UNIFORM,
   VH_SPECIAL,
};

struct vh_operand {
   uint32_t index;
   uint8_t kind;    /* enum vh_kind */
   uint8_t swizzle; /* enum vh_swizzle */
   bool is_last_use;
   uint8_t modifiers;
};

/* In the order that they apply. */
enum vh_modifier {
   VH_ABS = 1 << 0,
   VH_NEG = 1 << 1,
   VH_NOT = 1 << 2,
};

enum vh_access {
   VH_NO_ACCESS,
   VH_READS,
   VH_WRITES, /* or must be kept in order with reads as if it did */
};

struct vh_instr {
   struct list_head link;
   enum vh_op op;

   /* It keeps its place among the others that say so. */
   bool is_ordered;
   uint8_t access; /* enum vh_access */

   /* The slots to wait for before it, and what the hardware does after it. */
   uint8_t waits;
   uint8_t flow; /* enum vh_flow */

   /* The encoding so far: the opcode and the fields. */
   uint64_t word;

   /* The first of its values or registers, which are numbered in a row. */
   uint32_t dest;
   uint8_t dest_count;

   /* Sources are the staging words and then the others, with two for one of 64 bits. A phi has one
    * for each predecessor.
    */
   uint8_t staging_count;
   uint16_t source_count;

   uint32_t position;
   uint32_t line; /* as line_of gave it, or 0 */

   /* After allocation: the instruction that it runs, or NULL for a copy, a spill or a fill. */
   const struct vh_instr *origin;
   struct vh_operand sources[];
};

struct vh_block {
   uint32_t index;

   /* In SSA form with the phis first, and what the allocator makes of that. */
   struct list_head instrs, code;

   /* With two, it ends in a BRANCHZ to the second, and is the only way into either. */
   struct vh_block *successors[2];
   struct util_dynarray predecessors; /* struct vh_block *, in order */

   /* The header of the innermost loop that holds it. A header also has the other two. */
   struct vh_block *loop, *outer_loop, *loop_last;
   bool is_top_level;

   /* Its phis are at `start`, and its successor's take their sources at `end`. */
   uint32_t start, end;

   /* Once laid out: the block that it can run on into, and the one that it can branch to. */
   struct vh_block *next, *target;
   uint32_t address;
};

struct nir_instr;

struct vh_shader {
   void *memory; /* a ralloc context, which holds the arena */
   linear_ctx *arena;
   gl_shader_stage stage;

   struct vh_block **blocks;
   uint32_t block_count;
   struct util_dynarray definitions; /* struct vh_instr *, by value */

   /* Spills start at spill_offset_B in a thread's scratch. */
   uint32_t spill_offset_B, spill_size_B;
   bool spills_singly; /* slower than in rows, but with no gaps */
   uint32_t spills, fills;

   /* Two registers are exchanged by XOR somewhere, so nothing undefined may be in either. */
   bool has_swaps;

   /* Masks: those that the allocator could use, and those that must be preloaded. */
   uint64_t registers, preloads;
   bool needs_all_registers;

   /*
    * A HANDOVER reads preloads, as many as its `word` says and ending with VH_SAMPLES_REGISTER, and
    * then these of enum valk_output_word. Once it has left the code, the tail is what followed it.
    */
   uint64_t handed_words;
   const struct vh_instr *handover, *tail;

   /* As in valk_backend_options, and the line of what is being selected. */
   uint32_t (*line_of)(struct nir_instr *instr);
   uint32_t line;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names to declare. */
#define vh_foreach_block(block, shader)                                                 \
   for (struct vh_block **block##_at = (shader)->blocks, *block;                        \
        block##_at < (shader)->blocks + (shader)->block_count && (block = *block##_at); \
        block##_at++)

#define vh_foreach_instr(instr, list) list_for_each_entry(struct vh_instr, instr, list, link)
#define vh_foreach_instr_safe(instr, list) \
   list_for_each_entry_safe(struct vh_instr, instr, list, link)
#define vh_foreach_instr_rev(instr, list) \
   list_for_each_entry_rev(struct vh_instr, instr, list, link)

#define vh_foreach_phi(phi, block)         \
   vh_foreach_instr(phi, &(block)->instrs) \
      if ((phi)->op != VH_PHI)             \
         break;                            \
      else

#define vh_foreach_source(source, instr)                            \
   for (__typeof__(&(instr)->sources[0]) source = (instr)->sources; \
        source < (instr)->sources + (instr)->source_count; source++)

#define vh_foreach_source_of_kind(source, instr, of_kind) \
   vh_foreach_source(source, instr)                       \
      if (source->kind == (of_kind))

#define vh_foreach_dest(value, instr) \
   for (uint32_t value = (instr)->dest; value - (instr)->dest < (instr)->dest_count; value++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Zeroed, and freed with the shader. */
#define vh_array(shader, type, count) \
   ((type *)linear_zalloc_child_array((shader)->arena, sizeof(type), (count) + 1))

static inline struct vh_operand
vh_operand(enum vh_kind kind, uint32_t index)
{
   return (struct vh_operand){index, kind};
}

static inline struct vh_operand
vh_immediate(uint32_t word)
{
   return vh_operand(VH_IMMEDIATE, word);
}

/* A word of a special value, which has two. */
#define vh_special(page, name, word) \
   vh_operand(VH_SPECIAL,            \
              (page) * VH_SPECIAL_PAGE_WORDS + 2 * VH_FAU_SPECIAL_PAGE_##page##_##name + (word))

static inline bool
vh_same_word(struct vh_operand a, struct vh_operand b)
{
   return a.kind == b.kind && a.index == b.index;
}

/* Whether two words are one slot of the FAU, which an instruction can read as 64 bits. */
static inline bool
vh_is_fau_pair(const struct vh_operand pair[2])
{
   return pair[0].kind >= VH_UNIFORM && pair[0].index % 2 == 0 &&
          vh_same_word(pair[1], vh_operand(pair[0].kind, pair[0].index + 1));
}

static inline uint32_t
vh_value_count(const struct vh_shader *shader)
{
   return util_dynarray_num_elements(&shader->definitions, struct vh_instr *);
}

static inline struct vh_instr *
vh_definition(const struct vh_shader *shader, uint32_t value)
{
   return *util_dynarray_element(&shader->definitions, struct vh_instr *, value);
}

static inline uint32_t
vh_predecessor_count(const struct vh_block *block)
{
   return util_dynarray_num_elements(&block->predecessors, struct vh_block *);
}

static inline struct vh_block *
vh_predecessor(const struct vh_block *block, uint32_t index)
{
   return *util_dynarray_element(&block->predecessors, struct vh_block *, index);
}

/* Which of the predecessors of `to` it is. */
static inline uint32_t
vh_edge_index(const struct vh_block *from, const struct vh_block *to)
{
   uint32_t edge = 0;
   while (vh_predecessor(to, edge) != from)
      edge++;
   return edge;
}

/* A phi reads each source at the end of a predecessor. */
static inline const struct vh_block *
vh_user_block(const struct vh_block *block, const struct vh_instr *instr,
              const struct vh_operand *source)
{
   return instr->op == VH_PHI ? vh_predecessor(block, source - instr->sources) : block;
}

/* NULL if the list is empty. */
static inline struct vh_instr *
vh_last_instr(const struct list_head *list)
{
   return list_is_empty(list) ? NULL : list_last_entry(list, struct vh_instr, link);
}

static inline bool
vh_is_message(const struct vh_instr *instr)
{
   return vh_ops[instr->op].unit >= VH_UNIT_LS;
}

/* An atomic's result goes where its data is, as nothing shows that a G57 takes another register. */
static inline bool
vh_replaces_data(enum vh_op op)
{
   return op == VH_ATOM_RETURN_I32 || op == VH_ATOM_RETURN_I64;
}

static inline bool
vh_has_field(const struct vh_instr *instr, enum vh_field field)
{
   return vh_ops[instr->op].fields[field].size != 0;
}

static inline uint32_t
vh_get(const struct vh_instr *instr, enum vh_field field)
{
   const struct vh_op_info *info = &vh_ops[instr->op];
   return instr->word >> info->fields[field].start & BITFIELD64_MASK(info->fields[field].size);
}

static inline void
vh_set(struct vh_instr *instr, enum vh_field field, uint32_t value)
{
   const struct vh_op_info *info = &vh_ops[instr->op];
   const uint64_t mask = BITFIELD64_RANGE(info->fields[field].start, info->fields[field].size);
   assert(vh_has_field(instr, field));
   instr->word = (instr->word & ~mask) | ((uint64_t)value << info->fields[field].start & mask);
}

/* ir.c. These leave the instruction in no list. */

struct vh_instr *vh_create(struct vh_shader *shader, enum vh_op op, unsigned source_count);
struct vh_instr *vh_clone(struct vh_shader *shader, const struct vh_instr *instr);

/* Gives it new values, and returns the first. */
struct vh_operand vh_define(struct vh_shader *shader, struct vh_instr *instr, unsigned count);

/* It has no destination yet. */
struct vh_instr *vh_create_move(struct vh_shader *shader, struct vh_operand word);

/* A store of words to the spill area from a slot on, or with NULL a load with no destination yet.
 */
struct vh_instr *vh_create_spill(struct vh_shader *shader, const struct vh_operand *words,
                                 unsigned count, uint32_t slot);

/* Whether it loads or stores words of the spill area. */
bool vh_is_spill(const struct vh_shader *shader, const struct vh_instr *instr);

/* Whether its result depends on nothing but its sources. */
bool vh_is_pure(const struct vh_instr *instr);

/* Whether it is pure and reads no value, and so can be run again anywhere. */
bool vh_is_repeatable(const struct vh_instr *instr);

/* Whether helper lanes must reach it. */
bool vh_needs_helpers(const struct vh_instr *instr);

/* Masks, after allocation. */
uint64_t vh_read_registers(const struct vh_instr *instr, unsigned source_count);
uint64_t vh_written_registers(const struct vh_instr *instr);

/* print.c */
void vh_print_instr(FILE *out, const struct vh_instr *instr, bool is_allocated);
void vh_print(FILE *out, const struct vh_shader *shader, bool is_allocated);
