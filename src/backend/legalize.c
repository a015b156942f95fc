/* SPDX-License-Identifier: MIT */
/*
 * An instruction reads at most two words from outside the registers, from one page, and from one
 * slot of uniforms or of special values (Mesa's va_validate.c). This finds each immediate a place,
 * and copies to a register what does not fit. A copy serves the rest of its block.
 */

#include "hw/g57/limits.h"
#include "src/backend/constants.h"

#define MOST_WORDS 2
#define COPY_COUNT 128
#define LANE_PAGE  3

struct legalizer {
   struct vh_shader *shader;
   struct valk_constant_pool *pool;
   uint32_t uniform_uses[G57_FAU_WORDS];

   const struct vh_block *block;
   struct copy {
      const struct vh_block *block;
      struct vh_operand word;
      uint32_t value;
   } copies[COPY_COUNT];
};

/* What an instruction reads so far. */
struct port {
   struct vh_operand words[MOST_WORDS];
   unsigned count;
};

static unsigned
page_of(struct vh_operand word)
{
   return word.kind == VH_UNIFORM   ? word.index / VH_PAGE_WORDS
          : word.kind == VH_SPECIAL ? word.index / VH_SPECIAL_PAGE_WORDS
                                    : 0;
}

static bool
go_together(struct vh_operand a, struct vh_operand b)
{
   return a.kind == VH_CONSTANT || b.kind == VH_CONSTANT
             ? page_of(a) == page_of(b)
             : a.kind == b.kind && a.index / 2 == b.index / 2;
}

static bool
admit(struct port *port, struct vh_operand word)
{
   for (unsigned i = 0; i < port->count; i++) {
      if (vh_same_word(port->words[i], word))
         return true;
   }
   if (port->count == MOST_WORDS || (port->count == 1 && !go_together(port->words[0], word)))
      return false;

   port->words[port->count++] = word;
   return true;
}

static struct copy *
entry_for(struct legalizer *pass, struct vh_operand word)
{
   return &pass
              ->copies[(word.kind == VH_UNIFORM ? word.index
                                                : word.index * 0x9e3779b1u >> 24 ^ word.kind * 21) %
                       COPY_COUNT];
}

static bool
has_copy(struct legalizer *pass, struct vh_operand word)
{
   const struct copy *copy = entry_for(pass, word);
   return copy->block == pass->block && vh_same_word(copy->word, word);
}

static void
use_copy(struct legalizer *pass, struct vh_instr *instr, struct vh_operand *source)
{
   struct copy *copy = entry_for(pass, *source);
   if (!has_copy(pass, *source)) {
      struct vh_instr *move = vh_create_move(pass->shader, *source);
      list_addtail(&move->link, &instr->link);
      *copy = (struct copy){pass->block, *source, vh_define(pass->shader, move, 1).index};
   }
   source->kind = VH_VALUE;
   source->index = copy->value;
}

/* An addition can hold any word in its own encoding, if it needs no field. */
static void
absorb_immediate(struct vh_instr *instr)
{
   const bool is_float = instr->op == VH_FADD_F32;
   if ((!is_float && instr->op != VH_IADD_U32) || instr->word != vh_ops[instr->op].template)
      return;

   const unsigned s = instr->sources[1].kind == VH_IMMEDIATE;
   const struct vh_operand immediate = instr->sources[s], other = instr->sources[!s];
   if (immediate.kind != VH_IMMEDIATE || other.modifiers != 0 || other.swizzle != VH_WHOLE)
      return;

   instr->op = is_float ? VH_FADD_IMM_F32 : VH_IADD_IMM_I32;
   instr->word = vh_ops[instr->op].template;
   instr->sources[0] = other;
   instr->source_count = 1;
   vh_set(instr, VH_FIELD_CONSTANT, immediate.index);
}

static void
pool_pair(struct legalizer *pass, struct vh_operand *first, struct vh_operand *second)
{
   const int word = vh_pool_words(pass->pool, (uint32_t[]){first->index, second->index}, 2);
   if (word >= 0) {
      first->kind = second->kind = VH_UNIFORM;
      first->index = word;
      second->index = word + 1;
   }
}

/* The pool is asked only if the port is sure to admit its answer. */
static bool
admit_immediate(struct legalizer *pass, struct port *port, struct vh_operand *source)
{
   const bool is_on_first_page = pass->pool->first_word + pass->pool->count < VH_PAGE_WORDS;
   const bool has_room =
      port->count == 0 ||
      (port->count == 1 && port->words[0].kind == VH_CONSTANT && is_on_first_page);
   const int word =
      has_room && !has_copy(pass, *source) ? vh_pool_words(pass->pool, &source->index, 1) : -1;
   if (word < 0)
      return false;

   source->kind = VH_UNIFORM;
   source->index = word;
   return admit(port, *source);
}

/* Lower is sooner. What is used most is best copied, since the copy will serve again. */
static uint32_t
rank_of(struct legalizer *pass, struct vh_operand word)
{
   if (word.kind == VH_SPECIAL)
      return 0;
   if (has_copy(pass, word))
      return UINT32_MAX;
   return word.kind == VH_UNIFORM ? 1 + pass->uniform_uses[word.index]
                                  : UINT32_MAX - 1 - (word.kind == VH_CONSTANT);
}

/* Lists the single words that want the port. The allocator sees to pairs, and to the coverage. */
static unsigned
list_candidates(struct legalizer *pass, struct vh_instr *instr, struct vh_operand **candidates)
{
   const struct vh_op_info *info = &vh_ops[instr->op];
   struct vh_operand *source = &instr->sources[instr->staging_count];
   unsigned count = 0;

   for (unsigned s = 0; s < info->source_count; source += 1 + info->sources[s++].is_pair) {
      if (info->sources[s].is_pair) {
         if (source[0].kind == VH_IMMEDIATE && source[1].kind == VH_IMMEDIATE)
            pool_pair(pass, &source[0], &source[1]);
      } else if (source->kind != VH_VALUE && !(instr->op == VH_ATEST && s == 0)) {
         if (source->kind == VH_IMMEDIATE)
            vh_find_constant(source, &info->sources[s]);
         candidates[count++] = source;
      }
   }
   return count;
}

static void
legalize_instr(struct legalizer *pass, struct vh_instr *instr)
{
   absorb_immediate(instr);
   struct vh_operand *candidates[VH_MOST_SOURCES];
   unsigned count = list_candidates(pass, instr, candidates);
   if (count == 2 && candidates[0]->kind == VH_IMMEDIATE && candidates[1]->kind == VH_IMMEDIATE)
      pool_pair(pass, candidates[0], candidates[1]);

   struct port port = {0};
   while (count > 0) {
      unsigned best = 0;
      for (unsigned i = 1; i < count; i++)
         best = rank_of(pass, *candidates[i]) < rank_of(pass, *candidates[best]) ? i : best;
      struct vh_operand *source = candidates[best];
      candidates[best] = candidates[--count];

      const bool is_visible = !vh_is_message(instr) || page_of(*source) != LANE_PAGE;
      if (!is_visible || !(source->kind == VH_IMMEDIATE ? admit_immediate(pass, &port, source)
                                                        : admit(&port, *source)))
         use_copy(pass, instr, source);
   }
}

void
vh_legalize(struct vh_shader *shader, struct valk_constant_pool *pool)
{
   struct legalizer pass = {shader, pool};
   vh_foreach_block(block, shader) {
      vh_foreach_instr(instr, &block->instrs) {
         vh_foreach_source_of_kind(source, instr, VH_UNIFORM)
            pass.uniform_uses[source->index]++;
      }
   }

   vh_foreach_block(block, shader) {
      pass.block = block;
      vh_foreach_instr(instr, &block->instrs)
         legalize_instr(&pass, instr);
   }
}
