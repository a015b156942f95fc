/* SPDX-License-Identifier: MIT */
/* What a unit outside the core needs in order to carry out a message instruction.
 *
 * A handler does its work at once, for the lanes in warp->active, and may fault. Before calling it
 * the core has checked the encoding, the waits, the stage and that the staging registers exist and
 * are as many as the vector size, register format and write mask call for. It has also recorded the
 * instruction and its modifiers in the ledger, and counted the message. Bytes are the handler's to
 * count.
 *
 * The registers that a message writes may be among those that it reads, so finish reading a lane
 * before writing it, and finish reading a quad before writing any of it if lanes share values.
 */

#pragma once

#include "util/bitscan.h"

#include "hw/model/core/warp.h"

typedef void (*model_message_fn)(struct model_warp *warp, const struct model_instr *instr);

/* Each unit defines its table with designated initialisers: [MODEL_OP_TEX_SINGLE] = sample. An
 * instruction that is in no table traps with "unmodelled-instruction". */
extern const model_message_fn model_texture_messages[MODEL_OP_COUNT];
extern const model_message_fn model_raster_messages[MODEL_OP_COUNT];

/* Source `s` in every lane, wherever it comes from. ATEST's half-float alpha is already widened. */
static inline const union model_lanes *
model_source(const struct model_warp *warp, const struct model_instr *instr, unsigned s)
{
   return &warp->reg[instr->src[s].row[0]];
}

/* One lane of a source that ISA.xml gives as 64 bits. */
static inline uint64_t
model_source64(const struct model_warp *warp, const struct model_instr *instr, unsigned s,
               unsigned lane)
{
   const uint8_t *row = instr->src[s].row;
   return (uint64_t)warp->reg[row[1]].u[lane] << 32 | warp->reg[row[0]].u[lane];
}

/* The first of instr->read.count consecutive registers. */
static inline const union model_lanes *
model_staging_in(const struct model_warp *warp, const struct model_instr *instr)
{
   return &warp->reg[instr->read.base];
}

/* The first of instr->write.count consecutive registers. Write only the active lanes. */
static inline union model_lanes *
model_staging_out(struct model_warp *warp, const struct model_instr *instr)
{
   return &warp->reg[instr->write.base];
}

/* Writes the active lanes of a whole register. */
static inline void
model_write_active(const struct model_warp *warp, union model_lanes *reg,
                   const union model_lanes *value)
{
   reg->uv ^= (reg->uv ^ value->uv) & warp->active_lanes.uv;
}

/* The lanes whose stores take effect, and that a texture instruction with .skip works for. */
static inline uint32_t
model_effective_lanes(const struct model_warp *warp)
{
   return warp->active & ~warp->helpers;
}

/* The lane that supplies an operand which hardware reads once for the warp, such as a handle. */
static inline unsigned
model_leading_lane(const struct model_warp *warp)
{
   return (unsigned)__builtin_ctz(warp->active);
}

/* A store or an atomic at this address does nothing, and a load is poison. It is what LEA_BUFFER
 * and LEA_TEX return out of bounds; test with model_address_is_null(), as offsets may be added. */
#define MODEL_NULL_ADDRESS UINT64_C(0x8000000080000000)

static inline bool
model_address_is_null(uint64_t address)
{
   return address >> 32 == MODEL_NULL_ADDRESS >> 32;
}
