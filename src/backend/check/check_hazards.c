/* SPDX-License-Identifier: MIT */
/*
 * Follows every path through the finished code, by its flows and marks alone, and finds what comes
 * too soon after a message, a last use or the end of the helpers. The rules are those of Mesa's
 * va_insert_flow.c and va_mark_last.c, except that a load may pass a load.
 */

#include "src/backend/check/check.h"

#define MESSAGE_SLOTS 3
#define TESTS_SLOT    6
#define COLOURS_SLOT  7

/* What may be so on some path. All are masks, so that paths join by their union. */
union state {
   struct {
      /* Registers. */
      uint64_t arriving[MESSAGE_SLOTS], leaving[MESSAGE_SLOTS], undefined;

      /* Those that a helper lacks, as they come from a texture that it skipped. */
      uint64_t skipped;

      /* Slots. */
      uint8_t pending, reading, writing, interpolating;
      bool lacks_helpers;
   };
   uint64_t words[2 * MESSAGE_SLOTS + 3];
};

static uint8_t
slots_of(enum vh_flow flow)
{
   switch (flow) {
   case VH_FLOW_WAIT:
   case VH_FLOW_END:
      return UINT8_MAX;
   case VH_FLOW_WAIT0126:
      return BITFIELD_MASK(MESSAGE_SLOTS) | BITFIELD_BIT(TESTS_SLOT);
   default:
      return flow <= VH_FLOW_WAIT012 ? flow : 0;
   }
}

static uint64_t
in_any_slot(const uint64_t *registers)
{
   return registers[0] | registers[1] | registers[2];
}

/* The mark of a pair's first word is that of both. */
static uint64_t
marked_registers(const struct vh_instr *instr)
{
   uint64_t marked = 0;
   const bool has_pair = vh_ops[instr->op].sources[0].is_pair;
   for (unsigned s = instr->staging_count; s < instr->source_count; s++) {
      const bool is_second = has_pair && s == instr->staging_count + 1u;
      if (instr->sources[s].kind == VH_REGISTER && instr->sources[s - is_second].is_last_use)
         marked |= BITFIELD64_BIT(instr->sources[s].index);
   }
   return marked;
}

static void
check_registers(struct vh_check *check, union state *state)
{
   const struct vh_instr *instr = check->instr;
   const uint64_t read = vh_read_registers(instr, instr->source_count);
   const uint64_t staged = vh_read_registers(instr, instr->staging_count);
   const uint64_t written = vh_written_registers(instr), marked = marked_registers(instr);
   vh_require(check, !((read | written) & in_any_slot(state->arriving)),
              "a message's result is waited for before its register is touched");
   vh_require(check, !(read & state->undefined),
              "a register is read after it is written, and not after its last use");
   vh_require(check, !(marked & (staged | in_any_slot(state->leaving))),
              "a message in flight has no staging word marked as last used");
   state->undefined = (state->undefined | marked) & ~written;
}

static void
check_helpers(struct vh_check *check, union state *state)
{
   const struct vh_instr *instr = check->instr;
   const bool reads_skipped = vh_read_registers(instr, instr->source_count) & state->skipped;
   const bool skips = vh_has_field(instr, VH_FIELD_SKIP) && vh_get(instr, VH_FIELD_SKIP);
   vh_require(check, !vh_needs_helpers(instr) || !state->lacks_helpers,
              "helpers last for as long as they are needed");
   vh_require(check, !reads_skipped || !(vh_needs_helpers(instr) || instr->op == VH_BRANCHZ),
              "no derivative or branch depends on a texture that helpers skip");

   state->skipped &= ~vh_written_registers(instr);
   state->skipped |= skips || reads_skipped ? vh_written_registers(instr) : 0;
}

static void
check_order(struct vh_check *check, const union state *state)
{
   const struct vh_instr *instr = check->instr;
   vh_require(check, instr->access == VH_NO_ACCESS || state->writing == 0,
              "an access waits for earlier stores");
   vh_require(check, instr->access != VH_WRITES || state->reading == 0,
              "a store waits for earlier loads");
   vh_require(check, vh_ops[instr->op].unit != VH_UNIT_V || state->interpolating == 0,
              "a varying load waits for the one before");

   if (instr->op == VH_BARRIER) {
      vh_require(check,
                 !(state->pending & BITFIELD_MASK(MESSAGE_SLOTS)) && instr->flow == VH_FLOW_WAIT,
                 "a barrier has nothing in flight before it, and is waited for at once");
   } else if (instr->op == VH_ATEST || instr->op == VH_ZS_EMIT) {
      vh_require(check, !(state->pending & ~BITFIELD_BIT(COLOURS_SLOT)),
                 "the tests wait for all messages, and for those of earlier fragments");
      vh_require(check, instr->op != VH_ATEST || (slots_of(instr->flow) & 1),
                 "ATEST is waited for at once");
   } else if (instr->op == VH_BLEND || instr->op == VH_LD_TILE || instr->op == VH_ST_TILE) {
      vh_require(check, state->pending == 0,
                 "the tile waits for all messages, and for earlier fragments");
   }
}

static void
send(struct vh_check *check, union state *state)
{
   const struct vh_instr *instr = check->instr;
   const unsigned slot = vh_get(instr, VH_FIELD_SLOT), bit = BITFIELD_BIT(slot);
   if (!vh_require(check, slot < MESSAGE_SLOTS, "a message signals one of three slots"))
      return;

   state->arriving[slot] |= vh_written_registers(instr);
   state->leaving[slot] |= vh_read_registers(instr, instr->staging_count);
   state->pending |= bit;
   state->reading |= instr->access == VH_READS ? bit : 0;
   state->writing |= instr->access == VH_WRITES ? bit : 0;
   state->interpolating |= vh_ops[instr->op].unit == VH_UNIT_V ? bit : 0;
}

static void
follow_flow(struct vh_check *check, union state *state)
{
   const enum vh_flow flow = check->instr->flow;
   u_foreach_bit(slot, slots_of(flow) & BITFIELD_MASK(MESSAGE_SLOTS))
      state->arriving[slot] = state->leaving[slot] = 0;
   state->pending &= ~slots_of(flow);
   state->reading &= state->pending;
   state->writing &= state->pending;
   state->interpolating &= state->pending;
   state->lacks_helpers |= flow == VH_FLOW_DISCARD;

   /* The other lanes of the quad may go on to a varying load of their own. */
   vh_require(check, flow != VH_FLOW_RECONVERGE || state->interpolating == 0,
              "no varying load is in flight where other lanes may take over");
}

/* Returns whether the block is an earlier one that must be walked again. */
static bool
join(union state *entries, const struct vh_block *from, const struct vh_block *to,
     const union state *state)
{
   uint64_t news = 0;
   for (size_t i = 0; to != NULL && i < ARRAY_SIZE(state->words); i++) {
      news |= state->words[i] & ~entries[to->index].words[i];
      entries[to->index].words[i] |= state->words[i];
   }
   return news != 0 && to->index <= from->index;
}

struct vh_fault
vh_check_hazards(const struct vh_shader *shader)
{
   struct vh_check check = {shader};
   union state *entries = vh_array(shader, union state, shader->block_count);
   entries->undefined = ~shader->preloads;
   entries->pending = BITFIELD_BIT(TESTS_SLOT) | BITFIELD_BIT(COLOURS_SLOT);

   for (bool again = true; again;) {
      again = false;
      vh_foreach_block(block, shader) {
         union state state = entries[block->index];
         check.block = block;
         vh_foreach_instr(instr, &block->code) {
            check.instr = instr;
            check_registers(&check, &state);
            check_helpers(&check, &state);
            check_order(&check, &state);
            if (vh_is_message(instr) && instr->op != VH_BARRIER)
               send(&check, &state);
            follow_flow(&check, &state);
         }
         again |= join(entries, block, block->next, &state);
         again |= join(entries, block, block->target, &state);
      }
   }
   return check.fault;
}
