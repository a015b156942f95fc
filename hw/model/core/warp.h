/* SPDX-License-Identifier: MIT */
/* Sixteen threads that execute together, and how to run them.
 *
 *    struct model_warp warp;
 *    model_warp_init(&warp, ctx, &shader, lanes);
 *    warp.reg[60].u[lane] = ...;      the stage's preloads, declared or not
 *    warp.helpers = ...;              for a fragment shader
 *    warp.stage_data = ...;
 *    model_warp_run(&warp);
 *
 * A mask has bit N set for lane N. Lanes 4Q to 4Q+3 form a quad, with x in bit 0 of the lane's
 * number and y in bit 1 (bi_emit_derivative in Mesa's bifrost_compile.c).
 */

#pragma once

#include "hw/model/core/shader.h"

#define MODEL_LANES     16
#define MODEL_ALL_LANES 0xffffu

/* What undefined registers and memory hold: a NaN at either width, and never a mapped address. */
#define MODEL_POISON 0xffdeffadu

/* Rows of model_warp::reg after the registers, for the core's own use. */
#define MODEL_TEMPORARY_ROWS 32
#define MODEL_POOL_ROWS      128
#define MODEL_ROWS           (MODEL_REGISTERS + MODEL_TEMPORARY_ROWS + MODEL_POOL_ROWS)

/* Compiles a function, with what it calls in its own file, for the host's wider vectors too. One
 * version is chosen as the library loads, which is before a sanitizer's runtime can be called. */
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12 && \
   !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define MODEL_VECTORISED __attribute__((flatten, target_clones("arch=x86-64-v3", "default")))
#else
#define MODEL_VECTORISED
#endif

typedef uint32_t model_u32x16 __attribute__((vector_size(64)));
typedef float model_f32x16 __attribute__((vector_size(64)));

/* One register, across the warp. */
union model_lanes {
   _Alignas(64) uint32_t u[MODEL_LANES];
   int32_t i[MODEL_LANES];
   float f[MODEL_LANES];
   model_u32x16 uv;
   model_f32x16 fv;
};

/* As a loop, because GCC fills a vector that is wider than the host's one word at a time. */
static inline void
model_fill_lanes(union model_lanes *out, uint32_t value)
{
#pragma GCC unroll 1
   for (unsigned l = 0; l < MODEL_LANES; l++)
      out->u[l] = value;
}

/* Lanes that will go on together from the start of a block. */
struct model_lane_group {
   uint32_t block;
   uint32_t lanes;
};

/* Sorted so that the group nearest the start of the program comes last. */
struct model_lane_queue {
   unsigned count;
   struct model_lane_group groups[MODEL_LANES];
};

/* A load, a store or an atomic, as each lane makes it. */
struct model_lane_access {
   uint64_t addresses[MODEL_LANES];
   uint32_t lanes;
   uint8_t size_B;
   uint8_t slot;
   bool stores;
};

#define MODEL_WATCHED_ACCESSES 16

struct model_warp {
   union model_lanes reg[MODEL_ROWS];

   /* `active` again, as all ones or zero in each lane. */
   union model_lanes active_lanes;

   struct model_context *ctx;
   const struct model_shader *shader;

   /* For the message handlers of whoever runs the warp. */
   void *stage_data;

   /* The lanes that execute the current instruction. */
   uint32_t active;

   /* Lanes that run only for their quad's derivatives, and must have no other effect. DISCARD adds
    * a lane to both masks, and leaves r60 alone. Lanes stay in them after they end. */
   uint32_t helpers;
   uint32_t discarded;

   /* Set by BLEND's handler if the descriptor selects a blend shader, so that the instructions
    * which call it run. The core clears it before each BLEND. */
   bool calls_blend_shader;

   /* The rest belongs to the core. */
   const struct model_program *program;
   const struct model_instr *instr;
   uint32_t block;
   uint32_t condition;
   struct model_lane_queue waiting;
   struct model_lane_queue at_barrier;
   uint32_t returned;
   uint32_t return_address;
   uint32_t id;
   bool pool_is_spread;
   uint8_t *scratch;
   uint8_t *shared;
   unsigned in_flight_count;
   struct model_lane_access in_flight[MODEL_WATCHED_ACCESSES];
};

/* Starts `lanes` at the program's first instruction, with poisoned registers and no helpers. */
void model_warp_init(struct model_warp *warp, struct model_context *ctx,
                     const struct model_shader *shader, uint32_t lanes);

/* Runs a vertex or fragment warp until every lane has ended, with any blend shaders that it calls.
 * Adds to the counters and spends the job's time. */
void model_warp_run(struct model_warp *warp);

/* The active lanes, and those that wait for them elsewhere. */
uint32_t model_warp_living_lanes(const struct model_warp *warp);

/* Whether the current instruction is part of a blend shader. */
bool model_warp_in_blend_shader(const struct model_warp *warp);

/* For warps that run side by side. Each needs its own slot of the core's, for its scratch. A warp
 * has no active lanes once all have ended or are at a barrier. */
void model_warp_take_slot(struct model_warp *warp, unsigned slot);
void model_warp_advance(struct model_warp *warp, uint32_t blocks);
void model_warp_pass_barrier(struct model_warp *warp);
