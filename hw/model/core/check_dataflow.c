/* SPDX-License-Identifier: MIT */
/* The rules that depend on what came before an instruction.
 *
 * The model completes each message at once, so a missing wait would never show in a result. Instead
 * a forward analysis finds what may be outstanding on any path to an instruction, as the compiler
 * must have done. The rules are those of Mesa's va_insert_flow.c, va_mark_last.c and
 * bi_helper_invocations.c.
 */

#include "util/bitscan.h"
#include "util/ralloc.h"

#include "hw/model/core/memory_ops.h"
#include "hw/model/core/program.h"

#define PRELOADABLE_REGISTERS BITFIELD64_RANGE(48, 16)

/* The kinds of message that a slot may have in flight, beside those of model_memory_effect. */
enum {
   ANY_MESSAGE = 1 << 8,
   INTERPOLATION = 1 << 9,

   /* Accesses that need no wait unless they share bytes with another; see access_kind(). */
   BUFFER_LOAD = 1 << 10,
   UNSIGNED_MINIMUM = 1 << 11,
};

enum {
   REACHED = 1 << 0,
   SLOT_6_OUTSTANDING = 1 << 1,
   SLOT_7_OUTSTANDING = 1 << 2,
   HELPERS_ENDED = 1 << 3,
   NO_STORED_POSITION = 1 << 4,
};

struct slot_state {
   uint64_t writing;
   uint64_t reading;
   uint64_t messages;
};

/* Each bit says that something may be so, and paths are merged by OR. */
struct state {
   struct slot_state slots[MODEL_GENERAL_SLOTS];

   /* Registers past their last use, never written, and computed without the helper lanes. */
   uint64_t released;
   uint64_t unwritten;
   uint64_t skipped;

   uint64_t flags;
};

static bool
merge_bits(uint64_t *into, uint64_t from)
{
   const bool grows = from & ~*into;
   *into |= from;
   return grows;
}

static bool
merge_slot(struct slot_state *into, const struct slot_state *from)
{
   bool grows = merge_bits(&into->writing, from->writing);
   grows |= merge_bits(&into->reading, from->reading);
   grows |= merge_bits(&into->messages, from->messages);
   return grows;
}

static bool
merge(struct state *into, const struct state *from)
{
   bool grows = merge_bits(&into->flags, from->flags);
   grows |= merge_bits(&into->released, from->released);
   grows |= merge_bits(&into->unwritten, from->unwritten);
   grows |= merge_bits(&into->skipped, from->skipped);
   for (unsigned slot = 0; slot < MODEL_GENERAL_SLOTS; slot++)
      grows |= merge_slot(&into->slots[slot], &from->slots[slot]);
   return grows;
}

static bool
has_update_mode(const struct model_instr *instr, enum model_isa_update_mode mode)
{
   return model_instr_has(instr, MODEL_FIELD_UPDATE_MODE) &&
          model_instr_field(instr, MODEL_FIELD_UPDATE_MODE) == mode;
}

/* Both of Mesa 26's compilers wait between two accesses if either is a store, and nothing else
 * orders them for other threads (va_insert_flow.c, kraid/message_slots.rs). Two are let off.
 * Nothing tells whether LD_BUFFER reads a uniform buffer. And Mesa 25.0 takes an unsigned atomic
 * minimum for such a load, since bi_instr keeps the operation and the segment in one union. */
static unsigned
access_kind(const struct model_instr *instr)
{
   if (model_is_buffer_load(instr))
      return BUFFER_LOAD;
   if (model_instr_has(instr, MODEL_FIELD_ATOMIC_OPERATION) &&
       model_instr_field(instr, MODEL_FIELD_ATOMIC_OPERATION) == MODEL_ISA_ATOMIC_OPERATION_AUMIN)
      return UNSIGNED_MINIMUM;
   return model_memory_effects(instr);
}

/* Whether one side has a kind in `kinds`, and the other one in `others`. */
static bool
pairs(unsigned a, unsigned b, unsigned kinds, unsigned others)
{
   return ((a & kinds) && (b & others)) || ((b & kinds) && (a & others));
}

static void
check_memory_order(struct model_program *program, struct model_instr *instr,
                   const struct slot_state *slot, unsigned number)
{
   const unsigned kind = access_kind(instr), ordered = MODEL_LOADS | MODEL_STORES;
   if (pairs(kind, slot->messages, MODEL_STORES, ordered)) {
      model_flaw(program, instr, "missing-memory-wait", "a %s on slot %u may still be in flight",
                 slot->messages & MODEL_STORES ? "store" : "load", number);
   }

   instr->overlaps_load |= pairs(kind, slot->messages, MODEL_LOADS, MODEL_LOADS);
   instr->overlaps_access |=
      pairs(kind, slot->messages, UNSIGNED_MINIMUM, ordered | UNSIGNED_MINIMUM);
   program->watches_accesses |= instr->overlaps_access || pairs(kind, slot->messages, BUFFER_LOAD,
                                                                MODEL_STORES | UNSIGNED_MINIMUM);
}

static void
issue_message(struct state *state, const struct model_instr *instr,
              const struct model_register_use *use)
{
   /* ATEST has no field for its slot, and uses the first. */
   const unsigned number = model_instr_field(instr, MODEL_FIELD_SLOT);
   if (number >= MODEL_GENERAL_SLOTS)
      return;

   struct slot_state *slot = &state->slots[number];
   slot->writing |= use->written;
   slot->reading |= use->staged & ~use->written;
   slot->messages |= ANY_MESSAGE | access_kind(instr);
   if (model_instr_has(instr, MODEL_FIELD_UPDATE_MODE))
      slot->messages |= INTERPOLATION;

   if (has_update_mode(instr, MODEL_ISA_UPDATE_MODE_STORE))
      state->flags &= ~NO_STORED_POSITION;
   if (has_update_mode(instr, MODEL_ISA_UPDATE_MODE_CLOBBER))
      state->flags |= NO_STORED_POSITION;
}

static void
apply_flow(struct state *state, const struct model_instr *instr)
{
   const enum model_isa_flow flow = instr->flow;
   if (flow == MODEL_ISA_FLOW_WAIT0126 || flow == MODEL_ISA_FLOW_WAIT)
      state->flags &= ~SLOT_6_OUTSTANDING;
   if (flow == MODEL_ISA_FLOW_WAIT)
      state->flags &= ~SLOT_7_OUTSTANDING;
   if (flow == MODEL_ISA_FLOW_DISCARD)
      state->flags |= HELPERS_ENDED;

   u_foreach_bit(slot, model_instr_waits(instr))
      state->slots[slot] = (struct slot_state){0};
}

static void
advance(struct state *state, const struct model_instr *instr)
{
   if (!instr->info)
      return;

   const struct model_register_use use = model_instr_registers(instr);
   const bool skipped = (use.read & state->skipped) || model_instr_field(instr, MODEL_FIELD_SKIP);

   state->skipped = skipped ? state->skipped | use.written : state->skipped & ~use.written;
   state->released = (state->released | use.released) & ~use.written;
   state->unwritten &= ~use.written;
   for (unsigned slot = 0; slot < MODEL_GENERAL_SLOTS; slot++)
      state->slots[slot].reading &= ~use.written;

   if (model_instr_is_message(instr))
      issue_message(state, instr, &use);
   apply_flow(state, instr);
}

static int
first_register(uint64_t registers)
{
   return __builtin_ctzll(registers);
}

static void
check_slot(struct model_program *program, const struct model_instr *instr,
           const struct model_register_use *use, const struct slot_state *slot, unsigned number)
{
   const uint64_t early = (use->read | use->written) & slot->writing;
   if (early) {
      model_flaw(program, instr, "missing-wait", "a message on slot %u may still be writing r%d",
                 number, first_register(early));
   }

   if (use->released & slot->reading) {
      model_flaw(program, instr, "last-use-of-staging",
                 "r%d is marked as a last use while a message on slot %u may still read it",
                 first_register(use->released & slot->reading), number);
   }

   if (instr->op == MODEL_OP_BARRIER && slot->messages)
      model_flaw(program, instr, "undrained-barrier", "slot %u has not been waited for", number);

   if ((slot->messages & INTERPOLATION) &&
       (has_update_mode(instr, MODEL_ISA_UPDATE_MODE_STORE) ||
        has_update_mode(instr, MODEL_ISA_UPDATE_MODE_CLOBBER))) {
      model_flaw(program, instr, "varying-hazard",
                 "it overwrites the hidden position that a load on slot %u may still use", number);
   }
}

/* Slot 6 stands for earlier fragments' depth tests, and slot 7 for their colour. */
static void
check_tile_order(struct model_program *program, const struct model_instr *instr,
                 const struct state *state)
{
   const bool tests = instr->op == MODEL_OP_ATEST || instr->op == MODEL_OP_ZS_EMIT;
   const bool colours =
      instr->op == MODEL_OP_BLEND || instr->op == MODEL_OP_LD_TILE || instr->op == MODEL_OP_ST_TILE;

   if (tests && (state->flags & SLOT_6_OUTSTANDING))
      model_flaw(program, instr, "missing-tile-wait", "slot 6 has not been waited for");
   if (colours && (state->flags & SLOT_7_OUTSTANDING))
      model_flaw(program, instr, "missing-tile-wait", "slot 7 has not been waited for");
}

static bool
takes_derivative(const struct model_instr *instr)
{
   if (instr->op == MODEL_OP_CLPER_I32)
      return model_instr_field(instr, MODEL_FIELD_SUBGROUP_SIZE) ==
             MODEL_ISA_SUBGROUP_SIZE_SUBGROUP4;

   const unsigned lod_mode = model_instr_field(instr, MODEL_FIELD_LOD_MODE);
   return lod_mode == MODEL_ISA_LOD_MODE_COMPUTED || lod_mode == MODEL_ISA_LOD_MODE_COMPUTED_BIAS;
}

static void
check_helpers(struct model_program *program, const struct model_instr *instr,
              const struct model_register_use *use, const struct state *state)
{
   if (program->key.stage != MODEL_STAGE_FRAGMENT || !takes_derivative(instr))
      return;

   if (!program->key.has_helpers) {
      model_flaw(program, instr, "derivative-without-helpers",
                 "the Shader Program descriptor does not ask for helper threads");
   }
   if (state->flags & HELPERS_ENDED) {
      model_flaw(program, instr, "derivative-without-helpers",
                 "an earlier instruction's .discard has ended the helper threads");
   }
   if (use->read & state->skipped) {
      model_flaw(program, instr, "derivative-of-skipped",
                 "r%d comes from a texture instruction that helper threads skip",
                 first_register(use->read & state->skipped));
   }
}

static void
check(struct model_program *program, struct model_instr *instr, const struct state *state)
{
   const struct model_register_use use = model_instr_registers(instr);

   for (unsigned slot = 0; slot < MODEL_GENERAL_SLOTS; slot++) {
      check_slot(program, instr, &use, &state->slots[slot], slot);
      check_memory_order(program, instr, &state->slots[slot], slot);
   }

   if (use.read & state->released) {
      model_flaw(program, instr, "read-after-last-use", "r%d was marked as a last use",
                 first_register(use.read & state->released));
   }
   if (use.read & state->unwritten) {
      model_flaw(program, instr, "undeclared-preload",
                 "r%d is neither written first nor preloaded by the Shader Program descriptor",
                 first_register(use.read & state->unwritten));
   }
   if (has_update_mode(instr, MODEL_ISA_UPDATE_MODE_RETRIEVE) &&
       (state->flags & NO_STORED_POSITION))
      model_flaw(program, instr, "varying-hazard", "no position has been stored to retrieve");

   check_tile_order(program, instr, state);
   check_helpers(program, instr, &use, state);
}

static struct state
initial_state(const struct model_program_key *key)
{
   /* A blend shader inherits its caller's registers and waits. */
   if (key->stage == MODEL_STAGE_BLEND)
      return (struct state){.flags = REACHED};

   return (struct state){
      .unwritten = PRELOADABLE_REGISTERS & ~((uint64_t)key->preload_r48_r63 << 48),
      .flags = REACHED | SLOT_6_OUTSTANDING | SLOT_7_OUTSTANDING | NO_STORED_POSITION,
   };
}

/* Returns whether a backward edge brought something new, so that another pass is needed. */
static bool
propagate(const struct model_program *program, struct state *entry_states)
{
   bool again = false;
   for (uint32_t b = 0; b < program->block_count; b++) {
      const struct model_block *block = &program->blocks[b];
      struct state state = entry_states[b];
      if (!(state.flags & REACHED))
         continue;

      for (const struct model_instr *instr = block->first; instr <= block->last; instr++)
         advance(&state, instr);

      if (block->next != MODEL_NO_BLOCK)
         merge(&entry_states[block->next], &state);
      if (block->target != MODEL_NO_BLOCK && merge(&entry_states[block->target], &state))
         again |= block->target <= b;
   }
   return again;
}

void
model_check_dataflow(struct model_program *program)
{
   struct state *entry_states = rzalloc_array(NULL, struct state, program->block_count);
   entry_states[0] = initial_state(&program->key);

   while (propagate(program, entry_states)) {
   }

   for (uint32_t b = 0; b < program->block_count; b++) {
      const struct model_block *block = &program->blocks[b];
      for (struct model_instr *instr = block->first; instr <= block->last; instr++) {
         if (instr->info)
            check(program, instr, &entry_states[b]);
         advance(&entry_states[b], instr);
      }
   }
   ralloc_free(entry_states);
}
