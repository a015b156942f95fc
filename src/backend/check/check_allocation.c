/* SPDX-License-Identifier: MIT */
/*
 * Runs the allocated code backwards, on symbols. An instruction that reads a register demands of it
 * the word that its origin names. A copy, a spill, a fill or a phi passes the demand on, and
 * whatever else writes the place must meet it. Going backwards, a place needs only one name, where
 * going forwards it would need a set: those of a value and of all the phis that took it.
 */

#include "src/backend/check/check.h"

#define NO_PLACE UINT32_MAX

struct checker {
   struct vh_check check;

   /* A place is a register or, after those, a word of the spill area. */
   uint32_t place_count;

   /* By place: now, and at the start of each block. VH_NOTHING is no demand. */
   struct vh_operand *demands, *entries;
};

static void
demand(struct checker *checker, uint32_t place, struct vh_operand word)
{
   struct vh_operand *present = &checker->demands[place];
   if (word.kind != VH_NOTHING &&
       vh_require(&checker->check, present->kind == VH_NOTHING || vh_same_word(*present, word),
                  "a place is wanted for one word at a time"))
      *present = vh_operand(word.kind, word.index);
}

static struct vh_operand
take_demand(struct checker *checker, uint32_t place)
{
   const struct vh_operand word = checker->demands[place];
   checker->demands[place] = (struct vh_operand){0};
   return word;
}

static void
supply(struct checker *checker, uint32_t place, struct vh_operand word)
{
   const struct vh_operand wanted = take_demand(checker, place);
   vh_require(&checker->check, wanted.kind == VH_NOTHING || vh_same_word(wanted, word),
              "what it writes is what is read there later");
}

static uint32_t
spill_place(const struct checker *checker, const struct vh_instr *instr)
{
   const struct vh_shader *shader = checker->check.shader;
   if (!vh_is_spill(shader, instr))
      return NO_PLACE;
   return VH_REGISTERS + (vh_get(instr, VH_FIELD_OFFSET) - shader->spill_offset_B) / 4;
}

static bool
is_zero(struct vh_operand word)
{
   return word.kind == VH_CONSTANT && vh_constants[word.index] == 0;
}

static bool
is_as_its_origin(const struct vh_instr *code)
{
   const struct vh_instr *origin = code->origin;
   if (code->op != origin->op || code->word != origin->word ||
       code->dest_count != origin->dest_count || code->source_count != origin->source_count)
      return false;

   for (unsigned s = 0; s < code->source_count; s++) {
      const struct vh_operand own = code->sources[s], wanted = origin->sources[s];
      if (own.swizzle != wanted.swizzle || own.modifiers != wanted.modifiers ||
          (own.kind != VH_REGISTER && !vh_same_word(own, wanted)))
         return false;
   }
   return true;
}

static void
undo_original(struct checker *checker, const struct vh_instr *code)
{
   if (!vh_require(&checker->check, is_as_its_origin(code), "only its registers have changed"))
      return;

   for (unsigned i = 0; i < code->dest_count; i++)
      supply(checker, code->dest + i, vh_operand(VH_VALUE, code->origin->dest + i));
   const uint32_t slot = spill_place(checker, code);
   for (unsigned i = 0; i < code->staging_count && slot != NO_PLACE; i++)
      supply(checker, slot + i, (struct vh_operand){0});
   vh_foreach_source_of_kind(source, code, VH_REGISTER)
      demand(checker, source->index, code->origin->sources[source - code->sources]);
}

static const struct vh_instr *
instr_before(const struct list_head *link, const struct list_head *list)
{
   return link->prev != list ? list_entry(link->prev, struct vh_instr, link) : NULL;
}

/* Whether it is `to ^= from`. */
static bool
is_xor(const struct vh_instr *code, uint32_t to, uint32_t from)
{
   return code != NULL && code->op == VH_LSHIFT_XOR_I32 && code->origin == NULL &&
          code->dest == to && is_zero(code->sources[1]) &&
          vh_read_registers(code, 3) == (BITFIELD64_BIT(to) | BITFIELD64_BIT(from));
}

/* Returns the first of the three instructions that end in `last`. */
static const struct vh_instr *
undo_swap(struct checker *checker, const struct vh_instr *last)
{
   const struct list_head *list = &checker->check.block->code;
   const struct vh_instr *middle = instr_before(&last->link, list);
   const struct vh_instr *first = middle != NULL ? instr_before(&middle->link, list) : NULL;
   const uint32_t a = last->dest, b = first != NULL ? middle->dest : a;
   if (!vh_require(&checker->check,
                   a != b && is_xor(first, a, b) && is_xor(middle, b, a) && is_xor(last, a, b),
                   "three exclusive ors make a swap"))
      return last;

   const struct vh_operand of_a = take_demand(checker, a);
   demand(checker, a, take_demand(checker, b));
   demand(checker, b, of_a);
   return first;
}

static void
undo_copy(struct checker *checker, const struct vh_instr *code)
{
   const uint32_t slot = spill_place(checker, code);
   const struct vh_operand source = code->sources[0];
   if (code->op == VH_MOV_I32 && source.kind == VH_REGISTER)
      demand(checker, source.index, take_demand(checker, code->dest));
   else if (code->op == VH_MOV_I32)
      supply(checker, code->dest, source);
   else if (code->op == VH_IADD_IMM_I32 && is_zero(source))
      supply(checker, code->dest, vh_immediate(vh_get(code, VH_FIELD_CONSTANT)));
   else if (slot != NO_PLACE && code->op == VH_LOAD_I32)
      demand(checker, slot, take_demand(checker, code->dest));
   else if (vh_require(&checker->check, slot != NO_PLACE,
                       "what is added is a copy, or a spill or a fill within the spill area"))
      demand(checker, source.index, take_demand(checker, slot));
}

static const struct vh_instr *
original_before(const struct list_head *link, const struct vh_block *block)
{
   const struct vh_instr *instr = instr_before(link, &block->instrs);
   return instr != NULL && instr->op != VH_PHI && instr->op != VH_PRELOAD ? instr : NULL;
}

/* What reads other lanes or memory could give another result the second time. */
static bool
may_repeat(const struct vh_instr *instr)
{
   return !vh_is_message(instr) && !instr->is_ordered && !vh_needs_helpers(instr);
}

static void
undo_block(struct checker *checker, const struct vh_block *block)
{
   struct vh_check *check = &checker->check;
   const struct vh_instr *due = original_before(&block->instrs, block);
   for (const struct vh_instr *code = vh_last_instr(&block->code); code != NULL;
        code = instr_before(&code->link, &block->code)) {
      check->instr = code;
      vh_require(check, code->op != VH_BRANCHZ || code->link.next == &block->code,
                 "nothing follows a branch");

      if (code->origin == NULL && code->op == VH_LSHIFT_XOR_I32) {
         code = undo_swap(checker, code);
      } else if (code->origin == NULL) {
         undo_copy(checker, code);
      } else {
         undo_original(checker, code);
         if (code->origin == due)
            due = original_before(&due->link, block);
         else
            vh_require(check, may_repeat(code->origin), "it runs once, and in its turn");
      }
   }
   check->instr = NULL;
   vh_require(check, due == NULL, "every instruction is in the code");
}

static struct vh_operand *
entry_of(const struct checker *checker, const struct vh_block *block)
{
   return &checker->entries[(size_t)block->index * checker->place_count];
}

static void
undo_edge(struct checker *checker, const struct vh_block *from, const struct vh_block *to,
          const struct vh_block *const *phi_homes)
{
   const uint32_t edge = vh_edge_index(from, to);
   for (uint32_t place = 0; place < checker->place_count; place++) {
      struct vh_operand word = entry_of(checker, to)[place];
      if (word.kind == VH_VALUE && phi_homes[word.index] == to)
         word = vh_definition(checker->check.shader, word.index)->sources[edge];
      demand(checker, place, word);
   }
}

/* Returns whether a loop's header has new demands. */
static bool
undo_shader(struct checker *checker, const struct vh_block *const *phi_homes)
{
   const struct vh_shader *shader = checker->check.shader;
   const size_t size_B = checker->place_count * sizeof(struct vh_operand);
   bool again = false;
   for (uint32_t b = shader->block_count; b-- > 0;) {
      const struct vh_block *block = checker->check.block = shader->blocks[b];
      checker->check.instr = NULL;
      memset(checker->demands, 0, size_B);
      for (unsigned i = 0; i < 2 && block->successors[i] != NULL; i++)
         undo_edge(checker, block, block->successors[i], phi_homes);

      undo_block(checker, block);
      again |=
         block->loop == block && memcmp(entry_of(checker, block), checker->demands, size_B) != 0;
      memcpy(entry_of(checker, block), checker->demands, size_B);
   }
   return again;
}

static void
check_start(struct checker *checker)
{
   const struct vh_shader *shader = checker->check.shader;
   vh_foreach_instr(instr, &shader->blocks[0]->instrs) {
      if (instr->op == VH_PRELOAD && (shader->preloads & BITFIELD64_BIT(instr->sources[0].index)))
         supply(checker, instr->sources[0].index, vh_operand(VH_VALUE, instr->dest));
   }
   for (uint32_t place = 0; place < checker->place_count; place++) {
      vh_require(&checker->check, checker->demands[place].kind == VH_NOTHING,
                 "what is read has been written or preloaded");
   }
}

struct vh_fault
vh_check_allocation(const struct vh_shader *shader)
{
   struct checker checker = {{shader}, VH_REGISTERS + shader->spill_size_B / 4};
   const struct vh_block **phi_homes =
      vh_array(shader, const struct vh_block *, vh_value_count(shader));
   vh_foreach_block(block, shader) {
      checker.check.block = block;
      vh_foreach_instr(code, &block->code) {
         checker.check.instr = code;
         vh_check_operands(&checker.check, VH_ALLOCATED);
      }
      vh_foreach_instr(instr, &block->instrs) {
         if (instr->op == VH_PHI)
            phi_homes[instr->dest] = block;
      }
   }

   checker.demands = vh_array(shader, struct vh_operand, checker.place_count);
   checker.entries = vh_array(shader, struct vh_operand, shader->block_count * checker.place_count);
   for (bool again = true; again && checker.check.fault.condition == NULL;)
      again = undo_shader(&checker, phi_homes);
   check_start(&checker);
   return checker.check.fault;
}
