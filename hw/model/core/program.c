/* SPDX-License-Identifier: MIT */
/* Finding where a program ends, and cutting it into blocks. */

#include "hw/model/core/program.h"

#include <stdarg.h>

#include "util/ralloc.h"
#include "util/u_dynarray.h"

#include "hw/model/core/memory_ops.h"

/* Executable buffers do not cross 16 MiB (Linux's panfrost_mmu.c), so no program is longer. */
#define MAX_INSTRUCTIONS ((16u << 20) / MODEL_INSTR_B)

void
model_add_flaw(struct model_program *program, const struct model_instr *instr,
               enum model_status status, const char *rule, const char *format, ...)
{
   const struct model_flaw **slot = &program->flaws[instr - program->instrs];
   if (*slot)
      return;

   va_list args;
   va_start(args, format);
   struct model_flaw *flaw = ralloc(program, struct model_flaw);
   *flaw = (struct model_flaw){status, rule, ralloc_vasprintf(program, format, args)};
   *slot = flaw;
   va_end(args);
}

/* Whether a branch is tied to the constant zero, as jumps are (Mesa's va_lower_isel.c). */
static bool
always_branches(const struct model_instr *instr)
{
   return instr->src[0].kind == MODEL_SOURCE_CONSTANT &&
          model_isa_constants[instr->src[0].index] == 0 && model_instr_field(instr, MODEL_FIELD_EQ);
}

static bool
is_final_blend(const struct model_instr *instr)
{
   return instr->op == MODEL_OP_BLEND && instr->flow == MODEL_ISA_FLOW_END;
}

static bool
falls_through(const struct model_instr *instrs, size_t index, enum model_stage stage)
{
   const struct model_instr *instr = &instrs[index];
   if (!instr->info || !instr->word)
      return false;

   /* BLEND ignores its flow when a blend shader is to be called, which takes two instructions. If
    * the flow would have ended the program, that shader does not return (va_lower_blend). */
   if (stage == MODEL_STAGE_FRAGMENT && is_final_blend(instr))
      return true;
   if (instr->op == MODEL_OP_BRANCHZI && index >= 2 && is_final_blend(instr - 2))
      return false;

   if (instr->op == MODEL_OP_BRANCHZ && always_branches(instr))
      return false;
   return instr->flow != MODEL_ISA_FLOW_END;
}

static bool
has_target(const struct model_instr *instr)
{
   return instr->op == MODEL_OP_BRANCHZ || (instr->op == MODEL_OP_BLEND && !is_final_blend(instr));
}

/* A target before the start of the program comes out as a very large index. */
static size_t
target_index(const struct model_instr *instr, size_t index)
{
   const int32_t distance = instr->op == MODEL_OP_BLEND
                               ? (int32_t)model_instr_field(instr, MODEL_FIELD_TARGET)
                               : model_instr_offset(instr);
   return index + 1 + (size_t)(ptrdiff_t)distance;
}

static void
decode(struct model_program *program, const uint64_t *code, size_t word_count)
{
   struct util_dynarray instrs;
   util_dynarray_init(&instrs, program);

   size_t count = 0;
   for (size_t needed = 1; count < MIN2(needed, word_count); count++) {
      struct model_instr *instr = util_dynarray_grow(&instrs, struct model_instr, 1);
      model_instr_decode(code[count], instr);

      if (falls_through(instrs.data, count, program->key.stage))
         needed = MAX2(needed, count + 2);
      if (has_target(instr) && target_index(instr, count) < word_count)
         needed = MAX2(needed, target_index(instr, count) + 1);
   }
   util_dynarray_append(&instrs, struct model_instr, (struct model_instr){0});

   program->instrs = instrs.data;
   program->instr_count = count + 1;
   program->flaws = rzalloc_array(program, const struct model_flaw *, count + 1);
   model_add_flaw(program, &program->instrs[count], MODEL_STATUS_INSTR_INVALID_PC, "invalid-pc",
                  "execution goes before the program's start or past the end of its buffer");
}

static enum model_exit
exit_kind(const struct model_instr *instr, enum model_stage stage)
{
   switch (instr->op) {
   case MODEL_OP_BRANCHZ:
      return MODEL_EXIT_BRANCH;
   case MODEL_OP_BRANCHZI:
      return stage == MODEL_STAGE_BLEND ? MODEL_EXIT_RETURN : MODEL_EXIT_CALL;
   case MODEL_OP_BLEND:
      return MODEL_EXIT_BLEND;
   case MODEL_OP_BARRIER:
      return MODEL_EXIT_BARRIER;
   default:
      return MODEL_EXIT_FALL_THROUGH;
   }
}

static bool
ends_block(const struct model_program *program, size_t index)
{
   const struct model_instr *instr = &program->instrs[index];
   const enum model_stage stage = program->key.stage;

   /* Warps take turns between blocks, and any other warp may come between two accesses. */
   if (stage == MODEL_STAGE_COMPUTE && model_memory_effects(instr))
      return true;

   return !falls_through(program->instrs, index, stage) || instr->flow == MODEL_ISA_FLOW_DISCARD ||
          exit_kind(instr, stage) != MODEL_EXIT_FALL_THROUGH;
}

/* When a branch has to wait, Mesa's va_merge_flow.c leaves the flag on a NOP just after it. */
static bool
reconverges(const struct model_instr *last)
{
   if (last->flow == MODEL_ISA_FLOW_RECONVERGE)
      return true;

   return last->op == MODEL_OP_BRANCHZ && last[1].op == MODEL_OP_NOP &&
          last[1].flow == MODEL_ISA_FLOW_RECONVERGE;
}

static void
count_instruction(struct model_block *block, const struct model_instr *instr)
{
   block->instructions++;
   if (!instr->info)
      return;

   /* As in Mesa's va_perf.c, arithmetic is measured in words written. */
   const unsigned words = instr->info->bits == 64 ? 2 : 1;
   switch (instr->info->unit) {
   case MODEL_UNIT_FMA:
      block->fma += words;
      break;
   case MODEL_UNIT_CVT:
      block->cvt += words;
      break;
   case MODEL_UNIT_SFU:
      block->sfu += words;
      break;
   case MODEL_UNIT_V: {
      const unsigned channels = model_instr_field(instr, MODEL_FIELD_VECTOR_SIZE) + 1;
      block->varying += model_has_16_bit_channels(instr) ? channels : 2 * channels;
      break;
   }
   case MODEL_UNIT_LS:
      block->load_store++;
      break;
   case MODEL_UNIT_T:
   case MODEL_UNIT_VT:
      block->texture++;
      break;
   case MODEL_UNIT_NONE:
      break;
   }
}

/* Returns the number of each instruction's block. */
static uint32_t *
number_blocks(const struct model_program *program)
{
   const size_t outside = program->instr_count - 1;
   uint32_t *block_of = rzalloc_array(NULL, uint32_t, program->instr_count);

   for (size_t i = 0; i < outside; i++) {
      if (ends_block(program, i))
         block_of[i + 1] = 1;
      if (has_target(&program->instrs[i]))
         block_of[MIN2(target_index(&program->instrs[i], i), outside)] = 1;
   }

   block_of[outside] = 1;
   block_of[0] = 0;
   for (size_t i = 1; i <= outside; i++)
      block_of[i] += block_of[i - 1];
   return block_of;
}

static void
find_blocks(struct model_program *program)
{
   const size_t outside = program->instr_count - 1;
   uint32_t *block_of = number_blocks(program);
   program->block_count = block_of[outside] + 1;
   program->blocks = rzalloc_array(program, struct model_block, program->block_count);

   for (size_t i = 0; i <= outside; i++) {
      struct model_block *block = &program->blocks[block_of[i]];
      if (!block->first)
         block->first = &program->instrs[i];
      block->last = &program->instrs[i];
      count_instruction(block, block->last);
   }

   for (uint32_t b = 0; b < program->block_count; b++) {
      struct model_block *block = &program->blocks[b];
      const size_t last = block->last - program->instrs;

      block->exit = exit_kind(block->last, program->key.stage);
      block->reconverges = reconverges(block->last);
      block->next =
         falls_through(program->instrs, last, program->key.stage) ? b + 1 : MODEL_NO_BLOCK;
      block->target = has_target(block->last)
                         ? block_of[MIN2(target_index(block->last, last), outside)]
                         : MODEL_NO_BLOCK;
      program->reaches_outside |=
         block->next == block_of[outside] || block->target == block_of[outside];
   }
   ralloc_free(block_of);
}

static void
note_uses(struct model_program *program, const struct model_instr *instr)
{
   const struct model_register_use use = model_instr_registers(instr);
   program->registers |= use.read | use.written;
   program->uses[instr->op] = true;
   program->stores |= model_memory_effects(instr) & MODEL_STORES;

   /* A blend shader reads its colours whether or not the caller has set them all. */
   if (instr->op == MODEL_OP_BRANCHZI)
      program->registers |= MODEL_BLEND_REGISTERS;

   for (unsigned s = 0; s < instr->info->source_count; s++) {
      const struct model_source *source = &instr->src[s];
      const unsigned end = source->index + model_source_words(instr, s);

      if (source->kind == MODEL_SOURCE_SPECIAL) {
         program->specials |= BITFIELD64_BIT(source->index / 2);
      } else if (source->kind == MODEL_SOURCE_UNIFORM && end > program->fau_words) {
         program->fau_words = end;
         program->highest_fau_reader = instr;
      }
   }
}

struct model_program *
model_program_create(const struct model_program_key *key, const uint64_t *code, size_t word_count)
{
   struct model_program *program = rzalloc(NULL, struct model_program);
   program->key = *key;
   program->buffer_words = word_count;

   decode(program, code, MIN2(word_count, MAX_INSTRUCTIONS));
   find_blocks(program);
   for (uint32_t i = 0; i < program->instr_count; i++) {
      if (program->instrs[i].info)
         note_uses(program, &program->instrs[i]);
   }

   model_check_encodings(program);
   model_check_dataflow(program);
   model_translate(program);
   return program;
}
