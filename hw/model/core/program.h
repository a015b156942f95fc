/* SPDX-License-Identifier: MIT */
/* A program, decoded, checked and translated for execution.
 *
 * It is cut into blocks, within which the active lanes do not change, and each instruction becomes
 * a few steps that work on whole rows of model_warp::reg.
 *
 * Most rules depend only on the code and are checked here, once. An instruction that breaks one has
 * a flaw, which ends the job if a warp gets that far.
 */

#pragma once

#include <stdatomic.h>

#include "hw/model/core/step.h"
#include "hw/model/fault.h"

enum model_subnormals {
   MODEL_KEEP_SUBNORMALS,
   MODEL_FLUSH_F32,
   MODEL_FLUSH_F32_AND_F16,
};

/* Everything but the code that decoding depends on. It has no padding, so it can be hashed. */
struct model_program_key {
   uint64_t address;
   uint32_t preload_r48_r63;
   enum model_stage stage : 8;
   enum model_subnormals subnormals : 8;
   bool has_32_registers;
   bool has_helpers;
};

struct model_flaw {
   enum model_status status;
   const char *rule;
   const char *message;
};

enum model_exit {
   MODEL_EXIT_FALL_THROUGH,
   MODEL_EXIT_BRANCH,
   MODEL_EXIT_BLEND,
   MODEL_EXIT_CALL,
   MODEL_EXIT_RETURN,
   MODEL_EXIT_BARRIER,
};

#define MODEL_NO_BLOCK UINT32_MAX

struct model_block {
   uint32_t first_step;
   uint32_t end_step;
   struct model_instr *first;
   struct model_instr *last;

   /* The successors, or MODEL_NO_BLOCK. */
   uint32_t next;
   uint32_t target;

   enum model_exit exit : 8;
   bool reconverges;
   atomic_bool in_ledger;

   /* What one execution adds to the counters. */
   uint32_t instructions, fma, cvt, sfu, varying, load_store, texture;
};

/* A value that all lanes share. `value` is a constant's bits, or else model_source::index. */
struct model_scalar {
   enum model_source_kind kind;
   uint32_t value;
};

struct model_program {
   struct model_program_key key;
   const struct model_step *steps;

   /* One more than the code that was read: the last stands for whatever lies outside it. */
   uint32_t instr_count;
   struct model_instr *instrs;
   const struct model_flaw **flaws;

   /* Whether control flow leads outside the buffer, and how much of the buffer there was. */
   bool reaches_outside;
   size_t buffer_words;

   uint32_t block_count;
   struct model_block *blocks;

   /* Scalars that are spread over the rows from `pool_row` on before the program starts. */
   unsigned pool_row;
   unsigned pool_count;
   struct model_scalar pool[MODEL_POOL_ROWS];

   /* What the program mentions. */
   uint64_t registers;
   uint64_t specials;
   unsigned fau_words;
   const struct model_instr *highest_fau_reader;
   bool uses[MODEL_OP_COUNT];
   bool stores;

   /* Whether a missing wait may depend on the addresses; see overlap.h. */
   bool watches_accesses;
};

/* A blend shader has the end of the pool, so that it leaves its caller's part alone. */
#define MODEL_BLEND_POOL_ROWS 32

/* The registers that a blend shader may overwrite (bi_mark_interference in Mesa's bi_ra.c). */
#define MODEL_BLEND_REGISTERS (BITFIELD64_MASK(16) | BITFIELD64_BIT(48))

/* Reads as much of `code` as control flow reaches. The result is a ralloc context. */
struct model_program *model_program_create(const struct model_program_key *key,
                                           const uint64_t *code, size_t word_count);

/* From the cache if possible. The program lasts until the job ends. */
const struct model_program *model_program_find(struct model_context *ctx,
                                               const struct model_program_key *key);

/* The passes of model_program_create(), in order. */
void model_check_encodings(struct model_program *program);
void model_check_dataflow(struct model_program *program);
void model_translate(struct model_program *program);

/* An instruction keeps the first flaw that it is given. */
void model_add_flaw(struct model_program *program, const struct model_instr *instr,
                    enum model_status status, const char *rule, const char *format, ...)
   PRINTFLIKE(5, 6);

#define model_flaw(program, instr, rule, ...) \
   model_add_flaw(program, instr, MODEL_STATUS_TRAP, rule, __VA_ARGS__)

/* Enters the block's instructions in the ledger. */
void model_record_block(const struct model_program *program, struct model_block *block);

/* Whether VALK_MODEL=flip names the instruction or one of its modifiers. */
bool model_instr_is_flipped(const struct model_instr *instr);

static inline uint64_t
model_instr_address(const struct model_program *program, const struct model_instr *instr)
{
   return program->key.address + (uint64_t)(instr - program->instrs) * MODEL_INSTR_B;
}

static inline bool
model_program_reads(const struct model_program *program, unsigned special)
{
   return program->specials & BITFIELD64_BIT(special);
}

static inline uint32_t
model_scalar_value(const struct model_warp *warp, struct model_scalar scalar)
{
   if (scalar.kind == MODEL_SOURCE_CONSTANT)
      return scalar.value;
   if (scalar.kind == MODEL_SOURCE_UNIFORM)
      return warp->shader->fau[scalar.value];
   if (scalar.value == 2 * MODEL_SPECIAL(3, CORE_ID))
      return warp->ctx->core_id;
   if (scalar.value == 2 * MODEL_SPECIAL(0, WARP_ID))
      return warp->id;
   return (uint32_t)(warp->shader->special[scalar.value / 2] >> (32 * (scalar.value % 2)));
}

static inline void
model_spread_scalar(const struct model_warp *warp, struct model_scalar scalar,
                    union model_lanes *row)
{
   if (scalar.kind == MODEL_SOURCE_SPECIAL && scalar.value == 2 * MODEL_SPECIAL(3, LANE_ID))
      row->uv = (model_u32x16){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
   else
      model_fill_lanes(row, model_scalar_value(warp, scalar));
}
