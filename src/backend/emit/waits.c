/* SPDX-License-Identifier: MIT */
/*
 * A message signals one of three slots when it completes. This gives each a slot, finds what may be
 * in flight before every instruction, and has the one before it wait for just what is in its way.
 * The rules are those of Mesa's va_insert_flow.c. Loads need not wait for loads: both of Mesa 26's
 * compilers wait only if one access is a store (that file, and kraid/message_slots.rs).
 */

#include "src/backend/passes.h"

#define SLOT_COUNT 3
#define ALL_SLOTS  BITFIELD_MASK(SLOT_COUNT)

/* Two more slots stand for the depth tests and the colours of earlier fragments. */
#define EARLIER_TESTS   (1 << 6)
#define EARLIER_COLOURS (1 << 7)

struct flight {
   uint64_t written[SLOT_COUNT], staged[SLOT_COUNT];

   /* Masks of slots. */
   uint8_t busy, loads, stores, varyings;

   uint8_t newest_slot;
};

static bool
merge(struct flight *into, const struct flight *from)
{
   const struct flight before = *into;
   bool grows = false;
   for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
      into->written[slot] |= from->written[slot];
      into->staged[slot] |= from->staged[slot];
      grows |=
         into->written[slot] != before.written[slot] || into->staged[slot] != before.staged[slot];
   }

   into->busy |= from->busy;
   into->loads |= from->loads;
   into->stores |= from->stores;
   into->varyings |= from->varyings;
   return grows || into->busy != before.busy || into->loads != before.loads ||
          into->stores != before.stores || into->varyings != before.varyings;
}

static void
complete(struct flight *flight, uint8_t slots)
{
   u_foreach_bit(slot, slots & ALL_SLOTS)
      flight->written[slot] = flight->staged[slot] = 0;
   flight->busy &= ~slots;
   flight->loads &= ~slots;
   flight->stores &= ~slots;
   flight->varyings &= ~slots;
}

static uint8_t
fixed_waits(const struct vh_instr *instr)
{
   switch (instr->op) {
   case VH_ATEST:
   case VH_ZS_EMIT:
      return ALL_SLOTS | EARLIER_TESTS;
   case VH_BLEND:
   case VH_LD_TILE:
   case VH_ST_TILE:
      return ALL_SLOTS | EARLIER_TESTS | EARLIER_COLOURS;
   default:
      return 0;
   }
}

/* Each varying load overwrites a register of the quad, so none is left in flight where lanes part.
 */
static uint8_t
waits_of(const struct vh_instr *instr, const struct flight *flight)
{
   const uint64_t touched =
      vh_read_registers(instr, instr->source_count) | vh_written_registers(instr);
   uint8_t waits = fixed_waits(instr);
   for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
      waits |= flight->written[slot] & touched ? BITFIELD_BIT(slot) : 0;

   if (instr->op == VH_BARRIER || instr->op == VH_HANDOVER)
      waits |= flight->busy;
   if (instr->access == VH_WRITES || instr->op == VH_FENCE)
      waits |= flight->loads | flight->stores;
   if (instr->access == VH_READS)
      waits |= flight->stores;
   if (vh_ops[instr->op].unit == VH_UNIT_V || instr->flow == VH_FLOW_RECONVERGE)
      waits |= flight->varyings;
   return waits;
}

/* A message may read its staging words until it completes. */
static void
spare_staging(struct vh_instr *instr, const struct flight *flight)
{
   const uint64_t staged = flight->staged[0] | flight->staged[1] | flight->staged[2] |
                           vh_read_registers(instr, instr->staging_count);
   const bool has_pair = vh_ops[instr->op].sources[0].is_pair;
   for (unsigned s = instr->staging_count; s < instr->source_count && staged != 0; s++) {
      struct vh_operand *source = &instr->sources[s];
      if (source->is_last_use &&
          (staged & BITFIELD64_RANGE(source->index, has_pair && s == instr->staging_count ? 2 : 1)))
         source->is_last_use = false;
   }
}

/* Results tend to be used in order, so sharing with the newest message holds up no older one. */
static void
choose_slot(const struct flight *flight, struct vh_instr *instr)
{
   const unsigned idle = ALL_SLOTS & ~flight->busy;
   if (instr->op != VH_ZS_EMIT)
      vh_set(instr, VH_FIELD_SLOT, idle != 0 ? __builtin_ctz(idle) : flight->newest_slot);
}

static void
issue(struct flight *flight, const struct vh_instr *instr)
{
   const unsigned slot = vh_get(instr, VH_FIELD_SLOT), bit = BITFIELD_BIT(slot);
   flight->newest_slot = slot;
   flight->written[slot] |= vh_written_registers(instr);
   flight->staged[slot] |= vh_read_registers(instr, instr->staging_count);
   flight->busy |= bit;
   flight->loads |= instr->access == VH_READS ? bit : 0;
   flight->stores |= instr->access == VH_WRITES ? bit : 0;
   flight->varyings |= vh_ops[instr->op].unit == VH_UNIT_V ? bit : 0;
}

/* Waits are only ever added, so what was taken to be in flight on an earlier walk still may be. */
static struct flight
walk_block(const struct vh_block *block, struct flight flight, bool is_first_walk,
           bool waits_at_once)
{
   vh_foreach_instr(instr, &block->code) {
      if (flight.busy != 0 || vh_is_message(instr))
         instr->waits |=
            waits_at_once ? flight.busy | fixed_waits(instr) : waits_of(instr, &flight);
      complete(&flight, instr->waits);
      spare_staging(instr, &flight);

      /* These two are waited for at once. */
      if (instr->op == VH_BARRIER || instr->op == VH_ATEST) {
         instr->flow = instr->op == VH_BARRIER ? VH_FLOW_WAIT : VH_FLOW_WAIT0;
      } else if (vh_is_message(instr)) {
         if (is_first_walk)
            choose_slot(&flight, instr);
         issue(&flight, instr);
      }
   }
   return flight;
}

static void
find_waits(struct vh_shader *shader, bool waits_at_once)
{
   struct flight *entries = vh_array(shader, struct flight, shader->block_count);
   for (bool again = true, is_first = true; again; is_first = false) {
      again = false;
      vh_foreach_block(block, shader) {
         const struct flight flight =
            walk_block(block, entries[block->index], is_first, waits_at_once);
         if (block->next != NULL)
            merge(&entries[block->next->index], &flight);
         if (block->target != NULL && merge(&entries[block->target->index], &flight))
            again |= block->target->index <= block->index;
      }
   }
}

/* The flows that wait are ordered so that a larger one of the last two takes in all before it. */
static enum vh_flow
add_waits(enum vh_flow flow, uint8_t waits)
{
   const enum vh_flow own = waits & EARLIER_COLOURS ? VH_FLOW_WAIT
                            : waits & EARLIER_TESTS ? VH_FLOW_WAIT0126
                                                    : waits;
   return flow > VH_FLOW_WAIT012 || own > VH_FLOW_WAIT012 ? MAX2(flow, own) : flow | own;
}

/* Ending a shader waits for all but a barrier. */
static bool
can_carry(const struct vh_instr *previous, const struct vh_instr *nop)
{
   return previous->flow == VH_FLOW_NONE ||
          (nop->flow == VH_FLOW_END && previous->op != VH_BARRIER);
}

/* Takes and returns the instruction that can carry the next one's waits, or NULL. */
static struct vh_instr *
place_waits(struct vh_shader *shader, struct vh_block *block, struct vh_instr *previous)
{
   vh_foreach_instr_safe(instr, &block->code) {
      if (instr->waits != 0 && previous == NULL) {
         previous = vh_create(shader, VH_NOP, 0);
         list_add(&previous->link, &block->code);
      }
      if (instr->waits != 0)
         previous->flow = add_waits(previous->flow, instr->waits);

      if (instr->op == VH_HANDOVER) {
         shader->handover = instr;
         shader->tail = list_entry(instr->link.next, struct vh_instr, link);
         list_del(&instr->link);
      } else if (instr->op == VH_FENCE || (instr->op == VH_NOP && instr->flow == VH_FLOW_NONE)) {
         list_del(&instr->link);
      } else if (instr->op == VH_NOP && instr != shader->tail && previous != NULL &&
                 can_carry(previous, instr)) {
         previous->flow = instr->flow;
         list_del(&instr->link);
      } else {
         previous = instr;
      }
   }
   return previous != NULL && previous->flow != VH_FLOW_RECONVERGE && previous->flow != VH_FLOW_END
             ? previous
             : NULL;
}

void
vh_insert_waits(struct vh_shader *shader, bool waits_at_once)
{
   find_waits(shader, waits_at_once);

   struct vh_instr *previous = NULL;
   vh_foreach_block(block, shader)
      previous = place_waits(shader, block, previous);
}
